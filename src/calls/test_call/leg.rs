//! Twilio's side of the test call: its webhooks, socket and fetches, noted as they come.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::StreamExt;
use ghost_copilot::call::Side;
use ghost_speech::{Activity, LINE_RATE, Profile, Segmenter, Utterance, mulaw};
use ghost_twiml::{
    self as twiml, Beep, Conference, Dial, Gather, JitterBuffer, Method, Play, Stream,
};
use ghost_webhooks::stream::Message;
use ghost_webhooks::{CallStatus, ConferenceEvent, Verified};
use secrecy::ExposeSecret;
use tokio::sync::watch;
use tokio::time::Instant;

use super::{Question, TIME_LIMIT_S};
use crate::net;
use crate::providers::twilio::urls::{TOKEN_PARAMETER, as_socket};
use crate::providers::twilio::{Twilio, documents};

const ACCEPT: &str = "This is Ghost Call's test. Press 1 to begin.";
const INSTRUCTIONS: &str = "When I stop, say one sentence, then wait for the whispers.";
const FRIEND_ACCEPT: &str = "This is an automated test from Ghost Call, which someone you know \
                             has asked for. It is not recorded. Press 1 to help.";
const FRIEND_INSTRUCTIONS: &str = "When I stop, keep talking for half a minute: say the alphabet, \
                                   again and again. Keep off speakerphone. Then I will ask what \
                                   you heard.";
const GOODBYE: &str = "That is all. Thank you, and goodbye.";
const SENT_KEYS: &str = "w1w2w3";
/// Time to take the phone from an ear and find its keypad.
const KEY_WAIT_S: u32 = 12;

pub struct TestLeg {
    pub(super) id: String,
    pub(super) side: Side,
    /// The id of the user's leg, which names the conference and takes its callbacks.
    host: String,
    stream_token: String,
    pub(super) seen: watch::Sender<Observations>,
}

#[derive(Default)]
pub(super) struct Observations {
    pub sid: Option<String>,
    /// How it ended, and Twilio's error code.
    pub ended: Option<(CallStatus, Option<u32>)>,
    pub answered: bool,
    pub accepted: Option<bool>,
    pub conference: Option<String>,
    /// The legs that have been in the conference.
    pub participants: BTreeSet<String>,
    pub last_frame: Option<Instant>,
    /// The latest utterance, and when its last word arrived.
    pub speech: Option<(Utterance, Instant)>,
    pub clips: Vec<TestClip>,
    pub announcements_over: usize,
    pub questions: Vec<Question>,
    pub keys: BTreeMap<usize, String>,
}

pub(super) struct TestClip {
    pub token: String,
    pub wav: Vec<u8>,
    pub length: Duration,
    pub fetched: Option<Instant>,
    pub fetch_was_signed: bool,
    pub ended: bool,
}

impl TestLeg {
    /// The user's leg, or one that joins it.
    pub(super) fn new(user: Option<&Self>) -> Self {
        let id = net::random_token();
        Self {
            side: if user.is_some() { Side::Them } else { Side::You },
            host: user.map_or(&id, |user| &user.id).clone(),
            id,
            stream_token: net::random_token(),
            seen: Default::default(),
        }
    }

    pub(super) fn url(&self, twilio: &Twilio, rest: &str) -> String {
        twilio.urls.test_call(&self.id, rest)
    }

    /// Adds the question of this number, or the goodbye after the last.
    pub(super) fn ask(
        &self,
        twilio: &Twilio,
        before: twiml::Response,
        n: usize,
    ) -> twiml::Response {
        let Some(&question) = self.seen.borrow().questions.get(n) else {
            return before.say(GOODBYE).hangup();
        };
        let before = match SENT_KEYS.parse() {
            Ok(keys) if question == Question::SentKeys => before.play(Play::digits(&keys)),
            _ => before,
        };
        let gather = Gather::new().action(self.url(twilio, &format!("hooks/{n}")));
        let gather = gather.method(Method::Post).num_digits(1).timeout(KEY_WAIT_S);
        before.gather(gather.action_on_empty_result(true).say(question.words())).hangup()
    }

    /// The fork and the conference that a real call gives its user. Nobody else is listened to.
    fn join(&self, twilio: &Twilio) -> Result<twiml::Response, twiml::Error> {
        use twiml::ConferenceEvent::{Announcement, Join};
        let stream = Stream::new(as_socket(&self.url(twilio, "media")).parse()?)
            .track(twiml::Track::Inbound)
            .parameter(TOKEN_PARAMETER, &self.stream_token)?;
        let conference = Conference::new(format!("ghost-test-{}", self.host))
            .beep(Beep::Never)
            .silent_wait()
            .jitter_buffer_size(JitterBuffer::Small)
            .status_callback(
                twilio.urls.test_call(&self.host, "hooks/conference"),
                &[Join, Announcement],
            );
        let dial = Dial::conference(conference).time_limit(TIME_LIMIT_S);
        Ok(match self.side {
            Side::You => twiml::Response::new().start(stream).say(INSTRUCTIONS).dial(dial),
            Side::Them => twiml::Response::new().say(FRIEND_INSTRUCTIONS).dial(dial),
        })
    }

