//! Choosing the tokens, and judging whether anyone said them.

use std::sync::atomic::{AtomicBool, Ordering};

use rten_simd::SimdOp;
use rten_vecmath::{LogSoftmax, MaxNum, Softmax};

use super::decoder::{Decoder, Heard, History};
use super::tokens::{self, END, ENGLISH, LANGUAGES, Token, Tokens};
use super::{Prompt, Transcript};

/// Noise scores above this, and a short, quiet amount can score just below it.
const SURELY_NO_SPEECH: f32 = 0.8;
/// Room for a dozen names and a sentence. Each token costs time.
const MAX_PROMPT_TOKENS: usize = 48;
/// Twice what fast speech needs. More is the model running away.
const MAX_TOKENS_A_SECOND: f32 = 10.0;
/// Shorter speech does not show its language.
const MIN_FOREIGN_SECONDS: f32 = 2.0;

pub struct Search<'a> {
    pub decoder: &'a Decoder,
    pub tokens: &'a Tokens,
    pub heard: Heard,
    pub seconds: f32,
    pub cancel: &'a AtomicBool,
}

/// The decoder, ready to write the first token.
struct Opening {
    history: History,
    /// The probability of each token after the start: a language, or that there is no speech.
    kind: Vec<f32>,
    scores: Vec<f32>,
}

#[derive(Clone, Default)]
struct Candidate {
    tokens: Vec<Token>,
    log_probability: f32,
}

impl Search<'_> {
    pub fn transcribe(&self, prompt: &Prompt) -> Option<Transcript> {
        let mut opening = self.open(&self.prompt_tokens(prompt), ENGLISH);
        let no_speech = opening.kind[tokens::NO_SPEECH as usize];
        if no_speech > SURELY_NO_SPEECH {
            return None;
        }
        let foreign = self.foreign_language(&opening.kind);
        if let Some(language) = foreign {
            opening = self.open(&[], language);
        }
        let best = self.best(opening, 1)?;
        let text = self.tokens.decode(&best.tokens).trim().to_owned();
        let confidence = best.mean().exp();
        let language = foreign.map(|language| self.tokens.language_code(language));
        text.contains(char::is_alphanumeric).then_some(Transcript { text, confidence, language })
    }

    fn prompt_tokens(&self, prompt: &Prompt) -> Vec<Token> {
        let names = prompt.vocabulary.iter().map(|name| name.trim());
        let names: Vec<_> = names.filter(|name| !name.contains(char::is_numeric)).collect();
        let mut text = String::new();
        if !names.is_empty() {
            text = format!(" {}.", names.join(", "));
        }
        if !prompt.context.is_empty() {
            text = format!("{text} {}", prompt.context.trim());
        }
        let mut tokens = self.tokens.encode(&text);
        tokens.truncate(MAX_PROMPT_TOKENS);
        tokens
    }

    fn open(&self, prompt: &[Token], language: Token) -> Opening {
        let mut lead = Vec::new();
        if !prompt.is_empty() {
            lead = [&[tokens::PREVIOUS_TEXT], prompt].concat();
        }
        let start = lead.len();
        lead.extend([tokens::START, language, tokens::TRANSCRIBE, tokens::NO_TIMESTAMPS]);
        let lead: Vec<_> = lead.into_iter().map(|token| (0, token)).collect();
        let mut history = [self.decoder.start()];
        let rows = self.decoder.read(&lead, &mut history, &self.heard);

        let rows: Vec<_> = rows.chunks(self.decoder.width).collect();
        let mut kind = self.decoder.score(&[rows[start], rows[lead.len() - 1]].concat());
        let mut scores = kind.split_off(tokens::COUNT);
        Softmax::new_mut(&mut kind).dispatch();
        scores[END as usize] = f32::MIN;
        let [history] = history;
        Opening { history, kind, scores }
    }

    fn foreign_language(&self, kind: &[f32]) -> Option<Token> {
        let probability = |language: Token| kind[language as usize];
        let likeliest = LANGUAGES.max_by(|&a, &b| probability(a).total_cmp(&probability(b)))?;
        let sure = probability(likeliest) > 0.7 && probability(ENGLISH) < 0.02;
        (sure && self.seconds >= MIN_FOREIGN_SECONDS).then_some(likeliest)
    }

    /// Beam search, which with one beam takes the likeliest token each time.
    fn best(&self, opening: Opening, beams: usize) -> Option<Candidate> {
        // A beam this far behind the leader, in log probability, is not worth its time.
        const HOPELESS: f32 = 3.0;
        let limit = 8 + (self.seconds * MAX_TOKENS_A_SECOND) as usize;
        let (mut live, mut finished) = (vec![Candidate::default()], Vec::<Candidate>::new());
        let (mut histories, mut scores) = (vec![opening.history], opening.scores);
        for _ in 0..limit {
            if self.cancel.load(Ordering::Relaxed) {
                return None;
            }
            let mut steps = Vec::new();
            for (beam, scores) in scores.chunks_mut(tokens::COUNT).enumerate() {
                let so_far = live[beam].log_probability;
                steps
                    .extend(self.likeliest(scores).take(beams).map(|(t, p)| (beam, t, so_far + p)));
            }
            steps.sort_by(|a, b| b.2.total_cmp(&a.2));
            steps.truncate(beams);
            let totals = finished.iter().map(|done| done.log_probability);
            let leader = totals.fold(steps.first()?.2, f32::max);
            steps.retain(|step| step.2 > leader - HOPELESS);

            let (mut next, mut next_histories) = (Vec::new(), Vec::new());
            for (at, &(beam, token, log_probability)) in steps.iter().enumerate() {
                let mut candidate =
                    Candidate { tokens: live[beam].tokens.clone(), log_probability };
                if token == END {
                    finished.push(candidate);
                    continue;
                }
                candidate.tokens.push(token);
                next.push(candidate);
                next_histories.push(match steps[at + 1..].iter().any(|step| step.0 == beam) {
                    true => histories[beam].clone(),
                    false => std::mem::replace(&mut histories[beam], self.decoder.start()),
                });
            }
            (live, histories) = (next, next_histories);
            if live.is_empty() {
                break;
            }
            let last = live.iter().filter_map(|candidate| candidate.tokens.last().copied());
            let last: Vec<_> = last.enumerate().collect();
            scores = self.decoder.score(&self.decoder.read(&last, &mut histories, &self.heard));
        }
        let best = finished.into_iter().max_by(|a, b| a.mean().total_cmp(&b.mean()));
        best.or_else(|| live.into_iter().next().map(Candidate::without_loop))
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
