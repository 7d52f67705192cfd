use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use ghost_speech::models::Model;
use ghost_speech::{Parakeet, Prompt, Transcript, has_number};

use crate::hearing::{unsegmented, utterance};
use crate::sounds::*;

static PARAKEET: LazyLock<Parakeet> =
    LazyLock::new(|| Parakeet::load(&fetch(Model::Parakeet)).expect("the model loads"));

fn hear(samples: &[f32], prompt: &Prompt) -> Option<Transcript> {
    PARAKEET.transcribe(samples, prompt, &AtomicBool::new(false))
}

fn after(first_hearing: &str) -> Prompt {
    Prompt { first_hearing: first_hearing.into(), ..Prompt::default() }
}

/// In lower case and without punctuation.
fn words(heard: &Transcript) -> String {
    heard.text.to_lowercase().replace(|c: char| c.is_ascii_punctuation(), "")
}

#[test]
fn a_wrong_first_hearing_is_put_right() {
    let heard = hear(&utterance(&MAN, "The price is $80."), &after("The prize is $18.")).unwrap();
    let right = ["the price is 80", "the price is eighty dollars"];
    assert!(right.contains(&&*words(&heard)), "{heard:?}");
    assert_eq!(heard.doubtful, [""; 0]);
}

#[test]
fn context_is_not_repeated() {
    let (earlier, mut prompt) = ("The room is ready.", after("That is for one month."));
    prompt.context.remember(&utterance(&MAN, earlier), earlier);
    let heard = hear(&utterance(&MAN, "That is for one month."), &prompt).unwrap();
    assert_eq!(words(&heard), "that is for one month");
}

#[test]
fn a_name_keeps_its_spelling_only_if_the_first_hearing_had_it() {
    let line = utterance(&WOMAN, "Ask for Katherine Brown.");
    let spelling = |first_hearing| {
        let prompt = Prompt { vocabulary: vec!["Kathryn Brown".into()], ..after(first_hearing) };
        words(&hear(&line, &prompt).unwrap())
    };
    assert_eq!(spelling("Ask for Kathryn Brown."), "ask for kathryn brown");
    assert_ne!(spelling("Ask for Karen Brown."), "ask for kathryn brown");
}

#[test]
fn no_number_is_found_in_sounds_that_are_not_speech() {
    let sounds = [music(2.0), noise(-25.0, 1.5), tones(&[697.0, 1209.0], 0.3)].map(unsegmented);
    for sound in sounds.into_iter().chain([[f32::NAN, f32::MAX].repeat(2000)]) {
        let heard = hear(&sound, &Prompt::default());
        assert_eq!(heard.filter(|it| has_number(&it.text)), None);
    }
}

#[test]
fn broken_input_gives_no_words_and_a_cancelled_hearing_none() {
    for sound in [silence(1.0), vec![1; 9], vec![]] {
        assert_eq!(hear(&unsegmented(sound), &Prompt::default()), None);
    }
    assert_eq!(hear(&[f32::NAN, f32::INFINITY].repeat(2000), &Prompt::default()), None);
    let line = utterance(&MAN, "Good morning.");
    assert_eq!(PARAKEET.transcribe(&line, &Prompt::default(), &AtomicBool::new(true)), None);
}
