//! The two phone legs: ring the user, and only once they press 1, the other party.
//!
//! Callbacks come late, twice or never, so a watchdog asks Twilio about every leg that is up.

mod io;
mod leg;
mod release;
mod stream;

use std::time::Duration;

pub use self::io::{
    DialResult, FarScript, LegReport, LegStatus, PhoneInput, PhoneOutput, Prompt, Ticket,
    UserScript,
};
use self::leg::Leg;
use self::release::farewell;
use self::stream::Stream;
use super::context::{Context, Timer};
use super::hearing::Outage;
use super::{Digits, EndReason, Ending, Event, NoticeKind, Output, Side, State};

/// Between polls while someone waits for something to happen.
const BRISK_POLL: Duration = Duration::from_secs(3);
/// Between polls of a settled call, whose end the sockets would also show.
const CALM_POLL: Duration = Duration::from_secs(15);
/// A dial that no reply, callback or search has confirmed by now is abandoned.
const SEARCH_LIMIT: Duration = Duration::from_secs(30);
/// Twilio stops ringing well before this, so we have missed the news.
const RING_LIMIT: Duration = Duration::from_secs(150);
/// Twilio waits 15 s for an answered leg's instructions.
const PROMPT_LIMIT: Duration = Duration::from_secs(16);
/// The prompts and their waits for a key are over well before this.
const ACCEPT_LIMIT: Duration = Duration::from_secs(120);
/// A leg that is sent into the conference is taken to be there by now, word or no word.
const JOINING_LIMIT: Duration = Duration::from_secs(2);
/// Time for one fixed notice to be said to the other party.
const NOTICE: Duration = Duration::from_secs(4);
/// A leg that ends this near its time limit was ended by it.
const LIMIT_MARGIN: Duration = Duration::from_secs(2);

const UNCONFIRMED: &str = "Twilio did not confirm the call, and Ghost never dials twice. \
                           Check the call log in Twilio's console, then start it again.";
const UNREACHED: &str = "The call was answered, but Twilio never got its instructions from \
                         Ghost. Check that PUBLIC_BASE_URL leads here: `ghost doctor` tests it.";

pub(super) struct Phone {
    incoming: bool,
    legs: [Leg; 2],
    streams: [Stream; 2],
    /// Twilio has reached us for the user's leg at least once.
    prompted: bool,
    in_conference: bool,
    declined: bool,
    timed_out: bool,
    /// The user asked to hang up. The call is not over until Twilio has done it.
    hanging_up: bool,
    stream_failure_told: bool,
    /// Taken up from a log. What happened meanwhile is unknown, so nobody new is dialled.
    recovered: bool,
    ended_at: Option<Duration>,
    /// Why the call ended, once the legs are being taken down.
    closing: Option<Ending>,
}

impl Phone {
    pub fn new(incoming: bool) -> Self {
        Self {
            incoming,
            legs: Side::BOTH.map(Leg::new),
            streams: Side::BOTH.map(Stream::new),
            prompted: false,
            in_conference: false,
            declined: false,
            timed_out: false,
            hanging_up: false,
            stream_failure_told: false,
            recovered: false,
            ended_at: None,
            closing: None,
        }
    }

    pub fn restore(&mut self, event: &Event, cx: &Context) {
        if let Event::Leg { side, status, sid } = event {
            self.legs[*side].apply(*status, sid.as_deref(), cx.now);
        }
    }

    pub fn resume(&mut self, lost_at: Duration, cx: &mut Context) {
        self.recovered = true;
        for side in Side::BOTH {
            let leg = &mut self.legs[side];
            leg.since = cx.now;
            if leg.is_up() && leg.joined && !cx.is_closed() {
                self.streams[side].resume(lost_at, cx);
            } else if side == Side::Them && !self.incoming {
                self.streams[side].spend_first_ticket();
            }
        }
        cx.set(Timer::Watchdog, Duration::ZERO);
    }

