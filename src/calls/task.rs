//! The one task that owns a call: it feeds in inputs with the time, and carries out what comes back.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use ghost_copilot::call::{Audience, Call, Input, Output, PhoneOutput, Settings, Side, Speech};
use ghost_copilot::{Check, ModelPrompt};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{MissedTickBehavior, interval};
use tracing::Instrument;

use super::clips::Synthesis;
use super::handle::TaskRequest;
use super::{CallHandle, PhoneDriver, Registry, cues};
use crate::metrics::{self, Provider, Stopwatch};
use crate::providers::Providers;
use crate::providers::model::ChatModel;

/// A call is rebuilt from its log after a panic, but not for ever.
const MAX_PANICS: u32 = 5;
/// How much too early a crash's gap may begin. Each costs a row in the store.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(2);

pub(super) struct CallTask {
    pub settings: Settings,
    pub providers: Arc<Providers>,
    /// Chosen for each call, so that turning it off holds from the next.
    pub model: Option<Arc<ChatModel>>,
    pub registry: Arc<Registry>,
    pub handle: Arc<CallHandle>,
    pub phone: Option<Arc<PhoneDriver>>,
    pub requests: mpsc::Receiver<TaskRequest>,
}

impl CallTask {
    /// Returns whether the call is complete.
    pub async fn run(mut self, mut call: Call) -> bool {
        let mut stopwatch = Stopwatch::default();
        if self.providers.voice.is_embedded() {
            let (stack, handle) = (Arc::clone(&self.providers.voice), Arc::clone(&self.handle));
            tokio::spawn(cues::prepare(call.likely_cues(), stack, handle));
        }
        for _ in 0..MAX_PANICS {
            if AssertUnwindSafe(self.drive(&mut call, &mut stopwatch)).catch_unwind().await.is_ok()
            {
                return call.is_complete();
            }
            tracing::error!("the call's task panicked; taking the call up again from its log");
            self.handle.journal.caught_up().await;
            let log = self.handle.journal.read(<[_]>::to_vec);
            let (settings, now) = (self.settings.clone(), self.handle.now());
            match std::panic::catch_unwind(|| Call::recover(&log, settings, now)) {
                Ok(Ok(recovered)) => call = recovered,
                _ => break,
            }
        }
        false
    }

    async fn drive(&mut self, call: &mut Call, stopwatch: &mut Stopwatch) {
        self.drain(call, stopwatch);
        let mut checkpoints = interval(CHECKPOINT_EVERY);
        checkpoints.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while !call.is_finished() {
            let wait = call.poll_timeout().map(|due| due.saturating_sub(self.handle.now()));
            tokio::select! {
                Some(request) = self.requests.recv() => self.serve(request, call, stopwatch),
                _ = checkpoints.tick() => {
                    call.handle_input(Input::HeardUntil(self.handle.heard_until()), self.handle.now());
                    self.drain(call, stopwatch);
                }
                () = tokio::time::sleep(wait.unwrap_or_default()), if wait.is_some() => {
                    call.handle_timeout(self.handle.now());
                    self.drain(call, stopwatch);
                }
            }
        }
    }

    fn serve(&self, request: TaskRequest, call: &mut Call, stopwatch: &mut Stopwatch) {
        let now = self.handle.now();
        match request {
            TaskRequest::Input(input) => {
                stopwatch.note_input(&input, now);
                // The last digest must be in before the input that brings the summary.
                self.drain(call, stopwatch);
                call.handle_input(input, now);
                self.drain(call, stopwatch);
            }
            TaskRequest::Command(command, to) => {
                self.reply(to, call.handle_command(command, now), call, stopwatch)
            }
            TaskRequest::UserScript { sid, prompt, reply } => {
                self.reply(reply, call.script_for_user(&sid, prompt, now), call, stopwatch)
            }
            TaskRequest::FarScript { sid, reply } => {
                self.reply(reply, call.script_for_far(&sid, now), call, stopwatch)
            }
            TaskRequest::OpenStream { ticket, sid, reply } => {
                self.reply(reply, call.handle_stream(ticket, &sid, now), call, stopwatch)
            }
            TaskRequest::Guess { text, began, reply } => {
                self.reply(reply, call.handle_guess(&text, began, now), call, stopwatch)
            }
            TaskRequest::Attention(side, to) => {
                self.reply(to, call.attention(side), call, stopwatch)
            }
            TaskRequest::Barrier(to) => self.reply(to, (), call, stopwatch),
            #[cfg(test)]
            TaskRequest::Panic(_unanswered) => panic!("a broken invariant"),
        }
    }

    fn reply<T>(
        &self,
        to: oneshot::Sender<T>,
        value: T,
        call: &mut Call,
        stopwatch: &mut Stopwatch,
    ) {
        self.drain(call, stopwatch);
        let _ = to.send(value);
    }

