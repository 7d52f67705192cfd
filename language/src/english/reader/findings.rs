//! What a turn says about each item of the agenda.

use super::{Part, Turn};
use crate::agenda::{Aspect, Item, Purpose};
use crate::english::keywords::Index;
use crate::english::lexicon::{Class, Marked};
use crate::reading::{Act, Certainty, Effect, Finding, Speaker};

/// By [`Keywords::shared`](crate::english::Keywords::shared): a word in common, and two words.
const RELATED: usize = 2;
const SAME_MATTER: usize = 4;

const GRANTS: [Act; 4] = [Act::Done, Act::Accept, Act::Waiver, Act::Promise];
const DENIES: [Act; 2] = [Act::Refusal, Act::Stonewall];
const PUTS_FORWARD: [Act; 6] =
    [Act::Offer, Act::Upsell, Act::Fee, Act::Pressure, Act::ReadBack, Act::Done];

type Match<'p> = Option<(Effect, Certainty, &'p Part)>;

impl Turn<'_> {
    pub(super) fn findings(&self, parts: &[Part]) -> Vec<Finding> {
        let finding = |(place, item): (usize, &Item)| {
            let (effect, certainty, part) = match item.aspect {
                _ if self.situation.speaker == Speaker::You => self.raised(item, parts),
                Aspect::Main => (self.substituted(item, parts))
                    .or_else(|| granted(item, parts))
                    .or_else(|| self.unbooked(parts)),
                Aspect::Errand => granted(item, parts),
                Aspect::Answer => volunteered(item, parts),
                Aspect::Condition => {
                    self.stated(item, parts).or_else(|| self.answered(item, parts))
                }
                // The acts and the figures settle these.
                _ => None,
            }?;
            let span = self.text.bytes(part.words.clone());
            Some(Finding { item: place, effect, certainty, span })
        };
        self.situation.goal.agenda.listed().filter_map(finding).collect()
    }

    fn raised<'p>(&self, item: &Item, parts: &'p [Part]) -> Match<'p> {
        let asks = |part: &Part| {
            part.may(&[Act::Question, Act::Request, Act::Condition])
                || self.text.words[part.words.start].questioned
        };
        let turn_asks = parts.iter().any(asks);
        let could_raise = |part: &&Part| {
            item.aspect != Aspect::Answer || asks(part) || turn_asks && part.does(&[Act::Inform])
        };
        let fits =
            parts.iter().filter(could_raise).map(|it| (item.keywords.shared(&it.keywords), it));
        let (shared, part) = fits.max_by_key(|&(shared, _)| shared).filter(|it| it.0 > 0)?;
        let needed = if asks(part) { RELATED } else { SAME_MATTER };
        let is_whole = shared >= needed.min(item.keywords.shared(&item.keywords));
        Some((Effect::Raised, if is_whole { Certainty::Likely } else { Certainty::Possible }, part))
    }

    /// They do or offer something other than the refund or the cancellation that was asked for.
    fn substituted<'p>(&self, main: &Item, parts: &'p [Part]) -> Match<'p> {
        let deed = match self.situation.goal.agenda.purpose {
            Purpose::Cancel => "cancel",
            Purpose::Refund => "refund",
            _ => return self.closed_instead(main, parts),
        };
        let goal = Marked::new(&self.situation.goal.agenda.shareable);
        let is_lesser = |part: &Part| match deed {
            "refund" => {
                part.keywords.is_about("voucher") && !main.keywords.is_about("voucher")
                    || self.text.has_in(&part.words, Class::Replacement)
                        && !part.keywords.is_about("refund")
                        && !goal.has(Class::Replacement)
            }
            _ => {
                self.text.has_in(&part.words, Class::AddOn)
                    && main.keywords.shared(&part.keywords) <= 3
                    && !Marked::new(&main.text).has(Class::AddOn)
            }
        };
        let is_it = |part: &Part| {
            // A charge is "cancelled" as well as refunded.
            let is_about = part.keywords.is_about(deed)
                || deed == "refund"
                    && (part.does(&[Act::Waiver])
                        || part.keywords.is_about("cancel")
                            && self.text.has_in(&part.words, Class::Charge));
            is_about && !is_lesser(part) && !part.does(&DENIES)
        };
        let is_other = |part: &&Part| {
            let does_other =
                ["cancel", "booking", "change"].iter().any(|it| part.keywords.is_about(it));
            part.does(&[Act::Done]) && does_other
                || part.does(&[Act::Done, Act::Offer, Act::Accept]) && is_lesser(part)
        };
        let other = parts.iter().find(is_other).filter(|_| !parts.iter().any(is_it))?;
        let mut dropped = self.situation.goal.agenda.items.iter().filter(|item| item.is_dropped);
        let is_allowed = dropped.any(|item| item.keywords.shared(&other.keywords) > 0);
        let is_plain = deed == "refund"
            && is_lesser(other)
            && !(is_allowed || self.situation.figures.is_settled);
        Some((
            Effect::Broken,
            if is_plain { Certainty::Likely } else { Certainty::Possible },
            other,
        ))
    }

    /// "Your account has been closed" grants nothing to someone who asked for something else.
    fn closed_instead<'p>(&self, main: &Item, parts: &'p [Part]) -> Match<'p> {
        let only_closes = |part: &Part| {
            part.keywords.is_about("cancel")
                && !["booking", "change"].iter().any(|it| part.keywords.is_about(it))
                && !self.text.has_in(&part.words, Class::Charge)
                && main.keywords.shared(&part.keywords) == 0
        };
        let mut done = parts.iter().filter(|part| part.does(&[Act::Done]));
        let first = done.next().filter(|part| only_closes(part) && done.all(only_closes))?;
        Some((Effect::Broken, Certainty::Possible, first))
    }

    /// "I couldn't make the reservation" is about a booking, whatever the goal calls it.
    fn unbooked<'p>(&self, parts: &'p [Part]) -> Match<'p> {
        let fails = |part: &&Part| part.does(&[Act::Refusal]) && part.keywords.is_about("booking");
        let part = parts.iter().find(fails).filter(|_| self.situation.goal.agenda.is_booking())?;
        Some((Effect::Refused, Certainty::Likely, part))
    }

    /// "There's a two year contract", "we don't allow dogs".
    fn stated<'p>(&self, item: &Item, parts: &'p [Part]) -> Match<'p> {
        let asserts = |part: &&Part| {
            let words = &part.words;
            // "Let me see if they have parking" says nothing yet.
            let supposes = self.text.has_in(words, Class::Wait)
                && words
                    .clone()
                    .any(|at| matches!(self.text.at(at), "if" | "whether" | "about" | "on"))
                && !words.clone().any(|at| self.text.denies(at));
            part.does(&PUTS_FORWARD) || !supposes && !part.does(&[Act::Question, Act::Verify])
        };
        parts.iter().rev().filter(asserts).find_map(|part| {
            let is_met = item.keywords.verdict(&part.keywords)?;
            let is_asked = self.question_about(item).is_some();
            let is_plain = item.keywords.has_condition()
                || item.keywords.shared(&part.keywords)
                    >= SAME_MATTER.min(item.keywords.shared(&item.keywords));
            // A word in passing breaks nothing: "I see that you had a contract before".
            let is_pressed = part.may(&PUTS_FORWARD)
                || part.may(&DENIES)
                || part.does(&[Act::Promise, Act::Task]);
            let is_news =
                is_met || is_asked || is_pressed || item.kind == crate::agenda::ItemKind::Get;
            let certainty = match is_news && (is_plain || is_asked || part.may(&PUTS_FORWARD)) {
                true => Certainty::Likely,
                false => Certainty::Possible,
            };
            Some((if is_met { Effect::Met } else { Effect::Broken }, certainty, part))
        })
    }

    /// A plain yes or no to the user's question about it.
    fn answered<'p>(&self, item: &Item, parts: &'p [Part]) -> Match<'p> {
        let text = self.text;
        let is_met_by_yes = self.question_about(item)?;
        // In "sure, let me check, no they don't" only the end is the answer.
        let start = text.hits_of(Class::Wait).map(|hit| hit.end).max().unwrap_or(0);
        let affirms = ["it does", "they do", "we do", "it is", "they are", "there is", "you can"];
        let is_no =
            (start..text.words.len()).any(|at| text.denies(at) || text.at(at) == "unfortunately");
        let is_yes = (start..text.words.len()).any(|at| {
            matches!(text.at(at), "yes" | "yeah" | "yep" | "absolutely")
                && (start == 0 || at > start)
                || text.skip_any(at, &affirms).is_some()
        });
        let effect = if is_met_by_yes != is_no { Effect::Met } else { Effect::Broken };
        (is_no || is_yes).then_some((effect, Certainty::Likely, parts.last()?))
    }

    /// Whether a yes would meet the item, if the user has just asked about it.
    fn question_about(&self, item: &Item) -> Option<bool> {
        let asks =
            self.situation.other_acts.iter().any(|act| matches!(act, Act::Question | Act::Request));
        let question = Marked::new(self.situation.unanswered.filter(|_| asks)?);
        // After "so there's no contract?" a yes and a no both say that there is none.
        let is_plain = !question.all().any(|at| question.denies(at));
        item.keywords.verdict(&Index::new(&question).within(&question.all())).filter(|_| is_plain)
    }
}

