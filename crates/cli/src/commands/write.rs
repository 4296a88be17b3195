//! `tagwright write` and `tagwright undo`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use console::style;
use serde::Serialize;
use tagwright_library::{Error, FileAction, FileChange, PhotoChanges, WriteRequest, Writing};
use tagwright_photo::metadata::Style;

use crate::Outcome;
use crate::catalog::{CatalogOption, within};
use crate::options::BatchOptions;
use crate::output::{Record, Subject, cell, print, printable};
use crate::progress::{News, counted, say};

const LIGHTROOM_ORDER: &str = "In Lightroom, choose Metadata > Save Metadata to Files before this write, and Read Metadata \
    from Files after it. Reading overwrites work that was not saved.";

/// A drive that is away may hold all of a library.
const MOST_NAMED: usize = 10;

#[derive(Args)]
pub struct Write {
    /// Photos in the catalogue, or folders of them [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Put the keywords of a JPEG in the JPEG itself; its picture stays as it is
    #[arg(long)]
    embed: bool,

    /// The program that is to read them. Lightroom needs --embed, and IMG.xmp for a RAW; the others need nothing
    #[arg(long = "for", value_enum, value_name = "PROGRAM", ignore_case = true)]
    program: Option<Program>,

    #[command(flatten)]
    catalog: CatalogOption,

    #[command(flatten)]
    options: BatchOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Program {
    Darktable,
    Digikam,
    Immich,
    Lightroom,
}

impl Write {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (library, news) = self.catalog.open()?;
        let style = match self.program {
            Some(Program::Lightroom) => Style::Lightroom,
            _ if self.embed => Style::Embed,
            _ => Style::Sidecars,
        };
        if self.program == Some(Program::Lightroom) {
            say(LIGHTROOM_ORDER);
        }
        let request = WriteRequest { filter: within(&library, &self.paths)?, style, dry_run: self.dry_run };
        let writing = showing(&news, &self.options, |each| library.write(&request, each))?;

        let changed = format!("{} of {}", counted(writing.files, "file"), counted(writing.photos, "photo"));
        match writing.number {
            _ if writing.files == 0 => {
                say(if writing.failed == 0 { "Nothing to write" } else { "Nothing was written" })
            }
            Some(number) => say(format_args!("Changed {changed}. `tagwright undo {number}` takes that back")),
            None => say(format_args!("Would change {changed}")),
        }
        let paths = &writing.paths;
        name(&paths.unreachable, "photo", |photos| {
            format!("Lightroom will not see the keywords of {photos}: it reads a sidecar only for a camera's own RAW")
        });
        name(&paths.stale, "JPEG", |photos| {
            format!(
                "Tags that you took back stay inside {photos}, where Lightroom reads them. `tagwright write --for lightroom` or `--embed` takes them out"
            )
        });
        name(&paths.offline, "offline photo", |photos| format!("Left {photos} for a later write"));
        name(&paths.missing, "photo", |photos| {
            format!("Left {photos} that the last scan did not find or could not read")
        });
        Ok(outcome(&writing))
    }
}

/// If there are any such photos, says a sentence about their number, and names the first.
fn name(paths: &[PathBuf], thing: &str, sentence: impl Fn(String) -> String) {
    if !paths.is_empty() {
        say(sentence(counted(paths.len(), thing)));
    }
    paths.iter().take(MOST_NAMED).for_each(|path| say(format_args!("  {}", path.display())));
    if paths.len() > MOST_NAMED {
        say(format_args!("  and {}", counted(paths.len() - MOST_NAMED, "other")));
    }
}

#[derive(Args)]
pub struct Undo {
    /// The write's number, which `tagwright status` shows [default: the last]
    #[arg(value_name = "WRITE")]
    number: Option<i64>,

    #[command(flatten)]
    catalog: CatalogOption,

    #[command(flatten)]
    options: BatchOptions,
}

impl Undo {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (library, news) = self.catalog.open()?;
        let writing = showing(&news, &self.options, |each| library.undo(self.number, each))?;
        match writing.number {
            Some(number) => say(format_args!(
                "Took back {} of write {number}. Its tags stay accepted",
                counted(writing.files, "change")
            )),
            None => say("There is no write to undo"),
        }
        Ok(outcome(&writing))
    }
}

fn outcome(writing: &Writing) -> Outcome {
    if writing.failed > 0 {
        say(format_args!("{} failed. The same command tries again", counted(writing.failed, "photo")));
    }
    Outcome::unless(writing.failed > 0)
}

/// Prints each photo that `work` tells of. The work goes on even if nobody reads that.
fn showing(
    news: &News,
    options: &BatchOptions,
    work: impl FnOnce(&mut dyn FnMut(PhotoChanges)) -> Result<Writing, Error> + Send,
) -> anyhow::Result<Writing> {
    let mut printed = print(&options.format.header::<Changes>("path")?);
    let mut each = |PhotoChanges { path, error, changes }| {
        news.suspend(|| {
            error.iter().for_each(|error| say(format_args!("{}: {error}", path.display())));
            let record = Changes { changes };
            if printed.is_ok() {
                let rendered = options.format.render(&Subject::file(&path), error.as_deref().map_or(Ok(&record), Err));
                printed = rendered.and_then(|bytes| print(&bytes));
            }
        });
    };
    Ok(options.with_threads(|| work(&mut each))??)
}

#[derive(Serialize)]
struct Changes {
    changes: Vec<FileChange>,
}

fn verb(action: FileAction) -> &'static str {
    match action {
        FileAction::Create => "create",
        FileAction::Update => "update",
        FileAction::Remove => "remove",
    }
}

impl Record for Changes {
    const COLUMNS: &[&str] = &["file", "action", "added", "removed"];

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |FileChange { file, action, added, removed }: &FileChange| {
            vec![cell(file), verb(*action).into(), cell(&added.join("; ")), cell(&removed.join("; "))]
        };
        self.changes.iter().map(row).collect()
    }

    fn lines(&self) -> Vec<String> {
        let line = |FileChange { file, action, added, removed }: &FileChange| {
            let added = added.iter().map(|tag| style(format!("  +{}", printable(tag))).green().to_string());
            let removed = removed.iter().map(|tag| style(format!("  -{}", printable(tag))).red().to_string());
            format!("{} {}{}", verb(*action), printable(file), String::from_iter(added.chain(removed)))
        };
        self.changes.iter().map(line).collect()
    }
}
