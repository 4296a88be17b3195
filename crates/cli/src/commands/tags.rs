//! `tagwright tags`

use clap::Args;
use tagwright_library::TagUse;

use crate::Outcome;
use crate::catalog::CatalogOption;
use crate::options::BatchOptions;
use crate::output::{Format, cell, csv, json, print, printable};
use crate::progress::say;

#[derive(Args)]
pub struct Tags {
    #[command(flatten)]
    catalog: CatalogOption,

    #[command(flatten)]
    options: BatchOptions,
}

impl Tags {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let tags = self.catalog.open()?.0.tags()?.tags;
        if tags.is_empty() {
            say("No photo has a keyword or an accepted tag");
        }
        let line = |TagUse { tag, photos }: &TagUse| format!("{photos:7}  {}\n", printable(&tag.path()));
        let row = |TagUse { tag, photos }: &TagUse| [cell(&tag.tag), cell(&tag.path()), photos.to_string()];
        print(&match self.options.format {
            Format::Text => String::from_iter(tags.iter().map(line)).into_bytes(),
            Format::Jsonl => tags.iter().map(json).collect::<Result<Vec<_>, _>>()?.concat(),
            Format::Csv => {
                csv([["tag", "hierarchy", "photos"].map(String::from)].into_iter().chain(tags.iter().map(row)))?
            }
        })?;
        Ok(Outcome::AllDone)
    }
}
