//! What the solver reads of the bodies.

use glam::Vec3;

use super::entry::READ_ONLY;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::columns::padded;
use crate::physics::bodies::{Bodies, Class, Extra, traits};
use crate::physics::colliders::KeyRows;
use crate::physics::parameters::Parameters;
use crate::physics::shapes::PackedShape;
use crate::physics::space::Space;

pub(super) struct BodyView<'a> {
    pub space: &'a Space<'a>,
    pub bodies: &'a Bodies<'a>,
    pub awake: usize,
    pub gravity: Vec3,
    pub tick_seconds: f32,
}

impl<'a> BodyView<'a> {
    pub fn new(space: &'a Space<'a>, &Parameters { gravity, tick_seconds, .. }: &Parameters) -> Self {
        Self { space, bodies: &space.bodies, awake: space.bodies.awake(), gravity, tick_seconds }
    }

    #[inline(always)]
    pub fn extra(&self, row: usize) -> &'a Extra {
        self.bodies.extra(row)
    }

    /// Of a body's sole collider, or else its envelope.
    #[inline(always)]
    pub fn shape(&self, row: usize) -> &'a PackedShape {
        &self.space.colliders.own.fixture[row].shape
    }

    #[inline(always)]
    pub fn inverse_mass(&self, row: usize) -> f32 {
        self.bodies.inverse_mass.get(row)[0]
    }

    /// The middle one of the inverse moments: that of bending, for a rod or a plate.
    pub fn inverse_bending_inertia(&self, row: usize) -> f32 {
        let [x, y, z] = self.bodies.inverse_inertia.get(row);
        Lanes::max(Lanes::min(x, y), Lanes::min(Lanes::max(x, y), z))
    }

    /// The greatest inverse moment of the turns that swing an anchor, which is in the body's frame.
    pub fn inverse_swing_inertia(&self, row: usize, anchor: Vec3) -> f32 {
        let (extra, moments) = (self.extra(row), Vec3::from_array(self.bodies.inverse_inertia.get(row)));
        let arm =
            Vec3::from(Quats::<f32>::from_row(extra.axes).conjugate().rotate(Vec3s::splat(anchor - extra.centre)));
        let across = moments * (1.0 - arm * arm * arm.length_squared().recip_above(1e-12));
        Lanes::max(Lanes::max(across.x, across.y), across.z)
    }

    #[inline(always)]
    pub fn rows(&self) -> SolverRows<'a> {
        SolverRows { keys: self.space.rows(), classes: &self.bodies.class, awake: self.awake }
    }
}

/// The bodies' rows in the base batch, where one row stands for every body at rest.
#[derive(Clone, Copy)]
pub(super) struct SolverRows<'a> {
    pub keys: KeyRows<'a>,
    classes: &'a [Class],
    awake: usize,
}

impl SolverRows<'_> {
    /// Also says whether the body's contacts are to be marked [`EXTRA`](super::entry::marks::EXTRA).
    #[inline(always)]
    pub fn of(self, row: usize) -> (u32, bool) {
        let (class, is_awake) = (self.classes[row], row < self.awake);
        let if_awake = row as u32 | if class.is_dynamic() { 0 } else { READ_ONLY };
        let has_extra = (class.traits & traits::CONTACT_EXTRA != 0) | (is_awake & !class.is_dynamic());
        (core::hint::select_unpredictable(is_awake, if_awake, padded(self.awake) as u32 | READ_ONLY), has_extra)
    }
}
