//! Whether there is a deal.

use super::{Entry, Heard, Ledger, Offer, Request, Table};
use crate::goal::{Aims, Purpose};
use crate::reading::{Clause, Cue, Reading};
use crate::value::{Kind, Money, Value, Wish};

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
    /// The user put a read-back right, and they have yet to answer.
    Corrected,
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
        let (reading, stage) = (heard.reading, self.deal.stage);
        let haggles = self.is_haggle(aims);
        let confirms = self.confirms(heard, is_new, aims);
        // A booking can come down to its price too: "go on then, eighty".
        let concedes = reading.states(Cue::Accept) && heard.price().is_some();
        let has_terms = !heard.offers.is_empty();
        let reads_back = reading.has(Cue::ReadBack) && (has_terms || reading.asks());
        let is_welcome = |value: &Value| match value.money() {
            Some(price) => aims.is_past_limit(price) == Some(false) && !is_new,
            None => self.suits(value, aims) == Some(true),
        };
        self.deal.stage = match stage {
            _ if heard.refuses
                && (stage != Stage::Agreed || reading.any(&[Cue::Failure, Cue::Retry])) =>
            {
                match has_terms {
                    true => Stage::Offered { formally: reads_back || reading.asks() },
                    false => Stage::Refused,
                }
            }
            _ if contested && (confirms || self.deal.is_made()) => Stage::Disputed,
            _ if confirms
                || (haggles || concedes) && self.takes_your_price(heard, is_new, aims) =>
            {
                return self.strike();
            }
            Stage::Disputed
                if has_terms && !reading.asks() && heard.offers.iter().all(is_welcome) =>
            {
                return self.strike();
            }
            Stage::Corrected if !is_new && takes_correction(reading, has_terms) => {
                Stage::Accepted { formally: true, answered: true }
            }
            Stage::Agreed if !(haggles && is_new && heard.price().is_some()) => {
                return self.fill_in(heard);
            }
            _ if haggles && reading.has(Cue::Withdraw) => Stage::Refused,
            Stage::Accepted { .. }
                if !haggles
                    && reading.any(&[Cue::AskTime, Cue::AskDay, Cue::AskWhen, Cue::AskParty]) =>
            {
                Stage::Open
            }
            Stage::Accepted { formally, answered } if !(is_new || reads_back && reading.asks()) => {
                // A suggestion that the user liked is no booking if all that follows is a question.
                let winds_up = reading.has(Cue::Closing) || haggles && reading.has(Cue::Farewell);
                let moves_on = !reading.asks()
                    && !winds_up
                    && self.your_last.as_ref().is_some_and(|last| !last.asks);
                let goes_along = formally
                    || moves_on
                    || reading.any(&[Cue::Accept, Cue::Yes, Cue::Commit, Cue::Promise, Cue::Name]);
                Stage::Accepted {
                    formally,
                    answered: answered || goes_along && !reading.has(Cue::Wait),
                }
            }
            _ if reads_back || has_terms => {
                Stage::Offered { formally: reads_back || self.mirrors_request(heard, aims) }
            }
            _ => stage,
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
        let haggles = self.is_haggle(aims);
        let price = proposals.iter().find_map(Value::money);
        let counters = counters && (price.is_some() || !haggles);
        let is_priced = self
            .theirs
            .get(&Kind::Amount)
            .is_some_and(|offer| self.your_last.as_ref().is_none_or(|last| last.turn < offer.turn));
        // "Go ahead and cancel" turns down the offer that was meant to keep the user.
        let quits = reading.states(Cue::Quit) && is_priced;
        let rejects = objects(reading) || quits;
        let objects = rejects || counters;
        let turns_price_down = rejects
            && is_priced
            && proposals.is_empty()
            && (haggles || quits || aims.purpose == Purpose::Cancel);
        let is_too_dear = self.their_price().and_then(|it| aims.is_past_limit(it)) == Some(true);
        let is_choice = !haggles
            && !reading.asks()
            && !proposals.is_empty()
            && proposals.iter().all(|value| self.was_an_option(value));
        // "No thanks" after "anything else?" turns nothing down.
        let is_leaving = self.their_last.as_ref().is_some_and(|last| {
            last.cues.has(Cue::Closing) || last.kinds.is_empty() && !last.cues.has(Cue::ReadBack)
        });
        let was_accepted = !self.deal.terms.is_empty();
        let was_misread = self
            .their_last
            .as_ref()
            .is_some_and(|last| !last.kinds.is_empty() || last.cues.has(Cue::ReadBack));
        let corrects = was_misread
            && !haggles
            && !reading.asks()
            && (counters || rejects && reading.any(&[Cue::Correction, Cue::MustHave]));
        let accepts = !objects && (is_choice || self.accepts(reading, turn, price, aims));
        self.deal.stage = match self.deal.stage {
            _ if reading.has(Cue::Withdraw) && !accepts && proposals.is_empty() => Stage::Withdrawn,
            Stage::Agreed if haggles && counters => Stage::Open,
            Stage::Agreed if rejects && is_priced && is_too_dear && reading.has(Cue::Decline) => {
                Stage::Open
            }
            Stage::Disputed if accepts || !objects && reading.has(Cue::Pleasantry) => {
                return self.strike();
            }
            stage @ (Stage::Agreed | Stage::Disputed) => stage,
            _ if accepts && haggles && self.their_price().is_some() => {
                self.restore_their_price();
                if price.is_some() || reading.any(&[Cue::Commit, Cue::Accept, Cue::Collecting]) {
                    return self.strike();
                }
                // A bare "okay" may mean only that the price was heard, so it can be taken back.
                self.settle(turn);
                Stage::Accepted { formally: false, answered: aims.is_market() }
            }
            Stage::Offered { formally: true } | Stage::Accepted { .. } if corrects => {
                Stage::Corrected
            }
            Stage::Offered { .. } if corrects && was_accepted => Stage::Corrected,
            Stage::Offered { formally } if accepts && !self.table.is_empty() => {
                self.settle(turn);
                // "See you then" leaves them nothing to answer.
                let answered = reading.states(Cue::Confirmed) && !reading.has(Cue::Request);
                Stage::Accepted { formally: formally || reading.has(Cue::Commit), answered }
            }
            Stage::Offered { .. } | Stage::Corrected | Stage::Accepted { answered: false, .. }
                if objects =>
            {
                Stage::Open
            }
            Stage::Accepted { .. }
                if counters || reading.has(Cue::Defer) || objects && !is_leaving =>
            {
                Stage::Open
            }
            Stage::Refused | Stage::Withdrawn if !proposals.is_empty() || accepts => Stage::Open,
            stage => stage,
        };
        if turns_price_down && !self.deal.is_made() {
            self.table.remove(&Kind::Amount);
        }
    }

    /// Whether they call it done.
    fn confirms(&self, heard: &Heard, is_new: bool, aims: &Aims) -> bool {
        let (reading, stage) = (heard.reading, self.deal.stage);
        let says_so = |clause: &Clause| {
            clause.cues.has(Cue::Confirmed) && clause.is_statement() && !clause.cues.has(Cue::Past)
        };
        let gives_reference = self.reference.as_ref().is_some_and(|entry| entry.turn == heard.turn);
        let is_awaited = matches!(stage, Stage::Accepted { .. });
        // "Please confirm: you are booked for Friday" is still a question.
        let reads_back = |clause: &Clause| {
            clause.cues.has(Cue::ReadBack) && (clause.question || !clause.cues.has(Cue::Yes))
        };
        let is_asking = reading.clauses.iter().any(reads_back)
            && !is_awaited
            && !gives_reference
            && (reading.asks() || reading.has(Cue::Ask))
            // Nothing is booked while they have yet to learn when.
            || self.table.is_empty() && reading.any(&[Cue::AskDay, Cue::AskWhen, Cue::DayNoun]) && reading.asks();
        let restates_old = aims.moves_something
            && self.theirs.is_empty()
            && !reading.mentions.is_empty()
            && aims.is_booking();
        let is_price_open = self.is_haggle(aims)
            && stage != Stage::Agreed
            && match heard.price() {
                Some(price) => {
                    is_new && aims.is_market()
                        || aims.is_past_limit(price) == Some(true)
                            && (is_new || self.your_price().is_none())
                }
                None => match self.table.get(&Kind::Amount).and_then(|entry| entry.value.money()) {
                    Some(price) => {
                        aims.is_past_limit(price) == Some(true)
                            && self
                                .your_last
                                .as_ref()
                                .is_none_or(|last| !last.cues.any(&[Cue::Yes, Cue::Accept]))
                    }
                    None => aims.is_market() || self.their_price().is_some(),
                },
            };
        // The user's side may be unheard, so the goal's own terms show that it was asked for.
        let was_asked_for = self.your_last.is_some()
            || gives_reference
            || heard.offers.iter().any(|value| self.suits(value, aims) == Some(true));
        // After "not now", "see you soon" is only a goodbye.
        let is_parting = stage == Stage::Open
            && !reading.has(Cue::Deal)
            && heard.offers.is_empty()
            && self.your_last.as_ref().is_some_and(|last| last.cues.has(Cue::Defer));
        // A booking gets its number once it is made; a complaint gets one whatever comes of it.
        let is_new_booking = aims.is_booking() && !aims.moves_something && !self.table.is_empty();
        (reading.clauses.iter().any(says_so) || gives_reference && (is_awaited || is_new_booking))
            && was_asked_for
            && !is_parting
            && !(is_asking || restates_old || is_price_open || stage == Stage::Withdrawn)
    }

    /// Whether they take the price that the user named last.
    fn takes_your_price(&self, heard: &Heard, is_new: bool, aims: &Aims) -> bool {
        let reading = heard.reading;
        let on_table = self.table.get(&Kind::Amount).and_then(|entry| entry.value.money());
        let is_yours = self
            .your_price()
            .zip(on_table)
            .is_some_and(|(yours, table)| yours.cents == table.cents);
        let is_fresh =
            self.unanswered(heard.turn).is_some_and(|last| last.kinds.contains(&Kind::Amount));
        // A bare "150?" is disbelief.
        let echoes = heard.price().is_some()
            && (!reading.asks() || reading.any(&[Cue::Offer, Cue::Yes, Cue::Accept]));
        // With no other question open, going along with things is going along with the price.
        let is_only_matter =
            aims.is_market() && self.your_last.as_ref().is_some_and(|last| !last.asks);
        // A yes may be the answer to a question that came with the offer.
        let asked_more = self.your_last.as_ref().is_some_and(|last| last.cues.has(Cue::Enquiry));
        let nods =
            is_fresh && aims.is_market() && !asked_more && !reading.asks() && only_assents(reading);
        let goes_along =
            nods || reading.states(Cue::Accept) || aims.is_market() && reading.has(Cue::Confirmed);
        let assents = !is_new
            && (is_fresh && is_plain_yes(reading) || (is_fresh || is_only_matter) && goes_along);
        is_yours
            && (reading.states(Cue::Commit) || reading.has(Cue::Collecting) || echoes || assents)
            && !objects(reading)
            && !reading.has(Cue::Wait)
    }

    /// Whether the user takes what is on the table.
    fn accepts(&self, reading: &Reading, turn: usize, price: Option<Money>, aims: &Aims) -> bool {
        let haggles = self.is_haggle(aims);
        let is_fresh = self.their_last.as_ref().is_some_and(|last| {
            let has_terms =
                !last.kinds.is_empty() || last.cues.any(&[Cue::ReadBack, Cue::Confirmed]);
            last.turn + 2 >= turn && has_terms && last.expects.is_none()
        });
        let theirs = self.their_price();
        let echoes = haggles
            && price.zip(theirs).is_some_and(|(own, theirs)| own.cents == theirs.cents)
            && reading.any(&[Cue::Offer, Cue::Yes]);
        let is_beyond = theirs.and_then(|price| aims.is_past_limit(price)) == Some(true);
        let says_yes = match self.deal.stage {
            Stage::Offered { formally: true } if !haggles => {
                reading.clauses.first().is_some_and(|clause| {
                    clause.cues.any(&[Cue::Yes, Cue::Accept]) || self.lets_stand(clause)
                })
            }
            _ if aims.is_market() && !is_plain_yes(reading) => {
                let was_asked =
                    self.their_last.as_ref().is_some_and(|it| it.cues.has(Cue::Enquiry));
                only_assents(reading) && !was_asked && !reading.asks()
            }
            _ => is_plain_yes(reading) && !is_beyond,
        };
        let assents =
            reading.states(Cue::Accept) || says_yes || haggles && reading.has(Cue::Collecting);
        // Nobody arranges a handover while still haggling.
        let hands_over = aims.is_market()
            && self.your_price().is_some()
            && matches!(self.deal.stage, Stage::Offered { .. })
            && reading.any(&[Cue::Confirmed, Cue::Collecting]);
        reading.states(Cue::Commit) || echoes || is_fresh && assents || hands_over
    }

    /// People correct a read-back at once, so any other remark on one is a yes.
    fn lets_stand(&self, reply: &Clause) -> bool {
        let moves_on = [
            Cue::Request,
            Cue::Enquiry,
            Cue::Ask,
            Cue::Alternative,
            Cue::Wait,
            Cue::Moving,
            Cue::Correction,
            Cue::Farewell,
        ];
        self.their_last.as_ref().is_some_and(|last| !last.kinds.is_empty())
            && reply.is_statement()
            && !reply.cues.any(&moves_on)
            && reply.claims.iter().all(|claim| claim.holds)
    }

    /// Saying the user's own day and time back to them is a read-back, with or without the word.
    fn mirrors_request(&self, heard: &Heard, aims: &Aims) -> bool {
        let is_asked_for = |value: &&Value| {
            self.yours.contains_key(&value.kind()) && self.suits(value, aims) == Some(true)
        };
        heard.offers.iter().filter(is_asked_for).count() >= 2 && heard.price().is_none()
    }

    /// A price is often told only once the booking is made.
    fn fill_in(&mut self, heard: &Heard) {
        for kind in heard.offers.iter().map(Value::kind) {
            let is_set = self.deal.terms.get(&kind).is_some_and(|entry| entry.value.is_precise());
            if let Some(entry) = self.table.get(&kind).filter(|_| kind == Kind::Amount || !is_set) {
                self.deal.terms.insert(kind, entry.clone());
            }
        }
    }

    /// After the user's counter was turned down, "fine, I'll take it" means their figure.
    fn restore_their_price(&mut self) {
        if let Some(offer) =
            self.theirs.get(&Kind::Amount).filter(|_| !self.table.contains_key(&Kind::Amount))
        {
            self.table.insert(Kind::Amount, Entry { value: offer.value.clone(), turn: offer.turn });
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
            let offer = Offer {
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

/// "Sorry, Wednesday it is" closes the matter. Reading it all back again does not.
fn takes_correction(reading: &Reading, has_terms: bool) -> bool {
    (has_terms || reading.any(&[Cue::Yes, Cue::Apology, Cue::Correction, Cue::Pleasantry]))
        && !reading.asks()
        && !reading.any(&[Cue::ReadBack, Cue::Wait, Cue::Ask, Cue::Offer])
}

/// A "yes" or a "fine" with little else.
fn is_plain_yes(reading: &Reading) -> bool {
    reading.has(Cue::Yes)
        && reading.word_count <= MAX_WORDS_IN_A_PLAIN_YES
        && !reading.asks()
        && !reading.has(Cue::Wait)
}

/// "Oh, all right. Bring cash, I don't have change": a yes, however much follows.
pub(super) fn only_assents(reading: &Reading) -> bool {
    let is_assent = |clause: &Clause| {
        clause.cues.any(&[Cue::Yes, Cue::Accept])
            && clause.claims.len() <= 1
            && clause.is_statement()
    };
    let doubts =
        [Cue::Refusal, Cue::Decline, Cue::Withdraw, Cue::Defer, Cue::Wait, Cue::Firm, Cue::No];
    reading.clauses.iter().take(2).any(is_assent)
        && !reading.any(&doubts)
        && reading.mentions.iter().all(|mention| mention.value.kind() != Kind::Amount)
}

/// Whether the turn pushes back. The last word counts: "it's steep, but I'll take it" does not.
pub(super) fn objects(reading: &Reading) -> bool {
    let against = [Cue::Decline, Cue::Refusal, Cue::Defer, Cue::Withdraw];
    let last = |cues: &[Cue]| {
        reading.clauses.iter().rposition(|clause| clause.cues.any(cues) && !clause.question)
    };
    let opens_with_no = reading.clauses.first().is_some_and(|clause| clause.cues.has(Cue::No));
    last(&against).is_some_and(|objection| Some(objection) >= last(&[Cue::Commit, Cue::Accept]))
        || opens_with_no && !reading.has(Cue::Commit)
}
