//! The remote voice stacks against strict fakes: the contract, then what is each provider's own.

mod call;
mod contract;
mod fake;
mod record;

use std::time::Duration;

use ghost_simulator::Via;

use self::call::Call;
use self::contract::{finding, recording};
use self::fake::{Fake, GIBBERISH, Provider, Trouble, phrase};
use crate::support::{Ghost, apply, eventually, paused};

/// Lets a test of something else run the binary's gateway without loading a model.
pub async fn use_fake_voice(ghost: &mut Ghost) -> &mut Ghost {
    Fake::start(Provider::Compatible).await.serve(ghost);
    ghost
}

#[tokio::test]
async fn a_stack_without_its_key_or_address_does_not_start() {
    let needs = [
        ("openai", "OPENAI_API_KEY"),
        ("deepgram", "DEEPGRAM_API_KEY"),
        ("compatible", "compatible_url"),
    ];
    for (stack, setting) in needs {
        let refusal = Ghost::new().set("GHOST_VOICE_STACK", stack).refusal(&["serve"]).await;
        assert!(refusal.contains(setting), "{refusal}");
    }
}

#[tokio::test]
async fn a_compatible_server_is_found_at_its_own_route_and_with_its_own_model() {
    let servers = [
        (None, "/v1/audio/transcriptions"),
        (Some(Trouble::WhisperCpp), ""),
        (Some(Trouble::WhisperCpp), "/inference"),
        (Some(Trouble::Groq), "/v1"),
    ];
    for (habit, path) in servers {
        let (fake, mut ghost) = (Fake::start(Provider::Compatible).await, Ghost::new());
        fake.serve(&mut ghost);
        habit.into_iter().for_each(|habit| fake.always(habit));
        ghost.set("GHOST_COMPATIBLE_URL", &format!("{}{path}", fake.url()));
        let file = recording(&ghost, &["We only have Saturday."]).await;
        let turns = &ghost.json(&["replay", &file]).await["turns"];
        assert_eq!(turns[0]["text"], "We only have Saturday.", "{habit:?} at {path}");
        ghost.set("GHOST_STT_MODEL", "chosen-and-absent");
        assert!(ghost.refusal(&["replay", &file]).await.contains("stt_model"));
        fake.verify("");
    }
}

#[tokio::test]
async fn a_remote_stack_fetches_the_voice_that_it_falls_back_on_but_no_recogniser() {
    let (fake, mut ghost) = (Fake::start(Provider::OpenAi).await, Ghost::new());
    fake.serve(&mut ghost);
    ghost.serve().await;
    let is_asked_for = |model| fake.record().downloads.iter().any(|file| file.contains(model));
    let both = async || ["ljspeech", "nli-MiniLM2"].into_iter().all(is_asked_for).then_some(());
    eventually("the voice and the entailment model to be asked for", both).await;
    assert!(!is_asked_for("whisper"));
}

#[tokio::test]
async fn a_damaged_model_of_the_right_size_is_fetched_again() {
    let (fake, mut ghost) = (Fake::start(Provider::OpenAi).await, Ghost::new());
    fake.serve(&mut ghost);
    ghost.file("models/whisper-base/tokenizer.json", vec![b' '; 2_480_466]);
    ghost.serve().await;
    let is_asked_for = || fake.record().downloads.iter().any(|it| it.contains("whisper-base"));
    eventually("the model to be asked for", async || is_asked_for().then_some(())).await;
}

#[apply(paused!)]
async fn openai_transcripts_are_whole_and_in_order_whatever_the_session_does() {
    let fake = Fake::start(Provider::OpenAi).await;
    fake.always(Trouble::RejectKeywords);
    let mut call = Call::with(fake, &[]).await;
    for trouble in [Trouble::Truncate, Trouble::FailItem, Trouble::Stall] {
        call.survive(&[trouble]).await;
    }
    call.fake.once(Trouble::Cross);
    let lines = [call.next_line(), "Hello there."];
    for line in lines {
        phrase(line).await;
    }
    for line in lines {
        call.speak(line).await;
    }
    for line in lines {
        call.expect(line).await;
    }
    call.finish("").await;
}

