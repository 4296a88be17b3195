//! An evaluation as tables, plots and examples.

use tagwright_learn::metrics::Interval;
use tagwright_photo::Keyword;

use super::exam::{Exam, MOST_TAGS};
use super::{Evaluation, Scores};
use crate::report::{Cell, Mark, Part, Plot, Report, Series, Shown};

const EXAMPLES: usize = 12;
/// How far down the ranking the plot of success goes.
const RANKS: usize = 20;

type Measure = (&'static str, fn(&Scores) -> Interval);

const MEASURES: [Measure; 10] = [
    ("MRR", |scores| scores.figures.mrr),
    ("Success@1", |scores| scores.figures.success_at_1),
    ("Success@5", |scores| scores.figures.success_at_5),
    ("Precision@5", |scores| scores.figures.precision_at_5),
    ("mAP", |scores| scores.map),
    ("Precision", |scores| scores.figures.precision),
    ("Recall", |scores| scores.figures.recall),
    ("F, mean of photos", |scores| scores.figures.f),
    ("F of the means", |scores| scores.figures.f_of_means),
    ("Accuracy", |scores| scores.figures.accuracy),
];

impl Evaluation {
    /// The figures beside the baseline's, then plots, examples and each tag's figures.
    pub fn report(&self) -> Report {
        let (both, name) = ([&self.method, &self.baseline], &self.method.name);
        let mut report = Report::new(format!("Evaluation of {name}"));
        let (photos, tags) = (self.method.figures.photos, self.exam.tags.len());
        let task =
            if self.completion { " Every other tag of a photo was given, and the rest were to be found." } else { "" };
        let limit = if tags == MOST_TAGS { "commonest " } else { "" };
        report.note(format!("{photos} test photos with tags, and their {tags} {limit}tags.{task}"));
        report.note(&self.origin);
        self.left_out.iter().for_each(|left_out| report.note(format!("{left_out}.")));
        self.overlap().into_iter().for_each(|warning| report.note(format!("Warning: {warning}.")));

        let rows = MEASURES.map(|(name, measure)| (name, both.map(|scores| Cell::Interval(measure(scores))).into()));
        let lengths = ("Tags predicted a photo", both.map(|scores| Cell::Number(scores.tags_a_photo)).into());
        report.table("Figures", &["Measure", name, &self.baseline.name], rows.into_iter().chain([lengths]));
        report.parts.extend([self.success(), self.average_precisions(), self.exam.examples(&self.method)]);

        let rows = self.method.tags.iter().zip(&self.baseline.tags).map(|(own, baseline)| {
            let (figures, precisions) = (own.figures, [own.average_precision, baseline.average_precision]);
            let numbers =
                precisions.into_iter().chain([figures.precision, figures.recall, figures.f]).map(Cell::Number);
            (&own.tag, [figures.relevant, figures.predicted].map(Cell::Count).into_iter().chain(numbers).collect())
        });
        report.table("Tags", &["Tag", "Photos", "Predicted", "AP", "Baseline AP", "Precision", "Recall", "F"], rows);
        report
    }

    fn success(&self) -> Part {
        let series = [&self.method, &self.baseline].map(|scores| {
            let within = |rank| {
                scores.answers.iter().filter(|answer| answer.before_hit.is_some_and(|before| before < rank)).count()
            };
            let points = (1..=RANKS).map(|rank| (rank as f64, within(rank) as f64 / scores.figures.photos as f64));
            Series { name: scores.name.clone(), points: points.collect(), mark: Mark::Line }
        });
        let title = "How often one of the first k tags is right".into();
        Part::Plot(Plot { title, axes: ["k", "Success@k"], series: series.into() })
    }

    fn average_precisions(&self) -> Part {
        let series = [(&self.method, Mark::Dots), (&self.baseline, Mark::Line)].map(|(scores, mark)| {
            let points = scores.tags.iter().map(|tag| (tag.figures.relevant as f64, tag.average_precision));
            Series { name: scores.name.clone(), points: points.collect(), mark }
        });
        let title = "How well each tag's photos are found".into();
        Part::Plot(Plot { title, axes: ["Test photos with the tag", "Average precision"], series: series.into() })
    }
}

impl Exam {
    /// Photos evenly spaced from the best answer to the worst, so that they flatter nothing.
    pub fn examples(&self, scores: &Scores) -> Part {
        let mut all: Vec<_> = self.cases.iter().zip(&scores.answers).collect();
        all.retain(|(case, _)| !case.example.keywords.is_empty());
        all.sort_by_key(|(_, answer)| {
            let hits = answer.predicted.iter().filter(|(_, is_right)| *is_right).count();
            (answer.before_hit.unwrap_or(usize::MAX), usize::MAX - hits)
        });
        let names = |keywords: &[Keyword]| keywords.iter().map(|keyword| keyword.name().into()).collect();
        let count = EXAMPLES.min(all.len());
        let photos =
            (0..count).map(|place| all[place * (all.len() - 1) / (count - 1).max(1)]).map(|(case, answer)| Shown {
                path: case.example.path.clone(),
                suggested: answer
                    .predicted
                    .iter()
                    .map(|(found, is_right)| (found.keyword.name().into(), *is_right))
                    .collect(),
                given: names(&case.given),
                truth: names(&case.example.keywords),
            });
        Part::Photos {
            title: format!("Examples of {}, from the best to the worst", scores.name),
            photos: photos.collect(),
        }
    }
}
