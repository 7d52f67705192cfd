//! The stretches of a call that are not in its record.

use std::time::Duration;

use super::context::Context;
use super::{Deafness, Event, Side};
use crate::Gap;

/// Audio stops a moment before the hang-up is reported, which is no gap.
const HANG_UP_LAG_S: f64 = 3.0;
/// Gaps with one cause and no more than a breath between them are one gap.
const BREATH_S: f64 = 2.0;
/// A phone leg's audio usually starts well within this.
const FIRST_AUDIO: Duration = Duration::from_secs(2);
/// The same, when they are first told that the call is transcribed.
const FIRST_AUDIO_AFTER_NOTICE: Duration = Duration::from_secs(6);

#[derive(Default)]
pub(super) struct Gaps {
    closed: Vec<Gap>,
    open: Option<(f64, Deafness)>,
    heard_until: Option<Duration>,
    is_wordless: bool,
    /// The phone legs whose first audio has yet to come.
    awaited: [bool; 2],
}

impl Gaps {
    pub fn restore(&mut self, event: &Event, cx: &Context) {
        match event {
            Event::Hearing { cause, t, .. } => {
                // A failing recogniser costs only the utterances that it fails on.
                let cause = cause.filter(|cause| *cause != Deafness::RecogniserDown);
                if self.open.map(|(_, open)| open) != cause {
                    let over = std::mem::replace(&mut self.open, cause.map(|cause| (*t, cause)));
                    self.closed.extend(over.map(|(from_s, cause)| gap(from_s, cx.t(), cause)));
                }
            }
            Event::Gap(gap) => self.closed.push(gap.clone()),
            Event::Checkpoint { heard_until } => {
                self.heard_until = heard_until.and_then(|at| Duration::try_from_secs_f64(at).ok());
                self.is_wordless = heard_until.is_none();
            }
            _ => {}
        }
    }

    pub fn await_audio(&mut self, side: Side) {
        self.awaited[side] = true;
    }

    pub fn audio_arrived(&mut self, side: Side, cx: &mut Context) {
        let is_first = std::mem::take(&mut self.awaited[side]);
        let is_told = side == Side::Them && cx.settings.announce_transcription;
        let usual = if is_told { FIRST_AUDIO_AFTER_NOTICE } else { FIRST_AUDIO };
        if let Some(connected_at) = cx.connected_at.filter(|at| is_first && cx.now > *at + usual) {
            self.miss(connected_at, cx.now, Deafness::AudioLost, cx);
        }
    }

    pub fn miss(&mut self, began: Duration, ended: Duration, cause: Deafness, cx: &mut Context) {
        let (from_s, to_s) = (cx.seconds_connected(began), cx.seconds_connected(ended));
        if from_s < to_s {
            self.publish(Event::Gap(gap(from_s, to_s, cause)), cx);
        }
    }

    /// Whatever still waited for its transcript at `until` will never have one.
    pub fn miss_the_rest(&mut self, until: Duration, cause: Deafness, cx: &mut Context) {
        if self.is_wordless {
            self.miss(Duration::ZERO, until, Deafness::Forgotten, cx);
        } else if let Some(heard_until) = self.heard_until {
            self.miss(heard_until, until, cause, cx);
        }
    }

    pub fn checkpoint(&mut self, heard_until: Duration, cx: &mut Context) {
        let Some(connected_at) = cx.connected_at else { return };
        let heard_until = if self.awaited.contains(&true) { connected_at } else { heard_until };
        if self.heard_until < Some(heard_until) {
            self.publish(Event::Checkpoint { heard_until: Some(heard_until.as_secs_f64()) }, cx);
        }
    }

    /// In order, and with no overlap.
    pub fn of_call(&self, duration_s: f64) -> Vec<Gap> {
        let last = self.open.map(|(from_s, cause)| gap(from_s, duration_s, cause));
        let never = self.awaited.contains(&true).then(|| gap(0.0, duration_s, Deafness::AudioLost));
        let mut all: Vec<Gap> = self.closed.iter().cloned().chain(last).chain(never).collect();
        all.sort_by(|a, b| a.from_s.total_cmp(&b.from_s));
        let mut gaps: Vec<Gap> = Vec::new();
        for mut next in all {
            next.to_s = next.to_s.min(duration_s);
            next.from_s = gaps.last().map_or(next.from_s, |last| last.to_s.max(next.from_s));
            next.from_s = next.from_s.min(duration_s);
            // Twilio's whole seconds, or a clock that was set back, can leave a crash no length.
            let is_crash = next.reason == describe(Deafness::GatewayDown);
            match gaps.last_mut() {
                _ if next.from_s > next.to_s || (next.from_s == next.to_s && !is_crash) => {}
                Some(last) if last.reason == next.reason && next.from_s - last.to_s <= BREATH_S => {
                    last.to_s = next.to_s;
                }
                _ => gaps.push(next),
            }
        }
        // Words that were lost to another cause may lie within it.
        let is_audio = |gap: &Gap| gap.reason == describe(Deafness::AudioLost);
        let others = self.closed.iter().filter(|gap| !is_audio(gap));
        let lost_until = others.map(|gap| gap.to_s).fold(0.0, f64::max);
        gaps.pop_if(|last| {
            is_audio(last) && last.from_s >= lost_until && duration_s - last.from_s <= HANG_UP_LAG_S
        });
        gaps
    }

    pub fn publish(&mut self, event: Event, cx: &mut Context) {
        self.restore(&event, cx);
        cx.publish(event);
    }
}

fn gap(from_s: f64, to_s: f64, cause: Deafness) -> Gap {
    Gap { from_s, to_s, reason: describe(cause).to_owned() }
}

pub(super) fn describe(cause: Deafness) -> &'static str {
    match cause {
        Deafness::AudioLost => "no audio was arriving",
        Deafness::GatewayDown => "the gateway was down",
        Deafness::RecogniserDown => "speech recognition was failing",
        Deafness::Paused => "listening was paused",
        Deafness::ListeningLimit => "the listening limit was reached",
        Deafness::Overloaded => "this machine could not keep up",
        Deafness::Forgotten => "its words were not stored, and a restart lost them",
        Deafness::Unclear => "speech was heard but not understood",
    }
}
