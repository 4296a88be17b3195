//! Fujifilm's RAF: a fixed header, a JPEG that carries the metadata, and records about the sensor.

use super::source::{Fields, Source, span};
use super::{Container, Fault, Size, jpeg};

const POINTERS_OFFSET: u64 = 84;
const CROPPED_SIZE: u64 = 0x0111;

pub(super) fn read(source: &mut Source, container: &mut Container) -> Result<(), Fault> {
    let mut pointers = source.fields(POINTERS_OFFSET, 16)?;
    let preview = span(pointers.big(4)?, pointers.big(4)?);
    let records = span(pointers.big(4)?, pointers.big(4)?);
    // The size records come first, and are not needed to show the preview.
    let records = source.head(&records, 4096);
    container.size = records.and_then(|records| sensor_size(Fields(records))).ok().flatten();
    container.add_preview(source, preview.clone());
    jpeg::read(source, preview, container)
}

fn sensor_size(mut records: Fields) -> Result<Option<Size>, Fault> {
    for _ in 0..records.big(4)? {
        let (tag, len) = (records.big(2)?, records.big(2)?);
        let mut value = Fields(records.take(len)?);
        if tag == CROPPED_SIZE {
            let height = value.big(2)?;
            return Ok(Size::new(value.big(2)?, height));
        }
    }
    Ok(None)
}
