//! Acts on a call, for whoever is allowed to.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use ghost_copilot::call::{
    Command, EndReason, Hint, Input, Mode, PhoneInput, Record, Refusal, State, View,
};
use ghost_policy::Action as Right;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::links::Links;
use super::sms::Messenger;
use super::{Answer, Asker, Done, Reply, wording};
use crate::calls::{CallHandle, CallLog, Registry};
use crate::config::Config;
use crate::providers::twilio::Rest;
use crate::store::CallId;

const HANG_UP_CONFIRMATION: Duration = Duration::from_secs(3);

/// Something to do to a call.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Action {
    /// Whisper a hint, by default the latest
    Speak { hint_id: Option<usize> },
    /// Ask for a hint now
    Hint,
    /// End the call for both people
    Hangup,
    /// Add listening time
    Extend,
    /// Make fresh links to the call's pages
    Link,
    /// Send keys to their phone menu
    Press { digits: String },
    /// Add a fact or a want
    Note { text: String },
    /// Allow Ghost to speak to the other party (owner), or forbid it
    Intervene { allow: bool },
    /// Speak to both people, after the AI disclosure
    Say { text: String },
    /// Stop or allow whispers that were not asked for
    Hush { on: bool },
    /// Stop or resume listening
    Pause { on: bool },
    /// Allow whispers in a room (owner), or stop them
    Earpiece { on: bool },
    /// Text the other party, once; by default the summary's draft (owner)
    Sms { text: Option<String> },
    /// Show whom the follow-up would go to and what it says, with links to send it yourself (owner)
    Draft { text: Option<String> },
}

pub struct Actions {
    config: Arc<Config>,
    registry: Arc<Registry>,
    rest: Option<Arc<Rest>>,
    messenger: Arc<Messenger>,
}

#[derive(Serialize, JsonSchema)]
pub struct Hinted {
    hint: Hint,
    session_id: CallId,
    #[serde(skip)]
    whispered: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Consented {
    intervene: bool,
    session_id: CallId,
}

#[derive(Serialize, JsonSchema, Deserialize)]
pub struct Linked {
    pub links: Links,
    session_id: CallId,
    #[serde(skip)]
    going: Option<Mode>,
}

#[derive(Serialize, JsonSchema)]
pub struct HungUp {
    pub state: State,
    pub end_reason: Option<EndReason>,
    pub session_id: CallId,
    #[serde(skip)]
    pub had_ended: bool,
}

impl Actions {
    pub fn new(
        config: Arc<Config>,
        registry: Arc<Registry>,
        rest: Option<Arc<Rest>>,
        messenger: Arc<Messenger>,
    ) -> Self {
        Self { config, registry, rest, messenger }
    }

    pub async fn act(&self, asker: Asker, id: Option<&CallId>, action: Action) -> Result<Reply> {
        asker.role.may_from(asker.surface, action.right())?;
        let call = self.registry.require(id).await?;
        let live = || call.live.as_deref().ok_or(Refusal::Ended);
        let either = |on, yes, no| if on { yes } else { no };
        let (command, words) = match action {
            Action::Sms { text } => {
                return Ok(Reply::of(&self.messenger.send(&call, text.as_deref()).await?));
            }
            Action::Draft { text } => {
                return Ok(Reply::of(&self.messenger.draft(&call, text.as_deref()).await?));
            }
            Action::Hangup => return Ok(Reply::of(&self.hang_up(&call).await?)),
            Action::Link => return Ok(Reply::of(&self.link(&call, asker)?)),
            Action::Intervene { allow } => return Ok(Reply::of(&consent(live()?, allow).await?)),
            Action::Hint => return Ok(Reply::of(&hint(live()?, Command::Hint).await?)),
            Action::Speak { hint_id } => {
                return Ok(Reply::of(&hint(live()?, Command::Speak(hint_id)).await?));
            }
            Action::Extend => (Command::Extend, "Ghost will go on listening."),
            Action::Press { digits } => (Command::Press(digits.parse()?), "Sending the keys."),
            Action::Note { text } => (Command::Note(text), "Noted."),
            Action::Say { text } => (Command::Say(text), "Ghost will say that to both of you."),
            Action::Hush { on } => {
                (Command::Hush(on), either(on, "Hushed.", "Whispers are on again."))
            }
            Action::Pause { on } => {
                (Command::Pause(on), either(on, "Not listening.", "Listening."))
            }
            Action::Earpiece { on } => {
                (Command::Earpiece(on), either(on, "Whispers are allowed.", "Whispers are off."))
            }
        };
        live()?.command(command).await?;
        Ok(Reply::of(&Done { session_id: call.row.id, words }))
    }

