//! One tick of the agent in each lane: look around, weigh what it wants, and move.
//!
//! A behaviour that no lane has is skipped. It would have added exactly zero, so no bit depends on who shares a vector.

use glam::Vec3;

use super::behaviours::{self, Company, REACTION_SECONDS, Wishes, direction, limited};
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
    /// The way that it wanders.
    way: Vec3s<L>,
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
    let company = look_around(scene, &flocks, position, flock, row);

    let [max_speed, max_acceleration, radius, flies] = flocks.row(|it| &it.limits);
    let (freedom, reaction) = (Vec3s::new(L::splat(1.0), flies, L::splat(1.0)), Lanes::max(REACTION_SECONDS, seconds));
    let (velocity, own_target) = (Vec3s::from_row(gather!(seen.velocity)).0, gather!(private.target));
    let (way, mut noise) = Vec3s::from_row(gather!(private.wander));
    let way = behaviours::wander(way, &mut noise, freedom, seconds);
    let agent = Agent { flocks: &flocks, position, velocity, freedom, max_speed, max_acceleration, way };
    let (mut wishes, [flee, wander, alignment, avoidance]) = (Wishes::none(), flocks.row(|it| &it.whims));
    wishes.add(way * max_speed, wander);
    agent.flee(&mut wishes, flee);
    let push = agent.keep_company(&mut wishes, &company, alignment);
    agent.aim(&mut wishes, own_target, flow, reaction);

    let (heading, speed) = direction(velocity * freedom);
    let (look, step) = (speed.min(max_speed) * LOOK_AHEAD_SECONDS + max_speed * seconds, max_speed * seconds);
    let walker = Walker { position, heading, freedom, radius, look, avoids: avoidance.gt(L::zero()) };
    let (dodge, may_touch) = nearby.dodge(&walker, step);

    let change = (wishes.change_from(velocity) + (push + dodge * (avoidance * 2.0)) * max_speed) * freedom;
    let change = limited(change * L::splat(seconds / reaction), max_acceleration * seconds);
    let mut velocity = limited(velocity * freedom + change, max_speed).flushed();
    let mut moved = position + velocity * L::splat(seconds);
    if may_touch {
        nearby.expel(&walker, step, &mut moved, &mut velocity);
    }

    moved.within(Vec3s::splat(Vec3::splat(check::MAX_MAGNITUDE))).store(&mut out.position, at);
    velocity.store(&mut out.velocity, at);
    flock.store(&mut out.flock[0][at..]);
    for (part, value) in way.to_row(noise).into_iter().enumerate() {
        value.store(&mut out.wander[part][at..]);
        own_target[part].store(&mut out.target[part][at..]);
    }
}

#[inline(always)]
fn look_around<L: Lanes>(
    scene: &Scene<'_>,
    flocks: &Flocks<'_>,
    position: Vec3s<L>,
    flock: L,
    row: usize,
) -> Company<L> {
    let (grid, [sight, spacing, ..], mut runs) = (&scene.grid, flocks.row::<L>(|it| &it.company), [[0; 2]; 27]);
    let runs =
        if scene.has_company { grid.runs(row, (row + L::WIDTH).min(grid.slots.len()) - 1, &mut runs) } else { &[] };
    match (scene.is_level, scene.has_strangers) {
        (true, false) => Company::of::<true, false>(position, flock, [sight, spacing], grid.seen, runs),
        (true, true) => Company::of::<true, true>(position, flock, [sight, spacing], grid.seen, runs),
        (false, false) => Company::of::<false, false>(position, flock, [sight, spacing], grid.seen, runs),
        (false, true) => Company::of::<false, true>(position, flock, [sight, spacing], grid.seen, runs),
    }
}

impl<L: Lanes> Agent<'_, L> {
    /// Follows its field, or else heads for its target.
    #[inline(always)]
    fn aim(&self, wishes: &mut Wishes<L>, own_target: [L; 4], flow: Vec3s<L>, reaction: f32) {
        let ([seek, arrive, pursue, follow], zero) = (self.flocks.row::<L>(|it| &it.aims), L::zero());
        let is_following = flow.length_squared().gt(zero) & follow.gt(zero);
        let (direct, has_own) = (L::select(is_following, zero, L::splat(1.0)), own_target[3].gt(zero));
        let target =
            Vec3s::select(has_own, Vec3s::from_row(own_target).0, Vec3s::from_row(self.flocks.row(|it| &it.target)).0);
        let to_target = (target - self.position) * self.freedom;
        let (toward, distance) = direction(to_target);
        wishes.add(toward * self.max_speed, seek * direct);
        if arrive.gt(zero).any() {
            wishes.add(
                toward * behaviours::arrival_speed(distance, self.max_speed, self.max_acceleration, reaction),
                arrive * direct,
            );
        }
        if pursue.gt(zero).any() {
            let velocity = Vec3s::from_row(self.flocks.row(|it| &it.target_velocity)).0 * self.freedom;
            let velocity = Vec3s::select(has_own, Vec3s::zero(), velocity);
            wishes.add(
                behaviours::pursuit(to_target, distance, velocity, self.max_speed) * self.max_speed,
                pursue * direct,
            );
        }
        if follow.gt(zero).any() {
            // One that wants nothing else stops where its field ends.
            wishes.add(flow * self.max_speed, L::select(is_following | wishes.weight.le(zero), follow, zero));
        }
    }

    #[inline(always)]
    fn flee(&self, wishes: &mut Wishes<L>, weight: L) {
        let (threat, radius) = Vec3s::<L>::from_row(self.flocks.row(|it| &it.threat));
        let is_afraid = (self.position - threat).length_squared().lt(radius * radius) & weight.gt(L::zero());
        if is_afraid.any() {
            let escape = ((self.position - threat) * self.freedom).direction_or(1e-6, self.way).0;
            wishes.add(escape * self.max_speed, L::select(is_afraid, weight, L::zero()));
        }
    }

    /// Aligns, and returns the push of cohesion and separation as a share of its speed.
    ///
    /// A behaviour with no weight may look further than the cells reach, so its sums are left out altogether.
    #[inline(always)]
    fn keep_company(&self, wishes: &mut Wishes<L>, company: &Company<L>, alignment: L) -> Vec3s<L> {
        let ([sight, spacing, cohesion, separation], zero) = (self.flocks.row::<L>(|it| &it.company), L::zero());
        let share = (company.mates - 1.0).recip_above(0.5);
        wishes.add((company.velocities - self.velocity) * share, L::select(share.gt(zero), alignment, zero));
        let gathering = Vec3s::select(cohesion.gt(zero), company.offsets * (-share * cohesion / sight), Vec3s::zero());
        let parting = limited((company.crowding * spacing + self.way * company.ties()) * self.freedom, L::splat(2.0));
        gathering + Vec3s::select(separation.gt(zero), parting * separation, Vec3s::zero())
    }
}
