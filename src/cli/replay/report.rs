//! What a replayed call came to.

use ghost_copilot::call::Hint;
use ghost_copilot::{Doubt, Goal, Summary, Turn};
use serde::Serialize;
use serde_json::Value;

use crate::control::{Answer, wording};
use crate::text::inert;

#[derive(Serialize)]
pub(super) struct ReplayReport<'a> {
    pub id: Value,
    #[serde(skip)]
    pub goal: Option<&'a Goal>,
    pub turns: Vec<Turn>,
    pub hints: Vec<Hint>,
    pub summary: Option<Summary>,
    pub doubts: Vec<Doubt>,
    pub foreign_turns: Vec<usize>,
    pub remarks: Vec<String>,
    /// With `--explain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub silences: Option<Vec<Silence>>,
}

/// Why a turn got no hint.
#[derive(Serialize)]
pub(super) struct Silence {
    pub turn: usize,
    pub reason: String,
}

impl Answer for ReplayReport<'_> {
    fn words(&self) -> String {
        let name = self.id.as_str().map_or_else(|| self.id.to_string(), str::to_owned);
        let mut out = vec![format!("── {}", inert(&name))];
        out.extend(self.remarks.iter().map(|remark| inert(remark)));
        out.extend(self.goal.map(wording::goal));
        let mut hints = self.hints.iter().peekable();
        let mut silences = self.silences.iter().flatten().peekable();
        for (index, turn) in self.turns.iter().enumerate() {
            out.push(wording::turn(turn));
            let silence = silences.next_if(|silence| silence.turn == index);
            out.extend(silence.map(|it| format!("             silent: {}", it.reason)));
            let next_at = self.turns.get(index + 1).map_or(f64::INFINITY, |next| next.t);
            while let Some(hint) =
                hints.next_if(|hint| hint.turn.map_or(hint.t <= next_at, |turn| turn <= index))
            {
                out.push(wording::hint(hint));
            }
        }
        out.extend(self.summary.iter().map(|summary| format!("\n{}\n", wording::summary(summary))));
        out.join("\n")
    }
}
