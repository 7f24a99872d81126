//! Vehicles.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;
use sim_core::physics::{EngineDef, Suspension, VehicleDef, WheelDef};

use super::body::RigidBody;
use crate::frame::Convert;

/// Gives a dynamic body wheels, which are casts and need no entities. Its forward is its +x, and its up is its +y.
///
/// ```
/// use bevy::prelude::*;
/// use frontend_bevy::prelude::*;
///
/// let wheel = |x: f32, z| Wheel::new(Vec3::new(x, -0.3, z), 0.35).with_steers(x > 0.0).with_driven(x < 0.0);
/// let wheels = [wheel(1.3, 0.8), wheel(1.3, -0.8), wheel(-1.3, 0.8), wheel(-1.3, -0.8)];
/// World::new().spawn((Vehicle::new(wheels).with_torque(840.0), Collider::cuboid(4.0, 0.6, 1.8), Mass(1200.0)));
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(RigidBody, VehicleControls, VehicleState)]
pub struct Vehicle {
    wheels: Arc<[WheelDef]>,
    /// Its engine, tyres, brakes and suspension. The wheels there are not read.
    pub tuning: VehicleDef<'static>,
}

impl Vehicle {
    /// With no torque.
    pub fn new(wheels: impl IntoIterator<Item = Wheel>) -> Self {
        Self { wheels: wheels.into_iter().map(|wheel| wheel.0).collect(), tuning: VehicleDef::new(&[]) }
    }

    /// Gives the driven wheels this many newton metres in all, at full throttle.
    #[must_use]
    pub fn with_torque(self, torque: f32) -> Self {
        Self { tuning: self.tuning.with_torque(torque), ..self }
    }

    /// Gives it an engine and gears, in place of that torque.
    #[must_use]
    pub fn with_engine(self, engine: EngineDef<'static>) -> Self {
        Self { tuning: self.tuning.with_engine(engine), ..self }
    }

    /// In place of one that suits its mass and height.
    #[must_use]
    pub fn with_suspension(self, suspension: Suspension) -> Self {
        Self { tuning: self.tuning.with_suspension(suspension), ..self }
    }

    pub(crate) fn definition(&self) -> VehicleDef<'_> {
        let mut definition: VehicleDef<'_> = self.tuning;
        definition.wheels = &self.wheels;
        definition
    }
}

/// One of a [`Vehicle`]'s wheels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wheel(pub WheelDef);

impl Wheel {
    /// One that only rolls and brakes, with its centre at rest at `position` in the body's frame. Neither is scaled.
    pub fn new(position: Vec3, radius: f32) -> Self {
        Self(WheelDef::new(position.convert(), radius))
    }

    /// Sets whether it steers.
    #[must_use]
    pub const fn with_steers(self, steers: bool) -> Self {
        Self(self.0.with_steers(steers))
    }

    /// Sets whether it has a share of the torque.
    #[must_use]
    pub const fn with_driven(self, driven: bool) -> Self {
        Self(self.0.with_driven(driven))
    }
}

/// On a child of a [`Vehicle`], has it follow the wheel with this index. The axle is along its z.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component)]
#[require(Transform)]
pub struct WheelVisual(pub usize);

/// What a [`Vehicle`]'s driver does.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component)]
pub struct VehicleControls {
    /// From -1, which is backward, to 1.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// In radians, within ±1.5. Positive turns left.
    pub steer: f32,
    /// From 0 to 1.
    pub handbrake: f32,
    /// An engine's gear: -1 is reverse, and 0 neutral. By default it shifts by itself.
    pub gear: Option<i32>,
}

/// What a [`Vehicle`] did in the last tick. [`PhysicsWorld::wheels`](crate::PhysicsWorld::wheels) has more.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VehicleState {
    /// Along its forward, in metres a second.
    pub speed: f32,
    /// Of its engine, or zero if it has none.
    pub rpm: f32,
    /// The same.
    pub gear: i32,
}
