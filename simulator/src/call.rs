//! One leg: its state, and its life from dialling to hanging up.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use tokio::{sync::watch, time::sleep};

use crate::{
    Callbacks, Heard, Sound, Via,
    callback::Outbox,
    conference::Conference,
    interpreter::{self, Program},
    line::Line,
    stream::Stream,
    webhook::{Form, Signing, Webhook},
    world::{World, new_sid, twilio_date},
};

/// Long enough for the create response to arrive before the first callback, as it usually does.
const DIALLING: Duration = Duration::from_millis(20);
/// How much of a greeting machine detection listens to.
const DETECTION: Duration = Duration::from_millis(2400);
/// Twilio's default limit on a call, and on a `<Dial>`.
pub(crate) const FOUR_HOURS: Duration = Duration::from_secs(4 * 3600);

/// How far a call has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CallStatus {
    /// Created, and not yet dialled.
    #[default]
    Queued,
    /// Being dialled.
    Initiated,
    /// Ringing.
    Ringing,
    /// Answered.
    InProgress,
    /// Answered, then ended.
    Completed,
    /// The line was busy.
    Busy,
    /// It rang out.
    NoAnswer,
    /// It could not be connected.
    Failed,
    /// Ended before it was answered.
    Canceled,
}

impl CallStatus {
    /// Whether the call has ended.
    pub fn is_over(self) -> bool {
        self > Self::InProgress
    }

    /// Twilio's name for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Initiated => "initiated",
            Self::Ringing => "ringing",
            Self::InProgress => "in-progress",
            Self::Completed => "completed",
            Self::Busy => "busy",
            Self::NoAnswer => "no-answer",
            Self::Failed => "failed",
            Self::Canceled => "canceled",
        }
    }
}

/// What was asked for when a call was made.
#[derive(Default)]
pub(crate) struct Order {
    pub to: String,
    pub from: String,
    /// Present on inbound calls alone.
    pub call_token: Option<String>,
    pub status_events: Vec<String>,
    pub ring_timeout: Duration,
    pub send_digits: Option<String>,
    pub detection: Option<Detection>,
}

pub(crate) struct Detection {
    pub waits_for_beep: bool,
    /// Absent when the verdict goes with the request for TwiML instead.
    pub callback: Option<Webhook>,
}

pub(crate) struct Call {
    pub world: Arc<World>,
    pub sid: String,
    pub order: Order,
    pub created: Timestamp,
    pub state: watch::Sender<State>,
    pub line: Line,
    pub outbox: Outbox,
}

#[derive(Default)]
pub(crate) struct State {
    pub status: CallStatus,
    pub status_callback: Option<Webhook>,
    pub sequence: u32,
    pub answered: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub time_limit: Option<Duration>,
    /// TwiML that is to replace whatever is running.
    pub next_program: Option<Program>,
    /// The `action` of the `<Dial>` that is running.
    pub dial_action: Option<Webhook>,
    pub conference: Option<Arc<Conference>>,
    /// In a conference that has started.
    pub is_connected: bool,
    pub is_gathering: bool,
    /// A `waitUrl` came to its end before the conference started.
    pub wait_ran_out: bool,
    pub streams: Vec<Arc<Stream>>,
    pub keys: VecDeque<char>,
    pub presses_nothing: bool,
    pub is_machine: bool,
    pub answered_by: Option<&'static str>,
    pub heard: Vec<Heard>,
    /// Whether a [`Phone`](crate::Phone) has been handed out for it.
    pub is_claimed: bool,
}

impl Call {
    pub fn start(world: &Arc<World>, order: Order, state: State) -> Arc<Self> {
        let sid = new_sid("CA");
        let call = Arc::new(Self {
            world: world.clone(),
            outbox: Outbox::new(world, &sid),
            sid,
            order,
            created: Timestamp::now(),
            state: watch::Sender::new(state),
            line: Line::default(),
        });
        world.calls.lock().push(call.clone());
        world.spawn(call.clone().live());
        // A task of its own, so that a frame does not wake the interpreter.
        world.spawn(Line::carry(call.clone()));
        call
    }

    pub fn status(&self) -> CallStatus {
        self.state.borrow().status
    }

    pub fn is_inbound(&self) -> bool {
        self.order.call_token.is_some()
    }

