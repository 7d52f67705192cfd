//! Hears a call, one turn at a time.

use std::collections::VecDeque;

use crate::advice::{Advice, HintKind, Silence, Speaker, Turn, Verdict, Want, WantStatus};
use crate::english::{self, Text, report, show, wording};
use crate::facts::{self, Fact, Facts, FactsError, MAX_FACTS};
use crate::goal::Goal;
use crate::ledger::Ledger;
use crate::line::{self, Sign};
use crate::reading::{Cue, Reading, Role};
use crate::reflex::{Memory, Point, Scene};
use crate::utterance;
use crate::value::{Kind, Value};

/// A second hearing of one of this many latest turns is cheap; an older one rereads the call.
const CHECKPOINTS: usize = 12;
/// A sentence is pieced together from at most this many utterances.
const MAX_FRAGMENTS: usize = 3;
/// The longest pause within a sentence, and a slow pace of speech to tell when a turn ended.
const MAX_PAUSE_S: f64 = 4.0;
const SECONDS_PER_WORD: f64 = 0.5;
/// A hint is stale this many turns on, whatever they held.
const MAX_TURNS_STANDING: usize = 5;

/// The copilot's understanding of one call. The same turns and notes always give the same hints.
pub struct Advisor {
    pub(crate) goal: Goal,
    pub(crate) facts: Vec<Fact>,
    pub(crate) turns: Vec<Turn>,
    pub(crate) state: State,
    /// The state before each of the latest turns.
    checkpoints: VecDeque<State>,
    notes: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct State {
    pub ledger: Ledger,
    memory: Memory,
    pub last_hint: Option<Advice>,
    /// The user's latest turn that said anything, and latest that pushed back or took a stand.
    last_reply: Option<usize>,
    last_stand: Option<usize>,
    /// Their latest turn that put new terms forward.
    last_offer: Option<usize>,
    /// The first turn of a sentence that may go on in the next.
    unfinished: Option<Fragment>,
}

#[derive(Debug, Clone, Copy)]
struct Fragment {
    first_turn: usize,
    /// It stopped on a number, so it goes on only if a number or a unit follows.
    on_number: bool,
}

impl Advisor {
    pub fn new(goal: Goal, facts: Facts) -> Self {
        let facts = goal.aims.facts.iter().cloned().chain(facts.0).collect();
        Self {
            goal,
            facts,
            turns: Vec::new(),
            state: State::default(),
            checkpoints: VecDeque::new(),
            notes: 0,
        }
    }

    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// Takes the next turn. Feed every one, holds and menus too: a turn's index is its position.
    pub fn hear(&mut self, turn: Turn) -> Verdict {
        self.turns.push(turn);
        self.step(self.turns.len() - 1)
    }

    /// False once a hint has been overtaken, or the user has dealt with it.
    pub fn still_stands(&self, advice: &Advice) -> bool {
        let Some(turn) = advice.turn else { return true };
        let state = &self.state;
        let since = |event: Option<usize>| event > Some(turn);
        let dealt_with = match advice.kind {
            HintKind::Fact | HintKind::Menu | HintKind::Model => since(state.last_reply),
            HintKind::BeforeGoodbye => {
                since(state.ledger.reference.as_ref().map(|entry| entry.turn))
            }
            _ => since(state.last_stand) || since(state.last_offer),
        };
        let is_overtaken = since(state.last_hint.as_ref().and_then(|hint| hint.turn));
        !dealt_with && !is_overtaken && self.turns.len().saturating_sub(turn) <= MAX_TURNS_STANDING
    }

    /// Replaces a turn with a better hearing of it.
    ///
    /// Returns advice to have it repeated only if the two disagree on a figure that matters.
    pub fn correct(&mut self, index: usize, text: String) -> Option<Advice> {
        let turn = self.turns.get_mut(index).filter(|turn| turn.text != text)?;
        let (speaker, first) = (turn.speaker, std::mem::replace(&mut turn.text, text));
        let first_kept = self.turns.len() - self.checkpoints.len();
        // A fragment is read with the turns before it, so their checkpoints must be there too.
        let restart =
            if index >= first_kept + MAX_FRAGMENTS || first_kept == 0 { index } else { 0 };
        let kept = restart.saturating_sub(first_kept);
        self.state =
            self.checkpoints.get(kept).filter(|_| restart > 0).cloned().unwrap_or_default();
        self.checkpoints.truncate(kept);
        let mut doubt = None;
        for at in restart..self.turns.len() {
            if at == index && speaker != Speaker::You {
                doubt = self.disagreement(&first, index);
            }
            self.step(at);
        }
        let is_recent = self.turns.len() - index <= MAX_TURNS_STANDING;
        doubt.filter(|_| is_recent).map(|point| self.word(&point, None, Some(index)))
    }

