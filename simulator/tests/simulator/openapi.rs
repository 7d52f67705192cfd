use std::path::Path;

use ghost_simulator::openapi::Spec;

use crate::app::{App, Form, YOU};

#[test]
fn a_file_that_is_not_a_specification_is_refused() {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml");
    assert!(Spec::load(&manifest).is_err_and(|error| error.to_string().contains("Cargo.toml")));
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn shared_requests_are_checked_against_twilios_file() {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/reference/twilio-openapi.json");
    let path = std::env::var("TWILIO_OPENAPI").unwrap_or(beside.into());
    let spec = Spec::load(path.as_ref()).unwrap();
    let app = App::start().await;
    let findings = || spec.check(&app.twilio.requests().pop().unwrap());

    let you = app.ring(YOU, &[("Timeout", "20")]).await;
    assert_eq!(findings(), [""; 0]);
    let call = format!("Calls/{}.json", you.call_sid());
    let cases: [(&str, Form, &str); 9] = [
        ("Calls.json", &[("To", YOU)], "`From` is required"),
        ("Dial.json", &[("To", YOU)], "no such path"),
        ("Balance.json", &[("To", YOU)], "no such method"),
        ("Calls/MZ1.json", &[("Status", "completed")], "`Sid` must be like"),
        (&call, &[("Status", "busy")], "`Status` must be one of"),
        (&call, &[("TimeLimit", "soon")], "of type integer"),
        (&call, &[("Url", "/voice")], "an absolute URL"),
        (&call, &[("Timeout", "5")], "`Timeout` is not a parameter"),
        (&call, &[("Method", "GET"), ("Method", "GET")], "cannot be repeated"),
    ];
    for (path, form, finding) in cases {
        app.post(path, form).await;
        assert!(matches!(&findings()[..], [only] if only.contains(finding)), "{:?}", findings());
    }
    let includes_findings = app.twilio.violations().iter().any(|it| it.starts_with("OpenAPI"));
    assert_eq!(includes_findings, std::env::var_os("TWILIO_OPENAPI").is_some());
}
