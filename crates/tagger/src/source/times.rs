//! Times as spreadsheets and databases write them.

use std::time::Duration;

use jiff::fmt::strtime::BrokenDownTime;
use tagwright_photo::metadata::{CaptureTime, Precision};

use super::SourceError;

/// How a table writes a date that ends with its year.
#[derive(Clone, Copy)]
pub(super) enum Order {
    DayFirst,
    MonthFirst,
}

/// What one time shows of its table's order. One with dots has its own.
pub(super) fn order(text: &str) -> Option<Order> {
    match year_last(date_and_clock(text).0, &['/', '-'])? {
        [13..=31, _, _] => Some(Order::DayFirst),
        [_, 13..=31, _] => Some(Order::MonthFirst),
        _ => None,
    }
}

pub(super) fn read(text: &str, order: Option<Order>, line: usize) -> Result<CaptureTime, SourceError> {
    let numbered = with_numbered_month(text).or_else(|| from_serial(text));
    let (date, clock) = date_and_clock(numbered.as_deref().unwrap_or(text));
    let order = if date.contains('.') { Some(Order::DayFirst) } else { order };
    let date = match (year_last(date, &['/', '-', '.']), order) {
        (None, _) => date.to_owned(),
        (Some([day, month, _]), None) if day != month => {
            return Err(SourceError::DayOrMonth { line, value: text.into() });
        }
        (Some([month, day, year]), Some(Order::MonthFirst)) | (Some([day, month, year]), _) => {
            format!("{year}-{month:02}-{day:02}")
        }
    };
    let is_all_read = |time: &CaptureTime| {
        time.precision == Precision::Second || clock.is_empty() && date.len() <= "2024-12-31".len()
    };
    let written = || CaptureTime::parse(&format!("{date} {}", of_24_hours(clock).as_deref().unwrap_or(clock)));
    let error = || SourceError::Value { line, column: "time", value: text.into(), like: "2024-12-31 18:30:00" };
    unix(text).or_else(written).filter(is_all_read).ok_or_else(error)
}

/// `2024-12-31 18:30` for `31 Dec 2024 18:30` or `December 31, 2024 18:30`.
fn with_numbered_month(text: &str) -> Option<String> {
    ["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"].into_iter().find_map(|form| {
        let (parts, end) = BrokenDownTime::parse_prefix(form, text).ok()?;
        Some(format!("{}{}", parts.to_date().ok().filter(|date| date.year() >= 1000)?, text.get(end..)?))
    })
}

/// A spreadsheet's days since the end of 1899, from 1927 on. A shorter number is a year.
fn from_serial(text: &str) -> Option<String> {
    let days = text.parse::<f64>().ok().filter(|days| (1e4..1e5).contains(days))?;
    let since = Duration::from_secs((days * 86_400.0).round() as u64);
    let time = jiff::civil::datetime(1899, 12, 30, 0, 0, 0, 0).checked_add(since).ok()?;
    Some(if text.contains('.') { time.to_string() } else { time.date().to_string() })
}

fn date_and_clock(text: &str) -> (&str, &str) {
    text.split_once(' ').map_or((text, ""), |(date, clock)| (date.trim_end_matches(','), clock.trim()))
}

fn year_last(date: &str, separators: &[char]) -> Option<[u16; 3]> {
    let numbers: Vec<u16> = date.split(separators).map(|number| number.parse().ok()).collect::<Option<_>>()?;
    <[u16; 3]>::try_from(numbers).ok().filter(|numbers| matches!(numbers, [1..=31, 1..=31, 1000..=9999]))
}

/// `17:02` for `5:02 PM`, and `05:02` for `5:02`.
fn of_24_hours(clock: &str) -> Option<String> {
    let clock = clock.to_ascii_uppercase().replace("UTC", "Z");
    let (hour, rest) = clock.split_once(':')?;
    let (hour, rest) = match (hour.parse::<u8>().ok()?, rest.strip_suffix("AM"), rest.strip_suffix("PM")) {
        (hour @ 1..=12, Some(rest), _) => (hour % 12, rest),
        (hour @ 1..=12, _, Some(rest)) => (hour % 12 + 12, rest),
        (hour, ..) => (hour, rest),
    };
    Some(format!("{hour:02}:{rest}"))
}

/// Seconds or milliseconds since 1970. A shorter number is a date: `20241231`.
fn unix(text: &str) -> Option<CaptureTime> {
    let seconds = match text.parse::<f64>().ok()? {
        seconds @ 1e8..1e10 => seconds,
        milliseconds @ 1e12..1e13 => milliseconds / 1e3,
        _ => return None,
    };
    let epoch = CaptureTime::parse("1970-01-01T00:00Z")?;
    Some(CaptureTime { local: epoch.local.checked_add(Duration::from_secs(seconds as u64)).ok()?, ..epoch })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn months_by_name_and_a_spreadsheets_serial_days_are_read() {
        let cases = [
            ("31 Dec 2024 18:30:00", "2024-12-31 18:30:00"),
            ("December 31, 2024, 6:30 PM", "2024-12-31 18:30:00"),
            ("45657.7708333333", "2024-12-31 18:30:00"),
            ("1-Feb-2024", "2024-02-01"),
            ("45657", "2024-12-31"),
        ];
        for (text, plain) in cases {
            assert_eq!(read(text, None, 1).ok(), CaptureTime::parse(plain), "{text}");
        }
        assert!(read("31 Dec 24", None, 1).is_err());
    }
}
