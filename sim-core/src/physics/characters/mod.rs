//! Characters: kinematic capsules that find their own way among the other bodies, after those have moved.
//!
//! The solver sees a character move only as its ground does and as it has been knocked, unless something is jointed to it. Walking pushes dynamic bodies by forces of a bounded
//! size, so a character cannot crush them.

mod advance;
mod blows;
mod capsule;
mod crowd;
mod definition;
mod ground;
mod invariants;
mod stride;
mod swimming;
mod verbatim;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub use self::definition::{Character, CharacterDef};
pub use self::verbatim::CharacterCarry;

use super::bodies::{Bodies, BodyId};
use super::colliders::Filter;
use super::constants::MAX_METRES_PER_SECOND;
use super::contacts::Contacts;
use super::parameters::Parameters;
use super::space::{Adjacency, Space};
use super::waking::wake;
use super::water::WaterId;
use crate::Capacities;
use crate::memory::state::{Table, state};
use crate::memory::stream::Stream;
use crate::position::{Origin, Position};

state! {
    pub(super) struct Characters<'r>(capacities: &Capacities) {
        pub list: Stream<'r, Record> = capacities.characters,
        /// By slot, the index of a character's record.
        indices: Stream<'r, u32> = if capacities.characters > 0 { capacities.bodies } else { 0 },
    }
}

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
    pub walk: Vec3,
    /// Its velocity apart from walking: that of the ground, or of its flight.
    drift: Vec3,
    /// It names nothing in the air.
    ground: BodyId,
    ground_normal: Vec3,
    /// The height of the point that it stands on, above its feet.
    floor: f32,
    blocked_by: BodyId,
    crushed_by: BodyId,
    /// What it still has of the velocity that heavy bodies gave it.
    knockback: Vec3,
    /// How far that and kinematic bodies move it in this tick, and the last body to hit it.
    push: Vec3,
    pusher: BodyId,
    turned: f32,
    /// What its points are measured from in this tick.
    origin: Origin,
    /// Its centre at the start of the tick, from there and in its ground's frame.
    start: [Vec3; 2],
    /// The point of its ground that it stands on, from its own centre.
    foothold: Vec3,
    floats: u32,
    /// It names nothing where it is dry.
    water: WaterId,
    submerged: f32,
}

impl Record {
    pub fn configure(&mut self, definition: &CharacterDef) {
        let CharacterDef { step_height, max_slope, mass, push_force, floats, .. } = *definition;
        // A slope of just the limit is walkable, whatever the rounding.
        *self = Self {
            step_height,
            max_slope,
            least_up: libm::cosf(max_slope) - 1e-4,
            mass,
            push_force,
            floats: floats.into(),
            ..*self
        };
    }

    /// With its feet where they are now.
    pub fn definition(&self, space: &Space<'_>) -> CharacterDef {
        let (Self { step_height, max_slope, mass, push_force, .. }, row) = (*self, space.bodies.row(self.slot));
        let (shape, Filter { layer, mask }) = (space.own(row).shape(), space.own(row).filter());
        let (Position { rounded: position, remainder }, radius, height) =
            (feet(space, row), shape.radius, 2.0 * (shape.radius + shape.half.y));
        let gravity_scale = space.bodies.extra(row).gravity_scale();
        CharacterDef {
            position,
            remainder,
            radius,
            height,
            step_height,
            max_slope,
            mass,
            push_force,
            gravity_scale,
            floats: self.floats != 0,
            layer,
            mask,
        }
    }

    pub fn state(&self, space: &Space<'_>) -> Character {
        let (row, living) = (space.bodies.row(self.slot), |body| space.bodies.find(body).ok().map(|_| body));
        Character {
            position: feet(space, row).rounded,
            precise_position: feet(space, row).precise(),
            velocity: space.bodies.velocity_of(row),
            walk: self.walk,
            drift: self.drift + self.knockback,
            grounded: self.ground != BodyId::default(),
            ground: living(self.ground),
            ground_normal: self.ground_normal,
            turned: self.turned,
            blocked_by: living(self.blocked_by),
            crushed_by: living(self.crushed_by),
            water: Some(self.water).filter(|_| self.submerged > 0.0),
            submerged: self.submerged,
            swimming: self.submerged > swimming::SWIMMING_SHARE && self.ground == BodyId::default(),
        }
    }

