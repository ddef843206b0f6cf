//! The keys of an experiment file: their names, the form of their values and their defaults.
//!
//! Nothing runs from [`Keys`]. A study reads them once, into the typed settings of its kind.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::geom::tolerance::DEFAULT_TOLERANCE;
use crate::io::{FileError, FileErrorKind, Remedy};
use crate::model::{Leaves, SplitRule};
use crate::patches::Algorithm;
use crate::random::DEFAULT_SEED;
use crate::solid::DEFAULT_MOST_CELLS;
use crate::suggest;
use crate::visibility::DEFAULT_BUDGET;

/// The version of experiment files and result folders.
pub(super) const FORMAT: u32 = 1;

/// Manifests store the keys in this order, and their fingerprints depend on it: add keys at the end.
static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    use Form::*;
    let one = |name, form| Key { name, form, takes_list: false, default: None };
    let many = |name, form| Key { takes_list: true, ..one(name, form) }.or([false; 0]);
    vec![
        one("format", Whole).or(FORMAT),
        one("name", Name).or(""),
        one("seed", Whole).or(DEFAULT_SEED),
        one("trials", Whole).or(10),
        many("models", Name),
        one("scale", Scale).or(1.0),
        one("weld", Number).or(0.0),
        many("algorithms", Name).or(Algorithm::default().to_string()),
        many("tolerances", Number).or(DEFAULT_TOLERANCE),
        many("cutoffs", Cutoff).or("default"),
        many("random_flood", Flag).or(false),
        many("refine", Flag).or(false),
        many("efforts", Number).or(1.0),
        many("queries", Name),
        many("splits", Name).or(SplitRule::default().to_string()),
        many("workloads", Name).or("near"),
        one("partner", Name),
        one("poses", Whole).or(200),
        one("repeats", Whole).or(3),
        one("within", Number).or(0.01),
        one("surface", Flag).or(false),
        one("coherence", Flag).or(true),
        one("solid", Flag).or(false),
        many("splitters", Name),
        one("max_cells", Whole).or(DEFAULT_MOST_CELLS),
        many("tree_queries", Name),
        many("scene_queries", Name),
        many("broad_phases", Name),
        many("boxes", Whole).or(1000),
        many("layouts", Name).or(["uniform", "clustered"]),
        one("control", Name),
        many("pieces", Name),
        one("commands", Commands),
        one("timeout", Number).or(3600.0),
        many("leaves", Name).or(Leaves::default().to_string()),
        many("errors", Length),
        many("hulls", Name),
        one("max_vertices", Whole),
        many("maps", Name),
        many("height_errors", Number),
        many("purities", Number),
        many("partition_queries", Name),
        many("images", Name),
        one("portal_budget", Whole).or(DEFAULT_BUDGET),
        one("margin", Number).or(0.05),
        one("bound", Name),
    ]
});

/// A manifest always stores the keys up to `layouts`. It stores a later key only if that is set, so
/// that adding a key changes no earlier fingerprint.
const ALWAYS_STORED: usize = 30;

struct Key {
    name: &'static str,
    form: Form,
    takes_list: bool,
    default: Option<KeyValue>,
}

/// The form of a key's value, or of each value in its list.
#[derive(Clone, Copy)]
enum Form {
    Flag,
    Whole,
    Number,
    Name,
    Cutoff,
    Length,
    Scale,
    Commands,
}

/// The value of a key of an experiment. Booleans, numbers, strings and lists of them convert to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum KeyValue {
    /// True or false.
    Flag(bool),
    /// A whole number from 0 up.
    Whole(u64),
    /// Any other number.
    Number(f64),
    /// A name or a path.
    Text(String),
    /// Several values, each of which the experiment tries.
    List(Vec<KeyValue>),
    /// Values by name, for `scale` and `commands`.
    Table(BTreeMap<String, KeyValue>),
}

macro_rules! into_value {
    ($($($type:ty),+ => |$x:ident| $value:expr;)*) => {$($(
        impl From<$type> for KeyValue {
            fn from($x: $type) -> Self {
                $value
            }
        }
    )+)*};
}

into_value! {
    bool => |x| Self::Flag(x);
    f64 => |x| Self::Number(x);
    &str, String => |x| Self::Text(x.to_string());
    i32, u32, u64, usize => |x| u64::try_from(x as i128).map_or(Self::Number(x as f64), Self::Whole);
}

