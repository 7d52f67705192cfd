//! Cutting one speaker's audio into utterances.

mod frame;
mod gain;
mod room;
mod scene;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use self::frame::{Analyser, FRAME, Frame};
pub use self::room::{Distance, RoomVoices, Timbre};
use self::scene::Scene;
use crate::{Resampler, SPEECH_RATE};

// Lengths are in frames of 20 ms.
const FRAME_TIME: Duration = Duration::from_millis(20);
/// How late the analysis hears a sound stop.
const LAG: usize = 2;
/// Silence that may be the end of a turn: 130 ms with the lag.
const PAUSE: usize = 4;
/// Silence that is the end of a turn: 450 ms with the lag.
const TURN_END: usize = 20;
/// How far a consonant can reach from its vowel.
const CONSONANT: usize = 15;
/// Kept before the first sound, which often begins too softly to detect.
const LEAD_IN: usize = 10;
/// Kept while nobody speaks, since a voice is certain only some way in, or from its second word.
const LOOK_BACK: usize = 70;
/// The longest gap after a word that was too short or too level to open an utterance itself.
const WORD_GAP: usize = 30;
/// The shortest sound that can be a word.
const SYLLABLE: usize = 6;
/// One speaker's neighbouring words are within this many dB of each other.
const WORD_RANGE: f32 = 12.0;
/// The longest that an echo takes to be found.
const ONSET: usize = 25;
/// From 10 s on, a breath ends an utterance, so that a monologue's hints do not wait.
const LONG: usize = 500;
const BREATH: usize = 10;
/// At 15 s an utterance is cut at its quietest moment.
const LONGEST: usize = 750;
/// A consonant is within this many dB of the vowels beside it. Fainter sound is breath or echo.
const CONSONANT_RANGE: f32 = 35.0;

/// On a line, a voice this many dB below the speaker's is somebody else's.
const BACKGROUND: f32 = 30.0;

/// What the audio comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// One person's leg of a call. A voice far below theirs is taken for echo or background.
    Line,
    /// A microphone beside a phone on speaker. A faint voice is the other party.
    Room,
}

/// What a [`Segmenter`] noticed.
///
/// Each `Started` is closed by one `Ended` or one `Discarded`. In between, `Paused` and `Resumed`
/// alternate.
#[derive(Clone, Debug)]
pub enum Activity {
    Started {
        at: Duration,
    },
    /// The speaker may have finished, so recognition can begin.
    Paused(Utterance),
    /// They had not finished: the paused utterance is out of date.
    Resumed,
    /// The turn is over. The `id` is that of the last `Paused` exactly when the audio is the same.
    Ended(Utterance),
    /// What started was not speech.
    Discarded,
    /// Hold music began some seconds ago, or has stopped.
    Music {
        playing: bool,
    },
}

/// A stretch of speech.
#[derive(Clone)]
pub struct Utterance {
    pub id: u64,
    /// When the first word began, in stream time.
    pub start: Duration,
    /// When the last word ended.
    pub end: Duration,
    /// At 16 kHz and levelled, with a margin at each end.
    pub samples: Arc<[f32]>,
    pub timbre: Timbre,
}

/// Finds the utterances in one stream. Feed it with [`push`](Self::push), then call
/// [`poll`](Self::poll) until it gives `None`.
pub struct Segmenter {
    profile: Profile,
    resampler: Resampler,
    /// Resampled, and less than a frame.
    unframed: Vec<i16>,
    analyser: Analyser,
    scene: Scene,
    /// The open utterance, or else the last moments.
    frames: Vec<Frame>,
    samples: Vec<f32>,
    /// Frames of the stream before `frames[0]`.
    origin: u64,
    /// Leading `frames` that belong to the utterance before.
    spent: usize,
    turn: Option<Turn>,
    /// The level of recent vowels, which sinks while there are none.
    voice_level: f32,
    utterances: u64,
    received: u64,
    input_rate: u32,
    activities: VecDeque<Activity>,
}

