//! `ghost replay`, given files as people have them.

mod recordings;
mod transcripts;
