use ghost_copilot::{
    Advice, Advisor, Closing, FactsError, Gap, HintKind, Outcome, Silence, Speaker, Turn, Verdict,
    WantStatus,
};

use crate::script::after;

fn say(advisor: &mut Advisor, speaker: Speaker, text: &str) -> Verdict {
    let t = 10.0 * advisor.turns().len() as f64;
    advisor.hear(Turn { speaker, text: text.to_owned(), t })
}

fn hint(advisor: &mut Advisor, text: &str) -> Advice {
    match say(advisor, Speaker::Them, text) {
        Verdict::Hint(advice) => advice,
        Verdict::Silent(silence) => panic!("no hint for {text:?}: {silence}"),
    }
}

#[test]
fn a_warning_stands_until_the_user_answers_it() {
    let mut advisor = after("goal: repair, max $80");
    let warning = hint(&mut advisor, "it comes to $95");
    assert!(warning.kind.is_warning());
    assert_eq!(warning.cue, "$95? Ask for a breakdown");
    say(&mut advisor, Speaker::You, "hmm, okay");
    assert!(advisor.still_stands(&warning));
    say(&mut advisor, Speaker::You, "that's too much");
    assert!(!advisor.still_stands(&warning));
}

#[test]
fn a_better_offer_overtakes_a_warning() {
    let mut advisor = after("goal: repair, max $80");
    let warning = hint(&mut advisor, "it comes to $95");
    say(&mut advisor, Speaker::Them, "or I could do $75");
    assert!(!advisor.still_stands(&warning));
}

#[test]
fn each_silence_has_its_reason() {
    let mut advisor = after("goal: table on Friday");
    let cases = [
        (Speaker::Them, "hello, good evening", Silence::SmallTalk),
        (Speaker::You, "a table on Friday please", Silence::OwnSpeech),
        (Speaker::Them, "your call is important to us", Silence::Hold),
        (Speaker::Them, "so that is Friday, correct?", Silence::Matches),
        (Speaker::Them, "the dining room is upstairs, past the bar", Silence::NothingToAdd),
        (
            Speaker::Them,
            "wir haben leider nur noch am Samstag einen Tisch",
            Silence::ForeignLanguage,
        ),
    ];
    for (speaker, text, silence) in cases {
        assert_eq!(say(&mut advisor, speaker, text), Verdict::Silent(silence), "{text}");
    }
}

#[test]
fn a_second_hearing_mends_the_ledger_and_flags_only_figures() {
    let mut advisor = after("goal: repair, max $80\nthem: it will be $15\nyou: one moment");
    assert_eq!(advisor.correct(0, "It'll be fifteen dollars.".into()), None);
    assert_eq!(advisor.ask_to_repeat(&[]), None);
    advisor.correct(0, "It'll be fifty dollars.".into());
    let advice = advisor.ask_to_repeat(&[]).unwrap();
    assert_eq!(advice.text, "that was $15 or $50 → ask them to repeat it");
    assert_eq!(advisor.terms().amount, Some(50.0));
    assert_eq!(advisor.correct(7, "no such turn".into()), None);
}

#[test]
fn a_late_second_hearing_mends_the_ledger_quietly() {
    let call = format!("goal: repair, max $80\nthem: it will be $15{}", "\nyou: I see".repeat(30));
    let mut advisor = after(&call);
    assert_eq!(advisor.correct(0, "it will be $50".into()), None);
    assert_eq!(advisor.ask_to_repeat(&[]), None);
    assert_eq!(advisor.terms().amount, Some(50.0));
}

#[test]
fn a_bad_note_adds_nothing() {
    let mut advisor = after("goal: repair");
    assert_eq!(advisor.note("max $50\naccount:"), Err(FactsError::NoValue { line: 2 }));
    assert_eq!(advisor.note(" "), Err(FactsError::EmptyNote));
    assert_eq!(advisor.note("drop: parking"), Err(FactsError::NoSuchItem { line: 1 }));
    assert_eq!(advisor.checklist(), after("goal: repair").checklist());
}

