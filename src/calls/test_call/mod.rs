//! `ghost doctor --call`: one call, to the user alone, over the path that a real call takes.
//!
//! A conference starts only with two participants, and Twilio does not say whether it plays an
//! announcement before that. If it will not, the whisper is played on the leg instead, and the
//! report says that announcements went untested.

mod leg;
mod report;

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ghost_copilot::call::{Audience, Side};
use ghost_policy::{Limits, Permit, Usage};
use ghost_speech::LINE_RATE;
use ghost_twiml::{Play, Response};
use ghost_webhooks::CallStatus;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};

pub use self::leg::TestLeg;
use self::leg::{Seen, TestClip};
pub use self::report::{Delay, Overlap, Report};
use super::Registry;
use crate::net;
use crate::providers::Providers;
use crate::providers::twilio::{CallResource, RestError, Twilio, failed_call};
use crate::providers::voice::TranscriberOptions;
use crate::store::Store;

/// Twilio ends the leg after this long, whatever has become of the gateway.
const TIME_LIMIT_S: u32 = 180;
/// Most voicemail answers later than this, and so is never reached.
const RING_S: &str = "25";
/// For anything that a person does: picking up, speaking, answering a question.
const PERSON_LIMIT: Duration = Duration::from_secs(40);
/// For anything that Twilio does.
const TWILIO_LIMIT: Duration = Duration::from_secs(12);
/// If no callback says that the call has ended, asking does.
const POLL: Duration = Duration::from_secs(3);
/// How far into one announcement the next is asked for.
const OVERLAP_AFTER: Duration = Duration::from_secs(1);
const HANG_UP_TRIES: usize = 3;
const MAX_WORDS_REPEATED: usize = 12;
const COUNTING: &str = "Now I count. One, two, three, four, five, six, seven, eight, nine, ten.";
const INTERRUPTION: &str = "This is the last whisper.";

/// Admits test calls, one at a time.
pub struct TestCalls {
    limits: Limits,
    store: Store,
    providers: Arc<Providers>,
    registry: Arc<Registry>,
    current: Mutex<Weak<TestLeg>>,
}

pub struct TestCall {
    tests: Arc<TestCalls>,
    twilio: Arc<Twilio>,
    permit: Permit,
    leg: Arc<TestLeg>,
}

/// Where a test writes what it learns.
pub type Progress = tokio::sync::watch::Sender<Report>;

#[derive(Clone, Copy)]
enum Question {
    Heard,
    Overlap,
}

impl TestCalls {
    pub fn new(
        limits: Limits,
        store: Store,
        providers: Arc<Providers>,
        registry: Arc<Registry>,
    ) -> Self {
        Self { limits, store, providers, registry, current: Mutex::default() }
    }

    /// The leg of the test that is under way, if it has this id.
    pub fn leg(&self, id: &str) -> Option<Arc<TestLeg>> {
        self.current.lock().upgrade().filter(|leg| leg.id == id)
    }

    /// Asks policy, and takes the one place that there is for a test. Nothing is dialled yet.
    pub async fn admit(self: &Arc<Self>) -> Result<TestCall> {
        let twilio = self.providers.twilio.clone().context(
            "The running gateway has no Twilio settings. Restart it, so that it reads them.",
        )?;
        self.providers.ready().await?;
        ensure!(self.registry.active().is_empty(), "A call is under way. Test when it has ended.");
        let started_in_last_day = self.store.usage(false, Timestamp::now()).await?.len() as u32;
        let (limits, usage) = (self.limits, Usage { started_in_last_day, ..Usage::default() });
        ghost_policy::admit_undialled(limits, &usage)?;
        // The permit of an incoming call is the one that can ring nobody but the user.
        let (user, from) = (&twilio.config.user, &twilio.config.from);
        let permit = ghost_policy::admit_incoming(user, from, None, limits, &usage, &[])?;

        let leg = Arc::new(TestLeg::new());
        let mut place = self.current.lock();
        ensure!(place.strong_count() == 0, "A test call is already under way.");
        *place = Arc::downgrade(&leg);
        drop(place);
        Ok(TestCall { tests: Arc::clone(self), twilio, permit, leg })
    }
}

