//! Sixteen contacts as the solver sees them.

use core::mem::offset_of;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Block, Lanes, Vec3s};
use crate::physics::solver::members::Members;

/// One direction in which a contact pushes, with its impulse over a sub-step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// The scaled torque of a unit impulse, on A and on B.
    pub arms: [[Block; 3]; 2],
    pub impulse: Block,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PointRow {
    pub row: Row,
    pub mass: Block,
    pub separation: Block,
    pub start_separation: Block,
    /// From the middle, for the twist that its friction can resist.
    pub lever: Block,
    /// How much an impulse here changes the speed at each earlier point, and the reverse.
    pub couplings: [Block; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ContactBlock {
    pub members: Members,
    pub normal: [Block; 3],
    pub inverse_masses: [Block; 2],
    pub friction: Block,
    /// The fastest that its spring pushes overlap out. Zero where it is [deep](super::push_out).
    pub push_out: Block,
    pub tangent: [Block; 3],
    pub tangents: [Row; 2],
    /// The two diagonal elements of the friction's effective mass, then the other.
    pub tangent_mass: [Block; 3],
    pub twist: Row,
    pub twist_mass: Block,
    /// How much an impulse against twisting changes the speeds along the tangents.
    pub twist_couplings: [Block; 2],
    pub points: [PointRow; 4],
    /// The rest is filled only in a bouncy block.
    pub restitution: Block,
    /// For the direct solver, which bounces at the end of the tick: the square of the speed that each point rebounds with.
    pub rebound: [Block; 4],
    /// The impulse of that bounce.
    pub bounces: [Block; 4],
    /// How fast gravity closes the gap.
    pub pull: Block,
    /// The rest is filled only in a block with extras. One along the axes on which each body may move, else zero.
    pub movements: [[Block; 3]; 2],
    /// How fast B's surface runs against A's, along the tangents.
    pub drift: [Block; 2],
    /// The rest is filled only in a block that [resists](super::rolling). The most torque for each unit of normal force:
    /// against rolling, and against spinning.
    pub resistances: [Block; 2],
    /// About the tangents.
    pub rolling_impulses: [Block; 2],
    /// Along the tangents: the axis about which a cylinder or a cone tips over, which is hardly resisted. Else zero.
    pub tipping: [Block; 2],
}

impl ContactBlock {
    /// A point leaves from where it is, so it needs the speed to climb back to the surface as well.
    #[inline(always)]
    pub fn rebound_speed<L: Lanes>(&self, point: usize, lane: usize) -> L {
        let climb = self.pull.get::<L>(lane) * self.points[point].separation.get::<L>(lane) * 2.0;
        (self.rebound[point].get::<L>(lane) - climb).max(L::zero()).sqrt()
    }

    #[inline(always)]
    pub fn tangent_directions<L: Lanes>(&self, lane: usize) -> [Vec3s<L>; 2] {
        let tangent = Vec3s::get(&self.tangent, lane);
        [tangent, Vec3s::get(&self.normal, lane).cross(tangent)]
    }

    #[inline(always)]
    pub fn coupling(&self, one: usize, other: usize) -> &Block {
        &self.points[one.max(other)].couplings[one.min(other)]
    }

    /// Those that are in use.
    #[inline(always)]
    pub fn bytes_of_point(index: usize) -> Range<usize> {
        let start = offset_of!(Self, points) + index * size_of::<PointRow>();
        start..start + offset_of!(PointRow, couplings) + index * size_of::<Block>()
    }
}

impl Row {
    #[inline(always)]
    pub fn set<L: Lanes>(&mut self, lane: usize, [a, b]: [Vec3s<L>; 2], impulse: L) {
        a.set(&mut self.arms[0], lane);
        b.set(&mut self.arms[1], lane);
        self.impulse.set(lane, impulse);
    }

    /// How fast B moves from A along this row because of their scaled spins.
    #[inline(always)]
    pub fn turning<L: Lanes>(&self, lane: usize, a: Vec3s<L>, b: Vec3s<L>) -> L {
        Vec3s::get(&self.arms[1], lane).dot(b) - Vec3s::get(&self.arms[0], lane).dot(a)
    }
}
