//! Water: boxes whose tops are its surface. Buoyancy is a force for the tick, and drag is six rows in the solver.

mod buoyancy;
mod displacement;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

pub(super) use self::buoyancy::{Drag, keep_awake, scratch_bytes};
use super::constants::{MAX_METRES_PER_SECOND, SIZE_METRES};
use super::geometry::Aabb;
use crate::invariant::{Checked, require, rises};
use crate::memory::slot_map::SlotMap;
use crate::memory::slots::{Handle, id};
use crate::memory::state::state;
use crate::memory::stream::Stream;
use crate::physics::bodies::Bodies;
use crate::position::{FURTHEST_METRES, Origin, Position, precise_position};
use crate::settings::builders;
use crate::{Capacities, Capacity, Error, check};

id! {
    /// Names a volume of water.
    WaterId(Handle)
}

/// A box of water, on the world's axes. Its top is the surface.
///
/// ```
/// use sim_core::glam::{Vec3, vec3};
/// use sim_core::physics::{BodyDef, Shape, WaterDef};
/// use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
///
/// const CAPACITIES: Capacities = Capacities::for_bodies(1).with_waters(1);
/// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
///
/// world.physics.add_water(&WaterDef::new(vec3(50.0, 5.0, 50.0), 1000.0).at(Vec3::NEG_Y * 5.0))?;
/// let raft = world.physics.create(&BodyDef::dynamic(Shape::cuboid(2.0, 0.2, 2.0)).at(Vec3::Y).with_density(250.0))?;
/// (0..600).for_each(|_| _ = world.tick(&Serial));
/// assert!((world.physics.body(raft)?.position.y - 0.1).abs() < 0.002);
/// # Ok::<(), sim_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterDef {
    /// Of its middle.
    pub position: Vec3,
    /// What the position lost in rounding, far from the world's origin. [`at_precise`](Self::at_precise) sets both.
    pub remainder: Vec3,
    /// From there to each side.
    pub half_extents: Vec3,
    /// In the units of [a body's](super::BodyDef::density), whose default is 1. What is less dense floats.
    pub density: f32,
    /// Its velocity.
    pub flow: Vec3,
    /// Multiplies its drag. The default is 1. However low it is, what floats is damped enough to come to rest.
    pub drag: f32,
    /// It bears the colliders whose layer shares a bit with this. The default has every bit.
    pub mask: u32,
}

impl WaterDef {
    /// Still, and about the origin.
    pub const fn new(half_extents: Vec3, density: f32) -> Self {
        Self {
            position: Vec3::ZERO,
            remainder: Vec3::ZERO,
            half_extents,
            density,
            flow: Vec3::ZERO,
            drag: 1.0,
            mask: u32::MAX,
        }
    }

    precise_position!();

    builders! {
        with_flow(flow: Vec3),
        with_drag(drag: f32),
        with_mask(mask: u32),
    }

    /// The checks that [`add_water`](super::Physics::add_water) makes, apart from room.
    pub fn validate(&self) -> Result<(), Error> {
        self.place().checked("position")?;
        let half = |half: f32| check::range("the water's half extent", half, SIZE_METRES.0, FURTHEST_METRES).map(drop);
        self.half_extents.to_array().into_iter().try_for_each(half)?;
        check::range("the water's density", self.density, 1e-6, 1e6)?;
        check::vector_within("flow", self.flow, MAX_METRES_PER_SECOND)?;
        check::range("the water's drag", self.drag, 0.0, 1e3).map(drop)
    }
}

/// The surface of the water where one body is, as a game's waves have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Wave {
    /// Above the water's level, at the body's centre of mass.
    pub height: f32,
    /// How far it rises for each metre along x, and along z.
    pub slope: Vec2,
}

