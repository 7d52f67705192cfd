use std::sync::LazyLock;

use ghost_speech::{Activity, Distance, Profile, RoomVoices, Segmenter};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::sounds::*;

static HERS: LazyLock<Vec<i16>> = LazyLock::new(|| said(&WOMAN, "We are open all evening"));
static HIS: LazyLock<Vec<i16>> = LazyLock::new(|| said(&MAN, "Hello how may I help you"));

/// One letter for each activity: `[` started, `p`aused, `r`esumed, `]` ended, `x` discarded,
/// and `M` or `m` for music on or off.
fn shape(samples: &[i16]) -> String {
    let letter = |(_, activity)| match activity {
        Activity::Started { .. } => '[',
        Activity::Paused(_) => 'p',
        Activity::Resumed => 'r',
        Activity::Ended(_) => ']',
        Activity::Discarded => 'x',
        Activity::Music { playing: true } => 'M',
        Activity::Music { playing: false } => 'm',
    };
    activities(samples, Profile::Line).into_iter().map(letter).collect()
}

/// Without the pauses within a turn and the false starts.
fn outline(samples: &[i16]) -> String {
    shape(samples).replace(['p', 'r'], "").replace("[x", "")
}

#[test]
fn a_turn_is_offered_at_its_pause_and_ends_with_the_same_audio() {
    let all = activities(&[silence(1.0), drone(1.0), silence(1.0)].concat(), Profile::Line);
    let [
        (_, Activity::Started { at }),
        (paused_at, Activity::Paused(paused)),
        (ended_at, Activity::Ended(ended)),
    ] = &all[..]
    else {
        panic!("{all:?}");
    };
    assert!((at.as_secs_f32() - 1.0).abs() < 0.05, "{at:?}");
    assert!((ended.end.as_secs_f32() - 2.0).abs() < 0.05, "{ended:?}");
    assert!((2.1..2.17).contains(paused_at), "{paused_at}");
    assert!((2.4..2.5).contains(ended_at), "{ended_at}");
    assert!(paused.id == ended.id && paused.samples == ended.samples);
}

#[test]
fn a_short_gap_resumes_a_turn_and_a_long_one_ends_it() {
    let with_gap = |gap| shape(&[drone(0.6), silence(gap), drone(0.6), silence(1.0)].concat());
    assert_eq!(with_gap(0.05), "[p]");
    assert_eq!(with_gap(0.3), "[prp]");
    assert_eq!(with_gap(0.6), "[p][p]");
}

