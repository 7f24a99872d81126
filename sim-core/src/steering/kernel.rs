//! One tick of the agent in each lane: look around, weigh what it wants, and move.
//!
//! A behaviour that no lane has is skipped. It would have added exactly zero, so no bit depends on who shares a vector.

use glam::Vec3;

use super::behaviours::{self, DesiredVelocity, Neighbours, REACTION_SECONDS, direction, limited};
use super::flock::Record;
use super::obstacles::{LOOK_AHEAD_SECONDS, Nearby, Walker};
use super::step::{Output, Scene};
use crate::check;
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Vec3s};

macro_rules! gather {
    ($from:ident.$row:ident) => {
        L::gather(
            #[inline(always)]
            |lane| $from[lane].$row,
        )
    };
}

/// The flock of each lane.
struct Flocks<'a> {
    each: [&'a Record; BLOCK_LANES],
    are_one: bool,
}

impl Flocks<'_> {
    #[inline(always)]
    fn row<L: Lanes>(&self, of: impl Fn(&Record) -> &[f32; 4]) -> [L; 4] {
        if self.are_one {
            let [a, b, c, d] = *of(self.each[0]);
            return [L::splat(a), L::splat(b), L::splat(c), L::splat(d)];
        }
        L::gather(
            #[inline(always)]
            |lane| *of(self.each[lane]),
        )
    }
}

struct Agent<'a, L> {
    flocks: &'a Flocks<'a>,
    position: Vec3s<L>,
    velocity: Vec3s<L>,
    /// One along each axis that it moves on.
    freedom: Vec3s<L>,
    max_speed: L,
    max_acceleration: L,
    wander_direction: Vec3s<L>,
}

/// Steers the rows from `row` on, and writes them from `at` on.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn steer<L: Lanes>(
    scene: &Scene<'_>,
    nearby: &Nearby<'_>,
    flow: Vec3s<L>,
    row: usize,
    out: &mut Output<'_>,
    at: usize,
) {
    let (seen, private) = (&scene.grid.seen[row..][..L::WIDTH], &scene.grid.private[row..][..L::WIDTH]);
    let ((position, flock), seconds) = (Vec3s::from_row(gather!(seen.position)), scene.seconds);
    let are_one = !(flock - seen[0].position[3]).abs().gt(L::zero()).any();
    let mut flocks = Flocks { each: [&scene.flocks[seen[0].position[3] as usize]; BLOCK_LANES], are_one };
    if !are_one {
        flocks.each.iter_mut().zip(seen).for_each(|(flock, seen)| *flock = &scene.flocks[seen.position[3] as usize]);
    }
    let neighbours = sum_neighbours(scene, &flocks, position, flock, row);

    let [max_speed, max_acceleration, radius, flies] = flocks.row(|it| &it.limits);
    let (freedom, reaction) = (Vec3s::new(L::splat(1.0), flies, L::splat(1.0)), Lanes::max(REACTION_SECONDS, seconds));
    let (velocity, own_target) = (Vec3s::from_row(gather!(seen.velocity)).0, gather!(private.target));
    let (wander_direction, mut noise) = Vec3s::from_row(gather!(private.wander));
    let wander_direction = behaviours::wander(wander_direction, &mut noise, freedom, seconds);
    let agent = Agent { flocks: &flocks, position, velocity, freedom, max_speed, max_acceleration, wander_direction };
    let (mut desired, [flee, wander, alignment, avoidance]) =
        (DesiredVelocity::none(), flocks.row(|it| &it.other_weights));
    desired.add(wander_direction * max_speed, wander);
    agent.flee(&mut desired, flee);
    let push = agent.steer_with_neighbours(&mut desired, &neighbours, alignment);
    agent.aim(&mut desired, own_target, flow, reaction);

    let (heading, speed) = direction(velocity * freedom);
    let (look, step) = (speed.min(max_speed) * LOOK_AHEAD_SECONDS + max_speed * seconds, max_speed * seconds);
    let walker = Walker { position, heading, freedom, radius, look, avoids: avoidance.gt(L::zero()) };
    let (swerve, may_touch) = nearby.avoid(&walker, step);

    let change = (desired.change_from(velocity) + (push + swerve * (avoidance * 2.0)) * max_speed) * freedom;
    let change = limited(change * L::splat(seconds / reaction), max_acceleration * seconds);
    let mut velocity = limited(velocity * freedom + change, max_speed).flushed();
    let mut moved = position + velocity * L::splat(seconds);
    if may_touch {
        nearby.push_out(&walker, step, &mut moved, &mut velocity);
    }

    moved.within(Vec3s::splat(Vec3::splat(check::MAX_MAGNITUDE))).store(&mut out.position, at);
    velocity.store(&mut out.velocity, at);
    flock.store(&mut out.flock[0][at..]);
    for (part, value) in wander_direction.to_row(noise).into_iter().enumerate() {
        value.store(&mut out.wander[part][at..]);
        own_target[part].store(&mut out.target[part][at..]);
    }
}

