//! What transformers are built from, on `rten`'s kernels.

mod attention;
mod linear;
mod tokenizer;
mod weights;

pub use attention::Memory;
pub use linear::{BLOCK_ROWS, Linear, Norm, Packed, Shape, Streamed, add, gelu, softmax};
pub use tokenizer::{Token, Tokenizer};
pub use weights::Weights;
