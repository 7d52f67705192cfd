//! Runs a call's TwiML.

use std::{sync::Arc, time::Duration};

use tokio::time::{sleep, timeout};
use url::Url;

use crate::{
    CallStatus, Plan, Sound, Via,
    call::Call,
    conference::Membership,
    player::Player,
    stream::Stream,
    twiml::{Dial, Gather, Prompt, Verb},
    webhook::{Form, Signing, Webhook},
    world::Failure,
};

const APOLOGY: &str = "We are sorry, an application error has occurred. Goodbye.";
const TRIAL_NOTICE: &str = "You have a trial account. Press any key to execute your code.";
const TRIAL_KEY_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Program {
    pub source: Source,
    pub fallback: Option<Webhook>,
}

pub(crate) enum Source {
    Inline(String),
    /// A webhook, with the parameters that it gets besides the call's own.
    Fetch(Webhook, Form),
}

/// Returns when the call should be hung up.
pub(crate) async fn run(call: &Arc<Call>) {
    let interpreter = Interpreter { call, player: Player::for_call(call, Via::Call) };
    let plan = call.world.config.read().account.plan;
    if plan == Plan::OldTrial && !interpreter.pass_trial_notice().await {
        return;
    }
    let mut twice = call.world.quirks().answer_twice;
    loop {
        let program = call.update(|state| {
            state.is_gathering = false;
            state.dial_action = None;
            state.next_program.take()
        });
        let Some(program) = program else { return };
        tokio::select! {
            biased;
            () = call.until(|state| state.next_program.is_some()) => {}
            () = interpreter.program(program, std::mem::take(&mut twice)) => {}
        }
    }
}

struct Interpreter<'a> {
    call: &'a Arc<Call>,
    player: Player<'a>,
}

