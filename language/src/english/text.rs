//! Text as plain lower-case words, with the cues found in them.

use std::ops::Range;
use std::sync::LazyLock;

use super::figures::lexicon::GLUE;
use super::figures::numbers;
use crate::phrases::{Hit, Matchable, Phrases};
use crate::reading::{Cue, Cues};

/// Over two minutes of unbroken speech. Later words are not read, which bounds a reflex's time.
const MAX_WORDS: usize = 400;
/// Bounds the work on text that has no spaces.
const MAX_BYTES: usize = 16 * MAX_WORDS;

const VERBS: &str = "accept be book bring buy call come consider do drop even get give go have just \
                     keep let like love make meet need offer pass pay pick prefer put rather say \
                     see sell send settle sign stay take tell think throw try want";

static CUES: LazyLock<Phrases<Cue>> =
    LazyLock::new(|| Phrases::parse(include_str!("cues.txt"), Cue::named));

pub struct Text<'a> {
    pub source: &'a str,
    pub words: Vec<Word>,
    pub hits: Vec<Hit<Cue>>,
}

#[derive(Debug, Clone)]
pub struct Word {
    pub text: String,
    pub bytes: Range<usize>,
    /// The punctuation before it.
    pub pause: Pause,
    /// Its sentence ends in a question mark.
    pub questioned: bool,
    /// The cues that it is part of.
    pub within: Cues,
    number: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pause {
    None,
    Comma,
    Stop,
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut words = split(&source[..source.floor_char_boundary(MAX_BYTES)]);
        let mut hits = CUES.find(&words);
        drop_overruled(&mut hits);
        for hit in &hits {
            words[hit.start..hit.end].iter_mut().for_each(|word| word.within.insert(hit.label));
        }
        Self { source, words, hits }
    }

    /// The word at `index`, or nothing past the end.
    pub fn at(&self, index: usize) -> &str {
        self.words.get(index).map_or("", |word| &word.text)
    }

    /// The word at `index`, unless punctuation parts it from the one before.
    pub fn joined(&self, index: usize) -> &str {
        self.words.get(index).filter(|word| word.pause == Pause::None).map_or("", |word| &word.text)
    }

    /// The word before `index`, unless punctuation parts them.
    pub fn before(&self, index: usize) -> &str {
        if index == 0 || self.joined(index).is_empty() { "" } else { self.at(index - 1) }
    }

    /// The index after `phrase`, if it stands at `index`.
    pub fn skip(&self, index: usize, phrase: &str) -> Option<usize> {
        phrase.split(' ').try_fold(index, |at, word| (self.at(at) == word).then_some(at + 1))
    }

    pub fn skip_any(&self, index: usize, phrases: &[&str]) -> Option<usize> {
        phrases.iter().find_map(|phrase| self.skip(index, phrase))
    }

    pub fn is(&self, index: usize, cue: Cue) -> bool {
        self.words.get(index).is_some_and(|word| word.within.has(cue))
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.hits_of(cue).next().is_some()
    }

    pub fn hits_of(&self, cue: Cue) -> impl Iterator<Item = &Hit<Cue>> {
        self.hits.iter().filter(move |hit| hit.label == cue)
    }

    /// The cues that begin within `words`.
    pub fn hits_in(&self, words: &Range<usize>) -> impl Iterator<Item = &Hit<Cue>> + Clone {
        let index = |word| self.hits.partition_point(|hit| hit.start < word);
        self.hits[index(words.start)..index(words.end.max(words.start))].iter()
    }

    pub fn bytes(&self, words: Range<usize>) -> Range<usize> {
        match self.words.get(words) {
            Some([first, .., last]) => first.bytes.start..last.bytes.end,
            Some([only]) => only.bytes.clone(),
            _ => 0..0,
        }
    }

