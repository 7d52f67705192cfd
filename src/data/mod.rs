//! The user's stored calls: history, export and forgetting.

mod command;
mod export;
mod forget;
mod history;

use std::sync::Arc;

use anyhow::Result;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use axum::routing::{delete, get};
use axum::{Extension, Router};

pub use self::command::*;
pub use self::forget::{Forgetting, Retention, Scope};
use crate::api;
use crate::control::{Asker, Reply, Verdict};
use crate::gateway::Gateway;

type Shared = State<Arc<Gateway>>;
type Asked<T> = Result<Query<T>, QueryRejection>;

pub fn router(gateway: &Arc<Gateway>) -> Result<Router<Arc<Gateway>>> {
    let routes = Router::new()
        .route("/v1/calls", get(list).delete(forget_all))
        .route("/v1/calls/{id}", delete(forget_one))
        .route("/v1/calls/{id}/export", get(export));
    api::behind_token(routes, gateway)
}

async fn list(State(gateway): Shared, search: Asked<history::Search>) -> Result<Reply, Reply> {
    Ok(history::list(&gateway.store, &search?.0).await?)
}

async fn export(
    State(gateway): Shared,
    Path(id): Path<String>,
    request: Asked<export::Request>,
) -> Result<Reply, Reply> {
    let format = request?.format;
    Ok(export::export(&api::find(&gateway, &id).await?, format).await?)
}

async fn forget_all(
    State(gateway): Shared,
    Extension(asker): Extension<Asker>,
) -> Result<Reply, Reply> {
    api::to_the_end(forget(gateway, asker, None)).await
}

async fn forget_one(
    State(gateway): Shared,
    Extension(asker): Extension<Asker>,
    Path(id): Path<String>,
) -> Result<Reply, Reply> {
    api::to_the_end(forget(gateway, asker, Some(id))).await
}

async fn forget(gateway: Arc<Gateway>, asker: Asker, id: Option<String>) -> Result<Reply> {
    asker.role.may(ghost_policy::Action::Forget)?;
    let scope = Scope::named(id.as_deref())?;
    gateway.forget(&scope).await?.reply(&scope)
}

impl From<QueryRejection> for Reply {
    fn from(rejection: QueryRejection) -> Self {
        Self::failed(Verdict::BadUsage, crate::control::wording::sentence(&rejection.body_text()))
    }
}
