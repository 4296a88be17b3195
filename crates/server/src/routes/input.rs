//! Values that several routes take, checked as they are read.

use serde::{Deserialize, Deserializer};
use tagwright_library::Span;
use tagwright_photo::Keyword;
use tagwright_tagger::{Circumstances, Request, split_tags};
use utoipa::{IntoParams, ToSchema};

use crate::http::problem::Problem;
use crate::limits;

/// Text that is neither blank nor too long.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Text(pub String);

impl TryFrom<String> for Text {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.chars().count() {
            _ if text.trim().is_empty() => Err("it is blank".into()),
            ..=limits::TEXT => Ok(Self(text)),
            _ => Err(format!("it has more than {} characters", limits::TEXT)),
        }
    }
}

impl Text {
    pub fn keyword(&self) -> Result<Keyword, Problem> {
        Keyword::parse(&self.0).ok_or_else(|| Problem::bad_request("a tag is blank"))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "f64")]
pub struct Probability(pub f32);

impl TryFrom<f64> for Probability {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        (0.0..=1.0).contains(&number).then_some(Self(number as f32)).ok_or("give a number from 0 to 1")
    }
}

/// From a JSON array.
#[derive(Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Tags(pub Vec<Keyword>);

impl TryFrom<Vec<String>> for Tags {
    type Error = String;

    fn try_from(texts: Vec<String>) -> Result<Self, String> {
        Self::checked(texts.iter().filter_map(|text| Keyword::parse(text)).collect())
    }
}

impl Tags {
    fn checked(tags: Vec<Keyword>) -> Result<Self, String> {
        match tags.len() <= limits::TAGS && tags.iter().all(is_short) {
            true => Ok(Self(tags)),
            false => Err(format!(
                "the limit is {} tags of {} characters and {} levels",
                limits::TAGS,
                limits::TEXT,
                Keyword::MOST_LEVELS
            )),
        }
    }

    /// From a query's `beach,Paris\, Texas`.
    pub fn listed<'de, D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        Self::checked(split_tags(&String::deserialize(list)?)).map_err(serde::de::Error::custom)
    }
}

pub fn is_short(tag: &Keyword) -> bool {
    !tag.is_too_large() && tag.to_string().chars().count() <= limits::TEXT
}

/// In a query, `explain` alone means `explain=true`.
pub fn flag<'de, D: Deserializer<'de>>(value: D) -> Result<bool, D::Error> {
    match String::deserialize(value)?.as_str() {
        "" | "true" => Ok(true),
        "false" => Ok(false),
        _ => Err(serde::de::Error::custom("give true or false")),
    }
}

/// Which list of tags is wanted.
#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Wanted {
    /// The most tags: by default 10, or no limit with `min_confidence`.
    pub top: Option<usize>,
    /// The least probability of a tag. 0 gives the plain ranking.
    #[param(value_type = Option<f32>, minimum = 0, maximum = 1)]
    pub min_confidence: Option<Probability>,
    /// The tags that the photo has already, with commas between them. `\,` is a comma within one.
    #[serde(default, deserialize_with = "Tags::listed")]
    #[param(value_type = Option<String>)]
    pub given: Tags,
    /// Whether to give reasons.
    #[serde(default, deserialize_with = "flag")]
    #[param(required = false)]
    pub explain: bool,
    /// The user of a site who asks.
    #[param(value_type = Option<String>, min_length = 1, max_length = 500)]
    pub user: Option<Text>,
}

impl From<Wanted> for Request {
    fn from(Wanted { top, min_confidence, given, explain, user }: Wanted) -> Self {
        Self {
            top,
            min_confidence: min_confidence.map(|least| least.0),
            given: given.0,
            explain,
            circumstances: Circumstances { user: user.map(|user| user.0), ..Circumstances::default() },
            // A word for the text tower would take longer than the photo, and anybody may type one.
            known_words_only: true,
            ..Self::default()
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct When {
    /// The latest `day`, `week`, `month`, `year` or `90d`; or `2024`, `2024-06`, `2024-06-03`, or two of those with `..`
    /// between them. By default `30d`, or the later half of a site's stream while it is under 60 days long.
    #[param(example = "week")]
    period: Option<String>,
}

impl When {
    pub fn span(&self) -> Result<Option<Span>, Problem> {
        self.period.as_deref().map(str::parse).transpose().map_err(Problem::bad_request)
    }
}

/// How many hits a search is to give.
pub fn most_hits(top: Option<usize>) -> Result<usize, Problem> {
    let too_many = || Problem::bad_request(format!("top is at most {}", limits::HITS));
    Some(top.unwrap_or(100)).filter(|&top| top <= limits::HITS).ok_or_else(too_many)
}

/// A file's bytes.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct File(Vec<u8>);

/// A form with a photo, and no other field.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct PhotoForm {
    #[schema(inline)]
    photo: File,
}
