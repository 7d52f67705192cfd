//! Calls and their streams.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::exchange::{Answer, Exchange, Refusal, is_e164};
use crate::{
    CallStatus, Plan,
    call::{Call, Detection, Order, State},
    interpreter::{Program, Source},
    stream::{Stream, StreamOrder},
    twiml::{are_keys, lists},
    webhook::Form,
    world::twilio_date,
};

/// Twilio's limit on the `Twiml` parameter.
const LONGEST_INLINE_TWIML: usize = 4000;
/// Twilio's limit on `SendDigits`.
const MOST_DIGITS: usize = 32;

pub(super) fn create(exchange: &Exchange) -> Answer {
    let (to, from) = (exchange.required("To", 21201)?, exchange.required("From", 21213)?);
    let program = program(exchange)?;
    let program = program.ok_or_else(|| exchange.mistake(21205, "`Url` or `Twiml` is required"))?;
    check_permission(exchange, to, from)?;
    let send_digits = exchange.get("SendDigits").map(str::to_owned);
    if send_digits.as_ref().is_some_and(|keys| !are_keys(keys) || keys.len() > MOST_DIGITS) {
        return Err(exchange.mistake(21206, "`SendDigits` takes up to 32 of 0-9, A-D, #, *, w, W"));
    }
    let time_limit = time_limit(exchange)?;
    if time_limit.is_none() {
        exchange.world.violation("a call has no TimeLimit, so nothing bounds its cost");
    }
    let state = State {
        status_callback: exchange.webhook("StatusCallback", "StatusCallbackMethod")?,
        next_program: Some(program),
        time_limit,
        ..State::default()
    };
    let order = Order {
        to: to.into(),
        from: from.into(),
        call_token: None,
        status_events: status_events(exchange),
        ring_timeout: Duration::from_secs(exchange.number("Timeout", 1..=600)?.unwrap_or(60)),
        detection: detection(exchange)?.filter(|_| send_digits.is_none()),
        send_digits,
    };
    Ok(describe(&Call::start(exchange.world, order, state)))
}

pub(super) fn fetch(exchange: &Exchange) -> Answer {
    find(exchange).map(|call| describe(&call))
}

pub(super) fn list(exchange: &Exchange) -> Answer {
    let calls = exchange.world.calls.lock().clone();
    let matching = calls.iter().rev().filter(|call| {
        exchange.admits("To", &call.order.to)
            && exchange.admits("From", &call.order.from)
            && exchange.admits("Status", rest_status(call.status()))
    });
    exchange.page("calls", matching.map(|call| describe(call)))
}

pub(super) fn update(exchange: &Exchange) -> Answer {
    let call = find(exchange)?;
    let (program, time_limit) = (program(exchange)?, time_limit(exchange)?);
    let status_callback = exchange.webhook("StatusCallback", "StatusCallbackMethod")?;
    let status = call.status();
    match exchange.choice("Status", &["canceled", "completed"])? {
        Some(_) if status.is_over() => return Err(Refusal::bad_request(21220)),
        Some("canceled") if status == CallStatus::InProgress => {
            exchange.world.violation("Status=canceled leaves an answered call up; send completed");
        }
        Some(_) => call.end(CallStatus::Canceled),
        None if !is_running_twiml(&call) => return Err(Refusal::bad_request(21220)),
        None => call.update(|state| {
            state.next_program = program.or(state.next_program.take());
            state.status_callback = status_callback.or(state.status_callback.take());
            state.time_limit = time_limit.or(state.time_limit);
        }),
    }
    Ok(describe(&call))
}

pub(super) fn create_stream(exchange: &Exchange) -> Answer {
    let call = find(exchange)?;
    let parameter = |index| {
        let field = |field| exchange.get(&format!("Parameter{index}.{field}")).map(str::to_owned);
        field("Name").zip(field("Value"))
    };
    let order = StreamOrder {
        url: exchange.required("Url", 20001)?.into(),
        name: exchange.get("Name").map(str::to_owned),
        track: exchange.get("Track").map(str::to_owned),
        status_callback: exchange.webhook("StatusCallback", "StatusCallbackMethod")?,
        parameters: (1..=99).filter_map(parameter).collect(),
    };
    if call.status() != CallStatus::InProgress {
        return Err(Refusal::bad_request(21220));
    }
    let stream = Stream::start(&call, order).map_err(|it| exchange.mistake(it.code, it.message))?;
    Ok(describe_stream(&call, &stream, "in-progress"))
}

pub(super) fn stop_stream(exchange: &Exchange) -> Answer {
    let call = find(exchange)?;
    exchange.required("Status", 20001)?;
    exchange.choice("Status", &["stopped"])?;
    let (streams, id) = (call.state.borrow().streams.clone(), exchange.id(1));
    let stream = streams.iter().find(|stream| stream.sid == id || stream.name() == id);
    let stream = stream.ok_or_else(Refusal::not_found)?;
    stream.stop.cancel();
    Ok(describe_stream(&call, stream, "stopped"))
}

fn find(exchange: &Exchange) -> Result<Arc<Call>, Refusal> {
    exchange.world.call(exchange.id(0)).ok_or_else(Refusal::not_found)
}

fn is_running_twiml(call: &Call) -> bool {
    let status = call.status();
    status == CallStatus::InProgress || (call.is_inbound() && status == CallStatus::Ringing)
}

