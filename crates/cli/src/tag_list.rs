//! What the commands that print lists of tags share.

use anyhow::anyhow;
use clap::Args;
use console::{Alignment, measure_text_width, pad_str, style};
use serde::Serialize;
use tagwright_photo::Keyword;
use tagwright_tagger::report::some_of;
use tagwright_tagger::{Request, Suggestion, split_tags};

use crate::options::probability;
use crate::output::{Record, cell, printable};
use crate::progress;

/// For commands that print lists of tags.
#[derive(Args)]
pub struct ListOptions {
    /// The most tags in a list [default: 10 or the model's own number, or no limit with --min-confidence]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// The least probability that a tag fits; 0 gives the plain ranking, near-synonyms and all [default: 0.5, or 0 for a paper's method]
    #[arg(long, value_name = "P", value_parser = probability)]
    min_confidence: Option<f32>,

    /// Give the reasons for each tag
    #[arg(long)]
    explain: bool,
}

impl ListOptions {
    pub fn request(&self, given: &[String]) -> anyhow::Result<Request> {
        let given = given.iter().flat_map(|list| split_tags(list)).collect();
        let request = Request {
            top: self.top,
            min_confidence: self.min_confidence,
            given,
            explain: self.explain,
            ..Default::default()
        };
        request.check_given().map_err(|excess| anyhow!("you gave {excess}"))?;
        Ok(request)
    }
}

pub fn warn_of_unknown<'a>(tags: impl IntoIterator<Item = &'a Keyword>) {
    let names = some_of(tags);
    if !names.is_empty() {
        progress::say(format_args!("warning: the model does not know {names}"));
    }
}

#[derive(Serialize)]
pub struct Tags {
    pub tags: Vec<Suggestion>,
}

impl Record for Tags {
    const COLUMNS: &[&str] = &["tag", "confidence", "hierarchy", "reasons"];

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |Suggestion { keyword, confidence, reasons }: &Suggestion| {
            vec![cell(keyword.name()), confidence.to_string(), cell(&keyword.to_string()), cell(&reasons.join("; "))]
        };
        self.tags.iter().map(row).collect()
    }

    fn lines(&self) -> Vec<String> {
        if self.tags.is_empty() {
            return vec![style("no tag is likely").dim().to_string()];
        }
        let names: Vec<_> = self.tags.iter().map(|tag| printable(tag.keyword.name())).collect();
        let width = names.iter().map(|name| measure_text_width(name)).max().unwrap_or_default();
        let line = |(tag, name): (&Suggestion, &String)| {
            // Nothing is certain, so nothing is rounded up to 100%.
            let percent = style(format!("{:2.0}%", (100.0 * tag.confidence).min(99.0))).cyan();
            match tag.reasons.join("; ").as_str() {
                "" => format!("{percent}  {name}"),
                reasons => {
                    let name = pad_str(name, width, Alignment::Left, None);
                    format!("{percent}  {name}  {}", style(printable(reasons)).dim())
                }
            }
        };
        self.tags.iter().zip(&names).map(line).collect()
    }
}
