//! Secrets in what the user typed: a goal, a note or a facts file.

use std::fmt;
use std::ops::Range;

use super::chain::Verdict;
use super::cue::Topic;
use super::dialogue::Dialogue;
use super::known::Known;
use super::mask::{self, Mask, Secret};
use super::password::is_password_like;
use super::token::{Kind, Token, tokenise};
use super::utterance::Utterance;
use super::vocabulary::{GRAMMAR, MONTHS, Words};

/// No label is longer, in bytes.
const MAX_LABEL: usize = 80;

/// Typed text, split into what may be stored and what may only be remembered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typed {
    /// The text, with its labels, and a placeholder for each value.
    pub text: String,
    pub secrets: Vec<TypedSecret>,
}

/// A value to keep in memory only. `Debug` leaves it out.
#[derive(Clone, PartialEq, Eq)]
pub struct TypedSecret {
    pub label: String,
    pub value: String,
}

impl fmt::Debug for TypedSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypedSecret").field("label", &self.label).finish_non_exhaustive()
    }
}

/// Takes the secrets out of a goal, a note or a facts file.
///
/// ```
/// let typed = ghost_policy::redact_typed("Reset my PIN.\npassword: Juniper42");
/// assert_eq!(typed.text, "Reset my PIN.\npassword: [password]");
/// assert_eq!(typed.secrets[0].value, "Juniper42");
/// ```
pub fn redact_typed(text: &str) -> Typed {
    let (mut secrets, mut known) = (Vec::new(), Known::default());
    let mut heading = None;
    let mut lines = Vec::new();
    for line in text.split('\n') {
        let mut masks = labelled(line.trim_end(), &mut heading);
        masks.extend(in_prose(line));
        masks.extend(beside_a_login(line));
        let mut masks = mask::merge(masks);
        for mask in &mut masks {
            let label = mask.label.take().unwrap_or_else(|| mask.secret.label().to_owned());
            let value = line[mask.span.clone()].to_owned();
            if mask.secret != Secret::Expiry {
                known.withhold(Some(mask.secret.label()), &value);
            }
            secrets.push(TypedSecret { label, value });
        }
        lines.push(mask::apply(line, masks));
    }
    // A value may stand a second time, with no label.
    let again = |line: &String| mask::apply(line, known.find(&Utterance::parse(line)));
    Typed { text: lines.iter().map(again).collect::<Vec<_>>().join("\n"), secrets }
}

/// Whether a fact of this name is a secret: "wifi_password" is, "password reset date" is not.
pub fn is_secret_label(label: &str) -> bool {
    secret_named(label).is_some()
}

fn secret_named(label: &str) -> Option<Secret> {
    static ABOUT: Words = Words::new(
        "reset change changed forgot forgotten renew renewal replace cancel ask dont never not
         office appointment fee type holder status issued country photo application plate ending last",
    );
    static PASSWORDS: Words = Words::new("pass secret token apikey");
    static CARDS: Words = Words::new("card cc visa mastercard amex tarjeta kreditkarte");
    static OTHER_CARDS: Words = Words::new("gift library loyalty sim membership insurance on");
    let words = split_camel_case(label);
    let label = Utterance::parse(&words);
    let last = label.tokens.last()?.word.as_str();
    if label.has_any(&ABOUT) && !label.mentions(Topic::Secret(Secret::Id)) {
        return None;
    }
    let cued = label.cues.iter().rev().find_map(|cue| match cue.topic {
        Topic::Secret(secret) => Some(secret),
        Topic::Document => Some(Secret::Id),
        _ => None,
    });
    let is_card = label.has_any(&CARDS) && !label.has_any(&OTHER_CARDS);
    match cued {
        Some(Secret::Expiry) => is_card.then_some(Secret::Expiry),
        Some(secret) => Some(secret),
        None if PASSWORDS.has(last) && (last != "pass" || label.tokens.len() == 1) => {
            Some(Secret::Password)
        }
        None if words.to_lowercase().ends_with("api key") => Some(Secret::Password),
        None => (is_card && CARDS.has(last)).then_some(Secret::Card),
    }
}

fn split_camel_case(label: &str) -> String {
    let mut words = String::new();
    for c in label.chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(c);
    }
    words
}

