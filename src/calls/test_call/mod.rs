//! `ghost doctor --call`: a call to the user, and perhaps a second phone, over the path that a real
//! call takes.
//!
//! A conference starts only with two participants, and Twilio does not say whether it plays an
//! announcement before that. If it will not, the whisper is played on the leg instead, and the
//! report says that announcements went untested.

mod leg;
mod phone;
mod question;
mod report;

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::future::join_all;
use ghost_copilot::call::{Audience, Side};
use ghost_policy::{Number, Parties, Usage};
use ghost_speech::LINE_RATE;
use ghost_twiml::{Play, Response};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};

pub use self::leg::TestLeg;
use self::leg::{Observations, TestClip};
use self::phone::TestPhone;
use self::question::Question;
pub use self::report::{Delay, Overlap, TestCallReport};
use super::Registry;
use super::admission::reachable;
use crate::config::Config;
use crate::net;
use crate::providers::Providers;
use crate::providers::twilio::RestError;
use crate::providers::voice::TranscriberOptions;
use crate::store::Store;

/// Twilio ends each leg after this long, whatever has become of the gateway.
const TIME_LIMIT_S: u32 = 300;
/// For anything that a person does: picking up, speaking, answering a question.
const PERSON_LIMIT: Duration = Duration::from_secs(40);
/// For anything that Twilio does.
const TWILIO_LIMIT: Duration = Duration::from_secs(12);
/// How far into one announcement the next is asked for.
const OVERLAP_AFTER: Duration = Duration::from_secs(1);
/// Time for the second person to begin talking.
const FRIEND_WARM_UP: Duration = Duration::from_secs(2);
/// Time to find the keypad and press three keys.
const KEYPAD_TIME: Duration = Duration::from_secs(7);
const MAX_WORDS_REPEATED: usize = 12;
const COUNTING: &str = "Now I count. One, two, three, four, five, six, seven, eight, nine, ten.";
const INTERRUPTION: &str = "This is the last whisper.";
const PRESS_KEYS: &str = "Now press five, three times.";
const SECOND_PHONE: &str = "The second phone";

/// Admits test calls, one at a time.
pub struct TestCalls {
    store: Store,
    providers: Arc<Providers>,
    registry: Arc<Registry>,
    current: Mutex<Vec<Weak<TestLeg>>>,
}

pub struct TestCall {
    tests: Arc<TestCalls>,
    you: TestPhone,
    friend: Option<TestPhone>,
}

/// Where a test writes what it learns.
pub type ReportSender = tokio::sync::watch::Sender<TestCallReport>;

impl TestCalls {
    pub fn new(store: Store, providers: Arc<Providers>, registry: Arc<Registry>) -> Self {
        Self { store, providers, registry, current: Mutex::default() }
    }

    /// A leg of the test that is under way.
    pub fn leg(&self, id: &str) -> Option<Arc<TestLeg>> {
        self.current.lock().iter().filter_map(Weak::upgrade).find(|leg| leg.id == id)
    }

    /// Asks policy, and takes the one place that there is for a test. Nothing is dialled yet.
    pub async fn admit(self: &Arc<Self>, config: &Config, with: Option<&str>) -> Result<TestCall> {
        let twilio = self.providers.twilio.as_ref().context(
            "The running gateway has no Twilio settings. Restart it, so that it reads them.",
        )?;
        self.providers.ready().await?;
        reachable(config).await?;
        ensure!(self.registry.active().is_empty(), "A call is under way. Test when it has ended.");
        let started_in_last_day = self.store.usage(false, Timestamp::now()).await?.len() as u32;
        let (limits, usage) = (config.limits, Usage { started_in_last_day, ..Usage::default() });
        ghost_policy::admit_undialled(limits, &usage)?;
        let twilio = twilio.for_call(config);
        let (user, gateway) = (&twilio.config.user, &twilio.config.from);
        let permit = match with {
            Some(typed) => {
                let parties =
                    Parties { user, callee: &Number::parse(typed, config.region)?, gateway };
                ghost_policy::admit(parties, &config.allowlist, limits, &usage)?
            }
            // The permit of an incoming call is the one that can ring nobody but the user.
            None => ghost_policy::admit_incoming(user, gateway, None, limits, &usage, &[])?,
        };

        let line = |to: &Number, user| TestPhone {
            twilio: Arc::clone(&twilio),
            to: to.clone(),
            leg: Arc::new(TestLeg::new(user)),
        };
        let you = line(permit.user(), None);
        let friend = permit.callee().map(|callee| line(callee, Some(&you.leg)));
        let call = TestCall { tests: Arc::clone(self), you, friend };
        let mut place = self.current.lock();
        ensure!(
            place.iter().all(|leg| leg.strong_count() == 0),
            "A test call is already under way."
        );
        *place = call.lines().map(|line| Arc::downgrade(&line.leg)).collect();
        Ok(call)
    }
}

