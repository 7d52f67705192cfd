//! Goals as people type them.

mod items;
mod limits;
mod phrases;
mod things;
mod wishes;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::civil::Date;

use self::items::Lister;
use self::phrases::{Intent, Phrase};
use super::facts;
use super::figures::{self, Context, Figure, calendar};
use super::keywords::Index;
use super::lexicon::{Class, Marked};
use crate::agenda::{Agenda, Aspect, Purpose};
use crate::facts::{Fact, Privacy};
use crate::value::{Kind, Per, Value, Wish};

const MAX_SUBJECT_WORDS: usize = 3;

/// `earlier` is the goal that a mid-call note adds to.
pub(crate) fn read_goal(source: &str, today: Option<Date>, earlier: Option<&Agenda>) -> Agenda {
    let (mut agenda, rest) = take_facts(source);
    // Capitals throughout mark no names and spell no codes.
    let rest = if rest.contains(char::is_lowercase) { rest } else { rest.to_lowercase() };
    let text = Marked::new(&rest);
    let (index, phrases) = (Index::new(&text), phrases::split(&text));
    let known_purpose = earlier.map(|it| it.purpose).filter(|&purpose| purpose != Purpose::Other);
    agenda.purpose = known_purpose.unwrap_or_else(|| purpose(&text, &phrases));
    let context = Context {
        today,
        is_goal: true,
        time: agenda.purpose.usual_time(),
        scheduling: !agenda.is_market(),
        counting_people: !agenda.is_market() && agenda.purpose != Purpose::Refund,
        ..Context::default()
    };
    let figures = figures::find(&text, &context);
    wishes::add(&text, &figures, &phrases, &mut agenda);

    let mut lister = Lister {
        text: &text,
        index: &index,
        figures: &figures,
        sums: limits::sums(&text, &figures, agenda.purpose),
        items: Vec::new(),
        has_main: earlier.is_some_and(|earlier| !earlier.is_blank()),
    };
    let main = lister.list(&phrases);
    agenda.items = lister.items;
    let is_in = |intent, at| phrases.iter().any(|it| it.intent == intent && it.words.contains(&at));
    let is_background = |at| is_in(Intent::Background, at) || is_in(Intent::Ask, at);
    let earlier_price = earlier.map(|earlier| &earlier.price);
    agenda.price = limits::price(&text, lister.sums, agenda.purpose, earlier_price, is_background);
    agenda.purpose = known_purpose.unwrap_or_else(|| purpose_by_price(&text, &agenda));
    // A sum to be paid in is exact, and nobody haggles over it.
    if agenda.purpose == Purpose::Pay
        && let Some(sum) = agenda.price.target.take()
    {
        agenda.wishes.push(Wish::exactly(Value::Amount(sum)));
    }
    let price = &mut agenda.price;
    if agenda.purpose == Purpose::Refund && price.limit.is_none() {
        price.target = price.target.or(price.current);
    }
    // "They quoted $140, won't pay more."
    if text
        .all()
        .any(|at| text.skip_any(at, &["not pay more", "not paying more", "same price"]).is_some())
    {
        price.limit = price.limit.or(price.scale());
    }
    agenda.missing_amount = limits::missing_amount(&text, &figures);
    agenda.is_enquiry = is_enquiry(&text, &phrases, main, &agenda);
    agenda.is_unsought = text.has(Class::Listening) || agenda.items.is_empty();
    agenda.subject = main.and_then(|main| subject(&text, main, &figures));
    add_names(&text, &figures, &mut agenda);
    agenda.things = things::find(&text, &figures, agenda.purpose);
    agenda.keywords = index.within(&text.all());
    agenda.moves_something = main.is_some_and(|main| text.has_in(&main.words, Class::Moving))
        && !text.has_in(&(1..2), Class::Asking)
        && (!agenda.existing.is_empty()
            || text.all().any(|at| matches!(text.at(at), "my" | "our" | "the")));
    agenda.replaces = text.has(Class::Replacing);
    agenda.style.twenty_four_hour = figures.iter().any(|figure| {
        let typed = text.raw(figure.words.clone());
        figure.value.kind() == Kind::Time
            && typed.find(':') == Some(2)
            && !typed.contains(['m', 'M'])
    });
    agenda
}

