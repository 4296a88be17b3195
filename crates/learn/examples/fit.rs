//! Times the fitting for `bench/fit.py`: `fit pca|gmm|svm REPEATS ROWS COLUMNS [TAGS]`.
//!
//! Stdin has the matrix as little-endian floats, then for `svm` a byte for each photo and tag.
//! Prints the seconds that each fit took and the fitted model as JSON.

use std::error::Error;
use std::io::Read;
use std::time::Instant;

use ndarray::Array2;
use tagwright_learn::{Gmm, Labels, Pca, Svms};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let size = |at: usize| arguments.get(at).and_then(|size| size.parse().ok()).ok_or("a number is missing");
    let (repeats, shape): (usize, (usize, usize)) = (size(2)?, (size(3)?, size(4)?));
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let (floats, marks) = bytes.split_at_checked(4 * shape.0 * shape.1).ok_or("the matrix is cut off")?;
    let data = Array2::from_shape_vec(shape, floats.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())?;

    match arguments[1].as_str() {
        "pca" => timed(repeats, || Pca::fit(data.view(), &Default::default())),
        "gmm" => timed(repeats, || Gmm::fit(data.view(), &Default::default())),
        "svm" => {
            let tags = size(5)?;
            let photos = marks.chunks(tags).map(|marks| (0..tags).filter(|&tag| marks[tag] != 0).collect());
            let labels = Labels::new(tags, photos)?;
            timed(repeats, || Svms::fit(data.view(), &labels, &Default::default()))
        }
        other => Err(format!("unknown model {other}").into()),
    }
}

fn timed<T: serde::Serialize>(
    repeats: usize,
    fit: impl Fn() -> Result<T, tagwright_learn::Error>,
) -> Result<(), Box<dyn Error>> {
    let (mut seconds, mut model) = (Vec::new(), None);
    for _ in 0..repeats {
        let start = Instant::now();
        model = Some(fit()?);
        seconds.push(start.elapsed().as_secs_f64());
    }
    println!("{}", serde_json::json!({ "seconds": seconds, "model": model }));
    Ok(())
}
