//! The words for what is remembered, at a shell or in a chat.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};

use super::{Change, Lookup, MAX_IMPORT_BYTES, MemoryRequest};
use crate::store::CallId;

#[derive(Subcommand)]
pub enum MemoryCommand {
    /// List contacts, add or import some, or show one's calls and promises
    Contact(ContactArgs),
    /// Keep a name, address or account number for every call, or for one contact's
    Fact(FactArgs),
    /// List what was promised on your calls, by due date
    Todo(TodoArgs),
    /// Mend a call's outcome, a term or a commitment
    Correct(CorrectArgs),
    /// Have the language model read a stored call again
    Reread {
        /// Which call [default: the latest]
        id: Option<String>,
    },
    /// Put several calls' figures and answers side by side
    Compare {
        /// Which calls [default: the latest three]
        #[arg(value_name = "ID")]
        calls: Vec<String>,
    },
}

#[derive(Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:
  ghost contact add gym +12025550102 --allow
  ghost start gym 'cancel my membership'
  ghost contact gym                    Its calls, facts and open promises"
)]
pub struct ContactArgs {
    #[command(subcommand)]
    verb: Option<ContactVerb>,
    /// A contact to show
    name: Vec<String>,
}

#[derive(Subcommand)]
enum ContactVerb {
    /// Save a contact. That does not allow dialling it
    Add {
        #[arg(value_name = "NAME NUMBER", required = true, num_args = 2..)]
        words: Vec<String>,
        /// For the follow-up's mailto: link
        #[arg(long)]
        email: Option<String>,
        /// Add the number to the allowlist too
        #[arg(long)]
        allow: bool,
    },
    /// List contacts, or those with this in their name or number
    List { search: Vec<String> },
    /// Show a contact's calls, facts and open commitments
    Show {
        #[arg(required = true)]
        name: Vec<String>,
    },
    /// Remove a contact and their facts; their calls stay
    Remove {
        #[arg(required = true)]
        name: Vec<String>,
    },
    /// Save the contacts in a vCard or CSV file
    Import { file: PathBuf },
}

#[derive(Args)]
#[command(after_help = "Examples:
  ghost fact add 'name: Sam Moreau'
  ghost fact add 'member number: 5521 8830' --contact gym")]
pub struct FactArgs {
    #[command(subcommand)]
    verb: Option<FactVerb>,
    /// For this contact alone
    #[arg(long, global = true, value_name = "NAME")]
    contact: Option<String>,
}

#[derive(Subcommand)]
enum FactVerb {
    /// Save a fact. Passwords, card and identity numbers are refused
    Add {
        #[arg(value_name = "LABEL: VALUE", required = true, allow_negative_numbers = true)]
        words: Vec<String>,
    },
    /// List the saved facts
    List,
    /// Remove a fact
    Remove {
        #[arg(required = true)]
        label: Vec<String>,
    },
}

#[derive(Args)]
pub struct TodoArgs {
    #[command(subcommand)]
    verb: Option<TodoVerb>,
    /// Print those that have a date as a calendar, with alarms
    #[arg(long)]
    ics: bool,
}

#[derive(Subcommand)]
enum TodoVerb {
    /// Mark one as done
    Done { id: i64 },
    /// Open one again
    Undo { id: i64 },
}

#[derive(Args)]
#[command(
    after_help = "WHAT is outcome, amount, currency, date, time, party_size, reference or contact;
or commitment N, due N or who N, counting as the summary lists them. `none` takes a value away.

Examples:
  ghost correct amount 85
  ghost correct outcome not_agreed
  ghost correct due 1 2027-03-05
  ghost correct commitment 2 none"
)]
pub struct CorrectArgs {
    #[arg(value_name = "WHAT VALUE", required = true, num_args = 2.., allow_negative_numbers = true)]
    words: Vec<String>,
    /// Which call [default: the latest]
    #[arg(long, value_name = "ID")]
    call: Option<String>,
}

impl MemoryCommand {
    pub fn names_a_file(&self) -> bool {
        matches!(self, Self::Contact(ContactArgs { verb: Some(ContactVerb::Import { .. }), .. }))
    }

