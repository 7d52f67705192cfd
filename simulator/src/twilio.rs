use std::{
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use tokio::net::TcpListener;
use url::Url;

use crate::{
    CallStatus, Callbacks, Config, Endpoint, Error, Message, Mishap, Notification, Phone, Request,
    RestFault, Result,
    call::{Call, Order, State},
    interpreter::{Program, Source},
    openapi, rest,
    webhook::{Form, Webhook, origin},
    world::{World, new_sid},
};

/// A running stand-in for Twilio. It stops when its last clone is dropped.
#[derive(Clone)]
pub struct Twilio {
    world: Arc<World>,
    base_url: String,
    _running: Arc<Running>,
}

struct Running(Arc<World>);

/// Setting up.
impl Twilio {
    /// Starts serving the REST API on a free loopback port.
    pub async fn start(config: Config) -> Result<Self> {
        let failed = |cause: &dyn std::error::Error| {
            Error::Setup(format!("the Twilio simulator could not start: {cause}"))
        };
        // An error means that a provider is installed already.
        #[allow(deprecated, reason = "the client needs a provider, but never speaks TLS")]
        rustls::crypto::ring::default_provider().install_default().ok();
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .tls_certs_only([])
            // A kept connection could lead to an application that has since restarted.
            .pool_max_idle_per_host(0)
            .build()
            .map_err(|error| failed(&error))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
        let listener = listener.map_err(|error| failed(&error))?;
        let address = listener.local_addr().map_err(|error| failed(&error))?;

        let world = Arc::new(World::new(config, http));
        let server = axum::serve(listener, rest::router(world.clone()))
            .with_graceful_shutdown(world.shutdown.clone().cancelled_owned());
        tokio::spawn(server.into_future());
        let _running = Arc::new(Running(world.clone()));
        Ok(Self { world, base_url: format!("http://{address}"), _running })
    }

    /// The address of the REST API, which stands for every Twilio host.
    pub fn base_url(&self) -> &str {
        &self.base_url
    }

    /// The account's `AC…` identifier.
    pub fn account_sid(&self) -> String {
        self.world.account_sid()
    }

    /// The account's auth token.
    pub fn auth_token(&self) -> String {
        self.world.config.read().account.auth_token.clone()
    }

    /// The account's first number, or an empty string if it owns none.
    pub fn number(&self) -> String {
        let config = self.world.config.read();
        config.account.numbers.first().map(|it| it.phone_number.clone()).unwrap_or_default()
    }

    /// Delivers whatever is meant for a public origin to a loopback address, without TLS.
    ///
    /// Call it again to follow an application that restarts. A loopback origin needs no tunnel.
    pub fn tunnel(&self, public_origin: &str, local: SocketAddr) -> Result<()> {
        let origin = Url::parse(public_origin).ok().as_ref().and_then(origin).ok_or_else(|| {
            Error::Setup(format!("`{public_origin}` is not an origin like https://gw.example.com"))
        })?;
        if !local.ip().is_loopback() {
            return Err(Error::Setup(format!("a tunnel must end on loopback, not at {local}")));
        }
        self.world.tunnels.lock().insert(origin, local);
        Ok(())
    }

    /// The configuration as it stands, with any changes made through the REST API.
    pub fn config(&self) -> Config {
        self.world.config.read().clone()
    }

    /// Changes the configuration, the seed aside, from now on.
    pub fn configure(&self, change: impl FnOnce(&mut Config)) {
        let mut config = self.config();
        change(&mut config);
        *self.world.config.write() = config;
    }
}

/// People.
impl Twilio {
    /// Waits for the next call to `number` to ring. Each call is handed out once.
    pub async fn ringing(&self, number: &str) -> Result<Phone> {
        let claim = |state: &mut State| {
            state.status >= CallStatus::Ringing && !std::mem::replace(&mut state.is_claimed, true)
        };
        let find = || {
            let calls = self.world.calls.lock();
            calls.iter().find(|call| call.person() == number && call.update(claim)).cloned()
        };
        self.wait(format!("{number} to ring"), find).await.map(Phone::new)
    }

    /// Calls the account's first number, which needs a [`voice_url`](crate::Number::voice_url).
    pub fn call_in(&self, from: &str) -> Result<Phone> {
        let number = self.config().account.numbers.into_iter().next().unwrap_or_default();
        let is_diverted = !number.voice_application_sid.is_empty() || !number.trunk_sid.is_empty();
        let webhook = Webhook::parse(&number.voice_url, Some(&number.voice_method));
        let webhook = webhook.filter(|_| !is_diverted).ok_or_else(|| {
            Error::Setup("the number needs a voice_url, and no application or trunk".into())
        })?;
        let order = Order {
            to: number.phone_number,
            from: from.into(),
            // A real token is JSON, so it tests every kind of escaping on its way back.
            call_token: Some(format!(r#"{{"parentCallInfoToken":"{}+/="}}"#, new_sid(""))),
            status_events: vec!["completed".into()],
            ..Order::default()
        };
        let state = State {
            status: CallStatus::Ringing,
            status_callback: Webhook::parse(&number.status_callback, None),
            next_program: Some(Program {
                source: Source::Fetch(webhook, Form::new()),
                fallback: Webhook::parse(&number.voice_fallback_url, None),
            }),
            is_claimed: true,
            ..State::default()
        };
        Ok(Phone::new(Call::start(&self.world, order, state)))
    }

    /// Every leg so far, inbound or outbound, oldest first.
    pub fn calls(&self) -> Vec<Phone> {
        self.world.calls.lock().iter().cloned().map(Phone::new).collect()
    }

    /// Every SMS accepted so far, oldest first.
    pub fn messages(&self) -> Vec<Message> {
        self.world.messages.lock().clone()
    }
}

/// Faults.
impl Twilio {
    /// From now on, `mishap` befalls each such callback with this chance, from 0 to 1.
    pub fn disturb(&self, callbacks: Callbacks, mishap: Mishap, chance: f64) {
        self.world.faults.lock().callbacks.push((callbacks, mishap, chance));
    }

    /// `fault` befalls the next request to `endpoint`. Several are used up in order.
    pub fn fail_next(&self, endpoint: Endpoint, fault: RestFault) {
        self.world.faults.lock().rest.push((endpoint, fault));
    }

    /// Undoes every [`disturb`](Self::disturb) and unused [`fail_next`](Self::fail_next).
    pub fn calm(&self) {
        let mut faults = self.world.faults.lock();
        faults.callbacks.clear();
        faults.rest.clear();
    }
}

/// Evidence.
impl Twilio {
    /// Every REST request so far, refused ones included, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.world.requests.lock().clone()
    }

    /// Every request so far to one endpoint.
    pub fn requests_to(&self, endpoint: Endpoint) -> Vec<Request> {
        let requests = self.world.requests.lock();
        requests.iter().filter(|request| request.endpoint == Some(endpoint)).cloned().collect()
    }

    /// Waits until `endpoint` has had `count` requests in all, and returns the last of them.
    pub async fn requested(&self, endpoint: Endpoint, count: usize) -> Result<Request> {
        let find = || self.requests_to(endpoint).into_iter().nth(count.saturating_sub(1));
        self.wait(format!("request {count} to {endpoint:?}"), find).await
    }

    /// Twilio's error log: failed fetches, broken streams and warnings, whoever was at fault.
    pub fn notifications(&self) -> Vec<Notification> {
        self.world.notifications.lock().clone()
    }

    /// The application's mistakes so far, each listed once.
    ///
    /// When `TWILIO_OPENAPI` names Twilio's OpenAPI file, every request is checked against it too.
    pub fn violations(&self) -> Vec<String> {
        let mut violations = self.world.violations.lock().clone();
        violations.extend(openapi::check_if_configured(&self.requests()));
        violations
    }

    /// Fails with the [`violations`](Self::violations), if there are any.
    pub fn verify(&self) -> Result<()> {
        let violations = self.violations();
        if violations.is_empty() { Ok(()) } else { Err(Error::Violations(violations)) }
    }

    async fn wait<T>(&self, expected: String, find: impl Fn() -> Option<T>) -> Result<T> {
        let mut activity = self.world.activity.subscribe();
        let search = async {
            loop {
                if let Some(found) = find() {
                    return Some(found);
                }
                activity.changed().await.ok()?;
            }
        };
        if let Some(found) = self.world.patiently(search).await {
            return Ok(found);
        }
        let mut facts = vec![format!("calls: {:?}", self.calls())];
        facts.extend(self.requests().iter().map(|it| format!("{} {}", it.method, it.path)));
        self.world.never_happened(expected, facts)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.shutdown.cancel();
        // Calls and conferences point back at the world, which would keep it alive.
        for call in std::mem::take(&mut *self.0.calls.lock()) {
            call.line.close();
        }
        self.0.conferences.lock().clear();
    }
}