    /// Adds facts, wants or limits during the call. On an error nothing is added.
    pub fn note(&mut self, text: &str) -> Result<(), FactsError> {
        let lines: Vec<_> = facts::lines(text).collect();
        let parsed = Facts::parse(text)?.0;
        if parsed.is_empty() {
            return Err(FactsError::EmptyNote);
        }
        if let Some(&(line, _)) = lines.get(MAX_FACTS.saturating_sub(self.notes)) {
            return Err(FactsError::TooMany { line });
        }
        self.notes += lines.len();
        for ((_, line), fact) in lines.into_iter().zip(parsed) {
            let aims = english::read_goal(line, self.goal.today, Some(&self.goal.aims));
            let is_want = aims.sets_terms()
                && (fact.label.is_empty()
                    || fact.topic.is_none() && english::is_term_label(&fact.label)
                    || !aims.facts.is_empty());
            let new_facts = if is_want { aims.facts.clone() } else { vec![fact] };
            for fact in new_facts {
                self.facts.retain(|old| {
                    fact.label.is_empty() || !old.label.eq_ignore_ascii_case(&fact.label)
                });
                self.facts.push(fact);
            }
            if is_want {
                self.goal.aims.merge(aims);
            }
        }
        Ok(())
    }

    /// The most useful line for a user who asks for one.
    pub fn advise_now(&self) -> Advice {
        let standing = self.state.last_hint.clone().filter(|hint| self.still_stands(hint));
        let advice = standing.unwrap_or_else(|| self.word(&self.scene().next_step(), None, None));
        Advice { kind: HintKind::Requested, turn: None, ..advice }
    }

    /// One line for when a person, or a new person, comes on.
    pub fn recap(&self) -> Advice {
        let offers = self.state.ledger.theirs.values().map(|offer| &offer.value);
        let standing = show::values(offers, self.goal.aims.twenty_four_hour);
        let (text, cue) = report::recap(
            &self.goal.aims.shareable,
            Some(standing).filter(|terms| !terms.is_empty()),
        );
        Advice::new(HintKind::Recap, &text, cue, None)
    }

    /// What the goal asks for, and how each stands.
    pub fn checklist(&self) -> Vec<Want> {
        let (aims, ledger) = (&self.goal.aims, &self.state.ledger);
        let want = |label: String, verdict: Option<bool>| Want {
            label,
            status: verdict.map_or(WantStatus::Open, |met| {
                if met { WantStatus::Met } else { WantStatus::Conflict }
            }),
        };
        let mut kinds: Vec<_> = aims.wishes.iter().map(|wish| wish.value.kind()).collect();
        kinds.sort();
        kinds.dedup();
        let wishes = kinds.iter().map(|kind| {
            let wishes: Vec<_> = aims.wishes_of(kind).cloned().collect();
            let offered = ledger
                .theirs
                .get(kind)
                .and_then(|offer| crate::value::any_allows(&wishes, &offer.value));
            let is_refused = wishes.iter().all(|wish| ledger.is_refused(&wish.value));
            want(
                show::wishes(&wishes, aims.twenty_four_hour),
                if is_refused { Some(false) } else { offered },
            )
        });
        let is_affordable =
            ledger.their_price().and_then(|price| aims.is_past_limit(price)).map(|past| !past);
        let claims = || ledger.claims.iter().map(|(claim, _)| claim);
        wishes
            .chain(report::price_want(&aims.price).map(|label| want(label, is_affordable)))
            .chain(
                aims.conditions
                    .iter()
                    .map(|condition| want(condition.label.clone(), condition.verdict(claims()))),
            )
            .chain(aims.wants_reference.then(|| {
                want(report::REFERENCE_WANT.to_owned(), ledger.reference.as_ref().map(|_| true))
            }))
            .collect()
    }

    pub(crate) fn read(&self, text: &Text, speaker: Speaker) -> Reading {
        english::read(text, &self.state.ledger.context(&self.goal, speaker))
    }

    fn scene(&self) -> Scene<'_> {
        Scene {
            aims: &self.goal.aims,
            facts: &self.facts,
            ledger: &self.state.ledger,
            memory: &self.state.memory,
        }
    }

    fn word(&self, first: &Point, second: Option<&Point>, turn: Option<usize>) -> Advice {
        wording::advice(first, second, self.goal.aims.twenty_four_hour, turn)
    }

