//! Where the moving bodies were before the last tick, so that a frame can be drawn between two ticks. It is not state.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::BodyId;
use crate::lanes::{Lanes, Quats};
use crate::memory::state::{Single, state};
use crate::memory::stream::Stream;
use crate::physics::Physics;
use crate::{Error, Transform};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Earlier {
    position: Vec3,
    rotation: [f32; 4],
    /// The pose counts only while this is the present stamp.
    stamp: u32,
}

state! {
    pub struct History<'r>(capacity: u32) {
        stamp: Single<'r, u32> = (),
        /// By slot.
        poses: Stream<'r, Earlier> = capacity,
    }
}

impl History<'_> {
    pub(super) fn forget(&mut self, slot: u32) {
        let never = self.stamp.wrapping_sub(1);
        self.poses.get_mut(slot as usize).into_iter().for_each(|pose| pose.stamp = never);
    }
}

impl Physics<'_> {
    /// Where to draw a body, `fraction` of the way through the last tick. Rules must not read it.
    ///
    /// It is simply where the body is if that has just been created, teleported or restored, or if the world has no
    /// [`draw_bytes`](crate::Capacities::draw_bytes).
    pub fn interpolated(&self, body: BodyId, fraction: f32) -> Result<Transform, Error> {
        let now = self.bodies.pose(self.row_of(body)?);
        let (mut position, mut rotation) = (now.origin(), now.rotation);
        if let Some(earlier) = self.history.poses.get(body.index()).filter(|it| it.stamp == *self.history.stamp) {
            let fraction = Lanes::min(Lanes::max(fraction, 0.0), 1.0);
            position = earlier.position + (position - earlier.position) * fraction;
            rotation = Quats::from_row(earlier.rotation).slerp(rotation, fraction);
        }
        Ok(Transform::new(position, rotation.into(), Vec3::ONE))
    }

    pub(crate) fn forget_poses(&mut self) {
        *self.history.stamp = self.history.stamp.wrapping_add(1);
    }

    pub(in crate::physics) fn note_poses(&mut self) {
        self.forget_poses();
        let (stamp, rows) = (*self.history.stamp, if self.history.poses.capacity() > 0 { self.awake() } else { 0 });
        for (row, &slot) in self.bodies.slot[..rows].iter().enumerate() {
            let (position, rotation) = (self.bodies.position.get(row).into(), self.bodies.rotation.get(row));
            *self.history.poses.reach(slot as usize) = Earlier { position, rotation, stamp };
        }
    }
}
