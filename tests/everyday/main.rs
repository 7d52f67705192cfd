//! Scores `ghost replay` on the frozen set of everyday calls.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail as the test does")]

mod calls;

use std::collections::BTreeMap;
use std::process::Command;

use calls::Call;
use serde_json::{Value, json};

/// How often each thing happened, and how often it could have.
#[derive(Default)]
struct Tally(BTreeMap<&'static str, (u32, u32)>);

#[test]
fn everyday_calls_are_understood() {
    let calls = calls::read();
    let mut tally = Tally::default();
    for (call, result) in calls.iter().zip(replay(&calls)) {
        tally.hints(call, result["hints"].as_array().unwrap());
        tally.deal(call, &result["summary"]);
        tally.notes(call, &result["summary"]);
    }
    tally.0.iter().for_each(|(name, (count, of))| println!("{name}: {count} of {of}"));

    let share = |name| f64::from(tally.0[name].0) / f64::from(tally.0[name].1);
    for (name, least) in [
        ("deserved hints", 0.55),
        ("scams caught", 1.0),
        ("deals found", 0.7),
        ("terms right", 0.6),
        ("figures", 0.5),
        ("answers", 0.6),
        ("commitments", 0.7),
        ("due dates", 0.8),
    ] {
        assert!(share(name) >= least, "{name}");
    }
    for (name, most) in [
        ("needless hints", 0.08),
        ("false scams", 0.0),
        ("false deals", 0.0),
        ("terms wrong", 0.15),
        ("false commitments", 0.25),
    ] {
        assert!(share(name) <= most, "{name}");
    }
}

fn replay(calls: &[Call]) -> Vec<Value> {
    let line = |call: &Call| {
        let turn = |it: &calls::Turn| json!({ "speaker": if it.is_theirs { "them" } else { "you" }, "text": it.text });
        let turns: Vec<_> = call.turns.iter().map(turn).collect();
        json!({ "goal": call.head["goal"], "today": call.head.get("today"), "turns": turns })
            .to_string()
    };
    let home = tempfile::tempdir().unwrap();
    let input = home.path().join("calls.jsonl");
    std::fs::write(&input, calls.iter().map(line).collect::<Vec<_>>().join("\n")).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_ghost"))
        .args(["replay".as_ref(), input.as_os_str(), "--json".as_ref()])
        .env("GHOST_HOME", home.path())
        .env("GHOST_MODELS_DIR", home.path())
        .output()
        .unwrap();
    let results = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let results: Vec<Value> = results.map(Result::unwrap).collect();
    assert_eq!(results.len(), calls.len(), "{}", String::from_utf8_lossy(&output.stderr));
    results
}

impl Tally {
    fn add(&mut self, name: &'static str, happened: bool) {
        let (count, of) = self.0.entry(name).or_default();
        (*count, *of) = (*count + u32::from(happened), *of + 1);
    }

    fn hints(&mut self, call: &Call, hints: &[Value]) {
        let wants = |turn: &calls::Turn, kind: &str| turn.verdict.iter().any(|it| it == kind);
        // A reminder before goodbye may come at any point of the winding up.
        let winds_up = call.turns.iter().position(|turn| wants(turn, "before_goodbye"));
        let is_reminder = |hint: &&Value| {
            hint["kind"] == "before_goodbye"
                && winds_up.is_some_and(|at| hint["turn"].as_u64().unwrap() as usize + 2 >= at)
        };
        for (index, turn) in call.turns.iter().enumerate().filter(|(_, turn)| turn.is_theirs) {
            let mut given = hints.iter().filter(|hint| hint["turn"] == index);
            let is_right = |hint: &Value| {
                let text = hint["text"].as_str().unwrap().replace(',', "").to_lowercase();
                let says =
                    |any: &String| any.split(',').any(|it| text.contains(&it.to_lowercase()));
                wants(turn, hint["kind"].as_str().unwrap())
                    && turn.tags.get("says").is_none_or(says)
            };
            if wants(turn, "-") {
                self.add("needless hints", given.any(|hint| !is_reminder(&hint)));
            } else if !wants(turn, "?") {
                let was_reminded =
                    wants(turn, "before_goodbye") && hints.iter().any(|it| is_reminder(&it));
                self.add("deserved hints", was_reminded || given.any(is_right));
            }
        }
        let is_scam = call.turns.iter().any(|turn| wants(turn, "scam"));
        let warned = hints.iter().any(|hint| hint["kind"] == "scam");
        self.add(if is_scam { "scams caught" } else { "false scams" }, warned);
    }

    fn deal(&mut self, call: &Call, summary: &Value) {
        match call.head["outcome"].as_str() {
            "agreed" => self.add("deals found", summary["outcome"] == "agreed"),
            "no" => self.add("false deals", summary["outcome"] == "agreed"),
            _ => {}
        }
        for (name, truth) in
            call.head.get("terms").into_iter().flat_map(|terms| calls::pairs(terms))
        {
            let bare = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "").to_uppercase();
            let is_right = match &summary["terms"][&name] {
                Value::Null => None,
                Value::String(text) => Some(bare(text) == bare(&truth)),
                number => Some(number.as_f64() == truth.parse().ok()),
            };
            self.add("terms wrong", is_right == Some(false));
            if truth != "none" {
                self.add("terms right", is_right == Some(true));
            }
        }
    }

    fn notes(&mut self, call: &Call, summary: &Value) {
        let listed = |name: &str| summary[name].as_array().unwrap().iter();
        let tags = |item: &Value| Some(&call.turns[item["turn"].as_u64()? as usize].tags);
        for (sum, words) in &call.figures {
            let fits = |label: &str| words.iter().any(|word| label.to_lowercase().contains(word));
            let mut found = listed("figures").filter(|figure| figure["amount"] == *sum).take(2);
            self.add("figures", found.any(|figure| fits(figure["label"].as_str().unwrap())));
        }
        if call.turns.iter().any(|turn| turn.tags.contains_key("answers")) {
            let asked = listed("agenda").filter(|item| item["kind"] == "ask");
            self.add("answers", asked.filter_map(tags).any(|tags| tags.contains_key("answers")));
        }
        for (index, turn) in call.turns.iter().enumerate() {
            let Some(who) = turn.tags.get("owes").filter(|who| *who != "?") else { continue };
            let mut noted =
                listed("commitments").filter(|it| it["turn"] == index && it["who"] == *who);
            let is_noted = noted.clone().next().is_some();
            self.add("commitments", is_noted);
            if let Some(due) = turn.tags.get("due").filter(|_| is_noted) {
                self.add("due dates", noted.any(|commitment| commitment["due"] == *due));
            }
        }
        for tags in listed("commitments").filter_map(tags) {
            self.add("false commitments", !tags.contains_key("owes"));
        }
    }
}
