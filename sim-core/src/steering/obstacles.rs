//! Upright capsules that agents steer around and stay out of.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Agents;
use super::grid::Seen;
use crate::lanes::{Lanes, Mask, Portable, Vec3s};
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

    pub(super) fn validate(&self) -> Result<(), Error> {
        check::vector("an obstacle's position", self.position)?;
        check::range("an obstacle's radius", self.radius, 0.001, 1e4)?;
        check::magnitude("an obstacle's height", self.height).map(drop)
    }

    /// From the nearest point of the line.
    #[inline(always)]
    fn offset_of<L: Lanes>(&self, point: Vec3s<L>) -> Vec3s<L> {
        let offset = point - Vec3s::splat(self.position);
        Vec3s { y: offset.y - offset.y.max(L::zero()).min(L::splat(self.height)), ..offset }
    }

    /// Each agent's offset from it, and which of them it matters to, if any.
    #[inline(always)]
    fn offset_if_near<L: Lanes>(&self, walker: &Walker<L>) -> Option<(Vec3s<L>, L::Mask)> {
        let (offset, reach) = (self.offset_of(walker.position), walker.look + (walker.radius + self.radius) * BERTH);
        let is_near = walker.avoids & offset.length_squared().lt(reach * reach);
        if is_near.any() { Some((offset, is_near)) } else { None }
    }
}

impl Agents<'_> {
    /// Replaces the obstacles. It is cheap enough to do on each tick, for those that move.
    pub fn set_obstacles(&mut self, obstacles: &[Obstacle]) -> Result<(), Error> {
        if obstacles.len() > self.obstacles.capacity() {
            return Err(Error::Full { capacity: Capacity::Obstacles, limit: self.obstacles.capacity() as u64 });
        }
        obstacles.iter().try_for_each(Obstacle::validate)?;
        self.obstacles.set_len(obstacles.len());
        self.obstacles.copy_from_slice(obstacles);
        let bytes = |obstacle: &Obstacle| bytemuck::cast::<_, [u32; 5]>(*obstacle);
        self.obstacles.sort_unstable_by(|a, b| a.position.z.total_cmp(&b.position.z).then(bytes(a).cmp(&bytes(b))));
        Ok(())
    }
}

/// The most obstacles that are picked out for one block. With more, it tries all of its strip.
const MOST_PICKED: usize = 32;

/// The obstacles that some agents may be near. Any more than those would leave each agent's bits as they are.
pub(super) struct Nearby<'a> {
    /// Those that a whole chunk may be near.
    strip: &'a [Obstacle],
    reach: f32,
    /// Those that the present block may be near.
    picked: [u32; MOST_PICKED],
    count: usize,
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

    /// For a chunk of agents.
    #[inline(always)]
    pub fn of(all: &'a [Obstacle], agents: &[Seen], reach: f32) -> Self {
        let [least, most] = bounds(if all.is_empty() { &[] } else { agents });
        let all = &all[all.partition_point(|it| it.position.z < least[2] - reach)..];
        Self {
            strip: &all[..all.partition_point(|it| it.position.z <= most[2] + reach)],
            reach,
            picked: [0; _],
            count: 0,
        }
    }

    /// Narrows them down to one block of that chunk.
    #[inline(always)]
    pub fn pick(&mut self, agents: &[Seen]) {
        let ([least, most], mut count) = (bounds(if self.strip.is_empty() { &[] } else { agents }), 0);
        let is_within =
            |value: f32, axis: usize| (value >= least[axis] - self.reach) & (value <= most[axis] + self.reach);
        for (index, obstacle) in (0..).zip(self.strip) {
            self.picked[count % MOST_PICKED] = index;
            count += usize::from(is_within(obstacle.position.x, 0) & is_within(obstacle.position.z, 2));
        }
        self.count = count;
    }

    #[inline(always)]
    fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        let is_picked = self.count < MOST_PICKED;
        (0..if is_picked { self.count } else { self.strip.len() })
            .map(move |at| &self.strip[if is_picked { self.picked[at] as usize } else { at }])
    }

    /// The direction to swerve in, and whether any lane may touch an obstacle within a `step`.
    #[inline(always)]
    pub fn avoid<L: Lanes>(&self, walker: &Walker<L>, step: L) -> (Vec3s<L>, bool) {
        let (mut swerve, mut may_touch, one) = (Vec3s::zero(), false, L::splat(1.0));
        for obstacle in self.obstacles() {
            let Some((offset, is_near)) = obstacle.offset_if_near(walker) else { continue };
            let (clearance, along) = (walker.radius + obstacle.radius, -offset.dot(walker.heading));
            let (gap, aside) = (offset.length() - clearance, offset + walker.heading * along);
            may_touch |= (is_near & gap.lt(step * 1.5 + 0.25)).any();
            let is_in_the_way =
                is_near & along.gt(L::zero()) & aside.length_squared().lt(clearance * clearance * (BERTH * BERTH));
            if !is_in_the_way.any() {
                continue;
            }
            let right = Vec3s::new(-walker.heading.z, walker.heading.y.abs(), walker.heading.x);
            let right = Vec3s::select(walker.heading.y.abs().gt(L::splat(0.9)), Vec3s::splat(Vec3::X), right);
            let side = (aside * walker.freedom).direction_or(1e-4, right).0;
            let aim = ((one - aside.length() / (clearance * BERTH)) * 4.0).min(one);
            let urgency = (one - gap / (walker.look + 1e-3)).min(one);
            swerve += Vec3s::select(is_in_the_way & urgency.gt(L::zero()), side * (aim * urgency), Vec3s::zero());
        }
        (swerve, may_touch)
    }

    /// Puts agents that have moved into an obstacle back on its surface, and takes away their speed into it.
    #[inline(always)]
    pub fn push_out<L: Lanes>(&self, walker: &Walker<L>, step: L, position: &mut Vec3s<L>, velocity: &mut Vec3s<L>) {
        for obstacle in self.obstacles() {
            let Some((before, is_near)) = obstacle.offset_if_near(walker) else { continue };
            let (offset, clearance) = (obstacle.offset_of(*position), walker.radius + obstacle.radius);
            let (out, distance) = (offset * walker.freedom).direction_or(1e-6, Vec3s::splat(Vec3::X));
            let fixed = offset - offset * walker.freedom;
            let depth = (clearance * clearance - fixed.length_squared()).max(L::zero()).sqrt() - distance;
            let is_inside = is_near & (before.length() - clearance).lt(step * 1.5 + 0.25) & depth.gt(L::zero());
            *position = Vec3s::select(is_inside, *position + out * depth, *position);
            *velocity = Vec3s::select(is_inside, *velocity - out * velocity.dot(out).min(L::zero()), *velocity);
        }
    }
}

#[inline(always)]
fn bounds(agents: &[Seen]) -> [[f32; 4]; 2] {
    let (mut least, mut most) = (Portable::splat(f32::MAX), Portable::splat(f32::MIN));
    for point in agents.iter().map(|agent| Portable::load(&agent.position)) {
        (least, most) = (least.min(point), most.max(point));
    }
    let mut corners = [[0.0; 4]; 2];
    least.store(&mut corners[0]);
    most.store(&mut corners[1]);
    corners
}
