//! Secrets that are words: passwords, passphrases, memorable words and security answers.
//!
//! Any word can be one, so a word is taken for a secret by where it stands: after its label, or as
//! the answer to a question. Only the ordinary words of a call are spared there.

use std::ops::Range;

use super::cue::{Cue, Topic};
use super::figure::Form;
use super::known::Known;
use super::mask::{Mask, Secret};
use super::spelling::spelled_value;
use super::token::{Gap, Kind, Token};
use super::utterance::Utterance;
use super::vocabulary::{
    COPULAS, GRAMMAR, LEAD_INS, PAUSES, PREDICATES, SPELLING, SYMBOLS, UNITS, Words, is_ordinary,
};

/// The weight of talk for which a question waits.
const PATIENCE: u8 = 12;
/// The weight of talk within which a value may be spelled or continued.
const SPELLING_TIME: u8 = 4;
/// "I don't remember" may still be followed by a guess.
const AFTER_REFUSAL: u8 = 3;
/// Room for "for the online account" between a label and its "is".
const LABEL_REACH: usize = 7;
/// A seed phrase, or a long password spelled with "as in".
const MAX_VALUE_TOKENS: usize = 64;

/// A longer turn has gone on to other things.
const SHORT_TURN: usize = 14;

#[derive(Clone, Copy, Default)]
pub(super) struct Passwords {
    awaited: u8,
    just_given: u8,
}

impl Passwords {
    pub fn read(&mut self, turn: &Utterance, known: &mut Known) -> Vec<Mask> {
        static OTHER_QUESTIONS: Words = Words::new("name surname email address nombre");
        static REFUSING: Words = Words::new("dont wont never refuse why giving telling");
        let is_label = |cue: &&Cue| cue.topic == Topic::Secret(Secret::Password);
        let mut values: Vec<_> =
            turn.cues.iter().filter_map(|cue| word_as_pin(turn, cue)).collect();
        let mut asks = false;
        for cue in turn.cues.iter().filter(is_label) {
            match value_after(turn, cue).or_else(|| value_before(turn, cue)) {
                Some(value) => values.push(value),
                None => asks |= is_request(turn, cue),
            }
        }
        let is_masked =
            turn.tokens.iter().any(|token| token.kind == Kind::Masked(Secret::Password));
        if self.awaited > 0 && values.is_empty() && !asks && !is_masked {
            values = spelled_value(&turn.tokens).map_or_else(|| answers(turn), |it| vec![it]);
        }
        // What was taken for the answer may only have been said while they looked for it.
        if self.just_given > 0 && values.is_empty() && turn.cues.is_empty() {
            values = answers(turn);
            values.retain(|value| turn.tokens[value.clone()].iter().any(is_password_like));
        }
        for value in &values {
            known.remember_words(&turn.tokens[value.clone()]);
        }
        let symbols =
            turn.tokens.iter().filter(|it| SYMBOLS.has(&it.word) || SPELLING.has(&it.word));
        // "Marmalade." "Yes." "Seventy-seven."
        if let [figure] = turn.figures.as_slice()
            && self.just_given > 0
            && values.is_empty()
            && figure.form == Form::Digits
            && figure.tokens.len() + 1 + symbols.count() >= turn.tokens.len()
        {
            values.push(figure.tokens.start..end_of_value(turn, &turn.tokens, figure.tokens.end));
        }
        let is_short = turn.tokens.len() <= SHORT_TURN;
        if self.just_given > 0 || self.awaited > 0 && is_short || !values.is_empty() {
            values.extend(spellings(&turn.tokens));
        }

        let moves_on = turn.cues.iter().any(|cue| !is_label(&cue) && cue.tokens.len() > 1)
            || turn.has_any(&OTHER_QUESTIONS) && !turn.cues.iter().any(|cue| is_label(&cue));

        let given = !values.is_empty();
        let left = |time: u8| if moves_on { 0 } else { time.saturating_sub(2 * turn.weight() - 1) };
        self.just_given = if given { SPELLING_TIME } else { left(self.just_given) };
        self.awaited = match () {
            () if asks => PATIENCE,
            () if given && is_corrected(turn) => SPELLING_TIME,
            () if given || is_masked => 0,
            () if self.just_given > 0 && is_corrected(turn) => SPELLING_TIME,
            () if turn.has_any(&REFUSING) => left(self.awaited).min(AFTER_REFUSAL),
            () => left(self.awaited),
        };
        values.iter().map(|value| Mask::new(with_symbols(turn, value), Secret::Password)).collect()
    }

