//! Does what one phone call asks of Twilio, and reports how it went.

mod dial;
mod handover;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ghost_copilot::call::{
    Audience, FarScript, Input, NoticeKind, PhoneInput, PhoneOutput, Prompt, Side, Ticket,
    UserScript, View,
};
use ghost_policy::Permit;
use ghost_webhooks::{ConferenceEvent, ConferenceSid, ConferenceUpdate};
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use tokio_util::sync::CancellationToken;

use super::handle::TaskRequest;
use super::{CallHandle, Clip};
use crate::providers::twilio::documents::{self, Documents};
use crate::providers::twilio::urls::conference_name;
use crate::providers::twilio::{Instructions, RestError, Twilio};

/// Twilio refuses some requests for a leg that is still on its way into the conference.
const SETTLING_TIME: Duration = Duration::from_millis(400);

pub struct PhoneDriver {
    twilio: Arc<Twilio>,
    pub handle: Arc<CallHandle>,
    /// A call that was taken up after a restart has none, and can dial nobody.
    permit: Option<Permit>,
    conference: Mutex<Option<ConferenceSid>>,
    announcing: Mutex<Option<Arc<Clip>>>,
    sockets: Mutex<[CancellationToken; 2]>,
    /// The answer to the private menu's latest key, for Twilio to be given again if it asks again.
    last_menu: tokio::sync::Mutex<Option<(u32, UserScript)>>,
}

impl PhoneDriver {
    pub fn new(twilio: Arc<Twilio>, handle: Arc<CallHandle>, permit: Option<Permit>) -> Self {
        Self {
            twilio,
            handle,
            permit,
            conference: Mutex::default(),
            announcing: Mutex::default(),
            sockets: Mutex::default(),
            last_menu: tokio::sync::Mutex::default(),
        }
    }

    /// What fails here is retried by the call's watchdog, or is told to the user.
    pub async fn carry_out(
        &self,
        output: PhoneOutput,
        known_legs: impl Fn() -> Vec<String>,
    ) -> Option<Input> {
        let rest = &self.twilio.rest;
        let result = match output {
            PhoneOutput::Dial { side, .. } => {
                Ok(Some(PhoneInput::Dialled { side, result: self.dial(side).await }))
            }
            PhoneOutput::Search(side) => self
                .search(side, known_legs)
                .await
                .map(|found| found.map(|report| PhoneInput::Leg { side, report })),
            PhoneOutput::Poll { .. } | PhoneOutput::HangUp { .. } => rest.tend(output).await,
            PhoneOutput::DismissUser { sid, words } => {
                self.dismiss(Side::You, &sid, &documents::goodbye(&words)).await
            }
            PhoneOutput::DismissCaller { sid } => {
                let notice = self.documents().for_far(FarScript::Unavailable).ok()?;
                self.dismiss(Side::Them, &sid, &notice).await
            }
            PhoneOutput::StartStream { sid, ticket } => {
                match self.twilio.start_stream(&self.handle.row.id, &sid, ticket).await {
                    Err(error) if error.is_gone() => Ok(Some(PhoneInput::Doubt(ticket.side))),
                    other => other.map(|()| None),
                }
            }
            PhoneOutput::StopStream { sid, ticket } => {
                // It has usually stopped already, so a refusal means nothing.
                let _ = self.twilio.stop_stream(&sid, ticket).await;
                Ok(None)
            }
            PhoneOutput::SendDigits { sid, digits } => {
                let keys = self.documents().keys_for_far(&digits).ok()?;
                let sent = async {
                    self.let_step_out(&sid).await?;
                    self.redirect(&sid, &keys).await
                };
                let error = sent.await.err()?;
                let text = format!("The keys may not have been sent. {error}");
                return Some(Input::Notice { kind: NoticeKind::Failed, text });
            }
        };
        result.inspect_err(|error| tracing::warn!("{error}")).ok()?.map(Input::Phone)
    }

    /// Plays a clip to its audience. Its end is reported by a callback, unless it could not begin.
    pub async fn announce(&self, clip: Arc<Clip>) -> Option<Input> {
        *self.announcing.lock() = Some(Arc::clone(&clip));
        let mut result = self.request_announcement(&clip).await;
        if matches!(result, Err(RestError::Refused { .. })) {
            // The conference may have emptied and begun again under a new SID.
            *self.conference.lock() = None;
            tokio::time::sleep(SETTLING_TIME).await;
            result = self.request_announcement(&clip).await;
        }
        let error = result.err().filter(|error| *error != RestError::Unknown)?;
        Some(self.unplayed(&clip, &error.to_string()))
    }

    fn unplayed(&self, clip: &Clip, why: &str) -> Input {
        let text = match clip.speech.audience() {
            Audience::You => format!("That whisper was not played. {why}"),
            Audience::Everyone => format!("Ghost could not speak to them. {why}"),
        };
        self.handle.try_tell(Input::Notice { kind: NoticeKind::Failed, text });
        Input::SpeechEnded { id: clip.speech.id(), confirmed: false }
    }

