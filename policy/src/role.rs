//! Who may do what.

/// Hermes surfaces where a person is in the conversation. Any other name, or none, is unattended:
/// cron jobs report no platform, and webhooks report a user though nobody is there.
const ATTENDED: &[&str] = &[
    "cli",
    "desktop",
    "tui",
    "bluebubbles",
    "dingtalk",
    "discord",
    "feishu",
    "google_chat",
    "irc",
    "line",
    "matrix",
    "mattermost",
    "qqbot",
    "signal",
    "simplex",
    "slack",
    "teams",
    "telegram",
    "wecom",
    "weixin",
    "whatsapp",
    "whatsapp_cloud",
    "yuanbao",
    // `ghost mcp`, for a tool that the user has turned on in the settings.
    "mcp_allowed",
];

/// Whose token a request carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The user, at a terminal or through a slash command.
    Owner,
    /// A browser that the owner has paired. It acts as the owner, but cannot pair another or
    /// reach the gateway's settings.
    Device,
    /// A model, through tools or MCP.
    Agent,
}

/// Something that a request asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Read status, hints, transcripts or summaries.
    Read,
    /// Start a web or room call, which dials nobody.
    Start,
    /// Start a phone call.
    Dial,
    /// Steer a live call: speak, hint, note, extend, press, hang up, or withdraw consent.
    Control,
    /// Speak to the other party. The owner's consent is needed as well.
    Intervene,
    /// Give that consent.
    AllowIntervention,
    /// Make a fresh link to the user's page.
    MakeLink,
    /// Send the follow-up SMS.
    SendSms,
    /// Change a setting.
    ChangeSettings,
    /// Delete stored calls.
    Forget,
    /// Give a call's summary to Hermes to act on.
    HandOff,
    /// Pair a browser.
    Pair,
    /// List or revoke paired browsers.
    ManageDevices,
    /// Read or change contacts, saved facts, commitments and corrections.
    Remember,
    /// Say that the user is wearing an earpiece.
    AllowWhispers,
}

/// Whether a person is watching the conversation that an agent acts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Surface {
    /// A chat or a terminal.
    Attended,
    /// A cron job, a webhook, an API, or anything unknown.
    #[default]
    Unattended,
}

/// Why a request is refused. It prints the cause and the fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Forbidden {
    /// An agent asked for something that only the owner may do.
    #[error("Only the user can {}. Ask them to do it with `ghost` or `/ghost`.", .0.phrase())]
    OwnerOnly(Action),
    /// A paired browser asked for something that takes the owner's token.
    #[error("A paired device cannot {}. Do it with `ghost` on the computer.", .0.phrase())]
    NotFromDevice(Action),
    /// An agent asked to reach the other party while nobody was watching.
    #[error(
        "An agent can {} only from a chat that the user is in. Ask again from one, or have them \
         use `ghost` or `/ghost`.", .0.phrase()
    )]
    Unattended(Action),
}

impl Role {
    /// Checks an action from an unknown surface, which counts as unattended.
    pub fn may(self, action: Action) -> Result<(), Forbidden> {
        self.may_from(Surface::Unattended, action)
    }

    /// Checks an action. The surface matters only to an agent that dials or intervenes.
    pub fn may_from(self, surface: Surface, action: Action) -> Result<(), Forbidden> {
        match (self, action) {
            (Self::Device, Action::Pair | Action::ChangeSettings) => {
                return Err(Forbidden::NotFromDevice(action));
            }
            (Self::Owner | Self::Device, _) => return Ok(()),
            (Self::Agent, _) => {}
        }
        match action {
            Action::Read | Action::Start | Action::Control => Ok(()),
            Action::Dial | Action::Intervene => match surface {
                Surface::Attended => Ok(()),
                Surface::Unattended => Err(Forbidden::Unattended(action)),
            },
            Action::AllowIntervention
            | Action::MakeLink
            | Action::SendSms
            | Action::ChangeSettings
            | Action::Forget
            | Action::Pair
            | Action::ManageDevices
            | Action::Remember
            | Action::AllowWhispers
            | Action::HandOff => Err(Forbidden::OwnerOnly(action)),
        }
    }
}

impl Surface {
    /// Looks up a Hermes platform name, such as `telegram`, or `tui` or `cli` for its terminals.
    pub fn named(name: &str) -> Self {
        if ATTENDED.iter().any(|attended| attended.eq_ignore_ascii_case(name.trim())) {
            Self::Attended
        } else {
            Self::Unattended
        }
    }
}

impl Action {
    fn phrase(self) -> &'static str {
        match self {
            Self::Read => "read a call",
            Self::Start => "start a call",
            Self::Dial => "place a phone call",
            Self::Control => "control a call",
            Self::Intervene => "speak to the other party",
            Self::AllowIntervention => "allow an intervention",
            Self::MakeLink => "make a new link",
            Self::SendSms => "send the follow-up SMS",
            Self::ChangeSettings => "change settings",
            Self::Forget => "forget calls",
            Self::HandOff => "hand a call off to Hermes",
            Self::Pair => "pair a device",
            Self::ManageDevices => "list or revoke devices",
            Self::Remember => "use contacts, saved facts, commitments or corrections",
            Self::AllowWhispers => "allow whispers in a room",
        }
    }
}