    pub fn jump(&mut self, velocity: Vec3) {
        self.launch(if self.ground == BodyId::default() { velocity } else { self.drift + self.knockback + velocity });
    }

    pub fn launch(&mut self, drift: Vec3) {
        (self.drift, self.knockback) = (drift, Vec3::ZERO);
        self.leave_ground();
    }

    fn leave_ground(&mut self) {
        (self.ground, self.ground_normal, self.floor) = Zeroable::zeroed();
    }
}

impl Characters<'_> {
    /// The caller has checked that there is room.
    pub fn add(&mut self, slot: u32, definition: &CharacterDef) {
        let mut record = Record { slot, ..Record::zeroed() };
        record.configure(definition);
        *self.indices.reach(slot as usize) = self.list.push(record);
    }

    /// For the slot of a character, like the next.
    pub fn index(&self, slot: u32) -> usize {
        self.indices[slot as usize] as usize
    }

    pub fn remove(&mut self, slot: u32) {
        let (index, last) = (self.index(slot), self.list.len() - 1);
        self.indices[self.list[last].slot as usize] = index as u32;
        self.list.copy_row(last, index);
        self.list.set_len(last);
    }

    /// Before the solver: notes where each character is on its ground, and gives its body the ground's velocity.
    pub fn ride(
        &mut self,
        space: &mut Space<'_>,
        contacts: &mut Contacts<'_>,
        joints: &Adjacency<'_>,
        parameters: &Parameters,
        tick: u32,
    ) {
        for record in self.list.iter_mut() {
            let (bodies, row, seconds) = (&space.bodies, space.bodies.row(record.slot), parameters.tick_seconds);
            let (origin, mut velocity, mut carried) = (bodies.origin(row), Vec3::ZERO, Vec3::ZERO);
            let (centre, feet) = (bodies.pose(row, origin).origin(), feet(space, row).seen_from(origin));
            (record.origin, record.start, record.turned) = (origin, [centre; 2], 0.0);
            (record.push, record.crushed_by) = (record.knockback * seconds, BodyId::default());
            if record.push == Vec3::ZERO {
                record.pusher = BodyId::default();
            }
            if let Ok(ground) = bodies.find(record.ground) {
                let pose = bodies.pose(ground, origin);
                let belt = pose.turn(bodies.extra(ground).surface_velocity);
                velocity = (bodies.velocity_at(ground, feet, origin) + belt).clamp_length_max(MAX_METRES_PER_SECOND);
                (record.drift, record.turned) = (velocity, bodies.spin_of(ground).y * seconds);
                record.start[1] = pose.point_in(feet + belt * seconds);
                carried = belt * seconds;
            }
            if joints.degree(record.slot) > 0 {
                // What is jointed to it must move in this tick too, so its stride is foreseen.
                let stride = stride::take(space, parameters, record, Some(tick)).centre - centre - carried;
                velocity = (velocity + stride / seconds).clamp_length_max(MAX_METRES_PER_SECOND);
            } else {
                velocity += record.knockback;
            }
            let row = if velocity == Vec3::ZERO { row } else { wake(space, contacts, row) };
            space.bodies.velocity.set(row, velocity.to_array());
        }
    }

    /// The characters that stand on awake dynamic bodies: that body's row, the way from its centre to the foothold, and the
    /// character's mass.
    pub fn riders(&self, bodies: &Bodies<'_>) -> impl Iterator<Item = (usize, Vec3, f32)> {
        self.list.iter().filter_map(|record| {
            let row = bodies.find(record.ground).ok().filter(|&row| row < bodies.awake() && bodies.is_dynamic(row))?;
            Some((row, record.start[0] + record.foothold - bodies.centre(row, record.origin), record.mass))
        })
    }
}

fn feet(space: &Space<'_>, row: usize) -> Position {
    let shape = space.own(row).shape();
    space.bodies.place(row).shifted(Vec3::NEG_Y * (shape.half.y + shape.radius))
}
