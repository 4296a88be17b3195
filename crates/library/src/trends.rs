//! Which tags and topics rise in a period, against their own history.
//!
//! One person's photos of one day are not independent: a burst is one event however many frames it has. So in a library
//! a tag must rise among the days as well as among the photos.

use std::collections::HashMap;

use jiff::civil::Date;
use rusqlite::Connection;
use serde::Serialize;
use tagwright_learn::{Tally, rises};
use tagwright_photo::Keyword;
use utoipa::ToSchema;

use crate::catalogue::{IN_FILE_ORDER, Sql};
use crate::period::day_of;
use crate::tags::Spelled;
use crate::{Error, Library, Span, Tag};

/// The chance of reporting anything at all when nothing has changed.
const LEVEL: f64 = 0.01;
/// The period, and so many less one before it.
const BARS: usize = 13;

/// What rises in a period.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Trends {
    /// Its first day.
    pub from: String,
    /// Its last day.
    pub to: String,
    /// How many photos are of those days.
    pub photos: usize,
    /// How many are older.
    pub earlier_photos: usize,
    /// The surest first.
    pub rising: Vec<Rising>,
}

/// Whether people gave a tag, or the encoder saw it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum TrendKind {
    /// A keyword or an accepted tag.
    Tag,
    /// A built-in tag that the photos are likely to show.
    Topic,
}

/// A tag that is commoner in the period than chance explains.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Rising {
    /// The tag.
    #[serde(flatten)]
    pub tag: Tag,
    /// Where it comes from.
    pub kind: TrendKind,
    /// The period's photos that have it.
    pub count: usize,
    /// How many would, at its earlier rate.
    pub expected: f64,
    /// The earlier photos that have it.
    pub earlier: usize,
    /// The chance of such a rise by luck, allowing for the number of tags.
    pub p_value: f64,
    /// Its count in each of the twelve stretches of the same length before the period, and then in the period.
    pub history: Vec<usize>,
}

/// Days, in any order and with repeats, each with a number of photos.
pub(crate) type Days = [(Date, usize)];

/// A tag, and the days of the photos that have it.
pub(crate) struct Series {
    pub tag: Keyword,
    pub kind: TrendKind,
    pub days: Box<Days>,
}

/// The period, which splits days into its own and earlier ones.
#[derive(Clone, Copy)]
struct Split {
    first: Date,
    last: Date,
}

/// From the days of all photos, gives the positions of the series that rise and their p-values, the surest first.
type Test = fn(Split, &Days, &[Series]) -> Vec<(usize, f64)>;

impl Split {
    /// The photos within the period, and before it.
    fn count(self, days: &Days) -> (usize, usize) {
        let before = days.iter().filter(|(day, _)| *day < self.first);
        let within = days.iter().filter(|(day, _)| (self.first..=self.last).contains(day));
        (within.map(|day| day.1).sum(), before.map(|day| day.1).sum())
    }

    fn rises(self, all: &Days, tags: impl Iterator<Item = impl AsRef<Days>>) -> Vec<(usize, f64)> {
        let (counts, earlier): (Vec<_>, Vec<_>) = tags.map(|days| self.count(days.as_ref())).unzip();
        let (within, before) = self.count(all);
        rises(Tally { total: within, counts: &counts }, Tally { total: before, counts: &earlier }, LEVEL)
    }

    fn rises_among_photos(self, days: &Days, series: &[Series]) -> Vec<(usize, f64)> {
        self.rises(days, series.iter().map(|own| &own.days))
    }

    /// No day may be listed twice. A day counts for a tag that has more than its usual share of that day's photos, so
    /// one that is seen every day can rise too. Days alone would not do: one with more photos has more rare tags.
    fn rises_among_photos_and_days(self, days: &Days, series: &[Series]) -> Vec<(usize, f64)> {
        let total = |days: &Days| days.iter().map(|day| day.1).sum::<usize>();
        let (photos, photos_on): (_, HashMap<_, _>) = (total(days), days.iter().copied().collect());
        let once = |&(day, _): &(Date, usize)| (day, 1);
        let strong_days = |own: &Series| {
            let tagged = total(&own.days);
            Vec::from_iter(own.days.iter().filter(|(day, count)| count * photos > tagged * photos_on[day]).map(once))
        };
        let among_days: HashMap<_, _> =
            self.rises(&Vec::from_iter(days.iter().map(once)), series.iter().map(strong_days)).into_iter().collect();
        let less_sure = |(at, p_value): (usize, f64)| Some((at, among_days.get(&at)?.max(p_value)));
        let mut both = Vec::from_iter(self.rises_among_photos(days, series).into_iter().filter_map(less_sure));
        both.sort_by(|a, b| a.1.total_cmp(&b.1));
        both
    }
}

impl Trends {
    /// From the days of all photos, and the tags. Each photo is taken as an observation of its own.
    pub(crate) fn of(span: Span, days: &Days, series: &[Series]) -> Result<Self, Error> {
        Self::by_test(span, days, series, Split::rises_among_photos)
    }

