//! Choosing the tokens, and judging whether anyone said them.

use std::sync::atomic::{AtomicBool, Ordering};

use rten_simd::SimdOp;
use rten_vecmath::{LogSoftmax, MaxNum, Softmax};

use super::decoder::{Decoder, Heard, History, MAX_TOKENS};
use super::tokens::{self, END, ENGLISH, LANGUAGES, Token, Tokens};
use crate::Transcript;
use crate::agreement::begin_alike;

/// Above this probability of no speech, the text is not worth reading. A short string of digits
/// can score just below it.
const SURELY_NO_SPEECH: f32 = 0.92;
/// What Whisper writes for noise, having learned from the ends of videos.
const STOCK_PHRASES: [&str; 6] = ["you", "i", "so", "the", "thank you", "bye"];
const SIGN_OFFS: [&str; 3] = ["for watching", "subscribe", "subtitles by"];
/// Twice what fast speech needs. More is the model running away.
const MAX_TOKENS_A_SECOND: f32 = 10.0;
/// Shorter speech does not show its language.
const MIN_FOREIGN_SECONDS: f32 = 2.0;
/// Added to the score of a name's first token, and of each token that carries it on.
const NAME_BONUS: [f32; 2] = [2.5, 5.0];
/// A token with a smaller share, against those that say something else, puts its word in doubt.
const SURE: f32 = 0.5;
/// Runners-up that are looked at for that.
const RIVALS: usize = 6;

pub struct Search<'a> {
    pub decoder: &'a Decoder,
    pub tokens: &'a Tokens,
    pub heard: Heard,
    /// The length of the speech that is still to be written.
    pub seconds: f32,
    pub names: &'a [Vec<Token>],
    pub cancel: &'a AtomicBool,
}

pub struct Reading {
    pub transcript: Transcript,
    no_speech: f32,
}

/// The decoder, ready to write the first token.
struct Opening {
    history: History,
    /// The probability of each token after the start: a language, or that there is no speech.
    kind: Vec<f32>,
    scores: Vec<f32>,
}

#[derive(Default)]
struct Candidate {
    tokens: Vec<Token>,
    /// Of each token, against its rivals.
    shares: Vec<f32>,
    log_probability: f32,
}

