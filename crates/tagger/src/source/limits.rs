//! What a photo's tags may amount to, whether a SOURCE lists them or a request gives them.

use tagwright_photo::Keyword;

use crate::Request;

/// Counting which tags go together takes time in the square of this.
const MOST_TAGS: usize = 1000;

/// What is too much in a photo's tags.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Excess {
    #[error("more than {MOST_TAGS} tags")]
    ManyTags,
    #[error("a tag of more than {} bytes or {} levels", Keyword::MOST_BYTES, Keyword::MOST_LEVELS)]
    LargeTag,
}

pub(super) fn check(tags: &[Keyword], rejected: &[Keyword]) -> Result<(), Excess> {
    if tags.iter().chain(rejected).any(Keyword::is_too_large) {
        Err(Excess::LargeTag)
    } else if tags.len() > MOST_TAGS {
        Err(Excess::ManyTags)
    } else {
        Ok(())
    }
}

impl Request {
    /// Holds the given tags to the limits of a photo's own.
    pub fn check_given(&self) -> Result<(), Excess> {
        check(&self.given, &[])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::split_tags;

    #[test]
    fn given_tags_pass_up_to_each_limit() {
        let cases = [
            ("a,".repeat(1000), Ok(())),
            ("a,".repeat(1001), Err(Excess::ManyTags)),
            ("a".repeat(2000), Ok(())),
            ("a".repeat(2001), Err(Excess::LargeTag)),
            ("a|".repeat(32), Ok(())),
            ("a|".repeat(33), Err(Excess::LargeTag)),
        ];
        for (list, expected) in cases {
            assert_eq!(Request { given: split_tags(&list), ..Request::default() }.check_given(), expected);
        }
    }
}
