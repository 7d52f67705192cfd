//! Following the likeliest readings of the audio, position by position.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use rten_simd::SimdOp;
use rten_vecmath::LogSoftmax;

use super::decoder::{Decoder, History, SCORES, WIDTH};
use super::expectation::{Expectation, bare};
use super::pieces::{self, BLANK, Pieces};
use crate::transformer::Token;

/// Candidates that are followed from one position.
const BEAMS: usize = 6;
/// Tokens that are tried after each.
const BRANCHES: usize = 8;
/// Readings that are kept at the end.
const READINGS: usize = 32;
/// A candidate this far behind the leader, in log probability, is not worth its time.
const HOPELESS: f32 = 7.0;
/// More tokens than this at one position is the model running away.
const MAX_TOKENS_AT_ONCE: usize = 6;

pub struct Search<'a> {
    pub decoder: &'a Decoder,
    pub pieces: &'a Pieces,
    pub barred: &'a [Token],
    pub expectation: &'a Expectation,
    pub cancel: &'a AtomicBool,
}

pub struct Reading {
    pub text: String,
    /// Its log probability, with the favour.
    pub score: f32,
}

#[derive(Clone)]
struct Candidate {
    written: Rc<Written>,
    /// Summed over every way to these words, whatever their timing, case and punctuation.
    log_probability: f32,
}

struct Written {
    text: String,
    /// In lower case and without punctuation.
    bare: String,
    favour: f32,
    /// The decoder has yet to read the last token, which it does only if this is followed.
    history: Rc<History>,
    unread: Option<Token>,
    after: OnceCell<Rc<History>>,
}

impl Search<'_> {
    /// The readings of the encoded `audio`, which follows what was `said`, the likeliest first.
    /// `None` once `cancel` is set.
    pub fn read(&self, said: &[Token], audio: &[f32]) -> Option<Vec<Reading>> {
        let read = |history, &token| self.decoder.read(&history, token);
        let history = Rc::new(said.iter().fold(self.decoder.start(), read));
        let end = audio.len() / WIDTH;
        let (text, bare) = (String::new(), String::new());
        let nothing =
            Written { text, bare, favour: 0.0, history, unread: None, after: OnceCell::new() };
        let mut waiting = vec![Vec::new(); end + 1];
        waiting[0].push(Candidate { written: Rc::new(nothing), log_probability: 0.0 });
        for (at, position) in audio.chunks(WIDTH).enumerate() {
            if self.cancel.load(Ordering::Relaxed) {
                return None;
            }
            for round in 1..=MAX_TOKENS_AT_ONCE {
                let all = waiting[at..].iter().flatten();
                let least = all.map(Candidate::score).fold(f32::MIN, f32::max) - HOPELESS;
                let live = best(std::mem::take(&mut waiting[at]), least);
                if live.is_empty() {
                    break;
                }
                let histories = live.iter().map(|it| &**self.history(&it.written));
                let mut scores = self.decoder.score(position, histories);
                for (candidate, scores) in live.iter().zip(scores.chunks_mut(SCORES)) {
                    let must_move = round == MAX_TOKENS_AT_ONCE;
                    self.follow(candidate, scores, least, |duration, next| {
                        let duration = duration.max(must_move.into());
                        join(&mut waiting[end.min(at + duration)], next);
                    });
                }
            }
        }
        let finish = |Candidate { written, log_probability }| Reading {
            text: written.text.trim_start_matches([' ', ',', '.', '?', '!', '-']).trim_end().into(),
            score: log_probability + self.expectation.favour(&format!("{} ", written.bare)),
        };
        let mut readings: Vec<_> = waiting.pop()?.into_iter().map(finish).collect();
        readings.sort_by(|a, b| b.score.total_cmp(&a.score));
        readings.truncate(READINGS);
        Some(readings)
    }

    /// Offers each likely next step, with the positions by which it moves on.
    fn follow(
        &self,
        candidate: &Candidate,
        scores: &mut [f32],
        least: f32,
        mut offer: impl FnMut(usize, Candidate),
    ) {
        let (tokens, durations) = scores.split_at_mut(pieces::COUNT);
        self.barred.iter().for_each(|&token| tokens[token as usize] = -1e9);
        LogSoftmax::new_mut(tokens).dispatch();
        LogSoftmax::new_mut(durations).dispatch();
        let floor = least - candidate.score();
        let mut likely: Vec<_> = (0..).zip(&*tokens).filter(|&(_, &score)| score > floor).collect();
        likely.sort_by(|a, b| b.1.total_cmp(a.1));
        for (token, score) in likely.into_iter().take(BRANCHES) {
            let written = match token {
                BLANK => Rc::clone(&candidate.written),
                _ => Rc::new(self.write(&candidate.written, token)),
            };
            for (duration, stay) in durations.iter().enumerate() {
                let log_probability = candidate.log_probability + score + stay;
                let next = Candidate { written: Rc::clone(&written), log_probability };
                if next.score() > least {
                    offer(duration.max((token == BLANK).into()), next);
                }
            }
        }
    }

    fn write(&self, before: &Written, token: Token) -> Written {
        let text = format!("{}{}", before.text, self.pieces.text(token));
        let bare = bare(&text);
        Written {
            text,
            favour: self.expectation.favour(&bare),
            bare,
            history: Rc::clone(self.history(before)),
            unread: Some(token),
            after: OnceCell::new(),
        }
    }

    fn history<'a>(&self, written: &'a Written) -> &'a Rc<History> {
        let Some(token) = written.unread else { return &written.history };
        written.after.get_or_init(|| Rc::new(self.decoder.read(&written.history, token)))
    }
}

impl Candidate {
    fn score(&self) -> f32 {
        self.log_probability + self.written.favour
    }
}

/// Candidates with the same words become one, or styles of writing would crowd out other words.
fn join(candidates: &mut Vec<Candidate>, mut new: Candidate) {
    let Some(old) = candidates.iter_mut().find(|old| old.written.bare == new.written.bare) else {
        return candidates.push(new);
    };
    if new.log_probability > old.log_probability {
        std::mem::swap(old, &mut new);
    }
    old.log_probability += (new.log_probability - old.log_probability).exp().ln_1p();
}

fn best(mut candidates: Vec<Candidate>, least: f32) -> Vec<Candidate> {
    candidates.retain(|candidate| candidate.score() >= least);
    candidates.sort_by(|a, b| b.score().total_cmp(&a.score()));
    candidates.truncate(BEAMS);
    candidates
}
