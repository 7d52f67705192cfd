//! The path of one turn: pieced together, attributed, read, recorded and answered.

use super::{Advisor, CHECKPOINTS};
use crate::advice::{HintKind, Silence, Speaker, Verdict};
use crate::english::{self, Text};
use crate::line::{self, Sign};
use crate::reading::{Cue, Reading, Role};
use crate::reflex::Point;
use crate::utterance;
use crate::value::Value;

/// A sentence is pieced together from at most this many utterances.
pub(super) const MAX_FRAGMENTS: usize = 3;
/// The longest pause within a sentence, and a slow pace of speech to tell when a turn ended.
const MAX_PAUSE_S: f64 = 4.0;
const SECONDS_PER_WORD: f64 = 0.5;
/// A brisk pace, to tell that a turn was over before another began.
const BRISK_SECONDS_PER_WORD: f64 = 0.3;

#[derive(Debug, Clone, Copy)]
pub(super) struct Fragment {
    first_turn: usize,
    /// It stopped on a number, so it goes on only if a number or a unit follows.
    on_number: bool,
}

impl Advisor {
    pub(super) fn step(&mut self, index: usize) -> Verdict {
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
            Some(Speaker::You) if self.is_overtaken(&reading, index) => {
                Verdict::Silent(Silence::OwnSpeech)
            }
            Some(Speaker::You) => self.on_yours(&reading, index),
            Some(_) => self.on_theirs(&reading, index),
            None => self.on_unknown(&reading, index),
        }
    }

    /// Under load the user's words can arrive after terms that were said later. They are no reply.
    fn is_overtaken(&self, reading: &Reading, index: usize) -> bool {
        let ended = self.turns[index].t + reading.word_count as f64 * BRISK_SECONDS_PER_WORD;
        let theirs = self.state.ledger.their_last.as_ref();
        theirs.is_some_and(|last| !last.kinds.is_empty() && self.turns[last.turn].t > ended)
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
        self.state.unanswered = None;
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
        let contested = points.iter().any(Point::contests_deal);
        self.state.ledger.record_theirs(&heard, contested, &self.goal.aims);
        let Some(first) = points.first() else { return Verdict::Silent(silence) };
        if self.state.unanswered.as_ref().is_some_and(|earlier| first.repeats(earlier)) {
            return Verdict::Silent(Silence::AlreadyHinted);
        }
        self.state.unanswered = Some(first.clone());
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
}