/// A clause that only speaks of the item raises it, and counts for less than one that settles it.
fn granted<'p>(item: &Item, parts: &'p [Part]) -> Match<'p> {
    let found = parts.iter().filter_map(|part| {
        let shared = item.keywords.shared(&part.keywords);
        let effect = match shared {
            0 => return None,
            _ if part.does(&DENIES) => Effect::Refused,
            _ if part.does(&GRANTS) && !part.does(&[Act::Logged]) => Effect::Met,
            SAME_MATTER.. => Effect::Raised,
            _ => return None,
        };
        Some((effect, if shared >= RELATED { Certainty::Sure } else { Certainty::Likely }, part))
    });
    found.max_by_key(|(effect, ..)| *effect != Effect::Raised)
}

/// They tell the user before being asked.
fn volunteered<'p>(item: &Item, parts: &'p [Part]) -> Match<'p> {
    let tells = |part: &&Part| {
        !part.does(&[Act::Question, Act::Verify, Act::Other, Act::Closing, Act::Vague, Act::Upsell])
    };
    let fits = parts.iter().filter(tells).map(|part| (item.keywords.shared(&part.keywords), part));
    let (shared, part) = fits.max_by_key(|&(shared, _)| shared).filter(|it| it.0 >= RELATED)?;
    let is_whole = shared >= SAME_MATTER.min(item.keywords.shared(&item.keywords) - 1);
    Some((Effect::Met, if is_whole { Certainty::Likely } else { Certainty::Possible }, part))
}
