//! The audio pipeline's part: words take time to transcribe, and some never are.

use std::time::Duration;

use ghost_copilot::Speaker;
use ghost_copilot::call::{Deafness, Input, PhoneInput, Side};

use super::world::{Step, World};

pub const CHECKPOINT_EVERY: Duration = Duration::from_secs(2);
const LINE_LENGTH: Duration = Duration::from_millis(500);

pub struct Line {
    pub text: String,
    /// On the call's clock.
    pub began: Duration,
    pub reached_gateway: bool,
}

impl World {
    pub fn speak(&mut self, side: Side, text: String) {
        let (began, reached_gateway) = (self.clock(), self.legs[side].stream.is_some());
        self.said.push(Line { text, began, reached_gateway });
        if reached_gateway {
            let line = self.said.len() - 1;
            self.untranscribed.insert(line);
            let slowest = if self.unlucky() { 14_000 } else { 600 };
            self.between(LINE_LENGTH, slowest, Step::Transcribe(side, line));
        }
    }

    pub fn transcribe(&mut self, side: Side, line: usize) {
        if !self.untranscribed.remove(&line) {
            return;
        }
        let (text, began) = (self.said[line].text.clone(), self.said[line].began);
        let (ended, failed) = (began + LINE_LENGTH, self.unlucky() && self.unlucky());
        let speaker = if side == Side::You { Speaker::You } else { Speaker::Them };
        self.tell(match failed {
            true => Input::Missed { began, ended, cause: Deafness::RecogniserDown },
            false => Input::Heard {
                utterance: line as u64,
                speaker,
                text,
                doubtful: Vec::new(),
                began,
                ended,
            },
        });
        self.tell(Input::Recogniser { side, failed_since: failed.then_some(began) });
    }

    pub fn checkpoint(&mut self) {
        let earliest = self.untranscribed.first().map(|&line| self.said[line].began);
        self.tell(Input::HeardUntil(earliest.unwrap_or(self.clock())));
    }

    pub fn flush(&mut self) {
        self.notice_cuts(|_| true);
        if self.untranscribed.is_empty() {
            self.tell(Input::Flushed);
        } else {
            self.after(500, Step::Flush);
        }
    }

    /// A socket that has died is noticed a while later.
    pub fn cut_stream(&mut self, side: Side) {
        if let Some(ticket) = self.legs[side].stream.take() {
            let patience = if self.legs[side].status.is_over() { 300 } else { 4000 };
            self.after(patience, Step::NoticeCut(side));
            self.unnoticed_cuts.push((ticket, self.clock()));
        }
    }

    /// The audio path gives up on every dead socket that is `over`, and reports what it missed.
    pub fn notice_cuts(&mut self, is_over: impl Fn(Side) -> bool) {
        let cuts: Vec<_> = self.unnoticed_cuts.extract_if(.., |(it, _)| is_over(it.side)).collect();
        for (ticket, began) in cuts {
            self.tell(Input::Missed { began, ended: self.clock(), cause: Deafness::AudioLost });
            self.tell(Input::Phone(PhoneInput::StreamLost(ticket)));
        }
    }
}
