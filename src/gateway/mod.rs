//! The running gateway: its calls, and the services that they share.

mod clips;
mod driver;
mod forget;
mod found;
mod http;
mod improve;
mod journal;
mod serve;
mod session;
mod sms;
mod start;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use ghost_copilot::call::{Call, Input, Mode, Record, Side, View};
use ghost_policy::Permit;
use parking_lot::Mutex;
use tokio::sync::{OnceCell, broadcast};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

pub use self::clips::Clip;
use self::driver::Driver;
pub use self::found::Found;
pub use self::journal::Journal;
pub use self::serve::{Address, Server, take_home};
pub use self::session::{Session, age, has_summary};
pub use self::sms::Sending;
pub use self::start::Plan;
use crate::config::Config;
use crate::model::ChatModel;
use crate::store::{CallId, CallRow, Store};
use crate::twilio::{PhoneCall, Rest, Twilio};
use crate::voice::{self, Stack};

/// Finished calls stay in memory for a while, because their words may be nowhere else.
const FINISHED_KEPT: usize = 4;
const LAUNCH_BACKLOG: usize = 1024;

pub struct Gateway {
    pub config: Config,
    pub store: Store,
    pub stack: Arc<dyn Stack>,
    pub model: Option<ChatModel>,
    pub twilio: Option<Arc<Twilio>>,
    /// Present whenever there are credentials, even if no call can be placed.
    pub rest: Option<Rest>,
    /// Cancelled to stop the gateway.
    pub stopping: CancellationToken,
    /// Each call as it is begun or taken up.
    pub launched: broadcast::Sender<Arc<Session>>,
    /// Work that follows a call, such as a hand-off. It must end soon after `stopping`.
    pub errands: TaskTracker,
    ready: OnceCell<()>,
    calls: Mutex<BTreeMap<CallId, Entry>>,
    /// Held from counting calls against the limits until the new one is counted too.
    admission: tokio::sync::Mutex<()>,
    drivers: TaskTracker,
}

struct Entry {
    session: Arc<Session>,
    phone: Option<Arc<PhoneCall>>,
    finished: bool,
}

impl Gateway {
    /// Loads no model and contacts nobody.
    pub fn new(config: Config) -> Result<Arc<Self>> {
        let twilio = match &config.twilio {
            Ok(twilio) => Some(Twilio::new(twilio, &config)?),
            Err(_) => None,
        };
        Ok(Arc::new(Self {
            store: Store::open(&config.database)?,
            stack: voice::stack(&config)?,
            model: ChatModel::from_config(&config)?,
            twilio: twilio.map(Arc::new),
            rest: config.twilio_account.as_ref().map(Rest::new).transpose()?,
            stopping: CancellationToken::new(),
            launched: broadcast::Sender::new(LAUNCH_BACKLOG),
            errands: TaskTracker::new(),
            ready: OnceCell::new(),
            calls: Mutex::default(),
            admission: tokio::sync::Mutex::default(),
            drivers: TaskTracker::new(),
            config,
        }))
    }

    /// Returns once it can take a call.
    pub async fn ready(&self) -> Result<()> {
        self.ready.get_or_try_init(|| self.stack.ready()).await.copied()
    }

    pub fn session(&self, id: &CallId) -> Option<Arc<Session>> {
        self.calls.lock().get(id).map(|entry| Arc::clone(&entry.session))
    }

    pub fn phone_call(&self, id: &CallId) -> Option<Arc<PhoneCall>> {
        self.calls.lock().get(id)?.phone.clone()
    }

    /// The phone legs of every call in memory.
    pub fn known_legs(&self) -> Vec<String> {
        let legs =
            |log: &[Record]| Side::BOTH.map(|side| View::leg_sid(log, side).map(str::to_owned));
        let calls = self.calls.lock();
        calls.values().flat_map(|entry| entry.session.journal.read(legs)).flatten().collect()
    }

    /// Calls that have not ended.
    pub fn active(&self) -> Vec<Arc<Session>> {
        let calls = self.calls.lock();
        let sessions = calls.values().map(|entry| &entry.session);
        sessions.filter(|session| !session.has_ended()).cloned().collect()
    }

