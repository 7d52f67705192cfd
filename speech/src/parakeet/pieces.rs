//! Parakeet's vocabulary: pieces of words in 25 languages.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::LoadError;
use crate::transformer::Token;

pub const COUNT: usize = 8_193;
/// Writes nothing, and moves on.
pub const BLANK: Token = 8_192;

pub struct Pieces {
    /// Empty for a token that is not text.
    texts: Vec<String>,
    tokens: BTreeMap<String, Token>,
}

#[derive(Deserialize)]
struct File {
    model: Vocabulary,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: BTreeMap<String, usize>,
}

impl Pieces {
    /// Loads a `tokenizer.json`.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let json = std::fs::read(path).map_err(|error| LoadError::new(path, error))?;
        let File { model } =
            serde_json::from_slice(&json).map_err(|error| LoadError::new(path, error))?;
        let mut texts = vec![String::new(); COUNT];
        for (piece, token) in model.vocab {
            let text = texts.get_mut(token);
            let text = text.ok_or_else(|| LoadError::new(path, "it is another model's"))?;
            if !piece.starts_with('<') {
                *text = piece.replace('▁', " ");
            }
        }
        let tokens = texts.iter().cloned().zip(0..).collect();
        Ok(Self { texts, tokens })
    }

    /// By byte-pair encoding, in which a lower token is an earlier merge. Unknown signs are dropped.
    pub fn encode(&self, word: &str) -> Vec<Token> {
        let mut pieces: Vec<String> = format!(" {word}").chars().map(String::from).collect();
        let first_merge = |pieces: &[String]| {
            let merged = pieces.windows(2).map(|pair| self.tokens.get(&pair.concat()));
            merged.zip(0..).filter_map(|(token, at)| Some((*token?, at))).min()
        };
        while let Some((_, at)) = first_merge(&pieces) {
            let second = pieces.remove(at + 1);
            pieces[at] += &second;
        }
        pieces.iter().filter_map(|piece| self.tokens.get(piece).copied()).collect()
    }

    /// It begins with a space if it begins a word.
    pub fn text(&self, token: Token) -> &str {
        &self.texts[token as usize]
    }

    /// The tokens that may not be written: with `is_english`, those of other alphabets too.
    pub fn barred(&self, is_english: bool) -> Vec<Token> {
        let is_foreign = |c: char| !c.is_ascii() && !"£€".contains(c);
        let is_barred = |text: &str| text.is_empty() || (is_english && text.contains(is_foreign));
        (0..BLANK).filter(|&token| is_barred(self.text(token))).collect()
    }
}
