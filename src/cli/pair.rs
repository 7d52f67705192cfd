//! `ghost pair` and `ghost devices`.

use anyhow::Result;
use reqwest::Method;

use super::Output;
use crate::client::{Client, launch, offline, reply_to};
use crate::config::Home;
use crate::control::Reply;
use crate::control::devices::DeviceList;

#[derive(clap::Args)]
pub struct DevicesArgs {
    /// Shut this device out, at once
    #[arg(long, value_name = "ID", value_parser = device_id)]
    revoke: Option<String>,
}

pub async fn run(home: &Home, out: &Output) -> Result<bool> {
    let client = match Client::connect(home).await? {
        Some(client) => client,
        None => launch::gateway(home, |_| Ok(())).await?,
    };
    Ok(out.reply(&reply_to(client.request(Method::POST, "devices")).await?))
}

pub async fn devices(args: DevicesArgs, home: &Home, out: &Output) -> Result<bool> {
    let reply = match (Client::connect(home).await?, args.revoke) {
        (Some(client), None) => reply_to(client.request(Method::GET, "devices")).await?,
        (Some(client), Some(id)) => {
            reply_to(client.request(Method::DELETE, &format!("devices/{id}"))).await?
        }
        (None, None) => Reply::of(&DeviceList::of(&offline::store(home).await?, None).await?),
        (None, Some(id)) => {
            Reply::of(&DeviceList::without(&offline::store(home).await?, &id).await?)
        }
    };
    Ok(out.reply(&reply))
}

fn device_id(typed: &str) -> Result<String, &'static str> {
    let id = typed.trim();
    let is_plausible = !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric());
    is_plausible.then(|| id.to_owned()).ok_or("`ghost devices` lists their ids")
}
