//! What a turn puts on the table, given all that went before.

use std::collections::BTreeMap;

use ghost_language::agenda::{Agenda, Aspect, Purpose};
use ghost_language::point::Working;
use ghost_language::reading::{Act, Certainty, Clause, Effect, Mention, Reading, Role, Topic};
use ghost_language::value::{Kind, Money, Unit, Value, any_allows};

use super::{Ledger, Move, Stage};

/// The acts that put terms forward, rather than mention them.
pub(super) const ARRANGING: [Act; 6] =
    [Act::Offer, Act::ReadBack, Act::Done, Act::Accept, Act::Condition, Act::Retract];

/// A turn of theirs, read against the ledger.
pub(crate) struct Heard<'a> {
    pub reading: &'a Reading,
    pub turn: usize,
    /// The value put forward for each kind.
    pub offers: Vec<Value>,
    /// How the price among them was arrived at.
    pub working: Working,
    pub refuses: bool,
    /// It answers the user about something other than the main thing.
    pub is_aside: bool,
    /// It offers a reason to stay, on a call to cancel.
    pub is_retention: bool,
    pub is_fraud: bool,
}

impl Heard<'_> {
    pub fn price(&self) -> Option<Money> {
        self.offers.iter().find_map(Value::money)
    }

    /// Whether they read the terms back or call them done.
    pub fn is_formal(&self) -> bool {
        self.reading.any(&[Act::ReadBack, Act::Done])
    }

    /// What the words say of the main thing by name.
    pub fn on_main(&self, agenda: &Agenda) -> Option<Effect> {
        Some(self.reading.finding(agenda.find(Aspect::Main)?)?.effect)
    }
}

