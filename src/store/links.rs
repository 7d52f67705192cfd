//! One-time page links, stored hashed.
