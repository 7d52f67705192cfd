//! What a sum is for, in words from the call.

use std::ops::Range;

use super::{Part, Turn};
use crate::advice::clip;
use crate::agenda::Purpose;
use crate::english::figures::Figure;
use crate::english::lexicon::{Class, Marked};
use crate::english::text::Pause;
use crate::reading::{Act, Role};
use crate::value::Per;

const MAX_LABEL_CHARS: usize = 40;
const MAX_NAME_WORDS: usize = 3;
/// How many words before a sum may name it.
const REACH: usize = 10;

impl Turn<'_> {
    /// The thing that the clause names beside the sum: "a $75 closing fee", "the room is $200".
    pub(super) fn named(&self, figure: &Figure, part: &Part) -> Option<String> {
        let text = self.text;
        let rivals = self.figures.iter().filter(|it| it.value.kind() == figure.value.kind());
        let previous =
            rivals.filter(|it| it.words.end <= figure.words.start).map(|it| it.words.end);
        let first =
            previous.chain([part.words.start, figure.words.start.saturating_sub(REACH)]).max();
        let earlier = first.unwrap_or_default()..figure.words.start;

        let links = ["for the", "for a", "for an", "for your", "for", "in", "of", "on the", "as a"];
        let linked = text.skip_any(figure.words.end, &links);
        let after = linked.unwrap_or(figure.words.end);
        let after = Some(self.run_from(after, part))
            .filter(|run| !run.is_empty() && !text.joined(figure.words.end).is_empty());
        let is_charge = |run: &Range<usize>| text.has_in(run, Class::Charge);
        let runs = self.runs(earlier);
        let before = runs.iter().rfind(|run| is_charge(run)).or(runs.last()).cloned();
        let name = match (before, after) {
            // "A charge of $30 for the key" needs both.
            (Some(before), Some(after)) if !is_charge(&after) && is_charge(&before) => {
                format!("{} {}", text.raw(after), text.raw(before))
            }
            (before, after) => text.raw(after.or(before)?).to_owned(),
        };
        Some(name.to_lowercase().replace("'s", ""))
    }

    /// `parts` end with the sum's own clause.
    pub(super) fn label(
        &self,
        figure: &Figure,
        role: Role,
        named: Option<String>,
        parts: &[Part],
    ) -> String {
        let agenda = &self.situation.goal.agenda;
        let is_fee = parts.last().is_some_and(|part| part.does(&[Act::Fee]));
        let is_upsell = parts.last().is_some_and(|part| part.does(&[Act::Upsell]));
        let near = self.text.lead(figure.words.start, MAX_NAME_WORDS).start..figure.words.end + 2;
        let says = |words: &[&str]| near.clone().any(|at| words.contains(&self.text.at(at)));
        let noun = match role {
            Role::Extra => "fee",
            Role::Waived => "fee waived",
            Role::Discount if agenda.purpose == Purpose::Refund => "credit",
            Role::Discount => "discount",
            Role::Later => "later price",
            _ if says(&["owe", "owing", "owed", "outstanding", "remaining", "left", "arrears"]) => {
                "balance"
            }
            Role::Past if says(&["paid", "prepaid"]) => "paid",
            Role::Past if matches!(agenda.purpose, Purpose::LowerBill | Purpose::Cancel) => {
                "current bill"
            }
            Role::Past => "charge",
            _ if says(&["refund", "refunding", "refunded", "back"]) && !agenda.is_enquiry => {
                "refund"
            }
            Role::Term if self.is_total(figure) => "total",
            _ if is_upsell => "offer",
            _ if is_fee => "charge",
            Role::Term if agenda.purpose == Purpose::Refund => "refund",
            Role::Term if agenda.is_enquiry => "quote",
            Role::Term if matches!(agenda.purpose, Purpose::Pay | Purpose::Cancel) => "payment",
            _ => "price",
        };
        let period = match figure.value.money().and_then(|money| money.per) {
            Some(Per::Month) => Some("monthly"),
            Some(Per::Year) => Some("yearly"),
            Some(Per::Week) => Some("weekly"),
            Some(Per::Night) => Some("nightly"),
            Some(Per::Day) => Some("daily"),
            Some(Per::Hour) => Some("hourly"),
            Some(Per::Total) => Some("total"),
            Some(Per::Person) | None => None,
        };
        let is_bare_charge = |name: &String| !name.contains(' ') && is_charge(name);
        let earlier = self.earlier_name(parts);
        // "It's a hundred", in answer to "is there an excess?", is not the price of the main thing.
        let is_answer = named.is_none() && earlier.as_ref().is_some_and(|name| is_charge(name));
        let is_known =
            figure.value.money().zip(agenda.price.scale()).is_some_and(|(a, b)| a.cents == b.cents);
        let is_main = is_known
            || matches!(role, Role::Term | Role::Past | Role::Refused) && !is_upsell && !is_answer;
        let subject = agenda
            .subject
            .as_deref()
            .filter(|_| is_main && named.as_ref().is_none_or(|it| !it.contains(' ')));
        let earlier = earlier.filter(|_| subject.is_none());
        // "Another $120" and "a fee of $120" are for whatever was just spoken of.
        let (named, earlier) = match named {
            Some(name) if is_bare_charge(&name) => {
                (Some(name), earlier.filter(|it| !is_charge(it)))
            }
            Some(name) if subject.is_none() && !name.contains(' ') => (Some(name), earlier),
            name => (name.or(earlier), None),
        };
        let noun = Some(noun).filter(|noun| {
            !named.as_deref().is_some_and(is_charge)
                || matches!(*noun, "refund" | "balance" | "total")
        });
        let mut words: Vec<&str> = Vec::new();
        let pieces = [period, subject, earlier.as_deref(), named.as_deref(), noun];
        for word in pieces.into_iter().flatten().flat_map(str::split_whitespace) {
            if !words.contains(&word) {
                words.push(word);
            }
        }
        clip(&words.join(" "), MAX_LABEL_CHARS)
    }

    /// The last thing named before this clause, in this turn or in the question that it answers.
    fn earlier_name(&self, parts: &[Part]) -> Option<String> {
        let earlier = parts.iter().rev().skip(1).filter(|part| !part.does(&[Act::Other]));
        let own =
            earlier.take(2).find_map(|part| last_name(self.text, self.runs(part.words.clone())));
        own.or_else(|| {
            let asks = self.situation.other_acts.contains(&Act::Question);
            let question = Marked::new(self.situation.unanswered.filter(|_| asks)?);
            last_name(&question, runs(&question, question.all(), |at| question.is_naming(at)))
        })
    }

    fn is_name_word(&self, at: usize) -> bool {
        self.text.is_naming(at) && self.figures.iter().all(|figure| !figure.words.contains(&at))
    }

    fn run_from(&self, start: usize, part: &Part) -> Range<usize> {
        let goes_on = |&at: &usize| self.is_name_word(at) && !self.text.joined(at).is_empty();
        start..start + (start..part.words.end).take_while(goes_on).take(MAX_NAME_WORDS).count()
    }

    fn runs(&self, words: Range<usize>) -> Vec<Range<usize>> {
        runs(self.text, words, |at| self.is_name_word(at))
    }
}

/// The runs of words that name things, each cut to its last few.
fn runs(text: &Marked, words: Range<usize>, names: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in words.filter(|&at| names(at)) {
        match runs.last_mut() {
            Some(run) if run.end == at && text.words[at].pause == Pause::None => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    // With no grammar to go by, a noun is known by the word before it or the verb after it.
    runs.retain(|run| {
        let leads = ["the", "a", "an", "your", "our", "my", "their", "for", "any", "of", "on"];
        leads.contains(&text.before(run.start))
            || matches!(text.joined(run.end), "is" | "are" | "costs" | "runs" | "comes" | "would")
            || text.has_in(run, Class::Charge)
    });
    runs.iter().map(|run| run.start.max(run.end.saturating_sub(MAX_NAME_WORDS))..run.end).collect()
}

fn last_name(text: &Marked, runs: Vec<Range<usize>>) -> Option<String> {
    let run = runs.iter().rfind(|run| text.has_in(run, Class::Charge)).or(runs.last())?;
    Some(text.raw(run.clone()).to_lowercase().replace("'s", ""))
}

fn is_charge(name: &str) -> bool {
    Marked::new(name).has(Class::Charge)
}
