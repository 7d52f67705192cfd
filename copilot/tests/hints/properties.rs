//! Promises that hold for any words at all.

use ghost_copilot::{Advice, Advisor, Closing, Facts, Goal, Speaker, Turn, Verdict, line};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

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

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_text_panics_and_every_hint_fits(goal in text(), note in text(), turns in turns(), dated in any::<bool>()) {
        let today = dated.then(|| jiff::civil::date(2026, 1, 31));
        let Ok(goal) = Goal::parse(&goal, today) else { return Ok(()) };
        let _ = (goal.understood(), goal.doubts());
        let mut advisor = Advisor::new(goal, Facts::parse(&note).unwrap_or_default());
        let _ = advisor.note(&note);
        for turn in turns {
            let text = turn.text.clone();
            let _ = (line::classify(&text), ghost_copilot::sounds_complete(&text), ghost_copilot::is_echo(&text, &note));
            let is_own = turn.speaker == Speaker::You;
            if let Verdict::Hint(advice) = advisor.hear(turn) {
                prop_assert!(!is_own);
                assert_fits(&advice);
            }
        }
        advisor.vet_model_line(&note, 0).iter().chain(&[advisor.advise_now(), advisor.recap()]).for_each(assert_fits);
        let _ = (advisor.model_prompt(), advisor.summary(Closing::default()));
    }

    #[test]
    fn a_corrected_call_equals_its_replay(turns in turns(), index in any::<prop::sample::Index>(), better in text()) {
        let hear = |turns: &[Turn]| {
            let goal = Goal::parse("table Friday 7pm for 2, max $100", None).unwrap();
            let mut advisor = Advisor::new(goal, Facts::default());
            turns.iter().for_each(|turn| drop(advisor.hear(turn.clone())));
            advisor
        };
        let mut corrected = hear(&turns);
        corrected.correct(index.index(turns.len()), better);
        let replayed = hear(corrected.turns());
        prop_assert_eq!(corrected.summary(Closing::default()), replayed.summary(Closing::default()));
        prop_assert_eq!(corrected.advise_now(), replayed.advise_now());
    }

    #[test]
    fn no_hint_or_sms_names_the_limit(turns in turns(), selling in any::<bool>()) {
        let goal = if selling { "sell the desk, at least $137" } else { "lower my bill, max $137, Zipnet offers $137" };
        let mut advisor = Advisor::new(Goal::parse(goal, None).unwrap(), Facts::default());
        for turn in turns {
            if let Verdict::Hint(advice) = advisor.hear(turn) {
                prop_assert!(!format!("{} {}", advice.text, advice.cue).contains("$137 "), "{advice:?}");
            }
        }
        prop_assert!(!advisor.summary(Closing::default()).follow_up_sms.unwrap_or_default().contains("$137"));
    }
}
