//! Hears a long turn a stretch at a time, between breaths, so that when it ends only its last
//! stretch is left. The second hearing still takes the whole turn.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::{join_stretches, may_break_after};
use ghost_speech::Utterance;

use crate::providers::voice::{Recognition, Transcriber};

/// A shorter silence may be within a word.
const BREATH: Duration = Duration::from_millis(180);
/// A turn is heard best whole, and a short one is soon heard.
const FIRST_STRETCH: Duration = Duration::from_millis(2500);
/// Less than this is heard badly by itself, and costs little to hear again with what follows.
const LEAST_STRETCH: Duration = Duration::from_millis(1500);
/// A last stretch that is shorter may be a click, from which a recogniser would make words.
const LEAST_REST: Duration = Duration::from_millis(700);

/// A turn's words up to a breath.
#[derive(Clone)]
pub(super) struct Prefix {
    /// The turn as it stood at that breath.
    utterance: Utterance,
    heard: Recognition,
}

impl Prefix {
    /// `None` if the words stop where they must not be cut.
    pub fn new(utterance: Utterance, heard: Recognition) -> Option<Self> {
        may_break_after(&heard.text).then_some(Self { utterance, heard })
    }
}

/// Whether the hearing of a turn so far should go on, now that the speaker has.
pub(super) fn is_worth_keeping(
    so_far: &Utterance,
    pause: Duration,
    known: Option<&Prefix>,
) -> bool {
    let known = known.filter(|it| begins(&it.utterance, so_far));
    let due = known.map_or(so_far.start + FIRST_STRETCH, |it| it.utterance.end + LEAST_STRETCH);
    pause >= BREATH && so_far.end >= due
}

/// Whether `whole` is `part`, and enough more to be heard by itself.
pub(super) fn begins(part: &Utterance, whole: &Utterance) -> bool {
    part.start == whole.start
        && part.end + LEAST_REST <= whole.end
        && part.samples.len() < whole.samples.len()
}

/// The words of `whole`, hearing only what follows the `known` beginning, if it is that turn's.
pub(super) async fn transcribe(
    transcriber: Arc<dyn Transcriber>,
    whole: Utterance,
    known: Option<Prefix>,
) -> Result<Option<Recognition>> {
    let Some(Prefix { utterance, heard }) = known.filter(|it| begins(&it.utterance, &whole)) else {
        return transcriber.transcribe(&whole).await;
    };
    let samples = whole.samples[utterance.samples.len()..].into();
    let rest = Utterance { start: utterance.end, samples, ..whole.clone() };
    match transcriber.transcribe(&rest).await? {
        Some(rest) => Ok(Some(Recognition {
            text: join_stretches(&heard.text, &rest.text),
            doubtful: [heard.doubtful, rest.doubtful].concat(),
        })),
        // Words that made no sense alone must not be dropped in silence.
        None => transcriber.transcribe(&whole).await,
    }
}
