//! A call as its log tells it. Status, transcript and summary are all read from this.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Ending, Event, Hint, LegStatus, ModelStatus, NoticeKind, Opening, Party, Record, Side, State,
    Switches, Timing,
};
use crate::{Summary, Turn};

#[derive(Debug, Clone, PartialEq)]
pub struct View {
    pub opening: Opening,
    pub state: State,
    /// The two people were connected, if only for a while.
    pub connected: bool,
    pub party: Party,
    pub switches: Switches,
    /// Whether Ghost can hear each side.
    pub hearing: [bool; 2],
    /// Each phone leg's Twilio identifier, and how far it has come.
    pub legs: [(Option<String>, LegStatus); 2],
    pub turns: Vec<Turn>,
    pub hints: Vec<Hint>,
    /// The numbers of hints that proved wrong.
    pub withdrawn: Vec<usize>,
    pub model: Option<ModelStatus>,
    pub notices: Vec<Notice>,
    pub timing: Timing,
    pub ending: Option<Ending>,
    pub summary: Option<Summary>,
    /// The call's own summary, once it has been reread.
    pub first_summary: Option<Summary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Notice {
    pub kind: NoticeKind,
    pub text: String,
    pub t: f64,
}

impl View {
    /// `None` if the log does not begin with an opening.
    pub fn of(log: &[Record]) -> Option<Self> {
        let Event::Started(opening) = &log.first()?.event else { return None };
        let mut view = Self {
            opening: opening.clone(),
            state: State::Waiting,
            connected: false,
            party: Party::Person,
            switches: Switches::default(),
            hearing: [true; 2],
            legs: Side::BOTH.map(|_| (None, LegStatus::Idle)),
            turns: Vec::new(),
            hints: Vec::new(),
            withdrawn: Vec::new(),
            model: None,
            notices: Vec::new(),
            timing: Timing::default(),
            ending: None,
            summary: None,
            first_summary: None,
        };
        log.iter().for_each(|record| view.apply(&record.event));
        Some(view)
    }

    /// The legs that were dialled and are not known to be over, with their identifiers if known.
    pub fn legs_up(&self) -> impl Iterator<Item = (Side, Option<&str>)> {
        let is_up = |side: &Side| self.legs[*side].1.is_up();
        Side::BOTH.into_iter().filter(is_up).map(|side| (side, self.legs[side].0.as_deref()))
    }

    /// One leg's Twilio identifier, without the cost of a whole view.
    pub fn leg_sid(log: &[Record], leg: Side) -> Option<&str> {
        log.iter().find_map(|record| match &record.event {
            Event::Leg { side, sid, .. } if *side == leg => sid.as_deref(),
            _ => None,
        })
    }

    fn apply(&mut self, event: &Event) {
        match event {
            Event::State { state } => {
                self.state = *state;
                self.connected |= *state == State::Live;
            }
            Event::Leg { side, status, sid } => self.legs[*side] = (sid.clone(), *status),
            Event::Turn { turn, .. } => self.turns.push(turn.clone()),
            Event::Corrected { index, text } => {
                if let Some(turn) = self.turns.get_mut(*index) {
                    turn.text.clone_from(text);
                }
            }
            Event::Hint(hint) => self.hints.push(hint.clone()),
            Event::Notice { kind, text, t } => {
                self.notices.push(Notice { kind: *kind, text: text.clone(), t: *t });
            }
            Event::Line { party } => self.party = *party,
            Event::Hearing { you, them, .. } => self.hearing = [*you, *them],
            Event::Switches(switches) => self.switches = *switches,
            Event::Timing(timing) => self.timing = *timing,
            Event::Ended(ending) => {
                self.state = State::Ended;
                self.ending = Some(ending.clone());
            }
            Event::Summary { summary } => self.summary = Some((**summary).clone()),
            Event::Reread { summary } => {
                let earlier = self.summary.replace((**summary).clone());
                self.first_summary = self.first_summary.take().or(earlier);
            }
            Event::Withdrawn { hint } => self.withdrawn.push(*hint),
            Event::Model(status) => self.model = Some(*status),
            Event::Started(_)
            | Event::Agenda { .. }
            | Event::Gap(_)
            | Event::Checkpoint { .. }
            | Event::Facts { .. }
            | Event::Note { .. }
            | Event::Read { .. }
            | Event::Doubted { .. }
            | Event::Progress { .. }
            | Event::Spoke { .. }
            | Event::Extended => {}
        }
    }
}
