use ghost_policy::{Class, Number, Region};
use proptest::prelude::*;

use crate::{region, seeded};

#[track_caller]
fn check_read(code: &str, e164: &str, spellings: &[&str]) {
    for typed in spellings {
        let number = Number::parse(typed, region(code));
        assert_eq!(number.as_ref().map(Number::e164), Ok(e164), "{typed}");
    }
}

#[track_caller]
fn check_barred(class: Class, code: &str, spellings: &[&str]) {
    for typed in spellings {
        let verdict = Number::parse(typed, region(code)).map_err(|barred| barred.class());
        assert_eq!(verdict, Err(class), "{typed}");
    }
}

#[test]
fn numbers_are_read_as_people_type_and_paste_them() {
    let anywhere = [
        "+1 (202) 555-0102",
        "(+1) 202.555.0102",
        "\u{feff} +1 202 555 0102\r\n",
        "\u{202d}+1\u{a0}202\u{2011}555\u{2013}0102\u{202c}",
        "＋１ ２０２ ５５５ ０１０２",
        "+١ ٢٠٢ ٥٥٥ ٠١٠٢",
        "+१ २०२ ५५५ ०१०२",
        "<TEL:%2B1-202-555-0102>",
        "tel://+12025550102",
        "“+12025550102”,",
        "001 202 555 0102",
        "011 1 202 555 0102",
    ];
    for code in ["", "US", "GB", "JP"] {
        check_read(code, "+12025550102", &anywhere);
    }
    check_read("US", "+12025550102", &["(202) 555-0102", "1-202-555-0102"]);
    check_read("GB", "+442079460958", &["020 7946 0958", "+44 (0)20 7946 0958", "442079460958"]);
    check_read("AU", "+442079460958", &["0011 44 20 7946 0958", "+44 020 7946 0958"]);
}

#[test]
fn each_plan_keeps_its_own_prefix_rules() {
    check_read("IT", "+390669812345", &["06 6981 2345", "+39 06 6981 2345", "+39 (0)6 6981 2345"]);
    check_read("RU", "+78005550102", &["8 800 555 01 02", "800 555 01 02"]);
    check_read("AR", "+5491155550102", &["011 15-5555-0102"]);
    check_read("GB", "+441134960102", &["0113 496 0102"]);
    check_read("IN", "+919115550102", &["91155 50102"]);
    check_read("GB", "+447700900123", &["07700 900123"]);
}

#[test]
fn emergency_numbers_are_barred_with_a_country_code_too() {
    let anywhere = ["911", "9 1 1", "１１２", "tel:999", "+911", "+1 911", "+44 999", "+49 110"];
    for code in ["", "US", "LU"] {
        check_barred(Class::Emergency, code, &anywhere);
    }
    check_barred(Class::Emergency, "US", &["1911", "011 44 112", "+44 (0) 999", "+61 000"]);
    check_barred(Class::Emergency, "FR", &["15", "+33 17"]);
}

#[test]
fn short_codes_are_barred() {
    check_barred(Class::Short, "US", &["411", "988", "+1 611", "72345"]);
    check_barred(Class::Short, "GB", &["101", "118 118", "+44 116 123"]);
    check_barred(Class::Short, "", &["411"]);
}

#[test]
fn premium_and_shared_cost_numbers_are_barred() {
    check_barred(Class::Premium, "US", &["1-900-555-0102", "212 976 0102", "011 44 909 879 0102"]);
    check_barred(Class::Premium, "GB", &["0909 879 0102", "0871 496 0102", "070 1234 0102"]);
    check_barred(Class::Premium, "", &["+33 810 55 01 02", "+881 6 1234 0102", "+979 123450102"]);
    assert_eq!(Number::parse("+1 900 555 0102", None).unwrap_err().e164(), Some("+19005550102"));
}

#[test]
fn a_refusal_gives_the_cause_without_the_number() {
    for (typed, code, cause) in [
        ("", "US", "no digits"),
        ("202 555 0102", "", "no country code"),
        ("202 555 010", "US", "valid number in US"),
        ("+1 202 555 01023", "", "valid +1 number"),
        ("+999 202 555 0102", "", "No country"),
        ("+1 202 555 0102 ext. 12", "", "extension"),
        ("+1 202 555 0102 x12", "", "extension"),
        ("tel:+12025550102;ext=12", "", "extension"),
        ("+12025550102,,12#", "", "extension"),
        ("1-800-555-CALL", "US", "letters"),
        ("*67 202 555 0102", "US", "symbols"),
        ("+1 202 555 0102 +1", "", "symbols"),
        (&"555".repeat(100), "US", "too long"),
        ("+1 900 555 0102", "", "+1…0102 is a premium"),
    ] {
        let barred = Number::parse(typed, region(code)).unwrap_err();
        let printed = format!("{barred} {barred:?}");
        assert!(printed.contains(cause), "{typed}: {printed}");
        assert!(!printed.replace("+1 202 555 0102.", "").contains("555"), "{printed}");
    }
}

#[test]
fn a_number_prints_masked_and_is_stored_whole() {
    let number = Number::parse("+12025550102", None).unwrap();
    assert_eq!(format!("{number} {number:?}"), "+1…0102 +1…0102");
    assert_eq!(Number::parse("+683 4002", None).unwrap().to_string(), "+683…02");
    assert_eq!(serde_json::to_value(&number).unwrap(), "+12025550102");
    assert!(serde_json::from_str::<Number>(r#""+19005550102""#).is_err());
}

#[test]
fn regions_are_read_in_any_case() {
    assert_eq!(region(" uk "), region("GB"));
    assert_eq!(serde_json::to_value(region("de")).unwrap(), "DE");
    assert!("Britain".parse::<Region>().is_err());
    assert_eq!(Number::parse("+1 416 555 0102", None).unwrap().region(), region("CA"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_allowed_number_reads_back_as_itself(
        typed in "(\\+|00|0)?[1-9][0-9]{5,11}",
        code in "US|GB|DE|IT|BR|RU|LU",
    ) {
        if let Ok(number) = Number::parse(&typed, region(&code)) {
            let stored = serde_json::to_string(&number)?;
            prop_assert_eq!(serde_json::from_str::<Number>(&stored)?, number);
        }
    }

    #[test]
    fn no_decoration_gets_an_emergency_number_through(
        typed in "(tel:)?(\\+1|\\+44|0044|\\+49)?[ (.\u{200e}-]{0,2}[1１١][ .-]?[1１]\\PC?[2２][ ).]?",
    ) {
        prop_assert!(Number::parse(&typed, region("GB")).is_err());
    }
}
