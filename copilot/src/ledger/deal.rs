//! Whether there is a deal.

use super::{Heard, Ledger, Request, Table};
use crate::goal::Aims;
use crate::reading::{Cue, Reading};
use crate::value::{Kind, Value, Wish};

/// A longer turn that starts with "okay" is only taking its turn.
const MAX_WORDS_IN_A_PLAIN_YES: usize = 8;

#[derive(Debug, Clone, Default)]
pub(crate) struct Deal {
    pub stage: Stage,
    /// The table as it stood when the deal was struck.
    pub terms: Table,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    Open,
    /// They have put terms forward; `formally` if they read them back or asked leave to book.
    Offered {
        formally: bool,
    },
    /// The user said yes. Once they have `answered` without objecting, it counts as a deal.
    Accepted {
        formally: bool,
        answered: bool,
    },
    Agreed,
    /// They call it done, on terms that the user has not taken.
    Disputed,
    Refused,
    Withdrawn,
}

impl Deal {
    pub fn is_made(&self) -> bool {
        matches!(self.stage, Stage::Agreed | Stage::Accepted { answered: true, .. })
    }
}

impl Ledger {
    /// `is_new` says that they named a value other than the one on the table.
    pub(super) fn advance_on_theirs(
        &mut self,
        heard: &Heard,
        is_new: bool,
        contested: bool,
        aims: &Aims,
    ) {
        let reading = heard.reading;
        let stage = self.deal.stage;
        let haggles = self.is_haggle(aims);
        let names_price = heard.offers.iter().any(|value| value.kind() == Kind::Amount);
        let names_terms =
            heard.offers.iter().any(|value| matches!(value.kind(), Kind::Day | Kind::Time))
                || names_price;
        let is_awaited = matches!(stage, Stage::Accepted { .. });
        let describes_old = reading.mentions.len() > heard.offers.len()
            && heard.offers.is_empty()
            && stage == Stage::Open
            && !haggles
            && !aims.existing.is_empty()
            && aims.is_booking();
        let confirms = reading.clauses.iter().any(|clause| {
            clause.cues.has(Cue::Confirmed) && clause.is_statement() && !clause.cues.has(Cue::Past)
        }) && (is_awaited
            || !reading.has(Cue::ReadBack)
            || !reading.asks() && matches!(stage, Stage::Agreed)
            || self.reference.as_ref().is_some_and(|entry| entry.turn == heard.turn))
            && self.your_last.is_some()
            && !describes_old
            && !(haggles
                && self.is_price_open(aims)
                && (aims.is_market()
                    || is_new
                    || names_price
                        && self.your_price().is_none()
                        && aims.is_past_limit_of(&heard.offers)));

        self.deal.stage = if heard.refuses && (stage != Stage::Agreed || reading.has(Cue::Failure))
        {
            if names_terms {
                Stage::Offered { formally: reading.has(Cue::ReadBack) || reading.asks() }
            } else {
                Stage::Refused
            }
        } else if contested && (confirms || self.deal.is_made()) {
            Stage::Disputed
        } else if confirms && stage != Stage::Withdrawn
            || haggles && self.takes_your_price(heard, is_new)
        {
            return self.strike();
        } else if stage == Stage::Agreed && !(haggles && names_price && is_new) {
            // A price is often told only once the booking is made.
            let is_addition = |kind: &Kind, terms: &Table| {
                *kind == Kind::Amount
                    || !terms.get(kind).is_some_and(|entry| entry.value.is_precise())
            };
            for kind in heard.offers.iter().map(Value::kind) {
                if let Some(entry) =
                    self.table.get(&kind).filter(|_| is_addition(&kind, &self.deal.terms))
                {
                    self.deal.terms.insert(kind, entry.clone());
                }
            }
            stage
        } else if reading.has(Cue::Withdraw) && haggles {
            Stage::Refused
        } else if reading.has(Cue::ReadBack) && (!is_awaited || is_new || reading.asks()) {
            Stage::Offered { formally: true }
        } else if let Stage::Accepted { formally, answered } = stage
            && !is_new
        {
            let reopens = reading.any(&[Cue::AskTime, Cue::AskDay, Cue::AskWhen]) && !haggles;
            let acknowledges = !reading.has(Cue::Wait)
                && (formally || reading.any(&[Cue::Accept, Cue::Yes, Cue::Commit]));
            if reopens {
                Stage::Open
            } else {
                Stage::Accepted { formally, answered: answered || acknowledges }
            }
        } else if names_terms {
            Stage::Offered { formally: false }
        } else {
            stage
        };
        if matches!(self.deal.stage, Stage::Accepted { .. } | Stage::Disputed) {
            self.deal.terms = self.table.clone();
        }
    }

