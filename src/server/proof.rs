//! Proof that an address reaches this home's gateway and no other server.
//!
//! Both the challenge and the answer are made with the home's key, so a stranger can neither ask
//! nor answer, and a server that echoes the challenge gets it wrong.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use axum::Router;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures_util::StreamExt;
use hmac::{Hmac, KeyInit, Mac};
use secrecy::ExposeSecret;
use sha2::Sha256;
use subtle::ConstantTimeEq;
use url::Url;

use crate::config::Home;
use crate::net;
use crate::server::http::not_found;

/// An answer is 64 bytes.
const MAX_ANSWER_BYTES: usize = 1024;
const SOMEONE_ELSE: &str = "PUBLIC_BASE_URL is answered by something other than this gateway";

#[derive(Clone)]
pub struct Prover(Arc<Hmac<Sha256>>);

impl Prover {
    pub fn of(home: &Home) -> Result<Self> {
        home.create()?;
        let mac = Hmac::new_from_slice(home.signing_key()?.expose_secret().as_bytes())?;
        Ok(Self(Arc::new(mac)))
    }

    /// Under `/twilio`, because a proxy may pass nothing else.
    pub fn router<S>(&self) -> Router<S> {
        Router::new().route("/twilio/proof/{nonce}/{tag}", get(answer)).with_state(self.clone())
    }

    pub async fn by_http(&self, public: &Url) -> Result<()> {
        let (url, expected) = self.challenge(public);
        let response = net::client_for(public)?.get(url).send().await.map_err(|error| {
            let error = anyhow::Error::from(error.without_url());
            anyhow!("PUBLIC_BASE_URL cannot be reached ({})", error.root_cause())
        })?;
        let status = response.status().as_u16();
        match status {
            300..=399 | 401 | 403 => {
                bail!(
                    "PUBLIC_BASE_URL redirects or wants a login (HTTP {status}), which Twilio cannot follow"
                )
            }
            500.. => bail!("PUBLIC_BASE_URL gives HTTP {status}, so nothing is behind it"),
            _ => {}
        }
        let answer = net::read_body(response, MAX_ANSWER_BYTES).await;
        ensure!(answer.as_deref() == Some(expected.as_bytes()), "{SOMEONE_ELSE} (HTTP {status})");
        Ok(())
    }

    pub async fn by_websocket(&self, public: &Url) -> Result<()> {
        let (url, expected) = self.challenge(public);
        let opened = net::open_socket(net::client_for(public)?.get(url)).await;
        let mut socket = opened.ok().context("No WebSocket opens at PUBLIC_BASE_URL")?;
        let answer = socket.next().await.and_then(|message| message.ok()?.into_text().ok());
        ensure!(answer.as_deref() == Some(&expected), SOMEONE_ELSE);
        Ok(())
    }

    fn challenge(&self, public: &Url) -> (Url, String) {
        let nonce = net::random_token();
        let path = format!("twilio/proof/{nonce}/{}", self.tag("challenge", &nonce));
        (net::under(public, &path), self.tag("answer", &nonce))
    }

    fn tag(&self, purpose: &str, nonce: &str) -> String {
        let mac = Hmac::clone(&self.0).chain_update(format!("{purpose} {nonce}"));
        hex::encode(mac.finalize().into_bytes())
    }
}

async fn answer(
    State(prover): State<Prover>,
    Path((nonce, tag)): Path<(String, String)>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    if !bool::from(prover.tag("challenge", &nonce).as_bytes().ct_eq(tag.as_bytes())) {
        return not_found().await;
    }
    let answer = prover.tag("answer", &nonce);
    match upgrade {
        Ok(upgrade) => upgrade.on_upgrade(async move |mut socket| {
            let _ = socket.send(Message::text(answer)).await;
            let _ = socket.send(Message::Close(None)).await;
        }),
        Err(_) => ([(CACHE_CONTROL, "no-store")], answer).into_response(),
    }
}
