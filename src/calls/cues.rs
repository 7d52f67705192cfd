//! Synthesises whispers, as far as it can before they are wanted.

use std::sync::Arc;

use anyhow::Result;
use ghost_copilot::call::Audience;
use ghost_speech::Audio;

use super::CallHandle;
use crate::providers::voice::Stack;

/// Between a figure and the advice that follows it, as a share of a second.
const PAUSES_PER_SECOND: u32 = 8;

/// Works through `cues` while the phone rings. Once someone speaks, recognition needs the cores.
pub(super) async fn prepare(cues: Vec<String>, stack: Arc<dyn Stack>, handle: Arc<CallHandle>) {
    for cue in cues {
        if handle.has_ended() || handle.pending_speech.earliest().is_some() {
            return;
        }
        let Ok(audio) = stack.synthesise(&cue, Audience::You).await else { return };
        handle.clips.prepare(cue, audio);
    }
}

/// Synthesises only what was not prepared.
pub(super) async fn speak(
    text: &str,
    audience: Audience,
    stack: &dyn Stack,
    handle: &CallHandle,
) -> Result<Audio> {
    match handle.clips.prepared(text).filter(|_| audience == Audience::You) {
        Some(("", whole)) => Ok(whole),
        Some((lead, rest)) => {
            let mut audio = stack.synthesise(lead, audience).await?;
            audio.samples.extend(vec![0; (audio.rate / PAUSES_PER_SECOND) as usize]);
            audio.samples.extend(rest.resampled(audio.rate).samples);
            Ok(audio)
        }
        None => stack.synthesise(text, audience).await,
    }
}
