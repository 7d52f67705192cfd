//! Finds runs of digits, written or spoken, and tells what their clause makes of them.

use std::ops::Range;

use super::mask::Secret;
use super::token::{Gap, Kind, Token, span};
use super::vocabulary::{ANSWERING, LEAD_INS, MONTHS, PAUSES, PRICING, STREETS, UNITS, Words};

/// How many words to each side of a figure are taken as its clause, at most.
const CLAUSE_REACH: usize = 8;

/// No price, count or date is longer, so a longer figure counts whatever its neighbours are.
pub(super) const MAX_QUANTITY_DIGITS: usize = 6;

pub(super) struct Figure {
    pub tokens: Range<usize>,
    pub digits: String,
    /// Where in `digits` each written group or spoken word starts.
    pub group_starts: Vec<usize>,
    pub form: Form,
    pub context: Context,
}

/// What the rest of its clause makes of a figure, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Context {
    /// "Okay, it's 150."
    Dictated,
    /// "Roughly 150."
    Unclear,
    /// "The letter says 150 at the top."
    InPassing,
    /// "The fee is 150."
    Priced,
    /// "150 dollars."
    Quantity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Digits,
    Lettered,
    /// "09/28" or "September 2028".
    MonthYear,
    DateOrTime,
    Masked(Secret),
}

pub(super) fn find(text: &str, tokens: &[Token]) -> Vec<Figure> {
    let mut figures = Vec::new();
    let mut next = 0;
    while let Some(first) = tokens.get(next) {
        let start = next;
        next += 1;
        let form = match first.kind {
            Kind::Lettered => {
                let is_glued = |it: &&Token| {
                    it.gap == Gap::Tight && matches!(it.kind, Kind::Lettered | Kind::Written)
                };
                next += tokens[next..].iter().take_while(is_glued).count();
                Form::Lettered
            }
            Kind::MonthYear => Form::MonthYear,
            Kind::DateOrTime => Form::DateOrTime,
            Kind::Masked(secret) => Form::Masked(secret),
            Kind::Word if let Some(year) = year_after_month(tokens, start) => {
                next = end_of_run(tokens, year);
                Form::MonthYear
            }
            _ if first.is_numeric()
                && !is_exclamation(tokens, start)
                && !is_pronoun(tokens, start) =>
            {
                next = end_of_run(tokens, start);
                Form::Digits
            }
            _ => continue,
        };
        let run = start..next;
        let (digits, group_starts) = spell_out(&tokens[run.clone()]);
        if digits.is_empty() && form == Form::Digits {
            continue;
        }
        let is_short = digits.len() <= MAX_QUANTITY_DIGITS;
        let context = match form {
            Form::Digits if is_short && is_quantity(text, tokens, &run, &digits) => {
                Context::Quantity
            }
            // Nobody dictates one or two digits in the middle of a speech.
            _ if digits.len() < 3 && form == Form::Digits && tokens.len() > CLAUSE_REACH => {
                context_of(tokens, &run, is_short).max(Context::Unclear)
            }
            _ => context_of(tokens, &run, is_short),
        };
        figures.push(Figure { tokens: run, digits, group_starts, form, context });
    }
    figures
}

/// "Oh" with no digit straight after it.
fn is_exclamation(tokens: &[Token], at: usize) -> bool {
    tokens[at].kind == Kind::Oh
        && !tokens.get(at + 1).is_some_and(|next| next.is_numeric() && !next.opens_clause())
}

/// The "one" of "my other one, 4539".
fn is_pronoun(tokens: &[Token], at: usize) -> bool {
    static BEFORE: Words = Words::new("other new old that this different another same");
    tokens[at].word == "one"
        && tokens[..at].last().is_some_and(|before| BEFORE.has(&before.word))
        && tokens.get(at + 1).is_some_and(|next| next.opens_clause() || next.kind == Kind::Written)
}

fn year_after_month(tokens: &[Token], at: usize) -> Option<usize> {
    let of = tokens.get(at + 1).is_some_and(|next| matches!(&*next.word, "of" | "de" | "del"));
    let year = at + 1 + usize::from(of);
    let token = tokens.get(year).filter(|_| MONTHS.has(&tokens[at].word))?;
    let is_year = match token.kind {
        Kind::Written => matches!(token.word.parse(), Ok(20..=49 | 2020..=2049)),
        kind => matches!(kind, Kind::Spoken(20..=49)),
    };
    (is_year && token.gap <= Gap::Comma).then_some(year)
}

