//! Writes keys and values as TOML, so that each number is read back to the bit.

use std::fmt::Write;

use sim_core::glam::{BVec3, DVec3, Quat, Vec2, Vec3};
use sim_core::physics::{PlacedShape, Shape};
use toml_writer::{TomlStringBuilder, TomlWrite};

/// The most that a definition may have.
pub const FURTHEST_METRES: f64 = 1.01e7;
/// The same of speeds, and of lengths in single precision.
pub const MOST: f32 = 1e6;
/// Within this, a scene's positions are rounded to `f32`.
const NEAR_METRES: f64 = 256.0;
const INFALLIBLE: &str = "a string takes any text";

pub trait Toml {
    fn write(&self, out: &mut String);

    /// Its key is then left out.
    fn is_absent(&self) -> bool {
        false
    }
}

/// The entries of a table. As a value it is inline, and absent if it has none.
#[derive(Default)]
pub struct Keys(Vec<String>);

/// A list with a line for each element. It is absent if it has none.
pub struct Lines<T>(pub Vec<T>);

/// A place in the world. One beyond the limits is brought to them.
#[derive(Clone, Copy, PartialEq)]
pub struct Place(DVec3);

/// A number whose zero keeps its sign.
pub struct Signed<T>(pub T);

impl Keys {
    pub fn put(&mut self, key: &str, value: impl Toml) -> &mut Self {
        if !value.is_absent() {
            let mut entry = format!("{key} = ");
            value.write(&mut entry);
            self.0.push(entry);
        }
        self
    }

    pub fn with(mut self, key: &str, value: impl Toml) -> Self {
        self.put(key, value);
        self
    }

    pub fn unless<T: Toml + PartialEq>(&mut self, key: &str, value: T, default: T) -> &mut Self {
        self.put(key, Some(value).filter(|it| *it != default))
    }

    /// With a line for each entry, under a `header` such as `[[body]]`.
    pub fn write_section(&self, header: &str, out: &mut String) {
        if !self.is_absent() {
            let header = Some(header).filter(|it| !it.is_empty());
            out.push('\n');
            header.into_iter().chain(self.0.iter().map(String::as_str)).for_each(|line| out.extend([line, "\n"]));
        }
    }
}

/// Puts the fields in which a value differs from a default, each under its own name.
macro_rules! differing {
    ($keys:expr, $value:expr, $default:expr; $($field:ident),* $(,)?) => {{
        let (value, default) = (&$value, &$default);
        $($keys.unless(stringify!($field), value.$field, default.$field);)*
    }};
}
pub(super) use differing;

/// Ticks may have taken it beyond what a scene can say.
pub fn bounded(vector: Vec3) -> Vec3 {
    vector.clamp(Vec3::splat(-MOST), Vec3::splat(MOST))
}

impl Place {
    pub const ORIGIN: Self = Self(DVec3::ZERO);

    /// Rounded as loading it would.
    pub fn rounded(place: DVec3) -> Self {
        let place = place.clamp(DVec3::splat(-FURTHEST_METRES), DVec3::splat(FURTHEST_METRES));
        let place = if place.abs().max_element() < NEAR_METRES { place.as_vec3().into() } else { place };
        Self(PlacedShape::new(Shape::Empty).at_precise(place).precise_position())
    }

    pub fn get(self) -> DVec3 {
        self.0
    }
}

impl Toml for Place {
    fn write(&self, out: &mut String) {
        if self.0.abs().max_element() < NEAR_METRES { self.0.as_vec3().write(out) } else { self.0.write(out) }
    }
}

impl Toml for Keys {
    fn write(&self, out: &mut String) {
        out.extend(["{ ", &self.0.join(", "), " }"]);
    }

    fn is_absent(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T: Toml> Toml for Lines<T> {
    fn write(&self, out: &mut String) {
        out.push_str("[\n");
        for element in &self.0 {
            out.push_str("    ");
            element.write(out);
            out.push_str(",\n");
        }
        out.push(']');
    }

    fn is_absent(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T: Toml> Toml for [T] {
    fn write(&self, out: &mut String) {
        out.push('[');
        for (place, element) in self.iter().enumerate() {
            out.push_str(if place == 0 { "" } else { ", " });
            element.write(out);
        }
        out.push(']');
    }
}

impl<T: Toml, const N: usize> Toml for [T; N] {
    fn write(&self, out: &mut String) {
        self[..].write(out);
    }
}

impl<T: Toml> Toml for Option<T> {
    fn write(&self, out: &mut String) {
        self.iter().for_each(|value| value.write(out));
    }

    fn is_absent(&self) -> bool {
        self.as_ref().is_none_or(T::is_absent)
    }
}

impl<T: Toml + ?Sized> Toml for &T {
    fn write(&self, out: &mut String) {
        (**self).write(out);
    }

    fn is_absent(&self) -> bool {
        (**self).is_absent()
    }
}

impl Toml for str {
    /// On one line, so that no change of line ends can alter it.
    fn write(&self, out: &mut String) {
        out.value(TomlStringBuilder::new(self).as_basic()).expect(INFALLIBLE);
    }
}

impl Toml for Signed<f64> {
    fn write(&self, out: &mut String) {
        if self.0.is_nan() { out.write_str("nan") } else { write!(out, "{:?}", self.0) }.expect(INFALLIBLE);
    }
}

impl Toml for Signed<f32> {
    /// Some keys are read in double precision and then rounded, which may give a neighbour of the shortest digits.
    fn write(&self, out: &mut String) {
        let start = out.len();
        write!(out, "{:?}", self.0).expect(INFALLIBLE);
        if !out[start..].parse().is_ok_and(|wide: f64| wide as f32 == self.0) {
            out.truncate(start);
            Signed(f64::from(self.0)).write(out);
        }
    }
}

macro_rules! written_as {
    ($($type:ty: |$value:ident| $other:expr,)*) => {$(
        impl Toml for $type {
            fn write(&self, out: &mut String) {
                let $value = *self;
                $other.write(out);
            }
        }
    )*};
}
// Arithmetic does not keep the sign of a zero, so none is written.
written_as! {
    f32: |it| Signed(it + 0.0),
    f64: |it| Signed(it + 0.0),
    Vec2: |it| it.to_array(),
    Vec3: |it| it.to_array(),
    DVec3: |it| it.to_array(),
    Quat: |it| it.to_array(),
    BVec3: |it| String::from_iter("xyz".chars().enumerate().filter(|axis| it.test(axis.0)).map(|axis| axis.1))[..],
}

macro_rules! displayed {
    ($($type:ty),*) => {$(
        impl Toml for $type {
            fn write(&self, out: &mut String) {
                write!(out, "{self}").expect(INFALLIBLE);
            }
        }
    )*};
}
displayed!(bool, u8, u32, i32, i64);
