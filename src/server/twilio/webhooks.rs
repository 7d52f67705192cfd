//! What Twilio asks of the gateway, and tells it.

use std::f32::consts::TAU;
use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use ghost_copilot::call::{Input, LegReport, PhoneInput, Prompt, Side, View};
use ghost_speech::{Audio, LINE_RATE};
use ghost_twiml::{Announcement, Play, RejectReason};
use ghost_webhooks::{BadCallback, StreamEvent, Verified};
use secrecy::ExposeSecret;

use super::media;
use super::signed::Signed;
use crate::calls::{Admission, PhoneDriver, Registry};
use crate::control::sms::Messenger;
use crate::providers::Providers;
use crate::providers::twilio::{MessageNews, Twilio, documents, failed_stream, leg_report};
use crate::server::Services;
use crate::server::http::not_found;
use crate::store::CallId;

const WAV: &str = "audio/wav";

/// One cycle of a ringing tone.
static RINGBACK: LazyLock<Vec<u8>> = LazyLock::new(|| {
    const TONES_HZ: [f32; 2] = [440.0, 480.0];
    const LEVEL: f32 = 2500.0;
    let sample = |n: u32| {
        let t = n as f32 / LINE_RATE as f32;
        let tone: f32 = TONES_HZ.iter().map(|hz| (TAU * hz * t).sin()).sum();
        if t < 1.5 { (tone * LEVEL) as i16 } else { 0 }
    };
    Audio { rate: LINE_RATE, samples: (0..5 * LINE_RATE).map(sample).collect() }.to_wav()
});

type Calls = State<Arc<Registry>>;
type Handled = Result<Response, Malformed>;

pub fn router() -> Router<Services> {
    Router::new()
        .route("/twilio/incoming", post(incoming))
        .route("/twilio/ringback.xml", get(endless_ringback))
        .route("/twilio/ringback.wav", get(ringback))
        .route("/twilio/calls/{id}/legs/{side}/{hook}", post(leg))
        .route("/twilio/calls/{id}/conference", post(conference))
        .route("/twilio/calls/{id}/sms/{attempt}", post(message))
        .route("/twilio/calls/{id}/clips/{file}", get(clip))
        .route("/twilio/calls/{id}/media", get(media::upgrade))
}

