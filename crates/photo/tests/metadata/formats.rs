//! Each format gives its size, its one orientation, its EXIF and its keywords.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use tagwright_photo::container::{Container, Size};
use tagwright_photo::{Error, Format};

use crate::build::Value::{Bytes, Number};
use crate::build::*;
use crate::{container, metadata, paths, problems, shown};

/// Files of 40 × 30 that are turned by a quarter, have a capture time and the keyword "heron".
pub fn samples() -> Vec<(Format, Vec<u8>)> {
    let entries = [(0x0112, Number(6)), taken_at("2021:03:24 13:07:29")];
    let (exif, xmp) = (LITTLE.tiff(&entries), subjects(&["heron"]));
    let iptc = iptc(&[(2, 25, b"heron")]);
    let tiff = |layout: Layout, keywords| {
        layout.tiff(&[&[(0x0100, Number(40)), (0x0101, Number(30)), keywords], &entries[..]].concat())
    };
    let itxt = |flag: &[u8], text: &[u8]| chunk(b"iTXt", &[b"XML:com.adobe.xmp\0", flag, b"\0\0\0", text].concat());
    let canvas = [vec![0b1100, 0, 0, 0], le(39, 3), le(29, 3)].concat();
    let turn = [media_box(b"irot", &[&[3]])];
    let header = codestream(&[(0, 1), (0, 2), (29, 9), (3, 3), (0, 1), (1, 1), (5, 3)]);
    let exif_box = [&[0; 4], &*exif].concat();
    vec![
        (Format::Jpeg, jpeg(&[exif_segment(&entries), xmp_segment(&xmp)])),
        (
            Format::Jpeg,
            jpeg(&[exif_segment(&entries), b"stray\xFF\xFF".to_vec(), photoshop_segment(&resources(&iptc))]),
        ),
        (Format::Png, png(&[chunk(b"eXIf", &exif), itxt(b"\0", &xmp)])),
        (Format::Png, png(&[chunk(b"IDAT", b"-"), itxt(b"\x01", &zlib(&xmp)), chunk(b"eXIf", &exif)])),
        (
            Format::Png,
            png(&[raw_profile("exif", &[b"Exif\0\0", &*exif].concat()), raw_profile("iptc", &resources(&iptc))]),
        ),
        (Format::WebP, webp(&[(b"VP8X", &canvas), (b"VP8 ", b"odd"), (b"EXIF", &exif), (b"XMP ", &xmp)])),
        (Format::Tiff, tiff(LITTLE, (0x02BC, Bytes(xmp.clone())))),
        (Format::Tiff, tiff(BIG, (0x8649, Bytes(resources(&iptc))))),
        (Format::Tiff, tiff(BIG_TIFF, (0x83BB, Bytes(iptc)))),
        (Format::Heif, heif(b"heic", &turn, &exif, &xmp)),
        (Format::Avif, heif(b"avif", &turn, &exif, &xmp)),
        (
            Format::JpegXl,
            jxl(&[media_box(b"Exif", &[&exif_box]), media_box(b"jxlc", &[&header]), media_box(b"xml ", &[&xmp])]),
        ),
        (
            Format::JpegXl,
            jxl(&[
                media_box(b"jxlp", &[&[0; 4], &header[..3]]),
                media_box(b"brob", &[b"Exif", &brotli(&exif_box)]),
                media_box(b"brob", &[b"xml ", &brotli(&xmp)]),
                media_box(b"jxlp", &[&[0x80, 0, 0, 1], &header[3..]]),
            ]),
        ),
    ]
}

fn size(width: u32, height: u32) -> Option<Size> {
    Some(Size { width, height })
}

#[test]
fn every_format_gives_its_upright_size_time_and_keywords() {
    for (index, (format, file)) in samples().into_iter().enumerate() {
        let read = metadata(&file);
        assert_eq!(problems(&read), [""; 0], "sample {index}");
        assert_eq!((read.format, read.size), (format, size(30, 40)), "sample {index}");
        assert_eq!(read.orientation.to_exif(), 6, "sample {index}");
        assert_eq!(shown(read.taken), "2021-03-24T13:07:29", "sample {index}");
        assert_eq!(paths(&read), ["heron"], "sample {index}");
    }
}

#[test]
fn a_gif_has_only_xmp() {
    let read = metadata(&gif(&subjects(&["heron"])));
    assert_eq!((read.size, paths(&read), problems(&read)), (size(40, 30), vec!["heron".into()], vec![]));
}

#[test]
fn files_without_a_wrapper_give_their_size() {
    let files = [
        webp(&[(b"VP8 ", &[b"\0\0\0\x9D\x01\x2A".to_vec(), le(40, 2), le(32, 2)].concat())]),
        webp(&[(b"VP8L", &[vec![0x2F], le(39 | 31 << 14, 4)].concat())]),
        codestream(&[(1, 1), (3, 5), (0, 3), (4, 5), (1, 1)]),
        codestream(&[(0, 1), (1, 2), (31, 13), (0, 3), (3, 2), (39, 30), (1, 1)]),
    ];
    for file in files {
        assert_eq!(metadata(&file).size, size(40, 32));
    }
}

