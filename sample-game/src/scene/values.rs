//! The numbers in a scene. They are rounded as they are made, so a scene and its text are the same game, and a save that
//! is loaded and saved again is the same text. They are checked as they are read, so a fault has its line.

use serde::{Deserialize, Serialize};
use sim_core::glam::{Quat, Vec3};

pub type Point = Vector<-500_000, 500_000>;
pub type Velocity = Vector<-1000, 1000>;
pub type Colour = Vector<0, 100>;
pub type Angle = Number<-7, 7>;

/// In thousandths, from `LEAST` to `MOST`.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Number<const LEAST: i32, const MOST: i32>(i32);

impl<const LEAST: i32, const MOST: i32> Number<LEAST, MOST> {
    pub fn new(value: f32) -> Self {
        Self((f64::from(value).clamp(LEAST.into(), MOST.into()) * 1000.0).round() as i32)
    }

    pub fn get(self) -> f32 {
        f64::from(self) as f32
    }
}

impl<const LEAST: i32, const MOST: i32> From<Number<LEAST, MOST>> for f64 {
    fn from(number: Number<LEAST, MOST>) -> Self {
        Self::from(number.0) / 1000.0
    }
}

impl<const LEAST: i32, const MOST: i32> TryFrom<f64> for Number<LEAST, MOST> {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        let is_in_range = (LEAST.into()..=MOST.into()).contains(&value);
        let number = is_in_range.then(|| Self((value * 1000.0).round() as i32));
        number.ok_or_else(|| format!("{value:?} is not a number from {LEAST} to {MOST}"))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Number<LEAST, MOST>>")]
pub struct Vector<const LEAST: i32, const MOST: i32>([Number<LEAST, MOST>; 3]);

impl<const LEAST: i32, const MOST: i32> Vector<LEAST, MOST> {
    pub fn get(self) -> Vec3 {
        self.0.map(Number::get).into()
    }
}

impl<const LEAST: i32, const MOST: i32> From<Vec3> for Vector<LEAST, MOST> {
    fn from(vector: Vec3) -> Self {
        Self(vector.to_array().map(Number::new))
    }
}

impl<const LEAST: i32, const MOST: i32> TryFrom<Vec<Number<LEAST, MOST>>> for Vector<LEAST, MOST> {
    type Error = String;

    fn try_from(numbers: Vec<Number<LEAST, MOST>>) -> Result<Self, String> {
        exactly(numbers).map(Self)
    }
}

fn exactly<T, const N: usize>(numbers: Vec<T>) -> Result<[T; N], String> {
    numbers.try_into().map_err(|found: Vec<T>| format!("there must be {N} numbers, not {}", found.len()))
}

/// A length that is above zero.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Size(Number<0, 10>);

impl Size {
    pub fn new(metres: f32) -> Self {
        Self(Number::new(metres))
    }

    pub fn get(self) -> f32 {
        self.0.get()
    }
}

impl TryFrom<f64> for Size {
    type Error = String;

    fn try_from(metres: f64) -> Result<Self, String> {
        let size = Number::try_from(metres).ok().filter(|_| metres >= 0.05);
        size.map(Self).ok_or_else(|| format!("{metres:?} is not a size from 0.05 to 10"))
    }
}

/// A quaternion whose largest component is 10 or -10. One of unit length would change each time that it was rounded and
/// normalised.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Number<-10, 10>>")]
pub struct Rotation([Number<-10, 10>; 4]);

impl Rotation {
    /// Not yet normalised.
    pub fn get(self) -> Quat {
        Quat::from_array(self.0.map(Number::get))
    }
}

impl Default for Rotation {
    fn default() -> Self {
        Quat::IDENTITY.into()
    }
}

impl From<Quat> for Rotation {
    fn from(rotation: Quat) -> Self {
        let largest = rotation.to_array().map(f32::abs).into_iter().max_by(f32::total_cmp).unwrap_or(1.0);
        Self(rotation.to_array().map(|part| Number::new(10.0 * part / largest)))
    }
}

impl TryFrom<Vec<Number<-10, 10>>> for Rotation {
    type Error = String;

    fn try_from(numbers: Vec<Number<-10, 10>>) -> Result<Self, String> {
        let rotation = Some(exactly(numbers)?).filter(|parts| *parts != [Number(0); 4]);
        rotation.map(Self).ok_or_else(|| "a rotation cannot be all zeroes".to_owned())
    }
}

pub mod level {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::level::LevelName;

    pub fn serialize<S: Serializer>(level: &LevelName, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(level)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(text: D) -> Result<LevelName, D::Error> {
        match String::deserialize(text)? {
            name if name.is_empty() => Err(serde::de::Error::custom("the level's `name` is empty")),
            name => name.parse().map_err(serde::de::Error::custom),
        }
    }
}

pub mod hexadecimal {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(hash: &u64, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&format_args!("{hash:016x}"))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(text: D) -> Result<u64, D::Error> {
        let text = String::deserialize(text)?;
        u64::from_str_radix(&text, 16).map_err(|_| serde::de::Error::custom(format!("`{text}` is not a hash")))
    }
}
