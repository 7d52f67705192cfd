//! What works with no gateway: reading the store, and hanging up.

use std::path::PathBuf;

use anyhow::{Context, Result};
use ghost_copilot::call::{self, Call, Command, Input, LegStatus, Output, PhoneInput, Side};
use serde_json::json;

use crate::config::{Config, Home, TwilioAccount, Values};
use crate::control::{Reply, no_call};
use crate::gateway::{Found, age};
use crate::store::{CallId, Store};
use crate::twilio::Rest;

pub async fn find(home: &Home, id: Option<&CallId>) -> Result<(Store, Found)> {
    let path: PathBuf = Values::load(home)?.get("db").unwrap_or_else(|| home.database());
    if !path.exists() {
        return Err(no_call(id));
    }
    let store = Store::open(&path)?;
    let call = Found::stored(&store, id).await?.ok_or_else(|| no_call(id))?;
    Ok((store, call))
}

/// Ends both legs by Twilio's REST API, then writes the summary that the gateway would have.
pub async fn hang_up(home: &Home, id: Option<&CallId>) -> Result<Reply> {
    let (store, found) = find(home, id).await?;
    let view = found.view()?;
    let is_up =
        |side: &Side| view.legs[*side].1 != LegStatus::Idle && !view.legs[*side].1.is_over();
    let up: Vec<_> = (Side::BOTH.into_iter().filter(is_up))
        .filter_map(|side| Some((side, view.legs[side].0.as_deref()?)))
        .collect();
    if !up.is_empty() {
        let account = TwilioAccount::from_values(&Values::load(home)?)?.context(
            "The gateway is gone, and hanging up without it needs TWILIO_ACCOUNT_SID and \
             TWILIO_AUTH_TOKEN. Set them, or put your phone down.",
        )?;
        let rest = Rest::new(&account)?;
        let results =
            futures_util::future::join_all(up.iter().map(|(_, sid)| rest.hang_up(sid))).await;
        results.into_iter().collect::<Result<(), _>>().context("The call may still be up")?;
    }
    // A gateway that is only stuck still owns the log, and will write the summary itself.
    if let Some(_lock) = home.lock()? {
        let released: Vec<_> = up.iter().map(|(side, _)| *side).collect();
        close_log(&store, &found.row.id, &released, Config::load(home.clone())?).await?;
    }
    let text = if view.ending.is_some() { "That call had already ended." } else { "Hung up." };
    let end_reason = view.ending.map_or(call::EndReason::Hangup, |ending| ending.reason);
    let fields = json!({ "state": "ended", "end_reason": end_reason, "session_id": found.row.id });
    Ok(Reply::done(text, fields))
}

async fn close_log(store: &Store, id: &CallId, released: &[Side], config: Config) -> Result<()> {
    let Some(row) = store.unfinished().await?.into_iter().find(|row| row.id == *id) else {
        return Ok(());
    };
    let log = store.log(id).await?;
    let now = age(&row, &log);
    let mut call = Call::recover(&log, config.call, now)?;
    call.handle_command(Command::HangUp, now)?;
    for &side in released {
        call.handle_input(Input::Phone(PhoneInput::Released(side)), now);
    }
    call.handle_input(Input::Flushed, now);
    let records = std::iter::from_fn(|| call.poll_output()).filter_map(|output| match output {
        Output::Publish(record) => record.for_storage(config.store_transcripts),
        _ => None,
    });
    let records = records.collect();
    store.append(&row, records, call.is_complete()).await
}
