use std::str::FromStr;

use url::{Host, Url};

use crate::Error;
use crate::element::Element;

/// Twilio's limit on a parameter's name and value together.
pub(crate) const PARAMETER_LIMIT: usize = 500;

/// `<Stream>`: a receive-only copy of a leg's audio, sent to a WebSocket.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Stream(pub(crate) Element);

impl Stream {
    /// A stream of the leg's inbound track.
    pub fn new(url: StreamUrl) -> Self {
        Self(Element::new("Stream").set("url", url.0))
    }

    /// A name to stop it by, unique within the call.
    pub fn name(self, name: impl AsRef<str>) -> Self {
        Self(self.0.set("name", name.as_ref()))
    }

    /// Which audio to copy.
    pub fn track(self, track: Track) -> Self {
        let track = match track {
            Track::Inbound => "inbound_track",
            Track::Outbound => "outbound_track",
            Track::Both => "both_tracks",
        };
        Self(self.0.set("track", track))
    }

    /// An absolute URL that is told when the stream starts, stops or fails.
    pub fn status_callback(self, url: impl AsRef<str>) -> Self {
        Self(self.0.set("statusCallback", url.as_ref()))
    }

    /// Adds a `<Parameter>`, which comes back in the stream's `start` message.
    pub fn parameter(self, name: &str, value: &str) -> Result<Self, Error> {
        if name.chars().count() + value.chars().count() >= PARAMETER_LIMIT {
            return Err(Error::ParameterTooLong);
        }
        Ok(Self(self.0.child(Element::new("Parameter").set("name", name).set("value", value))))
    }
}

/// Which of a leg's audio a [`Stream`] copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    /// What that person says.
    Inbound,
    /// What that person hears.
    Outbound,
    /// Both, as separate tracks.
    Both,
}

/// A `wss` URL without a query, which Twilio would silently drop.
///
/// Plain `ws` is accepted for a loopback host alone, where only a stand-in for Twilio can connect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamUrl(Url);

impl StreamUrl {
    /// The URL, as also needed to start a stream through the REST API.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for StreamUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let url = Url::parse(text).map_err(|_| Error::StreamScheme)?;
        if !(url.scheme() == "wss" || url.scheme() == "ws" && is_loopback(&url)) {
            return Err(Error::StreamScheme);
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err(Error::StreamQuery);
        }
        Ok(Self(url))
    }
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}
