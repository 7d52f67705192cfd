//! The control API as an OpenAPI document, made from the types of its requests and answers.

use ghost_copilot::call::Record;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::agents::{ModelExchange, NextModelRequest};
use super::doctor::TestRequest;
use crate::calls::Start;
use crate::control::actions::{Consented, Hinted, HungUp, Linked};
use crate::control::agents::Message;
use crate::control::devices::{DeviceList, Invitation};
use crate::control::draft::Draft;
use crate::control::export::{self, Export};
use crate::control::forget::Forgotten;
use crate::control::gateway::{Activity, Running, Stopping};
use crate::control::history::{History, Search};
use crate::control::memory::compare::Comparison;
use crate::control::memory::contacts::{Contacts, Imported, Saved, Timeline};
use crate::control::memory::correct::CorrectedSummary;
use crate::control::memory::facts::SavedFacts;
use crate::control::memory::reread::Reread;
use crate::control::memory::todo::{Calendar, Due, Todo};
use crate::control::memory::{Change, Lookup};
use crate::control::queries::{Hints, Status, Summarised, Transcript};
use crate::control::sms::Texted;
use crate::control::start::{Planned, Started};
use crate::control::{Action, Answer, Done, OnlyWords, Query};

// What `Reply::to_json` puts around an answer.
#[derive(Serialize, JsonSchema)]
struct Success<T> {
    ok: bool,
    #[serde(flatten)]
    answer: T,
    /// The same in words.
    #[serde(skip_serializing_if = "String::is_empty")]
    message: String,
}

// The fields of whichever answer the message's request has.
#[derive(Serialize, JsonSchema)]
struct Relayed(Map<String, Value>);

impl Answer for Relayed {}

struct Document {
    paths: Value,
    answers: SchemaGenerator,
}

struct Operation<'a> {
    json: &'a mut Value,
    answers: &'a mut SchemaGenerator,
}

/// The contents of `docs/openapi.json`.
pub fn openapi() -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let settings = settings.with(|it| it.definitions_path = "/components/schemas".into());
    let mut document = Document { paths: json!({}), answers: settings.into_generator() };
    gateway_routes(&mut document);
    call_routes(&mut document);
    memory_routes(&mut document);

    let mut json: Value =
        serde_json::from_str(include_str!("preamble.json")).expect("preamble.json is JSON");
    json["paths"] = document.paths;
    json["components"]["schemas"] = document.answers.take_definitions(true).into();
    json
}

fn gateway_routes(api: &mut Document) {
    let health = api.route("get /healthz", "health", "Whether the gateway can take a call");
    health.json["security"] = json!([]);
    health.json["responses"] = json!({
        "200": { "description": "It can." },
        "503": { "description": "It is starting or stopping." },
    });
    api.route("get /metrics", "metrics", "Counters and timings for Prometheus")
        .gives("application/openmetrics-text", json!({ "type": "string" }));
    api.route("get /v1/gateway", "gateway", "The version and the active calls")
        .answers::<Activity>();
    api.route("post /v1/gateway/stop", "stop", "Stop the gateway (owner)").answers::<Stopping>();
    api.route("get /v1/doctor", "doctor", "How the gateway was started (owner)")
        .answers::<Running>();
    api.route(
        "post /v1/doctor/call",
        "testCall",
        "Ring the user, and stream a test's report (owner)",
    )
    .body(request::<TestRequest>())
    .gives("text/event-stream", json!({ "type": "string" }));

    api.route("post /v1/devices", "pair", "Make a one-time link that pairs a browser (owner)")
        .answers::<Invitation>();
    api.route("get /v1/devices", "devices", "List paired browsers (owner)").answers::<DeviceList>();
    api.route("delete /v1/devices/{device}", "revoke", "Shut a paired browser out (owner)")
        .parameter(json!({
            "name": "device", "in": "path", "required": true, "schema": { "type": "string" },
        }))
        .answers::<DeviceList>();

    api.route("post /v1/hermes", "hermes", "Carry out a message from the plugin or `ghost mcp`")
        .with_surface()
        .body(request::<Message>())
        .answers::<Relayed>();
    api.route(
        "post /v1/hermes/model",
        "hermes_model",
        "Collect a request for Hermes' model, or answer one",
    )
    .body(request::<ModelExchange>())
    .answers::<NextModelRequest>();
}

