//! When a photo was taken.

use std::fmt;

use jiff::civil::{DateTime, Time};
use serde::{Serialize, Serializer};

/// What the clock showed where a photo was taken. Displayed in ISO 8601, as far as it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CaptureTime {
    /// The local date and time. The parts beyond [`precision`](Self::precision) are at their least.
    pub local: DateTime,
    /// How much of `local` is known. A scanned print may have only a year.
    pub precision: Precision,
    /// Minutes ahead of UTC.
    pub offset_minutes: Option<i16>,
}

/// The smallest known part of a [`CaptureTime`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// Only the year.
    Year,
    /// Year and month.
    Month,
    /// The date.
    Day,
    /// The date and the time of day.
    Second,
}

impl CaptureTime {
    /// Reads the notations of XMP (`2021-03-24T13:07:29.5+01:00`, or the start of it), EXIF
    /// (`2021:03:24 13:07:29`) and IPTC (`20210324 130729+0100`), which programs mix freely.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (date, rest) = text.split_once(['T', ' ']).unwrap_or((text, ""));
        let (clock, zone) = rest.split_at(rest.find(['Z', '+', '-']).unwrap_or(rest.len()));
        let (clock, fraction) = clock.trim().split_once(['.', ',']).unwrap_or((clock.trim(), ""));

        // IPTC writes zeros for an unknown month or day, and cameras for an unset clock.
        let date: Vec<_> = numbers(date, 4)?.into_iter().take_while(|&part| part > 0).collect();
        let (date, precision) = match *date {
            [] | [1, ..] => return None,
            [year] => (DateTime::new(year, 1, 1, 0, 0, 0, 0), Precision::Year),
            [year, month] => (DateTime::new(year, month as i8, 1, 0, 0, 0, 0), Precision::Month),
            [year, month, day, ..] => (DateTime::new(year, month as i8, day as i8, 0, 0, 0, 0), Precision::Day),
        };
        let date = Self { local: date.ok()?, precision, offset_minutes: None };
        Some(date.at(clock, fraction, zone).unwrap_or(date))
    }

    fn at(self, clock: &str, fraction: &str, zone: &str) -> Option<Self> {
        let clock = numbers(clock, 2).filter(|clock| clock.len() >= 2 && self.precision == Precision::Day)?;
        let [hour, minute, second] = [0, 1, 2].map(|index| clock.get(index).map_or(0, |&part| part as i8));
        let digits = fraction.bytes().take_while(u8::is_ascii_digit).chain(std::iter::repeat(b'0'));
        let nanoseconds = digits.take(9).fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0'));
        let time = Time::new(hour, minute, second.min(59), nanoseconds).ok()?;
        Some(Self {
            local: self.local.date().to_datetime(time),
            precision: Precision::Second,
            offset_minutes: offset_minutes(zone),
        })
    }

    /// Whether the two agree to the second, as far as both are known.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        let parts =
            |time: DateTime| (time.year(), time.month(), time.day(), [time.hour(), time.minute(), time.second()]);
        let (a, b) = (parts(self.local), parts(other.local));
        let known = self.precision.min(other.precision) as usize + 1;
        [a.0 == b.0, a.1 == b.1, a.2 == b.2, a.3 == b.3][..known].iter().all(|&is_equal| is_equal)
    }

    /// This time, with what `other` adds to it if they agree.
    pub(super) fn completed_by(self, other: Self) -> Self {
        if !self.agrees_with(&other) {
            self
        } else if other.precision > self.precision {
            other
        } else {
            // Programs that do not know the zone write UTC.
            let stated = other.offset_minutes.filter(|&minutes| minutes != 0);
            Self { offset_minutes: self.offset_minutes.or(stated), ..self }
        }
    }
}

/// A number of `first_len` digits and any more of two, with or without separators between them.
fn numbers(mut text: &str, first_len: usize) -> Option<Vec<i16>> {
    let mut numbers = Vec::new();
    while !text.is_empty() && numbers.len() < 3 {
        let (least, most) = if numbers.is_empty() { (first_len, first_len) } else { (1, 2) };
        let len = text.bytes().take(most).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = text.split_at(len);
        numbers.push(digits.parse().ok().filter(|_| len >= least)?);
        text = rest.strip_prefix([':', '-', '/', '.']).unwrap_or(rest);
    }
    text.is_empty().then_some(numbers)
}

fn offset_minutes(zone: &str) -> Option<i16> {
    let (sign, rest) = match zone.split_at_checked(1)? {
        ("Z", _) => return Some(0),
        ("-", rest) => (-1, rest),
        (_, rest) => (1, rest),
    };
    let parts = numbers(rest, 2)?;
    let (hours, minutes) = (*parts.first()?, parts.get(1).copied().unwrap_or(0));
    (hours <= 14 && minutes < 60).then_some(sign * (60 * hours + minutes))
}

impl fmt::Display for CaptureTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.precision {
            Precision::Year => write!(f, "{:04}", self.local.year())?,
            Precision::Month => write!(f, "{:04}-{:02}", self.local.year(), self.local.month())?,
            Precision::Day => write!(f, "{}", self.local.date())?,
            Precision::Second => write!(f, "{}", self.local)?,
        }
        self.offset_minutes.map_or(Ok(()), |minutes| {
            let sign = if minutes < 0 { '-' } else { '+' };
            write!(f, "{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
        })
    }
}

impl Serialize for CaptureTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::CaptureTime;

    #[test]
    fn every_notation_gives_iso_8601_or_nothing() {
        let cases = [
            ("2021:03:24 13:07:29", Some("2021-03-24T13:07:29")),
            ("2021-03-24T13:07:29.050-03:30", Some("2021-03-24T13:07:29.05-03:30")),
            ("2021-03-24T13:07Z", Some("2021-03-24T13:07:00+00:00")),
            ("20210324 130729+0100", Some("2021-03-24T13:07:29+01:00")),
            ("2021/3/4 13:07:29 +01", Some("2021-03-04T13:07:29+01:00")),
            ("2021:03:24   :  :  ", Some("2021-03-24")),
            ("2021:03:24 25:00:00", Some("2021-03-24")),
            ("19680500", Some("1968-05")),
            ("1968", Some("1968")),
            ("0000:00:00 00:00:00", None),
            ("0001-01-01T00:00:00", None),
            ("    :  :     :  :  ", None),
            ("2021:02:30 10:00:00", None),
            ("01/02/2024", None),
            ("1616591249", None),
            ("1968ish", None),
        ];
        for (text, expected) in cases {
            let time = CaptureTime::parse(text).map(|time| time.to_string());
            assert_eq!(time.as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn a_time_is_completed_only_by_one_that_agrees() {
        let cases = [
            ("2021-03", "2021-03-24T13:07:29", "2021-03-24T13:07:29"),
            ("2021-04", "2021-03-24T13:07:29", "2021-04"),
            ("2021-03-24T13:07:29", "2021-03-24T13:07:29.5+01:00", "2021-03-24T13:07:29+01:00"),
            ("2021-03-24T13:07:29", "2021-03-24T13:07:30+01:00", "2021-03-24T13:07:29"),
            ("2021-03-24T13:07:29", "2021-03-24T13:07:29Z", "2021-03-24T13:07:29"),
        ];
        for (first, second, expected) in cases {
            let [first, second] = [first, second].map(|text| CaptureTime::parse(text).unwrap());
            assert_eq!(first.completed_by(second).to_string(), expected);
        }
    }
}