    /// The words as they were written.
    pub fn raw(&self, words: Range<usize>) -> &'a str {
        &self.source[self.bytes(words)]
    }

    pub fn is_capitalised(&self, index: usize) -> bool {
        self.at(index) != "i" && self.raw(index..index + 1).starts_with(char::is_uppercase)
    }

    /// Capitalised, and not for starting a sentence.
    pub fn is_name(&self, index: usize) -> bool {
        self.is_capitalised(index) && self.words[index].pause != Pause::Stop
    }

    /// The words around `index` that no pause of `strength` or more parts from it.
    pub fn stretch(&self, index: usize, strength: Pause) -> Range<usize> {
        let parts = |&at: &usize| self.words[at].pause >= strength;
        let end = (index + 1..self.words.len()).find(parts).unwrap_or(self.words.len());
        (0..=index).rfind(parts).unwrap_or(0)..end
    }

    /// The words of the same sentence before `index`, at most `reach` of them.
    pub fn lead(&self, index: usize, reach: usize) -> Range<usize> {
        let first = index.saturating_sub(reach);
        let opens = |&at: &usize| self.words.get(at).is_some_and(|word| word.pause == Pause::Stop);
        (first..=index).rfind(opens).unwrap_or(first)..index
    }

    /// Whether a word carries meaning of its own, unlike "the" or "would".
    pub fn is_content(&self, index: usize) -> bool {
        let word = &self.words[index];
        word.text.len() > 1 && !word.number && !GLUE.has(&word.text)
    }

    /// Whether a number that ends before `index` counts something, as in "55 inch".
    pub fn is_content_after(&self, index: usize) -> bool {
        !self.joined(index).is_empty() && self.is_content(index)
    }

    /// The name in "this is Dana" or "Dana speaking".
    pub fn own_name(&self) -> Option<String> {
        let is_lower_case = !self.source.chars().skip(1).any(|c| c.is_uppercase() && c != 'I');
        let is_plain_word =
            |at: usize| at < self.words.len() && self.is_content(at) && !self.is(at, Cue::Deal);
        // In "this is Harper Valley Bank, my name is Dana" the person comes last.
        let names = self.hits_of(Cue::Introduction).filter_map(|hit| {
            let at =
                if self.at(hit.start) == "speaking" { hit.start.checked_sub(1)? } else { hit.end };
            let is_evident = self.at(hit.start) != "this"
                || matches!(self.at(at + 1), "speaking" | "how" | "from" | "here" | "who" | "what");
            let is_firm =
                (at + 1..at + 3).all(|at| !self.joined(at).is_empty() && self.is_name(at));
            (is_plain_word(at)
                && !is_firm
                && (self.is_capitalised(at) || is_lower_case && is_evident))
                .then_some(at)
        });
        let name = names.last()?;
        let length =
            if matches!(self.at(name), "dr" | "mr" | "mrs" | "ms" | "doctor") { 2 } else { 1 };
        let mut letters = self.raw(name..name + length).chars();
        letters.next().map(|first| first.to_uppercase().chain(letters).collect())
    }

    /// Whether it stops on a word that cannot end a sentence.
    pub fn is_dangling(&self) -> bool {
        self.hits_of(Cue::Dangling).any(|hit| hit.end == self.words.len())
            && self.words.last().is_some_and(|word| !word.questioned)
    }

    /// Whether it stops on a number, which may yet go on.
    pub fn ends_in_number(&self) -> bool {
        self.words.last().is_some_and(|word| {
            word.number
                || matches!(&*word.text, "hundred" | "thousand" | "oh")
                || word.text.len() == 1
        })
    }

    pub fn stems(&self, words: Range<usize>) -> Vec<String> {
        words.filter(|&at| self.is_content(at)).map(|at| stem(self.at(at)).to_owned()).collect()
    }
}

impl Word {
    pub fn is_negation(&self) -> bool {
        matches!(&*self.text, "not" | "no" | "never" | "without" | "nothing" | "none" | "neither")
    }
}

impl Matchable for Word {
    fn text(&self) -> &str {
        &self.text
    }

    fn is_number(&self) -> bool {
        self.number
    }

    fn turns_the_sense(&self) -> bool {
        self.is_negation() || self.text == "but"
    }

    fn follows_punctuation(&self) -> bool {
        self.pause != Pause::None
    }
}

/// Whether the word at `index` names someone or something, in a line that Ghost did not write.
pub fn is_proper_noun(text: &Text, index: usize) -> bool {
    text.is_name(index) && text.is_content(index) && text.words[index].pause == Pause::None
}

/// Enough of a word that its singular, plural and tenses compare equal.
pub(super) fn stem(word: &str) -> &str {
    let cut = |word: &'_ str, ending: &str| -> Option<usize> {
        word.strip_suffix(ending).map(str::len).filter(|&length| length >= 3)
    };
    let endings = ["ing", "ed", "s"].iter().filter(|_| !word.ends_with("ss"));
    let word = &word[..endings.filter_map(|end| cut(word, end)).next().unwrap_or(word.len())];
    &word[..cut(word, "e").unwrap_or(word.len())]
}

