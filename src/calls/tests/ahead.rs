//! Work that is done ahead, which from outside shows only as speed.

use std::f32::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use ghost_copilot::call::{Audience, Call, Input, Mode, Opening, Side, View};
use ghost_speech::{Audio, LINE_RATE, SPEECH_RATE, Utterance};
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use tempfile::TempDir;

use crate::calls::handle::TaskRequest;
use crate::calls::{AudioInput, CallHandle, Registry, Supervisor, cues};
use crate::config::{Config, Home, Values};
use crate::providers::Providers;
use crate::providers::voice::{Recognition, Stack, Transcriber, TranscriberOptions};
use crate::store::{CallRow, Store};

const SECOND: usize = LINE_RATE as usize;

/// Hears `words` in anything, or none until its last try, and notes what it is asked.
#[derive(Clone, Default)]
struct LoggingStack {
    words: &'static str,
    heard: Arc<Mutex<Vec<Duration>>>,
    rescued: Arc<Mutex<usize>>,
    spoken: Arc<Mutex<Vec<String>>>,
}

#[async_trait]
impl Stack for LoggingStack {
    fn name(&self) -> &'static str {
        "noting"
    }

    async fn ready(&self) -> Result<()> {
        Ok(())
    }

    fn transcriber(&self, _: &TranscriberOptions) -> Box<dyn Transcriber> {
        Box::new(self.clone())
    }

    async fn synthesise(&self, text: &str, _: Audience) -> Result<Audio> {
        self.spoken.lock().push(text.to_owned());
        Ok(Audio { rate: LINE_RATE, samples: vec![1; SECOND] })
    }
}

#[async_trait]
impl Transcriber for LoggingStack {
    fn guesses_early(&self) -> bool {
        true
    }

    async fn transcribe(&self, utterance: &Utterance) -> Result<Option<Recognition>> {
        self.heard.lock().push(Duration::from_secs(utterance.samples.len() as u64) / SPEECH_RATE);
        Ok((!self.words.is_empty()).then(|| self.words.to_owned().into()))
    }

    async fn rescue(&self, _: &Utterance) -> Option<Recognition> {
        *self.rescued.lock() += 1;
        Some("Four two.".to_owned().into())
    }
}

/// A voice that rises and falls in pitch and in loudness, and takes no breath.
fn babble(seconds: usize) -> Audio {
    let mut phase = 0.0;
    let samples = (0..seconds * SECOND).map(|at| {
        let t = at as f32 / SECOND as f32;
        phase = (phase + TAU * (150.0 + 40.0 * (TAU * 1.7 * t).sin()) / SECOND as f32) % TAU;
        let wave: f32 = (1..12).map(|it| (it as f32 * phase).sin() / it as f32).sum();
        (wave * (3000.0 + 2000.0 * (TAU * 4.0 * t).sin())) as i16
    });
    Audio { rate: LINE_RATE, samples: samples.collect() }
}

async fn live_call(stack: &LoggingStack) -> (Arc<CallHandle>, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let config = Config::new(Home::at(folder.path().to_owned()), Values::default()).unwrap();
    let store = Store::open(&config.database).unwrap();
    let providers = Arc::new(Providers::new(&config, Arc::new(stack.clone())).unwrap());
    let supervisor =
        Supervisor::new(&config, store.clone(), providers, Arc::new(Registry::new(store)));
    let opening = Opening {
        mode: Mode::Web,
        goal: "book a table".to_owned(),
        today: None,
        callee_label: None,
        incoming: false,
        voice_stack: stack.name().to_owned(),
    };
    let call = Call::new(opening, "", config.call.clone()).unwrap();
    let row = CallRow::new(false, None, None, TimeZone::UTC);
    let handle = supervisor.launch_under(&config, row, call, Vec::new(), None);
    for side in Side::BOTH {
        handle.tell(Input::Page { side, present: true }).await;
    }
    handle.ask(TaskRequest::Barrier).await;
    (handle, folder)
}

/// What is written of a turn of two 3 s phrases, with a breath between them.
async fn long_turn(stack: &LoggingStack) -> Vec<String> {
    let stretch = [&babble(3).samples[..], &[0; SECOND / 4]].concat();
    let turn = [vec![0; SECOND], stretch.repeat(2), vec![0; SECOND]].concat();
    let (handle, _folder) = live_call(stack).await;
    let mut input = AudioInput::new(&handle, stack, Side::Them, LINE_RATE);
    for frame in turn.chunks(SECOND / 50) {
        input.hear(frame);
        handle.ask(TaskRequest::Barrier).await;
    }
    drop(input);
    handle.listeners.close();
    handle.listeners.wait().await;
    handle.journal.caught_up().await;
    handle.journal.read(View::of).unwrap().turns.into_iter().map(|turn| turn.text).collect()
}

#[tokio::test]
async fn only_the_last_stretch_of_a_long_turn_is_left_to_hear_unless_it_would_split_a_figure() {
    for (words, expected, is_whole) in [
        ("Or so they say.", "Or so they say or so they say.", false),
        ("It is two hundred.", "It is two hundred.", true),
    ] {
        let stack = LoggingStack { words, ..LoggingStack::default() };
        assert_eq!(long_turn(&stack).await, [expected]);
        let last = *stack.heard.lock().last().unwrap();
        assert_eq!(last > Duration::from_millis(4500), is_whole, "{last:?}");
    }
}

#[tokio::test]
async fn the_slow_last_try_is_made_once_and_only_when_the_turn_is_over() {
    let stack = LoggingStack::default();
    assert_eq!(long_turn(&stack).await, ["Four two."]);
    assert_eq!(*stack.rescued.lock(), 1);
}

#[tokio::test]
async fn of_a_prepared_cue_only_the_figure_is_left_to_synthesise() {
    let stack = LoggingStack::default();
    let (handle, _folder) = live_call(&stack).await;
    let likely = vec!["Ask for Friday".to_owned(), "Hold firm".to_owned()];
    cues::prepare(likely, Arc::new(stack.clone()), Arc::clone(&handle)).await;
    stack.spoken.lock().clear();

    let mut seconds = Vec::new();
    for cue in ["Ask for Friday", "$95? Hold firm", "Remember: Hold firm"] {
        let audio = cues::speak(cue, Audience::You, &stack, &handle).await.unwrap();
        seconds.push(audio.duration().as_secs());
    }
    assert_eq!(seconds, [1, 2, 1]);
    assert_eq!(*stack.spoken.lock(), ["$95?", "Remember: Hold firm"]);
}
