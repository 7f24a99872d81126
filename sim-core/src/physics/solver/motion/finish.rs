//! Writes the bodies' new poses and velocities, and notes how far each has moved.

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering};

use super::attitude::{self, Attitude};
use super::caps::{capped, spin_cap, tumbles};
use super::coasting::Start;
use super::twist::{Response, Responses, Twist, Twists, load_rotation};
use super::{BODIES_PER_CHUNK, Motions, free_rotation};
use crate::lanes::{Lanes, Mask, Quats, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::physics::bodies::{Extra, Extras, Travel};
use crate::physics::collide::RoundedBox;
use crate::physics::colliders::Fixture;
use crate::physics::constants::{MAX_METRES_PER_SECOND, STILL_METRES_PER_SECOND, STILL_SECONDS, SUB_STEPS};
use crate::physics::parameters::Parameters;
use crate::physics::solver::constrained::Constrained;
use crate::physics::space::Space;
use crate::position::{is_far, two_sum};
use crate::threads::split::{Chunks, split_struct};
use crate::threads::team::ThreadTeam;

split_struct! {
    struct Finish<'a> {
        position: [&'a mut [f32]; 3],
/// Empty unless they are in use.
remainder: [Chunks<'a, f32>; 3],
        rotation: [&'a mut [f32]; 4],
        velocity: [&'a mut [f32]; 3],
        spin: [&'a mut [f32]; 3],
        still_seconds: [&'a mut [f32]; 1],
        loads: [[&'a mut [f32]; 3]; 2],
        start_rotations: &'a mut [[f32; 4]],
        inverse_mass: [&'a [f32]; 1],
        inverse_inertia: [&'a [f32]; 3],
        extra: &'a [u32],
        colliders: &'a [Fixture],
        travel: &'a mut [Travel],
        velocities: &'a [Twist],
        displacements: &'a [Twist],
        responses: &'a [Response],
    }
}

impl Motions<'_> {
    /// Writes the bodies' new state, and returns their old rotations.
    pub fn finish<'s>(
        self,
        space: &mut Space<'_>,
        parameters: &Parameters,
        scratch: &'s Arena<'_>,
        team: &ThreadTeam<'_>,
    ) -> &'s [[f32; 4]] {
        let (awake, rows, bodies) = (self.rows, padded(self.rows), &mut space.bodies);
        let (extras, start_rotations) = (&*bodies.extras, scratch.scratch(rows));
        let streams = Finish {
            position: bodies.position.columns_mut(rows),
            remainder: bodies.remainder.columns_mut(rows).map(|column| Chunks(column, 1)),
            rotation: bodies.rotation.columns_mut(rows),
            velocity: bodies.velocity.columns_mut(rows),
            spin: bodies.spin.columns_mut(rows),
            still_seconds: bodies.still_seconds.columns_mut(rows),
            loads: [bodies.force.columns_mut(rows), bodies.torque.columns_mut(rows)],
            start_rotations: &mut *start_rotations,
            inverse_mass: bodies.inverse_mass.columns(rows),
            inverse_inertia: bodies.inverse_inertia.columns(rows),
            extra: bodies.extra.padded(rows),
            colliders: space.colliders.own.fixture.padded(rows),
            travel: bodies.travel.padded_mut(rows),
            velocities: self.velocities,
            displacements: self.displacements,
            responses: self.responses,
        };
        let (simd, attitudes, constrained) = (team.simd, &*self.attitudes, self.constrained);
        let any_is_far = &AtomicBool::new(false);
        team.for_each(streams, rows, BODIES_PER_CHUNK, |first, part| {
            let attitudes = attitudes.get(first..).filter(|_| constrained.has_any_near(first)).unwrap_or_default();
            if dispatch!(simd, finish_rows(part, (attitudes, extras, constrained), first..awake, parameters)) {
                any_is_far.store(true, Ordering::Relaxed);
            }
        });
        if any_is_far.load(Ordering::Relaxed) {
            bodies.remainder.start_using(bodies.slot.len());
        }
        start_rotations
    }
}

/// Returns whether any is far from the world's origin.
#[inline(always)]
fn finish_rows<L: Lanes>(
    mut part: Finish<'_>,
    (attitudes, extras, constrained): (&[Attitude], &[Extra], Constrained<'_>),
    left: Range<usize>,
    &Parameters { gravity, tick_seconds: seconds, .. }: &Parameters,
) -> bool {
    let mut any_is_far = false;
    let (sub_step_seconds, awake, rows) = (seconds / SUB_STEPS as f32, left.len(), part.travel.len().min(left.len()));
    for row in (0..rows).step_by(L::WIDTH) {
        // The lanes past the last awake body may hold bodies at rest, which must not change.
        let (live, lanes) = (L::first(awake - row), row..row + L::WIDTH);
        let (colliders, extra) =
            (&part.colliders[lanes.clone()], Extras::<L>::of_rows(extras, &part.extra[row..], awake - row));
        let shape = RoundedBox::from_row(L::gather(|lane| colliders[lane].core_row()));
        let (moments, start) = (Vec3s::<L>::load(&part.inverse_inertia, row), load_rotation::<L>(&part.rotation, row));
        let (inverse_mass, start_rotations) =
            (L::load(&part.inverse_mass[0][row..]), &mut part.start_rotations[lanes.clone()]);
        let (dynamic, mut tumbling) = (live & inverse_mass.gt(L::zero()), live & tumbles(moments));
        L::scatter(start.to_row(), |lane, values| start_rotations[lane] = values);

        let is_solved = constrained.lanes::<L>(left.start + row);
        let [mut end, mut moved] = [Twists { linear: Vec3s::zero(), angular: Vec3s::zero() }; 2];
        if (live & !is_solved).any() {
            let stored =
                [Vec3s::load(&part.velocity, row), Vec3s::load(&part.spin, row), Vec3s::load(&part.loads[0], row)];
            [end, moved] = Start::new(stored, (inverse_mass, tumbling), extra.as_ref(), (gravity, sub_step_seconds))
                .coast(sub_step_seconds);
        }
        if is_solved.any() {
            let responses = &part.responses[lanes.clone()];
            let basis = Responses::<L>::gather(|lane| &responses[lane]).basis;
            for (twists, solved) in [(&mut end, part.velocities), (&mut moved, part.displacements)] {
                let solved = &solved[lanes.clone()];
                let Twists { linear, angular } = Twists::<L>::gather(|lane| solved[lane]);
                twists.linear = Vec3s::select(is_solved, linear, twists.linear);
                twists.angular = Vec3s::select(is_solved, basis * angular, twists.angular);
            }
        }

        let (speed_cap, spin_cap) = (L::splat(MAX_METRES_PER_SECOND), spin_cap::<L>(tumbling, sub_step_seconds));
        let (velocity, mut spin) = (capped(end.linear, speed_cap, dynamic), capped(end.angular, spin_cap, dynamic));
        let shift = capped(moved.linear, speed_cap * seconds, dynamic).flushed();
        let turn = capped(moved.angular, spin_cap * seconds, dynamic);
        let (rotation, mut principal) = (Quats::from_turn(turn) * start, start);
        if let Some(extra) = &extra {
            (tumbling, principal) = (tumbling & extra.turns_freely(), extra.principal(start));
        }
        // Where the principal axes have got to, in the lanes that are not turned steadily.
        let (mut turned, mut is_turned) = (principal, tumbling);
        if let Some(attitudes) = attitudes.get(lanes.clone()) {
            let [attitude, [.., mode]] = L::gather_twice(|lane| attitudes[lane]);
            let tracked = dynamic & mode.gt(L::splat(attitude::UNTRACKED));
            (turned, is_turned, tumbling) = (Quats::from_row(attitude), tumbling | tracked, tumbling & !tracked);
        }
        if tumbling.any() {
            let (tumbled, new_spin) = free_rotation::tumble(principal, moments, turn, spin, seconds, tumbling);
            (turned, spin) = (Quats::select(tumbling, tumbled, turned), Vec3s::select(tumbling, new_spin, spin));
        }
        if let Some(extra) = &extra {
            turned = Quats::select(extra.is_skewed(), turned * extra.axes.conjugate(), turned);
        }
        let rotation = Quats::select(is_turned, turned, rotation);
        let rotation = rotation.normalized();
        let rotation = Quats::select(live, Quats { xyz: rotation.xyz.flushed(), w: rotation.w.flushed() }, start);

        let position = Vec3s::load(&part.position, row);
        let (mut of_origin, mut eccentricity) = (shift, L::zero());
        if let Some(extra) = &extra {
            // The origin swings about the centre.
            let swing = (start.rotate(extra.centre) - rotation.rotate(extra.centre)).flushed();
            (of_origin, eccentricity) = (shift + swing, extra.eccentricity);
        }
        let mut moved_to = position + of_origin;
        let far = live & (is_far(position) | is_far(moved_to));
        any_is_far |= far.any();
        if let [Chunks(x @ [_, ..], _), Chunks(y, _), Chunks(z, _)] = &mut part.remainder
            && far.any()
        {
            let remainders = &mut [&mut **x, y, z];
            let before = Vec3s::load(remainders, row);
            let [rounded, lost] = two_sum(position, before + of_origin);
            moved_to = Vec3s::select(far, rounded, moved_to);
            let after = Vec3s::select(is_far(moved_to), lost.flushed(), Vec3s::zero());
            Vec3s::select(far, after, before).store(remainders, row);
        }
        Vec3s::select(live, moved_to, position).store(&mut part.position, row);
        for (column, values) in part.rotation.iter_mut().zip(rotation.to_row()) {
            values.store(&mut column[row..]);
        }
        Vec3s::select(dynamic, velocity.flushed(), Vec3s::load(&part.velocity, row)).store(&mut part.velocity, row);
        Vec3s::select(dynamic, spin.flushed(), Vec3s::load(&part.spin, row)).store(&mut part.spin, row);
        let swept = shape.swept_by(start.conjugate().rotate(turn)) + turn.length() * eccentricity;
        let travel = &mut part.travel[lanes][..L::WIDTH.min(awake - row)];
        L::scatter(shift.to_row(swept.flushed()), |lane, values| {
            travel.get_mut(lane).into_iter().for_each(|travel| *travel = bytemuck::cast(values));
        });

        // By how it moved, since joints and contacts that disagree leave a speed that goes nowhere. A kinematic body must
        // stop dead.
        let speed = (shift.length() + swept + turn.length() * shape.radius) * (1.0 / seconds);
        let still = speed.le(L::select(dynamic, L::splat(STILL_METRES_PER_SECOND), L::zero()));
        let before = L::load(&part.still_seconds[0][row..]);
        let after = L::select(still, (before + seconds).min(L::splat(STILL_SECONDS)), L::zero());
        L::select(live, after, before).store(&mut part.still_seconds[0][row..]);
    }
    part.loads.as_flattened_mut().iter_mut().for_each(|column| column[..rows].fill(0.0));
    any_is_far
}
