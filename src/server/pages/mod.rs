//! The pages, and the audio of web and room calls. `docs/pages.md` is their manual.
//!
//! A page `peek`s to learn what its link is for, spends the link with `join`, and then keeps a
//! socket open for audio and events. It sends commands to `act`, which outlasts the socket. The
//! home page needs only its files and `pair`.

mod assets;
mod claims;
mod guard;
mod microphone;
mod pairing;
mod relay;
mod repeats;
mod sink;
mod socket;

use std::sync::Arc;

use anyhow::Result;
use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use ghost_copilot::call::{Command, Event, Mode, Record};
use ghost_policy::Role;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::claims::{Claims, Credentials, LinkState};
use self::guard::Limiter;
use self::relay::AudioRelays;
use self::repeats::Repeats;
use super::Services;
use super::api::to_the_end;
use super::http::not_found;
use crate::calls::{CallLog, Registry};
use crate::config::Config;
use crate::control::actions::Actions;
use crate::control::devices::{Devices, Paired};
use crate::control::links::{Bearer, Link, Purpose, Signer};
use crate::control::{Action, Asker, Reply};
use crate::providers::voice::Stack;
use crate::store::CallId;

/// Room for the longest SMS or note, however it is escaped.
const MAX_BODY_BYTES: usize = 16 * 1024;

struct Pages {
    config: Arc<Config>,
    registry: Arc<Registry>,
    actions: Arc<Actions>,
    devices: Arc<Devices>,
    voice: Arc<dyn Stack>,
    signer: Signer,
    claims: Claims,
    relays: AudioRelays,
    repeats: Repeats,
    limiter: Limiter,
}

/// Someone with a genuine link that is still of use to them.
struct Participant {
    link: Link,
    call: CallLog,
    joined: bool,
    /// If their browser is paired.
    device: Option<Paired>,
}

enum Denied {
    /// For whatever reason; the answer does not say.
    Refused,
    /// The store could not be asked. The page tries again.
    Unsure,
}

/// What a page must know to set itself up. It says nothing of the goal.
#[derive(Serialize)]
struct PageSetup {
    #[serde(flatten)]
    for_side: SideSetup,
    mode: Mode,
    joined: bool,
    ended: bool,
}

#[derive(Serialize)]
#[serde(tag = "side", rename_all = "snake_case")]
enum SideSetup {
    You {
        id: CallId,
        paired: bool,
        owner: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        their_link: Option<String>,
    },
    Them {
        announce: bool,
    },
}

#[derive(Deserialize)]
struct ActionRequest {
    #[serde(flatten)]
    shown: Credentials,
    action: Action,
    tap: Option<String>,
}

type Shared = State<Arc<Pages>>;
type Body<T> = Result<Json<T>, JsonRejection>;

pub(super) fn router(services: &Services) -> Result<Router<Services>> {
    let pages = Arc::new(Pages {
        config: Arc::clone(&services.config),
        registry: Arc::clone(&services.registry),
        actions: Arc::clone(&services.actions),
        devices: Arc::clone(&services.devices),
        voice: Arc::clone(&services.providers.voice),
        signer: Signer::of(&services.config.home)?,
        claims: Claims::new(services.store.clone()),
        relays: AudioRelays::default(),
        repeats: Repeats::default(),
        limiter: Limiter::default(),
    });
    Ok(Router::new()
        .route("/", get(assets::home))
        .route("/pair", post(|pages, headers, body| answer(pairing::pair(pages, headers, body))))
        .route("/call", get(assets::page))
        .route("/call/{*file}", get(assets::file))
        .route("/call/socket", get(socket::upgrade))
        .route("/call/peek", post(|pages, headers, body| answer(peek(pages, headers, body))))
        .route("/call/join", post(|pages, headers, body| answer(join(pages, headers, body))))
        .route("/call/act", post(|pages, headers, body| answer(act(pages, headers, body))))
        .route_layer(middleware::from_fn_with_state(Arc::clone(&pages), guard::admit))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(pages))
}

/// Spends nothing, so that even a link preview that runs scripts does no harm.
async fn peek(
    State(pages): Shared,
    headers: HeaderMap,
    body: Body<Credentials>,
) -> Result<Response, Denied> {
    let participant = pages.identify(&body?.0, &headers).await?;
    Ok(Json(pages.setup(&participant)?).into_response())
}

async fn join(
    State(pages): Shared,
    headers: HeaderMap,
    body: Body<Credentials>,
) -> Result<Response, Denied> {
    let Json(shown) = body?;
    let mut participant = pages.identify(&shown, &headers).await?;
    let is_newcomer = !participant.joined;
    let live = participant.call.live.clone();
    participant.joined = pages.claims.take(&participant.link, &shown, live.clone());
    let room = live.filter(|handle| handle.mode == Mode::Room);
    if let Some(handle) = room.filter(|_| is_newcomer && participant.joined) {
        // The earpiece was on the other device. A call that has ended refuses, harmlessly.
        let _ = handle.command(Command::Earpiece(false)).await;
    }
    let participant = participant.if_joined()?;
    let pass = [(header::SET_COOKIE, guard::pass_cookie(&pages, &participant.link))];
    Ok((pass, Json(pages.setup(&participant)?)).into_response())
}

