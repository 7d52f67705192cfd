//! Hints in words: what happened, an arrow, what to do; and a cue for the ear.

use super::lexicon::Class;
use super::show::{self, Style};
use crate::advice::{Advice, MAX_CUE_WORDS, MAX_HINT_CHARS, clip};
use crate::agenda::{Aspect, Item, ItemKind, Rival};
use crate::facts::{Fact, Privacy};
use crate::point::{Lever, Point, Working};
use crate::value::{Bound, Kind, Money, Value, Wish};

pub const REPEAT_CUE: &str = "Ask them to repeat that";

/// What happened, what to do, and the cue.
type Line = (String, String, String);

/// The first point, with the news of a second if there is room.
pub fn advice(first: &Point, second: Option<&Point>, style: Style, turn: Option<usize>) -> Advice {
    let (what, action, cue) = line(first, style);
    let both = second.map(|second| format!("{what}; {}", line(second, style).0));
    let fits = |text: &String| text.chars().count() <= MAX_HINT_CHARS;
    let text = (both.iter().map(|both| format!("{both} → {action}")).chain(both.clone()))
        .find(fits)
        .unwrap_or_else(|| format!("{what} → {action}"));
    Advice::new(first.kind(), &text, &cue, turn)
}

fn line(point: &Point, style: Style) -> Line {
    let value = |value: &Value| show::value(value, style);
    let values = |values: &[Value]| show::values(values, style);
    let wishes = |wishes: &[Wish]| show::wishes(wishes, style);
    let lever = |next: &Lever| lever(next, style);
    let fixed = |what: &str, action: &str, cue: &str| (what.into(), action.into(), cue.into());
    let at = |price: &Option<Money>| {
        price.map(|it| format!(" at {}", show::money(it))).unwrap_or_default()
    };
    match point {
        Point::Scam => fixed(
            "this looks like a scam",
            "give no code or money, hang up, ring the number you know",
            "Likely scam. Give nothing. Hang up",
        ),
        Point::Changed { was, now } if was.money().is_none() => (
            format!("earlier {}, now {}", value(was), value(now)),
            "ask which is right".into(),
            format!("Ask: {} or {}?", show::brief(was), show::brief(now)),
        ),
        Point::Changed { was, now } => (
            format!("earlier {}, now {}", value(was), value(now)),
            format!("hold them to {}", show::brief(was)),
            format!("Hold them to {}", show::brief(was)),
        ),
        Point::Retracted { figure } => (
            match figure {
                Some(figure) => format!("they are going back on it: {}", value(figure)),
                None => "they are going back on it".into(),
            },
            "hold them to what they said".into(),
            "Hold them to their word".into(),
        ),
        Point::Disowned(last_time) => {
            let reference =
                last_time.rsplit_once("Reference ").map(|(_, it)| it.trim_end_matches('.'));
            let when = last_time.split_once("):").and_then(|(head, _)| head.split_once('('));
            (
                format!(
                    "last time{} they promised this",
                    when.map(|(_, it)| format!(" ({it})")).unwrap_or_default()
                ),
                reference.map_or("remind them".into(), |code| format!("quote reference {code}")),
                "They promised it last time".into(),
            )
        }
        Point::Misheard { heard, said } => (
            format!("they have {}, you said {}", value(heard), value(said)),
            "correct them".into(),
            format!("Correct them: {}", show::brief(said)),
        ),
        Point::Misread { label, heard, value } => (
            format!("they read {heard}"),
            format!("your {label} is {value}"),
            "Misread. Repeat your number".into(),
        ),
        Point::Broken { item, price } => {
            let want = clip(&item.text, 45);
            let what = match price {
                Some(price) => format!("{}: not what you want", show::money(*price)),
                None => "not what you want".into(),
            };
            let action = match item.kind {
                ItemKind::Avoid => format!("say no ({want})"),
                _ => format!("insist: {want}"),
            };
            (what, action, spoken(format!("Remember: {want}"), "Not what you want"))
        }
        Point::PastLimit { price, working, receiving, lever: next } => {
            past_limit(*price, working, *receiving, next, style)
        }
        Point::Fee { figure, label, is_barred } => {
            let what = match (figure, label) {
                (Some(figure), Some(label)) => format!("{label}: {}", value(figure)),
                (Some(figure), None) => format!("a catch: {}", value(figure)),
                (None, _) => "a charge or a catch".into(),
            };
            let (action, cue) = match figure {
                _ if *is_barred => ("refuse it, ask them to waive it", "Ask to waive it"),
                Some(Value::Amount(_) | Value::Percent(_)) => {
                    ("ask why, and if it can be waived", "Ask to waive it")
                }
                _ => ("ask exactly what it costs you", "Ask what that costs"),
            };
            let sum = figure.as_ref().and_then(Value::money).map(show::figure);
            let cue = sum.map_or(cue.into(), |sum| spoken(format!("{sum} fee. {cue}"), cue));
            (what, action.into(), cue)
        }
        Point::Stonewalled => fixed(
            "not granted: they send you elsewhere",
            "ask to settle it on this call, or for a supervisor",
            "Not granted. Settle it now",
        ),
        Point::Retention { price } => (
            format!("an offer to keep you{}", at(price)),
            "repeat that you are cancelling".into(),
            "Repeat that you're cancelling".into(),
        ),
        Point::Upsell { price } => (
            format!("an extra you did not ask for{}", at(price)),
            "you can just say no".into(),
            "An upsell. You can decline".into(),
        ),
        Point::Hurried => fixed(
            "they are pressing you",
            "take your time, you need not decide now",
            "Take your time",
        ),
        Point::Vague => {
            fixed("nobody and no date", "ask who will do it, and by when", "Ask who, and by when")
        }
        Point::Conflict { heard, only, wanted, exhausted } => {
            conflict(heard, *only, wanted, *exhausted, style)
        }
        Point::Refused { what, instead, next } => {
            let news = if what.is_empty() {
                "they said no".into()
            } else {
                format!("no to {}", values(what))
            };
            match instead {
                Some(other) => (
                    news,
                    format!("their {} fits your goal", value(other)),
                    format!("Take {}", show::brief(other)),
                ),
                None => (news, lever(next), lever_cue(next)),
            }
        }
        Point::Asked { wishes, endings, facts } => asked(wishes, endings, facts, style),
        Point::AskedForLimit { receiving } => (
            "they want your limit".into(),
            format!(
                "keep it private, ask for their best {}",
                if *receiving { "offer" } else { "price" }
            ),
            "Let them name a figure".into(),
        ),
        Point::FirstOffer { price, lever: next } => (
            format!("{} is only their first offer", show::money(*price)),
            lever(next),
            "First offer. Push once more".into(),
        ),
        Point::Unsettled(Item { aspect: Aspect::Reference, .. }) => fixed(
            "no reference number yet",
            "ask for one before you hang up",
            "Get a reference number",
        ),
        Point::Unsettled(item) => (
            "before you hang up".into(),
            match item.aspect {
                Aspect::Condition => format!("check: {}", clip(&item.text, 70)),
                Aspect::Answer if item.text.starts_with("if ") => {
                    format!("ask {}", clip(&item.text, 70))
                }
                _ => clip(&item.text, 75),
            },
            spoken(format!("Wait: {}", item.text), "Wait, one thing is left"),
        ),
        Point::Press(option) => (
            format!("menu: {}", clip(&option.label, 70)),
            format!("press {}", option.key),
            format!("Press {}", option.key.replace('*', "star").replace('#', "pound")),
        ),
        Point::ReadBack { heard, rival } => (
            match rival {
                Some(rival) => format!("that was {} or {}", value(rival), value(heard)),
                None if matches!(heard, Value::Unread(_)) => "missed the reference".into(),
                None => format!("not sure of {}", value(heard)),
            },
            "ask them to repeat it".into(),
            REPEAT_CUE.into(),
        ),
        Point::AskFor(wanted) => (
            "still open".into(),
            format!("ask for {}", wishes(wanted)),
            format!("Ask for {}", brief_wishes(wanted)),
        ),
        Point::State(goal) => (
            format!("your goal: {}", clip(goal, 60)),
            "say it in one sentence".into(),
            "Say what you called for".into(),
        ),
        Point::Try(next) => ("no deal yet".into(), lever(next), lever_cue(next)),
        Point::Accept(terms) => (
            format!("{} fits", values(terms)),
            "say yes and have them confirm it".into(),
            "That fits. Say yes".into(),
        ),
        Point::Wrap => (
            "it is agreed".into(),
            "have them repeat the details, then wrap up".into(),
            "All agreed. Wrap up".into(),
        ),
    }
}

