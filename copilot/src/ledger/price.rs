//! The price of the main thing, among all the sums in a turn of theirs.

use ghost_language::agenda::{Agenda, Purpose};
use ghost_language::point::Working;
use ghost_language::reading::{Act, Clause, Mention, Role};
use ghost_language::value::{Money, Per, Value};

use super::heard::ARRANGING;
use super::{Heard, Ledger, Move};

/// A sum this many times smaller than the price is for something else.
const SIDE_RATIO: i64 = 3;

impl Ledger {
    pub(super) fn price(&self, heard: &Heard, agenda: &Agenda) -> Option<(Money, Working)> {
        let sums = heard.reading.clauses.iter().flat_map(|clause| {
            let mentions = clause.mentions.iter().filter(|mention| mention.item.is_none());
            mentions.filter_map(move |mention| Some((clause, mention, mention.value.money()?)))
        });
        let mut sums: Vec<_> = sums.collect();
        // Beside "$62", the 300 of "the 300 plan" is no price.
        if let Some(marked) =
            sums.iter().filter(|it| it.2.currency.is_some()).map(|it| it.2.cents).max()
        {
            sums.retain(|it| it.2.currency.is_some() || it.2.cents < SIDE_RATIO * marked);
        }
        // Nor is the 4K of a television that is worth a few hundred.
        if let Some(scale) = agenda.price.scale().filter(|_| agenda.is_market()) {
            sums.retain(|it| it.2.currency.is_some() || it.2.cents / SIDE_RATIO < 2 * scale.cents);
        }
        let is_price = |(clause, mention, sum): &&(&Clause, &Mention, Money)| {
            self.is_price(*sum, clause, mention, sums.len() == 1, heard, agenda)
        };
        let prices: Vec<_> = sums.iter().filter(is_price).map(|&(_, it, sum)| (it, sum)).collect();
        let added: Vec<_> = sums
            .iter()
            .filter(|it| matches!(it.1.role, Role::Term | Role::Part | Role::Extra))
            .collect();
        let prices = match added.split_last() {
            // "$75 plus $139, so $214."
            Some((last, rest))
                if rest.len() > 1
                    && rest.iter().map(|it| it.2.cents).fold(0, i64::saturating_add)
                        == last.2.cents =>
            {
                vec![(last.1, last.2)]
            }
            // "The room is $200 and the shuttle is $15": no piece of a price is larger than it.
            _ if !prices.is_empty() => {
                let larger = added.iter().filter(|it| {
                    it.1.role == Role::Part
                        && prices
                            .iter()
                            .all(|price| price.1.cents < it.2.cents && price.1.per == it.2.per)
                });
                larger.map(|it| (it.1, it.2)).chain(prices.iter().copied()).collect()
            }
            _ => prices,
        };
        let Some((mention, price)) = self.best(&prices, agenda) else {
            let parts = sums.iter().filter(|(_, it, _)| it.role == Role::Part).map(|it| it.2);
            return total(parts.collect()).or_else(|| self.discounted(heard, agenda));
        };
        // A limit on each month's payment is no limit on their sum.
        let is_rate =
            agenda.price.scale().is_some_and(|it| it.per.is_some_and(|per| per != Per::Total));
        Some(match mention.instalments.filter(|_| !is_rate) {
            Some(count) => {
                let cents = price.cents.saturating_mul(count.into());
                (Money { cents, per: None, ..price }, Working::Instalments(count, price))
            }
            None => (price, Working::Said),
        })
    }

