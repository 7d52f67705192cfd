//! `docs/openapi.json` describes every route of the control API, and no other.

use std::collections::BTreeSet;
use std::path::Path;

use reqwest::Method;
use serde_json::Value;

use crate::support::{Ghost, Rig, apply, paused};

/// A method and a path.
type Route = (String, String);

#[test]
fn the_openapi_file_is_made_from_the_types() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/openapi.json");
    let made = format!("{:#}\n", ghost_call::openapi());
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(&file, &made).unwrap();
    }
    let is_current = std::fs::read_to_string(file).unwrap() == made;
    assert!(is_current, "run `UPDATE_OPENAPI=1 cargo test --test e2e made_from_the_types`");
}

fn documented(specification: &Value) -> BTreeSet<Route> {
    let paths = specification["paths"].as_object().unwrap().iter();
    let methods = |(path, item): (&String, &Value)| -> Vec<Route> {
        item.as_object().unwrap().keys().map(|method| (method.clone(), path.clone())).collect()
    };
    paths.flat_map(methods).collect()
}

/// A router cannot be asked for its routes, so paths come from the source, and the gateway is
/// asked which methods and verbs each takes.
async fn served(ghost: &Ghost) -> BTreeSet<Route> {
    let source = source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let paths = source.split(".route(").skip(1).filter_map(|rest| rest.split('"').nth(1));
    let is_api = |path: &&str| path.starts_with("/v1/") || ["/healthz", "/metrics"].contains(path);
    let mut routes = BTreeSet::new();
    for path in paths.filter(is_api) {
        for method in ["get", "post", "put", "patch", "delete"] {
            // An agent may neither stop the gateway nor forget, and the call is over.
            let probe = path.replace("{id}", "current").replace("{verb}", "unknown");
            // This one is hidden from an agent, and would make the owner wait for a sound request.
            let (role, body) =
                if path == "/v1/hermes/model" { ("owner", "?") } else { ("agent", "") };
            let answer = ask(ghost, role, method, &probe, body).await.1;
            let verbs = answer.split("expected one of").nth(1).filter(|_| path.ends_with("{verb}"));
            let paths = match verbs {
                _ if answer == "Not found\n" => Vec::new(),
                Some(list) => list
                    .split('`')
                    .skip(1)
                    .step_by(2)
                    .map(|it| path.replace("{verb}", it))
                    .collect(),
                None => vec![path.to_owned()],
            };
            routes.extend(paths.into_iter().map(|path| (method.to_owned(), path)));
        }
    }
    routes
}

fn source(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(folder) => folder.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap_or_default(),
    }
}

async fn ask(ghost: &Ghost, role: &str, method: &str, path: &str, body: &str) -> (u16, String) {
    let method = Method::from_bytes(method.to_uppercase().as_bytes()).unwrap();
    let request = ghost.http().request(method, ghost.url(path)).bearer_auth(ghost.token(role));
    let response = request.body(body.to_owned()).send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

/// Holds a value to as much of JSON Schema as the file uses. A field that it omits is a fault.
fn check(value: &Value, schema: &Value, specification: &Value, at: &str) {
    if let Some(pointer) = schema["$ref"].as_str() {
        return check(value, specification.pointer(&pointer[1..]).unwrap(), specification, at);
    }
    if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        let is_chosen = |choice: &&Value| match choice["type"].as_str() {
            Some("null") => value.is_null(),
            Some("string") => allows(choice, value),
            Some(_) => choice["properties"]["type"]["const"] == value["type"],
            None => !value.is_null(),
        };
        let choice = choices.iter().find(is_chosen).unwrap_or_else(|| panic!("{at}: {value}"));
        return check(value, &whole(choice, schema, specification), specification, at);
    }
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    assert!(schema["type"].to_string().contains(kind), "{at}: {value} is not {schema}");
    assert!(allows(schema, value), "{at}: {value}");
    for name in schema["required"].as_array().into_iter().flatten() {
        assert!(
            value.is_null() || value.get(name.as_str().unwrap()).is_some(),
            "{at} lacks {name}"
        );
    }
    for item in value.as_array().into_iter().flatten() {
        check(item, &schema["items"], specification, at);
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        let described = schema["properties"].get(name).or(schema.get("additionalProperties"));
        let described = described.unwrap_or_else(|| panic!("{at}: `{name}` is not documented"));
        check(field, described, specification, &format!("{at} {name}"));
    }
}

