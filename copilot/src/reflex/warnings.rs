//! Fees, refusals, pressure and vague promises.

use ghost_language::agenda::{Aspect, ItemKind, Purpose};
use ghost_language::reading::{Act, Certainty, Effect, Finding, Mention, Role};
use ghost_language::value::{Kind, Value};

use super::{Point, Scene};
use crate::ledger::{Heard, ItemStatus, Move};

impl Scene<'_> {
    pub(super) fn fee(&self, heard: &Heard) -> Option<Point> {
        let reading = heard.reading;
        let is_barred = self.agenda.find(Aspect::Charges).is_some();
        let is_charge = |mention: &&Mention| matches!(mention.role, Role::Extra | Role::Later);
        let charges = reading.clauses.iter().enumerate().filter(|(_, clause)| {
            clause.is(Act::Fee) && clause.acts.get(&Act::Fee) > clause.acts.get(&Act::Waiver)
                || clause.acts.contains_key(&Act::Fee)
                    && clause.mentions.iter().any(|it| is_charge(&it))
                    && !clause.any(&[Act::Waiver, Act::Upsell])
        });
        let charges: Vec<_> = charges.collect();
        let &(last, _) = charges.last().filter(|_| {
            !heard.is_retention || reading.certainty(Act::Fee) > reading.certainty(Act::Upsell)
        })?;
        let mentions = || charges.iter().flat_map(|(_, clause)| &clause.mentions);
        let is_sum = |it: &&Mention| {
            matches!(it.value.kind(), Kind::Amount | Kind::Percent) && it.role != Role::Past
        };
        let mention = (mentions().find(is_charge).or_else(|| mentions().find(is_sum)))
            .or_else(|| reading.mentions().find(is_sum))
            .or_else(|| mentions().find(|it| matches!(it.value, Value::Count(..))));
        let sum = mention.and_then(|it| it.value.money());
        let is_known = sum.is_some_and(|sum| {
            let is_disputed = self.agenda.price.current.is_some_and(|it| it.cents == sum.cents);
            self.ledger.sums.has_charge(sum) || is_disputed
        });
        // What has a limit of its own was expected, and a price that was asked for is no surprise.
        let is_expected = mention.is_some_and(|it| it.item.is_some())
            || heard.is_aside && !is_barred && reading.certainty(Act::Fee) < Some(Certainty::Sure);
        let is_lifted = reading.last(&[Act::Waiver]) > Some(last);
        let is_the_matter =
            self.agenda.purpose == Purpose::Refund && heard.on_main(self.agenda).is_some();
        let is_plain = sum.is_some()
            || reading.certainty(Act::Fee) == Some(Certainty::Sure)
            || is_barred
            || mention.is_some() && self.agenda.purpose == Purpose::Cancel;
        (is_plain && !is_known && !is_expected && !is_lifted && !is_the_matter).then(|| {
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
        let finding = reading.findings.iter().find(|finding| {
            let standing = ledger.items.standing(finding.item);
            let has_replied = ledger.your_last.as_ref().is_some_and(|last| {
                Some(last.turn) > standing.turn
                    && last.any(&[Act::Request, Act::Decline, Act::Question])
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
        let sure_of = |act| reading.certainty(act).filter(|&it| it >= Certainty::Likely);
        let refusal = reading.certainty(Act::Refusal).max(Some(Certainty::Likely));
        let is_stonewall = reading.certainty(Act::Stonewall) > reading.certainty(Act::Refusal);
        let is_firmed_up = reading.last(&[Act::Promise]) > reading.last(&[Act::Vague])
            || reading.certainty(Act::Promise) > reading.certainty(Act::Vague);
        // An answer to a plain question is a warning only if it is plainly one.
        let is_answer = self.ledger.unanswered().is_some_and(Move::is_enquiry)
            && reading.certainty(Act::Inform).is_some();
        let is_good_news = |it: &Finding| {
            it.effect == Effect::Met
                && self.agenda.items.get(it.item).is_some_and(|it| it.aspect == Aspect::Condition)
        };
        let is_good_news = reading.findings.iter().any(is_good_news)
            && self.ledger.unanswered().is_some_and(|it| it.any(&[Act::Question]));
        let is_plain = |it: &Certainty| !is_good_news && (!is_answer || *it == Certainty::Sure);
        let is_bargain = self.ledger.is_haggle(self.agenda) && heard.price().is_some();
        // Of two that are as sure, the later in this list is said.
        let candidates = [
            (sure_of(Act::Pressure), Point::Hurried),
            (sure_of(Act::Upsell).filter(|_| !is_bargain), Point::Upsell { price }),
            (heard.is_retention.then_some(Certainty::Sure), Point::Retention { price }),
            (sure_of(Act::Stonewall).filter(|_| heard.refuses), Point::Stonewalled),
            (
                refusal.filter(|it| heard.refuses && !is_stonewall && is_plain(it)),
                self.refused(heard),
            ),
            (sure_of(Act::Vague).filter(|it| !is_firmed_up && is_plain(it)), Point::Vague),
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