/// An open utterance. Its numbers are indices into `frames`.
struct Turn {
    /// The first frame of its audio, and of its first word.
    lead_in: usize,
    start: usize,
    last_voice: usize,
    last_speech: usize,
    /// It has been offered as speech, so it will not be discarded.
    confirmed: bool,
    paused: Option<Utterance>,
}

impl Utterance {
    /// From its first word to its last.
    pub fn length(&self) -> Duration {
        self.end.saturating_sub(self.start)
    }
}

impl Segmenter {
    /// `input_rate` is usually 8000 or 16000.
    pub fn new(input_rate: u32, profile: Profile) -> Self {
        Self {
            profile,
            resampler: Resampler::new(input_rate, SPEECH_RATE),
            unframed: Vec::new(),
            analyser: Analyser::new(if profile == Profile::Room { -75.0 } else { -65.0 }),
            scene: Scene::default(),
            frames: Vec::new(),
            samples: Vec::new(),
            origin: 0,
            spent: 0,
            turn: None,
            voice_level: -100.0,
            utterances: 0,
            received: 0,
            input_rate,
            activities: VecDeque::new(),
        }
    }

    /// Takes any number of samples. How the stream is divided makes no difference.
    pub fn push(&mut self, samples: &[i16]) {
        self.received += samples.len() as u64;
        for piece in samples.chunks(FRAME) {
            self.resampler.push(piece, &mut self.unframed);
            self.take_frames();
        }
    }

    pub fn poll(&mut self) -> Option<Activity> {
        self.activities.pop_front()
    }

    /// Closes the open utterance, at the end of the stream.
    pub fn finish(&mut self) {
        self.resampler.finish(&mut self.unframed);
        self.unframed.resize(self.unframed.len().next_multiple_of(FRAME), 0);
        self.take_frames();
        self.end();
    }

    /// Ends the turn now, if it is still in the pause that gave the utterance `id`.
    pub fn end_turn(&mut self, id: u64) {
        let paused = self.turn.as_ref().and_then(|turn| turn.paused.as_ref());
        if paused.is_some_and(|utterance| utterance.id == id) {
            self.end();
        }
    }

    /// Drops an utterance that has only just begun. An [`EchoCanceller`](crate::EchoCanceller)
    /// lets a moment of echo through before it finds it, which could be read as a word.
    pub fn discard_onset(&mut self) {
        let now = self.frames.len();
        if self.turn.as_ref().is_some_and(|turn| !turn.confirmed && now - turn.start <= ONSET) {
            self.discard();
        }
    }

    /// Drops the open utterance, and keeps all that was pushed so far out of the next.
    pub fn discard(&mut self) {
        self.activities.extend(self.turn.take().map(|_| Activity::Discarded));
        self.spent = self.frames.len();
    }

    /// The open utterance so far, at 16 kHz and without gain. It only grows until it is closed.
    /// When a monologue is cut, the next utterance begins with the part after the cut.
    pub fn speech(&self) -> &[f32] {
        self.turn.as_ref().map_or(&[], |turn| &self.samples[turn.lead_in * FRAME..])
    }

    /// The length of all the audio that was pushed.
    pub fn position(&self) -> Duration {
        Duration::from_secs(self.received).checked_div(self.input_rate).unwrap_or_default()
    }

    fn take_frames(&mut self) {
        while self.unframed.len() >= FRAME {
            self.samples.extend(self.unframed.drain(..FRAME).map(|s| f32::from(s) / 32768.0));
            let mut frame = self.analyser.analyse(&self.samples);
            frame.voiced |= self.is_rough_voice(frame);
            self.frames.push(frame);
            if let Some(playing) = self.scene.observe(&frame, self.turn.is_some()) {
                self.activities.push_back(Activity::Music { playing });
            }
            // Half a decibel a second, so that a quiet agent is heard after a loud menu.
            self.voice_level -= 0.01;
            match self.turn {
                Some(_) => self.follow(frame),
                None => self.wait(frame),
            }
        }
    }

