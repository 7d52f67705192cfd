//! Typed TwiML documents in which an illegal nesting does not compile.
