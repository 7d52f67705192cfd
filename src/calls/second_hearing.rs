//! Gets the voice stack its larger model, without taking the network from a call.

use std::time::Duration;

use tokio::time::sleep;

use super::Registry;
use crate::providers::voice::{Stack, Workload};

const LOOK_EVERY: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

pub async fn prepare_second_hearing(stack: &dyn Stack, registry: &Registry) {
    loop {
        let fetched = tokio::select! {
            // What is on disk already is loaded at once, call or no call.
            biased;
            fetched = stack.fetch_second_hearing() => Some(fetched),
            () = a_call_is_on(registry) => None,
        };
        match fetched {
            Some(Ok(())) => break,
            Some(Err(error)) => {
                tracing::warn!("For now, Ghost hears each utterance only once. {error:#}");
                sleep(RETRY_AFTER).await;
            }
            None => {
                while !registry.active().is_empty() {
                    sleep(LOOK_EVERY).await;
                }
            }
        }
    }
    if let Err(error) = stack.load_second_hearing(Workload::LiveCalls).await {
        tracing::warn!("Ghost will hear each utterance only once. {error:#}");
    }
}

async fn a_call_is_on(registry: &Registry) {
    let mut launched = registry.launches();
    if registry.active().is_empty() {
        let _ = launched.recv().await;
    }
}
