//! What can be asked of Ghost, and its answers. Every surface comes through here, so parsing,
//! policy and wording exist once.

mod execute;
mod report;
pub mod wording;

use ghost_copilot::call::{Mode, Refusal};
use ghost_policy::{Forbidden, Role, Surface};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::execute::{act, start};
pub use self::report::{no_call, read};
use crate::store::NoSuchCall;

/// Who is asking, and from where.
#[derive(Debug, Clone, Copy)]
pub struct Asker {
    pub role: Role,
    pub surface: Surface,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    /// Without `mode` or `callee_number`, it may begin with `room` or a number.
    pub goal: String,
    pub mode: Option<Mode>,
    pub callee_number: Option<String>,
    pub callee_label: Option<String>,
    /// The text of a facts file.
    pub facts: Option<String>,
}

/// A question about a call. The store can answer it when no gateway runs.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Query {
    Status,
    Log { n: Option<usize> },
    Transcript,
    Summary,
}

/// Something to do to a call.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Action {
    Speak { hint_id: Option<usize> },
    Hint,
    Hangup,
    Extend,
    Link,
    Press { digits: String },
    Note { text: String },
    Intervene { allow: bool },
    Say { text: String },
    Hush { on: bool },
    Pause { on: bool },
    Earpiece { on: bool },
    Sms { text: Option<String> },
}

/// An answer: fields for programs, and the same in words for people.
#[derive(Debug, Clone)]
pub struct Reply {
    pub verdict: Verdict,
    /// Plain text, safe for a terminal. In JSON it is `message`, or `error` on failure.
    pub text: String,
    pub fields: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Done,
    BadUsage,
    Forbidden,
    NotFound,
    Refused,
}

impl Reply {
    /// `fields` is a JSON object.
    pub fn done(text: impl Into<String>, fields: Value) -> Self {
        let fields = if let Value::Object(fields) = fields { fields } else { Map::new() };
        Self { verdict: Verdict::Done, text: text.into(), fields }
    }

    pub fn failed(verdict: Verdict, text: impl Into<String>) -> Self {
        Self { verdict, text: text.into(), fields: Map::new() }
    }

    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.fields.insert(name.to_owned(), serde_json::json!(value));
        self
    }

    pub fn is_ok(&self) -> bool {
        self.verdict == Verdict::Done
    }

    pub fn to_json(&self) -> Value {
        let mut json = Map::from_iter([("ok".to_owned(), self.is_ok().into())]);
        json.extend(self.fields.clone());
        if !self.text.is_empty() {
            let name = if self.is_ok() { "message" } else { "error" };
            json.insert(name.to_owned(), self.text.clone().into());
        }
        json.into()
    }

    pub fn from_json(json: Value) -> Option<Self> {
        let Value::Object(mut fields) = json else { return None };
        let ok = fields.shift_remove("ok")?.as_bool()?;
        let text = fields.shift_remove(if ok { "message" } else { "error" }).unwrap_or_default();
        let verdict = if ok { Verdict::Done } else { Verdict::Refused };
        Some(Self { verdict, text: text.as_str().unwrap_or_default().to_owned(), fields })
    }
}

impl From<anyhow::Error> for Reply {
    fn from(error: anyhow::Error) -> Self {
        let verdict = match &error {
            error if error.is::<Forbidden>() => Verdict::Forbidden,
            error if error.is::<NoSuchCall>() => Verdict::NotFound,
            error if error.downcast_ref() == Some(&Refusal::NoConsent) => Verdict::Forbidden,
            _ => Verdict::Refused,
        };
        Self::failed(verdict, wording::sentence(&format!("{error:#}")))
    }
}