/// A quote, or nothing but questions, with no word of going ahead.
fn is_enquiry(text: &Marked, phrases: &[Phrase], main: Option<&Phrase>, agenda: &Agenda) -> bool {
    let may_go_ahead = phrases.iter().filter(|it| it.intent != Intent::Avoid).any(|phrase| {
        let goes_ahead =
            |at| matches!(text.at(at), "book" | "schedule" | "order" | "buy" | "switch" | "ahead");
        phrase.intent != Intent::Ask && phrase.words.clone().any(goes_ahead)
    });
    let wants_quote = main.is_some_and(|main| {
        text.has_in(&main.words, Class::Enquiry) && agenda.purpose != Purpose::LowerBill
    });
    let is_thing = |main: &Phrase| {
        main.intent == Intent::Bare
            && agenda.wishes.is_empty()
            && !text.has_in(&main.words, Class::ToRefund)
    };
    let only_asks = main.map_or(agenda.wishes.is_empty(), is_thing)
        && agenda.find(Aspect::Answer).is_some()
        && !may_go_ahead;
    text.has(Class::OnlyAsking) || only_asks || wants_quote && !may_go_ahead
}

/// The first thing that the main phrase names after its verb.
fn subject(text: &Marked, main: &Phrase, figures: &[Figure]) -> Option<String> {
    let plain = [Class::Enquiry, Class::Ceiling, Class::Floor, Class::Target];
    let names = |&at: &usize| {
        text.is_naming(at)
            && !is_figure(figures, at)
            && !text.is_any(at, &plain)
            && !text.at(at).ends_with("ed")
    };
    let first =
        (main.body + usize::from(main.intent == Intent::Get)..main.words.end).find(names)?;
    let length = (first..main.words.end).take_while(names).take(MAX_SUBJECT_WORDS).count();
    Some(text.raw(first..first + length).to_lowercase())
}

/// The goal's facts, and its text without them, so that a date of birth is not taken for a wish.
fn take_facts(source: &str) -> (Agenda, String) {
    let mut agenda = Agenda { shareable: source.to_owned(), ..Agenda::default() };
    let mut rest = source.to_owned();
    let mut found = facts::find_facts(&Marked::new(source));
    found.sort_by_key(|(_, bytes)| Reverse(bytes.start));
    let mut limit = source.len();
    for (fact, bytes) in found {
        let bytes = bytes.start..bytes.end.min(limit);
        limit = bytes.start;
        // "Get claim 88213 reprocessed" is still about a claim.
        let is_within = source[..bytes.start].trim_end().ends_with(char::is_alphabetic)
            && source[bytes.end..].trim_start().starts_with(char::is_alphabetic)
            && source[bytes.clone()].starts_with(&fact.label)
            && matches!(fact.topic, None | Some(Class::Booking | Class::Account));
        rest.replace_range(bytes.clone(), if is_within { &fact.label } else { "," });
        if fact.privacy != Privacy::Open {
            agenda.shareable.replace_range(bytes, &format!("[{}]", fact.label));
        }
        agenda.facts.insert(0, fact);
    }
    (agenda, rest)
}

/// Capitalised runs are names for the recogniser, and after "to" or "in" they are places.
fn add_names(text: &Marked, figures: &[Figure], agenda: &mut Agenda) {
    let is_free = |at| !is_figure(figures, at);
    let mut at = 1;
    while at < text.words.len() {
        let has_house_number = text.at(at).bytes().all(|c| c.is_ascii_digit()) && is_free(at);
        let first = at + usize::from(has_house_number);
        let belongs = |&next: &usize| {
            text.is_name(next) && is_free(next) && (next == at || !text.joined(next).is_empty())
        };
        let end = first + (first..text.words.len()).take_while(belongs).count();
        if end == first {
            at += 1;
            continue;
        }
        let lead = text.before(at - usize::from(text.before(at) == "the"));
        let topic = match lead {
            "in" | "near" => Some(Class::AskPlace),
            "to" => Some(Class::AskDestination),
            "from" => Some(Class::AskOrigin),
            "at" | "with" | "see" => Some(Class::AskVenue),
            _ => (text.joined(end) == "to" && text.is_name(end + 1)).then_some(Class::AskOrigin),
        };
        let topic = if has_house_number { topic.or(Some(Class::Address)) } else { topic };
        let value = text.raw(at..end).to_owned();
        if !value.contains(|c: char| c.is_ascii_digit()) {
            agenda.names.push(value.clone());
        }
        if topic.is_some() {
            let label = if topic == Some(Class::Address) { "address" } else { lead }.to_owned();
            agenda.facts.push(Fact {
                label,
                value,
                topic,
                keywords: Vec::new(),
                privacy: Privacy::Open,
            });
        }
        at = end;
    }
    let own_names = agenda.facts.iter().filter(|fact| fact.topic == Some(Class::Name));
    agenda.names.extend(own_names.map(|fact| fact.value.clone()));
    let mut seen = BTreeSet::new();
    agenda.names.retain(|name| seen.insert(name.clone()));
}

