//! The classifier of Ramani, Batra and Assudani (2009): PCA, a mixture, Fisher vectors, and an SVM for each tag.

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::fisher::fisher_length;
use crate::stored::checked_on_load;
use crate::{
    Error, FisherSettings, Gmm, GmmSettings, Labels, Pca, PcaSettings, Platt, SvmSettings, Svms, fisher_vectors,
};

/// One photo in this many is held out to fit the confidence.
const FOLDS: usize = 5;

/// How a [`FisherSvm`] is fitted. The defaults are the paper's, where it gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each field is the settings of one step")]
pub struct FisherSvmSettings {
    pub pca: PcaSettings,
    pub mixture: GmmSettings,
    pub fisher: FisherSettings,
    pub svm: SvmSettings,
}

/// Scores tags from a photo's features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct FisherSvm {
    pca: Pca,
    mixture: Gmm,
    fisher: FisherSettings,
    svms: Svms,
    confidence: Platt,
}
checked_on_load!(FisherSvm, "classifier");

impl FisherSvm {
    /// Fits to one row a photo.
    pub fn fit(features: ArrayView2<f32>, labels: &Labels, settings: &FisherSvmSettings) -> Result<Self, Error> {
        labels.check_photos(features.nrows())?;
        settings.fisher.check()?;
        let pca = Pca::fit(features, &settings.pca)?;
        settings.svm.check(labels)?;
        let projected = pca.project(features)?;
        let mixture = Gmm::fit(projected.view(), &settings.mixture)?;
        let vectors =
            |photos: &[usize]| fisher_vectors(&mixture, projected.select(Axis(0), photos).view(), &settings.fisher);

        // SVMs are too sure of their own photos, so the confidence comes from ones that have not seen them all.
        let (held_out, rest) = labels.split(0, FOLDS, settings.svm.seed);
        let lenient = SvmSettings { least_examples: 0, ..settings.svm };
        let trial = Svms::fit(vectors(&rest)?.view(), &labels.select(&rest), &lenient)?;
        let scores = trial.scores(vectors(&held_out)?.view())?;
        let confidence = Platt::fit(&labels.select(&held_out).judge(scores.view())?)?;

        let svms =
            Svms::fit(fisher_vectors(&mixture, projected.view(), &settings.fisher)?.view(), labels, &settings.svm)?;
        Ok(Self { pca, mixture, fisher: settings.fisher, svms, confidence })
    }

    /// Each photo's soft score for each tag.
    pub fn scores(&self, features: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        let vectors = fisher_vectors(&self.mixture, self.pca.project(features)?.view(), &self.fisher)?;
        self.svms.scores(vectors.view())
    }

    /// The curve from a score to a probability.
    pub fn confidence(&self) -> &Platt {
        &self.confidence
    }

    /// How many tags it scores.
    pub fn tag_count(&self) -> usize {
        self.svms.biases().len()
    }

    /// The part of the features' variance that the PCA keeps.
    pub fn variance_kept(&self) -> f32 {
        self.pca.variance_shares().sum()
    }

    fn is_sound(&self) -> bool {
        self.pca.variance_shares().len() == self.mixture.means().ncols()
            && self.fisher.check().is_ok()
            && fisher_length(&self.mixture) == self.svms.weights().nrows()
    }
}
