//! HEIF's table of items (ISO/IEC 23008-12): the pictures, tiles and metadata in a HEIC or AVIF.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Fault;
use super::boxes::{Boxes, MediaBox};
use super::source::{Fields, Source, after, span};

/// A gigapixel grid has a few thousand tiles.
const MAX_ENTRIES: u64 = 1 << 18;

/// The items of a HEIC or AVIF file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Items {
    /// The id of the picture to show.
    pub primary: u32,
    /// Every item.
    pub by_id: BTreeMap<u32, Item>,
}

/// A picture, a tile or a block of metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Item {
    /// Such as `hvc1`, `av01`, `grid`, `Exif` or `mime`.
    pub kind: [u8; 4],
    /// Whether this is a `mime` item that holds XMP.
    pub is_xmp: bool,
    /// The ranges of the file that, joined, are the item's data. They may lie past its end.
    pub extents: Vec<Range<u64>>,
    /// The type of each property and the range of its box's body, in the order in which they apply.
    pub properties: Vec<([u8; 4], Range<u64>)>,
    /// The type and target of each reference from this item, such as `dimg` from a grid to its
    /// tiles, or `thmb`, `auxl` and `cdsc` to the picture that this item serves.
    pub references: Vec<([u8; 4], u32)>,
}

impl Item {
    /// The range of the body of the first property of this `kind`.
    pub fn property(&self, kind: &[u8; 4]) -> Option<Range<u64>> {
        let found = self.properties.iter().find(|(other, _)| other == kind);
        found.map(|(_, body)| body.clone())
    }

    /// The items that this one refers to with this `kind` of reference, in order.
    pub fn targets(&self, kind: &[u8; 4]) -> impl Iterator<Item = u32> {
        let references = self.references.iter().filter(move |(other, _)| other == kind);
        references.map(|&(_, target)| target)
    }
}

/// Reads the body of a `meta` box.
pub(super) fn read(source: &mut Source, meta: Range<u64>) -> Result<Items, Fault> {
    let children = after(&meta, 4);
    let inline_data = Boxes(children.clone()).find(source, b"idat")?;
    let mut table = Table::default();
    let mut boxes = Boxes(children);
    while let Some(MediaBox { kind, body }) = boxes.next(source)? {
        match &kind {
            b"pitm" => {
                let mut fields = Fields(source.read(body)?);
                let id_len = id_len(version(&mut fields)?, 1);
                table.items.primary = fields.big(id_len)? as u32;
            }
            b"iinf" => table.read_kinds(source, body)?,
            b"iloc" => {
                let file = source.all();
                table.read_locations(Fields(source.read(body)?), &file, inline_data.as_ref())?;
            }
            b"iref" => table.read_references(source, body)?,
            b"iprp" => table.read_properties(source, body)?,
            _ => {}
        }
    }
    Ok(table.items)
}

/// Takes the version and flags that begin a "full" box, and gives the version.
fn version(fields: &mut Fields) -> Result<u64, Fault> {
    Ok(fields.big(4)? >> 24)
}

/// Each box widened its item ids and counts from some version on.
fn id_len(version: u64, wide_since: u64) -> u64 {
    if version >= wide_since { 4 } else { 2 }
}

#[derive(Default)]
struct Table {
    items: Items,
    entries: u64,
}

impl Table {
    /// The item to add one more fact to.
    fn item(&mut self, id: u64) -> Result<&mut Item, Fault> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            return Err(Fault::OverLimit { limit: MAX_ENTRIES, unit: "HEIF table entries" });
        }
        Ok(self.items.by_id.entry(id as u32).or_default())
    }

    fn read_kinds(&mut self, source: &mut Source, body: Range<u64>) -> Result<(), Fault> {
        let count_len = id_len(version(&mut source.fields(body.start, 4)?)?, 1);
        let mut boxes = Boxes(after(&body, 4 + count_len));
        while let Some(entry) = boxes.find(source, b"infe")? {
            let mut fields = Fields(source.read(entry)?);
            let version = version(&mut fields)?;
            let item = self.item(fields.big(id_len(version, 3))?)?;
            let _protection = fields.take(2)?;
            if version >= 2 {
                item.kind = fields.array()?;
            }
            let _name = fields.until_zero();
            item.is_xmp = fields.until_zero() == b"application/rdf+xml";
        }
        Ok(())
    }

    fn read_locations(
        &mut self,
        mut fields: Fields,
        file: &Range<u64>,
        inline_data: Option<&Range<u64>>,
    ) -> Result<(), Fault> {
        let version = version(&mut fields)?;
        let lens = fields.big(2)?;
        let [offset_len, length_len, base_len, index_len] = [12, 8, 4, 0].map(|shift| lens >> shift & 0xF);
        let index_len = if version == 0 { 0 } else { index_len };
        for _ in 0..fields.big(id_len(version, 2))? {
            let id = fields.big(id_len(version, 2))?;
            self.item(id)?;
            let method = if version == 0 { 0 } else { fields.big(2)? & 0xF };
            let is_in_this_file = fields.big(2)? == 0;
            let space = match method {
                0 if is_in_this_file => Some(file),
                1 => inline_data,
                _ => None,
            };
            let base = fields.big(base_len)?;
            for _ in 0..fields.big(2)? {
                fields.take(index_len)?;
                let (offset, len) = (fields.big(offset_len)?, fields.big(length_len)?);
                let extent = space.map(|space| {
                    let start = space.start.saturating_add(base).saturating_add(offset);
                    if len == 0 { start..space.end.max(start) } else { span(start, len) }
                });
                self.item(id)?.extents.extend(extent);
            }
        }
        Ok(())
    }

    fn read_references(&mut self, source: &mut Source, body: Range<u64>) -> Result<(), Fault> {
        let id_len = id_len(version(&mut source.fields(body.start, 4)?)?, 1);
        let mut boxes = Boxes(after(&body, 4));
        while let Some(MediaBox { kind, body }) = boxes.next(source)? {
            let mut fields = Fields(source.read(body)?);
            let from = fields.big(id_len)?;
            for _ in 0..fields.big(2)? {
                let target = fields.big(id_len)? as u32;
                self.item(from)?.references.push((kind, target));
            }
        }
        Ok(())
    }

    fn read_properties(&mut self, source: &mut Source, body: Range<u64>) -> Result<(), Fault> {
        let mut boxes = Boxes(body);
        let mut list = Boxes(boxes.find(source, b"ipco")?.unwrap_or_default());
        let mut properties = Vec::new();
        while let Some(MediaBox { kind, body }) = list.next(source)? {
            properties.push((kind, body));
        }
        while let Some(associations) = boxes.find(source, b"ipma")? {
            let mut fields = Fields(source.read(associations)?);
            let [version, _, _, flags] = fields.array()?;
            // The top bit of an index says whether the property is essential.
            let (index_len, index_mask) = if flags & 1 == 0 { (1, 0x7F) } else { (2, 0x7FFF) };
            for _ in 0..fields.big(4)? {
                let id = fields.big(id_len(version.into(), 1))?;
                for _ in 0..fields.big(1)? {
                    let index = (fields.big(index_len)? & index_mask).checked_sub(1);
                    let property = index.and_then(|index| properties.get(index as usize));
                    self.item(id)?.properties.extend(property.cloned());
                }
            }
        }
        Ok(())
    }
}
