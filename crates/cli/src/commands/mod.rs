//! One file for each command.

mod embed;
mod evaluate;
mod inspect;
mod models;
mod related;
mod reproduce;
mod tag;
mod train;

use clap::Subcommand;

use crate::Outcome;

#[derive(Subcommand)]
pub enum Command {
    /// Suggest tags for photos; changes nothing
    Tag(tag::Tag),
    /// Suggest tags that go with other tags, without a photo
    Related(related::Related),
    /// Print the unit vectors of photos or texts
    Embed(embed::Embed),
    /// Show what photos and their sidecars say: size, time, place, camera, keywords
    Inspect(inspect::Inspect),
    /// Learn from tagged photos, and write a model file
    Train(train::Train),
    /// Score a model or a method on tagged photos, beside the most frequent tags
    Evaluate(evaluate::Evaluate),
    /// Run a paper's tables again, beside the published figures
    Reproduce(reproduce::Reproduce),
    /// Fetch ahead, list or remove the model's weights
    Models(models::Models),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Tag(command) => command.run(),
            Self::Related(command) => command.run(),
            Self::Embed(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Reproduce(command) => command.run(),
            Self::Models(command) => command.run(),
        }
    }
}
