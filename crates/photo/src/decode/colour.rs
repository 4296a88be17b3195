//! From a file's colours to sRGB.

use std::panic;

use moxcms::{
    CicpColorPrimaries, CicpProfile, ColorProfile, DataColorSpace, Lab, MatrixCoefficients,
    TransferCharacteristics as Transfer, TransformOptions,
};

use super::{
    hdr,
    raster::{Layout, Raster},
};

/// What a file says that its samples mean.
#[derive(Debug)]
pub(super) enum Colour {
    /// Nothing, which by convention is sRGB.
    Srgb,
    AdobeRgb,
    /// CIELAB under D50, with 128 as the zero of a and b.
    Lab,
    /// An ICC profile.
    Icc(Vec<u8>),
    /// The numbers of ITU-T H.273, as video codecs give them.
    Coded {
        primaries: u8,
        transfer: u8,
    },
}

impl Colour {
    pub fn from_icc(profile: Option<impl Into<Vec<u8>>>) -> Self {
        profile.map_or(Self::Srgb, |profile| Self::Icc(profile.into()))
    }

    /// Converts an opaque raster. A broken or unfitting profile is ignored: it must not cost the picture.
    pub fn to_srgb(&self, raster: Raster) -> Raster {
        let size = raster.size;
        let managed = || match (self, raster.layout) {
            (Self::Lab, Layout::Rgb) => Some(from_lab(&raster.samples)),
            _ => managed(&self.profile()?, &raster),
        };
        let samples = panic::catch_unwind(managed).ok().flatten().unwrap_or_else(|| unmanaged(raster));
        Raster { size, layout: Layout::Rgb, samples }
    }

    /// `None` where there is nothing to convert.
    fn profile(&self) -> Option<ColorProfile> {
        match *self {
            Self::Srgb | Self::Lab => None,
            Self::AdobeRgb => Some(ColorProfile::new_adobe_rgb()),
            Self::Icc(ref bytes) => ColorProfile::new_from_slice(bytes).ok(),
            Self::Coded { primaries, transfer } => {
                let primaries = CicpColorPrimaries::try_from(primaries)
                    .ok()
                    .filter(|&known| moxcms::ColorPrimaries::try_from(known).is_ok());
                let primaries = primaries.unwrap_or(CicpColorPrimaries::Bt709);
                // Viewers show the video curves as sRGB's, and photos are made to look right that way.
                let transfer = match Transfer::try_from(transfer) {
                    Ok(own @ (Transfer::Linear | Transfer::Smpte2084 | Transfer::Hlg)) => own,
                    _ if primaries == CicpColorPrimaries::Bt709 => return None,
                    _ => Transfer::Srgb,
                };
                Some(ColorProfile::new_from_cicp(CicpProfile {
                    color_primaries: primaries,
                    transfer_characteristics: transfer,
                    matrix_coefficients: MatrixCoefficients::Identity,
                    full_range: true,
                }))
            }
        }
    }
}

fn managed(profile: &ColorProfile, raster: &Raster) -> Option<Vec<u8>> {
    if let Some(rgb) = hdr::tone_mapped(profile, raster) {
        return Some(rgb);
    }
    let layout = match (raster.layout, profile.color_space) {
        (Layout::Grey, DataColorSpace::Gray) => moxcms::Layout::Gray,
        (Layout::Rgb, DataColorSpace::Rgb) => moxcms::Layout::Rgb,
        (Layout::Cmyk, DataColorSpace::Cmyk) => moxcms::Layout::Rgba,
        _ => return None,
    };
    let (srgb, options) = (ColorProfile::new_srgb(), TransformOptions::default());
    let transform = profile.create_transform_8bit(layout, &srgb, moxcms::Layout::Rgb, options);
    let mut rgb = vec![0; raster.size.area() as usize * 3];
    transform.ok()?.transform(&raster.samples, &mut rgb).ok()?;
    Some(rgb)
}

fn from_lab(samples: &[u8]) -> Vec<u8> {
    // `moxcms` gives XYZ as a share of the most that ICC profiles can hold.
    const XYZ_UNIT: f32 = 65535.0 / 32768.0;
    let to_srgb = ColorProfile::new_srgb().rgb_to_xyz_matrix().inverse().to_f32();
    let pixels = samples.as_chunks::<3>().0.iter().flat_map(|pixel| {
        let [l, a, b] = pixel.map(f32::from);
        let light = Lab::new(l / 2.55, a - 128.0, b - 128.0).to_xyz().to_linear_rgb(to_srgb);
        [light.r, light.g, light.b].map(|light| hdr::srgb_level(light * XYZ_UNIT))
    });
    pixels.collect()
}

fn unmanaged(raster: Raster) -> Vec<u8> {
    let samples = raster.samples;
    match raster.layout {
        Layout::Grey => samples.iter().flat_map(|&grey| [grey; 3]).collect(),
        Layout::Cmyk => (samples.as_chunks().0.iter())
            .flat_map(|&[c, m, y, k]| [c, m, y].map(|ink| (u16::from(!ink) * u16::from(!k) / 255) as u8))
            .collect(),
        _ => samples,
    }
}
