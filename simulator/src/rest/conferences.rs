//! Conferences and their participants.

use std::sync::Arc;

use serde_json::{Value, json};

use super::exchange::{Answer, Exchange, Refusal};
use crate::{
    conference::{Conference, Participant},
    webhook::Webhook,
    world::twilio_date,
};

pub(super) fn list(exchange: &Exchange) -> Answer {
    exchange.choice("Status", &["init", "in-progress", "completed"])?;
    let conferences = exchange.world.conferences.lock();
    let matching = conferences.iter().rev().filter(|it| {
        exchange.admits("FriendlyName", &it.first.name) && exchange.admits("Status", it.status())
    });
    exchange.page("conferences", matching.map(|conference| describe(conference)))
}

pub(super) fn fetch(exchange: &Exchange) -> Answer {
    find(exchange).map(|conference| describe(&conference))
}

pub(super) fn update(exchange: &Exchange) -> Answer {
    let conference = find(exchange)?;
    let room = &mut *conference.room.lock();
    if conference.is_over() {
        return Err(Refusal::not_found());
    }
    if exchange.choice("Status", &["completed"])?.is_some() {
        conference.end(room, "conference-ended-via-api");
    } else if let Some(webhook) = announcement(exchange, &conference)? {
        conference.announce(room, None, webhook);
    }
    Ok(describe(&conference))
}

pub(super) fn list_participants(exchange: &Exchange) -> Answer {
    let conference = find(exchange)?;
    let room = conference.room.lock();
    let participants = room.participants.iter().map(|it| describe_participant(&conference, it));
    exchange.page("participants", participants)
}

pub(super) fn update_participant(exchange: &Exchange) -> Answer {
    let conference = find(exchange)?;
    let room = &mut *conference.room.lock();
    let id = exchange.id(1);
    let participant = (room.participants.iter_mut())
        .find(|it| it.call.sid == id || it.entry.label.as_deref() == Some(id))
        .ok_or_else(Refusal::not_found)?;
    let announcement = announcement(exchange, &conference)?;
    let (muted, hold) = (exchange.flag("Muted")?, exchange.flag("Hold")?);
    // Twilio accepts this change for a participant on hold, and ignores it.
    let end_on_exit = exchange.flag("EndConferenceOnExit")?.filter(|_| !participant.hold);
    participant.entry.end_on_exit = end_on_exit.unwrap_or(participant.entry.end_on_exit);
    participant.entry.muted = muted.unwrap_or(participant.entry.muted);
    participant.hold = hold.unwrap_or(participant.hold);

    let participant = participant.clone();
    for (group, change) in [("mute", muted), ("hold", hold), ("modify", end_on_exit.map(|_| true))]
    {
        if let Some(is_on) = change {
            let event = format!("participant-{}{group}", if is_on { "" } else { "un" });
            conference.notify(room, group, &event, participant.form());
        }
    }
    let description = describe_participant(&conference, &participant);
    if let Some(webhook) = announcement {
        conference.announce(room, Some(participant), webhook);
    }
    Ok(description)
}

fn find(exchange: &Exchange) -> Result<Arc<Conference>, Refusal> {
    let id = exchange.id(0);
    let conferences = exchange.world.conferences.lock();
    let found = conferences.iter().rfind(|conference| conference.sid == id).cloned();
    if found.is_none() && conferences.iter().any(|conference| conference.first.name == id) {
        exchange.world.violation("a conference is addressed by its CF… SID, not by its name");
    }
    found.ok_or_else(Refusal::not_found)
}

fn announcement(exchange: &Exchange, conference: &Conference) -> Result<Option<Webhook>, Refusal> {
    let webhook = exchange.webhook("AnnounceUrl", "AnnounceMethod")?;
    let can_play =
        conference.started.is_cancelled() || exchange.world.quirks().announce_before_start;
    if webhook.is_some() && !can_play { Err(Refusal::bad_request(16001)) } else { Ok(webhook) }
}

fn describe(conference: &Conference) -> Value {
    json!({
        "sid": conference.sid,
        "account_sid": conference.world.account_sid(),
        "friendly_name": conference.first.name,
        "status": conference.status(),
        "region": "us1",
        "date_created": twilio_date(conference.created),
        "api_version": "2010-04-01",
    })
}

fn describe_participant(conference: &Conference, participant: &Participant) -> Value {
    json!({
        "account_sid": conference.world.account_sid(),
        "conference_sid": conference.sid,
        "call_sid": participant.call.sid,
        "label": participant.entry.label,
        "muted": participant.entry.muted,
        "hold": participant.hold,
        "coaching": false,
        "start_conference_on_enter": participant.entry.start_on_enter,
        "end_conference_on_exit": participant.entry.end_on_exit,
        "status": "connected",
    })
}
