//! A pair's two bodies on their way through the coming tick: when they meet, and what the solver must know of that.

use glam::Vec3;

use super::advancement::{Course, Crossing, first_hits, is_usual};
use super::sweep::Sweep;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::collide::UNUSED;
use crate::physics::colliders::ColliderView;
use crate::physics::constants::{
    APART_SINKING_SHARE, PLASTIC_RESTITUTION, SLIDING_SINKING_SHARE, SOLVER_LEAD_TICKS, SPECULATIVE_METRES,
    SWEEP_OVERLAP_METRES,
};
use crate::physics::contacts::{Contacts, Manifolds, Pair};
use crate::physics::geometry::Pose;
use crate::physics::space::{Forecast, Forecasts, Space};

/// A gap under this, and under the share of the thinner half thickness, is a touch.
const TOUCH_METRES: f32 = 1e-3;
const TOUCH_SHARE: f32 = 0.02;
/// Less than this is lost to rounding.
const LEAST_SINKING_METRES: f32 = 5e-5;
/// A path is straight only in a frame that turns little, so a sweep is cut into stretches of this much turn.
const FRAME_RADIANS: f32 = 0.3;

/// Of those that can be moved, since ground may be any thickness.
pub fn least_thickness(colliders: [ColliderView<'_>; 2]) -> f32 {
    colliders.iter().filter(|it| it.is_dynamic()).map(|it| it.shape().thickness).fold(f32::MAX, Lanes::min)
}

pub fn touches(colliders: [ColliderView<'_>; 2], gap: f32) -> bool {
    gap <= TOUCH_METRES && gap <= TOUCH_SHARE * least_thickness(colliders)
}

/// A pair's two bodies, part of the way through the tick.
#[derive(Clone, Copy)]
pub struct Approach<'a> {
    pub colliders: [ColliderView<'a>; 2],
    /// From each origin to its centre, in its own frame.
    centres: [Vec3; 2],
    /// Of each centre, at the start of the tick and at `fraction`.
    starts: [Pose<f32>; 2],
    poses: [Pose<f32>; 2],
    motions: [Forecast; 2],
    fraction: f32,
    pub sinking: f32,
    sliding_sinking: f32,
    /// Whether it touches, and so has the contacts of the parts that move little.
    pub keeps_contacts: bool,
}

impl<'a> Approach<'a> {
    pub fn new(space: &Space<'_>, forecasts: Forecasts<'_>, colliders: [ColliderView<'a>; 2], gap: f32) -> Self {
        let (rows, thickness) = (colliders.map(|it| it.row), least_thickness(colliders));
        let allowed = |share: f32| (share * thickness).clamp(LEAST_SINKING_METRES, SWEEP_OVERLAP_METRES);
        let sliding_sinking = allowed(SLIDING_SINKING_SHARE) - Lanes::min(gap, 0.0);
        let starts = rows.map(|row| space.centre_pose(row, space.bodies.origin_of_pair(rows)));
        Self {
            colliders,
            centres: rows.map(|row| space.bodies.extra(row).centre),
            starts,
            poses: starts,
            motions: rows.map(|row| *forecasts.of(row)),
            fraction: 0.0,
            sinking: if touches(colliders, gap) { sliding_sinking } else { allowed(APART_SINKING_SHARE) },
            sliding_sinking,
            keeps_contacts: touches(colliders, gap),
        }
    }

    /// Sets each of `out` to the fraction of the tick at which that pair next meets.
    pub fn times_of_impact(space: &'a Space<'a>, all: &[Self], out: &mut [Option<f32>]) {
        let crossing = |index: usize| {
            let it @ &Self { colliders, sinking, .. } = &all[index];
            is_usual(space, colliders).then(|| Crossing { colliders, courses: [it.course(0), it.course(1)], sinking })
        };
        for ((it, out), hit) in all.iter().zip(out).zip(first_hits(space, all.len(), &crossing)) {
            *out = match hit {
                Some(hit) => (hit < 1.0).then_some(it.fraction + (1.0 - it.fraction) * hit),
                None => it.time_of_impact(space),
            };
        }
    }

    /// What is left of the tick for one collider.
    #[inline(always)]
    fn course(&self, side: usize) -> Course {
        let (centre, motion, left) = (self.poses[side], &self.motions[side], 1.0 - self.fraction);
        Course {
            centre: centre.origin(),
            pose: self.colliders[side].pose_with(Pose::new(-centre.turn(self.centres[side]), centre.rotation)),
            shift: motion.shift * left,
            turn: motion.visible_turn() * left,
            turn_metres: motion.turn_metres * left,
        }
    }

    /// The fraction of the tick at which they next meet, for any shapes and any turn.
    fn time_of_impact(&self, space: &Space<'_>) -> Option<f32> {
        let (colliders, angles) = (self.colliders, self.motions.map(|it| it.visible_turn().length()));
        let is_b_the_frame = colliders[1].shape().kind().is_surface()
            || if angles[0] == angles[1] { colliders[0].is_dynamic() } else { angles[1] < angles[0] };
        let (own, frame) = if is_b_the_frame { (0, 1) } else { (1, 0) };
        let (left, other) = (1.0 - self.fraction, colliders[frame]);
        let stretches = Lanes::floor(angles[frame] * left / FRAME_RADIANS) + 1.0;
        let at = |side: usize, stretch: f32| self.motions[side].apply(self.poses[side], left * stretch / stretches);
        let frame_at = |stretch: f32| other.pose_with(at(frame, stretch).then(Pose::at(-self.centres[frame])));
        (0..stretches as u32).map(|it| it as f32).find_map(|stretch| {
            let (ends, origin) = ([at(own, stretch), at(own, stretch + 1.0)], colliders[own].origin_with(other));
            let whole = Sweep::between(space, colliders[own].row, ends, origin);
            let mut seen = whole.of_part(colliders[own]).relative_to(frame_at(stretch), frame_at(stretch + 1.0));
            seen.path.sinking = self.sinking;
            let seen =
                seen.ignoring_parts_under(if self.keeps_contacts { SPECULATIVE_METRES / stretches } else { 0.0 });
            let hit = seen.first_hit(other, seen.bounds()).fraction;
            (hit < 1.0).then(|| self.fraction + left * (stretch + hit) / stretches)
        })
    }

    /// Whether none of the pair's contacts would act after all, and only a bound on the turning said so.
    pub fn is_near_by_turning(&self, contacts: &Contacts<'_>, pair: &Pair) -> bool {
        contacts.chain(pair.contact).all(|contact| {
            let manifold = contacts.manifolds[contact as usize].unpack();
            (0..4).all(|point| self.closing(&manifold, point) * SOLVER_LEAD_TICKS <= manifold.separation[point])
        })
    }

    pub fn advance_to(&mut self, fraction: f32) {
        self.poses = [0, 1].map(|side| self.motions[side].apply(self.poses[side], fraction - self.fraction));
        self.fraction = fraction;
    }

    /// The most that their points still move against each other in this tick.
    pub fn metres_left(&self) -> f32 {
        let [a, b] = &self.motions;
        (a.shift.distance(b.shift) + a.turn_metres + b.turn_metres) * (1.0 - self.fraction)
    }

    /// How far A's centre has moved against B's.
    pub fn moved(&self) -> Vec3 {
        (self.poses[0].origin() - self.starts[0].origin()) - (self.poses[1].origin() - self.starts[1].origin())
    }

    /// Of the bodies' origins.
    pub fn body_poses(&self) -> [Pose<f32>; 2] {
        [0, 1].map(|side| self.poses[side].shifted(-self.poses[side].turn(self.centres[side])))
    }

    /// How far the turning of a whole tick closes a point's gap.
    fn closing_by_turning(&self, manifold: &Manifolds<f32>, point: usize) -> f32 {
        let anchors = [manifold.anchor[point], manifold.anchor[point] + manifold.offset].map(Vec3::from);
        let [a, b] =
            [0, 1].map(|side| self.motions[side].turn.cross(anchors[side] - self.poses[side].turn(self.centres[side])));
        (a - b).dot(manifold.normal.into())
    }

    fn closing(&self, manifold: &Manifolds<f32>, point: usize) -> f32 {
        (self.motions[0].shift - self.motions[1].shift).dot(manifold.normal.into())
            + self.closing_by_turning(manifold, point)
    }

    /// A manifold that was found here, as the solver must see it at the start of the tick. There is none if it will not act, or
    /// if its plane would stop the bodies on their way to where they had `moved` before.
    pub fn seen_from_start(&self, mut manifold: Manifolds<f32>, moved_before: Vec3) -> Option<Manifolds<f32>> {
        let (normal, left, mut acts) = (Vec3::from(manifold.normal), 1.0 - self.fraction, false);
        for point in (0..4).filter({
            let separations = manifold.separation;
            move |&point| separations[point] < 0.5 * UNUSED
        }) {
            let (closing, separation) = (self.closing(&manifold, point), manifold.separation[point]);
            let gap = separation + normal.dot(self.moved()) + self.closing_by_turning(&manifold, point) * self.fraction;
            let is_in_the_way =
                moved_before != Vec3::ZERO && Lanes::min(gap, gap - normal.dot(moved_before)) < -self.sinking;
            if is_in_the_way {
                return None;
            }
            acts |= closing > 0.5 * self.sinking && closing * left > separation;
            manifold.separation[point] = Lanes::max(gap, 0.0);
        }
        // The solver finds the arms from the centres as they are at the start.
        let [a, b] = [0, 1].map(|side| {
            Vec3s::splat(self.starts[side].turn(self.centres[side]) - self.poses[side].turn(self.centres[side]))
        });
        (manifold.anchor, manifold.offset) = (manifold.anchor.map(|anchor| anchor + a), manifold.offset + b - a);
        (manifold.impulse, manifold.friction_impulse, manifold.twist_impulse) = ([0.0; 4], Vec3s::zero(), 0.0);
        manifold.restitution = Lanes::max(manifold.restitution, PLASTIC_RESTITUTION);
        acts.then_some(manifold)
    }

    /// Turns one body's path along a contact, or off it.
    pub fn deflect(&mut self, side: usize, manifold: &Manifolds<f32>) {
        let normal = Vec3::from(manifold.normal) * [1.0, -1.0][side];
        let closing = Lanes::max((self.motions[side].shift - self.motions[1 - side].shift).dot(normal), 0.0);
        self.motions[side].shift -= normal * (closing * (1.0 + manifold.restitution));
        self.sinking = self.sliding_sinking;
    }
}
