//! Why each figure was said: to offer it, to refuse it, or in passing.

use super::weights::ROLES;
use super::{Part, Turn};
use crate::agenda::{Aspect, Purpose};
use crate::english::figures::Figure;
use crate::english::keywords::Keywords;
use crate::english::lexicon::Class;
use crate::reading::{Act, Mention, Role, Speaker};
use crate::value::{Kind, Value};

/// How many words before a day may say what it is for.
const LEAD_WORDS: usize = 6;

impl Turn<'_> {
    pub(super) fn mentions(&self, parts: &[Part], place: usize) -> Vec<Mention> {
        let part = &parts[place];
        let own = place.checked_sub(1).map(|last| parts[last].likely()).unwrap_or_default();
        let mention = |figure: &Figure| {
            let role = self.role(figure, part, &own);
            let is_sum = matches!(figure.value.kind(), Kind::Amount | Kind::Percent);
            let named = is_sum.then(|| self.named(figure, part)).flatten();
            Mention {
                item: named.as_deref().and_then(|named| self.limit_on(named)),
                label: is_sum.then(|| self.label(figure, role, named, &parts[..=place])),
                value: figure.value.clone(),
                role,
                bound: figure.bound,
                span: self.text.bytes(figure.words.clone()),
                instalments: figure.instalments,
                is_sole: self.text.has_in(&part.words, Class::Only),
            }
        };
        self.figures.iter().filter(|it| part.words.contains(&it.words.start)).map(mention).collect()
    }

    fn role(&self, figure: &Figure, part: &Part, own: &[Act]) -> Role {
        let (text, start, kind) = (self.text, figure.words.start, figure.value.kind());
        let negations = ["not on", "not at", "not for", "instead of", "rather than"];
        let is_negated = matches!(text.before(start), "not" | "except")
            || start.checked_sub(2).and_then(|lead| text.skip_any(lead, &negations)).is_some()
            || start.checked_sub(3).and_then(|lead| text.skip(lead, "instead of")).is_some();
        // "Have a good weekend" and "how can I help today" name no day.
        let is_manner_of_speaking = kind != Kind::Amount && {
            let is_today = text.raw(figure.words.clone()).eq_ignore_ascii_case("today");
            let is_social = part.likely().iter().all(|act| {
                matches!(
                    act,
                    Act::Other | Act::Closing | Act::Question | Act::Verify | Act::Pressure
                )
            });
            text.is(figure.words.end - 1, Class::Farewell)
                || is_today && is_social && self.figures.len() == 1
        };
        let follows = |class| text.has_in(&text.lead(start, LEAD_WORDS), class);
        let free = ["is open", "is free", "is available", "is fine", "works"];
        let is_free = text.skip_any(figure.words.end, &free).is_some()
            || !part.does(&[Act::Inform])
                && text
                    .skip_any(
                        start.saturating_sub(2),
                        &["only have", "only got", "only do", "i have", "we have"],
                    )
                    .is_some();
        // "Not till Monday" rules out the days before it.
        let is_first_free = part.does(&[Act::Refusal])
            && matches!(text.before(start), "until" | "till" | "til")
            && self.situation.speaker != Speaker::You;
        let is_excused =
            follows(Class::Lifted) && !part.does(&[Act::Refusal, Act::Request, Act::Question]);
        let near = text.lead(start, 3).start..figure.words.end + 2;
        let is_notice = near.clone().any(|at| text.at(at) == "notice");
        let agenda = &self.situation.goal.agenda;
        let is_cancelling = agenda.purpose == Purpose::Cancel;
        let is_attending = text.has_in(&(part.words.start..start), Class::Attending)
            && !is_cancelling
            && !part.keywords.is_about("refund");
        let is_gone = match &figure.value {
            Value::Day(day) => {
                day.due().zip(self.situation.goal.today).is_some_and(|(day, today)| day < today)
                    || follows(Class::Unchanged)
                    || self.situation.speaker == Speaker::You && follows(Class::Happened)
            }
            _ => false,
        };
        // "I've cancelled Wednesday at three, and you're booked for Friday."
        let is_released = matches!(kind, Kind::Day | Kind::Time)
            && agenda.moves_something
            && (text.lead(start, 4).rev())
                .take_while(|&at| !matches!(text.at(at), "and" | "so" | "for"))
                .any(|at| matches!(text.at(at), "cancelled" | "canceled" | "released"));
        // The price of what they have just pitched, or of a voucher in place of the money.
        let is_for_other = own.contains(&Act::Upsell)
            && !part.does(&[Act::Done, Act::ReadBack, Act::Fee])
            && !(agenda.purpose == Purpose::LowerBill || agenda.is_market())
            || agenda.purpose == Purpose::Refund
                && part.keywords.is_about("voucher")
                && !agenda.keywords.is_about("voucher");
        let is_unmarked = figure.value.money().is_some_and(|sum| sum.currency.is_none());
        match kind {
            Kind::Code if figure.is_reference => Role::Reference,
            Kind::Code => Role::Aside,
            _ if is_manner_of_speaking => Role::Aside,
            _ if is_negated => Role::Refused,
            Kind::Count(ref unit) if unit.is_duration() && is_notice => Role::Notice,
            _ if is_gone || is_released => Role::Past,
            Kind::Amount if is_for_other => Role::Side,
            Kind::Amount if is_unmarked && part.acts.keys().eq([&Act::Other]) => Role::Aside,
            Kind::Amount if is_cancelling && follows(Class::LastPayment) => Role::Term,
            Kind::Time if text.has_in(&text.lead(start, 4), Class::Arrival) => Role::Aside,
            Kind::Amount if is_excused => Role::Waived,
            Kind::Amount if self.is_total(figure) => Role::Term,
            Kind::Day | Kind::Time if is_free || is_first_free => Role::Term,
            Kind::Day if follows(Class::Sending) && !part.does(&[Act::Offer]) => Role::Due,
            Kind::Day | Kind::Time if part.does(&[Act::Promise]) && is_attending => Role::Term,
            Kind::Day if follows(Class::Expiry) && is_cancelling => Role::Term,
            _ => {
                let features =
                    self.tokens.role(&figure.words, &part.words, &part.likely(), self.lead(own));
                let scored = Role::ALL.iter().copied().zip(ROLES.scores(&features));
                let best = scored.filter(|&(role, _)| fits(role, &figure.value));
                best.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Role::Aside, |(role, _)| role)
            }
        }
    }

    /// The last and largest of several sums, after words such as "so that comes to".
    pub(super) fn is_total(&self, figure: &Figure) -> bool {
        let cents = |figure: &Figure| figure.value.money().map(|sum| sum.cents);
        let sums: Vec<_> = self.figures.iter().filter(|it| cents(it).is_some()).collect();
        let Some((last, rest)) = sums.split_last() else { return false };
        let lead = self.text.lead(figure.words.start, 4).start..figure.words.start + 1;
        last.words == figure.words
            && !rest.is_empty()
            && rest.iter().all(|part| cents(part) < cents(figure))
            && (self.text.has_in(&lead, Class::Total)
                || self.text.before(figure.words.start) == "so"
                || self.text.skip(figure.words.start.saturating_sub(2), "that is").is_some()
                    && (0..figure.words.start).any(|at| self.text.at(at) == "plus"))
    }

    /// The item that sets a limit of its own on a sum with this name.
    fn limit_on(&self, named: &str) -> Option<usize> {
        let mut limits = self.situation.goal.agenda.listed();
        let keywords = Keywords::of_phrase(named);
        let limit = limits.find(|(_, item)| {
            matches!(item.aspect, Aspect::Limit(_)) && item.keywords.shared(&keywords) > 1
        });
        limit.map(|(place, _)| place)
    }
}

fn fits(role: Role, value: &Value) -> bool {
    let is_sum = matches!(value.kind(), Kind::Amount | Kind::Percent);
    match role {
        Role::Term | Role::Refused | Role::Past | Role::Side | Role::Aside => true,
        Role::Part | Role::Extra | Role::Discount | Role::Waived | Role::Later => is_sum,
        Role::Due | Role::Ending => !is_sum,
        Role::Reference | Role::Notice => false,
    }
}
