//! Ramani, Batra and Assudani (2009): the facts of sections 2 and 3, the table of section 4, and the proposals of 5.

use std::collections::HashMap;

use tagwright_learn::{CooccurrenceSettings, Measure, Pca, PcaSettings, Rule};

use super::{Experiment, Reproduction, Runs};
use crate::evaluation::exam::{Exam, Matching};
use crate::features::{Sight, matrix};
use crate::model::Method;
use crate::model::cooccurrence::TagsFromTags;
use crate::model::gist_fisher::{GistFisher, information};
use crate::report::{Cell, Report};
use crate::{Error, Example, GistFisherSettings, LabelSet, Quadrants, Scores, Split, TagCounts, Workbench};

const COLUMNS: [&str; 6] = ["Method", "MRR", "Success@1", "Success@5", "Precision@5", "mAP"];
const PUBLISHED: [f64; 4] = [0.67, 0.53, 0.86, 0.38];
/// As the paper quotes it from Sigurbjörnsson and van Zwol.
const REFERENCE: [f64; 4] = [0.79, 0.70, 0.95, 0.52];
const RULES: [(&str, Rule); 4] =
    [("Vote", Rule::Vote), ("Sum", Rule::Sum), ("Vote+", Rule::VotePlus), ("Sum+", Rule::SumPlus)];

type Row = (String, Vec<Cell>);

struct Run<'a> {
    settings: GistFisherSettings,
    split: &'a Split,
    seed: u64,
    bench: Workbench<'a>,
    runs: Runs,
    report: Report,
}

pub fn run(experiment: &Experiment, settings: GistFisherSettings, bench: Workbench) -> Result<Reproduction, Error> {
    let seed = experiment.seed;
    let split = experiment.split(|examples| Split::draw(examples, Split::TEST_SHARE, seed), bench)?;
    let mut larger = Vec::new();
    let users = experiment.source.with_labels(LabelSet::User).filter(|_| experiment.expansion.is_empty());
    for source in experiment.expansion.iter().chain(&users) {
        larger.extend(source.read(bench)?);
    }
    let judged = experiment.test.as_ref().unwrap_or(&experiment.source).with_labels(LabelSet::Relevant);
    let relevant = judged.and_then(|source| source.read(bench).ok()).unwrap_or_default();

    let (train, test) = (split.train.len(), split.test.len());
    let note = format!("Trained on {train} photos and tested on {test}. The paper has 17500 and 7500 of MIRFLICKR.");
    let report = experiment.report("Ramani, Batra and Assudani (2009), reproduced", note, bench);
    let mut run = Run { settings, split: &split, seed, bench, runs: Runs::default(), report };
    run.facts()?;
    let method = run.train(settings)?;
    run.results(&method, &relabelled(&split.test, &relevant))?;
    let larger = Split { train: relabelled(&split.train, &larger), test: relabelled(&split.test, &larger) };
    if larger.train.is_empty() || larger.test.is_empty() {
        run.reference(&split, "the same tags")?;
        run.report.note(
            "Not run: the expansion into a larger vocabulary. It needs the photographers' tags of the training and \
             test photos: give MIRFLICKR as SOURCE, or manifests with --expand.",
        );
    } else {
        run.reference(&larger, "the larger vocabulary")?;
        run.expansion(&method, &larger)?;
    }
    let Run { report, runs, .. } = run;
    Ok(Reproduction { report, split, predictions: runs.predictions })
}

/// Those of `examples` that `others` has, with its tags.
fn relabelled(examples: &[Example], others: &[Example]) -> Vec<Example> {
    let by_id: HashMap<_, _> = others.iter().map(|example| (example.id, example)).collect();
    examples.iter().filter_map(|example| by_id.get(&example.id).map(|&other| other.clone())).collect()
}

