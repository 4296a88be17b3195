//! Stretches of days, as people type them.

use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::Date;
use tagwright_photo::metadata::{CaptureTime, Precision};

use crate::Error;

/// From one day to another, both included: `2024`, `2024-06`, `2024-06-03`, `2023..2024-06`, `2023..` or `..2023`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    /// `None` for no bound.
    pub first: Option<Date>,
    /// `None` for no bound.
    pub last: Option<Date>,
}

impl FromStr for Period {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (from, to) = text.split_once("..").unwrap_or((text, text));
        let end = |part: &str| if part.trim().is_empty() { Some(None) } else { days(part).map(Some) };
        let period = end(from)
            .zip(end(to))
            .map(|(from, to)| Self { first: from.map(|days| days.0), last: to.map(|days| days.1) });
        let is_sound =
            |&Self { first, last }: &Self| first.or(last).is_some() && last.is_none_or(|last| first <= Some(last));
        period.filter(is_sound).ok_or_else(|| Error::BadPeriod(text.chars().take(60).collect()))
    }
}

/// The first and last day of a year, a month or a day.
fn days(text: &str) -> Option<(Date, Date)> {
    let time = CaptureTime::parse(text)?;
    let first = time.local.date();
    match time.precision {
        Precision::Year => Some((first, first.last_of_year())),
        Precision::Month => Some((first, first.last_of_month())),
        Precision::Day | Precision::Second => Some((first, first)),
    }
}

/// The days in which trends are looked for: a [`Period`], or the latest `30d`, `week`, `month` or `year`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// So many days, up to that of the newest photo.
    Latest(u16),
    /// These days.
    Period(Period),
}

const USUAL_DAYS: u16 = 30;

impl Default for Span {
    fn default() -> Self {
        Self::Latest(USUAL_DAYS)
    }
}

/// A text that is no [`Span`].
#[derive(Debug, thiserror::Error)]
#[error("{0}. For the latest days, write day, week, month, year, or their number like 90d")]
pub struct BadSpan(Error);

impl FromStr for Span {
    type Err = BadSpan;

    fn from_str(text: &str) -> Result<Self, BadSpan> {
        let days = match text.trim().to_lowercase().as_str() {
            "day" => Some(1),
            "week" => Some(7),
            "month" => Some(30),
            "year" => Some(365),
            other => other.strip_suffix('d').and_then(|days| days.parse().ok()).filter(|&days| days > 0),
        };
        days.map_or_else(|| text.parse().map(Self::Period).map_err(BadSpan), |days| Ok(Self::Latest(days)))
    }
}

impl Span {
    /// The default, but at most the later half of these days, so that there are earlier ones to compare with.
    pub(crate) fn usual_within(oldest: Date, newest: Date) -> Self {
        let days = newest.duration_since(oldest).as_hours() / 24 + 1;
        Self::Latest((days / 2).clamp(1, USUAL_DAYS.into()) as u16)
    }

    /// Its first and last day, for photos from `oldest` to `newest`.
    pub(crate) fn days(self, oldest: Date, newest: Date) -> (Date, Date) {
        match self {
            Self::Latest(days) => (newest.saturating_sub((i32::from(days) - 1).days()), newest),
            Self::Period(Period { first, last }) => {
                let last = last.unwrap_or(newest.max(first.unwrap_or(newest)));
                (first.unwrap_or(oldest.min(last)), last)
            }
        }
    }
}

/// As the number yyyymmdd.
pub(crate) fn day_number(date: Date) -> i32 {
    10_000 * i32::from(date.year()) + 100 * i32::from(date.month()) + i32::from(date.day())
}

pub(crate) fn day_of(number: i32) -> Option<Date> {
    Date::new((number / 10_000) as i16, (number / 100 % 100) as i8, (number % 100) as i8).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_read_in_any_common_spelling_or_refused() {
        let cases = [
            ("2024", Some([20240101, 20241231])),
            ("2024/2", Some([20240201, 20240229])),
            ("2024.06.03", Some([20240603, 20240603])),
            ("2023 .. 2024-06", Some([20230101, 20240630])),
            ("..2023", Some([0, 20231231])),
            ("2023..", Some([20230101, 0])),
            ("2024..2023", None),
            ("03/06/2024", None),
            ("2024-13", None),
            ("..", None),
            ("", None),
        ];
        for (text, wanted) in cases {
            let days = |period: Period| [period.first, period.last].map(|day| day.map_or(0, day_number));
            assert_eq!(text.parse().ok().map(days), wanted, "{text}");
        }
    }
}
