//! References and other codes: written whole, in groups, or spelled out.

use super::lexicon::{self, Class};
use super::spelling::{Form, Piece, characters, piece, pieces};
use super::{Context, Figure, calendar, clock, counts, money, numbers};
use crate::english::text::{Pause, Text};
use crate::value::{Kind, Value};

/// The most words between a code and what introduces it.
const REACH: usize = 7;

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
        return announced(text, at);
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
    // "With the case, six twenty."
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

/// The "is" of a reference that was announced, and then lost or garbled on the line.
pub fn lost(text: &Text, at: usize, context: &Context) -> Option<Figure> {
    let is_announced = text.at(at) == "is"
        && (at.saturating_sub(2)..at).any(|from| {
            text.opens(from, "reference|confirmation number|code, reference") == Some(at)
        });
    let is_begun = matches!(text.at(at + 1), "" | "double" | "triple");
    let is_lost = is_announced
        && is_begun
        && !text.words[at].questioned
        && (at + 1 == text.words.len() || introduced(text, at + 1, context).is_none());
    let figure = Figure::new(Value::Unread(Kind::Code), at..at + 1);
    is_lost.then_some(Figure { is_reference: true, ..figure })
}

/// A code some way after the word "reference": "your reference, have you got a pen? 44819".
fn announced(text: &Text, at: usize) -> Option<Figure> {
    let stands_out = !text.goes_on(at) || text.is_after(at, "is|be");
    let is_announced = || {
        (at.saturating_sub(2 * REACH)..at)
            .any(|at| text.opens(at, "reference, confirmation number|code").is_some())
    };
    if !stands_out
        || !is_announced()
        || lexicon::PRICE.is_near_before(text, at, 4)
        || lexicon::IDENTIFIER.is_near_before(text, at, 4)
    {
        return None;
    }
    let pieces = pieces(text, at, true);
    let code = characters(&pieces);
    let is_code = code.len() >= 4
        && code.contains(|c: char| c.is_ascii_digit())
        && !code.ends_with("00")
        && (code.len() >= 5 || pieces.len() != 2);
    let (value, end) = amended(text, &pieces);
    is_code.then(|| Figure { is_reference: true, ..Figure::new(value, at..end) })
}

/// A run of characters that is no quantity: a phone number, "RT48820", "J M four four".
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
    // "Four four, Peter, one two" has a word in it that was not understood.
    let stray = Some(end + 1).filter(|&next| {
        let is_stray = text.goes_on(end)
            && text.goes_on(next)
            && text.is_content(end)
            && !lexicon::LABELLER.has(text.at(end))
            && !lexicon::IDENTIFIER.has(text.at(end))
            && correction(text, end).is_none()
            && calendar::full_name(text.at(end)).is_none();
        is_stray
            && is_spoken
            && self::pieces(text, next, false)
                .iter()
                .take_while(|it| it.form == Form::Digit)
                .count()
                >= 2
    });
    if let Some((_, end)) = homophone.or(stray).and_then(rest) {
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
        let Some(next) = phrase.or(text.opens(end, "it|that is|was, that|it")) else { break };
        end = next;
    }
    is_corrected.then_some(end)
}
