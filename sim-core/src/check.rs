//! Checks on arguments. The limits keep every product in a tick far from overflow.

use glam::{Quat, Vec3};

use crate::lanes::{Lanes, Quats, Vec3s};
use crate::{Capacity, Error};

/// The largest speed, acceleration or coordinate in single precision. An `f32` resolves only 6 cm at this distance.
pub(crate) const MAX_MAGNITUDE: f32 = 1e6;

pub(crate) fn range(what: &'static str, value: f32, least: f32, most: f32) -> Result<f32, Error> {
    if (least..=most).contains(&value) { Ok(value) } else { Err(Error::OutOfRange { what, value, least, most }) }
}

pub(crate) fn magnitude(what: &'static str, value: f32) -> Result<f32, Error> {
    range(what, value, 0.0, MAX_MAGNITUDE)
}

pub(crate) fn vector_within(what: &'static str, vector: Vec3, bound: f32) -> Result<Vec3, Error> {
    vector.to_array().into_iter().try_for_each(|value| range(what, value, -bound, bound).map(drop))?;
    Ok(vector)
}

pub(crate) fn vector(what: &'static str, vector: Vec3) -> Result<Vec3, Error> {
    vector_within(what, vector, MAX_MAGNITUDE)
}

/// The direction of `vector`, of unit length.
pub(crate) fn direction(what: &'static str, vector: Vec3) -> Result<Vec3, Error> {
    let [x, y, z, _] = unit(what, [vector.x, vector.y, vector.z, 0.0])?;
    Ok(Vec3s::new(x, y, z).into())
}

/// `rotation`, of unit length.
pub(crate) fn rotation(rotation: Quat) -> Result<Quats<f32>, Error> {
    unit("the rotation quaternion", rotation.to_array()).map(Quats::from_row)
}

#[inline]
fn unit(what: &'static str, values: [f32; 4]) -> Result<[f32; 4], Error> {
    all_within(what, &values, f32::MAX)?;
    let [x, y, z, w] = values;
    let largest = Lanes::max(Lanes::max(x.abs(), y.abs()), Lanes::max(z.abs(), w.abs()));
    if largest == 0.0 {
        return Err(Error::ZeroLength { what });
    }
    // Scaled first, so that no square overflows or vanishes.
    Ok(Quats::from_row([x / largest, y / largest, z / largest, w / largest]).normalized().to_row())
}

/// Checks many values at the speed of a scan.
#[inline]
pub(crate) fn all_within(what: &'static str, values: &[f32], bound: f32) -> Result<(), Error> {
    if values.iter().fold(true, |all, value| all & (value.abs() <= bound)) {
        return Ok(());
    }
    values.iter().try_for_each(|&value| range(what, value, -bound, bound).map(drop))
}

pub(crate) fn index(what: &'static str, index: usize, count: usize) -> Result<(), Error> {
    (index < count).then_some(()).ok_or(Error::IndexOutOfRange { what, index, count })
}

impl Capacity {
    /// `count`, if it is within this capacity's [limit](Self::limit).
    pub fn check(self, count: u64) -> Result<u32, Error> {
        let fits = u32::try_from(count).ok().filter(|&count| count <= self.limit());
        fits.ok_or(Error::BeyondLimit { capacity: self, requested: count })
    }
}
