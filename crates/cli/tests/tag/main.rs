//! `tag` and `embed` with the real weights, driven as a user would.

mod bad_input;
mod encoder;
mod lists;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/photos")
}

/// The program, among the example photos.
fn tagwright(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tagwright"));
    command.args(arguments.split(' ')).current_dir(examples());
    command
}

struct Answer {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Answer {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    fn objects(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// The JSON objects of a run that must succeed.
fn objects(command: &mut Command) -> Vec<Value> {
    let answer = Answer::of(command.args(["--format", "jsonl"]));
    assert_eq!(answer.status, Some(0), "{}", answer.stderr);
    answer.objects()
}

fn names(photo: &Value) -> Vec<&str> {
    photo["tags"].as_array().unwrap().iter().map(|tag| tag["tag"].as_str().unwrap()).collect()
}
