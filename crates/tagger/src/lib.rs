//! Photos in, suggested tags out.

mod encoder;
mod workers;

pub use encoder::PhotoEncoder;
pub use workers::map_in_order;