    /// For an incoming call, a lost link, one that an agent has seen, or a past call's summary.
    fn link(&self, call: &CallLog, asker: Asker) -> Result<Linked> {
        let going = call.live.as_ref().filter(|it| !it.has_ended()).map(|handle| handle.mode);
        let links = Links::mint(&self.config, &call.row.id, going == Some(Mode::Web), asker)?;
        Ok(Linked { links, session_id: call.row.id.clone(), going })
    }

    async fn hang_up(&self, call: &CallLog) -> Result<HungUp> {
        let is_down = |log: &[Record]| {
            View::of(log).is_some_and(|it| it.legs_up().next().is_none() && it.ending.is_some())
        };
        let going = call.live.as_ref().filter(|handle| !handle.has_ended());
        if let Some(handle) = going {
            handle.command(Command::HangUp).await?;
            handle.journal.wait_for(HANG_UP_CONFIRMATION, is_down).await;
        }
        let view = call.view()?;
        // A leg may be slow to end, be hearing its farewell, or belong to a call that nothing drives.
        if view.legs_up().next().is_some() {
            const STILL_UP: &str = "The call may still be up, so put your phone down";
            let rest = self.rest.as_ref().context("Twilio is not set up").context(STILL_UP)?;
            rest.hang_up_all(&view).await.context(STILL_UP)?;
            if let Some(handle) = going {
                for (side, _) in view.legs_up().filter(|(_, sid)| sid.is_some()).collect::<Vec<_>>()
                {
                    handle.tell(Input::Phone(PhoneInput::Released(side))).await;
                }
                handle.journal.wait_for(HANG_UP_CONFIRMATION, is_down).await;
            }
        }
        let view = call.view()?;
        Ok(HungUp {
            state: view.state,
            end_reason: view.ending.map(|ending| ending.reason),
            session_id: call.row.id.clone(),
            had_ended: going.is_none(),
        })
    }
}

impl Action {
    pub fn needs_live_call(&self) -> bool {
        !matches!(self, Self::Hangup | Self::Link | Self::Sms { .. } | Self::Draft { .. })
    }

    fn right(&self) -> Right {
        match self {
            Self::Intervene { allow: true } => Right::AllowIntervention,
            Self::Say { .. } => Right::Intervene,
            Self::Link => Right::MakeLink,
            Self::Sms { .. } | Self::Draft { .. } => Right::SendSms,
            // Keys reach the other party, and the wrong word on an earpiece lets them hear a hint.
            Self::Press { .. } => Right::Intervene,
            Self::Earpiece { on: true } => Right::AllowWhispers,
            _ => Right::Control,
        }
    }
}

async fn consent(handle: &CallHandle, allow: bool) -> Result<Consented> {
    handle.command(Command::Intervene(allow)).await?;
    Ok(Consented { intervene: allow, session_id: handle.row.id.clone() })
}

async fn hint(handle: &CallHandle, command: Command) -> Result<Hinted> {
    let whispered = matches!(command, Command::Speak(_));
    let hint = handle.command(command).await?.context("Ghost has no hint to give.")?;
    Ok(Hinted { hint, session_id: handle.row.id.clone(), whispered })
}

impl Answer for Hinted {
    const QUOTING: &[&str] = &["hint"];

    fn words(&self) -> String {
        let lead = if self.whispered { "Whispering: " } else { "" };
        format!("{lead}{}", wording::hint(&self.hint))
    }
}

impl Answer for Consented {
    fn words(&self) -> String {
        let allowed = "Ghost may speak to them on this call, after saying that it is an AI.";
        if self.intervene { allowed } else { "Ghost will not speak to them." }.to_owned()
    }
}

impl Answer for Linked {
    fn words(&self) -> String {
        self.links.words(self.going)
    }
}

impl Answer for HungUp {
    fn words(&self) -> String {
        if self.had_ended { "That call had already ended." } else { "Hung up." }.to_owned()
    }
}
