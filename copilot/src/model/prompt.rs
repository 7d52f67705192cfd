//! What a model is shown of the call.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::advice::{Speaker, clip};
use crate::advisor::Advisor;
use crate::english::{self, Text, report, show};
use crate::facts::{Fact, Privacy};
use crate::reading::Cue;
use crate::value::Value;

const PROMPT_TURNS: usize = 20;
/// Keeps a monologue from slowing the model past its deadline.
const MAX_TURN_CHARS: usize = 600;
/// A shorter value would blank out ordinary words.
const SHORTEST_MASKED: usize = 3;
const WITHHELD: &str = "[withheld]";

/// The two messages of a chat completion.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelPrompt {
    pub system: String,
    pub user: String,
}

impl Advisor {
    /// The goal, the ledger and the latest turns, as data. Sensitive facts appear by label only.
    pub fn model_prompt(&self) -> ModelPrompt {
        let ledger = &self.state.ledger;
        let shown = |value: &Value| show::value(value, self.goal.aims.style.dated());
        let fact = |fact: &Fact| {
            let value = if fact.privacy == Privacy::Open { &fact.value } else { WITHHELD };
            json!({ "label": fact.label, "value": value })
        };
        let turn = |index: usize| json!({ "speaker": self.turns[index].speaker, "said": self.shareable_turn(index) });
        let offers = ledger.theirs.values().map(|offer| shown(&offer.value));
        let data = json!({
            "goal": self.goal.aims.shareable,
            "today": self.goal.today,
            "facts": self.facts.iter().map(fact).collect::<Vec<_>>(),
            "wants": self.checklist(),
            "their_offer": offers.collect::<Vec<_>>(),
            "they_refused": ledger.refused.iter().map(shown).collect::<Vec<_>>(),
            "deal_made": ledger.deal.is_made(),
            "turns": self.recent().map(turn).collect::<Vec<_>>(),
        });
        ModelPrompt { system: report::MODEL_INSTRUCTIONS.to_owned(), user: data.to_string() }
    }

    pub(super) fn recent(&self) -> Range<usize> {
        self.turns.len().saturating_sub(PROMPT_TURNS)..self.turns.len()
    }

    /// A turn without the sensitive facts that were said aloud in it.
    pub(super) fn shareable_turn(&self, index: usize) -> String {
        if let Some(fact) = self.fact_given(index) {
            return format!("[{}]", fact.label);
        }
        let turn = &self.turns[index];
        let mut said = clip(&turn.text, MAX_TURN_CHARS);
        let mentions = self.read(&Text::new(&said), turn.speaker).mentions;
        for mention in mentions.iter().rev().filter(|mention| self.is_sensitive(&mention.value)) {
            said.replace_range(mention.bytes.clone(), WITHHELD);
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
        self.facts.iter().filter(|fact| fact.privacy != Privacy::Open)
    }

    /// The sensitive fact that the turn before `index` asked the user for.
    fn fact_given(&self, index: usize) -> Option<&Fact> {
        let [question, answer] = self.turns[..=index].last_chunk()?;
        if question.speaker == Speaker::You || answer.speaker == Speaker::Them {
            return None;
        }
        let asked = self.read(&Text::new(&question.text), Speaker::Them);
        let is_question = asked.asks() || asked.has(Cue::Ask) || asked.is_terse();
        self.sensitive_facts().find(|fact| {
            is_question && asked.clauses.iter().any(|clause| fact.relevance(clause) > 0)
        })
    }

    /// Whether a spoken number or date is one of the sensitive facts.
    fn is_sensitive(&self, heard: &Value) -> bool {
        self.sensitive_facts().any(|fact| match heard {
            Value::Code(code) => {
                let own = english::spoken_digits(&fact.value);
                own.contains(code) || own.len() >= SHORTEST_MASKED && code.contains(&own)
            }
            Value::Day(day) if day.month.is_some() => {
                let own = self.read(&Text::new(&fact.value), Speaker::You).mentions;
                own.iter().any(|mention| match &mention.value {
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
