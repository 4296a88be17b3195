//! Narrows or stretches TIFF's many kinds of sample to bytes.

use half::f16;

#[derive(Clone, Copy)]
pub(super) enum Samples {
    /// Several to a byte, with this many bits each.
    Packed(u8),
    /// Three bytes to a pixel, each as its difference from the pixel on the left.
    Differences,
    Integer {
        bytes: usize,
        is_signed: bool,
    },
    Float {
        bytes: usize,
        scale: Scale,
    },
}

/// Which float is white, and what the floats so far say of that.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    white: f32,
    peak: f32,
    /// How many more floats were far above white than were not.
    excess: i64,
}

impl Scale {
    const USUAL: Self = Self { white: 1.0, peak: 0.0, excess: 0 };
    /// HDR highlights go further, but not most of a picture.
    const FAR_ABOVE_WHITE: f32 = 4.0;

    fn level(&mut self, value: f32) -> u8 {
        if value.is_finite() {
            self.peak = self.peak.max(value);
            self.excess += if value > Self::FAR_ABOVE_WHITE { 1 } else { -1 };
        }
        (255.0 * value / self.white + 0.5) as u8
    }
}

impl Samples {
    /// From the tags BitsPerSample and SampleFormat.
    pub fn new(bits: u8, format: u16) -> Option<Self> {
        let bytes = usize::from(bits / 8);
        match (bits, format) {
            (1 | 2 | 4, 1) => Some(Self::Packed(bits)),
            (8 | 16 | 32 | 64, 1 | 2) => Some(Self::Integer { bytes, is_signed: format == 2 }),
            (16 | 32 | 64, 3) => Some(Self::Float { bytes, scale: Scale::USUAL }),
            _ => None,
        }
    }

    /// Some programs' floats count to 255 or 65,535. If those read so far do, takes their peak as white and says so.
    pub fn adapt_white(&mut self) -> bool {
        match self {
            Self::Float { scale, .. } if scale.excess > 0 => {
                scale.white = scale.peak;
                true
            }
            _ => false,
        }
    }

    /// Appends the `count` samples of `stored`, whose byte order is this machine's unless `is_swapped`.
    pub fn narrow(&mut self, stored: &[u8], is_swapped: bool, count: usize, levels: &mut Vec<u8>) {
        let start = levels.len();
        let is_big_endian = cfg!(target_endian = "big") != is_swapped;
        match *self {
            Self::Packed(1) => unpack::<8>(stored, levels),
            Self::Packed(2) => unpack::<4>(stored, levels),
            Self::Packed(_) => unpack::<2>(stored, levels),
            Self::Differences => {
                levels.extend_from_slice(stored);
                let mut left = [0u8; 3];
                for pixel in levels[start..].as_chunks_mut::<3>().0 {
                    left = std::array::from_fn(|channel| left[channel].wrapping_add(pixel[channel]));
                    *pixel = left;
                }
            }
            Self::Integer { bytes: 1, .. } => levels.extend_from_slice(stored),
            Self::Integer { bytes: 2, .. } => {
                // As a shift and not a choice of byte, this is vectorised.
                let shift = if is_big_endian { 0 } else { 8 };
                levels.extend(stored.as_chunks().0.iter().map(|&pair| (u16::from_le_bytes(pair) >> shift) as u8));
            }
            Self::Integer { bytes, .. } => {
                let highest = if is_big_endian { 0 } else { bytes - 1 };
                levels.extend(stored.chunks_exact(bytes).map(|sample| sample[highest]));
            }
            Self::Float { bytes: 2, ref mut scale } => {
                levels.extend(native(stored, is_swapped).map(|bytes| scale.level(f16::from_ne_bytes(bytes).into())))
            }
            Self::Float { bytes: 4, ref mut scale } => {
                levels.extend(native(stored, is_swapped).map(|bytes| scale.level(f32::from_ne_bytes(bytes))))
            }
            Self::Float { ref mut scale, .. } => {
                levels.extend(native(stored, is_swapped).map(|bytes| scale.level(f64::from_ne_bytes(bytes) as f32)))
            }
        }
        levels.truncate(start + count);
        if let Self::Integer { is_signed: true, .. } = self {
            levels[start..].iter_mut().for_each(|level| *level ^= 0x80);
        }
    }
}

fn native<const LEN: usize>(stored: &[u8], is_swapped: bool) -> impl Iterator<Item = [u8; LEN]> {
    stored.as_chunks().0.iter().map(move |&(mut bytes)| {
        if is_swapped {
            bytes.reverse();
        }
        bytes
    })
}

fn unpack<const PER_BYTE: usize>(stored: &[u8], levels: &mut Vec<u8>) {
    let table = const { &unpacked::<PER_BYTE>() };
    levels.extend(stored.iter().flat_map(|&byte| table[usize::from(byte)]));
}

/// The levels of each byte's samples.
const fn unpacked<const PER_BYTE: usize>() -> [[u8; PER_BYTE]; 256] {
    let bits = 8 / PER_BYTE;
    let white = (1 << bits) - 1;
    let mut table = [[0; PER_BYTE]; 256];
    let mut at = 0;
    while at < 256 * PER_BYTE {
        let (byte, sample) = (at / PER_BYTE, at % PER_BYTE);
        table[byte][sample] = ((byte >> (8 - bits * (sample + 1)) & white) * 255 / white) as u8;
        at += 1;
    }
    table
}