impl<T: Into<KeyValue>> From<Vec<T>> for KeyValue {
    fn from(values: Vec<T>) -> Self {
        Self::List(values.into_iter().map(T::into).collect())
    }
}

impl<T: Into<KeyValue>, const N: usize> From<[T; N]> for KeyValue {
    fn from(values: [T; N]) -> Self {
        Vec::from(values).into()
    }
}

/// A type that a [`KeyValue`] of the right form is read as.
pub(super) trait FromValue: Sized {
    fn from_value(value: &KeyValue) -> Option<Self>;
}

macro_rules! from_value {
    ($($type:ty: $variant:ident($x:ident) => $value:expr;)*) => {$(
        impl FromValue for $type {
            fn from_value(value: &KeyValue) -> Option<Self> {
                if let KeyValue::$variant($x) = value { Some($value) } else { None }
            }
        }
    )*};
}

from_value! {
    bool: Flag(x) => *x;
    u64: Whole(x) => *x;
    usize: Whole(x) => usize::try_from(*x).unwrap_or(usize::MAX);
    f64: Number(x) => *x;
    String: Text(x) => x.clone();
    Vec<String>: List(x) => x.iter().map(String::from_value).collect::<Option<_>>()?;
}

impl Key {
    fn or(self, default: impl Into<KeyValue>) -> Self {
        Self { default: Some(default.into()), ..self }
    }

    fn named(name: &str) -> Option<&'static Self> {
        KEYS.iter().find(|key| key.name == name)
    }
}

impl Form {
    /// Returns `value` as it is stored, or `None` if it has another form.
    fn accept(self, value: KeyValue) -> Option<KeyValue> {
        use KeyValue::*;
        let is_accepted = match (self, &value) {
            (Self::Number | Self::Cutoff | Self::Length | Self::Scale, Whole(x)) => {
                return Some(Number(*x as f64));
            }
            (Self::Scale, Table(factors)) => {
                let factor = |(model, factor)| Some((model, Self::Number.accept(factor)?));
                return factors.clone().into_iter().map(factor).collect::<Option<_>>().map(Table);
            }
            (Self::Commands, Table(commands)) => {
                commands.values().all(|words| Vec::from_value(words).is_some())
            }
            (Self::Flag, Flag(_)) | (Self::Whole, Whole(_)) => true,
            (Self::Number | Self::Cutoff | Self::Length | Self::Scale, Number(_)) => true,
            (Self::Name | Self::Cutoff | Self::Length, Text(_)) => true,
            _ => false,
        };
        is_accepted.then_some(value)
    }

    fn description(self) -> &'static str {
        match self {
            Self::Flag => "true or false",
            Self::Whole => "a whole number from 0 up",
            Self::Number => "a number",
            Self::Name => "a name in quotes",
            Self::Cutoff => "a number or a name in quotes",
            Self::Length => r#"a length, or a share in quotes such as "2%""#,
            Self::Scale => r#"a number, or one for each model, as in { "part.stl" = 0.001 }"#,
            Self::Commands => r#"lists of words, as in { mine = ["./cut", "{mesh}", "{output}"] }"#,
        }
    }
}

