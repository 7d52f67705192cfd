use crate::Method;
use crate::element::Element;

/// `<Dial>`. It can only join a conference, so no document can ring a phone number.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Dial(pub(crate) Element);

impl Dial {
    /// Joins the leg to `conference`.
    pub fn conference(conference: Conference) -> Self {
        Self(Element::new("Dial").child(conference.0))
    }

    /// Lets this person leave the conference by pressing `*`.
    pub fn hangup_on_star(self, enabled: bool) -> Self {
        Self(self.0.set("hangupOnStar", enabled))
    }

    /// The longest stay. Twilio's default is four hours.
    pub fn time_limit(self, seconds: u32) -> Self {
        Self(self.0.set("timeLimit", seconds))
    }

    /// Where to POST for the next document on leaving. With it, verbs after the dial never run.
    pub fn action(self, url: impl AsRef<str>) -> Self {
        Self(self.0.set("action", url.as_ref()))
    }
}

/// `<Conference>`: a named room, and how this leg behaves in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Conference(Element);

impl Conference {
    /// Names are shared across the account, and must hold no personal data.
    pub fn new(name: impl AsRef<str>) -> Self {
        Self(Element::new("Conference").text(name.as_ref()))
    }

    /// When the others hear a beep for this leg. Twilio's default is [`Beep::Always`].
    pub fn beep(self, beep: Beep) -> Self {
        let beep = match beep {
            Beep::Always => "true",
            Beep::Never => "false",
            Beep::OnEnter => "onEnter",
            Beep::OnExit => "onExit",
        };
        Self(self.0.set("beep", beep))
    }

    /// Whether this leg starts the conference, once it has two participants. The default is true.
    pub fn start_conference_on_enter(self, enabled: bool) -> Self {
        Self(self.0.set("startConferenceOnEnter", enabled))
    }

    /// Whether everyone is dropped when this leg leaves. The default is false.
    pub fn end_conference_on_exit(self, enabled: bool) -> Self {
        Self(self.0.set("endConferenceOnExit", enabled))
    }

    /// Audio or an [`Announcement`](crate::Announcement) to play until the conference starts. The
    /// default is music.
    pub fn wait_url(self, url: impl AsRef<str>) -> Self {
        Self(self.0.set("waitUrl", url.as_ref()))
    }

    /// Plays nothing until the conference starts: an empty `waitUrl`.
    pub fn silent_wait(self) -> Self {
        self.wait_url("")
    }

    /// How the wait URL is requested.
    pub fn wait_method(self, method: Method) -> Self {
        Self(self.0.set("waitMethod", method.as_str()))
    }

    /// Names this leg in events and REST requests. Twilio does not admit a second leg with the same
    /// label, or one of over 128 characters.
    pub fn participant_label(self, label: impl AsRef<str>) -> Self {
        Self(self.0.set("participantLabel", label.as_ref()))
    }

    /// Trades delay against smoothness. Twilio's default is [`JitterBuffer::Large`].
    pub fn jitter_buffer_size(self, size: JitterBuffer) -> Self {
        let size = match size {
            JitterBuffer::Off => "off",
            JitterBuffer::Small => "small",
            JitterBuffer::Medium => "medium",
            JitterBuffer::Large => "large",
        };
        Self(self.0.set("jitterBufferSize", size))
    }

    /// Where to POST which events. Only the first participant's choice counts, so give every leg
    /// the same.
    pub fn status_callback(self, url: impl AsRef<str>, events: &[ConferenceEvent]) -> Self {
        let events: Vec<_> = events.iter().map(|event| event.as_str()).collect();
        Self(
            self.0.set("statusCallback", url.as_ref()).set("statusCallbackEvent", events.join(" ")),
        )
    }
}

/// When a conference beeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beep {
    /// On joining and on leaving.
    Always,
    /// On neither.
    Never,
    /// On joining.
    OnEnter,
    /// On leaving.
    OnExit,
}

/// How much of a leg's audio a conference holds back to smooth it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JitterBuffer {
    /// None; late packets are dropped.
    Off,
    /// About 150 to 200 ms of delay.
    Small,
    /// About 200 to 360 ms.
    Medium,
    /// About 300 to 1000 ms.
    Large,
}

/// A kind of conference event to be told about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConferenceEvent {
    /// The conference started.
    Start,
    /// The conference ended.
    End,
    /// Someone joined.
    Join,
    /// Someone left.
    Leave,
    /// Someone was muted or unmuted.
    Mute,
    /// Someone was put on hold or taken off it.
    Hold,
    /// A participant's settings changed.
    Modify,
    /// Someone started or stopped speaking.
    Speaker,
    /// An announcement ended or failed.
    Announcement,
}

impl ConferenceEvent {
    fn as_str(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::End => "end",
            Self::Join => "join",
            Self::Leave => "leave",
            Self::Mute => "mute",
            Self::Hold => "hold",
            Self::Modify => "modify",
            Self::Speaker => "speaker",
            Self::Announcement => "announcement",
        }
    }
}
