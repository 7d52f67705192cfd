//! Splits text into plain words.

use super::{MAX_WORDS, Pause, Word};
use crate::english::figures::{calendar, numbers, zones};

const VERBS: &str = "accept be book bring buy call come consider do drop even get give go have just \
                     keep let like love make meet need offer pass pay pick prefer put rather say \
                     see sell send settle sign stay take tell think throw try want";

/// Written straight after a figure, and a word of their own.
const UNITS: &str = "am pm k m p c cr usd eur gbp aud cad inr rs pp pcm pw mo dollars bucks quid \
                     euro euros obo ppl h hr hrs hours min mins days noon";

pub fn split(source: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let (mut at, mut pause) = (0, Pause::Stop);
    while let Some(c) = source[at..].chars().next().filter(|_| words.len() < MAX_WORDS) {
        let is_per = c == '/'
            && source[at + 1..].trim_start().starts_with(char::is_alphabetic)
            && words.last().is_some_and(|word| word.number || word.text.ends_with(['s', '$']));
        let is_sign = is_per || "$£€¥₹¢%<>≤≥".contains(c);
        // "$.99"
        let is_cents = c == '.'
            && source[..at].ends_with(['$', '£', '€'])
            && source[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        let length = if is_cents {
            1 + word_length(&source[at + 1..])
        } else if c.is_alphanumeric() {
            word_length(&source[at..])
        } else {
            c.len_utf8()
        };
        let bytes = at..at + length;
        at += length;
        if is_sign || is_cents || c.is_alphanumeric() {
            for text in normalise(&source[bytes.clone()], &source[at..]) {
                let number = numbers::is_number(&text);
                let bytes = bytes.clone();
                words.push(Word { text, bytes, pause, questioned: false, number });
                pause = Pause::None;
            }
            continue;
        }
        let last = words.last().map_or("", |word| &word.text);
        let abbreviated = c == '.' && is_abbreviation(last, &source[at..]);
        let spaced_dash = c == '-' && source[at..].starts_with(' ');
        if c == '?' && pause != Pause::Stop {
            let sentence = words.iter().rposition(|word| word.pause == Pause::Stop).unwrap_or(0);
            words[sentence..].iter_mut().for_each(|word| word.questioned = true);
        }
        if ".?!\n".contains(c) && !abbreviated {
            pause = Pause::Stop;
        } else if ",;:()[]—–…→".contains(c) || spaced_dash {
            pause = pause.max(Pause::Comma);
        }
    }
    words
}

fn is_abbreviation(word: &str, rest: &str) -> bool {
    let rest = rest.trim_start_matches(' ');
    let next: String = rest.chars().take_while(|c| c.is_alphanumeric()).take(12).collect();
    let continues = !next.starts_with(char::is_uppercase);
    let next = next.to_lowercase();
    let is_figure = next.starts_with(|c: char| c.is_ascii_digit());
    let is_dated = calendar::full_name(&next).is_some();
    match word {
        "dr" | "mr" | "mrs" | "ms" => true,
        "am" | "pm" => continues || is_dated || zones::is_name(&next),
        "st" | "approx" | "max" | "min" | "ref" => continues,
        "rs" => is_figure,
        _ => {
            let is_short =
                calendar::full_name(word).is_some_and(|name| word.len() + 1 < name.len());
            is_short && (continues || is_dated)
        }
    }
}

/// Keeps "don't", "7:30", "1,200.50", "555-0100" and "p.m" whole.
fn word_length(text: &str) -> usize {
    let mut chars = text.char_indices().peekable();
    let mut previous = ' ';
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map_or(' ', |&(_, next)| next);
        let between_digits = previous.is_ascii_digit() && next.is_ascii_digit();
        let digits_after = || text[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
        let inside = match c {
            '\'' | '’' | '"' | '`' => previous.is_alphanumeric() && next.is_alphabetic(),
            ',' => between_digits && matches!(digits_after(), 2 | 3),
            ':' | '/' | '-' => between_digits,
            '.' => {
                let is_initial = || text[..at].chars().filter(|c| c.is_alphabetic()).count() == 1;
                between_digits || "apAP".contains(previous) && "mM".contains(next) && is_initial()
            }
            _ => c.is_alphanumeric(),
        };
        if !inside {
            return at;
        }
        previous = c;
    }
    text.len()
}

/// One written word as the plain words that it stands for; none for a hesitation.
fn normalise(raw: &str, rest: &str) -> Vec<String> {
    // Without its apostrophe, "ill" or "id" is told from the plain word by what follows it.
    let next = rest.strip_prefix(' ').and_then(|it| it.split([' ', ',', '.']).next());
    let takes_verb = next.is_some_and(|next| VERBS.split(' ').any(|verb| verb == next));
    let word = raw.to_lowercase().replace(['’', '"', '`'], "'");
    let word = word.replace("a.m", "am").replace("p.m", "pm");
    let is_prefix = raw.bytes().all(|c| c.is_ascii_uppercase()) && rest.starts_with('-');
    let plain = match word.as_str() {
        // The start of a code such as "HM-5530" is no hesitation.
        word if is_prefix && !word.contains('\'') => word,
        "um" | "umm" | "uh" | "uhh" | "er" | "erm" | "ah" | "hmm" | "hm" | "mm" | "mhm" => "",
        "ugh" | "eh" | "ooh" | "ha" | "haha" | "hahaha" | "lol" | "hmmm" | "ahh" => "",
        "can't" | "cant" | "cannot" => "can not",
        "won't" | "wont" => "will not",
        "ain't" | "aint" => "is not",
        "dont" | "doesnt" | "didnt" | "isnt" | "arent" | "wasnt" | "werent" | "couldnt"
        | "wouldnt" | "havent" | "hasnt" | "shouldnt" => {
            return vec![word[..word.len() - 2].to_owned(), "not".to_owned()];
        }
        "im" => "i am",
        "ive" => "i have",
        "youre" => "you are",
        "theyre" => "they are",
        "weve" => "we have",
        "youve" => "you have",
        "youll" => "you will",
        "itll" => "it will",
        "thatll" => "that will",
        "thats" => "that is",
        "whats" => "what is",
        "theres" => "there is",
        "its" => "it is",
        "shes" => "she is",
        "hes" => "he is",
        "whos" => "who is",
        "hows" => "how is",
        "youd" => "you would",
        "itd" => "it would",
        "thatd" => "that would",
        "ill" if takes_verb => "i will",
        "id" if takes_verb => "i would",
        // A recogniser cannot tell these apart, and nobody waves on the phone.
        "wave" => "waive",
        "waved" => "waived",
        "aight" | "alrighty" => "alright",
        "omw" => "on my way",
        "let's" | "lets" => "let us",
        "gonna" => "going to",
        "wanna" => "want to",
        "gotta" => "got to",
        "lemme" => "let me",
        "o'clock" => "oclock",
        "/" => "per",
        "bout" => "about",
        "ok" | "okey" | "kay" => "okay",
        "u" if raw == "u" => "you",
        "ur" => "your",
        "urs" => "yours",
        _ if word.starts_with('.') => return vec![format!("0{word}")],
        _ => return split_suffix(word),
    };
    plain.split_whitespace().map(str::to_owned).collect()
}

fn split_suffix(word: String) -> Vec<String> {
    const CONTRACTIONS: [(&str, &str); 7] = [
        ("n't", "not"),
        ("'s", "is"),
        ("'re", "are"),
        ("'ve", "have"),
        ("'ll", "will"),
        ("'d", "would"),
        ("'m", "am"),
    ];
    for (ending, full) in CONTRACTIONS {
        if let Some(base) = word.strip_suffix(ending).filter(|base| !base.is_empty()) {
            return vec![base.to_owned(), full.to_owned()];
        }
    }
    if let Some(number) = word.strip_suffix("ish").filter(|it| numbers::is_number(it)) {
        return vec![number.to_owned(), "ish".to_owned()];
    }
    let (sign, figure) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    if matches!(sign, "rs" | "inr" | "usd" | "eur" | "gbp" | "aud" | "cad") {
        return vec![sign.to_owned(), figure.to_owned()];
    }
    let (figure, unit) = word.split_at(word.find(char::is_alphabetic).unwrap_or(0));
    let mut parts = match UNITS.split(' ').any(|known| known == unit) && !figure.is_empty() {
        true => vec![figure.to_owned(), unit.to_owned()],
        false => vec![word.clone()],
    };
    if let Some((from, to)) = parts[0].split_once('-').filter(|&(from, to)| is_range(from, to)) {
        let range = [from, "to", to].map(str::to_owned);
        parts.splice(..1, range);
    }
    parts
}

/// "2-4" and "100-150" are ranges; a phone number or a date has other groups.
fn is_range(from: &str, to: &str) -> bool {
    let is_hour = |part: &str| part.split([':', '.']).next().is_some_and(|hour| hour.len() <= 2);
    let round = |part: &str| part.replace(',', "").parse::<u64>().ok().filter(|it| it % 5 == 0);
    let is_sums = round(from).zip(round(to)).is_some_and(|(from, to)| from < to && to / 5 < from);
    !to.contains('-') && (is_hour(from) && is_hour(to) || is_sums && !to.starts_with('0'))
}
