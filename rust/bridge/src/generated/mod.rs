//! Written by `cargo xtask codegen`.

/// Identifies the model that both halves of Ferrule were generated from.
pub const MODEL_HASH: i64 = 0;
