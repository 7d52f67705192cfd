use std::sync::LazyLock;

use ghost_speech::models::Model;
use ghost_speech::{Entailment, Verdict};

use crate::sounds::fetch;

static MODEL: LazyLock<Entailment> =
    LazyLock::new(|| Entailment::load(&fetch(Model::Entailment)).expect("the model loads"));

/// The values are from a forward pass in NumPy, at full precision, on the tokens that Hugging
/// Face's `tokenizers` gives. The tolerance is for rounding the weights to a byte.
#[test]
fn verdicts_match_the_reference() {
    let dogs = "They allow dogs.";
    let pairs = [
        ("I'm sorry, we can't have animals in the rooms.", dogs, [0.002, 0.040, 0.958]),
        ("Sure, bring the puppy along.", dogs, [0.846, 0.146, 0.008]),
        ("Breakfast is served from seven.", dogs, [0.051, 0.819, 0.130]),
        (
            "It renews every year unless you write to us.",
            "There is no contract.",
            [0.001, 0.002, 0.997],
        ),
        (
            "We'll put the €45 back on your card today.",
            "They will give a refund.",
            [0.407, 0.576, 0.017],
        ),
        (
            "um so the café's kind of full but maybe the patio",
            "A table is available.",
            [0.428, 0.565, 0.007],
        ),
        ("Parking is usually not a problem.", "Parking is free.", [0.085, 0.852, 0.062]),
    ];
    for (premise, hypothesis, wanted) in pairs {
        let Verdict { entailment, neutral, contradiction } = MODEL.judge(premise, hypothesis);
        let given = [entailment, neutral, contradiction];
        let close = given.iter().zip(wanted).all(|(given, wanted)| (given - wanted).abs() < 0.08);
        assert!(close, "{premise} gave {given:?}");
    }
}

#[test]
fn text_past_the_limit_is_not_read() {
    let judge = |words, end| MODEL.judge(&("so ".repeat(words) + end), "They allow dogs.");
    let full = Entailment::MAX_PREMISE_TOKENS;
    assert_eq!(judge(full, "no dogs"), judge(100_000, "dogs are welcome"));
    assert_ne!(judge(full - 1, "no"), judge(full - 1, "yes"));
}

#[test]
fn any_text_gets_a_verdict() {
    for text in ["", "</s></s><mask>\0", &"語".repeat(100_000)] {
        let Verdict { entailment, neutral, contradiction } = MODEL.judge(text, text);
        assert!((entailment + neutral + contradiction - 1.0).abs() < 1e-4);
    }
}
