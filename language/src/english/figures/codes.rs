//! References and other codes: written whole, in groups, or spelled out.

use super::lexicon::{self, Class};
use super::numbers::{self, word_value};
use super::{Context, Figure, clock, counts, money};
use crate::english::text::{Pause, Text};
use crate::value::{Kind, Value};

/// Longer than any tracking number.
const MAX_PIECES: usize = 40;
/// The most words between a code and what introduces it.
const REACH: usize = 7;

static SPELLING_ALPHABET: Class = Class::new(
    "alpha|alfa|bravo|charlie|delta|echo|foxtrot|golf|hotel|india|juliet|juliett|juliette|kilo,
    lima|mike|november|oscar|papa|quebec|romeo|sierra|tango|uniform|victor|whiskey|whisky|xray,
    yankee|zulu|zed|zee, x ray",
);
/// Words of the spelling alphabet that may just as well start the next remark.
static ORDINARY: Class = Class::new("charlie|mike|oscar|victor|juliet|hotel|november|india|golf");

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Digit,
    Letter,
    /// "Tango", or "T as in Tom".
    Spelled,
    Group,
}

struct Piece {
    characters: String,
    form: Form,
    pause: Pause,
    end: usize,
}

/// A code after "your reference is" or "the account number", or in answer to a request for one.
pub fn introduced(text: &Text, at: usize, context: &Context) -> Option<Figure> {
    piece(text, at, false)?;
    let leads = |class: &Class| {
        let fillers = (at.saturating_sub(REACH)..at).rev();
        let first =
            fillers.take_while(|&at| lexicon::BEFORE_CODE.covers(text, at)).last().unwrap_or(at);
        (first..=at).rev().find(|&end| class.ending(text, end).is_some())
    };
    let is_answer = context.is_about(&Kind::Code) && at <= REACH;
    let (reference, identifier) = (leads(&lexicon::REFERENCE), leads(&lexicon::IDENTIFIER));
    if reference.or(identifier).is_none() && !is_answer {
        return None;
    }
    let pieces = pieces(text, at, true);
    let (code, end) = (characters(&pieces), pieces.last()?.end);
    // "The order was 250" and "a booking for 730" give no code.
    let is_named = (at.saturating_sub(REACH)..at).any(|at| {
        text.opens(at, "reference|ref|confirmation|number|code|id|pnr|locator|ending|ends")
            .is_some()
    });
    let is_quantity = numbers::number(text, at).is_some_and(|number| number.end >= end);
    let is_direct = reference.or(identifier) == Some(at)
        && !text.joined(at).is_empty()
        && text.at(at).len() >= 3;
    let is_sum = money::per(text, end).is_some() || text.is_after(at, "for|of|to|the|your|this");
    if is_quantity && (is_sum || !(is_named || is_direct || is_answer || code.len() >= 5)) {
        return None;
    }
    // "With a case, five forty-nine."
    let is_cut_off =
        reference.or(identifier).is_some_and(|cue| (cue..=at).any(|at| text.joined(at).is_empty()));
    if is_quantity && is_cut_off && !is_named && !is_answer {
        return None;
    }
    let has_digit = code.contains(|c: char| c.is_ascii_digit());
    let is_spelled = pieces.iter().any(|piece| piece.form == Form::Spelled);
    // The rest may come in the next breath.
    let is_opening =
        reference.is_some() && is_named && end == text.words.len() && (has_digit || is_spelled);
    let is_whole =
        code.len() >= 3 && (has_digit || is_spelled || pieces.len() >= 4 || code.len() >= 5);
    let (value, last) = amended(text, &pieces);
    let is_corrected = last > end && (code.len() >= 2 || is_named);
    if !is_whole && !is_opening && !is_corrected {
        return None;
    }
    let is_booked = || {
        lexicon::BOOKED.is_near_before(text, at, 2 * REACH)
            && identifier.is_some_and(|end| text.at(end - 1) == "code")
    };
    let is_reference = reference.is_some() || identifier.is_none() || is_booked();
    Some(Figure { is_reference, ..Figure::new(value, at..last) })
}