fn allows(schema: &Value, value: &Value) -> bool {
    schema["enum"].as_array().is_none_or(|all| all.contains(value))
        && schema.get("const").is_none_or(|only| only == value)
}

/// One of a schema's choices, with the fields that it refers to and those that they all share.
fn whole(choice: &Value, shared: &Value, specification: &Value) -> Value {
    let mut whole = choice.clone();
    if choice["type"] != "object" {
        return whole;
    }
    let pointer = whole.as_object_mut().unwrap().remove("$ref");
    let referred = pointer.map(|it| specification.pointer(&it.as_str().unwrap()[1..]).unwrap());
    for part in referred.into_iter().chain([shared]) {
        for (name, field) in part["properties"].as_object().into_iter().flatten() {
            whole["properties"][name] = field.clone();
        }
        let required = part["required"].as_array().into_iter().flatten().cloned();
        whole["required"].as_array_mut().unwrap().extend(required);
    }
    whole
}

#[apply(paused!)]
async fn the_openapi_file_matches_the_routes_and_their_answers() {
    let (rig, specification) = (Rig::new().await, ghost_call::openapi());
    let ghost = &rig.ghost;
    let line = rig.connect("book a table Friday 8pm").await;
    rig.say(&line.them, "I am sorry, we only have Saturday.").await;
    let answers = async |method: &str, path: &str, body: &str| {
        let (status, answer) =
            ask(ghost, "owner", method, &path.replace("{id}", &line.id), body).await;
        let content = &specification["paths"][path][method]["responses"]["200"]["content"];
        assert_eq!(status, 200, "{path}: {answer}");
        let schema = &content["application/json"]["schema"];
        check(&serde_json::from_str(&answer).unwrap(), schema, &specification, path);
    };
    for (verb, body) in [
        ("hint", ""),
        ("link", ""),
        ("note", r#"{"text": "name: Moreau"}"#),
        ("intervene", r#"{"allow": true}"#),
        ("hush", r#"{"on": true}"#),
        ("extend", ""),
        ("hangup", ""),
        ("draft", ""),
        ("sms", r#"{"text": "Thank you."}"#),
    ] {
        answers("post", &format!("/v1/calls/{{id}}/{verb}"), body).await;
    }
    for verb in ["status", "log", "transcript", "summary", "export"] {
        answers("get", &format!("/v1/calls/{{id}}/{verb}"), "").await;
    }
    answers("get", "/v1/calls", "").await;
    answers("get", "/v1/gateway", "").await;
    answers("post", "/v1/plan", r#"{"goal": "a refund"}"#).await;
    answers("post", "/v1/devices", "").await;
    for (verb, body) in [
        ("save_contact", r#"{"name": "gym", "number": "+12025550102"}"#),
        ("save_fact", r#"{"label": "name", "value": "Moreau"}"#),
        ("import_contacts", r#"{"text": "vet,+12025550111"}"#),
        ("correct", r#"{"what": "commitment 1", "value": "Ring back"}"#),
        ("correct", r#"{"what": "due 1", "value": "2020-01-01"}"#),
        ("raise", ""),
    ] {
        answers("post", &format!("/v1/memory/{verb}"), body).await;
    }
    for verb in ["contacts", "facts", "todo", "calendar"] {
        answers("get", &format!("/v1/memory/{verb}"), "").await;
    }
    for event in ghost.events_until(|event| event["type"] == "summary").await {
        check(&event, &specification["components"]["schemas"]["Event"], &specification, "event");
    }
    let (documented, served) = (documented(&specification), served(ghost).await);
    assert_eq!(documented.symmetric_difference(&served).collect::<Vec<_>>(), [] as [&Route; 0]);

    answers("delete", "/v1/calls/{id}", "").await;
    answers("post", "/v1/calls", r#"{"goal": "a refund"}"#).await;
}
