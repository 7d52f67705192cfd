//! One call, from the first ring to its summary, as a state machine without I/O or a clock.
//!
//! # Driving it
//!
//! `now` is always the time since the call was created. After any `handle_*` or `script_*` method,
//! drain [`Call::poll_output`] and carry out each [`Output`]; results come back as [`Input`]s.
//! Call [`Call::handle_timeout`] when [`Call::poll_timeout`] comes due, and stop once
//! [`Call::is_finished`].
//!
//! Inputs only record what is now known. What follows from it is worked out afresh after each one,
//! so repeated and reordered inputs are harmless, and a recovered call takes the same path.

mod coach;
mod commands;
mod context;
mod ending;
mod event;
mod gaps;
mod hearing;
mod io;
mod limits;
mod line;
mod notice;
mod pages;
mod phone;
mod settings;
mod transport;
mod view;
mod voice;

use std::ops::Range;
use std::time::Duration;

use ghost_policy::redact_typed;

pub use self::commands::{Command, Digits, Refusal};
pub use self::event::{
    Deafness, Delays, EndReason, Ending, Event, Hint, Mode, ModelStatus, Opening, Record, Side,
    State, Switches, Timing,
};
pub use self::io::{Attention, Input, Output};
pub use self::line::Party;
pub use self::notice::NoticeKind;
pub use self::phone::{
    DialResult, FarScript, LegReport, LegStatus, PhoneInput, PhoneOutput, Prompt, Ticket,
    UserScript,
};
pub use self::settings::{HintMode, Settings, WhisperMode};
pub use self::view::{Notice, View};
pub use self::voice::{Audience, Prospect, Speech, SpeechId};

use self::coach::Coach;
use self::context::{Context, Timer};
use self::gaps::Gaps;
use self::hearing::Hearing;
use self::limits::Limits;
use self::line::Line;
use self::transport::Transport;
use self::voice::Voice;
use crate::{Advisor, Facts, FactsError, Goal, GoalError, Speaker, Turn};

/// Events can be published without being stored. Numbering resumes this far on after a restart,
/// so that no follower's cursor is already past the new ones.
const RECOVERY_SEQUENCE_GAP: u64 = 10_000;

/// The goal of a call that is followed only for its words.
pub const NO_GOAL: &str = "listen";