impl TestCall {
    /// However it ends, the leg is hung up.
    pub async fn run(self, report: &Progress, cancelled: impl Future<Output = ()>) {
        let test = async {
            // Never cancelled, or a leg could be left whose SID nobody knows.
            self.dial().await?;
            report.send_modify(|report| report.call_sid = self.sid().ok());
            tokio::select! {
                biased;
                result = self.conduct(report) => result,
                error = self.until_over() => Err(error),
                () = cancelled => Err(anyhow!("The test was stopped.")),
            }
        };
        let result = test.await;
        let released = self.release().await;
        let error = released.and(result).err().map(|error| format!("{error:#}"));
        report.send_modify(|report| (report.call_sid, report.error) = (self.sid().ok(), error));
    }

    async fn dial(&self) -> Result<()> {
        let url = |hook| self.leg.url(&self.twilio, hook);
        let (answer, status) = (url("hooks/answer"), url("hooks/status"));
        let time_limit = TIME_LIMIT_S.to_string();
        let mut form = vec![
            ("To", self.permit.user().e164()),
            ("From", self.twilio.config.from.e164()),
            ("Url", &answer),
            ("StatusCallback", &status),
            ("Timeout", RING_S),
            ("TimeLimit", &time_limit),
        ];
        form.extend(["initiated", "ringing", "completed"].map(|it| ("StatusCallbackEvent", it)));
        match self.twilio.rest.post::<CallResource>("Calls.json", &form).await {
            Ok(call) => self.leg.seen.send_modify(|seen| seen.sid = Some(call.sid.to_string())),
            // It is never sent again. If it was placed, a callback names it.
            Err(RestError::Unknown) => {
                self.wait(TWILIO_LIMIT, |seen| seen.sid.clone()).await.ok_or(RestError::Unknown)?;
            }
            Err(refusal) => bail!(refusal),
        }
        Ok(())
    }

    async fn conduct(&self, report: &Progress) -> Result<()> {
        let answered = self.wait(PERSON_LIMIT, |seen| seen.answered.then_some(())).await;
        answered.context("Nobody answered. Check user_number, and keep the phone at hand.")?;
        let accepted = self.wait(PERSON_LIMIT, |seen| seen.accepted).await;
        ensure!(accepted == Some(true), "Nobody pressed 1, so the test did not run.");
        report.send_modify(|report| report.accepted = true);

        self.wait(TWILIO_LIMIT, |seen| seen.last_frame).await.context(
            "Twilio sent no audio. A trial account cannot; on a paid one, check that the public \
             address passes WebSockets over TLS.",
        )?;
        report.send_modify(|report| report.streamed = true);
        let conference = self.wait(PERSON_LIMIT, |seen| seen.conference.clone()).await;
        let conference = conference.context("Twilio never said that you joined the conference.")?;

        let (words, recognition) = self.hear().await?;
        report.send_modify(|report| report.words_heard = Some(words.len()));
        let began = Instant::now();
        let repeated = words[..words.len().min(MAX_WORDS_REPEATED)].join(" ");
        let whisper = self.prepare(&format!("I heard you say: {repeated}")).await?;
        let synthesis = began.elapsed();

        let mut asked = Instant::now();
        let announced = self.announce(&conference, whisper).await;
        report.send_modify(|report| {
            report.announces_alone = Some(announced == Ok(true));
            report.announcement_error = announced.err().and_then(RestError::code);
        });
        let (opening, questions) = if announced == Ok(true) {
            self.until_played(1).await;
            let ended = self.leg.seen.borrow().clips[whisper].ended;
            report.send_modify(|report| report.announcement_end_reported = Some(ended));
            self.overlap(&conference).await?;
            (Response::new(), vec![Question::Heard, Question::Overlap])
        } else {
            asked = Instant::now();
            (Response::new().play(Play::url(self.clip_url(whisper))), vec![Question::Heard])
        };

        self.leg.seen.send_modify(|seen| seen.questions.clone_from(&questions));
        let document = self.leg.ask(&self.twilio, opening, 0).to_string();
        let path = format!("Calls/{}.json", self.sid()?);
        self.twilio.rest.update(&path, &[("Twiml", &document)]).await?;
        let redirected = Instant::now();
        let fetched = self.wait(TWILIO_LIMIT, |seen| seen.clips[whisper].fetched).await;
        let fetched = fetched.context("Twilio never fetched the whisper. See its error log.")?;
        let signed = self.leg.seen.borrow().clips[whisper].fetch_was_signed;
        report.send_modify(|report| {
            report.audio_fetch_signed = Some(signed);
            report.delay = Some(Delay {
                recognition_ms: recognition.as_millis() as u64,
                synthesis_ms: synthesis.as_millis() as u64,
                twilio_ms: fetched.duration_since(asked).as_millis() as u64,
            });
        });
        for (n, question) in questions.into_iter().enumerate() {
            let key = self.wait(PERSON_LIMIT, |seen| seen.keys.get(&n).cloned()).await;
            report.send_modify(|report| question.record(&key.unwrap_or_default(), report));
        }
        let survives = self.stream_outlives(redirected);
        report.send_modify(|report| report.stream_survives_new_twiml = survives);
        // Time for the goodbye.
        self.wait(TWILIO_LIMIT, |seen| seen.ended).await;
        Ok(())
    }

