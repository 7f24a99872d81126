//! The terms in which each part of the state says what must hold of it between any two calls.
//!
//! An import is refused unless all of it does. So a check trusts nothing that an earlier one has not shown, and is no stricter
//! than the calls and ticks that make the state.

use bytemuck::Pod;

/// The error is what does not hold.
pub(crate) type Checked<T = ()> = Result<T, &'static str>;

/// No coordinate, speed or duration is beyond this. A body at the greatest speed that it can be given takes eleven days to get
/// there, and the square of it is far from overflow.
pub(crate) const HUGE: f32 = 1e12;

pub(crate) fn require(holds: bool, fault: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(fault) }
}

/// Whether none is beyond ±`bound`, or NaN.
pub(crate) fn are_within(values: &[f32], bound: f32) -> bool {
    values.iter().fold(true, |all, value| all & (value.abs() <= bound))
}

/// The same for something that is made of `f32`.
pub(crate) fn is_within(values: impl Pod, bound: f32) -> bool {
    are_within(bytemuck::cast_slice(core::slice::from_ref(&values)), bound)
}

/// Whether all that it is made of is from `least` to `most`.
pub(crate) fn is_between(values: impl Pod, least: f32, most: f32) -> bool {
    bytemuck::cast_slice::<_, f32>(core::slice::from_ref(&values)).iter().all(|value| (least..=most).contains(value))
}

/// Of a direction or a quaternion, but for rounding.
pub(crate) fn is_unit(values: impl Pod) -> bool {
    let squared: f32 = bytemuck::cast_slice::<_, f32>(core::slice::from_ref(&values)).iter().map(|it| it * it).sum();
    (squared - 1.0).abs() < 1e-3
}

pub(crate) fn is_zeroed(value: &impl Pod) -> bool {
    bytemuck::bytes_of(value).iter().all(|&byte| byte == 0)
}

/// Whether each key is greater than the one before.
pub(crate) fn rises<K: PartialOrd>(keys: impl Iterator<Item = K>) -> bool {
    keys.is_sorted_by(|a, b| a < b)
}
