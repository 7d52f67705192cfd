//! What the readings so far add up to, and the answer to the next one.

use ghost_language::advice::{Advice, HintKind, Silence, Verdict};
use ghost_language::english::wording;
use ghost_language::goal::Goal;
use ghost_language::reading::{Act, Form, MenuOption, Reading, Speaker};
use ghost_language::value::Value;

use crate::ledger::{Heard, Ledger};
use crate::reflex::{Memory, Point, Scene};

/// Every turn in it is given by its place.
#[derive(Debug, Clone, Default)]
pub(crate) struct State {
    pub ledger: Ledger,
    memory: Memory,
    pub last_hint: Option<(Advice, usize)>,
    /// The latest point made, until the user speaks.
    unanswered: Option<Point>,
    /// The user's latest turn that said anything, and latest that pushed back or took a stand.
    pub(super) last_reply: Option<usize>,
    pub(super) last_stand: Option<usize>,
    /// Their latest turn that put new terms forward.
    pub(super) last_offer: Option<usize>,
    pub(super) is_queueing: bool,
}

impl State {
    pub fn scene<'a>(&'a self, goal: &'a Goal) -> Scene<'a> {
        Scene {
            agenda: &goal.agenda,
            facts: &goal.facts,
            last_time: goal.last_time.as_deref(),
            ledger: &self.ledger,
            memory: &self.memory,
        }
    }

    pub(super) fn apply(
        &mut self,
        goal: &Goal,
        reading: &Reading,
        place: usize,
        index: usize,
    ) -> Verdict {
        self.is_queueing = reading.form == Form::Hold;
        let points = match (reading.speaker, &reading.form) {
            (Speaker::You, _) => self.on_yours(goal, reading, place),
            (_, Form::Foreign) => Err(Silence::ForeignLanguage),
            (_, Form::Hold) => Err(Silence::Hold),
            (_, Form::Voicemail) => Err(Silence::Voicemail),
            (_, Form::Menu(option)) => self.in_menu(option.clone()),
            (Speaker::Them, _) => self.on_theirs(goal, reading, place),
            (Speaker::Call, _) if reading.is_small_talk() => Err(Silence::SmallTalk),
            (Speaker::Call, _) => Err(Silence::UnknownSpeaker),
        };
        let (first, second) = match points {
            Ok(points) => points,
            Err(silence) => return Verdict::Silent(silence),
        };
        if self.unanswered.as_ref().is_some_and(|earlier| first.repeats(earlier)) {
            return Verdict::Silent(Silence::AlreadyHinted);
        }
        let advice = wording::advice(&first, second.as_ref(), goal.agenda.style, Some(index));
        self.memory.note(&first);
        self.unanswered = Some(first);
        self.last_hint = Some((advice.clone(), place));
        Verdict::Hint(advice)
    }

    fn in_menu(&self, option: Option<MenuOption>) -> Result<(Point, Option<Point>), Silence> {
        let has_better = self.unanswered.as_ref().is_some_and(|it| it.kind() == HintKind::Menu);
        let point = option.filter(|option| !(option.is_operator && has_better)).map(Point::Press);
        let point = point.filter(|point| !self.memory.made.contains(point));
        point.map(|point| (point, None)).ok_or(Silence::Menu)
    }

    fn on_yours(
        &mut self,
        goal: &Goal,
        reading: &Reading,
        place: usize,
    ) -> Result<(Point, Option<Point>), Silence> {
        self.ledger.record_yours(reading, place, goal);
        self.unanswered = None;
        if !reading.is_small_talk() {
            self.last_reply = Some(place);
        }
        if reading.any(&[Act::Decline, Act::Request, Act::Question, Act::Condition, Act::Retract]) {
            self.last_stand = Some(place);
        }
        Err(Silence::OwnSpeech)
    }

    fn on_theirs(
        &mut self,
        goal: &Goal,
        reading: &Reading,
        place: usize,
    ) -> Result<(Point, Option<Point>), Silence> {
        let heard = self.ledger.interpret(reading, place, &goal.agenda);
        let points = self.scene(goal).react(&heard);
        let silence = self.silence(&heard, goal);
        let is_new = |value: &Value| {
            let earlier = self.ledger.theirs.get(&value.kind());
            earlier.is_some_and(|offer| offer.value.agrees(value) == Some(false))
        };
        if heard.offers.iter().any(is_new) {
            self.last_offer = Some(place);
        }
        self.ledger.record_theirs(&heard, points.iter().any(Point::contests_deal), goal);
        let winds_up = reading.clauses.last().is_some_and(|last| {
            last.plainly(Act::Closing) || last.is(Act::Closing) && self.ledger.deal.is_made()
        }) && !reading.any(&[Act::Question, Act::Verify]);
        let left = || self.scene(goal).before_goodbye().filter(|_| winds_up);
        let mut points = points.into_iter();
        Ok((points.next().or_else(left).ok_or(silence)?, points.next()))
    }

    /// Why a turn that raises no point gets no hint.
    fn silence(&self, heard: &Heard, goal: &Goal) -> Silence {
        let mut verdicts = heard.offers.iter().map(|value| self.ledger.suits(value, &goal.agenda));
        if verdicts.clone().any(|suits| suits == Some(false)) {
            Silence::AlreadyHinted
        } else if !heard.offers.is_empty()
            && heard.is_formal()
            && verdicts.all(|it| it == Some(true))
        {
            Silence::Matches
        } else if heard.reading.is_small_talk() {
            Silence::SmallTalk
        } else if heard.reading.form == Form::Unfinished {
            Silence::Unfinished
        } else {
            Silence::NothingToAdd
        }
    }
}
