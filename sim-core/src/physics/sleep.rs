//! Sleep. Dynamic bodies that touch or are jointed form an island, which sleeps and wakes as one. A kinematic body sleeps alone.

use bytemuck::Zeroable;
use glam::Vec3;

use super::Physics;
use super::bodies::{BodyKind, Extra, MOVED, Rest, Travel};
use super::constants::{
    SETTLING_MASS_RATIO, SETTLING_RADIANS_PER_SECOND_SQUARED, STILL_SECONDS, TICKS_PER_SLEEP_CHECK,
    TWITCH_METRES_PER_SECOND, TWITCH_SECONDS,
};
use super::contacts::Palette;
use super::geometry::Aabb;
use super::union_find::UnionFind;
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
    2 * bytes_of::<u32>(capacities.bodies as u64) + bytes_of::<u8>(capacities.bodies as u64)
}

pub(super) fn put_to_sleep(physics: &mut Physics<'_>, scratch: &Arena<'_>) {
    let header = &mut *physics.header;
    header.ticks_since_sleep_check = (header.ticks_since_sleep_check + 1) % TICKS_PER_SLEEP_CHECK;
    if header.ticks_since_sleep_check != 0 {
        return;
    }
    settle_limbs(physics);
    if physics.header.may_sleep == 0 {
        return;
    }
    let awake = physics.awake();
    let restless = scratch.scratch::<u8>(awake);
    let [still_seconds] = physics.bodies.still_seconds.columns(awake);
    restless.iter_mut().zip(still_seconds).for_each(|(flag, &seconds)| *flag = u8::from(seconds < STILL_SECONDS));
    note_twitching(physics, restless);
    if restless.iter().all(|&flags| flags == 1) {
        return;
    }
    let mut islands = find_islands(physics, scratch.scratch(awake), restless);

    // Ring up each still island. Its root is its first row, so the root is in the ring before the others.
    let (sleepers, mut count) = (scratch.scratch::<u32>(awake), 0);
    for row in 0..awake {
        let (root, slot, rest) = (islands.root(row), physics.bodies.slot[row], &mut physics.bodies.rest);
        if restless[root] == 0 || restless[root] & !TWITCHING == TOUCHING {
            let next = core::mem::replace(&mut rest[root].next_in_island, slot);
            rest[row] = Rest { next_in_island: if row == root { slot } else { next }, parked: NONE, ..rest[row] };
            sleepers[count] = slot;
            count += 1;
        }
    }
    if count > 0 {
        sleepers[..count].iter().for_each(|&slot| physics.lay_down(slot));
        for &slot in &sleepers[..count] {
            let row = physics.slots.row(slot);
            if core::mem::take(&mut physics.bodies.flags[row]) & MOVED != 0 {
                physics.bodies.searched[row] = Aabb::EMPTY;
                physics.alert_awake(physics.bodies.bounds[row]);
            }
        }
        park_contacts(physics);
        let (awake, slots) = (physics.awake(), &physics.slots);
        let asleep = physics.joints.list.iter_mut().filter(|joint| slots.row(joint.bodies[0]) >= awake);
        asleep.for_each(|joint| joint.calm_seconds = 0.0);
    }
}

