//! The core's world, and how it is tied to entities.

pub(crate) mod growing;
pub(crate) mod links;
pub(crate) mod shapes;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::Reflect;
use sim_core::physics::{self, BodyId, ColliderId, Physics};
use sim_core::threads::{Executor, Serial, WorkerThreads};
use sim_core::{Capacities, Error, Settings, TickReport};

use self::growing::GrowingWorld;
use self::links::Links;
use self::shapes::ShapeCache;
use crate::collisions::Side;

/// The acceleration of every dynamic body and character. The default is 9.81 m/s² along -y.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource)]
pub struct Gravity(pub Vec3);

impl Gravity {
    /// None.
    pub const ZERO: Self = Self(Vec3::ZERO);
}

impl Default for Gravity {
    fn default() -> Self {
        Self(Vec3::NEG_Y * 9.81)
    }
}

/// The simulation behind the components, as the last tick left it. What it returns has the core's vectors, which
/// `to_array` and `from_array` turn into Bevy's.
#[derive(Resource)]
pub struct PhysicsWorld {
    pub(crate) world: GrowingWorld,
    pub(crate) links: Links,
    pub(crate) shapes: ShapeCache,
    settings: Settings,
    workers: Option<WorkerThreads>,
    report: TickReport,
}

impl PhysicsWorld {
    pub(crate) fn new(
        capacities: &Capacities,
        settings: Settings,
        workers: Option<WorkerThreads>,
    ) -> Result<Self, Error> {
        let (world, report) = (GrowingWorld::new(capacities, &settings)?, TickReport::default());
        Ok(Self { world, links: Links::default(), shapes: ShapeCache::default(), settings, workers, report })
    }

    /// The core's own world, for all that it can tell.
    pub fn core(&self) -> &sim_core::World<'static> {
        &self.world
    }

    /// Makes one call on the core, for what has no component, and makes it again with more room if that ran out. Leave what
    /// components describe to them. A change of the tick rate undoes it.
    pub fn edit<T>(&mut self, call: impl FnMut(&mut Physics<'static>) -> Result<T, Error>) -> Result<T, Error> {
        self.world.with_room(call)
    }

    /// What the last tick did.
    pub fn report(&self) -> &TickReport {
        &self.report
    }

    /// The core's name for an entity's body.
    pub fn body_id(&self, entity: Entity) -> Option<BodyId> {
        self.links.bodies.get(&entity).map(|link| link.id)
    }

    /// The core's name for an entity's collider.
    pub fn collider_id(&self, entity: Entity) -> Option<ColliderId> {
        self.links.colliders.get(&entity).map(|link| link.id)
    }

    /// The entity of one of the core's bodies.
    pub fn entity(&self, body: BodyId) -> Option<Entity> {
        self.links.entity_of_body(body)
    }

    /// The entity of the body that an entity's collider is on.
    pub fn body_of(&self, collider: Entity) -> Option<Entity> {
        self.links.colliders.get(&collider).map(|link| link.body)
    }

    /// An entity's body, with its mass and its centre of mass.
    pub fn body(&self, entity: Entity) -> Option<physics::Body> {
        self.world.physics.body(self.body_id(entity)?).ok()
    }

    /// An entity's joint, with its position and its load.
    pub fn joint(&self, entity: Entity) -> Option<physics::Joint> {
        self.world.physics.joint(self.links.joints.get(&entity)?.id).ok()
    }

    /// An entity's wheels, with their load and slip.
    pub fn wheels(&self, entity: Entity) -> impl Iterator<Item = physics::Wheel> {
        self.body_id(entity).and_then(|id| self.world.physics.wheels(id).ok()).into_iter().flatten()
    }

    pub(crate) fn tick(&mut self) {
        let executor: &dyn Executor = self.workers.as_ref().map_or(&Serial, |workers| workers);
        self.report = self.world.tick(executor, self.links.moving_colliders);
        if self.report.dropped.total() > 0 {
            log::warn!(
                "a tick ran out of room: give PhysicsPlugins::with_capacities more for {:?}",
                self.report.dropped
            );
        }
    }

    /// A world's rate is fixed, so another rate is an empty world, to be filled again from the components. Then it returns what
    /// was touching.
    pub(crate) fn set_tick_rate(&mut self, tick_rate: f32) -> Result<Option<Vec<[Side; 2]>>, Error> {
        if tick_rate == self.settings.tick_rate {
            return Ok(None);
        }
        let (settings, touching) = (self.settings.with_tick_rate(tick_rate), self.touching().collect());
        self.world = GrowingWorld::new(self.world.capacities(), &settings)?;
        (self.settings, self.links, self.shapes) = (settings, Links::default(), ShapeCache::default());
        Ok(Some(touching))
    }
}
