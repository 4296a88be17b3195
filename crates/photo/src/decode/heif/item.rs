//! What a HEIF file's items say about their pixels (ISO/IEC 23008-12).

use std::{ops::Range, slice};

use super::{
    av1, hevc,
    tile::{Settings, Signal, Tile},
};
use crate::{
    Error, Format,
    container::{Container, Item, Items},
    decode::{Colour, Input, budget, raster::Size, read_ranges, total_len, ycbcr::YCbCr},
};

/// Room for any colour profile.
const MAX_PROPERTY_BYTES: u64 = 16 << 20;
const ALPHA_KINDS: [&[u8]; 2] = [b"urn:mpeg:hevc:2015:auxid:1\0", b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0"];

/// The part of a picture that is shown.
pub(super) struct Crop {
    pub left: usize,
    pub top: usize,
    pub size: Size,
}

/// A picture's tiles, row by row. They cover the picture.
pub(super) struct Grid<'a> {
    pub tiles: Vec<&'a Item>,
    pub columns: usize,
    pub tile: Size,
}

impl Grid<'_> {
    /// The most that a tile may measure, as codecs pad a picture to whole blocks.
    pub fn padded_tile(&self) -> Size {
        Size { width: self.tile.width + 128, height: self.tile.height + 128 }
    }
}

pub(super) struct File<'a> {
    input: &'a mut dyn Input,
    items: &'a Items,
    format: Format,
}

impl<'a> File<'a> {
    pub fn new(input: &'a mut dyn Input, container: &'a Container) -> Result<Self, Error> {
        let format = container.format;
        let items =
            container.items.as_ref().ok_or_else(|| Error::damaged(format, "its table of pictures is missing"))?;
        Ok(Self { input, items, format })
    }

    pub fn damaged(&self, cause: &str) -> Error {
        Error::damaged(self.format, cause)
    }