    pub fn direction(&self) -> &'static str {
        if self.is_inbound() { "inbound" } else { "outbound-api" }
    }

    /// The number of the person on this leg.
    pub fn person(&self) -> &str {
        if self.is_inbound() { &self.order.from } else { &self.order.to }
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = None;
        self.state.send_modify(|state| result = Some(change(state)));
        result.expect("send_modify runs its closure")
    }

    pub async fn until(&self, condition: impl FnMut(&State) -> bool) {
        // The sender lives in `self`, so the channel cannot close.
        self.state.subscribe().wait_for(condition).await.ok();
    }

    pub fn hear(&self, via: Via, sound: Sound) {
        self.update(|state| {
            if !state.status.is_over() {
                state.heard.push(Heard { at: Instant::now(), via, sound });
            }
        });
    }

    /// Moves the call forward, never back, and tells the application if it asked to know.
    pub fn advance(&self, status: CallStatus) {
        self.update(|state| self.advance_state(state, status));
    }

    /// Ends the call: as completed if it was answered, and otherwise as `unanswered`.
    pub fn end(&self, unanswered: CallStatus) {
        self.update(|state| {
            let was_answered = state.status == CallStatus::InProgress;
            self.advance_state(
                state,
                if was_answered { CallStatus::Completed } else { unanswered },
            );
        });
    }

    /// The parameters of every request about this call.
    pub fn form(&self) -> Form {
        self.form_of(&self.state.borrow())
    }

    fn form_of(&self, state: &State) -> Form {
        let mut form = vec![
            ("Called", self.order.to.clone()),
            ("ToState", String::new()),
            ("Direction", self.direction().into()),
            ("CallSid", self.sid.clone()),
            ("To", self.order.to.clone()),
            ("ApiVersion", "2010-04-01".into()),
            ("CallStatus", state.status.as_str().into()),
            ("From", self.order.from.clone()),
            ("AccountSid", self.world.account_sid()),
            ("Caller", self.order.from.clone()),
            ("CallerCity", String::new()),
        ];
        form.extend(self.order.call_token.clone().map(|token| ("CallToken", token)));
        form.extend(state.answered_by.map(|verdict| ("AnsweredBy", verdict.into())));
        form
    }

    fn advance_state(&self, state: &mut State, status: CallStatus) {
        if state.status.is_over() || status <= state.status {
            return;
        }
        state.status = status;
        let now = Timestamp::now();
        let event = if status.is_over() {
            state.ended = Some(now);
            "completed"
        } else if status == CallStatus::InProgress {
            state.answered = Some(now);
            "answered"
        } else {
            status.as_str()
        };
        let is_wanted = self.order.status_events.iter().any(|wanted| wanted == event);
        let Some(webhook) = state.status_callback.clone().filter(|_| is_wanted) else { return };

        let mut form = self.form_of(state);
        form.push(("CallbackSource", "call-progress-events".into()));
        form.push(("SequenceNumber", state.sequence.to_string()));
        form.push(("Timestamp", twilio_date(now)));
        if let Some(seconds) = state.seconds() {
            form.push(("CallDuration", seconds.to_string()));
            form.push(("Duration", seconds.div_ceil(60).to_string()));
        }
        state.sequence += 1;
        self.outbox.send(Callbacks::Call, status.as_str(), webhook, form);
    }

    async fn live(self: Arc<Self>) {
        tokio::select! {
            biased;
            () = self.until(|state| state.status.is_over()) => {}
            () = self.run_out_of_time() => {}
            () = self.proceed() => {}
        }
        self.end(CallStatus::NoAnswer);
        self.line.close();

        let action = self.update(|state| state.dial_action.take());
        if let Some(action) = action.filter(|_| !self.world.quirks().skip_action_on_hang_up) {
            let mut form = self.form();
            form.push(("DialCallStatus", "answered".into()));
            if let Err(failure) = self.world.request(&action, &form, Signing::Voice).await {
                self.world.report(&self.sid, failure);
            }
        }
    }

    async fn proceed(self: &Arc<Self>) {
        if !self.is_inbound() {
            sleep(DIALLING).await;
            self.advance(CallStatus::Initiated);
            self.advance(CallStatus::Ringing);
            self.world.activity.send_replace(());
            let answer = self.until(|state| state.status == CallStatus::InProgress);
            if tokio::time::timeout(self.order.ring_timeout, answer).await.is_err() {
                return;
            }
            if let Some(digits) = &self.order.send_digits {
                let sound = Sound::Digits(digits.clone());
                let duration = self.world.hurried(sound.duration());
                self.hear(Via::Call, sound);
                sleep(duration).await;
            }
            match &self.order.detection {
                Some(Detection { callback: None, .. }) => self.clone().detect_machine().await,
                Some(_) => self.world.spawn(self.clone().detect_machine()),
                None => {}
            }
        }
        interpreter::run(self).await;
    }

    async fn detect_machine(self: Arc<Self>) {
        let Some(detection) = &self.order.detection else { return };
        sleep(self.world.hurried(DETECTION)).await;
        let verdict = match (self.state.borrow().is_machine, detection.waits_for_beep) {
            (false, _) => "human",
            (true, false) => "machine_start",
            (true, true) => "machine_end_beep",
        };
        self.update(|state| state.answered_by = Some(verdict));
        if let Some(webhook) = detection.callback.clone() {
            let form = vec![
                ("CallSid", self.sid.clone()),
                ("AccountSid", self.world.account_sid()),
                ("AnsweredBy", verdict.into()),
                ("MachineDetectionDuration", DETECTION.as_millis().to_string()),
            ];
            self.outbox.send(Callbacks::MachineDetection, verdict, webhook, form);
        }
    }

    async fn run_out_of_time(&self) {
        self.until(|state| state.answered.is_some()).await;
        let answered = tokio::time::Instant::now();
        loop {
            let limit = self.state.borrow().time_limit;
            let deadline = answered + limit.unwrap_or(FOUR_HOURS);
            let changed = self.until(|state| state.time_limit != limit);
            if tokio::time::timeout_at(deadline, changed).await.is_err() {
                return;
            }
        }
    }
}

impl State {
    /// How long an ended call lasted.
    pub fn seconds(&self) -> Option<u64> {
        let ended = self.ended?;
        Some(ended.duration_since(self.answered.unwrap_or(ended)).as_secs_f64().ceil() as u64)
    }
}
