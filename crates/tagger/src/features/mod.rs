//! What a method sees of a photo, whichever encoder it uses.

mod cache;

use std::path::Path;

use tagwright_learn::ndarray::Array2;
use tagwright_photo::metadata::MetadataReader;
use tagwright_photo::{Decoding, Framing, Keyword, Need, Pixels};
use tagwright_vision::{CLASSES, Gist, GistSettings, Inception, InstructionSet, SPACE, Speed, Store};

use crate::encoder::decoding_at;
use crate::source::users_keywords;
use crate::thesis::Classifier;
use crate::{Error, Evidence, Example, PhotoEncoder, Workbench};
use cache::Cache;

const THUMBNAIL_SIDE: usize = 16;
/// How many numbers a thumbnail has.
const THUMBNAIL: usize = 3 * THUMBNAIL_SIDE * THUMBNAIL_SIDE;

/// What an encoder made of one photo.
#[derive(Clone, Debug, PartialEq)]
pub enum Features {
    /// SigLIP's vectors.
    Evidence(Box<Evidence>),
    /// GIST's vector, those of the four quadrants in turn, or the probability of each of Inception's classes.
    Numbers(Vec<f32>),
    /// The keywords that a person gave it.
    Keywords(Vec<Keyword>),
}

impl Features {
    /// The stored form of its vectors. Keywords have none.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Evidence(evidence) => evidence.to_bytes(),
            Self::Numbers(numbers) => numbers.iter().flat_map(|number| number.to_le_bytes()).collect(),
            Self::Keywords(_) => Vec::new(),
        }
    }

    pub(crate) fn numbers(&self) -> Result<&[f32], Error> {
        if let Self::Numbers(numbers) = self { Ok(numbers) } else { Err(Error::ForeignEvidence) }
    }
}

/// The way in which a method looks at photos.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sight {
    Siglip,
    Gist(GistSettings),
    GistQuadrants(GistSettings),
    Inception,
    /// Enough to tell a copy of a photo.
    Thumbnail,
    Keywords,
}

impl Sight {
    /// Names the weights and the preprocessing, as a model file records them.
    pub fn space(self) -> Result<String, tagwright_vision::Error> {
        Ok(match self {
            Self::Siglip => SPACE.into(),
            Self::Gist(settings) => gist(settings)?.space(),
            Self::GistQuadrants(settings) => gist(settings)?.space() + " quadrants",
            Self::Inception => Inception::SPACE.into(),
            Self::Thumbnail => "thumbnail 1".into(),
            Self::Keywords => "none".into(),
        })
    }

    /// Weights are downloaded on first use.
    pub fn load(self, store: &Store, speed: Speed) -> Result<Encoder, Error> {
        let decoding = decoding_at(speed);
        let kind = match self {
            Self::Siglip => Kind::Siglip(Box::new(PhotoEncoder::load(store, speed)?)),
            Self::Gist(settings) => Kind::Gist(gist(settings)?, decoding),
            Self::GistQuadrants(settings) => Kind::GistQuadrants(gist(settings)?, decoding),
            Self::Inception => Kind::Inception(Classifier::load(store, decoding)?),
            Self::Thumbnail => Kind::Thumbnail,
            Self::Keywords => Kind::Keywords(MetadataReader::watching()),
        };
        Ok(Encoder { name: format!("{} {speed}", self.space()?), kind })
    }

    /// See [`Encoder::see`].
    pub fn see<'a>(
        self,
        examples: impl IntoIterator<Item = &'a Example>,
        bench: Workbench,
    ) -> Result<Vec<Seen<'a>>, Error> {
        self.load(bench.store, bench.speed)?.see(examples, bench)
    }
}

fn gist(settings: GistSettings) -> Result<Gist, tagwright_vision::Error> {
    Gist::new(settings, InstructionSet::from_env()?)
}

/// A tagged photo and its features.
pub(crate) type Seen<'a> = (&'a Example, Features);

/// One row a photo.
pub(crate) fn matrix(seen: &[Seen]) -> Result<Array2<f32>, Error> {
    let rows = seen.iter().map(|(_, features)| features.numbers()).collect::<Result<Vec<_>, _>>()?;
    let shape = (rows.len(), rows.first().map_or(0, |row| row.len()));
    Array2::from_shape_vec(shape, rows.concat()).map_err(|_| Error::ForeignEvidence)
}

/// Turns files into [`Features`]. Threads may share it.
pub(crate) struct Encoder {
    /// Its space and speed.
    name: String,
    kind: Kind,
}

