//! Sixteen contacts as the solver sees them.

use core::mem::offset_of;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::lanes::{BLOCK_LANES, Block, Lanes, Mask, Vec3s};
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
    /// How much an impulse at each point changes the speed at [each earlier one](couplings_of), and the reverse.
    pub couplings: [Block; 6],
    /// The rest is filled only in a bouncy block.
    pub restitution: Block,
    /// For the direct solver, which bounces at the end of the tick: the square of the speed that each point rebounds with.
    pub rebound: [Block; 4],
    /// How fast gravity closes the gap.
    pub pull: Block,
    /// The rest is filled only in a block with extras. For each body, a bit for each axis on which it may move.
    movements: [[u16; BLOCK_LANES]; 2],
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

pub const fn couplings_of(point: usize) -> Range<usize> {
    let end = point * (point + 1) / 2;
    end - point..end
}

/// The bits of three axes, as rows for a gather.
const MOVEMENTS: [[f32; 4]; 8] = {
    let (mut rows, mut bits) = ([[0.0; 4]; 8], 0);
    while bits < rows.len() {
        rows[bits] = [(bits & 1) as f32, (bits >> 1 & 1) as f32, (bits >> 2) as f32, 0.0];
        bits += 1;
    }
    rows
};

impl ContactBlock {
    /// One along the axes on which a body may move, else zero.
    #[inline(always)]
    pub fn movement<L: Lanes>(&self, side: usize, lane: usize) -> Vec3s<L> {
        let bits = &self.movements[side][lane..lane + L::WIDTH];
        Vec3s::from_row(L::gather(|lane| MOVEMENTS[usize::from(bits[lane]) % MOVEMENTS.len()])).0
    }

    #[inline(always)]
    pub fn set_movement<L: Lanes>(&mut self, side: usize, lane: usize, Vec3s { x, y, z }: Vec3s<L>) {
        let (x, y, z) = (x.gt(L::zero()).bits(), y.gt(L::zero()).bits(), z.gt(L::zero()).bits());
        for (lane, bits) in self.movements[side][lane..lane + L::WIDTH].iter_mut().enumerate() {
            *bits = ((x >> lane & 1) | (y >> lane & 1) << 1 | (z >> lane & 1) << 2) as u16;
        }
    }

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
        &self.couplings[couplings_of(one.max(other)).start + one.min(other)]
    }

    #[inline(always)]
    pub fn bytes_of_couplings(point: usize) -> Range<usize> {
        let (first, Range { start, end }) = (offset_of!(Self, couplings), couplings_of(point));
        first + start * size_of::<Block>()..first + end * size_of::<Block>()
    }

    #[inline(always)]
    pub fn bytes_of_point(index: usize) -> Range<usize> {
        let start = offset_of!(Self, points) + index * size_of::<PointRow>();
        start..start + size_of::<PointRow>()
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
