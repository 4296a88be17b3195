use std::f64::consts::TAU;

use ndarray::{Array1, array};
use serde_json::json;
use tagwright_learn::{FisherSettings, Gmm, fisher_vectors};

use crate::assert_close;

const WEIGHTS: [f64; 2] = [0.3, 0.7];
const MEANS: [f64; 4] = [0.0, 1.0, 1.5, -0.5];
const DEVIATIONS: [f64; 4] = [0.8, 1.5, 1.2, 0.6];
const RAW: FisherSettings = FisherSettings { least_posterior: 0.0, power: 1.0, unit_length: false };

fn mixture() -> Gmm {
    let (weights, means) =
        (Array1::from_iter(WEIGHTS), Array1::from_iter(MEANS).into_shape_with_order((2, 2)).unwrap());
    let variances = Array1::from_iter(DEVIATIONS).pow2().into_shape_with_order((2, 2)).unwrap();
    serde_json::from_value(json!({ "weights": weights, "means": means, "variances": variances })).unwrap()
}

/// With the parameters in the Fisher vector's order, and the weights as logits.
fn log_likelihood(parameters: &[f64], photo: [f64; 2]) -> f64 {
    let (logits, components) = parameters.split_at(2);
    let densities = logits.iter().zip(components.chunks(4)).map(|(logit, component)| {
        let normal = |at: usize| {
            let (mean, deviation) = (component[at], component[2 + at]);
            (-0.5 * ((photo[at] - mean) / deviation).powi(2)).exp() / deviation / TAU.sqrt()
        };
        logit.exp() * normal(0) * normal(1)
    });
    (densities.sum::<f64>() / logits.iter().map(|logit| logit.exp()).sum::<f64>()).ln()
}

#[test]
fn is_the_numeric_gradient_over_the_root_of_the_information() {
    let (mut parameters, mut information) = (Vec::from(WEIGHTS.map(f64::ln)), Vec::from(WEIGHTS));
    for (weight, (means, deviations)) in WEIGHTS.iter().zip(MEANS.chunks(2).zip(DEVIATIONS.chunks(2))) {
        parameters.extend(means.iter().chain(deviations));
        for factor in [1.0, 2.0] {
            information.extend(deviations.iter().map(|deviation| factor * weight / deviation.powi(2)));
        }
    }
    for photo in [[0.7, 0.2], [-1.0, 2.0], [2.0, -0.9]] {
        let moved = |at: usize, step: f64| {
            let mut parameters = parameters.clone();
            parameters[at] += step;
            log_likelihood(&parameters, photo)
        };
        let expected = (0..10).map(|at| ((moved(at, 1e-5) - moved(at, -1e-5)) / 2e-5 / information[at].sqrt()) as f32);
        let found = fisher_vectors(&mixture(), array![[photo[0] as f32, photo[1] as f32]].view(), &RAW).unwrap();
        assert_close(&found, &Vec::from_iter(expected), 1e-5);
    }
}

#[test]
fn settings_thin_flatten_and_scale_it() {
    let vector = |settings| fisher_vectors(&mixture(), array![[-1.0, 2.0]].view(), &settings).unwrap();
    let (raw, thin) = (vector(RAW), vector(FisherSettings { least_posterior: 0.01, ..RAW }));
    assert!(raw.iter().all(|&entry| entry != 0.0));
    assert_close(&thin, raw.iter().take(6).chain(&[0.0; 4]), 0.0);

    let roots = raw.abs().sqrt() * raw.signum();
    let expected = &roots / roots.pow2().sum().sqrt();
    assert_close(&vector(FisherSettings { power: 0.5, unit_length: true, ..RAW }), &expected, 1e-6);
}
