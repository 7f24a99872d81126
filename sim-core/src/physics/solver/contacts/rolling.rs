//! Resistance to rolling and to spinning.
//!
//! ```text
//! J = [0, -t, 0, t] for each tangent t,  |impulse| <= resistance * radius * normal impulse
//! ```
//!
//! The same bound is added to that of the twist. Few contacts resist, so the rows' arms are not kept in the block.

use glam::{Vec2, Vec3};

use super::block::ContactBlock;
use super::prepare::Inputs;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::colliders::ColliderView;
use crate::physics::contacts::{Link, link_marks};
use crate::physics::shapes::{Convex, ShapeKind};
use crate::physics::solver::entry::readable;
use crate::physics::solver::members::indices;
use crate::physics::solver::motion::{Response, Responses, Twists};
use crate::physics::solver::sub_step::SubStep;
use crate::physics::space::Space;

/// A cylinder whose axis is this near to the normal stands on its end, and has nothing to roll on.
const STANDING_SINE: f32 = 0.01;

/// Of the resistance, what is left against tipping over. With more, a barrel can sleep balanced on its rim. With none, the
/// two rows would be one.
const TIPPING_SHARE: f32 = 0.01;

/// The rows of one contact in each lane.
pub struct Rows<L> {
    /// For each tangent, the scaled torque of a unit impulse on A and on B.
    pub arms: [[Vec3s<L>; 2]; 2],
    weights: [L; 2],
}

impl<L: Lanes> Rows<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(block: &ContactBlock, lane: usize, responses: &[Response]) -> Self {
        let [first, second] = block.tangent_directions::<L>(lane);
        let shares: [L; 2] = [block.tipping[0].get(lane), block.tipping[1].get(lane)];
        let unresisted = (first * shares[0] + second * shares[1]) * L::splat(1.0 - TIPPING_SHARE);
        let tangents = [first - unresisted * shares[0], second - unresisted * shares[1]];
        let mut rows = Self { arms: [[Vec3s::zero(); 2]; 2], weights: [L::zero(); 2] };
        for side in 0..2 {
            let bodies = indices::<L>(&block.members.rows[side], lane);
            let Responses { basis, weight, .. } = Responses::<L>::gather(|lane| &responses[readable(bodies[lane])]);
            (rows.arms[0][side], rows.arms[1][side]) =
                (basis.transposed_mul(tangents[0]), basis.transposed_mul(tangents[1]));
            rows.weights[side] = weight;
        }
        rows
    }

    #[inline(always)]
    pub fn apply(&self, impulses: [L; 2], a: &mut Twists<L>, b: &mut Twists<L>) {
        a.angular -= (self.arms[0][0] * impulses[0] + self.arms[1][0] * impulses[1]) * self.weights[0];
        b.angular += (self.arms[0][1] * impulses[0] + self.arms[1][1] * impulses[1]) * self.weights[1];
    }

    /// Returns the change of the impulses, for a normal impulse of `load`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve(&self, block: &mut ContactBlock, lane: usize, load: L, a: &Twists<L>, b: &Twists<L>) -> [L; 2] {
        let ([u, v], [of_a, of_b]) = (self.arms, self.weights);
        // One mass for both keeps the torque against the roll, whatever the inertia. This one never overshoots.
        let (uu, vv) = (u[0].dot(u[0]) * of_a + u[1].dot(u[1]) * of_b, v[0].dot(v[0]) * of_a + v[1].dot(v[1]) * of_b);
        let mass = (uu.max(vv) + (u[0].dot(v[0]) * of_a + u[1].dot(v[1]) * of_b).abs()).recip_above(1e-30);
        let before: [L; 2] = [block.rolling_impulses[0].get(lane), block.rolling_impulses[1].get(lane)];
        let first = before[0] - (u[1].dot(b.angular) - u[0].dot(a.angular)) * mass;
        let second = before[1] - (v[1].dot(b.angular) - v[0].dot(a.angular)) * mass;
        let size = (first * first + second * second).sqrt().max(L::splat(1e-30));
        let share = (load * block.resistances[0].get::<L>(lane) / size).min(L::splat(1.0));
        block.rolling_impulses[0].set(lane, first * share);
        block.rolling_impulses[1].set(lane, second * share);
        [first * share - before[0], second * share - before[1]]
    }
}