#[test]
fn a_word_too_slight_to_open_a_turn_is_kept_when_speech_follows() {
    let slight = [noise(-30.0, 0.1), drone(0.05), noise(-30.0, 0.05)].concat();
    let starts = |gap, rest| {
        let call = [silence(1.0), slight.clone(), silence(gap), rest, silence(1.0)].concat();
        let utterances = utterances(&call, Profile::Line);
        utterances
            .iter()
            .map(|it| (it.start.as_secs_f32() * 10.0).round() / 10.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(starts(0.5, drone(0.6)), [1.0]);
    assert_eq!(starts(1.0, drone(0.6)), [2.2]);
    assert_eq!(starts(0.5, Vec::new()), [0.0; 0]);
}

#[test]
fn a_turn_ends_early_only_in_the_pause_that_was_judged() {
    let mut segmenter = Segmenter::new(RATE, Profile::Line);
    let mut pause = || {
        segmenter.push(&[drone(0.6), silence(0.2)].concat());
        match std::iter::from_fn(|| segmenter.poll()).last() {
            Some(Activity::Paused(utterance)) => utterance.id,
            other => panic!("{other:?}"),
        }
    };
    let (stale, current) = (pause(), pause());
    segmenter.end_turn(stale);
    assert!(segmenter.poll().is_none() && segmenter.speech().len() > 24_000);
    segmenter.end_turn(current);
    assert!(matches!(segmenter.poll(), Some(Activity::Ended(ended)) if ended.id == current));
    assert!(segmenter.speech().is_empty());
}

#[test]
fn a_minute_without_a_breath_is_cut_with_nothing_lost() {
    let pieces = utterances(&drone(60.0), Profile::Line);
    assert!(pieces.iter().all(|piece| piece.samples.len() <= 15 * 16_000), "{pieces:?}");
    assert_eq!(pieces.iter().map(|piece| piece.samples.len()).sum::<usize>(), 60 * 16_000);
}

#[test]
fn the_sounds_of_a_phone_line_are_neither_speech_nor_music() {
    let hum: Vec<f32> = (1..12u8).map(|n| 60.0 * f32::from(n)).collect();
    let sounds = [
        ("ringback", [tones(&[440.0, 480.0], 2.0), silence(4.0)].concat().repeat(3)),
        ("busy", [tones(&[480.0, 620.0], 0.5), silence(0.5)].concat().repeat(6)),
        ("keypad", [tones(&[770.0, 1336.0], 0.15), silence(0.3)].concat().repeat(6)),
        ("hum", tones(&hum, 8.0)),
        ("hiss", [silence(1.0), noise(-25.0, 3.0)].concat()),
    ];
    for (name, sound) in sounds {
        assert_eq!(outline(&mixed(&sound, &noise(-60.0, seconds(&sound)))), "", "{name}");
    }
}

#[test]
fn music_is_reported_and_whoever_picks_up_is_heard_from_their_first_word() {
    let call = [music(8.0), HIS.clone(), silence(3.0)].concat();
    assert_eq!(outline(&call), "M[m]");
    let start = utterances(&call, Profile::Line)[0].start.as_secs_f32();
    assert!((7.5..8.1).contains(&start), "{start}");
}

#[test]
fn an_announcement_over_music_is_heard_and_the_music_goes_on() {
    let announcement = [silence(6.0), HERS.clone()].concat();
    assert_eq!(outline(&mixed(&quieter(&music(12.0), 6.0), &announcement)), "M[]");
}

#[test]
fn a_quiet_speaker_is_brought_to_the_level_of_a_loud_one() {
    let peak = |down| {
        let heard = utterances(&quieter(&HERS, down), Profile::Line);
        heard[0].samples.iter().fold(0.0, |peak, sample| sample.max(peak))
    };
    assert!((0.8..1.25).contains(&(peak(30.0) / peak(0.0))));
}

#[test]
fn a_room_hears_the_far_voice_and_learns_which_it_is() {
    let exchange = [HIS.clone(), silence(0.8), distant(&HERS), silence(0.8)].concat();
    let room = mixed(&exchange.repeat(3), &noise(-62.0, 3.0 * seconds(&exchange)));
    let mut voices = RoomVoices::default();
    let heard = utterances(&room, Profile::Room);
    let placed: Vec<_> = heard.iter().map(|utterance| voices.place(utterance.timbre)).collect();
    let (near, far) = (Some(Distance::Near), Some(Distance::Far));
    assert_eq!(placed, [None, far, near, far, near, far]);
}

#[test]
fn one_voice_alone_is_not_placed() {
    let lines = [0.0, 6.0, 2.0, 8.0].map(|down| [quieter(&HIS, down), silence(0.8)].concat());
    let (heard, mut voices) = (utterances(&lines.concat(), Profile::Room), RoomVoices::default());
    let placed: Vec<_> = heard.iter().map(|utterance| voices.place(utterance.timbre)).collect();
    assert_eq!(placed, [None; 4]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_sound_in_any_pieces_gives_whole_turns_in_order(
        parts in prop::collection::vec((0..5, 0.0f32..1.0), 1..12),
        piece in 1usize..3_000,
    ) {
        let sound = |&(kind, length): &(i32, f32)| match kind {
            0 => drone(16.0 * length.powi(4)),
            1 => music(5.0 * length),
            2 => noise(-10.0, length),
            _ => silence(length),
        };
        let samples: Vec<i16> = parts.iter().flat_map(sound).collect();
        let turns = shape(&samples).replace(['M', 'm'], "").replace("pr", "").replace("p]", "]");
        prop_assert_eq!(turns.replace("[]", "").replace("[x", ""), "");

        let mut segmenter = Segmenter::new(RATE, Profile::Line);
        samples.chunks(piece).for_each(|piece| segmenter.push(piece));
        segmenter.finish();
        let in_pieces: Vec<_> = std::iter::from_fn(|| segmenter.poll()).collect();
        let in_frames: Vec<_> = activities(&samples, Profile::Line).into_iter().map(|(_, a)| a).collect();
        prop_assert_eq!(format!("{in_pieces:?}"), format!("{in_frames:?}"));
    }
}
