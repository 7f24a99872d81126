//! One tick of every agent: sort them by cell, then steer and move each from the sorted copy.

use bytemuck::Zeroable;

use super::behaviours::{self, Company, REACTION_SECONDS, Wishes, direction, limited};
use super::flock::Record;
use super::grid::{self, Grid};
use super::obstacles::{LOOK_AHEAD_SECONDS, Nearby, Walker};
use super::walking::Footing;
use super::{Agents, Obstacle};
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::navigation::{FlowFieldId, Navigation};
use crate::threads::crew::Crew;
use crate::threads::split::split_struct;
use crate::{Capacities, check};

const AGENTS_PER_CHUNK: usize = 512;
/// The cells' size when no flock looks for neighbours. The order still serves the search for obstacles.
const LONELY_CELL_METRES: f32 = 4.0;
/// Parts agents that are at exactly one place, as a share of their speed.
const JOSTLE: f32 = 1.0;

split_struct! {
    struct Output<'a> {
        position: [&'a mut [f32]; 3],
        velocity: [&'a mut [f32]; 3],
        flock: [&'a mut [f32]; 1],
        target: [&'a mut [f32]; 4],
        wander: [&'a mut [f32]; 4],
    }
}

struct Scene<'a> {
    grid: Grid<'a>,
    flocks: &'a [Record],
    obstacles: &'a [Obstacle],
    obstacle_reach: f32,
    has_company: bool,
    /// Absent if no flock has a field.
    navigation: Option<&'a Navigation<'a>>,
    seconds: f32,
}

pub(crate) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    if capacities.agents == 0 { 0 } else { grid::scratch_bytes(capacities.agents as u64) }
}

pub(crate) fn step(
    agents: &mut Agents<'_>,
    navigation: &Navigation<'_>,
    seconds: f32,
    scratch: &Arena<'_>,
    crew: &Crew<'_>,
) {
    let (all, simd, rows, flocks) = (padded(agents.len()), crew.simd, &mut agents.rows, &agents.flocks.records[..]);
    if all == 0 {
        return;
    }
    let most = |of: &dyn Fn(&Record) -> f32| flocks.iter().filter(|it| it.members > 0).map(of).fold(0.0, Lanes::max);
    let (reach, look) = (most(&Record::reach), most(&|it| it.limits[0]) * (LOOK_AHEAD_SECONDS + seconds));
    let scene = Scene {
        grid: dispatch!(simd, Grid::sort(rows, if reach > 0.0 { reach } else { LONELY_CELL_METRES }, scratch)),
        flocks,
        obstacles: if most(&|it| it.whims[3]) > 0.0 { &agents.obstacles } else { &[] },
        obstacle_reach: Nearby::reach(&agents.obstacles, look, most(&|it| it.limits[2])),
        has_company: reach > 0.0,
        navigation: flocks.iter().any(|it| it.field != FlowFieldId::default()).then_some(navigation),
        seconds,
    };
    rows.slot.copy_from_slice(scene.grid.slots);
    rows.slot.iter().enumerate().for_each(|(row, &slot)| agents.slots.retarget(slot, row));
    let output = Output {
        position: rows.position.columns_mut(all),
        velocity: rows.velocity.columns_mut(all),
        flock: rows.flock.columns_mut(all),
        target: rows.target.columns_mut(all),
        wander: rows.wander.columns_mut(all),
    };
    crew.for_each(output, all, AGENTS_PER_CHUNK, |first, output| dispatch!(simd, steer_chunk(&scene, first, output)));
}

#[cfg_attr(not(unoptimised), inline(always))]
fn steer_chunk<L: Lanes>(scene: &Scene<'_>, first: usize, mut output: Output<'_>) {
    let (end, mut footing) = (scene.grid.slots.len().min(first + output.flock[0].len()), Footing::zeroed());
    for block in (first..end).step_by(BLOCK_LANES) {
        let seen = &scene.grid.seen[block..end.min(block + BLOCK_LANES)];
        let points = seen.iter().map(|it| it.position).take(if scene.obstacles.is_empty() { 0 } else { BLOCK_LANES });
        let nearby = Nearby::of(scene.obstacles, points, scene.obstacle_reach);
        if let Some(navigation) = scene.navigation {
            footing.find(navigation, scene.flocks, seen);
        }
        for lane in (0..seen.len()).step_by(L::WIDTH) {
            let flow = Vec3s::get(&footing.flow, lane);
            steer::<L>(scene, &nearby, flow, block + lane, &mut output, block + lane - first);
        }
        if let Some(navigation) = scene.navigation {
            let (position, velocity) = (&mut output.position, &mut output.velocity);
            footing.confine(navigation, scene.flocks, seen, scene.seconds, [position, velocity], block - first);
        }
    }
}

#[inline(always)]
fn steer<L: Lanes>(
    scene: &Scene<'_>,
    nearby: &Nearby<'_>,
    flow: Vec3s<L>,
    row: usize,
    out: &mut Output<'_>,
    at: usize,
) {
    let (grid, seconds, zero, one) = (&scene.grid, scene.seconds, L::zero(), L::splat(1.0));
    let (seen, private) = (&grid.seen[row..][..L::WIDTH], &grid.private[row..][..L::WIDTH]);
    let mut flocks = [&scene.flocks[0]; BLOCK_LANES];
    flocks.iter_mut().zip(seen).for_each(|(flock, seen)| *flock = &scene.flocks[seen.position[3] as usize]);
    macro_rules! gather {
        ($from:ident.$row:ident) => {
            L::gather(
                #[inline(always)]
                |lane| $from[lane].$row,
            )
        };
    }

    let (position, flock) = Vec3s::from_row(gather!(seen.position));
    let [sight, spacing, cohesion, separation] = gather!(flocks.company);
    let mut runs = [[0; 2]; 27];
    let last = (row + L::WIDTH).min(grid.slots.len()) - 1;
    let runs = if scene.has_company { grid.runs(row, last, &mut runs) } else { &[] };
    let company = Company::of(position, flock, [sight, spacing], grid.seen, runs);

    let [max_speed, max_acceleration, radius, flies] = gather!(flocks.limits);
    let ([seek, arrive, pursue, follow], [flee, wander, alignment, avoidance]) =
        (gather!(flocks.aims), gather!(flocks.whims));
    let (freedom, reaction) = (Vec3s::new(one, flies, one), Lanes::max(REACTION_SECONDS, seconds));
    let velocity = Vec3s::from_row(gather!(seen.velocity)).0;
    let mut wishes = Wishes { velocity: Vec3s::zero(), weight: zero };

    let own_target = gather!(private.target);
    let has_own = own_target[3].gt(zero);
    let target = Vec3s::select(has_own, Vec3s::from_row(own_target).0, Vec3s::from_row(gather!(flocks.target)).0);
    let target_velocity = Vec3s::select(has_own, Vec3s::zero(), Vec3s::from_row(gather!(flocks.target_velocity)).0);
    let to_target = (target - position) * freedom;
    let (toward, distance) = direction(to_target);
    let is_following = flow.length_squared().gt(zero) & follow.gt(zero);
    let direct = L::select(is_following, zero, one);
    wishes.add(flow * max_speed, L::select(is_following, follow, zero));
    wishes.add(toward * max_speed, seek * direct);
    wishes.add(toward * behaviours::arrival_speed(distance, max_speed, max_acceleration, reaction), arrive * direct);
    wishes.add(
        behaviours::pursuit(to_target, distance, target_velocity * freedom, max_speed) * max_speed,
        pursue * direct,
    );

    let (way, mut noise) = Vec3s::from_row(gather!(private.wander));
    let way = behaviours::wander(way, &mut noise, freedom, seconds);
    wishes.add(way * max_speed, wander);
    let (threat, threat_radius) = Vec3s::from_row(gather!(flocks.threat));
    let is_afraid = (position - threat).length_squared().lt(threat_radius * threat_radius);
    let escape = ((position - threat) * freedom).direction_or(1e-6, way).0;
    wishes.add(escape * max_speed, L::select(is_afraid, flee, zero));

    // A behaviour with no weight may look further than the cells reach, so its sums must be left out altogether.
    let share = (company.mates - 1.0).recip_above(0.5);
    let aligns = alignment.gt(zero) & share.gt(zero);
    let mates_velocity = Vec3s::select(aligns, (company.velocities - velocity) * share, Vec3s::zero());
    wishes.add(mates_velocity, L::select(aligns, alignment, zero));
    // A follower with nothing else to want stops where the field ends.
    wishes.add(Vec3s::zero(), L::select(wishes.weight.gt(zero), zero, follow));
    let gathering = Vec3s::select(cohesion.gt(zero), company.offsets * (-share * cohesion / sight), Vec3s::zero());
    let parting = limited((company.crowding * spacing + way * (company.ties() * JOSTLE)) * freedom, L::splat(2.0));
    let mut push = gathering + Vec3s::select(separation.gt(zero), parting * separation, Vec3s::zero());

    let (heading, speed) = direction(velocity * freedom);
    let (look, step) = (speed.min(max_speed) * LOOK_AHEAD_SECONDS + max_speed * seconds, max_speed * seconds);
    let walker = Walker { position, heading, freedom, radius, look, avoids: avoidance.gt(zero) };
    let (dodge, may_touch) = nearby.dodge(&walker, step);
    push += dodge * (avoidance * 2.0);

    let change = (wishes.change_from(velocity) + push * max_speed) * freedom;
    let change = limited(change * L::splat(seconds / reaction), max_acceleration * seconds);
    let mut velocity = limited(velocity * freedom + change, max_speed).flushed();
    let mut moved = position + velocity * L::splat(seconds);
    if may_touch {
        nearby.expel(&walker, step, &mut moved, &mut velocity);
    }

    moved.within(Vec3s::splat(glam::Vec3::splat(check::MAX_MAGNITUDE))).store(&mut out.position, at);
    velocity.store(&mut out.velocity, at);
    flock.store(&mut out.flock[0][at..]);
    for (part, value) in way.to_row(noise).into_iter().enumerate() {
        value.store(&mut out.wander[part][at..]);
        own_target[part].store(&mut out.target[part][at..]);
    }
}
