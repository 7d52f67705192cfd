//! The call's log. It is stored as JSON, so a released variant or field is never changed.

use ghost_language::Span;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Audience, LegStatus, NoticeKind, Party};
use crate::{Gap, HintKind, Reading, Summary, Terms, Turn, Want};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    /// Rises with every event, though not always by one.
    pub seq: u64,
    /// Seconds since the call was created. Every `t` counts from when it connected instead.
    pub at: f64,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Started(Opening),
    #[schemars(skip)]
    Facts {
        text: String,
    },
    #[schemars(skip)]
    Note {
        text: String,
    },
    State {
        state: State,
    },
    #[schemars(skip)]
    Leg {
        side: Side,
        status: LegStatus,
        sid: Option<String>,
    },
    Turn {
        index: usize,
        #[serde(flatten)]
        turn: Turn,
    },
    Corrected {
        index: usize,
        text: String,
    },
    /// Where in a turn's text the recogniser was unsure. It takes the place of any before it.
    #[schemars(skip)]
    Doubted {
        index: usize,
        words: Vec<Span>,
    },
    /// What a turn was taken to mean. It takes the place of any before it.
    #[schemars(skip)]
    Read {
        index: usize,
        reading: Box<Reading>,
    },
    Progress {
        checklist: Vec<Want>,
        terms: Box<Terms>,
    },
    Hint(Hint),
    /// The model has shown that the hint with this number was wrong.
    Withdrawn {
        hint: usize,
    },
    /// What the model found in the goal, beyond the embedded reader's agenda.
    #[schemars(skip)]
    Agenda {
        added: Vec<Want>,
    },
    /// Takes the place of the one before.
    #[schemars(skip)]
    Model(ModelStatus),
    /// Speech that began at `t`, and is known to have been played to its end.
    Spoke {
        to: Audience,
        text: String,
        t: f64,
    },
    Notice {
        kind: NoticeKind,
        text: String,
        t: f64,
    },
    Line {
        party: Party,
    },
    /// Which sides Ghost can hear, since `t`.
    Hearing {
        you: bool,
        them: bool,
        cause: Option<Deafness>,
        t: f64,
    },
    /// A stretch that turns out to have been missed.
    Gap(Gap),
    /// All that was said before this moment of the call's clock is in the log, or in a gap.
    #[schemars(skip)]
    Checkpoint {
        /// `None` in a log that keeps no words.
        heard_until: Option<f64>,
    },
    Switches(Switches),
    Extended,
    /// Takes the place of the one before.
    #[schemars(skip)]
    Timing(Timing),
    Ended(Ending),
    Summary {
        summary: Box<Summary>,
    },
    /// A later reading of a call that is over. The first summary stays in the log.
    Reread {
        summary: Box<Summary>,
    },
}

/// What a call has asked of the language model, and whether it still listens to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
pub struct ModelStatus {
    pub requests: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub distrusted: bool,
}

/// How a call was asked for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Opening {
    pub mode: Mode,
    pub goal: String,
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    pub today: Option<Date>,
    /// What to call the other party: a name, or a masked number.
    pub callee_label: Option<String>,
    /// They rang the user.
    pub incoming: bool,
    pub voice_stack: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    /// Counts from one.
    pub id: usize,
    pub text: String,
    /// What is whispered.
    pub cue: String,
    pub t: f64,
    pub kind: HintKind,
    pub warning: bool,
    pub turn: Option<usize>,
}

/// How long after the other party's last word each stage was reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Timing {
    pub text: Option<Delays>,
    pub hint: Option<Delays>,
    pub audio_ready: Option<Delays>,
    pub whisper: Option<Delays>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Delays {
    pub count: u32,
    pub last_ms: u32,
    pub p50_ms: u32,
    pub p95_ms: u32,
}

/// What the user can turn on and off during a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Switches {
    pub intervene: bool,
    pub hushed: bool,
    pub paused: bool,
    pub earpiece: bool,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    You,
    Them,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Twilio,
    Web,
    Room,
}

/// In the order that a call passes through them; it never goes back.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum State {
    RingingYou,
    RingingThem,
    Waiting,
    Live,
    Ended,
}

