//! Calls given as audio. Two channels are you and them; one is a room.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::call::{Input, Mode, Side};
use ghost_speech::recording::Recording;
use ghost_speech::{Activity, Profile, Segmenter};
use indicatif::{ProgressBar, ProgressStyle};

use super::Replay;
use super::rehearsal::Rehearsal;
use crate::control::Reply;
use crate::voice::{Brief, Speakers, Transcriber};

/// Audio is fed in as a phone line would bring it, so that the two sides stay in step.
const FRAMES_PER_SECOND: usize = 50;

struct Channel {
    side: Side,
    speakers: Speakers,
    segmenter: Segmenter,
    transcriber: Box<dyn Transcriber>,
}

pub(super) async fn play(replay: &Replay<'_>, path: &Path) -> Result<Reply> {
    let mut recording = Recording::open(path)?;
    let stack = replay.stack().await?;
    let (mode, profile, sides) = match recording.channels() {
        1 => (Mode::Room, Profile::Room, vec![(Side::Them, Speakers::room())]),
        _ => {
            (Mode::Web, Profile::Line, Side::BOTH.map(|side| (side, Speakers::Known(side))).into())
        }
    };
    let mut call = Rehearsal::begin(replay, mode, None, None).await?;
    let open = |(side, speakers)| Channel {
        side,
        speakers,
        segmenter: Segmenter::new(recording.rate(), profile),
        transcriber: stack.transcriber(&Brief {
            side,
            vocabulary: call.vocabulary(),
            tell_user: Arc::new(|text| eprintln!("{text}")),
        }),
    };
    let mut channels: Vec<_> = sides.into_iter().map(open).collect();

    let bar = ProgressBar::new(recording.duration().unwrap_or_default().as_secs())
        .with_style(
            ProgressStyle::with_template("[{bar:30}] {pos}/{len} s {eta}")?.progress_chars("=> "),
        )
        .with_finish(indicatif::ProgressFinish::AndClear);
    let frame = recording.rate() as usize / FRAMES_PER_SECOND;
    let mut heard = 0;
    while let Some(block) = recording.next_block()? {
        for start in (0..block.first().map_or(0, Vec::len)).step_by(frame) {
            for (channel, samples) in channels.iter_mut().zip(&block) {
                channel
                    .segmenter
                    .push(samples.get(start..samples.len().min(start + frame)).unwrap_or_default());
                channel.pass_on(&mut call, &mut heard).await?;
            }
        }
        bar.set_position(position(&channels).as_secs());
    }
    for channel in &mut channels {
        channel.segmenter.finish();
        channel.pass_on(&mut call, &mut heard).await?;
    }
    call.finish(path.display().to_string().into(), position(&channels)).await
}

impl Channel {
    /// `heard` counts the call's utterances.
    async fn pass_on(&mut self, call: &mut Rehearsal<'_>, heard: &mut u64) -> Result<()> {
        while let Some(activity) = self.segmenter.poll() {
            let now = self.segmenter.position();
            match activity {
                Activity::Music { playing } if self.side == Side::Them => {
                    call.tell(Input::Music { playing }, now).await;
                }
                Activity::Ended(piece) => {
                    let Some(text) = self.transcriber.transcribe(&piece).await? else { continue };
                    let again = self.transcriber.hear_again(&piece, &text);
                    *heard += 1;
                    let (utterance, speaker) = (*heard, self.speakers.of(&piece));
                    let (began, ended) = (piece.start, piece.end);
                    call.tell(Input::Heard { utterance, speaker, text, began, ended }, now).await;
                    if let Some(again) = again
                        && let Some(text) = again.await
                    {
                        call.tell(Input::HeardAgain { utterance, text }, now).await;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn position(channels: &[Channel]) -> Duration {
    channels.first().map_or(Duration::ZERO, |channel| channel.segmenter.position())
}