    pub fn expect_as_well(&mut self, other: Self) {
        self.awaited = self.awaited.max(other.awaited);
    }
}

/// Small letters and digits together, as references seldom are.
pub(super) fn is_password_like(token: &Token) -> bool {
    token.kind == Kind::Lettered && !token.is_upper_case && token.word.len() >= 6
}

/// "That's not it, try another."
fn is_corrected(turn: &Utterance) -> bool {
    static RETRYING: Words = Words::new("not doesnt isnt didnt wrong incorrect another again");
    turn.tokens.len() <= SHORT_TURN && turn.has_any(&RETRYING)
}

fn is_request(turn: &Utterance, cue: &Cue) -> bool {
    static ASKING: Words = Words::new(
        "what whats which where can could may need tell give confirm provide say spell read have
         take remind remember know please answer letters characters choose pick like
         cual diga digame dime necesito puede wie nennen sagen bitte brauche",
    );
    let before = &turn.tokens[cue.tokens.start.saturating_sub(12)..cue.tokens.end];
    let after = &turn.tokens[cue.tokens.end..];
    let is_wh_question = before.iter().any(|token| matches!(&*token.word, "what" | "whats"));
    let trails_off = after.len() <= 3
        && after.iter().any(|token| COPULAS.has(&token.word))
        && after.iter().all(|token| LEAD_INS.has(&token.word));
    let asks = before.iter().any(|token| ASKING.has(&token.word))
        || turn.is_question
        || after.len() <= 3 && before.len() <= 7;
    trails_off || asks && (is_wh_question || !turn.is_mere_mention(cue))
}

/// "My password is sunflower", "change the password to sunflower", "password Juniper42".
fn value_after(turn: &Utterance, cue: &Cue) -> Option<Range<usize>> {
    static OTHER_CLAUSE: Words = Words::new("and but because so if when or which that und y pero");
    let (tokens, end) = (&turn.tokens, cue.tokens.end);
    let next = tokens.get(end)?;
    let is_label_for = |value: &Range<usize>| {
        let is_whole_clause = tokens
            .get(value.end)
            .is_none_or(|next| next.opens_clause() || matches!(&*next.word, "and" | "then" | "if"));
        let first = &tokens[value.start];
        first.kind == Kind::Lettered
            || value.len() > 2 && first.is_spelled()
            || is_whole_clause
                && is_telling(first)
                && !turn.is_mere_mention(cue)
                && value.start == end
                && next.gap <= Gap::Comma
                && value.len() <= 2
    };
    if let Some(value) = value_at(turn, end).filter(is_label_for) {
        return Some(value);
    }
    for (at, token) in tokens.iter().enumerate().skip(end).take(LABEL_REACH) {
        let restates = at <= end + 3 && (token.word == "it" || LEAD_INS.has(&token.word));
        if (token.gap >= Gap::Stop || OTHER_CLAUSE.has(&token.word)) && !restates {
            break;
        }
        let sets = token.word == "to" && at == end && turn.is_mere_mention(cue)
            || matches!(&*token.word, "to" | "as") && at == end && is_being_set(turn, cue);
        if sets || COPULAS.has(&token.word) {
            let is_set =
                tokens.get(at + 1).is_some_and(|it| matches!(&*it.word, "set" | "changed"))
                    && tokens.get(at + 2).is_some_and(|it| matches!(&*it.word, "to" | "as"));
            let from = at + if is_set { 3 } else { 1 };
            return value_at(turn, from).or_else(|| ordinary_value(tokens, from));
        }
    }
    None
}

/// "My password is hello": an ordinary word, but not one that describes a password.
fn ordinary_value(tokens: &[Token], from: usize) -> Option<Range<usize>> {
    let first = tokens.get(from).filter(|token| token.kind == Kind::Word)?;
    let rest = tokens[from + 1..].iter().take(5).take_while(|token| !token.opens_clause());
    let length = 1 + rest.clone().count();
    let describes =
        [&PREDICATES, &GRAMMAR, &LEAD_INS, &PAUSES].iter().any(|it| it.has(&first.word));
    let ends_well = rest.last().is_none_or(is_telling);
    (!describes && ends_well && length <= 5).then_some(from..from + length)
}

