//! `tagwright train`

use std::path::PathBuf;

use clap::Args;
use tagwright_tagger::{Model, Settings};

use crate::Outcome;
use crate::experiment::{ExperimentOptions, MaterialOptions, method_parser};
use crate::tables::print_report;

#[derive(Args)]
#[command(after_long_help = settings_help())]
pub struct Train {
    /// The model file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// What to train
    #[arg(long, value_parser = method_parser())]
    method: Settings,

    #[command(flatten)]
    material: MaterialOptions,

    #[command(flatten)]
    options: ExperimentOptions,
}

impl Train {
    pub fn run(self) -> anyhow::Result<Outcome> {
        self.options.check_outputs([&self.output], None, &self.material)?;
        let source = self.options.source(self.method.labels())?;
        self.options.run(|bench| {
            let training = self.material.training(self.method, &self.options, bench)?;
            let (model, report) = Model::train(&source.read(bench)?, &training, bench)?;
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
