//! The shapes of a model's answers, and their schemas. Nothing in them has been checked.

use ghost_language::advice::{HintKind, Outcome};
use ghost_language::agenda::ItemKind;
use ghost_language::reading::{Act, Effect, Role};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::call::Side;
use crate::ledger::{FigureStatus, ItemStatus};

/// The most of any list that is read.
pub(super) const MAX_LISTED: usize = 24;

/// In the order of the brief.
const HINT_KINDS: [(&str, HintKind); 11] = [
    ("scam", HintKind::Scam),
    ("changed", HintKind::Changed),
    ("price", HintKind::Price),
    ("fee", HintKind::Fee),
    ("conflict", HintKind::Conflict),
    ("refusal", HintKind::Refusal),
    ("pressure", HintKind::Pressure),
    ("vague", HintKind::Vague),
    ("fact", HintKind::Fact),
    ("before_goodbye", HintKind::BeforeGoodbye),
    ("other", HintKind::Model),
];

#[derive(Deserialize)]
pub(super) struct AgendaAnswer {
    pub items: Vec<Item>,
}

#[derive(Deserialize)]
pub(super) struct Item {
    pub kind: ItemKind,
    pub quote: String,
}

#[derive(Deserialize)]
pub(super) struct TurnAnswer {
    #[serde(default)]
    pub addresses_assistant: bool,
    pub clauses: Vec<Clause>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    pub hint: Option<Hint>,
}

#[derive(Deserialize)]
pub(super) struct Clause {
    pub turn: usize,
    pub begins: String,
    pub acts: Vec<String>,
    #[serde(default)]
    pub figures: Vec<Mention>,
}

#[derive(Deserialize)]
pub(super) struct Mention {
    pub quote: String,
    pub role: String,
}

#[derive(Deserialize)]
pub(super) struct Finding {
    pub item: String,
    pub effect: String,
    pub quote: String,
}

#[derive(Deserialize)]
pub(super) struct Hint {
    kind: String,
    pub text: String,
    pub cue: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct SummaryAnswer {
    #[serde(default)]
    pub addresses_assistant: bool,
    pub scam: Option<Quote>,
    pub you_said: Option<Quote>,
    pub they_said: Option<Quote>,
    pub outcome: Outcome,
    pub sentence: String,
    pub terms: Terms,
    pub agenda: Vec<Standing>,
    pub figures: Vec<Figure>,
    pub commitments: Vec<Commitment>,
}

#[derive(Deserialize)]
pub(super) struct Quote {
    pub turn: usize,
    pub quote: String,
}

#[derive(Deserialize)]
pub(super) struct Terms {
    pub amount: Option<Term>,
    pub date: Option<Term>,
    pub time: Option<Term>,
    pub party_size: Option<Term>,
    pub reference: Option<Term>,
    pub contact: Option<Term>,
}

#[derive(Deserialize)]
pub(super) struct Term {
    #[serde(flatten)]
    pub said: Quote,
    value: Value,
}

#[derive(Deserialize)]
pub(super) struct Standing {
    pub kind: ItemKind,
    pub item: String,
    pub status: ItemStatus,
    pub said: Option<Quote>,
}

#[derive(Deserialize)]
pub(super) struct Figure {
    #[serde(flatten)]
    pub said: Quote,
    pub amount: f64,
    pub label: String,
    pub status: FigureStatus,
}

#[derive(Deserialize)]
pub(super) struct Commitment {
    #[serde(flatten)]
    pub said: Quote,
    pub who: Side,
    pub text: String,
    pub due: Option<String>,
}

impl Hint {
    pub fn kind(&self) -> HintKind {
        let known = HINT_KINDS.iter().find(|(name, _)| *name == self.kind);
        known.map_or(HintKind::Model, |(_, kind)| *kind)
    }
}

impl Term {
    /// A server that enforces no schema may let a number through.
    pub fn value(&self) -> String {
        self.value.as_str().map_or_else(|| self.value.to_string(), str::to_owned)
    }
}

/// The object in a model's text, whatever fence or preamble is around it.
pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::Deserializer::from_str(&text[text.find('{')?..]).into_iter().next()?.ok()
}

pub(super) fn agenda_schema() -> Value {
    object(json!({ "items": list(json!({ "kind": item_kind(), "quote": of("string") })) }))
}

pub(super) fn turn_schema() -> Value {
    let text = of("string");
    let acts = one_of(Act::ALL.iter().map(|act| act.name()));
    let role = one_of(Role::ALL.iter().map(|role| role.name()));
    let effect = one_of([Effect::Met, Effect::Refused, Effect::Broken].map(Effect::name));
    let kind = one_of(HINT_KINDS.map(|(name, _)| name));
    object(json!({
        "addresses_assistant": of("boolean"),
        "clauses": list(json!({
            "turn": of("integer"),
            "begins": text,
            "acts": { "type": "array", "items": acts },
            "figures": list(json!({ "quote": text, "role": role })),
        })),
        "findings": list(json!({ "item": text, "effect": effect, "quote": text })),
        "hint": or_null(object(json!({ "kind": kind, "text": text, "cue": text }))),
    }))
}

pub(super) fn summary_schema() -> Value {
    let (text, turn) = (of("string"), of("integer"));
    let quote = or_null(object(json!({ "turn": turn, "quote": text })));
    let term = or_null(object(json!({ "turn": turn, "quote": text, "value": text })));
    let terms = ["amount", "date", "time", "party_size", "reference", "contact"];
    object(json!({
        "addresses_assistant": of("boolean"),
        "scam": quote,
        "you_said": quote,
        "they_said": quote,
        "outcome": one_of(["agreed", "partial", "not_agreed", "unclear"]),
        "sentence": text,
        "terms": object(terms.into_iter().map(|name| (name, term.clone())).collect()),
        "agenda": list(json!({
            "kind": item_kind(),
            "item": text,
            "status": one_of(["met", "refused", "broken", "open"]),
            "said": quote,
        })),
        "figures": list(json!({
            "turn": turn,
            "quote": text,
            "amount": of("number"),
            "label": text,
            "status": one_of(["agreed", "offered", "declined", "mentioned"]),
        })),
        "commitments": list(json!({
            "turn": turn,
            "quote": text,
            "who": one_of(["you", "them"]),
            "text": text,
            "due": or_null(of("string")),
        })),
    }))
}

/// Strict schemas require every property, and allow no other.
fn object(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().into_iter().flat_map(|it| it.keys()).collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": names,
        "additionalProperties": false,
    })
}

fn list(properties: Value) -> Value {
    json!({ "type": "array", "items": object(properties) })
}

fn or_null(schema: Value) -> Value {
    json!({ "anyOf": [of("null"), schema] })
}

fn of(kind: &str) -> Value {
    json!({ "type": kind })
}

fn one_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Value {
    json!({ "type": "string", "enum": Value::from_iter(names) })
}

fn item_kind() -> Value {
    one_of(["get", "ask", "avoid"])
}
