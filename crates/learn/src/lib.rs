//! Arrays in, arrays out: the statistics and classifiers behind the tagging methods.

mod error;

pub use error::Error;
