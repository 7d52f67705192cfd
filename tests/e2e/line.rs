//! Real lines: keys, the private menu, incoming calls, and speaking up.

use ghost_simulator::{CallStatus, Heard, Phone, Sound, Via};
use ghost_speech::models::{Cache, Model};
use ghost_speech::{Audio, LINE_RATE, Prompt, Recogniser, SPEECH_RATE};

use crate::support::{CALLEE, PUBLIC_URL, Rig, USER, apply, paused};

const GOAL: &str = "book a table Friday 8pm, budget $80";

fn keys_heard(phone: &Phone) -> Vec<Sound> {
    let sounds = phone.heard().into_iter().map(|heard| heard.sound);
    sounds.filter(|sound| matches!(sound, Sound::Digits(_))).collect()
}

fn words_in(heard: &Heard) -> String {
    let audio = Audio { rate: LINE_RATE, samples: heard.samples().unwrap().to_vec() };
    let samples = audio.resampled(SPEECH_RATE).samples;
    let samples: Vec<_> = samples.iter().map(|&sample| f32::from(sample) / 32768.0).collect();
    let recogniser = Recogniser::load(&Cache::new(None).path(Model::WhisperBase).unwrap()).unwrap();
    recogniser.transcribe(&samples, &Prompt::default(), &false.into()).unwrap().text.to_lowercase()
}

async fn rig_for_callers(env: &[(&str, &str)]) -> Rig {
    let rig = Rig::with(env).await;
    let voice_url = format!("{PUBLIC_URL}/twilio/incoming");
    rig.twilio.configure(|config| config.account.numbers[0].voice_url = voice_url);
    rig
}

#[apply(paused!)]
async fn keys_reach_their_leg_alone_from_the_command_and_the_private_menu() {
    let rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    let is_keys = |heard: &Heard| matches!(heard.sound, Sound::Digits(_));
    assert!(rig.ghost.refusal(&["press", "<Hangup/>"]).await.contains("keys"));
    rig.ghost.json(&["press", "2", "#"]).await;
    line.them.hears(is_keys).await.unwrap();
    line.them.connected().await.unwrap();

    line.you.press("*");
    line.you.prompted().await.unwrap();
    line.you.press("5");
    line.you.hears_text("pound").await.unwrap();
    line.you.prompted().await.unwrap();
    line.you.press("1981#");
    line.them.hears(is_keys).await.unwrap();
    tokio::try_join!(line.you.connected(), line.them.connected()).unwrap();
    assert_eq!(keys_heard(&line.them), ["2#", "1981"].map(|keys| Sound::Digits(keys.into())));
    assert_eq!(keys_heard(&line.you), []);

    // Both legs have left and come back, and Ghost can still hear and whisper.
    rig.say(&line.them, "We only have Saturday.").await;
    line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    line.you.hang_up();
    rig.finish().await;
}

#[apply(paused!)]
async fn settings_give_a_caller_id_a_notice_and_no_menu_and_a_promise_comes_back() {
    const SHOWN: &str = "+12025550177";
    let env = [
        ("GHOST_CALLER_ID", SHOWN),
        ("GHOST_ANNOUNCE_TRANSCRIPTION", "on"),
        ("GHOST_STAR_MENU", "off"),
    ];
    let rig = Rig::with(&env).await;
    rig.twilio.configure(|config| config.account.verified_numbers.push(SHOWN.into()));
    let line = rig.connect("book a table Friday 8pm").await;
    assert_eq!((line.them.caller_id(), line.you.caller_id()), (SHOWN, &*rig.twilio.number()));
    line.them.hears_text("transcribed").await.unwrap();

    line.you.press("*");
    rig.say(&line.them, "Your table is booked for Friday at eight.").await;
    assert!(
        line.you.is_connected()
            && line
                .you
                .heard()
                .iter()
                .all(|it| it.text().is_none_or(|text| !text.contains("repeat")))
    );
    line.you.hang_up();
    assert_eq!(rig.finish().await["outcome"], "agreed");

    let again =
        rig.ghost.json(&["start", CALLEE, "change my booking", "--detach"]).await["message"]
            .to_string();
    assert!(again.contains("Last time") && again.contains("Friday"), "{again}");
}

