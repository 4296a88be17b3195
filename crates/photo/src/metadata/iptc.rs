//! IPTC's Information Interchange Model: a run of numbered datasets.

use super::facts::{Facts, field_text};
use super::keywords::check_count;
use super::{CaptureTime, KeywordField};
use crate::container::{Fault, Fields, Problems};

const TAG_MARKER: u8 = 0x1C;

const CHARACTER_SET: [u8; 2] = [1, 90];
const OBJECT_NAME: [u8; 2] = [2, 5];
const KEYWORDS: [u8; 2] = [2, 25];
const DATE_CREATED: [u8; 2] = [2, 55];
const TIME_CREATED: [u8; 2] = [2, 60];
const CAPTION: [u8; 2] = [2, 120];

const UTF_8_ESCAPE: &[u8] = b"\x1B%G";

/// What the blocks say, each as far as it is whole.
pub(super) fn read(blocks: &[Vec<u8>], problems: &mut Problems) -> Facts {
    let mut record = Record::default();
    for block in blocks {
        problems.check("IPTC", record.add(Fields(block)));
    }
    let Record { date, time, facts, .. } = record;
    // The offset is mandatory, so programs that do not know it write zeros.
    let time = time.as_deref().unwrap_or_default().trim_end_matches("+0000");
    Facts { taken: date.and_then(|date| CaptureTime::parse(&format!("{date} {time}"))), ..facts }
}

#[derive(Default)]
struct Record {
    is_utf8: bool,
    date: Option<String>,
    time: Option<String>,
    facts: Facts,
}

impl Record {
    fn add(&mut self, mut datasets: Fields) -> Result<(), Fault> {
        while datasets.0.first() == Some(&TAG_MARKER) {
            let [_, id @ ..] = datasets.array::<3>()?;
            let len = match datasets.big(2)? {
                len @ ..0x8000 => len,
                len_of_len => datasets.big(len_of_len - 0x8000)?,
            };
            let value = datasets.take(len)?;
            match id {
                CHARACTER_SET => self.is_utf8 = value == UTF_8_ESCAPE,
                OBJECT_NAME => self.facts.title = self.text(value),
                CAPTION => self.facts.caption = self.text(value),
                DATE_CREATED => self.date = self.text(value),
                TIME_CREATED => self.time = self.text(value),
                KEYWORDS => {
                    check_count(self.facts.keywords.len())?;
                    self.facts.keywords.extend(self.text(value).map(|text| (KeywordField::Iptc, text)));
                }
                _ => {}
            }
        }
        // TIFF and Photoshop pad the block to a whole number of words.
        if datasets.0.len() > 3 && datasets.0[0] != 0 {
            return Err(Fault::damaged("a dataset has no marker"));
        }
        Ok(())
    }

    fn text(&self, value: &[u8]) -> Option<String> {
        match str::from_utf8(value) {
            // Fields have a greatest length in bytes, at which writers cut through a character.
            Err(cut) if self.is_utf8 && cut.error_len().is_none() => field_text(&value[..cut.valid_up_to()]),
            _ => field_text(value),
        }
    }
}
