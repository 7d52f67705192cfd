//! The terms of the main thing, and where each was said.

use std::collections::BTreeMap;

use ghost_language::advice::clip;
use ghost_language::english::show;
use ghost_language::value::{Kind, Unit, Value};

use super::{Evidence, Terms};
use crate::Advisor;
use crate::ledger::{Entry, Offer, Stage, Table};

/// Enough to check a term against, without copying a speech into the summary.
const MAX_QUOTE_CHARS: usize = 300;

impl Advisor {
    /// The terms so far.
    pub fn terms(&self) -> Terms {
        self.sourced_terms(&self.standing_terms()).0
    }

    pub(super) fn standing_terms(&self) -> Table {
        let ledger = &self.state.ledger;
        // A slot that the user turned down is their last offer only if it replaced one refused.
        let is_passed_over = |kind: &Kind, offer: &Offer| {
            let is_replacement = ledger.refused.iter().any(|it| it.kind().is_like(kind));
            offer.declined && *kind != Kind::Amount && !is_replacement
        };
        let offers = ledger.theirs.iter().filter(|(kind, offer)| {
            !ledger.is_refused(&offer.value) && !is_passed_over(kind, offer)
        });
        let entry = |offer: &Offer| Entry { value: offer.value.clone(), turn: offer.turn };
        match ledger.deal.stage {
            _ if ledger.fraud.is_some() => Table::new(),
            _ if ledger.deal.is_made() || ledger.has_deal(&self.goal.agenda) => {
                ledger.deal.terms.clone()
            }
            Stage::Disputed => ledger.deal.terms.clone(),
            _ => offers.map(|(kind, offer)| (kind.clone(), entry(offer))).collect(),
        }
    }

    pub(super) fn sourced_terms(&self, table: &Table) -> (Terms, BTreeMap<String, Evidence>) {
        let ledger = &self.state.ledger;
        let reference = ledger.reference.entry.iter().filter(|_| ledger.fraud.is_none());
        let (mut terms, mut evidence) = (Terms::default(), BTreeMap::new());
        for Entry { value, turn } in table.values().chain(reference) {
            if let Some(name) = terms.set(value) {
                evidence.insert(name.to_owned(), self.evidence(*turn));
            }
        }
        if let Some((name, turn)) = ledger.contact.as_ref().filter(|_| ledger.fraud.is_none()) {
            terms.contact = Some(name.clone());
            evidence.insert("contact".to_owned(), self.evidence(*turn));
        }
        (terms, evidence)
    }

    pub(crate) fn evidence(&self, place: usize) -> Evidence {
        let turn = &self.turns[self.index_at(place)];
        Evidence { quote: self.quote(place), speaker: turn.speaker, t: turn.t }
    }

    pub(crate) fn quote(&self, place: usize) -> String {
        clip(&self.sentence(place), MAX_QUOTE_CHARS)
    }
}

impl Terms {
    /// Returns the name of the term that the value is, if it is one.
    pub(crate) fn set(&mut self, value: &Value) -> Option<&'static str> {
        Some(match value {
            Value::Amount(money) => {
                self.amount = Some(money.units());
                self.currency = money.currency.map(|currency| currency.code().to_owned());
                "amount"
            }
            // "Next week" is no date.
            Value::Day(day) if day.is_single() => {
                self.date = Some(day.date.map_or_else(|| day.spoken.clone(), |it| it.to_string()));
                "date"
            }
            // A window such as "8 to 12" is kept by its start; "the morning" is no time.
            Value::Time(clock) if clock.from == clock.to || !show::is_part_of_day(*clock) => {
                self.time = Some(format!("{:02}:{:02}", clock.from / 60, clock.from % 60));
                "time"
            }
            Value::Count(count, Unit::People) => {
                self.party_size = Some(*count);
                "party_size"
            }
            Value::Code(code) => {
                self.reference = Some(code.clone());
                "reference"
            }
            // It stays null, and is quoted.
            Value::Unread(Kind::Amount) => "amount",
            Value::Unread(Kind::Day) => "date",
            Value::Unread(Kind::Time) => "time",
            Value::Unread(Kind::Code) => "reference",
            _ => return None,
        })
    }
}
