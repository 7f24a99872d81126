//! How a game describes, pins and reads a cloth.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Quat, Vec3};

use super::block::PointBlock;
use super::fabric::Fabric;
use crate::lanes::{BLOCK_LANES, Vec3s};
use crate::memory::heap::ContentId;
use crate::memory::slots::{Handle, id};
use crate::physics::BodyId;
use crate::physics::constants::MASS_KILOGRAMS;
use crate::position::precise_position;
use crate::settings::builders;
use crate::{Error, check};

id! {
    /// Names a fabric.
    FabricId(ContentId)
}

id! {
    /// Names a cloth.
    ClothId(Handle)
}

/// A cloth to [create](super::Cloths::create).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClothDef {
    /// What it is cut from.
    pub fabric: FabricId,
    /// Of the fabric's origin.
    pub position: Vec3,
    /// What the position lost in rounding, far from the world's origin. [`at_precise`](Self::at_precise) sets both.
    pub remainder: Vec3,
    /// Of the fabric. It is normalised.
    pub rotation: Quat,
    /// In kilograms, which its points share equally. The default is 0.3 for each square metre.
    pub mass: Option<f32>,
    /// How firmly it keeps the length of its edges, from 0 to 1, the default. Below 1 it has no tethers, and is elastic.
    pub stretch: f32,
    /// The same for the diagonals of a grid. The default is 0.1.
    pub shear: f32,
    /// The same against folding. The default is 0.02.
    pub bending: f32,
    /// How far its points keep from colliders. The default is 1 cm.
    pub thickness: f32,
    /// The default is 0.5. Against a collider it is the geometric mean of the two.
    pub friction: f32,
    /// Multiplies the air's push on its faces. The default is 1.
    pub drag: f32,
    /// Its speed through the air also falls by a factor of e in `1 / damping` seconds. The default is 1.
    pub damping: f32,
    /// As [a body's](crate::physics::BodyDef::layer).
    pub layer: u32,
    /// As [a body's](crate::physics::BodyDef::mask).
    pub mask: u32,
    /// Only for show. It pushes nothing and is outside snapshots and hashes, so rules must neither create nor read it. It stands
    /// still during ticks that are run again after a rollback.
    pub cosmetic: bool,
}

impl ClothDef {
    /// Where its fabric is.
    pub const fn new(fabric: FabricId) -> Self {
        Self {
            fabric,
            position: Vec3::ZERO,
            remainder: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            mass: None,
            stretch: 1.0,
            shear: 0.1,
            bending: 0.02,
            thickness: 0.01,
            friction: 0.5,
            drag: 1.0,
            damping: 1.0,
            layer: 1,
            mask: u32::MAX,
            cosmetic: false,
        }
    }

    precise_position!();

    builders! {
        with_rotation(rotation: Quat),
        with_stretch(stretch: f32),
        with_shear(shear: f32),
        with_bending(bending: f32),
        with_thickness(thickness: f32),
        with_friction(friction: f32),
        with_drag(drag: f32),
        with_damping(damping: f32),
        with_layer(layer: u32),
        with_mask(mask: u32),
        with_cosmetic(cosmetic: bool),
    }

    builders! {
        some: with_mass(mass: f32),
    }

    /// The checks that [`create`](super::Cloths::create) makes, apart from room and the fabric.
    pub fn validate(&self) -> Result<(), Error> {
        self.place().checked("position")?;
        check::rotation(self.rotation)?;
        self.mass.map(|it| check::range("mass", it, MASS_KILOGRAMS.0, MASS_KILOGRAMS.1)).transpose()?;
        check::range("stretch", self.stretch, 1e-3, 1.0)?;
        check::range("shear", self.shear, 0.0, 1.0)?;
        check::range("bending", self.bending, 0.0, 1.0)?;
        check::range("a cloth's thickness", self.thickness, 1e-3, 1.0)?;
        check::range("friction", self.friction, 0.0, 100.0)?;
        check::range("drag", self.drag, 0.0, 1e3)?;
        check::range("damping", self.damping, 0.0, 1e3).map(drop)
    }
}

/// What holds a pinned point. It gets there in the next tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pin {
    /// Nothing. So it is with a pin whose body has been removed.
    Loose,
    /// A place in the world.
    World(DVec3),
    /// A place in a body's or a character's frame.
    Body(BodyId, Vec3),
    /// A place in the frame of a node of the rig that a body wears. [`follow_pose`](super::Cloths::follow_pose) moves it.
    Node(BodyId, u32, Vec3),
}

/// The air that every cloth is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Wind {
    /// Its mean.
    pub velocity: Vec3,
    /// The share by which it varies from place to place, and in time, from 0 to 1.
    pub gusts: f32,
}

impl Wind {
    /// From its two values.
    pub const fn new(velocity: Vec3, gusts: f32) -> Self {
        Self { velocity, gusts }
    }

    /// The checks that [`set_wind`](super::Cloths::set_wind) makes.
    pub fn validate(&self) -> Result<(), Error> {
        check::vector_within("the wind", self.velocity, 100.0)?;
        check::range("gusts", self.gusts, 0.0, 1.0).map(drop)
    }
}

/// One cloth, as it is now.
#[derive(Clone, Copy)]
pub struct Cloth<'a> {
    /// What it is cut from.
    pub fabric_id: FabricId,
    /// The same, opened.
    pub fabric: Fabric<'a>,
    /// A place close by, from which [`offset`](Self::offset) is measured.
    pub origin: Vec3,
    /// Whether it has come to rest.
    pub asleep: bool,
    pub(super) blocks: &'a [PointBlock],
}

impl Cloth<'_> {
    /// Where each point is in the world.
    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec3> {
        (0..self.fabric.points.len()).map(|point| self.origin.as_dvec3() + self.offset(point).as_dvec3())
    }

    /// Of one point from the [`origin`](Self::origin). Like the next, it panics if there is no such point.
    pub fn offset(&self, point: usize) -> Vec3 {
        assert!(point < self.fabric.points.len(), "the cloth has no point {point}");
        Vec3s::<f32>::get(&self.blocks[point / BLOCK_LANES].position, point % BLOCK_LANES).into()
    }

    /// Of one point.
    pub fn velocity(&self, point: usize) -> Vec3 {
        assert!(point < self.fabric.points.len(), "the cloth has no point {point}");
        Vec3s::<f32>::get(&self.blocks[point / BLOCK_LANES].velocity, point % BLOCK_LANES).into()
    }
}
