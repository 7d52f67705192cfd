//! GPT-2's byte-pair encoding, which Whisper and RoBERTa both use.

use std::collections::BTreeMap;
use std::path::Path;

use rten_text::models::{Bpe, BpeOptions, Model, merge_pairs_from_lines};
use rten_text::pre_tokenizers::{PreTokenizer, Split};
use serde::Deserialize;

use crate::LoadError;

pub type Token = u32;

/// Holds the parts of `rten-text`'s tokenizer, since the whole cannot be shared between threads.
pub struct Tokenizer {
    words: Split,
    pairs: Bpe,
}

#[derive(Deserialize)]
struct File {
    added_tokens: Vec<AddedToken>,
    model: Pairs,
}

#[derive(Deserialize)]
struct AddedToken {
    id: Token,
    content: String,
}

#[derive(Deserialize)]
struct Pairs {
    vocab: BTreeMap<String, Token>,
    merges: Vec<String>,
}

impl Tokenizer {
    /// Loads a `tokenizer.json`.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let json = std::fs::read(path).map_err(|error| LoadError::new(path, error))?;
        let File { added_tokens, model } =
            serde_json::from_slice(&json).map_err(|error| LoadError::new(path, error))?;
        let pairs = Bpe::new(BpeOptions {
            merges: &merge_pairs_from_lines(&model.merges),
            vocab: Some(model.vocab.into_iter().collect()),
            added_tokens: added_tokens.into_iter().map(|token| (token.id, token.content)).collect(),
            ..Default::default()
        });
        let pairs = pairs.map_err(|error| LoadError::new(path, error))?;
        Ok(Self { words: Split::gpt2(), pairs })
    }

    /// Text stays text: `</s>` is spelled out, and does not become the token of that name.
    pub fn encode(&self, text: &str) -> Vec<Token> {
        let words = self.words.pre_tokenize(text).unwrap_or_default().into_iter();
        words.flat_map(|word| self.pairs.encode(word)).flatten().collect()
    }

    /// `None` if the tokens end within a character.
    pub fn decode(&self, tokens: &[Token]) -> Option<String> {
        self.pairs.decode(tokens).ok()
    }

    /// The token as the vocabulary writes it.
    pub fn piece(&self, token: Token) -> Option<String> {
        self.pairs.get_token_str(token)
    }
}
