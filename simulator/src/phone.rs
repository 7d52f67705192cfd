use std::{
    collections::BTreeSet,
    fmt,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::{
    CallStatus, Heard, Result, Sound, Via,
    call::{Call, State},
    heard::duration_of,
    stream::Stream,
};

/// The person at the far end of one leg. Clones are the same phone; dropping one changes nothing.
#[derive(Clone)]
pub struct Phone {
    call: Arc<Call>,
    /// The entries of the record that have already ended a wait.
    awaited: Arc<Mutex<BTreeSet<usize>>>,
}

/// What the person does.
impl Phone {
    /// Picks up.
    pub fn answer(&self) {
        self.call.advance(CallStatus::InProgress);
    }

    /// Lets a machine pick up: detection says so, and it presses nothing. It can still `speak`.
    pub fn voicemail(&self) {
        self.call.update(|state| (state.is_machine, state.presses_nothing) = (true, true));
        self.answer();
    }

    /// Lets the phone answer by itself, as an iPhone does for a number that it does not know.
    /// Returns when the person picks up, `time` later at playback speed.
    pub async fn screen(&self, time: Duration) {
        self.press_nothing();
        self.answer();
        // The time runs from the first prompt, because fetching it is not hurried.
        self.call.until(|state| state.is_gathering || state.status.is_over()).await;
        tokio::time::sleep(self.call.world.hurried(time)).await;
    }

    /// Gives a busy signal.
    pub fn busy(&self) {
        self.call.end(CallStatus::Busy);
    }

    /// Makes the call fail, as for a number that does not exist.
    pub fn fail(&self) {
        self.call.end(CallStatus::Failed);
    }

    /// Lets it ring out now, without waiting for the call's `Timeout`.
    pub fn ring_out(&self) {
        self.call.end(CallStatus::NoAnswer);
    }

    /// Hangs up.
    pub fn hang_up(&self) {
        self.call.end(if self.call.is_inbound() { CallStatus::NoAnswer } else { CallStatus::Busy });
    }

    /// Presses keys. They are lost unless a `<Gather>` or `hangupOnStar` is already listening.
    pub fn press(&self, keys: &str) {
        self.call.update(|state| {
            state.presses_nothing = false;
            state.keys.extend(keys.chars());
        });
    }

    /// Lets each `<Gather>` time out at playback speed, until the next [`press`](Self::press).
    pub fn press_nothing(&self) {
        self.call.update(|state| state.presses_nothing = true);
    }

    /// Says 8 kHz audio in real time, after anything that they are still saying.
    ///
    /// Speech starts whether or not the result is awaited. It yields the moment at which the last
    /// sample was written to the leg's sockets, or at which the call ended if that came first.
    pub fn speak(&self, samples: &[i16]) -> impl Future<Output = Instant> + Send + use<> {
        let conference = self.call.state.borrow().conference.clone();
        if let Some(conference) = conference {
            let (from, duration) = (self.number().into(), duration_of(samples.len()));
            conference.carry(&self.call, &Sound::Speech { from, duration });
        }
        let sent = self.call.line.speak(samples);
        async move { sent.await.unwrap_or_else(|_| Instant::now()) }
    }
}

/// Waiting. Each wait fails after [`Config::patience`](crate::Config::patience), or as soon as the
/// call has ended without it.
impl Phone {
    /// Waits for the start of a matching sound, which may already have been heard.
    ///
    /// A sound ends only one wait, so waiting twice means hearing it twice.
    pub async fn hears(&self, matches: impl Fn(&Heard) -> bool) -> Result<Heard> {
        self.hears_as("a matching sound", matches).await
    }

    /// Waits, like [`hears`](Self::hears), for a `<Say>` that contains `text` in any letter case.
    pub async fn hears_text(&self, text: &str) -> Result<Heard> {
        let wanted = text.to_lowercase();
        let says =
            |heard: &Heard| heard.text().is_some_and(|it| it.to_lowercase().contains(&wanted));
        self.hears_as(&format!("{text:?}"), says).await
    }

    /// Waits, like [`hears`](Self::hears), for any sound that comes this way.
    pub async fn hears_via(&self, via: Via) -> Result<Heard> {
        self.hears_as(&format!("anything via {via:?}"), |heard| heard.via == via).await
    }

    /// Waits until a `<Gather>` is listening for keys, whatever its prompt.
    pub async fn prompted(&self) -> Result<()> {
        self.reaches("be asked for a key", |state| state.is_gathering && state.keys.is_empty())
            .await
    }

    /// Waits until the leg is in a conference, started or not.
    pub async fn joined(&self) -> Result<()> {
        self.reaches("join a conference", |state| state.conference.is_some()).await
    }

    /// Waits until the leg is in a conference that has started.
    pub async fn connected(&self) -> Result<()> {
        self.reaches("be connected to someone", |state| state.is_connected).await
    }

    /// Waits until the leg's audio is flowing to a media socket. Earlier speech is lost.
    pub async fn streaming(&self) -> Result<()> {
        self.reaches("be streamed", |state| state.streams.iter().any(|it| it.is_flowing())).await
    }

    /// Waits until the call has ended, and says how.
    pub async fn ended(&self) -> Result<CallStatus> {
        self.wait("be hung up", |state| state.status.is_over().then_some(state.status)).await
    }
}

/// Looking.
impl Phone {
    /// The leg's `CA…` identifier.
    pub fn call_sid(&self) -> &str {
        &self.call.sid
    }

    /// This person's number.
    pub fn number(&self) -> &str {
        self.call.person()
    }

    /// The `From` of the call: on an outbound leg, the number that this phone shows.
    pub fn caller_id(&self) -> &str {
        &self.call.order.from
    }

    /// How far the call has got.
    pub fn status(&self) -> CallStatus {
        self.call.status()
    }

    /// Whether the leg is in a conference that has started.
    pub fn is_connected(&self) -> bool {
        self.call.state.borrow().is_connected
    }

    /// Whether they were left in silence while they waited, as after an audio file as `waitUrl`.
    pub fn wait_ran_out(&self) -> bool {
        self.call.state.borrow().wait_ran_out
    }

    /// Everything heard so far, in order.
    pub fn heard(&self) -> Vec<Heard> {
        self.call.state.borrow().heard.clone()
    }

    /// Everything heard so far that came this way.
    pub fn heard_via(&self, via: Via) -> Vec<Heard> {
        self.heard().into_iter().filter(|heard| heard.via == via).collect()
    }

    /// How many sockets the leg's audio is flowing to.
    pub fn open_streams(&self) -> usize {
        self.call.state.borrow().streams.iter().filter(|stream| stream.is_flowing()).count()
    }

    /// Frames thrown away because the application fell too far behind in reading them.
    pub fn discarded_frames(&self) -> usize {
        self.call.line.discarded_frames()
    }
}

/// Faults of the leg's oldest flowing stream. Each first waits until there is one.
impl Phone {
    /// Drops the socket without a goodbye. The call goes on, and `stream-error` is sent.
    pub async fn cut_stream(&self) -> Result<()> {
        self.flowing_stream().await.map(|stream| stream.cut.cancel())
    }

    /// Sends nothing more on the socket, but never closes it or says so.
    pub async fn silence_stream(&self) -> Result<()> {
        self.flowing_stream().await.map(|stream| stream.is_silenced.store(true, Relaxed))
    }

    /// Opens a second socket with the same URL and parameters.
    pub async fn double_stream(&self) -> Result<()> {
        self.flowing_stream().await.map(|stream| stream.double(&self.call))
    }
}

impl Phone {
    pub(crate) fn new(call: Arc<Call>) -> Self {
        Self { call, awaited: Arc::default() }
    }

    async fn flowing_stream(&self) -> Result<Arc<Stream>> {
        let oldest = |state: &State| state.streams.iter().find(|it| it.is_flowing()).cloned();
        self.wait("be streamed", oldest).await
    }

    async fn hears_as(&self, what: &str, matches: impl Fn(&Heard) -> bool) -> Result<Heard> {
        let find = |state: &State| {
            let mut awaited = self.awaited.lock();
            let mut record = state.heard.iter().enumerate();
            let found = record.find(|(index, heard)| matches(heard) && awaited.insert(*index));
            found.map(|(_, heard)| heard.clone())
        };
        self.wait(&format!("hear {what}"), find).await
    }

    async fn reaches(&self, what: &str, condition: impl Fn(&State) -> bool) -> Result<()> {
        self.wait(what, |state| (!state.status.is_over() && condition(state)).then_some(())).await
    }

    async fn wait<T>(&self, what: &str, find: impl Fn(&State) -> Option<T>) -> Result<T> {
        let search = async {
            let mut found = None;
            let is_settled = |state: &State| {
                found = find(state);
                found.is_some() || state.status.is_over()
            };
            self.call.until(is_settled).await;
            found
        };
        if let Some(found) = self.call.world.patiently(search).await {
            return Ok(found);
        }
        let mut facts = vec![format!("the call is {}", self.status().as_str())];
        facts
            .extend(self.heard().iter().map(|it| format!("heard {:?} via {:?}", it.sound, it.via)));
        self.call.world.never_happened(format!("{} to {what}", self.number()), facts)
    }
}

impl fmt::Debug for Phone {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Phone({}, {})", self.number(), self.status().as_str())
    }
}
