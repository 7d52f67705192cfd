//! A turn a line. Whatever came before it, a card number in a turn of its own is taken out.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut call = ghost_policy::Redactor::default();
    for turn in input.lines() {
        call.redact(turn);
    }
    assert!(!call.redact("It is 4111 1111 1111 1111").contains("1111"));
});