/// The index after the last numeric token of the run that opens at `start`.
fn end_of_run(tokens: &[Token], start: usize) -> usize {
    let mut end = start + 1;
    for (index, token) in tokens.iter().enumerate().skip(end) {
        // In "825, one second" the last number belongs to the words after it.
        let counts = tokens.get(index + 1).is_some_and(|next| is_unit(next) && token.word == "one")
            || token.opens_clause() && tokens.get(index + 1).is_some_and(is_unit);
        if token.gap == Gap::Question || counts || index > end + 3 {
            break;
        } else if token.is_numeric() || matches!(token.kind, Kind::Zeros(_)) {
            end = index + 1;
        } else if !PAUSES.has(&token.word) {
            break;
        }
    }
    end
}

fn is_unit(token: &Token) -> bool {
    !token.opens_clause() && UNITS.has(&token.word)
}

/// The digits that a run stands for, and where each group of them starts.
pub(super) fn spell_out(run: &[Token]) -> (String, Vec<usize>) {
    let mut digits = String::new();
    let mut group_starts = Vec::new();
    let mut repeat = 1;
    // Trailing zeros that the next word may fill in, as "one" does after "forty".
    let mut open_zeros = 0;
    for token in run {
        let (group, leaves_open) = match token.kind {
            Kind::Word | Kind::Masked(_) => continue,
            Kind::Repeat(times) => {
                repeat = times;
                continue;
            }
            Kind::Zeros(count) => ("0".repeat(count), count),
            Kind::Oh => ("0".to_owned(), 0),
            Kind::Spoken(value) => {
                let group = value.to_string();
                if value > 0 && repeat == 1 && group.len() <= open_zeros && !token.opens_clause() {
                    digits.truncate(digits.len() - group.len());
                }
                let zeros = group.len() - group.trim_end_matches('0').len();
                (group, if value >= 20 { zeros } else { 0 })
            }
            _ => (token.word.chars().filter(char::is_ascii_digit).collect(), 0),
        };
        group_starts.push(digits.len());
        digits += &group.repeat(repeat);
        (repeat, open_zeros) = (1, leaves_open);
    }
    (digits, group_starts)
}

/// Whether the run is a decimal, a year, a house number, a count or part of a date.
fn is_quantity(text: &str, tokens: &[Token], run: &Range<usize>, digits: &str) -> bool {
    static BEFORE_YEAR: Words = Words::new("in since from until till by of desde seit");
    static BEFORE_COUNT: Words = Words::new("the that this which first last next other no new");
    let before = tokens[..run.start].last().filter(|_| !tokens[run.start].opens_clause());
    let before = before.map_or("", |token| &token.word);
    let mut after = tokens[run.end..].iter().take(3).take_while(|token| !token.opens_clause());
    let is_month = |word: &str| word != "may" && MONTHS.has(word);
    let is_decimal = text[span(tokens, run)]
        .split_once('.')
        .is_some_and(|(_, cents)| cents.len() == 2 && cents.parse::<u8>().is_ok());
    is_decimal
        || is_month(before)
        || BEFORE_YEAR.has(before) && matches!(digits.parse(), Ok(1900..=2099))
        || BEFORE_COUNT.has(before) && digits.len() == 1
        || after.clone().next().is_some_and(|next| is_unit(next) || is_month(&next.word))
        || after.any(|token| STREETS.has(&token.word))
}

fn context_of(tokens: &[Token], run: &Range<usize>, is_short: bool) -> Context {
    let before = (1..=run.start).rev().take_while(|&at| !tokens[at].opens_clause());
    let before = before.take(CLAUSE_REACH).map(|at| &tokens[at - 1]);
    let after = tokens[run.end..].iter().take_while(|it| !it.opens_clause()).take(CLAUSE_REACH);
    let others: Vec<&str> = before
        .chain(after)
        .filter(|token| token.kind == Kind::Word && !token.is_letter() && !token.is_spelled())
        .map(|token| token.word.as_str())
        .filter(|word| !is_filler(word))
        .collect();
    match others.len() {
        0 => Context::Dictated,
        _ if !is_short => Context::Unclear,
        _ if others.iter().any(|word| PRICING.has(word)) => Context::Priced,
        1 => Context::Unclear,
        _ => Context::InPassing,
    }
}

pub(super) fn is_filler(word: &str) -> bool {
    PAUSES.has(word) || LEAD_INS.has(word) || ANSWERING.has(word)
}
