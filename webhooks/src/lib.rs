//! Twilio request signatures, callbacks and media-stream messages.
//!
//! A [`Validator`] turns a raw [`Request`] into a [`Verified`] one, which is the only way to a typed
//! callback. [`stream`] reads the messages of a media socket.
//!
//! ```
//! use ghost_webhooks::{Request, Validator};
//!
//! let validator = Validator::new("https://gw.example.com", "made-up-auth-token-for-tests-0001")?;
//! let verified = validator.verify(Request {
//!     path_and_query: "/twilio/voice",
//!     signature: Some("wGq3gfkierk/1b3PG267/2oSMmc="),
//!     signature_settings: None,
//!     body: b"To=%2B12025550101&From=%2B12025550100&CallSid=CA00000000000000000000000000000001",
//! })?;
//! assert_eq!(verified.voice()?.call_sid.as_str(), "CA00000000000000000000000000000001");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Reading a request that was not verified does not compile:
//!
//! ```compile_fail,E0599
//! fn trust(request: ghost_webhooks::Request<'_>) {
//!     request.voice();
//! }
//! ```
//!
//! Unknown fields and values are tolerated, since Twilio adds them without notice. Phone numbers,
//! keys pressed and tokens are [`SecretString`]s, so `Debug` output is safe to log.

mod callback;
mod sid;
mod signature;
mod status;
pub mod stream;
mod verified;

pub use callback::{
    CallUpdate, ConferenceUpdate, MachineDetection, MessageUpdate, StreamUpdate, VoiceRequest,
};
pub use secrecy::{ExposeSecret, SecretString};
pub use sid::{AccountSid, BadSid, CallSid, ConferenceSid, MessageSid, StreamSid};
pub use signature::{
    MAX_BODY_BYTES, Rejection, Request, SETTINGS_HEADER, SIGNATURE_HEADER, SetupError, Validator,
};
pub use status::{AnsweredBy, CallStatus, ConferenceEvent, MessageStatus, StreamEvent};
pub use verified::{BadCallback, Verified};
