//! Words as phonemes: from the dictionary, or guessed from the spelling.

use std::cmp::Ordering;

/// Sorted lines of `word phonemes`, derived from the CMU Pronouncing Dictionary.
const DICTIONARY: &str = include_str!("../../data/pronunciations.txt");
const LETTER_NAMES: &str = "ˈeɪ bˈiː sˈiː dˈiː ˈiː ˈɛf dʒˈiː ˈeɪtʃ ˈaɪ dʒˈeɪ kˈeɪ ˈɛl ˈɛm ˈɛn ˈəʊ \
    pˈiː kjˈuː ˈɑː ˈɛs tˈiː jˈuː vˈiː dˈʌbəljˌuː ˈɛks wˈaɪ zˈiː";
/// What letters usually sound like in a name, the longer spellings first.
const SPELLINGS: &str = "tion=ʃən sch=ʃ tch=tʃ igh=aɪ ch=tʃ sh=ʃ th=θ ph=f kh=k gh=ɡ zh=ʒ ck=k \
    ng=ŋ qu=kw wh=w ce=sɛ ci=sɪ ee=iː ea=iː ie=iː oo=uː ou=uː ai=aɪ ay=eɪ ei=eɪ ey=eɪ oa=əʊ \
    ow=əʊ oi=ɔɪ oy=ɔɪ au=ɔː aw=ɔː a=a e=ɛ i=ɪ o=ɒ u=ʊ c=k g=ɡ j=dʒ q=k r=ɹ x=ks y=j";
const VOWELS: &str = "aeiouɐɑɒɔəɛɜɪʊʌ";
/// Longer than any word. The rest is not worth saying.
const MAX_LETTERS: usize = 40;

/// The phonemes of `spoken` words, a sentence at a time. A sentence over `longest` is divided.
pub fn sentences(spoken: &str, longest: usize) -> Vec<String> {
    let mut sentences = vec![String::new()];
    let mut words = spoken.split_whitespace().peekable();
    while let (Some(word), Some(sentence)) = (words.next(), sentences.last_mut()) {
        let is_mark = ",.?!".contains(word);
        if !is_mark {
            let gap = if sentence.is_empty() { "" } else { " " };
            *sentence += &format!("{gap}{}", joined(word, words.peek().copied()));
        } else if !sentence.is_empty() && !sentence.ends_with(',') {
            *sentence += word;
        }
        let room = if word == "," { longest / 2 } else { longest };
        if (is_mark && word != ",") || sentence.chars().count() > room {
            sentences.push(String::new());
        }
    }
    sentences.retain(|sentence| !sentence.is_empty());
    if let Some(last) = sentences.last_mut().filter(|last| !last.ends_with(['.', '?', '!'])) {
        *last = format!("{}.", last.trim_end_matches(','));
    }
    sentences
}

pub fn is_known(word: &str) -> bool {
    look_up(word).is_some()
}

/// A word as it sounds before the `next`.
fn joined(word: &str, next: Option<&str>) -> String {
    let next = next.map(pronounce).unwrap_or_default();
    let before_vowel = next.trim_start_matches(['ˈ', 'ˌ']).starts_with(|c| VOWELS.contains(c));
    match word {
        "the" if before_vowel => "ðɪ".into(),
        "to" if before_vowel || next.is_empty() => "tʊ".into(),
        _ if before_vowel && word.trim_end_matches('e').ends_with(['r', 'R']) => {
            pronounce(word) + "ɹ"
        }
        _ => pronounce(word),
    }
}

fn pronounce(word: &str) -> String {
    let word = word.get(..MAX_LETTERS).unwrap_or(word);
    if let &[letter @ b'A'..=b'Z'] = word.as_bytes() {
        return LETTER_NAMES.split(' ').nth(usize::from(letter - b'A')).unwrap_or_default().into();
    }
    let two_words = || {
        (3..word.len().saturating_sub(3)).rev().find_map(|at| {
            let (first, second) = word.split_at_checked(at)?;
            Some(look_up(first)? + &look_up(second)?.replace('ˈ', "ˌ"))
        })
    };
    let possessive = || Some(with_s(&pronounce(word.strip_suffix("'s")?)));
    look_up(word).or_else(possessive).or_else(two_words).unwrap_or_else(|| guess(word))
}

fn look_up(word: &str) -> Option<String> {
    entry(word).map(str::to_owned).or_else(|| entry(word.strip_suffix('s')?).map(with_s))
}

fn with_s(stem: &str) -> String {
    let ending = match stem.chars().last() {
        Some('s' | 'z' | 'ʃ' | 'ʒ') => "ɪz",
        Some('p' | 't' | 'k' | 'f' | 'θ') => "s",
        _ => "z",
    };
    format!("{stem}{ending}")
}

/// A binary search in the text itself, so that there is nothing to load.
fn entry(word: &str) -> Option<&'static str> {
    let mut lines = DICTIONARY;
    while !lines.is_empty() {
        let middle = lines.floor_char_boundary(lines.len() / 2);
        let (before, from) = lines.split_at(lines[..middle].rfind('\n').map_or(0, |end| end + 1));
        let (line, after) = from.split_once('\n')?;
        let (found, phonemes) = line.trim_end().split_once(' ')?;
        lines = match word.cmp(found) {
            Ordering::Less => before,
            Ordering::Equal => return Some(phonemes),
            Ordering::Greater => after,
        };
    }
    None
}

/// Sounds a word out, with the stress on its last vowel but one, where most names have it.
fn guess(word: &str) -> String {
    let mut letters: Vec<char> = word.chars().filter(char::is_ascii_lowercase).collect();
    if !letters.iter().any(|&letter| "aeiouy".contains(letter)) {
        let names = letters.iter().map(|letter| pronounce(&letter.to_uppercase().to_string()));
        return names.collect();
    }
    letters.dedup_by(|a, b| a == b && !"eo".contains(*a));
    let letters = String::from_iter(letters);
    let (mut rest, mut sounds) = (letters.as_str(), Vec::new());
    while !rest.is_empty() {
        let mut spellings = SPELLINGS.split(' ').filter_map(|rule| rule.split_once('='));
        let usual = spellings.find(|(spelling, _)| rest.starts_with(spelling));
        let (spelling, sound) = usual.unwrap_or((&rest[..1], &rest[..1]));
        rest = &rest[spelling.len()..];
        sounds.push(match (spelling, rest.chars().next()) {
            ("a", None) => "ə",
            ("o", None) => "əʊ",
            ("e" | "i" | "y", None) => "i",
            ("y", Some(next)) if !VOWELS.contains(next) => "ɪ",
            _ => sound,
        });
    }
    let is_vowel = |at: &usize| sounds[*at].starts_with(|c| VOWELS.contains(c));
    if let Some(stressed) = (0..sounds.len()).rev().filter(is_vowel).take(2).last() {
        sounds.insert(stressed, "ˈ");
    }
    sounds.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_every_word_of_the_dictionary() {
        for (word, phonemes) in DICTIONARY.lines().filter_map(|line| line.split_once(' ')) {
            assert_eq!(entry(word), Some(phonemes));
        }
    }

    #[test]
    fn words_outside_the_dictionary_are_worked_out() {
        let said = sentences("the offers . okonkwo's B mmhq", 100);
        assert_eq!(said, ["ðɪ ˈɒfəz.", "ɒkˈɒnkwəʊz bˈiː ˈɛmˈɛmˈeɪtʃkjˈuː."]);
    }
}
