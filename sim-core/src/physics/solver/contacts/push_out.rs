//! Parts bodies that overlap deeply, by moving them and not by giving them speed.
//!
//! Springs would push each pair apart at its own speed, and through a crowd those speeds add up. So a deep contact's
//! spring is off, and this moves each body no faster than the push-out speed, however many it overlaps.

use glam::Vec3;

use super::block::ContactBlock;
use crate::Random;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::collide::UNUSED;
use crate::physics::constants::{DEEP_PUSH_OUT_SHARE, PUSH_OUT_METRES_PER_SECOND};
use crate::physics::solver::entry::{READ_ONLY, readable};
use crate::physics::solver::motion::{Motions, Response, Responses, Twist};
use crate::physics::solver::sub_step::SubStep;

/// Before the sub-steps, while the displacements are zero.
pub fn separate(blocks: &[ContactBlock], motions: &mut Motions<'_>, step: SubStep) {
    if blocks.iter().all(|block| block.members.deep == 0) {
        return;
    }
    let (shifts, most) = (&mut *motions.displacements, PUSH_OUT_METRES_PER_SECOND * step.seconds * step.count as f32);
    for (block, lane) in lanes(blocks.iter().filter(|block| block.members.deep != 0)) {
        if block.push_out.0[lane] == 0.0 {
            let parting = Lanes::min(-least_separation(block, lane) * DEEP_PUSH_OUT_SHARE, most);
            part(block, lane, way_out(block, lane, motions.responses), parting, most, shifts);
        }
    }
    // None may be pushed into what cannot give way.
    for (block, lane) in lanes(blocks.iter()) {
        let [a, b] = [block.members.rows[0][lane], block.members.rows[1][lane]];
        if (a | b) & READ_ONLY != 0 && shifts[a.min(b) as usize][0] != [0.0; 4] {
            let normal = Vec3s::get(&block.normal, lane).into();
            part(block, lane, normal, -Lanes::max(least_separation(block, lane), 0.0), most, shifts);
        }
    }
}

fn lanes<'a>(blocks: impl Iterator<Item = &'a ContactBlock>) -> impl Iterator<Item = (&'a ContactBlock, usize)> {
    blocks.flat_map(|block| (0..block.members.count as usize).map(move |lane| (block, lane)))
}

fn least_separation(block: &ContactBlock, lane: usize) -> f32 {
    block.points[..block.members.points()].iter().map(|point| point.separation.0[lane]).fold(UNUSED, Lanes::min)
}

/// Balls at one point have any normal. With the same one for each pair, they would part as a line.
fn way_out(block: &ContactBlock, lane: usize, responses: &[Response]) -> Vec3 {
    let [a, b] = [0, 1].map(|side| readable(block.members.rows[side][lane]));
    let thickness = |row: usize| Responses::<f32>::gather(|_| &responses[row]).thickness;
    let is_concentric = -least_separation(block, lane) >= 0.9999 * (thickness(a) + thickness(b));
    if is_concentric {
        Random::new((a as u64) << 32 | b as u64).direction()
    } else {
        Vec3s::get(&block.normal, lane).into()
    }
}

/// Shifts a contact's bodies until they have parted by `parting`, but neither by more than `most` in all.
fn part(block: &ContactBlock, lane: usize, normal: Vec3, parting: f32, most: f32, shifts: &mut [Twist]) {
    let rows = [0, 1].map(|side| readable(block.members.rows[side][lane]));
    let [a, b] = rows.map(|row| Vec3::from_slice(&shifts[row][0]));
    let shortfall = parting - (b - a).dot(normal);
    if shortfall > 0.0 {
        let inverse_masses = block.inverse_masses.each_ref().map(|it| it.0[lane]);
        let amount = shortfall / (inverse_masses[0] + inverse_masses[1]);
        for (side, (shift, sign)) in
            [(a, -1.0), (b, 1.0)].into_iter().enumerate().filter(|it| inverse_masses[it.0] > 0.0)
        {
            let movement = if block.members.extra == 0 { Vec3::ONE } else { block.movement::<f32>(side, lane).into() };
            let shift = shift + normal * movement * (sign * amount * inverse_masses[side]);
            shifts[rows[side]][0] = shift.clamp_length_max(most).extend(0.0).to_array();
        }
    }
}
