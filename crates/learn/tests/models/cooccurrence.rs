use tagwright_learn::*;

use crate::{assert_close, labels};

const SEA: usize = 0;
const BEACH: usize = 1;
const SKY: usize = 2;
const SAND: usize = 3;
const CAT: usize = 4;

/// Sea is on 4 photos, beach on 2, sky on 8, sand and cat on 1.
fn corpus() -> Labels {
    let mut photos: Vec<&[usize]> =
        vec![&[SEA, BEACH, SAND], &[SEA, BEACH, SKY, SKY], &[SEA, SKY], &[SKY, SEA], &[CAT]];
    photos.extend([&[SKY][..]; 5]);
    labels(5, &photos)
}

#[track_caller]
fn assert_ranked(found: &[(usize, f32)], expected: &[(usize, f32)]) {
    assert!(found.iter().map(|pair| pair.0).eq(expected.iter().map(|pair| pair.0)), "{found:?}");
    assert_close(found.iter().map(|pair| &pair.1), expected.iter().map(|pair| &pair.1), 1e-6);
}

#[test]
fn rules_and_measures_follow_their_formulas() {
    // Stability: sea 1, beach 2/3. Descriptiveness: sky 1, beach 3/5, sand 1/2. Rank: 1, 1/2, 1/3.
    let promotion = Some(Promotion { stability: 2.0, descriptiveness: 3.0, rank: 1.0 });
    let check = |measure, rule, candidates, given: &[usize], expected: &[(usize, f32)]| {
        let settings = CooccurrenceSettings { measure, rule, candidates, promotion, seed: 0 };
        assert_ranked(&Cooccurrence::fit(&corpus(), &settings).unwrap().suggest(given).unwrap(), expected);
    };
    use {Measure::*, Rule::*};
    check(Asymmetric, Sum, 9, &[SEA], &[(SKY, 0.75), (BEACH, 0.5), (SAND, 0.25)]);
    check(Jaccard, Sum, 9, &[SEA], &[(BEACH, 0.5), (SKY, 1.0 / 3.0), (SAND, 0.25)]);
    check(Asymmetric, Sum, 9, &[BEACH, SEA, BEACH], &[(SKY, 1.25), (SAND, 0.75)]);
    check(Asymmetric, Vote, 2, &[SKY, SAND], &[(SEA, 2.0), (BEACH, 2.0)]);
    check(Jaccard, Vote, 9, &[SEA], &[(BEACH, 1.0), (SKY, 1.0), (SAND, 1.0)]);
    check(Asymmetric, Vote, 1, &[SEA, SAND], &[(SKY, 1.0)]);
    check(Asymmetric, VotePlus, 9, &[SEA], &[(SKY, 1.0), (BEACH, 0.3), (SAND, 1.0 / 6.0)]);
    check(Asymmetric, SumPlus, 9, &[SEA, BEACH], &[(SKY, 0.75 + 1.0 / 6.0), (SAND, 1.0 / 24.0 + 1.0 / 18.0)]);
    check(Asymmetric, SumPlus, 9, &[CAT], &[]);
    check(Asymmetric, SumPlus, 9, &[], &[]);
}

#[test]
fn fitted_constants_beat_the_published_on_a_small_corpus() {
    // Tags 0 to 4 each have a partner, on a third of their photos. Every photo has two of 1,000 tags that mean nothing.
    let mut rng = fastrand::Rng::with_seed(1);
    let photos = (0..1000).map(|photo| {
        vec![photo % 5, photo % 5 + if photo % 3 == 0 { 5 } else { 0 }, rng.usize(10..1010), rng.usize(10..1010)]
    });
    let corpus = Labels::new(1010, photos).unwrap();
    let fit = |promotion| {
        let settings = CooccurrenceSettings { promotion, ..Default::default() };
        Cooccurrence::fit(&corpus, &settings).unwrap()
    };
    let (fitted, published) = (fit(None), fit(Some(Promotion::PUBLISHED)));
    assert_eq!(published.promotion(), Some(Promotion::PUBLISHED));
    let right = |model: &Cooccurrence| (10..1010).filter(|&rare| model.suggest(&[0, rare]).unwrap()[0].0 == 5).count();
    assert!(right(&fitted) > right(&published), "{:?}", fitted.promotion());
    let sure = Vec::from_iter(fitted.suggest(&[0]).unwrap().iter().map(|pair| fitted.confidence().probability(pair.1)));
    assert!(sure[0] > 2.0 * sure[1], "{sure:?}");
}

#[test]
fn expansion_weighs_jaccard_by_probability() {
    let visual = labels(3, &[&[0], &[0, 1], &[1], &[2]]);
    let words = labels(3, &[&[0], &[0, 1], &[1], &[2]]);
    let expansion =
        Expansion::fit(&visual, &words, &ExpansionSettings { visual_tags: 2, ..Default::default() }).unwrap();
    assert_ranked(&expansion.expand(&[0.3, 0.9, 0.1]).unwrap(), &[(1, 0.9 + 0.1), (0, 0.3 + 0.3)]);
    assert!(matches!(expansion.expand(&[0.5]), Err(Error::Shape { found: 1, expected: 3, .. })));
    assert_eq!(expansion.expand(&[0.5, f32::NAN, 0.0]), Err(Error::NotFinite));

    let expansion = Expansion::fit(&labels(1, &[&[0], &[]]), &labels(5, &[&[SEA, SAND], &[SEA]]), &Default::default());
    assert_ranked(&expansion.unwrap().expand(&[0.5]).unwrap(), &[(SAND, 0.5), (SEA, 0.25)]);
}

#[test]
fn one_pair_is_enough_and_none_is_not() {
    let model = Cooccurrence::fit(&labels(2, &[&[0, 1]]), &Default::default()).unwrap();
    assert_eq!(model.suggest(&[0]).unwrap()[0].0, 1);
    assert_eq!(model.suggest(&[2]), Err(Error::UnknownTag { tag: 2, tag_count: 2 }));
    assert_eq!(Cooccurrence::fit(&labels(2, &[&[0], &[1]]), &Default::default()), Err(Error::NoPairs));
}
