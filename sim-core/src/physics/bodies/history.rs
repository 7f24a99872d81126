//! Where the moving bodies were before the last tick, so that a frame can be drawn between two ticks. It is not state.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Bodies;
use crate::Transform;
use crate::lanes::{Lanes, Quats};
use crate::memory::state::{Single, state};
use crate::memory::stream::Stream;
use crate::position::{Origin, Position};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Earlier {
    position: Position,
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
    pub fn forget(&mut self, slot: u32) {
        let never = self.stamp.wrapping_sub(1);
        self.poses.get_mut(slot as usize).into_iter().for_each(|pose| pose.stamp = never);
    }

    pub fn forget_all(&mut self) {
        *self.stamp = self.stamp.wrapping_add(1);
    }

    pub fn record(&mut self, bodies: &Bodies<'_>) {
        self.forget_all();
        let (stamp, rows) = (*self.stamp, if self.poses.capacity() > 0 { bodies.awake() } else { 0 });
        for (row, &slot) in bodies.slot[..rows].iter().enumerate() {
            let (position, rotation) = (bodies.place(row), bodies.rotation.get(row));
            *self.poses.reach(slot as usize) = Earlier { position, rotation, stamp };
        }
    }

    pub fn interpolate(&self, bodies: &Bodies<'_>, row: usize, fraction: f32, origin: Origin) -> Transform {
        let now = bodies.pose(row, origin);
        let (mut position, mut rotation) = (now.origin(), now.rotation);
        if let Some(earlier) = self.poses.get(bodies.slot[row] as usize).filter(|it| it.stamp == *self.stamp) {
            let fraction = Lanes::min(Lanes::max(fraction, 0.0), 1.0);
            let before = earlier.position.seen_from(origin);
            position = before + (position - before) * fraction;
            rotation = Quats::from_row(earlier.rotation).slerp(rotation, fraction);
        }
        Transform::new(position, rotation.into(), Vec3::ONE)
    }
}