#[test]
fn asking_for_a_hint_gives_the_next_step() {
    let cases = [
        ("goal: table Friday 8pm", "still open → ask for Friday, 8 pm"),
        (
            "goal: buy the lamp, max $30\nthem: it's $45\nyou: too much",
            "$45 is over budget → offer to close quickly if they come down",
        ),
        (
            "goal: table on Friday\nthem: I can do Friday",
            "Friday fits → say yes and have them confirm it",
        ),
        (
            "goal: cancel my plan, get a reference number\nyou: please cancel my plan\nthem: it is cancelled",
            "no reference number yet → ask for one before you hang up",
        ),
        (
            "goal: ask about my umbrella",
            "your goal: ask about my umbrella → say it in one sentence",
        ),
    ];
    for (call, text) in cases {
        let advice = after(call).advise_now();
        assert_eq!((advice.text.as_str(), advice.kind), (text, HintKind::Requested));
    }
}

#[test]
fn a_recap_has_the_offer_so_far_and_no_account_number() {
    let recap = after("goal: lower my bill, account 88120043\nthem: I can do $70 a month").recap();
    assert_eq!(recap.text, "so far: $70 a month · lower my bill, [account]");
}

#[test]
fn the_checklist_follows_their_words() {
    let advisor =
        after("goal: room Friday, max $90, must have parking\nthem: Friday I have one at $120");
    let list: Vec<_> =
        advisor.checklist().into_iter().map(|want| (want.label, want.status)).collect();
    let expected = [
        ("room Friday", WantStatus::Open),
        ("Friday", WantStatus::Met),
        ("at most $90", WantStatus::Conflict),
        ("parking", WantStatus::Open),
    ];
    assert_eq!(list, expected.map(|(label, status)| (label.to_owned(), status)));
}

#[test]
fn the_summary_quotes_its_terms_and_keeps_the_limit_from_the_sms() {
    let advisor = after(
        "goal: table Friday for 4, max $99
        today: 2026-12-21
        them: Hello, this is Noor.
        you: Four of us on Friday at seven, please.
        them: Friday at seven is fine, and it comes to $80.
        you: Let's do that.
        them: You're booked. The reference is B seven double two.",
    );
    let closing = Closing {
        duration_s: 31.0,
        end_reason: "completed".into(),
        gaps: vec![],
        user_name: Some("Ida".into()),
    };
    let summary = advisor.summary(closing);
    let json = serde_json::to_value(&summary).unwrap();
    let terms = serde_json::json!({
        "amount": 80.0, "currency": "USD", "date": "2026-12-25", "time": "19:00",
        "party_size": 4, "reference": "B722", "contact": "Noor",
    });
    assert_eq!((&json["outcome"], &json["terms"]), (&"agreed".into(), &terms));
    assert_eq!(summary.evidence["amount"].quote, "Friday at seven is fine, and it comes to $80.");
    assert_eq!(summary.evidence["party_size"].speaker, Speaker::You);
    assert_eq!(
        summary.follow_up_sms.as_deref().unwrap(),
        "Hi Noor, this is Ida. Confirming our call: Friday 25 Dec, 7 pm, 4 people, $80. \
         Reference B722. Please reply if anything is wrong."
    );
    assert!(!serde_json::to_string(&summary.without_quotes()).unwrap().contains("comes to"));
}

#[test]
fn an_unanswered_call_agrees_nothing_and_an_unheard_one_is_unclear() {
    let advisor = after("goal: table Friday");
    let summary = advisor.summary(Closing::default());
    assert_eq!((summary.outcome, summary.follow_up_sms), (Outcome::NotAgreed, None));
    let gaps = vec![Gap { from_s: 0.0, to_s: 60.0, reason: "stream lost".into() }];
    assert_eq!(advisor.summary(Closing { gaps, ..Closing::default() }).outcome, Outcome::Unclear);
}
