//! The transformer that both towers are made of, in f32 or int8.
//!
//! Tokens lie across the lanes of a vector, so normalising, rotating, quantising and softmax are
//! all plain lane-wise arithmetic, and nothing is ever transposed. Every weight matrix is cut
//! into 768 × 768 squares, so one product serves them all.

pub mod attention;
pub mod int8;
pub mod layer;
pub mod linear;
pub mod tokens;
