//! Every sum of money that was named: what it is for, and what came of it.

use ghost_language::reading::{Act, Clause, Mention, Reading, Role};
use ghost_language::value::Money;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deal::Reply;
use super::{Heard, Move};

/// More than anyone would read in their notes. Past it, the oldest mere mention makes room.
const MAX_SUMS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FigureStatus {
    Agreed,
    Offered,
    Declined,
    Mentioned,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Sums(pub Vec<Sum>);

#[derive(Debug, Clone)]
pub(crate) struct Sum {
    pub money: Money,
    pub label: String,
    pub role: Role,
    pub status: FigureStatus,
    /// Where it was first named for this thing, and where last.
    pub turn: usize,
    last_turn: usize,
    pub is_yours: bool,
}

impl Sums {
    pub fn latest(&self) -> Option<Money> {
        self.0.last().map(|sum| sum.money)
    }

    /// Whether they have named this charge before.
    pub fn has_charge(&self, money: Money) -> bool {
        self.0
            .iter()
            .any(|sum| sum.role == Role::Extra && !sum.is_yours && sum.money.cents == money.cents)
    }

    pub(super) fn hear_theirs(&mut self, heard: &Heard) {
        for clause in &heard.reading.clauses {
            if clause.is(Act::Waiver) && clause.mentions.iter().all(|it| it.value.money().is_none())
            {
                let standing =
                    |sum: &&mut Sum| sum.role == Role::Extra && sum.status != FigureStatus::Agreed;
                self.0.iter_mut().rfind(standing).into_iter().for_each(Sum::waive);
            }
            for mention in &clause.mentions {
                let status =
                    if heard.is_fraud { FigureStatus::Mentioned } else { status(clause, mention) };
                self.add(mention, status, heard.turn, false);
            }
        }
    }

    pub(super) fn hear_yours(
        &mut self,
        reading: &Reading,
        reply: Reply,
        turn: usize,
        theirs: Option<&Move>,
    ) {
        let status = match reply {
            Reply::Yes => Some(FigureStatus::Agreed),
            Reply::No | Reply::Counter | Reply::TakenBack => Some(FigureStatus::Declined),
            _ => None,
        };
        let is_before_them = |sum: &&mut Sum| {
            sum.status == FigureStatus::Offered && theirs.is_some_and(|it| it.turn == sum.last_turn)
        };
        for sum in self.0.iter_mut().filter(is_before_them) {
            sum.status = status.unwrap_or(sum.status);
        }
        for mention in reading.mentions().filter(|it| it.role != Role::Aside) {
            self.add(mention, FigureStatus::Mentioned, turn, true);
        }
    }

    fn add(&mut self, mention: &Mention, status: FigureStatus, turn: usize, is_yours: bool) {
        let (Some(money), Some(label)) = (mention.value.money(), mention.label.clone()) else {
            return;
        };
        let new = Sum { money, label, role: mention.role, status, turn, last_turn: turn, is_yours };
        let is_same =
            |old: &&mut Sum| old.money.cents == money.cents && old.money.comparable(money);
        match self.0.iter_mut().rfind(is_same) {
            Some(_) if is_yours => {}
            Some(old) if mention.role == Role::Waived => old.waive(),
            // Their word for a sum is better than the user's, and a term better than a mention.
            Some(old) if old.is_yours => *old = new,
            Some(old) if old.status == FigureStatus::Mentioned && status != old.status => {
                self.0.push(new)
            }
            Some(old) => {
                old.last_turn = turn;
                if status != FigureStatus::Mentioned && old.status != FigureStatus::Agreed {
                    old.status = status;
                }
            }
            None => self.0.push(new),
        }
        if self.0.len() > MAX_SUMS {
            let least = self.0.iter().position(|sum| sum.status == FigureStatus::Mentioned);
            self.0.remove(least.unwrap_or(0));
        }
    }
}

impl Sum {
    fn waive(&mut self) {
        (self.role, self.status) = (Role::Waived, FigureStatus::Declined);
    }
}

fn status(clause: &Clause, mention: &Mention) -> FigureStatus {
    match mention.role {
        Role::Refused | Role::Waived => FigureStatus::Declined,
        Role::Past | Role::Aside => FigureStatus::Mentioned,
        Role::Term | Role::Extra | Role::Discount => FigureStatus::Offered,
        _ if clause.any(&[Act::Offer, Act::Upsell, Act::Fee]) => FigureStatus::Offered,
        _ => FigureStatus::Mentioned,
    }
}