    pub fn into_request(self) -> Result<MemoryRequest> {
        use MemoryRequest::{Act, Read};
        Ok(match self {
            Self::Contact(ContactArgs { verb: Some(verb), .. }) => verb.into_request()?,
            Self::Contact(ContactArgs { name, .. }) => match joined(&name) {
                Some(name) => Read(Lookup::Contact { name }),
                None => Read(Lookup::Contacts { search: None }),
            },
            Self::Fact(FactArgs { verb, contact }) => match verb {
                None | Some(FactVerb::List) => Read(Lookup::Facts { contact }),
                Some(FactVerb::Add { words }) => {
                    let (label, value) = label_and_value(&words)?;
                    Act(Change::SaveFact { label, value, contact })
                }
                Some(FactVerb::Remove { label }) => {
                    Act(Change::RemoveFact { label: label.join(" "), contact })
                }
            },
            Self::Todo(TodoArgs { verb, ics }) => match verb {
                None => Read(if ics { Lookup::Calendar } else { Lookup::Todo }),
                Some(TodoVerb::Done { id }) => Act(Change::Done { id, undo: false }),
                Some(TodoVerb::Undo { id }) => Act(Change::Done { id, undo: true }),
            },
            Self::Correct(args) => Act(args.into_change()),
            Self::Reread { id } => Act(Change::Reread { call: id }),
            Self::Compare { calls } => Read(Lookup::Compare { calls: joined(&calls) }),
        })
    }
}

impl ContactVerb {
    fn into_request(self) -> Result<MemoryRequest> {
        use MemoryRequest::{Act, Read};
        Ok(match self {
            Self::Add { words, email, allow } => {
                let (name, number) = words.split_at(start_of_number(&words));
                let (name, number) = (name.join(" "), Some(number.join(" ")));
                Act(Change::SaveContact { name, number, email, allow })
            }
            Self::List { search } => Read(Lookup::Contacts { search: joined(&search) }),
            Self::Show { name } => Read(Lookup::Contact { name: name.join(" ") }),
            Self::Remove { name } => Act(Change::RemoveContact { name: name.join(" ") }),
            Self::Import { file } => {
                let text = crate::text::read(&file, MAX_IMPORT_BYTES as u64)
                    .with_context(|| format!("Cannot read the contacts in {}", file.display()))?;
                Act(Change::ImportContacts { text })
            }
        })
    }
}

impl CorrectArgs {
    /// The call's id may also come first, as it does for other commands.
    fn into_change(self) -> Change {
        let Self { mut words, mut call } = self;
        let is_numbered = |word: &str| {
            ["commitment", "due", "who"].iter().any(|it| word.eq_ignore_ascii_case(it))
        };
        if words.len() > 2 && !is_numbered(&words[0]) && words[0].parse::<CallId>().is_ok() {
            call = Some(words.remove(0));
        }
        let (what, value) = words.split_at(1 + usize::from(is_numbered(&words[0])));
        Change::Correct { call, what: what.join(" "), value: value.join(" ") }
    }
}

/// Both a name and a number may be several words.
fn start_of_number(words: &[String]) -> usize {
    let after_name = || words.iter().rposition(|word| word.contains(char::is_alphabetic));
    let at = words.iter().position(|word| word.starts_with('+'));
    at.or_else(|| Some(after_name()? + 1)).unwrap_or(1).clamp(1, words.len() - 1)
}

/// The error quotes nothing, since what was typed may be a password.
fn label_and_value(words: &[String]) -> Result<(String, String)> {
    let line = words.join(" ");
    let pair = match words {
        [label, value] if !label.contains([':', '=']) => Some((label.as_str(), value.as_str())),
        _ => line.split_once([':', '=']),
    };
    let (label, value) = pair.context("Write the fact as 'label: value'.")?;
    Ok((label.to_owned(), value.to_owned()))
}

fn joined(words: &[String]) -> Option<String> {
    (!words.is_empty()).then(|| words.join(" "))
}
