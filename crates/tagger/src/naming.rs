//! Which tags a typed name means. `Kiwi` is any tag of that name, but `Birds|Kiwi` is not `Fruit|Kiwi`.

use std::collections::HashSet;

use tagwright_photo::Keyword;

/// Whether a tag is one of these.
pub fn naming<'a>(names: impl IntoIterator<Item = &'a Keyword>) -> impl Fn(&Keyword) -> bool {
    let (names, ends): (HashSet<_>, HashSet<_>) =
        names.into_iter().map(|name| (name.identity(), Keyword::fold(name.name()))).unzip();
    // The last level rules out most of a vocabulary at a fraction of the cost.
    move |tag| !names.is_empty() && ends.contains(&Keyword::fold(tag.name())) && is_named(&tag.identity(), &names)
}

/// Whether a tag is one of these, or beneath one.
pub fn covering(names: &[Keyword]) -> impl Fn(&Keyword) -> bool {
    let names: HashSet<_> = names.iter().map(Keyword::identity).collect();
    move |tag| !names.is_empty() && lineage(&tag.identity()).any(|path| is_named(path, &names))
}

/// Whether a tag, taken as a name, covers one of these: `a`, `a|b` and `b` all cover `a|b|c`.
pub(crate) fn implied_by<'a>(tags: impl IntoIterator<Item = &'a Keyword>) -> impl Fn(&Keyword) -> bool {
    let mut names = HashSet::new();
    for identity in tags.into_iter().map(Keyword::identity) {
        names.extend(lineage(&identity).flat_map(|path| short_names(path).chain([path])).map(str::to_owned));
    }
    move |tag| !names.is_empty() && names.contains(&tag.identity())
}

/// The names of `a|b|c` besides its whole path: `b|c` and `c`.
pub(crate) fn short_names(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices(Keyword::SEPARATOR).map(|(at, _)| &path[at + 1..])
}

fn is_named(path: &str, names: &HashSet<String>) -> bool {
    short_names(path).chain([path]).any(|name| names.contains(name))
}

/// `a`, `a|b` and `a|b|c`.
fn lineage(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices(Keyword::SEPARATOR).map(|(at, _)| &path[..at]).chain([path])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{TagCounts, split_tags};

    #[test]
    fn a_name_is_the_end_of_a_path_and_covers_all_beneath() {
        let tag = Keyword::parse("Tiere|Vögel|Kiwi").unwrap();
        let known = TagCounts::from_iter([(tag.clone(), 1)]);
        let cases = [
            ("kiwi", true, true),
            ("VÖGEL|kiwi", true, true),
            ("tiere|vögel|kiwi", true, true),
            ("vögel", false, true),
            ("tiere|vögel", false, true),
            ("tiere|kiwi", false, false),
            ("iwi", false, false),
            ("tier", false, false),
        ];
        for (typed, is_it, is_above) in cases {
            let names = split_tags(typed);
            assert_eq!((naming(&names)(&tag), covering(&names)(&tag)), (is_it, is_above), "{typed}");
            assert_eq!(known.find(&names[0]).is_some(), is_it, "{typed}");
        }
    }

    #[test]
    fn a_whole_path_is_found_first_and_then_the_commonest_of_that_name() {
        let known: TagCounts = split_tags("Birds|Kiwi,Fruit|Kiwi,Pets|Dog,dog").into_iter().zip([4, 3, 2, 1]).collect();
        let found = Vec::from_iter(split_tags("kiwi,fruit|kiwi,dog").iter().map(|typed| known.find(typed)));
        assert_eq!(found, [Some(0), Some(1), Some(3)]);
    }
}
