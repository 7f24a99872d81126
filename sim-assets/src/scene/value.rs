//! Typed access to parsed TOML, where every fault knows its place in the text.

use std::fmt::Display;

use sim_core::glam::{DVec3, Vec3};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::model::Models;
use super::register::Register;

/// What is wrong, and the offset of the text to blame.
pub(super) struct Fault {
    pub offset: usize,
    pub cause: String,
}

impl Fault {
    /// Adds the comment that follows the string at fault. Beside a missing file, it may say where to get that.
    pub fn with_comment(mut self, text: &str) -> Self {
        let mut line = text.get(self.offset..).and_then(|it| it.lines().next()).unwrap_or_default().chars();
        let after = line.next().and_then(|quote| line.as_str().split_once(quote));
        if let Some(comment) = after.and_then(|it| it.1.trim_start().strip_prefix('#')) {
            self.cause = format!("{}; {}", self.cause, comment.trim());
        }
        self
    }
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    /// The nearest key, for messages.
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
    /// Any shape may name one.
    pub models: &'a Models<'a>,
    pub register: &'a Register,
}

/// A table whose keys are all known.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    whole: Value<'a>,
    entries: &'a DeTable<'a>,
}

impl<'a> Value<'a> {
    pub fn root(value: &'a Spanned<DeValue<'a>>, models: &'a Models<'a>, register: &'a Register) -> Self {
        Self { key: "scene", value, models, register }
    }

    pub fn key(self) -> &'a str {
        self.key
    }

    pub fn fault(self, cause: impl Display) -> Fault {
        Fault { offset: self.value.span().start, cause: cause.to_string() }
    }

    /// Blames this value for a check that failed.
    pub fn check<T>(self, result: Result<T, impl Display>) -> Result<T, Fault> {
        result.map_err(|cause| self.fault(cause))
    }

    fn expected(self, wanted: &str) -> Fault {
        let found = match self.value.get_ref() {
            DeValue::String(text) => format!("the string {text:?}"),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(truth) => truth.to_string(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            other => format!("a {}", other.type_str()),
        };
        self.fault(format!("`{}` must be {wanted}, not {found}", self.key))
    }

    pub fn boolean(self) -> Result<bool, Fault> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn string(self) -> Result<&'a str, Fault> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("a string in quotes"))
    }

    pub fn number(self) -> Result<f32, Fault> {
        self.float(|whole| whole as f32)
    }

    pub fn precise_number(self) -> Result<f64, Fault> {
        self.float(|whole| whole as f64)
    }

    pub fn precise_vector(self) -> Result<DVec3, Fault> {
        self.array(Self::precise_number).map(DVec3::from_array)
    }

    fn float<T: std::str::FromStr>(self, of_whole: fn(i128) -> T) -> Result<T, Fault> {
        let number = match self.value.get_ref() {
            DeValue::Float(number) => number.as_str().parse().ok(),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix()).ok().map(of_whole),
            _ => None,
        };
        number.ok_or_else(|| self.expected("a number"))
    }

    /// A whole number from 0 to `most`, which may be written as a float.
    pub fn whole(self, most: u64) -> Result<u64, Fault> {
        let whole = match self.value.get_ref() {
            DeValue::Integer(number) => u64::from_str_radix(number.as_str(), number.radix()).ok(),
            DeValue::Float(number) => {
                number.as_str().parse::<f64>().ok().filter(|&it| it as u64 as f64 == it).map(|it| it as u64)
            }
            _ => None,
        };
        let wanted = || match most {
            u64::MAX => "a whole number that is not negative".to_owned(),
            _ => format!("a whole number from 0 to the limit of {most}"),
        };
        whole.filter(|&whole| whole <= most).ok_or_else(|| self.expected(&wanted()))
    }

    /// A whole number of either sign. One that TOML has no room for is in quotes.
    pub fn integer(self) -> Result<i128, Fault> {
        let whole = match self.value.get_ref() {
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix()).ok(),
            DeValue::String(digits) => digits.parse().ok(),
            _ => None,
        };
        whole.ok_or_else(|| self.expected("a whole number"))
    }

    pub fn list(self) -> Result<impl ExactSizeIterator<Item = Self>, Fault> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.expected("a list"))?;
        Ok(items.iter().map(move |value| Self { value, ..self }))
    }

    /// A list of exactly `N` numbers.
    pub fn array<T, const N: usize>(self, read: impl Fn(Self) -> Result<T, Fault>) -> Result<[T; N], Fault> {
        let wrong = || self.expected(&format!("a list of {N} numbers"));
        let items = self.list().map_err(|_| wrong())?.map(read).collect::<Result<Vec<_>, _>>()?;
        items.try_into().map_err(|_| wrong())
    }

    pub fn vector(self) -> Result<Vec3, Fault> {
        self.array(Self::number).map(Vec3::from_array)
    }

    /// This gives a closure in [`fields!`] its argument's type.
    pub fn read_with<T>(self, read: impl FnOnce(Self) -> Result<T, Fault>) -> Result<T, Fault> {
        read(self)
    }

    pub fn bits(self) -> Result<u32, Fault> {
        self.whole(u32::MAX.into()).map(|bits| bits as u32)
    }

    /// Each element of a list.
    pub fn all<T>(self, read: impl Fn(Self) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        self.list()?.map(read).collect()
    }

    /// A table with no keys but those of `fields`, read over some defaults.
    pub fn record<T>(
        self,
        mut target: T,
        fields: &[Field<T>],
        validate: impl Fn(&T) -> Result<(), sim_core::Error>,
    ) -> Result<T, Fault> {
        self.table(&keys(fields, &[]))?.fill(&mut target, fields, validate)?;
        Ok(target)
    }

    /// One of some names.
    pub fn choice<T: Copy>(self, options: &[(&str, T)]) -> Result<T, Fault> {
        let name = self.string()?;
        let found = options.iter().find(|option| option.0 == name).map(|option| option.1);
        let names = || options.iter().map(|option| format!("`{}`", option.0)).collect::<Vec<_>>().join(", ");
        found.ok_or_else(|| self.fault(format!("unknown {} `{name}`; use one of {}", self.key, names())))
    }

    /// An entry of a table whose keys have not been checked yet.
    pub fn peek(self, key: &'a str) -> Option<Self> {
        self.value.get_ref().get(key).map(|value| Self { key, value, ..self })
    }

    /// A table with no keys but `known`.
    pub fn table(self, known: &[&str]) -> Result<Table<'a>, Fault> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        let strangers = entries.keys().filter(|key| !known.contains(&key.get_ref().as_ref()));
        let Some(key) = strangers.min_by_key(|key| key.span().start) else { return Ok(Table { whole: self, entries }) };
        Err(Fault { offset: key.span().start, cause: unknown("key", key.get_ref(), known.iter().copied()) })
    }
}

