//! Stage timings and counters, for Prometheus.

mod stopwatch;

use std::sync::LazyLock;
use std::time::Duration;

use ghost_copilot::call::{Event, Mode};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

pub use self::stopwatch::Stopwatch;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// In seconds. People answer within about half a second, so they are closest there.
const BUCKETS: [f64; 12] = [0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0];

/// One set for the process, so that counting needs no handle.
static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

#[derive(Clone, Copy)]
pub enum Dropped {
    /// 20 ms of audio that never came, or could not be read.
    Frame,
    SecondHearing,
    /// The user's own words, shed under overload.
    Caption,
    /// Speech that the recogniser failed on, or had no room for.
    Utterance,
}

#[derive(Clone, Copy)]
pub enum Provider {
    Recognition,
    Synthesis,
    Model,
    Twilio,
}

/// Each counts from the other party's last word.
#[derive(Clone, Copy)]
enum Stage {
    Text,
    Hint,
    AudioReady,
    Whisper,
}

/// A label's name and value. Both are fixed words, so nothing of a call can get into one.
type Label = [(&'static str, &'static str); 1];

struct Metrics {
    registry: Registry,
    active: Gauge,
    started: Family<Label, Counter>,
    ended: Family<Label, Counter>,
    hints: Counter,
    frames: Counter,
    dropped: Family<Label, Counter>,
    errors: Family<Label, Counter>,
    stages: Family<Label, Histogram>,
}

pub fn count_frames(count: u64) {
    METRICS.frames.inc_by(count);
}

pub fn count_dropped(what: Dropped, count: u64) {
    METRICS.dropped.get_or_create(&what.label()).inc_by(count);
}

pub fn count_error(provider: Provider) {
    METRICS.errors.get_or_create(&provider.label()).inc();
}

pub fn count_event(event: &Event) {
    match event {
        Event::Started(opening) => {
            let mode = match opening.mode {
                Mode::Twilio => "twilio",
                Mode::Web => "web",
                Mode::Room => "room",
            };
            METRICS.started.get_or_create(&[("mode", mode)]).inc()
        }
        Event::Ended(end) => METRICS.ended.get_or_create(&[("reason", end.reason.name())]).inc(),
        Event::Hint(_) => METRICS.hints.inc(),
        _ => return,
    };
}

fn observe(stage: Stage, delay: Duration) {
    let name = match stage {
        Stage::Text => "text",
        Stage::Hint => "hint",
        Stage::AudioReady => "audio_ready",
        Stage::Whisper => "whisper",
    };
    METRICS.stages.get_or_create(&[("stage", name)]).observe(delay.as_secs_f64());
}

/// Everything that has been counted, as [`CONTENT_TYPE`].
pub fn encode(active_calls: usize) -> String {
    METRICS.active.set(active_calls as i64);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &METRICS.registry)
        .expect("writing to a string cannot fail");
    text
}

impl Metrics {
    fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        // A counter that first appears at one shows no rise, so an alert would miss it.
        let from_zero = |labels: [Label; 4]| {
            let family = Family::<Label, Counter>::default();
            labels.iter().for_each(|label| drop(family.get_or_create(label)));
            family
        };
        let dropped =
            [Dropped::Frame, Dropped::SecondHearing, Dropped::Caption, Dropped::Utterance];
        let dropped = from_zero(dropped.map(Dropped::label));
        let errors =
            [Provider::Recognition, Provider::Synthesis, Provider::Model, Provider::Twilio];
        let errors = from_zero(errors.map(Provider::label));
        let stages: Family<_, _> = Family::new_with_constructor(|| Histogram::new(BUCKETS));

        let mut registry = Registry::with_prefix("ghost");
        let to = &mut registry;
        Self {
            active: add(to, "calls_active", "Calls that have not ended", Gauge::default()),
            started: add(to, "calls_started", "Calls begun", Family::default()),
            ended: add(to, "calls_ended", "Calls ended", Family::default()),
            hints: add(to, "hints", "Hints given", Counter::default()),
            frames: add(to, "frames", "Audio frames read from Twilio", Counter::default()),
            dropped: add(to, "dropped", "Audio and work that was lost or shed", dropped),
            errors: add(to, "provider_errors", "Failed requests to a provider", errors),
            stages: add(to, "stage_seconds", "Time from their last word to each stage", stages),
            registry,
        }
    }
}

impl Dropped {
    fn label(self) -> Label {
        let name = match self {
            Self::Frame => "frame",
            Self::SecondHearing => "second_hearing",
            Self::Caption => "caption",
            Self::Utterance => "utterance",
        };
        [("what", name)]
    }
}

impl Provider {
    fn label(self) -> Label {
        let name = match self {
            Self::Recognition => "recognition",
            Self::Synthesis => "synthesis",
            Self::Model => "model",
            Self::Twilio => "twilio",
        };
        [("provider", name)]
    }
}
