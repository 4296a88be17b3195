//! `tagwright train`

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use tagwright_tagger::{Example, Model, Settings};

use crate::Outcome;
use crate::experiment::{ExperimentOptions, MaterialOptions, method_parser};
use crate::options::BlockOption;
use crate::tables::print_report;

#[derive(Args)]
#[command(after_long_help = settings_help())]
pub struct Train {
    /// The model file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// What to train
    #[arg(long, value_parser = method_parser(), default_value = "learned")]
    method: Settings,

    /// Add SOURCE's photos to this learned model, and fit only the tags whose examples change
    #[arg(long, value_name = "FILE", conflicts_with_all = ["method"])]
    update: Option<PathBuf>,

    #[command(flatten)]
    block: BlockOption,

    #[command(flatten)]
    material: MaterialOptions,

    #[command(flatten)]
    options: ExperimentOptions,
}

impl Train {
    pub fn run(self) -> anyhow::Result<Outcome> {
        self.options.check_outputs([&self.output], None, &self.material)?;
        let source = self.options.source(self.method.labels())?;
        ensure!(self.update.is_none() || !self.options.changes_settings(), "--update keeps the model's settings");
        let (known, blocked) = (self.update.as_deref().map(Model::load).transpose()?, self.block.tags()?);
        self.options.run(|bench| {
            let training = self.material.training(self.method, &self.options, bench)?;
            let mut examples = source.read(bench)?;
            Example::block(&mut examples, &blocked);
            let (model, report) = match known {
                Some(known) => known.updated(&examples, bench)?,
                None => Model::train(&examples, &training, bench)?,
            };
            model.save(&self.output)?;
            print_report(&report, self.options.batch.format)
        })
    }
}

fn settings_help() -> String {
    let of_method = |settings: Settings| {
        let lines = settings.list().into_iter().map(|(name, value)| format!("  {name}={value}\n"));
        format!("Settings of {}, with their defaults:\n{}", settings.method(), String::from_iter(lines))
    };
    Settings::all().map(of_method).join("\n")
}
