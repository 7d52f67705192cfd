//! The messages that Twilio sends on a media stream's WebSocket.
//!
//! A media message borrows from its frame and decodes into the caller's buffer, so the fifty that
//! come each second allocate nothing.
//!
//! ```
//! use ghost_webhooks::stream::Message;
//!
//! let frame = r#"{"event":"media","media":{"timestamp":"20","payload":"\/\/9+"}}"#;
//! let mut mulaw = Vec::new();
//! if let Message::Media(media) = Message::parse(frame)? {
//!     media.decode_into(&mut mulaw)?;
//! }
//! assert_eq!(mulaw, [0xff, 0xff, 0x7e]);
//! # Ok::<(), ghost_webhooks::stream::BadFrame>(())
//! ```

mod payload;
mod wire;

use std::collections::BTreeMap;
use std::fmt;

use secrecy::{ExposeSecret, SecretString};

use crate::{AccountSid, CallSid, StreamSid};

/// The largest text frame that is read. It holds six seconds of audio; Twilio sends 20 ms.
pub const MAX_FRAME_BYTES: usize = 64 * 1024;

/// One text frame.
#[derive(Debug)]
#[non_exhaustive]
pub enum Message<'a> {
    /// The greeting, which says nothing about the call.
    Connected,
    /// Which call this is. It comes once, before any audio.
    Start(Start),
    /// Audio.
    Media(Media<'a>),
    /// The stream is over. Through a tunnel, the socket may stay open all the same.
    Stop,
    /// Any other event, including those that only two-way streams have.
    Unknown,
}

/// The start of a stream whose audio is 8 kHz mono mu-law.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Start {
    /// The stream.
    pub stream_sid: StreamSid,
    /// The leg whose audio it copies.
    pub call_sid: CallSid,
    /// The account that the leg belongs to.
    pub account_sid: Option<AccountSid>,
    parameters: BTreeMap<String, SecretString>,
}

/// A piece of audio, still encoded.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Media<'a> {
    /// Whose audio it is.
    pub track: Track,
    /// Its place among the track's pieces, from 1.
    pub chunk: Option<u64>,
    /// When it starts, counted from the start of the stream.
    pub timestamp_ms: Option<u64>,
    /// The inside of a JSON string, escapes included.
    payload: &'a str,
}

/// Which of a leg's audio a [`Media`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Track {
    /// What that person says. Also assumed when no track is named.
    Inbound,
    /// What that person hears.
    Outbound,
    /// Any other value.
    Unknown,
}

/// Why a frame cannot be used. The message never quotes the frame, which may hold a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadFrame {
    /// The frame is over [`MAX_FRAME_BYTES`].
    #[error("The frame is over {MAX_FRAME_BYTES} bytes, more than Twilio sends.")]
    TooLarge,
    /// The frame is not JSON, or lacks a field that its event needs.
    #[error("The frame is not a Twilio media-stream message.")]
    Malformed,
    /// The stream announces another audio format.
    #[error("The stream's audio is not 8 kHz mono mu-law, the only format that is read.")]
    UnsupportedFormat,
    /// The audio is not base64.
    #[error("The frame's audio is not base64.")]
    Payload,
}

impl<'a> Message<'a> {
    /// Reads one text frame.
    pub fn parse(frame: &'a str) -> Result<Self, BadFrame> {
        if frame.len() > MAX_FRAME_BYTES {
            return Err(BadFrame::TooLarge);
        }
        wire::message(frame)
    }
}

impl Start {
    /// The value of one of the stream's `<Parameter>`s.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(ExposeSecret::expose_secret)
    }
}

impl Media<'_> {
    /// Replaces what `mulaw` holds with this audio, a byte to a sample. An error leaves it empty.
    pub fn decode_into(&self, mulaw: &mut Vec<u8>) -> Result<(), BadFrame> {
        mulaw.clear();
        payload::decode(self.payload, mulaw).inspect_err(|_| mulaw.clear())
    }
}

impl fmt::Debug for Media<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Media")
            .field("track", &self.track)
            .field("chunk", &self.chunk)
            .field("timestamp_ms", &self.timestamp_ms)
            .finish_non_exhaustive()
    }
}