    fn wait(&mut self, frame: Frame) {
        if self.frames.len() >= 2 * LOOK_BACK {
            self.forget(self.frames.len() - LOOK_BACK);
        }
        if !(frame.voiced && self.scene.voice_begins()) || self.is_background(frame) {
            return;
        }
        let now = self.frames.len() - 1;
        let earliest = now.saturating_sub(CONSONANT + LEAD_IN).max(self.spent);
        let audible = |at: &usize| {
            self.frames[*at].sound && self.frames[*at].level > frame.level - CONSONANT_RANGE
        };
        let start = (earliest..now).rev().take_while(audible).last().unwrap_or(now);
        let start = self.missed_word(start).unwrap_or(start);
        self.begin(start.saturating_sub(LEAD_IN).max(self.spent), start);
    }

    /// Where a word began that was passed over just before `start`. Alone it could have been a
    /// knock, but it has some pitch and is as loud as the voice that has followed it.
    fn missed_word(&self, start: usize) -> Option<usize> {
        let peak = |frames: &[Frame]| frames.iter().map(|it| it.level).fold(f32::MIN, f32::max);
        let voice = peak(&self.frames[start..]);
        let is_loud = |at: &usize| {
            self.frames[*at].sound && self.frames[*at].level > voice - 2.0 * WORD_RANGE
        };
        let onset = (self.spent..start).rev().take_while(is_loud).last().unwrap_or(start);
        let last = (self.spent..onset).rev().take(WORD_GAP).find(is_loud)?;
        let first = (self.spent..=last).rev().take_while(is_loud).last()?;
        let word = &self.frames[first..=last];
        let is_word = first > self.spent
            && word.len() >= SYLLABLE
            && word.iter().any(|frame| frame.voiced)
            && (peak(word) - voice).abs() < WORD_RANGE;
        (is_word && !self.scene.is_musical()).then_some(first)
    }

    fn begin(&mut self, lead_in: usize, start: usize) {
        let now = self.frames.len() - 1;
        self.activities.push_back(Activity::Started { at: self.time(start) });
        let (last_voice, last_speech) = (now, now);
        self.turn =
            Some(Turn { lead_in, start, last_voice, last_speech, confirmed: false, paused: None });
    }

    fn follow(&mut self, frame: Frame) {
        let voice = self.scene.voice_continues() && !self.is_background(frame);
        let Some(turn) = &mut self.turn else { return };
        let now = self.frames.len() - 1;
        let vowel = &self.frames[turn.last_voice.saturating_sub(CONSONANT)..=turn.last_voice];
        let vowel = vowel.iter().map(|frame| frame.level).fold(f32::MIN, f32::max);
        let audible = frame.sound && frame.level > vowel - CONSONANT_RANGE;
        if voice {
            turn.last_voice = now;
        }
        if voice || (audible && now - turn.last_voice <= CONSONANT) {
            turn.last_speech = now;
            if turn.paused.take().is_some() {
                self.activities.push_back(Activity::Resumed);
            }
        }

        let (silence, length) = (now - turn.last_speech, now - turn.lead_in);
        let enough = if length < LONG { TURN_END } else { BREATH };
        // A sound at the last moment may be the first consonant of the next word.
        let grace = if audible { CONSONANT / 2 } else { 0 };
        if silence >= enough + grace {
            self.end();
        } else if silence == PAUSE {
            self.pause();
        } else if length >= LONGEST && silence < PAUSE {
            self.cut();
        }
    }

