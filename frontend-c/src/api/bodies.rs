//! Creating, reading, changing, pushing and destroying bodies.

use bytemuck::{CheckedBitPattern, NoUninit};
use sim_core::glam::BVec3;
use sim_core::physics::{BodyDef, BodyKind, Shape};

use super::colliders::efColliderDef;
use super::ids::{Id, change, create, efBodyId, efWorldId, get};
use super::math::{efPos, efQuat, efVec3};
use super::shapes::efShape;
use crate::boundary::{Definition, Flag, In, Out, Outcome, Raw, UNSET, definition, efResult, fail, optional};

/// What moves a body.
#[derive(Clone, Copy, CheckedBitPattern, NoUninit)]
#[repr(i32)]
pub enum efBodyKind {
    /// Nothing.
    EF_BODY_STATIC = 0,
    /// You, by velocity or target. It pushes dynamic bodies, and passes through the other kinds.
    EF_BODY_KINEMATIC = 1,
    /// Gravity, forces, contacts and joints.
    EF_BODY_DYNAMIC = 2,
}

impl From<efBodyKind> for BodyKind {
    fn from(kind: efBodyKind) -> Self {
        match kind {
            efBodyKind::EF_BODY_STATIC => Self::Static,
            efBodyKind::EF_BODY_KINEMATIC => Self::Kinematic,
            efBodyKind::EF_BODY_DYNAMIC => Self::Dynamic,
        }
    }
}

impl From<BodyKind> for efBodyKind {
    fn from(kind: BodyKind) -> Self {
        match kind {
            BodyKind::Static => Self::EF_BODY_STATIC,
            BodyKind::Kinematic => Self::EF_BODY_KINEMATIC,
            BodyKind::Dynamic => Self::EF_BODY_DYNAMIC,
        }
    }
}

/// Some of the world's axes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efAxes {
    pub x: Flag,
    pub y: Flag,
    pub z: Flag,
}

impl efAxes {
    fn of(BVec3 { x, y, z }: BVec3) -> Self {
        Self { x: x.into(), y: y.into(), z: z.into() }
    }

    fn get(self, name: &str) -> Outcome<BVec3> {
        Ok(BVec3::new(self.x.get(name)?, self.y.get(name)?, self.z.get(name)?))
    }
}

/// A body to create, or to change one into. Its shape, surface and filter make one collider at its origin. Start from
/// `efDefaultBodyDef` or `efBody_GetDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efBodyDef {
    /// The default is `EF_BODY_STATIC`.
    pub kind: Raw<efBodyKind>,
    /// The default is empty. A dynamic body cannot have a mesh or a height field.
    pub shape: efShape,
    /// Of its origin.
    pub position: efPos,
    pub rotation: efQuat,
    /// Of the centre of mass.
    pub velocity: efVec3,
    /// Radians a second about the world's axes.
    pub spin: efVec3,
    /// Kilograms for each cubic metre. The default is 1.
    pub density: f32,
    /// The default is 0.6. A pair uses the geometric mean.
    pub friction: f32,
    /// From 0, the default, to 1. A pair uses the larger.
    pub restitution: f32,
    /// The torque against rolling is at most this times the normal force times the radius. A pair uses the larger.
    pub rolling_resistance: f32,
    /// The same against spinning on the spot. Unset, it is the rolling resistance.
    pub spinning_resistance: f32,
    /// Unset, it is density times volume. The inertia is scaled to match.
    pub mass: f32,
    /// In the body's frame. Unset, it is the shape's.
    pub centre_of_mass: efVec3,
    /// The moments about the body's own axes, in kg m^2. Unset, they are the shape's.
    pub inertia: efVec3,
    /// Speed falls by a factor of e in `1 / linear_damping` seconds. The default is 0.
    pub linear_damping: f32,
    /// The same for spin.
    pub angular_damping: f32,
    /// The default is 1.
    pub gravity_scale: f32,
    /// Those along which a dynamic body does not move.
    pub locked_movement: efAxes,
    /// Those about which it does not turn.
    pub locked_turning: efAxes,
    /// A sensor stops nothing. It reports the bodies that enter and leave it, but for static ones and other sensors.
    pub sensor: Flag,
    /// Whether its contacts, impacts, sleeping and waking are events. The default is false.
    pub events: Flag,
    /// Bits. Two colliders meet when each one's layer shares a bit with the other's mask. The default is 1.
    pub layer: u32,
    /// The default has every bit.
    pub mask: u32,
    /// A direction in the body's frame. If it is set, the body is solid only to what lands on it from that side.
    pub one_way: efVec3,
    /// How fast its surface runs, in its own frame, like a conveyor belt.
    pub surface_velocity: efVec3,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efBodyDef, efDefaultBodyDef);