#[inline(always)]
fn sum_neighbours<L: Lanes>(
    scene: &Scene<'_>,
    flocks: &Flocks<'_>,
    position: Vec3s<L>,
    flock: L,
    row: usize,
) -> Neighbours<L> {
    let (grid, [sight, spacing, ..], mut runs) = (&scene.grid, flocks.row::<L>(|it| &it.neighbours), [[0; 2]; 27]);
    let runs =
        if scene.has_neighbours { grid.runs(row, (row + L::WIDTH).min(grid.slots.len()) - 1, &mut runs) } else { &[] };
    match (scene.is_level, scene.has_mixed_flocks) {
        (true, false) => Neighbours::of::<true, false>(position, flock, [sight, spacing], grid.seen, runs),
        (true, true) => Neighbours::of::<true, true>(position, flock, [sight, spacing], grid.seen, runs),
        (false, false) => Neighbours::of::<false, false>(position, flock, [sight, spacing], grid.seen, runs),
        (false, true) => Neighbours::of::<false, true>(position, flock, [sight, spacing], grid.seen, runs),
    }
}

impl<L: Lanes> Agent<'_, L> {
    /// Follows its field, or else heads for its target.
    #[inline(always)]
    fn aim(&self, desired: &mut DesiredVelocity<L>, own_target: [L; 4], flow: Vec3s<L>, reaction: f32) {
        let ([seek, arrive, pursue, follow], zero) = (self.flocks.row::<L>(|it| &it.target_weights), L::zero());
        let is_following = flow.length_squared().gt(zero) & follow.gt(zero);
        let (direct, has_own) = (L::select(is_following, zero, L::splat(1.0)), own_target[3].gt(zero));
        let target =
            Vec3s::select(has_own, Vec3s::from_row(own_target).0, Vec3s::from_row(self.flocks.row(|it| &it.target)).0);
        let to_target = (target - self.position) * self.freedom;
        let (toward, distance) = direction(to_target);
        desired.add(toward * self.max_speed, seek * direct);
        if arrive.gt(zero).any() {
            desired.add(
                toward * behaviours::arrival_speed(distance, self.max_speed, self.max_acceleration, reaction),
                arrive * direct,
            );
        }
        if pursue.gt(zero).any() {
            let velocity = Vec3s::from_row(self.flocks.row(|it| &it.target_velocity)).0 * self.freedom;
            let velocity = Vec3s::select(has_own, Vec3s::zero(), velocity);
            desired.add(
                behaviours::pursuit(to_target, distance, velocity, self.max_speed) * self.max_speed,
                pursue * direct,
            );
        }
        if follow.gt(zero).any() {
            // One that wants nothing else stops where its field ends.
            desired.add(flow * self.max_speed, L::select(is_following | desired.weight.le(zero), follow, zero));
        }
    }

    #[inline(always)]
    fn flee(&self, desired: &mut DesiredVelocity<L>, weight: L) {
        let (threat, radius) = Vec3s::<L>::from_row(self.flocks.row(|it| &it.threat));
        let is_afraid = (self.position - threat).length_squared().lt(radius * radius) & weight.gt(L::zero());
        if is_afraid.any() {
            let escape = ((self.position - threat) * self.freedom).direction_or(1e-6, self.wander_direction).0;
            desired.add(escape * self.max_speed, L::select(is_afraid, weight, L::zero()));
        }
    }

    /// Aligns, and returns the push of cohesion and separation as a share of its speed.
    ///
    /// A behaviour with no weight may look further than the cells reach, so its sums are left out altogether.
    #[inline(always)]
    fn steer_with_neighbours(
        &self,
        desired: &mut DesiredVelocity<L>,
        neighbours: &Neighbours<L>,
        alignment: L,
    ) -> Vec3s<L> {
        let ([sight, spacing, cohesion, separation], zero) = (self.flocks.row::<L>(|it| &it.neighbours), L::zero());
        let share = (neighbours.flockmates - 1.0).recip_above(0.5);
        desired.add((neighbours.velocities - self.velocity) * share, L::select(share.gt(zero), alignment, zero));
        let gathering =
            Vec3s::select(cohesion.gt(zero), neighbours.offsets * (-share * cohesion / sight), Vec3s::zero());
        let parting = limited(
            (neighbours.crowding * spacing + self.wander_direction * neighbours.ties()) * self.freedom,
            L::splat(2.0),
        );
        gathering + Vec3s::select(separation.gt(zero), parting * separation, Vec3s::zero())
    }
}
