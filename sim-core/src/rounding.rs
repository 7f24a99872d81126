//! Ways back from a stored value to an argument that leads to the same bits.

use glam::{Quat, Vec3};

use crate::check;
use crate::lanes::Quats;

/// The floats around `value`, nearest first.
fn neighbours(value: f32) -> impl Iterator<Item = f32> {
    let rings = core::iter::successors(Some([value; 2]), |[up, down]| Some([up.next_up(), down.next_down()]));
    rings.take(4).flatten().skip(1)
}

/// An argument close to `estimate` that `fits`, and a round one if that does.
pub(crate) fn preimage(estimate: f32, fits: impl Fn(f32) -> bool) -> f32 {
    let round = libm::roundf(estimate * 1e4) / 1e4;
    core::iter::once(round).chain(neighbours(estimate)).find(|&it| fits(it)).unwrap_or(estimate)
}

/// A vector that is normalised to just this `direction`. That is not always the direction itself.
pub(crate) fn before_normalising(direction: Vec3) -> Vec3 {
    let Vec3 { x, y, z } = direction / direction.abs().max_element();
    let around = |value: f32| neighbours(value).take(if value == 0.0 || value.abs() == 1.0 { 1 } else { usize::MAX });
    let scaled = around(x).flat_map(|x| around(y).flat_map(move |y| around(z).map(move |z| Vec3::new(x, y, z))));
    let fits = |it: &Vec3| check::direction("a direction", *it) == Ok(direction);
    core::iter::once(direction).chain(scaled).find(fits).unwrap_or(direction)
}

/// A rotation that is of unit length but for rounding, and so can be kept as it is.
pub(crate) fn already_unit(rotation: Quat) -> Option<Quats<f32>> {
    Some(Quats::from_row(rotation.to_array())).filter(|it| (it.dot(*it) - 1.0).abs() < 2e-5)
}
