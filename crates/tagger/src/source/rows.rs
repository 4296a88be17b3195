//! Rows of photos and their tags, from a manifest or from a program.

use std::collections::HashMap;
use std::path::PathBuf;

use tagwright_photo::Keyword;
use tagwright_photo::metadata::Gps;
use unicode_normalization::UnicodeNormalization;

use super::{Circumstances, Listed, SourceError, times};
use crate::table::unquoted;

/// One row of a table. What is unknown is empty. Tags have `;` between them, or are a list as JSON or Python writes it.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the fields are a manifest's columns")]
pub struct Row {
    pub path: PathBuf,
    pub tags: String,
    pub rejected: String,
    pub user: String,
    pub time: String,
    pub latitude: String,
    pub longitude: String,
}

/// Takes rows with their line numbers. Those with the same path and user are one photo, so each tag may have its own.
pub(super) fn list(rows: impl Iterator<Item = Result<(usize, Row), SourceError>>) -> Result<Vec<Listed>, SourceError> {
    let (mut photos, mut places, mut dated) = (Vec::<Listed>::new(), HashMap::new(), Vec::new());
    let (mut has_semicolons, mut first_doubt) = (false, None);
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
        let [tags, rejected] = [tags.trim(), rejected.trim()].map(|cell| {
            let tags = written_list(cell).unwrap_or_else(|| {
                has_semicolons |= cell.contains(';');
                if cell.contains([',', '\n']) || cell.starts_with("['") {
                    first_doubt.get_or_insert_with(|| SourceError::Commas { line, tags: cell.into() });
                }
                cell.split(';').map(|tag| unquoted(tag).into()).collect()
            });
            tags.into_iter().filter_map(|tag| Keyword::parse(&String::from_iter(tag.nfc())))
        });
        photos[place].keywords.extend(tags);
        photos[place].rejected.extend(rejected);
        if !time.is_empty() {
            dated.push((place, line, time));
        }
    }
    let order = dated.iter().find_map(|(_, _, time)| times::order(time));
    for (place, line, time) in dated {
        photos[place].circumstances.taken.get_or_insert(times::read(&time, order, line)?);
    }
    // "Paris, France" is one tag only in a table that shows that it knows the separator.
    first_doubt.filter(|_| !has_semicolons).map_or(Ok(photos), Err)
}

/// The items of `["a", "b"]`, `['a', 'b']`, `('a',)` or NumPy's `['a' 'b']`. Only JSON's escapes are known.
fn written_list(cell: &str) -> Option<Vec<String>> {
    let mut rest = cell.strip_prefix(['[', '(', '{'])?.strip_suffix([']', ')', '}'])?;
    if rest.contains('\\') {
        return serde_json::from_str(cell).ok();
    }
    let mut items = Vec::new();
    loop {
        let mut letters = rest.trim_start_matches([',', ' ', '\n']).chars();
        let Some(quote) = letters.next() else { return Some(items) };
        let (item, after) = letters.as_str().split_once(quote).filter(|_| matches!(quote, '"' | '\''))?;
        items.push(item.into());
        rest = after;
    }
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
