//! The bytes that are the picture itself, which an edit of the metadata moves but does not change.

use std::io::{Read, Seek};
use std::ops::Range;

use super::source::Source;
use super::{Container, Items, gif, jpeg, tiff};
use crate::{Error, Format};

/// A gigapixel PNG has a few hundred thousand chunks.
pub(super) const MAX_PIECES: usize = 1 << 20;

/// A stripped RAW has the same few pixels, or bytes, in place of every picture.
const LEAST_PREVIEW_PIXELS: u64 = 160 * 120;
const LEAST_RAW_BYTES: u64 = 4 << 10;

/// Ranges of a file that are read as one stream.
pub(crate) struct PictureData {
    pub pieces: Vec<Range<u64>>,
    /// Whether the stream is compressed, so that a change anywhere alters its length or what follows.
    pub is_compressed: bool,
}

impl PictureData {
    /// The image data of a file of `len` bytes, or all of the file if that cannot be told from the rest.
    pub fn find(mut reader: impl Read + Seek, len: u64) -> Result<(Container, Self), Error> {
        let mut source = Source::new(&mut reader, len);
        let found = Container::from_source(&mut source).map(|container| {
            let data = Self::of(&mut source, &container).and_then(|data| data.within(len));
            (container, data.unwrap_or_else(|| Self { pieces: Vec::from([source.all()]), is_compressed: false }))
        });
        source.finish()?;
        found.ok_or(if len == 0 { Error::Empty } else { Error::NotAPhoto })
    }

    pub fn len(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.end - piece.start).fold(0, u64::saturating_add)
    }

    /// Where `part` of the stream is in the file.
    pub fn locate(&self, part: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let pieces = self.pieces.iter().scan(0, move |passed, piece| {
            let (before, len) = (*passed, piece.end - piece.start);
            *passed += len;
            let in_file = |at: u64| piece.start + at.saturating_sub(before).min(len);
            Some(in_file(part.start)..in_file(part.end))
        });
        pieces.filter(|piece| !piece.is_empty())
    }

    fn of(source: &mut Source, container: &Container) -> Option<Self> {
        let preview = container.previews.iter().rfind(|preview| preview.format == Format::Jpeg);
        let preview = preview.filter(|preview| preview.size.area() >= LEAST_PREVIEW_PIXELS);
        let pieces = match (container.format, preview) {
            (Format::Jpeg, _) => jpeg::picture(source, &source.all()).ok()?,
            (Format::Raw, Some(preview)) => jpeg::picture(source, &preview.range).ok()?,
            (Format::Raw, None) => {
                let data = Self { pieces: tiff::all_pictures(source)?, is_compressed: false };
                return data.within(source.all().end).filter(|data| data.len() >= LEAST_RAW_BYTES);
            }
            (Format::Tiff, _) => return tiff::first_picture(source),
            (Format::Heif | Format::Avif, _) => extents(container.items.as_ref()?)?,
            (Format::Gif, _) => {
                let [palette, blocks] = container.picture.as_array()?;
                vec![palette.clone(), gif::first_image(source, blocks)?]
            }
            (Format::Png | Format::WebP | Format::JpegXl, _) => container.picture.clone(),
        };
        Some(Self { pieces, is_compressed: true })
    }

    /// Cut off where the file is, and with neighbours joined. `None` if that is nothing, or more than the file holds.
    fn within(mut self, len: u64) -> Option<Self> {
        let is_complete = self.pieces.len() < MAX_PIECES;
        self.pieces.retain_mut(|piece| {
            piece.end = piece.end.min(len);
            !piece.is_empty()
        });
        self.pieces.dedup_by(|next, piece| {
            let follows = next.start == piece.end;
            piece.end = if follows { next.end } else { piece.end };
            follows
        });
        (is_complete && (1..=len).contains(&self.len())).then_some(self)
    }
}

/// The primary item and its auxiliaries, such as transparency, each followed by its tiles.
fn extents(items: &Items) -> Option<Vec<Range<u64>>> {
    let auxiliaries = items.by_id.values().filter(|item| item.targets(b"auxl").any(|id| id == items.primary));
    let pictures = [items.by_id.get(&items.primary)?].into_iter().chain(auxiliaries);
    let parts = pictures.flat_map(|picture| {
        let tiles = picture.targets(b"dimg").filter_map(|id| items.by_id.get(&id));
        [picture].into_iter().chain(tiles)
    });
    Some(parts.flat_map(|part| part.extents.iter().cloned()).take(MAX_PIECES).collect())
}
