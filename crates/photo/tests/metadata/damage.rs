//! Damage costs only the damaged part. Seeded property tests of every parser.

use std::io::Cursor;

use tagwright_photo::container::{Container, MAX_BLOCK_BYTES, Size};
use tagwright_photo::metadata::Metadata;
use tagwright_photo::{Error, Keyword};

use crate::build::*;
use crate::{formats, metadata, paths, problems, raw};

fn samples() -> Vec<Vec<u8>> {
    let files = formats::samples().into_iter().map(|(_, file)| file);
    files.chain(raw::samples().into_iter().map(|(_, file)| file)).chain([gif(&subjects(&["heron"]))]).collect()
}

/// What holds for any bytes at all.
fn checked(file: &[u8]) -> Option<Metadata> {
    let container = match Container::read(Cursor::new(file)) {
        Err(Error::Empty | Error::NotAPhoto) => return None,
        other => other.unwrap(),
    };
    assert!(container.previews.iter().all(|preview| preview.range.end <= file.len() as u64));
    let read = Metadata::embedded(&container);
    for found in &read.keywords {
        assert_eq!(Keyword::parse(&found.keyword.to_string()).as_ref(), Some(&found.keyword));
        assert!(!found.origins.is_empty());
    }
    Some(read)
}

#[test]
fn a_file_cut_anywhere_says_nothing_false() {
    for file in samples() {
        let whole = metadata(&file);
        for cut in (0..file.len()).filter_map(|len| checked(&file[..len])) {
            assert!(paths(&cut).iter().all(|path| paths(&whole).contains(path)));
            assert!(cut.taken.is_none() || cut.taken == whole.taken);
        }
    }
}

#[test]
fn random_damage_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut read = 0;
    for sample in samples() {
        for _ in 0..1000 {
            let mut file = sample.clone();
            for _ in 0..random.usize(1..5) {
                let at = random.usize(..file.len() - 8);
                let byte = [0, 1, 0x7F, 0xFF, random.u8(..)][random.usize(..5)];
                file[at..at + (1 << random.usize(..4))].fill(byte);
            }
            read += usize::from(checked(&file).is_some());
        }
    }
    assert!(read > 20_000, "only {read} files got past their signature");
}

#[test]
fn any_keyword_survives_xmp_iptc_and_xpkeywords() {
    let mut random = fastrand::Rng::with_seed(2);
    let alphabet: Vec<char> = "aZ07<>&\"',/=é東🦉 ".chars().collect();
    for _ in 0..300 {
        let middle: String = (0..random.usize(..12)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        let word = format!("<{middle}&");
        let escaped: String = word.chars().map(|letter| format!("&#{};", u32::from(letter))).collect();
        let read = metadata(&jpeg(&[
            exif_segment(&[(0x9C9E, Value::Bytes(word.encode_utf16().flat_map(u16::to_le_bytes).collect()))]),
            xmp_segment(&subjects(&[&escaped])),
            iptc_segment(&[(2, 25, word.as_bytes())]),
        ]));
        assert_eq!((paths(&read), read.keywords[0].origins.len()), (vec![word], 3));
    }
}

#[test]
fn one_broken_block_leaves_the_others() {
    let make = BIG.tiff(&[(0x010F, Value::Text("a make that is cut off"))]);
    let broken = [
        (segment(0xE1, &[b"Exif\0\0", &make[..make.len() - 9]]), "EXIF is cut short"),
        (segment(0xE1, &[b"Exif\0\0nonsense"]), "EXIF is damaged: no TIFF header"),
        (exif_segment(&[(0x8769, Value::Number(u32::MAX))]), "EXIF is cut short"),
        (xmp_segment(b"<x:xmpmeta><rdf:RDF>"), "XMP is cut short"),
        (photoshop_segment(&resources(b"\x1C\x02\x19\x7F\xFFshort")), "IPTC is cut short"),
    ];
    for (segment, problem) in broken {
        let read = metadata(&jpeg(&[segment, xmp_segment(&subjects(&["heron"]))]));
        assert_eq!(read.size, Some(Size { width: 40, height: 30 }));
        assert_eq!((paths(&read), problems(&read)), (vec!["heron".into()], vec![problem.into()]));
    }
}

#[test]
fn a_file_without_a_picture_keeps_its_keywords() {
    let read = metadata(&[b"\xFF\xD8".to_vec(), xmp_segment(&subjects(&["heron"]))].concat());
    assert_eq!((read.size, paths(&read)), (None, vec!["heron".into()]));
    assert_eq!(problems(&read), ["the file is cut short"]);
}

#[test]
fn a_block_that_unpacks_beyond_the_limit_is_refused() {
    let packed = zlib(&vec![b' '; MAX_BLOCK_BYTES as usize + 1]);
    let read = metadata(&png(&[chunk(b"zTXt", &[b"XML:com.adobe.xmp\0\0", &*packed].concat())]));
    assert_eq!(problems(&read), ["a text chunk exceeds the limit of 128 MiB"]);
}
