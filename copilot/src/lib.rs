//! The call state machine, hints and summary of Ghost Call, without I/O.
