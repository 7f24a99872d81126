//! Sleep. Dynamic bodies that touch or are jointed form an island, which sleeps and wakes as one. A kinematic body sleeps alone.

use bytemuck::Zeroable;
use glam::Vec3;

use super::bodies::{BORNE, Extra, Rest, Travel};
use super::colliders::flags::MOVED;
use super::constants::{
    SETTLING_MASS_RATIO, SETTLING_RADIANS_PER_SECOND_SQUARED, STILL_SECONDS, TICKS_PER_SLEEP_CHECK,
    TWITCH_METRES_PER_SECOND, TWITCH_SECONDS,
};
use super::contacts::{ColourMasks, Contacts};
use super::geometry::Aabb;
use super::joints::Record;
use super::parameters::Parameters;
use super::space::Space;
use super::union_find::UnionFind;
use super::vehicles::Vehicles;
use crate::Capacities;
use crate::lanes::Lanes;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};

/// The bit of restlessness that any contact clears.
const FALLING: u8 = 2;
/// A bit of restlessness that does not count in an island that is [`TOUCHING`] something.
const TWITCHING: u8 = 4;
const TOUCHING: u8 = 8;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    2 * bytes_of::<u32>(capacities.moving_bodies() as u64) + bytes_of::<u8>(capacities.moving_bodies() as u64)
}

/// It is for one tick in [`TICKS_PER_SLEEP_CHECK`].
pub(super) fn put_to_sleep(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    (joints, vehicles): (&mut [Record], &Vehicles<'_>),
    parameters: &Parameters,
    scratch: &Arena<'_>,
) {
    settle_limbs(space, joints, parameters.may_sleep != 0);
    if parameters.may_sleep == 0 {
        return;
    }
    let awake = space.bodies.awake();
    let restless = scratch.scratch::<u8>(awake);
    let [still_seconds] = space.bodies.still_seconds.columns(awake);
    restless.iter_mut().zip(still_seconds).for_each(|(flag, &seconds)| *flag = u8::from(seconds < STILL_SECONDS));
    note_twitching(space, joints, parameters.tick_seconds, restless);
    for (restless, flags) in restless.iter_mut().zip(space.bodies.flags.iter_mut()).filter(|it| *it.1 & BORNE != 0) {
        (*restless, *flags) = (*restless | if *restless == 1 { 0 } else { TOUCHING }, *flags & !BORNE);
    }
    if restless.iter().all(|&flags| flags == 1) {
        return;
    }
    let mut islands =
        find_islands(space, contacts, (joints, vehicles), parameters.gravity, scratch.scratch(awake), restless);

    // Ring up each still island. Its root is its first row, so the root is in the ring before the others.
    let (sleepers, mut count) = (scratch.scratch::<u32>(awake), 0);
    for row in 0..awake {
        let (root, slot, rest) = (islands.root(row), space.bodies.slot[row], &mut space.bodies.rest);
        if restless[root] == 0 || restless[root] & !TWITCHING == TOUCHING {
            let next = core::mem::replace(&mut rest[root].next_in_island, slot);
            rest[row] = Rest { next_in_island: if row == root { slot } else { next }, parked: NONE };
            sleepers[count] = slot;
            count += 1;
        }
    }
    if count > 0 {
        lay_to_rest(space, contacts, &sleepers[..count]);
        let asleep = joints.iter_mut().filter(|joint| space.bodies.row(joint.bodies[0]) >= space.bodies.awake());
        asleep.for_each(|joint| joint.calm_seconds = 0.0);
    }
}

/// For the bodies in these slots, whose islands have been ringed up.
pub(super) fn lay_to_rest(space: &mut Space<'_>, contacts: &mut Contacts<'_>, slots: &[u32]) {
    slots.iter().for_each(|&slot| stop(space, slot));
    slots.iter().for_each(|&slot| end_search(space, slot));
    park_contacts(space, contacts);
}

/// Gives a little friction to each limb that hangs from a still body of like mass, or a ragdoll's head would swing for ever.
fn settle_limbs(space: &Space<'_>, joints: &mut [Record], may_sleep: bool) {
    let (bodies, awake) = (&space.bodies, space.bodies.awake());
    for joint in joints.iter_mut() {
        let rows = joint.bodies.map(|slot| space.bodies.row(slot));
        if !may_sleep || rows.iter().any(|&row| row >= awake) || !joint.is_limb() {
            joint.settling_torque = 0.0;
            continue;
        }
        let torque = |side: usize| {
            let ([limb], [base]) = (bodies.inverse_mass.get(rows[side]), bodies.inverse_mass.get(rows[1 - side]));
            let is_still = bodies.still_seconds.get(rows[1 - side])[0] >= 0.5 * STILL_SECONDS;
            let collider = space.own(rows[side]).shape();
            let (arm, size) = (joint.anchors[side].length(), collider.half.length() + collider.radius);
            let settles = is_still && limb > 0.0 && limb < base * SETTLING_MASS_RATIO;
            if settles {
                (arm * arm + 0.4 * size * size) / limb * SETTLING_RADIANS_PER_SECOND_SQUARED
            } else {
                f32::MAX
            }
        };
        let least = Lanes::min(torque(0), torque(1));
        joint.settling_torque = if least < f32::MAX { least } else { 0.0 };
    }
}

/// Times the limbs, and marks the restless bodies of those that have long been calm.
fn note_twitching(space: &Space<'_>, joints: &mut [Record], seconds: f32, restless: &mut [u8]) {
    let bodies = &space.bodies;
    let is_slow = |row: usize| {
        let travel = bodies.travel[row];
        bodies.is_dynamic(row) && travel.shift.length() + travel.turn_metres < TWITCH_METRES_PER_SECOND * seconds
    };
    for joint in joints.iter_mut() {
        let rows = joint.bodies.map(|slot| space.bodies.row(slot));
        let is_calm = rows.into_iter().all(|row| row < restless.len() && is_slow(row)) && joint.is_limb();
        joint.calm_seconds = if is_calm { joint.calm_seconds + seconds * TICKS_PER_SLEEP_CHECK as f32 } else { 0.0 };
        for row in rows.into_iter().filter(|_| joint.calm_seconds >= TWITCH_SECONDS) {
            restless[row] = if restless[row] == 0 { 0 } else { TWITCHING };
        }
    }
}

/// Also makes each island's root restless if any of its bodies is, or touches an awake kinematic body, or has a motor
/// running, or is falling freely, however slowly.
fn find_islands<'a>(
    space: &Space<'_>,
    contacts: &Contacts<'_>,
    (joints, vehicles): (&[Record], &Vehicles<'_>),
    gravity: Vec3,
    parents: &'a mut [u32],
    restless: &mut [u8],
) -> UnionFind<'a> {
    let awake = parents.len();
    let mut islands = UnionFind::new(parents);
    if gravity != Vec3::ZERO {
        let falls = |extra: &Extra| gravity * extra.movement * extra.gravity_gain != Vec3::ZERO;
        let falling = (0..awake).filter(|&row| space.bodies.is_dynamic(row) && falls(space.bodies.extra(row)));
        falling.for_each(|row| restless[row] |= if restless[row] & TOUCHING == 0 { FALLING } else { 0 });
    }
    for joint in joints.iter().filter(|joint| joint.is_driven()) {
        let rows = joint.bodies.map(|slot| space.bodies.row(slot));
        rows.into_iter().filter(|&row| row < awake && space.bodies.is_dynamic(row)).for_each(|row| restless[row] = 1);
    }
    let touching = contacts.pairs.iter().filter(|pair| pair.contact != NONE);
    let touching = touching.map(|pair| [pair.a, pair.b].map(|key| space.colliders.body_slot(key)));
    let jointed = joints.iter().map(|joint| (joint.bodies, 0));
    for ([a, b], mark) in
        touching.chain(vehicles.supports(&space.bodies)).zip(core::iter::repeat(TOUCHING)).chain(jointed)
    {
        let (a, b) = (space.bodies.row(a), space.bodies.row(b));
        [a, b].into_iter().filter(|&row| row < awake).for_each(|row| restless[row] = restless[row] & !FALLING | mark);
        match (a < awake && b < awake, space.bodies.is_dynamic(a), space.bodies.is_dynamic(b)) {
            (false, ..) | (_, false, false) => {}
            (true, true, true) => islands.join(a, b),
            (true, a_is_dynamic, _) => restless[if a_is_dynamic { a } else { b }] = 1,
        }
    }
    for row in 0..awake {
        restless[islands.root(row)] |= restless[row];
    }
    islands
}

