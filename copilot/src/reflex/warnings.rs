//! Fees, refusals, pressure and vague promises.

use ghost_language::agenda::{Aspect, ItemKind, Purpose};
use ghost_language::reading::{Act, Certainty, Clause, Effect, Finding, Mention, Role};
use ghost_language::value::{Kind, Value};

use super::{Point, Scene};
use crate::ledger::{Heard, ItemStatus, Move};

impl Scene<'_> {
    pub(super) fn fee(&self, heard: &Heard) -> Option<Point> {
        let reading = heard.reading;
        let is_barred = self.agenda.find(Aspect::Charges).is_some();
        let is_charge = |mention: &Mention| matches!(mention.role, Role::Extra | Role::Later);
        // To someone who means to pay nothing, any price is a charge.
        let is_free = is_barred
            && self.agenda.price.scale().is_none()
            && matches!(self.agenda.purpose, Purpose::Other | Purpose::Repair | Purpose::Track);
        let is_cost =
            |it: &Mention| it.value.money().is_some() && matches!(it.role, Role::Term | Role::Side);
        let charges = |clause: &&Clause| {
            let has_charge = clause.mentions.iter().any(is_charge);
            clause.acts.get(&Act::Fee) > clause.acts.get(&Act::Waiver)
                && (clause.plainly(Act::Fee)
                    || clause.is(Act::Fee) && (has_charge || is_barred)
                    || has_charge && (is_barred || !clause.acts.contains_key(&Act::Inform)))
                || is_free && clause.is(Act::Offer) && clause.mentions.iter().any(is_cost)
        };
        let last = reading.clauses.iter().rposition(|clause| charges(&clause))?;
        let mentions = || reading.clauses.iter().filter(charges).flat_map(|it| &it.mentions);
        let is_sum = |it: &&Mention| {
            matches!(it.value.kind(), Kind::Amount | Kind::Percent) && it.role != Role::Past
        };
        let mention = (mentions()
            .filter(|it| is_charge(it))
            .min_by_key(|it| it.value.money().is_none())
            .or_else(|| mentions().find(is_sum)))
        .or_else(|| reading.mentions().find(is_sum))
        .or_else(|| mentions().find(|it| matches!(it.value, Value::Count(..))));
        let is_known = mention.and_then(|it| it.value.money()).is_some_and(|sum| {
            let known = [self.agenda.price.current, self.ledger.their_price()];
            self.ledger.sums.has_charge(sum)
                || known.iter().flatten().any(|it| it.cents == sum.cents)
        });
        // What has a limit of its own was expected, and what the user asked about is no surprise.
        let was_asked = self.agenda.is_blank()
            && self.agenda.is_enquiry
            && reading.certainty(Act::Fee) < Some(Certainty::Sure)
            || heard.is_aside
                && (self.agenda.is_blank() || reading.certainty(Act::Fee) < Some(Certainty::Sure))
            || self.ledger.unanswered().is_some_and(Move::asks_price)
                && self.ledger.their_price().is_none();
        let is_expected = mention.is_some_and(|it| it.item.is_some()) || was_asked && !is_barred;
        let is_lifted = reading.last(&[Act::Waiver]) > Some(last);
        let is_disputed = self.agenda.purpose == Purpose::Refund
            && heard.on_main(self.agenda).is_some()
            && self.agenda.price.scale().is_none();
        let is_sweetener =
            heard.is_retention && reading.certainty(Act::Fee) <= reading.certainty(Act::Upsell);
        (!(is_known || is_expected || is_lifted || is_disputed || is_sweetener)).then(|| {
            Point::Fee {
                figure: mention.map(|it| it.value.clone()),
                label: mention.and_then(|it| it.label.clone()),
                is_barred,
            }
        })
    }

    /// They offer or state what an item rules out.
    pub(super) fn broken(&self, heard: &Heard) -> Option<Point> {
        let (reading, ledger) = (heard.reading, self.ledger);
        let is_booked =
            reading.plainly(Act::Done) && heard.offers.iter().any(|it| it.kind() == Kind::Day);
        if let Some(place) =
            self.agenda.find(Aspect::Commitment).filter(|_| is_booked && self.agenda.is_enquiry)
        {
            return Some(Point::Broken {
                item: self.agenda.items.get(place)?.clone(),
                price: None,
            });
        }
        let finding = reading.findings.iter().find(|finding| {
            let standing = ledger.items.standing(finding.item);
            let has_replied = ledger.your_last.as_ref().is_some_and(|last| {
                Some(last.turn) > standing.turn
                    && last.any(&[Act::Request, Act::Decline, Act::Question, Act::Inform])
            });
            let is_old_news = standing.status == ItemStatus::Broken && !has_replied;
            finding.effect == Effect::Broken
                && finding.certainty >= Certainty::Likely
                && !is_old_news
        })?;
        let item = self.agenda.items.get(finding.item)?.clone();
        // "No, I can't refund the card" is a refusal, and a sales pitch is pressure.
        let is_better_put = item.kind == ItemKind::Avoid && heard.is_retention;
        let price = heard.price().or_else(|| reading.mentions().find_map(|it| it.value.money()));
        (!is_better_put).then_some(Point::Broken { item, price })
    }

    /// A no, a push or a fob-off: whichever the reader is surest of.
    pub(super) fn resistance(&self, heard: &Heard) -> Option<Point> {
        let reading = heard.reading;
        let price =
            reading.mentions().filter(|it| it.role != Role::Past).find_map(|it| it.value.money());
        let last = self.ledger.unanswered();
        let has_pushed = last
            .is_some_and(|it| it.any(&[Act::Request, Act::Decline, Act::Condition, Act::Accept]));
        let is_met = |it: &Finding| {
            it.effect == Effect::Met
                && self.agenda.items.get(it.item).is_some_and(|it| it.aspect == Aspect::Condition)
        };
        let is_good_news = reading.findings.iter().any(is_met)
            && last.is_some_and(|it| !it.any(&[Act::Decline, Act::Accept]));
        let sure_of =
            |act| reading.certainty(act).filter(|_| reading.plainly(act) && !is_good_news);
        // Straight after a request, a no need not be as plain.
        let is_no = heard.refuses
            && (has_pushed || !self.agenda.is_blank() || self.agenda.sets_terms())
            && !is_good_news
            && !reading.plainly(Act::Stonewall)
            && (reading.plainly(Act::Refusal)
                || reading.has(Act::Refusal) && reading.with_role(Role::Refused).next().is_some()
                || has_pushed && reading.certainty(Act::Inform) < reading.certainty(Act::Refusal));
        let is_firmed_up = reading.last(&[Act::Promise]) > reading.last(&[Act::Vague])
            || reading.certainty(Act::Promise) > reading.certainty(Act::Vague);
        let suits = |value| self.ledger.suits(value, self.agenda) == Some(true);
        let is_first_quote = self.agenda.is_enquiry
            && price.is_some()
            && self.ledger.sums.0.iter().all(|sum| sum.is_yours)
            && reading.certainty(Act::Upsell) < Some(Certainty::Sure);
        let is_bargain = heard.offers.iter().any(suits)
            || is_first_quote
            || self.ledger.is_haggle(self.agenda) && heard.price().is_some();
        // Someone who has said that they will buy nothing today wants to hear of a lighter push.
        let is_wary = self.agenda.is_enquiry
            || [Aspect::Commitment, Aspect::Extras]
                .iter()
                .any(|&it| self.agenda.find(it).is_some());
        let nudge = |act| reading.certainty(act).filter(|_| is_wary && !reading.has(Act::Inform));
        // Of two that are as sure, the later in this list is said.
        let candidates = [
            (sure_of(Act::Pressure).or(nudge(Act::Pressure)).or(nudge(Act::Risky)), Point::Hurried),
            (
                sure_of(Act::Upsell).or(nudge(Act::Upsell)).filter(|_| !is_bargain),
                Point::Upsell { price },
            ),
            (heard.is_retention.then_some(Certainty::Sure), Point::Retention { price }),
            (sure_of(Act::Stonewall).filter(|_| heard.refuses), Point::Stonewalled),
            (reading.certainty(Act::Refusal).filter(|_| is_no), self.refused(heard)),
            (sure_of(Act::Vague).filter(|_| !is_firmed_up), Point::Vague),
        ];
        let made =
            candidates.into_iter().filter_map(|(certainty, point)| Some((certainty?, point)));
        made.max_by_key(|(certainty, _)| *certainty).map(|(_, point)| point)
    }

    fn refused(&self, heard: &Heard) -> Point {
        let what = self.ledger.turned_down(heard);
        let replaces = |value: &&Value| {
            what.iter().any(|refused| refused.kind() == value.kind())
                || what.is_empty() && value.kind() == Kind::Amount
        };
        let suits = |value: &&Value| self.ledger.suits(value, self.agenda) == Some(true);
        let instead = heard.offers.iter().filter(replaces).find(suits).cloned();
        Point::Refused { next: self.after_refusal(&what), what, instead }
    }
}
