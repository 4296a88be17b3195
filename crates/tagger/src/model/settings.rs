//! The choice of a method, and its settings by name.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tagwright_learn::CooccurrenceSettings;

use super::gist_fisher::GistFisherSettings;
use super::inception_word2vec::InceptionWord2vecSettings;
use super::learned::LearnedSettings;
use crate::{Error, LabelSet};

/// A method and its settings. The defaults are its paper's, where that gives them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", content = "settings", rename_all = "kebab-case")]
pub enum Settings {
    /// Tagwright's own.
    Learned(LearnedSettings),
    /// Ramani, Batra and Assudani (2009).
    GistFisher(GistFisherSettings),
    /// Glad-Ørbak (2018).
    InceptionWord2vec(InceptionWord2vecSettings),
    /// Sigurbjörnsson and van Zwol (2008).
    Cooccurrence(CooccurrenceSettings),
}

impl Settings {
    /// Every method, with its defaults.
    pub fn all() -> [Self; 4] {
        [
            Self::Learned(Default::default()),
            Self::GistFisher(Default::default()),
            Self::InceptionWord2vec(Default::default()),
            Self::Cooccurrence(Default::default()),
        ]
    }

    /// The method's name.
    pub fn method(&self) -> &'static str {
        match self {
            Self::Learned(_) => "learned",
            Self::GistFisher(_) => "gist-fisher",
            Self::InceptionWord2vec(_) => "inception-word2vec",
            Self::Cooccurrence(_) => "cooccurrence",
        }
    }

    /// The labels of MIRFLICKR that the method was made for.
    pub fn labels(&self) -> LabelSet {
        if let Self::GistFisher(_) = self { LabelSet::Potential } else { LabelSet::User }
    }

    /// Fails if the method has no use for word vectors, or for a SOURCE to expand into, and is given them.
    pub fn check_material(&self, has_words: bool, has_expansion: bool) -> Result<(), Error> {
        let check = |is_useless, material| match is_useless {
            true => Err(Error::NoUse { method: self.method(), material }),
            false => Ok(()),
        };
        check(has_words && !matches!(self, Self::InceptionWord2vec(_)), "word vectors")?;
        check(has_expansion && !matches!(self, Self::GistFisher(_)), "--expand")
    }

    /// Each setting's name and value, as [`Settings::set`] takes them.
    pub fn list(&self) -> Vec<(String, String)> {
        let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut json = self.json();
        leaves(&mut json["settings"], "")
            .into_iter()
            .filter(|(name, _)| !is_seed(name))
            .map(|(name, value)| (name, shown(value)))
            .collect()
    }

    /// Changes one setting, such as `mixture.components`, to a number, a word, or numbers with commas between them.
    pub fn set(self, name: &str, text: &str) -> Result<Self, Error> {
        let (name, text) = (name.trim().to_lowercase().replace('-', "_"), text.trim().to_lowercase());
        let (known, values): (Vec<_>, Vec<_>) = self.list().into_iter().unzip();
        let Some(place) = known.iter().position(|known| *known == name) else {
            return Err(Error::UnknownSetting { name, method: self.method(), known });
        };
        let word = Value::from(text.as_str());
        let value = match text.strip_suffix(".0").unwrap_or(&text) {
            // Where a word is wanted, only a wrong word is answered with the choices.
            _ if serde_json::from_str::<Value>(&values[place]).is_err() => word,
            "none" => Value::Null,
            text => serde_json::from_str(text).or_else(|_| serde_json::from_str(&format!("[{text}]"))).unwrap_or(word),
        };
        let changed = self.changed(|leaf| leaf == name, &value).map_err(|cause| cause.to_string());
        // A number too large for its setting becomes infinite, which could not be stored.
        let stored = |changed: Self| serde_json::from_value(changed.json()).map_err(|_| "it is too large".to_owned());
        changed.and_then(stored).map_err(|cause| Error::BadSetting { name, text, cause })
    }

    /// The same settings, with this seed for every random choice.
    pub fn seeded(self, seed: u64) -> Self {
        self.changed(is_seed, &seed.into()).unwrap_or(self)
    }

    fn changed(self, is_meant: impl Fn(&str) -> bool, value: &Value) -> serde_json::Result<Self> {
        let mut json = self.json();
        for (_, leaf) in leaves(&mut json["settings"], "").into_iter().filter(|(name, _)| is_meant(name)) {
            leaf.clone_from(value);
        }
        serde_json::from_value(json)
    }

    /// By way of text, so that an `f32` of 0.05 stays 0.05.
    fn json(&self) -> Value {
        serde_json::to_string(self).and_then(|text| serde_json::from_str(&text)).expect("settings are plain data")
    }
}

fn is_seed(name: &str) -> bool {
    name.rsplit('.').next() == Some("seed")
}

fn leaves<'a>(value: &'a mut Value, name: &str) -> Vec<(String, &'a mut Value)> {
    match value {
        Value::Object(fields) => {
            let dot = if name.is_empty() { "" } else { "." };
            fields.iter_mut().flat_map(|(field, value)| leaves(value, &format!("{name}{dot}{field}"))).collect()
        }
        leaf => vec![(name.into(), leaf)],
    }
}

#[cfg(test)]
mod tests {
    use tagwright_learn::{Promotion, Rule};

    use super::*;

    #[test]
    fn every_listed_setting_can_be_set_to_what_is_listed() {
        for settings in Settings::all() {
            assert_eq!(settings.json()["method"], settings.method());
            for (name, value) in settings.list() {
                assert_eq!(settings.set(&name, &value).unwrap(), settings, "{name}");
            }
        }
    }

    #[test]
    fn words_lists_and_seeds_are_set() {
        let settings = Settings::Cooccurrence(Default::default()).set("Rule", " Vote+").unwrap();
        let promotion = Some(Promotion { stability: 1.0, descriptiveness: 2.5, rank: 3.0 });
        let expected = CooccurrenceSettings { rule: Rule::VotePlus, promotion, seed: 7, ..Default::default() };
        assert_eq!(settings.set("promotion", "1, 2.5, 3").unwrap().seeded(7), Settings::Cooccurrence(expected));
    }

    #[test]
    fn values_are_taken_as_python_writes_them() {
        let [_, gist, _, cooccurrence] = Settings::all();
        assert_eq!(gist.set("pca.dimensions", "20.0").unwrap(), gist.set("pca.dimensions", "20").unwrap());
        assert_eq!(gist.set("quadrants", "None").unwrap(), gist);
        assert_eq!(cooccurrence.set("promotion", "None").unwrap(), cooccurrence);
    }

    #[test]
    fn a_wrong_setting_is_named() {
        let cases = [
            ("components", "3", "mixture.components"),
            ("pca.dimensions", "-1", "pca.dimensions cannot be \"-1\""),
            ("svm.cost", "1e99", "too large"),
            ("pca.dimensions", "20.5", "pca.dimensions cannot be \"20.5\""),
            ("quadrants", "yes", "`none`"),
            ("quadrants", "True", "`shared`"),
        ];
        for (name, value, expected) in cases {
            let message = Settings::GistFisher(Default::default()).set(name, value).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
