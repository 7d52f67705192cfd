//! Hints in words: what happened, an arrow, what to do; and a cue for the ear.

use super::show::{self, Style};
use crate::advice::{Advice, MAX_CUE_WORDS, MAX_HINT_CHARS, clip};
use crate::facts::{Fact, Privacy};
use crate::goal::Rival;
use crate::point::{Lever, Point};
use crate::reading::{Claim, Cue, Role};
use crate::value::{Bound, Kind, Money, Value, Wish};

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

/// Whether a known condition has turned against any customer, whatever their goal.
pub fn is_bad_news(claim: &Claim) -> bool {
    match claim.key.as_str() {
        _ if !claim.known => false,
        "covered" | "refundable" | "in stock" => !claim.holds,
        "contract" | "fee" | "deposit" => claim.holds,
        _ => false,
    }
}

fn line(point: &Point, style: Style) -> Line {
    let value = |value: &Value| show::value(value, style);
    let values = |values: &[Value]| show::values(values, style);
    let wishes = |wishes: &[Wish]| show::wishes(wishes, style);
    let lever = |next: &Lever| lever(next, style);
    match point {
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
        Point::Reversed(now) => (
            format!(
                "earlier {}, now {}",
                claim(&Claim { holds: !now.holds, ..now.clone() }),
                claim(now)
            ),
            "ask what changed".into(),
            format!("Now {}. Ask why", claim(now)),
        ),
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
        Point::Broken { condition, claim: heard } => {
            let news = match &heard.said {
                Some(said) => format!("they said “{said}”"),
                None if heard.known => format!("they said {}", claim(heard)),
                None => "that goes against your goal".into(),
            };
            (news, format!("insist: {}", condition.label), format!("Insist: {}", condition.label))
        }
        Point::PastLimit { price, role, receiving, lever: next } => {
            past_limit(*price, *role, *receiving, next, style)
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
        Point::Unknowns { price, fees } => (
            format!("{} fits", show::money(*price)),
            format!(
                "ask how long it lasts{} and the price after",
                if *fees { ", about fees," } else { "" }
            ),
            "Ask how long it lasts".into(),
        ),
        Point::Pressured => (
            "they are hurrying you".into(),
            "take your time, ask them to hold the offer".into(),
            "Take your time".into(),
        ),
        Point::NoReference => (
            "no reference number yet".into(),
            "ask for one before you hang up".into(),
            "Get a reference number".into(),
        ),
        Point::Unsettled(label) => (
            format!("not settled yet: {label}"),
            "ask before you hang up".into(),
            format!("Confirm: {label}"),
        ),
        Point::Press(option) => (
            format!("menu: {}", clip(&option.label, 70)),
            format!("press {}", option.key),
            format!("Press {}", option.key.replace('*', "star").replace('#', "pound")),
        ),
        Point::ReadBack { first, second } => (
            format!("that was {} or {}", value(first), value(second)),
            "ask them to repeat it".into(),
            "Ask them to repeat that".into(),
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

fn past_limit(price: Money, role: Role, receiving: bool, next: &Lever, style: Style) -> Line {
    let shown = show::money(price);
    let what = match role {
        _ if receiving => format!("{shown} is too low"),
        Role::Extra => format!("the extra {shown} puts it over budget"),
        Role::Discount => format!("{shown} off is still over budget"),
        Role::Later => format!("it rises to {shown}, over budget"),
        _ => format!("{shown} is over budget"),
    };
    let (action, cue) = match role {
        Role::Extra => ("ask them to waive it".into(), "Ask to waive it".into()),
        Role::Later => ("ask to keep the first price".into(), "Ask to keep today's price".into()),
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
        Some(Cue::AskVenue | Cue::AskWhich) => "which".to_owned(),
        Some(Cue::AskPlace | Cue::AskOrigin | Cue::AskDestination) => "where".to_owned(),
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

fn claim(claim: &Claim) -> String {
    let key = &claim.key;
    let is_noun = matches!(key.as_str(), "contract" | "fee" | "deposit" | "voucher");
    match claim.holds {
        true if is_noun => format!("a {key}"),
        true => key.clone(),
        false if is_noun || matches!(key.as_str(), "pets" | "parking" | "delivery") => {
            format!("no {key}")
        }
        false => format!("not {key}"),
    }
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
        Lever::WalkAway => ("hold firm, be ready to walk away", "Hold firm"),
    }
}