    /// The user's words, and how long after the last of them they were known.
    async fn hear(&self) -> Result<(Vec<String>, Duration)> {
        let (began, mut tried) = (Instant::now(), None);
        let options = TranscriberOptions {
            side: Side::You,
            vocabulary: Vec::new(),
            tell_user: Arc::new(drop),
        };
        let transcriber = self.tests.providers.voice.transcriber(&options);
        loop {
            let next = |seen: &Seen| seen.speech.clone().filter(|(it, _)| Some(it.id) != tried);
            let speech = self.wait(PERSON_LIMIT.saturating_sub(began.elapsed()), next).await;
            let (utterance, last_word) =
                speech.context("Audio arrived, but no speech. Is the phone muted?")?;
            tried = Some(utterance.id);
            let heard = timeout(PERSON_LIMIT, transcriber.transcribe(&utterance)).await;
            if let Some(text) = heard.ok().context("The recogniser did not answer.")?? {
                let words = text.split_whitespace().map(str::to_owned).collect();
                // Words spoken over the instructions had to wait, which is not the recogniser's doing.
                return Ok((words, last_word.max(began).elapsed()));
            }
        }
    }

    /// Synthesises a clip, and gives its number.
    async fn prepare(&self, text: &str) -> Result<usize> {
        let audio =
            timeout(PERSON_LIMIT, self.tests.providers.voice.synthesise(text, Audience::You)).await;
        let audio = audio.ok().context("The synthesiser did not answer.")??.resampled(LINE_RATE);
        let clip = TestClip {
            token: net::random_token(),
            wav: audio.to_wav(),
            length: audio.duration(),
            fetched: None,
            fetch_was_signed: false,
            ended: false,
        };
        self.leg.seen.send_modify(|seen| seen.clips.push(clip));
        Ok(self.leg.seen.borrow().clips.len() - 1)
    }

    /// Whether Twilio came for the audio.
    async fn announce(&self, conference: &str, clip: usize) -> Result<bool, RestError> {
        self.request_announcement(conference, clip).await?;
        let outcome = |seen: &Seen| {
            let fetched = seen.clips[clip].fetched.is_some();
            (fetched || seen.announcements_over > clip).then_some(fetched)
        };
        Ok(self.wait(TWILIO_LIMIT, outcome).await == Some(true))
    }

    async fn request_announcement(&self, conference: &str, clip: usize) -> Result<(), RestError> {
        let sid = self.sid().unwrap_or_default();
        let path = format!("Conferences/{conference}/Participants/{sid}.json");
        let form = [("AnnounceUrl", &*self.clip_url(clip)), ("AnnounceMethod", "GET")];
        self.twilio.rest.update(&path, &form).await
    }

    /// Asks for one announcement in the middle of another. Only the listener can say what happens.
    async fn overlap(&self, conference: &str) -> Result<()> {
        let (first, second) = (self.prepare(COUNTING).await?, self.prepare(INTERRUPTION).await?);
        self.announce(conference, first).await?;
        sleep(OVERLAP_AFTER).await;
        // A refusal is one of the possible answers.
        let _ = self.request_announcement(conference, second).await;
        self.until_played(2).await;
        Ok(())
    }