fn past_limit(
    price: Money,
    working: &Working,
    receiving: bool,
    next: &Lever,
    style: Style,
) -> Line {
    let shown = show::money(price);
    let verdict = if receiving { "too low" } else { "over budget" };
    let what = match working {
        Working::Said => format!("{shown} is {verdict}"),
        Working::SaidOf(label) => format!("{label} of {shown} is over your limit"),
        Working::Sum(parts) => {
            let parts: Vec<_> = parts.iter().map(|&part| show::figure(part)).collect();
            format!("{} = {shown}, {verdict}", parts.join(" + "))
        }
        Working::Instalments(count, each) => {
            format!("{count} × {} = {shown}, {verdict}", show::figure(*each))
        }
        Working::Plus(extra) => {
            format!("the extra {} puts it {verdict}", show::value(extra, style))
        }
        Working::Less(off) => format!("{} off is still {verdict}", show::value(off, style)),
        Working::Later => format!("it rises to {shown}, {verdict}"),
    };
    let (action, cue) = match working {
        Working::Later => {
            ("ask to keep the first price".into(), "Ask to keep today's price".into())
        }
        _ => (lever(next, style), lever_cue(next)),
    };
    (what, action, spoken(format!("{}? {cue}", show::figure(price)), &cue))
}

/// `cue`, unless it is too long to whisper.
fn spoken(cue: String, shorter: &str) -> String {
    if cue.split_whitespace().count() <= MAX_CUE_WORDS { cue } else { shorter.to_owned() }
}