    fn by_test(span: Span, days: &Days, series: &[Series], test: Test) -> Result<Self, Error> {
        let (&(oldest, _), &(newest, _)) = days.iter().min().zip(days.iter().max()).ok_or(Error::NoDates)?;
        let (first, last) = span.days(oldest, newest);
        let days_before = |day: Date| last.duration_since(day).as_hours() / 24;
        let history = |days: &Days| {
            let mut counts = vec![0; BARS];
            for &(day, photos) in days.iter().filter(|&&(day, _)| day <= last) {
                let age = (days_before(day) / (days_before(first) + 1)) as usize;
                if age < BARS {
                    counts[BARS - 1 - age] += photos;
                }
            }
            counts
        };
        let split = Split { first, last };
        let (photos, earlier_photos) = split.count(days);
        let rising = test(split, days, series).into_iter().map(|(at, p_value)| {
            let Series { tag, kind, days } = &series[at];
            let (count, earlier) = split.count(days);
            let expected = (earlier * photos) as f64 / earlier_photos as f64;
            Rising { tag: tag.into(), kind: *kind, count, expected, earlier, p_value, history: history(days) }
        });
        let mut rising = Vec::from_iter(rising);
        // `animal` is no news beside `dog` if the dogs are most of it.
        let excess = |rising: &Rising| rising.count as f64 - rising.expected;
        let explains = |below: &Rising, above: &Rising| {
            let [own, other] = [&below.tag.hierarchy, &above.tag.hierarchy];
            below.kind == above.kind
                && own.len() > other.len()
                && own.starts_with(other)
                && excess(below) >= 0.75 * excess(above)
        };
        let all = rising.clone();
        rising.retain(|above| !all.iter().any(|below| explains(below, above)));
        Ok(Self { from: first.to_string(), to: last.to_string(), photos, earlier_photos, rising })
    }
}

impl Library {
    /// What rises among its photos, by the day on which each was taken. Copies count once.
    pub fn trends(&self, span: Span) -> Result<Trends, Error> {
        let (days, series) = self.catalogue.read(read)?;
        Trends::by_test(span, &days, &series, Split::rises_among_photos_and_days)
    }
}

/// The days of all pictures, and those of each tag and topic.
fn read(db: &Connection) -> Result<(Box<Days>, Vec<Series>), Error> {
    let sql =
        format!("SELECT picture, day FROM photos WHERE length(taken) >= length('yyyy-mm-dd') AND id {IN_FILE_ORDER}");
    let dated: HashMap<i64, i32> = db.rows(&sql, [])?.into_iter().collect();
    let mut tagged: Vec<(i64, i64)> =
        db.rows(&format!("SELECT tag, picture FROM tagged WHERE file {IN_FILE_ORDER}"), [])?;
    tagged.sort_unstable();
    tagged.dedup();
    let mut series = Vec::new();
    let mut add = |kind, tag: i64, pictures: Vec<i64>| {
        let days = by_day(pictures.iter().filter_map(|picture| dated.get(picture)));
        if !pictures.is_empty() {
            let Spelled(tag) = db.value("SELECT spelling FROM tags WHERE id = ?", [tag])?;
            series.push(Series { tag, kind, days });
        }
        Ok::<_, Error>(())
    };
    for uses in tagged.chunk_by(|a, b| a.0 == b.0) {
        add(TrendKind::Tag, uses[0].0, uses.iter().map(|&(_, picture)| picture).collect())?;
    }
    for tag in db.column::<i64>("SELECT id FROM tags ORDER BY id", [])? {
        add(TrendKind::Topic, tag, db.column("SELECT picture FROM topics WHERE tag = ?", [tag])?)?;
    }
    Ok((by_day(dated.values()), series))
}

/// How often each of these day numbers comes.
fn by_day<'a>(numbers: impl Iterator<Item = &'a i32>) -> Box<Days> {
    let mut numbers = Vec::from_iter(numbers.copied());
    numbers.sort_unstable();
    numbers.chunk_by(i32::eq).filter_map(|same| Some((day_of(same[0])?, same.len()))).collect()
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;

    const DAYS: usize = 300;

    /// The tags that rise in the last 30 days, from each day's number of photos with each tag. A photo has one tag.
    fn rising<const TAGS: usize>(test: Test, photos: &[[usize; TAGS]]) -> Vec<String> {
        let dated = || jiff::civil::date(2024, 1, 1).series(1.day()).zip(photos);
        let series = Vec::from_iter((0..TAGS).map(|tag| Series {
            tag: Keyword::parse(&tag.to_string()).unwrap(),
            kind: TrendKind::Tag,
            days: dated().map(|(day, counts)| (day, counts[tag])).collect(),
        }));
        let days = Vec::from_iter(dated().map(|(day, counts)| (day, counts.iter().sum())));
        let trends = Trends::by_test(Span::default(), &days, &series, test).unwrap();
        trends.rising.into_iter().map(|rising| rising.tag.tag).collect()
    }

    #[test]
    fn shoots_of_random_subjects_are_no_rise_though_their_photos_would_be() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut shoot = |_| {
            let mut counts = [0; 20];
            counts[random.usize(..20)] = random.usize(1..200);
            counts
        };
        let libraries = Vec::from_iter((0..100).map(|_| Vec::from_iter((0..DAYS).map(&mut shoot))));
        let alarms = |test: Test| libraries.iter().filter(|photos| !rising(test, photos).is_empty()).count();
        assert!(alarms(Split::rises_among_photos) > 90);
        assert!(alarms(Split::rises_among_photos_and_days) <= 3);
    }

    #[test]
    fn a_tag_of_every_day_can_rise_and_more_photos_of_the_same_do_not() {
        let found = |earlier: fn(usize) -> [usize; 2], lately: [usize; 2]| {
            let photos = Vec::from_iter((0..DAYS).map(|day| if day < DAYS - 30 { earlier(day) } else { lately }));
            rising(Split::rises_among_photos_and_days, &photos)
        };
        assert_eq!(found(|_| [1, 9], [5, 5]), ["0"]);
        // One photo in ten has the first tag throughout, but lately that is on every day.
        assert!(found(|day| if day % 10 == 0 { [1, 0] } else { [0, 1] }, [11, 89]).is_empty());
    }
}
