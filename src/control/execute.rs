//! Starts calls and acts on them, for whoever is allowed to.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ghost_copilot::call::{
    Command, EndReason, Event, Hint, LegStatus, Mode, Record, Refusal, Side, View,
};
use ghost_copilot::sms::Status;
use ghost_policy::Action as Right;
use serde_json::json;

use super::{Action, Asker, Reply, Start, Verdict, report, wording};
use crate::gateway::{Found, Gateway, Plan, Sending, Session};
use crate::store::CallId;
use crate::text::inert;
use crate::web::Links;

/// Twilio usually says within this whether it will ring the user, so `start` can pass a refusal on.
const FIRST_RING: Duration = Duration::from_secs(2);
const HANG_UP_CONFIRMATION: Duration = Duration::from_secs(3);

pub async fn start(gateway: &Arc<Gateway>, asker: Asker, request: &Start) -> Result<Reply> {
    let plan = Plan::new(request, &gateway.config)?;
    let right = if plan.mode == Mode::Twilio { Right::Dial } else { Right::Start };
    asker.role.may_from(asker.surface, right)?;
    let session = gateway.start(&plan).await?;
    if plan.mode == Mode::Twilio {
        session.journal.wait_for(FIRST_RING, is_dialled).await;
    }
    let view = session.journal.read(View::of).context("The call could not be started.")?;
    let links = Links::mint(&gateway.config, &session, asker)?;
    let reply = match view.ending.as_ref().filter(|ending| ending.reason == EndReason::Failed) {
        Some(ending) => Reply::failed(Verdict::Refused, &ending.message),
        None => Reply::done(wording::started(&session.row.id, &plan, &view, &links), json!({})),
    };
    Ok(reply
        .with("session_id", &session.row.id)
        .with("mode", plan.mode)
        .with("links", links)
        .with("fallback_reason", &plan.fallback_reason)
        .with("goal", plan.goal.text())
        .with("understood", plan.goal.understood())
        .with("doubts", plan.goal.doubts())
        .with("voice_stack", &view.opening.voice_stack))
}

pub async fn act(
    gateway: &Gateway,
    asker: Asker,
    id: Option<&CallId>,
    action: Action,
) -> Result<Reply> {
    asker.role.may_from(asker.surface, action.right())?;
    let call = gateway.find(id).await?.ok_or_else(|| report::no_call(id))?;
    let reply = match (action, &call.session) {
        (Action::Sms { text }, _) => sms(gateway, &call, text.as_deref()).await?,
        (Action::Hangup, _) => hang_up(gateway, &call).await?,
        (_, None) => return Err(Refusal::Ended.into()),
        (Action::Link, Some(session)) => link(gateway, asker, session)?,
        (action, Some(session)) => steer(session, action).await?,
    };
    Ok(reply.with("session_id", &call.row.id))
}

impl Action {
    fn right(&self) -> Right {
        match self {
            Self::Intervene { allow: true } => Right::AllowIntervention,
            Self::Say { .. } => Right::Intervene,
            Self::Link => Right::MakeLink,
            Self::Sms { .. } => Right::SendSms,
            // Keys reach the other party, and the wrong word on an earpiece lets them hear a hint.
            Self::Press { .. } => Right::Intervene,
            Self::Earpiece { on: true } => Right::ChangeSettings,
            _ => Right::Control,
        }
    }
}

async fn steer(session: &Session, action: Action) -> Result<Reply> {
    let either = |on, yes, no| if on { yes } else { no };
    let (command, done) = match action {
        Action::Speak { hint_id } => (Command::Speak(hint_id), "Whispering: "),
        Action::Hint => (Command::Hint, ""),
        Action::Extend => (Command::Extend, "Ghost will go on listening."),
        Action::Press { digits } => (Command::Press(digits.parse()?), "Sending the keys."),
        Action::Note { text } => (Command::Note(text), "Noted."),
        Action::Say { text } => (Command::Say(text), "Ghost will say that to both of you."),
        Action::Intervene { allow } => {
            let allowed = "Ghost may speak to them on this call, after saying that it is an AI.";
            (Command::Intervene(allow), either(allow, allowed, "Ghost will not speak to them."))
        }
        Action::Hush { on } => (Command::Hush(on), either(on, "Hushed.", "Whispers are on again.")),
        Action::Pause { on } => (Command::Pause(on), either(on, "Not listening.", "Listening.")),
        Action::Earpiece { on } => {
            (Command::Earpiece(on), either(on, "Whispers are allowed.", "Whispers are off."))
        }
        Action::Hangup | Action::Sms { .. } | Action::Link => (Command::HangUp, "Hung up."),
    };
    let intervene = if let Command::Intervene(allow) = command { Some(allow) } else { None };
    let hint: Option<Hint> = session.command(command).await?;
    Ok(match (hint, intervene) {
        (Some(hint), _) => {
            Reply::done(format!("{done}{}", wording::hint(&hint)), json!({ "hint": hint }))
        }
        (None, Some(allow)) => Reply::done(done, json!({ "intervene": allow })),
        (None, None) => Reply::done(done, json!({})),
    })
}

/// For an incoming call, a lost link, or one that an agent has seen.
fn link(gateway: &Gateway, asker: Asker, session: &Session) -> Result<Reply> {
    ensure!(!session.has_ended(), Refusal::Ended);
    let links = Links::mint(&gateway.config, session, asker)?;
    Ok(Reply::done(wording::links(session.mode, &links), json!({ "links": links })))
}

async fn hang_up(gateway: &Gateway, call: &Found) -> Result<Reply> {
    let is_down =
        |log: &[Record]| View::of(log).is_some_and(|view| view.legs_up().next().is_none());
    let mut text = "That call had already ended.";
    if let Some(session) = call.session.as_ref().filter(|session| !session.has_ended()) {
        session.command(Command::HangUp).await?;
        session.journal.wait_for(HANG_UP_CONFIRMATION, is_down).await;
        text = "Hung up.";
    }
    let view = call.view()?;
    // A leg may be slow to end, be hearing its farewell, or belong to a call that nothing drives.
    if view.legs_up().next().is_some() {
        const STILL_UP: &str = "The call may still be up, so put your phone down";
        let rest = gateway.rest.as_ref().context("Twilio is not set up").context(STILL_UP)?;
        rest.hang_up_all(&view).await.context(STILL_UP)?;
    }
    let end_reason = view.ending.map(|ending| ending.reason);
    Ok(Reply::done(text, json!({ "state": view.state, "end_reason": end_reason })))
}

async fn sms(gateway: &Gateway, call: &Found, text: Option<&str>) -> Result<Reply> {
    call.await_summary().await;
    let sending = gateway.send_follow_up(call, text).await?;
    let Sending { attempt, repeated, .. } = &sending;
    let went = matches!(attempt.status, Status::Queued | Status::Sent | Status::Delivered);
    let words = inert(&wording::sms(&sending));
    let reply = if went && !(*repeated && text.is_some()) {
        Reply::done(words, json!({}))
    } else {
        Reply::failed(Verdict::Refused, words)
    };
    Ok(reply.with("sms", attempt.status).with("error_code", attempt.error_code))
}

fn is_dialled(log: &[Record]) -> bool {
    log.iter().any(|record| match record.event {
        Event::Leg { side: Side::You, status, .. } => {
            status > LegStatus::Dialling && !status.is_over()
        }
        Event::Ended(_) => true,
        _ => false,
    })
}