async fn act(
    State(pages): Shared,
    headers: HeaderMap,
    body: Body<ActionRequest>,
) -> Result<Response, Denied> {
    let Json(ActionRequest { shown, action, tap }) = body?;
    let Participant { link, call, .. } = pages.identify(&shown, &headers).await?.if_joined()?;
    match (link.bearer, action) {
        (Bearer::You(asker), action) => {
            let work = async move {
                let work = pages.actions.act(asker, Some(&link.call), action.clone());
                pages.repeats.once(&link.call, &action, tap.as_deref(), work).await
            };
            // A refusal is an answer too, so that a 404 always means that the claim is lost.
            let reply = to_the_end(work).await.unwrap_or_else(Reply::from);
            Ok(Json(reply.to_json()).into_response())
        }
        (Bearer::Them, Action::Hangup) => {
            if let Some(handle) = call.live {
                // It can be refused only because the call has ended already.
                let _ = handle.command(Command::TheyHungUp).await;
            }
            Ok(Json(json!({ "ok": true })).into_response())
        }
        (Bearer::Them, _) => Err(Denied::Refused),
    }
}

async fn answer(work: impl Future<Output = Result<Response, Denied>>) -> Response {
    match work.await {
        Ok(response) => ([(header::CACHE_CONTROL, "no-store")], response).into_response(),
        Err(Denied::Refused) => not_found().await,
        Err(Denied::Unsure) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
    }
}

impl Pages {
    async fn identify(
        &self,
        shown: &Credentials,
        headers: &HeaderMap,
    ) -> Result<Participant, Denied> {
        let link = self.signer.verify(&shown.link, Purpose::Join).ok_or(Denied::Refused)?;
        let device = self.device(headers).await;
        // Otherwise a device that is revoked would keep the links that it had made.
        let device = if needs_pairing(&link) {
            Some(device?.ok_or(Denied::Refused)?)
        } else {
            device.ok().flatten()
        };
        let state = self.claims.state(&link, shown).await?;
        let call = self.registry.find(Some(&link.call)).await?.ok_or(Denied::Refused)?;
        let joined = match state {
            LinkState::Joined => true,
            LinkState::Unused if is_going(&call) || is_for_summary(&link, &call) => false,
            LinkState::Unused | LinkState::Spent => return Err(Denied::Refused),
        };
        Ok(Participant { link, call, joined, device })
    }

    fn setup(&self, participant: &Participant) -> Result<PageSetup> {
        let Participant { link, call, joined, device } = participant;
        let mode = call.view()?.opening.mode;
        let for_side = match link.bearer {
            Bearer::You(asker) => SideSetup::You {
                id: call.row.id.clone(),
                paired: device.is_some(),
                owner: asker.role != Role::Agent,
                their_link: (*joined && mode == Mode::Web).then(|| {
                    // The very link that was made with this one.
                    self.signer.sign(&Link { bearer: Bearer::Them, ..link.clone() }, Purpose::Join)
                }),
            },
            Bearer::Them => SideSetup::Them { announce: self.config.call.announce_transcription },
        };
        Ok(PageSetup { for_side, mode, joined: *joined, ended: !is_going(call) })
    }
}

impl Participant {
    fn if_joined(self) -> Result<Self, Denied> {
        if self.joined { Ok(self) } else { Err(Denied::Refused) }
    }
}

impl From<JsonRejection> for Denied {
    fn from(_: JsonRejection) -> Self {
        Self::Refused
    }
}

impl From<anyhow::Error> for Denied {
    fn from(_: anyhow::Error) -> Self {
        Self::Unsure
    }
}

fn needs_pairing(link: &Link) -> bool {
    matches!(link.bearer, Bearer::You(Asker { role: Role::Device, .. }))
}

fn is_going(call: &CallLog) -> bool {
    call.live.as_ref().is_some_and(|handle| !handle.has_ended())
}

/// A link that lay unused through its call has expired. One made afterwards opens the summary.
fn is_for_summary(link: &Link, call: &CallLog) -> bool {
    let end = |log: &[Record]| {
        log.iter().rfind(|record| matches!(record.event, Event::Ended(_))).map(|record| record.at)
    };
    let made_after_ms = link.minted_at - call.row.started_at.as_millisecond();
    matches!(link.bearer, Bearer::You(_))
        && call.journal.read(end).is_some_and(|at| made_after_ms >= (1000.0 * at) as i64)
}
