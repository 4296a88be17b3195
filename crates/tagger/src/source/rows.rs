//! Rows of photos and their tags, from a manifest or from a program.

use std::collections::HashMap;
use std::path::PathBuf;

use tagwright_photo::Keyword;
use tagwright_photo::metadata::Gps;
use unicode_normalization::UnicodeNormalization;

use super::{Circumstances, Listed, SourceError, times};

/// One row of a table. What is unknown is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the fields are a manifest's columns")]
pub struct Row {
    pub path: PathBuf,
    pub tags: Vec<String>,
    pub rejected: Vec<String>,
    pub user: String,
    pub time: String,
    pub latitude: String,
    pub longitude: String,
}

/// Takes rows with their line numbers. Those with the same path and user are one photo, so each tag may have its own.
pub(super) fn list(rows: impl Iterator<Item = Result<(usize, Row), SourceError>>) -> Result<Vec<Listed>, SourceError> {
    let (mut photos, mut places, mut dated) = (Vec::<Listed>::new(), HashMap::new(), Vec::new());
    for row in rows {
        let (line, Row { path, tags, rejected, user, time, latitude, longitude }) = row?;
        if path.as_os_str().is_empty() {
            return Err(SourceError::NoPath(line));
        }
        let gps = position(&latitude, &longitude, line)?;
        let place = *places.entry((path.clone(), user.clone())).or_insert(photos.len());
        if place == photos.len() {
            let circumstances =
                Circumstances { user: Some(user).filter(|user| !user.is_empty()), gps, ..Default::default() };
            photos.push(Listed { path, keywords: Vec::new(), rejected: Vec::new(), circumstances });
        }
        let keyword = |tag: &String| Keyword::parse(&String::from_iter(tag.nfc()));
        photos[place].keywords.extend(tags.iter().filter_map(keyword));
        photos[place].rejected.extend(rejected.iter().filter_map(keyword));
        if !time.is_empty() {
            dated.push((place, line, time));
        }
    }
    let order = dated.iter().find_map(|(_, _, time)| times::order(time));
    for (place, line, time) in dated {
        photos[place].circumstances.taken.get_or_insert(times::read(&time, order, line)?);
    }
    Ok(photos)
}

fn position(latitude: &str, longitude: &str, line: usize) -> Result<Option<Gps>, SourceError> {
    if latitude.is_empty() && longitude.is_empty() {
        return Ok(None);
    }
    let degrees = |text: &str, column, most: f64| {
        let degrees =
            text.replace(',', ".").replace('−', "-").parse().ok().filter(|degrees: &f64| degrees.abs() <= most);
        degrees.ok_or_else(|| SourceError::Value { line, column, value: text.into(), like: "-33.857, in degrees" })
    };
    Ok(Gps::new(degrees(latitude, "latitude", 90.0)?, degrees(longitude, "longitude", 180.0)?, None))
}
