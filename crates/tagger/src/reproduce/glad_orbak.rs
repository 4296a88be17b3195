//! Glad-Ørbak (2018): Tables 4.1, 4.2, 5.1 and 6.1 to 6.6, and Figure 6.1.

use std::path::Path;
use std::sync::Arc;

use tagwright_learn::metrics::Interval;
use tagwright_learn::{Corpus, SkipGram, WordVectors};

use super::{Experiment, Reproduction, Runs};
use crate::evaluation::exam::{Exam, Matching};
use crate::features::Sight;
use crate::model::inception_word2vec::{InceptionWord2vec, Words, learn_words, with_tags};
use crate::report::{Cell, Mark, Part, Plot, Report, Series};
use crate::thesis::published::{self, COMMON_TAGS, EXAMPLES, QUERIES, WORD_MODELS, WordModel};
use crate::thesis::{Neighbours, Setup, predict};
use crate::{Error, Example, InceptionWord2vecSettings, Scores, Source, Split, TagCounts, Workbench};

const TEST_PHOTOS: usize = 1000;
/// Halfway, by ratio, from the words of Flickr25K's corpus to those of Flickr368K's.
const LARGE_CORPUS: u64 = 800_000;
const NEEDS: [&str; 3] = [
    "word vectors by --words, such as GoogleNews-vectors-negative300-SLIM.bin.gz",
    "MIRFLICKR as SOURCE, or a corpus of tags by --words",
    "a corpus of about 2.9 million Flickr tags by --words, one photo a line",
];

/// A set of word vectors, and the thesis's that it is most like.
struct Rival {
    name: String,
    words: Arc<Neighbours>,
    like: &'static WordModel,
}

struct Run<'a> {
    settings: InceptionWord2vecSettings,
    split: &'a Split,
    exam: Exam,
    bench: Workbench<'a>,
    runs: Runs,
    report: Report,
    rivals: Vec<Rival>,
}

pub fn run(
    experiment: &Experiment,
    settings: InceptionWord2vecSettings,
    bench: Workbench,
) -> Result<Reproduction, Error> {
    let split = experiment.split(|examples| divide(examples, experiment), bench)?;
    let (mut corpora, mut vectors) = (Vec::new(), Vec::new());
    if !split.train.is_empty() {
        corpora.push(("SOURCE's tags".into(), with_tags(Corpus::default(), &split.train)));
    }
    for path in &experiment.words {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match Words::read(path)? {
            Words::Vectors(found) => vectors.push(Rival::new(name, found, &WORD_MODELS[0])),
            Words::Corpus(corpus) => corpora.push((name, corpus)),
        }
    }

    let exam = Exam::new(Sight::Inception.see(&split.test, bench)?, experiment.seed)?;
    let tagged = exam.cases.iter().filter(|case| !case.example.keywords.is_empty()).count();
    let note = format!(
        "Tested on {tagged} photos with tags. The thesis has {TEST_PHOTOS} of MIRFLICKR, and does not say which. \
         Figures are in per cent. Its F is that of the mean precision and recall; its formula gives \"F by photo\"."
    );
    let report = experiment.report("Glad-Ørbak (2018), reproduced", note, bench);
    let mut run = Run { settings, split: &split, exam, bench, runs: Runs::default(), report, rivals: vectors };
    corpora.iter().try_for_each(|(name, corpus)| run.learn(name, corpus))?;
    run.trainings(&corpora)?;
    run.neighbours();
    run.common_tags();
    run.results()?;
    run.examples()?;
    let Run { report, runs, .. } = run;
    Ok(Reproduction { report, split, predictions: runs.predictions })
}

/// Of MIRFLICKR im1001 to im2000, where all the thesis's examples lie. Of anything else, up to as many at random.
fn divide(examples: Vec<Example>, experiment: &Experiment) -> Result<Split, Error> {
    let number = |example: &Example| stem(&example.path).strip_prefix("im")?.parse::<usize>().ok();
    let is_theirs = |example: &Example| number(example).is_some_and(|number| (1001..=2000).contains(&number));
    if matches!(experiment.source, Source::Mirflickr(..)) && examples.iter().any(is_theirs) {
        let (test, train) = examples.into_iter().partition(is_theirs);
        Ok(Split { train, test })
    } else if examples.len() <= TEST_PHOTOS {
        Ok(Split { train: Vec::new(), test: examples })
    } else {
        // With barely more photos than that, some must still be left to learn from.
        let share = TEST_PHOTOS as f64 / (examples.len() as f64).max(1.01 * TEST_PHOTOS as f64);
        Split::draw(examples, share, experiment.seed)
    }
}

fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

impl Rival {
    fn new(name: String, vectors: WordVectors, like: &'static WordModel) -> Self {
        Self { name, words: Arc::new(Neighbours::new(vectors)), like }
    }
}

