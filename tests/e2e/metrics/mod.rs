//! Stage timings and `/metrics`.
