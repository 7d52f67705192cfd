//! Leaving a call to Twilio when the gateway stops, and taking it back.

use ghost_copilot::call::{Side, View};

use super::{PhoneDriver, SETTLING_TIME};
use crate::providers::twilio::{Instructions, RestError};

impl PhoneDriver {
    /// Has both people rejoin so that the call ends when either hangs up, and has no menu. Each is out
    /// of the conference for a moment, since Twilio is only sure to obey this on joining.
    pub async fn hand_over(&self) {
        let view = self.handle.journal.read(View::of);
        let Some(view) = view.filter(|view| view.connected && view.ending.is_none()) else {
            return;
        };
        let document = self.documents().unattended();
        for (side, sid) in view.legs_up() {
            let has_joined_so = side == Side::You && !self.twilio.config.star_menu;
            let Some(sid) = sid.filter(|_| !has_joined_so) else { continue };
            let rejoined = async {
                self.let_step_out(sid).await?;
                self.redirect(sid, &document).await
            };
            if let Err(error) = rejoined.await {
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
        for sid in self.twilio.rest.bound_legs(conference.as_str()).await? {
            self.unbind(&sid).await?;
            if sid == user {
                // The menu, with no key chosen, leads back to the call.
                let (menu, fallback) =
                    (self.documents().action("menu"), self.documents().fallback_url());
                let menu = Instructions::At { url: &menu, fallback: Some(&fallback) };
                self.twilio.rest.redirect(&sid, menu).await?;
            }
        }
        Ok(())
    }

    /// Sees to it that this leg can leave the conference without ending it.
    pub(super) async fn let_step_out(&self, sid: &str) -> Result<(), RestError> {
        // A call with a permit was begun by this gateway, so it has never been handed over.
        match (self.permit.is_some(), self.leg_sid(Side::You).as_deref() == Some(sid)) {
            (true, false) => Ok(()),
            // The user may still have joined by the fallback document.
            (true, true) => self.unbind(sid).await.or(Ok(())),
            (false, _) => self.unbind(sid).await,
        }
    }

    async fn unbind(&self, sid: &str) -> Result<(), RestError> {
        const NOT_BRIDGED: RestError = RestError::Refused { status: 400, code: Some(16001) };
        let conference = self.conference_in_progress().await?.ok_or(NOT_BRIDGED)?;
        self.twilio.rest.unbind(conference.as_str(), sid).await
    }
}
