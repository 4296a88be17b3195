//! K-means: groups photos around the nearest of a few centres.
//!
//! Centres start far apart (greedy k-means++, Arthur and Vassilvitskii 2007). Each then moves to the mean of its
//! photos, in turns, until they rest (Lloyd 1982).

use fastrand::Rng;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::matrix::{self, product};

/// How [`Clusters`] are found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct KMeansSettings {
    /// How many centres.
    pub clusters: usize,
    /// The most turns to take.
    pub iterations: usize,
    /// Stop once the centres' squared moves add up to no more than this part of a feature's mean variance.
    pub tolerance: f32,
    /// Chooses the first centres.
    pub seed: u64,
}

impl Default for KMeansSettings {
    fn default() -> Self {
        Self { clusters: 100, iterations: 300, tolerance: 1e-4, seed: 0 }
    }
}

/// Photos grouped by k-means.
#[derive(Clone, Debug, PartialEq)]
pub struct Clusters {
    centres: Array2<f32>,
    members: Vec<usize>,
}

impl Clusters {
    /// Groups one row a photo.
    pub fn fit(data: ArrayView2<f32>, settings: &KMeansSettings) -> Result<Self, Error> {
        Error::unless(settings.clusters > 0, "clusters", "at least 1")?;
        Error::unless(settings.tolerance >= 0.0, "tolerance", "at least 0")?;
        Error::unless_enough(data.nrows(), settings.clusters, "the clusters")?;
        // Distances come from dot products, which lose precision far from the origin.
        let mean = matrix::mean(data);
        let data = &data - &mean;
        let squares = squared_lengths(data.view());
        match squares.sum() {
            0.0 => return Err(Error::AllAlike),
            total if !total.is_finite() => return Err(Error::NotFinite),
            _ => {}
        }

        let at_rest = settings.tolerance * squares.sum() / data.len() as f32;
        let mut centres = far_apart(data.view(), &squares, settings);
        let mut members = nearest(data.view(), &centres);
        for _ in 0..settings.iterations {
            let moved = means(data.view(), &members, &centres);
            let distance = (&moved - &centres).pow2().sum();
            centres = moved;
            members = nearest(data.view(), &centres);
            if distance <= at_rest {
                break;
            }
        }
        Ok(Self { centres: centres + mean, members })
    }

    /// One row a cluster.
    pub fn centres(&self) -> ArrayView2<'_, f32> {
        self.centres.view()
    }

    /// Each photo's cluster.
    pub fn members(&self) -> &[usize] {
        &self.members
    }
}

fn squared_lengths(rows: ArrayView2<f32>) -> Array1<f32> {
    rows.map_axis(Axis(1), |row| row.dot(&row))
}

/// Draws candidates in proportion to their squared distance from the centres so far, and keeps the best of a few.
fn far_apart(data: ArrayView2<f32>, squares: &Array1<f32>, settings: &KMeansSettings) -> Array2<f32> {
    let mut rng = Rng::with_seed(settings.seed);
    let features = data.t().as_standard_layout().into_owned();
    let mut candidates = vec![rng.usize(..data.nrows())];
    let (mut chosen, mut distances) = (Vec::new(), Array1::from_elem(data.nrows(), f32::MAX));
    while chosen.len() < settings.clusters {
        let mut outcomes = product(data.select(Axis(0), &candidates).view(), features.view());
        for (outcome, &candidate) in outcomes.outer_iter_mut().zip(&candidates) {
            let own = squares[candidate];
            Zip::from(outcome).and(squares).and(&distances).for_each(|dot, square, &before| {
                *dot = (square + own - 2.0 * *dot).max(0.0).min(before);
            });
        }
        let best = least(outcomes.sum_axis(Axis(1)).view());
        chosen.push(candidates[best]);
        distances.assign(&outcomes.row(best));

        let mut total = 0.0;
        let running = Vec::from_iter(distances.iter().map(|&distance| {
            total += f64::from(distance);
            total
        }));
        let draw = |at: f64| running.partition_point(|&sum| sum <= at * total).min(data.nrows() - 1);
        candidates = (0..2 + (settings.clusters as f32).ln() as usize).map(|_| draw(rng.f64())).collect();
    }
    data.select(Axis(0), &chosen)
}

/// `|x − c|² = |x|² − 2 x·c + |c|²`, whose first term is the same for every centre.
fn nearest(data: ArrayView2<f32>, centres: &Array2<f32>) -> Vec<usize> {
    let (squares, pulls) = (squared_lengths(centres.view()), centres * -2.0);
    let batches = matrix::batches(data, |batch| {
        let distances = product(batch, pulls.t()) + &squares;
        distances.outer_iter().map(least).collect::<Vec<_>>()
    });
    batches.flatten_iter().collect()
}

/// A centre without photos stays where it is.
fn means(data: ArrayView2<f32>, members: &[usize], centres: &Array2<f32>) -> Array2<f32> {
    let (mut means, mut sizes) = (Array2::zeros(centres.dim()), vec![0usize; centres.nrows()]);
    for (row, &cluster) in data.outer_iter().zip(members) {
        let mut sum = means.row_mut(cluster);
        sum += &row;
        sizes[cluster] += 1;
    }
    for ((mut mean, centre), size) in means.outer_iter_mut().zip(centres.outer_iter()).zip(sizes) {
        if size == 0 { mean.assign(&centre) } else { mean /= size as f32 }
    }
    means
}

/// Where the first of the smallest values is.
fn least(values: ArrayView1<f32>) -> usize {
    values
        .iter()
        .enumerate()
        .fold((0, f32::INFINITY), |best, (at, &value)| if value < best.1 { (at, value) } else { best })
        .0
}
