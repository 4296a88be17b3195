//! `tagwright accept`, `tagwright reject` and `tagwright clear`

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::Args;
use serde::Serialize;
use tagwright_library::{Attention, Decided, Decision, Effect, Filter, Library, Query, Sought, Verdict};
use tagwright_photo::{Keyword, has_photo_extension};
use tagwright_tagger::report::some_of;
use tagwright_tagger::{Probe, Request, covering, split_tags};

use super::suggest::ChoiceOptions;
use crate::Outcome;
use crate::catalog::{CatalogOption, FilterOptions, print_summary, warn_of_unknown};
use crate::options::{BatchOptions, probability};
use crate::output::{Record, Subject, cell, print, printable};
use crate::progress::{counted, say};

#[derive(Args)]
#[command(after_help = "Examples, which hold for both commands:
  tagwright accept IMG_0042.jpg beach 'Pets|Bella'
  tagwright accept --folder ~/Pictures/2024 Holiday
  tagwright accept --search 'red kite' --date 2024 'Birds|Red Kite'
  tagwright accept --min-confidence 0.9 ~/Pictures/2024")]
pub struct Decide {
    /// Photos and then their tags, with | between the levels. With --search, --like or a filter: only tags. With only --min-confidence: photos or folders
    #[arg(value_name = "PHOTO TAG", allow_negative_numbers = true)]
    arguments: Vec<OsString>,

    /// Decide the tags for all that this search finds
    #[arg(long, value_name = "QUERY")]
    search: Option<String>,

    /// Decide the tags for the photos that look like this one
    #[arg(long, value_name = "PHOTO", conflicts_with = "search")]
    like: Option<PathBuf>,

    /// Decide every suggestion with this confidence or more; with a search, its least score
    #[arg(long, visible_alias = "above", value_name = "P", value_parser = probability)]
    min_confidence: Option<f32>,

    /// The most results of the search, or the most suggestions for each photo
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Of the suggestions, only these tags and those beneath them
    #[arg(long, value_name = "TAG,TAG", requires = "min_confidence", conflicts_with_all = ["search", "like"])]
    only: Vec<String>,

    #[command(flatten)]
    choice: ChoiceOptions,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
#[command(after_help = "Examples:
  tagwright clear IMG_0042.jpg beach
  tagwright clear --unseen --folder ~/Pictures/2024
  tagwright clear --unseen 'Birds|Red Kite'")]
pub struct Clear {
    /// Photos and then their tags. With --unseen: only tags, each with those beneath it [default: all]
    #[arg(value_name = "PHOTO TAG", allow_negative_numbers = true)]
    arguments: Vec<OsString>,

    /// Take back the tags that were accepted in bulk, and no other decision
    #[arg(long)]
    unseen: bool,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Common {
    /// List each photo's tags that would be decided, and change nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    catalog: CatalogOption,

    #[command(flatten)]
    options: BatchOptions,

    #[command(flatten)]
    filter: FilterOptions,
}

#[derive(Default, Serialize)]
struct Summary {
    decisions: usize,
    photos: usize,
    /// Left as a person had decided.
    overruled: usize,
    place_names: usize,
}

/// What a dry run would decide for one photo.
#[derive(Serialize)]
struct Preview<'a> {
    tags: Vec<&'a str>,
}

impl Record for Preview<'_> {
    const COLUMNS: &'static [&'static str] = &["tag"];

    fn rows(&self) -> Vec<Vec<String>> {
        self.tags.iter().map(|tag| vec![cell(tag)]).collect()
    }

    fn lines(&self) -> Vec<String> {
        self.tags.iter().map(|tag| printable(tag)).collect()
    }
}

/// Photos' numbers, each with a tag.
type Pairs = Vec<(i64, String)>;

impl Decide {
    pub fn run(self, verdict: Verdict) -> anyhow::Result<Outcome> {
        let (library, _) = self.common.catalog.open()?;
        let sought = self.search.clone().map(Sought::Words).or(self.like.clone().map(Sought::LikeFile));
        if sought.is_none() && self.min_confidence.is_some() {
            return self.common.decide(&library, self.of_suggestions(&library)?, Some(verdict), Attention::Unseen);
        }
        let filter = self.common.filter.filter(&library, &[])?;
        let is_bulk = sought.is_some() || filter != Filter::default();
        let (photos, tags) = if is_bulk {
            let tags = texts(&library, &self.arguments)?;
            (self.found(&library, sought.unwrap_or_default(), filter)?, tags)
        } else {
            photos_and_tags(&library, &self.arguments, "a filter such as --folder, --search or --min-confidence")?
        };
        if verdict == Verdict::Reject {
            warn_of_typos(&library, &tags)?;
        }
        let attention = if is_bulk { Attention::Unseen } else { Attention::Seen };
        self.common.decide(&library, pairs(&photos, &tags), Some(verdict), attention)
    }