impl Run<'_> {
    fn facts(&mut self) -> Result<(), Error> {
        let Split { train, test } = self.split;
        let (seen, tags) = (Sight::Gist(self.settings.gist).see(train, self.bench)?, TagCounts::of(train));
        let (bits, features) = (information(&seen, &tags, &self.settings)?, matrix(&seen)?);
        let untagged = train.iter().chain(test).filter(|example| example.keywords.is_empty()).count();
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let in_fifty =
            Pca::fit(features.view(), &PcaSettings { dimensions: 50 }).map(|pca| pca.variance_shares().sum());
        let named = |&(tag, bits): &(usize, f64)| format!("{bits:.3} bits, {}", tags.keyword(tag));
        let rows = [
            ("Tags", Some(tags.len().to_string()), "24"),
            ("Photos without a tag", Some(percent(untagged as f64 / (train.len() + test.len()) as f64)), "3%"),
            ("Least mutual information", bits.last().map(named), "0.01 bits, dog"),
            ("Most mutual information", bits.first().map(named), "0.16 bits, clouds"),
            ("Variance in 50 dimensions", in_fifty.ok().map(|share| percent(share.into())), "over 95%"),
        ];
        let rows = rows
            .map(|(fact, ours, theirs)| (fact, vec![ours.map_or(Cell::Empty, Cell::Text), Cell::Text(theirs.into())]));
        self.report.table("Sections 2 and 3: the data", &["Fact", "Ours", "Published"], rows);
        Ok(())
    }

    fn results(&mut self, method: &GistFisher, relevant: &[Example]) -> Result<(), Error> {
        let Split { train, test } = self.split;
        let (exam, ours) = self.score("gist-fisher", method, test)?;
        let mut rows =
            vec![published("Published", PUBLISHED), row(&ours), row(&exam.baseline(&TagCounts::of(train), 5)?)];
        for (name, quadrants) in
            [("Quadrants, one classifier", Quadrants::Shared), ("Quadrants, one classifier each", Quadrants::Separate)]
        {
            let method = self.train(GistFisherSettings { quadrants, ..self.settings })?;
            rows.push(row(&self.score(name, &method, test)?.1));
        }
        let expanded = self.expand(method, train)?;
        rows.push(row(&self.score("Jaccard, within the same tags", &expanded, test)?.1));
        self.report.table("Sections 4 and 5: the results, and the proposals", &COLUMNS, rows);
        self.report.parts.push(exam.examples(&ours));

        if relevant.iter().all(|example| example.keywords.is_empty()) {
            self.report.note(
                "Not run: the same on MIRFLICKR's stricter \"relevant\" labels, which the paper may have used for MRR \
                 and success. It needs MIRFLICKR with its annotations as SOURCE.",
            );
        } else {
            let (exam, ours) = self.score("gist-fisher, on relevant labels", method, relevant)?;
            let rows = [published("Published", PUBLISHED), row(&ours), row(&exam.baseline(&TagCounts::of(train), 5)?)];
            self.report.table("Section 4: the same model on the \"relevant\" labels", &COLUMNS, rows);
        }
        Ok(())
    }

    fn reference(&mut self, split: &Split, vocabulary: &str) -> Result<(), Error> {
        if [&split.train, &split.test].iter().any(|part| part.iter().all(|example| example.keywords.len() < 2)) {
            self.report.note("Not run: the reference algorithm. It needs photos with two tags or more.");
            return Ok(());
        }
        let exam = Exam::completion(Sight::Keywords.see(&split.test, self.bench)?, self.seed)?;
        let mut rows = vec![published("Published, by people's judgement", REFERENCE)];
        for (measured, measure) in [("asymmetric", Measure::Asymmetric), ("Jaccard", Measure::Jaccard)] {
            for (name, rule) in RULES {
                let settings = CooccurrenceSettings { measure, rule, seed: self.seed, ..Default::default() };
                let method = TagsFromTags::train(&split.train, &settings, &mut Report::new(name))?;
                rows.push(row(&self.runs.score(&exam, format!("{name}, {measured}"), Matching::Exact, &method)?));
            }
        }
        rows.push(row(&exam.baseline(&TagCounts::of(&split.train), 5)?));
        self.report.table(format!("Section 4: the reference algorithm, completing {vocabulary}"), &COLUMNS, rows);
        Ok(())
    }

    fn expansion(&mut self, method: &GistFisher, larger: &Split) -> Result<(), Error> {
        let (exam, alone) = self.score("Visual tags alone", method, &larger.test)?;
        let (_, expanded) = self.score("Jaccard expansion", &self.expand(method, &larger.train)?, &larger.test)?;
        let rows = [&alone, &expanded, &exam.baseline(&TagCounts::of(&larger.train), 5)?].map(row);
        self.report.table("Section 5: scored on the larger vocabulary", &COLUMNS, rows);
        Ok(())
    }

    fn train(&self, settings: GistFisherSettings) -> Result<GistFisher, Error> {
        GistFisher::train(&self.split.train, None, settings, self.bench, &mut Report::new(""))
    }

    fn expand(&self, method: &GistFisher, larger: &[Example]) -> Result<GistFisher, Error> {
        method.clone().expanded(&self.split.train, larger, self.bench, &mut Report::new(""))
    }

    fn score(&mut self, name: &str, method: &GistFisher, test: &[Example]) -> Result<(Exam, Scores), Error> {
        let exam = Exam::new(method.sight().see(test, self.bench)?, self.seed)?;
        self.runs.score(&exam, name, Matching::Exact, method).map(|scores| (exam, scores))
    }
}

fn row(scores: &Scores) -> Row {
    let figures = &scores.figures;
    let others = [figures.success_at_1, figures.success_at_5, figures.precision_at_5, scores.map];
    let others = others.map(|figure| Cell::Number(figure.value));
    (scores.name.clone(), [Cell::Interval(figures.mrr)].into_iter().chain(others).collect())
}

fn published(name: &str, figures: [f64; 4]) -> Row {
    (name.into(), figures.map(Cell::Number).into_iter().chain([Cell::Empty]).collect())
}
