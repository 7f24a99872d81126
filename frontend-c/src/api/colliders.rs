//! Creating, reading, changing and destroying colliders.

use sim_core::physics::{ColliderDef, Shape};

use super::ids::{Id, change, create, efBodyId, efColliderId, efWorldId, get, read};
use super::math::{efPos, efQuat, efVec3};
use super::shapes::efShape;
use crate::boundary::{Definition, Flag, In, List, Out, Outcome, UNSET, definition, efResult, optional};

/// A shape at a place on a body. Its other fields are as those of an `efBodyDef`. Start from `efDefaultColliderDef` or
/// `efCollider_GetDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efColliderDef {
    /// It must be set.
    pub shape: efShape,
    /// In its body's frame.
    pub position: efVec3,
    /// In its body's frame.
    pub rotation: efQuat,
    /// It may be 0.
    pub density: f32,
    pub friction: f32,
    pub restitution: f32,
    pub rolling_resistance: f32,
    pub spinning_resistance: f32,
    pub layer: u32,
    pub mask: u32,
    /// A sensor has no mass, and does not see its own body.
    pub sensor: Flag,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efColliderDef, efDefaultColliderDef);

impl efColliderDef {
    fn of(world: efWorldId, def: &ColliderDef) -> Self {
        Self {
            shape: efShape::of(world, def.shape),
            position: def.position.into(),
            rotation: def.rotation.into(),
            density: def.density,
            friction: def.friction,
            restitution: def.restitution,
            rolling_resistance: def.rolling_resistance,
            spinning_resistance: def.spinning_resistance.unwrap_or(UNSET),
            layer: def.layer,
            mask: def.mask,
            sensor: def.sensor.into(),
            internal_value: Self::SIGNATURE,
        }
    }

    pub(super) fn within(&self, world: efWorldId) -> Outcome<ColliderDef> {
        let mut def = ColliderDef::new(self.shape.within(world)?);
        def.spinning_resistance = optional(self.spinning_resistance);
        Ok(def
            .at(self.position.into())
            .with_rotation(self.rotation.into())
            .with_density(self.density)
            .with_friction(self.friction)
            .with_restitution(self.restitution)
            .with_rolling_resistance(self.rolling_resistance)
            .with_layer(self.layer)
            .with_mask(self.mask)
            .with_sensor(self.sensor.get("sensor")?))
    }
}

/// A copy of a collider's state.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efColliderState {
    /// The body that it is on.
    pub body: efBodyId,
    pub shape: efShape,
    /// In the world.
    pub position: efPos,
    /// In the world.
    pub rotation: efQuat,
}

/// At its body's origin, with no shape.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultColliderDef() -> efColliderDef {
    efColliderDef::of(efWorldId::default(), &ColliderDef::new(Shape::Empty))
}

/// Adds a collider to a body. Like every change to one, it wakes the body, whose mass and inertia follow unless you set them.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateCollider(body: efBodyId, def: In<efColliderDef>, collider: Out<efColliderId>) -> efResult {
    create(body.world, (collider, "collider"), |physics| {
        Ok(physics.add_collider(body.within(body.world)?, &def.definition("def")?.within(body.world)?)?)
    })
}

/// Removes a collider. Its body stays.
#[unsafe(no_mangle)]
pub extern "C" fn efDestroyCollider(collider: efColliderId) -> efResult {
    change(collider, |physics, collider| Ok(physics.remove_collider(collider)?))
}

/// Makes a new dynamic body of a collider, which keeps its id, its place and its motion.
#[unsafe(no_mangle)]
pub extern "C" fn efCollider_Detach(collider: efColliderId, body: Out<efBodyId>) -> efResult {
    create(collider.world, (body, "body"), |physics| Ok(physics.detach_collider(collider.within(collider.world)?)?))
}

/// Reads a collider's state.
#[unsafe(no_mangle)]
pub extern "C" fn efCollider_GetState(collider: efColliderId, state: Out<efColliderState>) -> efResult {
    get(collider, (state, "state"), |physics, handle| {
        let it = physics.collider(handle)?;
        Ok(efColliderState {
            body: Id::new(collider.world, it.body),
            shape: efShape::of(collider.world, it.shape),
            position: it.precise_position.into(),
            rotation: it.rotation.into(),
        })
    })
}

/// All that there is to say of a collider, in its body's frame.
#[unsafe(no_mangle)]
pub extern "C" fn efCollider_GetDef(collider: efColliderId, def: Out<efColliderDef>) -> efResult {
    get(collider, (def, "def"), |physics, it| Ok(efColliderDef::of(collider.world, &physics.collider_definition(it)?)))
}

/// Changes anything about a collider. Start from `efCollider_GetDef`.
#[unsafe(no_mangle)]
pub extern "C" fn efCollider_SetDef(collider: efColliderId, def: In<efColliderDef>) -> efResult {
    change(collider, |physics, it| Ok(physics.redefine_collider(it, &def.definition("def")?.within(collider.world)?)?))
}

/// Lists a body's colliders, oldest first.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_GetColliders(
    body: efBodyId,
    colliders: Out<efColliderId>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    read(body, |physics, handle| {
        let all = physics.colliders(handle)?.map(|it| Id::new(body.world, it));
        List::new(colliders, capacity, "colliders")?.fill(all, &count.place("count")?)
    })
}
