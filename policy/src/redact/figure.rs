//! Finds runs of digits, written or spoken, that are not plainly a price, a date or a quantity.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Words, except that the forms which punctuation holds together are taken whole.
const TOKENS: &str = r"(?x)
    (?<insurance> \b(?: [A-Z][\ .-]?[A-Z](?:[\ ,-]{0,2}[0-9]){6}[\ ,-]{0,2}[A-D] | [a-z]{2}[0-9]{6}[a-d] )\b )
  | (?<plain>
        [$£€]\ ?[0-9]+(?:[,.][0-9]+)*
      | \+[0-9]+(?:[\ ().-]{1,2}[0-9]+)*
      | \b[0-9]{1,2}[:/][0-9]{1,4}(?:/[0-9]{2,4})?\b
      | \b(?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9]\b
      | \b[0-9]+(?:st|nd|rd|th|am|pm|%)
    )
  | [\p{L}0-9]+(?:['’]\p{L}+)?";

const ONES: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
                    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

/// Words that may come between digits without ending the figure.
const PAUSES: &str = "uh um er erm ah and then dash hyphen space";

/// Words that a turn may have besides digits and still be only dictation.
const ACKNOWLEDGEMENTS: &str = "ok okay yes yeah yep sure right so it's its it is that's sorry";

/// Words that make the figure before them a quantity.
const UNITS: &str = "dollar dollars buck bucks pound pounds quid euro euros cent cents pence \
                     percent digit digits people minute minutes hour hours day days week weeks \
                     month months year years o'clock am pm";

/// "May" is left out: it is far more often the verb.
const MONTHS: &str =
    "january february march april june july august september october november december";

/// No price, count or date is longer, so a longer figure is kept whatever its neighbours are.
const MAX_QUANTITY_DIGITS: usize = 6;

pub(super) struct Figure {
    pub span: Range<usize>,
    pub digits: String,
    /// Where in `digits` each written group or spoken word starts.
    pub group_starts: Vec<usize>,
    pub form: Form,
    /// Whether the turn says nothing else of substance.
    pub stands_alone: bool,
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
    let stands_alone = tokens.iter().all(|token| {
        token.kind != Kind::Word
            || listed(PAUSES, &token.word)
            || listed(ACKNOWLEDGEMENTS, &token.word)
    });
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
            figures.push(Figure { span, digits, group_starts, form, stands_alone });
        }
    }
    figures
}

struct Token {
    span: Range<usize>,
    word: String,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Written,
    Spoken(usize),
    /// A zero, or just an exclamation.
    Oh,
    /// "Double" or "triple".
    Repeat(usize),
    /// "Hundred" or "thousand".
    Zeros(usize),
    Whole(Form),
    Word,
}

fn tokenise(text: &str) -> Vec<Token> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(TOKENS).expect("the pattern is a tested constant"));
    PATTERN
        .captures_iter(text)
        .map(|found| {
            let whole = found.get_match();
            let word = whole.as_str().to_lowercase().replace('’', "'");
            let kind = if found.name("insurance").is_some() {
                Kind::Whole(Form::NationalInsurance)
            } else if found.name("plain").is_some() {
                Kind::Word
            } else {
                kind_of(&word)
            };
            Token { span: whole.range(), word, kind }
        })
        .collect()
}

fn kind_of(word: &str) -> Kind {
    let position = |list: &str| list.split(' ').position(|name| name == word);
    match word {
        "oh" | "o" => Kind::Oh,
        "nought" => Kind::Spoken(0),
        "double" => Kind::Repeat(2),
        "triple" | "treble" => Kind::Repeat(3),
        "hundred" => Kind::Zeros(2),
        "thousand" => Kind::Zeros(3),
        _ if word.bytes().all(|byte| byte.is_ascii_digit()) => Kind::Written,
        _ if word.bytes().any(|byte| byte.is_ascii_digit()) => Kind::Whole(Form::Lettered),
        _ => position(ONES)
            .or_else(|| position(TENS).map(|index| (index + 2) * 10))
            .map_or(Kind::Word, Kind::Spoken),
    }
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

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|name| name == word)
}
