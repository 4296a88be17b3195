//! Photo files in, upright pixels and metadata out.

mod decode;
mod error;
mod format;
mod pixels;
mod walk;

pub use error::Error;
pub use format::Format;
pub use pixels::{Decoding, Need, Pixels};
pub use walk::{Found, walk};
