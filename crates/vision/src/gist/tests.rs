use std::f64::consts::TAU;

use super::fourier::Fourier;
use super::*;
use crate::cpu::on_every_cpu;

/// Rings, a slanted edge and a little colour, as `reference.py` draws them.
fn scene(side: usize) -> Vec<u8> {
    let pixel =
        |y: usize, x: usize| [(x * x + 3 * y * y) / 40 % 256, if 2 * x > y + 30 { 200 } else { 20 }, x * y % 97];
    (0..side * side).flat_map(|at| pixel(at / side, at % side)).map(|value| value as u8).collect()
}

fn gist(settings: GistSettings) -> Gist {
    Gist::new(settings, InstructionSet::available()[0]).unwrap()
}

#[test]
fn agrees_with_scipy() {
    let cases: Vec<(GistSettings, Vec<f32>)> = serde_json::from_str(include_str!("reference.json")).unwrap();
    assert_eq!(cases[0].0, GistSettings::default());
    for (settings, expected) in cases {
        for instructions in InstructionSet::available() {
            let gist = Gist::new(settings, instructions).unwrap();
            let found = gist.describe(&scene(gist.side())).unwrap();
            assert_eq!((found.len(), gist.dimensions()), (expected.len(), expected.len()));
            for (found, expected) in found.iter().zip(&expected) {
                assert!((found - expected).abs() < 2e-5, "{found}, not {expected}, with {}", instructions.name());
            }
        }
    }
}

#[test]
fn transforms_as_the_definition_says() {
    fn test<C: Cpu>(cpu: C) {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in [96, 97, 100, 128, 105, 138, 192, 320] {
            let fourier = Fourier::new(cpu, length);
            let (mut samples, lane) = (fourier.samples(), rng.usize(..C::LANES));
            let input: Vec<_> = (0..length).map(|_| (rng.f32(), rng.f32())).collect();
            for (&place, &value) in fourier.places.iter().zip(&input) {
                let sample = &mut samples[place];
                (sample.re.values_mut()[lane], sample.im.values_mut()[lane]) = value;
            }
            fourier.transform(&mut samples);
            for (k, sample) in samples.iter().enumerate() {
                let (mut re, mut im) = (sample.re.values()[lane], sample.im.values()[lane]);
                for (n, &(a, b)) in input.iter().enumerate() {
                    let (sin, cos) = (-TAU * (k * n) as f64 / length as f64).sin_cos();
                    re -= a * cos as f32 - b * sin as f32;
                    im -= a * sin as f32 + b * cos as f32;
                }
                assert!(re.hypot(im) < 1e-3, "output {k} of {length} is off by {re}, {im}");
            }
        }
    }
    on_every_cpu!(test);
}

#[test]
fn quadrants_are_pictures_of_their_own() {
    let gist = gist(GistSettings { side: 32, ..GistSettings::default() });
    let whole = scene(gist.quadrants_side());
    let expected = [(0, 0), (0, 32), (32, 0), (32, 32)].map(|(top, left)| {
        let rows = whole.chunks(64 * 3).skip(top).take(32);
        gist.describe(&rows.flat_map(|row| &row[3 * left..][..3 * 32]).copied().collect::<Vec<_>>()).unwrap()
    });
    assert_eq!(gist.describe_quadrants(&whole).unwrap(), expected);
}

#[test]
fn a_blank_picture_gives_zeros() {
    assert_eq!(gist(GistSettings::default()).describe(&[90; 128 * 128 * 3]).unwrap(), [0.0; 512]);
}

#[test]
fn extreme_settings_give_numbers_in_a_space_of_their_own() {
    for (scales, orientations, blocks, prefilter) in [(8, 1, 8, 1.0), (1, 16, 1, 64.0), (8, 16, 3, 4.0)] {
        let odd = gist(GistSettings { side: 32, scales, orientations, blocks, prefilter });
        assert!(odd.describe(&scene(32)).unwrap().iter().all(|value| value.is_finite()));
        assert_ne!(odd.space(), gist(GistSettings { side: 32, ..GistSettings::default() }).space());
    }
}

#[test]
fn refuses_wrong_sizes_and_settings() {
    let usual = GistSettings::default();
    assert!(matches!(gist(usual).describe(&scene(64)), Err(Error::PictureSize { side: 128, .. })));
    assert!(matches!(gist(usual).describe_quadrants(&scene(128)), Err(Error::PictureSize { side: 256, .. })));
    for (settings, expected) in [
        (GistSettings { side: usize::MAX, ..usual }, "side"),
        (GistSettings { scales: 0, ..usual }, "scales"),
        (GistSettings { orientations: 0, ..usual }, "orientations"),
        (GistSettings { blocks: 0, ..usual }, "blocks"),
        (GistSettings { prefilter: f32::NAN, ..usual }, "prefilter"),
    ] {
        let result = Gist::new(settings, InstructionSet::available()[0]);
        assert!(matches!(result, Err(Error::GistSetting { name, .. }) if name == expected));
    }
}
