//! The examples that a model is taught, and the way to their evidence.

use std::collections::HashMap;

use crate::features::{Features, Sight};
use crate::{Error, Evidence, Example, Workbench};

/// Examples whose photos are encoded already.
pub struct Teaching<'a> {
    /// One with no tag, kept or rejected, makes a model forget its photo.
    pub examples: &'a [Example],
    /// Fetches an example's evidence, so that no more than a few are in memory.
    pub evidence: &'a (dyn Fn(&Example) -> Result<Evidence, Error> + Sync),
    /// Whether a tag stays its users' own until five have used it, however few users there are.
    pub is_site: bool,
}

/// Encodes the photos that have tags, and hands them to `learn`.
pub fn with_evidence<T>(
    examples: &[Example],
    bench: Workbench,
    learn: impl FnOnce(&Teaching) -> Result<T, Error>,
) -> Result<T, Error> {
    if !examples.iter().any(Example::is_judged) {
        return Err(Error::NoTagToLearn("is left to learn".into()));
    }
    let seen = Sight::Siglip.see(examples.iter().filter(|example| example.is_judged()), bench)?;
    let examples = Vec::from_iter(seen.iter().map(|&(example, _)| example.clone()));
    let features: HashMap<_, _> = seen.into_iter().map(|(example, features)| (example.id, features)).collect();
    let evidence = |example: &Example| match &features[&example.id] {
        Features::Evidence(evidence) => Ok((**evidence).clone()),
        _ => Err(Error::ForeignEvidence),
    };
    learn(&Teaching { examples: &examples, evidence: &evidence, is_site: false })
}
