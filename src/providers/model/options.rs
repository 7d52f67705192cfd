//! The fields of a request on which servers disagree. Each is given up for good once it is refused.

use ghost_copilot::model::Question;
use serde_json::{Value, json};

const CAP: &str = "max_completion_tokens";
const OLD_CAP: &str = "max_tokens";
const EFFORT: &str = "reasoning_effort";
const FORMAT: &str = "response_format";
const STORE: &str = "store";
/// For a model that reasons whatever it is told, since its reasoning counts against the cap.
const REASONING_TOKENS: u32 = 2000;

#[derive(Clone, PartialEq)]
pub(super) struct OptionalFields {
    labels: Vec<&'static str>,
    /// Otherwise it asks for any JSON object, and the brief gives the shape.
    has_schema: bool,
    has_tried_old_cap: bool,
    reasons: bool,
}

impl OptionalFields {
    /// OpenAI refuses the old cap, and Ollama ignores the new one.
    pub fn new(is_openai: bool) -> Self {
        let old_cap = (!is_openai).then_some(OLD_CAP);
        let labels = [CAP, EFFORT, STORE, FORMAT].into_iter().chain(old_cap).collect();
        Self { labels, has_schema: true, has_tried_old_cap: !is_openai, reasons: false }
    }

    pub fn fields(&self, question: Question) -> impl Iterator<Item = (&'static str, Value)> {
        let value = move |name| match name {
            EFFORT => json!("none"),
            STORE => json!(false),
            FORMAT if self.has_schema => json!({
                "type": "json_schema",
                "json_schema": { "name": "reading", "strict": true, "schema": question.schema() },
            }),
            FORMAT => json!({ "type": "json_object" }),
            _ => json!(question.max_tokens() + if self.reasons { REASONING_TOKENS } else { 0 }),
        };
        self.labels.iter().map(move |&name| (name, value(name)))
    }

    /// What to try next, if the complaint is about one of these.
    pub fn after_complaint(&self, complaint: &str) -> Option<Self> {
        // A prompt that is too long is blamed on the cap, which is not at fault.
        if ["context length", "context_length", "context window"]
            .iter()
            .any(|it| complaint.contains(it))
        {
            return None;
        }
        let (refused, mut next) = (self.named_in(complaint)?, self.clone());
        if refused == FORMAT && std::mem::take(&mut next.has_schema) {
            return Some(next);
        }
        next.labels.retain(|name| *name != refused);
        if refused == CAP && !std::mem::replace(&mut next.has_tried_old_cap, true) {
            next.labels.push(OLD_CAP);
        }
        Some(next)
    }

    pub fn with_room_for_reasoning(&self) -> Option<Self> {
        (!self.reasons).then(|| Self { reasons: true, ..self.clone() })
    }

    /// The option in the complaint's `param`, or else the first that it mentions: some servers go
    /// on to quote the whole request.
    fn named_in(&self, complaint: &str) -> Option<&'static str> {
        let fields: Value = serde_json::from_str(complaint).unwrap_or_default();
        let param = fields["error"]["param"].as_str().filter(|it| !it.is_empty());
        let text = param.unwrap_or(complaint).to_ascii_lowercase();
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.find_map(|word| {
            // OpenRouter says only "Reasoning is mandatory", and Gemini speaks of thinking.
            let name = match word {
                "reasoning" | "thinking" => EFFORT,
                "json_schema" | "json_object" | "schema" => FORMAT,
                word => word,
            };
            self.labels.iter().copied().find(|own| *own == name)
        })
    }
}
