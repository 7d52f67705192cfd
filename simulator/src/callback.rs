//! Status callbacks, which nothing waits for and anything can befall.

use std::{sync::Arc, time::Duration};

use axum::http::StatusCode;
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::{
    Callbacks,
    webhook::{Form, Signing, Webhook},
    world::{Failure, World},
};

/// Delivers the callbacks about one call, conference or message in order, mishaps aside.
pub(crate) struct Outbox {
    world: Arc<World>,
    subject_sid: String,
    /// Closes when the latest callback has been answered.
    latest: Mutex<Option<oneshot::Receiver<()>>>,
}

impl Outbox {
    pub fn new(world: &Arc<World>, subject_sid: &str) -> Self {
        Self { world: world.clone(), subject_sid: subject_sid.into(), latest: Mutex::default() }
    }

    pub fn send(&self, kind: Callbacks, event: &str, webhook: Webhook, form: Form) {
        let delays = self.world.faults.lock().deliveries(kind, event);
        let (turn, next) = oneshot::channel();
        let previous = self.latest.lock().replace(next);
        let (world, subject_sid) = (self.world.clone(), self.subject_sid.clone());
        let signing = if kind == Callbacks::Message { Signing::Sms } else { Signing::Voice };
        self.world.spawn(async move {
            if let Some(previous) = previous {
                previous.await.ok();
            }
            let _turn = delays.iter().all(Duration::is_zero).then_some(turn);
            let deliver = async |delay: Duration| {
                tokio::time::sleep(delay).await;
                if let Err(failure) = deliver(&world, &webhook, &form, signing).await {
                    world.report(&subject_sid, failure);
                }
            };
            join_all(delays.into_iter().map(deliver).collect::<Vec<_>>()).await;
        });
    }
}

async fn deliver(
    world: &World,
    webhook: &Webhook,
    form: &Form,
    signing: Signing,
) -> Result<(), Failure> {
    let reply = world.request(webhook, form, signing).await?;
    if reply.status == StatusCode::NO_CONTENT || reply.is_xml() {
        return Ok(());
    }
    let path = webhook.url.path();
    Err(Failure::violation(12300, format!("the callback to {path} needs a 204 or TwiML in reply")))
}
