//! What a model is shown of the call.

use std::ops::Range;

use ghost_language::advice::clip;
use ghost_language::english::{report, show, values_in};
use ghost_language::facts::{Fact, Privacy};
use ghost_language::reading::{Speaker, Topic};
use ghost_language::value::Value;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Advisor;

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
        let shown = |value: &Value| show::value(value, self.goal.agenda.style.dated());
        let fact = |fact: &Fact| {
            let value = if fact.privacy == Privacy::Open { &fact.value } else { WITHHELD };
            json!({ "label": fact.label, "value": value })
        };
        let turn = |index: usize| json!({ "speaker": self.turns[index].speaker, "said": self.shareable_turn(index) });
        let offers = ledger.theirs.values().map(|offer| shown(&offer.value));
        let data = json!({
            "goal": self.goal.agenda.shareable,
            "today": self.goal.today,
            "facts": self.goal.facts.iter().map(fact).collect::<Vec<_>>(),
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
