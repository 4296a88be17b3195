//! Times GIST for `bench/gist.py`: `gist SIDE` takes square RGB pictures from stdin, one after another.
//!
//! Prints the seconds that all took, then each one's vector on a line.

use std::error::Error;
use std::io::Read;
use std::time::Instant;

use tagwright_vision::{Gist, GistSettings, InstructionSet};

fn main() -> Result<(), Box<dyn Error>> {
    let side = std::env::args().nth(1).ok_or("usage: gist SIDE < PIXELS")?.parse()?;
    let gist = Gist::new(GistSettings { side, ..GistSettings::default() }, InstructionSet::from_env()?)?;
    let mut pixels = Vec::new();
    std::io::stdin().read_to_end(&mut pixels)?;

    let start = Instant::now();
    let vectors: Vec<_> = pixels.chunks(side * side * 3).map(|rgb| gist.describe(rgb)).collect::<Result<_, _>>()?;
    println!("{}", start.elapsed().as_secs_f64());
    for vector in vectors {
        println!("{}", serde_json::to_string(&vector)?);
    }
    Ok(())
}
