//! Time, position, camera, rating and caption.

use tagwright_photo::metadata::{Gps, Metadata};

use crate::build::Value::{Bytes, Fractions, Number, Text};
use crate::build::*;
use crate::{from_xmp, metadata, shown};

fn from_exif(entries: &[(u16, Value)]) -> Metadata {
    metadata(&jpeg(&[exif_segment(entries)]))
}

fn degrees(gps: Option<Gps>) -> String {
    shown(gps.map(|gps| format!("{:.4} {:.4}", gps.latitude, gps.longitude)))
}

#[test]
fn exif_gives_the_camera_and_its_settings() {
    let read = from_exif(&[
        (0x010F, Text("NIKON CORPORATION  ")),
        (0x0110, Text("NIKON Z 6")),
        (0x4746, Number(4)),
        exif_directory(&[
            (0x829A, Fractions(vec![(10, 2500)])),
            (0x829D, Fractions(vec![(28, 10)])),
            (0x8827, Number(65535)),
            (0x8832, Number(102_400)),
            (0x9003, Text("2021:03:24 13:07:29")),
            (0x9011, Text("-03:30")),
            (0x920A, Fractions(vec![(0, 0)])),
            (0x9291, Text("05")),
            (0xA434, Text("NIKKOR Z 24-70mm f/2.8 S")),
        ]),
    ]);
    assert_eq!(shown(read.taken), "2021-03-24T13:07:29.05-03:30");
    assert_eq!(shown(read.camera), "NIKON Z 6");
    assert_eq!(shown(read.lens), "NIKKOR Z 24-70mm f/2.8 S");
    assert_eq!(shown(read.exposure), "1/250 s, f/2.8, ISO 102400");
    assert_eq!(read.rating, Some(4));
}

#[test]
fn exif_gives_a_position_only_if_the_camera_had_one() {
    let position = |hemispheres: [&'static str; 2], latitude: [(u32, u32); 3], longitude: [(u32, u32); 3]| {
        let entries = vec![
            (1, Text(hemispheres[0])),
            (2, Fractions(latitude.to_vec())),
            (3, Text(hemispheres[1])),
            (4, Fractions(longitude.to_vec())),
            (5, Bytes(vec![1])),
            (6, Fractions(vec![(25, 2)])),
        ];
        from_exif(&[(0x8825, Value::Directory(entries))])
    };
    let (latitude, longitude) = ([(33, 1), (27, 1), (36, 1)], [(70, 1), (395, 10), (0, 0)]);
    let read = position(["S", "W"], latitude, longitude);
    assert_eq!(degrees(read.gps), "-33.4600 -70.6583");
    assert_eq!(read.gps.unwrap().altitude, Some(-12.5));
    assert_eq!(read.place().unwrap().city, "Santiago");
    assert_eq!(position(["", ""], latitude, longitude).gps, None);
    assert_eq!(position(["N", "E"], [(0, 1); 3], [(0, 1); 3]).gps, None);
    assert_eq!(position(["N", "E"], [(0, 0); 3], longitude).gps, None);
    assert_eq!(position(["N", "E"], [(91, 1); 3], longitude).gps, None);
}

#[test]
fn xmp_gives_a_position_in_any_notation() {
    let cases = [
        (["33,27.6S", "", "70,39,30W", ""], "-33.4600 -70.6583"),
        (["33.46", "S", "70.6583", "W"], "-33.4600 -70.6583"),
        (["-33.46", "", "70.6583", ""], "-33.4600 70.6583"),
        (["33,46", "S", "70,6583", "W"], ""),
        (["north", "", "70", ""], ""),
    ];
    for (values, expected) in cases {
        let names = ["exif:GPSLatitude", "exif:GPSLatitudeRef", "exif:GPSLongitude", "exif:GPSLongitudeRef"];
        let properties: String = names.iter().zip(values).map(|(name, value)| property(name, value)).collect();
        assert_eq!(degrees(from_xmp(&properties).gps), expected, "{values:?}");
    }
}

#[test]
fn the_cameras_time_comes_first_and_the_time_of_digitizing_last() {
    let time = |segments: &[Vec<u8>]| shown(metadata(&jpeg(segments)).taken);
    let camera = exif_segment(&[taken_at("2021:03:24 13:07:29")]);
    let created = |time| xmp_segment(&xmp(&property("photoshop:DateCreated", time)));
    let scanned = xmp_segment(&xmp(&property("xmp:CreateDate", "2024-01-01T09:00:00")));
    let printed = iptc_segment(&[(2, 55, b"19680504"), (2, 60, b"101500+0000")]);
    assert_eq!(time(&[created("2000-01-01"), camera.clone()]), "2021-03-24T13:07:29");
    assert_eq!(time(&[camera, created("2021-03-24T13:07:29+01:00")]), "2021-03-24T13:07:29+01:00");
    assert_eq!(time(&[scanned.clone(), printed]), "1968-05-04T10:15:00");
    assert_eq!(time(&[scanned]), "2024-01-01T09:00:00");
}

#[test]
fn a_caption_is_a_persons_and_in_the_default_language() {
    let caption = |text| shown(from_exif(&[(0x010E, Text(text)), (0x010F, Text("OLYMPUS IMAGING CORP."))]).caption);
    assert_eq!(caption("OLYMPUS DIGITAL CAMERA         "), "");
    assert_eq!(caption("Mount Olympus"), "Mount Olympus");
    let languages =
        r#"<rdf:Alt><rdf:li xml:lang="de">Reiher</rdf:li><rdf:li xml:lang="x-default">Heron</rdf:li></rdf:Alt>"#;
    let read = from_xmp(&(property("dc:description", languages) + &property("xmp:Rating", "-1")));
    assert_eq!((shown(read.caption), read.rating), ("Heron".into(), Some(-1)));
}
