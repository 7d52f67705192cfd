//! Words to meaning and back, without I/O.
//!
//! A goal becomes an [`agenda::Agenda`] and a turn becomes a [`Reading`], neither of which is in
//! any language. What is decided from them comes back as a [`point::Point`], to be put in words.

pub mod advice;
pub mod agenda;
pub mod english;
pub mod facts;
pub mod goal;
pub mod point;
pub mod reading;
pub mod value;

mod phrases;

pub use reading::{Act, Reading, Role, Span, Speaker};
