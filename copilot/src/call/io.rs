//! What a call is told, and what it asks to have done.

use std::time::Duration;

use super::{
    Deafness, NoticeKind, PhoneInput, PhoneOutput, Record, Side, Speech, SpeechId, Timing,
};
use crate::model::ModelReply;
use crate::{Check, Judgement, ModelPrompt, Speaker};

#[derive(Debug, Clone)]
pub enum Input {
    Phone(PhoneInput),
    /// A web or room page joined, or lost its connection.
    Page {
        side: Side,
        present: bool,
    },
    Talking {
        side: Side,
        talking: bool,
    },
    /// A finished utterance. `utterance` is any number unique within the call.
    Heard {
        utterance: u64,
        speaker: Speaker,
        text: String,
        /// The words of `text` that the recogniser was unsure of.
        doubtful: Vec<String>,
        began: Duration,
        ended: Duration,
    },
    /// A slower, better hearing of an earlier utterance.
    HeardAgain {
        utterance: u64,
        text: String,
        doubtful: Vec<String>,
    },
    /// Whatever was said in this stretch will have no transcript.
    Missed {
        began: Duration,
        ended: Duration,
        cause: Deafness,
    },
    /// An utterance was dropped half-way, because [`Attention`] went off.
    CutShort {
        began: Duration,
    },
    /// All that was said before this has been reported, as heard or as missed. A crash's gap
    /// begins at the last of these, so one is due every second or two.
    HeardUntil(Duration),
    /// Hold music began or stopped on the other party's side.
    Music {
        playing: bool,
    },
    /// Twilio believes that a machine answered. It often says so of receptionists.
    Machine,
    Recogniser {
        side: Side,
        /// When the speech that it has just failed on began. `None` when it works.
        /// What it cost comes as [`Input::Missed`].
        failed_since: Option<Duration>,
    },
    /// The entailment model's answers to an [`Output::Entail`].
    Entailed {
        turn: usize,
        answers: Vec<(Check, Judgement)>,
    },
    ModelAnswered(ModelReply),
    SpeechReady {
        id: SpeechId,
        length: Duration,
    },
    /// `confirmed` only when the audio was both fetched and reported as played.
    SpeechEnded {
        id: SpeechId,
        confirmed: bool,
    },
    /// Something about the gateway that the user should know.
    Notice {
        kind: NoticeKind,
        text: String,
    },
    /// How quick the gateway has been so far.
    Timed(Timing),
    /// All that was said before [`Output::Flush`] has been transcribed.
    Flushed,
    /// The gateway is stopping.
    Shutdown,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Output {
    /// Store this, then show it.
    Publish(Record),
    Phone(PhoneOutput),
    /// Answer with [`Input::Entailed`], or not at all while there is no entailment model.
    Entail {
        turn: usize,
        checks: Vec<Check>,
    },
    /// Answer with [`Input::ModelAnswered`].
    AskModel(ModelPrompt),
    /// These words may be whispered in a moment, so their synthesis can begin.
    Presynthesise(String),
    /// Answer with [`Input::SpeechReady`].
    Synthesise(Speech),
    /// Play what was synthesised to its audience. Answer with [`Input::SpeechEnded`].
    Play(Speech),
    /// This speech will not be played, or has been.
    Discard(SpeechId),
    /// Transcribe what is left. Answer with [`Input::Flushed`].
    Flush,
    /// Why a turn got no hint.
    Silent {
        turn: usize,
        reason: String,
    },
}

/// How much transcription some audio is worth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Attention {
    #[default]
    Off,
    /// Once, at leisure: a recording is speaking.
    Light,
    Full,
}
