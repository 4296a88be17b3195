//! `tagwright suggest`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use tagwright_library::{Filter, Library};
use tagwright_tagger::{Candidates, Model, Recommender, Request, Suggestion, Vocabulary, map_in_order};

use crate::Outcome;
use crate::catalog::{CatalogOption, FilterOptions};
use crate::options::{BatchOptions, BlockOption};
use crate::output::{Subject, print};
use crate::progress::{self, counting, say};
use crate::tag_list::{ListOptions, Tags};

#[derive(Args)]
pub struct Suggest {
    /// Photos in the catalogue, or folders of them [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Tags that the photos have already, which are not suggested again; \, is a comma within a tag
    #[arg(long, value_name = "TAG,TAG")]
    given: Vec<String>,

    #[command(flatten)]
    list: ListOptions,

    #[command(flatten)]
    choice: ChoiceOptions,

    #[command(flatten)]
    catalog: CatalogOption,

    #[command(flatten)]
    options: BatchOptions,

    #[command(flatten)]
    filter: FilterOptions,
}

/// Where a library's suggestions come from.
#[derive(Args)]
pub struct ChoiceOptions {
    /// Suggest only these tags: one a line with | between levels, or a Lightroom keyword export
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<PathBuf>,

    /// Suggest with this `learned` model, and not with what the library has learned
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// Add built-in tags to your own [default: only if few photos have come with keywords]
    #[arg(long)]
    fill: bool,

    /// Add no built-in tags to your own
    #[arg(long, conflicts_with = "fill")]
    no_fill: bool,

    #[command(flatten)]
    block: BlockOption,
}

impl ChoiceOptions {
    fn recommender(&self, library: &Library) -> anyhow::Result<Arc<Recommender>> {
        if self.vocabulary.is_none() && self.model.is_none() && !self.fill && !self.no_fill {
            return Ok(library.recommender()?);
        }
        let vocabulary = self.vocabulary.as_deref().map(Vocabulary::read).transpose()?;
        let model = match &self.model {
            Some(path) => Some(Model::load(path)?),
            None => library.model()?,
        };
        Ok(Recommender::load(&progress::store()?, Candidates { model, vocabulary, fill: self.fill })?.into())
    }

    /// Hands the suggestions for each photo to `each`, in the order of their paths.
    pub fn for_each_photo(
        &self,
        library: &Library,
        filter: &Filter,
        request: Request,
        options: &BatchOptions,
        mut each: impl FnMut(i64, &Path, Vec<Suggestion>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let (request, photos) = (Request { blocked: self.block.tags()?, ..request }, library.photos(filter)?);
        if photos.is_empty() {
            // A file that was named may have failed, which is then the answer.
            filter.paths.iter().filter(|path| path.is_file()).try_for_each(|path| library.photo_at(path).map(drop))?;
            say("No photo in the catalogue matches");
            return Ok(());
        }
        let (recommender, bar) = (options.with_threads(|| self.recommender(library))??, counting("photos"));
        bar.set_length(photos.len() as u64);
        let suggest = |(photo, _): &(i64, _)| library.suggest(&recommender, *photo, &request);
        map_in_order(options.threads(), photos.iter(), suggest, |lists| {
            let mut all = bar.wrap_iter(photos.iter().zip(lists));
            all.try_for_each(|((photo, path), list)| bar.suspend(|| each(*photo, path, list?)))
        })?
    }
}

impl Suggest {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let ((library, _), format) = (self.catalog.open()?, self.options.format);
        let filter = self.filter.filter(&library, &self.paths)?;
        print(&format.header::<Tags>("path")?)?;
        self.choice.for_each_photo(
            &library,
            &filter,
            self.list.request(&self.given)?,
            &self.options,
            |_, path, tags| print(&format.render(&Subject::file(path), Ok(&Tags { tags }))?),
        )?;
        Ok(Outcome::AllDone)
    }
}