    fn found(&self, library: &Library, sought: Sought, filter: Filter) -> anyhow::Result<Vec<i64>> {
        let top = self.top.or(self.like.as_ref().map(|_| super::search::MOST_ALIKE));
        let query = Query { sought, filter, min_confidence: self.min_confidence, skip: 0, top };
        Ok(self.common.options.with_threads(|| library.search(&query))??.hits.iter().map(|hit| hit.id).collect())
    }

    fn of_suggestions(&self, library: &Library) -> anyhow::Result<Pairs> {
        ensure!(
            self.min_confidence != Some(0.0) || self.top.is_some(),
            "a confidence of 0 is every tag there is. Raise it, or give --top"
        );
        let paths = Vec::from_iter(self.arguments.iter().map(PathBuf::from));
        if let Some(word) = paths.iter().find(|path| is_word(path) && !is_there(library, path)) {
            bail!("there is no photo or folder {0}. If it is a tag, give it as --only {0}", word.display());
        }
        let filter = self.common.filter.filter(library, &paths)?;
        let only = Vec::from_iter(self.only.iter().flat_map(|list| split_tags(list)));
        let (is_named, mut pairs) = (covering(&only), Vec::new());
        let request = Request { min_confidence: self.min_confidence, top: self.top, ..Request::default() };
        self.choice.for_each_photo(library, &filter, request, &self.common.options, |photo, _, list| {
            let wanted = list.iter().filter(|found| only.is_empty() || is_named(&found.keyword));
            pairs.extend(wanted.map(|found| (photo, format!("|{}", found.keyword))));
            Ok(())
        })?;
        Ok(pairs)
    }
}

impl Clear {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (library, _) = self.common.catalog.open()?;
        let filter = self.common.filter.filter(&library, &[])?;
        if !self.unseen {
            ensure!(filter == Filter::default(), "filters need --unseen. For other decisions, name the photos");
            let (photos, tags) = photos_and_tags(&library, &self.arguments, "--unseen")?;
            return self.common.decide(&library, pairs(&photos, &tags), None, Attention::Seen);
        }
        let names = if self.arguments.is_empty() { Vec::new() } else { texts(&library, &self.arguments)? };
        let tags = Vec::from_iter(names.iter().filter_map(|typed| Some((typed, Keyword::parse(typed)?))));
        let is_named = |tag: &Keyword| {
            tags.iter().any(|(typed, name)| match typed.starts_with(Keyword::SEPARATOR) {
                true => format!("{}|", tag.identity()).starts_with(&format!("{}|", name.identity())),
                false => covering(std::slice::from_ref(name))(tag),
            })
        };
        let wanted = library.unseen(&filter)?.into_iter().filter(|(_, tag)| names.is_empty() || is_named(tag));
        let pairs = wanted.map(|(photo, tag)| (photo, format!("|{tag}"))).collect();
        self.common.decide(&library, pairs, None, Attention::Unseen)
    }
}

impl Common {
    fn decide(
        &self,
        library: &Library,
        pairs: Pairs,
        verdict: Option<Verdict>,
        attention: Attention,
    ) -> anyhow::Result<Outcome> {
        let decisions = Vec::from_iter(pairs.into_iter().map(|(photo, tag)| Decision { photo, tag, verdict }));
        let decide = if self.dry_run { Library::preview } else { Library::decide };
        let (decided, format) = (decide(library, &decisions, attention)?, self.options.format);
        let (summary, lines) = summarise(&decided, verdict, attention, self.dry_run);
        if !self.dry_run {
            print_summary(&summary, format, &lines)?;
            return Ok(Outcome::AllDone);
        }
        print(&format.header::<Preview>("path")?)?;
        for some in Vec::from_iter(decided.iter().filter(|one| is_made(one))).chunk_by(|a, b| a.photo == b.photo) {
            let preview = Preview { tags: some.iter().map(|one| one.tag.as_str()).collect() };
            print(&format.render(&Subject::file(&library.photo(some[0].photo)?.path), Ok(&preview))?)?;
        }
        lines.iter().for_each(say);
        Ok(Outcome::AllDone)
    }
}

fn pairs(photos: &[i64], tags: &[String]) -> Pairs {
    photos.iter().flat_map(|&photo| tags.iter().map(move |tag| (photo, tag.clone()))).collect()
}

