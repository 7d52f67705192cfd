//! The control API under `/v1`: HTTP in front of [`crate::control`].

mod auth;

use std::convert::Infallible;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use futures_util::StreamExt;
use ghost_copilot::call::Record;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::control::{self, Asker, Reply, Verdict, wording};
use crate::gateway::{Found, Gateway};
use crate::store::CallId;

/// In a path, in place of an id: the active call, else the latest.
pub const CURRENT: &str = "current";
/// Room for a goal and a facts file, however they are escaped.
const MAX_BODY_BYTES: usize = 256 * 1024;

type Shared = State<Arc<Gateway>>;
pub type Body = Result<Bytes, BytesRejection>;

pub fn router(gateway: &Gateway) -> Result<Router<Arc<Gateway>>> {
    let routes = Router::new()
        .route("/v1/calls", post(start))
        .route("/v1/calls/{id}/events", get(events))
        .route("/v1/calls/{id}/{verb}", get(read).post(act))
        .route("/v1/gateway", get(describe))
        .route("/v1/gateway/stop", post(stop));
    behind_token(routes, gateway)
}

/// Lets through only requests with a token, and gives their handlers an [`Asker`] extension.
pub fn behind_token(
    routes: Router<Arc<Gateway>>,
    gateway: &Gateway,
) -> Result<Router<Arc<Gateway>>> {
    let tokens = Arc::new(auth::Tokens::of(&gateway.config.home)?);
    Ok(routes
        .route_layer(axum::middleware::from_fn_with_state(tokens, auth::identify))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES)))
}

/// The one answer to anything unknown or unauthorised.
pub async fn not_found() -> Response {
    (StatusCode::NOT_FOUND, Extension(TurnedAway), "Not found\n").into_response()
}

/// Marks a response that counts toward its client's limit on such answers.
#[derive(Clone, Copy)]
pub struct TurnedAway;

/// Whom a rate limit counts a request against.
pub fn client_address(headers: &HeaderMap, peer: SocketAddr, trust_proxy: bool) -> IpAddr {
    // The last entry is the one that the proxy added. A client can write any of the others.
    let forwarded = || {
        let list = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
        let last = list.rsplit(',').next()?.trim();
        last.parse().ok().or_else(|| Some(last.parse::<SocketAddr>().ok()?.ip()))
    };
    match trust_proxy.then(forwarded).flatten().unwrap_or(peer.ip()).to_canonical() {
        // One IPv6 customer has a whole /64.
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// An event as followers get it: its fields, and in `message` the line to show for it.
pub fn event_json(record: &Record) -> Value {
    Reply::done(wording::event(&record.event).unwrap_or_default(), json!(record)).to_json()
}

async fn start(
    State(gateway): Shared,
    Extension(asker): Extension<Asker>,
    body: Body,
) -> Result<Reply, Reply> {
    let request = parse(object(body)?)?;
    to_the_end(async move { control::start(&gateway, asker, &request).await }).await
}

async fn read(
    State(gateway): Shared,
    Path((id, verb)): Path<(String, String)>,
    RawQuery(query): RawQuery,
) -> Result<Reply, Reply> {
    let mut fields = query_fields(query);
    fields.insert("verb".to_owned(), verb.into());
    Ok(control::read(&gateway.store, &find(&gateway, &id).await?, &parse(fields)?).await?)
}

async fn act(
    State(gateway): Shared,
    Extension(asker): Extension<Asker>,
    Path((id, verb)): Path<(String, String)>,
    body: Body,
) -> Result<Reply, Reply> {
    let mut fields = object(body)?;
    fields.insert("verb".to_owned(), verb.into());
    let (id, action) = (call_id(&id)?, parse(fields)?);
    to_the_end(async move { control::act(&gateway, asker, id.as_ref(), action).await }).await
}

async fn events(
    State(gateway): Shared,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Reply> {
    let cursor = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.trim().parse().ok());
    let records = find(&gateway, &id).await?.journal.follow(cursor.unwrap_or(0));
    let events = records.map(|record| {
        let event = sse::Event::default().id(record.seq.to_string());
        Ok::<_, Infallible>(event.data(event_json(&record).to_string()))
    });
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}

async fn describe(State(gateway): Shared) -> Reply {
    let active: Vec<_> = gateway.active().iter().map(|call| call.row.id.clone()).collect();
    let idle = active.is_empty() && gateway.errands.is_empty();
    Reply::done("", json!({ "version": env!("CARGO_PKG_VERSION"), "active": active, "idle": idle }))
}

async fn stop(State(gateway): Shared, Extension(asker): Extension<Asker>) -> Result<Reply, Reply> {
    asker.role.may(ghost_policy::Action::ChangeSettings).map_err(anyhow::Error::from)?;
    gateway.stopping.cancel();
    Ok(Reply::done("The gateway is stopping.", json!({})))
}

/// A client that goes away must not leave a call half started, or a message half sent.
pub async fn to_the_end(
    work: impl Future<Output = Result<Reply>> + Send + 'static,
) -> Result<Reply, Reply> {
    Ok(tokio::spawn(work).await.map_err(anyhow::Error::from)??)
}

pub async fn find(gateway: &Gateway, id: &str) -> Result<Found> {
    let id = call_id(id)?;
    gateway.find(id.as_ref()).await?.ok_or_else(|| control::no_call(id.as_ref()))
}

pub fn call_id(segment: &str) -> Result<Option<CallId>> {
    Ok((segment != CURRENT).then(|| segment.parse()).transpose()?)
}

pub fn object(body: Body) -> Result<Map<String, Value>, Reply> {
    let bad = |text: String| Reply::failed(Verdict::BadUsage, text);
    let limit = MAX_BODY_BYTES / 1024;
    let body = body.map_err(|_| bad(format!("The body must be whole, and {limit} kB at most.")))?;
    if body.trim_ascii().is_empty() {
        return Ok(Map::new());
    }
    serde_json::from_slice(&body).map_err(|_| bad("The body must be a JSON object.".to_owned()))
}

/// A query string's fields, as a JSON body would give them.
fn query_fields(query: Option<String>) -> Map<String, Value> {
    let number_or_text = |text: &str| text.parse::<u64>().map_or_else(|_| json!(text), Value::from);
    let pairs = form_urlencoded::parse(query.as_deref().unwrap_or_default().as_bytes());
    pairs.map(|(name, text)| (name.into_owned(), number_or_text(&text))).collect()
}

pub fn parse<T: DeserializeOwned>(fields: Map<String, Value>) -> Result<T, Reply> {
    serde_json::from_value(fields.into())
        .map_err(|error| Reply::failed(Verdict::BadUsage, wording::sentence(&error.to_string())))
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let status = match self.verdict {
            Verdict::Done => StatusCode::OK,
            Verdict::BadUsage => StatusCode::BAD_REQUEST,
            Verdict::Forbidden => StatusCode::FORBIDDEN,
            Verdict::NotFound => StatusCode::NOT_FOUND,
            Verdict::Refused => StatusCode::CONFLICT,
        };
        (status, [(header::CACHE_CONTROL, "no-store")], Json(self.to_json())).into_response()
    }
}
