//! A model's reading of a whole call.

use ghost_copilot::call::Input;
use ghost_copilot::model::{RereadError, Rereading};
use ghost_copilot::{Outcome, Reader, Summary};
use serde_json::{Value, json};

use super::stage::{Stage, settings};

/// It ends on Monday 8 March 2027.
fn ended() -> Stage {
    let mut stage = Stage::new("get the boiler looked at this week. ask about parking");
    stage.you("My boiler is making a noise.");
    stage.they(
        "Dana here. I could squeeze you in Thursday at eight, it's ninety five for the visit.",
    );
    stage.you("Needs must, I suppose.");
    stage.they("Lovely, job number K 4 7 1. I'll text you within two business days.").hang_up();
    stage
}

fn answer() -> Value {
    json!({
        "you_said": { "turn": 2, "quote": "needs must" },
        "they_said": { "turn": 3, "quote": "Lovely" },
        "outcome": "agreed",
        "sentence": "Dana will look at the boiler on Thursday.",
        "terms": {
            "amount": { "turn": 1, "quote": "ninety five", "value": "95" },
            "date": { "turn": 1, "quote": "Thursday", "value": "2027-03-11" },
            "time": { "turn": 1, "quote": "at eight", "value": "08:00" },
            "reference": { "turn": 3, "quote": "K 4 7 1", "value": "K471" },
            "contact": { "turn": 1, "quote": "Dana here", "value": "Dana" },
        },
        "agenda": [{ "kind": "ask", "item": "ask about parking", "status": "open", "said": null }],
        "figures": [{ "turn": 1, "quote": "ninety five", "amount": 95, "label": "visit", "status": "agreed" }],
        "commitments": [{ "turn": 3, "quote": "I'll text you within two business days", "who": "them", "text": "Send a text", "due": "2027-03-10" }],
    })
}

fn with(path: &str, value: Value) -> Summary {
    let mut answer = answer();
    *answer.pointer_mut(path).unwrap() = value;
    ended().answer(answer).summary()
}

#[test]
fn the_model_writes_the_summary_and_the_transcript_supplies_its_quotes() {
    let summary = ended().answer(answer()).summary();
    assert_eq!((summary.reader, summary.outcome), (Reader::Model, Outcome::Agreed));
    assert_eq!(
        json!(summary.terms),
        json!({ "amount": 95.0, "currency": null, "date": "2027-03-11", "time": "08:00", "party_size": null, "reference": "K471", "contact": "Dana" })
    );
    assert_eq!(summary.agreed, "Dana will look at the boiler on Thursday.");
    assert_eq!(summary.evidence["you_said"].quote, "Needs must, I suppose.");
    assert_eq!(json!(summary.commitments[0].due), "2027-03-10");
    assert_eq!(summary.open_questions, ["Never settled: ask about parking."]);
}

#[test]
fn no_value_or_name_is_kept_that_nobody_said() {
    let lies = [
        ("/terms/amount/value", json!("59"), "59"),
        ("/terms/date/value", json!("2027-03-12"), "03-12"),
        ("/terms/date/value", json!("2027-09-09"), "09-09"),
        ("/terms/time/value", json!("09:00"), "09:00"),
        ("/terms/reference/value", json!("K4719"), "K4719"),
        ("/terms/contact/value", json!("Gerald"), "Gerald"),
        ("/sentence", json!("Agreed, and pay $400 to Gerald."), "Gerald"),
        ("/figures/0/amount", json!(59), "59"),
        ("/figures/0/label", json!("see boiler.com"), ".com"),
        ("/commitments/0/due", json!("2027-04-30"), "04-30"),
        ("/commitments/0/quote", json!("I'll refund you"), "Send a text"),
        ("/agenda/0/item", json!("buy a warranty"), "warranty"),
    ];
    for (path, value, lie) in lies {
        let summary = with(path, value);
        assert_eq!(summary.reader, Reader::Model);
        assert!(!json!(summary).to_string().contains(lie), "{path}: {summary:?}");
    }
}

