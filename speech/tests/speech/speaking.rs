use ghost_speech::SpeakError;

use crate::sounds::{RATE, WOMAN};

#[test]
fn speech_is_at_line_level_without_silence_and_the_same_each_time() {
    let audio = WOMAN.speak("Too high → offer $60").unwrap();
    assert_eq!((audio.rate, &audio), (RATE, &WOMAN.speak("Too high → offer $60").unwrap()));

    let power = audio.samples.iter().map(|&sample| (f32::from(sample) / 32768.0).powi(2));
    let level = 10.0 * (power.sum::<f32>() / audio.samples.len() as f32).log10();
    assert!((-24.0..-19.0).contains(&level), "{level}");
    let is_audible = |samples: &[i16]| samples.iter().any(|sample| sample.abs() > 100);
    assert!(audio.samples.windows(RATE as usize / 4).all(is_audible));
}

#[test]
fn text_that_cannot_be_said_is_refused() {
    for text in ["", " … ", "🙂", "你好"] {
        assert!(matches!(WOMAN.speak(text), Err(SpeakError::NothingToSay)), "{text}");
    }
    assert!(matches!(WOMAN.speak(&"la ".repeat(1_000)), Err(SpeakError::TooLong)));
}