    /// A creaky or hoarse voice has no clear pitch. It is known by being as loud as speech, for
    /// longer than a click lasts.
    fn is_rough_voice(&self, frame: Frame) -> bool {
        let range = if self.profile == Profile::Room { 35.0 } else { 15.0 };
        let least = self.voice_level.max(-32.0) - range;
        let loud = |frame: &Frame| frame.broad && !frame.steady && frame.level > least;
        loud(&frame) && self.frames.last_chunk::<3>().is_some_and(|before| before.iter().all(loud))
    }

    fn is_background(&self, frame: Frame) -> bool {
        self.profile == Profile::Line && frame.level < self.voice_level - BACKGROUND
    }

    fn pause(&mut self) {
        let Some(mut turn) = self.turn.take() else { return };
        turn.paused = self.utterance(&turn, self.frames.len());
        turn.confirmed = turn.paused.is_some();
        self.activities.extend(turn.paused.clone().map(Activity::Paused));
        self.turn = Some(turn);
    }

    fn end(&mut self) {
        let Some(mut turn) = self.turn.take() else { return };
        let utterance = turn.paused.take().or_else(|| self.utterance(&turn, self.frames.len()));
        if let Some(utterance) = &utterance {
            self.voice_level = utterance.timbre.level.max(self.voice_level - 3.0);
            self.spent = turn.last_speech + 1;
        }
        self.activities.push_back(utterance.map_or(Activity::Discarded, Activity::Ended));
        self.forget(self.frames.len().saturating_sub(LOOK_BACK));
        // Room for 4 s, so that one monologue does not hold its memory for the whole call.
        self.samples.shrink_to(200 * FRAME);
    }

    /// Ends a monologue at the quietest 100 ms of its last 5 s, and begins the rest anew.
    fn cut(&mut self) {
        let Some(turn) = self.turn.take() else { return };
        let loudness =
            |at: &usize| self.frames[at - 2..=at + 2].iter().map(|f| f.level).sum::<f32>();
        let candidates = turn.lead_in + LONG..self.frames.len() - CONSONANT;
        let quietest = candidates.min_by(|a, b| loudness(a).total_cmp(&loudness(b)));
        let at = quietest.unwrap_or(turn.last_speech) - 1;
        let first = self.utterance(&Turn { last_speech: at, ..turn }, at);
        self.activities.push_back(first.map_or(Activity::Discarded, Activity::Ended));
        self.forget(at);
        self.begin(0, 0);
    }

    /// The turn's audio up to the frame `until`, if it sounds like speech.
    fn utterance(&mut self, turn: &Turn, until: usize) -> Option<Utterance> {
        let frames = &self.frames[turn.lead_in..until];
        if !turn.confirmed && !sounds_spoken(frames) {
            return None;
        }
        self.utterances += 1;
        Some(Utterance {
            id: self.utterances,
            start: self.time(turn.start),
            end: self.time((turn.last_speech + 1).saturating_sub(LAG).max(turn.start + 1)),
            samples: gain::levelled(&self.samples[turn.lead_in * FRAME..until * FRAME], frames),
            timbre: gain::timbre(frames),
        })
    }

    fn forget(&mut self, frames: usize) {
        self.frames.drain(..frames);
        self.samples.drain(..frames * FRAME);
        self.origin += frames as u64;
        self.spent = self.spent.saturating_sub(frames);
    }

    fn time(&self, frame: usize) -> Duration {
        FRAME_TIME * u32::try_from(self.origin + frame as u64).unwrap_or(u32::MAX)
    }
}

/// One word may be said on a level pitch, but nothing longer is.
fn sounds_spoken(frames: &[Frame]) -> bool {
    let count = |is: fn(&Frame) -> bool| frames.iter().filter(|frame| is(frame)).count();
    let voiced = count(|frame| frame.voiced);
    let level = count(|frame| frame.steady).max(voiced / 2);
    voiced >= 4 && level < 20.max(12 * count(|frame| frame.gliding))
}

/// Leaves the samples out: what people say does not belong in a log.
impl std::fmt::Debug for Utterance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Utterance({}, {:?} to {:?})", self.id, self.start, self.end)
    }
}
