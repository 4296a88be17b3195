//! Fits the promotion and the confidence by cross-validation: half of a held-out photo's tags must find the rest.

use fastrand::Rng;
use rayon::prelude::*;

use super::{CooccurrenceSettings, Promotion, Rule, Table, suggest};
use crate::{Error, Labels, LogPlatt};

const FOLDS: usize = 5;
/// More photos a fold would cost time and change little.
const MOST_PHOTOS: usize = 2000;
/// The values tried for each constant.
const CONSTANTS: [f32; 13] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 9.0, 11.0, 14.0, 18.0, 32.0, 128.0];

pub struct Trials {
    rule: Rule,
    /// For each fold, counted without its photos.
    tables: Vec<Table>,
    photos: Vec<Trial>,
}

struct Trial {
    fold: usize,
    given: Vec<usize>,
    hidden: Vec<usize>,
}

impl Trials {
    pub fn new(labels: &Labels, settings: &CooccurrenceSettings) -> Self {
        let mut rng = Rng::with_seed(settings.seed);
        let mut trials = Self { rule: settings.rule, tables: Vec::new(), photos: Vec::new() };
        for fold in 0..FOLDS {
            let (mut held_out, rest) = labels.split(fold, FOLDS, settings.seed);
            trials.tables.push(Table::count(&labels.select(&rest), None, settings.measure, settings.candidates));
            rng.shuffle(&mut held_out);
            let photos = held_out.into_iter().map(|photo| &labels.photos()[photo]);
            for mut given in photos.filter(|tags| tags.len() > 1).take(MOST_PHOTOS).cloned() {
                rng.shuffle(&mut given);
                let mut hidden = given.split_off(given.len().div_ceil(2));
                given.sort_unstable();
                hidden.sort_unstable();
                trials.photos.push(Trial { fold, given, hidden });
            }
        }
        trials
    }

    /// Starts from the published constants and improves one at a time, twice round, by mean reciprocal rank.
    pub fn best_promotion(&self) -> Promotion {
        let changes: [fn(Promotion, f32) -> Promotion; 3] = [
            |promotion, rank| Promotion { rank, ..promotion },
            |promotion, descriptiveness| Promotion { descriptiveness, ..promotion },
            |promotion, stability| Promotion { stability, ..promotion },
        ];
        let mut best = (Promotion::PUBLISHED, self.merit(&Promotion::PUBLISHED));
        for change in changes.iter().chain(&changes) {
            for constant in CONSTANTS {
                let promotion = change(best.0, constant);
                let merit = self.merit(&promotion);
                if merit > best.1 {
                    best = (promotion, merit);
                }
            }
        }
        best.0
    }

    pub fn confidence(&self, promotion: &Promotion) -> Result<LogPlatt, Error> {
        let examples: Vec<_> = self.judged(promotion).flatten_iter().collect();
        // With too few photos for any suggestion, one right and one wrong give a gentle curve.
        LogPlatt::fit(if examples.is_empty() { vec![(0.01, false), (1.0, true)] } else { examples })
    }

    fn merit(&self, promotion: &Promotion) -> f64 {
        let firsts: Vec<_> = self.judged(promotion).map(|ranked| ranked.iter().position(|&(_, right)| right)).collect();
        firsts.into_iter().flatten().map(|before| 1.0 / (before + 1) as f64).sum()
    }

    /// For each photo, its suggestions' scores, best first, and whether each is right.
    fn judged(&self, promotion: &Promotion) -> impl IndexedParallelIterator<Item = Vec<(f32, bool)>> {
        self.photos.par_iter().map(|photo| {
            let suggestions = suggest(&self.tables[photo.fold], self.rule, promotion, &photo.given);
            suggestions.into_iter().map(|(tag, score)| (score, photo.hidden.binary_search(&tag).is_ok())).collect()
        })
    }
}