    pub fn handle_conference(&self, update: ConferenceUpdate) -> Option<Input> {
        let side = || {
            let sid = update.call_sid.as_ref()?.as_str();
            Side::BOTH.into_iter().find(|side| self.leg_sid(*side).as_deref() == Some(sid))
        };
        match update.event {
            ConferenceEvent::Start | ConferenceEvent::Join => {
                *self.conference.lock() = Some(update.conference_sid.clone());
                side().map(PhoneInput::InConference).map(Input::Phone)
            }
            ConferenceEvent::Leave => side().map(PhoneInput::Doubt).map(Input::Phone),
            ConferenceEvent::AnnouncementEnd | ConferenceEvent::AnnouncementFail => {
                let clip = self.announcing.lock().clone()?;
                let url = update.announce_url.as_ref().map(ExposeSecret::expose_secret);
                let is_about_it = match url {
                    Some(url) => url.contains(&clip.token),
                    // One for everyone names no participant, so a whisper's end cannot pass for it.
                    None => update.call_sid.is_some() == (clip.speech.audience() == Audience::You),
                };
                let confirmed = clip.fetched.load(Ordering::Relaxed);
                is_about_it.then(|| match update.event {
                    ConferenceEvent::AnnouncementEnd => {
                        Input::SpeechEnded { id: clip.speech.id(), confirmed }
                    }
                    _ => self.unplayed(&clip, "Twilio reported a fault of its own."),
                })
            }
            _ => None,
        }
    }

    /// Ends the leg's earlier socket, if any. The token is cancelled when a later one comes.
    pub fn take_socket(&self, side: Side) -> CancellationToken {
        let mut sockets = self.sockets.lock();
        std::mem::take(&mut sockets[side]).cancel();
        sockets[side].clone()
    }

    /// What the user's leg does next. `serial` is that of the document whose prompt this answers.
    pub async fn user_document(
        &self,
        sid: String,
        prompt: Prompt,
        serial: u32,
    ) -> Result<ghost_twiml::Response, ghost_twiml::Error> {
        let in_menu = matches!(prompt, Prompt::Menu(_) | Prompt::Digits(_));
        let mut last_menu = self.last_menu.lock().await;
        let script = match &*last_menu {
            Some((answered, script)) if in_menu && *answered == serial => Some(script.clone()),
            _ => self.handle.ask(|reply| TaskRequest::UserScript { sid, prompt, reply }).await,
        };
        if in_menu {
            *last_menu = script.clone().map(|script| (serial, script));
        }
        self.handle.journal.caught_up().await;
        let script = script.unwrap_or_else(|| {
            // A call that was left for the next gateway is not ours to hang up on.
            let goes_on =
                self.handle.journal.read(View::of).is_some_and(|view| view.ending.is_none());
            if goes_on { UserScript::Rejoin { say: None } } else { UserScript::HangUp }
        });
        let serial = serial.saturating_add(in_menu.into());
        Documents { serial, ..self.documents() }.for_user(&script)
    }

    /// What the other party's leg does once it is answered.
    pub async fn far_document(
        &self,
        sid: String,
    ) -> Result<ghost_twiml::Response, ghost_twiml::Error> {
        let script = self.handle.ask(|reply| TaskRequest::FarScript { sid, reply }).await;
        self.handle.journal.caught_up().await;
        self.documents().for_far(script.unwrap_or(FarScript::HangUp))
    }

    /// `None` unless the token is genuine and unspent, and the leg is this call's.
    pub async fn open_stream(&self, token: &str, sid: String) -> Option<Ticket> {
        let ticket = self.twilio.urls.ticket(&self.handle.row.id, token)?;
        let admitted = self.handle.ask(|reply| TaskRequest::OpenStream { ticket, sid, reply });
        admitted.await?.then_some(ticket)
    }

    fn documents(&self) -> Documents<'_> {
        Documents { twilio: &self.twilio, id: &self.handle.row.id, serial: 0 }
    }

    async fn dismiss(
        &self,
        side: Side,
        sid: &str,
        words: &ghost_twiml::Response,
    ) -> Result<Option<PhoneInput>, RestError> {
        // An incoming caller's leg can be dismissed before Twilio has run its first document.
        if side == Side::Them {
            tokio::time::sleep(SETTLING_TIME).await;
        }
        match self.redirect(sid, words).await {
            Ok(()) => Ok(None),
            Err(_) => {
                self.twilio.rest.tend(PhoneOutput::HangUp { side, sid: sid.to_owned() }).await
            }
        }
    }

    async fn redirect(&self, sid: &str, document: &ghost_twiml::Response) -> Result<(), RestError> {
        self.twilio.rest.redirect(sid, Instructions::Inline(document)).await
    }

    /// The one place that audio is addressed: a whisper goes to the user's own leg, by its SID.
    async fn request_announcement(&self, clip: &Clip) -> Result<(), RestError> {
        const NOBODY_THERE: RestError = RestError::Refused { status: 404, code: Some(20404) };
        let conference = self.conference_sid().await?.ok_or(NOBODY_THERE)?;
        let Twilio { rest, urls, .. } = &*self.twilio;
        let extension = if clip.audio.is_some() { "wav" } else { "xml" };
        let url = urls.call(&self.handle.row.id, &format!("clips/{}.{extension}", clip.token));
        match clip.speech.audience() {
            Audience::You => {
                let user = self.leg_sid(Side::You).ok_or(NOBODY_THERE)?;
                rest.announce_to(conference.as_str(), &user, &url).await
            }
            Audience::Everyone => rest.announce_to_all(conference.as_str(), &url).await,
        }
    }

    /// From a callback or, if those were lost, by asking.
    async fn conference_sid(&self) -> Result<Option<ConferenceSid>, RestError> {
        if let Some(known) = self.conference.lock().clone() {
            return Ok(Some(known));
        }
        self.conference_in_progress().await
    }

    async fn conference_in_progress(&self) -> Result<Option<ConferenceSid>, RestError> {
        let name = conference_name(&self.handle.row.id);
        let found = self.twilio.rest.conference_in_progress(&name).await?;
        self.conference.lock().clone_from(&found);
        Ok(found)
    }

    fn leg_sid(&self, side: Side) -> Option<String> {
        self.handle.journal.read(|log| View::leg_sid(log, side).map(str::to_owned))
    }
}
