//! Classifies photos with Inception-v3, one per core, and times that.
//!
//! `classify full|reduced FILE...` prints a line for each file, with its five likeliest classes as
//! `INDEX:PROBABILITY`, and then the seconds that all took once the network was loaded.

use std::{env, error::Error, thread, time::Instant};

use tagwright_photo::Decoding;
use tagwright_tagger::{map_in_order, thesis::Classifier};
use tagwright_vision::Store;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let decoding = if arguments.next().as_deref() == Some("full") { Decoding::Full } else { Decoding::Reduced };
    let classifier = Classifier::load(&Store::from_env()?, decoding)?;
    let (threads, files, start) = (thread::available_parallelism()?, arguments.collect::<Vec<_>>(), Instant::now());
    let classify = |file: &String| classifier.read(file.as_ref());
    let photos = map_in_order(threads, files.iter(), classify, |results| results.collect::<Result<Vec<_>, _>>())??;
    let seconds = start.elapsed().as_secs_f64();
    for probabilities in photos {
        let mut classes: Vec<_> = probabilities.into_iter().enumerate().collect();
        classes.sort_by(|a, b| b.1.total_cmp(&a.1));
        println!(
            "{}",
            classes[..5].iter().map(|(class, probability)| format!("{class}:{probability} ")).collect::<String>()
        );
    }
    println!("{seconds}");
    Ok(())
}
