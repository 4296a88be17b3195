//! The thesis's tables, as printed. Lists of words are separated by spaces.

use tagwright_learn::SkipGram;

/// One row of results on 1,000 MIRFLICKR photos, all in per cent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Figures {
    /// The mean share of a photo's predictions that are among its tags.
    pub precision: f64,
    /// The mean share of a photo's tags that are predicted.
    pub recall: f64,
    /// The harmonic mean of those two means, although section 5.2.1 defines it as a mean over photos.
    pub f_score: f64,
    /// The share of photos with at least one right tag.
    pub accuracy: f64,
}

/// One of the three sets of word vectors.
#[derive(Debug)]
pub struct WordModel {
    /// What the thesis calls it.
    pub name: &'static str,
    /// The number of its table of results.
    pub table: &'static str,
    /// The size of its vocabulary.
    pub words: usize,
    /// A row for each of [`Setup::ALL`](super::Setup::ALL). Figure 6.1 plots their accuracy over their F-score.
    pub results: [Figures; 8],
    /// Table 4.2: the nearest words of each of [`QUERIES`].
    pub nearest: [&'static str; 3],
}

/// One photo's predictions with five classes and two neighbours.
#[derive(Debug)]
pub struct Example {
    /// The number of its table.
    pub table: &'static str,
    /// Its name in MIRFLICKR.
    pub photo: &'static str,
    /// The tags with GoogleNews-SLIM.
    pub google_news: &'static str,
    /// The tags with Flickr368K.
    pub flickr_368k: &'static str,
}

const fn figures(precision: f64, recall: f64, f_score: f64, accuracy: f64) -> Figures {
    Figures { precision, recall, f_score, accuracy }
}

/// The first row of every table of results.
pub const BASELINE: Figures = figures(5.291, 1.720, 2.596, 12.93);

/// The words of Table 4.2.
pub const QUERIES: [&str; 3] = ["coffee", "sun", "seashore"];

/// Tables 6.1 to 6.3, and 4.2.
#[allow(clippy::approx_constant, reason = "a recall of 2.718 is not e")]
pub const WORD_MODELS: [WordModel; 3] = [
    WordModel {
        name: "GoogleNews-SLIM",
        table: "6.1",
        words: 299_567,
        results: [
            BASELINE,
            figures(1.927, 2.331, 2.110, 14.96),
            figures(3.064, 1.876, 2.327, 14.28),
            figures(2.095, 2.338, 2.209, 16.53),
            figures(2.797, 2.031, 2.353, 15.41),
            figures(1.916, 2.465, 2.156, 17.32),
            figures(2.643, 2.249, 2.430, 17.09),
            figures(1.824, 2.745, 2.192, 19.57),
        ],
        nearest: [
            "coffees Coffee cappuccino espresso java decaf latte Starbucks espresso smoothie",
            "sunlight sunshine rays sunbeams sunny shade suns starlight moonlight sunburn",
            "beach beaches seashores coastline shoreline beachfront dunes Seashore coastal boardwalk",
        ],
    },
    WordModel {
        name: "Flickr25K",
        table: "6.2",
        words: 11_707,
        results: [
            BASELINE,
            figures(3.005, 2.756, 2.876, 16.42),
            figures(3.510, 1.828, 2.404, 12.14),
            figures(2.628, 2.365, 2.489, 14.28),
            figures(3.489, 2.089, 2.613, 13.83),
            figures(2.609, 2.709, 2.658, 16.08),
            figures(3.379, 2.254, 2.705, 15.29),
            figures(2.534, 2.961, 2.731, 18.33),
        ],
        nearest: [
            "latte breakfast espresso coffee coffeeart caffeine coffeehouse macchiato nutella latteart cup",
            "sunset soleil sol sunrise trees clouds sunbeam silhouette lakeerie efsmmfusm",
            "hackspot fadzly wideaspect fadzlymubin shutterhack seaside facial unprocessed orang beach",
        ],
    },
    WordModel {
        name: "Flickr368K",
        table: "6.3",
        words: 104_995,
        results: [
            BASELINE,
            figures(2.547, 2.966, 2.741, 17.43),
            figures(3.895, 2.479, 3.030, 16.64),
            figures(2.638, 3.126, 2.861, 18.78),
            figures(3.668, 2.718, 3.122, 18.33),
            figures(2.482, 3.448, 2.886, 20.92),
            figures(3.509, 3.008, 3.239, 20.80),
            figures(2.347, 3.830, 2.911, 24.07),
        ],
        nearest: [
            "espresso latte cappuccino cafe coffeeart caffeine coffeeshop latteart coffee mocha",
            "sunshine sky sunset clouds sunny sunlight cloud sand beach shadow",
            "wildsingapore shore raffleslighthouse betingbronok intertidal coastal marinelife echinodermata bywydgylltymru bydnatur",
        ],
    },
];

/// Table 5.1: the commonest tags of MIRFLICKR's 25,000 photos.
#[rustfmt::skip]
pub const COMMON_TAGS: [(&str, usize); 20] = [
    ("explore", 1483), ("sky", 845), ("nikon", 805), ("2007", 794), ("blue", 761), ("bw", 737), ("canon", 686),
    ("water", 641), ("red", 623), ("portrait", 623), ("night", 621), ("nature", 596), ("sunset", 585), ("green", 569),
    ("clouds", 558), ("macro", 547), ("light", 516), ("flower", 510), ("abigfave", 469), ("white", 431),
];

/// Tables 6.4 to 6.6.
pub const EXAMPLES: [Example; 3] = [
    Example {
        table: "6.4",
        photo: "im1807",
        google_news: "alp volcano mountain tent valley crag pyrenean volcanoes eruption mountains mountainside tents tented valleys foothills",
        flickr_368k: "alp volcano mountain tent valley alps berg erupt lava mountains peak campsite tents hills",
    },
    Example {
        table: "6.5",
        photo: "im1894",
        google_news: "red wine bottle goblet yellow blue wines chardonnay bottles jug goblets chalice",
        flickr_368k: "red wine bottle goblet yellow green redwine merlot bottles alcohol glass glassware",
    },
    Example {
        table: "6.6",
        photo: "im1606",
        google_news: "running shoe barrel loafer jean sock ran shoes footwear crude dweeb gurl denim jeans socks",
        flickr_368k: "running shoe barrel loafer jean sock run runners shoes sneakers barrels winery colemonts gaultier knitting",
    },
];

/// Table 4.1: the eight ways of training that were tried. The thesis chose the fifth, and gives no figures.
pub fn trainings() -> [SkipGram; 8] {
    std::array::from_fn(|row| SkipGram {
        window: [5, 8][row / 4],
        epochs: [30, 50][row % 2],
        iterations: [1, 3][row / 2 % 2],
        ..SkipGram::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_f_score_is_that_of_its_precision_and_recall() {
        for row in WORD_MODELS.iter().flat_map(|model| model.results) {
            let f_score = 2.0 * row.precision * row.recall / (row.precision + row.recall);
            assert!((row.f_score - f_score).abs() < 0.002, "{row:?}");
        }
    }

    #[test]
    fn the_chosen_training_is_the_default() {
        assert_eq!(trainings()[4], SkipGram::default());
    }
}
