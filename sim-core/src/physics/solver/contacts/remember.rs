//! Keeps the contacts' impulses, separations and loads for the next tick.

use super::block::{ContactBlock, Row};
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s};
use crate::physics::collide::UNUSED;
use crate::physics::constants::STANDARD_GRAVITY;
use crate::physics::contacts::{Link, Manifold, link_marks};
use crate::physics::solver::contacts::ContactWriter;
use crate::physics::solver::demand::{sustain, warm_start_share};
use crate::physics::solver::sub_step::SubStep;

/// What is kept of one contact.
#[derive(Clone, Copy, Default)]
pub struct Remembered {
    friction_impulses: [f32; 4],
    separations: [f32; 4],
    normal_impulses: [f32; 4],
    load: f32,
    /// Of the lighter body.
    weight: f32,
    is_deep: bool,
    is_promoted: bool,
}

impl Remembered {
    #[inline(always)]
    pub fn write(&self, manifold: &mut Manifold, link: &mut Link) {
        link.sustained_load = sustain(link.sustained_load, self.load, self.weight, self.is_promoted);
        link.marks = link.marks & (link_marks::BOUNCY | link_marks::RESISTS)
            | (u8::from(self.is_deep) * link_marks::DEEP)
            | (u8::from(self.is_promoted) * link_marks::PROMOTED);
        manifold.0[Manifold::FRICTION_ROW] = self.friction_impulses;
        manifold.0[Manifold::SEPARATION_ROW] = self.separations;
        manifold.0[Manifold::IMPULSE_ROW] = self.normal_impulses;
        if self.is_promoted {
            // The base batch may have it next, and could not take back an impact that was warm started.
            let share = warm_start_share(self.load, link.sustained_load);
            for row in [Manifold::FRICTION_ROW, Manifold::IMPULSE_ROW] {
                manifold.0[row] = manifold.0[row].map(|impulse| impulse * share);
            }
        }
    }
}

#[inline(always)]
pub fn remember<L: Lanes>(blocks: &[ContactBlock], step: SubStep, writer: &ContactWriter<'_>) {
    let (to_base, mut kept) =
        (1.0 / step.scale, [Remembered { is_promoted: step.is_promoted, ..Remembered::default() }; BLOCK_LANES]);
    for (index, block) in blocks.iter().enumerate() {
        blocks.get(index + 1).inspect(|next| writer.prefetch(next));
        let points = block.members.points();
        for lane in block.members.offsets::<L>() {
            let (mut separation, mut impulse, mut total) = ([L::splat(UNUSED); 4], [L::zero(); 4], L::zero());
            for (index, point) in block.points[..points].iter().enumerate() {
                (separation[index], impulse[index]) =
                    (point.separation.get(lane), flushed::<L>(&point.row, lane) * to_base);
                total += impulse[index];
            }
            let (normal, tangent) = (Vec3s::<L>::get(&block.normal, lane), Vec3s::<L>::get(&block.tangent, lane));
            let friction = tangent * (flushed::<L>(&block.tangents[0], lane) * to_base)
                + normal.cross(tangent) * (flushed::<L>(&block.tangents[1], lane) * to_base);
            let twist = if block.members.has_twist() { flushed::<L>(&block.twist, lane) * to_base } else { L::zero() };
            let lighter = block.inverse_masses[0].get::<L>(lane).max(block.inverse_masses[1].get(lane));
            let loads =
                [total * (step.scale / step.seconds), L::splat(STANDARD_GRAVITY) / lighter, L::zero(), L::zero()];

            L::scatter(friction.to_row(twist), |lane, row| kept[lane].friction_impulses = row);
            L::scatter(separation, |lane, row| kept[lane].separations = row);
            L::scatter(impulse, |lane, row| kept[lane].normal_impulses = row);
            L::scatter(loads, |lane, [load, weight, ..]| (kept[lane].load, kept[lane].weight) = (load, weight));
            for (offset, remembered) in kept[..L::WIDTH].iter_mut().enumerate() {
                remembered.is_deep = block.members.deep >> (lane + offset) & 1 == 1;
                writer.write(block, lane + offset, remembered);
            }
        }
    }
}

/// A row's impulse, or zero if it is too small to matter to the lightest body.
#[inline(always)]
fn flushed<L: Lanes>(row: &Row, lane: usize) -> L {
    let impulse = row.impulse.get::<L>(lane);
    L::select(impulse.abs().lt(L::splat(1e-18)), L::zero(), impulse)
}
