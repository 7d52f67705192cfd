//! Times one call, from their last word to each stage, by watching what goes in and comes out.

use std::collections::VecDeque;
use std::time::Duration;

use ghost_copilot::Speaker;
use ghost_copilot::call::{Delays, Event, Input, Output, SpeechId, Timing};

use super::Stage;

/// The percentiles are of this many latest samples, so that a long call takes no more memory.
const WINDOW: usize = 128;
/// No hint is about a turn further back.
const OPEN_TURNS: usize = 8;
/// While nothing but text is timed, the digest is stored this seldom.
const TURNS_PER_DIGEST: u32 = 16;

#[derive(Default)]
pub struct Stopwatch {
    /// The end of the utterance that the call is being told of.
    hearing: Option<Duration>,
    /// Their latest turns, each with the time of its last word.
    turns: VecDeque<(usize, Duration)>,
    /// The latest hint's cue, until it is sent for synthesis, and then its speech.
    cue: Option<(String, Duration)>,
    speech: Option<(SpeechId, Duration)>,
    samples: [Samples; 4],
    unsaved: bool,
    due: bool,
}

#[derive(Default)]
struct Samples {
    count: u32,
    latest_ms: VecDeque<u32>,
}

impl Stopwatch {
    pub fn note_input(&mut self, input: &Input, now: Duration) {
        match *input {
            Input::Heard { ended, .. } => self.hearing = Some(ended),
            Input::SpeechReady { id, .. } => self.note_speech(Stage::AudioReady, id, now),
            Input::Flushed | Input::Shutdown => self.due = self.unsaved,
            _ => {}
        }
    }

    pub fn note_output(&mut self, output: &Output, now: Duration) {
        match output {
            Output::Publish(record) => self.note_event(&record.event, now),
            Output::Synthesise(speech) => {
                if let Some((_, last_word)) = self.cue.take_if(|(cue, _)| cue == speech.text()) {
                    self.speech = Some((speech.id(), last_word));
                }
            }
            Output::Play(speech) => self.note_speech(Stage::Whisper, speech.id(), now),
            _ => {}
        }
    }

    /// The digest, when it is worth storing anew. Ask once the call's outputs are drained.
    pub fn poll_digest(&mut self) -> Option<Timing> {
        // A cue that was not spoken at once is spoken on request, which says nothing of speed.
        self.cue = None;
        std::mem::take(&mut self.due).then(|| {
            self.unsaved = false;
            let [text, hint, audio_ready, whisper] = self.samples.each_ref().map(Samples::digest);
            Timing { text, hint, audio_ready, whisper }
        })
    }

    fn note_event(&mut self, event: &Event, now: Duration) {
        match event {
            Event::Turn { index, turn } if turn.speaker != Speaker::You => {
                let Some(last_word) = self.hearing.take() else { return };
                self.turns.push_front((*index, last_word));
                self.turns.truncate(OPEN_TURNS);
                self.record(Stage::Text, last_word, now);
            }
            Event::Hint(hint) => {
                let turn = self.turns.iter().position(|(index, _)| Some(*index) == hint.turn);
                let Some((_, last_word)) = turn.and_then(|at| self.turns.remove(at)) else {
                    return;
                };
                self.cue = Some((hint.cue.clone(), last_word));
                self.record(Stage::Hint, last_word, now);
            }
            _ => {}
        }
    }

    fn note_speech(&mut self, stage: Stage, id: SpeechId, now: Duration) {
        if let Some((_, last_word)) = self.speech.filter(|(timed, _)| *timed == id) {
            self.record(stage, last_word, now);
        }
    }

    fn record(&mut self, stage: Stage, last_word: Duration, now: Duration) {
        let delay = now.saturating_sub(last_word);
        super::observe(stage, delay);
        let samples = &mut self.samples[stage as usize];
        samples.latest_ms.push_front(delay.as_millis().try_into().unwrap_or(u32::MAX));
        samples.latest_ms.truncate(WINDOW);
        self.due |= match stage {
            Stage::Text => samples.count.is_multiple_of(TURNS_PER_DIGEST),
            Stage::AudioReady => false,
            Stage::Hint | Stage::Whisper => true,
        };
        samples.count += 1;
        self.unsaved = true;
    }
}

impl Samples {
    fn digest(&self) -> Option<Delays> {
        let last_ms = *self.latest_ms.front()?;
        let mut sorted = Vec::from(self.latest_ms.clone());
        sorted.sort_unstable();
        let percentile = |percent: usize| sorted[(sorted.len() * percent).div_ceil(100) - 1];
        Some(Delays { count: self.count, last_ms, p50_ms: percentile(50), p95_ms: percentile(95) })
    }
}