/// A call that cannot begin.
#[derive(Debug, thiserror::Error)]
pub enum OpeningError {
    #[error(transparent)]
    Goal(#[from] GoalError),
    #[error(transparent)]
    Facts(#[from] FactsError),
    #[error("the call's log does not begin with its opening")]
    NoOpening,
}

pub struct Call {
    cx: Context,
    transport: Transport,
    coach: Coach,
    voice: Voice,
    line: Line,
    hearing: Hearing,
    gaps: Gaps,
    limits: Limits,
    state: State,
    ended: Option<(Ending, Duration)>,
    summarised: bool,
    suspended: bool,
}

impl Call {
    /// Begins a call. `facts` is the text of the user's facts file.
    ///
    /// A password or the like in either is held in memory, to be masked if it is said aloud. All
    /// else sees only its label.
    pub fn new(
        mut opening: Opening,
        facts: &str,
        settings: Settings,
    ) -> Result<Self, OpeningError> {
        let (goal, facts) = (redact_typed(&opening.goal), redact_typed(facts));
        opening.goal = goal.text;
        let advisor =
            Advisor::new(Goal::parse(&opening.goal, opening.today)?, Facts::parse(&facts.text)?);
        let mut call = Self::idle(&opening, advisor, settings);
        call.coach.withhold(goal.secrets.iter().chain(&facts.secrets));
        call.cx.publish(Event::Started(opening));
        if !facts.text.is_empty() {
            call.cx.publish(Event::Facts { text: facts.text });
        }
        call.cx.publish(Event::State { state: call.state });
        call.coach.begin(&mut call.cx);
        call.transport.begin(&mut call.cx);
        if call.cx.mode == Mode::Twilio {
            Side::BOTH.into_iter().for_each(|side| call.gaps.await_audio(side));
        }
        call.settle();
        Ok(call)
    }

    /// Takes up a call from its log, after the process or task that drove it was lost.
    pub fn recover(
        log: &[Record],
        settings: Settings,
        now: Duration,
    ) -> Result<Self, OpeningError> {
        let Some(Event::Started(opening)) = log.first().map(|record| &record.event) else {
            return Err(OpeningError::NoOpening);
        };
        let facts = log.iter().find_map(|record| match &record.event {
            Event::Facts { text } => Some(text.as_str()),
            _ => None,
        });
        // Redaction or an upgrade may leave these unreadable, and the call still needs its summary.
        let facts = facts.and_then(|text| Facts::parse(text).ok()).unwrap_or_default();
        let goal =
            Goal::parse(&opening.goal, opening.today).or_else(|_| Goal::parse(NO_GOAL, None))?;
        let mut call = Self::idle(opening, Advisor::new(goal, facts), settings);
        log.iter().for_each(|record| call.restore(record));

        let lost_at = call.cx.now;
        call.cx.advance(now);
        call.cx.skip_sequence(RECOVERY_SEQUENCE_GAP);
        if call.cx.mode == Mode::Twilio && call.cx.connected_at.is_none() {
            call.gaps.await_audio(Side::Them);
        }
        call.transport.resume(lost_at, &mut call.cx);
        call.limits.resume(lost_at, &mut call.cx);
        call.miss_the_rest(lost_at, Deafness::GatewayDown);
        if call.ended.is_some() {
            call.summarise();
        }
        call.settle();
        Ok(call)
    }

    pub fn handle_input(&mut self, input: Input, now: Duration) {
        self.cx.advance(now);
        match input {
            Input::Phone(input) => self.transport.handle_phone(input, &mut self.cx),
            Input::Page { side, present } => {
                self.transport.handle_page(side, present, &mut self.cx)
            }
            Input::Talking { side, talking } => self.voice.set_talking(side, talking),
            Input::Heard { utterance, speaker, text, doubtful, began, ended } => {
                self.hear(utterance, speaker, &text, doubtful, began..ended);
            }
            Input::HeardAgain { utterance, text, doubtful } if !self.summarised => {
                self.coach.correct(utterance, &text, doubtful, self.line.party(), &mut self.cx);
            }
            Input::Entailed { turn, answers } if !self.summarised => {
                self.coach.weigh(turn, &answers, self.line.party(), &mut self.cx);
            }
            Input::Missed { began, ended, cause } if !self.summarised => {
                self.gaps.miss(began, ended, cause, &mut self.cx);
            }
            Input::CutShort { began } if !self.summarised => {
                if let Some(cause) = self.chosen_deafness() {
                    self.gaps.miss(began, self.cx.now, cause, &mut self.cx);
                }
            }
            Input::HeardUntil(at) if !self.summarised => self.gaps.checkpoint(at, &mut self.cx),
            Input::Music { playing } if self.state == State::Live => {
                self.line.handle_music(playing, &mut self.cx);
            }
            Input::Machine => self.line.handle_machine(&mut self.cx),
            Input::Recogniser { side, failed_since } => {
                self.hearing.set_recogniser(side, failed_since);
            }
            Input::ModelAnswered(reply) if !self.summarised => {
                self.coach.handle_model(reply, &mut self.cx)
            }
            Input::SpeechReady { id, length } => self.voice.handle_ready(id, length),
            Input::SpeechEnded { id, confirmed } if !self.summarised => {
                self.voice.handle_ended(id, confirmed, &mut self.cx);
            }
            Input::Notice { kind, text } if !self.summarised => {
                self.coach.take_notice(kind, &text);
                self.cx.relay(kind, text);
            }
            Input::Timed(timing) if !self.summarised => self.cx.publish(Event::Timing(timing)),
            Input::Flushed if self.ended.is_some() => self.conclude(),
            Input::Shutdown => self.suspend(),
            Input::HeardAgain { .. }
            | Input::Entailed { .. }
            | Input::Missed { .. }
            | Input::CutShort { .. }
            | Input::HeardUntil(_)
            | Input::SpeechEnded { .. }
            | Input::ModelAnswered(_)
            | Input::Music { .. }
            | Input::Notice { .. }
            | Input::Timed(_)
            | Input::Flushed => {}
        }
        self.settle();
    }

    /// Twilio asks what to do with the user's leg. Asking twice gives the same answer.
    pub fn script_for_user(&mut self, sid: &str, prompt: Prompt, now: Duration) -> UserScript {
        self.cx.advance(now);
        let Transport::Phone(phone) = &mut self.transport else { return UserScript::HangUp };
        let script = match phone.script_for_user(sid, &prompt, &mut self.cx) {
            Some(script) => script,
            None => self.answer_menu(prompt),
        };
        self.settle();
        script
    }

    /// Twilio asks what to do with the other party's leg. Asking twice gives the same answer.
    pub fn script_for_far(&mut self, sid: &str, now: Duration) -> FarScript {
        self.cx.advance(now);
        let Transport::Phone(phone) = &mut self.transport else { return FarScript::HangUp };
        let script = phone.script_for_far(sid, &mut self.cx);
        self.settle();
        script
    }

    /// Whether a media socket that shows this ticket may be listened to. Each works once.
    pub fn handle_stream(&mut self, ticket: Ticket, sid: &str, now: Duration) -> bool {
        self.cx.advance(now);
        let Transport::Phone(phone) = &mut self.transport else { return false };
        let admitted = phone.admit_stream(ticket, sid, &mut self.cx);
        if admitted {
            self.gaps.audio_arrived(ticket.side, &mut self.cx);
        }
        self.settle();
        admitted
    }

    pub fn handle_timeout(&mut self, now: Duration) {
        self.cx.advance(now);
        while let Some(timer) = self.cx.pop_due() {
            match timer {
                Timer::Watchdog | Timer::InConference | Timer::Stream(_) | Timer::Absence => {
                    self.transport.handle_timer(timer, &mut self.cx);
                }
                Timer::HintDue => self.coach.release(&mut self.cx),
                Timer::ModelAnswer => self.coach.give_up_on_model(&mut self.cx),
                Timer::SpeechPlayed => self.voice.give_up_on_playback(&mut self.cx),
                Timer::Deaf => self.hearing.tell_user(&mut self.cx),
                Timer::CallLimitWarning => self.limits.warn_of_call_limit(&mut self.cx),
                Timer::CallLimit => self.end(EndReason::TimeLimit.into()),
                Timer::Flush => {
                    self.miss_the_rest(self.cx.now, Deafness::RecogniserDown);
                    self.conclude();
                }
                // These only wake `settle`, which looks at the time itself.
                Timer::SpeechPatience | Timer::Listening | Timer::SecondHearing => {}
            }
            self.settle();
        }
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.cx.outputs.pop_front()
    }

    pub fn poll_timeout(&self) -> Option<Duration> {
        self.cx.next_deadline()
    }

    /// How much transcription a side's audio is worth just now.
    pub fn attention(&self, side: Side) -> Attention {
        if self.cx.connected_at.is_none() || !self.is_listening() {
            return Attention::Off;
        }
        self.line.attention(side)
    }

    pub fn mode(&self) -> Mode {
        self.cx.mode
    }

    pub fn has_ended(&self) -> bool {
        self.ended.is_some()
    }

    pub fn goal(&self) -> &Goal {
        self.coach.advisor().goal()
    }

    /// Nothing is left to do: the summary is out and both legs are down, or a shutdown has left
    /// the call for the next gateway.
    pub fn is_finished(&self) -> bool {
        self.is_complete() || (self.suspended && self.ended.is_none() && self.voice.is_idle())
    }

    /// Finished for good, so that no later gateway need take the call up.
    pub fn is_complete(&self) -> bool {
        self.summarised && self.transport.is_down()
    }

    fn idle(opening: &Opening, advisor: Advisor, settings: Settings) -> Self {
        let transport = Transport::new(opening);
        Self {
            state: transport.state(),
            transport,
            coach: Coach::new(advisor, &settings),
            voice: Voice::default(),
            line: Line::default(),
            hearing: Hearing::default(),
            gaps: Gaps::default(),
            limits: Limits::new(&settings),
            ended: None,
            summarised: false,
            suspended: false,
            cx: Context::new(opening.mode, settings),
        }
    }

    fn restore(&mut self, record: &Record) {
        self.cx.restore(record);
        let event = &record.event;
        match event {
            Event::State { state } => self.state = *state,
            Event::Ended(ending) => {
                self.state = State::Ended;
                self.ended = Some((ending.clone(), self.cx.now));
            }
            Event::Summary { .. } => self.summarised = true,
            _ => {}
        }
        self.transport.restore(event, &self.cx);
        self.coach.restore(event, &self.cx);
        self.line.restore(event);
        self.hearing.restore(event);
        self.gaps.restore(event, &self.cx);
        self.limits.restore(event, self.is_spending(), &self.cx);
    }

    fn hear(
        &mut self,
        id: u64,
        speaker: Speaker,
        text: &str,
        doubtful: Vec<String>,
        Range { start: began, end: ended }: Range<Duration>,
    ) {
        if self.summarised || self.cx.connected_at.is_none() {
            return;
        }
        if self.voice.is_echo(text, began, ended) {
            return;
        }
        let speaker = match speaker {
            Speaker::Call => crate::guess_speaker(text).unwrap_or(Speaker::Call),
            labelled => labelled,
        };
        let reading = self.line.hear(speaker, text, &mut self.cx);
        let turn = Turn { speaker, text: text.to_owned(), t: self.cx.seconds_connected(began) };
        self.coach.hear(id, turn, doubtful, ended, reading.party, &mut self.cx);
        if reading.new_person && self.ended.is_none() {
            self.voice.forget_disclosure();
            let kind = if speaker == Speaker::You { NoticeKind::Recap } else { NoticeKind::Person };
            self.cx.notify(kind, self.coach.advisor().recap().text);
        }
    }

    /// Works out what follows from all that is known.
    fn settle(&mut self) {
        if self.coach.has_review() {
            self.summarise();
        }
        if let Some(ending) = self.transport.ending() {
            self.end(ending);
        }
        self.transport.drive(self.ended.as_ref().map(|(ending, _)| ending), &mut self.cx);
        if self.ended.is_some() {
            return;
        }
        self.advance_state();
        self.limits.update(self.is_spending(), &mut self.cx);
        if self.state == State::Live {
            let outages = Side::BOTH.map(|side| self.transport.outage(side));
            self.hearing.update(outages, self.chosen_deafness(), &mut self.gaps, &mut self.cx);
        }
        self.coach.raise_doubt(self.line.party(), &mut self.cx);
        self.voice.drive(self.state, self.coach.advisor(), &mut self.cx);
    }

    fn advance_state(&mut self) {
        let state = self.transport.state();
        if state <= self.state {
            return;
        }
        self.state = state;
        if state == State::Live {
            self.cx.connected_at = Some(self.cx.now);
            self.limits.start_call_clock(self.transport.clock_started_at(), &mut self.cx);
        }
        self.cx.publish(Event::State { state });
        self.gaps.checkpoint(self.cx.now, &mut self.cx);
    }

    fn chosen_deafness(&self) -> Option<Deafness> {
        if self.cx.switches.paused {
            return Some(Deafness::Paused);
        }
        self.limits.is_spent().then_some(Deafness::ListeningLimit)
    }

    fn is_listening(&self) -> bool {
        self.chosen_deafness().is_none()
    }

    fn is_spending(&self) -> bool {
        self.state == State::Live && !self.cx.switches.paused && self.line.party() != Party::Hold
    }
}
