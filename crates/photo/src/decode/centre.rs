//! The centre of a picture after bicubic resizing, as torchvision and Pillow make it for ImageNet classifiers.

use super::raster::Size;

type Pixel = [u8; 3];

/// The middle `wanted` of `pixels`, once these are scaled so that their shorter side is `side`, which covers `wanted`.
pub(super) fn crop(pixels: &[Pixel], size: Size, side: usize, wanted: Size) -> Vec<Pixel> {
    let scaled = |len: usize| (len as u64 * side as u64 / size.width.min(size.height) as u64) as usize;
    let columns = resize_rows(pixels, size.width, scaled(size.width), wanted.width);
    resize_rows(&columns, size.height, scaled(size.height), wanted.height)
}

/// Resizes rows of `from` pixels to `to`, and returns the middle `kept` columns as rows.
fn resize_rows(pixels: &[Pixel], from: usize, to: usize, kept: usize) -> Vec<Pixel> {
    let margin = ((to - kept) as f64 / 2.0).round_ties_even() as usize;
    let scale = from as f64 / to as f64;
    let stretch = scale.max(1.0);
    let mut columns = Vec::with_capacity(pixels.len() / from * kept);
    for column in margin..margin + kept {
        let centre = (column as f64 + 0.5) * scale;
        let taps = (centre - 2.0 * stretch + 0.5) as usize..from.min((centre + 2.0 * stretch + 0.5) as usize);
        let heights = taps.clone().map(|at| catmull_rom((at as f64 + 0.5 - centre).abs() / stretch));
        let total: f64 = heights.clone().sum();
        let weights: Vec<_> = heights.map(|height| (height / total) as f32).collect();
        columns.extend(pixels.chunks_exact(from).map(|row| {
            let mut sums = [0.5; 3];
            for (pixel, weight) in row[taps.clone()].iter().zip(&weights) {
                sums = std::array::from_fn(|channel| sums[channel] + f32::from(pixel[channel]) * weight);
            }
            sums.map(|sum| sum as u8)
        }));
    }
    columns
}

fn catmull_rom(distance: f64) -> f64 {
    match distance {
        ..1.0 => (1.5 * distance - 2.5) * distance * distance + 1.0,
        ..2.0 => ((-0.5 * distance + 2.5) * distance - 4.0) * distance + 2.0,
        _ => 0.0,
    }
}
