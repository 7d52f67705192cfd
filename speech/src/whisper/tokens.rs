//! Whisper's vocabulary.

use std::ops::Range;
use std::path::Path;

use crate::LoadError;
pub use crate::transformer::Token;
use crate::transformer::Tokenizer;

pub const COUNT: usize = 51_865;
/// Ends the text. Every token before it is text, and none after it.
pub const END: Token = 50_257;
pub const START: Token = 50_258;
pub const ENGLISH: Token = 50_259;
pub const LANGUAGES: Range<Token> = ENGLISH..50_358;
pub const TRANSCRIBE: Token = 50_359;

pub const NO_SPEECH: Token = 50_362;
pub const NO_TIMESTAMPS: Token = 50_363;

/// More names than a goal holds, and more letters than a name.
const MAX_NAMES: usize = 64;
const MAX_NAME_BYTES: usize = 40;

pub struct Tokens {
    tokenizer: Tokenizer,
    /// Tokens of subtitle markup, such as `[MUSIC]`, `>>` and note signs, which nobody says.
    pub unspoken: Vec<Token>,
}

impl Tokens {
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let tokenizer = Tokenizer::load(path)?;
        let is_markup = |piece: String| {
            // Pieces are bytes written as characters: Ġ is a space, and âĻ begins a note sign.
            let opens_quote = piece == "Ġ'";
            let piece = piece.trim_start_matches('Ġ');
            piece.contains(|c| "\"()*<=>[\\]^_`{|}~".contains(c))
                || piece.starts_with("âĻ")
                || piece.starts_with("--")
                || opens_quote
        };
        let unspoken =
            (0..END).filter(|&token| tokenizer.piece(token).is_some_and(is_markup)).collect();
        Ok(Self { tokenizer, unspoken })
    }

    pub fn encode(&self, text: &str) -> Vec<Token> {
        let mut tokens = self.tokenizer.encode(text);
        tokens.retain(|&token| token < END);
        tokens
    }

    /// The tokens of each word in `vocabulary` that is too rare to have a token of its own.
    pub fn names(&self, vocabulary: &[String]) -> Vec<Vec<Token>> {
        (vocabulary.iter().flat_map(|entry| entry.split_whitespace()))
            .filter(|word| word.len() <= MAX_NAME_BYTES && !word.contains(char::is_numeric))
            .map(|word| word.trim_matches(|c: char| !c.is_alphabetic()))
            .take(MAX_NAMES)
            .map(|word| self.encode(&format!(" {word}")))
            .filter(|tokens| tokens.len() > 1)
            .collect()
    }

    /// Tokens are bytes, so a text that was cut short can end within a character, which is dropped.
    pub fn decode(&self, tokens: &[Token]) -> String {
        let ends = (0..=tokens.len()).rev();
        ends.filter_map(|end| self.tokenizer.decode(&tokens[..end])).next().unwrap_or_default()
    }

    /// `es` for the token `<|es|>`.
    pub fn language_code(&self, token: Token) -> String {
        self.decode(&[token]).trim_matches(['<', '|', '>']).to_owned()
    }
}
