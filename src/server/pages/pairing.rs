//! Pairs a browser. After that the home page is a client of the control API, like the terminal.

use anyhow::Result;
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;

use super::{Body, Denied, Pages, Shared};
use crate::control::devices::Paired;
use crate::server::api::{DEVICE_COOKIE, cookie};

/// The longest that browsers keep a cookie. Each visit renews it.
const COOKIE_LIFE_S: u32 = 400 * 24 * 60 * 60;

#[derive(Deserialize)]
pub struct Pairing {
    /// From a pairing link. Without one, the browser asks whether it is paired already.
    token: Option<String>,
    #[serde(default)]
    name: String,
}

/// The cookie names no path, so the browser scopes it to whatever prefix the gateway has.
pub(super) async fn pair(
    State(pages): Shared,
    headers: HeaderMap,
    body: Body<Pairing>,
) -> Result<Response, Denied> {
    let Json(Pairing { token, name }) = body?;
    let token = match token {
        Some(invitation) => pages.devices.redeem(&invitation, &name).await?,
        None => pages.device(&headers).await?.and(cookie(&headers, DEVICE_COOKIE)).map(From::from),
    };
    let token = token.ok_or(Denied::Refused)?;
    let is_https =
        headers.get(header::ORIGIN).is_some_and(|it| it.as_bytes().starts_with(b"https:"));
    let secure = if is_https { "; Secure" } else { "" };
    let cookie =
        format!("{DEVICE_COOKIE}={token}; Max-Age={COOKIE_LIFE_S}; HttpOnly; SameSite=Lax{secure}");
    Ok(([(header::SET_COOKIE, cookie)], Json(json!({ "ok": true }))).into_response())
}

impl Pages {
    pub(super) async fn device(&self, headers: &HeaderMap) -> Result<Option<Paired>> {
        match cookie(headers, DEVICE_COOKIE) {
            Some(token) => self.devices.identify(token).await,
            None => Ok(None),
        }
    }
}
