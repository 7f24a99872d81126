//! A position, as the report has it.

use std::fmt;

use serde::{Serialize, Serializer};
use sim_core::glam::DVec3;

/// In double precision. What an `f32` holds exactly near the origin is written with no more digits than that needs.
#[derive(Clone, Copy)]
pub struct Place(pub DVec3);

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rounded = self.0.as_vec3();
        match rounded.as_dvec3() == self.0 && rounded.abs().max_element() < 256.0 {
            true => rounded.to_array().serialize(serializer),
            false => self.0.to_array().serialize(serializer),
        }
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_array().fmt(out)
    }
}
