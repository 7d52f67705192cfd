//! Twilio's REST API. It has no idempotency keys, so a request in doubt is never sent again.

use std::time::Duration;

use anyhow::Result;
use backon::Retryable;
use jiff::Timestamp;
use reqwest::{RequestBuilder, StatusCode};
use secrecy::ExposeSecret;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use url::Url;

use super::errors::RestError;
use crate::config::TwilioAccount;
use crate::{metrics, net};

const API_URL: &str = "https://api.twilio.com";
const TIMEOUT: Duration = Duration::from_secs(10);
/// A page of fifty calls is about a tenth of this.
const MAX_REPLY_BYTES: usize = 1024 * 1024;

pub(super) type Form<'a> = [(&'a str, &'a str)];

#[derive(Clone)]
pub struct Rest {
    http: reqwest::Client,
    account: TwilioAccount,
    root: Url,
}

impl Rest {
    pub fn new(account: &TwilioAccount) -> Result<Self> {
        let base = account.base_url.clone().map_or_else(|| API_URL.parse(), Ok)?;
        let root = net::under(&base, &format!("2010-04-01/Accounts/{}", account.sid));
        Ok(Self { http: net::client_for(&base)?, account: account.clone(), root })
    }

    /// The account itself. Twilio's reply holds the auth token, so `T` must have no place for it.
    pub(super) async fn get_account<T: DeserializeOwned>(&self) -> Result<T, RestError> {
        self.send(|| self.http.get(format!("{}.json", self.root))).await
    }

    /// `path` is under the host of one of Twilio's other products, such as `voice`.
    pub(super) async fn get_from<T: DeserializeOwned>(
        &self,
        product: &str,
        path: &str,
        query: &Form<'_>,
    ) -> Result<T, RestError> {
        let url = match &self.account.base_url {
            Some(base) => net::under(base, path).into(),
            None => format!("https://{product}.twilio.com/{path}"),
        };
        self.send(|| self.http.get(&url).query(query)).await
    }

    /// `path` is under the account, such as `Calls.json`.
    pub(super) async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &Form<'_>,
    ) -> Result<T, RestError> {
        self.send(|| self.http.get(net::under(&self.root, path)).query(query)).await
    }

    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        form: &Form<'_>,
    ) -> Result<T, RestError> {
        self.send(|| self.http.post(net::under(&self.root, path)).form(form)).await
    }

    /// A post whose reply says nothing that is needed.
    pub(super) async fn update(&self, path: &str, form: &Form<'_>) -> Result<(), RestError> {
        self.post::<IgnoredAny>(path, form).await.map(drop)
    }

    async fn send<T: DeserializeOwned>(
        &self,
        request: impl Fn() -> RequestBuilder,
    ) -> Result<T, RestError> {
        // A 429 is the one refusal that is both safe and useful to retry.
        let is_rate_limit = |error: &RestError| {
            matches!(error, RestError::Refused { status: 429, code: None | Some(20429) })
        };
        (|| self.send_once(request())).retry(net::backoff()).when(is_rate_limit).await
    }

    async fn send_once<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<T, RestError> {
        let result = self.exchange(request).await;
        if result.as_ref().is_err_and(|error| !error.is_gone()) {
            metrics::count_error(metrics::Provider::Twilio);
        }
        result
    }

    async fn exchange<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, RestError> {
        let password = self.account.auth_token.expose_secret();
        let request = request.basic_auth(&self.account.sid, Some(password)).timeout(TIMEOUT);
        let response = request.send().await.map_err(|error| {
            if error.is_connect() { RestError::Unreachable } else { RestError::Unknown }
        })?;
        let status = response.status();
        let body = net::read_body(response, MAX_REPLY_BYTES).await.unwrap_or_default();
        let json: Value = serde_json::from_slice(&body).unwrap_or_default();
        if status.is_success() {
            return serde_json::from_value(json).map_err(|_| RestError::Unknown);
        }
        if status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT {
            return Err(RestError::Unknown);
        }
        let code = number(&json["code"]).and_then(|code| code.try_into().ok());
        Err(RestError::Refused { status: status.as_u16(), code })
    }
}

/// Whether something that Twilio says it created could be what was asked for at `asked`.
pub(super) fn created_since(date_created: Option<&str>, asked: Timestamp) -> bool {
    /// How far this machine's clock may be ahead of Twilio's.
    const SKEW_S: i64 = 30;
    let created = date_created.and_then(|date| jiff::fmt::rfc2822::parse(date).ok());
    created.is_some_and(|created| created.timestamp().as_second() >= asked.as_second() - SKEW_S)
}

/// Twilio writes numbers both with and without quotes.
pub(super) fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}
