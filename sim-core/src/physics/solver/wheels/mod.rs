//! Wheels, with one vehicle in each lane. Those that stand on dynamic bodies may share them, and so go one at a time.

mod rows;
mod tyre;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use self::rows::{Slot, Stage};
use super::body_view::BodyView;
use super::motion::Motions;
use super::sub_step::{Pass, SubStep};
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, Block, Lanes, Simd, Vec3s, dispatch, gather_into, offsets};
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::vehicles::{Footing, Footings, VehicleDef};

/// Sixteen vehicles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Group {
    /// Along each of the world's axes.
    inverse_mass: [Block; 3],
    rows: [u32; BLOCK_LANES],
    /// Of each one's footings.
    firsts: [u32; BLOCK_LANES],
    counts: [u32; BLOCK_LANES],
    vehicles: u32,
    /// The most footings that any has.
    slots: u32,
    moves_ground: u32,
    padding: [u32; 13],
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    // Vehicles are sorted by their footings, so each of the two kinds leaves no more lanes empty than its largest would fill.
    let (footings, most) = (2 * capacities.wheels as u64, 2 * VehicleDef::MAX_WHEELS as u64);
    let slots = footings / BLOCK_LANES as u64 + 2 * if footings < most { footings } else { most };
    let groups = if footings == 0 { 0 } else { capacities.vehicles as u64 / BLOCK_LANES as u64 + 2 };
    bytes_of::<u32>(capacities.vehicles as u64)
        + bytes_of::<Group>(groups)
        + bytes_of::<Slot>(if slots < footings { slots } else { footings })
}

/// Those of one batch.
#[derive(Default)]
pub(super) struct Wheels<'a> {
    groups: &'a [Group],
    slots: &'a mut [Slot],
}

impl<'a> Wheels<'a> {
    /// `local` gives an awake row's place in the batch, or [`NONE`].
    pub fn new(
        view: &BodyView<'_>,
        (all, local): (&Footings<'_>, &dyn Fn(u32) -> u32),
        (motions, step): (&Motions<'_>, SubStep),
        simd: Simd,
        scratch: &'a Arena<'_>,
    ) -> Self {
        let (order, mut count) = (scratch.scratch::<u32>(all.chassis.len()), 0);
        for (index, _) in (0..).zip(&*all.chassis).filter(|it| it.1.row != NONE && local(it.1.row) != NONE) {
            (order[count], count) = (index, count + 1);
        }
        let (order, of) = (&mut order[..count], |index: &u32| &all.chassis[*index as usize]);
        order.sort_unstable_by_key(|index| (of(index).moves_ground, !of(index).count, *index));
        let runs =
            || order.chunk_by(|a, b| of(a).moves_ground == of(b).moves_ground).flat_map(|it| it.chunks(BLOCK_LANES));
        let groups = scratch.scratch::<Group>(runs().count());
        for (group, run) in groups.iter_mut().zip(runs()) {
            let (vehicles, slots, moves_ground) = (run.len() as u32, of(&run[0]).count, of(&run[0]).moves_ground);
            *group =
                Group { rows: [padded(motions.rows()) as u32; _], vehicles, slots, moves_ground, ..Group::zeroed() };
            for (lane, chassis) in run.iter().map(of).enumerate() {
                (group.rows[lane], group.firsts[lane], group.counts[lane]) =
                    (local(chassis.row), chassis.first, chassis.count);
                Vec3s::<f32>::splat(inverse_mass(view, chassis.row)).set(&mut group.inverse_mass, lane);
            }
        }
        let mut wheels = Self { slots: scratch.scratch(groups.iter().map(|it| it.slots as usize).sum()), groups };
        for (group, slots) in wheels.each() {
            dispatch!(simd, prepare(group, slots, all, motions, step));
            for lane in 0..(group.vehicles * group.moves_ground) as usize {
                for (place, slot) in (0..).zip(&mut *slots) {
                    let ground =
                        (place < group.counts[lane]).then(|| all.grounds[(group.firsts[lane] + place) as usize]);
                    let ground = ground
                        .filter(|it| it.row != NONE)
                        .map(|it| (local(it.row), it.arm, inverse_mass(view, it.row)));
                    slot.set_ground(lane, ground, motions);
                }
            }
        }
        wheels
    }

    fn each(&mut self) -> impl Iterator<Item = (&Group, &mut [Slot])> {
        let mut rest = &mut *self.slots;
        self.groups
            .iter()
            .map(move |group| (group, rest.split_off_mut(..group.slots as usize).expect("they were counted")))
    }

    /// One pass of the sub-step after `done` others.
    pub fn apply(&mut self, pass: Pass, (step, done): (SubStep, u32), motions: &mut Motions<'_>, simd: Simd) {
        let stage = Stage {
            pass,
            seconds: step.seconds,
            elapsed: step.seconds * (done + u32::from(pass == Pass::Relax)) as f32,
        };
        for (group, slots) in self.each() {
            if group.moves_ground == 0 {
                dispatch!(simd, apply_to_group(group, slots, stage, motions));
            } else {
                (0..group.vehicles as usize)
                    .for_each(|lane| rows::apply::<f32, true>(group, slots, lane, stage, motions));
            }
        }
    }

    pub fn remember(&mut self, all: &mut Footings<'_>, step: SubStep) {
        for (group, slots) in self.each() {
            for (lane, (&first, &count)) in group.firsts.iter().zip(&group.counts).enumerate() {
                let outcomes = &mut all.outcomes[first as usize..][..count as usize];
                outcomes
                    .iter_mut()
                    .zip(&*slots)
                    .for_each(|(outcome, slot)| *outcome = slot.outcome(lane, step.seconds));
            }
        }
    }
}

fn inverse_mass(view: &BodyView<'_>, row: u32) -> Vec3 {
    view.extra(row as usize).movement * view.inverse_mass(row as usize)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn prepare<L: Lanes>(group: &Group, slots: &mut [Slot], all: &Footings<'_>, motions: &Motions<'_>, step: SubStep) {
    // What a lane has where its vehicle has no such wheel.
    let none = Footing { gap: f32::MAX, rim_mass: 1.0, crawl_speed: 1.0, ..Footing::zeroed() };
    for (place, slot) in (0..).zip(slots) {
        let mut footings = [&none; BLOCK_LANES];
        for lane in (0..BLOCK_LANES).filter(|&lane| place < group.counts[lane]) {
            footings[lane] = &all.list[(group.firsts[lane] + place) as usize];
        }
        for lane in offsets::<L>().take((group.vehicles as usize).div_ceil(L::WIDTH)) {
            let footings = &footings[lane..][..L::WIDTH];
            gather_into::<L, _>(&mut slot.footing, lane, [1.0; 4], |lane| footings[lane]);
            slot.prepare::<L>(group, lane, motions, step.seconds);
        }
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn apply_to_group<L: Lanes>(group: &Group, slots: &mut [Slot], stage: Stage, motions: &mut Motions<'_>) {
    for lane in offsets::<L>().take((group.vehicles as usize).div_ceil(L::WIDTH)) {
        rows::apply::<L, false>(group, slots, lane, stage, motions);
    }
}
