use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use ghost_speech::models::Model;
use ghost_speech::{Audio, Profile, Prompt, Recogniser, Synthesiser, has_number, on_one_thread};

use crate::sounds::*;

static WHISPER: LazyLock<Recogniser> =
    LazyLock::new(|| Recogniser::load(&fetch(Model::WhisperBase)).expect("the model loads"));

pub fn utterance(voice: &Synthesiser, text: &str) -> Arc<[f32]> {
    let call = [silence(0.3), said(voice, text), silence(0.6)].concat();
    let [utterance] = &utterances(&call, Profile::Line)[..] else { panic!("{text} was split") };
    Arc::clone(&utterance.samples)
}

pub fn unsegmented(samples: Vec<i16>) -> Vec<f32> {
    let audio = Audio { rate: RATE, samples }.resampled(16_000);
    audio.samples.iter().map(|&sample| f32::from(sample) / 32768.0).collect()
}

fn in_noise(voice: &Synthesiser, text: &str, level: f32) -> Vec<f32> {
    let speech = said(voice, text);
    unsegmented(mixed(&speech, &noise(level, seconds(&speech))))
}

/// In lower case and without punctuation.
fn words(samples: &[f32], prompt: &Prompt) -> Option<String> {
    let transcript = WHISPER.transcribe(samples, prompt, &AtomicBool::new(false))?;
    assert_eq!(transcript.language, None);
    Some(transcript.text.to_lowercase().replace(|c: char| c.is_ascii_punctuation(), ""))
}

#[test]
fn days_times_and_prices_survive_the_line_in_both_voices() {
    let lines = [
        ("Could you do Friday at 7:30?", ["friday", "730"]),
        ("We only have Saturday, or Sunday.", ["saturday", "sunday"]),
        ("It was $80, and now it is $65.", ["80", "65"]),
    ];
    for voice in [&WOMAN, &MAN] {
        for (line, terms) in lines {
            let heard = words(&utterance(voice, line), &Prompt::default()).unwrap();
            assert!(terms.iter().all(|term| heard.contains(term)), "{line} gave {heard}");
        }
    }
}

#[test]
fn a_figure_is_in_doubt_in_noise_and_not_on_a_clear_line() {
    let doubts = |samples: &[f32]| {
        let heard = WHISPER.transcribe(samples, &Prompt::default(), &AtomicBool::new(false));
        heard.unwrap().doubtful.into_iter().filter(|word| has_number(word)).count()
    };
    let line = "Your reference is 5 9 3 6 2 5.";
    assert_eq!(doubts(&utterance(&WOMAN, line)), 0);
    assert_ne!(doubts(&in_noise(&WOMAN, line, -22.0)), 0);
}

#[test]
fn context_is_listened_to_and_not_repeated() {
    let mut prompt = Prompt::default();
    let earlier = "The price is $80.";
    prompt.context.remember(&utterance(&MAN, earlier), earlier);
    let heard = words(&utterance(&MAN, "That is for one month."), &prompt);
    assert_eq!(heard.unwrap(), "that is for one month");
}

#[test]
fn a_name_from_the_vocabulary_is_spelled_that_way() {
    let line = utterance(&WOMAN, "Ask for Mr Kowalczyk.");
    let prompt = Prompt { vocabulary: vec!["Anna Kowalczyk".into()], ..Prompt::default() };
    assert_eq!(words(&line, &prompt).unwrap(), "ask for mr kowalczyk");
    assert_ne!(words(&line, &Prompt::default()).unwrap(), "ask for mr kowalczyk");
}

#[test]
fn noise_gives_no_words_whatever_was_hoped_for() {
    let mut prompt =
        Prompt { vocabulary: vec!["Okonkwo".into(), "$60".into()], ..Prompt::default() };
    prompt.context.remember(&utterance(&MAN, "Please hold."), "Please hold.");
    for sound in [noise(-25.0, 1.5), music(2.0), tones(&[697.0, 1209.0], 0.3), silence(1.0), vec![]]
    {
        assert_eq!(words(&unsegmented(sound), &prompt), None);
    }
    assert_eq!(words(&[f32::NAN, f32::INFINITY, f32::MAX], &prompt), None);
}

#[test]
fn one_thread_hears_the_same_and_a_cancelled_hearing_nothing() {
    let line = utterance(&MAN, "Good morning.");
    let hear = |cancel| WHISPER.transcribe(&line, &Prompt::default(), &AtomicBool::new(cancel));
    assert_eq!(on_one_thread(|| hear(false)).unwrap().text, hear(false).unwrap().text);
    assert_eq!(hear(true), None);
}

#[test]
fn a_damaged_model_is_named_with_the_fix() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model.safetensors"), "<html>Sign in to the Wi-Fi").unwrap();
    let error = Recogniser::load(folder.path()).err().unwrap().to_string();
    assert!(error.contains("model.safetensors") && error.contains("delete it"), "{error}");
}
