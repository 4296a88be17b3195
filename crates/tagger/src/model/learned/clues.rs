//! A photo's circumstances, coarsened into clues that other photos may share.
//!
//! A model keeps only hashes of clues: no coordinates finer than about 10 km, and no names.

use serde::{Deserialize, Serialize};
use tagwright_photo::metadata::{CaptureTime, Exposure, Gps, Precision};
use unicode_normalization::UnicodeNormalization;

use crate::Circumstances;

/// Something that photos have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Clue(u64);

/// How many kinds of clue there are.
pub const KINDS: usize = 6;
/// What a tag is usual for, by kind.
pub const OCCASIONS: [&str; KINDS] = [
    "for this user",
    "on photos taken around then",
    "on photos taken at that place",
    "at that time of year",
    "at that time of day",
    "with that camera and those settings",
];

impl Clue {
    pub fn of_user(user: &str) -> Self {
        Self::new(0, &user.trim().to_lowercase().nfc().collect::<String>())
    }

    /// For each kind, clues that are ever narrower.
    pub fn all(circumstances: &Circumstances) -> [Vec<Self>; KINDS] {
        let Circumstances { user, taken, gps, camera, exposure } = circumstances;
        let users = user.as_deref().map(Self::of_user);
        let known_to = |precision| taken.iter().filter(move |taken| taken.precision >= precision);
        // One user's afternoon says nothing of another's.
        let spans = taken.iter().flat_map(spans).map(|span| format!("{} {span}", users.map_or(0, |user| user.0)));
        let chains: [Vec<String>; KINDS - 1] = [
            spans.collect(),
            gps.iter().flat_map(cells).collect(),
            known_to(Precision::Month).map(|taken| taken.local.month().to_string()).collect(),
            known_to(Precision::Second).map(|taken| (taken.local.hour() / 2).to_string()).collect(),
            camera.iter().cloned().chain(exposure.iter().flat_map(stops)).collect(),
        ];
        std::array::from_fn(|kind| match kind.checked_sub(1) {
            None => Vec::from_iter(users),
            Some(at) => (0..chains[at].len()).map(|last| Self::new(kind, &chains[at][..=last].join("\n"))).collect(),
        })
    }

    fn new(kind: usize, text: &str) -> Self {
        let hash = blake3::hash(format!("{kind} {text}").as_bytes());
        Self(u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at])))
    }
}

/// The year, month, week, day and quarter of a day, as far as they are known.
fn spans(&CaptureTime { local, precision, .. }: &CaptureTime) -> impl Iterator<Item = i16> {
    let [month, week, day, hours] =
        [local.month(), (local.day() - 1) / 8, local.day(), local.hour() / 6].map(i16::from);
    let known = match precision {
        Precision::Year => 1,
        Precision::Month => 2,
        Precision::Day => 4,
        Precision::Second => 5,
    };
    [local.year(), month, week, day, hours].into_iter().take(known)
}

/// Squares of ten degrees, of one, and of a tenth.
fn cells(gps: &Gps) -> [String; 3] {
    [0.1, 1.0, 10.0]
        .map(|scale| [gps.latitude, gps.longitude].map(|degrees| (degrees * scale).floor() as i32))
        .map(|[north, east]| format!("{north} {east}"))
}

/// The focal length to a factor of two, and the exposure time to one of sixteen.
fn stops(exposure: &Exposure) -> impl Iterator<Item = String> {
    let steps = [exposure.focal_length_mm.map(f64::log2), exposure.seconds.map(|seconds| seconds.log(16.0))];
    steps.into_iter().flatten().map(|steps| (steps.floor() as i32).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clues(user: &str, time: &str, latitude: f64) -> [Vec<Clue>; KINDS] {
        let (taken, gps) = (CaptureTime::parse(time), Gps::new(latitude, 8.55, None));
        Clue::all(&Circumstances { user: Some(user.into()), taken, gps, ..Default::default() })
    }

    #[test]
    fn photos_share_clues_as_far_as_their_circumstances_agree() {
        let first = clues("Ann", "2024-06-03 14:10:00", 47.31);
        let cases = [
            (clues("ann", "2024-06-03 15:59:00", 47.39), [1, 5, 3, 1, 1, 0]),
            (clues("Ann", "2024-06-05", 47.61), [1, 3, 2, 1, 0, 0]),
            (clues("Bo", "2024-06-03 14:10:00", -47.31), [0, 0, 0, 1, 1, 0]),
        ];
        assert_eq!(Clue::of_user("Zoe\u{308}"), Clue::of_user("zoë"));
        for (other, wanted) in cases {
            let shared = |kind: usize| first[kind].iter().filter(|clue| other[kind].contains(clue)).count();
            assert_eq!(std::array::from_fn(shared), wanted);
        }
    }
}
