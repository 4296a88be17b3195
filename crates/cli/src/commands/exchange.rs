//! `tagwright export` and `tagwright import`

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use tagwright_library::{Exported, ExportedTag};

use crate::Outcome;
use crate::catalog::{CatalogOption, FilterOptions, print_summary};
use crate::options::BatchOptions;
use crate::output::{Record, Subject, cell, print, printable};
use crate::progress::counted;

/// Printing each photo by itself would take longer than reading it.
const PRINT_BYTES: usize = 64 << 10;

#[derive(Args)]
#[command(mut_arg("format", |format| format.default_value("jsonl")))]
pub struct Export {
    /// Photos in the catalogue, or folders of them [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    catalog: CatalogOption,

    #[command(flatten)]
    options: BatchOptions,

    #[command(flatten)]
    filter: FilterOptions,
}

impl Export {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let ((library, _), format) = (self.catalog.open()?, self.options.format);
        let photos = library.export(&self.filter.filter(&library, &self.paths)?)?;
        let mut unprinted = format.header::<Marks>("path")?;
        for photo in photos {
            let Exported { path, id, tags } = photo?;
            unprinted.extend(format.render(&Subject::file(&path), Ok(&Marks { id, tags }))?);
            if unprinted.len() >= PRINT_BYTES {
                print(&std::mem::take(&mut unprinted))?;
            }
        }
        print(&unprinted)?;
        Ok(Outcome::AllDone)
    }
}

#[derive(Serialize)]
struct Marks {
    id: String,
    tags: Vec<ExportedTag>,
}

impl Record for Marks {
    const COLUMNS: &[&str] = &["tag", "status", "hierarchy", "inherited", "id"];

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |ExportedTag { tag, status, inherited }: &ExportedTag| {
            let inherited = if *inherited { "yes" } else { "" };
            vec![cell(&tag.tag), status.to_string(), cell(&tag.path()), inherited.into(), self.id.clone()]
        };
        self.tags.iter().map(row).collect()
    }

    fn lines(&self) -> Vec<String> {
        self.tags.iter().map(|mark| format!("{:10}{}", mark.status, printable(&mark.tag.path()))).collect()
    }
}

#[derive(Args)]
pub struct Import {
    /// What `export` or `forget` wrote, or a CSV file with the columns path, tag and status (accepted or rejected)
    #[arg(value_name = "FILE")]
    file: PathBuf,

    #[command(flatten)]
    catalog: CatalogOption,

    #[command(flatten)]
    options: BatchOptions,
}

impl Import {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let imported = self.catalog.open()?.0.import(&self.file)?;
        let mut lines = vec![format!("Imported {}", counted(imported.decisions, "decision"))];
        lines.extend(
            (imported.overruled > 0).then(|| format!("Left out {} that you have overruled", imported.overruled)),
        );
        if let Some(backup) = &imported.backup {
            let (reversed, backup) = (counted(imported.reversed, "decision"), printable(backup));
            lines.push(format!("Reversed {reversed} that you had made. To go back, `tagwright import` {backup}"));
        }
        print_summary(&imported, self.options.format, &lines)?;
        Ok(Outcome::unless(imported.unknown > 0))
    }
}
