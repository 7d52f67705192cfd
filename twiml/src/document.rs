use std::fmt;
use std::marker::PhantomData;

use crate::element::Element;
use crate::{Dial, Gather, Play, RejectReason, Say, Stream, verbs};

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

/// The document that drives one leg of a call. The leg ends when it runs out of verbs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Response<State = Complete>(Element, PhantomData<State>);

/// The state of a [`Response`] that can be served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Complete {}

/// The state of a [`Response`] whose last verb starts a stream. Add any other verb to serve it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NeedsVerb {}

impl Response {
    /// An empty document, which hangs up.
    pub fn new() -> Self {
        Self(Element::new("Response"), PhantomData)
    }

    /// `<Reject>`: turns an incoming call away unanswered, and so unbilled. It works only as the
    /// first verb, which is why it starts a document.
    pub fn reject(reason: RejectReason) -> Self {
        Self::new().then(verbs::reject(reason))
    }
}

impl<State> Response<State> {
    /// Adds `<Say>`.
    pub fn say(self, say: impl Into<Say>) -> Response {
        self.then(say.into().0)
    }

    /// Adds `<Play>`.
    pub fn play(self, play: Play) -> Response {
        self.then(play.0)
    }

    /// Adds `<Pause>`.
    pub fn pause(self, seconds: u32) -> Response {
        self.then(verbs::pause(seconds))
    }

    /// Adds `<Gather>`.
    pub fn gather(self, gather: Gather) -> Response {
        self.then(gather.0)
    }

    /// Adds `<Start><Stream>`, which forks the audio and goes straight on to the next verb.
    pub fn start(self, stream: Stream) -> Response<NeedsVerb> {
        self.then(Element::new("Start").child(stream.0))
    }

    /// Adds `<Dial>`.
    pub fn dial(self, dial: Dial) -> Response {
        self.then(dial.0)
    }

    /// Adds `<Redirect>`, which POSTs to `url` for the next document.
    pub fn redirect(self, url: impl AsRef<str>) -> Response {
        self.then(verbs::redirect(url.as_ref()))
    }

    /// Adds `<Hangup>`.
    pub fn hangup(self) -> Response {
        self.then(Element::new("Hangup"))
    }

    fn then<Next>(self, verb: Element) -> Response<Next> {
        Response(self.0.child(verb), PhantomData)
    }
}

impl Default for Response {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{DECLARATION}{}", self.0)
    }
}

/// The document for a conference's `AnnounceUrl` or `waitUrl`, where Twilio allows only these four
/// verbs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Announcement(Response);

impl Announcement {
    /// An empty announcement.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `<Say>`.
    pub fn say(self, say: impl Into<Say>) -> Self {
        Self(self.0.say(say))
    }

    /// Adds `<Play>`.
    pub fn play(self, play: Play) -> Self {
        Self(self.0.play(play))
    }

    /// Adds `<Pause>`.
    pub fn pause(self, seconds: u32) -> Self {
        Self(self.0.pause(seconds))
    }

    /// Adds `<Redirect>`, which POSTs to `url` for the next announcement.
    pub fn redirect(self, url: impl AsRef<str>) -> Self {
        Self(self.0.redirect(url))
    }
}

impl fmt::Display for Announcement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
