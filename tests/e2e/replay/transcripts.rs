use serde_json::{Value, json};

use crate::support::Ghost;

fn call(id: &str) -> Value {
    json!({ "id": id, "goal": "table at Café Zoë on Friday", "today": "2027-03-01", "turns": [
        { "speaker": "them", "text": "What is your account number? {\"sic\\" },
        { "speaker": "you", "text": "One moment, it is here somewhere on the desk" },
        { "speaker": "them", "text": "Sorry, we only have Saturday" },
    ]})
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// The same text as different programs save it.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        windows.clone().into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        text.replace('\n', "\r").into(),
        format!("\n \n{}", text.replace('\n', " \n\n")).into(),
    ]
}

#[tokio::test]
async fn a_transcript_and_its_facts_read_the_same_however_they_were_saved() {
    let ghost = Ghost::without_models();
    let (first, second) = (call("é"), call("b"));
    let (lines, facts) = (format!("{first}\n{second}\n"), "name: Zoë\naccount number: É5521\n");
    let replay = async |calls: &[u8], facts: &[u8]| {
        let args = ["replay", "-", "--json", "--facts", &ghost.file("facts.txt", facts)];
        ghost.run_with_input(&args, calls).await.lines()
    };
    let expected = replay(lines.as_bytes(), facts.as_bytes()).await;
    let hints = expected[1]["hints"].to_string();
    assert!(hints.contains("É5521") && hints.contains("Saturday"), "{expected:?}");
    for (calls, facts) in savings(&lines).iter().zip(savings(facts)) {
        assert_eq!(replay(calls, &facts).await, expected, "{facts:?}");
    }

    let layouts = [
        format!("{first:#}\n{second:#}"),
        format!("{:#}", json!([first, second])),
        json!([first, second]).to_string(),
        format!("# Two calls\n```json\n{lines}```"),
        lines.replacen("2027-03-01", "2027/3/1", 1).replace("2027-03-01", "1 March 2027"),
        format!("[\n{first},\n{second},\n]"),
        format!("\u{feff}{first}\n\u{feff}{second}"),
        lines
            .replace("\"turns", "\"Turns")
            .replace("\"them", "\" THEM")
            .replace("speaker", "Speaker"),
    ];
    let files: Vec<_> =
        layouts.iter().zip(0..).map(|(it, n)| ghost.file(&format!("{n}.wav"), it)).collect();
    let facts = ghost.file("facts.txt", facts);
    let mut args = vec!["replay", "--json", "--facts", &facts];
    args.extend(files.iter().map(String::as_str));
    assert_eq!(ghost.run(&args).await.lines(), vec![expected; layouts.len()].concat());
}

#[tokio::test]
async fn captions_and_dialogues_read_as_the_same_call() {
    let teams = "WEBVTT\n\nNOTE made by a meeting tool\n\na1-0\n00:01.000 --> 00:03.000 align:start\n\
        <v Priya Nair>A table for Friday\nat 7:30, please.</v>\n\n\
        a1-1\n00:04.000 --> 00:05.000\n<v Desk>Sorry, we only</v>\n\n\
        00:05.200 --> 00:06.000\n<v Desk>have <i>Saturday</i> at Salt &amp; Oak.</v>\n";
    let srt = "1\n00:00:01,000 --> 00:00:03,000\nPriya Nair: A table for Friday\nat 7:30, please.\n\n\
        2\n00:00:04,000 --> 00:00:05,000\n[Desk] Sorry, we only\n\n\
        3\n00:00:05,200 --> 00:00:06,000\nhave Saturday at Salt & Oak.\n";
    let typed = "Dinner\n[00:01] me: A table for Friday\nat 7:30, please.\n\
        **Desk (0:04):** Sorry, we only have Saturday at Salt & Oak.\n";
    let ghost = Ghost::without_models();
    let saved = [teams, srt, typed].into_iter().flat_map(savings);
    let files: Vec<_> = saved.zip(0..).map(|(it, n)| ghost.file(&n.to_string(), it)).collect();
    let mut args = vec!["replay", "--json", "--goal", "table on Friday", "--me", "priya"];
    args.extend(files.iter().map(String::as_str));
    let calls = ghost.run(&args).await.lines();
    assert_eq!(calls.len(), files.len());
    for call in &calls {
        let turns = call["turns"].as_array().unwrap().iter();
        assert_eq!(
            turns.map(|turn| json!([turn["speaker"], turn["text"]])).collect::<Value>(),
            json!([
                ["you", "A table for Friday at 7:30, please."],
                ["them", "Sorry, we only have Saturday at Salt & Oak."],
            ]),
        );
        assert_eq!(call["hints"][0]["turn"], 1, "{call}");
    }
    assert_eq!(calls[0]["turns"][1]["t"], 4.0);
}

