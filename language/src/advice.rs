//! What goes into an advisor and what comes out.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agenda::ItemKind;
pub use crate::reading::Speaker;

/// A hint has to be taken in at a glance by someone who is talking.
pub const MAX_HINT_CHARS: usize = 100;
/// The user cannot hear the other party during a whisper, so it lasts about two seconds.
pub const MAX_CUE_WORDS: usize = 6;

/// One utterance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    pub speaker: Speaker,
    pub text: String,
    /// Seconds since the call began.
    pub t: f64,
}

/// The answer to a turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Hint(Advice),
    Silent(Silence),
}

/// One line for the user.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advice {
    pub kind: HintKind,
    /// For the screen: at most 100 characters.
    pub text: String,
    /// For the ear: at most six words.
    pub cue: String,
    /// The index of the turn that caused it.
    pub turn: Option<usize>,
}

/// What a hint is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HintKind {
    /// They said no.
    Refusal,
    /// They offered something that the goal rules out.
    Conflict,
    /// Their figure is past the limit.
    Price,
    /// A term differs from what was said before.
    Changed,
    /// They asked for something that the goal or the facts hold.
    Fact,
    /// They added a charge or a catch.
    Fee,
    /// They push an extra, a reason to stay, or a decision now.
    Pressure,
    /// A promise with nobody and no date.
    Vague,
    /// They ask for what no honest caller would.
    Scam,
    /// A move in a haggle that is going well enough.
    Tactic,
    /// The call is ending with something unsettled.
    BeforeGoodbye,
    /// A figure may have been misheard.
    ReadBack,
    Menu,
    Recap,
    Requested,
    Model,
}

/// Why a turn got no hint.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Silence {
    OwnSpeech,
    /// A greeting, a filler or a goodbye.
    SmallTalk,
    Hold,
    Menu,
    Voicemail,
    /// What they said fits the goal, or what the user asked for.
    Matches,
    AlreadyHinted,
    /// The sentence is still going on.
    Unfinished,
    UnknownSpeaker,
    ForeignLanguage,
    /// Nothing in it bears on the goal.
    NothingToAdd,
}

/// One thing that the goal asks for, and how it stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Want {
    pub label: String,
    pub status: WantStatus,
    #[serde(default)]
    pub kind: ItemKind,
}

/// How a want stands, by what the other party has said.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WantStatus {
    Open,
    Met,
    Conflict,
}

impl HintKind {
    /// Whether the user stands to lose something by missing it.
    pub fn is_warning(self) -> bool {
        use HintKind::*;
        matches!(self, Refusal | Conflict | Price | Changed | Fee | Pressure | Vague | Scam)
    }

    /// Someone with only a phone at their ear needs a menu's key, a doubt about a figure or a
    /// forgotten question as much as a warning.
    pub fn is_whispered(self) -> bool {
        self.is_warning() || matches!(self, Self::Menu | Self::ReadBack | Self::BeforeGoodbye)
    }
}

impl fmt::Display for Silence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OwnSpeech => "your own speech",
            Self::SmallTalk => "a greeting, a filler or a goodbye",
            Self::Hold => "on hold",
            Self::Menu => "a menu with no new option that fits the goal",
            Self::Voicemail => "a voicemail greeting",
            Self::Matches => "matches what you want",
            Self::AlreadyHinted => "already hinted or dealt with",
            Self::Unfinished => "the sentence is not finished",
            Self::UnknownSpeaker => "cannot tell who said this",
            Self::ForeignLanguage => {
                "the language is not understood: the embedded reader knows English only"
            }
            Self::NothingToAdd => "nothing here touches the goal",
        })
    }
}

impl Advice {
    /// The one way to make a hint, so that none is too long or holds a control character.
    pub fn new(kind: HintKind, text: &str, cue: &str, turn: Option<usize>) -> Self {
        let cue = cue.split_whitespace().take(MAX_CUE_WORDS).collect::<Vec<_>>().join(" ");
        Self { kind, text: clip(text, MAX_HINT_CHARS), cue: clip(&cue, MAX_HINT_CHARS), turn }
    }
}

/// One line of at most `limit` characters, cut between words so that no figure is halved.
pub fn clip(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if line.chars().count() <= limit {
        return line;
    }
    let head: String = line.chars().take(limit - 1).collect();
    format!("{}…", head.rsplit_once(' ').map_or(head.as_str(), |(whole, _)| whole))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Agreed,
    /// They call it done, on terms that the user did not accept.
    Partial,
    NotAgreed,
    Unclear,
}
