//! Finding a JPEG's markers, and the bytes between them.

pub(super) const BASELINE: u8 = 0xC0;
pub(super) const EXTENDED: u8 = 0xC1;
pub(super) const PROGRESSIVE: u8 = 0xC2;
pub(super) const HUFFMAN_TABLES: u8 = 0xC4;
pub(super) const FIRST_RESTART: u8 = 0xD0;
pub(super) const LAST_RESTART: u8 = 0xD7;
pub(super) const START_OF_IMAGE: u8 = 0xD8;
pub(super) const END_OF_IMAGE: u8 = 0xD9;
pub(super) const START_OF_SCAN: u8 = 0xDA;
pub(super) const QUANTISERS: u8 = 0xDB;
pub(super) const RESTART_INTERVAL: u8 = 0xDD;

/// Moves the bytes before the next marker to `data`, without the zero that follows each 0xFF.
pub(super) fn unstuff(bytes: &mut &[u8], data: &mut Vec<u8>) {
    data.clear();
    let mut start = 0;
    let mut end = bytes.len();
    for at in memchr::memchr_iter(0xFF, bytes) {
        if bytes.get(at + 1) != Some(&0) {
            end = at;
            break;
        }
        data.extend_from_slice(&bytes[start..=at]);
        start = at + 2;
    }
    data.extend_from_slice(&bytes[start..end]);
    *bytes = &bytes[end..];
}

/// Passes over anything up to the next marker, and the marker.
pub(super) fn next_marker(bytes: &mut &[u8]) -> Option<u8> {
    let is_marker = |at: &usize| !matches!(bytes.get(at + 1), None | Some(0 | 0xFF));
    let at = memchr::memchr_iter(0xFF, bytes).find(is_marker)?;
    bytes.split_off(..at + 2)?.last().copied()
}

/// Takes what follows a marker: a length that counts itself, then the body.
pub(super) fn segment<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = u16::from_be_bytes(*bytes.first_chunk()?).max(2);
    bytes.split_off(..usize::from(len))?.get(2..)
}