    /// `counters` says that the user named a value other than the one on the table.
    pub(super) fn advance_on_yours(
        &mut self,
        reading: &Reading,
        turn: usize,
        proposals: &[Value],
        counters: bool,
        aims: &Aims,
    ) {
        let stage = self.deal.stage;
        let haggles = self.is_haggle(aims);
        let names_price = proposals.iter().any(|value| value.kind() == Kind::Amount);
        let is_fresh = self.their_last.as_ref().is_some_and(|last| {
            last.turn + 2 >= turn
                && (!last.kinds.is_empty() || last.cues.any(&[Cue::ReadBack, Cue::Confirmed]))
                && last.expects.is_none()
        });
        let objects = objects(reading) || counters && (names_price || !haggles);
        let commits = reading.states(Cue::Commit);
        let echoes = haggles
            && names_price
            && !counters
            && reading.any(&[Cue::Offer, Cue::Yes])
            && self.their_price().is_some()
            && self.table.get(&Kind::Amount).is_some_and(|entry| {
                Some(entry.value.money().map(|money| money.cents))
                    == Some(self.their_price().map(|money| money.cents))
            });
        let is_beyond =
            self.their_price().and_then(|price| aims.is_past_limit(price)) == Some(true);
        let says_yes = reading.clauses.first().is_some_and(|clause| clause.cues.has(Cue::Yes))
            && match stage {
                Stage::Offered { formally: true } if !haggles => true,
                _ => is_plain_yes(reading) && !is_beyond,
            };
        let accepts = !objects
            && (commits || echoes || is_fresh && (reading.states(Cue::Accept) || says_yes));

        self.deal.stage = match stage {
            _ if reading.has(Cue::Withdraw) && !commits && !counters => Stage::Withdrawn,
            Stage::Agreed if haggles && names_price && counters => Stage::Open,
            Stage::Agreed => stage,
            Stage::Disputed if accepts || !objects && reading.has(Cue::Pleasantry) => {
                return self.strike();
            }
            Stage::Disputed => stage,
            _ if accepts && haggles && self.their_price().is_some() => {
                self.restore_their_price();
                return self.strike();
            }
            Stage::Offered { formally } if accepts && !self.table.is_empty() => {
                self.settle(turn);
                Stage::Accepted { formally: formally || commits, answered: false }
            }
            Stage::Offered { .. } | Stage::Accepted { answered: false, .. } if objects => {
                Stage::Open
            }
            Stage::Accepted { .. } if counters || reading.has(Cue::Defer) => Stage::Open,
            Stage::Refused | Stage::Withdrawn if !proposals.is_empty() => Stage::Open,
            _ => stage,
        };
    }

    /// Whether they take the price that the user named last.
    fn takes_your_price(&self, heard: &Heard, is_new: bool) -> bool {
        let reading = heard.reading;
        let Some((yours, entry)) = self.your_price().zip(self.table.get(&Kind::Amount)) else {
            return false;
        };
        let is_on_table = entry.value.money().is_some_and(|money| money.cents == yours.cents);
        let is_fresh =
            self.unanswered(heard.turn).is_some_and(|last| last.kinds.contains(&Kind::Amount));
        let echoes = entry.turn == heard.turn
            && (!reading.asks() || reading.any(&[Cue::Offer, Cue::Yes, Cue::Accept]));
        let says_yes = reading.clauses.first().is_some_and(|clause| clause.cues.has(Cue::Yes))
            && is_plain_yes(reading);
        let agrees = reading.states(Cue::Commit)
            || echoes
            || is_fresh && (reading.states(Cue::Accept) || says_yes);
        is_on_table
            && agrees
            && !(is_new && entry.turn == heard.turn && !echoes)
            && !objects(reading)
            && !reading.has(Cue::Wait)
    }

    /// Whether the two sides have yet to meet on a figure.
    fn is_price_open(&self, aims: &Aims) -> bool {
        self.deal.stage != Stage::Agreed
            && (self.table.contains_key(&Kind::Amount) || aims.is_market())
            && !(aims.is_market()
                && self.table.contains_key(&Kind::Amount)
                && self.your_last.as_ref().is_some_and(|last| {
                    last.cues.any(&[Cue::Yes, Cue::Accept]) || last.kinds.contains(&Kind::Amount)
                }))
    }

    /// After the user's counter was turned down, "fine, I'll take it" means their figure.
    fn restore_their_price(&mut self) {
        if let Some(offer) =
            self.theirs.get(&Kind::Amount).filter(|_| !self.table.contains_key(&Kind::Amount))
        {
            self.table.insert(
                Kind::Amount,
                super::Entry { value: offer.value.clone(), turn: offer.turn },
            );
        }
    }

    /// What they offered is now what the user wants.
    fn settle(&mut self, turn: usize) {
        for (kind, entry) in &self.table {
            let Some(offer) = self
                .theirs
                .get_mut(kind)
                .filter(|offer| offer.value.agrees(&entry.value) == Some(true))
            else {
                continue;
            };
            (offer.settled, offer.reopened) = (true, false);
            self.yours.insert(
                kind.clone(),
                Request { wishes: vec![Wish::exactly(entry.value.clone())], turn },
            );
        }
        self.deal.terms = self.table.clone();
    }

    fn strike(&mut self) {
        for (kind, entry) in &self.table {
            let offer = super::Offer {
                value: entry.value.clone(),
                turn: entry.turn,
                settled: true,
                reopened: false,
            };
            self.theirs.insert(kind.clone(), offer);
        }
        self.deal = Deal { stage: Stage::Agreed, terms: self.table.clone() };
    }
}

impl Aims {
    fn is_past_limit_of(&self, offers: &[Value]) -> bool {
        offers.iter().filter_map(Value::money).any(|money| self.is_past_limit(money) == Some(true))
    }
}

fn is_plain_yes(reading: &Reading) -> bool {
    reading.word_count <= MAX_WORDS_IN_A_PLAIN_YES && !reading.asks() && !reading.has(Cue::Wait)
}

/// Whether the turn pushes back. The last word counts: "it's steep, but I'll take it" does not.
fn objects(reading: &Reading) -> bool {
    let against = [Cue::Decline, Cue::Refusal, Cue::Defer, Cue::Withdraw];
    let last = |cues: &[Cue]| {
        reading.clauses.iter().rposition(|clause| clause.cues.any(cues) && !clause.question)
    };
    let opens_with_no = reading.clauses.first().is_some_and(|clause| clause.cues.has(Cue::No));
    let assent = last(&[Cue::Commit, Cue::Accept]);
    last(&against).is_some_and(|objection| Some(objection) >= assent)
        || opens_with_no && assent.is_none()
}