/// The values after `label:` or `label =`. `heading` is a label whose value is on the next line.
fn labelled(line: &str, heading: &mut Option<(Secret, String)>) -> Vec<Mask> {
    let mask = |(secret, label): (Secret, String), from| {
        let span = value_span(line, from, secret)?;
        Some(Mask { span, secret, label: Some(label) })
    };
    let above = heading.take().filter(|_| !line.contains([':', '=']));
    let mut masks: Vec<Mask> = above.and_then(|heading| mask(heading, 0)).into_iter().collect();
    let mut read = 0;
    for (at, _) in line.match_indices([':', '=']) {
        if at < read {
            continue;
        }
        let before = &line[line.ceil_char_boundary(at.saturating_sub(MAX_LABEL)).max(read)..at];
        let before = before.trim_end_matches(['.', ' ']);
        let label = before.rsplit([',', ';', '.']).next().unwrap_or(before);
        let label = label.trim_matches(|c: char| !c.is_alphanumeric());
        read = at + 1;
        let Some(secret) = secret_named(label) else { continue };
        if read == line.len() {
            *heading = Some((secret, label.to_owned()));
        } else if let Some(mask) = mask((secret, label.to_owned()), read) {
            read = mask.span.end;
            masks.push(mask);
        }
    }
    masks
}

fn value_span(line: &str, from: usize, secret: Secret) -> Option<Range<usize>> {
    /// The rest of a longer value is left to the rules for prose.
    const MAX_VALUE: usize = 1024;
    let rest = line[from..line.floor_char_boundary(from + MAX_VALUE)].trim_end();
    let start = from + rest.len() - rest.trim_start().len();
    let rest = rest.trim_start();
    // "Juniper42, ask for a refund" goes on to other things; "apple, river, stone" does not.
    let first_break = [", ", "; ", ". "].iter().filter_map(|mark| rest.find(mark)).min();
    let goes_on = |&at: &usize| {
        let tail = &rest[at..];
        tail.contains([':', '=']) || tokenise(tail).iter().any(|token| GRAMMAR.has(&token.word))
    };
    let value = &rest[..first_break.filter(goes_on).unwrap_or(rest.len())];
    let is_in_brackets = line[line.floor_char_boundary(from.saturating_sub(MAX_LABEL))..from]
        .rsplit(')')
        .next()
        .is_some_and(|it| it.contains('('));
    let value =
        value.rsplit_once(')').filter(|_| is_in_brackets).map_or(value, |(inside, _)| inside);
    let unquoted =
        value.trim_end_matches(',').strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    let (start, value) = unquoted.map_or((start, value), |inside| (start + 1, inside));
    let tokens = tokenise(value);
    if value.is_empty() || tokens.iter().any(|token| matches!(token.kind, Kind::Masked(_))) {
        return None;
    }
    let is_prose = tokens.iter().any(|token| {
        token.kind == Kind::Word && !token.is_upper_case && token.word.len() > 1
            || MONTHS.has(&token.word)
    });
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_value = match secret {
        Secret::Password | Secret::Expiry => true,
        Secret::Card => digits > 4 && !is_prose,
        Secret::Code => tokens.len() == 1 || digits >= 3 && !is_prose,
        _ => digits >= 3 && !is_prose,
    };
    is_value.then_some(start..start + value.len())
}

/// Whatever looks like a password, on a line that speaks of one.
fn beside_a_login(line: &str) -> Vec<Mask> {
    static LOGINS: Words = Words::new("pass login logon credentials key");
    let line = Utterance::parse(line);
    let is_about = line.mentions(Topic::Secret(Secret::Password)) || line.has_any(&LOGINS);
    let is_address = |token: &Token| line.text[token.span.end..].starts_with('@');
    let values =
        line.tokens.iter().filter(|it| is_about && is_password_like(it) && !is_address(it));
    values.map(|token| Mask::new(token.span.clone(), Secret::Password)).collect()
}

/// What would be masked if the line were said aloud.
fn in_prose(line: &str) -> Vec<Mask> {
    let mut dialogue = Dialogue::default();
    let mut reading = dialogue.read(&Utterance::parse(line), &mut Known::default());
    if reading.verdict.unwrap_or_else(|| dialogue.finish()) == Verdict::Harmless {
        reading.masks.retain(|mask| mask.secret != Secret::Suspect);
    }
    reading.masks
}
