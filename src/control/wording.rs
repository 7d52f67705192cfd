//! How a call reads as plain text, in a terminal or a chat. Everything here is [`inert`].

use ghost_copilot::call::{Audience, Ending, Event, Hint, Mode, Party, State, View};
use ghost_copilot::sms::{Attempt, Status};
use ghost_copilot::{Outcome, Speaker, Summary, Turn};
use serde_json::Value;

use crate::gateway::{Found, Plan, Sending};
use crate::store::CallId;
use crate::text::{clock, inert};
use crate::web::Links;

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
    for (name, value) in serde_json::json!(summary.terms).as_object().into_iter().flatten() {
        let value = match value {
            Value::Null => continue,
            _ if name == "currency" => continue,
            Value::String(text) => text.clone(),
            _ if name == "amount" => {
                let currency = summary.terms.currency.as_deref().unwrap_or_default();
                let amount = value.as_f64().unwrap_or_default();
                format!("{} {currency}", format!("{amount:.2}").trim_end_matches(".00"))
            }
            number => number.to_string(),
        };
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

pub fn goal(goal: &ghost_copilot::Goal) -> String {
    let mut out = vec![format!("Goal: {}", goal.text())];
    let understood = goal.understood();
    if !understood.is_empty() {
        out.push(format!("Understood: {}", understood.join(" · ")));
    }
    out.extend(goal.doubts().iter().map(|doubt| format!("Check: {doubt}")));
    lines(out.iter().map(|line| inert(line)), "")
}

pub(super) fn started(id: &CallId, plan: &Plan, view: &View, links: &Links) -> String {
    let whom = inert(view.opening.callee_label.as_deref().unwrap_or("them"));
    let next = match plan.mode {
        Mode::Twilio => format!("Your phone will ring. Answer and press 1 to call {whom}."),
        Mode::Web => "Open your link, and send them theirs.".to_owned(),
        Mode::Room => "Open your link beside a phone on speaker.".to_owned(),
    };
    let heading = format!("Call {id} · {} voice stack", view.opening.voice_stack);
    let notices = view.notices.iter().map(|notice| inert(&notice.text));
    let opening = plan.fallback_reason.clone().into_iter().chain([heading, goal(&plan.goal)]);
    lines(opening.chain(notices).chain([next, self::links(plan.mode, links)]), "")
}

pub(super) fn links(mode: Mode, Links { you, them }: &Links) -> String {
    let mut out = vec![match mode {
        Mode::Twilio => format!("Your page, for hints and a keypad: {you}"),
        Mode::Web | Mode::Room => format!("You:  {you}"),
    }];
    out.extend(them.iter().map(|them| format!("Them: {them}")));
    if crate::net::is_loopback(you) {
        out.push(
            "Links open on this computer only. For other devices, run `ghost serve --tunnel` \
             first, or set PUBLIC_BASE_URL."
                .to_owned(),
        );
    }
    lines(out, "")
}

pub(super) fn status(call: &Found, view: &View, sms: Option<&Attempt>) -> String {
    let state = match (&view.ending, &call.session) {
        (Some(ended), _) => ending(ended),
        (None, None) => "No gateway is following it. `ghost serve` takes it up.".to_owned(),
        (None, Some(_)) if view.party != Party::Person => party_in_words(view.party).to_owned(),
        (None, Some(_)) => state_in_words(view.state).to_owned(),
    };
    let mut out = vec![
        format!("Call {} · {state}", call.row.id),
        format!("Goal: {}", view.opening.goal),
        format!("Hints: {} · voice stack: {}", view.hints.len(), view.opening.voice_stack),
    ];
    if view.ending.is_none() {
        out.extend(view.switches.intervene.then(|| "Ghost may speak to them.".to_owned()));
        out.extend(view.notices.last().map(|notice| notice.text.clone()));
    }
    out.extend(sms.map(|attempt| format!("The SMS {}.", sms_status(attempt.status))));
    out.extend(sms.and_then(|attempt| attempt.error_code).map(crate::twilio::explain));
    lines(out.iter().map(|line| inert(line)), "")
}

pub(super) fn sms(sending: &Sending) -> String {
    let Sending { to, attempt, repeated, may_retry } = sending;
    let mut out = Vec::new();
    out.extend(repeated.then(|| "A call gets one SMS, so nothing more was sent.".to_owned()));
    out.push(format!("The SMS to {to} {}.", sms_status(attempt.status)));
    out.extend(attempt.error_code.map(crate::twilio::explain));
    out.extend(
        may_retry.then(|| "Nothing was sent, so you may correct it and try once more.".to_owned()),
    );
    out.join(" ")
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

fn state_in_words(state: State) -> &'static str {
    match state {
        State::RingingYou => "Ringing you.",
        State::RingingThem => "Ringing them.",
        State::Waiting => "Waiting for everyone to join.",
        State::Live => "Connected. Ghost is listening.",
        State::Ended => "The call has ended.",
    }
}

fn party_in_words(party: Party) -> &'static str {
    match party {
        Party::Person => "Talking with a person.",
        Party::Menu => "In a phone menu.",
        Party::Hold => "On hold.",
        Party::Voicemail => "This sounds like voicemail.",
    }
}

fn sms_status(status: Status) -> &'static str {
    match status {
        Status::Unknown => "may or may not have gone; Twilio's message log will say",
        Status::Queued => "is queued",
        Status::Sent => "was sent",
        Status::Delivered => "was delivered",
        Status::Undelivered => "was not delivered",
        Status::Failed => "failed",
    }
}
