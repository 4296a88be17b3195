//! Photoshop's image resources, in which JPEG, and often TIFF and PNG, wrap IPTC.

use super::source::Fields;
use super::{Container, Fault};

const IPTC_RESOURCE: u64 = 0x0404;

/// What precedes the resources in a JPEG segment.
pub(super) const SIGNATURE: &[u8] = b"Photoshop 3.0\0";

impl Container {
    /// Adds IPTC datasets, bare or among Photoshop's resources.
    pub(super) fn add_iptc(&mut self, bytes: &[u8]) {
        let bytes = bytes.strip_prefix(SIGNATURE).unwrap_or(bytes);
        if bytes.starts_with(b"8BIM") {
            let found = self.problems.check("IPTC", find_iptc(Fields(bytes)));
            self.iptc.extend(found.flatten().map(<[u8]>::to_vec));
        } else if !bytes.is_empty() {
            self.iptc.push(bytes.to_vec());
        }
    }
}

fn find_iptc(mut resources: Fields<'_>) -> Result<Option<&[u8]>, Fault> {
    // Anything shorter than a resource's header, or without a signature, is padding.
    while resources.0.len() >= 12 && resources.take(4)?.iter().all(u8::is_ascii_alphanumeric) {
        let id = resources.big(2)?;
        // The name with its length byte, and the data, are each padded to an even length.
        let name_len = resources.big(1)?;
        resources.take(name_len | 1)?;
        let len = resources.big(4)?;
        let data = resources.take(len.min(resources.0.len() as u64))?;
        if id == IPTC_RESOURCE && !data.is_empty() {
            return Ok(Some(data));
        }
        resources.take((len % 2).min(resources.0.len() as u64))?;
    }
    Ok(None)
}