#[apply(paused!)]
async fn a_monologue_that_is_cut_in_two_is_sent_once() {
    let mut call = Call::on(Provider::OpenAi).await;
    let breath = phrase("Our wine comes from a small farm.").await.samples;
    let monologue: Vec<i16> = breath.into_iter().cycle().take(17 * 8000).collect();
    call.line.them.speak(&monologue).await;
    call.expect(GIBBERISH).await;
    call.finish("").await;
    let sent = call.fake.record().audio;
    assert!(
        sent.abs_diff(Duration::from_secs(17)) < Duration::from_secs(1),
        "{sent:?}\n{}",
        call.rig.ghost.log()
    );
}

#[apply(paused!)]
async fn a_realtime_voice_is_checked_for_the_user_and_never_used_for_the_other_party() {
    let mut call = Call::on(Provider::OpenAi).await;
    call.fake.once(Trouble::Paraphrase);
    call.say("We only have Saturday.").await;
    call.line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    let recited = call.fake.record().recited.clone();
    assert_eq!((recited.len(), &call.fake.record().synthesised), (1, &recited));

    let ghost = &call.rig.ghost;
    ghost.json(&["intervene", "allow"]).await;
    ghost.json(&["say", "Friday suits us better"]).await;
    assert!(
        call.line.them.hears_via(Via::ConferenceAnnouncement).await.unwrap().samples().is_some()
    );
    assert!(call.fake.record().synthesised[1].contains("Friday suits us better"));

    call.fake.always(Trouble::SpeechRetired);
    ghost.json(&["intervene", "allow"]).await;
    ghost.json(&["say", "Sunday would also do"]).await;
    call.line.them.hears_text("Sunday would also do").await.unwrap();
    assert_eq!(call.fake.record().recited, recited);
    call.finish("").await;
}

#[apply(paused!)]
async fn deepgram_turns_end_however_little_it_says_of_their_ending() {
    let mut call = Call::on(Provider::Deepgram).await;
    for trouble in [Trouble::NoEndpoint, Trouble::NoLastWord, Trouble::Stall] {
        call.survive(&[trouble]).await;
    }
    call.finish("").await;
}

#[apply(paused!)]
async fn a_faint_voice_reaches_a_streaming_provider_levelled() {
    let mut call = Call::on(Provider::Deepgram).await;
    let line = call.next_line();
    let faint: Vec<i16> = phrase(line).await.samples.iter().map(|sample| sample / 60).collect();
    call.line.them.speak(&faint).await;
    call.expect(line).await;
    call.finish("").await;
}

#[tokio::test]
async fn doctor_warns_of_a_realtime_voice_that_misreads() {
    let (fake, mut ghost) = (Fake::start(Provider::OpenAi).await, Ghost::new());
    fake.serve(&mut ghost);
    fake.always(Trouble::Paraphrase);
    assert_eq!(finding(&ghost, "realtime_voice").await["warning"], true);
}

#[tokio::test]
async fn doctor_reads_each_openai_models_shutdown_date() {
    let (fake, mut ghost) = (Fake::start(Provider::OpenAi).await, Ghost::new());
    fake.serve(&mut ghost);
    let cases = [
        ("", "recognition_model", (true, false)),
        ("", "speech_model", (true, false)),
        ("", "speech_to_the_other_party", (true, true)),
        ("gpt-4o-mini-tts", "speech_model", (true, true)),
        ("tts-1", "speech_model", (false, false)),
    ];
    for (tts_model, name, ok_and_warning) in cases {
        let found = finding(ghost.set("GHOST_TTS_MODEL", tts_model), name).await;
        assert_eq!((found["ok"] == true, found["warning"] == true), ok_and_warning, "{found}");
    }
}
