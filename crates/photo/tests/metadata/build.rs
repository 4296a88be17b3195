//! Writers of each format's structure. The pictures are headers without pixels.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};

/// A TIFF value.
#[derive(Clone)]
pub enum Value {
    Text(&'static str),
    Bytes(Vec<u8>),
    Number(u32),
    Fractions(Vec<(u32, u32)>),
    /// A pointer to a directory.
    Directory(Vec<(u16, Value)>),
    /// A pointer to bytes.
    Pointer(Vec<u8>),
}

/// How a TIFF structure is written.
#[derive(Clone, Copy)]
pub struct Layout {
    pub is_big_endian: bool,
    /// 8 for BigTIFF, else 4.
    pub word: usize,
}

pub const LITTLE: Layout = Layout { is_big_endian: false, word: 4 };
pub const BIG: Layout = Layout { is_big_endian: true, word: 4 };
pub const BIG_TIFF: Layout = Layout { is_big_endian: false, word: 8 };

impl Layout {
    pub fn number(self, number: usize, len: usize) -> Vec<u8> {
        let mut bytes = (number as u64).to_le_bytes()[..len].to_vec();
        if self.is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    /// A TIFF structure whose first directory is at offset 16.
    pub fn tiff(self, entries: &[(u16, Value)]) -> Vec<u8> {
        let mut file = if self.is_big_endian { b"MM" } else { b"II" }.to_vec();
        let magic: &[usize] = if self.word == 8 { &[43, 8, 0] } else { &[42] };
        file.extend(magic.iter().flat_map(|&number| self.number(number, 2)));
        file.extend(self.number(16, self.word));
        file.resize(16, 0);
        self.append_directory(file, entries)
    }

    /// `file` with a directory and its values after it. Offsets count from the start of `file`.
    pub fn append_directory(self, mut file: Vec<u8>, entries: &[(u16, Value)]) -> Vec<u8> {
        let entry_len = 4 + 2 * self.word;
        file.extend(self.number(entries.len(), if self.word == 8 { 8 } else { 2 }));
        let table = file.len();
        file.resize(table + entries.len() * entry_len + self.word, 0);
        for (index, (tag, value)) in entries.iter().enumerate() {
            let here = file.len();
            let long = |number: u32| self.number(number as usize, 4);
            let (kind, count, mut bytes) = match value {
                Value::Text(text) => (2, text.len() + 1, [text.as_bytes(), b"\0"].concat()),
                Value::Bytes(bytes) => (7, bytes.len(), bytes.clone()),
                Value::Number(number) => (4, 1, long(*number)),
                Value::Fractions(all) => {
                    (5, all.len(), all.iter().flat_map(|&(a, b)| [long(a), long(b)].concat()).collect())
                }
                Value::Directory(entries) => {
                    file = self.append_directory(file, entries);
                    (4, 1, long(here as u32))
                }
                Value::Pointer(bytes) => {
                    file.extend(bytes);
                    (4, 1, long(here as u32))
                }
            };
            if bytes.len() > self.word {
                file.append(&mut bytes);
                bytes = self.number(here, self.word);
            }
            let entry =
                [self.number((*tag).into(), 2), self.number(kind, 2), self.number(count, self.word), bytes].concat();
            file[table + index * entry_len..][..entry.len()].copy_from_slice(&entry);
        }
        file
    }
}

pub fn be(number: usize, len: usize) -> Vec<u8> {
    BIG.number(number, len)
}

pub fn le(number: usize, len: usize) -> Vec<u8> {
    LITTLE.number(number, len)
}

pub fn exif_directory(entries: &[(u16, Value)]) -> (u16, Value) {
    (0x8769, Value::Directory(entries.to_vec()))
}

pub fn taken_at(time: &'static str) -> (u16, Value) {
    exif_directory(&[(0x9003, Value::Text(time))])
}

/// An XMP packet with these property elements.
pub fn xmp(properties: &str) -> Vec<u8> {
    format!(
        r#"<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/"
 xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" xmlns:darktable="http://darktable.sf.net/">
{properties}
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>"#
    )
    .into_bytes()
}

pub fn property(name: &str, value: &str) -> String {
    format!("<{name}>{value}</{name}>")
}

pub fn bag(name: &str, items: &[&str]) -> String {
    let items: String = items.iter().map(|item| property("rdf:li", item)).collect();
    property(name, &property("rdf:Bag", &items))
}

pub fn subjects(items: &[&str]) -> Vec<u8> {
    xmp(&bag("dc:subject", items))
}

/// IPTC datasets, each as record, number and value.
pub fn iptc(datasets: &[(u8, u8, &[u8])]) -> Vec<u8> {
    let dataset =
        |&(record, number, value): &(u8, u8, &[u8])| [&[0x1C, record, number], &*be(value.len(), 2), value].concat();
    datasets.iter().flat_map(dataset).collect()
}

/// Photoshop's resources: one of odd length with a name, then `iptc`.
pub fn resources(iptc: &[u8]) -> Vec<u8> {
    [b"8BIM\x03\xED\x02ab\0\0\0\0\x01x\08BIM\x04\x04\0\0", &*be(iptc.len(), 4), iptc].concat()
}

pub fn segment(marker: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [vec![0xFF, marker], be(body.len() + 2, 2), body].concat()
}

pub fn exif_segment(entries: &[(u16, Value)]) -> Vec<u8> {
    segment(0xE1, &[b"Exif\0\0", &BIG.tiff(entries)])
}

pub fn xmp_segment(packet: &[u8]) -> Vec<u8> {
    segment(0xE1, &[b"http://ns.adobe.com/xap/1.0/\0", packet])
}

pub fn photoshop_segment(bytes: &[u8]) -> Vec<u8> {
    segment(0xED, &[b"Photoshop 3.0\0", bytes])
}

pub fn iptc_segment(datasets: &[(u8, u8, &[u8])]) -> Vec<u8> {
    photoshop_segment(&resources(&iptc(datasets)))
}

/// A baseline JPEG of 40 × 30.
pub fn jpeg(segments: &[Vec<u8>]) -> Vec<u8> {
    sized_jpeg(0xC0, [40, 30], segments)
}

pub fn sized_jpeg(frame_marker: u8, [width, height]: [usize; 2], segments: &[Vec<u8>]) -> Vec<u8> {
    let frame = segment(frame_marker, &[&[8], &be(height, 2), &be(width, 2), &[1, 1, 0x11, 0]]);
    [b"\xFF\xD8", &*segments.concat(), &frame, b"\xFF\xDA\0\x02\xFF\xD9"].concat()
}

pub fn chunk(kind: &[u8], body: &[u8]) -> Vec<u8> {
    [&be(body.len(), 4), kind, body, &[0; 4]].concat()
}

/// A PNG of 40 × 30.
pub fn png(chunks: &[Vec<u8>]) -> Vec<u8> {
    let header = chunk(b"IHDR", &[be(40, 4), be(30, 4), vec![8, 0, 0, 0, 0]].concat());
    [b"\x89PNG\r\n\x1A\n", &*header, &chunks.concat(), &chunk(b"IEND", b"")].concat()
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A chunk as ImageMagick writes it.
pub fn raw_profile(name: &str, bytes: &[u8]) -> Vec<u8> {
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let text = zlib(format!("\n{name}\n{:8}\n{hex}\n", bytes.len()).as_bytes());
    chunk(b"zTXt", &[format!("Raw profile type {name}\0\0").into_bytes(), text].concat())
}

pub fn webp(chunks: &[(&[u8], &[u8])]) -> Vec<u8> {
    let padded = |&(kind, body): &(&[u8], &[u8])| [kind, &le(body.len(), 4), body, &[0][..body.len() % 2]].concat();
    let chunks: Vec<u8> = chunks.iter().flat_map(padded).collect();
    [b"RIFF", &*le(chunks.len() + 4, 4), b"WEBP", &chunks].concat()
}

/// A GIF of 40 × 30.
pub fn gif(xmp: &[u8]) -> Vec<u8> {
    let trailer: Vec<u8> = [1].into_iter().chain((0..=255).rev()).chain([0]).collect();
    [b"GIF89a\x28\0\x1E\0\x80\0\0rgbRGB\x21\xFE\x02hi\0\x21\xFF\x0BXMP DataXMP", xmp, &trailer, b","].concat()
}

pub fn media_box(kind: &[u8], parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&be(body.len() + 8, 4), kind, &body].concat()
}

/// A HEIC or AVIF whose picture, item 1, has 40 × 30 pixels and these further properties. It has
/// `exif` and `xmp`, and a gain map whose own XMP has a keyword.
pub fn heif(brand: &[u8], properties: &[Vec<u8>], exif: &[u8], xmp: &[u8]) -> Vec<u8> {
    const XMP: &[u8] = b"mime\0application/rdf+xml\0";
    let exif = [b"\0\0\0\x06Exif\0\0", exif].concat();
    let of_gain_map = subjects(&["gain map"]);
    // Kind, data, and the item that it describes.
    let items: [(&[u8], &[u8], usize); 5] =
        [(b"hvc1\0", b"-", 0), (b"hvc1\0", b"-", 0), (XMP, &of_gain_map, 2), (b"Exif\0", &exif, 1), (XMP, xmp, 1)];
    let (mut kinds, mut locations, mut references, mut data) = (vec![], vec![], vec![], vec![]);
    for (id, (kind, bytes, subject)) in (1..).zip(items) {
        kinds.extend(media_box(b"infe", &[&[2, 0, 0, 0], &be(id, 2), &[0, 0], kind]));
        locations.extend([be(id, 2), vec![0, 1, 0, 0, 0, 1], be(data.len(), 4), be(bytes.len(), 4)].concat());
        if subject > 0 {
            references.extend(media_box(b"cdsc", &[&be(id, 2), &[0, 1], &be(subject, 2)]));
        }
        data.extend(bytes);
    }
    let size = media_box(b"ispe", &[&[0; 4], &be(40, 4), &be(30, 4)]);
    let indices: Vec<u8> = (1..=1 + properties.len() as u8).map(|index| index | 0x80).collect();
    let associations = media_box(b"ipma", &[&[0, 0, 0, 0, 0, 0, 0, 1, 0, 1, indices.len() as u8], &indices]);
    let meta = [
        media_box(b"pitm", &[&[0, 0, 0, 0, 0, 1]]),
        media_box(b"iloc", &[&[1, 0, 0, 0, 0x44, 0, 0, 5], &locations]),
        media_box(b"iinf", &[&[0, 0, 0, 0, 0, 5], &kinds]),
        media_box(b"iref", &[&[0; 4], &references]),
        media_box(b"iprp", &[&media_box(b"ipco", &[&size, &properties.concat()]), &associations]),
        media_box(b"idat", &[&data]),
    ];
    [media_box(b"ftyp", &[brand, &[0; 4]]), media_box(b"meta", &[&[0; 4], &meta.concat()])].concat()
}

/// The start of a JPEG XL codestream, from pairs of a value and its length in bits.
pub fn codestream(fields: &[(u128, u32)]) -> Vec<u8> {
    let bits = fields.iter().rev().fold(0, |bits, (value, len)| bits << len | value);
    [b"\xFF\x0A", &bits.to_le_bytes()[..]].concat()
}

pub fn jxl(boxes: &[Vec<u8>]) -> Vec<u8> {
    [b"\0\0\0\x0CJXL \r\n\x87\n", &*boxes.concat()].concat()
}

/// A Brotli stream of one stored block.
pub fn brotli(bytes: &[u8]) -> Vec<u8> {
    [&le((bytes.len() - 1) << 4 | 1 << 20, 3), bytes, &[3]].concat()
}

/// A DNG with no picture, for tests of which files belong together.
pub fn dng(entry: (u16, Value)) -> Vec<u8> {
    LITTLE.tiff(&[entry, (0xC612, Value::Bytes(vec![1, 4, 0, 0]))])
}