impl Interpreter<'_> {
    async fn program(&self, program: Program, mut twice: bool) {
        let Program { mut source, fallback } = program;
        let mut is_fallback = false;
        loop {
            let failure = match self.document(&source, std::mem::take(&mut twice)).await {
                Ok(Some(next)) => {
                    (source, is_fallback) = (next, false);
                    continue;
                }
                Ok(None) => return,
                Err(failure) => failure,
            };
            let mut form = vec![("ErrorCode", failure.code.to_string())];
            if let Source::Fetch(webhook, _) = &source {
                form.push(("ErrorUrl", webhook.url.to_string()));
            }
            self.call.world.report(&self.call.sid, failure);
            let Some(fallback) = fallback.clone().filter(|_| !is_fallback) else {
                self.call.advance(CallStatus::InProgress);
                return self.player.play(Sound::Text(APOLOGY.into()), 1).await;
            };
            (source, is_fallback) = (Source::Fetch(fallback, form), true);
        }
    }

    /// Runs one document, and returns the next if it leads to one.
    async fn document(&self, source: &Source, twice: bool) -> Result<Option<Source>, Failure> {
        for verb in self.load(source, twice).await? {
            if matches!(
                verb,
                Verb::Prompt(Prompt::Say { .. } | Prompt::Play { .. } | Prompt::Digits(_))
                    | Verb::Gather(_)
                    | Verb::Dial(_)
            ) {
                self.call.advance(CallStatus::InProgress);
            }
            let mut next = None;
            match verb {
                Verb::Prompt(prompt) => self.player.prompt(&prompt).await?,
                Verb::Gather(gather) => next = self.gather(gather).await?,
                Verb::Dial(dial) => next = self.dial(*dial).await?,
                Verb::Redirect(webhook) => next = Some(Source::Fetch(webhook, Form::new())),
                Verb::StartStream(order) => {
                    if self.call.state.borrow().streams.iter().any(|stream| stream.is_flowing()) {
                        let mistake =
                            "<Start> on a leg that is streaming: a stream survives new TwiML";
                        self.call.world.violation(mistake);
                    }
                    if let Err(failure) = Stream::start(self.call, order) {
                        self.call.world.report(&self.call.sid, failure);
                    }
                }
                Verb::StopStream(name) => {
                    let state = self.call.state.borrow();
                    let named = state.streams.iter().filter(|stream| stream.name() == name);
                    named.for_each(|stream| stream.stop.cancel());
                }
                Verb::Hangup => break,
                Verb::Reject { busy } => {
                    self.call.end(if busy { CallStatus::Busy } else { CallStatus::NoAnswer });
                    break;
                }
            }
            if next.is_some() {
                return Ok(next);
            }
        }
        Ok(None)
    }

    async fn load(&self, source: &Source, twice: bool) -> Result<Vec<Verb>, Failure> {
        let (webhook, extra) = match source {
            Source::Inline(xml) => return self.player.verbs(xml, None),
            Source::Fetch(webhook, extra) => (webhook, extra),
        };
        let world = &self.call.world;
        if let Some(xml) = echoed(&webhook.url) {
            return self.player.verbs(&xml, None);
        }
        sleep(world.quirks().twiml_round_trip).await;
        let form = [self.call.form(), extra.clone()].concat();
        let fetch = || world.request(webhook, &form, Signing::Voice);
        let reply = if twice {
            let (first, second) = tokio::try_join!(fetch(), fetch())?;
            if first.body != second.body {
                world.violation("a repeated answer webhook was given different TwiML");
            }
            second
        } else {
            fetch().await?
        };
        self.player.verbs_in(&reply, &webhook.url)
    }

    async fn gather(&self, gather: Gather) -> Result<Option<Source>, Failure> {
        self.listen_for_keys(true);
        let prompts = async {
            for prompt in &gather.prompts {
                self.player.prompt(prompt).await?;
            }
            Ok(())
        };
        tokio::select! {
            biased;
            played = prompts => played?,
            () = self.call.until(|state| !state.keys.is_empty()) => {}
        }

        let mut digits = String::new();
        let mut finished_on = None;
        while digits.len() < gather.most_digits && finished_on.is_none() {
            match self.next_key(gather.timeout).await {
                None => break,
                key if key == gather.finish_on_key => finished_on = key,
                key => digits.extend(key),
            }
        }
        self.listen_for_keys(false);
        if digits.is_empty() && !gather.action_on_empty_result {
            return Ok(None);
        }
        let form = vec![("Digits", digits), ("FinishedOnKey", finished_on.into_iter().collect())];
        Ok(Some(Source::Fetch(gather.action, form)))
    }

    async fn dial(&self, dial: Dial) -> Result<Option<Source>, Failure> {
        self.listen_for_keys(false);
        let outcome = match Membership::take(self.call, dial.entry) {
            Ok(membership) => {
                self.call.update(|state| state.dial_action = dial.action.clone());
                let star = self.call.until(|state| state.keys.contains(&'*'));
                let stayed = tokio::select! {
                    stayed = membership.stay() => stayed,
                    () = star, if dial.hangup_on_star => Ok(()),
                    () = sleep(dial.time_limit) => Ok(()),
                };
                self.call.update(|state| state.dial_action = None);
                stayed?;
                "answered"
            }
            Err(failure) => {
                self.call.world.report(&self.call.sid, failure);
                "failed"
            }
        };
        let form = vec![("DialCallStatus", outcome.to_owned())];
        Ok(dial.action.map(|action| Source::Fetch(action, form)))
    }

    async fn pass_trial_notice(&self) -> bool {
        self.call.advance(CallStatus::InProgress);
        self.listen_for_keys(true);
        self.call.hear(Via::Call, Sound::Text(TRIAL_NOTICE.into()));
        self.next_key(TRIAL_KEY_TIMEOUT).await.is_some()
    }

    /// Keys pressed before a verb began are lost, as on a real line.
    fn listen_for_keys(&self, is_gathering: bool) {
        self.call.update(|state| {
            state.keys.clear();
            state.is_gathering = is_gathering;
        });
    }

    async fn next_key(&self, limit: Duration) -> Option<char> {
        let pressed = || self.call.until(|state| !state.keys.is_empty());
        let given_up = async {
            self.call.until(|state| state.presses_nothing).await;
            sleep(self.call.world.hurried(limit)).await;
        };
        tokio::select! {
            _ = timeout(limit, pressed()) => {}
            () = given_up => {}
        }
        self.call.update(|state| state.keys.pop_front())
    }
}

/// Twilio hosts an address that answers with the TwiML in its own query.
fn echoed(url: &Url) -> Option<String> {
    let is_echo = url.host_str() == Some("twimlets.com") && url.path() == "/echo";
    let (_, xml) = url.query_pairs().find(|(name, _)| is_echo && name == "Twiml")?;
    Some(xml.into_owned())
}
