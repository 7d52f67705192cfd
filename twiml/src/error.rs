use crate::stream::PARAMETER_LIMIT;
use crate::verbs::MAX_DIGITS;

/// A value that Twilio would refuse. The message never repeats it, as it may be a PIN or a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Not [`Digits`](crate::Digits).
    #[error("Give 1 to {MAX_DIGITS} keys from 0-9, * and #, with w for a half-second pause.")]
    Digits,
    /// Not a [`Key`](crate::Key).
    #[error("That is not a phone key. Use one of 0-9, * and #.")]
    Key,
    /// A stream URL that is not an absolute `wss` URL.
    #[error("Twilio sends audio only to a wss:// URL. Use a public address that has HTTPS.")]
    StreamScheme,
    /// A stream URL with a query or a fragment.
    #[error("Twilio drops a stream URL's query and fragment. Pass values as parameters instead.")]
    StreamQuery,
    /// A stream parameter that is too long.
    #[error("A stream parameter's name and value must total under {PARAMETER_LIMIT} characters.")]
    ParameterTooLong,
}
