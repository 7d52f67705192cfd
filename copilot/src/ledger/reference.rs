//! The reference number, which people give in groups, echo and put right.

use ghost_language::facts::Fact;
use ghost_language::reading::{Act, Form, Mention, Reading, Role};
use ghost_language::value::Value;

use super::Entry;

/// Longer than any reference. Digits past it belong to something else.
const MAX_CHARS: usize = 32;

#[derive(Debug, Clone, Default)]
pub(crate) struct Reference {
    pub entry: Option<Entry>,
    /// The latest turn that was part of giving it, while more may follow.
    open: Option<usize>,
}

impl Reference {
    pub fn given_in(&self, turn: usize) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.turn == turn)
    }

    /// The turn that gave it, if it could not be made out.
    pub fn missed_in(&self) -> Option<usize> {
        self.entry.as_ref().filter(|it| matches!(it.value, Value::Unread(_))).map(|it| it.turn)
    }

    /// Whether this turn is only a group of it, and so no day, time or price.
    pub(super) fn goes_on(&self, reading: &Reading, turn: usize) -> bool {
        matches!(reading.form, Form::CodeGroup(_)) && self.open.is_some_and(|last| last + 1 == turn)
    }

    pub(super) fn hear(&mut self, reading: &Reading, turn: usize, facts: &[Fact]) {
        let is_open = self.open.take().is_some_and(|last| last + 1 == turn);
        // "That's done, and it's RF3027" does not say what it is.
        let is_wrapping_up = self.entry.is_none()
            && [Act::Done, Act::Logged, Act::Promise]
                .iter()
                .any(|&it| reading.certainty(it).is_some());
        let is_lettered = |it: &&Mention| matches!(&it.value, Value::Code(code) if code.len() > 4 && code.starts_with(char::is_alphabetic) && code.ends_with(|c: char| c.is_ascii_digit()));
        let unannounced = || reading.mentions().rfind(is_lettered).filter(|_| is_wrapping_up);
        if let Form::CodeGroup(group) = &reading.form
            && is_open
            && self.missed_in().is_some()
        {
            self.entry = Some(Entry { value: Value::Code(group.clone()), turn });
            self.open = Some(turn);
        } else if let (Form::CodeGroup(group), Some(Entry { value: Value::Code(code), .. })) =
            (&reading.form, self.entry.as_mut().filter(|_| is_open))
        {
            // They may say it all again, or only the last group.
            if group.starts_with(code.as_str()) {
                code.clone_from(group);
            } else if !(group.len() > 2 && code.ends_with(group)) && code.len() < MAX_CHARS {
                code.push_str(group);
            }
            self.open = Some(turn);
        } else if let Some(mention) =
            reading.with_role(Role::Reference).next_back().or_else(unannounced)
        {
            let is_users_own = facts.iter().any(|fact| Value::Code(fact.code()) == mention.value);
            let is_cut_off = reading.form == Form::Unfinished
                && matches!(mention.value, Value::Unread(_))
                && self.entry.is_some();
            if !(is_users_own || is_cut_off) {
                self.entry = Some(Entry { value: mention.value.clone(), turn });
                self.open = reading.ends_in_reference().then_some(turn);
            }
        }
    }

    /// An echo or an "mm-hmm" between groups keeps it open.
    pub(super) fn hear_echo(&mut self, reading: &Reading, turn: usize) {
        let waits = matches!(reading.form, Form::CodeGroup(_)) || reading.is_small_talk();
        self.open = self.open.filter(|last| waits && last + 1 == turn).map(|_| turn);
    }
}