/// "No problem" is not a no, and "I can't go below 90" is an offer.
fn drop_overruled(hits: &mut Vec<Hit<Cue>>) {
    use Cue::*;
    let overrules = |strong: Cue, weak: Cue| match strong {
        Harmless => matches!(
            weak,
            Confirmed | Refusal | Failure | Denial | No | Apology | Decline | Commit | Past
        ),
        Firm => matches!(weak, Refusal | Denial | No | Decline | Past | Commit | Accept),
        Refusal | Failure => matches!(weak, Confirmed | Offer | Accept | Commit | Yes | Request),
        Decline | Withdraw => matches!(weak, Confirmed | Offer | Accept | Commit | Yes),
        OnFile => weak == Question,
        Farewell => matches!(weak, DayNoun | TimeNoun),
        Closing if weak == ReadBack => true,
        Closing | Pleasantry => matches!(weak, Offer | Ask | Alternative | Accept | Request | Past),
        _ => false,
    };
    // An idiom goes first, so that the no which it cancels overrules nothing.
    let strong = [Firm, Refusal, Failure, Decline, Withdraw, Closing, Pleasantry, Farewell, OnFile];
    for round in [&[Harmless][..], &strong] {
        let rulers: Vec<_> =
            hits.iter().filter(|hit| round.contains(&hit.label)).copied().collect();
        hits.retain(|weak| {
            let beats = |ruler: &Hit<Cue>| {
                let overlaps = ruler.start < weak.end && weak.start < ruler.end;
                let is_same_idiom = (ruler.label, weak.label, ruler.end)
                    == (Harmless, Confirmed, weak.end)
                    && weak.start <= ruler.start;
                overlaps && !is_same_idiom && overrules(ruler.label, weak.label)
            };
            !rulers.iter().any(beats)
        });
    }
}

fn split(source: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let (mut at, mut pause) = (0, Pause::Stop);
    while let Some(c) = source[at..].chars().next().filter(|_| words.len() < MAX_WORDS) {
        let is_per = c == '/'
            && source[at + 1..].trim_start().starts_with(char::is_alphabetic)
            && words.last().is_some_and(|word| word.number || word.text.ends_with(['s', '$']));
        let is_sign = is_per || "$£€¥₹%<>≤≥".contains(c);
        let length = if c.is_alphanumeric() { word_length(&source[at..]) } else { c.len_utf8() };
        let bytes = at..at + length;
        at += length;
        if is_sign || c.is_alphanumeric() {
            for text in normalise(&source[bytes.clone()], &source[at..]) {
                let (number, within) = (numbers::is_number(&text), Cues::default());
                let bytes = bytes.clone();
                words.push(Word { text, bytes, pause, questioned: false, within, number });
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
    let continues = !rest.trim_start().starts_with(char::is_uppercase);
    matches!(word, "dr" | "mr" | "mrs" | "ms")
        || continues && matches!(word, "am" | "pm" | "st" | "approx" | "max" | "min" | "ref")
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
            ',' => between_digits && digits_after() == 3,
            ':' | '/' | '-' => between_digits,
            '.' => {
                let initial =
                    !text[..at].trim_start_matches(|c: char| !c.is_alphabetic()).is_empty()
                        && text[..at].chars().filter(|c| c.is_alphabetic()).count() == 1;
                between_digits || initial && "apAP".contains(previous) && "mM".contains(next)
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
    let plain = match word.as_str() {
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
    let (figure, unit) = word.split_at(word.find(char::is_alphabetic).unwrap_or(0));
    let is_unit = matches!(unit, "am" | "pm" | "k" | "ish" | "usd" | "eur" | "gbp" | "pp" | "mo")
        || matches!(unit, "dollars" | "bucks" | "obo" | "ppl");
    let mut parts = match is_unit && !figure.is_empty() {
        true => vec![figure.to_owned(), unit.to_owned()],
        false => vec![word.clone()],
    };
    // "2-4pm" is a range; a phone number or a date has longer or more groups.
    let is_hour = |part: &str| part.split(':').next().is_some_and(|hour| hour.len() <= 2);
    if let [from, to] = parts[0].split('-').collect::<Vec<_>>()[..]
        && is_hour(from)
        && is_hour(to)
    {
        let range = [from, "to", to].map(str::to_owned);
        parts.splice(..1, range);
    }
    parts
}
