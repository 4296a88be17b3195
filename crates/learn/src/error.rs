//! What can go wrong, and what to do about it.

/// Why something could not be fitted or applied.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the setting `{name}` must be {allowed}")]
    Setting { name: &'static str, allowed: &'static str },
}
