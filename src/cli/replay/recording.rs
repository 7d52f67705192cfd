//! Calls given as audio. Two channels are you and them; one is a room.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use ghost_copilot::call::{Deafness, Input, Mode, NoticeKind, Side};
use ghost_speech::recording::Recording;
use ghost_speech::{Activity, Duplex, Profile, Segmenter};
use indicatif::{ProgressBar, ProgressStyle};

use super::Replay;
use super::call::ReplayedCall;
use crate::calls::{Speakers, WORTH_NOTING};
use crate::control::Reply;
use crate::providers::voice::{Recognition, Transcriber, TranscriberOptions, Unanswered};
use crate::text::clock;

/// Audio is fed in as a phone line would bring it, so that the two sides stay in step.
const FRAMES_PER_SECOND: usize = 50;
/// Long enough to get past ringing and a greeting, which may be on both channels.
const STEREO_TRIAL: Duration = Duration::from_secs(300);
/// Mean square of a frame with something in it: about -50 dBFS.
const AUDIBLE: f64 = 100.0 * 100.0;
/// A few utterances that fail in a row are a gap; more, and the provider is not working.
const MAX_FAILURES: usize = 5;
const ONE_MICROPHONE: &str = "Both channels hold the same sound, so it was heard as a room.";

struct Channel {
    side: Side,
    speakers: Speakers,
    segmenter: Segmenter,
    transcriber: Box<dyn Transcriber>,
    /// Since words were last heard.
    failures: Vec<anyhow::Error>,
}

pub(super) async fn play(replay: &Replay<'_>, path: &Path) -> Result<Reply> {
    let mut recording = Recording::open(path)?;
    let stack = replay.stack().await?;
    let is_doubled = recording.channels() == 2 && has_one_sound(Recording::open(path)?);
    let (mode, profile, sides) = if recording.channels() == 1 || is_doubled {
        (Mode::Room, Profile::Room, vec![(Side::Them, Speakers::room())])
    } else {
        (Mode::Web, Profile::Line, Side::BOTH.map(|side| (side, Speakers::Known(side))).into())
    };
    let (remark, remarks) = std::sync::mpsc::channel();
    let tell_user = Arc::new(move |text| drop(remark.send(text)));
    if is_doubled {
        tell_user(ONE_MICROPHONE.to_owned());
    }
    let id = path.display().to_string().into();
    let mut call = ReplayedCall::begin(replay, &id, mode, None, None).await?;
    let open = |(side, speakers)| Channel {
        side,
        speakers,
        failures: Vec::new(),
        segmenter: Segmenter::new(recording.rate(), profile),
        transcriber: stack.transcriber(&TranscriberOptions {
            side,
            vocabulary: call.vocabulary(),
            tell_user: tell_user.clone(),
        }),
    };
    let mut channels: Vec<_> = sides.into_iter().map(open).collect();

    let bar = ProgressBar::new(recording.duration().unwrap_or_default().as_secs())
        .with_style(
            ProgressStyle::with_template("[{bar:30}] {pos}/{len} s {eta}")?.progress_chars("=> "),
        )
        .with_finish(indicatif::ProgressFinish::AndClear);
    let frame = recording.rate() as usize / FRAMES_PER_SECOND;
    let mut duplex = (channels.len() == 2).then(|| Duplex::new(recording.rate()));
    let mut heard = 0;
    let place = |channels: &[Channel]| format!("at {}", clock(position(channels).as_secs_f64()));
    while let Some(block) = recording.next_block().with_context(|| place(&channels))? {
        for start in (0..block.first().map_or(0, Vec::len)).step_by(frame) {
            for (number, (channel, samples)) in channels.iter_mut().zip(&block).enumerate() {
                let end = samples.len().min(start + frame);
                let mut samples = samples.get(start..end).unwrap_or_default().to_vec();
                if duplex.as_mut().is_some_and(|duplex| duplex.clean(number, &mut samples)) {
                    channel.segmenter.discard_onset();
                }
                channel.segmenter.push(&samples);
                channel.pass_on(&mut call, &mut heard).await?;
            }
        }
        bar.set_position(position(&channels).as_secs());
    }
    for channel in &mut channels {
        channel.segmenter.finish();
        channel.pass_on(&mut call, &mut heard).await?;
    }
    while let Ok(text) = remarks.try_recv() {
        call.tell(Input::Notice { kind: NoticeKind::VoiceStack, text }, position(&channels)).await;
    }
    if let Some(error) = channels.iter_mut().find_map(|it| it.failures.pop()).filter(|_| heard == 0)
    {
        return Err(error);
    }
    call.finish(position(&channels)).await
}

impl Channel {
    /// `heard` counts the call's utterances.
    async fn pass_on(&mut self, call: &mut ReplayedCall<'_>, heard: &mut u64) -> Result<()> {
        while let Some(activity) = self.segmenter.poll() {
            let now = self.segmenter.position();
            match activity {
                Activity::Music { playing } if self.side == Side::Them => {
                    call.tell(Input::Music { playing }, now).await;
                }
                Activity::Ended(piece) => {
                    let text = match self.transcriber.transcribe(&piece).await {
                        Ok(None) => Ok(self.transcriber.rescue(&piece).await),
                        text => text,
                    };
                    let is_missed = match &text {
                        Ok(text) => {
                            text.is_none()
                                && piece.length() >= WORTH_NOTING
                                && call.is_attending(self.side)
                        }
                        Err(error) => error.is::<Unanswered>(),
                    };
                    if is_missed {
                        let (began, ended, cause) = (piece.start, piece.end, Deafness::Unclear);
                        call.tell(Input::Missed { began, ended, cause }, now).await;
                        continue;
                    }
                    let failed_since = text.is_err().then_some(piece.start);
                    call.tell(Input::Recogniser { side: self.side, failed_since }, now).await;
                    let Recognition { text, doubtful } = match text {
                        Ok(Some(heard)) => heard,
                        Ok(None) => continue,
                        Err(error) if self.failures.len() == MAX_FAILURES => return Err(error),
                        Err(error) => {
                            self.failures.push(error);
                            continue;
                        }
                    };
                    self.failures.clear();
                    let again = self.transcriber.hear_again(&piece, &text);
                    *heard += 1;
                    let (utterance, speaker) = (*heard, self.speakers.of(&piece));
                    let (began, ended) = (piece.start, piece.end);
                    call.tell(
                        Input::Heard { utterance, speaker, text, doubtful, began, ended },
                        now,
                    )
                    .await;
                    if let Some(again) = again
                        && let Some(Recognition { text, doubtful }) = again.await
                    {
                        call.tell(Input::HeardAgain { utterance, text, doubtful }, now).await;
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

/// Phones save one microphone as stereo, and each sentence would be heard from both people.
fn has_one_sound(mut recording: Recording) -> bool {
    let product = |a: &[i16], b: &[i16]| -> f64 {
        a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
    };
    let mut left_to_try = STEREO_TRIAL.as_secs() as usize * recording.rate() as usize;
    let (mut audible, mut alike) = (0, 0);
    while left_to_try > 0
        && let Ok(Some(block)) = recording.next_block()
        && let [left, right] = block.as_slice()
    {
        left_to_try = left_to_try.saturating_sub(left.len());
        let energy = product(left, left) + product(right, right);
        if energy > AUDIBLE * left.len() as f64 {
            audible += left.len();
            // 1 for the same sound at the same level, and near 0 for two people.
            alike += if 2.0 * product(left, right) / energy > 0.7 { left.len() } else { 0 };
        }
    }
    10 * alike > 8 * audible
}
