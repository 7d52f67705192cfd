//! The record holds what was said and no more, and marks what it lacks.

use std::time::Duration;

use ghost_speech::{Audio, LINE_RATE, SPEECH_RATE};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::call::Call;
use super::fake::{Fake, Provider, Trouble, phrase};
use crate::support::{Ghost, apply, eventually, paused};
use crate::web::{Tab, WebCall};

pub const UNCLEAR: &str = "speech was heard but not understood";
const GOAL: &str = "book a table Friday 8pm";
const THEIRS: [&str; 2] =
    ["We have a lovely garden at the back.", "There is a car park round the corner."];
const YOURS: &str = "Thank you, that sounds very pleasant.";

pub fn reasons(summary: &Value) -> Vec<&str> {
    summary["gaps"].as_array().unwrap().iter().map(|gap| gap["reason"].as_str().unwrap()).collect()
}

fn length(gap: &Value) -> f64 {
    gap["to_s"].as_f64().unwrap() - gap["from_s"].as_f64().unwrap()
}

async fn gateway() -> (Fake, Ghost) {
    let (fake, mut ghost) = (Fake::start(Provider::Compatible).await, Ghost::new());
    fake.serve(&mut ghost);
    ghost.serve().await;
    (fake, ghost)
}

/// Each turn as `speaker: text`, once there are this many.
async fn turns(ghost: &Ghost, count: usize) -> Vec<String> {
    ghost.events_until(|it| it["type"] == "turn" && it["index"] == count - 1).await;
    let turns = ghost.json(&["transcript"]).await["turns"].clone();
    let line = |turn: &Value| format!("{}: {}", turn["speaker"], turn["text"]).replace('"', "");
    turns.as_array().unwrap().iter().map(line).collect()
}

/// The lines, each with a second of silence after it.
async fn speech(lines: &[&str], rate: u32) -> Vec<i16> {
    let mut samples = Vec::new();
    for line in lines {
        samples.extend(phrase(line).await.samples);
        samples.extend([0; LINE_RATE as usize]);
    }
    Audio { rate: LINE_RATE, samples }.resampled(rate).samples
}

/// Their channel, and the user's: an echo of it, 15 dB down and 220 ms late, and then an answer.
async fn echoing(rate: u32) -> (Vec<i16>, Vec<i16>) {
    let theirs = speech(&THEIRS, rate).await;
    let mut yours = vec![0; rate as usize * 22 / 100];
    yours.extend(theirs.iter().map(|&sample| (f32::from(sample) * 0.178) as i16));
    yours.extend(speech(&[YOURS], rate).await);
    (theirs, yours)
}

fn without_echo() -> [String; 3] {
    [format!("them: {}", THEIRS[0]), format!("them: {}", THEIRS[1]), format!("you: {YOURS}")]
}

#[apply(paused!)]
async fn their_echo_on_a_phone_is_not_written_down_as_the_users() {
    let (theirs, yours) = echoing(LINE_RATE).await;
    let call = Call::on(Provider::Deepgram).await;
    tokio::join!(call.line.them.speak(&theirs), call.line.you.speak(&yours));
    assert_eq!(turns(&call.rig.ghost, 3).await, without_echo());
}

#[apply(paused!)]
async fn their_echo_on_a_page_is_not_written_down_as_the_users() {
    let (theirs, yours) = echoing(SPEECH_RATE).await;
    let (_fake, ghost) = gateway().await;
    let call = WebCall::connect(&ghost, GOAL).await;
    call.them.play(&theirs);
    call.you.play(&yours);
    assert_eq!(turns(&ghost, 3).await, without_echo());
}

#[apply(paused!)]
async fn a_short_answer_that_times_out_is_a_gap_of_its_own_length() {
    let mut call = Call::on(Provider::Compatible).await;
    call.fake.once(Trouble::Stall);
    call.speak("No.").await;
    call.rig.ghost.event("gap").await;
    call.survive(&[]).await;
    let (summary, notices) = call.finish("cannot_hear").await;
    assert_eq!((reasons(&summary), notices.len()), (vec![UNCLEAR], 0));
    assert!(length(&summary["gaps"][0]) < 1.0, "{summary}");
}

#[apply(paused!)]
async fn a_crash_just_after_the_hang_up_marks_the_last_words_as_a_gap() {
    let mut call = Call::on(Provider::Compatible).await;
    call.survive(&[]).await;
    call.fake.always(Trouble::Stall);
    call.hang_up_after("Your confirmation number is 4827.").await;
    call.rig.ghost.event("ended").await;
    call.rig.ghost.crash().await;
    call.rig.serve().await;
    let summary = call.rig.finish().await;
    assert_eq!(reasons(&summary), ["the gateway was down"]);
    assert_eq!(summary["gaps"][0]["to_s"], summary["duration_s"]);
    assert!(length(&summary["gaps"][0]) > 1.5, "{summary}");
}

