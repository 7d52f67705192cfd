//! Whether there is a deal: the main thing granted by them, on terms that the user accepted.
//!
//! No one word makes a deal. Each step needs the step before it, so that an "okay" after a
//! refusal, or a "you're all set" after nothing, leaves things as they were. One misread turn can
//! still take a wrong step, so the drift of the whole talk must bear the steps out.

mod subject;
mod theirs;
mod yours;

use ghost_language::agenda::Agenda;

pub(super) use self::yours::Reply;
use super::{Entry, Ledger, Offer, Table};

/// What is left of a turn's leaning after each further turn.
const FADING: f32 = 0.88;
/// Below this drift the talk is that of people with no deal, and above the other, with one.
const AGAINST: f32 = -15.0;
const FOR: f32 = 30.0;

#[derive(Debug, Clone, Default)]
pub(crate) struct Deal {
    pub stage: Stage,
    /// The table as it stood when the deal was struck.
    pub terms: Table,
    /// They have said no or put it off, so it takes plainer words to show a change of heart.
    pub was_resisted: bool,
    /// They said that something was done, which may have been the main thing.
    was_called_done: bool,
    /// Since the last no, nothing has shown that what they put forward is the main thing.
    may_be_other: bool,
    /// The user's latest request was not for the main thing, or they did something else.
    is_sidetracked: bool,
    /// It rests on their one word, with no terms accepted and the thing not named.
    is_bare: bool,
    /// Since it was made they have refused something, or brought up a charge.
    is_shaken: bool,
    /// The leanings of the turns so far, the latest counting most.
    drift: f32,
    /// The turns of the user's and of theirs that last moved it.
    pub turns: [Option<usize>; 2],
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    Open,
    /// They have put terms forward; `formally` if they read them back.
    Offered {
        formally: bool,
    },
    /// The user said yes. Once they have `answered` in kind, it is a deal.
    Accepted {
        firmly: bool,
        answered: bool,
    },
    /// The user's yes hangs on something that they have yet to grant.
    Conditional,
    Agreed,
    /// They call it done, on terms that the user has not taken.
    Disputed,
    /// It was agreed, and either side may have taken it back.
    Doubtful,
    Refused,
    /// They only noted it, passed it on or offered to ring back.
    Deferred,
    /// They offer something in its place; `taken` if the user said yes.
    Diverted {
        taken: bool,
    },
    Withdrawn,
}

impl Deal {
    pub fn is_made(&self) -> bool {
        matches!(self.stage, Stage::Agreed | Stage::Accepted { answered: true, .. })
    }

    /// Whether there may be a deal, of which a step was misread.
    pub fn is_possible(&self) -> bool {
        self.drift >= FOR || self.was_called_done
    }

    pub(super) fn lean(&mut self, leaning: i8) {
        self.drift = self.drift * FADING + f32::from(leaning);
    }
}

impl Ledger {
    /// Whether a call that ends here ends in a deal.
    pub fn has_deal(&self, agenda: &Agenda) -> bool {
        let deal = &self.deal;
        match deal.stage {
            _ if deal.may_be_other => false,
            _ if deal.is_made() => deal.drift >= AGAINST,
            Stage::Accepted { firmly: true, .. } => deal.drift >= FOR && !self.is_dear(agenda),
            _ => false,
        }
    }

    fn is_dear(&self, agenda: &Agenda) -> bool {
        self.their_price().and_then(|price| agenda.is_past_limit(price)) == Some(true)
    }

    fn move_to(&mut self, stage: Stage, side: usize, turn: usize) {
        if std::mem::replace(&mut self.deal.stage, stage) != stage {
            self.deal.turns[side] = Some(turn);
        }
        if matches!(stage, Stage::Accepted { .. } | Stage::Disputed | Stage::Agreed)
            && (side == 1 || stage != Stage::Agreed)
        {
            self.deal.terms = self.table.clone();
        }
        if stage == Stage::Agreed {
            for (kind, Entry { value, turn }) in self.deal.terms.clone() {
                let offer = Offer { value, turn, settled: true, reopened: false, declined: false };
                self.theirs.insert(kind, offer);
            }
        }
    }
}
