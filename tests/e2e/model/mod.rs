//! The language-model tier against a chat endpoint that misbehaves in every way we know.

mod fake;
mod recording;

use serde_json::{Value, json};

use self::fake::{Answer, Fake, KEY, Server};
use crate::support::{Ghost, Ran, Rig, apply, eventually, paused};

const GOAL: &str = "get my internet bill down from $95, at most $70";
/// No reflex has anything to say to this.
const CATCH: &str = "The router is normally collected by a courier firm.";
const GOOD_LINE: &str = "the router gets collected → ask who pays the courier";
/// Of a call with one turn: about its goal, that turn and the whole.
const QUESTIONS: usize = 3;

#[tokio::test]
async fn a_sound_line_is_a_hint_however_it_is_wrapped() {
    let answers = [
        Answer::Line(
            r#"```json
            {"clauses": [{"turn": 0, "begins": "The router", "acts": ["inform"]}],
             "hint": {"kind": "other", "text": "the router gets collected → ask who pays the courier"}}
            ```"#,
        ),
        Answer::Line(
            "<think>Is it $5?</think>\n\"the router gets collected -> ask who pays the courier\"\n",
        ),
        Answer::Choice(
            json!({ "message": { "content": [{ "type": "text", "text": GOOD_LINE }] } }),
        ),
    ];
    let fake = Fake::start(Server::Easy, answers).await;
    let ran = replay(&ghost_on(&fake), &[&[CATCH][..]; 3]).await;
    assert_eq!(hints(&ran), [[GOOD_LINE]; 3]);
    assert_eq!(ran.lines()[0]["hints"][0]["kind"], "model");
    let request = &fake.requests()[0];
    assert_eq!((&request["model"], &request["store"]), (&json!("test-model"), &json!(false)));
    assert_eq!(request["response_format"]["json_schema"]["strict"], true);
}

#[tokio::test]
async fn a_line_that_breaks_a_promise_is_never_shown() {
    let cut_short =
        json!({ "message": { "content": "a courier comes → do" }, "finish_reason": "length" });
    let refusal = json!({ "message": { "content": null, "refusal": "I cannot help with that." } });
    let cases = [
        (CATCH, Answer::Line("a courier comes → do you mind?"), "a question"),
        (CATCH, Answer::Line("a courier comes → offer $55"), "nobody gave"),
        (CATCH, Answer::Line("a courier comes → ask for Gerald"), "nobody gave"),
        (CATCH, Answer::Line("a courier comes → say you can pay $70"), "reveal their limit"),
        (CATCH, Answer::Line("Here is my advice:\na courier → ask"), "one short line"),
        (CATCH, Answer::Line("SILENT"), "nothing to say"),
        (CATCH, Answer::Choice(cut_short), "did not hold up"),
        (CATCH, Answer::Choice(refusal), "did not hold up"),
        (CATCH, Answer::Line("good news → sign up"), "did not hold up"),
    ];
    let mut script: Vec<_> = cases.iter().map(|case| case.1.clone()).collect();
    // The first answer that is cut short is asked for again, with room for reasoning.
    script.insert(6, cases[6].1.clone());
    let fake = Fake::start(Server::Easy, script).await;
    let calls: Vec<_> = cases.iter().map(|case| std::slice::from_ref(&case.0)).collect();
    let ran = replay(&ghost_on(&fake), &calls).await;
    assert_eq!((fake.turns_asked(), ran.lines().len()), (cases.len() + 1, cases.len()));
    for (call, (.., reason)) in ran.lines().iter().zip(cases) {
        assert_eq!(call["hints"], json!([]), "{reason}");
        assert!(
            call["silences"][0]["reason"].as_str().unwrap().contains(reason),
            "{reason}: {call}"
        );
    }
}

#[tokio::test]
async fn a_refused_option_is_dropped_for_good_and_no_other() {
    let (schema, object) = (json!("json_schema"), json!("json_object"));
    let none = json!("none");
    // The requests wasted, then the new cap, the old, the effort and the format.
    let servers = [
        (Server::Refuses("reasoning_effort"), 1, json!([800, null, null, schema])),
        (Server::OpenRouter, 1, json!([800, null, null, schema])),
        (Server::NoSchema, 1, json!([800, null, none, object])),
        (Server::Old, 5, json!([null, 800, null, null])),
        (Server::Reasons, 1, json!([2800, null, none, schema])),
        (Server::Ollama, 0, json!([800, 800, none, schema])),
    ];
    for (server, wasted, options) in servers {
        let fake = Fake::start(server, vec![Answer::Line(GOOD_LINE); 2]).await;
        let mut ghost = ghost_on(&fake);
        if let Server::Ollama = server {
            ghost.set("OPENAI_BASE_URL", "").set("GHOST_MODEL_URL", &fake.url);
        }
        assert_eq!(hints(&replay(&ghost, &[&[CATCH][..]; 2]).await), [[GOOD_LINE]; 2]);
        let requests = fake.requests();
        assert_eq!(requests.len(), wasted + 2 * QUESTIONS, "{options}");
        let turn = &requests[requests.len() - 2];
        let names = ["max_completion_tokens", "max_tokens", "reasoning_effort"];
        let sent =
            names.map(|name| &turn[name]).into_iter().chain([&turn["response_format"]["type"]]);
        assert_eq!(sent.cloned().collect::<Value>(), options);
    }
}

#[tokio::test]
async fn a_failure_costs_only_its_hint_and_a_server_that_wants_rest_gets_it() {
    let later = Some(("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"));
    let cases = [
        (
            Answer::Error(429, Some(("retry-after", "90")), "rate_limit_exceeded"),
            "rate-limiting",
            true,
        ),
        (Answer::Error(429, later, "rate_limit_exceeded"), "rate-limiting", true),
        (
            Answer::Error(429, Some(("retry-after-ms", "0")), "rate_limit_exceeded"),
            "rate-limiting",
            false,
        ),
        (Answer::Error(429, None, "insufficient_quota"), "out of quota", true),
        (Answer::Error(401, None, "invalid_api_key"), "OPENAI_API_KEY", true),
        (Answer::Error(400, None, "API_KEY_INVALID"), "refused the key", true),
        (
            Answer::Error(400, None, "max_completion_tokens exceeds the context length"),
            "400",
            false,
        ),
        (Answer::Error(404, None, "model_not_found"), "404", false),
        (Answer::Error(500, None, "server_error"), "500", false),
        (Answer::Page("<html>a complaint</html>"), "model_url", false),
    ];
    for (answer, cause, rests) in cases {
        let fake = Fake::start(Server::Easy, [answer, Answer::Line(GOOD_LINE)]).await;
        let ran =
            replay(&ghost_on(&fake), &[&[CATCH], &[CATCH], &["It would be $85 a month."]]).await;
        let counts: Vec<_> = hints(&ran).iter().map(Vec::len).collect();
        assert_eq!(counts, [0, usize::from(!rests), 1], "{ran:?}");
        assert_eq!(fake.turns_asked(), if rests { 1 } else { 3 }, "{cause}");
        assert!(ran.stderr.contains(cause), "{ran:?}");
        assert!(![KEY, "a complaint"].iter().any(|it| format!("{ran:?}").contains(it)), "{ran:?}");
    }

    let fake = Fake::start(Server::Easy, [Answer::Never]).await;
    let ran = replay(ghost_on(&fake).set("GHOST_HINT_TIMEOUT_MS", "100"), &[&[CATCH]]).await;
    assert!(ran.stderr.contains("hint_timeout_ms"), "{ran:?}");
}

#[tokio::test]
async fn secrets_never_reach_the_model() {
    let fake = Fake::start(Server::Easy, []).await;
    let ghost = ghost_on(&fake);
    let facts =
        ghost.file("facts.txt", "account number: 55018823\npassword: marmalade\nplan: fibre");
    let turns = [
        ("them", "What is the long number on the card?"),
        ("you", "It's 4111 1111 1111 1111."),
        ("them", "And the security code?"),
        ("you", "Seven three nine."),
        ("them", "So that is account 55018823, and I see marmalade here."),
        ("them", CATCH),
    ];
    let turns = turns.map(|(speaker, text)| json!({ "speaker": speaker, "text": text }));
    let call = json!({ "goal": format!("{GOAL}, card 5555 5555 5555 4444"), "turns": turns });
    ghost.run_with_input(&["replay", "-", "--facts", &facts], call.to_string()).await;

    let sent = json!(fake.requests()).to_string().to_lowercase();
    for shared in ["courier", "security code", "account number", "fibre"] {
        assert!(sent.contains(shared), "{shared} is not in {sent}");
    }
    for secret in ["4111", "5555", "seven three", "739", "55018823", "marmalade"] {
        assert!(!sent.contains(secret), "{secret} is in {sent}");
    }
}

#[tokio::test]
async fn openais_key_goes_to_no_other_server() {
    let (openai, other) =
        tokio::join!(Fake::start(Server::Easy, []), Fake::start(Server::Ollama, []));
    let mut ghost = ghost_on(&openai);
    replay(&ghost, &[&[CATCH]]).await;
    assert_eq!(openai.last_key(), Some(format!("Bearer {KEY}")));
    for path in ["", "/v1/", "/v1/chat/completions"] {
        replay(ghost.set("GHOST_MODEL_URL", &format!("{}{path}", other.url)), &[&[CATCH]]).await;
    }
    assert_eq!((other.requests().len(), other.last_key()), (3 * QUESTIONS, None));
    replay(ghost.set("GHOST_MODEL_API_KEY", "own"), &[&[CATCH]]).await;
    assert_eq!(other.last_key().unwrap(), "Bearer own");
}

#[apply(paused!)]
async fn a_reflex_does_not_wait_for_a_model_that_is_still_thinking() {
    let fake = Fake::start(Server::Easy, vec![Answer::Never; 4]).await;
    let mut rig = Rig::configured().await;
    fake.serve(&mut rig.ghost);
    rig.serve().await;
    let line = rig.connect(GOAL).await;

    rig.say(&line.them, CATCH).await;
    eventually("the model to be asked", async || (fake.turns_asked() > 0).then_some(())).await;
    rig.say(&line.them, "The best I can do is eighty five dollars a month.").await;
    assert_eq!(rig.ghost.event("hint").await["kind"], "price");
    line.them.hang_up();
    rig.finish().await;
    assert!(!rig.ghost.log().contains("hint_timeout_ms"), "the model had been given up first");
}

#[apply(paused!)]
async fn a_live_call_is_summarised_by_the_model_and_can_be_read_again() {
    let fake = Fake::start(Server::Easy, []).await;
    fake.summarise(review("The router is to be collected."));
    let mut rig = Rig::configured().await;
    fake.serve(&mut rig.ghost);
    rig.serve().await;
    let line = rig.connect(GOAL).await;
    rig.say(&line.them, CATCH).await;
    line.them.hang_up();
    rig.finish().await;
    let summary = &rig.ghost.json(&["summary"]).await["summary"];
    assert_eq!(
        json!([summary["reader"], summary["agreed"]]),
        json!(["model", "The router is to be collected."])
    );

    fake.summarise(review("A courier takes the router."));
    let reread = rig.ghost.json(&["reread"]).await;
    assert_eq!(&reread["first_summary"], summary);
    assert_eq!(reread["summary"]["agreed"], "A courier takes the router.");
    assert_eq!(rig.ghost.json(&["summary"]).await["summary"], reread["summary"]);
    let used = &rig.ghost.json(&["status"]).await["model"];
    assert_eq!(used["input_tokens"], 1000 * fake.requests().len());
}

/// A model's reading of a call whose first turn is [`CATCH`].
fn review(sentence: &str) -> Value {
    json!({
        "they_said": { "turn": 0, "quote": "router" },
        "outcome": "not_agreed",
        "sentence": sentence,
        "terms": {},
        "agenda": [],
        "figures": [],
        "commitments": [],
    })
}

fn ghost_on(fake: &Fake) -> Ghost {
    let mut ghost = Ghost::without_models();
    fake.serve(&mut ghost);
    ghost
}

/// Each call is the other party's turns.
async fn replay(ghost: &Ghost, calls: &[&[&str]]) -> Ran {
    let call = |turns: &&[&str]| {
        let turns: Value =
            turns.iter().map(|it| json!({ "speaker": "them", "text": it })).collect();
        format!("{}\n", json!({ "goal": GOAL, "turns": turns }))
    };
    let input: String = calls.iter().map(call).collect();
    let ran = ghost.run_with_input(&["replay", "-", "--json", "--explain"], input).await;
    assert_eq!(ran.code, 0, "{ran:?}");
    ran
}

fn hints(ran: &Ran) -> Vec<Vec<String>> {
    let text = |hint: &Value| hint["text"].as_str().unwrap().to_owned();
    ran.lines()
        .iter()
        .map(|call| call["hints"].as_array().unwrap().iter().map(text).collect())
        .collect()
}