fn conflict(heard: &[Value], only: bool, wanted: &[Wish], exhausted: bool, style: Style) -> Line {
    let what =
        format!("they said {}{}", show::values(heard, style), if only { " only" } else { "" });
    let wishes = show::wishes(wanted, style);
    let is_plain =
        |wish: &Wish| wish.bound == Bound::Exactly && !matches!(wish.value.kind(), Kind::Count(_));
    let ask = || spoken(format!("Ask for {}", brief_wishes(wanted)), "Ask what else they have");
    let (action, cue) = match wanted.iter().all(is_plain) {
        _ if wanted.is_empty() => {
            ("ask what else they have".into(), "Ask what else they have".into())
        }
        true if exhausted && only => {
            (format!("ask about a waiting list for {wishes}"), "Ask about a waiting list".into())
        }
        true if exhausted => {
            (format!("ask for anything closer to {wishes}"), "Ask for something closer".into())
        }
        true => (format!("ask for {wishes}"), ask()),
        false => (format!("you need {wishes}"), ask()),
    };
    (what, action, cue)
}

fn asked(wishes: &[Wish], endings: &[Wish], facts: &[Fact], style: Style) -> Line {
    let topic = |wish: &Wish| match wish.value.kind() {
        Kind::Day | Kind::Time => "when".to_owned(),
        Kind::Amount => "how much".to_owned(),
        _ => "how many".to_owned(),
    };
    let label = |fact: &Fact| match fact.topic {
        Some(Class::AskVenue | Class::AskWhich) => "which".to_owned(),
        Some(Class::AskPlace | Class::AskOrigin | Class::AskDestination) => "where".to_owned(),
        _ if fact.label.is_empty() => "about this".to_owned(),
        _ => format!("your {}", fact.label),
    };
    let mut topics: Vec<_> =
        wishes.iter().chain(endings).map(topic).chain(facts.iter().map(label)).collect();
    topics.dedup();
    let answers = |list: &dyn Fn(&[Wish]) -> String| {
        let until = (!endings.is_empty()).then(|| format!("until {}", list(endings)));
        let values = facts.iter().map(|fact| match fact.privacy {
            Privacy::Withheld => "see your own notes".to_owned(),
            _ => fact.value.clone(),
        });
        let wished = (!wishes.is_empty()).then(|| list(wishes));
        wished.into_iter().chain(until).chain(values).collect::<Vec<_>>().join(", ")
    };
    let (full, brief) = (answers(&|wishes| show::wishes(wishes, style)), answers(&brief_wishes));
    let topics = topics.join(" and ").replace(" and your ", " and ");
    let what = format!("they ask {}{topics}", if topics.starts_with("your") { "for " } else { "" });
    let is_long = format!("{what} → {full}").chars().count() > MAX_HINT_CHARS;

    (if is_long { "they ask".into() } else { what }, full, spoken(brief, "The answer is on screen"))
}

