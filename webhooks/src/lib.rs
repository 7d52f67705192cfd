//! Twilio request signatures, callbacks and media-stream messages.
