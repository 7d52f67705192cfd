//! A strict Twilio stand-in for demos, tests and benchmarks.