/// Gives a little friction to each limb that hangs from a still body of like mass, or a ragdoll's head would swing for ever.
fn settle_limbs(physics: &mut Physics<'_>) {
    let (bodies, awake, may_sleep) = (&physics.bodies, physics.header.awake as usize, physics.header.may_sleep != 0);
    for joint in physics.joints.list.iter_mut() {
        let rows = joint.bodies.map(|slot| physics.slots.row(slot));
        if !may_sleep || rows.iter().any(|&row| row >= awake) || !joint.is_limb() {
            joint.settling_torque = 0.0;
            continue;
        }
        let torque = |side: usize| {
            let ([limb], [base]) = (bodies.inverse_mass.get(rows[side]), bodies.inverse_mass.get(rows[1 - side]));
            let is_still = bodies.still_seconds.get(rows[1 - side])[0] >= 0.5 * STILL_SECONDS;
            let collider = &bodies.collider[rows[side]];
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
fn note_twitching(physics: &mut Physics<'_>, restless: &mut [u8]) {
    let (bodies, seconds) = (&physics.bodies, physics.header.tick_seconds);
    let is_slow = |row: usize| {
        let travel = bodies.travel[row];
        bodies.is_dynamic(row) && travel.shift.length() + travel.turn_metres < TWITCH_METRES_PER_SECOND * seconds
    };
    for joint in physics.joints.list.iter_mut() {
        let rows = joint.bodies.map(|slot| physics.slots.row(slot));
        let is_calm = rows.into_iter().all(|row| row < restless.len() && is_slow(row)) && joint.is_limb();
        joint.calm_seconds = if is_calm { joint.calm_seconds + seconds * TICKS_PER_SLEEP_CHECK as f32 } else { 0.0 };
        for row in rows.into_iter().filter(|_| joint.calm_seconds >= TWITCH_SECONDS) {
            restless[row] = if restless[row] == 0 { 0 } else { TWITCHING };
        }
    }
}

/// Also makes each island's root restless if any of its bodies is, or touches an awake kinematic body, or has a motor
/// running, or is falling freely, however slowly.
fn find_islands<'a>(physics: &Physics<'_>, parents: &'a mut [u32], restless: &mut [u8]) -> UnionFind<'a> {
    let awake = parents.len();
    let mut islands = UnionFind::new(parents);
    if physics.header.gravity != Vec3::ZERO {
        let falls = |extra: &Extra| physics.header.gravity * extra.movement * extra.gravity_gain != Vec3::ZERO;
        let falling = (0..awake).filter(|&row| physics.bodies.is_dynamic(row) && falls(physics.extra(row)));
        falling.for_each(|row| restless[row] |= FALLING);
    }
    for joint in physics.joints.list.iter().filter(|joint| joint.is_driven()) {
        let rows = joint.bodies.map(|slot| physics.slots.row(slot));
        rows.into_iter().filter(|&row| row < awake && physics.bodies.is_dynamic(row)).for_each(|row| restless[row] = 1);
    }
    let touching = physics.contacts.pairs.iter().filter(|pair| pair.contact != NONE).map(|pair| [pair.a, pair.b]);
    let jointed = physics.joints.list.iter().map(|joint| (joint.bodies, 0));
    for ([a, b], mark) in touching.zip(core::iter::repeat(TOUCHING)).chain(jointed) {
        let (a, b) = (physics.slots.row(a), physics.slots.row(b));
        [a, b].into_iter().filter(|&row| row < awake).for_each(|row| restless[row] = restless[row] & !FALLING | mark);
        match (a < awake && b < awake, physics.bodies.is_dynamic(a), physics.bodies.is_dynamic(b)) {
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
fn park_contacts(physics: &mut Physics<'_>) {
    let (awake, slots, bodies) = (physics.awake(), &physics.slots, &mut physics.bodies);
    physics.contacts.retain_pairs(|contacts, pair| {
        let (a, b) = (slots.row(pair.a), slots.row(pair.b));
        let keep = a < awake || b < awake;
        if !keep && pair.contact != NONE {
            // A removed support finds its sleepers by their bounds, so no parked contact may reach further.
            if bodies.bounds[a].overlaps(&bodies.bounds[b]) {
                let keeper = if bodies.is_dynamic(a) { a } else { b };
                contacts.park(&pair, &mut bodies.rest[keeper].parked);
            } else {
                contacts.release_chain(pair.contact, &mut Palette::new(bodies, [Some(a), Some(b)]));
            }
        }
        keep
    });
}

impl Physics<'_> {
    fn lay_down(&mut self, slot: u32) {
        let row = self.demote_row(self.slots.row(slot));
        let bodies = &mut self.bodies;
        bodies.velocity.set(row, [0.0; 3]);
        bodies.spin.set(row, [0.0; 3]);
        bodies.travel[row] = Travel::zeroed();
        bodies.rest[row].leaf = self.sleepers.insert(bodies.bounds[row], slot);
    }

    /// Wakes a body's island and restarts its own timer. Returns where its row is now.
    pub(super) fn wake_row(&mut self, row: usize) -> usize {
        let (slot, kind) = (self.bodies.slot[row], self.bodies.collider[row].kind());
        if row < self.awake() {
            self.bodies.still_seconds.set(row, [0.0]);
        } else if kind != BodyKind::Static {
            self.wake_island(slot);
            if kind == BodyKind::Kinematic {
                self.wake_within(self.bodies.bounds[self.slots.row(slot)]);
            }
        }
        self.slots.row(slot)
    }

    /// Wakes the islands of the dynamic bodies whose bounds overlap `region`.
    pub(super) fn wake_within(&mut self, region: Aabb) {
        loop {
            let found = self.sleepers.overlapping(region).find(|&slot| self.bodies.is_dynamic(self.slots.row(slot)));
            let Some(slot) = found else { return };
            self.wake_island(slot);
        }
    }

    fn wake_island(&mut self, first: u32) {
        let mut slot = first;
        loop {
            let rest = core::mem::replace(&mut self.bodies.rest[self.slots.row(slot)], Rest::zeroed());
            let row = self.promote_row(self.slots.row(slot));
            self.sleepers.remove(rest.leaf);
            self.contacts.unpark(rest.parked);
            self.bodies.search_afresh(row);
            self.bodies.still_seconds.set(row, [0.0]);
            slot = rest.next_in_island;
            if slot == first {
                return;
            }
        }
    }
}
