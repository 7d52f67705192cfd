//! Sends a call's follow-up: on record first, asked of Twilio once, and reconciled if in doubt.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ghost_copilot::sms::{MAX_CHARS, Status};
use ghost_policy::Number;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::draft::Draft;
use super::{Answer, Verdict, wording};
use crate::calls::CallLog;
use crate::config::Config;
use crate::providers::Providers;
use crate::providers::twilio::{MessageNews, Rest, RestError, Route, digest, explain};
use crate::store::{CallId, Store};
use crate::text::inert;

/// Twilio's list of messages lags, so a doubtful send is looked for after each of these.
const SEARCH_DELAYS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];

pub struct Messenger {
    config: Arc<Config>,
    store: Store,
    providers: Arc<Providers>,
}

/// How the follow-up stands after a request to send it.
#[derive(Serialize, JsonSchema)]
pub struct Texted {
    sms: Status,
    error_code: Option<u32>,
    session_id: CallId,
    #[serde(skip)]
    to: Number,
    /// This request sent nothing, because an earlier one may have.
    #[serde(skip)]
    repeated: bool,
    /// It came with words of its own, in place of the draft.
    #[serde(skip)]
    reworded: bool,
    #[serde(skip)]
    may_retry: bool,
}

impl Messenger {
    pub fn new(config: Arc<Config>, store: Store, providers: Arc<Providers>) -> Self {
        Self { config, store, providers }
    }

    pub(super) async fn send(&self, call: &CallLog, text: Option<&str>) -> Result<Texted> {
        call.await_summary().await;
        let id = &call.row.id;
        let Some(to) = &call.row.far_number else {
            bail!(
                "That call has no phone number to text. `ghost draft` gives a link to send it yourself."
            );
        };
        let (rest, from) = self
            .providers
            .rest
            .as_ref()
            .zip(self.config.from_number.as_ref())
            .context("Twilio is not set up. Run `ghost doctor`.")?;
        let (route, (view, _)) = (Route { from, to }, call.corrected(&self.store).await?);
        // Anyone can ring, showing any number, and so become the latest call.
        ensure!(
            view.connected || !call.row.incoming,
            "Call {id} is one that you did not take, so Ghost will not text that caller. \
             Name another call: `ghost history` lists them."
        );
        let summary = view.summary.context("The call is not over. Text them afterwards.")?;

        let mut clearance = None;
        let body = text.or(summary.follow_up_sms.as_deref()).unwrap_or_default().trim();
        if self.store.follow_up(id).await?.may_send() {
            ensure!(!body.is_empty(), "There is no draft to send. Give one with --text.");
            ensure!(
                body.chars().count() <= MAX_CHARS,
                "An SMS holds {MAX_CHARS} characters at most."
            );
            let digest = digest(body);
            let begin = |follow_up: &mut ghost_copilot::sms::FollowUp| {
                follow_up.begin(digest, Timestamp::now())
            };
            clearance = self.store.with_follow_up(id, begin).await?;
        }
        let repeated = clearance.is_none();
        match clearance {
            None => self.reconcile(rest, id, route).await?,
            Some(clearance) => {
                let attempt = clearance.attempt();
                let callback =
                    self.providers.twilio.as_ref().map(|it| it.message_callback(id, attempt));
                match rest.send_message(clearance, route, body, callback.as_deref()).await {
                    Ok(news) => self.record_message(id, attempt, news).await?,
                    Err(RestError::Unknown) => self.search_patiently(rest, id, route).await?,
                    Err(error @ RestError::Unreachable) => {
                        self.store.with_follow_up(id, move |it| it.withdraw(attempt)).await?;
                        bail!("Nothing was sent. {error}");
                    }
                    Err(refusal) => {
                        let code = refusal.code();
                        self.store.with_follow_up(id, move |it| it.refuse(attempt, code)).await?;
                    }
                }
            }
        }
        let follow_up = self.store.follow_up(id).await?;
        let attempt = follow_up.latest().cloned().context("The call was forgotten meanwhile.")?;
        Ok(Texted {
            sms: attempt.status,
            error_code: attempt.error_code,
            session_id: id.clone(),
            to: to.clone(),
            repeated,
            reworded: text.is_some(),
            may_retry: follow_up.may_send(),
        })
    }

    pub(super) async fn draft(&self, call: &CallLog, text: Option<&str>) -> Result<Draft> {
        Draft::of(&self.store, call, text).await
    }

    pub async fn record_message(&self, id: &CallId, attempt: u8, news: MessageNews) -> Result<()> {
        let MessageNews { sid, status, error_code } = news;
        self.store.with_follow_up(id, move |it| it.report(attempt, &sid, status, error_code)).await
    }

    async fn search_patiently(&self, rest: &Rest, id: &CallId, route: Route<'_>) -> Result<()> {
        for delay in SEARCH_DELAYS {
            tokio::time::sleep(delay).await;
            let follow_up = self.store.follow_up(id).await?;
            if follow_up.latest().is_some_and(|attempt| attempt.status == Status::Unknown) {
                self.reconcile(rest, id, route).await?;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Asks Twilio what became of the latest attempt, in case its callbacks were lost.
    async fn reconcile(&self, rest: &Rest, id: &CallId, route: Route<'_>) -> Result<()> {
        let follow_up = self.store.follow_up(id).await?;
        if let Some(attempt) = follow_up.latest().filter(|attempt| !attempt.status.is_final())
            && let Ok(Some(news)) = rest.find_message(attempt, route).await
        {
            self.record_message(id, attempt.number, news).await?;
        }
        Ok(())
    }
}

impl Answer for Texted {
    fn words(&self) -> String {
        let mut out = Vec::new();
        out.extend(
            self.repeated.then(|| "A call gets one SMS, so nothing more was sent.".to_owned()),
        );
        out.push(format!("The SMS to {} {}.", self.to, wording::sms_status(self.sms)));
        out.extend(self.error_code.map(explain));
        let retry = "Nothing was sent, so you may correct it and try once more.";
        out.extend(self.may_retry.then(|| retry.to_owned()));
        inert(&out.join(" "))
    }

    fn verdict(&self) -> Verdict {
        let went = matches!(self.sms, Status::Queued | Status::Sent | Status::Delivered);
        if went && !(self.repeated && self.reworded) { Verdict::Done } else { Verdict::Refused }
    }
}
