//! The paper's second proposal: a few visual tags call up the many words that go with them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tagwright_learn::metrics::ranking;
use tagwright_learn::{Expansion, LogPlatt};

use super::GistFisher;
use crate::model::Method;
use crate::report::{Report, some_of};
use crate::{Error, Example, Request, Suggestion, TagCounts, Workbench};

/// The confidence has two parameters, for which so many photos are plenty.
const MOST_TRIALS: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Expanded {
    pub words: TagCounts,
    expansion: Expansion,
    confidence: LogPlatt,
}

impl Expanded {
    /// Learns only from those of `larger` that are among `examples`, so that no test photo's tags come in.
    pub fn train(
        method: &GistFisher,
        examples: &[Example],
        larger: &[Example],
        bench: Workbench,
        report: &mut Report,
    ) -> Result<Self, Error> {
        let by_id: HashMap<_, _> = examples.iter().map(|example| (example.id, example)).collect();
        let larger: Vec<_> = larger.iter().filter(|example| by_id.contains_key(&example.id)).collect();
        if larger.is_empty() {
            return Err(Error::NoSharedPhotos);
        }
        let words = TagCounts::of(larger.iter().copied());
        let visual = method.fitted.visual.labels(larger.iter().map(|example| by_id[&example.id]));
        let expansion = Expansion::fit(&visual, &words.labels(larger.iter().copied()), &method.settings.expansion)?;
        report.note(format!("Its visual tags are expanded into the {} tags of {} photos.", words.len(), larger.len()));

        let trials = larger.iter().step_by(larger.len().div_ceil(MOST_TRIALS)).map(|&example| example.clone());
        let (trials, mut judged) = (Vec::from_iter(trials), Vec::new());
        for (example, features) in method.sight().see(&trials, bench)? {
            let own: Vec<_> = example.keywords.iter().filter_map(|keyword| words.number(keyword)).collect();
            let scores = expansion.expand(&method.confidences(&method.scores(&features)?))?;
            judged.extend(scores.into_iter().map(|(word, score)| (score, own.contains(&word))));
        }
        Ok(Self { words, expansion, confidence: LogPlatt::fit(judged)? })
    }

    pub fn is_sound(&self) -> bool {
        self.words.len() == self.expansion.word_count()
    }

    /// From the confidence of each visual tag.
    pub fn rank(&self, method: &GistFisher, visual: &[f32], request: &Request) -> Result<Vec<Suggestion>, Error> {
        let seen = ranking(visual).into_iter().take(method.settings.expansion.visual_tags);
        let seen = some_of(seen.map(|tag| method.fitted.visual.keyword(tag).name()));
        let suggestions = self.expansion.expand(visual)?.into_iter().map(|(word, score)| {
            let reason = || format!("goes with the visual tags {seen}");
            request.suggestion(self.words.keyword(word).clone(), self.confidence.probability(score), reason)
        });
        Ok(suggestions.collect())
    }
}