#[apply(paused!)]
async fn no_byte_of_a_card_that_is_given_in_groups_reaches_the_disk() {
    let call = Call::on(Provider::Compatible).await;
    let ghost = &call.rig.ghost;
    // Of different lengths, by which the fake tells them apart.
    let groups = [
        "Here we go then, 4539",
        "1488",
        "and then it is 0343",
        "6467, and that is the end of it.",
    ];
    for (said, group) in groups.into_iter().enumerate() {
        call.line.you.speak(&speech(&[group], LINE_RATE).await).await;
        turns(ghost, said + 1).await;
    }
    assert!(call.fake.record().transcripts.iter().any(|heard| heard == groups[0]));
    call.finish("").await;
    let stored = String::from_utf8_lossy(&ghost.database_bytes()).into_owned();
    assert!(stored.contains("Here we go then"));
    // The same digits can occur inside a time or an identifier.
    let mut words = stored.split(|c: char| !c.is_alphanumeric() && c != '.');
    assert!(!words.any(|word| word.trim_end_matches('.') == "4539"));
}

#[apply(paused!)]
async fn a_pause_in_mid_sentence_drops_that_sentence_however_soon_it_is_lifted() {
    let sentence = phrase("Between ourselves the manager leaves the keys under the mat").await;
    let sentence = sentence.resampled(SPEECH_RATE).samples;
    let (fake, ghost) = gateway().await;
    let call = WebCall::connect(&ghost, GOAL).await;
    // They talk without a breath, and the relay shows when they have begun.
    call.them.play(&sentence.repeat(3));
    let loud = |voice: &[i16]| voice.iter().filter(|sample| sample.unsigned_abs() > 500).count();
    call.you.until(|got| loud(&got.voice) > loud(&sentence) * 2).await;
    for on in [true, false] {
        call.your_tab.act(&ghost, json!({ "verb": "pause", "on": on })).await;
        sleep(Duration::from_millis(300)).await;
    }
    call.them.play(&[0; SPEECH_RATE as usize]);
    call.them.play(&speech(&THEIRS[..1], SPEECH_RATE).await);
    call.you.until(|got| got.all("turn").iter().any(|turn| turn["text"] == THEIRS[0])).await;
    call.your_tab.act(&ghost, json!({ "verb": "hangup" })).await;

    let summary = &call.you.nth(1, "summary").await["summary"];
    let once = sentence.len() as f64 / f64::from(SPEECH_RATE);
    let theirs = phrase(THEIRS[0]).await.duration();
    let sent = fake.record().audio.as_secs_f64() - theirs.as_secs_f64();
    assert!(sent < 2.0 * once, "{sent} s of {} s were sent", 3.0 * once);
    assert_eq!(reasons(summary), ["listening was paused"]);
    assert!(length(&summary["gaps"][0]) > 1.5 * once, "it begins with the sentence: {summary}");
}

#[apply(paused!)]
async fn a_whisper_is_shown_as_said_only_once_played_and_not_if_hush_cut_it() {
    let (_fake, ghost) = gateway().await;
    let WebCall { your_tab, you, them: _them, .. } = WebCall::connect(&ghost, GOAL).await;
    let act = async |action| assert_eq!(your_tab.act(&ghost, action).await["ok"], true);
    act(json!({ "verb": "hint" })).await;
    act(json!({ "verb": "speak" })).await;
    let cut = you.nth(1, "clip").await;
    act(json!({ "verb": "hush", "on": true })).await;
    you.report_played(&cut);
    act(json!({ "verb": "speak" })).await;
    let whole = you.nth(2, "clip").await;
    assert!(you.until(|_| true).await.all("spoke").is_empty());
    you.report_played(&whole);
    you.nth(1, "spoke").await;
    act(json!({ "verb": "hangup" })).await;
    assert_eq!(you.closed().await.all("spoke").len(), 1);
}

#[apply(paused!)]
async fn a_room_is_heard_through_a_whisper() {
    let said = phrase("Dogs are welcome.").await.resampled(SPEECH_RATE);
    let (fake, ghost) = gateway().await;
    let mut tab =
        Tab::open(&ghost.json(&["start", "room", GOAL, "--detach"]).await["links"]["you"]);
    let page = tab.enter(&ghost).await;
    page.live().await;
    let actions = [
        json!({ "verb": "earpiece", "on": true }),
        json!({ "verb": "hint" }),
        json!({ "verb": "speak" }),
    ];
    for action in actions {
        assert_eq!(tab.act(&ghost, action).await["ok"], true);
    }
    // Its end is never reported, so a web call's microphone would be held silent for longer.
    page.nth(1, "clip").await;
    page.play(&said.samples);
    let heard = async || fake.record().transcripts.first().cloned();
    assert_eq!(eventually("the words under the whisper", heard).await, "Dogs are welcome.");
}