impl Run<'_> {
    /// Learns from a corpus as it is, and again with the test photos' tags, as the thesis did for Flickr25K.
    fn learn(&mut self, name: &str, corpus: &Corpus) -> Result<(), Error> {
        let like = &WORD_MODELS[if corpus.len() < LARGE_CORPUS { 1 } else { 2 }];
        for (how, corpus) in [("without", corpus), ("with", &with_tags(corpus.clone(), &self.split.test))] {
            let name = format!("{name}, {how} the test photos' tags");
            match learn_words(corpus, &self.settings.words, self.bench) {
                Ok(vectors) => self.rivals.push(Rival::new(name, vectors, like)),
                Err(Error::Learn(tagwright_learn::Error::TooFewWords { .. })) => {
                    self.report.note(format!("Not run: {name}. Its {} words are too few to learn from.", corpus.len()));
                    // With the test photos' tags added, it would learn little but the answers.
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn score(&mut self, name: String, setup: Setup, words: &Arc<Neighbours>) -> Result<Scores, Error> {
        let setup = Setup { parents: self.settings.setup.parents, ..setup };
        self.runs.score(&self.exam, name, Matching::Partial, &InceptionWord2vec { setup, words: words.clone() })
    }

    /// Table 4.1, on the first corpus that can be learned from.
    fn trainings(&mut self, corpora: &[(String, Corpus)]) -> Result<(), Error> {
        let is_learned =
            |name: &str| self.rivals.iter().any(|rival| rival.name.starts_with(&format!("{name}, without")));
        let Some((name, corpus)) = corpora.iter().find(|(name, _)| is_learned(name)) else {
            self.report
                .note("Not run: Table 4.1. It needs a corpus by --words, or a SOURCE with more than the test photos.");
            return Ok(());
        };
        let mut rows = Vec::new();
        for (number, SkipGram { window, epochs, iterations, .. }) in (1..).zip(published::trainings()) {
            let vectors =
                learn_words(corpus, &SkipGram { window, epochs, iterations, ..self.settings.words }, self.bench)?;
            let words = Arc::new(Neighbours::new(vectors));
            let figures = self.score(format!("{name}, training {number}"), self.settings.setup, &words)?.figures;
            let figures = [Cell::Number(100.0 * figures.f_of_means.value), percent(figures.accuracy)];
            rows.push((number, [window, epochs, iterations].map(Cell::Count).into_iter().chain(figures).collect()));
        }
        let title = format!("Table 4.1: ways of training on {name}. The thesis found the fifth the most accurate");
        self.report.table(title, &["Training", "Window", "Epochs", "Iterations", "F", "Accuracy"], rows);
        Ok(())
    }

    /// Table 4.2.
    fn neighbours(&mut self) {
        let mut rows = Vec::new();
        for (place, query) in QUERIES.into_iter().enumerate() {
            let ours = self.rivals.iter().map(|rival| {
                let nearest = rival.words.vectors().nearest(query, 10);
                let words = nearest.map(|nearest| Vec::from_iter(nearest.iter().map(|near| near.word)).join(" "));
                (rival.name.clone(), words.unwrap_or("(not in its vocabulary)".into()))
            });
            let theirs =
                WORD_MODELS.iter().map(|model| (format!("{}, published", model.name), model.nearest[place].into()));
            rows.extend(ours.chain(theirs).map(|(name, words)| (query, vec![Cell::Text(name), Cell::Text(words)])));
        }
        self.report.table("Table 4.2: the ten nearest words", &["Word", "Vectors", "Nearest"], rows);
    }

    /// Table 5.1.
    fn common_tags(&mut self) {
        let ours = TagCounts::of(self.split.train.iter().chain(&self.split.test));
        let rows = (1..).zip(ours.iter().zip(COMMON_TAGS)).map(|(rank, ((tag, count), (theirs, their_count)))| {
            (
                rank,
                vec![
                    Cell::Text(tag.to_string()),
                    Cell::Count(count),
                    Cell::Text(theirs.into()),
                    Cell::Count(their_count),
                ],
            )
        });
        self.report.table(
            "Table 5.1: the commonest tags",
            &["Rank", "Tag", "Photos", "Published tag", "Published photos"],
            rows,
        );
    }

    /// Tables 6.1 to 6.3, and Figure 6.1.
    fn results(&mut self) -> Result<(), Error> {
        let Split { train, test } = self.split;
        let (counted, part) = if train.is_empty() { (test, "test") } else { (train, "training") };
        let frequent = self.exam.baseline(&TagCounts::of(counted), 5)?;
        let no_words = Arc::new(Neighbours::new(WordVectors::new(Vec::new(), 1, Vec::new())?));
        let alone = self.score(Setup::BASELINE.to_string(), Setup::BASELINE, &no_words)?;
        let rows = [
            (alone.name.clone(), cells(&alone, Some(published::BASELINE))),
            (format!("Five most frequent tags of the {part} photos"), cells(&frequent, None)),
        ];
        self.report.table("Without word vectors", &COLUMNS, rows);

        let (rivals, mut series) = (std::mem::take(&mut self.rivals), Vec::new());
        for Rival { name, words, like } in &rivals {
            let mut all = vec![alone.clone()];
            for setup in &Setup::ALL[1..] {
                all.push(self.score(format!("{name}: {setup}"), *setup, words)?);
            }
            let rows = Setup::ALL
                .iter()
                .zip(&all)
                .zip(like.results)
                .map(|((setup, ours), theirs)| (setup, cells(ours, Some(theirs))));
            let (count, WordModel { table, name: theirs, words: their_count, .. }) =
                (words.vectors().words().len(), like);
            self.report.table(
                format!("Table {table}: {name} ({count} words), beside {theirs} ({their_count})"),
                &COLUMNS,
                rows,
            );
            let point =
                |scores: &Scores| (100.0 * scores.figures.f_of_means.value, 100.0 * scores.figures.accuracy.value);
            let points = all.iter().map(point).collect();
            series.push((like.name, Series { name: name.clone(), points, mark: Mark::Dots }));
        }
        for (model, needs) in WORD_MODELS.iter().zip(NEEDS) {
            let ours = Vec::from_iter(series.extract_if(.., |(like, _)| *like == model.name).map(|(_, ours)| ours));
            if ours.is_empty() {
                self.report.note(format!("Not run: Table {}, {}. It needs {needs}.", model.table, model.name));
                continue;
            }
            let points = model.results.iter().map(|figures| (figures.f_score, figures.accuracy)).collect();
            let theirs = Series { name: format!("{}, published", model.name), points, mark: Mark::Rings };
            self.report.parts.push(Part::Plot(Plot {
                title: format!("Figure 6.1: accuracy against F, beside {}", model.name),
                axes: ["F, %", "Accuracy, %"],
                series: [vec![theirs], ours].concat(),
            }));
        }
        self.report.parts.push(self.exam.examples(&alone));
        self.rivals = rivals;
        Ok(())
    }

    /// Tables 6.4 to 6.6.
    fn examples(&mut self) -> Result<(), Error> {
        for published::Example { table, photo, google_news, flickr_368k } in EXAMPLES {
            let Some(example) =
                self.split.test.iter().chain(&self.split.train).find(|example| stem(&example.path) == photo)
            else {
                self.report.note(format!("Not run: Table {table}. It needs MIRFLICKR's {photo}.jpg in SOURCE."));
                continue;
            };
            let mut rows = vec![(
                "The photographer".into(),
                Vec::from_iter(example.keywords.iter().map(|tag| tag.name())).join(" "),
            )];
            for (_, features) in Sight::Inception.see(std::slice::from_ref(example), self.bench)? {
                for rival in &self.rivals {
                    let predictions = predict(features.numbers()?, Setup::new(5, 2), Some(&rival.words));
                    rows.push((
                        rival.name.clone(),
                        Vec::from_iter(predictions.into_iter().map(|found| found.tag)).join(" "),
                    ));
                }
            }
            rows.extend(
                [("GoogleNews-SLIM", google_news), ("Flickr368K", flickr_368k)]
                    .map(|(name, tags)| (format!("{name}, published"), tags.into())),
            );
            let rows = rows.into_iter().map(|(name, tags): (String, _)| (name, vec![Cell::Text(tags)]));
            self.report.table(format!("Table {table}: {photo}, with the top 5 + 2 nearest"), &["By", "Tags"], rows);
        }
        Ok(())
    }
}

const COLUMNS: [&str; 10] = [
    "Setup",
    "Precision",
    "Recall",
    "F",
    "F by photo",
    "Accuracy",
    "Thesis P",
    "Thesis R",
    "Thesis F",
    "Thesis accuracy",
];

fn cells(scores: &Scores, theirs: Option<published::Figures>) -> Vec<Cell> {
    let figures = &scores.figures;
    let ours = [figures.precision, figures.recall, figures.f_of_means, figures.f]
        .map(|figure| Cell::Number(100.0 * figure.value));
    let theirs =
        theirs.map(|theirs| [theirs.precision, theirs.recall, theirs.f_score, theirs.accuracy].map(Cell::Number));
    ours.into_iter().chain([percent(figures.accuracy)]).chain(theirs.unwrap_or([const { Cell::Empty }; 4])).collect()
}

fn percent(Interval { value, low, high }: Interval) -> Cell {
    Cell::Percentage(Interval { value: 100.0 * value, low: 100.0 * low, high: 100.0 * high })
}
