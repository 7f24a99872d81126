//! Queueing a cloth, as a skinned mesh with a joint for each point.

use glam::{Mat3, Vec3};

use super::frame::SKINNED;
use super::{Drawable, Instance, RenderQueue};
use crate::Transform;
use crate::physics::{Cloth, Fabric};

impl RenderQueue<'_> {
    /// Adds a cloth as it is at the frame's moment, smoothly shaded. A two-sided material is lit on both sides.
    ///
    /// The mesh is its fabric at rest, with each vertex skinned to the joint of the same number, as from
    /// `sim_assets::Geometry::of_fabric`. Each point takes one of the [`joints`](super::DrawLimits::joints), and a cloth
    /// that does not fit them is left out.
    pub fn cloth(&mut self, drawable: &Drawable, cloth: &Cloth<'_>) {
        let lag = if cloth.asleep { 0.0 } else { self.lag_seconds() };
        let Some((first_joint, palette)) = self.joints.claim(cloth.fabric.points.len()) else { return };
        let [least, most] = skin(&cloth.fabric, |point| cloth.offset(point) - cloth.velocity(point) * lag, palette);

        let mut candidate = drawable.candidate();
        candidate.flags |= SKINNED;
        let placed = drawable.instance(Transform::at(cloth.origin - self.camera.origin));
        let sphere = ((least + most) / 2.0, least.distance(most) / 2.0);
        self.meshes.push(Instance { first_joint: first_joint as u32, ..placed }, candidate, sphere);
    }
}

/// Gives each point the rigid motion that takes it and its normal from rest to `place`. Returns the bounds.
fn skin(fabric: &Fabric<'_>, place: impl Fn(usize) -> Vec3, palette: &mut [Transform]) -> [Vec3; 2] {
    // At first each point's joint holds its place, its normal, its normal at rest and the place of a neighbour.
    let notes: &mut [[Vec3; 4]] = bytemuck::cast_slice_mut(palette);
    for (point, note) in notes.iter_mut().enumerate() {
        *note = [place(point), Vec3::ZERO, Vec3::ZERO, place(fabric.neighbours_of(point)[0])];
    }
    for corners in fabric.triangles.iter().map(|it| it.map(|point| point as usize)) {
        let [now, at_rest] =
            [corners.map(|it| notes[it][0]), corners.map(|it| fabric.points[it])].map(|[a, b, c]| (b - a).cross(c - a));
        for point in corners {
            notes[point][1] += now;
            notes[point][2] += at_rest;
        }
    }
    let mut bounds = [Vec3::MAX, Vec3::MIN];
    for (point, joint) in palette.iter_mut().enumerate() {
        let [here, normal, rest_normal, beside]: [Vec3; 4] = bytemuck::cast(*joint);
        let (rest, rest_beside) = (fabric.points[point], fabric.points[fabric.neighbours_of(point)[0]]);
        let turn = axes(normal, beside - here) * axes(rest_normal, rest_beside - rest).transpose();
        *joint = Transform::from_columns([turn.x_axis, turn.y_axis, turn.z_axis, here - turn * rest]);
        bounds = [bounds[0].min(here), bounds[1].max(here)];
    }
    bounds
}

/// They are orthonormal even where the cloth is crushed.
fn axes(normal: Vec3, edge: Vec3) -> Mat3 {
    let normal = normal.normalize_or(Vec3::Y);
    let across = normal.cross(edge).try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
    Mat3::from_cols(across.cross(normal), across, normal)
}
