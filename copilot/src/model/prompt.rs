//! What a model is shown of the call.

use std::ops::Range;

use ghost_language::advice::clip;
use ghost_language::english::{suggestion, values_in};
use ghost_language::facts::{Fact, Privacy};
use ghost_language::reading::{Act, Form, Speaker, Topic};
use ghost_language::value::Value;
use ghost_policy::Redactor;
use serde_json::json;

use super::{ModelPrompt, Question};
use crate::Advisor;

const PROMPT_TURNS: usize = 20;
/// The first turn shown moves on by this many at a time, so that most prompts begin like the last.
const WINDOW_STEP: usize = 10;
/// A turn of theirs, and the user's just before it.
const MAX_TURNS_READ: usize = 3;
/// "Okay, thanks" is not worth a request.
const MAX_IDLE_WORDS: usize = 3;
/// Two minutes of one person talking.
const MAX_TURN_CHARS: usize = 2000;
/// A shorter value would blank out ordinary words.
const SHORTEST_MASKED: usize = 3;
const WITHHELD: &str = "[withheld]";

impl Advisor {
    /// The question about the latest turn.
    pub fn model_prompt(&self) -> ModelPrompt {
        let latest = self.turns.len().checked_sub(1);
        self.prompt(latest.map_or(Question::Agenda, Question::Turn), &Redactor::default())
    }

    /// The goal and the turns, as data. Sensitive facts appear by label only.
    pub(crate) fn prompt(&self, question: Question, redactor: &Redactor) -> ModelPrompt {
        // Its numerals are not English alone, as those of the grammar are.
        let mut redactor = redactor.clone();
        let is_numeric = |fact: &&Fact| fact.value.contains(|c: char| c.is_ascii_digit());
        for fact in self.sensitive_facts().filter(is_numeric) {
            redactor.withhold_as(&fact.label, &fact.value);
        }
        let mut data = json!({ "goal": redactor.scrub(&self.goal.agenda.shareable) });
        let shown = match question {
            Question::Agenda => return ModelPrompt { question, user: data.to_string() },
            Question::Turn(turn) => window(turn),
            Question::Summary => 0..self.turns.len(),
        };
        let fact = |fact: &Fact| {
            let value = if fact.privacy == Privacy::Open { &fact.value } else { WITHHELD };
            json!({ "label": redactor.scrub(&fact.label), "value": redactor.scrub(value) })
        };
        let turn = |index: usize| {
            let said = redactor.scrub(&self.shareable_turn(index));
            json!({ "turn": index, "speaker": self.turns[index].speaker, "said": said })
        };
        let is_live = |&index: &usize| self.reading(index).is_none_or(|it| it.form != Form::Hold);
        data["today"] = json!(self.goal.today.map(|it| it.strftime("%A %F").to_string()));
        let is_news = |fact: &&Fact| !self.goal.agenda.shareable.contains(&fact.value);
        data["facts"] = self.goal.facts.iter().filter(is_news).map(fact).collect();
        data["turns"] = shown.filter(is_live).map(turn).collect();
        if let Question::Turn(turn) = question {
            data["read"] = self.to_read(turn).collect();
        }
        ModelPrompt { question, user: data.to_string() }
    }

    pub(crate) fn is_worth_reading(&self, turn: usize) -> bool {
        self.reading(turn).is_some_and(|reading| {
            let is_idle = reading.is_small_talk()
                && reading.form != Form::Foreign
                && reading.certainty(Act::Closing).is_none()
                && self.turns[turn].text.split_whitespace().count() <= MAX_IDLE_WORDS;
            let is_recorded = matches!(reading.form, Form::Hold | Form::Menu(_) | Form::Voicemail);
            !(is_idle || is_recorded)
                && self.turns[turn].speaker != Speaker::You
                && self.is_quotable(turn)
        })
    }

