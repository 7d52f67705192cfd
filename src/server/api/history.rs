//! The user's stored calls: history, export and erasure.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use axum::routing::{delete, get};
use axum::{Extension, Router};

use super::{call_id, to_the_end};
use crate::calls::Registry;
use crate::control::forget::{Eraser, Scope};
use crate::control::{Asker, Reply, Verdict, export, history, wording};
use crate::server::Services;
use crate::store::Store;

type QueryResult<T> = Result<Query<T>, QueryRejection>;

pub fn router() -> Router<Services> {
    Router::new()
        .route("/v1/calls", get(list).delete(forget))
        .route("/v1/calls/{id}", delete(forget))
        .route("/v1/calls/{id}/export", get(export))
}

async fn list(
    State(store): State<Store>,
    search: QueryResult<history::Search>,
) -> Result<Reply, Reply> {
    Ok(Reply::of(&history::list(&store, &search?.0).await?))
}

async fn export(
    State(registry): State<Arc<Registry>>,
    State(store): State<Store>,
    Path(id): Path<String>,
    options: QueryResult<export::Options>,
) -> Result<Reply, Reply> {
    let format = options?.format;
    let call = registry.require(call_id(&id)?.as_ref()).await?;
    Ok(Reply::of(&export::export(&store, &call, format).await?))
}

/// The call that the path names, or without one every call.
async fn forget(
    State(eraser): State<Arc<Eraser>>,
    Extension(asker): Extension<Asker>,
    id: Option<Path<String>>,
) -> Result<Reply, Reply> {
    let forgotten = to_the_end(async move {
        asker.role.may(ghost_policy::Action::Forget)?;
        let scope = Scope::named(id.as_ref().map(|id| id.as_str()))?;
        eraser.forget(&scope).await?.answer(&scope)
    });
    Ok(Reply::of(&forgotten.await?))
}

impl From<QueryRejection> for Reply {
    fn from(rejection: QueryRejection) -> Self {
        Self::failed(Verdict::BadUsage, wording::sentence(&rejection.body_text()))
    }
}
