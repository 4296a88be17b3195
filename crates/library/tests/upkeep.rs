//! A large library that puts off refitting and saving its model, as the server's does.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tagwright_library::{Attention, Decision, Library, Verdict};
use tagwright_photo::{Keyword, PhotoId};
use tagwright_tagger::{Evidence, Progress};
use tagwright_vision::{ImageVectors, REGIONS, Speed, Store, unit};

const PHOTOS: i64 = 2_700;
const FIRST: i64 = 2_000;

/// The library, and what it has said that it starts to do.
fn open(folder: &Path) -> (Library, Arc<Mutex<Vec<String>>>) {
    let library = Library::open_or_create(&folder.join("catalog"), &Store::from_env().unwrap()).unwrap();
    let said = Arc::new(Mutex::new(Vec::new()));
    let heard = said.clone();
    let listen = move |news: Progress| {
        if let Progress::Starting(what) = news {
            heard.lock().unwrap().push(what.to_string());
        }
    };
    (library.with_listener(listen), said)
}

fn accept(library: &Library, photos: impl Iterator<Item = i64>, tag: &str) {
    let decisions = photos.map(|photo| Decision { photo, tag: tag.into(), verdict: Some(Verdict::Accept) });
    library.decide(&Vec::from_iter(decisions), Attention::Seen).unwrap();
}

fn saved_models(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder.join("catalog-cache")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
#[ignore = "downloads the text tower"]
fn decisions_count_at_once_and_the_refit_waits_for_upkeep() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, (library, said)) = (folder.path(), open(folder.path()));
    let library = library.deferring_upkeep();
    let evidence = |number: usize| {
        let mut random = fastrand::Rng::with_seed(number as u64);
        let whole = unit(std::array::from_fn(|_| random.f32() - 0.5));
        Evidence::new(&ImageVectors { whole, regions: [whole; REGIONS] }, Speed::default())
    };
    library.add_generated(PHOTOS as usize, 1, evidence).unwrap();
    let knows = |library: &Library, tag| library.model().unwrap().unwrap().knows(&Keyword::parse(tag).unwrap());
    let learning = |photos| format!("Learning your tags from {photos} photos");

    accept(&library, 1..=FIRST, "dog");
    assert!(knows(&library, "dog"));
    let first = saved_models(folder);
    accept(&library, FIRST + 1..=PHOTOS, "cat");
    assert!(knows(&library, "cat"));
    assert_eq!(saved_models(folder), first);
    library.keep_up().unwrap();
    assert_eq!(*said.lock().unwrap(), [FIRST, PHOTOS - FIRST, PHOTOS].map(learning));

    let (other, said) = open(folder);
    assert!(knows(&other, "cat") && said.lock().unwrap().is_empty());

    // What another process forgets is not saved again from memory.
    accept(&library, 1..=1, "bird");
    assert!(knows(&library, "bird"));
    other.forget(&[library.photo(1).unwrap().path]).unwrap();
    library.keep_up().unwrap();
    assert!(saved_models(folder).is_empty());
    assert!(!library.model().unwrap().unwrap().has_seen(PhotoId::from_bytes([0; 16])));
}