    fn step(&mut self, index: usize) -> Verdict {
        let first_turn = self.sentence_start(index);
        let said_before = self.state.last_hint.clone();
        if self.checkpoints.len() == CHECKPOINTS {
            self.checkpoints.pop_front();
        }
        self.checkpoints.push_back(self.state.clone());
        if first_turn < index {
            self.state =
                self.checkpoints[self.checkpoints.len() - 1 - (index - first_turn)].clone();
        }
        let (last, fragments) = (&self.turns[index], &self.turns[first_turn..index]);
        let fragments =
            fragments.iter().map(|turn| turn.text.trim_end_matches(['.', '…', ',', '-', ' ']));
        let source = fragments.chain([last.text.as_str()]).collect::<Vec<_>>().join(" ");
        let text = Text::new(&source);
        let goes_on = text.is_dangling() || text.ends_in_number();
        let verdict = self.judge(&text, self.turns[index].speaker, index);
        self.state.unfinished = (goes_on && index - first_turn + 1 < MAX_FRAGMENTS)
            .then_some(Fragment { first_turn, on_number: !text.is_dangling() });

        let Verdict::Hint(advice) = verdict else { return verdict };
        let repeats = said_before
            .as_ref()
            .is_some_and(|said| said.text == advice.text && said.turn >= self.state.last_reply);
        if repeats {
            self.state.last_hint = said_before;
            return Verdict::Silent(Silence::AlreadyHinted);
        }
        self.state.last_hint = Some(advice.clone());
        Verdict::Hint(advice)
    }

    /// The turn in which the sentence at `index` began.
    fn sentence_start(&self, index: usize) -> usize {
        let (Some(fragment), Some([previous, turn])) =
            (self.state.unfinished, self.turns[..=index].last_chunk())
        else {
            return index;
        };
        let lasted = previous.text.split_whitespace().count() as f64 * SECONDS_PER_WORD;
        let follows =
            previous.speaker == turn.speaker && turn.t - previous.t <= lasted + MAX_PAUSE_S;
        if follows && (!fragment.on_number || english::continues_number(&turn.text)) {
            fragment.first_turn
        } else {
            index
        }
    }

    fn judge(&mut self, text: &Text, labelled: Speaker, index: usize) -> Verdict {
        if utterance::is_foreign(text) {
            return Verdict::Silent(if labelled == Speaker::You {
                Silence::OwnSpeech
            } else {
                Silence::ForeignLanguage
            });
        }
        let speaker =
            if labelled == Speaker::Call { utterance::speaker_of(text) } else { Some(labelled) };
        if speaker != Some(Speaker::You) {
            match line::sign(text) {
                Some(Sign::Menu) => return self.in_menu(text, index),
                Some(Sign::Hold) => return Verdict::Silent(Silence::Hold),
                Some(Sign::Voicemail) => return Verdict::Silent(Silence::Voicemail),
                _ => {}
            }
        }
        let reading = self.read(text, speaker.unwrap_or(Speaker::Them));
        match speaker {
            Some(Speaker::You) => self.on_yours(&reading, index),
            Some(_) => self.on_theirs(&reading, index),
            None => self.on_unknown(&reading, index),
        }
    }

    fn in_menu(&mut self, text: &Text, index: usize) -> Verdict {
        let made = &self.state.memory.made;
        let best = line::best_option(english::menu_options(text), &self.goal.aims);
        let is_second_best = |option: &line::MenuOption| {
            option.is_operator
                && self
                    .state
                    .last_hint
                    .as_ref()
                    .is_some_and(|hint| hint.kind == HintKind::Menu && self.still_stands(hint))
        };
        let Some(point) = best
            .filter(|option| !is_second_best(option))
            .map(Point::Press)
            .filter(|point| !made.contains(point))
        else {
            return Verdict::Silent(Silence::Menu);
        };
        self.state.memory.note(&point);
        Verdict::Hint(self.word(&point, None, Some(index)))
    }

    fn on_yours(&mut self, reading: &Reading, index: usize) -> Verdict {
        self.state.ledger.record_yours(reading, index, &self.goal.aims);
        if !reading.is_small_talk() || reading.any(&[Cue::No, Cue::Commit]) {
            self.state.last_reply = Some(index);
        }
        let pushes = reading.any(&[
            Cue::Decline,
            Cue::No,
            Cue::Request,
            Cue::Refusal,
            Cue::Withdraw,
            Cue::Offer,
        ]);
        if !reading.has(Cue::Wait) && (pushes || reading.asks() || !reading.mentions.is_empty()) {
            self.state.last_stand = Some(index);
        }
        Verdict::Silent(Silence::OwnSpeech)
    }