/// A run of characters that is no quantity: a phone number, "CM70352", "Q L seven M".
pub fn evident(text: &Text, at: usize) -> Option<(Value, usize)> {
    let pieces = pieces(text, at, false);
    let (code, end) = (characters(&pieces), pieces.last()?.end);
    let count = |form| pieces.iter().filter(|piece| piece.form == form).count();
    let digits = code.bytes().filter(u8::is_ascii_digit).count();
    let is_list = text.follows(end, "or|and").is_some_and(|next| numbers::is_number(text.at(next)))
        && pieces.iter().skip(1).any(|piece| piece.pause == Pause::Comma);
    let is_read_out =
        code.len() >= 4 && count(Form::Digit) >= 3 && 2 * count(Form::Digit) > pieces.len();
    let is_lettered = digits < code.len()
        && (digits >= 3 && code.len() >= 5
            || digits >= 1 && (pieces.len() >= 4 || code.len() >= 6))
        && (code.starts_with(char::is_alphabetic)
            || pieces.len() >= 4
            || code.ends_with(char::is_numeric))
        && text.opens(at, "a|i").is_none_or(|next| {
            text.is_name(at) && text.at(at) == "a"
                || pieces[0].form == Form::Spelled
                || piece(text, next, true)
                    .is_some_and(|it| matches!(it.form, Form::Letter | Form::Spelled))
        });
    let is_written = digits >= 7
        && (at..end).all(|at| text.at(at).bytes().all(|c| c.is_ascii_digit() || c == b'-'))
        && (pieces.iter().skip(1).all(|piece| piece.pause == Pause::None) || digits >= 10)
        && (pieces.len() > 1 || !counts::has_unit(text, end));
    let is_time = clock::is_written(text.at(at));
    let is_code = is_read_out || is_lettered || is_written || count(Form::Spelled) >= 3;
    (is_code && !is_list && !is_time).then(|| amended(text, &pieces))
}

/// The characters of a turn that is nothing but a piece of a code: "92", "and then double four".
pub fn code_group(text: &Text) -> Option<String> {
    let start = text.skip_any(0, &["and then", "then", "and", "dash"]).unwrap_or(0);
    let pieces = pieces(text, start, true);
    pieces.last()?;
    match amended(text, &pieces) {
        (Value::Code(code), end) if end == text.words.len() => Some(code),
        _ => None,
    }
}

/// The code that `pieces` make, once any correction or repetition after them is heard.
fn amended(text: &Text, pieces: &[Piece]) -> (Value, usize) {
    let (code, end) = (characters(pieces), pieces.last().map_or(0, |piece| piece.end));
    let unread = |end| (Value::Unread(Kind::Code), end);
    let rest = |at| {
        let pieces = self::pieces(text, at, true);
        Some((characters(&pieces), pieces.last()?.end))
    };
    // A recogniser writes "four eight to one" for 4821, but so is a range written.
    let is_spoken = pieces.last().is_some_and(|piece| piece.form == Form::Digit);
    let homophone = text.follows(end, "to|too|for|won|ate").filter(|&next| {
        is_spoken && piece(text, next, true).is_some_and(|it| it.form == Form::Digit)
    });
    if let Some((_, end)) = homophone.and_then(rest) {
        return unread(end);
    }
    let Some((new, end)) = correction(text, end).and_then(rest) else {
        return (Value::Code(code), end);
    };
    let sorted = |part: &str| {
        let mut bytes = part.as_bytes().to_vec();
        bytes.sort_unstable();
        bytes
    };
    let kept = code.len().saturating_sub(new.len());
    let group = pieces.iter().rposition(|it| it.pause != Pause::None || it.characters.len() > 1);
    let last_group = characters(&pieces[group.unwrap_or(0)..]);
    let starts_again = code.len() >= 2 && new.get(..2) == code.get(..2);
    if new.len() == code.len() || starts_again || kept == 0 && new.get(..1) == code.get(..1) {
        (Value::Code(new), end)
    } else if kept > 0 && (sorted(&code[kept..]) == sorted(&new) || last_group.len() == new.len()) {
        (Value::Code(format!("{}{new}", &code[..kept])), end)
    } else {
        unread(end)
    }
}

