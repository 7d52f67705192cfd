//! A region's two letters, then a typed number. One that may be dialled must read back as itself.

#![no_main]

use ghost_policy::{Allowlist, Number, split_leading_number};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((region, typed)) = input.split_at_checked(2) else { return };
    let region = region.parse().ok();
    let _ = (split_leading_number(typed, region), Allowlist::parse(typed, region));
    match Number::parse(typed, region) {
        Ok(number) => {
            assert!(!number.to_string().contains(number.e164()), "it prints unmasked");
            assert_eq!(Number::parse(number.e164(), None).ok(), Some(number));
        }
        Err(barred) => drop(barred.to_string()),
    }
});
