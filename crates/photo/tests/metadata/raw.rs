//! RAW files give the sensor's size and their previews, wherever the maker put them.

use tagwright_photo::Format;
use tagwright_photo::container::Size;

use crate::build::Value::{Bytes, Directory, Fractions, Number, Pointer, Text};
use crate::build::*;
use crate::{container, metadata, problems, shown};

type Entries = Vec<(u16, Value)>;

const TIME: &str = "2021:03:24 13:07:29";

fn pointer_to(bytes: &[u8], [offset, len]: [u16; 2]) -> Entries {
    vec![(offset, Pointer(bytes.to_vec())), (len, Number(bytes.len() as u32))]
}

fn with_note(note: Vec<u8>) -> (u16, Value) {
    exif_directory(&[(0x9003, Text(TIME)), (0x927C, Bytes(note))])
}

fn overwritten(mut file: Vec<u8>, at: usize, bytes: &[u8]) -> Vec<u8> {
    file[at..at + bytes.len()].copy_from_slice(bytes);
    file
}

/// Files with a sensor of 600 × 400, a capture time, and one preview, of 60 × 40.
pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let preview = sized_jpeg(0xC0, [60, 40], &[exif_segment(&[taken_at(TIME)])]);
    let sensor = vec![(0x0100, Number(600)), (0x0101, Number(400)), (0x0106, Number(32803))];
    let reduced = vec![(0x00FE, Number(1)), (0x0100, Number(60)), (0x0101, Number(40))];
    let strip = |jpeg: &[u8]| [vec![(0x0103, Number(7))], pointer_to(jpeg, [0x0111, 0x0117])].concat();
    let under = |entries: Entries| vec![(0x014A, Directory(entries))];
    let tiff = |parts: &[Entries]| LITTLE.tiff(&parts.concat());
    let stated = vec![(0x9003, Text(TIME)), (0xA002, Number(600)), (0xA003, Number(400))];

    let nikon =
        [b"Nikon\0\x02\x10\0\0".to_vec(), BIG.tiff(&[(0x0011, Directory(pointer_to(&preview, [0x0201, 0x0202])))])]
            .concat();
    let olympus = |header: &[u8]| {
        let note =
            LITTLE.append_directory(header.to_vec(), &[(0x2020, Directory(pointer_to(&preview, [0x0101, 0x0102])))]);
        overwritten(tiff(&[sensor[..2].to_vec(), vec![with_note(note)]]), 2, b"RO")
    };
    let pentax = BIG.append_directory(b"PENTAX \0MM".to_vec(), &pointer_to(&preview, [0x0004, 0x0003]));
    let borders = [(4, 6), (5, 8), (6, 406), (7, 608)].map(|(tag, border)| (tag, Number(border)));

    let records = [1, 0x0111_0004, 400 << 16 | 600].map(|number| be(number, 4)).concat();
    let pointers = [100, preview.len(), 100 + preview.len(), records.len()].map(|number| be(number, 4));
    let raf = [overwritten(vec![0; 84], 0, b"FUJIFILMCCD-RAW "), pointers.concat(), preview.clone(), records].concat();

    let uuid = |id: u128, content: &[u8]| media_box(b"uuid", &[&id.to_be_bytes(), content]);
    let cr3 = [
        media_box(b"ftyp", &[b"crx \0\0\0\x01"]),
        media_box(
            b"moov",
            &[&uuid(0x85c0b687_820f_11e0_8111_f4ce462b6a48, &media_box(b"CMT2", &[&LITTLE.tiff(&stated)]))],
        ),
        uuid(0xeaf42b5e_1c98_4b88_b9fb_b7dc406e4d16, &[vec![0; 8], media_box(b"PRVW", &[&[0; 16], &preview])].concat()),
    ];

    let lossless = sized_jpeg(0xC3, [300, 400], &[]);
    let time = vec![taken_at(TIME)];
    vec![
        (
            "DNG",
            tiff(&[
                reduced.clone(),
                strip(&preview),
                time.clone(),
                under([sensor.clone(), strip(&jpeg(&[]))].concat()),
            ]),
        ),
        (
            "CR2",
            overwritten(
                tiff(&[reduced[1..].to_vec(), strip(&preview), vec![exif_directory(&stated)], under(strip(&lossless))]),
                8,
                b"CR\x02",
            ),
        ),
        ("ARW", tiff(&[pointer_to(&preview, [0x0201, 0x0202]), time, under(sensor.clone())])),
        ("NEF", tiff(&[reduced, vec![with_note(nikon)], under(sensor.clone())])),
        ("ORF", olympus(b"OLYMPUS\0II\x03\0")),
        ("ORF by OM System", olympus(b"OM SYSTEM\0\0\0II\x04\0")),
        ("PEF", tiff(&[sensor.clone(), vec![with_note(pentax)]])),
        ("RW2", overwritten(tiff(&[borders.to_vec(), vec![(0x002E, Bytes(preview.clone()))]]), 2, b"U")),
        ("RAF", raf),
        ("CR3", cr3.concat()),
    ]
}

#[test]
fn every_raw_gives_its_sensor_size_time_and_preview() {
    for (name, file) in samples() {
        let read = metadata(&file);
        assert_eq!(problems(&read), [""; 0], "{name}");
        assert_eq!((read.format, read.size), (Format::Raw, Some(Size { width: 600, height: 400 })), "{name}");
        assert_eq!(shown(read.taken), "2021-03-24T13:07:29", "{name}");
        let previews = container(&file).previews;
        assert_eq!(previews.len(), 1, "{name}");
        let bytes = &file[previews[0].range.start as usize..previews[0].range.end as usize];
        assert_eq!(container(bytes).size, Some(Size { width: 60, height: 40 }), "{name}");
        assert!(bytes.ends_with(b"\xFF\xD9"), "{name}");
    }
}

#[test]
fn a_tiff_with_tags_copied_from_a_dng_stays_a_tiff() {
    assert_eq!(container(&dng((0x0100, Number(40)))).format, Format::Tiff);
}

#[test]
fn directories_that_point_to_themselves_end() {
    let file = dng((0x014A, Number(16)));
    assert_eq!(container(&file).format, Format::Raw);
}

#[test]
fn an_older_cameras_lens_comes_from_its_maker_note() {
    let lens = Fractions(vec![(18, 1), (55, 1), (35, 10), (56, 10)]);
    let note = [b"Nikon\0\x02\x10\0\0".to_vec(), BIG.tiff(&[(0x0084, lens)])].concat();
    let file = jpeg(&[exif_segment(&[with_note(note)])]);
    assert_eq!(shown(metadata(&file).lens), "18-55mm f/3.5-5.6");
}