#[tokio::test]
async fn a_bad_line_or_file_is_named_and_does_not_stop_the_rest() {
    let ghost = Ghost::without_models();
    let good = call("good").to_string();
    let long = json!({ "turns": [{ "speaker": "you", "text": "a ".repeat(10_001) }] }).to_string();
    let bad_lines: [(&[u8], &str); 9] = [
        (br#"{"turns": [{"speaker": "you", "text": "cut sho"#, "line 1: the call is cut short"),
        (br#"{"turns": [{"speaker": "you","#, "line 3: the call is cut short"),
        (b"My calls", "line 5: expected a call"),
        (br#"{"turns": [], goal: 1}"#, "line 7, column 15: not valid JSON"),
        (br#"{"goal": "x"}"#, "line 9: the call needs `turns`"),
        (br#"{"turns": [{"speaker": "Bob", "text": ""}]}"#, "line 11: say which speaker"),
        (br#"{"turns": [], "today": "01/02/2027"}"#, "line 13: `today` must be"),
        (br#"{"turns": [{"text": "hi"}]}"#, "line 15: turn 1: `speaker` must be"),
        (long.as_bytes(), "line 17: turn 1: over 20000 characters"),
    ];
    let lines: Vec<_> = bad_lines.iter().flat_map(|(bad, _)| [bad, good.as_bytes()]).collect();
    let mixed = ghost.file("mixed.jsonl", lines.join(&b'\n'));
    let bad_files = [
        (ghost.file("empty.jsonl", "\n"), "holds no call"),
        (ghost.file("notes.txt", "Ring the garage\n"), "`Name: words`"),
        (ghost.file("latin.jsonl", encoding_rs::WINDOWS_1252.encode(&good).0), "save it as UTF-8"),
        (ghost.file("unmarked.jsonl", utf16(&good, u16::to_le_bytes)), "save it as UTF-8"),
        (ghost.file("late.srt", "1\n00:01 --> soon\nMe: hi\n"), "line 2: expected two times"),
        (ghost.file("names.txt", "Priya: hello\nDesk: hi\n"), "--me NAME: Desk, Priya"),
        (ghost.file("photo.wav", [0, 1, 2, 3].repeat(99)), "not a kind of audio"),
        (format!("{mixed}.missing"), "cannot open it"),
    ];
    let mut args = vec!["replay", "--json"];
    args.extend(bad_files.iter().map(|(file, _)| file.as_str()).chain([mixed.as_str()]));
    let ran = ghost.run(&args).await;
    let results = ran.lines();
    assert_eq!((ran.code, results.len()), (1, bad_files.len() + lines.len()), "{ran:?}");

    let (files, calls) = results.split_at(bad_files.len());
    for ((file, cause), result) in bad_files.iter().zip(files) {
        let error = result["error"].as_str().unwrap();
        assert!(error.starts_with(file) && error.contains(cause), "{error}");
    }
    for ((_, cause), pair) in bad_lines.iter().zip(calls.chunks(2)) {
        let error = pair[0]["error"].as_str().unwrap();
        assert!(error.starts_with(&format!("{mixed}: {cause}")), "{error}");
        assert_eq!((&pair[1]["ok"], &pair[1]["id"]), (&json!(true), &json!("good")));
    }
    assert!(!ghost.home().exists(), "replay stores nothing");

    let indented = format!("{{\"id\": \"cut sho\n {good}\n\t{good}\n");
    let results = ghost.run_with_input(&["replay", "--json", "-"], indented).await.lines();
    assert_eq!(Vec::from_iter(results.iter().map(|it| &it["ok"])), [false, true, true]);
}

#[tokio::test]
async fn silences_are_explained_and_another_language_is_said_to_be_so() {
    let ghost = Ghost::without_models();
    let call = json!({ "goal": "table on Friday, max $80", "turns": [
        { "speaker": "you", "text": "Do you have a table on Friday?" },
        { "speaker": "them", "text": "Lo siento, pero no tenemos una mesa para el viernes por 95" },
        { "speaker": "them", "text": "申し訳ありません、土曜日だけです" },
    ]});
    let file = ghost.file("call.json", call.to_string());
    let result = ghost.json(&["replay", &file, "--explain"]).await;
    assert_eq!((&result["foreign_turns"], &result["hints"]), (&json!([1, 2]), &json!([])));
    assert_eq!(result["summary"]["terms"]["amount"], Value::Null);
    assert_eq!(result["silences"].as_array().unwrap().len(), 3);
    let shown = ghost.run(&["replay", &file]).await.stdout;
    assert!(shown.contains("Not in English: 2 of 3 turns"), "{shown}");
}

#[tokio::test]
async fn the_label_of_a_figure_is_no_speaker() {
    let ghost = Ghost::without_models();
    let typed = "Me: Can you book it?\nTom: Here is your\nreference: 44719920.\n";
    let srt = "1\n00:01 --> 00:03\nMe: Can you book it?\n\n\
        2\n00:04 --> 00:06\nTom: Here is your\nreference: 44719920.\n";
    let files = [ghost.file("call.txt", typed), ghost.file("call.srt", srt)];
    let calls = ghost.run(&["replay", "--json", &files[0], &files[1]]).await.lines();
    let texts: Vec<_> = calls.iter().map(|call| &call["turns"][1]["text"]).collect();
    assert_eq!(texts, ["Here is your reference: 44719920."; 2]);
}