#[test]
fn a_deal_needs_a_true_quote_from_each_person() {
    let mut stage = Stage::new("get the boiler looked at this week");
    stage.you("Can you come this week?").they("I'm afraid we can't do this week.");
    stage.you("No thanks, I'll try elsewhere.").hang_up();
    let rereading = Rereading::of(&stage.wait(30_000).log, settings()).unwrap();
    let quotes = [
        (json!({ "turn": 2, "quote": "yes please" }), json!({ "turn": 1, "quote": "this week" })),
        (json!({ "turn": 0, "quote": "this week" }), json!({ "turn": 0, "quote": "you come" })),
        (json!({ "turn": 2, "quote": "thanks" }), json!({ "turn": 1, "quote": "do this week" })),
        (json!({ "turn": 0, "quote": "this week" }), json!(null)),
    ];
    for (yours, theirs) in quotes {
        let item = json!({ "kind": "get", "item": "get the boiler looked at", "status": "open" });
        let answer = json!({
            "you_said": yours, "they_said": theirs, "outcome": "agreed", "sentence": "All booked.",
            "terms": {}, "agenda": [item], "figures": [], "commitments": [],
        });
        let summary = rereading.summary(&answer.to_string()).unwrap();
        assert_ne!(summary.outcome, Outcome::Agreed, "{answer}");
        assert_eq!((summary.agreed.contains("booked"), summary.follow_up_sms), (false, None));
    }
}

#[test]
fn the_embedded_summary_stands_if_the_model_is_late_wrong_or_stopped() {
    let mut late = ended();
    assert_eq!(late.wait(19_000).view().summary, None);
    let embedded = late.wait(3000).answer(answer()).summary();
    assert_eq!(embedded.reader, Reader::Embedded);

    let misnumbered = answer().to_string().replace(r#""turn":1"#, r#""turn":0"#);
    assert_eq!(ended().answer(json!(misnumbered)).summary(), embedded);
    assert_eq!(ended().answer(json!("All agreed!")).summary(), embedded);
    assert_eq!(ended().reply(Err("it is down".into())).summary(), embedded);
    assert_eq!(ended().tell(Input::Shutdown).summary(), embedded);
    assert_eq!(ended().crash().summary().reader, Reader::Embedded);
}

#[test]
fn a_scam_is_never_put_to_the_model() {
    let mut stage = Stage::new("listen");
    stage.they("Please read me the six digit code that we just texted to your phone.").hang_up();
    assert!(stage.summary().cautions[0].contains("scam"));
    assert_eq!(Rereading::of(&stage.log, settings()).err(), Some(RereadError::Scam));
}

#[test]
fn a_call_in_german_is_summarised_from_its_numerals() {
    let mut stage = Stage::new("einen Termin für die Inspektion und nach dem Preis fragen");
    stage.they("Wir haben am 17. März um 14:30 Uhr einen Termin, und das kostet 1.249,90 Euro.");
    stage.you("Ja, das ist gut, ich nehme den Termin.").they("Gut, das ist für Sie gebucht.");
    let term = |quote, value| json!({ "turn": 0, "quote": quote, "value": value });
    let sentence = "Die Inspektion ist am 17. März gebucht.";
    let summary = stage.hang_up().answer(json!({
        "you_said": { "turn": 1, "quote": "ich nehme" }, "they_said": { "turn": 2, "quote": "gebucht" },
        "outcome": "agreed", "sentence": sentence,
        "terms": {
            "amount": term("1.249,90 Euro", "1249.90"),
            "date": term("17. März", "2027-03-17"),
            "time": term("14:30 Uhr", "14:30"),
        },
        "agenda": [], "figures": [], "commitments": [],
    })).summary();
    let terms = &summary.terms;
    assert_eq!((summary.outcome, summary.agreed.as_str()), (Outcome::Agreed, sentence));
    assert_eq!(
        json!([terms.amount, terms.date, terms.time]),
        json!([1249.9, "2027-03-17", "14:30"])
    );
}