#[test]
fn heif_is_oriented_by_its_container_alone() {
    let exif = BIG.tiff(&[(0x0112, Number(6))]);
    let turn = |anticlockwise| media_box(b"irot", &[&[anticlockwise]]);
    let mirror = |axis| media_box(b"imir", &[&[axis]]);
    let cases = [
        (vec![], 1),
        (vec![mirror(1)], 2),
        (vec![turn(2)], 3),
        (vec![mirror(0)], 4),
        (vec![turn(1), mirror(0)], 5),
        (vec![turn(3)], 6),
        (vec![turn(1), mirror(1)], 7),
        (vec![turn(1)], 8),
    ];
    for (properties, expected) in cases {
        assert_eq!(container(&heif(b"heic", &properties, &exif, &xmp(""))).orientation.to_exif(), expected);
    }
}

#[test]
fn a_heifs_lone_exif_turn_counts_unless_the_pixels_have_made_it() {
    for file in [
        &include_bytes!("../pictures/cards/turned-by-exif.heic")[..],
        include_bytes!("../pictures/cards/stale-exif.heic"),
    ] {
        assert_eq!(metadata(file).size, size(96, 64));
    }
}

#[test]
fn heif_is_cropped_before_it_is_turned() {
    let crop = media_box(b"clap", &[&[58, 2, 20, 1, 0, 1, 0, 1].map(|number| be(number, 4)).concat()]);
    let file = heif(b"heic", &[crop, media_box(b"irot", &[&[1]])], &BIG.tiff(&[]), &xmp(""));
    assert_eq!(metadata(&file).size, size(20, 29));
}

#[test]
fn blocks_that_span_jpeg_segments_are_joined() {
    let piece = |guid: &str, packet: &[u8], range: std::ops::Range<usize>| {
        let position = [be(packet.len(), 4), be(range.start, 4)].concat();
        segment(0xE1, &[b"http://ns.adobe.com/xmp/extension/\0", guid.as_bytes(), &position, &packet[range]])
    };
    let (guid, extended, stale) = ("A".repeat(32), subjects(&["extended"]), subjects(&["stale"]));
    let resources = resources(&iptc(&[(2, 25, b"split")]));
    let file = jpeg(&[
        xmp_segment(&xmp(&property("note:HasExtendedXMP", &guid))),
        piece(&guid, &extended, 100..extended.len()),
        piece(&"B".repeat(32), &stale, 0..stale.len()),
        piece(&guid, &extended, 0..100),
        photoshop_segment(&resources[..30]),
        photoshop_segment(&resources[30..]),
    ]);
    assert_eq!(paths(&metadata(&file)), ["extended", "split"]);
}

#[test]
fn a_jpegs_large_thumbnail_is_a_preview_and_its_gain_map_is_not() {
    let (preview, gain_map) = (sized_jpeg(0xC0, [20, 15], &[]), sized_jpeg(0xC0, [10, 8], &[]));
    let main = |first_offset: usize| {
        let entry = |kind, len, offset| [be(kind, 4), be(len, 4), be(offset, 4), be(0, 4)].concat();
        let list = [
            entry(0x03_0000, 0, 0),
            entry(0, gain_map.len(), first_offset),
            entry(0x4001_0002, preview.len(), first_offset + gain_map.len()),
        ];
        jpeg(&[segment(0xE2, &[b"MPF\0", &BIG.tiff(&[(0xB002, Bytes(list.concat()))])])])
    };
    // Offsets count from the index's TIFF header, which is ten bytes into the file.
    let main = main(main(0).len() - 10);
    let previews = container(&[main.clone(), gain_map, preview].concat()).previews;
    assert_eq!(Vec::from_iter(previews.iter().map(|preview| Some(preview.size))), [size(20, 15)]);
    assert_eq!(container(&main).previews, []);
}

/// A file on a share that goes away after `allowance` bytes.
struct Metered {
    file: Cursor<Vec<u8>>,
    allowance: usize,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.allowance = self.allowance.checked_sub(buffer.len()).ok_or(io::ErrorKind::TimedOut)?;
        self.file.read(buffer)
    }
}

impl Seek for Metered {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

#[test]
fn image_data_is_not_read_and_a_failing_disk_is_an_error() {
    let mut chunks = vec![chunk(b"IDAT", &[0; 8192]); 1000];
    chunks.extend([chunk(b"IDAT", b"rest"), raw_profile("xmp", &subjects(&["heron"]))]);
    let read = |allowance| Container::read(Metered { file: Cursor::new(png(&chunks)), allowance });
    assert_eq!(read(400_000).unwrap().xmp, [subjects(&["heron"])]);
    assert!(matches!(read(20_000), Err(Error::Io(_))));
}
