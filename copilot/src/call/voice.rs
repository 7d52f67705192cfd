//! Everything Ghost says aloud: one thing at a time, in a pause, to the right ears.

use std::collections::VecDeque;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::coach::presynthesise;
use super::context::{Context, Timer};
use super::{Call, Event, HintMode, NoticeKind, Output, Refusal, Side, State};
use crate::{Advice, Advisor, HintKind, Speaker, Turn, Verdict};

/// Past this, a hint in the ear is about a moment that has gone.
const ADVICE_LIFE: Duration = Duration::from_secs(8);
/// Someone who asked to hear something would rather have it over speech than not at all.
const ASKED_PATIENCE: Duration = Duration::from_secs(4);
const NOTICE_PATIENCE: Duration = Duration::from_secs(10);
/// Speech that is not synthesised by now is not coming.
const SYNTHESIS_LIMIT: Duration = Duration::from_secs(30);
/// Twilio fetches the audio before it plays it, and may never report the end.
const PLAYBACK_SLACK: Duration = Duration::from_secs(3);
/// How long after playback its echo can still begin.
const ECHO_TAIL: Duration = Duration::from_millis(300);
const MAX_QUEUED: usize = 4;

/// Words to synthesise and play.
///
/// Its fields are private to keep the first promise: the only speech addressed to
/// [`Audience::Everyone`] is an intervention, which this module opens with the disclosure.
#[derive(Debug, Clone, PartialEq)]
pub struct Speech {
    id: SpeechId,
    audience: Audience,
    text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpeechId(u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    /// The user alone.
    You,
    Everyone,
}

impl Speech {
    pub fn id(&self) -> SpeechId {
        self.id
    }

    pub fn audience(&self) -> Audience {
        self.audience
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Call {
    /// The other party has paused after `text`, and may go on. Returns what would follow if
    /// they do not. The call remembers nothing of it.
    pub fn handle_guess(&mut self, text: &str, began: Duration, now: Duration) -> Prospect {
        self.cx.advance(now);
        if self.state != State::Live || self.cx.settings.hint_mode == HintMode::Tap {
            return Prospect::Silence;
        }
        let (text, t) = (ghost_policy::redact(text), self.cx.seconds_connected(began));
        let turn = Turn { speaker: Speaker::Them, text, t };
        let (Verdict::Hint(advice), is_sure) = self.coach.advisor().preview(&turn) else {
            return Prospect::Silence;
        };
        presynthesise(&advice, &mut self.cx);
        if is_sure && advice.kind.is_warning() { Prospect::SureWarning } else { Prospect::Hint }
    }

    /// What is worth synthesising before anyone speaks, the likeliest first.
    pub fn likely_cues(&self) -> Vec<String> {
        let is_wanted = self.state < State::Live
            && self.cx.whispers_unasked()
            && self.cx.settings.hint_mode == HintMode::Auto;
        if is_wanted { self.coach.advisor().likely_cues() } else { Vec::new() }
    }
}

/// What some words would bring, if they ended a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prospect {
    Silence,
    Hint,
    SureWarning,
}

/// A whisper that some part of the call wants.
pub(super) struct Cue {
    pub text: String,
    pub urgency: Urgency,
}

pub(super) enum Urgency {
    /// Waits for both people to pause, and is dropped once overtaken.
    Advice(Advice),
    /// Waits a good while for a pause.
    Notice,
    /// Waits briefly for the other party to pause.
    Asked,
}

#[derive(Default)]
pub(super) struct Voice {
    next_id: u64,
    queue: VecDeque<Queued>,
    playing: Option<Played>,
    last_played: Option<Played>,
    talking: [bool; 2],
    /// The person now on the line is known to have heard the disclosure.
    disclosed: bool,
}

struct Queued {
    speech: Speech,
    urgency: Urgency,
    since: Duration,
    length: Option<Duration>,
    /// An intervention worded without the disclosure, for someone who had already heard it.
    undisclosed: bool,
}

struct Played {
    speech: Speech,
    from: Duration,
    until: Duration,
    discloses: bool,
    /// It is in the log as said, or is known not to have been.
    settled: bool,
}

impl Voice {
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.playing.is_none()
    }

