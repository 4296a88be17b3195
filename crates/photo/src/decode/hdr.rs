//! Shows high dynamic range pictures (PQ and HLG, ITU-R BT.2100) as an ordinary screen would.

use moxcms::{ColorProfile, TransferCharacteristics as Transfer};

use super::raster::{Layout, Raster};

/// The luminance of white paper in an HDR picture, in cd/m² (ITU-R BT.2408).
const PAPER_WHITE: f32 = 203.0;
/// Light up to this share of paper white is kept as it is.
const KNEE: f32 = 0.5;

/// The raster in sRGB, or `None` if the profile is not HDR.
pub(super) fn tone_mapped(profile: &ColorProfile, raster: &Raster) -> Option<Vec<u8>> {
    let codes = profile.cicp.filter(|_| raster.layout == Layout::Rgb)?;
    let luminance = match codes.transfer_characteristics {
        Transfer::Smpte2084 => pq_luminance,
        Transfer::Hlg => hlg_luminance,
        _ => return None,
    };
    let light: [f32; 256] = std::array::from_fn(|level| luminance(level as f32 / 255.0) / PAPER_WHITE);
    // A profile that is made of tables has no primaries but the coded ones.
    let to_srgb = ColorProfile::new_from_cicp(codes).transform_matrix(&ColorProfile::new_srgb());
    let pixels = raster.samples.as_chunks::<3>().0.iter().flat_map(|pixel| {
        let [r, g, b] = pixel.map(|level| light[usize::from(level)]);
        let rgb = to_srgb.v.map(|row| (row[0] as f32 * r + row[1] as f32 * g + row[2] as f32 * b).max(0.0));
        // One gain for the three channels keeps the hue.
        let brightest = rgb.into_iter().fold(KNEE, f32::max);
        rgb.map(|channel| srgb_level(channel * rolled_off(brightest) / brightest))
    });
    Some(pixels.collect())
}

/// Leaves the knee with slope one, and nears one.
fn rolled_off(light: f32) -> f32 {
    let (excess, room) = (light - KNEE, 1.0 - KNEE);
    KNEE + room * excess / (excess + room)
}

fn pq_luminance(signal: f32) -> f32 {
    let root = signal.powf(32.0 / 2523.0);
    let ratio = (root - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * root);
    10_000.0 * ratio.powf(8192.0 / 1305.0)
}

/// On the reference display of 1,000 cd/m², with its gamma applied to each channel.
fn hlg_luminance(signal: f32) -> f32 {
    let scene = if signal <= 0.5 {
        signal * signal / 3.0
    } else {
        (((signal - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0
    };
    1_000.0 * scene.powf(1.2)
}

pub(super) fn srgb_level(light: f32) -> u8 {
    let signal = if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (255.0 * signal + 0.5) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paper_white_is_where_the_standard_puts_it() {
        assert!((pq_luminance(0.5807) - PAPER_WHITE).abs() < 1.0);
        assert!((hlg_luminance(0.75) - PAPER_WHITE).abs() < 1.0);
    }
}
