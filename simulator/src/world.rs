//! The state that every part of one simulated Twilio shares.

use std::{collections::BTreeMap, fmt::Display, net::SocketAddr, sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use tokio::{runtime::Handle, sync::watch};
use tokio_util::sync::CancellationToken;

use crate::{
    Config, Error, Message, Quirks, Request, Result, call::Call, conference::Conference,
    faults::Faults, webhook::Origin,
};

/// An entry in Twilio's error log.
#[derive(Clone, Debug)]
pub struct Notification {
    /// Twilio's error code, such as 11200.
    pub code: u32,
    /// The call or message that it concerns.
    pub subject_sid: String,
    /// What went wrong.
    pub message: String,
    /// When it went wrong.
    pub at: Timestamp,
}

/// Something that went wrong between Twilio and the application.
#[derive(Debug)]
pub(crate) struct Failure {
    pub code: u32,
    pub message: String,
    /// False when the application was merely out of reach.
    pub is_violation: bool,
}

pub(crate) struct World {
    pub config: RwLock<Config>,
    pub faults: Mutex<Faults>,
    pub tunnels: Mutex<BTreeMap<Origin, SocketAddr>>,
    pub calls: Mutex<Vec<Arc<Call>>>,
    pub conferences: Mutex<Vec<Arc<Conference>>>,
    pub messages: Mutex<Vec<Message>>,
    pub requests: Mutex<Vec<Request>>,
    pub notifications: Mutex<Vec<Notification>>,
    pub violations: Mutex<Vec<String>>,
    /// Signalled when a phone starts ringing or a request is logged.
    pub activity: watch::Sender<()>,
    pub http: reqwest::Client,
    pub shutdown: CancellationToken,
    runtime: Handle,
}

impl Failure {
    pub fn violation(code: u32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), is_violation: true }
    }

    pub fn outage(code: u32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), is_violation: false }
    }
}

impl World {
    pub fn new(config: Config, http: reqwest::Client) -> Self {
        Self {
            faults: Mutex::new(Faults::new(config.seed)),
            config: RwLock::new(config),
            tunnels: Mutex::default(),
            calls: Mutex::default(),
            conferences: Mutex::default(),
            messages: Mutex::default(),
            requests: Mutex::default(),
            notifications: Mutex::default(),
            violations: Mutex::default(),
            activity: watch::Sender::new(()),
            http,
            shutdown: CancellationToken::new(),
            runtime: Handle::current(),
        }
    }

    /// Runs a task until it finishes or the simulator is dropped.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.runtime.spawn(self.shutdown.child_token().run_until_cancelled_owned(task));
    }

    pub fn account_sid(&self) -> String {
        self.config.read().account.sid.clone()
    }

    pub fn quirks(&self) -> Quirks {
        self.config.read().quirks
    }

    /// How long a prompt of this length takes at the configured playback speed.
    pub fn hurried(&self, duration: Duration) -> Duration {
        let speed = self.config.read().playback_speed;
        Duration::try_from_secs_f64(duration.as_secs_f64() / speed).unwrap_or(duration)
    }

    pub fn call(&self, sid: &str) -> Option<Arc<Call>> {
        self.calls.lock().iter().rfind(|call| call.sid == sid).cloned()
    }

    pub fn violation(&self, message: impl Display) {
        let message = message.to_string();
        let mut violations = self.violations.lock();
        if !violations.contains(&message) {
            violations.push(message);
        }
    }

    pub fn report(&self, subject_sid: &str, failure: Failure) {
        let Failure { code, message, is_violation } = failure;
        if is_violation {
            self.violation(format_args!("{code}: {message}"));
        }
        let subject_sid = subject_sid.to_owned();
        let notification = Notification { code, subject_sid, message, at: Timestamp::now() };
        self.notifications.lock().push(notification);
    }

    /// Gives `wait` the configured time to yield something.
    pub async fn patiently<T>(&self, wait: impl Future<Output = Option<T>>) -> Option<T> {
        let patience = self.config.read().patience;
        tokio::time::timeout(patience, wait).await.ok().flatten()
    }

    /// Explains a failed wait, adding whatever has gone wrong so far.
    pub fn never_happened<T>(&self, expected: String, mut facts: Vec<String>) -> Result<T> {
        facts.extend(self.violations.lock().iter().map(|text| format!("violation: {text}")));
        let notifications = self.notifications.lock();
        facts.extend(notifications.iter().map(|it| format!("error {}: {}", it.code, it.message)));
        Err(Error::NeverHappened { expected, instead: format!("  {}", facts.join("\n  ")) })
    }
}

pub(crate) fn new_sid(prefix: &str) -> String {
    format!("{prefix}{:032x}", rand::random::<u128>())
}

/// A time in RFC 2822, as Twilio's 2010 API writes it.
pub(crate) fn twilio_date(time: Timestamp) -> String {
    time.strftime("%a, %d %b %Y %H:%M:%S +0000").to_string()
}
