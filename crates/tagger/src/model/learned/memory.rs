//! The photos that were learned from, and what their tags say of a new one.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use tagwright_learn::vectorized;
use tagwright_photo::PhotoId;

use super::clues::Clue;
use super::look::{Look, Signs};

const NEIGHBOURS: usize = 40;
/// Among more photos than this, neighbours are sought only among those whose signs agree most.
const MANY: usize = 16_000;
const SHORTLIST: usize = 1000;
/// A tag with this many photos keeps its companions once they are counted.
const COMMON: usize = 200;
/// A neighbour at this cosine counts as one photo, and one that is closer by 0.05 as two.
const ONE_PHOTO: f32 = 0.5;
const CLOSENESS: f32 = 14.0;

/// What is kept of one photo.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Photo {
    pub id: PhotoId,
    pub look: Look,
    /// In rising order, with the tags that they imply.
    pub tags: Vec<usize>,
    pub rejected: Vec<usize>,
    pub user: Option<Clue>,
    /// In rising order.
    pub clues: Vec<Clue>,
}

pub struct Memory {
    /// Shared with the model that this one is an update of.
    pub photos: Vec<Arc<Photo>>,
    /// For each tag, the photos that have it.
    pub with_tag: Vec<Vec<usize>>,
    /// For each clue, the photos that have it, which are counted when they are needed.
    with_clue: HashMap<Clue, (Vec<usize>, OnceLock<Tally>)>,
    /// Each photo's, side by side.
    signs: OnceLock<Vec<Signs>>,
    companions: Vec<OnceLock<Vec<f32>>>,
    /// How much it says that a photo has each tag, and the length of each photo's tags by that measure.
    rarities: Vec<f32>,
    lengths: Vec<f32>,
}

/// How many photos there are of some sort, and how many of them have each tag.
#[derive(Default)]
pub struct Tally {
    pub photos: f32,
    pub tags: HashMap<usize, f32>,
}

impl Tally {
    /// Of these photos, each with its weight.
    fn of<'a>(photos: impl Iterator<Item = (&'a Photo, f32)>) -> Self {
        let mut tally = Self::default();
        for (photo, weight) in photos {
            tally.photos += weight;
            photo.tags.iter().for_each(|&tag| *tally.tags.entry(tag).or_default() += weight);
        }
        tally
    }

    /// What [`Tally::sway`] makes of one tag's probability.
    pub fn swayed(&self, tag: usize, probability: f32, firmness: f32) -> f32 {
        (probability * firmness + self.tags.get(&tag).unwrap_or(&0.0)) / (self.photos + firmness)
    }

    /// Moves each tag's probability, which is worth `firmness` photos, toward its share here.
    pub fn sway(&self, probabilities: &mut [f32], firmness: f32) {
        let total = self.photos + firmness;
        probabilities.iter_mut().for_each(|probability| *probability *= firmness / total);
        self.tags.iter().for_each(|(&tag, count)| probabilities[tag] += count / total);
    }
}

impl Memory {
    pub fn new(photos: Vec<Arc<Photo>>, tag_count: usize) -> Self {
        let (mut with_tag, mut with_clue) = (vec![Vec::new(); tag_count], HashMap::<_, (Vec<_>, _)>::new());
        for (number, photo) in photos.iter().enumerate() {
            photo.tags.iter().for_each(|&tag| with_tag[tag].push(number));
            photo.clues.iter().for_each(|&clue| with_clue.entry(clue).or_default().0.push(number));
        }
        let (signs, companions) = (OnceLock::new(), vec![OnceLock::new(); tag_count]);
        let mut memory =
            Self { photos, with_tag, with_clue, signs, companions, rarities: Vec::new(), lengths: Vec::new() };
        memory.rarities = memory.rates().iter().map(|rate| -rate.ln()).collect();
        memory.lengths = memory.photos.iter().map(|photo| memory.length(&photo.tags)).collect();
        memory
    }

    /// The share of the photos that has each tag; never 0 or 1.
    pub fn rates(&self) -> Vec<f32> {
        self.with_tag.iter().map(|photos| (photos.len() as f32 + 0.5) / (self.photos.len() as f32 + 1.0)).collect()
    }

    /// The photos that look most like this, each with its cosine.
    pub fn neighbours(&self, look: &Look) -> Vec<(&Photo, f32)> {
        match self.photos.len() > MANY {
            true => nearest(self.shortlist(look, SHORTLIST), look),
            false => nearest(self.photos.iter().map(Arc::as_ref), look),
        }
    }

