//! What the user does to a scene, tick by tick. It is kept, so that a tick that is run again turns out the same.

use sim_core::glam::{DVec3, Mat3, Quat, Vec3};
use sim_core::physics::{BodyDef, BodyId, BodyKind, Controls, Physics};
use sim_core::{Error, Transform, World};

/// With one more thrown, the oldest goes.
pub const MOST_BALLS: u32 = 16;
/// More than a frame can run.
const SPARE_TICKS: usize = 4096;
/// A dragged point closes on the cursor by a factor of e in the inverse of this.
const DRAG_PER_SECOND: f32 = 12.0;
/// So that what is held cannot be forced through a wall, or tear a joint apart.
const MOST_DRAG_METRES_PER_SECOND_SQUARED: f32 = 500.0;
const MOST_DRAG_METRES_PER_SECOND: f32 = 30.0;
/// What is held soon hangs still.
const SPIN_DAMPING_PER_SECOND: f32 = 4.0;
/// A vehicle that is let go slows to a stop.
const COASTING_BRAKE: f32 = 0.1;

/// All that the user does in one tick.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Act {
    pub drag: Option<Drag>,
    pub throw: Option<BodyDef>,
    pub drive: Option<(BodyId, Controls)>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Drag {
    pub body: BodyId,
    /// In its frame.
    pub grip: Vec3,
    pub target: DVec3,
}

struct Entry {
    tick: u64,
    act: Act,
    /// The ball that it threw.
    ball: Option<BodyId>,
}

/// By tick. Those in which the user did nothing are left out.
pub struct Acts(Vec<Entry>);

impl Acts {
    pub fn new() -> Self {
        Self(Vec::with_capacity(2 * SPARE_TICKS))
    }

    /// Call it between frames, so that [`record`](Self::record) need not allocate.
    pub fn make_room(&mut self) {
        self.0.reserve(SPARE_TICKS);
    }

    /// What was done from this tick on is forgotten.
    pub fn record(&mut self, tick: u64, act: Act) {
        self.0.truncate(self.0.partition_point(|it| it.tick < tick));
        self.0.push(Entry { tick, act, ball: None });
    }

    /// Does what was done just before the next tick.
    pub fn apply(&mut self, world: &mut World<'_>) -> Result<(), Error> {
        let (tick, physics) = (world.ticks(), &mut world.physics);
        let now = self.0.partition_point(|it| it.tick < tick);
        let (past, future) = self.0.split_at_mut(now);
        let entry = future.first_mut().filter(|it| it.tick == tick);

        let driven = entry.as_ref().and_then(|it| it.act.drive);
        let was_driven = past.last().filter(|it| it.tick + 1 == tick).and_then(|it| it.act.drive);
        let let_go = was_driven.filter(|it| driven.is_none_or(|now| now.0 != it.0));
        let coasting = let_go.map(|it| (it.0, Controls::default().with_brake(COASTING_BRAKE)));
        for (vehicle, controls) in coasting.into_iter().chain(driven) {
            if physics.vehicle(vehicle).is_ok() {
                physics.drive(vehicle, controls)?;
            }
        }

        let Some(entry) = entry else { return Ok(()) };
        if let Some(ball) = &entry.act.throw {
            let oldest = past.iter().rev().filter_map(|it| it.ball).nth(MOST_BALLS as usize - 1);
            oldest.filter(|&it| physics.contains(it)).map_or(Ok(()), |it| physics.remove(it))?;
            // A scene at the limit of bodies has no room, and that is no reason to end it.
            entry.ball = physics.create(ball).ok();
        }
        let Some(drag) = entry.act.drag else { return Ok(()) };
        drag.pull(physics)?;
        // At full strength it would hardly budge.
        world.ragdolls.find(drag.body).map_or(Ok(()), |(ragdoll, _)| world.ragdolls.stagger(ragdoll, 1.0))
    }
}

impl Drag {
    /// One impulse at the grip, which gives that point the velocity to reach the target.
    fn pull(&self, physics: &mut Physics<'_>) -> Result<(), Error> {
        let Some(body) = physics.body(self.body).ok().filter(|it| it.kind == BodyKind::Dynamic) else { return Ok(()) };
        let (seconds, turn) = (physics.tick_seconds(), axes_of(body.rotation));
        let point = body.precise_position + (turn * self.grip).as_dvec3();
        let lever = (point - body.precise_centre_of_mass).as_vec3();
        let spin = body.spin / (1.0 + SPIN_DAMPING_PER_SECOND * seconds);
        let rate = DRAG_PER_SECOND / (1.0 + DRAG_PER_SECOND * seconds);
        let wanted = ((self.target - point).as_vec3() * rate).clamp_length_max(MOST_DRAG_METRES_PER_SECOND);
        let change = wanted - body.velocity - spin.cross(lever) - physics.gravity() * seconds;

        // For each kilogram, K = 1 - skew(r) I⁻¹ skew(r), and the impulse is K⁻¹ Δv.
        let inverse_inertia = turn * (physics.inertia(self.body)? / body.mass).inverse() * turn.transpose();
        let [x, y, z] = Vec3::AXES.map(|axis| axis + (inverse_inertia * lever.cross(axis)).cross(lever));
        let push = (Mat3::from_cols(x, y, z).inverse() * change)
            .clamp_length_max(MOST_DRAG_METRES_PER_SECOND_SQUARED * seconds);
        let (velocity, spin) = (body.velocity + push, spin + inverse_inertia * lever.cross(push));
        if velocity.is_finite() && spin.is_finite() { physics.set_velocity(self.body, velocity, spin) } else { Ok(()) }
    }
}

pub fn axes_of(rotation: Quat) -> Mat3 {
    let [x, y, z, _] = Transform::new(Vec3::ZERO, rotation, Vec3::ONE).columns();
    Mat3::from_cols(x, y, z)
}