/// "My PIN is bluebird."
fn word_as_pin(turn: &Utterance, cue: &Cue) -> Option<Range<usize>> {
    let [label, copula, word, rest @ ..] = &turn.tokens[cue.tokens.end - 1..] else { return None };
    let is_word =
        word.kind == Kind::Word && is_telling(word) && rest.first().is_none_or(Token::opens_clause);
    (label.word == "pin" && COPULAS.has(&copula.word) && is_word)
        .then_some(cue.tokens.end + 1..cue.tokens.end + 2)
}

fn is_being_set(turn: &Utterance, cue: &Cue) -> bool {
    let before = &turn.tokens[cue.tokens.start.saturating_sub(4)..cue.tokens.start];
    before.iter().any(|token| matches!(&*token.word, "set" | "have" | "got" | "put" | "update"))
}

/// "Sunflower is my password."
fn value_before(turn: &Utterance, cue: &Cue) -> Option<Range<usize>> {
    let is_named = |end: &usize| {
        turn.cue_naming(*end).is_some_and(|named| named.tokens == cue.tokens)
            && is_telling(&turn.tokens[end - 1])
    };
    let end = (1..cue.tokens.start).rev().take(4).find(is_named)?;
    let words = turn.tokens[..end].iter().rev().take(4).take_while(|token| is_telling(token));
    Some(end - words.count()..end)
}

/// The values that make up a clause, or follow "it's". One turn may answer several questions.
fn answers(turn: &Utterance) -> Vec<Range<usize>> {
    let tokens = &turn.tokens;
    static SUBJECTS: Words = Words::new(
        "it that he she mine name answer word letter character first second third fourth fifth sixth
         last es das",
    );
    let first_cue = turn.cues.iter().find(|cue| cue.tokens.len() > 1).map(|cue| cue.tokens.start);
    let mut values: Vec<Range<usize>> = Vec::new();
    for at in 0..first_cue.unwrap_or(tokens.len()) {
        let before = tokens[..at].last().map_or("", |token| &token.word);
        let subject = at.checked_sub(2).map_or("", |at| &tokens[at].word);
        let is_stated = match before {
            "it" => subject == "make",
            "try" | "use" | "be" | "its" | "es" | "era" | "called" => true,
            _ => COPULAS.has(before) && SUBJECTS.has(subject),
        };
        let is_new = values.last().is_none_or(|last| last.end <= at);
        let may_open = is_new && (tokens[at].opens_clause() || is_stated);
        let Some(value) = may_open.then(|| value_at(turn, at)).flatten() else { continue };
        let rest = tokens[value.end..].iter().take(4).take_while(|it| !it.opens_clause()).count();
        let is_set_off =
            tokens.get(value.end).is_some_and(|next| matches!(&*next.word, "and" | "but" | "i"));
        let is_plain = is_telling(&tokens[value.start]) && (is_stated || at == 0 && rest == 0);
        let is_first = values.is_empty() && is_plain && (value.len() <= 3 || at == 0);
        if is_first || tokens.len() <= SHORT_TURN && (is_stated || rest < 4 || is_set_off) {
            values.push(value);
        }
    }
    values
}

/// Whether a token could be part of a password, being no ordinary word.
fn is_telling(token: &Token) -> bool {
    match token.kind {
        Kind::Masked(_) | Kind::Oh => false,
        Kind::Plain => !token.word.starts_with(['$', '£', '€']),
        Kind::Word | Kind::Spoken(1) => token.is_spelled() || !is_ordinary(&token.word),
        _ => true,
    }
}

/// The value that starts here, after any "um, it's".
fn value_at(turn: &Utterance, from: usize) -> Option<Range<usize>> {
    let tokens = &turn.tokens[..turn.tokens.len().min(from + MAX_VALUE_TOKENS)];
    let is_glued = |at: usize| {
        tokens
            .get(at + 1)
            .is_some_and(|next| next.gap == Gap::Tight && next.word != "'s" && is_telling(next))
    };
    let leads_in = |at: usize| {
        let opens_spelling = opens_spelling(&tokens[at..]);
        let word = &*tokens[at].word;
        (LEAD_INS.has(word) || matches!(word, "i" | "my" | "all" | "and" | "word"))
            && !opens_spelling
            && !is_glued(at)
    };
    let start = (from..tokens.len()).find(|&at| !leads_in(at))?;
    let continues = |&at: &usize| {
        let token = &tokens[at];
        let is_content = token.is_letter() && token.word != "i" || !GRAMMAR.has(&token.word);
        !matches!(token.kind, Kind::Masked(_))
            && match at == start {
                true => is_content || is_glued(at) || token.is_letter(),
                false if token.gap == Gap::Tight => true,
                false => is_content && token.gap == Gap::Space && turn.cue_at(at).is_none(),
            }
    };
    let phrase = &tokens[start..start + (start..tokens.len()).take_while(continues).count()];
    let telling = phrase.iter().filter(|token| is_telling(token)).count();
    let opens_spelling = phrase.first()?.is_letter() && opens_spelling(&tokens[start..]);
    let is_count = phrase.windows(2).any(|pair| pair[0].is_numeric() && UNITS.has(&pair[1].word));
    let opens_well = is_telling(&phrase[0]) || SPELLING.has(&phrase[0].word) && telling > 0;
    let names_other = turn.cue_at(start).is_some() && start + 1 < tokens.len();
    if is_count || names_other || !(opens_well || opens_spelling || 2 * telling >= phrase.len()) {
        return None;
    }
    let last = phrase.iter().rposition(is_telling).unwrap_or(0);
    Some(start..end_of_value(turn, tokens, start + last + 1))
}

