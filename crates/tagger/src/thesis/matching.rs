//! Partial matching of predictions against a user's tags (sections 4.2.2 and 4.4).

use crate::words::word_of_tag;

/// For each prediction, the index of the tag that it hits, if any.
///
/// Letter case and spaces do not count. Failing a whole tag, a prediction hits one that has it among its words, so
/// `guitar` hits `Electric guitar`. No tag is hit twice, which keeps precision and recall within 1. Flickr's tags are
/// single words, so with those the hits are the thesis's intersection of two sets.
pub fn matches(predictions: &[impl AsRef<str>], tags: &[impl AsRef<str>]) -> Vec<Option<usize>> {
    let predictions: Vec<_> = predictions.iter().map(|prediction| word_of_tag(prediction.as_ref())).collect();
    let (mut hits, mut is_hit) = (vec![None; predictions.len()], vec![false; tags.len()]);
    for separators in [&[][..], &[' ', '-', '\'']] {
        let forms: Vec<Vec<_>> =
            tags.iter().map(|tag| tag.as_ref().split(separators).map(word_of_tag).collect()).collect();
        for (prediction, hit) in predictions.iter().zip(&mut hits).filter(|(_, hit)| hit.is_none()) {
            *hit = (0..tags.len()).find(|&tag| !is_hit[tag] && forms[tag].contains(prediction));
            hit.inspect(|&tag| is_hit[tag] = true);
        }
    }
    hits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_tags_come_first_and_none_is_hit_twice() {
        let tags = ["Electric guitar", "newyork", "Zu\u{308}rich", "red wine", "redwood", "wine"];
        let predictions = ["guitar", "electric", "new york", "zürich", "wood", "wine", "red"];
        assert_eq!(matches(&predictions, &tags), [Some(0), None, Some(1), Some(2), None, Some(5), Some(3)]);
    }
}
