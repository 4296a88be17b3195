//! Bad files, and a world that does not cooperate.

use std::fs;
use std::process::Stdio;

use tempfile::TempDir;

use crate::{Answer, examples, names, objects, tagwright};

#[test]
fn each_bad_file_gets_one_line_and_the_rest_go_on() {
    let (folder, cat) = (TempDir::new().unwrap(), fs::read(examples().join("cat.jpg")).unwrap());
    let bad: [(&str, &[u8]); 3] = [("empty.jpg", b""), ("words.jpg", b"not a picture"), ("stump.jpg", &cat[..1_000])];
    for (name, bytes) in bad.into_iter().chain([("nearly.jpg", &cat[..cat.len() - 40])]) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let mut command = tagwright("tag empty.jpg words.jpg stump.jpg missing.jpg nearly.jpg --format jsonl");
    let answer = Answer::of(command.current_dir(&folder));
    assert_eq!(answer.status, Some(1));
    let (photos, problems) = (answer.objects(), answer.stderr.lines().filter(|line| line.contains(".jpg: ")));
    let failures = photos[..4].iter().map(|photo| ["path", "error"].map(|key| photo[key].as_str().unwrap()).join(": "));
    assert_eq!(Vec::from_iter(problems), Vec::from_iter(failures));
    assert!(names(&photos[4]).contains(&"cat"));
}

#[test]
fn what_stops_everything_names_its_cause() {
    let (empty, half) = (TempDir::new().unwrap(), "a,".repeat(500));
    let cases = [
        ("tag cat.jpg --min-confidence 80", "from 0 to 1"),
        ("tag cat.jpg --vocabulary missing.txt", "missing.txt"),
        ("tag cat.jpg --vocabulary rocket.jpg", "not UTF-8 text"),
        (&format!("tag cat.jpg --given {half} --given {half}a"), "more than 1000 tags"),
        (&format!("tag cat.jpg --given {}", "a".repeat(2001)), "more than 2000 bytes"),
        (&format!("related {}", "a|".repeat(33)), "32 levels"),
        ("tag cat.jpg", "HF_HUB_OFFLINE"),
    ];
    for (arguments, cause) in cases {
        let places = ["TAGWRIGHT_CACHE", "HF_HUB_CACHE"].map(|name| (name, empty.path()));
        let answer =
            Answer::of(tagwright(arguments).envs(places).env("HF_HUB_OFFLINE", "1").env_remove("TAGWRIGHT_MODELS"));
        assert_eq!((answer.status, &*answer.stdout), (Some(2), ""));
        assert!(answer.stderr.contains(cause), "{}", answer.stderr);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    // This first run has the download behind it, with its messages.
    objects(&mut tagwright("tag cat.jpg"));
    let mut child = tagwright("tag .").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let answer = Answer::of(tagwright("tag cat.jpg").stdout(fs::File::create("/dev/full").unwrap()));
    assert_eq!(answer.status, Some(2));
    assert!(answer.stderr.contains("could not write the results: No space left"), "{}", answer.stderr);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_unicode_works() {
    use std::os::unix::ffi::OsStrExt;

    let folder = TempDir::new().unwrap();
    let name = std::ffi::OsStr::from_bytes(b"\xE9.jpg");
    fs::copy(examples().join("cat.jpg"), folder.path().join(name)).unwrap();
    let photo = &objects(tagwright("tag").arg(name).current_dir(&folder))[0];
    assert_eq!(photo["path_hex"], "e92e6a7067");
    assert!(names(photo).contains(&"cat"));
}
