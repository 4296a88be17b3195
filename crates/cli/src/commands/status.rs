//! `tagwright status`

use std::path::PathBuf;

use clap::Args;
use indicatif::HumanCount;
use tagwright_library::{Problem, WriteEntry, WriteState};

use crate::Outcome;
use crate::catalog::{CatalogOption, print_summary, some_counts};
use crate::options::BatchOptions;
use crate::output::{Format, Subject, cell, csv, json, labelled, print, printable};
use crate::progress::counted;

/// As text. JSON has them all.
const MOST_WRITES: usize = 10;

#[derive(Args)]
pub struct Status {
    /// Only list the photos that are missing from their folders
    #[arg(long)]
    missing: bool,

    #[command(flatten)]
    catalog: CatalogOption,

    #[command(flatten)]
    options: BatchOptions,
}

impl Status {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (library, _) = self.catalog.open()?;
        if self.missing {
            print(&list(&library.missing()?, self.options.format)?)?;
            return Ok(Outcome::AllDone);
        }
        let status = library.status()?;
        let of_them = some_counts(&[(status.keyworded, "with tags"), (status.offline, "offline")]);
        let photos =
            format!("{}{}{of_them}", HumanCount(status.photos as u64), if of_them.is_empty() { "" } else { ": " });
        let decisions = [
            (status.accepted, "accepted"),
            (status.rejected, "rejected"),
            (status.unwritten, "waiting for `tagwright write`"),
        ];
        let others = [(status.missing, "missing from their folders (--missing lists them)"), (status.failed, "failed")];
        let problem = |Problem { path, error }: &Problem| format!("{}: {error}", path.display());
        let facts = [
            ("catalogue", vec![format!("{} ({})", status.catalog, status.speed)]),
            ("folders", status.folders.clone()),
            ("photos", vec![photos]),
            ("others", vec![some_counts(&others)]),
            ("decisions", vec![some_counts(&decisions)]),
            ("writes", status.writes.iter().take(MOST_WRITES).map(write).collect()),
            ("problems", status.problems.iter().map(problem).collect()),
        ];
        print_summary(&status, self.options.format, &labelled(11, facts))?;
        Ok(Outcome::AllDone)
    }
}

fn list(paths: &[PathBuf], format: Format) -> anyhow::Result<Vec<u8>> {
    let texts = paths.iter().map(|path| path.to_string_lossy());
    Ok(match format {
        Format::Text => String::from_iter(texts.map(|path| printable(&path) + "\n")).into_bytes(),
        Format::Jsonl => paths.iter().map(|path| json(&Subject::file(path))).collect::<Result<Vec<_>, _>>()?.concat(),
        Format::Csv => csv([["path".into()]].into_iter().chain(texts.map(|path| [cell(&path)])))?,
    })
}

fn write(&WriteEntry { number, ref time, files, state }: &WriteEntry) -> String {
    let files = counted(files as usize, "file");
    match state {
        WriteState::Started => format!("{number}  {time}  {files}, not finished"),
        WriteState::Done => format!("{number}  {time}  {files}"),
        WriteState::Undoing => format!("{number}  {time}  {files} still to undo"),
        WriteState::Undone => format!("{number}  {time}  undone"),
    }
}
