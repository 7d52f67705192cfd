//! A call to read: the summary, then the transcript with its hints.

use ghost_copilot::call::View;

use crate::control::wording;
use crate::store::CallRow;
use crate::text::{clock, inert};

/// `remarks` follow the summary.
pub fn write(row: &CallRow, view: &View, remarks: impl Iterator<Item = String>) -> String {
    let mut out = format!("# Call {}\n\n- **When:** {}\n", row.id, row.local_time());
    out.extend(view.opening.callee_label.iter().map(|it| format!("- **With:** {}\n", escape(it))));
    out += &format!("- **Goal:** {}\n", escape(&view.opening.goal));
    out.extend(view.ending.iter().map(|it| format!("- **End:** {}\n", escape(&it.message))));

    if let Some(summary) = &view.summary {
        let summary = wording::summary(summary);
        let mut lines = summary.lines().map(escape);
        out.extend(lines.next().map(|heading| format!("\n## {heading}\n\n")));
        out.extend(lines.map(|line| format!("- {line}\n")));
    }
    out.extend(remarks.map(|remark| format!("- {}\n", escape(&remark))));

    let turns = view.turns.iter().map(|turn| {
        let (time, speaker) = (clock(turn.t), wording::speaker(turn.speaker));
        (turn.t, format!("\n**{time} {speaker}:** {}\n", escape(&turn.text)))
    });
    let hints =
        view.hints.iter().filter(|hint| !hint.text.is_empty()).map(|hint| {
            (hint.t, format!("\n> **{} hint:** {}\n", clock(hint.t), escape(&hint.text)))
        });
    let mut timeline: Vec<_> = turns.chain(hints).collect();
    timeline.sort_by(|a, b| a.0.total_cmp(&b.0));
    out += "\n## Transcript\n";
    out.extend(timeline.is_empty().then_some("\nNo words on record.\n"));
    out.extend(timeline.into_iter().map(|(_, paragraph)| paragraph));
    out
}

/// One line with no markup in it, for a place that is not the start of a line.
fn escape(text: &str) -> String {
    let line = inert(text).split_whitespace().collect::<Vec<_>>().join(" ");
    // Entities, because some renderers know no backslash before these.
    let escaped = |c| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '|' => format!("\\{c}"),
        _ => c.to_string(),
    };
    line.chars().map(escaped).collect()
}
