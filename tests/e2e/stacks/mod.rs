//! Every voice stack, against strict fakes.
