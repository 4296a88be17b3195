//! From a file's colours to sRGB.

use moxcms::{ColorProfile, DataColorSpace, TransformOptions};

use super::raster::{Layout, Raster};

/// What a file says that its samples mean.
#[derive(Debug, Clone, Default)]
pub(super) enum Colour {
    /// Nothing, which by convention is sRGB.
    #[default]
    Srgb,
    /// An ICC profile.
    Icc(Vec<u8>),
}

impl Colour {
    pub fn from_icc(profile: Option<impl Into<Vec<u8>>>) -> Self {
        profile.map_or(Self::Srgb, |profile| Self::Icc(profile.into()))
    }

    /// Converts an opaque raster. A broken or unfitting profile is ignored: it must not cost the picture.
    pub fn to_srgb(&self, raster: Raster) -> Raster {
        let managed = match self {
            Self::Srgb => None,
            Self::Icc(bytes) => ColorProfile::new_from_slice(bytes)
                .ok()
                .and_then(|profile| managed(&profile, &raster)),
        };
        Raster {
            size: raster.size,
            layout: Layout::Rgb,
            samples: managed.unwrap_or_else(|| unmanaged(raster)),
        }
    }
}

fn managed(profile: &ColorProfile, raster: &Raster) -> Option<Vec<u8>> {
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

fn unmanaged(raster: Raster) -> Vec<u8> {
    let samples = raster.samples;
    match raster.layout {
        Layout::Grey => samples.iter().flat_map(|&grey| [grey; 3]).collect(),
        Layout::Cmyk => (samples.as_chunks().0.iter())
            .flat_map(|&[c, m, y, k]| {
                [c, m, y].map(|ink| (u16::from(!ink) * u16::from(!k) / 255) as u8)
            })
            .collect(),
        _ => samples,
    }
}
