//! Queueing many copies of a mesh straight from streams, a vector of them at a time.

use glam::{Quat, Vec3};

use super::meshes::Meshes;
use super::{Drawable, RenderQueue};
use crate::lanes::{Lanes, Quats, Vec3s, dispatch};
use crate::settings::builders;
use crate::transform::rows_of;
use crate::{Error, Transform, check};

/// Where many copies of a mesh are: the columns of a table, or the streams of agents or bodies.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Placements<'a> {
    /// x, y and z.
    pub position: [&'a [f32]; 3],
    /// x, y, z and w, of unit length.
    pub rotation: Option<[&'a [f32]; 4]>,
    /// x, y and z. With it, each is drawn where it was at the frame's moment; and if there is no rotation, turned about
    /// y so that its +z leads.
    pub velocity: Option<[&'a [f32]; 3]>,
    /// Of every one, and above zero. The default is 1.
    pub scale: f32,
}

impl<'a> Placements<'a> {
    /// Not turned, and not moving.
    pub const fn at(position: [&'a [f32]; 3]) -> Self {
        Self { position, rotation: None, velocity: None, scale: 1.0 }
    }

    builders! {
        with_scale(scale: f32),
    }

    builders! {
        some:
        with_rotation(rotation: [&'a [f32]; 4]),
        with_velocity(velocity: [&'a [f32]; 3]),
    }
}

impl RenderQueue<'_> {
    /// Adds many copies of a mesh. It is refused if the slices differ in length.
    pub fn meshes(&mut self, drawable: &Drawable, placements: &Placements<'_>) -> Result<(), Error> {
        let Placements { position, rotation, velocity, scale } = placements;
        check::range("scale", *scale, 1e-6, 1e6)?;
        let (needed, mut streams) =
            (position[0].len(), position.iter().chain(rotation.iter().flatten()).chain(velocity.iter().flatten()));
        if let Some(other) = streams.find(|stream| stream.len() != needed) {
            return Err(Error::WrongCount { what: "values in each stream", found: other.len(), needed });
        }
        let (lag, meshes) = (self.lag_seconds(), &mut self.meshes);
        let (first, count) = (meshes.instances.len, needed.min(meshes.instances.room.len() - meshes.instances.len));
        meshes.candidates[first..first + count].fill(drawable.candidate());
        meshes.spheres[3][first..first + count].fill(drawable.radius * scale);
        meshes.instances.room[first..first + count].fill(drawable.instance(Transform::IDENTITY));
        dispatch!(self.world.simd(), place_all(meshes, drawable.centre, placements, lag, count));
        meshes.instances.len += count;
        meshes.instances.dropped = meshes.instances.dropped.saturating_add((needed - count) as u32);
        Ok(())
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn place_all<L: Lanes>(meshes: &mut Meshes<'_>, centre: Vec3, placements: &Placements<'_>, lag: f32, count: usize) {
    let whole = count - count % L::WIDTH;
    for row in (0..whole).step_by(L::WIDTH) {
        place::<L>(meshes, centre, placements, lag, row);
    }
    for row in whole..count {
        place::<f32>(meshes, centre, placements, lag, row);
    }
}

#[inline(always)]
fn place<L: Lanes>(meshes: &mut Meshes<'_>, centre: Vec3, placements: &Placements<'_>, lag: f32, row: usize) {
    let (mut position, mut rotation) = (Vec3s::<L>::load(&placements.position, row), Quats::splat(Quat::IDENTITY));
    if let Some(velocity) = &placements.velocity {
        let velocity = Vec3s::<L>::load(velocity, row);
        position -= velocity * L::splat(lag);
        rotation = Quats::facing(velocity);
    }
    if let Some([x, y, z, w]) = placements.rotation {
        rotation = Quats::from_row([L::load(&x[row..]), L::load(&y[row..]), L::load(&z[row..]), L::load(&w[row..])]);
    }
    let (first, [x, y, z, _]) = (meshes.instances.len + row, &mut meshes.spheres);
    (position + rotation.rotate(Vec3s::splat(centre * placements.scale))).store(&mut [x, y, z], first);
    let instances = &mut meshes.instances.room[first..][..L::WIDTH];
    for (index, values) in
        rows_of(position, rotation, Vec3s::splat(Vec3::splat(placements.scale))).into_iter().enumerate()
    {
        L::scatter(
            values,
            #[inline(always)]
            |lane, values| instances[lane].transform.rows[index] = values,
        );
    }
}