    pub(crate) fn addresses_assistant(&self, turn: usize) -> bool {
        let is_order = |it: &crate::Turn| {
            it.speaker != Speaker::You && suggestion::addresses_assistant(&it.text)
        };
        self.turns.get(turn).is_some_and(is_order)
    }

    /// The turns that the question about `turn` asks to have read.
    pub(super) fn to_read(&self, turn: usize) -> impl Iterator<Item = usize> {
        let earlier = self.turns[..turn].iter().rev().take(MAX_TURNS_READ - 1);
        let yours = earlier.take_while(|it| it.speaker == Speaker::You).count();
        (turn - yours..=turn).filter(|&index| self.is_quotable(index))
    }

    /// Whether the goal or any turn is in a language that the embedded reader does not know.
    pub(super) fn is_foreign(&self) -> bool {
        let mut readings = (0..self.turns.len()).filter_map(|index| self.reading(index));
        crate::looks_foreign(self.goal.text()) || readings.any(|it| it.form == Form::Foreign)
    }

    /// A turn that is all withheld has nothing for a model to quote.
    fn is_quotable(&self, index: usize) -> bool {
        let said = self.shareable_turn(index);
        suggestion::locate(&said, &said, 0).is_some()
    }

    /// A turn without the sensitive facts that were said aloud in it.
    pub(super) fn shareable_turn(&self, index: usize) -> String {
        if let Some(fact) = self.fact_given(index) {
            return format!("[{}]", fact.label);
        }
        let turn = &self.turns[index];
        if let Some(fact) = self.sensitive_facts().find(|fact| fact.is_date_in(&turn.text)) {
            return format!("[{}]", fact.label);
        }
        let mut said = clip(&turn.text, MAX_TURN_CHARS);
        for (span, _) in values_in(&said).into_iter().rev().filter(|it| self.is_sensitive(&it.1)) {
            said.replace_range(span, WITHHELD);
        }
        for fact in self.sensitive_facts().filter(|fact| fact.value.len() >= SHORTEST_MASKED) {
            let (haystack, needle) = (said.to_ascii_lowercase(), fact.value.to_ascii_lowercase());
            for (start, _) in haystack.rmatch_indices(&needle) {
                said.replace_range(start..start + needle.len(), WITHHELD);
            }
        }
        said
    }

    fn sensitive_facts(&self) -> impl Iterator<Item = &Fact> {
        self.goal.facts.iter().filter(|fact| fact.privacy != Privacy::Open)
    }

    /// The sensitive fact that the turn before `index` asked the user for.
    fn fact_given(&self, index: usize) -> Option<&Fact> {
        let [question, answer] = self.turns[..=index].last_chunk()?;
        if question.speaker == Speaker::You || answer.speaker == Speaker::Them {
            return None;
        }
        let mut asked = self.reading(index - 1)?.asks.iter().filter_map(|topic| match topic {
            Topic::Fact(place) => self.goal.facts.get(*place),
            _ => None,
        });
        asked.find(|fact| fact.privacy != Privacy::Open)
    }

    /// Whether a spoken number or date is one of the sensitive facts.
    fn is_sensitive(&self, heard: &Value) -> bool {
        self.sensitive_facts().any(|fact| match heard {
            Value::Code(code) => {
                let own = fact.code();
                own.contains(code) || own.len() >= SHORTEST_MASKED && code.contains(&own)
            }
            Value::Day(day) if day.month.is_some() => {
                values_in(&fact.value).iter().any(|(_, own)| match own {
                    Value::Day(own) => {
                        (own.month, own.day_of_month) == (day.month, day.day_of_month)
                    }
                    _ => false,
                })
            }
            _ => false,
        })
    }
}

/// The turns shown with a question about `turn`.
pub(super) fn window(turn: usize) -> Range<usize> {
    (turn + 1).saturating_sub(PROMPT_TURNS) / WINDOW_STEP * WINDOW_STEP..turn + 1
}