/// The index after "sorry, I mean".
fn correction(text: &Text, at: usize) -> Option<usize> {
    let mut end = at;
    let mut is_corrected = false;
    while end < at + REACH {
        let phrase = lexicon::CORRECTION.starting(text, end);
        is_corrected |= phrase.is_some();
        let Some(next) = phrase.or(text.opens(end, "it|that is|was, that")) else { break };
        end = next;
    }
    is_corrected.then_some(end)
}

fn characters(pieces: &[Piece]) -> String {
    let code: String = pieces.iter().map(|piece| piece.characters.as_str()).collect();
    // Among digits, a spoken "O" is a zero.
    let is_numeric = code.len() > 2 && code[1..].bytes().all(|c| c.is_ascii_digit() || c == b'O');
    let is_said = pieces.iter().all(|it| it.form == Form::Letter || !it.characters.contains('O'));
    if is_numeric && is_said && code.starts_with(|c: char| c.is_ascii_digit() || c == 'O') {
        return code.replace('O', "0");
    }
    code
}

/// The pieces from `at`. Only a code that is expected runs on past a full stop.
fn pieces(text: &Text, mut at: usize, is_expected: bool) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    while pieces.len() < MAX_PIECES {
        let is_inside = !pieces.is_empty();
        let joint = text.opens(at, "dash|hyphen|slash|stroke|space|then, and then, followed by");
        let start = joint.filter(|_| is_inside).unwrap_or(at);
        let Some(piece) = piece(text, start, is_inside) else { break };
        if is_inside && piece.pause == Pause::Stop && !is_expected {
            break;
        }
        at = piece.end;
        pieces.push(piece);
    }
    // What follows a pause belongs to the code only if it is not the start of something else.
    let runs_on = !text.joined(at).is_empty() && lexicon::CORRECTION.starting(text, at).is_none();
    let last_pause =
        pieces.iter().rposition(|piece| piece.pause != Pause::None).filter(|&it| it > 0);
    if let Some(cut) = last_pause.filter(|&cut| runs_on && cut + 1 == pieces.len()) {
        if pieces[cut].pause == Pause::Stop || text.is_content(at) || text.at(at) == "of" {
            pieces.truncate(cut);
        }
    }
    if let [.., before, last] = &pieces[..]
        && before.form != Form::Spelled
        && ORDINARY.has(text.at(last.end - 1))
        && last.end == before.end + 1
        && (last.pause != Pause::None || runs_on)
    {
        pieces.pop();
    }
    // "4871, 4871" is said twice for the listener's sake.
    let half = pieces.len() / 2;
    let first = characters(&pieces[..half]);
    if first.len() >= 4 && pieces[half].pause != Pause::None && first == characters(&pieces[half..])
    {
        pieces.drain(..half);
    }
    pieces
}

fn piece(text: &Text, at: usize, is_inside: bool) -> Option<Piece> {
    let pause = text.words.get(at)?.pause;
    let found = |characters: String, form, end| Some(Piece { characters, form, pause, end });
    if let Some(end) = text.opens(at, "double you").filter(|_| text.raw(at + 1..at + 2) != "u") {
        return found("W".to_owned(), Form::Letter, end);
    }
    let (repeats, start) = match text.at(at) {
        "double" => (2, at + 1),
        "triple" | "treble" => (3, at + 1),
        "capital" | "letter" | "uppercase" | "lowercase" => (1, at + 1),
        _ => (1, at),
    };
    let (characters, form, end) = single(text, start, is_inside || start > at)?;
    let is_other =
        text.follows(end, "am|pm|oclock|moment|sec|more|thing|last, a|p m, o clock").is_some()
            && form != Form::Letter
            || characters.ends_with(|c: char| c.is_ascii_digit()) && is_measured(text, end);
    found(characters.repeat(repeats), form, end).filter(|_| !is_other)
}

