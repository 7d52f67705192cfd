//! How a call reads as plain text, in a terminal or a chat. Everything here is [`inert`].

mod summary;

use ghost_copilot::call::{Audience, Ending, Event, Hint, Party, State};
use ghost_copilot::sms::Status;
use ghost_copilot::{Speaker, Turn};

pub use self::summary::{figure_status, mark, numeral, sum, summary, terms};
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
        Event::Gap(gap) => {
            let length = (gap.to_s - gap.from_s).round().max(1.0);
            format!("{}  not heard for {length} s: {}", clock(gap.from_s), inert(&gap.reason))
        }
        Event::Ended(ended) => ending(ended),
        Event::Summary { summary: written } => summary(written),
        _ => return None,
    })
}

pub fn ending(ending: &Ending) -> String {
    inert(&ending.message)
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
