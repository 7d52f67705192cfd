//! What `doctor` asks of a running gateway.

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use ghost_policy::Action;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::calls::test_call::{TestCallReport, TestCalls};
use crate::config::{Config, Home, write_private};
use crate::control::gateway::Running;
use crate::control::{Asker, Reply};
use crate::server::Services;

pub const TEST_CALL_FILE: &str = "test-call.json";

#[derive(Deserialize, JsonSchema)]
pub(super) struct TestRequest {
    /// A second phone to ring.
    with: Option<String>,
}

pub fn router() -> Router<Services> {
    Router::new().route("/v1/doctor", get(describe)).route("/v1/doctor/call", post(place_test_call))
}

async fn describe(
    State(config): State<Arc<Config>>,
    Extension(asker): Extension<Asker>,
) -> Result<Reply, Reply> {
    owner_only(asker)?;
    let mut running = Running::with(&config);
    if let Ok(current) = config.current() {
        running.user_number = current.twilio.ok().map(|twilio| twilio.user);
    }
    Ok(Reply::of(&running))
}

/// Streams the report as it grows. The call is hung up if its reader goes away.
async fn place_test_call(
    State(test_calls): State<Arc<TestCalls>>,
    State(config): State<Arc<Config>>,
    State(stopping): State<CancellationToken>,
    Extension(asker): Extension<Asker>,
    request: Option<Json<TestRequest>>,
) -> Result<Response, Reply> {
    owner_only(asker)?;
    let with = request.as_ref().map(|request| request.with.as_deref()).unwrap_or_default();
    let call = test_calls.admit(&config.current()?, with).await?;
    let (progress, reports) = watch::channel(TestCallReport {
        started_at: Timestamp::now(),
        ..TestCallReport::default()
    });
    // Intent is stored before the request.
    record(&config.home, &progress.borrow())?;
    tokio::spawn(async move {
        let unwanted = async {
            stopping.run_until_cancelled(progress.closed()).await;
        };
        call.run(&progress, unwanted).await;
        if let Err(error) = record(&config.home, &progress.borrow()) {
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

fn record(home: &Home, report: &TestCallReport) -> Result<()> {
    write_private(&home.path().join(TEST_CALL_FILE), &serde_json::to_vec_pretty(report)?)
}
