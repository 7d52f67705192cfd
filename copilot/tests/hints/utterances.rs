use ghost_copilot::line::{Sign, classify};
use ghost_copilot::{
    Speaker, contains_phrase, guess_speaker, is_echo, looks_foreign, says_the_same, sounds_complete,
};

#[test]
fn the_line_is_told_by_its_words() {
    let cases = [
        ("For appointments, press 2.", Some(Sign::Menu)),
        ("key in your customer number and then the hash key", Some(Sign::Menu)),
        ("You are fourth in the queue.", Some(Sign::Hold)),
        ("All of our advisers are busy right now.", Some(Sign::Hold)),
        ("We can't get to the phone, leave a message after the beep.", Some(Sign::Voicemail)),
        ("Can I pop you on hold for a minute?", Some(Sign::PuttingOnHold)),
        ("I'll put you through to billing.", Some(Sign::Transfer)),
        ("Billing, this is Maya, how can I help?", Some(Sign::Greeting)),
        ("Hi, Tom speaking, calls may be recorded.", Some(Sign::Greeting)),
        ("Would you like to leave a message for her?", Some(Sign::Conversation)),
        ("Okay, I can see the charge.", Some(Sign::Conversation)),
        ("Just press the reset button on the router.", None),
        ("Now enter your PIN, followed by the pound key.", Some(Sign::Menu)),
        ("For sales press 1, or to leave a voicemail press 2.", Some(Sign::Menu)),
        ("I am sorry, that entry was not recognised.", None),
        ("Thank you.", None),
        ("", None),
    ];
    for (text, sign) in cases {
        assert_eq!(classify(text), sign, "{text}");
    }
}

#[test]
fn only_a_finished_sentence_sounds_complete() {
    for text in [
        "We only have Saturday.",
        "that's eighty dollars a month",
        "The best I can do is $80.",
        "What name is it for?",
        "Yes, Friday is fine.",
        "Hello, how can I help?",
        "Thank you, goodbye.",
    ] {
        assert!(sounds_complete(text), "{text}");
    }
    for text in [
        "The best I can do is.",
        "It's eighty.",
        "four seven K",
        "half past",
        "we could, um",
        "Friday or",
        "Well,",
        "Yes.",
        "No.",
        "Okay.",
        "Hello.",
        "I am sorry.",
        "Good evening.",
        "Let me see.",
        "Friday is full. But, well.",
        "",
    ] {
        assert!(!sounds_complete(text), "{text}");
    }
}

#[test]
fn a_speaker_is_guessed_only_from_telling_words() {
    assert_eq!(guess_speaker("I'd like to move my appointment"), Some(Speaker::You));
    assert_eq!(guess_speaker("let me check your account"), Some(Speaker::Them));
    assert_eq!(guess_speaker("Friday at eight"), None);
}

#[test]
fn an_echo_is_the_cue_and_little_else() {
    assert!(is_echo("Ninety-five dollars is over budget.", "$95 is over budget"));
    assert!(is_echo("ask for nearest time", "Ask for the nearest time"));
    assert!(!is_echo("ninety five dollars is more than I can pay", "$95 is over budget"));
    assert!(!is_echo("Saturday", "Saturday, not Friday"));
    assert!(!is_echo("", ""));
}

#[test]
fn a_phrase_is_found_whatever_its_spelling() {
    assert!(contains_phrase("Hmm. Let me, um, THINK.", "let me think"));
    assert!(!contains_phrase("let me thinking", "let me think"));
    assert!(!contains_phrase("anything", ""));
}

#[test]
fn foreign_names_are_not_a_foreign_language() {
    assert!(looks_foreign("désolé, nous sommes complets ce soir"));
    assert!(looks_foreign("金曜日は満席です"));
    assert!(!looks_foreign("Good evening, La Casa de las Flores"));
}

#[test]
fn figures_are_the_same_however_they_are_spelt() {
    assert!(says_the_same("Hold them to $95", "Hold them to ninety-five dollars."));
    assert!(says_the_same("Ask for 8 pm", "ask for eight p.m."));
    assert!(!says_the_same("Hold them to $95", "Hold them to ninety dollars."));
    assert!(!says_the_same("Ask for Friday", "Sure! Ask for Friday."));
}
