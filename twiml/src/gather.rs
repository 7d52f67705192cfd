use crate::element::Element;
use crate::{Key, Method, Play, Say, verbs};

/// `<Gather>`: collects key presses while it plays a prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Gather(pub(crate) Element);

impl Gather {
    /// A gather with no prompt.
    pub fn new() -> Self {
        Self(Element::new("Gather"))
    }

    /// Where the keys are sent. Without it, Twilio requests the current document's URL again.
    pub fn action(self, url: impl AsRef<str>) -> Self {
        Self(self.0.set("action", url.as_ref()))
    }

    /// How the action is requested.
    pub fn method(self, method: Method) -> Self {
        Self(self.0.set("method", method.as_str()))
    }

    /// Finishes as soon as this many keys are pressed.
    pub fn num_digits(self, count: u32) -> Self {
        Self(self.0.set("numDigits", count))
    }

    /// How long to wait for each key after the prompt. Twilio's default is 5.
    pub fn timeout(self, seconds: u32) -> Self {
        Self(self.0.set("timeout", seconds))
    }

    /// The key that finishes and is not reported; `None` reports every key. The default is `#`.
    pub fn finish_on_key(self, key: Option<Key>) -> Self {
        Self(self.0.set("finishOnKey", String::from_iter(key.map(|key| key.0))))
    }

    /// Requests the action even if nothing was pressed. By default the next verb runs instead.
    pub fn action_on_empty_result(self, enabled: bool) -> Self {
        Self(self.0.set("actionOnEmptyResult", enabled))
    }

    /// Adds `<Say>` to the prompt.
    pub fn say(self, say: impl Into<Say>) -> Self {
        Self(self.0.child(say.into().0))
    }

    /// Adds `<Play>` to the prompt.
    pub fn play(self, play: Play) -> Self {
        Self(self.0.child(play.0))
    }

    /// Adds `<Pause>` to the prompt.
    pub fn pause(self, seconds: u32) -> Self {
        Self(self.0.child(verbs::pause(seconds)))
    }
}

impl Default for Gather {
    fn default() -> Self {
        Self::new()
    }
}
