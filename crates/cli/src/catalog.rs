//! What the commands that use a catalogue share.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use serde::Serialize;
use tagwright_library::{Filter, Library, Period};
use tagwright_photo::Keyword;
use tagwright_tagger::split_tags;

use crate::output::{Format, cell, csv, json, print};
use crate::progress::{self, News, say};

#[derive(Args)]
pub struct CatalogOption {
    /// The catalogue [default: catalog.sqlite in Tagwright's data folder]
    #[arg(long, alias = "catalogue", value_name = "FILE", env = "TAGWRIGHT_CATALOG")]
    catalog: Option<PathBuf>,
}

impl CatalogOption {
    pub fn path(&self) -> anyhow::Result<PathBuf> {
        Ok(self.catalog.clone().map_or_else(Library::default_path, Ok)?)
    }

    pub fn open(&self) -> anyhow::Result<(Library, News)> {
        Ok(shown(Library::open(&self.path()?, &progress::store()?)?))
    }

    pub fn open_or_create(&self) -> anyhow::Result<(Library, News)> {
        Ok(shown(Library::open_or_create(&self.path()?, &progress::store()?)?))
    }
}

fn shown(library: Library) -> (Library, News) {
    let news = News::default();
    let listener = news.clone();
    (library.with_listener(move |progress| listener.show(progress)), news)
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterOptions {
    /// Only photos with these tags, or ones beneath them
    #[arg(long = "tag", value_name = "TAG,TAG", allow_hyphen_values = true)]
    with_tags: Vec<String>,

    /// Only photos with no keyword or accepted tag
    #[arg(long)]
    untagged: bool,

    /// Only photos taken in 2024, 2024-06, on 2024-06-03, or from one of those to another: 2023..2024-06
    #[arg(long, value_name = "PERIOD")]
    date: Option<Period>,

    /// Only photos taken in this town, region or country
    #[arg(long, value_name = "NAME")]
    place: Option<String>,

    /// Only photos from a camera with this in its make or model
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,

    /// Only photos in this folder or beneath it; may be repeated
    #[arg(long, value_name = "PATH")]
    folder: Vec<PathBuf>,
}

impl FilterOptions {
    /// `paths` count as further folders.
    pub fn filter(&self, library: &Library, paths: &[PathBuf]) -> anyhow::Result<Filter> {
        let tags = Vec::from_iter(self.with_tags.iter().flat_map(|list| split_tags(list)));
        for tag in &tags {
            if library.tags_meant_by(tag)?.is_empty() {
                warn_of_unknown(tag);
            }
        }
        Ok(Filter {
            tags,
            untagged: self.untagged,
            date: self.date,
            place: self.place.clone(),
            camera: self.camera.clone(),
            ..within(library, &[&self.folder, paths].concat())?
        })
    }
}

pub fn warn_of_unknown(tag: &Keyword) {
    say(format_args!("warning: the library has no tag {tag}. `tagwright tags` lists those that it has"));
}

/// The photos at or beneath these paths, or all if there is none.
pub fn within(library: &Library, paths: &[PathBuf]) -> anyhow::Result<Filter> {
    let paths = paths.iter().map(|path| library.locate(path)).collect::<Result<_, _>>()?;
    Ok(Filter { paths, ..Filter::default() })
}

/// Prints what a command did: as these lines, as one object, or as a row of its plain fields.
pub fn print_summary(summary: &impl Serialize, format: Format, lines: &[String]) -> anyhow::Result<()> {
    print(&match format {
        Format::Text => (lines.join("\n") + "\n").into_bytes(),
        Format::Jsonl => json(summary)?,
        Format::Csv => {
            let object = serde_json::to_value(summary)?;
            let fields =
                object.as_object().context("a summary is an object")?.iter().filter(|(_, value)| !value.is_array());
            let text = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), cell);
            let (names, values): (Vec<_>, Vec<_>) = fields.map(|(name, value)| (name.clone(), text(value))).unzip();
            csv([names, values])?
        }
    })
}

/// Those of these counts that are not zero: `3 new, 1 moved`.
pub fn some_counts(counts: &[(usize, &str)]) -> String {
    let some = counts.iter().filter(|count| count.0 > 0);
    Vec::from_iter(some.map(|&(count, what)| format!("{} {what}", indicatif::HumanCount(count as u64)))).join(", ")
}