fn brief_wishes(wishes: &[Wish]) -> String {
    let brief = |wish: &Wish| match wish.bound {
        Bound::Exactly => show::brief(&wish.value),
        _ => show::wish(wish, Style::default()),
    };
    show::list(wishes.iter().map(|wish| (wish.value.kind(), brief(wish))))
}

fn lever(lever: &Lever, style: Style) -> String {
    match lever {
        Lever::Rival(Rival { name: Some(name), price }) => {
            format!("mention {name} at {}", show::figure(*price))
        }
        Lever::Rival(Rival { name: None, price }) => {
            format!("mention your other offer of {}", show::figure(*price))
        }
        Lever::Offer(wishes) => format!("offer {}", show::wishes(wishes, style)),
        _ => fixed_lever(lever).0.to_owned(),
    }
}

fn lever_cue(lever: &Lever) -> String {
    match lever {
        Lever::Offer(wishes) => {
            spoken(format!("Ask for {}", brief_wishes(wishes)), "Try your other choice")
        }
        Lever::Rival(Rival { name: Some(name), .. }) => format!("Mention {name}"),
        _ => fixed_lever(lever).1.to_owned(),
    }
}

fn fixed_lever(lever: &Lever) -> (&'static str, &'static str) {
    match lever {
        Lever::Rival(_) | Lever::Offer(_) => {
            ("mention your other offer", "Mention your other offer")
        }
        Lever::NearestSlot => ("ask for the nearest time they have", "Ask for the nearest time"),
        Lever::WaitingList => ("ask about another day or a waiting list", "Try another day"),
        Lever::BestPrice => ("ask for their best price", "Ask for their best price"),
        Lever::Promotions => ("ask which discounts apply", "Ask about discounts"),
        Lever::Cheaper => ("ask for a cheaper option", "Ask for something cheaper"),
        Lever::Breakdown => ("ask what it covers and what can come off", "Ask for a breakdown"),
        Lever::Leaving => ("say you may leave, ask for retentions", "Ask for retentions"),
        Lever::Supervisor => ("ask who can approve more", "Ask for a supervisor"),
        Lever::Cash => ("offer to close quickly if they come down", "Offer a quick deal"),
        Lever::Extras => ("trade on extras or timing, not price", "Trade on extras"),
        Lever::Worth => ("say why it is worth more, then counter", "Say why it's worth more"),
        Lever::TheirBest => ("ask for their best offer", "Ask for their best offer"),
        Lever::InFull => ("ask for the full amount", "Ask for the full amount"),
        Lever::Why => ("ask why, and what they can do instead", "Ask what they can do"),
        Lever::Waive => ("ask them to waive or lower it", "Ask to waive it"),
        Lever::Insist => ("repeat that you are cancelling today", "Repeat that you're cancelling"),
        Lever::WalkAway => ("hold firm, be ready to walk away", "Hold firm"),
    }
}