fn check_permission(exchange: &Exchange, to: &str, from: &str) -> Result<(), Refusal> {
    let account = exchange.account();
    let is_given = |name| exchange.get(name).is_some();
    let extras = ["Twiml", "Timeout", "MachineDetection"];
    if account.plan == Plan::Trial && extras.into_iter().any(is_given) {
        return Err(Refusal::bad_request(0));
    }
    let is_forwarded = exchange.get("CallToken").is_some_and(|token| {
        let calls = exchange.world.calls.lock();
        calls
            .iter()
            .any(|it| it.order.call_token.as_deref() == Some(token) && it.order.from == from)
    });
    let is_owned = account.numbers.iter().any(|it| it.phone_number == from && it.voice);
    let legs = exchange.world.calls.lock().iter().filter(|it| !it.status().is_over()).count();
    if account.most_legs.is_some_and(|most| legs >= most) {
        return Err(Refusal::new(429, 10004));
    }
    let (code, number) = if !is_e164(to) {
        (21211, to)
    } else if !(is_owned || account.has_verified(from) || (is_forwarded && is_e164(from))) {
        (21210, from)
    } else if account.bars(to) {
        (21215, to)
    } else if account.plan != Plan::Full && !account.has_verified(to) {
        (21219, to)
    } else if account.plan == Plan::Full && to.starts_with("+1") && !account.has_approved_profile()
    {
        (21216, to)
    } else {
        return Ok(());
    };
    Err(Refusal::of_number(code, number))
}

fn program(exchange: &Exchange) -> Result<Option<Program>, Refusal> {
    let source = match (exchange.webhook("Url", "Method")?, exchange.get("Twiml")) {
        (Some(webhook), inline) => {
            if inline.is_some() {
                exchange.world.violation("`Twiml` is ignored when `Url` is given");
            }
            Source::Fetch(webhook, Form::new())
        }
        (None, Some(xml)) if xml.chars().count() > LONGEST_INLINE_TWIML => {
            return Err(exchange.mistake(32018, "`Twiml` takes 4000 characters at most"));
        }
        (None, Some(xml)) => Source::Inline(xml.into()),
        (None, None) => return Ok(None),
    };
    Ok(Some(Program { source, fallback: exchange.webhook("FallbackUrl", "FallbackMethod")? }))
}

fn time_limit(exchange: &Exchange) -> Result<Option<Duration>, Refusal> {
    Ok(exchange.number("TimeLimit", 1..=24 * 3600)?.map(Duration::from_secs))
}

fn status_events(exchange: &Exchange) -> Vec<String> {
    let (known, unknown): (Vec<_>, Vec<_>) = (exchange.request.all("StatusCallbackEvent"))
        .into_iter()
        .partition(|event| lists("initiated ringing answered completed", event));
    for event in unknown {
        exchange.world.violation(format_args!(
            "21626: `{event}` is not a StatusCallbackEvent; repeat the parameter for each event"
        ));
    }
    if known.is_empty() {
        vec!["completed".into()]
    } else {
        known.into_iter().map(Into::into).collect()
    }
}

fn detection(exchange: &Exchange) -> Result<Option<Detection>, Refusal> {
    let Some(mode) = exchange.choice("MachineDetection", &["Enable", "DetectMessageEnd"])? else {
        return Ok(None);
    };
    let callback = exchange.webhook("AsyncAmdStatusCallback", "AsyncAmdStatusCallbackMethod")?;
    let is_async = exchange.flag("AsyncAmd")? == Some(true);
    if is_async != callback.is_some() {
        exchange.world.violation("AsyncAmd=true and AsyncAmdStatusCallback need each other");
    }
    let callback = callback.filter(|_| is_async);
    Ok(Some(Detection { waits_for_beep: mode == "DetectMessageEnd", callback }))
}

/// `initiated` appears in callbacks alone.
fn rest_status(status: CallStatus) -> &'static str {
    if status == CallStatus::Initiated { "queued" } else { status.as_str() }
}

fn describe(call: &Call) -> Value {
    let account_sid = call.world.account_sid();
    let state = call.state.borrow();
    json!({
        "sid": call.sid,
        "account_sid": account_sid,
        "to": call.order.to,
        "from": call.order.from,
        "status": rest_status(state.status),
        "direction": call.direction(),
        "date_created": twilio_date(call.created),
        "date_updated": twilio_date(state.ended.or(state.answered).unwrap_or(call.created)),
        "start_time": state.answered.map(twilio_date),
        "end_time": state.ended.map(twilio_date),
        "duration": state.seconds().map(|seconds| seconds.to_string()),
        "answered_by": state.answered_by,
        "parent_call_sid": null,
        "price": null,
        "price_unit": "USD",
        "queue_time": "0",
        "api_version": "2010-04-01",
        "uri": format!("/2010-04-01/Accounts/{account_sid}/Calls/{}.json", call.sid),
    })
}

fn describe_stream(call: &Call, stream: &Stream, status: &str) -> Value {
    json!({
        "sid": stream.sid,
        "account_sid": call.world.account_sid(),
        "call_sid": call.sid,
        "name": stream.order.name,
        "status": status,
        "date_updated": twilio_date(Timestamp::now()),
    })
}
