//! `tagwright tag`

use std::path::PathBuf;

use clap::Args;
use tagwright_tagger::{Candidates, Model, Request, Tagger, Vocabulary};

use crate::batch::for_each_photo;
use crate::options::{BatchOptions, BlockOption, SpeedOption};
use crate::tag_list::{ListOptions, Tags, warn_of_unknown};
use crate::{Outcome, progress};

#[derive(Args)]
pub struct Tag {
    /// Photos, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Suggest only these tags: one a line with | between levels, or a Lightroom keyword export
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<PathBuf>,

    /// Suggest with this trained model, from the tags that it knows
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// Tags that the photos have already, which are not suggested again; \, is a comma within a tag
    #[arg(long, value_name = "TAG,TAG")]
    given: Vec<String>,

    /// Add built-in tags to the model's or the vocabulary's, except those that say the same as one of them
    #[arg(long)]
    fill: bool,

    /// Tag for this user of a model that several have trained
    #[arg(long, value_name = "NAME", requires = "model")]
    user: Option<String>,

    #[command(flatten)]
    block: BlockOption,

    #[command(flatten)]
    list: ListOptions,

    #[command(flatten)]
    speed: SpeedOption,

    #[command(flatten)]
    options: BatchOptions,
}

impl Tag {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let vocabulary = self.vocabulary.as_deref().map(Vocabulary::read).transpose()?;
        let mut request = Request { blocked: self.block.tags()?, ..self.list.request(&self.given)? };
        request.circumstances.user = self.user;
        let (store, model) = (progress::store()?, self.model.as_deref().map(Model::load).transpose()?);
        let candidates = Candidates { model, vocabulary, fill: self.fill };
        let tagger = self.options.with_threads(|| Tagger::load(&store, self.speed.speed, candidates))??;
        warn_of_unknown(tagger.recommender().unscored());
        for_each_photo(&self.paths, &self.options, |path| tagger.tag(path, &request).map(|tags| Tags { tags }))
    }
}
