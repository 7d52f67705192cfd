//! A typed answer, and what it becomes on its way out.

use anyhow::{Context, Result};
use ghost_copilot::call::{Record, Refusal};
use ghost_policy::Forbidden;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::wording;
use crate::store::{CallId, NoSuchCall};

/// What a request came to. Its JSON, its schema and its words are each made from the type.
pub trait Answer: Serialize {
    /// Its fields that can hold the other party's words, of which a model must be warned.
    const QUOTING: &[&str] = &[];

    /// Plain text, safe for a terminal.
    fn words(&self) -> String {
        String::new()
    }

    fn verdict(&self) -> Verdict {
        Verdict::Done
    }
}

/// The call that was acted on. Every answer about one call holds as much.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Done {
    pub session_id: CallId,
    #[serde(skip)]
    pub(super) words: &'static str,
}

impl Answer for Done {
    fn words(&self) -> String {
        self.words.to_owned()
    }
}

/// An answer that is only words.
#[derive(Serialize, JsonSchema)]
pub struct OnlyWords {
    #[serde(skip)]
    words: String,
}

impl Answer for OnlyWords {
    fn words(&self) -> String {
        self.words.clone()
    }
}

/// An event as followers get it, with the line to show for it.
impl Answer for Record {
    fn words(&self) -> String {
        wording::event(&self.event).unwrap_or_default()
    }
}

/// An answer as it travels: fields for programs, and words for people. Outside `control`, its
/// fields are written and read only as types.
#[derive(Debug, Clone)]
pub struct Reply {
    pub verdict: Verdict,
    /// Plain text, safe for a terminal. In JSON it is `message`, or `error` on failure.
    pub text: String,
    pub(super) fields: Map<String, Value>,
    pub(super) quoting: &'static [&'static str],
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
    pub fn of<A: Answer>(answer: &A) -> Self {
        let reply = Self::new(answer.verdict(), answer.words()).with(answer);
        debug_assert!(A::QUOTING.iter().all(|&name| reply.fields.contains_key(name)));
        Self { quoting: A::QUOTING, ..reply }
    }

    fn new(verdict: Verdict, text: String) -> Self {
        Self { verdict, text, fields: Map::new(), quoting: &[] }
    }

    /// A success with nothing to add for a program.
    pub fn said(text: impl Into<String>) -> Self {
        Self::of(&OnlyWords { words: text.into() })
    }

    /// The answer that this was made from, less whatever only its words held.
    pub fn answer<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.fields).context("The gateway is another version. `ghost stop` ends it")
    }

    pub fn failed(verdict: Verdict, text: impl Into<String>) -> Self {
        Self::new(verdict, text.into())
    }

    /// Adds the fields of a struct.
    pub fn with(mut self, more: &impl Serialize) -> Self {
        if let Value::Object(fields) = json!(more) {
            self.fields.extend(fields);
        }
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
        Some(Self { fields, ..Self::new(verdict, text.as_str().unwrap_or_default().to_owned()) })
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
