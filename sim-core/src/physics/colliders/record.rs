//! One collider's state, apart from its place.

use bytemuck::{Pod, Zeroable};

use super::ColliderDef;
use crate::Error;
use crate::check::MAX_MAGNITUDE;
use crate::invariant::{Checked, is_between, is_within, require};
use crate::physics::shapes::Material;
use crate::physics::shapes::{PackedShape, Shapes};

/// What the narrow phase reads, in half a cache line.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Fixture {
    pub shape: PackedShape,
    pub friction: f32,
    pub restitution: f32,
}

impl Fixture {
    /// The half extents and the radius, as a row for a gather.
    #[inline(always)]
    pub fn core_row(&self) -> [f32; 4] {
        self.shape.core_row()
    }

    /// The thickness, some bits, the friction and the restitution.
    #[inline(always)]
    pub fn surface_row(&self) -> [f32; 4] {
        bytemuck::cast_ref::<_, [[f32; 4]; 2]>(self)[1]
    }
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Filter {
    pub layer: u32,
    pub mask: u32,
}

impl Filter {
    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        (self.layer & other.mask != 0) & (other.layer & self.mask != 0)
    }
}

/// What a tick seldom reads.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Properties {
    pub density: f32,
    pub rolling_resistance: f32,
    /// Below zero where it follows the rolling resistance.
    spinning_resistance: f32,
}

impl Properties {
    pub fn spinning_resistance(&self) -> f32 {
        self.given_spinning_resistance().unwrap_or(self.rolling_resistance)
    }

    fn given_spinning_resistance(&self) -> Option<f32> {
        Some(self.spinning_resistance).filter(|&it| it >= 0.0)
    }
}

/// The bits of a collider's flags.
pub mod flags {
    /// Its bounds changed, so it must look for new pairs.
    pub const MOVED: u8 = 1;
    pub const SENSOR: u8 = 1 << 1;
    /// It resists rolling or spinning.
    pub const RESISTS: u8 = 1 << 2;
    /// In a body's own row: its colliders' bounds reach further ahead than they may stay.
    pub const STRETCHED: u8 = 1 << 3;
}

#[derive(Clone, Copy, PartialEq)]
pub struct Record {
    pub fixture: Fixture,
    pub filter: Filter,
    pub properties: Properties,
    pub is_sensor: bool,
}

impl Record {
    /// For a definition that has been checked.
    pub fn new(it: &ColliderDef, shapes: &Shapes<'_>) -> Result<Self, Error> {
        Ok(Self {
            fixture: Fixture { shape: shapes.pack(it.shape)?, friction: it.friction, restitution: it.restitution },
            filter: Filter { layer: it.layer, mask: it.mask },
            properties: Properties {
                density: it.density,
                rolling_resistance: it.rolling_resistance,
                spinning_resistance: it.spinning_resistance.unwrap_or(-1.0),
            },
            is_sensor: it.sensor,
        })
    }

    /// At its body's origin.
    pub fn definition(&self, shapes: &Shapes<'_>) -> ColliderDef {
        ColliderDef {
            density: self.properties.density,
            friction: self.fixture.friction,
            restitution: self.fixture.restitution,
            rolling_resistance: self.properties.rolling_resistance,
            spinning_resistance: self.properties.given_spinning_resistance(),
            layer: self.filter.layer,
            mask: self.filter.mask,
            sensor: self.is_sensor,
            ..ColliderDef::new(shapes.unpack(&self.fixture.shape))
        }
    }

    pub fn flags(&self) -> u8 {
        let resists = self.properties.rolling_resistance + self.properties.spinning_resistance() > 0.0;
        (u8::from(self.is_sensor) * flags::SENSOR) | (u8::from(resists) * flags::RESISTS)
    }

    /// All but its shape.
    pub(super) fn check(&self) -> Checked {
        let (Fixture { friction, restitution, .. }, it) = (self.fixture, self.properties);
        let is_in_range = is_between(it.density, 0.0, 1e12)
            && is_between(it.rolling_resistance, 0.0, MAX_MAGNITUDE)
            && is_within(it.spinning_resistance, MAX_MAGNITUDE);
        require(
            is_in_range && Material::new(friction, restitution).validate().is_ok(),
            "a collider's material is out of range",
        )
    }

    /// What it would weigh if it were no sensor.
    pub fn kilograms(&self, shapes: &Shapes<'_>) -> f32 {
        self.properties.density * shapes.mass_properties(&self.fixture.shape).volume
    }
}
