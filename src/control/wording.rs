//! How a call reads as plain text, in a terminal or a chat. Everything here is [`inert`].

use ghost_copilot::call::{Audience, Ending, Event, Hint, Party, State};
use ghost_copilot::sms::Status;
use ghost_copilot::{Outcome, Speaker, Summary, Turn};

use crate::text::{clock, inert};

pub fn hint(hint: &Hint) -> String {
    let text = if hint.text.is_empty() { "(not stored)" } else { &hint.text };
    format!("{} · {}", clock(hint.t), inert(text))
}

pub fn turn(turn: &Turn) -> String {
    format!("{}  {:<4}  {}", clock(turn.t), speaker(turn.speaker), inert(&turn.text))
}

/// The line that a follower is shown for an event, if any.
pub fn event(event: &Event) -> Option<String> {
    Some(match event {
        Event::State { state } => state_in_words(*state).to_owned(),
        Event::Turn { turn: spoken, .. } => turn(spoken),
        Event::Hint(given) => hint(given),
        Event::Spoke { to: Audience::You, text, t } => {
            format!("{}  whispered to you: “{}”", clock(*t), inert(text))
        }
        Event::Spoke { to: Audience::Everyone, text, t } => {
            format!("{}  said to both: “{}”", clock(*t), inert(text))
        }
        Event::Notice { text, t, .. } if *t > 0.0 => format!("{}  {}", clock(*t), inert(text)),
        Event::Notice { text, .. } => inert(text),
        Event::Line { party } => party_in_words(*party).to_owned(),
        Event::Hearing { cause: None, .. } => "Ghost can hear the call again.".to_owned(),
        Event::Ended(ended) => ending(ended),
        Event::Summary { summary: written } => summary(written),
        _ => return None,
    })
}

pub fn ending(ending: &Ending) -> String {
    inert(&ending.message)
}

pub fn summary(summary: &Summary) -> String {
    let outcome = match summary.outcome {
        Outcome::Agreed => "agreed",
        Outcome::Partial => "partly agreed",
        Outcome::NotAgreed => "not agreed",
        Outcome::Unclear => "unclear",
    };
    let mut out = vec![format!("Summary · {outcome} · {}", clock(summary.duration_s))];
    out.push(summary.agreed.clone());
    for (name, value) in terms(summary) {
        let receipt = summary.evidence.get(name).filter(|evidence| !evidence.quote.is_empty());
        let receipt = receipt
            .map(|it| format!("{} at {}: “{}”", speaker(it.speaker), clock(it.t), it.quote))
            .unwrap_or_default();
        out.push(format!("  {:<10}  {value:<10}  {receipt}", name.replace('_', " ")));
    }
    out.extend(summary.open_questions.iter().map(|question| format!("Open: {question}")));
    out.extend(summary.action_items.iter().map(|item| format!("To do: {item}")));
    out.extend(summary.gaps.iter().map(|gap| {
        format!("Not heard, {} to {}: {}", clock(gap.from_s), clock(gap.to_s), gap.reason)
    }));
    out.extend(summary.follow_up_sms.iter().map(|draft| format!("Draft SMS: {draft}")));
    lines(out.iter().map(|line| inert(line.trim_end())), "")
}

/// Each term that the call settled, under the name that its evidence has.
fn terms(Summary { terms, .. }: &Summary) -> impl Iterator<Item = (&'static str, String)> {
    let amount = terms.amount.map(|amount| {
        let currency = terms.currency.as_deref().unwrap_or_default();
        format!("{} {currency}", format!("{amount:.2}").trim_end_matches(".00"))
    });
    let named = [
        ("amount", amount),
        ("date", terms.date.clone()),
        ("time", terms.time.clone()),
        ("party_size", terms.party_size.map(|size| size.to_string())),
        ("reference", terms.reference.clone()),
        ("contact", terms.contact.clone()),
    ];
    named.into_iter().filter_map(|(name, value)| Some((name, value?)))
}

pub fn goal(goal: &ghost_copilot::Goal) -> String {
    goal_as_read(goal.text(), &goal.understood(), &goal.doubts())
}

pub(super) fn goal_as_read(text: &str, understood: &[String], doubts: &[String]) -> String {
    let mut out = vec![format!("Goal: {text}")];
    if !understood.is_empty() {
        out.push(format!("Understood: {}", understood.join(" · ")));
    }
    out.extend(doubts.iter().map(|doubt| format!("Check: {doubt}")));
    lines(out.iter().map(|line| inert(line)), "")
}

/// One line each, or `otherwise` if there are none.
pub fn lines(lines: impl IntoIterator<Item = String>, otherwise: &str) -> String {
    let lines: Vec<_> = lines.into_iter().collect();
    if lines.is_empty() { otherwise.to_owned() } else { lines.join("\n") }
}

/// An error's text, with the capital and the full stop that it may lack.
pub fn sentence(text: &str) -> String {
    let mut sentence = inert(text.trim());
    let first_word = sentence.split(' ').next().unwrap_or_default();
    if !first_word.is_empty() && first_word.chars().all(|c| c.is_ascii_lowercase()) {
        sentence[..1].make_ascii_uppercase();
    }
    if !sentence.ends_with(['.', '?', '!']) {
        sentence.push('.');
    }
    sentence
}

pub fn speaker(speaker: Speaker) -> &'static str {
    match speaker {
        Speaker::You => "you",
        Speaker::Them => "them",
        Speaker::Call => "call",
    }
}

pub(super) fn state_in_words(state: State) -> &'static str {
    match state {
        State::RingingYou => "Ringing you.",
        State::RingingThem => "Ringing them.",
        State::Waiting => "Waiting for everyone to join.",
        State::Live => "Connected. Ghost is listening.",
        State::Ended => "The call has ended.",
    }
}

pub(super) fn party_in_words(party: Party) -> &'static str {
    match party {
        Party::Person => "Talking with a person.",
        Party::Menu => "In a phone menu.",
        Party::Hold => "On hold.",
        Party::Voicemail => "This sounds like voicemail.",
    }
}

pub(super) fn sms_status(status: Status) -> &'static str {
    match status {
        Status::Unknown => "may or may not have gone; Twilio's message log will say",
        Status::Queued => "is queued",
        Status::Sent => "was sent",
        Status::Delivered => "was delivered",
        Status::Undelivered => "was not delivered",
        Status::Failed => "failed",
    }
}