impl Wave {
    /// From its two values.
    pub const fn new(height: f32, slope: Vec2) -> Self {
        Self { height, slope }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        check::range("a wave's height", self.height, -1e4, 1e4)?;
        check::vector_within("a wave's slope", self.slope.extend(0.0), 10.0).map(drop)
    }
}

/// One that has been removed is all zeroes, and so bears nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Volume {
    place: Position,
    half: Vec3,
    density: f32,
    pub flow: Vec3,
    drag: f32,
    mask: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BodyWave {
    slot: u32,
    wave: Wave,
}

state! {
    pub(super) struct Waters<'r>(capacities: &Capacities) {
        pub volumes: SlotMap<'r, Volume> = capacities.waters,
        /// In the order of their bodies' slots.
        pub waves: Stream<'r, BodyWave> = capacities.waves,
    }
}

impl Volume {
    pub fn new(it: &WaterDef) -> Self {
        Self {
            place: it.place(),
            half: it.half_extents,
            density: it.density,
            flow: it.flow,
            drag: it.drag,
            mask: it.mask,
        }
    }

    pub fn definition(&self) -> WaterDef {
        let Self { place: Position { rounded: position, remainder }, half, density, flow, drag, mask } = *self;
        WaterDef { position, remainder, half_extents: half, density, flow, drag, mask }
    }

    /// In double precision, since an ocean's middle may be far from its surface.
    fn bounds_from(&self, origin: Origin) -> Aabb {
        let (middle, half) = (self.place.precise() - origin.0.as_dvec3(), self.half.as_dvec3());
        Aabb { min: (middle - half).as_vec3(), max: (middle + half).as_vec3() }
    }

    pub fn bounds(&self) -> Aabb {
        let rough = self.bounds_from(Origin::WORLD);
        Aabb { min: rough.min.map(f32::next_down), max: rough.max.map(f32::next_up) }
    }
}

impl Waters<'_> {
    /// For bodies that have been checked.
    pub fn check(&self, bodies: &Bodies<'_>) -> Checked {
        self.volumes.check(|it| {
            require(it.place.is_sound() && it.definition().validate().is_ok(), "some water is out of range")
        })?;
        let is_sound = |it: &BodyWave| bodies.try_row(it.slot).is_some() && it.wave.validate().is_ok();
        require(rises(self.waves.iter().map(|it| it.slot)) && self.waves.iter().all(is_sound), "a wave is astray")
    }

    pub fn wave(&self, slot: u32) -> Option<Wave> {
        self.waves.binary_search_by_key(&slot, |it| it.slot).ok().map(|place| self.waves[place].wave)
    }

    pub fn set_wave(&mut self, slot: u32, wave: Option<Wave>) -> Result<(), Error> {
        match (self.waves.binary_search_by_key(&slot, |it| it.slot), wave) {
            (Ok(place), Some(wave)) => self.waves[place].wave = wave,
            (Ok(place), None) => self.waves.remove(place),
            (Err(place), Some(wave)) => {
                self.waves.check_room(Capacity::Waves)?;
                self.waves.insert(place, BodyWave { slot, wave });
            }
            (Err(_), None) => {}
        }
        Ok(())
    }

    /// The water that holds a point and has the highest surface, once that is raised by `lift`, and how deep the point is in it.
    pub fn at(&self, point: Position, lift: f32, layer: u32) -> Option<(WaterId, &Volume, f32)> {
        let (origin, mut found) = (point.origin(), None::<(WaterId, &Volume, f32)>);
        for (slot, volume) in (0..).zip(&*self.volumes.records).filter(|it| it.1.mask & layer != 0) {
            let (Aabb { min, max }, point) = (volume.bounds_from(origin), point.seen_from(origin));
            let (max, depth) = (max + Vec3::Y * lift, max.y + lift - point.y);
            if point.cmpge(min).all() && point.cmple(max).all() && found.is_none_or(|it| depth > it.2) {
                found = Some((WaterId(self.volumes.handle(slot)), volume, depth));
            }
        }
        found
    }
}