/// Drops the pairs that have no awake body left, parking the contacts of those that touch.
fn park_contacts(space: &mut Space<'_>, contacts: &mut Contacts<'_>) {
    let awake = space.bodies.awake();
    contacts.retain_pairs(|contacts, pair| {
        let (a, b) = (space.collider(pair.a), space.collider(pair.b));
        let keep = a.row < awake || b.row < awake;
        if !keep && pair.contact != NONE {
            let (rows, keeper) = ([Some(a.row), Some(b.row)], if a.is_dynamic() { a.row } else { b.row });
            // A removed support finds its sleepers by their bounds, so no parked contact may reach further.
            if a.bounds().overlaps(b.bounds()) {
                contacts.park(&pair, &mut space.bodies.rest[keeper].parked);
            } else {
                contacts.release_chain(pair.contact, &mut ColourMasks::new(&mut space.bodies, rows));
            }
        }
        keep
    });
}

fn stop(space: &mut Space<'_>, slot: u32) {
    let row = space.move_to_sleepers(space.bodies.row(slot));
    space.bodies.set_motion(row, Vec3::ZERO, Vec3::ZERO);
    space.bodies.travel[row] = Travel::zeroed();
}

/// A collider that was still to look for pairs leaves that to its awake neighbours.
fn end_search(space: &mut Space<'_>, slot: u32) {
    let row = space.bodies.row(slot);
    space.bodies.flags[row] = 0;
    space.for_each_key(row, |space, key| {
        let (rows, index) = space.colliders.place_mut(key, row);
        if rows.flags[index] & MOVED != 0 {
            (rows.flags[index], rows.searched[index]) = (rows.flags[index] & !MOVED, Aabb::EMPTY);
            let bounds = rows.bounds[index];
            space.search_afresh_within(bounds);
        }
    });
}
