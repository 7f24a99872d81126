//! The calls that a game makes. They check their arguments, and hand the work to the parts.

mod bodies;
mod characters;
mod colliders;
mod debug_draw;
mod joints;
mod motion;
mod queries;
mod shapes;
#[cfg(feature = "vehicles")]
mod vehicles;
#[cfg(feature = "water")]
mod water;

use glam::Vec3;

pub(crate) use self::debug_draw::Outline;
pub use self::debug_draw::ShapePart;
use super::bodies::{History, Owners};
use super::characters::Characters;
use super::contacts::Contacts;
use super::editing::Editor;
use super::events::{EventLists, Events};
use super::geometry::Aabb;
use super::joints::Joints;
use super::parameters::Parameters;
use super::shapes::SHAPES;
use super::space::Space;
use super::vehicles::Vehicles;
use super::waking;
use super::water::Waters;
use crate::lanes::Simd;
use crate::memory::library::Holdings;
use crate::memory::state::{Single, state};
use crate::{Capacities, Capacity, Error, Settings, check};

state! {
    /// A world's rigid bodies, colliders, joints, characters, vehicles, water and stored shapes.
    ///
    /// ```
    /// use sim_core::glam::Vec3;
    /// use sim_core::physics::{BodyDef, Shape};
    /// use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
    ///
    /// const CAPACITIES: Capacities = Capacities::for_bodies(1);
    /// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    /// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
    ///
    /// let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.1)).with_mass(2.0))?;
    /// world.physics.apply_impulse(ball, Vec3::X * 6.0, Vec3::ZERO)?;
    /// world.tick(&Serial);
    /// assert_eq!(world.physics.body(ball)?.velocity.x, 3.0);
    /// # Ok::<(), sim_core::Error>(())
    /// ```
    pub struct Physics<'r>(capacities: &Capacities) {
        pub(super) parameters: Single<'r, Parameters> = (),
        /// Since islands were last searched for.
        pub(super) ticks: Single<'r, u32> = (),
        pub(super) space as "": Space<'r> = capacities,
        pub(super) contacts: Contacts<'r> = capacities,
        pub(super) joints: Joints<'r> = capacities,
        pub(super) characters: Characters<'r> = capacities,
        pub(super) vehicles: Vehicles<'r> = capacities,
        pub(super) water: Waters<'r> = capacities,
        pub(super) events: EventLists<'r> = capacities,
        pub(super) owners: Owners<'r> = capacities.bodies,
    }
    outside {
        pub(super) history: History<'r> = if capacities.draw_bytes > 0 { capacities.bodies } else { 0 },
        pub(super) marks: Single<'r, Capacities> = (),
    }
}

impl<'r> Physics<'r> {
    /// The acceleration of every dynamic body, and of particles.
    pub fn gravity(&self) -> Vec3 {
        self.parameters.gravity
    }

    /// Changes gravity, which wakes every body.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Error> {
        if check::vector("gravity", gravity)? != self.parameters.gravity {
            self.parameters.gravity = gravity;
            self.space.disturbances.add(Aabb::EVERYWHERE);
            waking::wake_within(&mut self.space, &mut self.contacts, Aabb::EVERYWHERE);
        }
        Ok(())
    }

    /// The length of a tick.
    pub fn tick_seconds(&self) -> f32 {
        self.parameters.tick_seconds
    }

    /// What happened in the last tick.
    pub fn events(&self) -> Events<'_> {
        self.events.view()
    }

    pub(crate) fn start(&mut self, settings: &Settings) {
        *self.parameters = Parameters::new(settings);
        *self.space.bodies.slots.salt = (settings.seed ^ settings.seed >> 32) as u32;
    }

    pub(crate) fn set_simd(&mut self, simd: Simd) {
        self.space.shapes.backend.0 = simd;
    }

    /// Those of the capacities that are the physics' own. The rest are zero.
    pub(crate) fn marks(&self) -> Capacities {
        *self.marks
    }

    pub(crate) fn holdings(&self) -> Holdings<'_> {
        Holdings { kind: SHAPES, uses: &self.space.shape_uses, heap: &self.space.shapes.heap }
    }

    /// For a call that adds several things, all or none.
    pub(crate) fn check_room(&self, limits: &Capacities, more: &Capacities) -> Result<(), Error> {
        let bodies = &self.space.bodies;
        let in_use = [
            (
                Capacity::Bodies,
                bodies.len().max(bodies.len() - *bodies.plain_statics as usize + limits.static_bodies as usize),
            ),
            (Capacity::Joints, self.joints.list.len()),
            (Capacity::IgnoredPairs, self.space.exclusions.ignored.len()),
        ];
        let full = in_use.into_iter().find(|&(it, count)| count + more.get(it) as usize > limits.get(it) as usize);
        full.map_or(Ok(()), |(capacity, _)| Err(Error::Full { capacity, limit: limits.get(capacity).into() }))
    }

    pub(crate) fn forget_poses(&mut self) {
        self.history.forget_all();
    }

    pub(super) fn raise_marks(&mut self) {
        let (marks, space) = (&mut *self.marks, &self.space);
        marks.bodies = marks.bodies.max(space.bodies.len() as u32);
        marks.colliders = marks.colliders.max(space.colliders.attached_count() as u32);
        marks.contacts = marks.contacts.max(self.contacts.slots_used());
        marks.pairs = marks.pairs.max(self.contacts.pair_count());
        marks.joints = marks.joints.max(self.joints.list.len() as u32);
        marks.characters = marks.characters.max(self.characters.list.len() as u32);
        marks.ignored_pairs = marks.ignored_pairs.max(space.exclusions.ignored.len() as u32);
        marks.vehicles = marks.vehicles.max(self.vehicles.list.len() as u32);
        marks.wheels = marks.wheels.max(self.vehicles.wheels.len() as u32);
        marks.waters = marks.waters.max(self.water.volumes.records.len() as u32);
        marks.waves = marks.waves.max(self.water.waves.len() as u32);
        self.events.raise_marks(marks);
        space.shapes.raise_marks(marks);
    }

    /// No fewer than there are.
    #[cfg(feature = "std")]
    pub(crate) fn awake_colliders(&self) -> u32 {
        *self.space.bodies.awake + self.space.colliders.attached_count() as u32
    }

    /// Whether a collider was moved or changed by hand since the last tick, or a sensor added.
    #[cfg(feature = "std")]
    pub(crate) fn was_rearranged(&self) -> bool {
        !self.contacts.stale.is_empty() || *self.space.colliders.has_new_sensors != 0
    }

    /// Whether a tick may list any.
    #[cfg(feature = "std")]
    pub(crate) fn has_events(&self) -> bool {
        !(self.space.bodies.watched.is_empty() && self.space.colliders.sensors.is_empty())
    }

    fn editor(&mut self) -> Editor<'_, 'r> {
        Editor::new(&mut self.space, &mut self.contacts)
    }
}
