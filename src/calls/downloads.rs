//! Gets the models that no call waits for, without taking the network from a call.

use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use super::Registry;
use crate::providers::Providers;
use crate::providers::voice::{Stack, Workload};

const LOOK_EVERY: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

/// Returns once they are all loaded.
pub async fn prepare_optional_models(providers: &Providers, registry: &Registry) {
    let entailment = async {
        let entailer = &providers.entailer;
        between_calls(registry, "the entailment model", || entailer.fetch()).await;
        if let Err(error) = entailer.load().await {
            tracing::warn!("Ghost will do without the entailment model. {error:#}");
        }
    };
    tokio::join!(entailment, prepare_second_hearing(&*providers.voice, registry));
}

async fn prepare_second_hearing(stack: &dyn Stack, registry: &Registry) {
    between_calls(registry, "an optional speech model", || stack.fetch_optional()).await;
    if let Err(error) = stack.load_second_hearing(Workload::LiveCalls).await {
        tracing::warn!("Ghost will hear each utterance only once. {error:#}");
    }
}

/// Returns once `fetch` has succeeded.
async fn between_calls<Fetch: Future<Output = Result<()>>>(
    registry: &Registry,
    what: &str,
    fetch: impl Fn() -> Fetch,
) {
    loop {
        let fetched = tokio::select! {
            // What is on disk already is loaded at once, call or no call.
            biased;
            fetched = fetch() => Some(fetched),
            () = a_call_is_on(registry) => None,
        };
        match fetched {
            Some(Ok(())) => return,
            Some(Err(error)) => {
                tracing::warn!("For now, Ghost does without {what}. {error:#}");
                sleep(RETRY_AFTER).await;
            }
            None => {
                while !registry.active().is_empty() {
                    sleep(LOOK_EVERY).await;
                }
            }
        }
    }
}

async fn a_call_is_on(registry: &Registry) {
    let mut launched = registry.launches();
    if registry.active().is_empty() {
        let _ = launched.recv().await;
    }
}
