//! How much a photo's looks tell about each tag (Moxley et al. 2009).
//!
//! Photos are clustered by their features. A visual tag, such as `clouds`, gathers in a few clusters, so knowing the
//! cluster removes doubt about it. A tag such as `2008` is spread evenly, and knowing the cluster removes none.

use crate::{Clusters, Error, Labels};

/// The mutual information between each tag and the cluster, in bits.
///
/// Chance alone gives about `0.72 × (clusters − 1) / photos`.
pub fn mutual_information(clusters: &Clusters, labels: &Labels) -> Result<Vec<f64>, Error> {
    let members = clusters.members();
    labels.check_photos(members.len())?;
    let tally = |photos: &mut dyn Iterator<Item = usize>| {
        let mut counts = vec![0; clusters.centres().nrows()];
        photos.for_each(|photo| counts[members[photo]] += 1);
        counts
    };
    let sizes = tally(&mut (0..members.len()));
    let information = |photos: &Vec<usize>| {
        let tagged = tally(&mut photos.iter().copied());
        let doubt_left: f64 = tagged.into_iter().zip(&sizes).map(|(tagged, &size)| doubt(tagged, size)).sum();
        ((doubt(photos.len(), members.len()) - doubt_left) / members.len() as f64).max(0.0)
    };
    Ok(labels.by_tag().iter().map(information).collect())
}

/// The bits needed to say which of these photos are the tagged ones.
fn doubt(tagged: usize, photos: usize) -> f64 {
    let bits = |part: usize| if part == 0 { 0.0 } else { part as f64 * (photos as f64 / part as f64).log2() };
    bits(tagged) + bits(photos - tagged)
}
