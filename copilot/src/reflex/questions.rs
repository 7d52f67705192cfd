//! Questions that the goal or the user's facts can answer.

use super::{Point, Scene};
use crate::facts::Fact;
use crate::ledger::Heard;
use crate::reading::{Clause, Cue, Reading};
use crate::value::{Kind, Unit, Value};

impl Scene<'_> {
    pub(super) fn asked(&self, heard: &Heard) -> Option<Point> {
        let reading = heard.reading;
        let (mut kinds, mut endings, mut facts) = (Vec::new(), Vec::new(), Vec::<Fact>::new());
        for (index, clause) in
            reading.clauses.iter().enumerate().filter(|(_, clause)| is_asking(clause, reading))
        {
            if clause.cues.has(Cue::Ending)
                && clause.cues.any(&[Cue::AskDay, Cue::AskWhen, Cue::DayNoun])
            {
                endings.clone_from(&self.aims.endings);
            }
            kinds.extend(self.kinds_asked(clause, heard));
            let reads_out = reading
                .mentions
                .iter()
                .any(|mention| mention.clause == index && mention.value.kind() == Kind::Code);
            for fact in self.facts_asked(clause).filter(|_| !reads_out) {
                facts.extend((!facts.contains(fact)).then(|| fact.clone()));
            }
        }
        kinds.sort();
        kinds.dedup();
        // Asked for a day once more, the user most likely needs the other end of the trip.
        if kinds.contains(&Kind::Day) && self.ledger.yours.contains_key(&Kind::Day) {
            endings.clone_from(&self.aims.endings);
        }
        let is_supplied = |kind: &Kind| {
            let supplies = |value: &Value| value.kind() == *kind && value.is_precise();
            heard.offers.iter().any(supplies) && !reading.has(Cue::Alternative)
        };
        let open = kinds.iter().filter(|kind| self.aims.has(kind) && !is_supplied(kind));
        let wishes = open
            .flat_map(|kind| self.wanted(kind))
            .filter(|wish| !self.ledger.is_refused(&wish.value));
        let wishes: Vec<_> = wishes.collect();
        (wishes.len() + endings.len() + facts.len() > 0).then_some(Point::Asked {
            wishes,
            endings,
            facts,
        })
    }

    fn kinds_asked(&self, clause: &Clause, heard: &Heard) -> Vec<Kind> {
        let cues = clause.cues;
        let is_about_end =
            cues.has(Cue::Ending) && !cues.has(Cue::Starting) && !self.aims.endings.is_empty();
        let is_about_other = is_about_end || cues.any(&[Cue::Birth, Cue::Past, Cue::History]);
        // In a read-back, "the time is six" is no question about the time.
        let nouns_ask = !heard.is_formal() || heard.offers.is_empty();
        let asks = |own, noun| {
            !is_about_other && (cues.any(&[own, Cue::AskWhen]) || nouns_ask && cues.has(noun))
        };
        let is_counted = |kind: &Kind| {
            let Kind::Count(Unit::Thing(noun)) = kind else { return false };
            let is_only_count = cues.has(Cue::AskParty)
                && !self.aims.has(&Kind::Count(Unit::People))
                && !cues.has(Cue::People);
            cues.has(Cue::AskCount)
                && (is_only_count || clause.claims.iter().any(|claim| noun.starts_with(&claim.key)))
        };
        let usual = [
            (Kind::Day, asks(Cue::AskDay, Cue::DayNoun)),
            (Kind::Time, asks(Cue::AskTime, Cue::TimeNoun)),
            (
                Kind::Count(Unit::People),
                cues.has(Cue::AskParty) || cues.has(Cue::AskCount) && cues.has(Cue::People),
            ),
            (Kind::Amount, cues.has(Cue::AskPrice)),
            (Kind::Count(Unit::Nights), cues.has(Cue::AskStay) && !cues.has(Cue::History)),
        ];
        let things = self.aims.wishes.iter().map(|wish| wish.value.kind()).filter(is_counted);
        usual
            .into_iter()
            .filter(|(_, is_asked)| *is_asked)
            .map(|(kind, _)| kind)
            .chain(things)
            .collect()
    }

    fn facts_asked(&self, clause: &Clause) -> impl Iterator<Item = &Fact> {
        let cues = clause.cues;
        let relevance = move |fact: &Fact| match fact.topic {
            Some(Cue::Name) if cues.has(Cue::AskName) => 1,
            Some(Cue::Name)
                if cues.any(&[Cue::AskVenue, Cue::Introduction]) && !cues.has(Cue::OwnDetail) =>
            {
                0
            }
            Some(Cue::AskWhich) => match fact.relevance(clause) {
                // The question must share a word with the thing, and not be about its day or place.
                2.. if !cues.any(&[Cue::AskDay, Cue::AskTime, Cue::AskPlace]) => 1,
                _ => 0,
            },
            Some(Cue::Address) if cues.has(Cue::Email) => 0,
            Some(Cue::Account)
                if cues.any(&[Cue::Name, Cue::Postcode, Cue::Address, Cue::Phone, Cue::Email])
                    && !cues.has(Cue::Identifier) =>
            {
                0
            }
            // "Shall I cancel the order?" names an order without asking for its number.
            Some(Cue::Account | Cue::Booking | Cue::Phone) if !cues.has(Cue::Identifier) => 0,
            _ => fact.relevance(clause),
        };
        let answers: Vec<_> = self
            .facts
            .iter()
            .chain(&self.aims.things)
            .map(|fact| (fact, relevance(fact)))
            .filter(|(_, score)| *score > 0)
            .collect();
        // Of "first name" and "last name", the one that shares more words with the question.
        let is_outdone = |fact: &Fact, score: usize| {
            let is_rival = |other: &Fact| {
                other.topic.is_some() && other.topic == fact.topic
                    || other.keywords.iter().any(|word| fact.keywords.contains(word))
            };
            answers.iter().any(|&(other, better)| better > score && is_rival(other))
        };
        let best: Vec<_> = answers
            .iter()
            .filter(|&&(fact, score)| !is_outdone(fact, score))
            .map(|&(fact, _)| fact)
            .collect();
        best.into_iter()
    }
}

fn is_asking(clause: &Clause, reading: &Reading) -> bool {
    let tells = [Cue::Confirmed, Cue::Wait, Cue::Promise];
    let is_terse = reading.is_terse()
        && clause.cues.any(&[Cue::Name, Cue::Birth, Cue::Identifier, Cue::Postcode, Cue::Address]);
    let sentence = || reading.clauses.iter().filter(|other| other.sentence == clause.sentence);
    let is_in_question = sentence().any(|other| {
        other.cues.any(&[Cue::Ask, Cue::AskTime, Cue::AskDay, Cue::AskWhen])
            || other.question && !other.cues.any(&[Cue::Closing, Cue::ReadBack, Cue::Pleasantry])
    });
    !clause.cues.has(Cue::Closing)
        && (clause.question || (is_terse || is_in_question) && !clause.cues.any(&tells))
}