    pub fn set_talking(&mut self, side: Side, talking: bool) {
        self.talking[side] = talking;
    }

    /// Queues words for both people. The caller has checked for consent.
    pub fn intervene(&mut self, message: &str, cx: &mut Context) -> Result<(), Refusal> {
        if self.queue.len() >= MAX_QUEUED {
            return Err(Refusal::StillSpeaking);
        }
        let text = if self.disclosed {
            message.to_owned()
        } else {
            let name = cx.settings.user_name.as_deref().unwrap_or("the person on this call");
            format!("This is an AI assistant speaking on behalf of {name}. {message}")
        };
        self.enqueue(Audience::Everyone, text, Urgency::Asked, cx);
        Ok(())
    }

    /// Someone new is listening, who has not been told what Ghost is.
    pub fn forget_disclosure(&mut self) {
        self.disclosed = false;
        if let Some(playing) = &mut self.playing {
            playing.discloses = false;
        }
    }

    pub fn handle_ready(&mut self, id: SpeechId, length: Duration) {
        if let Some(queued) = self.queue.iter_mut().find(|queued| queued.speech.id == id) {
            queued.length = Some(length);
        }
    }

    /// The one place that speech is shown as said. The report may come after it was given up on.
    pub fn handle_ended(&mut self, id: SpeechId, confirmed: bool, cx: &mut Context) {
        if let Some(played) = self.playing.as_ref().filter(|played| played.speech.id == id) {
            self.disclosed |= confirmed && played.discloses;
            self.stop_playing(cx);
        }
        let Some(played) = self.last_played.as_mut().filter(|it| it.speech.id == id) else {
            return;
        };
        if !std::mem::replace(&mut played.settled, true) && confirmed {
            let (Speech { audience: to, text, .. }, from) = (played.speech.clone(), played.from);
            cx.publish(Event::Spoke { to, text, t: cx.seconds_connected(from) });
        }
    }

    pub fn give_up_on_playback(&mut self, cx: &mut Context) {
        if let Some(played) = self.playing.as_ref().filter(|played| !played.settled) {
            let text = match played.speech.audience {
                Audience::You => "No word came that the whisper was played.",
                Audience::Everyone => "No word came that they heard Ghost speak.",
            };
            cx.notify(NoticeKind::Failed, text);
        }
        self.stop_playing(cx);
    }

    pub fn cut_whisper(&mut self) {
        if let Some(played) = &mut self.playing {
            played.settled |= played.speech.audience == Audience::You;
        }
    }

    /// The call has ended.
    pub fn close(&self, cx: &mut Context) {
        let waiting = self.queue.iter().map(|queued| &queued.speech);
        let mut unsaid = waiting.chain(self.playing.iter().map(|played| &played.speech));
        if unsaid.any(|speech| speech.audience == Audience::Everyone) {
            cx.notify(
                NoticeKind::Failed,
                "The call ended before Ghost had finished speaking to them.",
            );
        }
    }

    /// Whether these words are Ghost's own, come back through a loudspeaker.
    pub fn is_echo(&self, text: &str, began: Duration, ended: Duration) -> bool {
        self.playing.iter().chain(&self.last_played).any(|played| {
            began < played.until + ECHO_TAIL
                && ended > played.from
                && crate::is_echo(text, &played.speech.text)
        })
    }

    pub fn drive(&mut self, state: State, advisor: &Advisor, cx: &mut Context) {
        for cue in std::mem::take(&mut cx.cues) {
            self.enqueue_whisper(cue, cx);
        }
        self.drop_unwanted(advisor, cx);
        cx.cancel(Timer::SpeechPatience);
        let they_are_away = cx.now < cx.they_are_away_until;
        if let Some(playing) = self.playing.as_mut().filter(|_| they_are_away) {
            playing.discloses = false;
        }
        let Some(next) = self.queue.front() else { return };
        if they_are_away && next.speech.audience == Audience::Everyone {
            return cx.set_at(Timer::SpeechPatience, cx.they_are_away_until);
        }

        let waited_enough = cx.now >= next.since + next.patience();
        let pause = match next.urgency {
            _ if cx.settings.whisper_mixes && next.speech.audience == Audience::You => {
                !self.talking[Side::You]
            }
            Urgency::Asked => !self.talking[Side::Them],
            Urgency::Advice(_) | Urgency::Notice => self.talking == [false; 2],
        };
        let free = state == State::Live && self.playing.is_none();
        match next.length {
            Some(length) if free && (pause || waited_enough) => self.play_next(length, cx),
            _ if waited_enough => cx.set_at(Timer::SpeechPatience, next.since + SYNTHESIS_LIMIT),
            _ => cx.set_at(Timer::SpeechPatience, next.since + next.patience()),
        }
    }