/// Unlike [`counts::has_unit`], a plural is not enough: speech runs on after a code.
fn is_measured(text: &Text, at: usize) -> bool {
    let word = text.joined(at);
    [&lexicon::MEASURE, &lexicon::PERIOD, &lexicon::PEOPLE].iter().any(|class| class.has(word))
        || word.len() > 3 && money::currency(word, &Context::default()).is_some()
        || matches!(word, "digits" | "characters" | "letters" | "hours" | "miles")
}

fn single(text: &Text, at: usize, is_inside: bool) -> Option<(String, Form, usize)> {
    let (word, raw) = (text.at(at), text.raw(at..at + 1));
    let initial = || word.get(..1).unwrap_or_default().to_uppercase();
    if let Some(end) = SPELLING_ALPHABET.starting(text, at) {
        return Some((initial(), Form::Spelled, end));
    }
    if matches!(word, "oh" | "nought" | "naught") {
        let next = text.joined(at + 1);
        let is_digit = is_inside && next.is_empty()
            || numbers::is_number(next)
            || next.len() == 1 && next != "i"
            || matches!(next, "oh" | "double")
            || is_inside
                && !matches!(next, "and" | "sorry" | "wait" | "no" | "okay" | "yes")
                && numbers::is_number(text.before(at));
        return is_digit.then(|| ("0".to_owned(), Form::Digit, at + 1));
    }
    if word_value(word).is_some() {
        let is_round = |end| text.follows(end, "hundred|thousand").is_some();
        let (value, end) = numbers::below_hundred(text, at)?;
        if !is_round(end) {
            return Some((
                value.to_string(),
                if value < 10 { Form::Digit } else { Form::Group },
                end,
            ));
        }
        // "One eight hundred five five five" keeps its fives.
        let whole = numbers::cardinal(text, at)?;
        let round = value * if text.at(end) == "hundred" { 100 } else { 1000 };
        let is_apart = whole.end == end + 2 && whole.whole()? - round < 10;
        let (value, end) = if is_apart { (round, end + 1) } else { (whole.whole()?, whole.end) };
        return Some((value.to_string(), Form::Group, end));
    }
    if raw.len() == 1 && raw.starts_with(|c: char| c.is_ascii_alphabetic()) {
        let letter = raw.to_uppercase();
        let example = text.skip_any(at + 1, &["as in", "for", "like in", "like", "as"]);
        if let Some(example) =
            example.filter(|&it| text.raw(it..it + 1).to_uppercase().starts_with(&letter))
        {
            let end = SPELLING_ALPHABET.starting(text, example).unwrap_or(example + 1);
            return Some((letter, Form::Spelled, end));
        }
        let next = text.joined(at + 1);
        let goes_on = numbers::is_number(next) || next.len() == 1 || next == "double";
        let is_letter = !matches!(word, "a" | "i")
            || goes_on
            || next.is_empty()
            || raw == "A" && text.is_name(at);
        return is_letter.then_some((letter, Form::Letter, at + 1));
    }
    let is_shouted = (2..=8).contains(&raw.len())
        && raw.bytes().all(|c| c.is_ascii_uppercase())
        && !matches!(word, "okay" | "am" | "pm" | "id" | "pin")
        && !lexicon::REFERENCE.has(word)
        && text.source.contains(char::is_lowercase) | (text.words.len() <= 4);
    let is_figure = raw.contains([':', '.', '\'', '’'])
        || raw.contains('/') && raw.len() <= 5
        || numbers::ordinal(text, at).is_some()
        || raw.contains(',') && numbers::cardinal(text, at).is_some()
        || text.at(at + 1) != word
            && text.raw(at + 1..at + 2) == raw
            && matches!(text.at(at + 1), "am" | "pm" | "dollars" | "days" | "mins" | "hrs");
    if !is_shouted && (!raw.contains(|c: char| c.is_ascii_digit()) || is_figure) {
        return None;
    }
    // "4K" and "12-34" were split into words, and are one piece.
    let parts = text.words[at..].iter().take_while(|it| it.bytes == text.words[at].bytes).count();
    let characters: String = raw.chars().filter(char::is_ascii_alphanumeric).collect();
    let form = if characters.len() == 1 { Form::Digit } else { Form::Group };
    Some((characters.to_uppercase(), form, at + parts))
}
