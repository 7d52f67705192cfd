//! A strict stand-in for Twilio that runs in your process, for demos, tests and benchmarks.
//!
//! It serves Twilio's REST API on a loopback port, runs the TwiML that your application returns,
//! sends it signed callbacks and real-time media sockets, and lets you play the people on the
//! phones. It shares no code with the gateway, so that it can catch the gateway out. It follows
//! Twilio's documentation and has not been compared with the live service; what is undocumented is
//! a switch in [`Quirks`]. It never contacts an address that is not loopback.
//!
//! # A whole call
//!
//! ```no_run
//! use ghost_simulator::{Config, Twilio, Via};
//!
//! # async fn call(gateway: std::net::SocketAddr, speech: &[i16]) -> ghost_simulator::Result<()> {
//! let twilio = Twilio::start(Config { playback_speed: 20.0, ..Config::default() }).await?;
//! twilio.tunnel("https://gw.example.com", gateway)?;
//! // Give the gateway `base_url()`, `account_sid()`, `auth_token()` and `number()`, and have it
//! // place a call.
//!
//! let you = twilio.ringing("+12025550101").await?;
//! you.answer();
//! you.hears_text("press 1").await?;
//! you.press("1");
//!
//! let them = twilio.ringing("+12025550102").await?;
//! them.answer();
//! them.connected().await?;
//! them.streaming().await?;
//!
//! let last_word = them.speak(speech).await;
//! let whisper = you.hears_via(Via::ParticipantAnnouncement).await?;
//! println!("whispered after {:?}", whisper.at - last_word);
//! assert!(them.heard_via(Via::ParticipantAnnouncement).is_empty());
//!
//! them.hang_up();
//! you.ended().await?;
//! twilio.verify()
//! # }
//! ```
//!
//! Every wait gives up after [`Config::patience`], with an error that says what happened instead.
//!
//! # Making things go wrong
//!
//! | To simulate | Use |
//! |---|---|
//! | Busy, no answer, voicemail | [`Phone::busy`], [`Phone::ring_out`], [`Phone::voicemail`] |
//! | Callbacks repeated, reordered, late or lost | [`Twilio::disturb`] |
//! | REST errors, hangs, lost or late responses | [`Twilio::fail_next`] |
//! | A media socket cut, silent or doubled | [`Phone::cut_stream`], [`Phone::silence_stream`], [`Phone::double_stream`] |
//! | The answer webhook twice, overlapping announcements, odd signatures | [`Quirks`] |
//! | Frames in bursts or odd sizes, or no socket at all | [`Media`] |
//! | A trial account, no funds, a barred country | [`Account`] |
//! | An SMS that never arrives | [`SmsOutcome`] |
//!
//! # Catching mistakes
//!
//! [`Twilio::violations`] lists what the application did that Twilio would warn of, or that is
//! known to fail on real calls. Valid Twilio that is not simulated is listed too, so that nothing
//! passes unchecked. An application that cannot be reached has done nothing wrong: that shows only
//! in [`Twilio::notifications`].

#![warn(missing_docs)]

mod announcement;
mod call;
mod callback;
mod conference;
mod config;
mod error;
mod faults;
mod heard;
mod interpreter;
mod line;
mod mulaw;
pub mod openapi;
mod phone;
mod player;
mod rest;
mod signature;
mod stream;
mod twilio;
mod twiml;
mod wav;
mod webhook;
mod world;

pub use call::CallStatus;
pub use config::{Account, Config, Media, Number, Overlap, Plan, Quirks, SmsOutcome};
pub use error::{Error, Result};
pub use faults::{Callbacks, Mishap, RestFault};
pub use heard::{Heard, Sound, Via};
pub use phone::Phone;
pub use rest::{Endpoint, Message, Request};
pub use twilio::Twilio;
pub use world::Notification;

/// Samples a second, in all audio that the simulator takes or gives.
pub const SAMPLE_RATE: u32 = 8000;
