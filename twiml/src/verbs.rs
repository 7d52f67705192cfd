//! The verbs that nest nothing, and values that several verbs share.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::element::Element;

/// Room for a card-length number with a pause after every key, and more.
pub(crate) const MAX_DIGITS: usize = 64;

/// `<Say>`: text for Twilio to speak. A string converts into one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Say(pub(crate) Element);

impl Say {
    /// Speaks `text` as plain words; markup in it is not obeyed.
    pub fn new(text: impl AsRef<str>) -> Self {
        Self(Element::new("Say").text(text.as_ref()))
    }

    /// One of Twilio's voices, such as `Polly.Joanna`.
    pub fn voice(self, voice: impl AsRef<str>) -> Self {
        Self(self.0.set("voice", voice.as_ref()))
    }

    /// A language tag, such as `en-GB`.
    pub fn language(self, language: impl AsRef<str>) -> Self {
        Self(self.0.set("language", language.as_ref()))
    }
}

impl<T: AsRef<str>> From<T> for Say {
    fn from(text: T) -> Self {
        Self::new(text)
    }
}

/// `<Play>`: an audio file, or key tones.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Play(pub(crate) Element);

impl Play {
    /// Plays the WAV or MP3 file at `url`.
    pub fn url(url: impl AsRef<str>) -> Self {
        Self(Element::new("Play").text(url.as_ref()))
    }

    /// Presses keys.
    pub fn digits(digits: &Digits) -> Self {
        Self(Element::new("Play").set("digits", digits.as_str()))
    }

    /// Plays this many times; 0 means until the call moves on.
    pub fn repeat(self, times: u32) -> Self {
        Self(self.0.set("loop", times))
    }
}

/// Keys to press: `0`-`9`, `*` and `#`, with `w` for half a second's pause and `W` for a second's.
///
/// Parsing skips spaces and dashes, and reads a comma as a second's pause, as phones do.
#[derive(Clone, PartialEq, Eq)]
pub struct Digits(String);

impl Digits {
    /// The keys as Twilio takes them.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Digits {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let keys = typed
            .chars()
            .filter(|&c| !c.is_whitespace() && c != '-')
            .take(MAX_DIGITS + 1)
            .map(|c| match c {
                ',' => Ok('W'),
                '0'..='9' | '*' | '#' | 'w' | 'W' => Ok(c),
                _ => Err(Error::Digits),
            })
            .collect::<Result<String, _>>()?;
        if (1..=MAX_DIGITS).contains(&keys.len()) { Ok(Self(keys)) } else { Err(Error::Digits) }
    }
}

/// Hides the keys, which may be a PIN.
impl fmt::Debug for Digits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Digits").finish_non_exhaustive()
    }
}

/// One key of a phone's keypad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub(crate) char);

impl Key {
    /// `*`
    pub const STAR: Self = Self('*');
    /// `#`
    pub const HASH: Self = Self('#');
}

impl TryFrom<char> for Key {
    type Error = Error;

    fn try_from(key: char) -> Result<Self, Error> {
        matches!(key, '0'..='9' | '*' | '#').then_some(Self(key)).ok_or(Error::Key)
    }
}

/// How Twilio requests a URL. Its default is POST.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Parameters go in the query.
    Get,
    /// Parameters go in a form body.
    Post,
}

impl Method {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Post => "POST",
        }
    }
}

/// What a rejected caller hears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RejectReason {
    /// A busy signal.
    Busy,
    /// That the number is not in service.
    Rejected,
}

pub(crate) fn reject(reason: RejectReason) -> Element {
    let reason = match reason {
        RejectReason::Busy => "busy",
        RejectReason::Rejected => "rejected",
    };
    Element::new("Reject").set("reason", reason)
}

pub(crate) fn pause(seconds: u32) -> Element {
    Element::new("Pause").set("length", seconds)
}

pub(crate) fn redirect(url: &str) -> Element {
    Element::new("Redirect").text(url)
}
