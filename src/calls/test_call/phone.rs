//! One phone in a test: ringing it, asking its owner, and hanging it up.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use backon::Retryable;
use ghost_copilot::call::Side;
use ghost_policy::Number;
use ghost_twiml::Response;
use ghost_webhooks::CallStatus;
use tokio::time::timeout;

use super::leg::{Observations, TestLeg};
use super::{PERSON_LIMIT, Question, ReportSender, TIME_LIMIT_S, TWILIO_LIMIT};
use crate::net;
use crate::providers::twilio::{Instructions, NewLeg, RestError, Twilio, failed_call};

/// Most voicemail answers later than this, and so is never reached.
const RING_S: u32 = 25;
/// The prompts to press 1 are over well before this.
const ACCEPT_LIMIT: Duration = Duration::from_secs(120);
/// If no callback says that the call has ended, asking does.
const POLL: Duration = Duration::from_secs(3);
const NOT_ACCEPTED: &str = "Nobody pressed 1, so the test did not run.";

pub(super) struct TestPhone {
    pub twilio: Arc<Twilio>,
    pub to: Number,
    pub leg: Arc<TestLeg>,
}

impl TestPhone {
    pub async fn dial(&self) -> Result<()> {
        let url = |hook| self.leg.url(&self.twilio, hook);
        let (answer, status) = (url("hooks/answer"), url("hooks/status"));
        let leg = NewLeg {
            to: &self.to,
            from: self.twilio.caller_id(self.leg.side),
            instructions: Instructions::At { url: &answer, fallback: None },
            status_callback: &status,
            machine_callback: None,
            ring_s: RING_S,
            time_limit_s: TIME_LIMIT_S,
        };
        match self.twilio.rest.dial(&leg).await {
            Ok(sid) => self.leg.seen.send_modify(|seen| seen.sid = Some(sid)),
            // It is never sent again. If it was placed, a callback names it.
            Err(RestError::Unknown) => {
                self.wait(TWILIO_LIMIT, |seen| seen.sid.clone()).await.ok_or(RestError::Unknown)?;
            }
            Err(refusal) => bail!(refusal),
        }
        Ok(())
    }

    pub async fn until_accepted(&self) -> Result<()> {
        let answered = self.wait(PERSON_LIMIT, |seen| seen.answered.then_some(())).await;
        answered.context("Nobody answered. Check the number, and keep the phone at hand.")?;
        ensure!(self.wait(ACCEPT_LIMIT, |seen| seen.accepted).await == Some(true), NOT_ACCEPTED);
        Ok(())
    }

    /// Takes the leg out of the conference, to hear `opening` and then the questions.
    pub async fn ask(&self, opening: Response, questions: Vec<Question>) -> Result<()> {
        self.leg.seen.send_modify(|seen| seen.questions = questions);
        let document = self.leg.ask(&self.twilio, opening, 0);
        Ok(self.twilio.rest.redirect(&self.sid()?, Instructions::Inline(&document)).await?)
    }

    /// Returns once the questions are answered and the goodbye is said, or the call has ended.
    pub async fn record_answers(&self, report: &ReportSender) {
        let questions = self.leg.seen.borrow().questions.clone();
        for (n, question) in questions.into_iter().enumerate() {
            let answer = |seen: &Observations| {
                seen.keys.get(&n).cloned().or(seen.ended.map(|_| String::new()))
            };
            let key = self.wait(PERSON_LIMIT, answer).await.unwrap_or_default();
            report.send_modify(|report| question.record(&key, report));
        }
        self.wait(TWILIO_LIMIT, |seen| seen.ended).await;
    }

    /// Why the call has ended, once it has.
    pub async fn until_over(&self) -> anyhow::Error {
        let (status, code) = loop {
            if let Some(ended) = self.wait(POLL, |seen| seen.ended).await {
                break ended;
            }
            let Ok(sid) = self.sid() else { continue };
            let status = self.twilio.rest.status(&sid).await.ok().flatten();
            if let Some(status) = status.filter(|status| status.is_final()) {
                self.leg.seen.send_modify(|seen| seen.ended = Some((status, None)));
            }
        };
        let seen = self.leg.seen.borrow();
        anyhow!(match status {
            CallStatus::Failed => failed_call(code),
            CallStatus::Completed if !seen.answered => {
                "You answered, but Twilio's request never got through. Check that the gateway's \
                 PUBLIC_BASE_URL is exact, and that TWILIO_AUTH_TOKEN is the primary token."
                    .to_owned()
            }
            CallStatus::Completed if seen.accepted.is_none() => NOT_ACCEPTED.to_owned(),
            CallStatus::Completed => "The call ended before the test did.".to_owned(),
            _ if self.leg.side == Side::Them => "It was busy, or nobody answered.".to_owned(),
            _ => "Your phone was busy, or nobody answered. Check user_number.".to_owned(),
        })
    }

    pub async fn release(&self) -> Result<()> {
        let mut was_up = false;
        self.leg.seen.send_modify(|seen| {
            was_up = seen.ended.is_none();
            seen.ended.get_or_insert((CallStatus::Canceled, None));
        });
        let Some(sid) = self.sid().ok().filter(|_| was_up) else { return Ok(()) };
        let released = (|| self.twilio.rest.hang_up(&sid)).retry(net::backoff()).await;
        released.context("The call may still be up, so put the phone down")
    }

    pub async fn wait<T>(
        &self,
        limit: Duration,
        find: impl Fn(&Observations) -> Option<T>,
    ) -> Option<T> {
        let mut seen = self.leg.seen.subscribe();
        let found = timeout(limit, seen.wait_for(|seen| find(seen).is_some())).await;
        find(&*found.ok()?.ok()?)
    }

    pub fn sid(&self) -> Result<String> {
        self.leg.seen.borrow().sid.clone().context("Twilio has not named the call")
    }
}