impl Search<'_> {
    /// Reads on from what was `said` at the start of the audio.
    pub fn read(&self, said: &[Token]) -> Option<Reading> {
        let said = &said[said.len().saturating_sub(MAX_TOKENS / 2)..];
        let mut opening = self.open(ENGLISH, said);
        let no_speech = opening.kind[tokens::NO_SPEECH as usize];
        if no_speech > SURELY_NO_SPEECH {
            return None;
        }
        let foreign = self.foreign_language(&opening.kind);
        if let Some(language) = foreign {
            opening = self.open(language, said);
        }
        let best = self.best(opening)?;
        let text = self.tokens.decode(&best.tokens);
        let text = text.trim_start_matches([' ', ',', '.', '-', '?', '!']).trim_end().to_owned();
        let transcript = Transcript {
            doubtful: self.doubtful(&best, &text),
            text,
            confidence: best.mean().exp(),
            language: foreign.map(|language| self.tokens.language_code(language)),
        };
        transcript.text.contains(char::is_alphanumeric).then_some(Reading { transcript, no_speech })
    }

    fn open(&self, language: Token, said: &[Token]) -> Opening {
        let lead = [&[tokens::START, language, tokens::TRANSCRIBE, tokens::NO_TIMESTAMPS], said];
        let lead = lead.concat();
        let mut history = self.decoder.start();
        let rows = self.decoder.read(&lead, &mut history, &self.heard);

        let rows: Vec<_> = rows.chunks(self.decoder.width).collect();
        let mut kind = self.decoder.score(&[rows[0], rows[lead.len() - 1]].concat());
        let mut scores = kind.split_off(tokens::COUNT);
        Softmax::new_mut(&mut kind).dispatch();
        if said.is_empty() {
            scores[END as usize] = f32::MIN;
        }
        Opening { history, kind, scores }
    }

    fn foreign_language(&self, kind: &[f32]) -> Option<Token> {
        let probability = |language: Token| kind[language as usize];
        let likeliest = LANGUAGES.max_by(|&a, &b| probability(a).total_cmp(&probability(b)))?;
        let sure = probability(likeliest) > (4.0 * probability(ENGLISH)).max(0.5);
        (sure && self.seconds >= MIN_FOREIGN_SECONDS).then_some(likeliest)
    }

    /// Takes the likeliest token each time.
    fn best(&self, Opening { mut history, mut scores, .. }: Opening) -> Option<Candidate> {
        let limit = 8 + (self.seconds * MAX_TOKENS_A_SECOND) as usize;
        let limit = limit.min(history.room());
        let mut written = Candidate::default();
        for _ in 0..limit {
            if self.cancel.load(Ordering::Relaxed) {
                return None;
            }
            self.favour_names(&written.tokens, &mut scores);
            let mut likeliest = self.likeliest(&mut scores);
            let (token, log_probability) = likeliest.next()?;
            written.log_probability += log_probability;
            if token == END {
                return Some(written);
            }
            written.tokens.push(token);
            written.shares.push(self.share(token, log_probability.exp(), likeliest));
            scores = self.decoder.score(&self.decoder.read(&[token], &mut history, &self.heard));
        }
        Some(written.without_loop())
    }

    /// Most of Whisper's doubt about a number is whether to write "6" or "six", which is no rival.
    fn share(&self, token: Token, own: f32, others: impl Iterator<Item = (Token, f32)>) -> f32 {
        if own > 0.95 {
            return own;
        }
        let text = self.tokens.decode(&[token]);
        let others = others.take(RIVALS);
        let rivals =
            others.filter(|&(other, _)| !begin_alike(&text, &self.tokens.decode(&[other])));
        own / (own + rivals.map(|(_, score)| score.exp()).sum::<f32>())
    }

    /// The words of `text`, which is what was `written` but for marks at its start.
    fn doubtful(&self, written: &Candidate, text: &str) -> Vec<String> {
        let mut shares = vec![1.0f32];
        for (&token, &share) in written.tokens.iter().zip(&written.shares) {
            match shares.last_mut() {
                Some(word) if !self.tokens.decode(&[token]).starts_with(' ') => {
                    *word = word.min(share)
                }
                _ => shares.push(share),
            }
        }
        let words = text.split_whitespace().rev().zip(shares.into_iter().rev());
        let doubtful = words.filter(|&(_, share)| share < SURE);
        let mut doubtful: Vec<_> = doubtful.map(|(word, _)| word.to_owned()).collect();
        doubtful.reverse();
        doubtful
    }

    fn favour_names(&self, written: &[Token], scores: &mut [f32]) {
        let next = |name: &Vec<Token>| {
            let begun = (0..name.len()).rfind(|&length| written.ends_with(&name[..length]))?;
            Some((name[begun] as usize, NAME_BONUS[begun.min(1)]))
        };
        // Names that share a token do not add up.
        let raised: Vec<_> = self
            .names
            .iter()
            .filter_map(next)
            .map(|(at, bonus)| (at, scores[at] + bonus))
            .collect();
        raised.into_iter().for_each(|(at, score)| scores[at] = scores[at].max(score));
    }

    /// Tokens that may come next with their log probabilities, the likeliest first.
    fn likeliest(&self, scores: &mut [f32]) -> impl Iterator<Item = (Token, f32)> {
        const NEVER: f32 = -1e9;
        let scores = &mut scores[..=END as usize];
        self.tokens.unspoken.iter().for_each(|&token| scores[token as usize] = NEVER);
        LogSoftmax::new_mut(scores).dispatch();
        std::iter::from_fn(move || {
            let top = MaxNum::new(&*scores).dispatch();
            let token = scores.iter().position(|&score| score == top)?;
            scores[token] = NEVER;
            Some((token as Token, top))
        })
    }
}

impl Reading {
    /// Whether these are words that somebody said, and not Whisper's idea of a noise.
    pub fn is_believable(&self) -> bool {
        let Transcript { text, confidence, .. } = &self.transcript;
        let text = text.to_lowercase();
        let text = text.trim_matches(|c: char| !c.is_alphanumeric());
        let is_stock = STOCK_PHRASES.contains(&text) || SIGN_OFFS.iter().any(|s| text.contains(s));
        // Digits and single words score low when merely their spelling is in doubt.
        let words = text.split(' ').filter(|word| word.contains(char::is_alphabetic));
        let least = match (words.count(), self.no_speech) {
            (_, 0.6..) if is_stock => return false,

            (3.., 0.4..) => 0.38,
            _ => 0.18,
        };
        *confidence >= least
    }
}

impl Candidate {
    /// The mean log probability of its tokens and its end.
    fn mean(&self) -> f32 {
        self.log_probability / (self.tokens.len() + 1) as f32
    }

    /// A text that never ended is stuck in a loop. One turn of it is kept, with little trust.
    fn without_loop(mut self) -> Self {
        let length = self.tokens.len();
        let repeats = |period: usize| {
            let same = |&at: &usize| self.tokens[at] == self.tokens[at - period];
            Some((period..length).rev().take_while(same).count()).filter(|&run| run >= period)
        };
        let repeated = (1..=length / 2).filter_map(repeats).max().unwrap_or(0);
        self.tokens.truncate(length - repeated);
        self.log_probability = self.log_probability.min(-(self.tokens.len() as f32 + 1.0));
        self
    }
}
