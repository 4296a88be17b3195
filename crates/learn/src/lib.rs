//! Arrays in, arrays out: the statistics and classifiers behind the tagging methods.
//!
//! Matrices have one row a photo, and tags are numbers. Each `fit` takes data and settings and returns a finished
//! model. Word vectors aside, it is the same on any number of threads, is stored with serde and is checked on loading.

mod byte_rows;
mod classifiers;
mod cooccurrence;
mod duplicates;
mod eigen;
mod error;
mod fisher;
mod fisher_svm;
mod gmm;
mod information;
mod kmeans;
mod labels;
mod logistic;
mod matrix;
pub mod metrics;
mod pca;
mod platt;
mod rises;
mod root;
mod simd;
mod stored;
mod svm;
mod word2vec;

pub use byte_rows::{ByteRow, weighted_sums};
pub use classifiers::{Lesson, fit_classifiers};
pub use cooccurrence::{Cooccurrence, CooccurrenceSettings, Expansion, ExpansionSettings, Measure, Promotion, Rule};
pub use duplicates::near_duplicates;
pub use error::Error;
pub use fisher::{FisherSettings, fisher_vectors};
pub use fisher_svm::{FisherSvm, FisherSvmSettings};
pub use gmm::{Gmm, GmmSettings};
pub use information::mutual_information;
pub use kmeans::{Clusters, KMeansSettings};
pub use labels::Labels;
pub use logistic::{Logistic, log_odds, probability};
pub use matrix::{dots, product};
pub use ndarray;
pub use pca::{Pca, PcaSettings};
pub use platt::{LogPlatt, Platt};
pub use rises::{Tally, rises};
pub use root::covariance_root;
pub use simd::vectorized;
pub use svm::{SvmSettings, Svms};
pub use word2vec::{Corpus, Neighbour, SkipGram, WordVectors};
