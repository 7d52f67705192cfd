//! The date that a call settled on, as an iCalendar (RFC 5545) event.

use anyhow::{Context, Result};
use ghost_copilot::Outcome;
use ghost_copilot::call::View;
use jiff::civil::{Date, Time};

use crate::control::wording;
use crate::store::CallRow;
use crate::text::inert;

/// The standard's limit on a line, without its ending.
const MAX_LINE_BYTES: usize = 75;

pub fn write(row: &CallRow, view: &View) -> Result<String> {
    let summary = view.summary.as_ref().context("That call has no summary yet, and so no date.")?;
    let spoken = (summary.terms.date.as_deref())
        .context("No date was settled on that call, so there is nothing to put in a calendar.")?;
    let date: Date = spoken.parse().ok().with_context(|| {
        format!("The date was given only as “{spoken}”, which is no one day in a calendar.")
    })?;
    let (start, length) = match summary.terms.time.as_deref().and_then(|it| it.parse::<Time>().ok())
    {
        // With no zone, it is that time wherever the user is, as it was said.
        Some(time) => {
            (date.to_datetime(time).strftime("DTSTART:%Y%m%dT%H%M%S").to_string(), "PT1H")
        }
        None => (date.strftime("DTSTART;VALUE=DATE:%Y%m%d").to_string(), "P1D"),
    };
    let (status, doubt) = match summary.outcome {
        Outcome::Agreed => ("CONFIRMED", ""),
        _ => ("TENTATIVE", "Not confirmed: "),
    };
    let title = view.opening.callee_label.as_ref().filter(|it| it.contains(char::is_alphabetic));
    let title = format!("{doubt}{}", inert(title.unwrap_or(&summary.agreed)));
    let details = format!("Goal: {}\n{}", inert(&view.opening.goal), wording::summary(summary));
    let lines = [
        "BEGIN:VCALENDAR",
        "VERSION:2.0",
        "PRODID:-//Ghost Call//ghost//EN",
        "BEGIN:VEVENT",
        &format!("UID:{}@ghost-call", row.id),
        &row.started_at.strftime("DTSTAMP:%Y%m%dT%H%M%SZ").to_string(),
        &start,
        &format!("DURATION:{length}"),
        &format!("STATUS:{status}"),
        &format!("SUMMARY:{}", escape(&title)),
        &format!("DESCRIPTION:{}", escape(&details)),
        "END:VEVENT",
        "END:VCALENDAR",
    ];
    Ok(lines.into_iter().map(fold).collect())
}

fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace(';', r"\;").replace(',', r"\,").replace('\n', r"\n")
}

/// A long line goes on after a line break and a space, which never fall within a character.
fn fold(line: &str) -> String {
    let (first, mut rest) = line.split_at(line.floor_char_boundary(MAX_LINE_BYTES));
    let mut folded = format!("{first}\r\n");
    while !rest.is_empty() {
        let (next, later) = rest.split_at(rest.floor_char_boundary(MAX_LINE_BYTES - 1));
        folded += &format!(" {next}\r\n");
        rest = later;
    }
    folded
}
