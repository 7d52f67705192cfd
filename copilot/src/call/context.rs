//! What every part of a call shares: the time, the deadlines and the queue of outputs.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use super::voice::{Cue, Urgency};
use super::{Event, Mode, NoticeKind, Output, Record, Settings, Side, State, Switches};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timer {
    /// Ask Twilio about legs whose callbacks may have been lost.
    Watchdog,
    /// The user should be in the conference by now.
    InConference,
    /// A leg's audio should have arrived by now.
    Stream(Side),
    /// A page should have joined, or come back, by now.
    Absence,
    HintDue,
    /// A doubt has waited long enough for one.
    SecondHearing,
    ModelAnswer,
    /// The next speech has waited long enough for a pause.
    SpeechPatience,
    SpeechPlayed,
    /// Ghost has been deaf for long enough to say so.
    Deaf,
    Listening,
    CallLimitWarning,
    CallLimit,
    Flush,
}

pub(super) struct Context {
    pub now: Duration,
    pub mode: Mode,
    pub settings: Settings,
    pub switches: Switches,
    pub connected_at: Option<Duration>,
    /// The other party is outside the conference, and would miss anything said in it.
    pub they_are_away_until: Duration,
    pub outputs: VecDeque<Output>,
    /// Whispers wanted since the voice last looked.
    pub cues: Vec<Cue>,
    relayed: BTreeSet<String>,
    closed: bool,
    seq: u64,
    timers: BTreeMap<Timer, Duration>,
}

impl Context {
    pub fn new(mode: Mode, settings: Settings) -> Self {
        Self {
            now: Duration::ZERO,
            mode,
            settings,
            switches: Switches::default(),
            connected_at: None,
            they_are_away_until: Duration::ZERO,
            outputs: VecDeque::new(),
            cues: Vec::new(),
            relayed: BTreeSet::new(),
            closed: false,
            seq: 0,
            timers: BTreeMap::new(),
        }
    }

    pub fn restore(&mut self, record: &Record) {
        self.seq = record.seq;
        self.advance(Duration::try_from_secs_f64(record.at).unwrap_or_default());
        match record.event {
            Event::State { state: State::Live } => self.connected_at = Some(self.now),
            Event::Switches(switches) => self.switches = switches,
            Event::Ended(_) => self.closed = true,
            _ => {}
        }
    }

    pub fn advance(&mut self, now: Duration) {
        self.now = self.now.max(now);
    }

    pub fn skip_sequence(&mut self, count: u64) {
        self.seq += count;
    }

    /// The people have gone: nothing that was pending matters any more.
    pub fn close(&mut self) {
        self.closed = true;
        self.timers.clear();
        self.cues.clear();
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// A moment as turns and hints give it, to a hundredth of a second.
    pub fn seconds_connected(&self, moment: Duration) -> f64 {
        let elapsed = self.connected_at.map_or(Duration::ZERO, |at| moment.saturating_sub(at));
        (elapsed.as_millis() / 10) as f64 / 100.0
    }

    pub fn t(&self) -> f64 {
        self.seconds_connected(self.now)
    }

    pub fn emit(&mut self, output: Output) {
        self.outputs.push_back(output);
    }

    pub fn record(&mut self, event: Event) -> Record {
        self.seq += 1;
        Record { seq: self.seq, at: self.now.as_secs_f64(), event }
    }

    pub fn publish(&mut self, event: Event) {
        let record = self.record(event);
        self.emit(Output::Publish(record));
    }

    pub fn notify(&mut self, kind: NoticeKind, text: impl Into<String>) {
        self.announce(kind, text, Urgency::Notice);
    }

    /// Passes on a notice from outside. Both sides' audio may raise the same one, so only a
    /// command's failure is ever repeated.
    pub fn relay(&mut self, kind: NoticeKind, text: String) {
        if kind == NoticeKind::Failed || self.relayed.insert(text.clone()) {
            self.notify(kind, text);
        }
    }

    pub fn announce(&mut self, kind: NoticeKind, text: impl Into<String>, urgency: Urgency) {
        self.publish(Event::Notice { kind, text: text.into(), t: self.t() });
        if let Some(cue) = kind.cue().filter(|_| self.whispers_unasked()) {
            self.cues.push(Cue { text: cue.to_owned(), urgency });
        }
    }

    /// Whether anything at all can be whispered.
    pub fn can_whisper(&self) -> bool {
        self.settings.whisper_in(self.mode) != super::WhisperMode::Off
            && (self.mode != Mode::Room || self.switches.earpiece)
    }

    pub fn whispers_unasked(&self) -> bool {
        self.can_whisper()
            && !self.closed
            && !self.switches.hushed
            && self.settings.whisper_in(self.mode) == super::WhisperMode::Auto
    }

    pub fn set(&mut self, timer: Timer, after: Duration) {
        self.set_at(timer, self.now.saturating_add(after));
    }

    pub fn set_at(&mut self, timer: Timer, at: Duration) {
        self.timers.insert(timer, at);
    }

    /// Sets the timer, unless it is already due sooner.
    pub fn set_within(&mut self, timer: Timer, within: Duration) {
        let at = self.now + within;
        self.timers.entry(timer).and_modify(|due| *due = at.min(*due)).or_insert(at);
    }

    pub fn cancel(&mut self, timer: Timer) {
        self.timers.remove(&timer);
    }

    pub fn next_deadline(&self) -> Option<Duration> {
        self.timers.values().copied().min()
    }

    pub fn pop_due(&mut self) -> Option<Timer> {
        let (&timer, &due) = self.timers.iter().min_by_key(|(_, due)| **due)?;
        (due <= self.now).then(|| {
            self.timers.remove(&timer);
            timer
        })
    }
}
