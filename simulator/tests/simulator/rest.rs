use ghost_simulator::{Account, Endpoint, Number, Plan, Result};
use serde_json::{Value, json};

use crate::app::{App, THEM, YOU};

#[tokio::test]
async fn wrong_credentials_get_twilios_error_body() {
    let app = App::start().await;
    let (base, sid) = (app.twilio.base_url(), app.twilio.account_sid());
    let request = app.http.get(format!("{base}/2010-04-01/Accounts/{sid}.json"));
    let response = request.basic_auth(&sid, Some("wrong")).send().await.unwrap();
    assert_eq!(response.status(), 401);
    let more_info = "https://www.twilio.com/docs/errors/20003";
    assert_eq!(
        response.json::<Value>().await.unwrap(),
        json!({"code": 20003, "message": "Authenticate", "more_info": more_info, "status": 401}),
    );
}

#[tokio::test]
async fn the_account_decides_who_can_be_called() {
    let cases: [(fn(&mut Account), _, _); 5] = [
        (|_| {}, "2025550101", 21211),
        (|account| account.numbers.clear(), YOU, 21210),
        (|account| account.barred_countries = vec![("US".into(), "+1".into())], YOU, 21215),
        (|account| account.customer_profile = None, YOU, 21216),
        (|account| account.status = "suspended".into(), YOU, 20003),
    ];
    for (change, to, code) in cases {
        let app = App::start().await;
        app.twilio.configure(|config| change(&mut config.account));
        assert_eq!(app.create(to, &[]).await.1["code"], code);
        assert!(app.twilio.calls().is_empty());
    }
}

#[tokio::test]
async fn calls_are_listed_newest_first_and_requests_logged_in_order() -> Result<()> {
    let app = App::start().await;
    let first = app.ring(YOU, &[]).await;
    app.ring(THEM, &[]).await;
    let second = app.ring(YOU, &[]).await;
    let list = app.get("Calls.json?To=%2B12025550101").await;
    let sids: Vec<_> = list["calls"].as_array().unwrap().iter().map(|it| &it["sid"]).collect();
    assert_eq!(sids, [second.call_sid(), first.call_sid()]);

    first.busy();
    let call = app.get(&format!("Calls/{}.json", first.call_sid())).await;
    assert_eq!((&call["status"], &call["duration"]), (&json!("busy"), &json!("0")));
    assert!(jiff::fmt::rfc2822::parse(call["date_created"].as_str().unwrap()).is_ok());
    let create = &app.twilio.requests_to(Endpoint::CreateCall)[0];
    assert_eq!(
        create.all("StatusCallbackEvent"),
        ["initiated", "ringing", "answered", "completed"]
    );
    app.twilio.verify()
}

#[tokio::test]
async fn a_doctor_can_read_the_account() -> Result<()> {
    let app = App::start().await;
    app.twilio.configure(|config| {
        config.account = Account {
            plan: Plan::Trial,
            balance: 0.5,
            numbers: vec![Number { sms: false, ..Number::new("+12025550100") }],
            verified_numbers: vec![YOU.into()],
            barred_countries: vec![("GB".into(), "+44".into())],
            ..Account::default()
        };
    });
    let account = format!("/2010-04-01/Accounts/{}.json", app.twilio.account_sid());
    let numbers = "IncomingPhoneNumbers.json?PhoneNumber=555010";
    for (path, pointer, expected) in [
        (&*account, "/type", json!("Trial")),
        ("Balance.json", "/balance", json!("0.50")),
        (numbers, "/incoming_phone_numbers/0/capabilities/sms", json!(false)),
        ("OutgoingCallerIds.json", "/outgoing_caller_ids/0/phone_number", json!(YOU)),
        ("/v1/DialingPermissions/Countries/GB", "/low_risk_numbers_enabled", json!(false)),
        ("/v1/DialingPermissions/Countries/US", "/low_risk_numbers_enabled", json!(true)),
        ("/v1/CustomerProfiles", "/results/0/status", json!("twilio-approved")),
    ] {
        assert_eq!(app.get(path).await.pointer(pointer), Some(&expected), "{path}");
    }
    app.twilio.verify()
}
