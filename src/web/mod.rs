//! The pages, and the audio of web and room calls. `docs/pages.md` is their manual.
//!
//! A page `peek`s to learn what its link is for, spends the link with `join`, and then keeps a
//! socket open for audio and events. It sends commands to `act`, which outlasts the socket.

mod assets;
mod guard;
mod link;
mod microphone;
mod outlet;
mod relay;
mod seats;
mod socket;

use std::sync::Arc;

use anyhow::Result;
use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use ghost_copilot::call::{Command, Mode};
use ghost_policy::Role;
use serde::Deserialize;
use serde_json::{Value, json};

use self::guard::Limiter;
pub use self::link::Links;
use self::link::{Bearer, Link, Purpose, Signer};
use self::relay::Relays;
pub use self::seats::Seat;
use self::seats::{Credentials, Seats, Standing};
use crate::api::{not_found, to_the_end};
use crate::control::{self, Action};
use crate::gateway::{Found, Gateway};

/// Room for the longest SMS or note, however it is escaped.
const MAX_BODY_BYTES: usize = 16 * 1024;

struct Pages {
    gateway: Arc<Gateway>,
    signer: Signer,
    seats: Seats,
    relays: Relays,
    limiter: Limiter,
    trust_proxy: bool,
}

/// Someone with a genuine link that is still of use to them.
struct Visitor {
    link: Link,
    call: Found,
    seated: bool,
}

enum TurnedAway {
    /// For whatever reason; the answer does not say.
    Refused,
    /// The store could not be asked. The page tries again.
    Unsure,
}

#[derive(Deserialize)]
struct Order {
    #[serde(flatten)]
    shown: Credentials,
    action: Action,
}

type Shared = State<Arc<Pages>>;
type Body<T> = Result<Json<T>, JsonRejection>;

pub fn router(gateway: &Arc<Gateway>) -> Result<Router<Arc<Gateway>>> {
    let pages = Arc::new(Pages {
        gateway: Arc::clone(gateway),
        signer: Signer::of(&gateway.config.home)?,
        seats: Seats::new(gateway.store.clone()),
        relays: Relays::default(),
        limiter: Limiter::default(),
        trust_proxy: gateway.config.values.get("trust_proxy").unwrap_or(false),
    });
    Ok(Router::new()
        .route("/call", get(assets::page))
        .route("/call/{file}", get(assets::file))
        .route("/call/socket", get(socket::upgrade))
        .route("/call/peek", post(async |pages, body| answer(peek(pages, body).await).await))
        .route("/call/join", post(async |pages, body| answer(join(pages, body).await).await))
        .route("/call/act", post(async |pages, body| answer(act(pages, body).await).await))
        .route_layer(middleware::from_fn_with_state(Arc::clone(&pages), guard::admit))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(pages))
}

/// Spends nothing, so that even a link preview that runs scripts does no harm.
async fn peek(State(pages): Shared, body: Body<Credentials>) -> Result<Response, TurnedAway> {
    let visitor = pages.identify(&body?.0).await?;
    Ok(Json(pages.invitation(&visitor)?).into_response())
}

async fn join(State(pages): Shared, body: Body<Credentials>) -> Result<Response, TurnedAway> {
    let Json(shown) = body?;
    let mut visitor = pages.identify(&shown).await?;
    if let Some(session) = &visitor.call.session {
        let is_newcomer = !visitor.seated;
        visitor.seated = pages.seats.take(&visitor.link, &shown, session);
        if is_newcomer && visitor.seated && session.mode == Mode::Room {
            // The earpiece was on the other device. A call that has ended refuses, harmlessly.
            let _ = session.command(Command::Earpiece(false)).await;
        }
    }
    let visitor = visitor.if_seated()?;
    let pass = [(header::SET_COOKIE, guard::pass_cookie(&pages, &visitor.link))];
    Ok((pass, Json(pages.invitation(&visitor)?)).into_response())
}

async fn act(State(pages): Shared, body: Body<Order>) -> Result<Response, TurnedAway> {
    let Json(Order { shown, action }) = body?;
    let Visitor { link, call, .. } = pages.identify(&shown).await?.if_seated()?;
    match (link.bearer, action) {
        (Bearer::You(asker), action) => {
            let work =
                async move { control::act(&pages.gateway, asker, Some(&link.call), action).await };
            // A refusal is an answer too, so that a 404 always means that the seat is lost.
            let reply = to_the_end(work).await.unwrap_or_else(|refusal| refusal);
            Ok(Json(reply.to_json()).into_response())
        }
        (Bearer::Them, Action::Hangup) => {
            if let Some(session) = call.session {
                // It can be refused only because the call has ended already.
                let _ = session.command(Command::TheyHungUp).await;
            }
            Ok(Json(json!({ "ok": true })).into_response())
        }
        (Bearer::Them, _) => Err(TurnedAway::Refused),
    }
}

async fn answer(result: Result<Response, TurnedAway>) -> Response {
    match result {
        Ok(response) => ([(header::CACHE_CONTROL, "no-store")], response).into_response(),
        Err(TurnedAway::Refused) => not_found().await,
        Err(TurnedAway::Unsure) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
    }
}

impl Pages {
    async fn identify(&self, shown: &Credentials) -> Result<Visitor, TurnedAway> {
        let link = self.signer.verify(&shown.link, Purpose::Join).ok_or(TurnedAway::Refused)?;
        let standing = self.seats.standing(&link, shown).await?;
        let call = self.gateway.find(Some(&link.call)).await?.ok_or(TurnedAway::Refused)?;
        match standing {
            Standing::Seated => Ok(Visitor { link, call, seated: true }),
            Standing::Unused if is_going(&call) => Ok(Visitor { link, call, seated: false }),
            Standing::Unused | Standing::Spent => Err(TurnedAway::Refused),
        }
    }

    /// What a page must know to set itself up. It says nothing of the goal.
    fn invitation(&self, Visitor { link, call, seated }: &Visitor) -> Result<Value> {
        let mut invitation = json!({
            "side": link.side(),
            "mode": call.view()?.opening.mode,
            "joined": seated,
            "ended": !is_going(call),
        });
        match link.bearer {
            Bearer::You(asker) => {
                invitation["owner"] = (asker.role == Role::Owner).into();
                invitation["can_text"] = call.row.far_number.is_some().into();
            }
            Bearer::Them => {
                invitation["announce"] = self.gateway.config.call.announce_transcription.into();
            }
        }
        Ok(invitation)
    }
}

impl Visitor {
    fn if_seated(self) -> Result<Self, TurnedAway> {
        if self.seated { Ok(self) } else { Err(TurnedAway::Refused) }
    }
}

impl From<JsonRejection> for TurnedAway {
    fn from(_: JsonRejection) -> Self {
        Self::Refused
    }
}

impl From<anyhow::Error> for TurnedAway {
    fn from(_: anyhow::Error) -> Self {
        Self::Unsure
    }
}

fn is_going(call: &Found) -> bool {
    call.session.as_ref().is_some_and(|session| !session.has_ended())
}
