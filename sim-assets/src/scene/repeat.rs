//! Reads a `repeat`, which makes a lattice of a body or a collider.

use sim_core::glam::DVec3;

use super::value::{Fault, Table, Value};

#[derive(Clone, Copy)]
pub(super) struct Repeat {
    count: [u64; 3],
    step: DVec3,
}

/// Of one copy from the first.
#[derive(Clone, Copy)]
pub(super) struct Offset {
    step: DVec3,
    steps: DVec3,
}

impl Offset {
    pub fn added_to(self, first: DVec3) -> DVec3 {
        const NEAR_METRES: f64 = 256.0;
        // Near the origin it is rounded as every release has, so that a scene's bodies stay where they were.
        if first.abs().max((self.step * self.steps).abs()).max_element() < NEAR_METRES {
            return (first.as_vec3() + self.step.as_vec3() * self.steps.as_vec3()).into();
        }
        first + self.step * self.steps
    }
}

impl Repeat {
    pub const ONCE: Self = Self { count: [1; 3], step: DVec3::ZERO };

    /// `validate` is given the offset of the last copy.
    pub fn read(table: Table<'_>, validate: impl Fn(Offset) -> Result<(), sim_core::Error>) -> Result<Self, Fault> {
        let Some(value) = table.get("repeat") else { return Ok(Self::ONCE) };
        let table = value.table(&["count", "step"])?;
        let repeat = Self {
            count: table.get("count").map_or(Ok([1; 3]), |it| it.array(|count| count.whole(u64::MAX)))?,
            step: table.get("step").map_or(Ok(DVec3::ZERO), Value::precise_vector)?,
        };
        if !repeat.step.is_finite() {
            return Err(value.fault(format!("step must be finite, not {}", repeat.step)));
        }
        // Too many copies is the greater fault, and the caller reports it.
        if repeat.len() <= sim_core::Capacity::Bodies.limit().into() {
            let last = repeat.offset(repeat.count.map(|count| count.saturating_sub(1)));
            value.check(validate(last).map_err(|cause| format!("the last copy's {cause}")))?;
        }
        Ok(repeat)
    }

    pub fn len(&self) -> u64 {
        self.count.into_iter().fold(1, u64::saturating_mul)
    }

    /// x runs fastest, and then y.
    pub fn offsets(self) -> impl Iterator<Item = Offset> {
        let [across, up, _] = self.count;
        (0..self.len()).map(move |index| self.offset([index % across, index / across % up, index / across / up]))
    }

    fn offset(&self, place: [u64; 3]) -> Offset {
        Offset { step: self.step, steps: DVec3::from_array(place.map(|steps| steps as f64)) }
    }
}
