//! Gets the voice stack its larger model, without taking the network from a call.

use std::time::Duration;

use tokio::time::sleep;

use super::Gateway;
use crate::voice::Occasion;

const LOOK_EVERY: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

impl Gateway {
    pub async fn improve_hearing(&self) {
        loop {
            let fetched = tokio::select! {
                // What is on disk already is loaded at once, call or no call.
                biased;
                fetched = self.stack.fetch_improvements() => Some(fetched),
                () = self.a_call_is_on() => None,
            };
            match fetched {
                Some(Ok(())) => break,
                Some(Err(error)) => {
                    tracing::warn!("For now, Ghost hears each utterance only once. {error:#}");
                    sleep(RETRY_AFTER).await;
                }
                None => {
                    while !self.active().is_empty() {
                        sleep(LOOK_EVERY).await;
                    }
                }
            }
        }
        if let Err(error) = self.stack.improve(Occasion::LiveCalls).await {
            tracing::warn!("Ghost will hear each utterance only once. {error:#}");
        }
    }

    async fn a_call_is_on(&self) {
        let mut launched = self.launched.subscribe();
        if self.active().is_empty() {
            let _ = launched.recv().await;
        }
    }
}