    fn drain(&self, call: &mut Call, stopwatch: &mut Stopwatch) {
        if call.has_ended() {
            self.handle.ending.cancel();
        }
        let now = self.handle.now();
        loop {
            while let Some(output) = call.poll_output() {
                stopwatch.note_output(&output, now);
                self.carry_out(output);
            }
            let Some(timing) = stopwatch.poll_digest() else { break };
            call.handle_input(Input::Timed(timing), now);
        }
        self.handle.attention.send_replace(Side::BOTH.map(|side| call.attention(side)));
    }

    fn carry_out(&self, output: Output) {
        match output {
            Output::Publish(record) => {
                metrics::count_event(&record.event);
                self.handle.journal.append(record);
            }
            Output::Phone(output) => self.telephone(output),
            Output::Entail { turn, checks } => self.entail(turn, checks),
            Output::AskModel(prompt) => self.ask_model(prompt),
            Output::Presynthesise(text) => drop(self.synthesis(text, Audience::You)),
            Output::Synthesise(speech) => self.synthesise(speech),
            Output::Play(speech) => self.play(&speech),
            Output::Discard(id) => self.handle.clips.discard(id),
            Output::Flush => self.flush(),
            Output::Silent { turn, reason } => tracing::trace!(turn, reason, "no hint"),
        }
    }

    fn telephone(&self, output: PhoneOutput) {
        if let PhoneOutput::Dial { intent, .. } = &output {
            self.handle.journal.append((**intent).clone());
        }
        let (registry, phone) = (Arc::clone(&self.registry), self.phone.clone());
        let rest = self.providers.rest.clone();
        self.answer(async move {
            match phone {
                Some(phone) => phone.carry_out(output, || registry.known_legs()).await,
                None => rest?.tend(output).await.ok()?.map(Input::Phone),
            }
        });
    }

    /// The summary waits for it, since the last thing said is often the answer that counts.
    fn entail(&self, turn: usize, checks: Vec<Check>) {
        let (providers, handle) = (Arc::clone(&self.providers), Arc::clone(&self.handle));
        self.handle.listeners.spawn(async move {
            if let Some(answers) = providers.entailer.judge(checks).await {
                handle.tell(Input::Entailed { turn, answers }).await;
            }
        });
    }

    fn ask_model(&self, prompt: ModelPrompt) {
        let model = self.model.clone();
        self.answer(async move {
            let reply = model?.ask(&prompt).await;
            if let Err(error) = &reply.result {
                tracing::warn!("the model: {error}");
                metrics::count_error(Provider::Model);
            }
            Some(Input::ModelAnswered(reply))
        });
    }

    fn synthesise(&self, speech: Speech) {
        let (id, handle) = (speech.id(), Arc::clone(&self.handle));
        handle.clips.reserve(id);
        let synthesis = self.synthesis(speech.text().to_owned(), speech.audience());
        self.answer(async move {
            Some(Input::SpeechReady { id, length: handle.clips.fill(speech, synthesis.await) })
        });
    }

    /// Begins to make these words into sound, unless that was done a moment ago.
    fn synthesis(&self, text: String, audience: Audience) -> Synthesis {
        self.handle.clips.synthesis(&text, audience, || {
            let (stack, text) = (Arc::clone(&self.providers.voice), text.clone());
            let handle = Arc::clone(&self.handle);
            let work = async move {
                let audio =
                    cues::speak(&text, audience, &*stack, &handle).await.inspect_err(|error| {
                        tracing::warn!("synthesis: {error}");
                        metrics::count_error(Provider::Synthesis);
                    });
                audio.ok()
            };
            tokio::spawn(work.in_current_span()).map(|done| done.ok().flatten()).boxed().shared()
        })
    }

    fn play(&self, speech: &Speech) {
        let Some(clip) = self.handle.clips.get(speech.id()) else { return };
        match self.phone.clone() {
            Some(phone) => self.answer(async move { phone.announce(clip).await }),
            None => drop(self.handle.playback.send(clip)),
        }
    }

    fn flush(&self) {
        self.handle.try_tell(Input::HeardUntil(self.handle.heard_until()));
        let listeners = self.handle.listeners.clone();
        listeners.close();
        self.answer(async move {
            listeners.wait().await;
            Some(Input::Flushed)
        });
    }

    /// Does slow work elsewhere, and tells the call what came of it.
    fn answer(&self, work: impl Future<Output = Option<Input>> + Send + 'static) {
        let handle = Arc::clone(&self.handle);
        let task = async move {
            if let Some(input) = work.await {
                handle.tell(input).await;
            }
        };
        tokio::spawn(task.in_current_span());
    }
}
