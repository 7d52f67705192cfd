use std::sync::LazyLock;

use ghost_speech::{Activity, Audio, EchoCanceller, Profile, Segmenter, mulaw};

use crate::sounds::*;

const FRAME: usize = 160;

static THEIRS: LazyLock<Vec<i16>> = LazyLock::new(|| {
    let line =
        "Thank you for waiting. We could do the corner room on Friday, and that's fine with us.";
    [silence(0.3), said(&WOMAN, line), silence(1.0)].concat()
});
static YOURS: LazyLock<Vec<i16>> = LazyLock::new(|| said(&MAN, "No, that is too much."));

/// Muffled, with two reflections, and over the line's own noise.
fn echo(source: &[i16], decibels: f32, delay: f32) -> Vec<i16> {
    let tap =
        |down: f32, late: f32| [silence(delay + late), quieter(source, decibels + down)].concat();
    let taps = [tap(3.0, 0.0), tap(9.0, 0.000_2), tap(14.0, 0.013), tap(22.0, 0.047)];
    let sum = taps.iter().fold(noise(-70.0, seconds(source)), |sum, tap| mixed(&sum, tap));
    let mut samples = Vec::new();
    mulaw::decode(&mulaw::encode(&sum[..source.len()]), &mut samples);
    samples
}

/// The far channel's frames come up to 40 ms early or late.
fn cleaned(near: &[i16], far: &[i16]) -> Vec<i16> {
    let (mut canceller, mut near, mut sent) = (EchoCanceller::new(RATE), near.to_vec(), 0);
    for ((number, frame), jitter) in
        near.chunks_mut(FRAME).enumerate().zip([2, 0, 4, 1, 3, 0, 0].iter().cycle())
    {
        let due = ((number + jitter).saturating_sub(1) * FRAME).clamp(sent, far.len());
        canceller.push_far(&far[sent..due]);
        sent = due;
        canceller.process_near(frame);
    }
    near
}

/// Decibels by which `error` is below `signal`.
fn below(signal: &[i16], error: impl IntoIterator<Item = f32>) -> f32 {
    let signal: f32 = signal.iter().map(|&sample| f32::from(sample).powi(2)).sum();
    10.0 * (signal / error.into_iter().map(|error| error * error).sum::<f32>()).log10()
}

fn seconds_of_speech(samples: &[i16]) -> f32 {
    utterances(samples, Profile::Line).iter().map(|it| (it.end - it.start).as_secs_f32()).sum()
}

#[test]
fn an_echo_is_not_taken_for_speech_at_any_level_or_delay() {
    for (decibels, delay) in [(15.0, 0.22), (6.0, 0.06), (24.0, 0.41), (10.0, 0.68)] {
        let near = echo(&THEIRS, decibels, delay);
        let (before, after) =
            (seconds_of_speech(&near), seconds_of_speech(&cleaned(&near, &THEIRS)));
        assert!(
            before > 3.0 && after < 0.25,
            "{decibels} dB, {delay} s: {before} s became {after} s"
        );
    }
}

#[test]
fn an_onset_can_be_discarded_but_not_speech_that_is_under_way() {
    let is_heard = |samples: usize, discard: bool| {
        let mut segmenter = Segmenter::new(RATE, Profile::Line);
        segmenter.push(&[&silence(0.3), &YOURS[..samples]].concat());
        if discard {
            segmenter.discard_onset();
        }
        segmenter.push(&silence(1.0));
        std::iter::from_fn(|| segmenter.poll()).any(|it| matches!(it, Activity::Ended(_)))
    };
    assert!(is_heard(2_000, false) && !is_heard(2_000, true));
    assert!(is_heard(YOURS.len(), true));
}

#[test]
fn double_talk_is_kept_and_freed_of_the_echo() {
    let (start, yours) = (3 * RATE as usize, quieter(&YOURS, 6.0));
    let near = mixed(&echo(&THEIRS, 10.0, 0.22), &[vec![0; start], yours.clone()].concat());
    let clarity = |heard: &[i16]| {
        below(&yours, heard[start..].iter().zip(&yours).map(|(&a, &b)| f32::from(a) - f32::from(b)))
    };
    let (before, after) = (clarity(&near), clarity(&cleaned(&near, &THEIRS)));
    assert!(before < 10.0 && after > 18.0, "{before} dB became {after} dB");
}

#[test]
fn a_channel_without_echo_is_not_touched() {
    let (yours, ring) = (YOURS.repeat(4), tones(&[440.0, 480.0], 4.0));
    let same_voice =
        said(&WOMAN, "Could we have the other room on Saturday, if that's fine with you?");
    let pairs = [
        (quieter(&yours, 12.0), THEIRS.clone()),
        (quieter(&same_voice, 12.0), THEIRS.clone()),
        (quieter(&yours, 12.0), music(6.0)),
        (noise(-40.0, 6.0), THEIRS.clone()),
        ([silence(1.5), quieter(&ring[..16_000], 12.0)].concat(), ring),
        // The original, whose echo is in the other channel.
        (THEIRS.clone(), echo(&THEIRS, 15.0, 0.0)),
        (THEIRS.clone(), THEIRS.clone()),
        (yours, Vec::new()),
    ];
    for (number, (near, far)) in pairs.iter().enumerate() {
        assert!(cleaned(near, far) == *near, "pair {number}");
    }
}

#[test]
fn an_echo_is_followed_when_its_delay_changes() {
    let near = [0.22, 0.2, 0.5].map(|delay| echo(&THEIRS, 15.0, delay)).concat();
    let left = seconds_of_speech(&cleaned(&near, &THEIRS.repeat(3)));
    assert!(left < 0.5, "{left} s");
}

#[test]
fn the_channel_is_let_go_when_the_echo_or_the_far_stream_stops() {
    let yours = quieter(&YOURS.repeat(2), 20.0);
    let quiet = noise(-70.0, seconds(&THEIRS));
    let near = [echo(&THEIRS, 6.0, 0.22), quiet, yours.clone()].concat();
    assert!(cleaned(&near, &THEIRS.repeat(3)).ends_with(&yours));

    let stall = 3 * RATE as usize;
    let near = [&echo(&THEIRS, 6.0, 0.22)[..stall], &silence(0.5), &yours].concat();
    assert!(cleaned(&near, &THEIRS[..stall]).ends_with(&yours));
}

#[test]
fn a_recording_is_cleaned_at_16_khz_in_pieces_of_any_size() {
    let wide = |samples| Audio { rate: RATE, samples }.resampled(16_000).samples;
    let (far, heard) = (wide(THEIRS.clone()), wide(echo(&THEIRS, 15.0, 0.22)));
    for size in [77, 1_152] {
        let (mut canceller, mut near) = (EchoCanceller::new(16_000), heard.clone());
        for (far, near) in far.chunks(size).zip(near.chunks_mut(size)) {
            canceller.push_far(far);
            canceller.process_near(near);
        }
        let removed = below(&heard[16_000..], near[16_000..].iter().map(|&sample| sample.into()));
        assert!(canceller.has_echo() && removed > 25.0, "{removed} dB in pieces of {size}");
    }
}
