//! The characters of a code as they are said: "double seven", "B as in boy", "KD-409".

use super::lexicon::{self, Class};
use super::numbers::{self, word_value};
use super::{Context, money};
use crate::english::text::{Pause, Text};

/// Longer than any tracking number.
const MAX_PIECES: usize = 40;

static SPELLING_ALPHABET: Class = Class::new(
    "alpha|alfa|bravo|charlie|delta|echo|foxtrot|golf|hotel|india|juliet|juliett|juliette|kilo,
    lima|mike|november|oscar|papa|quebec|romeo|sierra|tango|uniform|victor|whiskey|whisky|xray,
    yankee|zulu|zed|zee, x ray",
);
/// Words of the spelling alphabet that may just as well start the next remark.
static ORDINARY: Class = Class::new("charlie|mike|oscar|victor|juliet|hotel|november|india|golf");

/// Characters as a recogniser spells their names, where those are no common word.
const NAMES: [(&str, &str); 10] = [
    ("niner", "9"),
    ("bee", "B"),
    ("cee", "C"),
    ("dee", "D"),
    ("eff", "F"),
    ("aitch", "H"),
    ("haitch", "H"),
    ("ess", "S"),
    ("tee", "T"),
    ("vee", "V"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Digit,
    Letter,
    /// "Tango", or "T as in Tom".
    Spelled,
    Group,
}

pub struct Piece {
    pub characters: String,
    pub form: Form,
    pub pause: Pause,
    pub end: usize,
}

pub fn characters(pieces: &[Piece]) -> String {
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
pub fn pieces(text: &Text, mut at: usize, is_expected: bool) -> Vec<Piece> {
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
    if let Some(cut) = last_pause.filter(|&cut| runs_on && cut + 1 == pieces.len())
        && (pieces[cut].pause == Pause::Stop || text.is_content(at) || text.at(at) == "of")
    {
        pieces.truncate(cut);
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

pub fn piece(text: &Text, at: usize, is_inside: bool) -> Option<Piece> {
    let pause = text.words.get(at)?.pause;
    let found = |characters: String, form, end| Some(Piece { characters, form, pause, end });
    if let Some(end) = text
        .opens(at, "double you")
        .filter(|_| text.raw(at + 1..at + 2) != "u" || text.gap(at + 1) == Some("-"))
    {
        return found("W".to_owned(), Form::Letter, end);
    }
    // "Two fives."
    let digit = text
        .joined(at + 1)
        .strip_suffix('s')
        .and_then(|it| word_value(it).or(word_value(it.strip_suffix('e')?)));
    if let Some((count @ 2..=4, digit @ 0..10)) = word_value(text.at(at)).zip(digit) {
        return found(digit.to_string().repeat(count as usize), Form::Group, at + 2);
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

/// Unlike `counts::has_unit`, a plural is not enough: speech runs on after a code.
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
    if let Some(&(_, character)) = NAMES.iter().find(|(name, _)| *name == word) {
        let form = if character == "9" { Form::Digit } else { Form::Letter };
        return Some((character.to_owned(), form, at + 1));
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
