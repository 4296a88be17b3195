//! `train`, `evaluate`, `related`, `reproduce` and `tag --model`, driven as a user would, on generated photos.

mod evaluate;
mod learned;
mod models;
mod reproduce;
mod sources;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A kind of picture: its tags, and how fast its brightness changes across and down.
const KINDS: [(&str, f32, f32); 4] = [
    ("Lines|Upright;fence;wood", 0.6, 0.0),
    ("Lines|Level;sea;water", 0.0, 0.6),
    ("slanted;rain;water", 0.4, 0.4),
    ("waves;dune;sand", 0.1, -0.1),
];
const PHOTOS: usize = 80;
/// Settings that suit so few photos.
const SMALL: &str = "--set gist.side=32 --set pca.dimensions=6 --set mixture.components=2 --set svm.cost=1";

/// A folder with `photos/N.png`, of which `train.csv` lists the first 60, `test.csv` the rest, and `all.csv` all.
struct Lab(TempDir);

#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Lab {
    fn new() -> Self {
        let lab = Self(TempDir::new().unwrap());
        (0..PHOTOS).for_each(|number| lab.write(&format!("photos/{number}.png"), picture(number)));
        for (name, numbers) in [("train.csv", 0..60), ("test.csv", 60..PHOTOS), ("all.csv", 0..PHOTOS)] {
            lab.write(name, manifest(numbers, |number| KINDS[number % 4].0.into()));
        }
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tagwright"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    /// With a cache of its own, and no downloads.
    fn run(&self, line: &str) -> Run {
        Run::of(self.command(line).env("TAGWRIGHT_CACHE", self.path("cache")).env("HF_HUB_OFFLINE", "1"))
    }

    /// With the weights of this machine's user.
    fn run_with_weights(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{self:?}");
        self
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.ok().stdout).unwrap()
    }

    #[track_caller]
    fn tags(self) -> Vec<String> {
        self.json()["tags"].as_array().unwrap().iter().map(|tag| tag["tag"].as_str().unwrap().into()).collect()
    }

    #[track_caller]
    fn is_refused_with(&self, message: &str) {
        assert!(self.status == 2 && self.stdout.is_empty() && self.stderr.contains(message), "{self:?}");
    }
}

fn manifest(numbers: std::ops::Range<usize>, tags: impl Fn(usize) -> String) -> String {
    numbers.fold("path,tags\n".into(), |text, number| text + &format!("photos/{number}.png,{}\n", tags(number)))
}

/// Noisy stripes of the kind `number % 4`, as a PNG.
fn picture(number: usize) -> Vec<u8> {
    const SIDE: u32 = 64;
    let ((_, across, down), mut random) = (KINDS[number % 4], fastrand::Rng::with_seed(number as u64));
    let phase = 6.0 * random.f32();
    let wave = |at: u32| (across * (at % SIDE) as f32 + down * (at / SIDE) as f32 + phase).sin();
    let grey: Vec<_> = (0..SIDE * SIDE).map(|at| (100.0 + 80.0 * wave(at) + 50.0 * random.f32()) as u8).collect();
    let mut png = Vec::new();
    png::Encoder::new(&mut png, SIDE, SIDE).write_header().unwrap().write_image_data(&grey).unwrap();
    png
}

/// MIRFLICKR's layout in `data`: a topic for each kind of picture, `sky` on every other one, and users' tags.
fn mirflickr(lab: &Lab) {
    for number in 1..=PHOTOS {
        lab.write(&format!("data/mirflickr/im{number}.jpg"), picture(number));
        let tags = KINDS[number % 4].0.replace("Lines|", "").replace(';', "\r\n").to_lowercase();
        lab.write(&format!("data/mirflickr/meta/tags/tags{number}.txt"), tags);
    }
    let kinds = [("plant_life", 1, 4), ("night", 2, 4), ("lake", 3, 4), ("indoor", 4, 4)];
    for (name, first, step) in kinds.into_iter().chain([("sky", 1, 2), ("sky_r1", 1, 8)]) {
        let numbers: String = (first..=PHOTOS).step_by(step).map(|number| format!("{number}\r\n")).collect();
        lab.write(&format!("data/annotations/{name}.txt"), numbers);
    }
    lab.write("data/annotations/README.txt", "About these files");
}

/// The page of a run with `--seed 7 --speed fast` and [`SMALL`] says so, and not where it was made.
#[track_caller]
fn assert_says_how_it_was_made(lab: &Lab, page: &str) {
    let made = concat!("Tagwright ", env!("CARGO_PKG_VERSION"), " with --seed 7 and --speed fast");
    let page = lab.read(page);
    for text in [made, "Settings of gist-fisher: ", "pca.dimensions=6", "95% intervals, from bootstrap"] {
        assert!(page.contains(text), "no {text}");
    }
    assert!(!page.contains(lab.0.path().to_str().unwrap()));
}

/// The table whose title begins so, from output in JSON Lines.
#[track_caller]
fn table(run: &Run, title: &str) -> Vec<Value> {
    let mut objects = run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let found = objects.find(|object| object["table"].as_str().is_some_and(|own| own.starts_with(title)));
    found.unwrap_or_else(|| panic!("no {title} in {run:?}"))["rows"].as_array().unwrap().clone()
}