    pub fn primary(&self) -> Result<&'a Item, Error> {
        self.item(self.items.primary)
    }

    /// The primary picture's transparency. Depth and gain maps are attached in the same way.
    pub fn alpha(&mut self) -> Result<Option<&'a Item>, Error> {
        for item in self.serving(b"auxl") {
            let kind = self.property(item, b"auxC")?;
            if ALPHA_KINDS.iter().any(|alpha| kind.get(4..).is_some_and(|kind| kind.starts_with(alpha))) {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    /// The smallest thumbnail whose size `serves`, among those that are turned like the primary picture.
    pub fn thumbnail(&mut self, serves: impl Fn(Size) -> bool) -> Option<&'a Item> {
        let turns = self.turns(self.primary().ok()?)?;
        let candidates = self.serving(b"thmb").filter_map(|item| {
            let size = self.crop(item).ok()?.size;
            (serves(size) && self.turns(item)? == turns).then_some((size.area(), item))
        });
        candidates.min_by_key(|&(area, _)| area).map(|(_, item)| item)
    }

    pub fn crop(&mut self, item: &Item) -> Result<Crop, Error> {
        let whole = self.size(item)?;
        let fractions: Vec<_> = words(&self.property(item, b"clap")?).map(|word| f64::from(word as i32)).collect();
        // The size and the centre's offset, along one axis.
        let span = |axis: usize, whole: usize| {
            let fraction = |at: usize| Some(fractions.get(2 * at)? / fractions.get(2 * at + 1)?);
            let (len, offset) = (fraction(axis)? as usize, fraction(2 + axis)?);
            let spare = whole.checked_sub(len).filter(|_| len > 0)?;
            Some((((spare as f64 / 2.0 + offset) as usize).min(spare), len))
        };
        let everything = ((0, whole.width), (0, whole.height));
        let ((left, width), (top, height)) = span(0, whole.width).zip(span(1, whole.height)).unwrap_or(everything);
        Ok(Crop { left, top, size: Size { width, height } })
    }

    /// A picture that is coded in one piece is a grid of one.
    pub fn grid(&mut self, item: &'a Item) -> Result<Grid<'a>, Error> {
        let size = self.size(item)?;
        let mut tiles = item.targets(b"dimg").map(|id| self.item(id)).collect::<Result<Vec<_>, _>>()?;
        if !matches!(&item.kind, b"grid" | b"iden") {
            tiles = vec![item];
        }
        let columns = match &item.kind {
            b"grid" => self.read(&item.extents)?.get(3).map_or(1, |&more| usize::from(more) + 1),
            _ => 1,
        };
        let tile = self.size(tiles.first().ok_or(Error::NoPixels)?)?;
        let have = Size { width: columns, height: tiles.len() / columns };
        if !have.covers(size.cells(tile)) {
            return Err(self.damaged("its tiles do not cover the picture"));
        }
        tiles.truncate(columns * size.cells(tile).height);
        Ok(Grid { tiles, columns, tile })
    }

    /// How many frames are decoded for a tile. This reserves memory of its own.
    pub fn frames(&mut self, tile: &Item) -> Result<u64, Error> {
        if &tile.kind != b"av01" {
            return Ok(1);
        }
        let _memory = budget::reserve(total_len(&tile.extents))?;
        Ok(av1::frames(&read_ranges(self.input, &tile.extents, self.format)?))
    }

    /// Decodes a tile, for which memory has been reserved.
    pub fn decode(&mut self, tile: &Item, settings: Settings) -> Result<Tile, Error> {
        let data = read_ranges(self.input, &tile.extents, self.format)?;
        match &tile.kind {
            b"hvc1" => hevc::decode(&self.property(tile, b"hvcC")?, &data, settings),
            b"av01" => av1::decode(data, settings),
            other => Err(Error::unsupported(self.format, format_args!("a picture of type {}", other.escape_ascii()))),
        }
    }

    /// What the first of `items` to say so says of the colours, else what the codec's `signal` says.
    pub fn colours(&mut self, items: &[&Item], signal: Signal) -> Result<(YCbCr, Colour), Error> {
        let (mut coded, mut profile) = (None, None);
        let properties = items.iter().flat_map(|item| &item.properties);
        for (_, body) in properties.filter(|(kind, _)| kind == b"colr") {
            match self.read(slice::from_ref(body))?.split_first_chunk() {
                Some((b"nclx", &[_, primaries, _, transfer, _, matrix, range, ..])) => {
                    let ycbcr = YCbCr { matrix, is_full_range: range >> 7 == 1 };
                    coded = coded.or(Some(Signal { primaries, transfer, ycbcr }));
                }
                Some((b"prof" | b"rICC", icc)) => profile = profile.or_else(|| Some(Colour::Icc(icc.to_vec()))),
                _ => {}
            }
        }
        let Signal { primaries, transfer, ycbcr } = coded.unwrap_or(signal);
        Ok((ycbcr, profile.unwrap_or(Colour::Coded { primaries, transfer })))
    }

    fn item(&self, id: u32) -> Result<&'a Item, Error> {
        self.items.by_id.get(&id).ok_or_else(|| self.damaged("a picture is missing"))
    }

    /// The items with this `kind` of reference to the primary picture.
    fn serving(&self, kind: &'static [u8; 4]) -> impl Iterator<Item = &'a Item> + use<'a> {
        let primary = self.items.primary;
        self.items.by_id.values().filter(move |item| item.targets(kind).any(|id| id == primary))
    }

    fn size(&mut self, item: &Item) -> Result<Size, Error> {
        let [_version, width, height] = words(&self.property(item, b"ispe")?).collect::<Vec<_>>()[..] else {
            return Err(self.damaged("a picture has no size"));
        };
        let size = Size::new(width, height);
        budget::check_size(size).map(|()| size)
    }

    fn turns(&mut self, item: &Item) -> Option<(u8, Vec<u8>)> {
        let rotation = self.property(item, b"irot").ok()?.first().copied();
        Some((rotation.unwrap_or(0), self.property(item, b"imir").ok()?))
    }

    /// Empty if the item has none.
    fn property(&mut self, item: &Item, kind: &[u8; 4]) -> Result<Vec<u8>, Error> {
        self.read(item.property(kind).as_slice())
    }

    fn read(&mut self, ranges: &[Range<u64>]) -> Result<Vec<u8>, Error> {
        if total_len(ranges) > MAX_PROPERTY_BYTES {
            return Err(self.damaged("a property is implausibly large"));
        }
        read_ranges(self.input, ranges, self.format)
    }
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_be_bytes)
}