    fn is_price(
        &self,
        sum: Money,
        clause: &Clause,
        mention: &Mention,
        is_alone: bool,
        heard: &Heard,
        agenda: &Agenda,
    ) -> bool {
        let is_arranged = clause.any(&ARRANGING);
        let was_asked = self.unanswered().is_some_and(Move::asks_price) && !heard.is_aside;
        let standing = self.their_price().filter(|price| price.comparable(sum));
        let is_small = standing.is_some_and(|price| SIDE_RATIO * sum.cents < price.cents);
        let is_refund = agenda.purpose == Purpose::Refund;
        let is_current = agenda.price.current.is_some_and(|now| now.cents == sum.cents);
        let is_owed_back =
            clause.is(Act::Promise) && (standing.is_some() || self.deal.is_made()) && !is_refund;
        let is_extra_offer = is_owed_back
            || (clause.is(Act::Upsell)
                || standing.is_some() && clause.acts.contains_key(&Act::Upsell) && is_small)
                && agenda.purpose != Purpose::LowerBill
                && !agenda.is_market();
        let is_taken = self.theirs.get(&mention.value.kind()).is_some_and(|offer| offer.settled);
        let is_more =
            agenda.price.target.is_some_and(|asked| sum.cents > asked.cents.saturating_mul(3) / 2);
        let is_first = self.their_price().is_none();
        match mention.role {
            _ if is_extra_offer || clause.any(&[Act::Vague, Act::Stonewall]) => false,
            Role::Refused => false,
            // "Return the modem, or it's $150."
            _ if clause.acts.contains_key(&Act::Task) && clause.acts.contains_key(&Act::Fee) => {
                false
            }
            // Nobody offers more than was asked for: it is what was charged.
            _ if is_refund && is_more && !clause.any(&[Act::Done, Act::Promise]) => false,
            // Once a price is taken, a much smaller sum is for something else, even in the same breath.
            _ if is_taken
                && standing.is_some_and(|price| 10 * sum.cents < 7 * price.cents)
                && !agenda.price.receiving =>
            {
                false
            }
            _ if self.unanswered().is_some_and(|last| last.names(&mention.value))
                && (!is_refund && !is_current || heard.is_formal() && self.deal.is_made())
                && !heard.refuses =>
            {
                true
            }
            // Between two people and a thing for sale, a sum near the price is a new one.
            Role::Side | Role::Extra | Role::Part | Role::Aside
                if agenda.is_market() && is_alone && standing.is_some() =>
            {
                !is_small
            }
            // Beside a sum to be paid in, any other figure is a balance.
            Role::Term if agenda.has(&mention.value.kind()) => is_arranged,
            Role::Term if is_refund => is_arranged || clause.any(&[Act::Promise, Act::Waiver]),
            Role::Term if agenda.purpose == Purpose::LowerBill => {
                is_arranged || !is_current && !heard.is_aside
            }
            Role::Term if is_first => {
                let is_about_money =
                    was_asked || agenda.price.scale().is_some() || agenda.purpose != Purpose::Other;
                is_arranged
                    || !heard.is_aside && is_about_money
                    || agenda.is_enquiry
                    || agenda.is_booking()
            }
            Role::Term if agenda.is_market() => !is_small,
            Role::Term => {
                (!is_small || self.is_haggle(agenda))
                    && (is_arranged
                        || was_asked && agenda.is_booking()
                        || !heard.is_aside && !self.deal.is_made())
            }
            Role::Extra if is_refund => clause.is(Act::Done),
            Role::Discount | Role::Waived => {
                is_refund && clause.any(&[Act::Offer, Act::Done, Act::Waiver, Act::Promise])
            }
            // Asked for something cheaper, they name a rate like the one in the goal.
            Role::Aside | Role::Side
                if is_alone
                    && !is_first
                    && !self.deal.is_made()
                    && clause.acts.contains_key(&Act::Offer)
                    && agenda.price.scale().is_some_and(|scale| {
                        sum.per.is_some() && sum.per == scale.per && 2 * sum.cents > scale.cents
                    }) =>
            {
                true
            }
            // The one sum that answers "how much?" is the price, however it is put.
            Role::Later | Role::Due | Role::Ending | Role::Reference | Role::Notice => false,
            _ => {
                is_alone
                    && is_first
                    && !is_refund
                    && (was_asked
                        || agenda.is_booking()
                            && mention.role != Role::Extra
                            && (agenda.is_past_limit(sum) == Some(true)
                                || mention.role != Role::Past
                                    && !heard.is_aside
                                    && !self.deal.is_made()))
            }
        }
    }

    /// Of several prices: the total, else the last word in a haggle, else the option that suits.
    fn best<'a>(
        &self,
        prices: &[(&'a Mention, Money)],
        agenda: &Agenda,
    ) -> Option<(&'a Mention, Money)> {
        let largest = prices.iter().map(|(_, price)| price.cents).max()?;
        // "I've credited $35, so it is now $60": the one that the user was after.
        let is_target = |sum: &Money| agenda.price.target.is_some_and(|it| it.cents == sum.cents);
        if let Some(last) = prices.last().filter(|(_, sum)| is_target(sum)) {
            return Some(*last);
        }
        let has_rate = agenda.price.scale().is_some_and(|scale| scale.per.is_some());
        let is_main = |(_, price): &&(&Mention, Money)| {
            SIDE_RATIO * price.cents >= largest || price.per.is_some() && has_rate
        };
        let ranked =
            prices.iter().filter(is_main).enumerate().min_by_key(|&(place, (_, price))| {
                let is_yours = self.your_price().is_some_and(|own| own.cents == price.cents);
                let is_past = agenda.is_past_limit(*price) == Some(true);
                let is_total = price.per == Some(Per::Total) && !has_rate;
                match self.is_haggle(agenda) {
                    true => (false, is_yours, usize::MAX - place),
                    false => (!is_total, is_past && agenda.is_booking(), usize::MAX - place),
                }
            });
        ranked.map(|(_, price)| *price)
    }

    /// "I can take ten percent off" names no price, and makes one.
    fn discounted(&self, heard: &Heard, agenda: &Agenda) -> Option<(Money, Working)> {
        let base =
            self.their_price().or(agenda.price.current).filter(|_| !agenda.price.receiving)?;
        let offered = heard.reading.clauses.iter().filter(|clause| clause.any(&ARRANGING));
        let off =
            offered.flat_map(|clause| &clause.mentions).find(|it| it.role == Role::Discount)?;
        let cents = base.cents - share(base, &off.value)?;
        (cents > 0 && !self.deal.is_made())
            .then(|| (Money { cents, ..base }, Working::Less(off.value.clone())))
    }
}

/// The cents that a sum or a percentage adds to a price, or takes off it.
pub(crate) fn share(price: Money, change: &Value) -> Option<i64> {
    match change {
        Value::Amount(sum) => {
            (sum.per.is_none() == price.per.is_none() && sum.comparable(price)).then_some(sum.cents)
        }
        Value::Percent(hundredths) => {
            Some(price.cents.saturating_mul((*hundredths).into()) / 10_000)
        }
        _ => None,
    }
}

fn total(parts: Vec<Money>) -> Option<(Money, Working)> {
    let (first, _) = parts.split_first().filter(|(_, rest)| !rest.is_empty())?;
    let is_alike = parts.iter().all(|part| part.comparable(*first) && part.per == first.per);
    let cents = parts.iter().fold(0_i64, |sum, part| sum.saturating_add(part.cents));
    let currency = parts.iter().find_map(|part| part.currency);
    is_alike.then_some((Money { cents, currency, ..*first }, Working::Sum(parts.clone())))
}