impl efBodyDef {
    fn of(world: efWorldId, def: &BodyDef) -> Self {
        Self {
            kind: efBodyKind::from(def.kind).into(),
            shape: efShape::of(world, def.shape),
            position: def.precise_position().into(),
            rotation: def.rotation.into(),
            velocity: def.velocity.into(),
            spin: def.spin.into(),
            density: def.density,
            friction: def.friction,
            restitution: def.restitution,
            rolling_resistance: def.rolling_resistance,
            spinning_resistance: def.spinning_resistance.unwrap_or(UNSET),
            mass: def.mass.unwrap_or(UNSET),
            centre_of_mass: efVec3::or_unset(def.centre_of_mass),
            inertia: efVec3::or_unset(def.inertia),
            linear_damping: def.linear_damping,
            angular_damping: def.angular_damping,
            gravity_scale: def.gravity_scale,
            locked_movement: efAxes::of(def.locked_movement),
            locked_turning: efAxes::of(def.locked_turning),
            sensor: def.sensor.into(),
            events: def.events.into(),
            layer: def.layer,
            mask: def.mask,
            one_way: efVec3::or_unset(def.one_way),
            surface_velocity: def.surface_velocity.into(),
            internal_value: Self::SIGNATURE,
        }
    }

    /// Far from the origin a position holds more than a double does, so one that has not changed stays that of `def`.
    fn over(&self, mut def: BodyDef, world: efWorldId) -> Outcome<BodyDef> {
        if self.position != def.precise_position().into() {
            def = def.at_precise(self.position.into());
        }
        def.kind = self.kind.get()?.into();
        def.shape = self.shape.within(world)?;
        def.spinning_resistance = optional(self.spinning_resistance);
        def.mass = optional(self.mass);
        def.centre_of_mass = self.centre_of_mass.optional();
        def.inertia = self.inertia.optional();
        def.one_way = self.one_way.optional();
        Ok(def
            .with_rotation(self.rotation.into())
            .with_velocity(self.velocity.into())
            .with_spin(self.spin.into())
            .with_density(self.density)
            .with_friction(self.friction)
            .with_restitution(self.restitution)
            .with_rolling_resistance(self.rolling_resistance)
            .with_linear_damping(self.linear_damping)
            .with_angular_damping(self.angular_damping)
            .with_gravity_scale(self.gravity_scale)
            .with_locked_movement(self.locked_movement.get("locked_movement")?)
            .with_locked_turning(self.locked_turning.get("locked_turning")?)
            .with_sensor(self.sensor.get("sensor")?)
            .with_events(self.events.get("events")?)
            .with_layer(self.layer)
            .with_mask(self.mask)
            .with_surface_velocity(self.surface_velocity.into()))
    }
}

const BLANK: BodyDef = BodyDef::fixed(Shape::Empty);

/// A copy of a body's state.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efBodyState {
    pub kind: efBodyKind,
    /// Of its origin.
    pub position: efPos,
    pub rotation: efQuat,
    /// In the world.
    pub centre_of_mass: efPos,
    /// Of the centre of mass.
    pub velocity: efVec3,
    /// Radians a second about the world's axes.
    pub spin: efVec3,
    /// Infinite unless the body is dynamic.
    pub mass: f32,
    /// Never true of a static body.
    pub asleep: bool,
}

/// A static body at the origin, with no shape.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultBodyDef() -> efBodyDef {
    efBodyDef::of(efWorldId::default(), &BLANK)
}

/// Adds a body.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateBody(world: efWorldId, def: In<efBodyDef>, body: Out<efBodyId>) -> efResult {
    create(world, (body, "body"), |physics| Ok(physics.create(&def.definition("def")?.over(BLANK, world)?)?))
}

/// Adds a body with up to 256 colliders, after that of its own shape if it has one. Its velocity is that of the centre of
/// mass of them all.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateBodyWithColliders(
    world: efWorldId,
    def: In<efBodyDef>,
    colliders: In<efColliderDef>,
    count: usize,
    body: Out<efBodyId>,
) -> efResult {
    create(world, (body, "body"), |physics| {
        let def = def.definition("def")?.over(BLANK, world)?;
        let surface = |it: &BodyDef| {
            (
                [it.density, it.friction, it.restitution, it.rolling_resistance],
                it.spinning_resistance,
                it.sensor,
                it.layer,
                it.mask,
            )
        };
        if def.shape == Shape::Empty && surface(&def) != surface(&BLANK) {
            fail!(
                EF_ERROR_INVALID_ARGUMENT,
                "this body has no shape of its own: give its density, surface and filter to its colliders"
            );
        }
        let colliders = colliders.converted_on_stack(count, "colliders", |it| it.checked()?.within(world))?;
        Ok(physics.create_with_colliders(&def, &colliders)?)
    })
}