impl Ledger {
    pub fn interpret<'a>(&self, reading: &'a Reading, turn: usize, agenda: &Agenda) -> Heard<'a> {
        let main = agenda.find(Aspect::Main).and_then(|main| reading.finding(main));
        let is_aside =
            self.items.is_on_the_side(agenda) && main.is_none_or(|it| it.effect == Effect::Broken);
        let mut heard = Heard {
            reading,
            turn,
            offers: Vec::new(),
            working: Working::Said,
            refuses: self.is_refusal(reading, agenda),
            is_aside,
            is_retention: is_retention(reading, agenda),
            is_fraud: self.is_fraud(reading, agenda),
        };
        if !heard.is_retention
            && !heard.is_fraud
            && self.fraud.is_none()
            && !self.reference.goes_on(reading, turn)
        {
            let is_term = |clause: &Clause, it: &Mention| self.is_term(clause, it, &heard, agenda);
            let slots = self.choose(reading, is_term, |value| self.suits(value, agenda));
            let price = self.price(&heard, agenda);
            heard.offers = slots;
            if let Some((price, working)) = price {
                heard.offers.push(Value::Amount(price));
                heard.working = working;
            }
        }
        heard
    }

    /// The values that a refusal names, else the one that the user had just asked for.
    pub fn turned_down(&self, heard: &Heard) -> Vec<Value> {
        let named = heard.reading.with_role(Role::Refused).map(|mention| mention.value.clone());
        let is_term =
            |it: &Value| !matches!(it, Value::Count(_, Unit::Thing(_)) | Value::Unread(_));
        let is_at_issue =
            |it: &Value| self.table.contains_key(&it.kind()) || self.your_last.is_none();
        let named: Vec<_> = named.filter(|it| is_term(it) && is_at_issue(it)).collect();
        if !named.is_empty() {
            return named;
        }
        let was_booking = matches!(self.deal.stage, Stage::Accepted { .. });
        let refused = |kind: Kind| {
            let was_just_asked =
                self.your_last.as_ref().is_some_and(|last| last.kinds.contains(&kind));
            let value = &self.table.get(&kind)?.value;
            let is_kept = heard.offers.iter().any(|offer| offer.agrees(value) == Some(true));
            ((was_just_asked || was_booking && kind != Kind::Amount) && !is_kept)
                .then(|| value.clone())
        };
        [Kind::Amount, Kind::Time, Kind::Day].into_iter().find_map(refused).into_iter().collect()
    }

    /// The terms that a turn of the user's asks for.
    pub(super) fn your_terms(&self, reading: &Reading, agenda: &Agenda) -> Vec<Value> {
        let gives_details = self.their_last.as_ref().is_some_and(|last| last.any(&[Act::Verify]));
        let recalls = self.their_last.as_ref().is_some_and(|it| it.asks.contains(&Topic::History));
        let is_wanted = |clause: &Clause, mention: &Mention| {
            let wants = clause.any(&[Act::Request, Act::Accept, Act::Condition, Act::Question])
                && (!clause.is(Act::Inform) || self.deal.stage != Stage::Open);
            let is_repeat = self.deal.is_made() && !clause.any(&[Act::Request, Act::Decline]);
            let is_answer =
                self.their_last.as_ref().is_some_and(|last| last.asks_about(&mention.value.kind()));
            let is_term = match mention.role {
                Role::Term => true,
                Role::Aside | Role::Side | Role::Due => {
                    is_answer
                        || any_allows(&agenda.wishes, &mention.value) == Some(true)
                        || self.was_an_option(&mention.value)
                }
                _ => false,
            };
            let is_new = !gives_details && !self.table.contains_key(&mention.value.kind());
            let is_given = wants
                || is_answer
                || is_new
                || clause.is(Act::Decline)
                || self.was_an_option(&mention.value);
            let is_old = agenda.is_old(&mention.value);
            // A date in an address or a message is a detail, and changes no term.
            let is_detail = recalls
                || gives_details && any_allows(&agenda.wishes, &mention.value) == Some(false);
            is_term
                && is_given
                && !(is_repeat || is_old || is_detail)
                && self.is_tracked(&mention.value, agenda)
        };
        let mut terms = self.choose(reading, is_wanted, |_| None);
        // In a haggle, and when putting them right, any sum that the user names is their figure.
        let corrects = self.deal.stage == Stage::Disputed
            || self.deal.stage == Stage::Agreed
                && self.their_last.as_ref().is_some_and(|last| {
                    last.any(&[Act::Done]) && last.kinds.contains(&Kind::Amount)
                })
                && !reading.any(&[Act::Accept, Act::Question, Act::Closing]);
        let is_bid = |clause: &Clause, mention: &Mention| match mention.role {
            Role::Term => {
                clause.any(&[Act::Request, Act::Accept, Act::Condition])
                    || agenda.is_market()
                    || corrects
            }
            _ => {
                corrects
                    || agenda.is_market()
                        && mention.value.money().is_some_and(|it| {
                            agenda.is_past_limit(it) == Some(false) && self.their_price().is_some()
                        })
            }
        };
        let bids = reading
            .clauses
            .iter()
            .flat_map(|clause| clause.mentions.iter().filter(move |it| is_bid(clause, it)));
        let bids: Vec<_> = bids.filter_map(|mention| mention.value.money()).collect();
        // "150 is a lot, how about 120": their figure is only being quoted.
        let is_own = |bid: &&Money| self.their_price().is_none_or(|it| it.cents != bid.cents);
        let bid = bids.iter().rfind(is_own).or(bids.last());
        terms
            .extend(bid.filter(|_| agenda.purpose != Purpose::Cancel).map(|&it| Value::Amount(it)));
        terms
    }

    /// One day, time or count of each kind: one that suits, if any does, and the most exact.
    fn choose(
        &self,
        reading: &Reading,
        is_term: impl Fn(&Clause, &Mention) -> bool,
        suits: impl Fn(&Value) -> Option<bool>,
    ) -> Vec<Value> {
        let mut by_kind: BTreeMap<Kind, Vec<(usize, &Clause, &Value)>> = BTreeMap::new();
        for (place, clause) in reading.clauses.iter().enumerate() {
            for mention in clause.mentions.iter().filter(|it| is_term(clause, it)) {
                by_kind.entry(mention.value.kind()).or_default().push((
                    place,
                    clause,
                    &mention.value,
                ));
            }
        }
        let best = |found: Vec<(usize, &Clause, &Value)>| {
            let best = found.into_iter().min_by_key(|&(place, clause, value)| {
                let rank = suits(value).map_or(2, |suits| usize::from(!suits));
                (!clause.any(&ARRANGING), !value.is_precise(), rank, std::cmp::Reverse(place))
            });
            best.map(|(.., value)| value.clone())
        };
        by_kind.into_values().filter_map(best).collect()
    }

    /// Whether the deal has a place for a day, a time or a count like this.
    fn is_tracked(&self, value: &Value, agenda: &Agenda) -> bool {
        let is_wished = any_allows(&agenda.wishes, value) == Some(true);
        let is_about_money = matches!(agenda.purpose, Purpose::Refund | Purpose::LowerBill);
        let is_return = !is_wished && any_allows(&agenda.endings, value) == Some(true);
        match value.kind() {
            kind @ (Kind::Day | Kind::Time) => !is_return && (!is_about_money || agenda.has(&kind)),
            Kind::Count(Unit::People | Unit::Nights) if agenda.is_booking() => true,
            kind @ Kind::Count(_) => agenda.has(&kind),
            Kind::Amount | Kind::Percent | Kind::Code => false,
        }
    }

    /// Whether they propose this day, time or count for the deal.
    fn is_term(&self, clause: &Clause, mention: &Mention, heard: &Heard, agenda: &Agenda) -> bool {
        let (value, kind) = (&mention.value, mention.value.kind());
        let is_arranged = clause.any(&ARRANGING);
        let is_set = self.table.get(&kind).is_some_and(|entry| entry.value.is_precise());
        let is_settled =
            is_set && (self.deal.is_made() || self.theirs.get(&kind).is_some_and(|it| it.settled));
        let is_old =
            agenda.is_old(value) && !clause.is(Act::Offer) && agenda.purpose != Purpose::Cancel;
        let is_elsewhere =
            clause.any(&[Act::Upsell, Act::Vague, Act::Task, Act::Logged, Act::Stonewall])
                || agenda.purpose == Purpose::Cancel
                    && clause.any(&[Act::Offer, Act::Question])
                    && !clause.is(Act::Fee);
        let is_awaited = self.unanswered().is_some_and(|last| last.asks_about(&kind));
        let is_echo = self.unanswered().is_some_and(|last| last.names(value)) && !heard.refuses;
        // Asked for one day, they name another as all there is.
        let is_instead = self.unanswered().is_some_and(|last| last.kinds.contains(&kind))
            && mention.is_sole
            && !is_settled;
        let is_proposed = match mention.role {
            Role::Refused => false,
            _ if is_echo => true,
            Role::Aside | Role::Side if is_instead => true,
            Role::Term => {
                is_arranged || !is_settled && (!heard.is_aside || clause.is(Act::Refusal))
            }
            // "I can deliver in three days" is a due date and the offer too.
            Role::Due => clause.is(Act::Offer) && !is_settled,
            Role::Aside | Role::Side | Role::Past | Role::Ending => {
                !is_set
                    && is_awaited
                    && heard.reading.mentions().filter(|it| it.value.kind() == kind).count() == 1
                    && !heard.is_aside
                    && agenda.seeks_deal()
                    && !(mention.role == Role::Past && agenda.moves_something)
                    || mention.role == Role::Ending && agenda.purpose == Purpose::Cancel
            }
            _ => false,
        };
        is_proposed && self.is_tracked(value, agenda) && !is_old && !is_elsewhere
    }

    /// Most negatives are only information: a no to "is there parking?" refuses nothing.
    fn is_refusal(&self, reading: &Reading, agenda: &Agenda) -> bool {
        let certainty = reading.certainty(Act::Refusal).max(reading.certainty(Act::Stonewall));
        let is_enquiry = self.unanswered().is_some_and(Move::is_enquiry);
        let is_awaited = matches!(self.deal.stage, Stage::Accepted { answered: false, .. });
        let is_good_news =
            reading.certainty(Act::Done).max(reading.certainty(Act::Waiver)) > certainty;
        let is_on_table = |it: &Mention| {
            self.table.values().any(|entry| entry.value.agrees(&it.value) == Some(true))
        };
        let is_wanted =
            |it: &Mention| is_on_table(it) || any_allows(&agenda.wishes, &it.value) == Some(true);
        let names_wanted = reading.with_role(Role::Refused).any(is_wanted);
        let was_asked = self.unanswered().is_some() || is_awaited;
        // "I can't usually, but I've reversed it."
        let main = agenda.find(Aspect::Main).and_then(|main| reading.finding(main));
        let is_relented = reading.last(&[Act::Done])
            > reading.last(&[Act::Refusal, Act::Stonewall])
            && main.is_some_and(|finding| finding.effect == Effect::Met);
        match certainty {
            _ if is_good_news || is_relented => false,
            // Once it is settled, nothing is refused that the user has not asked for since.
            _ if self.deal.is_made() && self.unanswered().is_none() => false,
            Some(Certainty::Sure) => true,
            Some(Certainty::Likely) => {
                names_wanted || was_asked && !(self.deal.is_made() && is_enquiry)
            }
            Some(Certainty::Possible) => names_wanted && reading.certainty(Act::Done).is_none(),
            None => false,
        }
    }

    /// On a call that the user made for a purpose, it takes a sure sign to warn.
    fn is_fraud(&self, reading: &Reading, agenda: &Agenda) -> bool {
        let is_suspect = self.suspicions > 0 && agenda.purpose == Purpose::Other;
        match reading.certainty(Act::Risky) {
            Some(Certainty::Sure) => true,
            Some(Certainty::Likely) => {
                agenda.is_unsought || is_suspect || self.suspicions > 1 || self.fraud.is_some()
            }
            Some(Certainty::Possible) => self.fraud.is_some() || agenda.is_unsought && is_suspect,
            None => false,
        }
    }
}

impl Move {
    fn asks_about(&self, kind: &Kind) -> bool {
        self.asks.contains(&Topic::Term(kind.clone()))
    }

    pub(super) fn names(&self, value: &Value) -> bool {
        self.options.iter().any(|option| option.agrees(value) == Some(true))
    }

    pub fn asks_price(&self) -> bool {
        self.asks_about(&Kind::Amount)
    }
}

fn is_retention(reading: &Reading, agenda: &Agenda) -> bool {
    let is_cheaper = |clause: &Clause| {
        let is_price = |it: &Mention| {
            it.value.money().is_some_and(|sum| sum.per.is_some()) || it.role == Role::Discount
        };
        let may = |act| clause.acts.contains_key(&act);
        may(Act::Offer)
            && (clause.mentions.iter().any(is_price) || may(Act::Upsell) && !may(Act::Fee))
    };
    agenda.purpose == Purpose::Cancel
        && (reading.has(Act::Upsell) || reading.clauses.iter().any(is_cheaper))
        && !reading.has(Act::Done)
}
