//! The site's model: its base, and the feedback that it has been taught.

use std::sync::{Arc, PoisonError};

use tagwright_tagger::{Candidates, Example, Model, Recommender, Settings, Teaching};

use super::Site;
use crate::Error;

pub struct Taught {
    recommender: Arc<Recommender>,
    /// How far it has followed the ledger.
    revision: i64,
    erasures: i64,
    /// How many photos it was fitted on, and how many it has been updated with since.
    fitted: usize,
    added: usize,
}

impl Taught {
    pub fn nothing(recommender: Arc<Recommender>, erasures: i64) -> Self {
        Self { recommender, revision: 0, erasures, fitted: 0, added: 0 }
    }
}

impl Site {
    /// Its recommender, with the feedback that has been learned so far.
    pub fn recommender(&self) -> Arc<Recommender> {
        self.taught().recommender.clone()
    }

    /// Whether the model still holds something of a deleted user.
    pub fn is_forgetting(&self) -> bool {
        self.taught().erasures != self.ledger().erasures
    }

    /// Brings the model up to date with the catalogue, while the old one goes on answering. Call it from one thread.
    ///
    /// New tags need the text tower, which is downloaded on first use.
    pub fn learn(&self) -> Result<(), Error> {
        self.catch_up()?;
        let (old, ledger) = (self.taught(), self.ledger());
        let (revision, erasures) = (ledger.revision, ledger.erasures);
        if (revision, erasures) == (old.revision, old.erasures) {
            return Ok(());
        }
        // An update keeps the ranker, so all is fitted again whenever the feedback has doubled.
        let is_update = erasures == old.erasures && old.added + 1 < old.fitted;
        let examples = ledger.examples_since(if is_update { old.revision } else { 0 });
        drop(ledger);

        let (base, fitted, added) = match is_update {
            true => (old.recommender.model(), old.fitted, old.added + examples.len()),
            false => (self.base.model.as_ref(), examples.len(), 0),
        };
        let (new, outcome) = match self.teach(base, examples) {
            Ok(Some(recommender)) => {
                (Taught { recommender: recommender.into(), revision, erasures, fitted, added }, Ok(()))
            }
            Ok(None) => (Taught { revision, ..Taught::nothing(self.untaught.clone(), erasures) }, Ok(())),
            Err(error) if erasures == old.erasures => return Err(error),
            // A deleted user must go even so.
            Err(error) => (Taught::nothing(self.untaught.clone(), erasures), Err(error)),
        };
        *self.taught.write().unwrap_or_else(PoisonError::into_inner) = new.into();
        outcome
    }

    /// `None` if there is nothing to learn, or the method cannot.
    fn teach(&self, base: Option<&Model>, examples: Vec<Example>) -> Result<Option<Recommender>, Error> {
        let (vocabulary, fill) = (self.base.vocabulary.clone(), self.has_built_in_tags());
        let can_learn = match base {
            Some(model) => matches!(model.settings(), Settings::Learned(_)) && !examples.is_empty(),
            None => examples.iter().any(|example| !example.keywords.is_empty()),
        };
        if !can_learn {
            return Ok(None);
        }
        let evidence = |example: &Example| {
            let found = self.evidence(example.circumstances.user.as_deref().unwrap_or_default(), example.id);
            let found = found.map_err(|error| tagwright_tagger::Error::Stored(error.into()))?;
            found.map(|(evidence, _)| evidence).ok_or(tagwright_tagger::Error::ForeignEvidence)
        };
        let teaching = Teaching { examples: &examples, evidence: &evidence, is_site: true };
        let model = Some(Model::taught(base, &teaching, self.library.workbench()?)?);
        Ok(Some(Recommender::growing(&self.library.store, Candidates { model, vocabulary, fill })?))
    }

    fn taught(&self) -> Arc<Taught> {
        self.taught.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
