use axum::Router;
use axum::extract::Request;
use ghost_simulator::{Account, Endpoint, Plan};

use super::{Report, reachable_rig};
use crate::support::{Ghost, Rig, USER, serve};

/// With no models, `doctor` is quick, and `models` is the one failure.
async fn rig_without_models() -> (Rig, String) {
    let (mut rig, public) = reachable_rig().await;
    let nowhere = rig.ghost.home().with_file_name("models");
    rig.ghost.set("GHOST_MODELS_DIR", nowhere.to_str().unwrap());
    (rig, public)
}

#[tokio::test]
async fn a_sound_set_up_passes_and_no_value_is_shown() {
    let (mut rig, public) = reachable_rig().await;
    rig.ghost.real().await;
    let report = Report::of(&rig.ghost, &["--fix"]).await;

    assert_eq!(report.code, 0, "{report:#?}");
    for name in
        ["store", "models", "twilio_account", "public_http", "public_websocket", "inbound_webhook"]
    {
        report.expect(name, "ok", "");
    }
    assert_eq!(
        rig.twilio.config().account.numbers[0].voice_url,
        format!("{public}/twilio/incoming")
    );
    for value in
        [&rig.twilio.auth_token(), &rig.twilio.account_sid(), &rig.twilio.number(), USER, &public]
    {
        assert!(!format!("{report:?}").contains(value), "{value}");
    }
    assert!(rig.twilio.calls().is_empty());
    rig.twilio.verify().unwrap();
}

#[tokio::test]
async fn it_goes_on_past_broken_settings_and_downloads_nothing() {
    let mut ghost = Ghost::new();
    let models = ghost.home().with_file_name("models");
    ghost.set("GHOST_MODELS_DIR", models.to_str().unwrap()).set("GHOST_VOICE_STAKC", "openai");
    ghost.file("home/config.toml", "wisper = \"off\"\nmax_call_s = 99999\nuser_number = \"12\"\n");
    ghost.file("home/ghost.db", "not a database, but long enough to be taken for one");
    let report: Report = ghost.run(&["check", "--json", "--call"]).await.into();

    assert_eq!(report.code, 1);
    for words in ["line 1", "line 2", "line 3"] {
        report.expect("settings", "fail", words);
    }
    report.expect("settings", "warn", "GHOST_VOICE_STACK");
    for name in ["ACCOUNT_SID", "AUTH_TOKEN", "FROM_NUMBER", "PUBLIC_BASE_URL", "user_number"] {
        report.expect("phone_settings", "fail", name);
    }
    report.expect("store", "fail", "ghost.db");
    report.expect("models", "fail", "--fix");
    report.expect("call", "fail", "Nobody was rung");
    assert!(!models.exists());
}

#[tokio::test]
async fn each_fault_of_an_account_gets_its_fix() {
    type Fault = fn(&mut Account);
    let faults: [(Fault, &str, &str, &str); 16] = [
        (|it| it.auth_token = "other".into(), "twilio_account", "fail", "TWILIO_AUTH_TOKEN"),
        (|it| it.plan = Plan::Trial, "twilio_account", "fail", "Upgrade"),
        (|it| it.status = "suspended".into(), "twilio_account", "fail", "not active"),
        (|it| it.numbers[0].phone_number.push('1'), "from_number", "fail", "does not own"),
        (|it| it.numbers[0].voice = false, "from_number", "fail", "voice"),
        (|it| it.numbers[0].sms = false, "sms", "warn", "cannot send"),
        (
            |it| it.barred_countries.push(("GB".into(), "+44".into())),
            "geo_permission",
            "fail",
            "GB",
        ),
        (|it| it.customer_profile = None, "customer_profile", "warn", "Trust Hub"),
        (|it| it.customer_profile = Some("in-review".into()), "customer_profile", "warn", "seven"),
        (|it| it.sms_campaign = None, "sms_registration", "warn", "no SMS registration"),
        (|it| it.sms_campaign = Some("FAILED".into()), "sms_registration", "warn", "rejected"),
        (|_| {}, "sms_registration", "ok", "registered"),
        (|it| it.balance = 0.0, "balance", "fail", "Add funds"),
        (
            |it| it.numbers[0].voice_url = "https://old.example.com/twilio/incoming".into(),
            "inbound_webhook",
            "fail",
            "--fix",
        ),
        (
            |it| it.numbers[0].voice_url = "https://shop.example.com/ivr".into(),
            "inbound_webhook",
            "warn",
            "another service",
        ),
        (|it| it.numbers[0].trunk_sid = "TK1".into(), "inbound_webhook", "warn", "trunk"),
    ];
    let (mut rig, _) = rig_without_models().await;
    rig.ghost.set("GHOST_ALLOWLIST", "+442079460123");
    for (fault, name, status, words) in faults {
        let mut account = Account::default();
        fault(&mut account);
        rig.twilio.configure(|it| it.account = account);
        let report = Report::of(&rig.ghost, &[]).await;
        report.expect(name, status, words);
        assert!(report.failed().iter().all(|it| [name, "models"].contains(it)), "{report:#?}");
    }
    assert!(rig.twilio.requests_to(Endpoint::UpdateNumber).is_empty());
}