    pub fn handle_input(&mut self, input: PhoneInput, cx: &mut Context) {
        match input {
            PhoneInput::Dialled { side, result } => self.handle_dialled(side, result, cx),
            PhoneInput::Leg { side, report } => self.handle_report(side, report, cx),
            PhoneInput::InConference(Side::You) => {
                self.in_conference |= self.legs[Side::You].joined
            }
            PhoneInput::InConference(Side::Them) => {
                self.callee_answered(None, cx);
                cx.they_are_away_until = Duration::ZERO;
            }
            PhoneInput::NotReleased { side, why } => self.handle_not_released(side, &why, cx),
            PhoneInput::StreamFailed { side, why } => {
                let matters = self.closing.is_none() && !self.streams[side].is_open();
                if matters && !std::mem::replace(&mut self.stream_failure_told, true) {
                    cx.notify(NoticeKind::Failed, why);
                }
            }
            PhoneInput::StreamResumed(Ticket { side, serial }) => {
                self.streams[side].regain(serial, cx)
            }
            PhoneInput::Doubt(side) => self.doubt(side, cx),
            PhoneInput::Released(side) => self.legs[side].advance(LegStatus::Completed, None, cx),
            PhoneInput::StreamLost(Ticket { side, serial }) => {
                if self.streams[side].lose(serial, cx) {
                    self.doubt(side, cx);
                }
            }
        }
    }

    /// `None` for the keys of the private menu, which are not the phone's to answer.
    pub fn script_for_user(
        &mut self,
        sid: &str,
        prompt: &Prompt,
        cx: &mut Context,
    ) -> Option<UserScript> {
        let you = &mut self.legs[Side::You];
        if !you.owns(sid) || you.status == LegStatus::Idle {
            return Some(UserScript::HangUp);
        }
        self.prompted = true;
        you.advance(LegStatus::Answered, Some(sid), cx);
        if let Some(ending) = &self.closing {
            return Some(farewell(ending).map_or(UserScript::HangUp, UserScript::Goodbye));
        }
        match prompt {
            Prompt::Answered => Some(UserScript::AskToAccept { incoming: self.incoming }),
            Prompt::Accept(keys) if keys == "1" || you.joined => {
                you.advance(LegStatus::Joined, None, cx);
                if let Some(words) = self.ending().as_ref().and_then(farewell) {
                    return Some(UserScript::Goodbye(words));
                }
                cx.set_within(Timer::InConference, JOINING_LIMIT);
                let ticket = self.streams[Side::You].expect(Duration::ZERO, cx);
                Some(UserScript::Join { ticket, ringback: !self.incoming })
            }
            Prompt::Accept(_) => {
                self.declined = true;
                Some(UserScript::HangUp)
            }
            Prompt::Menu(_) | Prompt::Digits(_) => None,
        }
    }

    pub fn script_for_far(&mut self, sid: &str, cx: &mut Context) -> FarScript {
        let them = &mut self.legs[Side::Them];
        if !them.owns(sid) || (them.status == LegStatus::Idle && !self.incoming) {
            return FarScript::HangUp;
        }
        if self.closing.is_some() {
            them.advance(LegStatus::Completed, Some(sid), cx);
            return if self.incoming { FarScript::Unavailable } else { FarScript::HangUp };
        }
        FarScript::Join {
            ticket: self.join_far(Some(sid), cx),
            please_hold: self.incoming,
            transcription_notice: cx.settings.announce_transcription,
        }
    }

    pub fn admit_stream(&mut self, ticket: Ticket, sid: &str, cx: &mut Context) -> bool {
        if ticket.side == Side::Them && self.legs[Side::Them].owns(sid) {
            self.callee_answered(Some(sid), cx);
            // The conference may have told of their joining before anything named their call.
            let them = &mut self.legs[Side::Them];
            if them.joined {
                them.advance(LegStatus::Joined, Some(sid), cx);
            }
        }
        let leg = &self.legs[ticket.side];
        !cx.is_closed()
            && leg.sid.as_deref() == Some(sid)
            && self.streams[ticket.side].admit(ticket.serial, sid, cx)
    }

    pub fn restart_stream(&mut self, side: Side, cx: &mut Context) {
        let leg = &self.legs[side];
        if let Some(sid) = leg.sid.as_deref().filter(|_| leg.is_up() && !cx.is_closed()) {
            self.streams[side].restart(sid, cx);
        }
    }

    pub fn send_digits(&self, digits: Digits, cx: &mut Context) {
        if let Some(sid) = self.legs[Side::Them].sid.clone() {
            cx.they_are_away_until = cx.now + digits.duration() + JOINING_LIMIT;
            cx.emit(Output::Phone(PhoneOutput::SendDigits { sid, digits }));
        }
    }

