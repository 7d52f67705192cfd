//! The tools that a model may call, and what it is shown in return.

use anyhow::Result;
use ghost_copilot::call::Record;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::chat::call_id;
use super::{Intent, Secrets};
use crate::calls::Start;
use crate::control::actions::Linked;
use crate::control::{Action, CallRequest, Query, Reply, Verdict, wording};
use crate::providers::hermes::QUOTED;

pub const START: &str = "ghost_start";
pub const INTERVENE: &str = "ghost_intervene";

/// The plugin registers its tools from this same file, so it needs no gateway to do that.
const CATALOGUE: &str = include_str!("../../../hermes/tools.json");

#[derive(Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub read_only: bool,
    pub parameters: Map<String, Value>,
}

pub fn catalogue() -> Result<Vec<Tool>> {
    let mut file: Value = serde_json::from_str(CATALOGUE)?;
    Ok(serde_json::from_value(file["tools"].take())?)
}

/// An `Err` is the whole answer.
pub fn read(name: &str, arguments: &Value) -> Result<Intent, Reply> {
    if !arguments.is_object() && !arguments.is_null() {
        return Err(bad("The arguments must be a JSON object.".to_owned()));
    }
    let given = Arguments(arguments);
    let request = match name {
        START => return given.start().map(Intent::Start),
        INTERVENE => {
            CallRequest::Act(Action::Say { text: given.text("text")?.unwrap_or_default() })
        }
        "ghost_status" => CallRequest::Read(Query::Status),
        "ghost_hint_latest" => CallRequest::Read(Query::Log { n: given.count("n")? }),
        "ghost_speak" => CallRequest::Act(Action::Speak { hint_id: given.count("hint_id")? }),
        "ghost_hangup" => CallRequest::Act(Action::Hangup),
        "ghost_summary" => CallRequest::Read(Query::Summary),
        _ => return Err(bad("Ghost has no such tool. List its tools again.".to_owned())),
    };
    Ok(Intent::Call(call_id(&given.text("session_id")?.unwrap_or_default())?, request))
}

/// A reply about the call with this log, as a model may see it.
pub fn for_model(mut reply: Reply, log: &[Record]) -> Reply {
    let secrets = Secrets::of(log);
    // A link or an id is no fact, but may look like one by chance.
    let is_plumbing = |name: &str| matches!(name, "session_id" | "links" | "started_at");
    let shown = reply.fields.iter_mut().filter(|(name, _)| !is_plumbing(name));
    shown.for_each(|(_, value)| secrets.withhold_within(value));
    let links = reply.answer().map(|Linked { links, .. }| [Some(links.you), links.them]);
    let links: Vec<_> = links.into_iter().flatten().flatten().collect();
    let lines = reply.text.lines().map(|line| {
        let is_link = links.iter().any(|link| line.ends_with(link.as_str()));
        if is_link { line.to_owned() } else { secrets.withhold(line) }
    });
    reply.text = wording::lines(lines, "");

    if !reply.quoting.is_empty() {
        // The words repeat them.
        let fields = [reply.quoting, &["message"]].concat();
        let mark = json!({ "fields": fields, "notice": QUOTED });
        reply.fields.shift_insert(0, "quoted_data".to_owned(), mark);
    }
    reply
}

/// Models write `""` or null for what they leave out, and put numbers in quotes, or take them off.
struct Arguments<'a>(&'a Value);

impl Arguments<'_> {
    fn start(&self) -> Result<Start, Reply> {
        let mode = self.text("mode")?.map(|mode| mode.to_lowercase().replace("phone", "twilio"));
        let mode = serde_json::from_value(mode.into());
        Ok(Start {
            goal: self.text("goal")?.unwrap_or_default(),
            mode: mode.map_err(|_| bad("`mode` must be twilio, web or room.".to_owned()))?,
            callee_number: self.text("callee_number")?,
            callee_label: self.text("callee_label")?,
            ..Start::default()
        })
    }

    fn text(&self, name: &str) -> Result<Option<String>, Reply> {
        match &self.0[name] {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim().to_owned()).filter(|it| !it.is_empty())),
            Value::Number(number) => Ok(Some(number.to_string())),
            _ => Err(bad(format!("`{name}` must be one string or number."))),
        }
    }

    fn count(&self, name: &str) -> Result<Option<usize>, Reply> {
        let count = self.text(name)?.map(|text| text.trim_end_matches(".0").parse());
        count.transpose().map_err(|_| bad(format!("`{name}` must be a whole number, from 1 up.")))
    }
}

fn bad(text: String) -> Reply {
    Reply::failed(Verdict::BadUsage, text)
}
