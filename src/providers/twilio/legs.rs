//! Watching and ending legs, which takes the account's credentials and no public address.

use std::time::Duration;

use futures_util::future::join_all;
use ghost_copilot::call::{LegReport, PhoneInput, PhoneOutput, Side, View};

use super::rest::CallResource;
use super::{Rest, RestError};

/// Ending a leg twice does no harm, so it is retried, within the second that `hangup` promises.
const HANG_UP_RETRIES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(300)];

impl Rest {
    pub async fn poll(&self, sid: &str) -> Result<Option<LegReport>, RestError> {
        Ok(self.get::<CallResource>(&format!("Calls/{sid}.json"), &[]).await?.report())
    }

    /// Ends a leg, ringing or answered. It is no error if it had ended already.
    pub async fn hang_up(&self, sid: &str) -> Result<(), RestError> {
        let (path, mut retries) = (format!("Calls/{sid}.json"), HANG_UP_RETRIES.into_iter());
        loop {
            match (self.update(&path, &[("Status", "completed")]).await, retries.next()) {
                (Err(error), _) if error.is_gone() => return Ok(()),
                (Err(RestError::Unknown | RestError::Unreachable), Some(wait)) => {
                    tokio::time::sleep(wait).await;
                }
                (result, _) => return result,
            }
        }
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
        self.hang_up(&sid).await.map(|()| Some(PhoneInput::Released(side)))
    }
}
