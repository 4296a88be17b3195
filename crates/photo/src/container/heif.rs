//! HEIC and AVIF: the primary item's geometry and the items that describe it.

use super::boxes::Boxes;
use super::items::{self, Item};
use super::source::{Fields, Source, check_block_size};
use super::{Container, Fault, Orientation, Size};

pub(super) fn read(source: &mut Source, container: &mut Container) -> Result<(), Fault> {
    let meta = Boxes(source.all()).find(source, b"meta")?;
    let items = items::read(source, meta.ok_or_else(|| Fault::damaged("no table of items"))?)?;
    // Gain maps and mattes have XMP of their own.
    let describes_primary =
        |item: &&Item| item.targets(b"cdsc").next().is_none() || item.targets(b"cdsc").any(|id| id == items.primary);
    for item in items.by_id.values().filter(describes_primary) {
        if &item.kind == b"Exif" {
            let outcome = data(source, item).and_then(|data| container.add_exif_box(&data));
            container.problems.check("EXIF", outcome);
        } else if item.is_xmp {
            container.xmp.extend(container.problems.check("XMP", data(source, item)));
        }
    }
    let outcome = match items.by_id.get(&items.primary) {
        Some(primary) => read_geometry(source, primary, container),
        None => Err(Fault::damaged("no primary picture")),
    };
    container.items = Some(items);
    outcome
}

fn data(source: &mut Source, item: &Item) -> Result<Vec<u8>, Fault> {
    let mut data = Vec::new();
    for extent in &item.extents {
        check_block_size((extent.end - extent.start).saturating_add(data.len() as u64))?;
        data.extend_from_slice(source.read(extent.clone())?);
    }
    Ok(data)
}

fn read_geometry(source: &mut Source, picture: &Item, container: &mut Container) -> Result<(), Fault> {
    let mut orientation = Orientation::default();
    for (kind, body) in &picture.properties {
        let mut fields = Fields(source.head(body, 16)?);
        match kind {
            b"ispe" if container.size.is_none() => {
                let _version = fields.take(4)?;
                container.size = Size::new(fields.big(4)?, fields.big(4)?);
            }
            b"clap" => {
                let mut fraction = || Ok(fields.big(4)?.checked_div(fields.big(4)?).unwrap_or(0));
                // A crop that comes after a turn is given in turned coordinates.
                let crop = Size::new(fraction()?, fraction()?).map(|crop| orientation.upright(crop));
                container.size = crop.or(container.size);
            }
            b"irot" => {
                let anticlockwise = fields.big(1)? as u8 & 3;
                orientation = orientation.then_turned(4 - anticlockwise);
            }
            b"imir" => {
                let exchanges_top_and_bottom = fields.big(1)? & 1 == 0;
                orientation = orientation.then_mirrored().then_turned(2 * u8::from(exchanges_top_and_bottom));
            }
            _ => {}
        }
    }
    let is_stated = picture.property(b"irot").or(picture.property(b"imir")).is_some();
    container.orientation = if is_stated { orientation } else { pending_turn(container).unwrap_or_default() };
    Ok(())
}

/// EXIF's quarter turn, if the size that EXIF gives shows that the pixels have not been turned already.
fn pending_turn(container: &Container) -> Option<Orientation> {
    let (size, turn) = (container.size?, container.exif.orientation());
    (container.exif.size()? == size && turn.upright(size) != size).then_some(turn)
}

impl Container {
    /// Adds EXIF as HEIF and JPEG XL store it: after a number that says where its header is.
    pub(super) fn add_exif_box(&mut self, data: &[u8]) -> Result<(), Fault> {
        let mut fields = Fields(data);
        let padding = fields.big(4)?;
        fields.take(padding)?;
        self.add_exif_bytes(fields.0);
        Ok(())
    }
}
