//! What every remote stack must do, whoever provides it.

use ghost_simulator::Via;
use ghost_speech::Audio;
use serde_json::Value;

use super::call::Call;
use super::fake::{Fake, Provider, Trouble, hum, phrase};
use super::record::{UNCLEAR, reasons};
use crate::support::{Ghost, eventually};

macro_rules! for_every_provider {
    ($(#[$runner:meta] $test:ident),* $(,)?) => {
        for_every_provider!(@each openai OpenAi $($runner, $test)*);
        for_every_provider!(@each deepgram Deepgram $($runner, $test)*);
        for_every_provider!(@each compatible Compatible $($runner, $test)*);
    };
    (@each $module:ident $provider:ident $($runner:meta, $test:ident)*) => {
        mod $module {
            use crate::support::{apply, paused};

            $(#[$runner]
            async fn $test() {
                super::$test(super::Provider::$provider).await;
            })*
        }
    };
}

for_every_provider!(
    #[apply(paused!)]
    a_call_loses_no_words_to_passing_faults,
    #[tokio::test]
    the_local_model_stands_in_until_the_provider_is_back,
    #[apply(paused!)]
    with_no_local_model_an_outage_is_a_gap_and_the_call_goes_on,
    #[tokio::test]
    a_recording_is_replayed_and_a_bad_key_is_named,
    #[tokio::test]
    a_figure_that_the_provider_doubts_is_queried_and_marked,
    #[tokio::test]
    doctor_proves_the_provider_and_never_the_local_models,
);

async fn a_call_loses_no_words_to_passing_faults(provider: Provider) {
    let mut call = Call::on(provider).await;
    let sockets = if provider == Provider::Compatible { 0 } else { 2 };
    let are_open = async |count| (call.fake.record().open_sockets == count).then_some(());
    eventually("a socket for each side, before any word", async || are_open(sockets).await).await;

    call.say("We only have Saturday.").await;
    let whisper = call.line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    let cue = {
        let record = call.fake.record();
        [&record.recited[..], &record.synthesised].concat().remove(0)
    };
    assert_eq!(cue, "Ask for Friday");
    let (heard, spoken) = (whisper.samples().unwrap().len(), hum(&cue).samples.len());
    assert!(heard.abs_diff(spoken) < 400, "{heard} samples for {spoken}");
    assert!(call.fake.record().vocabulary.iter().any(|name| name.contains("Okafor")));

    call.survive(&[Trouble::Drop]).await;
    call.survive(&[Trouble::Expire, Trouble::RateLimit]).await;
    call.survive(&[Trouble::Drop, Trouble::Down]).await;
    call.fake.once(Trouble::Echo);
    call.speak("Just a moment please.").await;
    call.survive(&[]).await;

    call.fake.once(Trouble::Expire);
    call.hang_up_after("Your confirmation number is 4827.").await;
    let (summary, notices) = call.finish("voice_stack").await;
    assert_eq!(summary["terms"]["reference"], "4827");
    assert_eq!((reasons(&summary), notices.len()), (vec![UNCLEAR], 0), "only the recital is lost");
    let record = || call.fake.record();
    assert!(sockets == 0 || record().keep_alives > 1, "the user's silent side was kept alive");
    eventually("the sockets to close", async || (record().open_sockets == 0).then_some(())).await;
}

async fn the_local_model_stands_in_until_the_provider_is_back(provider: Provider) {
    let mut call = Call::with_local_models(provider).await;
    call.fake.always(Trouble::Stall);
    call.say_to_local_model().await;

    call.fake.mend();
    let is_back = |call: &Call| call.rig.ghost.log().contains("with the provider again");
    for _ in 0..10 {
        if !is_back(&call) {
            call.say_to_local_model().await;
        }
    }
    // Only the provider would take these words for its vocabulary, and so lose them.
    call.fake.once(Trouble::Echo);
    call.speak("Just a moment please.").await;
    call.survive(&[]).await;

    call.fake.always(Trouble::Quota);
    call.say_to_local_model().await;
    let (summary, notices) = call.finish("voice_stack").await;
    assert!(matches!(&notices[..], [told] if told.contains("local")), "{notices:?}");
    assert_eq!(reasons(&summary), [UNCLEAR]);
}

async fn with_no_local_model_an_outage_is_a_gap_and_the_call_goes_on(provider: Provider) {
    let mut call = Call::on(provider).await;
    call.fake.always(Trouble::Quota);
    call.speak("Just a moment please.").await;
    let whisper = call.line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    assert!(whisper.text().unwrap().contains("cannot hear"), "Twilio's own voice tells the user");
    assert!(call.rig.ghost.log().contains("out of quota"));

    call.fake.mend();
    call.survive(&[]).await;
    let (summary, notices) = call.finish("cannot_hear").await;
    assert_eq!((summary["gaps"].as_array().unwrap().len(), notices.len()), (1, 1));
}

async fn a_figure_that_the_provider_doubts_is_queried_and_marked(provider: Provider) {
    let (fake, mut ghost) = (Fake::start(provider).await, Ghost::new());
    fake.serve(&mut ghost);
    fake.always(Trouble::Unsure);
    if provider == Provider::OpenAi {
        ghost.set("GHOST_STT_MODEL", "gpt-4o-transcribe");
    }
    let file = recording(&ghost, &["You are booked with reference 4827."]).await;
    let call = ghost.json(&["replay", &file]).await;
    assert_eq!(call["hints"][0]["text"], "not sure of 4827 → ask them to repeat it", "{call}");
    assert_eq!(call["doubts"][0]["heard"], "4827");
    assert_eq!(call["summary"]["doubtful"][0], "reference");
    fake.verify("");
}

async fn a_recording_is_replayed_and_a_bad_key_is_named(provider: Provider) {
    let (fake, mut ghost) = (Fake::start(provider).await, Ghost::new());
    fake.serve(&mut ghost);
    ghost.set("GHOST_LANGUAGE", "es-MX");
    let lines = ["Let me open the diary for you.", "We only have Saturday."];
    let file = recording(&ghost, &lines).await;
    let turns = ghost.json(&["replay", &file]).await["turns"].clone();
    assert_eq!(turns.as_array().unwrap().iter().map(|it| &it["text"]).collect::<Vec<_>>(), lines);
    assert_eq!(fake.record().language, "es");

    fake.always(Trouble::Deaf);
    let long = recording(&ghost, &[lines[0]; 6]).await;
    assert!(ghost.refusal(&["replay", &long]).await.contains("heard no words"));

    let key = fake.key_variable();
    let refusal = ghost.set(key, "wrong").refusal(&["replay", &long]).await;
    assert!(
        refusal.contains("refused the key")
            && refusal.to_uppercase().contains(key.trim_start_matches("GHOST_")),
        "{refusal}"
    );
    fake.verify(&refusal);
}

async fn doctor_proves_the_provider_and_never_the_local_models(provider: Provider) {
    let (fake, mut ghost) = (Fake::start(provider).await, Ghost::new());
    fake.serve(&mut ghost);
    ghost.set("GHOST_MODELS_DIR", "");
    fake.record().speaks = true;
    phrase("Thank you for calling about your table on Friday.").await;
    assert_eq!(finding(&ghost, "voice_stack").await["ok"], true);
    for (trouble, cause) in [(Trouble::Deaf, "stt_model"), (Trouble::Quota, "quota")] {
        fake.always(trouble);
        let failed = finding(&ghost, "voice_stack").await;
        assert!(failed["ok"] == false && failed.to_string().contains(cause), "{failed}");
        fake.verify(&failed.to_string());
    }
}

/// What `ghost doctor` makes of one check.
pub async fn finding(ghost: &Ghost, name: &str) -> Value {
    let ran = ghost.run(&["doctor", "--json"]).await;
    let line = ran.lines().into_iter().find(|line| line["check"] == name);
    line.unwrap_or_else(|| panic!("{name} was not checked: {ran:?}"))
}

/// A WAV file of `lines`, a second apart.
pub async fn recording(ghost: &Ghost, lines: &[&str]) -> String {
    let mut samples = Vec::new();
    for line in lines {
        samples.extend([0; 8000]);
        samples.extend(phrase(line).await.samples);
    }
    ghost.file("call.wav", Audio { rate: 8000, samples }.to_wav())
}
