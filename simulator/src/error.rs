use std::fmt;

/// The result of driving the simulator.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the simulator could not do what was asked.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The simulator could not start, or was given something it cannot use.
    #[error("{0}")]
    Setup(String),
    /// Something awaited did not happen.
    #[error("gave up waiting for {expected}\n{instead}")]
    NeverHappened {
        /// What was awaited.
        expected: String,
        /// What happened instead, a line for each thing.
        instead: String,
    },
    /// The application did things that it should not have.
    #[error("Twilio would object:\n  {}", .0.join("\n  "))]
    Violations(Vec<String>),
}

// A failing test prints this form, and the lines of the explanation must stay readable.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