    fn stop_playing(&mut self, cx: &mut Context) {
        let Some(played) = self.playing.take() else { return };
        cx.cancel(Timer::SpeechPlayed);
        cx.emit(Output::Discard(played.speech.id));
        self.last_played = Some(Played { until: cx.now, ..played });
    }

    fn enqueue_whisper(&mut self, cue: Cue, cx: &mut Context) {
        if self.queue.iter().any(|queued| queued.speech.text == cue.text) {
            return;
        }
        // A doubt about a figure must not silence the warning that went before it.
        let is_doubt = matches!(&cue.urgency, Urgency::Advice(it) if it.kind == HintKind::ReadBack);
        if !matches!(cue.urgency, Urgency::Notice) && !is_doubt {
            self.drop_where(|queued, _| matches!(queued.urgency, Urgency::Advice(_)), cx);
        }
        if self.queue.len() < MAX_QUEUED {
            self.enqueue(Audience::You, cue.text, cue.urgency, cx);
        }
    }

    fn enqueue(&mut self, audience: Audience, text: String, urgency: Urgency, cx: &mut Context) {
        self.next_id += 1;
        let speech = Speech { id: SpeechId(self.next_id), audience, text };
        cx.emit(Output::Synthesise(speech.clone()));
        let undisclosed = audience == Audience::Everyone && self.disclosed;
        self.queue.push_back(Queued { speech, urgency, since: cx.now, length: None, undisclosed });
    }

    fn drop_unwanted(&mut self, advisor: &Advisor, cx: &mut Context) {
        let disclosed = self.disclosed;
        let unwanted = |queued: &Queued, cx: &Context| {
            let age = cx.now - queued.since;
            let wanted = match (queued.speech.audience, &queued.urgency) {
                (Audience::Everyone, _) => {
                    cx.switches.intervene && (disclosed || !queued.undisclosed)
                }
                (Audience::You, Urgency::Advice(advice)) => {
                    cx.whispers_unasked() && age < ADVICE_LIFE && advisor.still_stands(advice)
                }
                (Audience::You, Urgency::Notice) => cx.whispers_unasked(),
                (Audience::You, Urgency::Asked) => cx.can_whisper(),
            };
            !wanted || age >= SYNTHESIS_LIMIT
        };
        self.drop_where(unwanted, cx);
    }

    fn drop_where(&mut self, unwanted: impl Fn(&Queued, &Context) -> bool, cx: &mut Context) {
        self.queue.retain(|queued| {
            let drop = unwanted(queued, cx);
            if drop {
                cx.emit(Output::Discard(queued.speech.id));
            }
            if drop && queued.speech.audience == Audience::Everyone {
                let text = if queued.undisclosed && !self.disclosed {
                    "Someone new came on before Ghost spoke, so it said nothing. Say it again."
                } else {
                    "Ghost did not speak to them after all."
                };
                cx.notify(NoticeKind::Failed, text);
            }
            !drop
        });
    }

    fn play_next(&mut self, length: Duration, cx: &mut Context) {
        let Some(Queued { speech, undisclosed, .. }) = self.queue.pop_front() else { return };
        let until = cx.now + length + PLAYBACK_SLACK;
        cx.emit(Output::Play(speech.clone()));
        cx.set_at(Timer::SpeechPlayed, until);
        let discloses = speech.audience == Audience::Everyone && !undisclosed;
        self.playing = Some(Played { speech, from: cx.now, until, discloses, settled: false });
    }
}

impl Queued {
    fn patience(&self) -> Duration {
        match self.urgency {
            Urgency::Advice(_) => ADVICE_LIFE,
            Urgency::Notice => NOTICE_PATIENCE,
            Urgency::Asked => ASKED_PATIENCE,
        }
    }
}