/// The keys that were set, with their values as written. Each value has the form that its key takes.
#[derive(Clone, Debug, Default)]
pub(super) struct Keys(BTreeMap<&'static str, KeyValue>);

impl Keys {
    pub fn set(&mut self, name: &str, value: KeyValue) -> Result<(), BadKey> {
        let key = Key::named(name).ok_or_else(|| BadKey::misfit(name))?;
        let accept = |value| key.form.accept(value).ok_or_else(|| BadKey::misfit(name));
        let value = match value {
            KeyValue::List(values) if key.takes_list => {
                KeyValue::List(values.into_iter().map(accept).collect::<Result<_, _>>()?)
            }
            value => accept(value)?,
        };
        self.0.insert(key.name, value);
        Ok(())
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// The values of `key`, or its defaults. A single value is a list of one.
    pub fn values(&self, key: &str) -> &[KeyValue] {
        match self.0.get(key).or(Key::named(key).expect("the key is in KEYS").default.as_ref()) {
            Some(KeyValue::List(values)) => values,
            Some(KeyValue::Table(entries)) if entries.is_empty() => &[],
            value => value.map_or(&[], std::slice::from_ref),
        }
    }

    /// Whether `key` has at least one value.
    pub fn has(&self, key: &str) -> bool {
        !self.values(key).is_empty()
    }

    pub fn list<T: FromValue>(&self, key: &str) -> Vec<T> {
        let read = |value| T::from_value(value).expect("the key is read in its own form");
        self.values(key).iter().map(read).collect()
    }

    pub fn optional<T: FromValue>(&self, key: &str) -> Option<T> {
        self.list(key).pop()
    }

    pub fn get<T: FromValue>(&self, key: &str) -> T {
        self.optional(key).expect("the key has a default")
    }

    /// The entries of a key whose value is a table, in the order of their names.
    pub fn table<T: FromValue>(&self, key: &str) -> Vec<(&String, T)> {
        let [KeyValue::Table(entries)] = self.values(key) else { return Vec::new() };
        entries.iter().filter_map(|(name, value)| Some((name, T::from_value(value)?))).collect()
    }

    /// The names that `key` lists, without repeats.
    pub fn names(&self, key: &str) -> Vec<String> {
        distinct(self.list(key))
    }

    /// What the names that `key` lists stand for, without repeats.
    pub fn parsed<T: FromStr<Err: ToString> + PartialEq>(
        &self,
        key: &'static str,
    ) -> Result<Vec<T>, BadKey> {
        let parse = |name: &String| name.parse().map_err(|error| BadKey::new(key, error));
        self.names(key).iter().map(parse).collect::<Result<_, _>>().map(distinct)
    }

    /// The queries of `known` that `key` names, without repeats.
    pub fn queries<T: Copy>(
        &self,
        key: &'static str,
        known: &[(T, &'static str)],
    ) -> Result<Vec<(T, &'static str)>, BadKey> {
        let places: Vec<_> = known.iter().map(|entry| entry.1).enumerate().collect();
        let choose = |name: &String| suggest::choose("query", name, &places);
        let chosen: Result<_, _> = self.names(key).iter().map(choose).collect();
        let chosen = distinct(chosen.map_err(|cause| BadKey::new(key, cause))?);
        Ok(chosen.into_iter().map(|at| known[at]).collect())
    }

    /// The keys and values that a manifest stores, in its order.
    pub fn stored(&self) -> impl Iterator<Item = (&'static str, Option<&KeyValue>)> {
        KEYS.iter().enumerate().filter_map(|(at, key)| match self.0.get(key.name) {
            value if at < ALWAYS_STORED => Some((key.name, value.or(key.default.as_ref()))),
            value => (value.is_some() && self.has(key.name)).then_some((key.name, value)),
        })
    }
}

/// Keeps the first of each set of equal `values`.
pub(super) fn distinct<T: PartialEq>(values: Vec<T>) -> Vec<T> {
    values.into_iter().fold(Vec::new(), |mut kept, value| {
        kept.extend(Some(value).filter(|value| !kept.contains(value)));
        kept
    })
}

/// A key of an experiment that is unknown, or whose value cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{cause}", key.map(|key| format!("{key}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct BadKey {
    /// The key's name, or `None` if there is no such key.
    pub key: Option<&'static str>,
    /// What is wrong.
    pub cause: String,
    /// The system's reason, if the key names a file that could not be read.
    pub io: Option<std::io::ErrorKind>,
    #[doc(hidden)]
    pub remedy: Option<Remedy>,
}

impl BadKey {
    pub(super) fn new(key: &'static str, cause: impl ToString) -> Self {
        Self { key: Some(key), cause: cause.to_string(), io: None, remedy: None }
    }

    /// The key names a file that cannot be used.
    pub(super) fn of_file(key: &'static str, error: &FileError) -> Self {
        let io = if let FileErrorKind::Io(kind) = error.kind() { Some(*kind) } else { None };
        Self { remedy: error.remedy(), io, ..Self::new(key, error) }
    }

    /// No key has this `name`, or its value has the wrong form.
    pub(super) fn misfit(name: &str) -> Self {
        let Some(key) = Key::named(name) else {
            let cause = suggest::unknown("key", name, KEYS.iter().map(|key| key.name));
            return Self { key: None, cause, io: None, remedy: None };
        };
        let or_list = if key.takes_list { ", or a list of such values" } else { "" };
        Self::new(key.name, format!("it takes {}{or_list}", key.form.description()))
    }

    pub(super) fn other_format() -> Self {
        Self::new("format", format!("this release reads format {FORMAT} only"))
    }
}