/// Removes a body or a character, with its colliders, joints and wheels, and wakes whatever rested on it.
#[unsafe(no_mangle)]
pub extern "C" fn efDestroyBody(body: efBodyId) -> efResult {
    change(body, |physics, body| Ok(physics.remove(body)?))
}

/// Reads a body's state.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_GetState(body: efBodyId, state: Out<efBodyState>) -> efResult {
    get(body, (state, "state"), |physics, body| {
        let it = physics.body(body)?;
        Ok(efBodyState {
            kind: it.kind.into(),
            position: it.precise_position.into(),
            rotation: it.rotation.into(),
            centre_of_mass: it.precise_centre_of_mass.into(),
            velocity: it.velocity.into(),
            spin: it.spin.into(),
            mass: it.mass,
            asleep: it.asleep,
        })
    })
}

/// All that there is to say of a body as it is now. Its shape is empty if its colliders were given apart.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_GetDef(body: efBodyId, def: Out<efBodyDef>) -> efResult {
    get(body, (def, "def"), |physics, handle| Ok(efBodyDef::of(body.world, &physics.definition(handle)?)))
}

/// Changes anything about a body, and wakes it. Start from `efBody_GetDef`. Its id and its joints stay. A new shape replaces
/// all its colliders, and a new density, surface or filter goes to each of them.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_SetDef(body: efBodyId, def: In<efBodyDef>) -> efResult {
    change(body, |physics, handle| {
        let def = def.definition("def")?.over(physics.definition(handle)?, body.world)?;
        Ok(physics.redefine(handle, &def)?)
    })
}

/// Changes what moves a body. It keeps its velocity, unless it becomes static.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_SetKind(body: efBodyId, kind: Raw<efBodyKind>) -> efResult {
    change(body, |physics, body| Ok(physics.set_kind(body, kind.get()?.into())?))
}

/// Puts a body somewhere else at once, with no sweep. It keeps its velocity. A character's origin is the middle of its
/// capsule, not its feet.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_Teleport(body: efBodyId, position: efPos, rotation: efQuat) -> efResult {
    change(body, |physics, body| Ok(physics.teleport(body, position, rotation.into())?))
}

/// Moves a kinematic body to a pose over the next tick, pushing and carrying what it touches. There it stops.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_MoveTo(body: efBodyId, position: efPos, rotation: efQuat) -> efResult {
    change(body, |physics, body| Ok(physics.move_to(body, position, rotation.into())?))
}

/// Sets the velocity and spin of a dynamic or kinematic body.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_SetVelocity(body: efBodyId, velocity: efVec3, spin: efVec3) -> efResult {
    change(body, |physics, body| Ok(physics.set_velocity(body, velocity.into(), spin.into())?))
}

/// Adds a force through a dynamic body's centre of mass, and a torque, for the whole of the next tick.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_ApplyForce(body: efBodyId, force: efVec3, torque: efVec3) -> efResult {
    change(body, |physics, body| Ok(physics.apply_force(body, force.into(), torque.into())?))
}

/// Adds a force at a point in the world, for the whole of the next tick.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_ApplyForceAt(body: efBodyId, force: efVec3, point: efPos) -> efResult {
    change(body, |physics, body| Ok(physics.apply_force_at(body, force.into(), point)?))
}

/// Changes a dynamic body's momentum and angular momentum now.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_ApplyImpulse(body: efBodyId, impulse: efVec3, angular: efVec3) -> efResult {
    change(body, |physics, body| Ok(physics.apply_impulse(body, impulse.into(), angular.into())?))
}

/// Strikes it at a point in the world, now.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_ApplyImpulseAt(body: efBodyId, impulse: efVec3, point: efPos) -> efResult {
    change(body, |physics, body| Ok(physics.apply_impulse_at(body, impulse.into(), point)?))
}

/// Wakes a body and its island.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_Wake(body: efBodyId) -> efResult {
    change(body, |physics, body| Ok(physics.wake(body)?))
}

/// Stops two bodies from colliding and from sensing each other, or lets them again.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_SetIgnored(body: efBodyId, other: efBodyId, ignored: Flag) -> efResult {
    change(body, |physics, own| Ok(physics.set_ignored(own, other.within(body.world)?, ignored.get("ignored")?)?))
}
