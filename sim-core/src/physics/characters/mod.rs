//! Characters: kinematic capsules that find their own way among the other bodies, after those have moved.
//!
//! The solver sees a character move only as its ground does, unless something is jointed to it. Walking pushes dynamic bodies by forces of a bounded
//! size, so a character cannot crush them.

mod capsule;
mod definition;
mod ground;
mod stride;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub use self::definition::{Character, CharacterDef};
use self::stride::{Outcome, Push};
use super::bodies::{Plan, traits};
use super::constants::MAX_METRES_PER_SECOND;
use super::{BodyId, Physics};
use crate::lanes::Lanes;
use crate::memory::state::Table;
use crate::{Capacity, Error, check};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    /// Of its body.
    pub slot: u32,
    step_height: f32,
    max_slope: f32,
    /// The least y of a walkable normal.
    least_up: f32,
    mass: f32,
    push_force: f32,
    walk: Vec3,
    /// Its velocity apart from walking: that of the ground, or of its flight.
    drift: Vec3,
    /// It names nothing in the air.
    ground: BodyId,
    ground_normal: Vec3,
    /// The height of the point that it stands on, above its feet.
    floor: f32,
    blocked_by: BodyId,
    turned: f32,
    /// Its centre at the start of the tick, in the world and in its ground's frame.
    start: [Vec3; 2],
    /// The point of its ground that it stands on, from its own centre.
    foothold: Vec3,
}

impl Record {
    fn configure(&mut self, definition: &CharacterDef) {
        let CharacterDef { step_height, max_slope, mass, push_force, .. } = *definition;
        // A slope of just the limit is walkable, whatever the rounding.
        *self = Self { step_height, max_slope, least_up: libm::cosf(max_slope) - 1e-4, mass, push_force, ..*self };
    }

    fn leave_ground(&mut self) {
        (self.ground, self.ground_normal, self.floor) = Zeroable::zeroed();
    }
}

/// A character is a kinematic body too, and is named by that body's handle: [`remove`](Self::remove) removes it, and
/// queries and sensors see it.
impl Physics<'_> {
    /// Adds a character. If it overlaps something, it works itself free.
    pub fn create_character(&mut self, definition: &CharacterDef) -> Result<BodyId, Error> {
        definition.validate()?;
        self.characters.check_room(Capacity::Characters)?;
        let body = self.create(&definition.body())?;
        let row = self.row_of(body)?;
        self.bodies.collider[row].traits |= traits::CHARACTER;
        let mut record = Record { slot: body.slot(), ..Record::zeroed() };
        record.configure(definition);
        *self.character_indices.reach(record.slot as usize) = self.characters.push(record);
        self.raise_marks();
        Ok(body)
    }

    /// One character's state.
    pub fn character(&self, character: BodyId) -> Result<Character, Error> {
        let (record, row) = (&self.characters[self.character_index(character)?], self.row_of(character)?);
        let living = |body: BodyId| Some(body).filter(|&body| self.contains(body));
        Ok(Character {
            position: self.feet(row),
            velocity: Vec3::from_array(self.bodies.velocity.get(row)),
            walk: record.walk,
            drift: record.drift,
            grounded: record.ground != BodyId::default(),
            ground: living(record.ground),
            ground_normal: record.ground_normal,
            turned: record.turned,
            blocked_by: living(record.blocked_by),
        })
    }

    /// A character's definition, with its feet where they are now.
    pub fn character_definition(&self, character: BodyId) -> Result<CharacterDef, Error> {
        let Record { step_height, max_slope, mass, push_force, .. } =
            self.characters[self.character_index(character)?];
        let (row, body) = (self.row_of(character)?, self.definition(character)?);
        let (radius, half) = (self.bodies.collider[row].radius, self.bodies.collider[row].half.y);
        let (position, height, gravity_scale) = (self.feet(row), 2.0 * (radius + half), body.gravity_scale);
        Ok(CharacterDef {
            position,
            radius,
            height,
            step_height,
            max_slope,
            mass,
            push_force,
            gravity_scale,
            layer: body.layer,
            mask: body.mask,
        })
    }

    /// Changes a character, to crouch for one. If its feet are put somewhere else, it starts there at rest.
    pub fn redefine_character(&mut self, character: BodyId, definition: &CharacterDef) -> Result<(), Error> {
        let (index, before) = (self.character_index(character)?, self.definition(character)?);
        let is_moved = definition.position != self.feet(self.row_of(character)?);
        // It may have fallen beyond the range of what a caller can ask for.
        CharacterDef { position: if is_moved { definition.position } else { Vec3::ZERO }, ..*definition }.validate()?;
        if is_moved {
            self.characters[index].leave_ground();
            self.characters[index].drift = Vec3::ZERO;
        }
        let mut plan = Plan::of_valid(&definition.body().with_events(before.events), self)?;
        self.characters[index].configure(definition);
        self.replace(character.slot(), &mut plan, true);
        Ok(())
    }

    /// Sets the velocity that a character tries to keep, on the ground and in the air. Its y is ignored.
    pub fn walk(&mut self, character: BodyId, velocity: Vec3) -> Result<(), Error> {
        let index = self.character_index(character)?;
        self.characters[index].walk = check::vector_within("walk", velocity, MAX_METRES_PER_SECOND)?.with_y(0.0);
        Ok(())
    }

    /// Launches a character with this velocity, beside its ground's. Ask [`grounded`](Character::grounded) first, unless
    /// you allow a jump in the air, where this replaces its flight.
    pub fn jump(&mut self, character: BodyId, velocity: Vec3) -> Result<(), Error> {
        let index = self.character_index(character)?;
        let (velocity, record) =
            (check::vector_within("jump", velocity, MAX_METRES_PER_SECOND)?, &mut self.characters[index]);
        record.drift = if record.ground == BodyId::default() { velocity } else { record.drift + velocity };
        record.leave_ground();
        Ok(())
    }

    pub(super) fn forget_character(&mut self, slot: u32) {
        let (index, last) = (self.character_indices[slot as usize], self.characters.len() - 1);
        self.character_indices[self.characters[last].slot as usize] = index;
        self.characters.copy_row(last, index as usize);
        self.characters.set_len(last);
    }

    fn character_index(&self, character: BodyId) -> Result<usize, Error> {
        if !self.bodies.collider[self.row_of(character)?].is(traits::CHARACTER) {
            return Err(Error::Unsupported { reason: "this body is no character: make one with create_character" });
        }
        Ok(self.character_indices[character.index()] as usize)
    }

    fn feet(&self, row: usize) -> Vec3 {
        let collider = &self.bodies.collider[row];
        self.bodies.pose(row).origin() - Vec3::Y * (collider.half.y + collider.radius)
    }
}

