//! HEIC and AVIF, which differ only in the codec of their tiles.

mod av1;
mod hevc;
mod item;
mod tile;

use super::{
    Input, Picture, Target, budget,
    raster::{Layout, Raster, Size, grounded},
    resize::Resizer,
    total_len,
};
use crate::{
    Error,
    container::{Container, Item},
};
use item::{File, Grid};
use tile::{Settings, Signal, WRONG_SIZE};

/// Deblocking and film grain do not show after a reduction by this much.
const REDUCTION_THAT_HIDES_FILTERS: usize = 4;
const REDUCTION_THAT_HIDES_FINE_FILTERS: usize = 2;
/// AV1's eight for reference, the one that waits to be shown, and the one being decoded.
const MOST_KEPT_FRAMES: u64 = 10;

pub(super) fn decode(input: &mut dyn Input, container: &Container, target: &Target) -> Result<Picture, Error> {
    let mut file = File::new(input, container)?;
    let primary = file.primary()?;
    let size = file.crop(primary)?.size;
    let alpha = file.alpha()?;
    if alpha.is_none()
        && let Some(thumbnail) = file.thumbnail(|small| small.has_shape_of(size) && target.accepts(small, size))
        && let Ok(picture) = opaque(&mut file, thumbnail, target.size_for(size), target)
    {
        return Ok(picture);
    }
    let mut picture = opaque(&mut file, primary, target.size_for(size), target)?;
    if let Some(alpha) = alpha {
        let alpha = opaque(&mut file, alpha, picture.raster.size, target)?.raster;
        let is_premultiplied = primary.targets(b"prem").next().is_some();
        let pixels = picture.raster.samples.chunks_exact_mut(picture.raster.layout.channels());
        for (pixel, &alpha) in pixels.zip(alpha.samples.iter().step_by(alpha.layout.channels())) {
            pixel.iter_mut().for_each(|sample| *sample = grounded(*sample, alpha, is_premultiplied));
        }
    }
    Ok(picture)
}

/// Decodes one picture of the file, a row of tiles at a time, and resizes each plane on its own.
fn opaque<'a>(file: &mut File<'a>, item: &'a Item, wanted: Size, target: &Target) -> Result<Picture, Error> {
    let (crop, grid) = (file.crop(item)?, file.grid(item)?);
    let _memory = target.reserve(crop.size, memory(file, &grid)?)?;
    let settings = Settings {
        max_pixels: grid.padded_tile().area(),
        skips_filters: target.accepts(crop.size.divided(REDUCTION_THAT_HIDES_FILTERS), crop.size),
        skips_fine_filters: target.accepts(crop.size.divided(REDUCTION_THAT_HIDES_FINE_FILTERS), crop.size),
    };
    let mut resizers = Vec::new();
    let mut first: Option<(Vec<Size>, Signal)> = None;
    for (row, tiles) in grid.tiles.chunks(grid.columns).enumerate() {
        let fitting = |item: &&Item| match file.decode(item, settings)? {
            tile if tile.size.covers(grid.tile) && grid.padded_tile().covers(tile.size) => Ok(tile),
            _ => Err(file.damaged(WRONG_SIZE)),
        };
        let tiles = tiles.iter().map(fitting).collect::<Result<Vec<_>, _>>()?;
        let (cells, _) = first.get_or_insert_with(|| (tiles[0].cells().collect(), tiles[0].signal));
        if !tiles.iter().all(|tile| tile.cells().eq(cells.iter().copied())) {
            return Err(file.damaged(WRONG_SIZE));
        }
        if resizers.is_empty() {
            let resizer = |&cell| Resizer::subsampled(crop.size, cell, Layout::Grey, wanted);
            resizers = cells.iter().map(resizer).collect();
        }
        for (plane, (resizer, &cell)) in resizers.iter_mut().zip(&*cells).enumerate() {
            let (tile, kept) = (grid.tile.cells(cell), crop.size.cells(cell));
            let (left, top) = (crop.left / cell.width, crop.top / cell.height);
            let mut line = Vec::new();
            for y in (0..tile.height).filter(|y| (top..top + kept.height).contains(&(row * tile.height + y))) {
                line.clear();
                for part in &tiles {
                    line.extend_from_slice(&part.planes[plane].row(y)[..tile.width]);
                }
                resizer.push(&line[left..left + kept.width]);
            }
        }
    }
    let (_, signal) = first.ok_or(Error::NoPixels)?;
    let (ycbcr, colour) = file.colours(&[item, grid.tiles[0]], signal)?;
    let planes: Vec<_> = resizers.into_iter().map(Resizer::finish).collect();
    let mut raster = Raster::from_planes(&planes, if planes.len() == 1 { Layout::Grey } else { Layout::Rgb });
    ycbcr.to_rgb(&mut raster);
    Ok(Picture { raster, colour })
}

/// For the most demanding tile, beside the rest of its row.
fn memory(file: &mut File, grid: &Grid) -> Result<u64, Error> {
    let (pixels, mut most) = (grid.padded_tile().area(), 0);
    for tile in &grid.tiles {
        let frames = file.frames(tile)?;
        // Three 16-bit planes for each frame, and our narrowed ones; HEVC's filters work on a copy.
        let decoding = if &tile.kind == b"av01" { 3 + 7 * frames.min(MOST_KEPT_FRAMES) } else { 15 };
        let per_pixel = decoding + 3 * (grid.columns as u64 - 1);
        most = most.max((pixels * per_pixel).saturating_add(total_len(&tile.extents).saturating_mul(3)));
        budget::check_frames(frames.saturating_sub(1), pixels)?;
    }
    Ok(most)
}