/// "A, R" or "A and R", where "a" is no article.
fn opens_spelling(tokens: &[Token]) -> bool {
    let next = tokens.iter().skip(1).take(2).find(|token| token.word != "and");
    tokens[0].is_letter() && next.is_some_and(Token::is_letter)
}

/// Follows a value through "on the mat", ", river, stone" and "with a capital S and a 4".
fn end_of_value(turn: &Utterance, tokens: &[Token], mut end: usize) -> usize {
    static LINKS: Words =
        Words::new("a an the of on in at to as for with by my over all is 's name wie de");
    for (at, token) in tokens.iter().enumerate().skip(end) {
        let is_piece = token.is_spelled() || token.is_numeric() || SYMBOLS.has(&token.word);
        let ends_clause = tokens.get(at + 1).is_none_or(Token::opens_clause);
        let is_counted =
            tokens.get(at + 1).is_some_and(|it| UNITS.has(&it.word) || it.word == "word");
        let skipped = &tokens[end..at];
        let is_same_clause = !token.opens_clause()
            && skipped.iter().all(|it| !it.opens_clause() && !PAUSES.has(&it.word));
        if turn.cue_at(at).is_some() || token.gap >= Gap::Stop && !is_piece || skipped.len() > 4 {
            break;
        } else if is_piece && !is_counted && token.kind != Kind::Oh
            || token.gap == Gap::Tight && skipped.is_empty()
            || is_telling(token) && (is_same_clause || ends_clause && skipped.len() <= 1)
        {
            end = at + 1;
        } else if !(LINKS.has(&token.word) || PAUSES.has(&token.word) || SPELLING.has(&token.word))
        {
            break;
        }
    }
    end
}

/// Runs of letters, each perhaps with its "as in sugar".
fn spellings(tokens: &[Token]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    let word = |at: usize| tokens.get(at).map_or("", |token| token.word.as_str());
    for (at, token) in tokens.iter().enumerate() {
        let joins = runs.last().is_some_and(|run| run.end >= at);
        let example = match (word(at + 1), word(at + 2)) {
            ("as", "in" | "for") => 3,
            ("for" | "wie" | "de" | "like", _) => 2,
            _ => 0,
        };
        let ends_list = word(at.wrapping_sub(1)) == "and" && at + 1 == tokens.len();
        let is_among_letters =
            joins || ends_list || tokens.get(at + 1).is_some_and(Token::is_letter);
        let is_piece = token.is_spelled()
            || token.is_letter() && (is_among_letters || example > 0)
            || joins && token.is_numeric();
        let has_example = token.is_letter() && tokens.get(at + example).is_some_and(is_telling);
        let end = at + 1 + if has_example { example } else { 0 };
        match runs.last_mut() {
            Some(run) if is_piece && joins => run.end = run.end.max(end),
            _ if is_piece => runs.push(at..end),
            _ => {}
        }
    }
    // "Uniform" by itself is only a word.
    runs.retain(|run| run.len() > 1 || tokens[run.start].is_letter());
    runs
}

/// The bytes of a value, with any "#" or "!" that is typed against it.
fn with_symbols(turn: &Utterance, value: &Range<usize>) -> Range<usize> {
    let span = turn.span(value);
    let is_symbol = |c: char| "!@#$%^&*_+~".contains(c);
    let start = turn.text[..span.start].trim_end_matches(is_symbol).len();
    start..turn.text.len() - turn.text[span.end..].trim_start_matches(is_symbol).len()
}
