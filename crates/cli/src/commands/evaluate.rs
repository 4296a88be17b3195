//! `tagwright evaluate`

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use tagwright_tagger::{Entrant, Evaluation, Model, Protocol, Settings, Split, Workbench};

use crate::Outcome;
use crate::experiment::{ExperimentOptions, MaterialOptions, method_parser};
use crate::output::{Format, json, print};
use crate::tables::print_report;
use crate::tag_list::ListOptions;

#[derive(Args)]
#[command(mut_arg("explain", |explain| explain.help("Give the reasons for each tag in --predictions")))]
pub struct Evaluate {
    /// Score this model on all of SOURCE [default: SOURCE's tags as a vocabulary, with no training]
    #[arg(long, value_name = "FILE", conflicts_with = "method")]
    model: Option<PathBuf>,

    /// Train this method on one part of SOURCE, and score it on the rest
    #[arg(long, value_parser = method_parser())]
    method: Option<Settings>,

    /// The part of SOURCE that --method is scored on
    #[arg(long, value_name = "P", default_value_t = Split::TEST_SHARE, requires = "method")]
    test_share: f64,

    /// Give the method every other tag of each photo, and score it on the rest; always so for cooccurrence
    #[arg(long)]
    completion: bool,

    /// Also write a page with plots and example photos
    #[arg(long, value_name = "FILE", visible_alias = "html")]
    report: Option<PathBuf>,

    /// Also write each photo's prediction, as JSON Lines
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,

    #[command(flatten)]
    list: ListOptions,

    #[command(flatten)]
    material: MaterialOptions,

    #[command(flatten)]
    options: ExperimentOptions,
}

impl Evaluate {
    pub fn run(self) -> anyhow::Result<Outcome> {
        ensure!(self.method.is_some() || !self.options.changes_settings(), "--set needs --method");
        self.options.check_outputs(self.report.iter().chain(&self.predictions), self.model.as_ref(), &self.material)?;
        self.options.run(|bench| {
            let entrant = self.entrant(bench)?;
            let source = self.options.source(entrant.labels())?;
            let protocol =
                Protocol { request: self.list.request(&[])?, completion: self.completion, seed: self.options.seed };
            let evaluation = Evaluation::of(entrant, &source, &protocol, bench)?;
            self.report.iter().try_for_each(|path| evaluation.report().save_html(path))?;
            self.predictions.iter().try_for_each(|path| evaluation.save_predictions(path))?;
            match self.options.batch.format {
                Format::Jsonl => print(&json(&evaluation)?),
                format => print_report(&evaluation.report(), format),
            }
        })
    }

    fn entrant(&self, bench: Workbench) -> anyhow::Result<Entrant> {
        Ok(match (&self.model, self.method) {
            (Some(path), _) => Entrant::Model(Model::load(path)?),
            (None, Some(method)) => {
                let training = self.material.training(method, &self.options, bench)?;
                Entrant::Method { training, test_share: self.test_share }
            }
            (None, None) => Entrant::Untrained,
        })
    }
}