#[tokio::test]
async fn fix_leaves_a_number_that_another_service_answers() {
    let (mut rig, _) = rig_without_models().await;
    rig.ghost.real().await.set("GHOST_MODELS_DIR", "");
    rig.twilio.configure(|it| it.account.numbers[0].voice_url = "https://shop.example/ivr".into());
    let report = Report::of(&rig.ghost, &["--fix"]).await;
    report.expect("public_http", "ok", "");
    report.expect("inbound_webhook", "warn", "say yes");
    assert!(rig.twilio.requests_to(Endpoint::UpdateNumber).is_empty());
}

#[tokio::test]
async fn a_server_that_only_looks_healthy_is_not_taken_for_the_gateway() {
    let (mut rig, _) = rig_without_models().await;
    let echo = async |request: Request| request.uri().path().rsplit('/').next().unwrap().to_owned();
    let address = serve(Router::new().fallback(echo)).await;
    rig.ghost.set("PUBLIC_BASE_URL", &format!("http://{address}"));

    let report = Report::of(&rig.ghost, &[]).await;
    report.expect("public_http", "fail", "other than this gateway");
    report.expect("public_websocket", "fail", "No WebSocket");
}

#[tokio::test]
async fn a_damaged_model_of_the_right_size_fails_until_it_is_fixed() {
    use ghost_speech::models::{Cache, Model};
    let (mut rig, _) = rig_without_models().await;
    rig.ghost.real().await;
    let models = rig.ghost.home().with_file_name("models");
    let mut files = Vec::new();
    for model in [Model::Voice, Model::WhisperBase] {
        let copy = models.join(model.name());
        std::fs::create_dir_all(&copy).unwrap();
        for file in std::fs::read_dir(Cache::new(None).check(model).unwrap()).unwrap().flatten() {
            std::fs::copy(file.path(), copy.join(file.file_name())).unwrap();
            files.push(copy.join(file.file_name()));
        }
    }
    // A small file, so that the repair is a small download.
    let file = files.iter().find(|file| file.ends_with("tokenizer.json")).unwrap();
    let sound = std::fs::read(file).unwrap();
    std::fs::write(file, vec![b' '; sound.len()]).unwrap();

    Report::of(&rig.ghost, &[]).await.expect("models", "fail", "damaged");
    Report::of(&rig.ghost, &["--fix"]).await.expect("models", "ok", "checksums");
    assert!(std::fs::read(file).unwrap() == sound);
}

#[tokio::test]
async fn requests_and_sockets_go_through_the_proxy() {
    let (mut rig, gateway) = rig_without_models().await;
    // The name exists nowhere, and the gateway answers what is sent to it as a proxy.
    rig.ghost.set("PUBLIC_BASE_URL", "http://gateway.invalid");
    rig.ghost.set("HTTP_PROXY", &gateway).set("http_proxy", &gateway);
    let report = Report::of(&rig.ghost, &[]).await;
    report.expect("public_http", "ok", "");
    report.expect("public_websocket", "ok", "");
    report.expect("twilio_account", "ok", "");
}
