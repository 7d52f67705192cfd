//! The types that a setting's field can have, and how each is read from its checked text.

use std::path::PathBuf;

use ghost_policy::Region;
use jiff::tz::TimeZone;
use secrecy::SecretString;
use url::Url;

pub(super) trait FromText: Sized {
    /// `text` is in canonical spelling, and `None` if the setting has neither value nor default.
    fn from_text(text: Option<&str>) -> Option<Self>;
}

impl<T: FromText> FromText for Option<T> {
    fn from_text(text: Option<&str>) -> Option<Self> {
        text.map_or(Some(None), |_| T::from_text(text).map(Some))
    }
}

impl FromText for SecretString {
    fn from_text(text: Option<&str>) -> Option<Self> {
        text.map(Self::from)
    }
}

impl FromText for TimeZone {
    fn from_text(text: Option<&str>) -> Option<Self> {
        Self::get(text?).ok()
    }
}

macro_rules! parsed {
    ($($kind:ty),+) => {
        $(impl FromText for $kind {
            fn from_text(text: Option<&str>) -> Option<Self> {
                text?.parse().ok()
            }
        })+
    };
}

parsed!(bool, u16, u32, u64, usize, String, PathBuf, Url, Region, tracing::Level);

macro_rules! choices {
    ($($kind:ident { $($variant:ident = $word:literal),+ })+) => {
        $(#[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $kind {
            $($variant),+
        }

        impl $kind {
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl FromText for $kind {
            fn from_text(text: Option<&str>) -> Option<Self> {
                [$(Self::$variant),+].into_iter().find(|choice| Some(choice.name()) == text)
            }
        })+
    };
}

choices! {
    VoiceStack { Local = "local", OpenAi = "openai", Deepgram = "deepgram", Compatible = "compatible" }
    Hints { Auto = "auto", Tap = "tap" }
    Whisper { Auto = "auto", Tap = "tap", Off = "off" }
    HandoffVia {
        Webhook = "webhook", Api = "api", Acp = "acp", Dashboard = "dashboard", Isolated = "isolated"
    }
    PermissionMode { Pending = "pending", Deny = "deny" }
}