/// The first verb of the main phrase decides, so that "buy a dining table" is no dinner.
fn purpose(text: &Marked, phrases: &[Phrase]) -> Purpose {
    let has_day = || text.all().any(|at| calendar::day(text, at, None).is_some());
    let first_in = |phrase: &Phrase| {
        let found =
            text.hits_in(&phrase.words).filter_map(|hit| Some((hit, purpose_of(hit.label)?)));
        let first = found.min_by_key(|(hit, _)| (hit.start, Reverse(hit.end)))?.1;
        let is_refund = text.has_in(&phrase.words, Class::ToRefund);
        let is_other = !matches!(first, Purpose::Cancel | Purpose::Pay | Purpose::Sell);
        Some(if is_refund && is_other { Purpose::Refund } else { first })
    };
    let is_wanted =
        |it: &&Phrase| it.intent == Intent::Get || it.intent == Intent::Bare && it.words.start == 0;
    let is_context = |it: &&Phrase| matches!(it.intent, Intent::Background | Intent::Bare);
    let wanted = phrases.iter().filter(is_wanted).take(2).find_map(first_in);
    let wanted =
        wanted.filter(|&it| it != Purpose::Pay || phrases.first().and_then(first_in) == wanted);
    match wanted.or_else(|| phrases.iter().filter(is_context).find_map(first_in)) {
        // Renting for some days is a booking.
        Some(Purpose::Buy) if text.words.iter().any(|word| word.text == "rent") && has_day() => {
            Purpose::Book
        }
        Some(Purpose::Book) if text.has(Class::ToDine) => Purpose::Dine,
        // "They cancelled my flight" is no wish to cancel.
        Some(Purpose::Cancel | Purpose::Pay | Purpose::Buy) if wanted.is_none() => Purpose::Other,
        purpose => purpose.unwrap_or_default(),
    }
}

pub(super) fn purpose_of(class: Class) -> Option<Purpose> {
    Some(match class {
        Class::ToDine => Purpose::Dine,
        Class::ToBook => Purpose::Book,
        Class::ToSell => Purpose::Sell,
        Class::ToLowerBill => Purpose::LowerBill,
        Class::ToBuy => Purpose::Buy,
        Class::ToRefund => Purpose::Refund,
        Class::ToCancel => Purpose::Cancel,
        Class::ToRepair => Purpose::Repair,
        Class::ToTrack => Purpose::Track,
        Class::ToPay => Purpose::Pay,
        _ => return None,
    })
}

/// Where the verb says little, the prices tell what kind of call it is.
fn purpose_by_price(text: &Marked, agenda: &Agenda) -> Purpose {
    let price = &agenda.price;
    let is_bargaining = text
        .all()
        .any(|at| text.skip_any(at, &["unless", "or cancel", "or else", "otherwise"]).is_some());
    let is_own = (0..text.words.len()).any(|at| text.skip(at, "for my").is_some());
    match (agenda.purpose, price.current) {
        // "Cancel unless they match $15" hopes to stay.
        (Purpose::Cancel, _) if price.limit.is_some() && is_bargaining => Purpose::LowerBill,
        (Purpose::Buy, _) if price.receiving => Purpose::Sell,
        (Purpose::Book | Purpose::Dine, _) if price.receiving && text.has(Class::ToRefund) => {
            Purpose::Refund
        }
        (Purpose::Other, _) if price.receiving && is_own => Purpose::Sell,
        (Purpose::Other, Some(now)) if !price.receiving && now.per == Some(Per::Month) => {
            Purpose::LowerBill
        }
        (Purpose::Pay, Some(_)) if price.limit.is_some() => Purpose::Buy,
        (purpose, _) => purpose,
    }
}

fn is_figure(figures: &[Figure], at: usize) -> bool {
    figures.iter().any(|figure| figure.words.contains(&at))
}
