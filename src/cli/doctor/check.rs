//! One line of the report.

use std::time::Duration;

use console::style;
use serde::Serialize;

use crate::control::wording::sentence;
use crate::control::{Reply, Verdict};
use crate::providers::voice::Finding;

pub struct Check {
    pub name: String,
    pub status: Status,
    /// What was found and, unless it passed, the fix. It names settings and never gives a value.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Pass,
    /// Calls will work, but not all that the user may expect.
    Warn,
    Fail,
}

#[derive(Serialize)]
struct Checked<'a> {
    check: &'a str,
    warning: bool,
}

impl Check {
    pub fn pass(name: &str, text: impl ToString) -> Self {
        Self::new(name, Status::Pass, text)
    }

    pub fn warn(name: &str, text: impl ToString) -> Self {
        Self::new(name, Status::Warn, text)
    }

    pub fn fail(name: &str, text: impl ToString) -> Self {
        Self::new(name, Status::Fail, text)
    }

    pub fn of(name: &str, result: anyhow::Result<impl ToString>) -> Self {
        result
            .map_or_else(|error| Self::fail(name, format!("{error:#}")), |it| Self::pass(name, it))
    }

    pub fn reply(&self, json: bool) -> Reply {
        let Self { name, status, text } = self;
        let mark = match status {
            Status::Pass => style("ok  ").green(),
            Status::Warn => style("warn").yellow(),
            Status::Fail => style("FAIL").red().bold(),
        };
        let text = if json { text.clone() } else { format!("{mark}  {name:<19} {text}") };
        let reply = match status {
            Status::Pass | Status::Warn => Reply::said(text),
            Status::Fail => Reply::failed(Verdict::Refused, text),
        };
        reply.with(&Checked { check: name, warning: *status == Status::Warn })
    }

    pub fn new(name: &str, status: Status, text: impl ToString) -> Self {
        Self { name: name.to_owned(), status, text: sentence(&text.to_string()) }
    }
}

impl From<Finding> for Check {
    fn from(Finding { name, result, warning }: Finding) -> Self {
        let name = &name.replace(' ', "_");
        match result {
            Err(text) if warning => Self::warn(name, text),
            Ok(text) => Self::pass(name, text),
            Err(text) => Self::fail(name, text),
        }
    }
}

/// A group of checks, or one failure in their place if they take longer than `limit`.
pub async fn within(
    limit: Duration,
    name: &str,
    checks: impl Future<Output = Vec<Check>>,
) -> Vec<Check> {
    tokio::time::timeout(limit, checks).await.unwrap_or_else(|_| {
        let seconds = limit.as_secs();
        vec![Check::fail(
            name,
            format!("No answer in {seconds} s. Check the connection, and try again."),
        )]
    })
}