    fn on_theirs(&mut self, reading: &Reading, index: usize) -> Verdict {
        let heard = self.state.ledger.interpret(reading, index, &self.goal.aims);
        let points = self.scene().react(&heard);
        let ledger = &self.state.ledger;
        let aims = &self.goal.aims;
        let suits = |value: &Value| {
            value.money().map_or(ledger.suits(value, aims), |price| {
                aims.is_past_limit(price).map(|past| !past)
            })
        };
        let silence = if heard.offers.iter().any(|value| suits(value) == Some(false)) {
            Silence::AlreadyHinted
        } else if reading.is_small_talk() {
            Silence::SmallTalk
        } else if reading.dangling && !reading.has(Cue::Question) {
            Silence::Unfinished
        } else if !heard.offers.is_empty()
            && heard.offers.iter().all(|value| suits(value) == Some(true))
            && reading.any(&[Cue::ReadBack, Cue::Confirmed])
        {
            Silence::Matches
        } else {
            Silence::NothingToAdd
        };
        let is_new = |value: &Value| {
            ledger
                .theirs
                .get(&value.kind())
                .is_some_and(|offer| offer.value.agrees(value) == Some(false))
        };
        if heard.offers.iter().any(is_new) {
            self.state.last_offer = Some(index);
        }
        let contested = points
            .iter()
            .any(|point| matches!(point.kind(), HintKind::Changed | HintKind::Conflict));
        self.state.ledger.record_theirs(&heard, contested, &self.goal.aims);
        let Some(first) = points.first() else { return Verdict::Silent(silence) };
        self.state.memory.note(first);
        Verdict::Hint(self.word(first, points.get(1), Some(index)))
    }

    /// With one microphone and no telling words: the user would not refuse their own goal, ask for
    /// their own details or name a price past their limit, and only the user asks for the goal.
    fn on_unknown(&mut self, reading: &Reading, index: usize) -> Verdict {
        let (ledger, aims) = (&self.state.ledger, &self.goal.aims);
        let heard = ledger.interpret(reading, index, aims);
        let is_theirs = |point: &Point| match point {
            Point::Asked { .. } => true,
            Point::PastLimit { price, .. } | Point::Changed { now: Value::Amount(price), .. } => {
                ledger.their_price().is_none_or(|theirs| theirs.cents != price.cents)
                    && !reading.has(Cue::Decline)
            }
            Point::Refused { what, .. } => reading.with_role(Role::Refused).any(|mention| {
                what.contains(&mention.value) && ledger.suits(&mention.value, aims) == Some(true)
            }),
            Point::Conflict { only, .. } => *only || heard.refuses,
            _ => false,
        };
        if self.scene().react(&heard).first().is_some_and(is_theirs)
            || reading.any(&[Cue::Confirmed, Cue::Reference, Cue::Closing])
                && !reading.has(Cue::Request)
        {
            return self.on_theirs(reading, index);
        }
        let answers = ledger.their_last.as_ref().is_some_and(|last| last.turn + 1 == index);
        if answers {
            self.on_yours(reading, index);
        }
        Verdict::Silent(if reading.is_small_talk() {
            Silence::SmallTalk
        } else {
            Silence::UnknownSpeaker
        })
    }

    /// A figure that matters on which an earlier hearing of turn `index` differs from the present one.
    fn disagreement(&self, earlier: &str, index: usize) -> Option<Point> {
        let aims = &self.goal.aims;
        let figures = |source: &str| {
            let mentions = self.read(&Text::new(source), Speaker::Them).mentions.into_iter();
            mentions
                .filter(|mention| mention.role != Role::Aside)
                .map(|mention| mention.value)
                .collect::<Vec<_>>()
        };
        let matters = |kind: Kind| {
            matches!(kind, Kind::Code | Kind::Amount)
                || aims.has(&kind)
                || aims.is_booking() && matches!(kind, Kind::Day | Kind::Time)
        };
        let (old, new) = (figures(earlier), figures(&self.turns[index].text));
        let is_lost = |value: &&Value, from: &[Value]| {
            from.iter().all(|other| other.agrees(value) != Some(true))
        };
        new.iter().filter(|value| matters(value.kind()) && is_lost(value, &old)).find_map(
            |second| {
                let first = old
                    .iter()
                    .find(|first| first.agrees(second) == Some(false) && is_lost(first, &new))?;
                Some(Point::ReadBack { first: first.clone(), second: second.clone() })
            },
        )
    }
}
