//! Where many bodies are, in one call.

use sim_core::Error;
use sim_core::glam::DVec3;

use super::ids::{Id, efBodyId, efWorldId};
use super::math::{efPos, efQuat};
use super::worlds::read_world;
use crate::boundary::{In, List, Out, efResult, fail};

/// Where a body is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efBodyTransform {
    pub body: efBodyId,
    /// Of its origin.
    pub position: efPos,
    pub rotation: efQuat,
}

/// The first three rows of a 4 by 4 matrix, as a shader reads them. Each ends with one component of the translation.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efMatrix {
    pub rows: [[f32; 4]; 3],
}

/// Lists every body. The first `efWorldState.awake_body_count` are the awake ones, and the order changes from tick to tick.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetTransforms(
    world: efWorldId,
    transforms: Out<efBodyTransform>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    read_world(world, |it| {
        let streams = it.world.physics.streams();
        let all = it.world.physics.ids().enumerate().map(|(row, body)| {
            let remainder = |axis: usize| streams.remainder[axis].get(row).copied().unwrap_or(0.0);
            let [x, y, z] = [0, 1, 2].map(|axis| f64::from(streams.position[axis][row]) + f64::from(remainder(axis)));
            let position = efPos { x, y, z };
            let [x, y, z, w] = streams.rotation.map(|it| it[row]);
            efBodyTransform { body: Id::new(world, body), position, rotation: efQuat { x, y, z, w } }
        });
        List::new(transforms, capacity, "transforms")?.fill(all, &count.place("count")?)
    })
}

/// Where to draw each of `count` bodies, `fraction` of the way through the last tick, at the same place in `matrices`. They
/// are measured from `origin`, which may be the camera's place in a large world. Rules must not read them.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetMatrices(
    world: efWorldId,
    bodies: In<efBodyId>,
    count: usize,
    fraction: f32,
    origin: efPos,
    matrices: Out<efMatrix>,
) -> efResult {
    read_world(world, |it| {
        let (bodies, matrices) = (bodies.slice(count, "bodies")?, List::new(matrices, count, "matrices")?);
        if !(0.0..=1.0).contains(&fraction) {
            return Err(Error::OutOfRange { what: "fraction", value: fraction, least: 0.0, most: 1.0 }.into());
        }
        let (origin, near_origin) = (DVec3::from(origin), DVec3::from(origin).as_vec3());
        if !near_origin.is_finite() {
            fail!(EF_ERROR_INVALID_ARGUMENT, "origin must be finite");
        }
        let rest = (origin - near_origin.as_dvec3()).as_vec3().to_array();
        for (index, body) in bodies.iter().enumerate() {
            let mut rows = it.world.physics.interpolated_from(near_origin, body.within(world)?, fraction)?.rows;
            rows.iter_mut().zip(rest).for_each(|(row, rest)| row[3] -= rest);
            matrices.put(index, efMatrix { rows });
        }
        Ok(())
    })
}