impl TestCall {
    /// However it ends, the legs are hung up.
    pub async fn run(self, report: &ReportSender, cancelled: impl Future<Output = ()>) {
        let test = async {
            // Never cancelled, or a leg could be left whose SID nobody knows.
            self.you.dial().await?;
            report.send_modify(|report| report.call_sid = self.you.sid().ok());
            tokio::select! {
                biased;
                result = self.conduct(report) => result,
                () = cancelled => Err(anyhow!("The test was stopped.")),
            }
        };
        let result = test.await;
        // From here on, any news of a leg is answered by hanging it up.
        self.tests.current.lock().clear();
        let released: Result<()> =
            join_all(self.lines().map(TestPhone::release)).await.into_iter().collect();
        let error = released.and(result).err().map(|error| format!("{error:#}"));
        report.send_modify(|report| (report.call_sid, report.error) = (self.you.sid().ok(), error));
    }

    fn lines(&self) -> impl Iterator<Item = &TestPhone> {
        std::iter::once(&self.you).chain(&self.friend)
    }

    async fn conduct(&self, report: &ReportSender) -> Result<()> {
        let friend_gone = async {
            match &self.friend {
                Some(friend) => friend.until_over().await.context(SECOND_PHONE),
                None => std::future::pending().await,
            }
        };
        let redirected = tokio::select! {
            biased;
            result = self.experiment(report) => result?,
            error = self.you.until_over() => return Err(error),
            error = friend_gone => return Err(error),
        };
        let yours = async {
            self.you.record_answers(report).await;
            let survives = self.stream_outlives(redirected);
            report.send_modify(|report| report.stream_survives_new_twiml = survives);
        };
        tokio::join!(yours, join_all(self.friend.iter().map(|line| line.record_answers(report))));
        Ok(())
    }

    /// All that comes before the answers. Gives the moment at which the questions began.
    async fn experiment(&self, report: &ReportSender) -> Result<Instant> {
        let you = &self.you;
        you.until_accepted().await?;
        report.send_modify(|report| report.accepted = true);
        you.wait(TWILIO_LIMIT, |seen| seen.last_frame).await.context(
            "Twilio sent no audio. A trial account cannot; on a paid one, check that the public \
             address passes WebSockets over TLS.",
        )?;
        report.send_modify(|report| report.streamed = true);
        let conference = you.wait(PERSON_LIMIT, |seen| seen.conference.clone()).await;
        let conference = conference.context("Twilio never said that you joined the conference.")?;

        let (words, recognition) = self.hear().await?;
        report.send_modify(|report| report.words_heard = Some(words.len()));
        let began = Instant::now();
        let repeated = words[..words.len().min(MAX_WORDS_REPEATED)].join(" ");
        let whisper = self.prepare(&format!("I heard you say: {repeated}")).await?;
        let synthesis = began.elapsed();
        if let Some(friend) = &self.friend {
            self.bring_in(friend).await.context(SECOND_PHONE)?;
            report.send_modify(|report| report.two_phones = true);
        }

        let mut asked = Instant::now();
        let announced = self.announce(&conference, whisper).await;
        report.send_modify(|report| {
            report.announces_alone = self.friend.is_none().then_some(announced == Ok(true));
            report.announcement_error = announced.err().and_then(RestError::code);
        });
        let (opening, mut questions) = if announced == Ok(true) {
            self.until_played(1).await;
            let ended = you.leg.seen.borrow().clips[whisper].ended;
            report.send_modify(|report| report.announcement_end_reported = Some(ended));
            self.overlap(&conference).await?;
            (Response::new(), vec![Question::Heard, Question::Overlap])
        } else {
            asked = Instant::now();
            (Response::new().play(Play::url(self.clip_url(whisper))), vec![Question::Heard])
        };
        if let Some(friend) = &self.friend {
            ensure!(announced?, "Twilio never fetched the whisper. See its error log.");
            self.announce(&conference, self.prepare(PRESS_KEYS).await?).await?;
            self.until_played(1).await;
            sleep(KEYPAD_TIME).await;
            questions.push(Question::Mixes);
            let theirs = vec![Question::Leaks, Question::Keypad, Question::SentKeys];
            friend.ask(Response::new(), theirs).await.context(SECOND_PHONE)?;
        }

        you.ask(opening, questions).await?;
        let redirected = Instant::now();
        let fetched = you.wait(TWILIO_LIMIT, |seen| seen.clips[whisper].fetched).await;
        let fetched = fetched.context("Twilio never fetched the whisper. See its error log.")?;
        let signed = you.leg.seen.borrow().clips[whisper].fetch_was_signed;
        report.send_modify(|report| {
            report.audio_fetch_signed = Some(signed);
            report.delay = Some(Delay {
                recognition_ms: recognition.as_millis() as u64,
                synthesis_ms: synthesis.as_millis() as u64,
                twilio_ms: fetched.duration_since(asked).as_millis() as u64,
            });
        });
        Ok(redirected)
    }

