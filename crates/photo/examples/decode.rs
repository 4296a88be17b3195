//! Times the way from file to encoder input, and can save that input to look at.
//!
//! `decode full|reduced REPEATS OUTPUT_FOLDER|- FILE...` prints a line for each file: the best time in milliseconds,
//! or the error. Pictures are saved as `0.ppm`, `1.ppm` and so on.

use std::{env, error::Error, fs, path::Path, time::Instant};

use tagwright_photo::{Decoding, Framing, Need, Pixels};

const SIDE: u32 = 224;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [decoding, repeats, output, files @ ..] = arguments.as_slice() else {
        return Err("usage: decode full|reduced REPEATS OUTPUT_FOLDER|- FILE...".into());
    };
    let need = Need {
        width: SIDE,
        height: SIDE,
        framing: Framing::Whole,
        decoding: match decoding.as_str() {
            "full" => Decoding::Full,
            _ => Decoding::Reduced,
        },
    };
    for (index, file) in files.iter().enumerate() {
        match best_time(Path::new(file), need, repeats.parse()?) {
            Ok((milliseconds, pixels)) => {
                println!("{milliseconds:.3}\t{file}");
                if output != "-" {
                    let header = format!("P6 {SIDE} {SIDE} 255\n");
                    let path = Path::new(output).join(format!("{index}.ppm"));
                    fs::write(path, [header.as_bytes(), pixels.rgb()].concat())?;
                }
            }
            Err(error) => println!("{error}\t{file}"),
        }
    }
    Ok(())
}

fn best_time(file: &Path, need: Need, repeats: u32) -> Result<(f64, Pixels), Box<dyn Error>> {
    let (mut best, mut pixels) = (f64::INFINITY, None);
    for _ in 0..repeats {
        let start = Instant::now();
        pixels = Some(Pixels::read(file, need)?);
        best = best.min(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok((best, pixels.ok_or("REPEATS must be at least 1")?))
}
