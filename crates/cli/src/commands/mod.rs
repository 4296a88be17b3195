//! One file for each command.

mod completions;
mod decide;
mod embed;
mod evaluate;
mod exchange;
mod inspect;
mod manual;
mod models;
mod related;
mod reproduce;
mod scan;
mod search;
mod serve;
mod status;
mod suggest;
mod tag;
mod tags;
mod train;
mod trends;
mod write;

use clap::Subcommand;
use tagwright_library::Verdict;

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
    /// Put folders of photos in the catalogue, or bring it up to date; only reads them
    Scan(scan::Scan),
    /// Show what the catalogue holds, what failed and why, and the writes
    Status(status::Status),
    /// Take photos out of the catalogue, after a backup of their decisions; their files stay
    Forget(scan::Forget),
    /// Suggest tags for the catalogue's photos, from the keywords and decisions in it
    Suggest(suggest::Suggest),
    /// Find photos by plain words, by another photo, or by tag, date, place, camera and folder
    Search(search::Search),
    /// List the catalogue's tags, the commonest first
    Tags(tags::Tags),
    /// Accept tags for photos, for all that a search or filter finds, or above a confidence
    Accept(decide::Decide),
    /// Reject tags, so that they are not suggested again
    Reject(decide::Decide),
    /// Take decisions back, so that their tags are undecided again
    Clear(decide::Clear),
    /// Put accepted tags in XMP sidecars, and take rejected ones out
    Write(write::Write),
    /// Take back the last write, or an earlier one
    Undo(write::Undo),
    /// Show the tags and topics that rise in a period
    Trends(trends::Trends),
    /// Print the catalogue's keywords and decisions as JSON Lines or CSV
    Export(exchange::Export),
    /// Take in the decisions of an export or a spreadsheet
    Import(exchange::Import),
    /// Review photos in a browser, and suggest tags over HTTP
    Serve(serve::Serve),
    /// Learn from tagged photos, and write a model file
    Train(train::Train),
    /// Score a model or a method on tagged photos, beside the most frequent tags
    Evaluate(evaluate::Evaluate),
    /// Run a paper's tables again, beside the published figures
    Reproduce(reproduce::Reproduce),
    /// Fetch ahead, list or remove the model's weights
    Models(models::Models),
    /// Print a shell's completion script
    Completions(completions::Completions),
    /// Write man pages for every command
    Manual(manual::Manual),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Tag(command) => command.run(),
            Self::Related(command) => command.run(),
            Self::Embed(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Scan(command) => command.run(),
            Self::Status(command) => command.run(),
            Self::Forget(command) => command.run(),
            Self::Suggest(command) => command.run(),
            Self::Search(command) => command.run(),
            Self::Tags(command) => command.run(),
            Self::Accept(command) => command.run(Verdict::Accept),
            Self::Reject(command) => command.run(Verdict::Reject),
            Self::Clear(command) => command.run(),
            Self::Write(command) => command.run(),
            Self::Undo(command) => command.run(),
            Self::Trends(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Reproduce(command) => command.run(),
            Self::Models(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Manual(command) => command.run(),
        }
    }
}
