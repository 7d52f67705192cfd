//! Promises that hold for any words at all.

use ghost_copilot::{
    Advice, Advisor, Closing, Facts, Goal, Speaker, Turn, Verdict, is_echo, line, sounds_complete,
};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// Words that reach the readers of numbers, dates and cues, which random letters never would.
const WORDS: &str = "i can do can't not no only sorry the a on at to from for of or and is it \
    yes deal booked confirm reference number account name DOB must have max at least budget sell \
    buy refund table move back until next week month Friday tomorrow March may 31st 2/30 0 1 7 12 \
    30 99 150 2026 999999999 7:30 25:99 9.30 9999-12-31 one twenty hundred million k point half \
    past quarter double oh pm between morning night $ £ dollars % / - , . ? : ' @ é İ press off \
    fee contract people this Dana Dr. speaking under with a@b.c card 4410 K";

fn text() -> impl Strategy<Value = String> {
    let words = prop::sample::select(WORDS.split_whitespace().collect::<Vec<_>>());
    let words = prop::collection::vec((words, prop::bool::weighted(0.9)), 0..14);
    let join = |words: Vec<(&str, bool)>| {
        words.into_iter().flat_map(|(word, spaced)| [word, if spaced { " " } else { "" }]).collect()
    };
    prop_oneof![9 => words.prop_map(join), 1 => any::<String>()]
}

fn turns() -> impl Strategy<Value = Vec<Turn>> {
    let speaker =
        prop::sample::select(vec![Speaker::You, Speaker::Them, Speaker::Them, Speaker::Call]);
    prop::collection::vec(
        (speaker, text()).prop_map(|(speaker, text)| Turn { speaker, text, t: 0.0 }),
        1..18,
    )
}

fn assert_fits(advice: &Advice) {
    assert!((1..=100).contains(&advice.text.chars().count()), "{advice:?}");
    assert!((1..=6).contains(&advice.cue.split_whitespace().count()), "{advice:?}");
    assert!(!advice.text.contains(char::is_control), "{advice:?}");
}

fn for_all<S: Strategy>(inputs: S, property: impl Fn(S::Value)) {
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        cases: 128,
        ..ProptestConfig::default()
    };
    let holds = |input| {
        property(input);
        Ok(())
    };
    if let Err(failure) = TestRunner::new(config).run(&inputs, holds) {
        panic!("{failure}");
    }
}

fn advisor(goal: &str) -> Advisor {
    Advisor::new(Goal::parse(goal, None).expect("a goal"), Facts::default())
}

#[test]
fn no_text_panics_and_every_hint_fits() {
    for_all((text(), text(), turns(), any::<bool>()), |(goal, note, turns, dated)| {
        let Ok(goal) = Goal::parse(&goal, dated.then(|| jiff::civil::date(2026, 1, 31))) else {
            return;
        };
        let _ = (goal.understood(), goal.doubts());
        let mut advisor = Advisor::new(goal, Facts::parse(&note).unwrap_or_default());
        let _ = advisor.note(&note);
        for turn in turns {
            let _ = (
                line::classify(&turn.text),
                sounds_complete(&turn.text),
                is_echo(&turn.text, &note),
            );
            let speaker = turn.speaker;
            if let Verdict::Hint(advice) = advisor.hear(turn) {
                assert_ne!(speaker, Speaker::You);
                assert_fits(&advice);
            }
        }
        advisor
            .vet_model_line(&note, 0)
            .iter()
            .chain(&[advisor.advise_now(), advisor.recap()])
            .for_each(assert_fits);
        let _ = (advisor.model_prompt(), advisor.summary(Closing::default()));
    });
}

#[test]
fn a_corrected_call_equals_its_replay() {
    for_all((turns(), any::<prop::sample::Index>(), text()), |(turns, index, better)| {
        let hear = |turns: &[Turn]| {
            let mut advisor = advisor("table Friday 7pm for 2, max $100");
            turns.iter().for_each(|turn| drop(advisor.hear(turn.clone())));
            advisor
        };
        let mut corrected = hear(&turns);
        // By way of no words, since two hearings that disagree leave a doubt.
        corrected.correct(index.index(turns.len()), String::new());
        corrected.correct(index.index(turns.len()), better);
        let replayed = hear(corrected.turns());
        assert_eq!(corrected.summary(Closing::default()), replayed.summary(Closing::default()));
        assert_eq!(corrected.advise_now(), replayed.advise_now());
    });
}

#[test]
fn no_hint_or_sms_names_the_limit() {
    let goals = vec!["sell the desk, at least $137", "lower my bill, max $137, Zipnet offers $137"];
    for_all((prop::sample::select(goals), turns()), |(goal, turns)| {
        let mut advisor = advisor(goal);
        for turn in turns {
            advisor.hear(turn);
            let advice = advisor.advise_now();
            assert!(!format!("{} {} ", advice.text, advice.cue).contains("$137 "), "{advice:?}");
        }
        let sms = advisor.summary(Closing::default()).follow_up_sms.unwrap_or_default();
        assert!(!sms.contains("$137"));
    });
}
