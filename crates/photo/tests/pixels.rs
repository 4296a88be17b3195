//! Decodes the files that `pictures/make.py` made, whole and damaged.

use std::{
    fs,
    io::Cursor,
    path::{Path, PathBuf},
};

use tagwright_photo::{
    Decoding::{self, Full, Reduced},
    Error, Format, Framing, Need, Pixels,
    container::Container,
};

const QUARTERS: [[[u8; 3]; 2]; 2] = [[[200, 60, 50], [60, 160, 80]], [[50, 80, 190], [128; 3]]];

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pictures").join(name)
}

fn file(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

/// Each file's name and content.
fn folder(name: &str) -> Vec<(String, Vec<u8>)> {
    let names = fs::read_dir(path(name)).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = names.map(|file| format!("{name}/{}", file.display())).collect();
    names.sort();
    assert!(!names.is_empty());
    names.into_iter().map(|name| (name.clone(), file(&name))).collect()
}

/// With `patch` written at `offset` from the first `landmark`.
fn patched(name: &str, landmark: &[u8], offset: usize, patch: &[u8]) -> Vec<u8> {
    let mut bytes = file(name);
    let start = memchr::memmem::find(&bytes, landmark).unwrap() + offset;
    bytes[start..][..patch.len()].copy_from_slice(patch);
    bytes
}

/// A HEIC or AVIF whose container gives this size.
fn claiming(name: &str, width: u32, height: u32) -> Vec<u8> {
    patched(name, b"ispe", 8, [width, height].map(u32::to_be_bytes).as_flattened())
}

fn decode(bytes: &[u8], (width, height): (u32, u32), decoding: Decoding) -> Result<Pixels, Error> {
    Pixels::decode(bytes, Need { width, height, decoding, framing: Framing::Whole })
}

fn at(pixels: &Pixels, x: u32, y: u32) -> [u8; 3] {
    pixels.rgb().as_chunks().0[(y * pixels.width() + x) as usize]
}

fn distance(a: &[u8], b: &[u8]) -> u8 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// The largest error, away from where the quarters meet.
fn distance_from_card(pixels: &Pixels, is_grey: bool) -> u8 {
    let clear = |len: u32| (0..len).filter(move |at| (2 * at + 1).abs_diff(len) * 3 > len);
    let (width, height) = (pixels.width(), pixels.height());
    let error = |(x, y)| {
        let rgb = QUARTERS[(2 * y / height) as usize][(2 * x / width) as usize];
        let [r, g, b] = rgb.map(f32::from);
        let luma = (0.299 * r + 0.587 * g + 0.114 * b).round() as u8;
        distance(&at(pixels, x, y), &if is_grey { [luma; 3] } else { rgb })
    };
    clear(height).flat_map(|y| clear(width).map(move |x| (x, y))).map(error).max().unwrap()
}

#[test]
fn every_kind_of_file_shows_the_card_upright_and_in_srgb() {
    let mut wrong = Vec::new();
    for (name, bytes) in folder("cards") {
        // The sizes that take every pixel, a preview, and a JPEG's block means.
        for (size, decoding) in [((101, 77), Full), ((30, 20), Reduced), ((8, 8), Reduced)] {
            let outcome = decode(&bytes, size, decoding).map(|pixels| {
                assert_eq!((pixels.width(), pixels.height()), size, "{name}");
                distance_from_card(&pixels, name.contains("grey"))
            });
            // Tone mapping dims the brightest quarter a little.
            let tolerance = if name.contains("hdr") { 9 } else { 6 };
            if !matches!(outcome, Ok(distance) if distance <= tolerance) {
                wrong.push(format!("{name} at {size:?}: {outcome:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn resizing_is_pillows_in_full_and_within_a_level_when_reduced() {
    let pillows = decode(&file("noise-resized.png"), (23, 37), Full).unwrap();
    let ours = |decoding| decode(&file("noise.png"), (23, 37), decoding).unwrap();
    assert_eq!([Full, Reduced].map(|decoding| distance(ours(decoding).rgb(), pillows.rgb())), [0, 1]);
    let [ours, pillows] = ["noise.png", "noise-flattened.png"].map(|name| decode(&file(name), (62, 20), Full).unwrap());
    assert_eq!(ours, pillows);
}

#[test]
fn a_centre_crop_is_pillows_and_upright() {
    let centre = |name, side, decoding| {
        Pixels::decode(&file(name), Need { width: 14, height: 14, decoding, framing: Framing::Centre { side } })
    };
    let pillows = decode(&file("noise-centre.png"), (14, 14), Full).unwrap();
    assert!(distance(centre("noise.png", 17, Full).unwrap().rgb(), pillows.rgb()) <= 1);
    for (name, decoding) in [("cards/turned-6.jpg", Full), ("cards/turned.jpg", Reduced), ("cards/turned.heic", Full)] {
        let pixels = centre(name, 16, decoding).unwrap();
        let corners = [2, 11].map(|y| [2, 11].map(|x| at(&pixels, x, y)));
        assert!(distance(corners.as_flattened().as_flattened(), QUARTERS.as_flattened().as_flattened()) <= 8, "{name}");
    }
    assert!(matches!(centre("noise.png", 13, Full), Err(Error::BadSize { .. })));
}

#[test]
fn block_means_agree_with_a_full_decode() {
    for (name, bytes) in folder("textures") {
        let [full, reduced] = [Full, Reduced].map(|decoding| decode(&bytes, (7, 5), decoding).unwrap());
        let distance = distance(full.rgb(), reduced.rgb());
        assert!((1..=6).contains(&distance), "{name}: {distance}");
    }
}

#[test]
fn nothing_is_decoded_below_the_needed_size() {
    for size in [(18, 4), (4, 14)] {
        let [full, reduced] =
            [Full, Reduced].map(|decoding| decode(&file("textures/420.jpg"), size, decoding).unwrap());
        assert!(distance(full.rgb(), reduced.rgb()) <= 1);
    }
}

#[test]
fn a_preview_stands_in_only_when_reduced_and_large_enough() {
    for name in ["cards/with-preview.jpg", "cards/with-thumbnail.heic"] {
        let mut bytes = file(name);
        let container = Container::read(Cursor::new(&bytes)).unwrap();
        let main = match container.items {
            Some(items) => items.by_id[&items.primary].extents[0].clone(),
            None => container.previews[0].range.start - 100..container.previews[0].range.start - 2,
        };
        bytes[main.start as usize..main.end as usize].fill(0);
        let shows_card =
            |size, decoding| decode(&bytes, size, decoding).is_ok_and(|pixels| distance_from_card(&pixels, false) <= 6);
        assert!(shows_card((30, 20), Reduced), "{name}");
        assert!(!shows_card((30, 20), Full), "{name}");
        assert!(!shows_card((100, 20), Reduced), "{name}");
    }
}

#[test]
fn a_panorama_is_folded_into_strips() {
    for (name, is_tall) in [("panorama.png", false), ("panorama-turned.png", false), ("panorama-tall.png", true)] {
        let pixels = decode(&file(name), (63, 63), Full).unwrap();
        for step in 0..16 {
            let (along, across) = (step % 4 * 16 + 8, step / 4 * 16 + 8);
            let (x, y) = if is_tall { (across, along) } else { (along, across) };
            assert_eq!(at(&pixels, x, y), [step as u8 * 17; 3], "{name}");
        }
    }
}

#[test]
fn a_cut_jpeg_is_read_if_most_of_it_is_there() {
    for (name, bytes) in folder("textures") {
        for decoding in [Full, Reduced] {
            let cut = |len: usize| decode(&bytes[..len], (7, 5), decoding);
            let whole = cut(bytes.len()).unwrap();
            for len in [bytes.len() - 1, bytes.len() - 2, bytes.len() - 40, bytes.len() * 3 / 4] {
                let pixels = cut(len).unwrap_or_else(|error| panic!("{name} at {len}: {error}"));
                assert!(distance(&pixels.rgb()[..42], &whole.rgb()[..42]) <= 4, "{name} at {len}");
            }
            let mut zeroed = bytes.clone();
            zeroed[bytes.len() / 5..].fill(0);
            assert!(decode(&zeroed, (7, 5), decoding).is_err(), "{name}");
            for len in [3, 100, bytes.len() / 5] {
                let outcome = cut(len);
                assert!(matches!(outcome, Err(Error::Truncated(Format::Jpeg))), "{name} at {len}: {outcome:?}");
            }
        }
    }
}

#[test]
fn broken_metadata_never_costs_the_picture() {
    let inserted = |name, at: usize, broken: &[u8]| {
        let mut bytes = file(name);
        bytes.splice(at..at, broken.iter().copied());
        bytes
    };
    let gif_palette = 3 << ((file("cards/interlaced.gif")[10] & 7) + 1);
    let mut webp = [&file("cards/transparent.webp")[..], b"XMP \xFF\xFF\xFF\x7F<x/>"].concat();
    let riff_len = webp.len() as u32 - 8;
    webp[4..8].copy_from_slice(&riff_len.to_le_bytes());
    let cases = [
        inserted("cards/plain.jpg", 2, b"\xFF\xE1\0\0"),
        inserted("cards/plain.jpg", 2, b"\xFF\xE2\0\x12ICC_PROFILE\0\x01\x01no"),
        inserted("cards/turned.jpg", 2, b"\xFF\xEE\0\x07Adobe"),
        inserted("cards/progressive.jpg", 2, b"\xFF\xE1\0\x26http://ns.adobe.com/xmp/extension/\0x"),
        inserted("cards/plain.png", 33, b"\0\0\0\x02iCCPno CRC"),
        inserted("cards/interlaced.gif", 13 + gif_palette, b"\x21\x77\x02no\0"),
        webp,
    ];
    for (case, bytes) in cases.iter().enumerate() {
        for decoding in [Full, Reduced] {
            let distance = decode(bytes, (8, 8), decoding).map(|pixels| distance_from_card(&pixels, false));
            assert!(matches!(distance, Ok(..=6)), "case {case}: {distance:?}");
        }
    }
}

#[test]
fn what_is_no_picture_fails_with_its_cause() {
    let need = Need { width: 8, height: 8, decoding: Reduced, framing: Framing::Whole };
    let cause = |bytes: &[u8]| Pixels::decode(bytes, need).unwrap_err().to_string();
    assert_eq!(cause(b""), "the file is empty");
    assert_eq!(cause(b"<html>"), "not a photo in a known format");
    assert_eq!(cause(&file("cards/preview.raf")[..200]), "the RAW file has no usable embedded preview");
    for name in [
        "noise.png",
        "cards/plain.webp",
        "cards/plain.heic",
        "cards/plain.avif",
        "cards/uncompressed.tif",
        "cards/lossy.jxl",
        "cards/interlaced.gif",
    ] {
        let bytes = file(name);
        let cause = cause(&bytes[..bytes.len() - 30]);
        assert!(cause.contains("is cut off"), "{name}: {cause}");
    }
    assert!(matches!(Pixels::read(&path("absent"), need), Err(Error::Io(_))));
    assert!(matches!(Pixels::read(&path("cards"), need), Err(Error::NotAFile)));
    assert!(matches!(decode(&file("noise.png"), (0, 8), Full), Err(Error::BadSize { .. })));
    assert!(matches!(Pixels::from_rgb(2, 2, vec![0; 11]), Err(Error::BadSize { .. })));
}

#[test]
fn a_claim_of_too_many_pixels_is_refused() {
    let cases: [(&str, &[u8], usize, &[u8]); 5] = [
        ("cards/plain.jpg", b"\xFF\xC0", 5, &[0xF0; 4]),
        ("cards/interlaced.gif", b"GIF", 6, &[0xF0; 4]),
        ("cards/plain.heic", b"ispe", 8, &[0x0F; 8]),
        ("cards/plain.avif", b"ispe", 8, &[0, 0, 0x60, 0, 0, 0, 0x60, 0]),
        ("cards/transparent.webp", b"VP8X", 12, &[0, 0x60, 0, 0, 0x60, 0]),
    ];
    for (name, landmark, offset, claim) in cases {
        let outcome = decode(&patched(name, landmark, offset, claim), (8, 8), Reduced);
        assert!(matches!(outcome, Err(Error::TooLarge { .. })), "{name}: {outcome:?}");
    }
}

#[test]
fn a_jxls_hidden_and_overhanging_frames_count_towards_the_limits() {
    let outcome = |name| decode(&file(&format!("frames/{name}.jxl")), (8, 8), Reduced);
    for name in ["overhanging", "layers"] {
        assert_eq!(outcome(name).unwrap().rgb(), [0; 8 * 8 * 3], "{name}");
    }
    for name in ["huge-frame", "huge-patches", "huge-layers"] {
        let cause = outcome(name).unwrap_err().to_string();
        assert!(cause.contains("MB of memory"), "{name}: {cause}");
    }
    let cause = outcome("endless-layers").unwrap_err().to_string();
    assert_eq!(cause, "too large: 1001 megapixels of layers, and the limit is 1000");
}

#[test]
fn a_tile_or_frame_cannot_be_larger_than_its_container_says() {
    let cases = [
        (claiming("frames/plain.heic", 8, 8), "a tile is not as its header says"),
        (claiming("frames/plain.avif", 8, 8), "a tile is not as its header says"),
        // These have the area to spare, but not the width.
        (claiming("frames/plain.heic", 1, 128), "a tile is not as its header says"),
        (claiming("frames/plain.avif", 1, 128), "a tile is not as its header says"),
        // With its padding, this has 86 megapixels and not 60.
        (claiming("frames/plain.heic", 300, 200_000), "MB of memory"),
        (patched("cards/animated.webp", b"VP8X", 12, &[7, 0, 0, 7, 0, 0]), "picture data is invalid"),
        (patched("cards/transparent.webp", b"VP8X", 12, &[7, 0, 0, 7, 0, 0]), "picture data is invalid"),
    ];
    for (case, (bytes, expected)) in cases.into_iter().enumerate() {
        let cause = decode(&bytes, (8, 8), Reduced).unwrap_err().to_string();
        assert!(cause.contains(expected), "case {case}: {cause}");
    }
}

#[test]
fn an_avifs_layers_count_towards_the_memory() {
    const EMPTY_FRAME: &[u8] = &[0x32, 0];
    let mut bytes = claiming("cards/plain.avif", 9000, 9000);
    assert!(matches!(decode(&bytes, (8, 8), Reduced), Err(Error::Damaged { .. })));
    let items = Container::read(Cursor::new(&bytes)).unwrap().items.unwrap();
    let start = items.by_id[&items.primary].extents[0].start as usize;
    bytes[start..][..4].copy_from_slice(&EMPTY_FRAME.repeat(2));
    assert!(matches!(decode(&bytes, (8, 8), Reduced), Err(Error::TooLarge { .. })));
}

#[test]
fn a_jpeg_in_a_tiff_cannot_claim_more_than_its_strip() {
    let mut bytes = file("cards/jpeg.tif");
    let frame = memchr::memmem::rfind(&bytes, b"\xFF\xC0\0\x11").unwrap();
    bytes[frame + 5..frame + 9].fill(0x3F);
    let cause = decode(&bytes, (8, 8), Reduced).unwrap_err().to_string();
    assert!(cause.contains("larger than its place"), "{cause}");
}

#[test]
fn a_gifs_profile_cannot_fill_the_memory() {
    let gif = file("cards/interlaced.gif");
    let (head, tail) = gif.split_at(13 + (3 << ((gif[10] & 7) + 1)));
    let with_profile =
        |blocks: usize| [head, b"\x21\xFF\x0BICCRGBG1012", &vec![255; 256 * blocks], &[0], tail].concat();
    assert!(decode(&with_profile(1), (8, 8), Reduced).is_ok());
    let cause = decode(&with_profile(200_000), (8, 8), Reduced).unwrap_err().to_string();
    assert!(cause.contains("limit"), "{cause}");
}

#[test]
fn random_damage_gives_a_picture_or_a_one_line_cause() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, bytes) in folder("cards").into_iter().chain(folder("textures")) {
        for _ in 0..40 {
            let mut bytes = bytes.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..bytes.len());
                bytes[at] = random.u8(..);
            }
            match decode(&bytes, (7, 5), if random.bool() { Full } else { Reduced }) {
                Ok(pixels) => assert_eq!(pixels.rgb().len(), 7 * 5 * 3),
                Err(error) => {
                    let cause = error.to_string();
                    assert!(!cause.contains('\n') && !cause.contains("gave up"), "{name}: {cause}");
                }
            }
        }
    }
}

#[test]
fn a_thumbnail_is_upright_in_its_own_proportions_and_never_enlarged() {
    let size = |pixels: Pixels| (pixels.width(), pixels.height());
    for (name, bytes) in folder("cards") {
        let (width, height) = size(Pixels::fitted(&path(&name), 8192).unwrap());
        let container = Container::read(Cursor::new(&bytes)).unwrap();
        let stated = container.upright_size().filter(|_| container.format != Format::Raw);
        assert!(stated.is_none_or(|stated| (stated.width, stated.height) == (width, height)), "{name}");
        let small = Pixels::fitted(&path(&name), 24).unwrap();
        let expected =
            [width, height].map(|side| (24.0 * f64::from(side) / f64::from(width.max(height))).round() as u32);
        assert_eq!(small, decode(&bytes, expected.into(), Reduced).unwrap(), "{name}");
    }
    let (width, height) = size(Pixels::fitted(&path("panorama-turned.png"), 40).unwrap());
    assert!(width.max(height) == 40 && width.min(height) <= 12);
    assert!(matches!(Pixels::fitted(&path("noise.png"), 0), Err(Error::BadSize { .. })));
}

#[test]
fn pixels_in_memory_are_resized_like_their_png() {
    for name in ["noise-resized.png", "panorama.png", "cards/plain.png"] {
        let pixels = Pixels::fitted(&path(name), 8192).unwrap();
        for (decoding, framing) in
            [(Full, Framing::Whole), (Reduced, Framing::Whole), (Full, Framing::Centre { side: 24 })]
        {
            let need = Need { width: 20, height: 16, decoding, framing };
            assert_eq!(pixels.resized(need).unwrap(), Pixels::read(&path(name), need).unwrap(), "{name}");
        }
    }
}
