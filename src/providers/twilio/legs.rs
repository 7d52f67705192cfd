//! Watching and ending legs, which takes the account's credentials and no public address.

use backon::Retryable;
use futures_util::future::join_all;
use ghost_copilot::call::{LegReport, PhoneInput, PhoneOutput, Side, View};

use super::rest::CallResource;
use super::{Rest, RestError};
use crate::net;

impl Rest {
    pub async fn poll(&self, sid: &str) -> Result<Option<LegReport>, RestError> {
        Ok(self.get::<CallResource>(&format!("Calls/{sid}.json"), &[]).await?.report())
    }

    /// Ends a leg, ringing or answered. It is no error if it had ended already.
    pub async fn hang_up(&self, sid: &str) -> Result<(), RestError> {
        let path = format!("Calls/{sid}.json");
        // Ending a leg twice does no harm, so it is retried, within the second that `hangup` has.
        let ended = (|| self.update(&path, &[("Status", "completed")]))
            .retry(net::backoff().with_max_times(2))
            .when(|error| matches!(error, RestError::Unknown | RestError::Unreachable));
        ended.await.or_else(|error| if error.is_gone() { Ok(()) } else { Err(error) })
    }

    /// Ends every leg that the log of a call shows to be up.
    pub async fn hang_up_all(&self, view: &View) -> Result<(), RestError> {
        let sids = view.legs_up().filter_map(|(_, sid)| sid);
        join_all(sids.map(|sid| self.hang_up(sid))).await.into_iter().collect()
    }

    /// Does as much of `output` as can be done, so that even a gateway that Twilio cannot reach
    /// sees a call to its end.
    pub async fn tend(&self, output: PhoneOutput) -> Result<Option<PhoneInput>, RestError> {
        let (side, sid) = match output {
            PhoneOutput::Poll { side, sid } => {
                return Ok(self.poll(&sid).await?.map(|report| PhoneInput::Leg { side, report }));
            }
            PhoneOutput::HangUp { side, sid } => (side, sid),
            PhoneOutput::DismissUser { sid, .. } => (Side::You, sid),
            PhoneOutput::DismissCaller { sid } => (Side::Them, sid),
            _ => return Ok(None),
        };
        Ok(Some(match self.hang_up(&sid).await {
            Ok(()) => PhoneInput::Released(side),
            Err(error) => PhoneInput::NotReleased { side, why: error.to_string() },
        }))
    }
}
