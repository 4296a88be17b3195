//! Pinned weights: where they are, how they arrive, and how they are read.

mod download;
mod large;
mod model;
mod store;
mod tensors;
#[cfg(test)]
mod tests;

pub(crate) use large::Large;
pub use model::Model;
pub(crate) use model::Part;
pub use store::{Event, Status, Store};
pub(crate) use tensors::Tensors;