#[inline(never)]
pub fn prepare(inputs: &Inputs<'_>, block: &mut ContactBlock) {
    for (lane, contact) in block.members.constraints.into_iter().enumerate() {
        let link = inputs.links.get(contact as usize).filter(|link| link.marks & link_marks::RESISTS != 0);
        let ([rolling, spinning], axis) = link.map_or(([0.0; 2], None), |link| resistances(inputs.view.space, link));
        let across = axis.map(|axis| Vec2::from(block.tangent_directions::<f32>(lane).map(|it| axis.dot(it.into()))));
        let stands = across.is_some_and(|across| across.length() < STANDING_SINE);
        [block.resistances[0].0[lane], block.resistances[1].0[lane]] = [if stands { 0.0 } else { rolling }, spinning];
        [block.tipping[0].0[lane], block.tipping[1].0[lane]] =
            across.unwrap_or_default().perp().normalize_or_zero().into();
        let impulse =
            |tangent: Vec3s<f32>| link.map_or(0.0, |_| inputs.rolling_impulses[contact as usize].dot(tangent.into()));
        let impulses = if link.is_some() { block.tangent_directions(lane).map(impulse) } else { [0.0; 2] };
        [block.rolling_impulses[0].0[lane], block.rolling_impulses[1].0[lane]] =
            impulses.map(|it| if stands { 0.0 } else { it * inputs.step.scale });
    }
}

pub fn remember(blocks: &[ContactBlock], impulses: &mut [Vec3], step: SubStep) {
    for block in blocks.iter().filter(|block| block.members.resists != 0) {
        for lane in (0..block.members.count as usize).filter(|&lane| block.resistances[0].0[lane] > 0.0) {
            let ([first, second], [along_first, along_second]) =
                (block.tangent_directions::<f32>(lane), &block.rolling_impulses);
            let impulse = Vec3::from(first * along_first.0[lane] + second * along_second.0[lane]) / step.scale;
            impulses[block.members.constraints[lane] as usize] =
                if impulse.abs().max_element() < 1e-18 { Vec3::ZERO } else { impulse };
        }
    }
}

/// Each is the larger of the two, times the radius of what rolls. With them is its axis, if it rolls about only one.
fn resistances(space: &Space<'_>, link: &Link) -> ([f32; 2], Option<Vec3>) {
    let colliders = [link.a, link.b].map(|key| space.collider(key));
    let smallest = |radius: fn(ColliderView<'_>) -> f32| {
        let rolling = colliders.into_iter().filter(|it| it.is_dynamic()).map(|it| (radius(it), it));
        rolling.filter(|it| it.0 > 0.0).reduce(|first, second| if second.0 < first.0 { second } else { first })
    };
    let round = smallest(|it| it.shape().geometry().map_or(0.0, |geometry| geometry.rolling_radius()));
    let curved = round.filter(|(_, it)| it.shape().geometry().is_some_and(|geometry| geometry.is_curved()));
    // A hull or a compound may be all but round. A box does not roll.
    let nearly_round = || smallest(|it| if it.shape().kind() == ShapeKind::Box { 0.0 } else { it.shape().thickness });
    let ([a, b], radius) =
        (colliders.map(ColliderView::properties), round.or_else(nearly_round).map_or(0.0, |it| it.0));
    let larger = [
        Lanes::max(a.rolling_resistance, b.rolling_resistance),
        Lanes::max(a.spinning_resistance(), b.spinning_resistance()),
    ];
    (larger.map(|it| it * radius), curved.map(|(_, it)| it.axes().turn(Vec3::Y)))
}
