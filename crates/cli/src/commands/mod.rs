//! One file for each command.

mod embed;
mod inspect;
mod models;
mod tag;

use clap::Subcommand;

use crate::Outcome;

#[derive(Subcommand)]
pub enum Command {
    /// Suggest tags for photos; changes nothing
    Tag(tag::Tag),
    /// Print the unit vectors of photos or texts
    Embed(embed::Embed),
    /// Show what photos and their sidecars say: size, time, place, camera, keywords
    Inspect(inspect::Inspect),
    /// Fetch ahead, list or remove the model's weights
    Models(models::Models),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Tag(command) => command.run(),
            Self::Embed(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Models(command) => command.run(),
        }
    }
}
