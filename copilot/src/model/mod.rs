//! The language-model tier: what a model is told, and what it may say back.

mod prompt;
mod vetting;

pub use prompt::ModelPrompt;
pub use vetting::Rejection;