fn call_routes(api: &mut Document) {
    api.route("get /v1/calls", "history", "List or search past calls, newest first")
        .query(&request::<Search>())
        .answers::<History>();
    api.route("post /v1/calls", "start", "Start a call")
        .with_surface()
        .body(request::<Start>())
        .answers::<Started>();
    api.route("post /v1/plan", "plan", "How a call would be understood, without starting it")
        .body(request::<Start>())
        .answers::<Planned>();
    api.route("delete /v1/calls", "forgetAll", "Erase every call that is over (owner)")
        .answers::<Forgotten>();
    api.route("delete /v1/calls/{id}", "forget", "Erase one call, never as `current` (owner)")
        .answers::<Forgotten>();
    api.route("get /v1/calls/{id}/export", "export", "The call as a document")
        .query(&request::<export::Options>())
        .answers::<Export>();
    for (method, name) in [("get", "events"), ("post", "eventsByPost")] {
        let route = format!("{method} /v1/calls/{{id}}/events");
        api.route(&route, name, "The call's events, as server-sent events")
            .parameter(json!({ "$ref": "#/components/parameters/cursor" }))
            .streams_events();
    }

    for (verb, summary, fields) in variants::<Query>("verb") {
        let route = api.route(&format!("get /v1/calls/{{id}}/{verb}"), &verb, &summary);
        let route = route.query(&fields);
        match verb.as_str() {
            "status" => route.answers::<Status>(),
            "log" => route.answers::<Hints>(),
            "transcript" => route.answers::<Transcript>(),
            "summary" => route.answers::<Summarised>(),
            _ => route.answers::<Done>(),
        }
    }
    for (verb, summary, fields) in variants::<Action>("verb") {
        let mut route = api.route(&format!("post /v1/calls/{{id}}/{verb}"), &verb, &summary);
        if matches!(verb.as_str(), "link" | "press" | "say") {
            route = route.with_surface();
        }
        if fields["properties"] != json!({}) {
            route = route.body(fields);
        }
        match verb.as_str() {
            "hint" | "speak" => route.answers::<Hinted>(),
            "intervene" => route.answers::<Consented>(),
            "link" => route.answers::<Linked>(),
            "hangup" => route.answers::<HungUp>(),
            "draft" => route.answers::<Draft>(),
            "sms" => route.answers::<Texted>(),
            _ => route.answers::<Done>(),
        }
    }
}

fn memory_routes(api: &mut Document) {
    for (verb, summary, fields) in variants::<Lookup>("verb") {
        let route =
            api.route(&format!("get /v1/memory/{verb}"), &verb, &format!("{summary} (owner)"));
        let route = route.query(&fields);
        match verb.as_str() {
            "contacts" => route.answers::<Contacts>(),
            "contact" => route.answers::<Timeline>(),
            "facts" => route.answers::<SavedFacts>(),
            "todo" => route.answers::<Todo>(),
            "calendar" => route.answers::<Calendar>(),
            "compare" => route.answers::<Comparison>(),
            _ => route.answers::<OnlyWords>(),
        }
    }
    for (verb, summary, fields) in variants::<Change>("verb") {
        let route =
            api.route(&format!("post /v1/memory/{verb}"), &verb, &format!("{summary} (owner)"));
        let route = route.body(fields);
        match verb.as_str() {
            "save_contact" => route.answers::<Saved>(),
            "import_contacts" => route.answers::<Imported>(),
            "reread" => route.answers::<Reread>(),
            "raise" => route.answers::<Due>(),
            "correct" => route.answers::<CorrectedSummary>(),
            _ => route.answers::<OnlyWords>(),
        }
    }
}

impl Document {
    /// `route` is a method, a space and a path.
    fn route(&mut self, route: &str, id: &str, summary: &str) -> Operation<'_> {
        let (method, path) = route.split_once(' ').unwrap_or_default();
        let json = &mut self.paths[path][method];
        *json = json!({ "operationId": id, "summary": summary, "parameters": [] });
        let operation = Operation { json, answers: &mut self.answers };
        match path.contains("{id}") {
            true => operation.parameter(json!({ "$ref": "#/components/parameters/id" })),
            false => operation,
        }
    }
}

impl Operation<'_> {
    fn parameter(self, parameter: Value) -> Self {
        if let Value::Array(parameters) = &mut self.json["parameters"] {
            parameters.push(parameter);
        }
        self
    }

    fn with_surface(self) -> Self {
        self.parameter(json!({ "$ref": "#/components/parameters/surface" }))
    }

    fn query(self, fields: &Value) -> Self {
        let fields = fields["properties"].as_object().into_iter().flatten();
        fields.fold(self, |operation, (name, schema)| {
            operation.parameter(json!({ "name": name, "in": "query", "schema": schema }))
        })
    }

    fn body(self, schema: Value) -> Self {
        let needs_a_field = schema["required"].as_array().is_some_and(|names| !names.is_empty());
        let is_required = needs_a_field || schema["oneOf"].is_array();
        self.json["requestBody"] = json!({
            "required": is_required,
            "content": { "application/json": { "schema": schema } },
        });
        self
    }

    fn answers<T: Answer + JsonSchema>(self) {
        let schema = Success::<T>::json_schema(self.answers);
        self.gives("application/json", schema.into());
    }

    fn streams_events(self) {
        let schema = Success::<Record>::json_schema(self.answers);
        self.answers.definitions_mut().insert("Event".to_owned(), schema.into());
        self.gives("text/event-stream", json!({ "$ref": "#/components/schemas/Event" }));
    }

    fn gives(self, media_type: &str, schema: Value) {
        self.json["responses"] = json!({
            "200": { "description": "Done.", "content": { media_type: { "schema": schema } } },
            "4XX": { "$ref": "#/components/responses/Failure" },
        });
    }
}

fn request<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    T::json_schema(&mut settings.into_generator()).into()
}

/// Each variant of a tagged enum: its name, its doc comment, and the schema of its other fields.
fn variants<T: JsonSchema>(tag: &str) -> Vec<(String, String, Value)> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let split = |variant: &Value| {
        let mut fields: Map<_, _> = variant["properties"].as_object().cloned().unwrap_or_default();
        let name = text(&fields.shift_remove(tag).unwrap_or_default()["const"]);
        let required = variant["required"].as_array().into_iter().flatten();
        let required: Vec<_> = required.filter(|&name| name != tag).collect();
        let schema = json!({ "type": "object", "required": required, "properties": fields });
        (name, text(&variant["description"]), schema)
    };
    request::<T>()["oneOf"].as_array().into_iter().flatten().map(split).collect()
}