    /// `None` for a callback, which takes no document.
    pub fn handle(
        &self,
        twilio: &Twilio,
        hook: &str,
        request: &Verified,
    ) -> Option<twiml::Response> {
        let keys = request.parameter("Digits").unwrap_or_default();
        if let Some(voice) = request.voice().ok().filter(|_| hook != "conference") {
            self.seen.send_modify(|seen| seen.sid = Some(voice.call_sid.to_string()));
        }
        match hook {
            "status" => {
                let update = request.call_update().ok()?;
                let ended = update.status.is_final().then_some((update.status, update.error_code));
                self.seen.send_modify(|seen| {
                    seen.ended = seen.ended.take().or(ended);
                });
                None
            }
            "conference" => {
                let update = request.conference_update().ok()?;
                let url = update.announce_url.as_ref().map(ExposeSecret::expose_secret);
                self.seen.send_modify(|seen| {
                    seen.conference = Some(update.conference_sid.to_string());
                    seen.participants.extend(update.call_sid.as_ref().map(ToString::to_string));
                    let played = update.event == ConferenceEvent::AnnouncementEnd;
                    if played || update.event == ConferenceEvent::AnnouncementFail {
                        seen.announcements_over += 1;
                        let about =
                            |clip: &&mut TestClip| url.is_none_or(|it| it.contains(&clip.token));
                        seen.clips.iter_mut().filter(about).for_each(|clip| clip.ended |= played);
                    }
                });
                None
            }
            "answer" => {
                self.seen.send_modify(|seen| seen.answered = true);
                let words = if self.side == Side::You { ACCEPT } else { FRIEND_ACCEPT };
                Some(documents::ask_to_accept(&self.url(twilio, "hooks/accept"), words))
            }
            "accept" => {
                let joining = self.join(twilio).ok().filter(|_| keys == "1");
                self.seen.send_modify(|seen| seen.accepted = Some(joining.is_some()));
                Some(joining.unwrap_or_else(documents::hang_up))
            }
            question => {
                let n: u8 = question.parse().ok()?;
                self.seen.send_modify(|seen| drop(seen.keys.insert(n.into(), keys.to_owned())));
                Some(self.ask(twilio, twiml::Response::new(), usize::from(n) + 1))
            }
        }
    }

    /// A clip's WAV file, with the fetch noted.
    pub fn fetch_clip(&self, token: &str, is_signed: bool) -> Option<Vec<u8>> {
        let mut wav = None;
        self.seen.send_modify(|seen| {
            if let Some(clip) = seen.clips.iter_mut().find(|clip| clip.token == token) {
                clip.fetched.get_or_insert_with(Instant::now);
                clip.fetch_was_signed = is_signed;
                wav = Some(clip.wav.clone());
            }
        });
        wav
    }

    /// Takes a media socket's messages until they or the call end.
    pub async fn listen(&self, frames: impl futures_util::Stream<Item = String> + Unpin) {
        let mut seen = self.seen.subscribe();
        // Through a tunnel the socket may never close.
        tokio::select! {
            _ = self.read_frames(frames) => {}
            _ = seen.wait_for(|seen| seen.ended.is_some()) => {}
        }
    }

    async fn read_frames(
        &self,
        mut frames: impl futures_util::Stream<Item = String> + Unpin,
    ) -> Option<()> {
        let mut segmenter = Segmenter::new(LINE_RATE, Profile::Line);
        let (mut admitted, mut encoded, mut samples) = (false, Vec::new(), Vec::new());
        loop {
            match Message::parse(&frames.next().await?).ok()? {
                Message::Start(start) => {
                    admitted = start.parameter(TOKEN_PARAMETER)? == self.stream_token;
                }
                Message::Media(media) if admitted => {
                    media.decode_into(&mut encoded).ok()?;
                    samples.clear();
                    mulaw::decode(&encoded, &mut samples);
                    segmenter.push(&samples);
                    self.note_frame(&mut segmenter);
                }
                Message::Media(_) | Message::Stop => return None,
                _ => {}
            }
        }
    }

    fn note_frame(&self, segmenter: &mut Segmenter) {
        let now = Instant::now();
        self.seen.send_modify(|seen| {
            seen.last_frame = Some(now);
            while let Some(activity) = segmenter.poll() {
                if let Activity::Ended(utterance) = activity {
                    let since = segmenter.position().saturating_sub(utterance.end);
                    seen.speech = Some((utterance, now.checked_sub(since).unwrap_or(now)));
                }
            }
        });
    }
}
