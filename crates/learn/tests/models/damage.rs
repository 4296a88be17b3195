//! A stored model comes back the same, and a damaged one is refused or still gives numbers.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tagwright_learn::*;

use crate::{made_up, small_settings};

/// Every way to change one number, or the length of one list or matrix.
fn damaged(value: &Value) -> Vec<Value> {
    let mut all = Vec::new();
    let mut change = |change: &dyn Fn(&mut Value)| {
        all.push(value.clone());
        change(all.last_mut().unwrap());
    };
    match value {
        Value::Number(_) => return [json!(0), json!(-1), json!(999), json!(1e-44), json!(3e38), json!(1e300)].into(),
        Value::Array(items) => {
            change(&|value| drop(value.as_array_mut().unwrap().pop()));
            for (at, item) in items.iter().enumerate() {
                damaged(item).into_iter().for_each(|item| change(&|value| value[at] = item.clone()));
            }
        }
        Value::Object(fields) => {
            for axis in 0..fields.get("dim").and_then(Value::as_array).map_or(0, Vec::len) {
                change(&|array| {
                    let length =
                        array["data"].as_array().unwrap().len() / array["dim"][axis].as_u64().unwrap() as usize;
                    array["data"].as_array_mut().unwrap().truncate(length);
                    array["dim"][axis] = json!(1);
                });
            }
            for (name, field) in fields {
                damaged(field).into_iter().for_each(|field| change(&|value| value[name] = field.clone()));
            }
        }
        _ => {}
    }
    all
}

fn check<T: Serialize + DeserializeOwned + PartialEq>(model: T, apply: impl Fn(&T) -> Result<Vec<f32>, Error>) {
    let stored = serde_json::to_value(&model).unwrap();
    assert!(T::deserialize(&stored).unwrap() == model);
    let mut explained = 0;
    for stored in damaged(&stored) {
        match T::deserialize(&stored) {
            Ok(model) => assert!(apply(&model).unwrap_or_default().iter().all(|value| value.is_finite()), "{stored}"),
            Err(error) => explained += usize::from(error.to_string().contains("is damaged")),
        }
    }
    assert!(explained > 0);
}

#[test]
fn classifier() {
    let (features, truth) = made_up(30, 1);
    check(FisherSvm::fit(features.view(), &truth, &small_settings()).unwrap(), |model| {
        let scores = model.scores(features.view())?;
        Ok(scores.iter().flat_map(|&score| [score, model.confidence().probability(score)]).collect())
    });
}

#[test]
fn cooccurrence() {
    check(Cooccurrence::fit(&made_up(30, 1).1, &Default::default()).unwrap(), |model| {
        Ok(model
            .suggest(&[0, 3])?
            .iter()
            .flat_map(|&(_, score)| [score, model.confidence().probability(score)])
            .collect())
    });
}

#[test]
fn expansion() {
    let (_, truth) = made_up(30, 1);
    check(Expansion::fit(&truth, &truth, &Default::default()).unwrap(), |model| {
        Ok(model.expand(&[0.1, 0.9, 0.5, 0.7])?.iter().map(|&(_, score)| score).collect())
    });
}