    pub fn drive(&mut self, ending: Option<&Ending>, cx: &mut Context) {
        if let Some(ending) = ending {
            self.closing.get_or_insert_with(|| ending.clone());
        }
        if let Some(ending) = self.closing.clone() {
            Side::BOTH.into_iter().for_each(|side| self.release(side, &ending, cx));
        } else if let Some(side) = self.next_to_dial() {
            self.legs[side].dial(cx);
        }
        if self.is_down() {
            cx.cancel(Timer::Watchdog);
        } else {
            let calm = self.closing.is_none()
                && self.state() == State::Live
                && self.streams.iter().all(|stream| stream.outage().is_none());
            let calm = calm || self.has_long_been_releasing(cx);
            cx.set_within(Timer::Watchdog, if calm { CALM_POLL } else { BRISK_POLL });
        }
    }

    pub fn watchdog(&mut self, cx: &mut Context) {
        for leg in self.legs.iter_mut().filter(|leg| leg.is_up()) {
            let (side, waited) = (leg.side, cx.now - leg.since);
            let Some(sid) = leg.sid.clone() else {
                if waited >= SEARCH_LIMIT {
                    leg.fail(UNCONFIRMED, cx);
                } else if !leg.awaiting_dial {
                    cx.emit(Output::Phone(PhoneOutput::Search(side)));
                }
                continue;
            };
            match leg.releasing_since {
                // Its own time limit has ended it by now.
                Some(since) if cx.now >= since + cx.settings.max_call => {
                    leg.advance(LegStatus::Completed, None, cx);
                }
                Some(since) if cx.now >= since => {
                    cx.emit(Output::Phone(PhoneOutput::HangUp { side, sid }));
                }
                _ => cx.emit(Output::Phone(PhoneOutput::Poll { side, sid })),
            }
            match leg.status {
                LegStatus::Ringing if waited >= RING_LIMIT => {
                    leg.failure = Some(UNCONFIRMED.into())
                }
                // It is running the document that Twilio falls back on.
                LegStatus::Answered
                    if side == Side::You
                        && !(self.prompted || self.recovered)
                        && waited >= PROMPT_LIMIT =>
                {
                    leg.failure = Some(UNREACHED.into())
                }
                LegStatus::Answered if side == Side::You && waited >= ACCEPT_LIMIT => {
                    // The prompt ends in a hang-up, so a leg that outlasts it has joined. If that
                    // was never recorded, two people may be talking all the same.
                    if self.recovered && self.incoming && self.closing.is_none() {
                        leg.advance(LegStatus::Joined, None, cx);
                        self.streams[side].expect(Duration::ZERO, cx);
                    } else {
                        self.declined = true;
                    }
                }
                _ => {}
            }
        }
    }

    pub fn state(&self) -> State {
        let [you, them] = &self.legs;
        match (you.joined, them.answered_at) {
            (false, _) => State::RingingYou,
            (true, None) => State::RingingThem,
            (true, Some(_)) => State::Live,
        }
    }

    pub fn ending(&self) -> Option<Ending> {
        let [you, them] = &self.legs;
        if self.hanging_up {
            return self.is_released().then(|| EndReason::Hangup.into());
        }
        let unreached = !self.recovered && you.status == LegStatus::Completed && !self.prompted;
        let failure = you.failure.as_deref().or(them.failure.as_deref());
        if let Some(message) = failure.or(unreached.then_some(UNREACHED)) {
            return Some(Ending { reason: EndReason::Failed, message: message.to_owned() });
        }
        let reason = match (you.status, them.status) {
            _ if self.timed_out => EndReason::TimeLimit,
            (LegStatus::Busy, _) => EndReason::YouBusy,
            (LegStatus::NoAnswer, _) => EndReason::YouNoAnswer,
            (LegStatus::Completed, _) if you.joined => EndReason::YouHungUp,
            (LegStatus::Completed, _) => EndReason::NotAccepted,
            (LegStatus::Failed, _) | (_, LegStatus::Failed) => EndReason::Failed,
            (_, LegStatus::Busy) => EndReason::Busy,
            (_, LegStatus::NoAnswer) => EndReason::NoAnswer,
            (_, LegStatus::Completed) => EndReason::TheyHungUp,
            _ if self.declined => EndReason::NotAccepted,
            (LegStatus::Idle, _) | (LegStatus::Joined, LegStatus::Idle) if self.recovered => {
                EndReason::Interrupted
            }
            _ => return None,
        };
        Some(reason.into())
    }

