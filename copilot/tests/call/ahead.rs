//! What is done before it is wanted, so that hints and whispers come sooner.

use ghost_copilot::call::{Audience, Call, Prospect, Settings, WhisperMode};

use crate::stage::{Stage, opening};

const GOAL: &str = "book a table Friday 8pm, budget $80";

#[test]
fn the_cues_that_a_goal_makes_likely_are_known_while_the_phone_rings() {
    let ringing = |settings| Call::new(opening(GOAL, false), "", settings).unwrap().likely_cues();
    let cues = ringing(Settings::default());
    for line in ["We only have Saturday.", "The set menu is $95.", "It would have to be 10 pm."] {
        let mut stage = Stage::new(GOAL);
        let whisper = stage.they(2, line).heard_by(Audience::You)[0];
        assert!(cues.iter().any(|cue| whisper.ends_with(cue)), "{whisper} is not in {cues:?}");
    }
    assert_eq!(
        ringing(Settings { whisper: Some(WhisperMode::Off), ..Settings::default() }),
        [""; 0]
    );
}

#[test]
fn a_hint_that_waits_its_turn_has_its_cue_made_meanwhile() {
    let mut stage = Stage::new(GOAL);
    stage.they(2, "We only have Saturday.").they(1, "The set menu is $95.").wait(5);
    let (second, speech) = &stage.played[1];
    assert_eq!((*second, &stage.presynthesised[..]), (6, &[(3, speech.text().to_owned())][..]));
}

#[test]
fn only_a_sure_warning_is_worth_ending_a_turn_at_once() {
    let mut stage = Stage::new("book a table Friday 8pm, name Okafor");
    let mut guess = |text| stage.call.handle_guess(text, stage.now, stage.now);
    assert_eq!(guess("I'm sorry, we only have Saturday."), Prospect::SureWarning);
    assert_eq!(guess("What name is the booking under?"), Prospect::Hint);
    assert_eq!(guess("Let me have a look."), Prospect::Silence);
}
