//! Plays prompts and fetched audio to one or more phones.

use std::{sync::Arc, time::Duration};

use axum::http::Method;
use tokio::time::sleep;
use url::Url;

use crate::{
    Sound, Via,
    call::Call,
    mulaw,
    twiml::{self, Prompt, Verb},
    wav,
    webhook::{Form, Reply, Signing, Webhook},
    world::{Failure, World},
};

/// A pause up to this long is part of a prompt. A longer one is waiting for something.
const LONGEST_BREATH: Duration = Duration::from_secs(2);

pub(crate) struct Player<'a> {
    pub world: &'a World,
    /// The call or conference on whose behalf it plays.
    pub subject_sid: &'a str,
    pub listeners: &'a [Arc<Call>],
    pub via: Via,
}

impl<'a> Player<'a> {
    pub fn for_call(call: &'a Arc<Call>, via: Via) -> Self {
        let listeners = std::slice::from_ref(call);
        Self { world: &call.world, subject_sid: &call.sid, listeners, via }
    }

    pub async fn prompt(&self, prompt: &Prompt) -> Result<(), Failure> {
        match prompt {
            Prompt::Say { text, times } => self.play(Sound::Text(text.clone()), *times).await,
            Prompt::Digits(digits) => self.play(Sound::Digits(digits.clone()), 1).await,
            Prompt::Pause(length) if *length > LONGEST_BREATH => sleep(*length).await,
            Prompt::Pause(length) => sleep(self.paced(*length)).await,
            Prompt::Play { url, times } => {
                let is_signed = self.world.quirks().sign_audio_fetches;
                let signing = if is_signed { Signing::Voice } else { Signing::Unsigned };
                let webhook = Webhook { url: url.clone(), method: Method::GET };
                let reply = self.world.request(&webhook, &Form::new(), signing).await?;
                self.play(self.audio(url, &reply)?, *times).await;
            }
        }
        Ok(())
    }

    /// Plays an announcement or a `waitUrl`: audio, or TwiML that only makes sound.
    pub async fn document(&self, mut webhook: Webhook, form: &Form) -> Result<(), Failure> {
        'fetch: loop {
            let reply = self.world.request(&webhook, form, Signing::Voice).await?;
            if reply.content_type.starts_with("audio/") {
                self.play(self.audio(&webhook.url, &reply)?, 1).await;
                return Ok(());
            }
            for verb in self.verbs_in(&reply, &webhook.url)? {
                match verb {
                    Verb::Prompt(prompt) => self.prompt(&prompt).await?,
                    Verb::Redirect(next) => {
                        webhook = next;
                        continue 'fetch;
                    }
                    _ => self.world.violation(
                        "an announcement or waitUrl may only <Say>, <Play>, <Pause> and <Redirect>",
                    ),
                }
            }
            return Ok(());
        }
    }

    /// Plays a sound `times` times, or for ever if that is zero. Listeners record it once.
    pub async fn play(&self, sound: Sound, times: u64) {
        for listener in self.listeners {
            listener.hear(self.via, sound.clone());
        }
        let Some(repeats) = times.checked_sub(1) else { return std::future::pending().await };
        sleep(self.paced(sound.duration()) + sound.duration().mul_f64(repeats as f64)).await;
    }

    pub fn verbs_in(&self, reply: &Reply, url: &Url) -> Result<Vec<Verb>, Failure> {
        if !reply.is_xml() {
            return Err(wrong_type(url, reply, "text/xml"));
        }
        let xml = str::from_utf8(&reply.body)
            .map_err(|_| Failure::violation(12100, "TwiML is not UTF-8"))?;
        self.verbs(xml, Some(url))
    }

    pub fn verbs(&self, xml: &str, base: Option<&Url>) -> Result<Vec<Verb>, Failure> {
        let (verbs, warnings) = twiml::parse(xml, base)?;
        for warning in warnings {
            self.world.report(self.subject_sid, Failure::violation(12200, warning));
        }
        Ok(verbs)
    }

    fn paced(&self, duration: Duration) -> Duration {
        if self.via == Via::Waiting { duration } else { self.world.hurried(duration) }
    }

    fn audio(&self, url: &Url, reply: &Reply) -> Result<Sound, Failure> {
        if self.via == Via::ParticipantAnnouncement && !reply.no_store {
            self.world.violation("a whisper's audio lacks `Cache-Control: no-store`");
        }
        let samples = match reply.content_type.as_str() {
            "audio/wav" | "audio/wave" | "audio/x-wav" => {
                wav::samples(&reply.body).ok_or_else(|| {
                    let message =
                        format!("{} is not 8 kHz mono WAV in 16-bit PCM or mu-law", url.path());
                    Failure::violation(12300, message)
                })?
            }
            "audio/ulaw" => reply.body.iter().copied().map(mulaw::decode).collect(),
            _ => return Err(wrong_type(url, reply, "audio/wav or audio/ulaw")),
        };
        Ok(Sound::Audio { url: url.to_string(), samples })
    }
}

fn wrong_type(url: &Url, reply: &Reply, wanted: &str) -> Failure {
    let (path, actual) = (url.path(), &reply.content_type);
    Failure::violation(12300, format!("{path} has the content type `{actual}`, not {wanted}"))
}
