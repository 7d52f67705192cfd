//! A language model as the second reader: what it is told, and how far it is believed.
//!
//! No request depends on an earlier answer, so a call's requests can be written out in one pass and
//! answered later. No answer touches the embedded reader's ledger, so the call can always go on as
//! if there were no model.

mod answer;
mod exchange;
mod prompt;
mod reading;
mod review;
mod trust;
mod vetting;

pub use self::exchange::{Completion, ModelPrompt, ModelReply, Question};
pub(crate) use self::reading::Opinion;
pub(crate) use self::reading::is_sure_of;
pub use self::review::{RereadError, Rereading};
pub(crate) use self::trust::{Lapse, Trust};
pub use self::vetting::Rejection;
