//! One tick of every agent: sort them by cell, then steer and move each from the sorted copy.

use bytemuck::Zeroable;

use super::flock::Record;
use super::grid::{self, Grid};
use super::kernel::steer;
use super::obstacles::{LOOK_AHEAD_SECONDS, Nearby};
use super::walking::FlowSample;
use super::{Agents, Obstacle};
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::navigation::{FlowFieldId, Navigation};
use crate::threads::split::split_struct;
use crate::threads::team::ThreadTeam;

const AGENTS_PER_CHUNK: usize = 512;
/// The cells' size when no flock looks for neighbours. The order still serves the search for obstacles.
const LONELY_CELL_METRES: f32 = 4.0;

split_struct! {
    pub(super) struct Output<'a> {
        pub position: [&'a mut [f32]; 3],
        pub velocity: [&'a mut [f32]; 3],
        pub flock: [&'a mut [f32]; 1],
        pub target: [&'a mut [f32]; 4],
        pub wander: [&'a mut [f32]; 4],
    }
}

pub(super) struct Scene<'a> {
    pub grid: Grid<'a>,
    pub flocks: &'a [Record],
    obstacles: &'a [Obstacle],
    obstacle_reach: f32,
    pub has_neighbours: bool,
    /// All are at one height, and none flies.
    pub is_level: bool,
    /// More than one flock has agents.
    pub has_mixed_flocks: bool,
    /// Absent if no flock has a field.
    navigation: Option<&'a Navigation<'a>>,
    pub seconds: f32,
}

pub(crate) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    if capacities.agents == 0 { 0 } else { grid::scratch_bytes(capacities.agents as u64) }
}

pub(crate) fn step(
    agents: &mut Agents<'_>,
    navigation: &Navigation<'_>,
    seconds: f32,
    scratch: &Arena<'_>,
    team: &ThreadTeam<'_>,
) {
    let (all, simd, rows, flocks) = (padded(agents.len()), team.simd, &mut agents.rows, &agents.flocks.records[..]);
    if all == 0 {
        return;
    }
    let most = |of: &dyn Fn(&Record) -> f32| flocks.iter().filter(|it| it.members > 0).map(of).fold(0.0, Lanes::max);
    let (reach, look) = (most(&Record::reach), most(&|it| it.limits[0]) * (LOOK_AHEAD_SECONDS + seconds));
    let grid = dispatch!(simd, Grid::sort(rows, if reach > 0.0 { reach } else { LONELY_CELL_METRES }, scratch));
    let scene = Scene {
        is_level: grid.is_level && most(&|it| it.limits[3]) == 0.0,
        has_mixed_flocks: flocks.iter().filter(|it| it.members > 0).count() > 1,
        grid,
        flocks,
        obstacles: if most(&|it| it.other_weights[3]) > 0.0 { &agents.obstacles } else { &[] },
        obstacle_reach: Nearby::reach(&agents.obstacles, look, most(&|it| it.limits[2])),
        has_neighbours: reach > 0.0,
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
    team.for_each(output, all, AGENTS_PER_CHUNK, |first, output| dispatch!(simd, steer_chunk(&scene, first, output)));
}

#[cfg_attr(not(unoptimised), inline(always))]
fn steer_chunk<L: Lanes>(scene: &Scene<'_>, first: usize, mut output: Output<'_>) {
    let (end, mut sample) = (scene.grid.slots.len().min(first + output.flock[0].len()), FlowSample::zeroed());
    let mut nearby = Nearby::of(scene.obstacles, &scene.grid.seen[first..end], scene.obstacle_reach);
    for block in (first..end).step_by(BLOCK_LANES) {
        let seen = &scene.grid.seen[block..end.min(block + BLOCK_LANES)];
        nearby.pick(seen);
        if let Some(navigation) = scene.navigation {
            sample.find(navigation, scene.flocks, seen);
        }
        for lane in (0..seen.len()).step_by(L::WIDTH) {
            let flow = Vec3s::get(&sample.flow, lane);
            steer::<L>(scene, &nearby, flow, block + lane, &mut output, block + lane - first);
        }
        if let Some(navigation) = scene.navigation {
            let (position, velocity) = (&mut output.position, &mut output.velocity);
            sample.confine(navigation, scene.flocks, seen, scene.seconds, [position, velocity], block - first);
        }
    }
}
