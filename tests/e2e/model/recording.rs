//! Requests written to a file, and answers played back from one.

use serde_json::{Value, json};

use crate::support::Ghost;

const CALL: &str = include_str!("../../fixtures/model/call.txt");
/// Model-written, from the requests.
const ANSWERS: &str = include_str!("../../fixtures/model/answers.jsonl");

fn objects(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[tokio::test]
async fn the_same_requests_are_written_with_and_without_their_answers() {
    let ghost = Ghost::without_models();
    let (call, answers) = (ghost.file("call.txt", CALL), ghost.file("answers.jsonl", ANSWERS));
    let [first, second] = ["first", "second"].map(|name| format!("{call}.{name}"));
    let unanswered = ghost.json(&["replay", &call, "--model-requests", &first]).await;
    assert_eq!(unanswered, ghost.json(&["replay", &call]).await);
    ghost.json(&["replay", &call, "--model-requests", &second, "--model-answers", &answers]).await;

    let [requests, again] = [&first, &second].map(|it| std::fs::read_to_string(it).unwrap());
    assert_eq!(requests, again);
    let ids = |lines| objects(lines).iter().map(|it| it["id"].clone()).collect::<Vec<_>>();
    assert_eq!(ids(&requests), ids(ANSWERS));

    let ran = ghost.run(&["replay", &call, "--model-requests", &answers]).await;
    assert!(ran.code == 1 && ran.stderr.contains("exists already"), "{ran:?}");
}

#[tokio::test]
async fn recorded_answers_give_the_hints_and_the_summary() {
    let ghost = Ghost::without_models();
    let (call, answers) = (ghost.file("call.txt", CALL), ghost.file("answers.jsonl", ANSWERS));
    let result = ghost.json(&["replay", &call, "--model-answers", &answers]).await;
    let hints = result["hints"].as_array().unwrap().iter();
    let turns: Value = hints.map(|hint| hint["turn"].clone()).collect();
    assert_eq!((turns, &result["remarks"]), (json!([1, 3]), &json!([])), "{result}");

    let (summary, terms) = (&result["summary"], &result["summary"]["terms"]);
    assert_eq!(json!([summary["reader"], summary["outcome"]]), json!(["model", "agreed"]));
    assert_eq!(
        json!([terms["amount"], terms["date"], terms["time"], terms["reference"]]),
        json!([110.0, "2027-03-12", "14:00", "PT308"])
    );
    assert_eq!(summary["commitments"][0]["due"], "2027-03-11");
}
