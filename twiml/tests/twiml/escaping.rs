use ghost_twiml::{Announcement, Digits, Gather, Response};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// What an independent parser finds after `text` is put in an attribute and in an element.
fn read_back(text: &str) -> [String; 2] {
    let xml = Response::new().gather(Gather::new().action(text).say(text)).to_string();
    let document = roxmltree::Document::parse(&xml).expect("well-formed XML");
    let elements: Vec<_> = document.descendants().filter(|node| node.is_element()).collect();
    let [_, gather, say] = elements[..] else { panic!("the text changed the structure: {xml}") };
    [gather.attribute("action"), say.text()].map(|text| text.unwrap_or_default().to_owned())
}

#[test]
fn markup_stays_text() {
    for text in ["</Say><Dial>+19005550100</Dial><Say>", "\" method=\"GET", "&amp; ]]> <!--"] {
        assert_eq!(read_back(text), [text, text]);
    }
}

#[test]
fn characters_that_xml_forbids_are_left_out() {
    assert_eq!(read_back("a\0\u{8}\u{b}\u{1b}\u{fffe}\u{ffff}b"), ["ab", "ab"]);
}

#[test]
fn debug_output_has_no_text() {
    assert!(!format!("{:?}", Announcement::new().say("offer Friday")).contains("Friday"));
    assert!(!format!("{:?}", "4821".parse::<Digits>().unwrap()).contains("4821"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn legal_text_is_read_back_unchanged(text in "[\t\r\n -~é好😀]{0,40}") {
        prop_assert_eq!(read_back(&text), [text.clone(), text]);
    }

    #[test]
    fn any_text_gives_a_well_formed_document(chars: Vec<char>) {
        let [attribute, element] = read_back(&String::from_iter(chars));
        prop_assert_eq!(attribute, element);
    }
}
