//! What transformers are built from, on `rten`'s kernels.

mod attention;
mod linear;
mod tokenizer;
mod weights;

pub use attention::Memory;
pub use linear::{
    BLOCK_ROWS, FITS, FLOATS, Linear, Norm, Packed, Shape, Streamed, add, gelu, silu, softmax,
    vectorised,
};
pub use tokenizer::{Token, Tokenizer};
pub use weights::Weights;
