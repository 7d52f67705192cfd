//! `ghost replay`.