impl<'a> Table<'a> {
    pub fn get(self, key: &'a str) -> Option<Value<'a>> {
        self.entries.get(key).map(|value| Value { key, value, ..self.whole })
    }

    pub fn require(self, key: &'a str) -> Result<Value<'a>, Fault> {
        self.get(key).ok_or_else(|| self.whole.fault(format!("this `{}` needs `{key}`", self.whole.key)))
    }

    /// The tables of an array such as `[[body]]`, if it is there.
    pub fn each(self, key: &'a str) -> Result<Vec<Value<'a>>, Fault> {
        let Some(list) = self.get(key) else { return Ok(Vec::new()) };
        let items = list.list().map_err(|_| list.expected(&format!("a list of tables, written `[[{key}]]`")))?;
        Ok(items.collect())
    }

    /// Reads each key that is present into `target`, and checks the target after each, so that a fault gets its line.
    pub fn fill<T>(
        self,
        target: &mut T,
        fields: &[Field<T>],
        validate: impl Fn(&T) -> Result<(), sim_core::Error>,
    ) -> Result<(), Fault> {
        for Field { key, read, .. } in fields {
            if let Some(value) = self.get(key) {
                read(target, value)?;
                value.check(validate(target))?;
            }
        }
        Ok(())
    }

    /// The keys that are present, with their values in a `filled` target.
    pub fn patch<T>(self, filled: T, fields: &[Field<T>]) -> Patch<T> {
        Patch {
            values: filled,
            copies: fields.iter().filter(|it| self.get(it.key).is_some()).map(|it| it.copy).collect(),
        }
    }
}

/// A key, and where its value goes in a `T`.
pub(super) struct Field<T> {
    pub key: &'static str,
    pub read: fn(&mut T, Value<'_>) -> Result<(), Fault>,
    /// To the first from the second.
    pub copy: fn(&mut T, &T),
}

/// Lists [`Field`]s: each is a member, its key if that differs, and a function that reads its value. After `placed;`, the
/// list starts with a `position` in double precision, of the target or of one of its members.
macro_rules! fields {
    (placed $($owner:ident)?; $($rest:tt)*) => {
        $crate::scene::value::fields![@list [$crate::scene::value::Field {
            key: "position",
            read: |target, value| value.precise_vector().map(|it| (*target)$(.$owner)? = target$(.$owner)?.at_precise(it)),
            copy: |to, from| (to$(.$owner)?.position, to$(.$owner)?.remainder) = (from$(.$owner)?.position, from$(.$owner)?.remainder),
        },] $($rest)*]
    };
    (@list [$($first:tt)*] $($($member:ident).+ $(as $key:literal)?: $read:expr),* $(,)?) => {
        &[$($first)* $($crate::scene::value::Field {
            key: [$($key,)? stringify!($($member).+)][0],
            read: |target, value| value.read_with($read).map(|it| target.$($member).+ = it),
            copy: |to, from| to.$($member).+ = from.$($member).+,
        }),*]
    };
    ($($all:tt)*) => { $crate::scene::value::fields![@list [] $($all)*] };
}
pub(super) use fields;

/// New values for some members of a `T`.
#[derive(Clone)]
pub(super) struct Patch<T> {
    values: T,
    copies: Vec<fn(&mut T, &T)>,
}

impl<T> Patch<T> {
    pub fn applied_to(&self, mut target: T) -> T {
        self.copies.iter().for_each(|copy| copy(&mut target, &self.values));
        target
    }
}

/// The keys of `fields`, and some more.
pub(super) fn keys<T>(fields: &[Field<T>], more: &[&'static str]) -> Vec<&'static str> {
    fields.iter().map(|field| field.key).chain(more.iter().copied()).collect()
}

/// Says that `name` is no known `what`, and which is nearest.
pub(super) fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let lower = name.to_lowercase();
    let likeness =
        |other: &&str| strsim::normalized_damerau_levenshtein(&lower, other) + strsim::jaro_winkler(&lower, other);
    match known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("unknown {what} `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown {what} `{name}`"),
    }
}