enum Kind {
    Siglip(Box<PhotoEncoder>),
    Gist(Gist, Decoding),
    GistQuadrants(Gist, Decoding),
    Inception(Classifier),
    Thumbnail,
    Keywords(MetadataReader),
}

impl Encoder {
    /// The features of the photo in this file. The cache has no part in it.
    pub fn read(&self, path: &Path) -> Result<Features, tagwright_photo::Error> {
        let keywords = || match &self.kind {
            Kind::Keywords(reader) => Ok(users_keywords(&reader.read(path)?)),
            _ => Ok(Vec::new()),
        };
        self.describe(|need| Pixels::read(path, need), keywords)
    }

    /// The features of a photo, which gives its `pixels` or its `keywords` as the encoder needs them.
    pub fn describe(
        &self,
        pixels: impl Fn(Need) -> Result<Pixels, tagwright_photo::Error>,
        keywords: impl Fn() -> Result<Vec<Keyword>, tagwright_photo::Error>,
    ) -> Result<Features, tagwright_photo::Error> {
        const SIZED: &str = "pixels have the size that was asked for";
        // The middle square, as GIST's authors take it.
        let square = |side: usize, decoding| {
            let side = side as u32;
            pixels(Need { width: side, height: side, decoding, framing: Framing::Centre { side } })
        };
        Ok(match &self.kind {
            Kind::Siglip(encoder) => Features::Evidence(Box::new(encoder.evidence_of(&pixels(encoder.need())?))),
            Kind::Gist(gist, decoding) => {
                Features::Numbers(gist.describe(square(gist.side(), *decoding)?.rgb()).expect(SIZED))
            }
            Kind::GistQuadrants(gist, decoding) => {
                let pixels = square(gist.quadrants_side(), *decoding)?;
                Features::Numbers(gist.describe_quadrants(pixels.rgb()).expect(SIZED).concat())
            }
            Kind::Inception(classifier) => Features::Numbers(classifier.classify(&pixels(classifier.need())?).into()),
            Kind::Thumbnail => {
                let side = THUMBNAIL_SIDE as u32;
                let need = Need { width: side, height: side, decoding: Decoding::Reduced, framing: Framing::Whole };
                Features::Numbers(without_means(pixels(need)?.rgb()))
            }
            Kind::Keywords(_) => Features::Keywords(keywords()?),
        })
    }

    /// The features of tagged photos, from the cache where it has them. Photos that fail are reported and left out.
    ///
    /// A photo's keywords are the answer here, so they are never among its features.
    pub fn see<'a>(
        &self,
        examples: impl IntoIterator<Item = &'a Example>,
        bench: Workbench,
    ) -> Result<Vec<Seen<'a>>, Error> {
        let examples = Vec::from_iter(examples);
        if let Kind::Keywords(_) = self.kind {
            return Ok(examples.into_iter().map(|example| (example, Features::Keywords(Vec::new()))).collect());
        }
        let cache = Cache::new(bench.store, &self.name);
        bench.each_photo("photos encoded", examples, |example| {
            if let Some(features) = cache.get(example.id).and_then(|bytes| self.unpack(&bytes)) {
                return Ok(features);
            }
            self.read(&example.path).inspect(|features| cache.put(example.id, &features.to_bytes()))
        })
    }

    fn unpack(&self, bytes: &[u8]) -> Option<Features> {
        let count = match &self.kind {
            Kind::Siglip(_) => return Evidence::from_bytes(bytes).ok().map(Box::new).map(Features::Evidence),
            Kind::Gist(gist, _) => gist.dimensions(),
            Kind::GistQuadrants(gist, _) => 4 * gist.dimensions(),
            Kind::Inception(_) => CLASSES,
            Kind::Thumbnail => THUMBNAIL,
            Kind::Keywords(_) => return None,
        };
        let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        (numbers.len() == count).then_some(Features::Numbers(numbers))
    }
}

/// Each channel less its mean, so that a change of brightness or colour changes nothing.
fn without_means(rgb: &[u8]) -> Vec<f32> {
    let mean = |channel| {
        rgb.iter().skip(channel).step_by(3).map(|&level| f32::from(level)).sum::<f32>() * 3.0 / rgb.len() as f32
    };
    rgb.iter().zip([0, 1, 2].map(mean).into_iter().cycle()).map(|(&level, mean)| f32::from(level) - mean).collect()
}