    /// Signs are an eighth of a look, and reading looks is what takes the time.
    fn shortlist(&self, look: &Look, length: usize) -> impl Iterator<Item = &Photo> {
        let signs = self.signs.get_or_init(|| self.photos.iter().map(|photo| photo.look.signs()).collect());
        let (own, mut distances) = (look.signs(), Vec::with_capacity(signs.len()));
        vectorized(
            #[inline(always)]
            || {
                for (number, other) in signs.iter().enumerate() {
                    distances.push((own.distance(other), number));
                }
            },
        );
        distances.select_nth_unstable(length);
        distances.into_iter().take(length).map(|(_, number)| &*self.photos[number])
    }

    /// Their tags, the closer the more.
    pub fn tally(neighbours: &[(&Photo, f32)]) -> Tally {
        Tally::of(neighbours.iter().map(|&(photo, cosine)| (photo, (CLOSENESS * (cosine - ONE_PHOTO)).exp())))
    }

    pub fn with_clue(&self, clue: &Clue) -> Option<&Tally> {
        let (photos, tally) = self.with_clue.get(clue)?;
        Some(tally.get_or_init(|| Tally::of(photos.iter().map(|&photo| (&*self.photos[photo], 1.0)))))
    }

    /// For each tag, the share of this one's photos that have it too, made modest where those are few.
    pub fn companions(&self, given: usize) -> Vec<f32> {
        let photos = &self.with_tag[given];
        let count = || {
            let (mut shares, share) = (vec![0.0; self.with_tag.len()], (photos.len() as f32 + 3.0).recip());
            photos.iter().flat_map(|&photo| &self.photos[photo].tags).for_each(|&tag| shares[tag] += share);
            shares[given] = 0.0;
            shares
        };
        if photos.len() < COMMON { count() } else { self.companions[given].get_or_init(count).clone() }
    }

    /// The photos that share given tags, the more and the rarer the more.
    pub fn kin(&self, given: &[usize]) -> Tally {
        let (mut overlaps, length) = (vec![0.0f32; self.photos.len()], self.length(given));
        for &tag in given {
            self.with_tag[tag].iter().for_each(|&photo| overlaps[photo] += self.rarities[tag].powi(2));
        }
        let (mut photos, mut tags) = (0.0, vec![0.0; self.with_tag.len()]);
        for (photo, overlap) in overlaps.into_iter().enumerate().filter(|&(_, overlap)| overlap > 0.0) {
            let weight = (overlap / (length * self.lengths[photo])).powi(3);
            photos += weight;
            self.photos[photo].tags.iter().for_each(|&tag| tags[tag] += weight);
        }
        Tally { photos, tags: tags.into_iter().enumerate().filter(|&(_, count)| count > 0.0).collect() }
    }

    fn length(&self, tags: &[usize]) -> f32 {
        tags.iter().map(|&tag| self.rarities[tag].powi(2)).sum::<f32>().sqrt()
    }
}

fn nearest<'a>(photos: impl IntoIterator<Item = &'a Photo>, look: &Look) -> Vec<(&'a Photo, f32)> {
    let mut all = Vec::new();
    vectorized(
        #[inline(always)]
        || {
            for photo in photos {
                all.push((photo, photo.look.cosine(look)));
            }
        },
    );
    if all.len() > NEIGHBOURS {
        all.select_nth_unstable_by(NEIGHBOURS, |a, b| b.1.total_cmp(&a.1));
    }
    all[..NEIGHBOURS.min(all.len())].into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::zero_shot::Meanings;

    #[test]
    fn a_shortlist_has_nearly_all_the_neighbours() {
        let photo = |meaning| Photo {
            id: PhotoId::from_bytes([0; 16]),
            look: Look::toward(Meanings::centred(meaning)),
            tags: Vec::new(),
            rejected: Vec::new(),
            user: None,
            clues: Vec::new(),
        };
        let memory = Memory::new(Meanings::built_in().vectors().iter().map(photo).map(Arc::new).collect(), 0);
        let (mut all, mut found) = (0, 0);
        for Photo { look, .. } in memory.photos.iter().map(Arc::as_ref).step_by(30) {
            let listed = nearest(memory.shortlist(look, memory.photos.len() / 8), look);
            for (neighbour, _) in memory.neighbours(look) {
                all += 1;
                found += usize::from(listed.iter().any(|(other, _)| std::ptr::eq(*other, neighbour)));
            }
        }
        assert!(100 * found >= 98 * all, "{found} of {all}");
    }
}
