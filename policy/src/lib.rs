//! Who Ghost Call may dial, how often, and what it must not keep.
//!
//! Dialling takes two proofs, and neither can be made outside this crate. A [`Number`] proves that
//! the digits are no emergency, short or premium number. A [`Permit`] proves that the allowlist and
//! the limits allow this call now.
//!
//! ```
//! use ghost_policy::{Allowlist, Limits, Number, Parties, Usage, admit};
//!
//! let user = Number::parse("+1 202 555 0100", None)?;
//! let gateway = Number::parse("+1 202 555 0101", None)?;
//! let callee = Number::parse("(202) 555-0102", user.region())?;
//! let allowlist = Allowlist::parse("202-555-0102", user.region())?;
//!
//! let parties = Parties { user: &user, callee: &callee, gateway: &gateway };
//! let permit = admit(parties, &allowlist, Limits::default(), &Usage::default())?;
//! assert_eq!(permit.callee().map(Number::e164), Some("+12025550102"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Role`] says who may do what, and [`Redactor`] takes secrets out of a transcript. The crate
//! does no I/O and reads no clock.
//!
//! Numbering plans and short codes come from Google's libphonenumber (Apache-2.0). A number in a
//! range opened since that data was published is refused as invalid.

mod admission;
mod allowlist;
mod number;
mod redact;
mod role;

pub use admission::{
    INCOMING_WINDOW, Limits, Parties, PastIncoming, Permit, Refusal, Usage, admit, admit_incoming,
    admit_undialled,
};
pub use allowlist::{Allowlist, BadEntry};
pub use number::{Barred, Class, Number, Region, UnknownRegion, split_leading_number};
pub use redact::{
    REDACTED_LANGUAGES, Redactor, Released, Typed, TypedSecret, is_secret_label, redact,
    redact_transcript, redact_typed,
};
pub use role::{Action, Forbidden, Role, Surface};
