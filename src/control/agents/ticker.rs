//! A call as one short chat message that is edited in place, and then its summary.

use std::time::Duration;

use anyhow::Result;
use ghost_copilot::call::{Event, NoticeKind, Record};
use schemars::JsonSchema;
use serde::Serialize;

use super::chat::harmless;
use crate::calls::CallLog;
use crate::control::{Answer, Reply, wording};
use crate::text::inert;

/// What a glance at a phone takes in.
const LINES_SHOWN: usize = 3;
/// Well inside the idle limit of any tunnel or proxy.
const PATIENCE: Duration = Duration::from_secs(20);
const GATEWAY_GONE: &str =
    "The gateway has gone, so there are no hints. `/ghost follow` starts it again.";

#[derive(Serialize, JsonSchema)]
pub struct Ticker {
    cursor: u64,
    latest: Option<String>,
    ticker: String,
    summary: Option<String>,
}

impl Answer for Ticker {}

/// Answers once the ticker is no longer the one at `cursor`, or after a while.
pub async fn next(call: &CallLog, cursor: u64) -> Result<Ticker> {
    call.journal.wait_for(PATIENCE, |log| position(log) != cursor).await;
    // Before the rest is read, so that whatever happens meanwhile is reported again.
    let (cursor, standing, news) = call.journal.read(|log| {
        let mut news: Vec<_> = latest(log, is_news).take(LINES_SHOWN).collect();
        news.reverse();
        (position(log), latest(log, is_standing).next(), news)
    });
    let view = call.view()?;
    let standing = match (&view.ending, &call.live) {
        (Some(ending), _) => Some(wording::ending(ending)),
        (None, None) => Some(GATEWAY_GONE.to_owned()),
        (None, Some(_)) => standing,
    };
    let whom = view.opening.callee_label.as_deref().map(inert);
    let heading = ["Ghost Call".to_owned()].into_iter().chain(whom).chain(standing);
    let heading = heading.collect::<Vec<_>>().join(" · ");
    let summary = view.summary.as_ref().map(|summary| {
        let ending = view.ending.iter().filter(|it| it.reason.is_failure()).map(wording::ending);
        harmless(&wording::lines(ending.chain([wording::summary(summary)]), ""))
    });
    Ok(Ticker {
        cursor,
        latest: news.last().map(|line| harmless(line)),
        ticker: harmless(&wording::lines([heading].into_iter().chain(news), "")),
        summary,
    })
}

/// Tells the sender to follow the call, or else tells the user where to watch it.
pub fn offer(answer: &impl Answer, can_post: bool) -> Reply {
    #[derive(Serialize)]
    struct Offer {
        follow: bool,
    }
    let mut reply = Reply::of(answer);
    if !reply.is_ok() {
        return reply;
    }
    if !can_post {
        reply.text.push_str(
            "\nHints cannot be posted here. Watch them with `ghost follow` in a terminal, or ask \
             for them with `/ghost log`.",
        );
    }
    reply.with(&Offer { follow: can_post })
}

fn position(log: &[Record]) -> u64 {
    let matters = |event: &Event| {
        is_news(event) || is_standing(event) || matches!(event, Event::Summary { .. })
    };
    log.iter().rev().find(|record| matters(&record.event)).or(log.first()).map_or(0, |it| it.seq)
}

/// The lines for these events, the latest first.
fn latest(log: &[Record], wanted: fn(&Event) -> bool) -> impl Iterator<Item = String> {
    let events = log.iter().rev().map(|record| &record.event);
    events.filter(move |event| wanted(event)).filter_map(wording::event)
}

fn is_standing(event: &Event) -> bool {
    matches!(event, Event::State { .. } | Event::Line { .. } | Event::Ended(_))
}

/// The start reply has already given the notices from before the call.
fn is_news(event: &Event) -> bool {
    match event {
        Event::Hint(_) | Event::Hearing { cause: None, .. } => true,
        Event::Notice { t, kind, .. } => {
            *t > 0.0 || matches!(kind, NoticeKind::NotSaved | NoticeKind::Saved)
        }
        _ => false,
    }
}
