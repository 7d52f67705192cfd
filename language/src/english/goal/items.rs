//! The items of the agenda, one for each phrase that wants something.

use std::ops::Range;

use super::is_figure;
use super::limits::{self, Sum};
use super::phrases::{Intent, Phrase};
use crate::agenda::{Aspect, Item, ItemKind};
use crate::english::figures::Figure;
use crate::english::keywords::{Index, Keywords};
use crate::english::lexicon::{Class, Marked};
use crate::english::text::stem;
use crate::value::Value;

/// A phrase this short, such as "nonstop", is a condition without a "must".
const MAX_UNMARKED_WORDS: usize = 4;
/// Sums with one of these beside them have a limit of their own.
const SIDE_SUMS: &str = "deposit fee excess deductible copay delivery shipping postage callout \
    penalty surcharge setup installation parking";

pub(super) struct Lister<'a> {
    pub text: &'a Marked<'a>,
    pub index: &'a Index<'a>,
    pub figures: &'a [Figure],
    /// Those that no item has taken are about the main thing.
    pub sums: Vec<Sum>,
    pub items: Vec<Item>,
    /// The goal that this note adds to has its main thing already.
    pub has_main: bool,
}

impl Lister<'_> {
    /// Lists the phrases, and returns the one that names the main thing.
    pub fn list<'p>(&mut self, phrases: &'p [Phrase]) -> Option<&'p Phrase> {
        let thing = phrases
            .first()
            .filter(|it| it.intent == Intent::Bare && !self.is_only_figures(&it.words));
        let deed = phrases.iter().find(|phrase| phrase.intent == Intent::Get);
        // "Table for two, ask for the window" is about the table; "broken boiler, get it fixed" is not.
        let is_whole = |thing: &&Phrase| {
            let mut classes = self.text.hits_in(&thing.words).map(|hit| hit.label);
            classes.any(|it| {
                matches!(it, Class::ToBook | Class::ToDine | Class::ToRefund | Class::Enquiry)
            }) || deed.is_none_or(|deed| matches!(self.text.at(deed.body), "need" | "keep" | "ask"))
        };
        let main = thing
            .filter(is_whole)
            .or(deed)
            .or(phrases.first().filter(|it| it.intent == Intent::Bare));
        let main = main.filter(|_| !self.has_main);
        for phrase in phrases {
            match main.is_some_and(|main| main.words == phrase.words) {
                true => self.add_main(phrase),
                false => self.add(phrase),
            }
        }
        let has_charges = self.items.iter().any(|item| item.aspect == Aspect::Charges);
        if let Some(free) = self.text.hits_of(Class::Gratis).next().filter(|_| !has_charges) {
            let words = free.start..free.end;
            self.push(ItemKind::Avoid, Aspect::Charges, words, Keywords::default(), None);
        }
        let main_words = main.map(|main| self.index.within(&main.words)).unwrap_or_default();
        for item in self.items.iter_mut().filter(|item| item.aspect != Aspect::Main) {
            item.keywords = std::mem::take(&mut item.keywords).apart_from(&main_words);
        }
        main
    }

    fn add_main(&mut self, phrase: &Phrase) {
        let (text, words) = (self.text, &phrase.words);
        self.push(ItemKind::Get, Aspect::Main, words.clone(), self.index.within(words), None);
        // "A nonstop flight" and "a room with parking" each hold a must-have.
        let is_required = |&at: &usize| text.is(at, Class::Requirement);
        let adjective = words
            .clone()
            .find(is_required)
            .map(|start| start..start + (start..words.end).take_while(is_required).count());
        let with = words.clone().find(|&at| matches!(text.at(at), "with" | "including"));
        let with = with.map(|at| self.until_figure(at + 1..words.end));
        for part in adjective.into_iter().chain(with) {
            let keywords = self.index.within(&part);
            if keywords.has_condition() {
                let claim = self.claim("It is", &part);
                self.push(ItemKind::Get, Aspect::Condition, part, keywords, claim);
            }
        }
    }

    fn add(&mut self, phrase: &Phrase) {
        let (text, words) = (self.text, phrase.words.clone());
        let body = phrase.body..words.end;
        let keywords = self.index.within(&body);
        let is_only_limit = self.is_only_figures(&body)
            && match phrase.intent {
                Intent::Ask => false,
                Intent::Avoid => {
                    self.has_figure(&body)
                        && !text.has_in(&body, Class::Paying)
                        && !text.has_in(&body, Class::Committing)
                }
                _ => true,
            };
        let names_number =
            |at| matches!(text.at(at), "number" | "reference" | "ref" | "code" | "id");
        let wants_reference =
            text.has_in(&body, Class::Reference) && body.clone().any(names_number);
        if self.add_limit(phrase) || is_only_limit {
            return;
        }
        match phrase.intent {
            Intent::Ask | Intent::Get if wants_reference => {
                self.push(ItemKind::Get, Aspect::Reference, words, keywords, None);
            }
            Intent::Ask => self.push(ItemKind::Ask, Aspect::Answer, words, keywords, None),
            // "Need it by Friday" and "book if cheap" only say more of the main thing.
            Intent::Get
                if self.has_deadline(&words) || words.clone().any(|at| text.at(at) == "if") => {}
            Intent::Get if matches!(text.at(body.start), "keep" | "need") => {
                let keywords = self.index.within(&(body.start + 1..body.end));
                self.push(ItemKind::Get, Aspect::Condition, words, keywords, None);
            }
            Intent::Get if words.len() > 1 => {
                self.push(ItemKind::Get, Aspect::Errand, words, keywords, None)
            }
            Intent::Avoid => self.add_avoid(phrase),
            Intent::Require => {
                let verb = text.at(phrase.body.saturating_sub(1));
                // "Must take my insurance" needs its verb; "must have parking" does not.
                let start = body.start - usize::from(matches!(verb, "take" | "accept" | "allow"));
                let part = self.until_figure(start..body.end);
                let lead = match verb {
                    "be" => "It is",
                    "have" | "include" => "They have",
                    "sure" | "if" => "",
                    _ => "They",
                };
                let (keywords, claim) = (self.index.within(&part), self.claim(lead, &part));
                if !keywords.is_empty() {
                    self.push(ItemKind::Get, Aspect::Condition, part, keywords, claim);
                }
            }
            Intent::Bare if words.len() <= MAX_UNMARKED_WORDS && keywords.has_condition() => {
                self.push(ItemKind::Get, Aspect::Condition, words, keywords, None);
            }
            Intent::Get | Intent::Bare | Intent::Background | Intent::Remark => {}
        }
    }

    fn add_avoid(&mut self, phrase: &Phrase) {
        let (text, words) = (self.text, phrase.words.clone());
        let body = phrase.body..words.end;
        let named = body.clone().filter(|&at| text.is_naming(at));
        let is_only =
            |class| text.has_in(&body, class) && named.clone().all(|at| text.is(at, class));
        let keywords = self.index.within(&body).denied();
        if matches!(text.at(body.start), "lose" | "losing" | "forfeit") {
            // Only its own word bears on it: a deposit that is mentioned is not thereby lost.
            let keywords = self.index.within(&(body.start..body.start + 1)).denied();
            return self.push(ItemKind::Avoid, Aspect::Condition, words, keywords, None);
        }
        let is_for_now = matches!(text.at(body.start), "pay" | "paying")
            && body.clone().any(|at| matches!(text.at(at), "today" | "yet" | "now"));
        let aspect = match () {
            () if is_only(Class::Committing)
                || is_for_now
                || text.has_in(&words, Class::OnlyAsking) =>
            {
                Aspect::Commitment
            }
            () if text.has_in(&body, Class::Paying) && !text.has_in(&body, Class::Extras) => {
                let is_deposit = body.clone().any(|at| text.at(at).starts_with("deposit"));
                if is_deposit { Aspect::Condition } else { Aspect::Charges }
            }
            () if text.has_in(&body, Class::Extras) && !keywords.has_condition() => Aspect::Extras,
            () if keywords.is_empty() => return,
            () => Aspect::Condition,
        };
        let is_thing = matches!(text.at(words.start), "no" | "without");
        let claim = self.claim("There is no", &body).filter(|_| is_thing);
        self.push(ItemKind::Avoid, aspect, words, keywords, claim);
    }

    /// "Deposit no more than $200", beside the price of the main thing.
    fn add_limit(&mut self, phrase: &Phrase) -> bool {
        let (text, words) = (self.text, &phrase.words);
        let is_side = |at| SIDE_SUMS.split(' ').any(|noun| stem(noun) == stem(text.at(at)));
        let is_own = |(sum, _): &Sum| words.contains(&sum.start) && limits::is_ceiling(text, sum);
        let Some(place) = self.sums.iter().position(is_own) else { return false };
        let is_included =
            words.clone().any(|at| matches!(text.at(at), "including" | "with" | "incl"));
        if is_included || !words.clone().any(is_side) {
            return false;
        }
        let (_, limit) = self.sums.remove(place);
        let named = words.clone().find(|&at| is_side(at)).map(|at| at..at + 1).unwrap_or_default();
        let keywords = self.index.within(&named);
        self.push(ItemKind::Avoid, Aspect::Limit(limit), words.clone(), keywords, None);
        true
    }

    fn push(
        &mut self,
        kind: ItemKind,
        aspect: Aspect,
        words: Range<usize>,
        keywords: Keywords,
        claim: Option<String>,
    ) {
        let text = self.text.raw(words).to_owned();
        self.items.push(Item { kind, aspect, text, is_dropped: false, keywords, claim });
    }

    fn claim(&self, lead: &str, words: &Range<usize>) -> Option<String> {
        let claim = format!("{lead} {}.", self.text.raw(words.clone()));
        (!words.is_empty()).then(|| claim.trim_start().to_owned())
    }

    fn has_deadline(&self, words: &Range<usize>) -> bool {
        let is_day =
            |it: &Figure| matches!(it.value, Value::Day(_)) && words.contains(&it.words.start);
        matches!(self.text.at(words.start), "need" | "want" | "i")
            && self.figures.iter().any(is_day)
    }

    fn has_figure(&self, words: &Range<usize>) -> bool {
        words.clone().any(|at| is_figure(self.figures, at))
    }

    /// Whether nothing is named but days, times and limits: "not Wednesday", "max $80".
    fn is_only_figures(&self, words: &Range<usize>) -> bool {
        let plain = [Class::Ceiling, Class::Floor, Class::Target, Class::PriceWord];
        words.clone().all(|at| {
            !self.text.is_naming(at) || is_figure(self.figures, at) || self.text.is_any(at, &plain)
        })
    }

    fn until_figure(&self, words: Range<usize>) -> Range<usize> {
        let stops = |&at: &usize| {
            is_figure(self.figures, at) || self.text.is_any(at, &[Class::Ceiling, Class::Floor])
        };
        let end = words.clone().find(stops).unwrap_or(words.end);
        let last = (words.start..end).rfind(|&at| {
            self.text.is_content(at) || matches!(self.text.at(at), "out" | "off" | "free")
        });
        words.start..last.map_or(words.start, |at| at + 1)
    }
}