async fn incoming(
    State(admission): State<Arc<Admission>>,
    State(registry): Calls,
    Signed(twilio, request): Signed,
) -> Handled {
    let request = request.voice()?;
    if request.status.is_some_and(|status| status.is_final()) {
        // The number's status callback may point here too.
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let from = request.from.as_ref().map(ExposeSecret::expose_secret);
    let sid = request.call_sid.to_string();
    let (leg, from) = (sid.clone(), from.map(str::to_owned));
    // On a task of its own, so that Twilio giving up cannot leave a call half begun.
    let admitted =
        tokio::spawn(async move { admission.receive(&leg, from.as_deref()).await }).await;
    let error = match admitted.map_err(anyhow::Error::from).flatten() {
        Ok(handle) => return Ok(far_script(registry.phone(&handle.row.id), sid).await),
        Err(error) => error,
    };
    tracing::debug!("an incoming call was turned away: {error:#}");
    Ok(twiml(if twilio.may_apologise() {
        documents::unavailable()
    } else {
        ghost_twiml::Response::reject(RejectReason::Busy)
    }))
}

async fn leg(
    State(registry): Calls,
    Path((id, side, hook)): Path<(String, String, String)>,
    Signed(twilio, request): Signed,
) -> Handled {
    let side = Side::BOTH.into_iter().find(|each| each.name() == side);
    let (Ok(id), Some(side)) = (id.parse(), side) else { return Ok(not_found().await) };
    let call = registry.phone(&id);
    let keys = request.parameter("Digits").unwrap_or_default().to_owned();
    let sid = request.voice()?.call_sid.to_string();
    let (hook, serial) = hook.split_once('-').unwrap_or((&hook, "0"));
    let serial = serial.parse().unwrap_or_default();
    Ok(match (side, hook) {
        (_, "status") => status(&registry, &twilio, &id, side, &request).await?,
        (_, "stream") => {
            let update = request.stream_update()?;
            let failure = (update.event == StreamEvent::Error).then(|| {
                let why = failed_stream(update.error_code, update.error.as_deref());
                Input::Phone(PhoneInput::StreamFailed { side, why })
            });
            tell(call, failure).await
        }
        (Side::Them, "machine") => {
            let is_machine = request.machine_detection()?.answered_by.is_machine();
            tell(call, is_machine.then_some(Input::Machine)).await
        }
        (Side::You, "answer") => user_script(call, sid, Prompt::Answered, serial).await,
        (Side::You, "accept") => user_script(call, sid, Prompt::Accept(keys), serial).await,
        (Side::You, "menu") => user_script(call, sid, Prompt::Menu(keys), serial).await,
        (Side::You, "digits") => user_script(call, sid, Prompt::Digits(keys), serial).await,
        _ => not_found().await,
    })
}

/// `serial` is that of the document whose prompt this answers.
async fn user_script(
    call: Option<Arc<PhoneDriver>>,
    sid: String,
    prompt: Prompt,
    serial: u32,
) -> Response {
    let Some(call) = call else { return twiml(documents::hang_up()) };
    written(call.user_document(sid, prompt, serial).await)
}

async fn far_script(call: Option<Arc<PhoneDriver>>, sid: String) -> Response {
    let Some(call) = call else { return twiml(documents::hang_up()) };
    written(call.far_document(sid).await)
}

fn written(document: Result<ghost_twiml::Response, ghost_twiml::Error>) -> Response {
    document.map(twiml).unwrap_or_else(|error| {
        tracing::error!("cannot write TwiML: {error}");
        StatusCode::SERVICE_UNAVAILABLE.into_response()
    })
}

async fn status(
    registry: &Registry,
    twilio: &Twilio,
    id: &CallId,
    side: Side,
    request: &Verified,
) -> Handled {
    let update = request.call_update()?;
    let lasted_s = update.duration_s.map(u64::from);
    if let Some(report) = leg_report(&update.call_sid, update.status, lasted_s, update.error_code) {
        let input = Input::Phone(PhoneInput::Leg { side, report: report.clone() });
        let told = match registry.get(id) {
            Some(handle) => handle.tell(input).await,
            None => false,
        };
        if !told && is_stray(registry, id, side, &report).await {
            let _ = twilio.rest.hang_up(&report.sid).await;
        }
    }
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// An attempt that a finished call gave up on, and that is ringing after all.
async fn is_stray(registry: &Registry, id: &CallId, side: Side, report: &LegReport) -> bool {
    if report.status.is_over() {
        return false;
    }
    let Ok(Some(call)) = registry.find(Some(id)).await else { return false };
    call.journal.read(|log| View::leg_sid(log, side).is_none())
}

async fn conference(
    State(registry): Calls,
    Path(id): Path<String>,
    Signed(_, request): Signed,
) -> Handled {
    let update = request.conference_update()?;
    let call = id.parse().ok().and_then(|id| registry.phone(&id));
    let input = call.as_ref().and_then(|call| call.handle_conference(update));
    Ok(tell(call, input).await)
}

async fn message(
    State(messenger): State<Arc<Messenger>>,
    Path((id, attempt)): Path<(String, String)>,
    Signed(_, request): Signed,
) -> Handled {
    let (Ok(id), Ok(attempt)) = (id.parse(), attempt.parse()) else { return Ok(not_found().await) };
    let update = request.message_update()?;
    let news = MessageNews::new(&update.message_sid, update.status, update.error_code);
    if let Err(error) = messenger.record_message(&id, attempt, news).await {
        tracing::warn!("{error:#}");
    }
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// Twilio may not sign these fetches, so the address itself is the secret.
async fn clip(State(registry): Calls, Path((id, file)): Path<(String, String)>) -> Response {
    let handle = id.parse().ok().and_then(|id| registry.get(&id));
    let token = file.split_once('.').map_or(file.as_str(), |(token, _)| token);
    let Some(clip) = handle.and_then(|handle| handle.clips.by_token(token)) else {
        return not_found().await;
    };
    clip.fetched.store(true, Ordering::Relaxed);
    match &clip.audio {
        Some(audio) => {
            let wav = audio.resampled(LINE_RATE).to_wav();
            ([(CONTENT_TYPE, WAV), (CACHE_CONTROL, "no-store")], wav).into_response()
        }
        None => twiml(Announcement::new().say(clip.speech.text())),
    }
}

/// Twilio would play the sound itself only once.
async fn endless_ringback(State(providers): State<Arc<Providers>>) -> Response {
    let Some(twilio) = &providers.twilio else { return not_found().await };
    twiml(Announcement::new().play(Play::url(twilio.urls.ringback("wav")).repeat(0)))
}

async fn ringback() -> Response {
    let headers = [(CONTENT_TYPE, WAV), (CACHE_CONTROL, "max-age=86400")];
    (headers, RINGBACK.as_slice()).into_response()
}

async fn tell(call: Option<Arc<PhoneDriver>>, input: Option<Input>) -> Response {
    if let Some((call, input)) = call.zip(input) {
        call.handle.tell(input).await;
    }
    StatusCode::NO_CONTENT.into_response()
}

fn twiml(document: impl ToString) -> Response {
    let headers = [(CONTENT_TYPE, ghost_twiml::CONTENT_TYPE), (CACHE_CONTROL, "no-store")];
    (headers, document.to_string()).into_response()
}

/// A signed request that lacks something it must have.
struct Malformed(BadCallback);

impl From<BadCallback> for Malformed {
    fn from(error: BadCallback) -> Self {
        Self(error)
    }
}

impl IntoResponse for Malformed {
    fn into_response(self) -> Response {
        (StatusCode::BAD_REQUEST, self.0.to_string()).into_response()
    }
}