    /// The call with this id, else the active one, else the latest.
    pub async fn find(&self, id: Option<&CallId>) -> Result<Option<Found>> {
        let id = match id {
            Some(id) => id.clone(),
            None => match self.current().await? {
                Some(id) => id,
                None => return Ok(None),
            },
        };
        let Some(session) = self.session(&id) else {
            return Found::stored(&self.store, Some(&id)).await;
        };
        let (row, journal) = (session.row.clone(), session.journal.clone());
        Ok(Some(Found { row, journal, session: Some(session) }))
    }

    async fn current(&self) -> Result<Option<CallId>> {
        let in_memory = (self.calls.lock().values().map(|entry| &entry.session))
            .max_by_key(|session| (!session.has_ended(), session.row.started_at))
            .map(|session| (session.has_ended(), session.row.clone()));
        let row = match in_memory {
            None => self.store.latest().await?,
            Some((false, active)) => Some(active),
            // A call that was taken up after a crash may be older than one that is only stored.
            Some((true, ended)) => {
                let stored = self.store.latest().await.unwrap_or_default();
                stored.filter(|stored| stored.started_at > ended.started_at).or(Some(ended))
            }
        };
        Ok(row.map(|row| row.id))
    }

    /// Takes up every call that an earlier gateway left unfinished.
    async fn recover(self: &Arc<Self>) -> Result<()> {
        for row in self.store.unfinished().await? {
            let resume = async {
                let log = self.store.log(&row.id).await?;
                let call = Call::recover(&log, self.config.call.clone(), age(&row, &log))?;
                anyhow::Ok((call, log))
            };
            match resume.await {
                Ok((call, log)) => drop(self.launch(row, call, log, None)),
                Err(error) => tracing::error!(call = %row.id, "cannot take up a call: {error:#}"),
            }
        }
        Ok(())
    }

    /// Gives a call its task. Without a permit it can dial nobody.
    fn launch(
        self: &Arc<Self>,
        row: CallRow,
        call: Call,
        stored: Vec<Record>,
        permit: Option<Permit>,
    ) -> Arc<Session> {
        let id = row.id.clone();
        let (session, jobs) = Session::new(row, &call, stored);
        let twilio = self.twilio.clone().filter(|_| session.mode == Mode::Twilio);
        let phone =
            twilio.map(|twilio| Arc::new(PhoneCall::new(twilio, Arc::clone(&session), permit)));
        let entry = Entry { session: Arc::clone(&session), phone: phone.clone(), finished: false };
        self.calls.lock().insert(id.clone(), entry);

        let driver =
            Driver { gateway: Arc::clone(self), session: Arc::clone(&session), phone, jobs };
        let (gateway, driven) = (Arc::clone(self), Arc::clone(&session));
        let life = async move {
            let (store, keep_words) = (gateway.store.clone(), gateway.config.store_transcripts);
            let write = driven.journal.clone().write(store, driven.row.clone(), keep_words);
            let drive = async {
                driven.journal.close(driver.run(call).await);
                driven.ending.cancel();
                driven.clips.clear();
            };
            tokio::join!(write, drive);
            gateway.retire(&driven.row.id);
        };
        self.drivers.spawn(life.instrument(tracing::info_span!("call", %id)));
        let _ = self.launched.send(Arc::clone(&session));
        session
    }

    fn retire(&self, id: &CallId) {
        let mut calls = self.calls.lock();
        if let Some(entry) = calls.get_mut(id) {
            entry.finished = true;
        }
        let finished =
            calls.values().filter(|entry| entry.finished).map(|entry| &entry.session.row);
        let oldest = finished.clone().min_by_key(|row| row.started_at).map(|row| row.id.clone());
        if let Some(oldest) = oldest.filter(|_| finished.count() > FINISHED_KEPT) {
            calls.remove(&oldest);
        }
    }

    /// Returns once every call has its summary, or has been left for the next gateway.
    async fn wind_down(&self) {
        let _no_new_calls = self.admission.lock().await;
        for session in self.active() {
            session.tell(Input::Shutdown).await;
        }
        self.drivers.close();
        self.drivers.wait().await;
        self.errands.close();
        self.errands.wait().await;
    }
}
