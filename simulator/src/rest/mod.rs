//! Twilio's REST API: the log, authentication, faults and dispatch.

mod account;
mod calls;
mod conferences;
mod endpoint;
mod exchange;
mod messages;

use std::{io, sync::Arc, time::Instant};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use base64::{Engine, engine::general_purpose::STANDARD};

pub use endpoint::Endpoint;
use endpoint::Route;
pub(crate) use endpoint::match_path;
use exchange::{Answer, Exchange, Refusal};
pub use messages::Message;

use crate::{RestFault, world::World};

/// A REST request as it arrived.
#[derive(Clone, Debug)]
pub struct Request {
    /// The operation, if it is one that is simulated.
    pub endpoint: Option<Endpoint>,
    /// `GET`, `POST` and so on.
    pub method: String,
    /// The path, without the query.
    pub path: String,
    /// The decoded query, in order.
    pub query: Vec<(String, String)>,
    /// The decoded body, in order.
    pub form: Vec<(String, String)>,
    /// When it arrived.
    pub at: Instant,
}

impl Request {
    /// The first value of a parameter.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.parameters().iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Every value of a parameter, in order.
    pub fn all(&self, name: &str) -> Vec<&str> {
        let named = self.parameters().iter().filter(|(key, _)| key == name);
        named.map(|(_, value)| value.as_str()).collect()
    }

    fn parameters(&self) -> &[(String, String)] {
        if self.method == "GET" { &self.query } else { &self.form }
    }
}

pub(crate) fn router(world: Arc<World>) -> Router {
    Router::new().fallback(serve).with_state(world)
}

async fn serve(
    State(world): State<Arc<World>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let route = Route::find(method.as_str(), uri.path());
    let decode = |bytes| form_urlencoded::parse(bytes).into_owned().collect();
    let request = Request {
        endpoint: route.as_ref().map(|route| route.endpoint),
        method: method.to_string(),
        path: uri.path().into(),
        query: decode(uri.query().unwrap_or_default().as_bytes()),
        form: decode(&body),
        at: Instant::now(),
    };
    let (fault, response) = match admit(&world, route, &request, &headers) {
        Ok(route) => {
            let fault = world.faults.lock().take_rest(route.endpoint);
            (fault, carry_out(&Exchange { world: &world, request: &request, route }, fault))
        }
        Err(refusal) => (None, refusal.into_response()),
    };
    // Logged last, so that whoever waits for a request also sees what it did.
    world.requests.lock().push(request);
    world.activity.send_replace(());

    match fault {
        Some(RestFault::Hang) => world.shutdown.cancelled().await,
        Some(RestFault::DoneThenWait(delay)) => {
            world.shutdown.run_until_cancelled(tokio::time::sleep(delay)).await;
        }
        _ => {}
    }
    response
}

fn admit(
    world: &World,
    route: Option<Route>,
    request: &Request,
    headers: &HeaderMap,
) -> Result<Route, Refusal> {
    let Some(route) = route else {
        let Request { method, path, .. } = request;
        world.violation(format_args!("{method} {path} is unknown or not simulated"));
        return Err(Refusal::new(404, 20404));
    };
    let text_of =
        |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let account = world.config.read().account.clone();
    let credentials = STANDARD.encode(format!("{}:{}", account.sid, account.auth_token));
    if text_of(header::AUTHORIZATION).strip_prefix("Basic ") != Some(&credentials)
        || route.account_sid.as_ref().is_some_and(|sid| *sid != account.sid)
        || (request.method == "POST" && account.status != "active")
    {
        return Err(Refusal::new(401, 20003));
    }

    let endpoint = route.endpoint;
    if request.method == "POST" {
        if !text_of(header::CONTENT_TYPE).starts_with("application/x-www-form-urlencoded") {
            world.violation(format_args!("{endpoint:?} must be form-encoded"));
            return Err(Refusal::new(400, 20001));
        }
        if !request.query.is_empty() {
            world.violation(format_args!("{endpoint:?} takes its parameters in the body"));
        }
    }
    for (name, value) in request.parameters() {
        let problem = if !route.takes(name) {
            "is unknown or not simulated"
        } else if name != "StatusCallbackEvent" && request.all(name).len() > 1 {
            "is repeated"
        } else if name.ends_with("Method") && value != "GET" && value != "POST" {
            "must be GET or POST"
        } else if matches!(name.as_str(), "To" | "From" | "PhoneNumber") && value.starts_with(' ') {
            "starts with a plus sign that was not encoded"
        } else {
            continue;
        };
        world.violation(format_args!("{endpoint:?}: the parameter `{name}` {problem}"));
    }
    Ok(route)
}

fn carry_out(exchange: &Exchange, fault: Option<RestFault>) -> Response {
    let answer = match fault {
        Some(RestFault::Error { status, code }) => Err(Refusal::new(status, code)),
        Some(RestFault::TooManyRequests) => Err(Refusal::new(429, 20429)),
        Some(RestFault::Hang) => Err(Refusal::new(503, 20503)),
        _ => dispatch(exchange),
    };
    let creates = matches!(
        exchange.route.endpoint,
        Endpoint::CreateCall | Endpoint::CreateMessage | Endpoint::CreateStream
    );
    match (fault, answer) {
        (Some(RestFault::DoneThenStatus(status)), _) => {
            let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_GATEWAY);
            (status, axum::response::Html(format!("<html><h1>{status}</h1></html>")))
                .into_response()
        }
        (Some(RestFault::DoneThenDrop), _) => {
            // A body that fails at once makes the server abandon the connection unanswered.
            let failure = Err::<Bytes, _>(io::Error::from(io::ErrorKind::ConnectionReset));
            Body::from_stream(futures_util::stream::iter([failure])).into_response()
        }
        (_, Ok(body)) if creates => (StatusCode::CREATED, Json(body)).into_response(),
        (_, answer) => answer.map(Json).into_response(),
    }
}

fn dispatch(exchange: &Exchange) -> Answer {
    let handler = match exchange.route.endpoint {
        Endpoint::CreateCall => calls::create,
        Endpoint::FetchCall => calls::fetch,
        Endpoint::ListCalls => calls::list,
        Endpoint::UpdateCall => calls::update,
        Endpoint::CreateStream => calls::create_stream,
        Endpoint::StopStream => calls::stop_stream,
        Endpoint::ListConferences => conferences::list,
        Endpoint::FetchConference => conferences::fetch,
        Endpoint::UpdateConference => conferences::update,
        Endpoint::ListParticipants => conferences::list_participants,
        Endpoint::UpdateParticipant => conferences::update_participant,
        Endpoint::CreateMessage => messages::create,
        Endpoint::FetchMessage => messages::fetch,
        Endpoint::ListMessages => messages::list,
        Endpoint::FetchAccount => account::fetch,
        Endpoint::FetchBalance => account::balance,
        Endpoint::ListNumbers => account::list_numbers,
        Endpoint::FetchNumber | Endpoint::UpdateNumber => account::update_number,
        Endpoint::ListCallerIds => account::list_caller_ids,
        Endpoint::ListNotifications => account::list_notifications,
        Endpoint::FetchDialingPermissions => account::dialing_permissions,
        Endpoint::ListCustomerProfiles => account::list_customer_profiles,
        Endpoint::ListMessagingServices => account::list_messaging_services,
        Endpoint::ListServiceNumbers => account::list_service_numbers,
        Endpoint::ListCampaigns => account::list_campaigns,
    };
    handler(exchange)
}