    /// Until Twilio says that every announcement is over, or the last `count` have had their time.
    async fn until_played(&self, count: usize) {
        const SLACK: Duration = Duration::from_secs(2);
        let length: Duration =
            self.leg.seen.borrow().clips.iter().rev().take(count).map(|clip| clip.length).sum();
        let over = |seen: &Seen| (seen.announcements_over >= seen.clips.len()).then_some(());
        self.wait(length + SLACK, over).await;
    }

    /// `None` if the call ended too soon to tell.
    fn stream_outlives(&self, redirected: Instant) -> Option<bool> {
        // Frames that were already on their way prove nothing.
        const IN_FLIGHT: Duration = Duration::from_secs(2);
        let seen = self.leg.seen.borrow();
        let later = redirected + IN_FLIGHT;
        (Instant::now() > later + IN_FLIGHT).then(|| seen.last_frame > Some(later))
    }

    /// Why the call has ended, once it has.
    async fn until_over(&self) -> anyhow::Error {
        let (status, code) = loop {
            if let Some(ended) = self.wait(POLL, |seen| seen.ended).await {
                break ended;
            }
            let path = format!("Calls/{}.json", self.sid().unwrap_or_default());
            let call = self.twilio.rest.get::<CallResource>(&path, &[]).await;
            let status = call.ok().and_then(|call| call.status).map(|it| CallStatus::from(&*it));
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
            CallStatus::Completed if seen.accepted.is_none() => {
                "Nobody pressed 1, so the test did not run.".to_owned()
            }
            CallStatus::Completed => "The call ended before the test did.".to_owned(),
            _ => "Your phone was busy, or nobody answered. Check user_number.".to_owned(),
        })
    }

    async fn release(&self) -> Result<()> {
        // From here on, any news of the leg is answered by hanging it up.
        *self.tests.current.lock() = Weak::new();
        let mut was_up = false;
        self.leg.seen.send_modify(|seen| {
            was_up = seen.ended.is_none();
            seen.ended.get_or_insert((CallStatus::Canceled, None));
        });
        let Some(sid) = self.sid().ok().filter(|_| was_up) else { return Ok(()) };
        let mut result = Ok(());
        for _ in 0..HANG_UP_TRIES {
            result = self.twilio.rest.hang_up(&sid).await;
            if result.is_ok() {
                break;
            }
        }
        result.context("The call may still be up, so put the phone down")
    }

    async fn wait<T>(&self, limit: Duration, find: impl Fn(&Seen) -> Option<T>) -> Option<T> {
        let mut seen = self.leg.seen.subscribe();
        let found = timeout(limit, seen.wait_for(|seen| find(seen).is_some())).await;
        find(&*found.ok()?.ok()?)
    }

    fn sid(&self) -> Result<String> {
        self.leg.seen.borrow().sid.clone().context("Twilio has not named the call")
    }

    fn clip_url(&self, clip: usize) -> String {
        let token = self.leg.seen.borrow().clips[clip].token.clone();
        self.leg.url(&self.twilio, &format!("clips/{token}.wav"))
    }
}

impl Question {
    fn words(self) -> &'static str {
        match self {
            Self::Heard => "Did a whisper repeat what you said? Press 1 for yes, or 2 for no.",
            Self::Overlap => {
                "Press 1 if the counting finished before the last whisper. 2 if the last whisper \
                 cut it off. 3 if there was no last whisper. 4 if they played together."
            }
        }
    }

    fn record(self, key: &str, report: &mut Report) {
        match (self, key) {
            (Self::Heard, "1" | "2") => report.whisper_heard = Some(key == "1"),
            (Self::Overlap, "1") => report.overlap = Some(Overlap::Queues),
            (Self::Overlap, "2") => report.overlap = Some(Overlap::Replaces),
            (Self::Overlap, "3") => report.overlap = Some(Overlap::IsLost),
            (Self::Overlap, "4") => report.overlap = Some(Overlap::Mixes),
            _ => {}
        }
    }
}
