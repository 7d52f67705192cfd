//! Why a value was said: to offer it, to refuse it, or in passing.

use std::ops::Range;

use super::figures::Figure;
use super::text::{Pause, Text};
use crate::phrases::Hit;
use crate::reading::{Context, Cue, Mention, Role};
use crate::value::{Kind, Value};

const AGAINST: [Cue; 4] = [Cue::Refusal, Cue::Failure, Cue::Denial, Cue::Decline];
const FORWARD: [Cue; 3] = [Cue::Offer, Cue::Only, Cue::Firm];

/// A value in its clause.
struct Placed<'a> {
    text: &'a Text<'a>,
    figure: &'a Figure,
    figures: &'a [Figure],
    clause: &'a Range<usize>,
    /// Its neighbours of the same kind. A cue governs no further than these.
    previous: Option<&'a Figure>,
    next: Option<&'a Figure>,
}

pub(super) fn mentions(
    text: &Text,
    index: usize,
    clause: &Range<usize>,
    figures: &[Figure],
    context: &Context,
) -> Vec<Mention> {
    let own = || figures.iter().filter(|figure| clause.contains(&figure.words.start));
    let mention = |figure: &Figure| {
        let words = &figure.words;
        let rivals = || own().filter(|other| other.value.kind() == figure.value.kind());
        // "Friday or Saturday" share their cue.
        let are_parted = |mut between: Range<usize>| {
            between.any(|at| !matches!(text.at(at), "or" | "and" | "nor" | "on" | "at"))
        };
        let previous = rivals().rfind(|other| are_parted(other.words.end..words.start));
        let next = rivals().find(|other| are_parted(words.end..other.words.start));
        let placed = Placed { text, figure, figures, clause, previous, next };
        let governor = placed.governor();
        Mention {
            value: figure.value.clone(),
            role: placed.role(governor, context),
            bound: figure.bound,
            is_put_forward: governor.is_some_and(|cue| FORWARD.contains(&cue)),
            clause: index,
            bytes: text.bytes(words.clone()),
        }
    };
    own()
        .filter(|figure| context.is_goal || !is_manner_of_speaking(text, figure, figures))
        .map(mention)
        .collect()
}

