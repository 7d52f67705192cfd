//! What `doctor` asks of a running gateway.

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use ghost_policy::{Action, Number};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::watch;
use url::Url;

use super::proof::Prover;
use crate::api::behind_token;
use crate::config::{Home, Origin, write_private};
use crate::control::{Asker, Reply};
use crate::gateway::Gateway;
use crate::twilio::test_call::{self, Report, TestCall};

pub const RECORD_FILE: &str = "test-call.json";

/// How the running gateway was started.
#[derive(Serialize, Deserialize)]
pub struct Running {
    /// The address that `--tunnel` adopted.
    pub tunnel_url: Option<Url>,
    /// Whom a test call would ring.
    pub user_number: Option<Number>,
    /// A digest of its settings.
    pub fingerprint: String,
}

pub fn router(gateway: &Arc<Gateway>) -> Result<Router<Arc<Gateway>>> {
    let control = Router::new()
        .route("/v1/doctor", get(describe))
        .route("/v1/doctor/call", post(place_test_call));
    let proof = Prover::of(&gateway.config.home)?.router();
    Ok(behind_token(control, gateway)?.merge(proof).merge(test_call::router()))
}

async fn describe(
    State(gateway): State<Arc<Gateway>>,
    Extension(asker): Extension<Asker>,
) -> Result<Reply, Reply> {
    owner_only(asker)?;
    let config = &gateway.config;
    let is_adopted = config.values.origin("public_base_url") == Some(&Origin::Process);
    let tunnel_url = config.public_url.clone().filter(|_| is_adopted);
    let user_number = config.twilio.as_ref().ok().map(|twilio| twilio.user.clone());
    Ok(Reply::done(
        "",
        json!(Running { tunnel_url, user_number, fingerprint: config.values.fingerprint() }),
    ))
}

/// Streams the report as it grows. The call is hung up if its reader goes away.
async fn place_test_call(
    State(gateway): State<Arc<Gateway>>,
    Extension(asker): Extension<Asker>,
) -> Result<Response, Reply> {
    owner_only(asker)?;
    let call = TestCall::admit(&gateway).await?;
    let (progress, reports) =
        watch::channel(Report { started_at: Timestamp::now(), ..Report::default() });
    // Intent is stored before the request.
    record(&gateway.config.home, &progress.borrow())?;
    tokio::spawn(async move {
        let unwanted = async {
            gateway.stopping.run_until_cancelled(progress.closed()).await;
        };
        call.run(&progress, unwanted).await;
        if let Err(error) = record(&gateway.config.home, &progress.borrow()) {
            tracing::warn!("{error:#}");
        }
    });
    let events = futures_util::stream::unfold(reports, async |mut reports| {
        reports.changed().await.ok()?;
        let event = Event::default().data(json!(*reports.borrow_and_update()).to_string());
        Some((Ok::<_, Infallible>(event), reports))
    });
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}

fn owner_only(asker: Asker) -> Result<()> {
    Ok(asker.role.may(Action::ChangeSettings)?)
}

fn record(home: &Home, report: &Report) -> Result<()> {
    write_private(&home.path().join(RECORD_FILE), &serde_json::to_vec_pretty(report)?)
}
