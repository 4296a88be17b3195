use ndarray::{Array2, Axis, s};
use tagwright_learn::metrics::TagRankings;
use tagwright_learn::*;

use crate::{assert_close, labels, made_up, small_settings};

#[test]
fn learns_tags_that_no_plane_separates() {
    let ((features, truth), (unseen, unseen_truth)) = (made_up(600, 1), made_up(300, 2));
    let model = FisherSvm::fit(features.view(), &truth, &small_settings()).unwrap();
    let scores = model.scores(unseen.view()).unwrap();
    let precisions = TagRankings::new(scores.view(), &unseen_truth).unwrap().average_precisions();
    assert!(precisions.iter().all(|precision| precision.unwrap() > 0.95), "{precisions:?}");

    let expected_tags = scores.mapv(|score| model.confidence().probability(score)).sum();
    assert_close(&[expected_tags / unseen_truth.counts().iter().sum::<usize>() as f32], &[1.0], 0.1);
}

#[test]
fn threads_layout_and_company_change_nothing() {
    let (features, truth) = made_up(1700, 3);
    let fit = |threads: usize, features: &Array2<f32>| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let classifier = FisherSvm::fit(features.view(), &truth, &small_settings()).unwrap();
            (classifier, Cooccurrence::fit(&truth, &Default::default()).unwrap())
        })
    };
    let models = fit(1, &features);
    assert_eq!(models, fit(5, &features));

    let scores = models.0.scores(features.view()).unwrap();
    assert_eq!(models.0.scores(features.slice(s![7..8, ..])).unwrap(), scores.slice(s![7..8, ..]));
    let by_columns = features.t().as_standard_layout().into_owned().reversed_axes();
    assert_close(&fit(2, &by_columns).0.scores(by_columns.view()).unwrap(), &scores, 0.01);
    assert_eq!(models.0.scores(features.slice(s![..0, ..])).unwrap().dim(), (0, 4));
}

#[test]
fn copies_of_two_photos_still_give_numbers() {
    let (features, truth) = made_up(60, 4);
    let copies = features.select(Axis(0), &Vec::from_iter((0..60).map(|photo| photo % 2)));
    let model = FisherSvm::fit(copies.view(), &truth, &small_settings()).unwrap();
    assert!(model.scores(features.view()).unwrap().iter().all(|score| score.is_finite()));
    assert_close(&[model.variance_kept()], &[1.0], 1e-4);
}

#[test]
fn refusals_name_their_cause() {
    let refusal = |features: &Array2<f32>, truth: &Labels, change: fn(&mut FisherSvmSettings)| {
        let mut settings = small_settings();
        change(&mut settings);
        FisherSvm::fit(features.view(), truth, &settings).unwrap_err()
    };
    let ((features, truth), (few, few_truth)) = (made_up(30, 5), made_up(3, 5));
    let rare = Labels::new(2, (0..30).map(|photo| vec![usize::from(photo == 0)])).unwrap();
    let mut undefined = features.clone();
    undefined[(3, 3)] = f32::NAN;

    assert!(matches!(refusal(&few, &few_truth, |_| ()), Error::TooFewPhotos { photos: 3, needed: 4, .. }));
    let error = refusal(&features, &truth, |settings| settings.mixture.components = 31);
    assert!(matches!(error, Error::TooFewPhotos { photos: 30, needed: 31, .. }));
    assert_eq!(refusal(&features, &rare, |_| ()), Error::TooFewExamples { tag: 1, examples: 1, needed: 2 });
    assert_eq!(refusal(&features, &labels(0, &[&[][..]; 30]), |_| ()), Error::NoTags);
    assert_eq!(refusal(&Array2::from_elem((30, 8), 0.1), &truth, |_| ()), Error::AllAlike);
    assert_eq!(refusal(&undefined, &truth, |_| ()), Error::NotFinite);
    assert_eq!(refusal(&features, &few_truth, |_| ()), Error::Shape { what: "photos", found: 30, expected: 3 });
    for (error, expected) in [
        (refusal(&features, &truth, |settings| settings.pca.dimensions = 9), "dimensions"),
        (refusal(&features, &truth, |settings| settings.mixture.components = 0), "components"),
        (refusal(&features, &truth, |settings| settings.mixture.variance_floor = 0.0), "variance_floor"),
        (refusal(&features, &truth, |settings| settings.fisher.power = -1.0), "power"),
        (refusal(&features, &truth, |settings| settings.svm.cost = f32::NAN), "cost"),
    ] {
        assert!(matches!(error, Error::Setting { name, .. } if name == expected), "{error}");
    }

    let model = FisherSvm::fit(features.view(), &truth, &small_settings()).unwrap();
    assert_eq!(model.scores(undefined.view()), Err(Error::NotFinite));
    assert!(matches!(model.scores(features.slice(s![.., 1..])), Err(Error::Shape { found: 7, expected: 8, .. })));
    assert_eq!(Labels::new(2, [vec![2]]), Err(Error::UnknownTag { tag: 2, tag_count: 2 }));
}

#[test]
fn confidence_follows_a_score_over_several_powers_of_ten() {
    let shares = [0.002, 0.02, 0.2];
    let examples = shares.iter().flat_map(|&share| (0..5000).map(move |at| (share, (at as f32) < 5000.0 * share)));
    let curve = LogPlatt::fit(examples).unwrap();
    assert_close(&shares.map(|share| curve.probability(share) / share), &[1.0; 3], 0.15);
    assert!((0.0..0.002).contains(&curve.probability(0.0)));
}

#[test]
fn confidence_rises_whatever_the_scores_tell() {
    let cases: [&[(f32, bool)]; 4] =
        [&[(1.0, false), (0.0, true)], &[(0.5, true), (0.5, false)], &[(0.3, true)], &[(-1.0, false), (1.0, true)]];
    for examples in cases {
        let platt = Platt::fit(examples).unwrap();
        let [low, high] = [0.0, 1.0].map(|score| platt.probability(score));
        assert!(0.0 < low && low < high && high < 1.0, "{examples:?} give {low} and {high}");
    }
}
