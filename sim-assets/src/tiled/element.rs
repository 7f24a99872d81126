//! Typed reads of one object's fields. A number or a truth value may be given as text, as all are in XML.

use serde_json::Value;
use sim_core::glam::Vec2;

#[derive(Clone, Copy)]
pub(super) struct Element<'a>(pub &'a Value);

impl<'a> Element<'a> {
    pub fn get(self, key: &str) -> Option<Self> {
        self.0.get(key).filter(|value| !value.is_null()).map(Self)
    }

    /// Empty text counts as none.
    pub fn text(self, key: &str) -> Option<&'a str> {
        self.0.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    /// Of a tile or an object. Only Tiled 1.9 calls it `class` there.
    pub fn class(self) -> Option<&'a str> {
        self.text("type").or(self.text("class"))
    }

    pub fn list(self, key: &str) -> Result<impl ExactSizeIterator<Item = Self> + use<'a>, String> {
        let list = self.read(key, "a list", Value::as_array)?;
        Ok(list.map_or(&[][..], Vec::as_slice).iter().map(Self))
    }

    pub fn number(self, key: &str) -> Result<Option<f32>, String> {
        self.read(key, "a finite number", |value| number(value).map(|it| it as f32).filter(|it| it.is_finite()))
    }

    pub fn whole<T: TryFrom<i64>>(self, key: &str) -> Result<Option<T>, String> {
        self.read(key, "a whole number within its limits", whole)
    }

    /// A whole number above zero, which must be there.
    pub fn size(self, key: &str) -> Result<u32, String> {
        let size = self.read(key, "a whole number above zero", |value| whole(value).filter(|&size| size > 0))?;
        size.ok_or_else(|| format!("`{key}` is missing"))
    }

    pub fn pair(self, [x, y]: [&str; 2], default: f32) -> Result<Vec2, String> {
        Ok(Vec2::new(self.number(x)?.unwrap_or(default), self.number(y)?.unwrap_or(default)))
    }

    pub fn flag(self, key: &str) -> Result<Option<bool>, String> {
        self.read(key, "true or false", |value| {
            value.as_bool().or_else(|| value.as_str()?.parse().ok()).or_else(|| number(value).map(|it| it != 0.0))
        })
    }

    /// From `#rgb`, `#rrggbb` or `#aarrggbb`, as red, green, blue and alpha.
    pub fn colour(self, key: &str) -> Result<Option<[u8; 4]>, String> {
        if self.text(key).is_none() {
            return Ok(None);
        }
        self.read(key, "a colour such as #ff8800", |value| {
            let digits = match value.as_str()?.trim().trim_start_matches('#') {
                short if short.len() == 3 => String::from_iter(short.chars().flat_map(|digit| [digit; 2])),
                long => [6, 8].contains(&long.len()).then(|| long.to_owned())?,
            };
            let [alpha, red, green, blue] = u32::from_str_radix(&digits, 16).ok()?.to_be_bytes();
            Some([red, green, blue, if digits.len() == 8 { alpha } else { u8::MAX }])
        })
    }

    fn read<T>(self, key: &str, kind: &str, convert: impl Fn(&'a Value) -> Option<T>) -> Result<Option<T>, String> {
        let fault = |value: &Value| format!("`{key}` must be {kind}, not {:.40}", value.to_string());
        self.get(key).filter(|it| it.0 != "").map(|Self(value)| convert(value).ok_or_else(|| fault(value))).transpose()
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

pub(super) fn whole<T: TryFrom<i64>>(value: &Value) -> Option<T> {
    T::try_from(number(value).filter(|it| it.fract() == 0.0)? as i64).ok()
}

/// A tile's number with its flips. A script that holds it as a signed integer writes a flipped one as negative.
pub(super) fn gid(number: i64) -> Option<u32> {
    u32::try_from(number).ok().or(i32::try_from(number).ok().map(i32::cast_unsigned))
}
