//! Photo files in, upright pixels and metadata out.

pub mod container;
mod decode;
mod error;
mod format;
mod id;
mod keyword;
pub mod metadata;
mod pixels;
mod stamp;
mod walk;

pub use error::Error;
pub use format::{Format, has_photo_extension};
pub use id::{ParseIdError, PhotoId};
pub use keyword::Keyword;
pub use pixels::{Decoding, Framing, Need, Pixels};
pub use stamp::{Stamp, Stamper, device_of};
pub use walk::{Found, walk, walk_without};
