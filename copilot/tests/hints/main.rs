//! The advisor, through its public surface. The calls are model-written and model-labelled.

mod advisor;
mod goals;
mod model;
mod properties;
mod script;
mod utterances;

use script::check;

#[test]
fn calls_to_trades() {
    check(include_str!("calls/trades.txt"));
}

#[test]
fn calls_that_haggle() {
    check(include_str!("calls/haggles.txt"));
}

#[test]
fn calls_to_desks() {
    check(include_str!("calls/desks.txt"));
}

#[test]
fn calls_about_things_for_sale() {
    check(include_str!("calls/marketplace.txt"));
}

#[test]
fn each_mechanism() {
    check(include_str!("calls/mechanisms.txt"));
}

#[test]
fn calls_in_loose_speech() {
    check(include_str!("calls/spoken.txt"));
}

#[test]
fn calls_on_errands() {
    check(include_str!("calls/errands.txt"));
}

#[test]
fn calls_to_booking_services() {
    check(include_str!("calls/services.txt"));
}

#[test]
fn calls_about_second_hand_goods() {
    check(include_str!("calls/secondhand.txt"));
}

#[test]
fn calls_to_agencies_and_private_sellers() {
    check(include_str!("calls/agencies.txt"));
}

#[test]
fn calls_of_every_kind() {
    check(include_str!("calls/mixed.txt"));
}

#[test]
fn calls_about_travel_and_bargains() {
    check(include_str!("calls/travel.txt"));
}

#[test]
fn calls_to_counters() {
    check(include_str!("calls/counters.txt"));
}
