//! What `train` says of a learned model.

use super::Learned;
use super::clues::OCCASIONS;
use super::ranker::{Plain, Ranker};
use super::signals::CLUES;
use crate::report::{Cell, Report, some_of};

/// With this many examples, a tag that shows in pixels is learned well.
const WELL: usize = 10;

const SIGNALS: [&str; CLUES] = [
    "The whole photo",
    "Its best region",
    "Photos that look alike",
    "How common the tag is",
    "The bias of the tag's model",
    "The given tag that it most goes with",
    "All given tags",
    "Photos that share given tags",
    "Nearness in meaning to a given tag",
    "The name of the place",
];

pub fn of_ranker(ranker: &Ranker, photos: usize, plain: Plain, report: &mut Report) {
    let names = SIGNALS.map(String::from).into_iter().chain(OCCASIONS.map(|occasion| format!("Usual {occasion}")));
    let cells = |of: &dyn Fn(&tagwright_learn::Logistic) -> f32| {
        Vec::from(ranker.0.each_ref().map(|part| Cell::Number(of(part).into())))
    };
    let rows = names.enumerate().map(|(row, name)| (name, cells(&|part| part.weights[row])));
    report.table(
        format!("The ranker's weights, from {photos} photos that were left out in turn"),
        &["Signal", "No tags given", "Tags given"],
        rows.chain([("Constant".into(), cells(&|part| part.bias))]),
    );
    report.note(format!(
        "Photos carry about {:.0}% of the tags that plainly fit them. Confidences allow for the rest.",
        100.0 * plain.share()
    ));
}

pub fn of_tags(learned: &Learned, tags: impl Iterator<Item = usize>, report: &mut Report) {
    let mut lists = [
        ("Learned well", Vec::new()),
        ("Need more examples", Vec::new()),
        ("Not seen in pixels, so suggested only from other tags, time, place, camera or user", Vec::new()),
        ("Offered only to the few users who use them", Vec::new()),
        ("Sensitive, so not suggested for photos unless you --set allow_sensitive=true", Vec::new()),
    ];
    for tag in tags {
        let (count, audience) = (learned.knowledge.memory.with_tag[tag].len(), &learned.audiences[tag]);
        let (is_visible, is_few) = (learned.knowledge.models[tag].is_visible, count < WELL);
        let lists_of_tag =
            [is_visible && !is_few, is_few, !is_visible && !is_few, audience.users.is_some(), audience.is_sensitive];
        for ((_, list), _) in lists.iter_mut().zip(lists_of_tag).filter(|(_, belongs)| *belongs) {
            list.push(format!("{} ({count})", learned.tags.counts.keyword(tag)));
        }
    }
    for (title, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        report.note(format!("{title}: {}.", some_of(list)));
    }
}