/// `others` are the command's other ways to choose photos.
fn photos_and_tags(library: &Library, arguments: &[OsString], others: &str) -> anyhow::Result<(Vec<i64>, Vec<String>)> {
    let [_, rest @ ..] = arguments else { bail!("give photos and their tags, or {others}") };
    let (paths, tags) = arguments.split_at(1 + rest.iter().take_while(|one| is_path(library, one.as_ref())).count());
    let mut photos = Vec::new();
    for path in paths.iter().map(Path::new) {
        ensure!(!path.is_dir(), "{} is a folder. Give photos, or {others}", path.display());
        photos.push(library.photo_at(path)?);
    }
    // A RAW and its JPEG may both be named.
    photos.sort_unstable();
    photos.dedup();
    Ok((photos, texts(library, tags)?))
}

fn texts(library: &Library, tags: &[OsString]) -> anyhow::Result<Vec<String>> {
    ensure!(!tags.is_empty(), "give at least one tag");
    let text = |tag: &OsString| {
        let tag = tag.to_str().context("a tag is not Unicode")?;
        // A shell's `*.jpg` must not become keywords.
        ensure!(
            !is_path(library, tag.as_ref()),
            "{tag} is a file or a folder, not a tag. Give photos before their tags, or narrow a bulk decision with --folder"
        );
        Ok(tag.into())
    };
    tags.iter().map(text).collect()
}

/// A bare word may well be both a tag and a folder's name. A photo whose name was mistyped is no tag.
fn is_path(library: &Library, argument: &Path) -> bool {
    has_photo_extension(argument) || !is_word(argument) && is_there(library, argument)
}

fn is_word(argument: &Path) -> bool {
    !argument.to_string_lossy().contains(['.', '/', '\\'])
}

fn is_there(library: &Library, path: &Path) -> bool {
    path.exists() || library.locate(path).is_ok()
}

/// Such a rejection is kept all the same, as a vocabulary or a later keyword may bring the tag.
fn warn_of_typos(library: &Library, tags: &[String]) -> anyhow::Result<()> {
    for tag in tags.iter().filter_map(|tag| Keyword::parse(tag)).filter(|tag| Probe::built_in(tag).is_none()) {
        if !library.tags_meant_by(&tag)?.iter().any(covering(std::slice::from_ref(&tag))) {
            warn_of_unknown(&tag);
        }
    }
    Ok(())
}

/// To clear a tag that was undecided does nothing.
fn is_made(one: &Decided) -> bool {
    matches!(one.effect, Effect::Made | Effect::KeywordStays) && one.verdict.or(one.previous).is_some()
}

fn names(decided: &[&Decided]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    decided.iter().for_each(|one| *counts.entry(one.tag.as_str()).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    printable(&some_of(counts.iter().map(|(tag, _)| tag)))
}

fn summarise(
    decided: &[Decided],
    verdict: Option<Verdict>,
    attention: Attention,
    is_dry: bool,
) -> (Summary, Vec<String>) {
    let with = |effect| Vec::from_iter(decided.iter().filter(|one| one.effect == effect));
    let (places, staying) = (with(Effect::PlaceName), with(Effect::KeywordStays));
    let made = Vec::from_iter(decided.iter().filter(|one| is_made(one)));
    let summary = Summary {
        decisions: made.len(),
        photos: made.chunk_by(|a, b| a.photo == b.photo).count(),
        overruled: with(Effect::Overruled).len(),
        place_names: places.len(),
    };
    let (done, would) = match verdict {
        Some(Verdict::Accept) => ("Accepted", "Would accept"),
        Some(Verdict::Reject) => ("Rejected", "Would reject"),
        None => ("Cleared", "Would clear"),
    };
    let done = if is_dry { would } else { done };
    let (tags, photos) = (counted(summary.decisions, "tag"), counted(summary.photos, "photo"));
    let lines = [
        (made.is_empty(), format!("{done} nothing")),
        (!made.is_empty(), format!("{done} {tags} on {photos}: {}", names(&made))),
        (
            !made.is_empty() && verdict == Some(Verdict::Accept) && attention == Attention::Unseen && !is_dry,
            "They will be written, but not learned from. `tagwright clear --unseen` takes back all that was accepted in \
             bulk, and tags or filters narrow it"
                .into(),
        ),
        (summary.overruled > 0, format!("Left {} as you had decided before", counted(summary.overruled, "tag"))),
        (!places.is_empty(), format!("Left out place names, which you accept by naming the photos: {}", names(&places))),
        (!staying.is_empty(), format!("Your own keywords stay in the files: {}", names(&staying))),
    ];
    (summary, lines.into_iter().filter_map(|(applies, line)| applies.then_some(line)).collect())
}
