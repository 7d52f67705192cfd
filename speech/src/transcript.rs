//! What a recogniser heard.

/// What an utterance said.
#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    pub text: String,
    /// In the whole text, from 0 to 1. Each recogniser has its own scale.
    pub confidence: f32,
    /// The words that may have been misheard, as `text` has them between spaces.
    pub doubtful: Vec<String>,
    /// A code such as `es`, only when Whisper finds the speech clearly not English. The text is
    /// then in that language.
    pub language: Option<String>,
}
