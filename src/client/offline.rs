//! What works with no gateway: reading the store, and hanging up.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::join_all;
use ghost_copilot::call::{Call, Command, Input, Output, PhoneInput, State, View};

use super::Client;
use crate::calls::{CallLog, age, no_call};
use crate::config::{Config, Home, Settings};
use crate::control::actions::HungUp;
use crate::control::forget::{Erasure, Scope};
use crate::control::retention::Retention;
use crate::control::{Action, Reply};
use crate::providers::twilio::Rest;
use crate::store::{CallId, Store};

/// Asking whether the call has ended already must not hold up ending it.
const POLL_PATIENCE: Duration = Duration::from_millis(400);

/// The store, if there is one.
pub async fn open_store(home: &Home) -> Result<Option<Store>> {
    let exists = database(home, &Settings::load(home)?).exists();
    if exists { store(home).await.map(Some) } else { Ok(None) }
}

/// The store, made if need be, without the calls that a gateway would have expired by now.
pub async fn store(home: &Home) -> Result<Store> {
    let settings = Settings::load(home)?;
    home.create()?;
    let store = Store::open(&database(home, &settings))?;
    if let Some(retention) = Retention::of(&settings)
        && let Some(_lock) = home.lock()?
    {
        Erasure::alone(&store, &Scope::Before(retention.cutoff())).await?;
    }
    Ok(store)
}

fn database(home: &Home, settings: &Settings) -> PathBuf {
    settings.db.clone().unwrap_or_else(|| home.database())
}

pub async fn find(home: &Home, id: Option<&CallId>) -> Result<(Store, CallLog)> {
    let store = open_store(home).await?.ok_or_else(|| no_call(id))?;
    let call = CallLog::stored(&store, id).await?.ok_or_else(|| no_call(id))?;
    Ok((store, call))
}

/// Ends both legs by Twilio's REST API, then writes the summary that the gateway would have.
pub async fn hang_up(home: &Home, id: Option<&CallId>) -> Result<Reply> {
    let (store, found) = find(home, id).await?;
    let (config, before) = (Config::load(home.clone())?, found.view()?);
    let mut news = Vec::new();
    if before.legs_up().next().is_some() {
        let rest = Rest::new(config.twilio_account.as_ref().context(
            "The gateway is gone, and hanging up without it needs TWILIO_ACCOUNT_SID and \
             TWILIO_AUTH_TOKEN. Set them, or put your phone down.",
        )?)?;
        news = poll(&rest, &before).await;
        rest.hang_up_all(&before).await.context("The call may still be up")?;
    }
    // A gateway that is only stuck still owns the log, and will write the summary itself.
    if let Some(_lock) = home.lock()? {
        close_log(&store, &found.row.id, news, config).await?;
    } else if before.ending.is_none() && before.legs_up().next().is_none() {
        // With no leg for Twilio to end, only that gateway can end the call.
        let client = Client::connect(home).await?;
        let client = client.context("The gateway does not answer, so the call has not ended.")?;
        return client.act(Some(&found.row.id), &Action::Hangup).await;
    }
    ensure!(
        before.legs_up().all(|(_, sid)| sid.is_some()),
        "A phone that was being dialled may still ring. `ghost serve` finds that call and ends it."
    );
    let (_, after) = find(home, Some(&found.row.id)).await?;
    let end_reason = after.view()?.ending.map(|ending| ending.reason);
    let had_ended = before.ending.is_some();
    Ok(Reply::of(&HungUp { state: State::Ended, end_reason, session_id: found.row.id, had_ended }))
}

/// How each leg stands, so that a call that ended long ago gets its true reason and length.
async fn poll(rest: &Rest, view: &View) -> Vec<PhoneInput> {
    let ask = async |(side, sid): (_, Option<&str>)| {
        let report = tokio::time::timeout(POLL_PATIENCE, rest.poll(sid?)).await.ok()?.ok()??;
        Some(PhoneInput::Leg { side, report })
    };
    join_all(view.legs_up().map(ask)).await.into_iter().flatten().collect()
}

async fn close_log(
    store: &Store,
    id: &CallId,
    news: Vec<PhoneInput>,
    config: Config,
) -> Result<()> {
    let Some(row) = store.unfinished().await?.into_iter().find(|row| row.id == *id) else {
        return Ok(());
    };
    let log = store.log(id).await?;
    let (now, view) = (age(&row, &log), View::of(&log).context("The call's log is damaged.")?);
    let mut call = Call::recover(&log, config.call, now)?;
    news.into_iter().for_each(|input| call.handle_input(Input::Phone(input), now));
    call.handle_command(Command::HangUp, now)?;
    for (side, _) in view.legs_up().filter(|(_, sid)| sid.is_some()) {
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
