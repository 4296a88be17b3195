//! What training, evaluation and reproduction found, ready to be shown as text or as a page.

mod html;
mod plot;

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use tagwright_learn::metrics::Interval;
use tagwright_vision::Speed;

use crate::Settings;
pub use plot::{Mark, Plot, Series};

/// Findings, in the order in which they are read.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// What it is about.
    pub title: String,
    /// Plots and photos show only on the page.
    pub parts: Vec<Part>,
}

/// One thing in a [`Report`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant is as named")]
pub enum Part {
    Note(String),
    Table(Table),
    Plot(Plot),
    Photos { title: String, photos: Vec<Shown> },
}

/// Named rows of cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// What it shows.
    pub title: String,
    /// The first is above the rows' names.
    pub columns: Vec<String>,
    /// Each a name, and a cell for each further column.
    pub rows: Vec<(String, Vec<Cell>)>,
}

/// One entry of a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// Nothing is known.
    Empty,
    /// Words.
    Text(String),
    /// A whole number.
    Count(usize),
    /// A figure.
    Number(f64),
    /// A figure with its bootstrap interval.
    Interval(Interval),
    /// The same in per cent, which needs fewer decimals.
    Percentage(Interval),
}

/// An example photo.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    /// Its file.
    pub path: PathBuf,
    /// What was suggested, and whether each is right.
    pub suggested: Vec<(String, bool)>,
    /// What the method was told.
    pub given: Vec<String>,
    /// What it should have found.
    pub truth: Vec<String>,
}

impl Report {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), parts: Vec::new() }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.parts.push(Part::Note(note.into()));
    }

    pub(crate) fn table(
        &mut self,
        title: impl Into<String>,
        columns: &[&str],
        rows: impl IntoIterator<Item = (impl ToString, Vec<Cell>)>,
    ) {
        self.parts.push(Part::Table(Table {
            title: title.into(),
            columns: columns.iter().map(|&column| column.into()).collect(),
            rows: rows.into_iter().map(|(name, cells)| (name.to_string(), cells)).collect(),
        }));
    }
}

impl Table {
    /// For each column, whether it holds words rather than figures. The rows' names do not count.
    pub fn text_columns(&self) -> Vec<bool> {
        let has_text = |cell: usize| self.rows.iter().any(|(_, cells)| matches!(cells.get(cell), Some(Cell::Text(_))));
        (0..self.columns.len()).map(|column| column > 0 && has_text(column - 1)).collect()
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => f.write_str(text),
            Self::Count(count) => write!(f, "{count}"),
            Self::Number(value) => write!(f, "{value:.3}"),
            Self::Interval(Interval { value, low, high }) => write!(f, "{value:.3} ({low:.3}–{high:.3})"),
            Self::Percentage(Interval { value, low, high }) => write!(f, "{value:.2} ({low:.1}–{high:.1})"),
        }
    }
}

/// How a report's figures were made. It names no file, as reports get shared.
pub(crate) fn origin(settings: Option<&Settings>, seed: u64, speed: Speed) -> String {
    let settings = settings.map_or_else(String::new, |settings| {
        let list = Vec::from_iter(settings.list().into_iter().map(|(name, value)| format!("{name}={value}")));
        format!(" Settings of {}: {}.", settings.method(), list.join(", "))
    });
    format!(
        "In brackets: 95% intervals, from bootstrap resamples of the test photos. \
         Made by Tagwright {} with --seed {seed} and --speed {speed}.{settings}",
        env!("CARGO_PKG_VERSION")
    )
}

/// The first few names of a list, and how many more there are.
pub fn some_of(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(8).map(|name| name.to_string()).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
