//! Times the ranking of one encoded photo by a model, on one thread: `rank MODEL PHOTO GIVEN,GIVEN`.

use std::env;
use std::time::Instant;

use tagwright_tagger::{Candidates, Features, Model, PhotoEncoder, Request, Tagger, split_tags};
use tagwright_vision::{Speed, Store};

const REPEATS: u32 = 200;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [model, photo, given] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: rank MODEL PHOTO GIVEN,GIVEN".into());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let (store, model) = (Store::from_env()?, Some(Model::load(model.as_ref())?));
    let tagger = Tagger::load(&store, Speed::default(), Candidates { model, ..Default::default() })?;
    let features =
        Features::Evidence(Box::new(PhotoEncoder::load(&store, Speed::default())?.evidence(photo.as_ref())?));
    for given in ["", given] {
        let (request, start) = (Request { given: split_tags(given), ..Default::default() }, Instant::now());
        (0..REPEATS).try_for_each(|_| tagger.suggest(&features, &request).map(drop))?;
        println!("given {given:?}: {:.2?} a photo", start.elapsed() / REPEATS);
    }
    Ok(())
}
