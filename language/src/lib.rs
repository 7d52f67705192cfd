//! Words to meaning and back, without I/O.

pub mod advice;
pub mod english;
pub mod facts;
pub mod goal;
pub mod line;
pub mod point;
pub mod reading;
pub mod utterance;
pub mod value;

mod phrases;