    pub fn ended_at(&self) -> Option<Duration> {
        self.ended_at
    }

    pub fn user_answered_at(&self) -> Option<Duration> {
        self.legs[Side::You].answered_at
    }

    pub fn outage(&self, side: Side) -> Option<Outage> {
        self.streams[side].outage()
    }

    pub fn is_down(&self) -> bool {
        !self.legs.iter().any(Leg::is_up)
    }

    fn next_to_dial(&self) -> Option<Side> {
        match (self.incoming, self.in_conference) {
            (true, _) => self.legs[Side::Them].joined.then_some(Side::You),
            (false, false) => Some(Side::You),
            (false, true) => Some(Side::Them),
        }
    }

    fn handle_dialled(&mut self, side: Side, result: DialResult, cx: &mut Context) {
        let leg = &mut self.legs[side];
        leg.awaiting_dial = false;
        match result {
            DialResult::Placed { sid } => {
                let report =
                    LegReport { sid, status: LegStatus::Ringing, lasted: None, failure: None };
                self.handle_report(side, report, cx);
            }
            DialResult::Refused(reason) => leg.fail(&reason, cx),
            DialResult::Unknown => cx.set(Timer::Watchdog, Duration::ZERO),
        }
    }

    fn handle_report(&mut self, side: Side, report: LegReport, cx: &mut Context) {
        let leg = &mut self.legs[side];
        if !leg.owns(&report.sid) || leg.status == LegStatus::Idle {
            return;
        }
        if leg.status.is_over() {
            // An attempt that was given up on turns out to be ringing after all.
            if leg.sid.is_none() && !report.status.is_over() {
                cx.emit(Output::Phone(PhoneOutput::HangUp { side, sid: report.sid }));
            }
            return;
        }
        if report.status == LegStatus::Failed {
            leg.failure = report.failure;
        }
        if let Some((answered_at, lasted)) = leg.answered_at.zip(report.lasted)
            && report.status.is_over()
            && self.streams[side].outage().is_some()
        {
            self.ended_at.get_or_insert((answered_at + lasted).min(cx.now));
        }
        let near_limit = |lasted: Duration| lasted + LIMIT_MARGIN >= cx.settings.max_call;
        self.timed_out |=
            report.status == LegStatus::Completed && report.lasted.is_some_and(near_limit);
        leg.advance(report.status, Some(&report.sid), cx);
        if side == Side::Them && leg.status == LegStatus::Answered {
            self.callee_answered(None, cx);
        }
    }

    /// Their instructions went with the dial, so any sign of an answer means that they have joined.
    fn callee_answered(&mut self, sid: Option<&str>, cx: &mut Context) {
        let them = &self.legs[Side::Them];
        if them.is_up() && !them.joined && self.closing.is_none() {
            self.join_far(sid, cx);
        }
    }

    fn join_far(&mut self, sid: Option<&str>, cx: &mut Context) -> Ticket {
        let (them, notices) = (&mut self.legs[Side::Them], notices_last(self.incoming, cx));
        if !them.joined {
            cx.they_are_away_until = cx.now + notices + JOINING_LIMIT;
        }
        them.advance(LegStatus::Joined, sid, cx);
        self.streams[Side::Them].expect(notices, cx)
    }

    fn doubt(&self, side: Side, cx: &mut Context) {
        let leg = &self.legs[side];
        if let Some(sid) = leg.sid.clone().filter(|_| leg.is_up() && self.closing.is_none()) {
            cx.emit(Output::Phone(PhoneOutput::Poll { side, sid }));
            cx.set_within(Timer::Watchdog, BRISK_POLL);
        }
    }
}

/// How long the other party is being told things before their leg forks and joins.
fn notices_last(incoming: bool, cx: &Context) -> Duration {
    NOTICE * (u32::from(incoming) + u32::from(cx.settings.announce_transcription))
}
