//! Twilio's enumerations. Each reads a value that it does not know as `Unknown`.

use serde::Deserialize;

macro_rules! enumerations {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident = $wire:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
        #[serde(from = "String")]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $wire, "`")] $variant,)*
            /// Any other value.
            Unknown,
        }

        impl $name {
            /// The value as Twilio writes it, or `unknown`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $wire,)*
                    Self::Unknown => "unknown",
                }
            }
        }

        impl From<&str> for $name {
            fn from(wire: &str) -> Self {
                match wire {
                    $($wire => Self::$variant,)*
                    _ => Self::Unknown,
                }
            }
        }

        impl From<String> for $name {
            fn from(wire: String) -> Self {
                wire.as_str().into()
            }
        }
    )*};
}

enumerations! {
    /// How far a leg has got. `InProgress` means answered, perhaps by voicemail.
    CallStatus {
        Queued = "queued",
        Initiated = "initiated",
        Ringing = "ringing",
        InProgress = "in-progress",
        Completed = "completed",
        Busy = "busy",
        NoAnswer = "no-answer",
        Failed = "failed",
        Canceled = "canceled",
    }

    /// Twilio's guess at who answered. A long greeting makes a person count as a machine.
    AnsweredBy {
        Human = "human",
        Fax = "fax",
        MachineStart = "machine_start",
        MachineEndBeep = "machine_end_beep",
        MachineEndSilence = "machine_end_silence",
        MachineEndOther = "machine_end_other",
    }

    /// What happened in a conference.
    ConferenceEvent {
        Start = "conference-start",
        End = "conference-end",
        Join = "participant-join",
        Leave = "participant-leave",
        AnnouncementEnd = "announcement-end",
        AnnouncementFail = "announcement-fail",
    }

    /// What happened to a media stream.
    StreamEvent {
        Started = "stream-started",
        Stopped = "stream-stopped",
        Error = "stream-error",
    }

    /// How far a text message has got.
    MessageStatus {
        Accepted = "accepted",
        Queued = "queued",
        Sending = "sending",
        Sent = "sent",
        Delivered = "delivered",
        Read = "read",
        Undelivered = "undelivered",
        Failed = "failed",
        Canceled = "canceled",
    }
}

impl CallStatus {
    /// Whether the leg is over.
    pub fn is_final(self) -> bool {
        matches!(
            self,
            Self::Completed | Self::Busy | Self::NoAnswer | Self::Failed | Self::Canceled
        )
    }
}

impl AnsweredBy {
    /// Whether it is an answering machine, at any stage of its greeting.
    pub fn is_machine(self) -> bool {
        !matches!(self, Self::Human | Self::Fax | Self::Unknown)
    }
}
