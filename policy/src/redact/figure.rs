//! Finds runs of digits, written or spoken, that are not plainly a price, a date or a quantity.

use std::ops::Range;

use super::token::{Kind, Token, tokenise};

/// Words that may come between digits without ending the figure.
const PAUSES: &str = "uh um er erm ah and then dash hyphen space";

/// Words that a clause may have besides digits and still be only an answer.
const ANSWERING: &str = "ok okay yes yeah yep sure right so well now sorry please thanks it it's its \
                         is was that that's the i've have got think believe should be says \
                         looks like reads starts ends with first next last rest number digits followed by";

/// Words that make a short figure in their clause a price.
const PRICING: &str = "fee total cost costs price rate balance deposit each per night month";

/// How many words to each side of a figure are taken as its clause, at most.
const CLAUSE_REACH: usize = 8;

/// Words that make the figure before them a quantity.
const UNITS: &str = "dollar dollars buck bucks pound pounds quid euro euros cent cents pence \
                     percent digit digits people minute minutes hour hours day days week weeks \
                     month months year years o'clock am pm";

/// "May" is left out: it is far more often the verb.
const MONTHS: &str =
    "january february march april june july august september october november december";

/// No price, count or date is longer, so a longer figure counts whatever its neighbours are.
const MAX_QUANTITY_DIGITS: usize = 6;

pub(super) struct Figure {
    pub span: Range<usize>,
    pub digits: String,
    /// Where in `digits` each written group or spoken word starts.
    pub group_starts: Vec<usize>,
    pub form: Form,
    /// The byte offset where its clause starts.
    pub clause_start: usize,
    pub context: Context,
}

/// What the rest of its clause makes of a figure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// "Okay, it's 150."
    Dictated,
    /// "Maybe 150."
    Unclear,
    /// "It's 150 for the room."
    InPassing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Digits,
    /// Letters and digits in one word, as in a passport number.
    Lettered,
    /// Two letters, six digits and a letter from A to D.
    NationalInsurance,
}

pub(super) fn find(text: &str) -> Vec<Figure> {
    let tokens = tokenise(text);
    let mut figures = Vec::new();
    let mut next = 0;
    while let Some(first) = tokens.get(next) {
        let start = next;
        next += 1;
        let form = match first.kind {
            Kind::Whole(form) => form,
            Kind::Written | Kind::Spoken(_) | Kind::Repeat(_) | Kind::Oh => Form::Digits,
            Kind::Zeros(_) | Kind::Word => continue,
        };
        if form == Form::Digits {
            next = end_of_run(text, &tokens, start);
        }
        let run = &tokens[start..next];
        let (digits, group_starts) = spell_out(run);
        let only_oh = run.iter().all(|token| token.kind == Kind::Oh) && run.len() < 3;
        let quantity =
            digits.len() <= MAX_QUANTITY_DIGITS && is_quantity(text, &tokens, start..next);
        if !digits.is_empty() && !only_oh && !quantity {
            let span = first.span.start..tokens[next - 1].span.end;
            let clause = clause_around(text, &tokens, start..next);
            let (clause_start, context) = (clause[0].span.start, context_of(clause, digits.len()));
            figures.push(Figure { span, digits, group_starts, form, clause_start, context });
        }
    }
    figures
}

/// The index after the last numeric token of the run that opens at `start`.
fn end_of_run(text: &str, tokens: &[Token], start: usize) -> usize {
    let mut end = start + 1;
    for (index, pair) in (start + 1..).zip(tokens[start..].windows(2)) {
        let gap = &text[pair[0].span.end..pair[1].span.start];
        if !gap.chars().all(|c| c.is_whitespace() || ",.-–—…".contains(c)) {
            break;
        }
        match pair[1].kind {
            Kind::Word if listed(PAUSES, &pair[1].word) => {}
            Kind::Word | Kind::Whole(_) => break,
            _ => end = index + 1,
        }
    }
    end
}

/// The digits that a run stands for, and where each group of them starts.
fn spell_out(run: &[Token]) -> (String, Vec<usize>) {
    let mut digits = String::new();
    let mut group_starts = Vec::new();
    let mut repeat = 1;
    // Trailing zeros that the next word may fill in, as "one" does after "forty".
    let mut open_zeros = 0;
    for token in run {
        let (group, leaves_open) = match token.kind {
            Kind::Word => continue,
            Kind::Repeat(times) => {
                repeat = times;
                continue;
            }
            Kind::Zeros(count) => ("0".repeat(count), count),
            Kind::Oh => ("0".to_owned(), 0),
            Kind::Spoken(value) => {
                let group = value.to_string();
                if value > 0 && repeat == 1 && group.len() <= open_zeros {
                    digits.truncate(digits.len() - group.len());
                }
                (group, usize::from(value >= 20))
            }
            Kind::Written | Kind::Whole(_) => {
                (token.word.chars().filter(char::is_ascii_digit).collect(), 0)
            }
        };
        group_starts.push(digits.len());
        digits += &group.repeat(repeat);
        (repeat, open_zeros) = (1, leaves_open);
    }
    (digits, group_starts)
}

/// Whether the run is a decimal, or has a unit or a month beside it in the same phrase.
fn is_quantity(text: &str, tokens: &[Token], run: Range<usize>) -> bool {
    let span = tokens[run.start].span.start..tokens[run.end - 1].span.end;
    let joined = |gap: Range<usize>| matches!(&text[gap], " " | "-");
    let before = tokens[..run.start].last().filter(|token| joined(token.span.end..span.start));
    let after = tokens.get(run.end).filter(|token| joined(span.end..token.span.start));
    let decimal = text[span.clone()]
        .split_once('.')
        .is_some_and(|(_, cents)| cents.len() == 2 && cents.parse::<u8>().is_ok());
    decimal
        || after.is_some_and(|token| listed(UNITS, &token.word))
        || before.into_iter().chain(after).any(|token| listed(MONTHS, &token.word))
}

fn clause_around<'a>(text: &str, tokens: &'a [Token], run: Range<usize>) -> &'a [Token] {
    let unbroken = |pair: &&[Token]| {
        !text[pair[0].span.end..pair[1].span.start].contains([',', '.', ';', '?', '!'])
    };
    let before = tokens[..=run.start].windows(2).rev().take(CLAUSE_REACH).take_while(unbroken);
    let after = tokens[run.end - 1..].windows(2).take(CLAUSE_REACH).take_while(unbroken);
    &tokens[run.start - before.count()..run.end + after.count()]
}

fn context_of(clause: &[Token], digits: usize) -> Context {
    let others: Vec<&str> = clause
        .iter()
        .filter(|token| token.kind == Kind::Word)
        .map(|token| token.word.as_str())
        // Single letters are being spelled out.
        .filter(|word| word.len() > 1 && !listed(PAUSES, word) && !listed(ANSWERING, word))
        .collect();
    let about_something_else = others.len() > 1 || others.iter().any(|word| listed(PRICING, word));
    if others.is_empty() {
        Context::Dictated
    } else if about_something_else && digits <= MAX_QUANTITY_DIGITS {
        Context::InPassing
    } else {
        Context::Unclear
    }
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|name| name == word)
}
