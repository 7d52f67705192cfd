//! Text messages.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::exchange::{Answer, Exchange, Refusal, is_e164};
use crate::{
    Callbacks, Plan, SmsOutcome,
    callback::Outbox,
    webhook::Webhook,
    world::{World, new_sid, twilio_date},
};

/// Twilio's limit on `Body`.
const LONGEST_BODY: usize = 1600;
/// The time between one status and the next.
const HOP: Duration = Duration::from_millis(20);

/// An SMS that Twilio accepted.
#[derive(Clone, Debug)]
pub struct Message {
    /// Its `SM…` identifier.
    pub sid: String,
    /// The recipient.
    pub to: String,
    /// The sender.
    pub from: String,
    /// The text.
    pub body: String,
    /// `queued`, `sent`, `delivered`, `undelivered` or `failed`.
    pub status: &'static str,
    /// Why it did not arrive.
    pub error_code: Option<u32>,
    /// When it was accepted.
    pub created: Timestamp,
}

pub(super) fn create(exchange: &Exchange) -> Answer {
    let (to, from) = (exchange.required("To", 21604)?, exchange.required("From", 21603)?);
    let body = exchange.required("Body", 21602)?;
    if body.chars().count() > LONGEST_BODY {
        return Err(exchange.mistake(21617, "`Body` takes 1600 characters at most"));
    }
    exchange.number("ValidityPeriod", 1..=36_000)?;
    exchange.flag("SmartEncoded")?;
    let callback = exchange.webhook("StatusCallback", "StatusCallbackMethod")?;

    let account = exchange.account();
    let reaches_anyone = account.plan == Plan::Full && account.has_approved_profile();
    let refusals = [
        (!is_e164(to), 21211, to),
        (!account.numbers.iter().any(|it| it.phone_number == from && it.sms), 21606, from),
        (account.bars(to), 21408, to),
        (!reaches_anyone && !account.has_verified(to), 21608, to),
    ];
    if let Some((_, code, number)) = refusals.into_iter().find(|(applies, ..)| *applies) {
        return Err(Refusal::of_number(code, number));
    }

    let message = Message {
        sid: new_sid("SM"),
        to: to.into(),
        from: from.into(),
        body: body.into(),
        status: "queued",
        error_code: None,
        created: Timestamp::now(),
    };
    let world = exchange.world;
    let outcome = world.config.read().sms;
    world.messages.lock().push(message.clone());
    world.spawn(deliver(world.clone(), message.clone(), outcome, callback));
    Ok(describe(world, &message))
}

pub(super) fn fetch(exchange: &Exchange) -> Answer {
    let messages = exchange.world.messages.lock();
    let message = messages.iter().find(|message| message.sid == exchange.id(0));
    message.map(|message| describe(exchange.world, message)).ok_or_else(Refusal::not_found)
}

pub(super) fn list(exchange: &Exchange) -> Answer {
    let messages = exchange.world.messages.lock();
    let matching = (messages.iter().rev())
        .filter(|it| exchange.admits("To", &it.to) && exchange.admits("From", &it.from));
    exchange.page("messages", matching.map(|message| describe(exchange.world, message)))
}

async fn deliver(world: Arc<World>, sms: Message, outcome: SmsOutcome, callback: Option<Webhook>) {
    let reports = match outcome {
        SmsOutcome::Delivered => vec![("sent", None), ("delivered", None)],
        SmsOutcome::Sent => vec![("sent", None)],
        SmsOutcome::Undelivered(code) => vec![("undelivered", Some(code)), ("sent", None)],
        SmsOutcome::Failed(code) => vec![("failed", Some(code))],
    };
    let outbox = Outbox::new(&world, &sms.sid);
    for (status, error_code) in reports {
        tokio::time::sleep(HOP).await;
        let mut messages = world.messages.lock();
        if let Some(stored) = messages.iter_mut().find(|it| it.sid == sms.sid)
            && stored.error_code.is_none()
        {
            (stored.status, stored.error_code) = (status, error_code);
        }
        let Some(webhook) = callback.clone() else { continue };
        let mut form = vec![
            ("SmsSid", sms.sid.clone()),
            ("SmsStatus", status.into()),
            ("MessageStatus", status.into()),
            ("To", sms.to.clone()),
            ("MessageSid", sms.sid.clone()),
            ("AccountSid", world.account_sid()),
            ("From", sms.from.clone()),
            ("ApiVersion", "2010-04-01".into()),
        ];
        form.extend(error_code.map(|code| ("ErrorCode", code.to_string())));
        outbox.send(Callbacks::Message, status, webhook, form);
    }
}

/// An estimate that takes ASCII for the GSM alphabet.
fn segments(body: &str) -> usize {
    let (alone, each) = if body.is_ascii() { (160, 153) } else { (70, 67) };
    let length = body.encode_utf16().count();
    if length <= alone { 1 } else { length.div_ceil(each) }
}

fn describe(world: &World, message: &Message) -> Value {
    let created = twilio_date(message.created);
    json!({
        "sid": message.sid,
        "account_sid": world.account_sid(),
        "to": message.to,
        "from": message.from,
        "body": message.body,
        "status": message.status,
        "direction": "outbound-api",
        "num_segments": segments(&message.body).to_string(),
        "error_code": message.error_code,
        "error_message": null,
        "date_created": created,
        "date_sent": (message.status != "queued").then_some(&created),
        "price": null,
        "api_version": "2010-04-01",
    })
}