impl Placed<'_> {
    fn reach(&self) -> Range<usize> {
        self.previous.map_or(self.clause.start, |other| other.words.end)
            ..self.next.map_or(self.clause.end, |other| other.words.start)
    }

    /// The nearest cue before the value, unless one after it is its predicate: "Friday is full".
    fn governor(&self) -> Option<Cue> {
        let (words, reach) = (&self.figure.words, self.reach());
        let is_amount = self.figure.value.kind() == Kind::Amount;
        let hits = self.text.hits_in(self.clause).filter(|hit| match hit.label {
            Cue::Aside | Cue::Ending | Cue::Starting => !is_amount,
            Cue::Past | Cue::Elsewhere | Cue::Accept => true,
            // "You said Wednesday" objects, but not to Wednesday.
            Cue::Decline => self.text.at(hit.end - 1) != "said",
            cue => AGAINST.contains(&cue) || FORWARD.contains(&cue),
        });
        // In "Friday is full Saturday is open", "is full" has its subject already.
        let is_spent = |hit: &Hit<Cue>| {
            let is_subject = |other: &Figure| {
                hit.start <= other.words.end + 1 && other.words.start <= self.clause.start + 2
            };
            self.previous.is_some_and(is_subject)
                && !FORWARD.contains(&hit.label)
                && hit.label != Cue::Ending
        };
        let before = (hits.clone())
            .filter(|hit| hit.start < words.start && hit.end > reach.start && !is_spent(hit))
            .max_by_key(|hit| (hit.end.min(words.start), hit.end - hit.start));
        let trails = |hit: &&Hit<Cue>| match hit.label {
            // In "March 4, return March 9" it belongs to the second day.
            Cue::Ending if self.next.is_some() => false,
            Cue::Ending | Cue::Aside => {
                hit.start == words.end
                    || self.text.at(words.end) == "is"
                        && (words.end..=words.end + 2).contains(&hit.start)
            }
            Cue::Only => hit.start == words.end && self.next.is_none(),
            _ => hit.start >= words.end && hit.start < reach.end && self.is_subject_of(hit),
        };
        let after = hits.clone().find(trails);
        let is_predicate = |hit: &&Hit<Cue>| {
            let is_final = hit.start <= words.end + 1 && hit.end == self.clause.end;
            AGAINST.contains(&hit.label) && is_final
                || hit.label == Cue::Past
                    && hit.start <= words.end
                    && is_amount
                    && before.is_none_or(|hit| hit.label != Cue::Firm)
        };
        let cue = after.filter(is_predicate).or(before).or(after).map(|hit| hit.label)?;
        // "Nothing until nine" is an offer of nine.
        let is_earliest = matches!(self.text.before(words.start), "until" | "till" | "til");
        // "Full through the 16th" refuses the days before it too.
        let is_last_refused = self.text.before(words.start) == "through";
        Some(match AGAINST.contains(&cue) {
            true if is_earliest => Cue::Only,
            true if is_last_refused => Cue::Aside,
            _ => cue,
        })
    }

    /// "The Friday evening slot is taken", but not "$112 and smoking is not allowed".
    fn is_subject_of(&self, hit: &Hit<Cue>) -> bool {
        let between = self.figure.words.end..hit.start;
        let in_figure = |at: &usize| self.figures.iter().any(|figure| figure.words.contains(at));
        let plain = || between.clone().filter(|at| !in_figure(at));
        let content = plain().filter(|&at| self.text.is_content(at)).count();
        content == 0 || content == 1 && plain().all(|at| self.text.at(at) != "and")
    }

    fn role(&self, governor: Option<Cue>, context: &Context) -> Role {
        let (text, start, kind) = (self.text, self.figure.words.start, self.figure.value.kind());
        let before = text.before(start);
        let negations = ["not on", "not at", "not for", "instead of", "rather than"];
        // "No Wednesday", said without its comma, puts something right. "No Friday slots" denies.
        let corrects = before == "no"
            && !context.is_goal
            && text.is(start - 1, Cue::No)
            && !text.is(self.figure.words.end, Cue::Deal);
        let is_negated = matches!(before, "not" | "no" | "except") && !corrects
            || start.checked_sub(2).and_then(|lead| text.skip_any(lead, &negations)).is_some();
        let is_moving = text.has(Cue::Moving);
        let ends_range =
            self.previous.is_some() && matches!(before, "to" | "until" | "till" | "through");
        let is_origin =
            before == "from" && self.next.is_some_and(|next| text.before(next.words.start) == "to");
        match (&kind, governor) {
            (Kind::Code, _) if self.figure.is_reference => Role::Reference,
            (Kind::Code, _) => Role::Aside,
            _ if is_negated || governor.is_some_and(|cue| AGAINST.contains(&cue)) => Role::Refused,
            (_, Some(Cue::Past | Cue::Aside | Cue::Elsewhere)) => Role::Aside,
            (Kind::Day | Kind::Time, Some(Cue::Ending)) => Role::Ending,
            (Kind::Day, _)
                if !is_moving
                    && (ends_range || before == "back" && text.before(start - 1).is_empty()) =>
            {
                Role::Ending
            }
            _ if is_origin && (is_moving || kind == Kind::Amount) => Role::Aside,
            (Kind::Amount, _) => self.amount_role(context),
            _ => Role::Proposed,
        }
    }

    fn amount_role(&self, context: &Context) -> Role {
        let (text, words, reach) = (self.text, &self.figure.words, self.reach());
        let is_near = |cue, before: usize, after: usize| {
            let near = reach.start.max(words.start.saturating_sub(before))
                ..reach.end.min(words.end + after);
            near.into_iter().any(|at| text.is(at, cue))
        };
        let is_result = matches!(text.before(words.start), "to" | "at" | "for" | "pay");
        // "With the discount, $585" is the price itself.
        let is_small = self
            .figure
            .value
            .money()
            .zip(context.price)
            .is_none_or(|(money, scale)| money.cents < scale.cents / 2);
        let is_base = matches!(text.joined(words.end), "plus" | "with" | "including" | "no");
        if is_near(Cue::Later, 7, 1) {
            Role::Later
        } else if text.joined(words.end) == "off"
            || is_near(Cue::Discount, 2, 1) && is_small && !is_result
        {
            Role::Discount
        } else if is_near(Cue::Extra, 3, 2) && !is_result && !is_base {
            Role::Extra
        } else {
            Role::Proposed
        }
    }
}

/// "Have a good weekend", "how can I help today" and "the best price today" name no day.
fn is_manner_of_speaking(text: &Text, figure: &Figure, figures: &[Figure]) -> bool {
    if !matches!(&figure.value, Value::Day(day) if day.spoken == "today") {
        return figure.value.kind() != Kind::Amount && text.is(figure.words.end - 1, Cue::Farewell);
    }
    let sentence = text.stretch(figure.words.start, Pause::Stop);
    let lead = sentence.start.max(figure.words.start.saturating_sub(8))..figure.words.start;
    let follows = |cues: &[Cue]| text.words[lead.clone()].iter().any(|word| word.within.any(cues));
    let has = |kind: Kind| {
        figures
            .iter()
            .any(|other| sentence.contains(&other.words.start) && other.value.kind() == kind)
    };
    let is_arranged =
        has(Kind::Time) || follows(&[Cue::ReadBack, Cue::Refusal, Cue::Starting, Cue::ToBook]);
    let is_social = follows(&[Cue::Greeting, Cue::Pleasantry]) && !follows(&[Cue::ReadBack])
        || follows(&[Cue::Closing]);
    is_social && !has(Kind::Time) || !is_arranged && (has(Kind::Amount) || follows(&[Cue::Firm]))
}
