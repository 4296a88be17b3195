//! Which tags name a place. A wrong place is a false statement, so these are never accepted unseen.

use tagwright_photo::Keyword;
use tagwright_photo::metadata::Place;
use tagwright_tagger::Probe;

use crate::filter::words;

/// What people call the root of their places. These lists are folded.
const PLACE_ROOTS: &str =
    "place places location locations where ort orte lieu lieux lugar lugares luoghi locais plaatsen platser steder";

/// Beneath these are other things too, but a place's name means the place.
const TRAVEL_ROOTS: &str =
    "city cities town towns country countries travel travels trip trips holiday holidays vacation
    vacations reise reisen urlaub städte länder voyage voyages vacances villes pays viaje viajes ciudades";

/// Beneath these, Florence is somebody.
const NAME_ROOTS: &str = "people person persons who names pets personen haustiere personnes personas";

const CONTINENTS: [&str; 7] = ["africa", "antarctica", "asia", "europe", "north america", "oceania", "south america"];

/// Cities and regions whose names, as tags, more often mean something else. Built-in tags need not be listed.
const WORDS: &str = "acre arroyo ascension barking bath bride buffalo cabanas cascade centennial central centre centurion
    commonwealth cork corona delta derby east eastern enterprise grad harrow hub independence juncos lander littoral male
    man mantilla maritime mascara mesquite metro mobile mono nice north northeast northern northwest ogre oral oriental
    paradise peel perm pest plateau pool reunion riverside saga samba sari shaping simmering south split surprise tours
    trinity unity vista west western
    essen klang mitte savanne zug
    centrale collines est estuaire lac montagnes nord ouest pamplemousses plateaux savanes sud
    amarillo cerro colina cordillera libertad pasto pueblo sal salto soledad
    fuji hitachi kawasaki toyota
    alexandra andreas brandon diana douglas george mary michael patrick paul";

/// `own_place` is where the photo was taken, with commas between its parts.
pub fn is_place_name(tag: &Keyword, own_place: Option<&str>) -> bool {
    let levels = Vec::from_iter(tag.levels().iter().map(|level| Keyword::fold(level)));
    let is_under = |roots| levels.len() > 1 && lists(roots, &levels[0]);
    let built_in = Probe::built_in(tag);
    if let Some(known) = built_in.as_ref().filter(|known| known.identity() == tag.identity()) {
        return is_landmark(known);
    }
    let is_own = own_place.is_some_and(|place| place.split(',').any(|part| words(part) == words(tag.name())));
    let is_named = Place::is_name(&Keyword::fold(tag.name()));
    // A garden is a kind of place, and a turkey is a bird unless it is filed as a country.
    let is_filed_so = is_under(PLACE_ROOTS) && (built_in.is_none() || is_named) || is_under(TRAVEL_ROOTS) && is_named;
    !is_under(NAME_ROOTS) && (is_own || is_filed_so || levels.iter().any(|level| needs_no_context(level)))
}

/// Whether this folded text means a place wherever it stands.
fn needs_no_context(name: &str) -> bool {
    match Keyword::parse(name).and_then(|word| Probe::built_in(&word)) {
        Some(known) => is_landmark(&known),
        None => CONTINENTS.contains(&name) || Place::is_name(name) && !lists(WORDS, name),
    }
}

fn is_landmark(built_in: &Keyword) -> bool {
    built_in.levels()[0] == "landmarks"
}

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|own| own == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_known_by_its_name_its_root_or_the_photos_position() {
        let cases = [
            ("Zürich", None, true),
            ("Italy|Some Hamlet", None, true),
            ("Orte|Daheim", None, true),
            ("zermatt", Some("Zermatt, Valais, Switzerland"), true),
            ("zermatt", None, false),
            ("turkey", None, false),
            ("Places|Turkey", None, true),
            ("places|garden", None, false),
            ("Eiffel Tower", None, true),
            ("Pets|Bella", None, false),
            ("Paris", None, true),
            ("Paris|Our hotel", None, true),
            ("Europe|Turkey", None, true),
            ("Florence", None, true),
            ("People|Florence", None, false),
            ("Travel|Suitcase", None, false),
        ];
        for (tag, place, wanted) in cases {
            assert_eq!(is_place_name(&Keyword::parse(tag).unwrap(), place), wanted, "{tag}");
        }
    }

    #[test]
    fn an_everyday_word_is_a_place_only_where_something_says_so() {
        let is_place = |tag: &str, place: Option<&str>| is_place_name(&Keyword::parse(tag).unwrap(), place);
        for word in ["Male", "Nice", "Split", "Reading", "Mobile", "Orange", "Bath", "Bride", "Essen"] {
            assert!(!is_place(word, None) && !is_place(&format!("Misc|{word}"), Some("Zermatt")), "{word}");
            assert!(is_place(word, Some(&format!("{word}, Somewhere"))), "{word}");
            for parent in ["Places", "Travel", "Europe", "France"] {
                assert!(is_place(&format!("{parent}|{word}"), None), "{parent}|{word}");
            }
        }
        assert_eq!(WORDS.split_whitespace().find(|word| !Place::is_name(word)), None);
    }

    #[test]
    fn of_the_built_in_tags_only_landmarks_are_places() {
        for (name, wanted) in [("bar", false), ("forest", false), ("turkey", false), ("Paris", true)] {
            let tag = Probe::built_in(&Keyword::parse(name).unwrap()).unwrap();
            assert_eq!(is_place_name(&tag, None), wanted, "{tag}");
        }
    }
}
