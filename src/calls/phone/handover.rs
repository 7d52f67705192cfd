//! Leaving a call to Twilio when the gateway stops, and taking it back.

use ghost_copilot::call::{Side, View};
use serde::Deserialize;

use super::{PhoneDriver, SETTLING_TIME};
use crate::providers::twilio::RestError;

#[derive(Deserialize)]
struct Participants {
    participants: Vec<Participant>,
}

#[derive(Deserialize)]
struct Participant {
    call_sid: Option<String>,
    end_conference_on_exit: Option<bool>,
}

impl PhoneDriver {
    /// Seats both people so that the call ends when either hangs up, and has no menu. Each is out
    /// of the conference for a moment, since Twilio is only sure to obey this on joining.
    pub async fn hand_over(&self) {
        let view = self.handle.journal.read(View::of);
        let Some(view) = view.filter(|view| view.connected && view.ending.is_none()) else {
            return;
        };
        let document = self.documents().unattended();
        for (side, sid) in view.legs_up() {
            let is_seated_so = side == Side::You && !self.twilio.config.star_menu;
            let Some(sid) = sid.filter(|_| !is_seated_so) else { continue };
            let seated = async {
                self.let_step_out(sid).await?;
                self.redirect(sid, &document).await
            };
            if let Err(error) = seated.await {
                tracing::warn!("the call may not end by itself; `ghost hangup` ends it. {error}");
            }
            if side == Side::You {
                // With both out at once, the conference would end under them.
                tokio::time::sleep(SETTLING_TIME).await;
            }
        }
    }

    /// Gives the user their menu again, if they lost it while the gateway was out of reach.
    pub async fn take_back(&self) -> Result<(), RestError> {
        let Some(user) = self.leg_sid(Side::You).filter(|_| self.twilio.config.star_menu) else {
            return Ok(());
        };
        let Some(conference) = self.conference_in_progress().await? else { return Ok(()) };
        let path = format!("Conferences/{conference}/Participants.json");
        let Participants { participants } = self.twilio.rest.get(&path, &[]).await?;
        let binding = participants.into_iter().filter(|it| it.end_conference_on_exit == Some(true));
        for sid in binding.filter_map(|participant| participant.call_sid) {
            self.unbind(&sid).await?;
            if sid == user {
                // The menu, with no key chosen, leads back to the call.
                let (menu, fallback) =
                    (self.documents().action("menu"), self.documents().fallback_url());
                let form = [("Url", &*menu), ("FallbackUrl", &fallback)];
                self.twilio.rest.update(&format!("Calls/{sid}.json"), &form).await?;
            }
        }
        Ok(())
    }

    /// Sees to it that this leg can leave the conference without ending it.
    pub(super) async fn let_step_out(&self, sid: &str) -> Result<(), RestError> {
        // A call with a permit was begun by this gateway, so it has never been handed over.
        match (self.permit.is_some(), self.leg_sid(Side::You).as_deref() == Some(sid)) {
            (true, false) => Ok(()),
            // The user may still have been seated by the fallback document.
            (true, true) => self.unbind(sid).await.or(Ok(())),
            (false, _) => self.unbind(sid).await,
        }
    }

    async fn unbind(&self, sid: &str) -> Result<(), RestError> {
        const NOT_BRIDGED: RestError = RestError::Refused { status: 400, code: Some(16001) };
        let conference = self.conference_in_progress().await?.ok_or(NOT_BRIDGED)?;
        let path = format!("Conferences/{conference}/Participants/{sid}.json");
        match self.twilio.rest.post(&path, &[("EndConferenceOnExit", "false")]).await {
            Ok(Participant { end_conference_on_exit: Some(true), .. }) => Err(RestError::Unknown),
            Err(error) if !error.is_gone() => Err(error),
            _ => Ok(()),
        }
    }
}
