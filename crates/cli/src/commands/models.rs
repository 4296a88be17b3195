//! `tagwright models`

use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};
use indicatif::DecimalBytes;
use tagwright_vision::{InstructionSet, MODELS, Model, Store};

use crate::output::{print, printable};
use crate::{Outcome, progress};

#[derive(Args)]
pub struct Models {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Show which models are on this machine (the default)
    List,
    /// Download models now, so that later runs need no network
    Fetch(Choice),
    /// Delete models, and all that was made of them, from Tagwright's cache
    Remove(Choice),
}

#[derive(Args)]
struct Choice {
    /// Which models [default: all]
    #[arg(value_name = "MODEL", value_parser = PossibleValuesParser::new(MODELS.map(|model| model.name)))]
    names: Vec<String>,
}

impl Choice {
    fn models(&self) -> impl Iterator<Item = &'static Model> {
        MODELS.into_iter().filter(|model| self.names.is_empty() || self.names.iter().any(|name| name == model.name))
    }
}

impl Models {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let store = progress::store()?;
        match self.action.unwrap_or(Action::List) {
            Action::List => {}
            Action::Fetch(choice) => choice.models().try_for_each(|model| store.fetch(model))?,
            Action::Remove(choice) => choice.models().try_for_each(|model| store.remove(model))?,
        }
        print(listing(&store)?.as_bytes())?;
        Ok(Outcome::AllDone)
    }
}

fn listing(store: &Store) -> anyhow::Result<String> {
    let (mut text, mut cached_bytes) = (String::new(), 0);
    for model in MODELS {
        let status = store.status(model);
        let place = status.source.map_or("not fetched".into(), |folder| format!("in {}", folder.display()));
        let size = DecimalBytes(model.bytes());
        text += &format!("{:11}{} ({size})\n{:11}{}\n", model.name, model.purpose, "", printable(&place));
        cached_bytes += status.cached_bytes;
    }
    let (cache, instructions) = (printable(&store.cache.to_string_lossy()), InstructionSet::from_env()?.name());
    Ok(format!("{text}\nCache: {} in {cache}\nInstruction set: {instructions}\n", DecimalBytes(cached_bytes)))
}
