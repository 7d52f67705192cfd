//! The date that a call settled on, and commitments, as iCalendar (RFC 5545) events.

use anyhow::{Context, Result};
use ghost_copilot::Outcome;
use ghost_copilot::call::{Side, View};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use crate::control::wording;
use crate::store::{CallRow, CommitmentRow};
use crate::text::inert;

/// The standard's limit on a line, without its ending.
const MAX_LINE_BYTES: usize = 75;
const LOCAL_TIME: &str = "%Y%m%dT%H%M%S";

/// Unfolded lines.
type Component = Vec<String>;

pub fn of_call(row: &CallRow, view: &View, commitments: &[CommitmentRow]) -> Result<String> {
    let due: Vec<_> = commitments.iter().filter_map(commitment).collect();
    match appointment(row, view) {
        Ok(appointment) => Ok(calendar([appointment].into_iter().chain(due))),
        Err(no_date) if due.is_empty() => Err(no_date),
        Err(_) => Ok(calendar(due)),
    }
}

pub fn of_commitments(commitments: &[CommitmentRow]) -> Result<String> {
    let due: Vec<_> = commitments.iter().filter_map(commitment).collect();
    anyhow::ensure!(!due.is_empty(), "No open commitment has a date to put in a calendar.");
    Ok(calendar(due))
}

fn calendar(components: impl IntoIterator<Item = Component>) -> String {
    let head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Ghost Call//ghost//EN"].map(fold);
    let body = components.into_iter().flatten().map(|line| fold(&line));
    head.into_iter().chain(body).chain([fold("END:VCALENDAR")]).collect()
}

fn appointment(row: &CallRow, view: &View) -> Result<Component> {
    let summary = view.summary.as_ref().context("That call has no summary yet, and so no date.")?;
    let spoken = (summary.terms.date.as_deref())
        .context("No date was settled on that call, so there is nothing to put in a calendar.")?;
    let date: Date = spoken.parse().ok().with_context(|| {
        format!("The date was given only as “{spoken}”, which is no one day in a calendar.")
    })?;
    let time = summary.terms.time.as_deref().and_then(|it| it.parse::<Time>().ok());
    let (mut lines, when) = match time {
        Some(time) => hour_from(date.to_datetime(time), row.zone.as_ref()),
        None => (Vec::new(), whole_day(date)),
    };
    let (status, doubt) = match summary.outcome {
        Outcome::Agreed if !summary.doubts("date") && !summary.doubts("time") => ("CONFIRMED", ""),
        _ => ("TENTATIVE", "Not confirmed: "),
    };
    let title = view.opening.callee_label.as_ref().filter(|it| it.contains(char::is_alphabetic));
    let title = format!("{doubt}{}", inert(title.unwrap_or(&summary.agreed)));
    let details = format!("Goal: {}\n{}", inert(&view.opening.goal), wording::summary(summary));
    lines.extend(begin_event(row.id.as_str(), row, when, &title, &details));
    lines.extend([format!("STATUS:{status}"), "END:VEVENT".to_owned()]);
    Ok(lines)
}

/// An event and not a to-do, which phones' calendars leave out.
fn commitment(it: &CommitmentRow) -> Option<Component> {
    let with = it.with.as_deref().unwrap_or("They");
    let doubt = if it.doubtful { "Date not confirmed. " } else { "" };
    let title = inert(&match it.who {
        Side::You => format!("{doubt}To do: {}", it.text),
        Side::Them => format!("{doubt}{with} promised: {}", it.text),
    });
    let details = format!("From call {}, {}.", it.call.id, it.call.local_time());
    let uid = format!("{}-{}", it.call.id, it.id);
    let mut lines = begin_event(&uid, &it.call, whole_day(it.due?), &title, &details);
    let alarm = format!("DESCRIPTION:{}", escape(&title));
    // Nine in the morning of that day, which it does not mark as busy.
    let rest = ["TRANSP:TRANSPARENT", "BEGIN:VALARM", "ACTION:DISPLAY", "TRIGGER:PT9H", &alarm];
    lines.extend(rest.into_iter().chain(["END:VALARM", "END:VEVENT"]).map(str::to_owned));
    Some(lines)
}

fn begin_event(
    uid: &str,
    row: &CallRow,
    when: [String; 2],
    title: &str,
    details: &str,
) -> Component {
    let [start, length] = when;
    vec![
        "BEGIN:VEVENT".to_owned(),
        format!("UID:{uid}@ghost-call"),
        row.started_at.strftime("DTSTAMP:%Y%m%dT%H%M%SZ").to_string(),
        start,
        length,
        format!("SUMMARY:{}", escape(title)),
        format!("DESCRIPTION:{}", escape(details)),
    ]
}

fn whole_day(date: Date) -> [String; 2] {
    [date.strftime("DTSTART;VALUE=DATE:%Y%m%d").to_string(), "DURATION:P1D".to_owned()]
}

/// The zone's definition, and the hour in it. With no zone, or only the UTC of a machine that was
/// never told one, it is that time wherever the user is.
fn hour_from(start: DateTime, zone: Option<&TimeZone>) -> (Component, [String; 2]) {
    let (time, length) = (start.strftime(LOCAL_TIME), "DURATION:PT1H".to_owned());
    let is_a_place = |name: &&str| name.contains('/') && !name.starts_with("Etc/");
    let name = zone.and_then(TimeZone::iana_name).filter(is_a_place);
    let zoned = zone.and_then(|zone| start.to_zoned_datetime(zone.clone()).ok());
    let Some((name, zoned)) = name.zip(zoned) else {
        return (Vec::new(), [format!("DTSTART:{time}"), length]);
    };
    // Calendars know a zone by its name. For any that does not, this is right on the day.
    let offset = zoned.strftime("%z");
    let definition = format!(
        "BEGIN:VTIMEZONE\nTZID:{name}\nBEGIN:STANDARD\nDTSTART:19700101T000000\n\
         TZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD\nEND:VTIMEZONE"
    );
    (
        definition.lines().map(str::to_owned).collect(),
        [format!("DTSTART;TZID={name}:{time}"), length],
    )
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