#[tokio::test]
async fn an_intervention_needs_the_owners_consent_and_opens_with_the_disclosure() {
    let mut rig = Rig::configured().await;
    rig.ghost.real().await.set("GHOST_USER_NAME", "Ada");
    rig.serve().await;
    let line = rig.connect(GOAL).await;
    assert!(rig.ghost.refusal(&["say", "Please repeat that."]).await.contains("intervene allow"));
    let request = rig.ghost.http().post(rig.ghost.url("/v1/calls/current/intervene"));
    let request = request.bearer_auth(rig.ghost.token("agent")).header("ghost-surface", "telegram");
    assert_eq!(request.body(r#"{"allow":true}"#).send().await.unwrap().status(), 403);

    rig.ghost.json(&["intervene", "allow"]).await;
    assert_eq!(rig.ghost.json(&["status"]).await["intervene"], true);
    rig.ghost.json(&["say", "Please repeat the price."]).await;
    let heard = line.them.hears_via(Via::ConferenceAnnouncement).await.unwrap();
    line.you.hears_via(Via::ConferenceAnnouncement).await.unwrap();
    let words = tokio::task::spawn_blocking(move || words_in(&heard)).await.unwrap();
    assert!(
        words.starts_with("this is an") && words.contains("on behalf") && words.contains("price"),
        "{words}"
    );

    rig.ghost.json(&["intervene", "deny"]).await;
    rig.ghost.refusal(&["say", "Thank you."]).await;
    line.you.hang_up();
    rig.finish().await;
}

#[apply(paused!)]
async fn an_incoming_call_rings_the_user_who_takes_it_under_the_standing_goal() {
    let rig = rig_for_callers(&[("GHOST_INCOMING_GOAL", "repairs up to $80")]).await;
    rig.twilio.configure(|config| config.quirks.answer_twice = true);
    let caller = rig.twilio.call_in("+12025550188").unwrap();
    let you = rig.twilio.ringing(USER).await.unwrap();
    rig.accept(&you).await;
    tokio::try_join!(caller.connected(), caller.streaming()).unwrap();

    rig.say(&caller, "The repair will cost ninety five dollars.").await;
    assert!(rig.ghost.event("hint").await["text"].to_string().contains("95"));
    rig.twilio.call_in("+12025550189").unwrap().hears_text("try again later").await.unwrap();
    caller.hang_up();
    assert_eq!(rig.finish().await["end_reason"], "they_hung_up");
    assert_eq!(rig.twilio.calls().iter().filter(|leg| leg.number() == USER).count(), 1);
}

#[apply(paused!)]
async fn declined_callers_get_a_notice_and_a_flood_spends_neither_money_nor_the_daily_limit() {
    let rig = rig_for_callers(&[("GHOST_DAILY_SESSION_LIMIT", "1")]).await;
    for _ in 0..5 {
        let caller = rig.twilio.call_in("+12025550188").unwrap();
        rig.twilio.ringing(USER).await.unwrap().busy();
        caller.hears_text("try again later").await.unwrap();
        caller.ended().await.unwrap();
    }
    assert!(rig.ghost.refusal(&["sms", "--text", "Hello"]).await.contains("did not take"));
    let mut answered = 0;
    for _ in 0..30 {
        let ended = rig.twilio.call_in("+12025550188").unwrap().ended().await.unwrap();
        answered += usize::from(ended == CallStatus::Completed);
    }
    assert_eq!(answered, 10);
    assert_eq!(rig.twilio.calls().iter().filter(|leg| leg.number() == USER).count(), 5);
    rig.ring(GOAL).await;
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn shared_real_hold_music_and_prompts_are_a_hold_until_a_person_speaks() {
    let read =
        |path: std::path::PathBuf| Audio::from_wav(&std::fs::read(path).unwrap()).unwrap().samples;
    let hold_with = async |music: std::io::Result<std::fs::DirEntry>| {
        let rig = Rig::real().await;
        let line = rig.connect(GOAL).await;
        line.them.speak(&read(music.unwrap().path())).await;
        let status = rig.ghost.json(&["status"]).await;
        assert_eq!((&status["line"], &status["hint_count"]), (&"hold".into(), &0.into()));
        assert_eq!(rig.ghost.json(&["transcript"]).await["turns"], serde_json::json!([]));

        rig.say(&line.them, "Hello, this is Sarah speaking, how can I help you?").await;
        assert_eq!(rig.ghost.event("notice").await["kind"], "person");
        line.you.hang_up();
        rig.finish().await;
    };
    let music = std::fs::read_dir(crate::support::shared("eval/audio/hold")).unwrap();
    futures_util::future::join_all(music.map(hold_with)).await;

    let rig = Rig::real().await;
    let line = rig.connect(GOAL).await;
    line.them.speak(&read(crate::support::shared("eval/audio/ivr/agent-pass.wav"))).await;
    assert_eq!(rig.ghost.event("line").await["party"], "menu");
}
