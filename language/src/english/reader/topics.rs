//! What a turn asks to be told: a day, a count, one of the user's facts.

use std::ops::Range;

use super::{Part, Turn};
use crate::english::lexicon::Class;
use crate::facts::Fact;
use crate::reading::{Act, Speaker, Topic};
use crate::value::{Kind, Unit};

/// "Surname, please" is a question without the grammar of one.
const MAX_TERSE_WORDS: usize = 4;

impl Turn<'_> {
    pub(super) fn topics(&self, parts: &[Part]) -> Vec<Topic> {
        let mut topics = Vec::new();
        for part in parts.iter().filter(|part| self.is_asking(part)) {
            let facts = self.facts_asked(&part.words).into_iter().map(Topic::Fact);
            for topic in self.terms_asked(part).into_iter().chain(facts) {
                topics.extend(Some(topic).filter(|topic| !topics.contains(topic)));
            }
        }
        topics
    }

    fn is_asking(&self, part: &Part) -> bool {
        let (text, words) = (self.text, &part.words);
        let is_terse = text.words.len() <= MAX_TERSE_WORDS && self.figures.is_empty();
        let has_form = text.words[words.end - 1].questioned
            || text.has_in(words, Class::Question) && !text.has_in(words, Class::Wait);
        let tells = [Act::Done, Act::Promise, Act::Closing, Act::Task, Act::Stonewall];
        !part.does(&tells)
            && (part.may(&[Act::Question, Act::Verify])
                || part.does(&[Act::Request])
                || has_form
                || is_terse && text.own_name().is_none())
    }

    fn terms_asked(&self, part: &Part) -> Vec<Topic> {
        let agenda = &self.situation.goal.agenda;
        let has = |class| self.text.has_in(&part.words, class);
        let has_figure = self.figures.iter().any(|it| part.words.contains(&it.words.start));
        let is_about_end = has(Class::Ending) && !agenda.endings.is_empty();
        let is_about_other = has(Class::Birth) || has(Class::History);
        // In a read-back, "the time is six" is no question about the time.
        let nouns_ask = !part.does(&[Act::ReadBack, Act::Offer]) || !has_figure;
        let asks = |own, noun| {
            !is_about_other && (has(own) || has(Class::AskWhen) || nouns_ask && has(noun))
        };
        let has_start = part.words.clone().any(|at| self.text.skip(at, "check in").is_some());
        let asks_day = asks(Class::AskDay, Class::DayNoun);
        let people = Kind::Count(Unit::People);
        let is_counted = |kind: &Kind| {
            let Kind::Count(Unit::Thing(noun)) = kind else { return false };
            let is_only_count = has(Class::AskParty) && !agenda.has(&people) && !has(Class::People);
            let is_named =
                self.text.stems(part.words.clone()).iter().any(|it| noun.starts_with(it));
            has(Class::AskCount) && (is_only_count || is_named)
        };
        let things = agenda.wishes.iter().map(|wish| wish.value.kind()).filter(is_counted);
        let usual = [
            (Topic::Ending, is_about_end && asks_day),
            (Topic::Term(Kind::Day), asks_day && (!is_about_end || has_start)),
            (Topic::Term(Kind::Time), asks(Class::AskTime, Class::TimeNoun) && !is_about_end),
            (
                Topic::Term(people.clone()),
                has(Class::AskParty) || has(Class::AskCount) && has(Class::People),
            ),
            (Topic::Term(Kind::Amount), has(Class::AskPrice)),
            (Topic::Term(Kind::Count(Unit::Nights)), has(Class::AskStay) && !has(Class::History)),
            (Topic::Term(Kind::Code), has(Class::Reference)),
            (Topic::History, has(Class::History)),
            (Topic::Rival, has(Class::AskRival)),
            (Topic::Limit, has(Class::AskBudget) && !has_figure),
        ];
        let usual = usual.into_iter().filter_map(|(topic, is_asked)| is_asked.then_some(topic));
        usual.chain(things.map(Topic::Term)).collect()
    }

    fn facts_asked(&self, words: &Range<usize>) -> Vec<usize> {
        let reads_out = |it: &crate::english::figures::Figure| {
            it.value.kind() == Kind::Code && words.contains(&it.words.start)
        };
        if self.situation.speaker == Speaker::You || self.figures.iter().any(reads_out) {
            return Vec::new();
        }
        let facts = self.situation.goal.facts.iter().enumerate();
        let scored = facts.map(|(place, fact)| (place, fact, self.relevance(fact, words)));
        let answers: Vec<_> = scored.filter(|&(.., score)| score > 0).collect();
        if answers.is_empty() {
            return self.only_code(words).into_iter().collect();
        }
        // Of "first name" and "last name", the one that shares more words with the question.
        let is_outdone = |fact: &Fact, score: usize| {
            let is_rival = |other: &Fact| {
                other.topic.is_some() && other.topic == fact.topic
                    || other.keywords.iter().any(|word| fact.keywords.contains(word))
            };
            answers.iter().any(|&(_, other, better)| better > score && is_rival(other))
        };
        answers.iter().filter(|it| !is_outdone(it.1, it.2)).map(|it| it.0).collect()
    }

    /// Asked for some number or reference, a user with only one to hand needs that one.
    fn only_code(&self, words: &Range<usize>) -> Option<usize> {
        let has = |class| self.text.has_in(words, class);
        let personal = [
            Class::Phone,
            Class::Card,
            Class::Postcode,
            Class::Withheld,
            Class::AskCount,
            Class::Bait,
        ];
        let is_code = |fact: &Fact| {
            matches!(fact.topic, None | Some(Class::Account | Class::Booking))
                && !fact.label.is_empty()
                && fact.value.contains(|c: char| c.is_ascii_digit())
        };
        let mut codes = self.situation.goal.facts.iter().enumerate().filter(|(_, it)| is_code(it));
        let is_asked =
            (has(Class::Identifier) || has(Class::Reference)) && !personal.into_iter().any(has);
        codes.next().filter(|_| is_asked && codes.next().is_none()).map(|(place, _)| place)
    }

    /// How well a fact answers these words; 0 if not at all.
    fn relevance(&self, fact: &Fact, words: &Range<usize>) -> usize {
        let has = |class| self.text.has_in(words, class);
        let any = |classes: &[Class]| classes.iter().any(|&class| has(class));
        let stems = self.text.stems(words.clone());
        let shared = fact.keywords.iter().filter(|own| stems.contains(own)).count();
        let others = [Class::Name, Class::Postcode, Class::Address, Class::Phone, Class::Email];
        let is_named = match fact.topic {
            Some(Class::Name) if has(Class::AskName) => true,
            Some(Class::Name) if any(&[Class::AskVenue, Class::Introduction]) => {
                has(Class::OwnDetail)
            }
            // The question must share a word with the thing, and not be about its day or place.
            Some(Class::AskWhich) => {
                has(Class::AskWhich)
                    && shared > 0
                    && !any(&[Class::AskDay, Class::AskTime, Class::AskPlace, Class::Identifier])
            }
            Some(Class::Address) if has(Class::Email) => false,
            Some(Class::Account) if any(&others) && !has(Class::Identifier) => false,
            // "Shall I cancel the order?" names an order without asking for its number.
            Some(topic @ (Class::Account | Class::Booking | Class::Phone)) => {
                has(Class::Identifier) && (has(topic) || shared > 0)
                    || topic == Class::Booking && has(Class::Reference)
            }
            Some(topic) => has(topic),
            None if fact.label.is_empty() => shared > 0 && 2 * shared >= stems.len(),
            None => {
                let is_code = fact.value.contains(|c: char| c.is_ascii_digit());
                shared > 0
                    && (shared == fact.keywords.len() || shared >= 2 || shared == stems.len())
                    && (!is_code || any(&[Class::Identifier, Class::Question]) || stems.len() <= 2)
            }
        };
        if is_named { 1 + shared } else { 0 }
    }
}
