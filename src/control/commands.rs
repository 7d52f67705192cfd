//! The words for one call: at a shell, at `start`'s prompt, or in a chat.

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};

use super::{Action, CallRequest, Query, Reply, Verdict, wording};
use crate::store::CallId;

#[derive(Subcommand)]
pub enum CallCommand {
    /// Show how a call stands
    Status(Which),
    /// Show the latest hints
    Log {
        /// How many [default: 10]
        n: Option<usize>,
        #[command(flatten)]
        on: On,
    },
    /// Show what was said
    Transcript(Which),
    /// Show what a call came to
    Summary(Which),
    /// Whisper a hint to you
    Speak {
        /// Its number [default: the latest]
        hint: Option<usize>,
        #[command(flatten)]
        on: On,
    },
    /// Ask for a hint now
    Hint(Which),
    /// End the call for both people
    Hangup(Which),
    /// Add listening time
    Extend(Which),
    /// Make fresh links to a call's pages
    Link(Which),
    /// Send keys to their phone menu
    Press {
        #[arg(required = true)]
        digits: Vec<String>,
        #[command(flatten)]
        on: On,
    },
    /// Tell Ghost a fact, such as 'account number: 5521 8830'
    Note(Words),
    /// Allow or forbid Ghost to speak to the other party on this call
    Intervene {
        #[arg(value_enum, ignore_case = true)]
        consent: Consent,
        #[command(flatten)]
        which: Which,
        /// Do not ask for confirmation in a terminal
        #[arg(long, short)]
        yes: bool,
    },
    /// Have Ghost speak to both people, after saying that it is an AI
    Say(Words),
    /// Text the other party the follow-up, once
    Sms {
        #[command(flatten)]
        which: Which,
        /// Send this instead of the summary's draft
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
        /// Send it without first showing whom and what
        #[arg(long, short)]
        yes: bool,
    },
    /// Show the follow-up, with links that send it from your own phone or mail
    Draft {
        #[command(flatten)]
        which: Which,
        /// Use this instead of the summary's draft
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
    },
}

#[derive(Args)]
pub struct Which {
    /// Which call [default: the active one, else the latest]
    pub id: Option<String>,
}

#[derive(Args)]
pub struct On {
    /// Which call [default: the active one, else the latest]
    #[arg(long = "call", value_name = "ID")]
    pub id: Option<String>,
}

#[derive(Args)]
pub struct Words {
    #[arg(required = true, allow_negative_numbers = true)]
    pub text: Vec<String>,
    #[command(flatten)]
    pub on: On,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Consent {
    Allow,
    Deny,
}

impl Which {
    pub fn id(&self) -> Result<Option<CallId>> {
        Ok(self.id.as_deref().map(str::parse).transpose()?)
    }
}

impl CallCommand {
    /// An SMS that has not been confirmed is only shown.
    pub fn into_request(self) -> Result<(Option<CallId>, CallRequest)> {
        use CallRequest::{Act, Read};
        let (id, request) = match self {
            Self::Status(Which { id }) => (id, Read(Query::Status)),
            Self::Log { n, on } => (on.id, Read(Query::Log { n })),
            Self::Transcript(Which { id }) => (id, Read(Query::Transcript)),
            Self::Summary(Which { id }) => (id, Read(Query::Summary)),
            Self::Speak { hint, on } => (on.id, Act(Action::Speak { hint_id: hint })),
            Self::Hint(Which { id }) => (id, Act(Action::Hint)),
            Self::Hangup(Which { id }) => (id, Act(Action::Hangup)),
            Self::Extend(Which { id }) => (id, Act(Action::Extend)),
            Self::Link(Which { id }) => (id, Act(Action::Link)),
            Self::Press { digits, on } => (on.id, Act(Action::Press { digits: digits.concat() })),
            Self::Note(Words { text, on }) => (on.id, Act(Action::Note { text: text.join(" ") })),
            Self::Say(Words { text, on }) => (on.id, Act(Action::Say { text: text.join(" ") })),
            Self::Sms { which, text, yes: true } => (which.id, Act(Action::Sms { text })),
            Self::Sms { which, text, yes: false } | Self::Draft { which, text } => {
                (which.id, Act(Action::Draft { text }))
            }
            Self::Intervene { consent, which, .. } => {
                (which.id, Act(Action::Intervene { allow: consent == Consent::Allow }))
            }
        };
        Ok((id.map(|id| id.parse()).transpose()?, request))
    }
}

/// The parser's complaint as one sentence.
pub fn usage_reply(error: &clap::Error) -> Reply {
    let text = error.to_string();
    let complaint = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let complaint = complaint.split_whitespace().collect::<Vec<_>>().join(" ");
    Reply::failed(Verdict::BadUsage, wording::sentence(&complaint))
}
