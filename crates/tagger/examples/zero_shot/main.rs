//! Rebuilds the tables that tagging without training rests on, in this order:
//!
//! ```text
//! cargo run --release --example zero_shot meanings
//! cargo run --release --example zero_shot nonsense
//! cargo run --release --example zero_shot calibration MIRFLICKR/topics-train.csv
//! cargo run --release --example zero_shot average MIRFLICKR/topics-train.csv
//! ```
//!
//! The calibration is fitted on the manifest's first photos: on their topics, labelled by MIRFLICKR's
//! annotators, and on `judgements.tsv`, which says for 480 of them which of 30 built-in tags fit and
//! which do not. Those are model-labelled. The average, which `learned` needs, is of the same photos.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use rayon::prelude::*;
use tagwright_tagger::zero_shot::{Calibration, Judgement, Meanings};
use tagwright_tagger::{Average, Evidence, PhotoEncoder, Vocabulary, stretch_bytes};
use tagwright_vision::{DIMENSIONS, InstructionSet, Speed, Store, TextEncoder};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data");
const JUDGEMENTS: &str = include_str!("judgements.tsv");
const NONSENSE: &str = "bzmxvzj nhtqg,cbwioj,qfolnbxx skvr,mwgiweog,lcinycos,fuohcuig eeprm,twyvxyoks,\
    vwxpyplr xucpmqvgt,fuivcdsbo,devd,vdpfzs,sbroq bbhlbm,zfjtvxerz,eendxrarx,jvgoatibh tmprp,itvcpsefl";
const PHOTOS: usize = 1_000;
/// There are few topics, each judged very often.
const TOPIC_WEIGHT: f32 = 0.1;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let store = Store::from_env()?;
    let (vocabulary, encoder) = (Vocabulary::built_in(), TextEncoder::new(&store, InstructionSet::from_env()?));
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [table] if table == "meanings" => {
            let meanings = Meanings::encode(&vocabulary, &encoder)?;
            fs::write(format!("{DATA}/stretch.bin"), stretch_bytes(&meanings))?;
            Ok(fs::write(format!("{DATA}/meanings.bin"), meanings.to_bytes(&vocabulary))?)
        }
        [table] if table == "nonsense" => {
            let vectors = encoder.encode(&Vec::from_iter(NONSENSE.split(',')))?;
            let mean = |at: usize| vectors.iter().map(|vector| vector[at]).sum::<f32>() / vectors.len() as f32;
            Ok(fs::write(
                format!("{DATA}/nonsense.bin"),
                Vec::from_iter((0..DIMENSIONS).flat_map(|at| mean(at).to_le_bytes())),
            )?)
        }
        [table, manifest] if table == "calibration" => calibrate(&store, &vocabulary, &encoder, manifest.as_ref()),
        [table, manifest] if table == "average" => {
            let vectors =
                Vec::from_iter(see(&store, Speed::default(), manifest.as_ref())?.iter().map(Evidence::vectors));
            Ok(fs::write(format!("{DATA}/average.bin"), Average::bytes_of(&vectors)?)?)
        }
        _ => Err("usage: zero_shot meanings|nonsense | zero_shot calibration|average MANIFEST".into()),
    }
}

/// Each photo's path and topics.
fn rows(manifest: &str) -> Vec<(&str, &str)> {
    manifest.lines().skip(1).take(PHOTOS).filter_map(|line| line.split_once(',')).collect()
}

fn see(store: &Store, speed: Speed, manifest: &Path) -> Outcome<Vec<Evidence>> {
    let (encoder, text) = (PhotoEncoder::load(store, speed)?, fs::read_to_string(manifest)?);
    Ok(rows(&text).par_iter().map(|row| encoder.evidence(&manifest.with_file_name(row.0))).collect::<Result<_, _>>()?)
}

fn calibrate(store: &Store, vocabulary: &Vocabulary, encoder: &TextEncoder, manifest: &Path) -> Outcome {
    let text = fs::read_to_string(manifest)?;
    let rows = rows(&text);
    let topics = BTreeSet::from_iter(rows.iter().flat_map(|row| row.1.split_terminator(';')));

    let (mut of_topics, mut of_built_in) = (Vec::new(), Vec::new());
    for (photo, (path, own)) in rows.iter().enumerate() {
        for (tag, topic) in topics.iter().enumerate() {
            of_topics.push(Judgement {
                photo,
                tag,
                fits: own.split(';').any(|name| name == *topic),
                weight: TOPIC_WEIGHT,
            });
        }
        let stem = Path::new(path).file_stem().unwrap_or_default().display();
        let lists = JUDGEMENTS.lines().find_map(|line| line.strip_prefix(&format!("{stem}\t")));
        for (names, fits) in lists.unwrap_or_default().split('\t').zip([true, false]) {
            let position = |name| vocabulary.tags().iter().position(|tag| tag.keyword.name() == name);
            of_built_in.extend(names.split(';').filter_map(position).map(|tag| Judgement {
                photo,
                tag,
                fits,
                weight: 1.0,
            }));
        }
    }
    let topics = Meanings::encode(&Vec::from_iter(topics).join("\n").parse()?, encoder)?;

    let mut calibrations = Vec::new();
    for speed in Speed::ALL {
        let photos = see(store, speed, manifest)?;
        let judged = [(Meanings::built_in(), &of_built_in[..]), (&topics, &of_topics[..])];
        calibrations.push(Calibration::fit(&photos, &judged)?);
    }
    Ok(fs::write(format!("{DATA}/calibration.json"), serde_json::to_string(&calibrations)? + "\n")?)
}
