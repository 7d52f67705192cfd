//! Plays the calls of `said.txt` and the texts of `typed.txt`.

use ghost_policy::{Redactor, redact_transcript, redact_typed};

fn cases(file: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split(" | ").collect())
}

fn unmarked(text: &str) -> String {
    text.replace(['{', '}'], "")
}

/// The words outside braces and placeholders.
fn words_left(text: &str) -> Vec<&str> {
    let outside = text.split(['{', '}', '[', ']']).step_by(2);
    outside
        .flat_map(|part| part.split(|c: char| !c.is_alphanumeric()))
        .filter(|it| !it.is_empty())
        .collect()
}

fn agree(actual: &[String], marked: &[&str]) -> bool {
    actual.iter().zip(marked).all(|(actual, marked)| words_left(actual) == words_left(marked))
}

/// Every version of every turn that was shown, and the last of each.
pub(super) fn play(turns: &[String]) -> (Vec<(usize, String)>, Vec<String>) {
    let (mut redactor, mut shown) = (Redactor::default(), Vec::new());
    for (index, turn) in turns.iter().enumerate() {
        shown.push((index, redactor.redact(turn)));
        let is_last = index + 1 == turns.len();
        let released = if is_last { redactor.finish() } else { redactor.take_released() };
        shown.extend(released.into_iter().map(|it| (index - it.turns_ago, it.text)));
    }
    let mut record = vec![String::new(); turns.len()];
    shown.iter().for_each(|(index, text)| record[*index].clone_from(text));
    (shown, record)
}

#[test]
fn secrets_said_aloud_are_never_shown_and_all_else_is_kept() {
    let mut wrong = Vec::new();
    for marked in cases(include_str!("said.txt")) {
        let (shown, record) = play(&marked.iter().map(|it| unmarked(it)).collect::<Vec<_>>());
        let is_safe = |(index, text): &(usize, String)| {
            words_left(text).iter().all(|word| words_left(marked[*index]).contains(word))
        };
        if !agree(&record, &marked) || !shown.iter().all(is_safe) {
            wrong.push(format!("{}\n  {}", marked.join(" | "), record.join(" | ")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_stored_call_is_redacted_like_a_live_one_and_only_once() {
    let mut wrong = Vec::new();
    for marked in cases(include_str!("said.txt")) {
        let said: Vec<String> = marked.iter().map(|it| unmarked(it)).collect();
        let once = redact_transcript(&said.iter().map(String::as_str).collect::<Vec<_>>());
        let twice = redact_transcript(&once.iter().map(String::as_str).collect::<Vec<_>>());
        if once != twice || !agree(&once, &marked) {
            wrong.push(format!("{}\n  {}", marked.join(" | "), twice.join(" | ")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn typed_secrets_leave_only_their_labels() {
    let mut wrong = Vec::new();
    for lines in cases(include_str!("typed.txt")) {
        let marked = lines.join("\n");
        let typed = redact_typed(&unmarked(&marked));
        let first_value = marked.split(['{', '}']).nth(1);
        if words_left(&typed.text) != words_left(&marked)
            || typed.secrets.first().map(|secret| secret.value.as_str()) != first_value
            || redact_typed(&typed.text).text != typed.text
        {
            wrong.push(format!("{marked:?}\n  {:?}", typed.text));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
