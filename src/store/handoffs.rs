//! Which calls have been handed to Hermes.
