//! A body as the direct solver sees it.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::matrix::{Block, Vector, add_scaled, dot};
use crate::lanes::Lanes;
use crate::physics::solver::body_view::BodyView;
use crate::physics::solver::motion::{Response, Responses, Twist};

/// Positions are rounded by about this share of their size.
const ROUNDING: f32 = 1.5e-7;
/// An overlap or a gap of less than this share of a body's half thickness counts as touching, and as nothing to correct.
const SLOP_SHARE: f32 = 4e-4;

/// Its vectors are scaled so that its own mass and inertia are one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    pub velocity: Vector,
    /// What the velocity times the mass would be with no impulses from this solver.
    pub momentum: Vector,
    /// What this solver has added to the velocity in this sub-step.
    pub applied: Vector,
    /// The velocity without its quickest changes.
    pub smooth: Vector,
    /// The velocity that this solve began with.
    pub start: Vector,
    /// Takes scaled velocity to the world's. It is zero along a locked axis.
    pub scale: [f64; 3],
    pub inverse_mass: f64,
    /// The inverse inertia in scaled units: what a unit of inertia about every axis comes to.
    pub metric: [[f64; 3]; 3],
    /// The least of the turns that swing its joints' anchors.
    pub swing_inertia: f64,
    /// The geometric stiffness times the square of the sub-step, as an inertia. See [`super::tension`].
    pub tension: f64,
    /// The part of that which it has been lent, and the part of that which has momentum.
    pub added_inertia: f64,
    pub kept: f64,
    pub slop_metres: f64,
}

impl Body {
    pub fn new(view: &BodyView<'_>, row: usize) -> Self {
        let (inverse_mass, position) =
            (view.inverse_mass(row), view.bodies.pose(row, view.bodies.origin(row)).origin());
        let distance = position.to_array().into_iter().map(f32::abs).fold(1.0, Lanes::max);
        Self {
            scale: (view.extra(row).movement.as_dvec3() * libm::sqrt(inverse_mass.into())).to_array(),
            inverse_mass: inverse_mass.into(),
            swing_inertia: 1e30,
            slop_metres: Lanes::max(view.shape(row).thickness * SLOP_SHARE, distance * ROUNDING).into(),
            ..Self::zeroed()
        }
    }

    pub fn read(&mut self, [linear, angular]: &Twist) {
        for axis in 0..3 {
            self.velocity[axis] = if self.scale[axis] > 0.0 { f64::from(linear[axis]) / self.scale[axis] } else { 0.0 };
            self.velocity[3 + axis] = angular[axis].into();
        }
    }

    pub fn unscaled(&self, vector: &Vector) -> Twist {
        let linear = |axis: usize| (vector[axis] * self.scale[axis]) as f32;
        [[linear(0), linear(1), linear(2), 0.0], [vector[3] as f32, vector[4] as f32, vector[5] as f32, 0.0]]
    }

    pub fn follow(&mut self, response: &Response) {
        let basis = Responses::<f32>::gather(|_| response).basis;
        let columns = [basis.x, basis.y, basis.z].map(|column| glam::Vec3::from(column).as_dvec3());
        self.metric = columns.map(|a| columns.map(|b| a.dot(b)));
    }

    /// The product of a vector and some inertia about every axis.
    #[inline(always)]
    pub fn inertia_times(&self, inertia: f64, vector: &Vector) -> Vector {
        let spin = DVec3::new(vector[3], vector[4], vector[5]);
        let [x, y, z] = self.metric.map(|row| inertia * DVec3::from_array(row).dot(spin));
        [0.0, 0.0, 0.0, x, y, z]
    }

    /// With what it has been lent.
    #[inline(always)]
    pub fn mass_times(&self, vector: &Vector) -> Vector {
        let mut product = *vector;
        if self.added_inertia > 0.0 {
            add_scaled(&mut product, &self.inertia_times(self.added_inertia, vector), 1.0);
        }
        product
    }

    #[inline(always)]
    pub fn mass_matrix(&self) -> Block {
        let mut block = Block::zeroed();
        for axis in 0..3 {
            block[3 + axis][3..].copy_from_slice(&self.metric[axis].map(|value| self.added_inertia * value));
            (block[axis][axis], block[3 + axis][3 + axis]) = (1.0, block[3 + axis][3 + axis] + 1.0);
        }
        block
    }

    /// The square of a velocity's linear speed, and of its spin.
    pub fn squared_speeds(&self, vector: &Vector) -> [f64; 2] {
        [DVec3::from_slice(vector).length_squared() * self.inverse_mass, dot(&self.inertia_times(1.0, vector), vector)]
    }
}
