//! Times the fitting for `bench/fit.py`: `fit pca|gmm|svm ROWS COLUMNS [TAGS]`.
//!
//! Stdin has the matrix as little-endian floats, then for `svm` a byte for each photo and tag.
//! Prints the seconds taken and the fitted model as JSON.

use std::error::Error;
use std::io::Read;
use std::time::Instant;

use ndarray::Array2;
use tagwright_learn::{Gmm, Labels, Pca, Svms};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let size = |at: usize| arguments.get(at).and_then(|size| size.parse().ok()).ok_or("a size is missing");
    let shape: (usize, usize) = (size(2)?, size(3)?);
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let (floats, marks) = bytes.split_at_checked(4 * shape.0 * shape.1).ok_or("the matrix is cut off")?;
    let data = Array2::from_shape_vec(shape, floats.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())?;

    match arguments[1].as_str() {
        "pca" => timed(|| Pca::fit(data.view(), &Default::default())),
        "gmm" => timed(|| Gmm::fit(data.view(), &Default::default())),
        "svm" => {
            let tags = size(4)?;
            let photos = marks.chunks(tags).map(|marks| (0..tags).filter(|&tag| marks[tag] != 0).collect());
            let labels = Labels::new(tags, photos)?;
            timed(|| Svms::fit(data.view(), &labels, &Default::default()))
        }
        other => Err(format!("unknown model {other}").into()),
    }
}

fn timed<T: serde::Serialize>(fit: impl Fn() -> Result<T, tagwright_learn::Error>) -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    let model = fit()?;
    let seconds = start.elapsed().as_secs_f64();
    println!("{}", serde_json::json!({ "seconds": seconds, "model": model }));
    Ok(())
}