/// Before the solver: notes where each character is on its ground, and gives its body the ground's velocity.
pub(super) fn ride(physics: &mut Physics<'_>) {
    for index in 0..physics.characters.len() {
        let mut record = physics.characters[index];
        let row = physics.slots.row(record.slot);
        let (centre, feet, mut velocity) = (physics.bodies.pose(row).origin(), physics.feet(row), Vec3::ZERO);
        (record.start, record.turned) = ([centre; 2], 0.0);
        let mut carried = Vec3::ZERO;
        if let Ok(ground) = physics.row_of(record.ground) {
            let (pose, seconds) = (physics.bodies.pose(ground), physics.header.tick_seconds);
            let belt = pose.turn(physics.extra(ground).surface_velocity);
            velocity = (physics.velocity_at(ground, feet) + belt).clamp_length_max(MAX_METRES_PER_SECOND);
            (record.drift, record.turned) = (velocity, physics.bodies.spin.get(ground)[1] * seconds);
            record.start[1] = pose.point_in(feet + belt * seconds);
            carried = belt * seconds;
        }
        if physics.joints.graph.degree(record.slot) > 0 {
            // What is jointed to it must move in this tick too, so its stride is foreseen.
            let stride = stride::take(physics, &record).centre - centre - carried;
            velocity = (velocity + stride / physics.header.tick_seconds).clamp_length_max(MAX_METRES_PER_SECOND);
        }
        let row = if velocity == Vec3::ZERO { row } else { physics.wake_row(row) };
        physics.bodies.velocity.set(row, velocity.to_array());
        physics.characters[index] = record;
    }
}

/// After the solver: moves the characters, one at a time.
pub(super) fn advance(physics: &mut Physics<'_>) {
    for index in 0..physics.characters.len() {
        let before = physics.characters[index];
        let Outcome { record, centre, pushes, foothold } = stride::take(physics, &before);
        let (shift, row) = (centre - before.start[0], physics.slots.row(record.slot));
        if centre != physics.bodies.pose(row).origin() {
            let row = physics.wake_row(row);
            physics.shift_row(row, centre);
        }
        let velocity = (shift / physics.header.tick_seconds).to_array().map(|speed| speed.within(check::MAX_MAGNITUDE));
        physics.bodies.velocity.set(physics.slots.row(record.slot), velocity);
        pushes.into_iter().flatten().for_each(|push| push_aside(physics, &record, &push));
        physics.characters[index] = Record { foothold: foothold - centre, ..record };
        // Standing still, it lets its ground sleep.
        let is_restless = record.walk != Vec3::ZERO || record.ground != before.ground;
        if let Some(ground) =
            physics.row_of(record.ground).ok().filter(|&row| is_restless && physics.bodies.is_dynamic(row))
        {
            physics.wake_row(ground);
        }
    }
}

/// Brings a dynamic body up to the character's speed, as far as its strength goes. It turns the body but does not tip it.
fn push_aside(physics: &mut Physics<'_>, record: &Record, push: &Push) {
    let row = physics.slots.row(push.slot);
    let lever = (push.point - physics.centre(row)).with_y(0.0);
    let shortfall =
        (record.walk + record.drift - physics.velocity_at(row, physics.centre(row) + lever)).dot(push.direction);
    let torque = lever.cross(push.direction);
    let (velocity, spin) = physics.response(row, push.direction, torque);
    let mass = (velocity.dot(push.direction) + spin.dot(torque)).recip_above(1e-30);
    // As a force, which the solver sets against a wall. An impulse would leave a pinned body with a speed.
    let slowing = physics.bodies.collider[row].friction * physics.header.gravity.y.abs();
    let force = Lanes::min((shortfall / physics.header.tick_seconds + slowing) * mass, record.push_force);
    if shortfall > 0.0 && force > 0.0 {
        let row = physics.wake_row(row);
        physics.load(row, push.direction * force, torque * force);
    }
}

/// The characters that stand on awake dynamic bodies: that body's row, the way from its centre to the foothold, and the
/// character's mass.
pub(super) fn riders(physics: &Physics<'_>) -> impl Iterator<Item = (usize, Vec3, f32)> {
    physics.characters.iter().filter_map(|record| {
        let row = physics
            .row_of(record.ground)
            .ok()
            .filter(|&row| row < physics.awake() && physics.bodies.is_dynamic(row))?;
        Some((row, record.start[0] + record.foothold - physics.centre(row), record.mass))
    })
}