/// Why Ghost cannot hear.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Deafness {
    AudioLost,
    GatewayDown,
    RecogniserDown,
    Paused,
    ListeningLimit,
    /// A caption was shed, so that hints stayed quick.
    Overloaded,
    /// Speech was heard, and no words came of it.
    Unclear,
    /// The words were only in the memory of a gateway that has gone.
    Forgotten,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ending {
    pub reason: EndReason,
    /// What happened and what to do about it, for the user.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    Hangup,
    YouHungUp,
    TheyHungUp,
    YouBusy,
    YouNoAnswer,
    NotAccepted,
    Busy,
    NoAnswer,
    Failed,
    TimeLimit,
    Expired,
    Disconnected,
    Interrupted,
}

impl Record {
    /// The copy that may go to disk: never a card number or the like, and none of the call's
    /// words unless `keep_words`.
    pub fn for_storage(&self, keep_words: bool) -> Option<Self> {
        let scrub = |text: &mut String| {
            *text = if keep_words { redact_lines(text) } else { String::new() };
        };
        let mut record = self.clone();
        match &mut record.event {
            Event::Turn { .. }
            | Event::Corrected { .. }
            | Event::Doubted { .. }
            | Event::Read { .. }
            | Event::Progress { .. }
            | Event::Facts { .. }
            | Event::Note { .. }
            | Event::Spoke { .. }
                if !keep_words =>
            {
                return None;
            }
            Event::Checkpoint { heard_until } if !keep_words => *heard_until = None,
            Event::Started(opening) => opening.goal = redact_lines(&opening.goal),
            Event::Facts { text } | Event::Note { text } | Event::Spoke { text, .. } => scrub(text),
            Event::Hint(hint) => {
                scrub(&mut hint.text);
                scrub(&mut hint.cue);
            }
            Event::Notice { kind, text, .. } if kind.quotes_the_call() => scrub(text),
            Event::Summary { summary } | Event::Reread { summary } if !keep_words => {
                **summary = summary.clone().without_quotes();
            }
            _ => {}
        }
        Some(record)
    }

    /// Whether followers see it. The rest is there for recovery and for `status`, and is left out of
    /// the schema.
    pub fn is_visible(&self) -> bool {
        !matches!(
            self.event,
            Event::Facts { .. }
                | Event::Note { .. }
                | Event::Read { .. }
                | Event::Doubted { .. }
                | Event::Leg { .. }
                | Event::Agenda { .. }
                | Event::Model(_)
                | Event::Checkpoint { .. }
                | Event::Timing(_)
        )
    }
}

pub(super) fn redact_lines(text: &str) -> String {
    text.lines().map(ghost_policy::redact).collect::<Vec<_>>().join("\n")
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::You, Self::Them];

    pub fn name(self) -> &'static str {
        match self {
            Self::You => "you",
            Self::Them => "them",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::You => Self::Them,
            Self::Them => Self::You,
        }
    }
}

/// An array in the order of [`Side::BOTH`] holds one value for each side.
impl<T> std::ops::Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> std::ops::IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}

impl EndReason {
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// The call did not do what was asked of it.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Hangup | Self::YouHungUp | Self::TheyHungUp | Self::TimeLimit)
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Hangup => ("hangup", "You ended the call."),
            Self::YouHungUp => ("you_hung_up", "You hung up."),
            Self::TheyHungUp => ("they_hung_up", "They hung up."),
            Self::YouBusy => {
                ("you_busy", "Your phone was busy or declined the call. Try again when it is free.")
            }
            Self::YouNoAnswer => (
                "you_no_answer",
                "Your phone did not answer. Check that it lets your Twilio number ring.",
            ),
            Self::NotAccepted => (
                "not_accepted",
                "Nobody pressed 1 on your phone, so no one was connected. If your voicemail \
                 answered, check that your phone lets your Twilio number ring.",
            ),
            Self::Busy => ("busy", "Their line is busy. Try again in a few minutes."),
            Self::NoAnswer => ("no_answer", "They did not answer. Try again later."),
            Self::Failed => ("failed", "The call could not be placed."),
            Self::TimeLimit => {
                ("time_limit", "The call reached its time limit. Raise max_call_s for longer ones.")
            }
            Self::Expired => ("expired", "Nobody joined in time. Start the call again."),
            Self::Disconnected => ("disconnected", "A page was closed and did not come back."),
            Self::Interrupted => {
                ("interrupted", "Ghost was stopped before the call was done. Start it again.")
            }
        }
    }
}

impl From<EndReason> for Ending {
    fn from(reason: EndReason) -> Self {
        Self { reason, message: reason.words().1.to_owned() }
    }
}
