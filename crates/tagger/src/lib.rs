//! Photos in, suggested tags out.
//!
//! ```no_run
//! use tagwright_tagger::{Request, Tagger};
//!
//! let tagger = Tagger::built_in()?; // downloads the weights on first use
//! for suggestion in tagger.tag("cat.jpg".as_ref(), &Request::default())? {
//!     println!("{} {:.2}", suggestion.keyword.name(), suggestion.confidence);
//! }
//! # Ok::<(), tagwright_tagger::Error>(())
//! ```
//!
//! To tag in somebody's own words, train a [`Model`] on a [`Source`] of their photos:
//!
//! ```no_run
//! use tagwright_tagger::{Candidates, Model, Settings, Source, Speed, Store, Tagger, Workbench};
//!
//! let (store, speed) = (Store::from_env()?, Speed::Balanced);
//! let bench = Workbench { store: &store, speed, listener: &|progress| eprintln!("{progress:?}") };
//! let examples = Source::Folder("Pictures".into()).read(bench)?;
//! let (model, _report) = Model::train(&examples, &Settings::Learned(Default::default()).into(), bench)?;
//! model.save("my.model".as_ref())?;
//! let tagger = Tagger::load(&store, speed, Candidates { model: Some(model), ..Default::default() })?;
//! # Ok::<(), tagwright_tagger::Error>(())
//! ```

mod atomic;
mod encoder;
mod error;
mod evaluation;
mod evidence;
mod features;
mod lexicon;
mod model;
mod naming;
mod probe;
mod recommender;
mod related;
pub mod report;
mod reproduce;
mod selection;
mod source;
mod suggestion;
pub mod table;
mod tagger;
mod text;
pub mod thesis;
mod vocabulary;
pub mod words;
mod workbench;
mod workers;
pub mod zero_shot;

pub use encoder::PhotoEncoder;
pub use error::Error;
pub use evaluation::{Entrant, Evaluation, Protocol, Scores, TagScores};
pub use evidence::Evidence;
pub use features::Features;
pub use model::{
    Average, GistFisherSettings, InceptionWord2vecSettings, LearnedSettings, Model, ModelError, PUBLIC_FROM, Quadrants,
    Settings, SignalChoice, TagSelection, Teaching, Training, stretch_bytes,
};
pub use naming::{covering, naming};
pub use probe::{Estimate, Probe};
pub use recommender::{Candidates, Recommender};
pub use related::related_in_meaning;
pub use reproduce::{Experiment, Reproduction};
pub use selection::Ranking;
pub use source::{Circumstances, Example, Excess, LabelSet, Mirflickr, Row, Source, SourceError, Split, TagCounts};
pub use suggestion::{Request, Suggestion, split_tags};
pub use tagger::{Tagger, Upload};
pub use tagwright_photo::{Keyword, Pixels};
pub use tagwright_vision::{Speed, Store};
pub use vocabulary::{Tag, Vocabulary, VocabularyError};
pub use workbench::{Progress, Workbench};
pub use workers::map_in_order;