    async fn bring_in(&self, friend: &TestPhone) -> Result<()> {
        friend.dial().await?;
        friend.until_accepted().await?;
        let sid = friend.sid()?;
        let joined =
            self.you.wait(PERSON_LIMIT, |seen| seen.participants.get(&sid).map(drop)).await;
        joined.context("Twilio never said that it joined the conference.")?;
        sleep(FRIEND_WARM_UP).await;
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
            let next =
                |seen: &Observations| seen.speech.clone().filter(|(it, _)| Some(it.id) != tried);
            let speech = self.you.wait(PERSON_LIMIT.saturating_sub(began.elapsed()), next).await;
            let (utterance, last_word) =
                speech.context("Audio arrived, but no speech. Is the phone muted?")?;
            tried = Some(utterance.id);
            let heard = timeout(PERSON_LIMIT, transcriber.transcribe(&utterance)).await;
            if let Some(heard) = heard.ok().context("The recogniser did not answer.")?? {
                let words = heard.text.split_whitespace().map(str::to_owned).collect();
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
        self.you.leg.seen.send_modify(|seen| seen.clips.push(clip));
        Ok(self.you.leg.seen.borrow().clips.len() - 1)
    }

    /// Whether Twilio came for the audio.
    async fn announce(&self, conference: &str, clip: usize) -> Result<bool, RestError> {
        self.request_announcement(conference, clip).await?;
        let outcome = |seen: &Observations| {
            let fetched = seen.clips[clip].fetched.is_some();
            (fetched || seen.announcements_over > clip).then_some(fetched)
        };
        Ok(self.you.wait(TWILIO_LIMIT, outcome).await == Some(true))
    }

    async fn request_announcement(&self, conference: &str, clip: usize) -> Result<(), RestError> {
        let sid = self.you.sid().unwrap_or_default();
        self.you.twilio.rest.announce_to(conference, &sid, &self.clip_url(clip)).await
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
            self.you.leg.seen.borrow().clips.iter().rev().take(count).map(|clip| clip.length).sum();
        let over =
            |seen: &Observations| (seen.announcements_over >= seen.clips.len()).then_some(());
        self.you.wait(length + SLACK, over).await;
    }

    /// `None` if the call ended too soon to tell.
    fn stream_outlives(&self, redirected: Instant) -> Option<bool> {
        // Frames that were already on their way prove nothing.
        const IN_FLIGHT: Duration = Duration::from_secs(2);
        let seen = self.you.leg.seen.borrow();
        let later = redirected + IN_FLIGHT;
        (Instant::now() > later + IN_FLIGHT).then(|| seen.last_frame > Some(later))
    }

    fn clip_url(&self, clip: usize) -> String {
        let token = self.you.leg.seen.borrow().clips[clip].token.clone();
        self.you.leg.url(&self.you.twilio, &format!("clips/{token}.wav"))
    }
}
