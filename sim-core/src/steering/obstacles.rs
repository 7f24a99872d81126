//! Upright capsules that agents steer around and stay out of.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Agents;
use crate::lanes::{Lanes, Mask, Vec3s};
use crate::memory::state::Table;
use crate::{Capacity, Error, check};

/// An agent looks as far ahead as it goes in this time.
pub(super) const LOOK_AHEAD_SECONDS: f32 = 0.75;
/// It aims to pass at this many times the distance at which it would touch.
const BERTH: f32 = 1.3;

/// Something for agents to [avoid](super::Flock::avoidance): all that is within `radius` of an upright line.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Obstacle {
    /// The bottom of the line.
    pub position: Vec3,
    /// In metres.
    pub radius: f32,
    /// The length of the line.
    pub height: f32,
}

impl Obstacle {
    /// A ball.
    pub const fn sphere(centre: Vec3, radius: f32) -> Self {
        Self::pillar(centre, radius, 0.0)
    }

    /// A pillar with round ends.
    pub const fn pillar(foot: Vec3, radius: f32, height: f32) -> Self {
        Self { position: foot, radius, height }
    }

    /// From the nearest point of the line.
    #[inline(always)]
    fn offset_of<L: Lanes>(&self, point: Vec3s<L>) -> Vec3s<L> {
        let offset = point - Vec3s::splat(self.position);
        Vec3s { y: offset.y - offset.y.max(L::zero()).min(L::splat(self.height)), ..offset }
    }
}

impl Agents<'_> {
    /// Replaces the obstacles. It is cheap enough to do on each tick, for those that move.
    pub fn set_obstacles(&mut self, obstacles: &[Obstacle]) -> Result<(), Error> {
        if obstacles.len() > self.obstacles.capacity() {
            return Err(Error::Full { capacity: Capacity::Obstacles, limit: self.obstacles.capacity() as u64 });
        }
        for obstacle in obstacles {
            check::vector("an obstacle's position", obstacle.position)?;
            check::range("an obstacle's radius", obstacle.radius, 0.001, 1e4)?;
            check::magnitude("an obstacle's height", obstacle.height)?;
        }
        self.obstacles.set_len(obstacles.len());
        self.obstacles.copy_from_slice(obstacles);
        let bytes = |obstacle: &Obstacle| bytemuck::cast::<_, [u32; 5]>(*obstacle);
        self.obstacles.sort_unstable_by(|a, b| a.position.z.total_cmp(&b.position.z).then(bytes(a).cmp(&bytes(b))));
        Ok(())
    }
}

/// The obstacles that some agents may be near. Any more than those would leave each agent's bits as they are.
#[derive(Clone, Copy)]
pub(super) struct Nearby<'a> {
    strip: &'a [Obstacle],
    middle_x: f32,
    half_width: f32,
}

/// What an obstacle needs to know of the agent in each lane.
#[derive(Clone, Copy)]
pub(super) struct Walker<L: Lanes> {
    pub position: Vec3s<L>,
    pub heading: Vec3s<L>,
    /// One along each axis that it moves on.
    pub freedom: Vec3s<L>,
    pub radius: L,
    pub look: L,
    pub avoids: L::Mask,
}

impl<'a> Nearby<'a> {
    /// The distance from an agent beyond which no obstacle's line matters.
    pub fn reach(obstacles: &[Obstacle], look: f32, radius: f32) -> f32 {
        let widest = obstacles.iter().fold(0.0, |widest, it| Lanes::max(widest, it.radius));
        // With room for rounding, far from the origin too.
        (look + (widest + radius) * BERTH) * 1.01 + 0.25
    }

    #[inline(always)]
    pub fn of(all: &'a [Obstacle], points: impl Iterator<Item = [f32; 4]>, reach: f32) -> Self {
        let (mut least, mut most) = ([f32::MAX; 4], [f32::MIN; 4]);
        for point in points {
            for axis in 0..4 {
                (least[axis], most[axis]) = (Lanes::min(point[axis], least[axis]), Lanes::max(point[axis], most[axis]));
            }
        }
        let all = &all[all.partition_point(|it| it.position.z < least[2] - reach)..];
        let strip = &all[..all.partition_point(|it| it.position.z <= most[2] + reach)];
        Self { strip, middle_x: (least[0] + most[0]) * 0.5, half_width: (most[0] - least[0]) * 0.5 + reach }
    }

    /// The way to swerve, and whether any lane may touch an obstacle within a `step`.
    #[inline(always)]
    pub fn dodge<L: Lanes>(&self, walker: &Walker<L>, step: L) -> (Vec3s<L>, bool) {
        let (mut dodge, mut may_touch, one) = (Vec3s::zero(), false, L::splat(1.0));
        for obstacle in self.strip {
            let Some((offset, is_near)) = self.sight(obstacle, walker) else { continue };
            let (clearance, along) = (walker.radius + obstacle.radius, -offset.dot(walker.heading));
            let gap = offset.length() - clearance;
            let aside = offset + walker.heading * along;
            let right = Vec3s::new(-walker.heading.z, walker.heading.y.abs(), walker.heading.x);
            let right = Vec3s::select(walker.heading.y.abs().gt(L::splat(0.9)), Vec3s::splat(Vec3::X), right);
            let way = (aside * walker.freedom).direction_or(1e-4, right).0;
            let aim = ((one - aside.length() / (clearance * BERTH)) * 4.0).min(one);
            let urgency = (one - gap / (walker.look + 1e-3)).min(one);
            let threatens = is_near & along.gt(L::zero()) & aim.gt(L::zero()) & urgency.gt(L::zero());
            dodge += Vec3s::select(threatens, way * (aim * urgency), Vec3s::zero());
            may_touch |= (is_near & gap.lt(step * 1.5 + 0.25)).any();
        }
        (dodge, may_touch)
    }

    /// Puts agents that have moved into an obstacle back on its surface, and takes away their speed into it.
    #[inline(always)]
    pub fn expel<L: Lanes>(&self, walker: &Walker<L>, step: L, position: &mut Vec3s<L>, velocity: &mut Vec3s<L>) {
        for obstacle in self.strip {
            let Some((before, is_near)) = self.sight(obstacle, walker) else { continue };
            let (offset, clearance) = (obstacle.offset_of(*position), walker.radius + obstacle.radius);
            let (out, distance) = (offset * walker.freedom).direction_or(1e-6, Vec3s::splat(Vec3::X));
            let fixed = offset - offset * walker.freedom;
            let depth = (clearance * clearance - fixed.length_squared()).max(L::zero()).sqrt() - distance;
            let is_inside = is_near & (before.length() - clearance).lt(step * 1.5 + 0.25) & depth.gt(L::zero());
            *position = Vec3s::select(is_inside, *position + out * depth, *position);
            *velocity = Vec3s::select(is_inside, *velocity - out * velocity.dot(out).min(L::zero()), *velocity);
        }
    }

    /// Each agent's offset from an obstacle, and which of them it matters to, if any.
    #[inline(always)]
    fn sight<L: Lanes>(&self, obstacle: &Obstacle, walker: &Walker<L>) -> Option<(Vec3s<L>, L::Mask)> {
        if (obstacle.position.x - self.middle_x).abs() > self.half_width {
            return None;
        }
        let (offset, reach) =
            (obstacle.offset_of(walker.position), walker.look + (walker.radius + obstacle.radius) * BERTH);
        let is_near = walker.avoids & offset.length_squared().lt(reach * reach);
        if is_near.any() { Some((offset, is_near)) } else { None }
    }
}
