//! The words that `ghost` takes.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, Subcommand, ValueEnum};

use super::serve::ServeArgs;
use crate::control::{Action, Query};
use crate::demo::Scenario;
use crate::store::CallId;

#[derive(Parser)]
#[command(
    name = "ghost",
    version,
    about = "A copilot for real phone calls: it hears both sides, and whispers to you alone.",
    after_help = "Examples:
  ghost demo                 Watch a whole call; needs no account and no key
  ghost start +12025550102 'book a table Friday 8pm, budget $80'
  ghost summary              What the last call came to"
)]
pub struct Cli {
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Play a whole phone call against the simulator
    Demo {
        #[arg(value_enum, ignore_case = true, default_value = "table")]
        scenario: Scenario,
    },
    /// Start a call and follow it; Ctrl-C detaches and never hangs up
    Start(StartArgs),
    /// Follow a call that is already going
    Follow(Which),
    #[command(flatten)]
    Call(CallCommand),
    /// Run recordings or transcripts through the live pipeline, storing nothing
    Replay(ReplayArgs),
    /// Show what policy makes of phone numbers, the allowlist aside
    Number(NumberArgs),
    /// Run the gateway
    Serve(ServeArgs),
    /// Stop the gateway; a phone call that is connected goes on without it
    Stop,
    #[command(flatten)]
    Setup(crate::setup::Command),
    #[command(flatten)]
    Data(crate::data::Command),
    #[command(flatten)]
    Hermes(crate::hermes::Command),
    /// Print a script that completes ghost's commands in your shell
    #[command(after_help = "Examples:
  ghost completions bash > ~/.local/share/bash-completion/completions/ghost
  ghost completions fish > ~/.config/fish/completions/ghost.fish")]
    Completions {
        #[arg(value_enum, ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// What can be said about one call: at a shell, at `start`'s prompt, or in a chat.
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
    },
}

#[derive(Args)]
#[command(after_help = "Examples:
  ghost start +12025550102 'book a table Friday 8pm for 4, budget $80'
  ghost start 'refund of at least £90'           In the browser, with a link for each side
  ghost start room 'move my appointment to Tuesday'   Listen to a phone on speaker

Put the goal in single quotes, or the shell will eat $80.")]
pub struct StartArgs {
    /// A number to call or `room`, if any, then what you want from the call
    #[arg(value_name = "[room|NUMBER] GOAL", allow_negative_numbers = true)]
    pub words: Vec<String>,
    /// Return at once instead of following the call
    #[arg(long)]
    pub detach: bool,
    /// Facts that they may ask for, one 'label: value' a line
    #[arg(long, value_name = "FILE")]
    pub facts: Option<PathBuf>,
}

#[derive(Args)]
#[command(after_help = "Examples:
  ghost replay call.wav --goal 'refund of at least £90'    Left is you, right is them
  ghost replay calls.jsonl --explain")]
pub struct ReplayArgs {
    /// Recordings, or JSON Lines transcripts; - reads transcripts from standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The goal, in place of any that a transcript gives
    #[arg(long)]
    pub goal: Option<String>,
    /// Facts that they may ask for, one 'label: value' a line
    #[arg(long, value_name = "FILE")]
    pub facts: Option<PathBuf>,
    /// Give the reason for each silence
    #[arg(long)]
    pub explain: bool,
}

#[derive(Args)]
pub struct NumberArgs {
    /// Where national numbers are dialled from, such as US or GB
    #[arg(long, value_name = "XX")]
    pub region: Option<ghost_policy::Region>,
    /// Numbers, each in quotes if it has spaces; - reads one a line
    #[arg(required = true, value_name = "NUMBER")]
    pub numbers: Vec<String>,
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

pub enum Request {
    Read(Query),
    Act(Action),
}

impl CallCommand {
    pub fn into_request(self) -> Result<(Option<CallId>, Request)> {
        use Request::{Act, Read};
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
            Self::Sms { which, text } => (which.id, Act(Action::Sms { text })),
            Self::Intervene { consent, which, .. } => {
                (which.id, Act(Action::Intervene { allow: consent == Consent::Allow }))
            }
        };
        Ok((id.map(|id| id.parse()).transpose()?, request))
    }
}
