//! Photos in, suggested tags out.

mod encoder;
pub mod thesis;
pub mod words;
mod workers;

pub use encoder::PhotoEncoder;
pub use workers::map_in_order;
