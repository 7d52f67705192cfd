//! The one task that owns a call: it feeds in inputs with the time, and carries out what comes back.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use ghost_copilot::ModelPrompt;
use ghost_copilot::call::{Audience, Call, Input, Output, PhoneOutput, Side, Speech};
use tokio::sync::mpsc;
use tracing::Instrument;

use super::clips::Synthesis;
use super::session::Job;
use super::{Gateway, Session};
use crate::metrics::{self, Provider, Stopwatch};
use crate::twilio::PhoneCall;

/// A call is rebuilt from its log after a panic, but not for ever.
const MAX_PANICS: u32 = 5;

pub(super) struct Driver {
    pub gateway: Arc<Gateway>,
    pub session: Arc<Session>,
    pub phone: Option<Arc<PhoneCall>>,
    pub jobs: mpsc::Receiver<Job>,
}

impl Driver {
    /// Returns whether the call is complete.
    pub async fn run(mut self, mut call: Call) -> bool {
        let mut stopwatch = Stopwatch::default();
        for _ in 0..MAX_PANICS {
            if AssertUnwindSafe(self.drive(&mut call, &mut stopwatch)).catch_unwind().await.is_ok()
            {
                return call.is_complete();
            }
            tracing::error!("the call's task panicked; taking the call up again from its log");
            self.session.journal.caught_up().await;
            let log = self.session.journal.read(<[_]>::to_vec);
            let (settings, now) = (self.gateway.config.call.clone(), self.session.now());
            match std::panic::catch_unwind(|| Call::recover(&log, settings, now)) {
                Ok(Ok(recovered)) => call = recovered,
                _ => break,
            }
        }
        false
    }

    async fn drive(&mut self, call: &mut Call, stopwatch: &mut Stopwatch) {
        self.drain(call, stopwatch);
        while !call.is_finished() {
            let wait = call.poll_timeout().map(|due| due.saturating_sub(self.session.now()));
            tokio::select! {
                Some(job) = self.jobs.recv() => self.handle(job, call, stopwatch),
                () = tokio::time::sleep(wait.unwrap_or_default()), if wait.is_some() => {
                    call.handle_timeout(self.session.now());
                    self.drain(call, stopwatch);
                }
            }
        }
    }

    fn handle(&self, job: Job, call: &mut Call, stopwatch: &mut Stopwatch) {
        let now = self.session.now();
        match job {
            Job::Tell(input) => {
                stopwatch.note_input(&input, now);
                // The last digest must be in before the input that brings the summary.
                self.drain(call, stopwatch);
                call.handle_input(input, now);
                self.drain(call, stopwatch);
            }
            Job::Ask(question) => {
                let reply = question(call, now);
                self.drain(call, stopwatch);
                reply();
            }
        }
    }

    fn drain(&self, call: &mut Call, stopwatch: &mut Stopwatch) {
        if call.has_ended() {
            self.session.ending.cancel();
        }
        let now = self.session.now();
        loop {
            while let Some(output) = call.poll_output() {
                stopwatch.note_output(&output, now);
                self.carry_out(output);
            }
            let Some(timing) = stopwatch.poll_digest() else { break };
            call.handle_input(Input::Timed(timing), now);
        }
        self.session.attention.send_replace(Side::BOTH.map(|side| call.attention(side)));
    }

    fn carry_out(&self, output: Output) {
        match output {
            Output::Publish(record) => {
                metrics::count_event(&record.event);
                self.session.journal.append(record);
            }
            Output::Phone(output) => self.telephone(output),
            Output::AskModel { turn, prompt } => self.ask_model(turn, prompt),
            Output::Rehearse(text) => drop(self.synthesis(text, Audience::You)),
            Output::Synthesise(speech) => self.synthesise(speech),
            Output::Play(speech) => self.play(&speech),
            Output::Discard(id) => self.session.clips.discard(id),
            Output::Flush => self.flush(),
            Output::Silent { turn, reason } => tracing::trace!(turn, reason, "no hint"),
        }
    }

    fn telephone(&self, output: PhoneOutput) {
        if let PhoneOutput::Dial { intent, .. } = &output {
            self.session.journal.append((**intent).clone());
        }
        let (gateway, phone) = (Arc::clone(&self.gateway), self.phone.clone());
        self.answer(async move {
            match phone {
                Some(phone) => phone.carry_out(output, || gateway.known_legs()).await,
                None => gateway.rest.as_ref()?.tend(output).await.ok()?.map(Input::Phone),
            }
        });
    }

    fn ask_model(&self, turn: usize, prompt: ModelPrompt) {
        let gateway = Arc::clone(&self.gateway);
        self.answer(async move {
            let answer = gateway.model.as_ref()?.ask(&prompt).await;
            let line = answer.inspect_err(|error| {
                tracing::warn!("the model: {error}");
                metrics::count_error(Provider::Model);
            });
            Some(Input::ModelAnswered { turn, line: line.ok() })
        });
    }

    fn synthesise(&self, speech: Speech) {
        let (id, session) = (speech.id(), Arc::clone(&self.session));
        session.clips.reserve(id);
        let synthesis = self.synthesis(speech.text().to_owned(), speech.audience());
        self.answer(async move {
            Some(Input::SpeechReady { id, length: session.clips.fill(speech, synthesis.await) })
        });
    }

    /// Begins to make these words into sound, unless that was done a moment ago.
    fn synthesis(&self, text: String, audience: Audience) -> Synthesis {
        self.session.clips.synthesis(&text, audience, || {
            let (stack, text) = (Arc::clone(&self.gateway.stack), text.clone());
            let work = async move {
                let audio = stack.synthesise(&text, audience).await.inspect_err(|error| {
                    tracing::warn!("synthesis: {error}");
                    metrics::count_error(Provider::Synthesis);
                });
                audio.ok()
            };
            tokio::spawn(work.in_current_span()).map(|done| done.ok().flatten()).boxed().shared()
        })
    }

    fn play(&self, speech: &Speech) {
        let Some(clip) = self.session.clips.get(speech.id()) else { return };
        match self.phone.clone() {
            Some(phone) => self.answer(async move { phone.announce(clip).await }),
            None => drop(self.session.playback.send(clip)),
        }
    }

    fn flush(&self) {
        let listeners = self.session.listeners.clone();
        listeners.close();
        self.answer(async move {
            listeners.wait().await;
            Some(Input::Flushed)
        });
    }

    /// Does slow work elsewhere, and tells the call what came of it.
    fn answer(&self, work: impl Future<Output = Option<Input>> + Send + 'static) {
        let session = Arc::clone(&self.session);
        let task = async move {
            if let Some(input) = work.await {
                session.tell(input).await;
            }
        };
        tokio::spawn(task.in_current_span());
    }
}
