//! Typed TwiML documents in which an illegal nesting does not compile.
//!
//! Chain verbs onto a [`Response`] or an [`Announcement`], and serve its `to_string()` as
//! [`CONTENT_TYPE`]. Text is always escaped, and characters that XML 1.0 forbids are left out. An
//! attribute that is not set is not written, so Twilio's default applies.
//!
//! ```
//! use ghost_twiml::{Conference, Dial, Response, Stream};
//!
//! let fork = Stream::new("wss://example.com/media".parse()?).parameter("token", "k3y")?;
//! let join = Response::new()
//!     .say("Connecting you to Smith & Sons.")
//!     .start(fork)
//!     .dial(Dial::conference(Conference::new("room-1").silent_wait()));
//!
//! assert!(join.to_string().contains("<Say>Connecting you to Smith &amp; Sons.</Say>"));
//! # Ok::<(), ghost_twiml::Error>(())
//! ```
//!
//! A call ends when its document does, so a document cannot end on a stream:
//!
//! ```compile_fail,E0599
//! # use ghost_twiml::*;
//! # fn serve(fork: Stream) -> String {
//! Response::new().start(fork).to_string()
//! # }
//! ```
//!
//! A [`Gather`] holds only speech, audio and pauses:
//!
//! ```compile_fail,E0599
//! # use ghost_twiml::*;
//! Gather::new().say("Press 1.").hangup();
//! ```
//!
//! An [`Announcement`] cannot dial:
//!
//! ```compile_fail,E0599
//! # use ghost_twiml::*;
//! Announcement::new().dial(Dial::conference(Conference::new("room-1")));
//! ```
//!
//! A [`Conference`] belongs inside a [`Dial`]:
//!
//! ```compile_fail,E0308
//! # use ghost_twiml::*;
//! Response::new().dial(Conference::new("room-1"));
//! ```

mod dial;
mod document;
mod element;
mod error;
mod gather;
mod stream;
mod verbs;

pub use dial::{Beep, Conference, ConferenceEvent, Dial, JitterBuffer};
pub use document::{Announcement, Complete, NeedsVerb, Response};
pub use error::Error;
pub use gather::Gather;
pub use stream::{Stream, StreamUrl, Track};
pub use verbs::{Digits, Key, Method, Play, RejectReason, Say};

/// The `Content-Type` to serve a document with.
pub const CONTENT_TYPE: &str = "text/xml; charset=utf-8";
