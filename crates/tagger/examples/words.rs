//! Trains, converts and searches word vectors, and prints the seconds that each step takes.

use std::{env, error::Error, time::Instant};

use tagwright_learn::SkipGram;
use tagwright_tagger::words::{load_vectors, read_corpus, save_vectors};

const USAGE: &str = "usage: words train CORPUS SEED VECTORS | convert VECTORS VECTORS | nearest VECTORS WORD...";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let start = Instant::now();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["train", corpus, seed, output] => {
            let vectors =
                SkipGram { seed: seed.parse()?, ..SkipGram::default() }.fit(&read_corpus(corpus.as_ref())?)?;
            println!("{}", start.elapsed().as_secs_f64());
            save_vectors(&vectors, output.as_ref())?;
        }
        ["convert", input, output] => save_vectors(&load_vectors(input.as_ref())?, output.as_ref())?,
        ["nearest", input, ref words @ ..] => {
            let vectors = load_vectors(input.as_ref())?;
            println!("{}", start.elapsed().as_secs_f64());
            for word in words {
                let start = Instant::now();
                let nearest = vectors.nearest(word, 10).ok_or("the word has no vector")?;
                let nearest: Vec<_> = nearest.iter().map(|neighbour| neighbour.word).collect();
                println!("{} {}", start.elapsed().as_secs_f64(), nearest.join(" "));
            }
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
