//! How particles move: gravity, drag and planes.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::lanes::{BLOCK_LANES, Lanes, Vec3s, offsets};
use crate::settings::builders;
use crate::{Error, check};

pub(super) const MAX_PLANES: usize = 8;

/// A boundary that keeps particles where `normal · position` is at least `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Plane {
    /// Points to the open side. It is normalised when the plane is set.
    pub normal: Vec3,
    /// The plane's distance from the origin, along the normal.
    pub offset: f32,
    /// The part of its speed toward the plane that a particle bounces back with, from 0 to 1.
    pub restitution: f32,
    /// The coefficient of sliding friction.
    pub friction: f32,
}

impl Plane {
    /// A plane with no bounce and no friction.
    pub const fn new(normal: Vec3, offset: f32) -> Self {
        Self { normal, offset, restitution: 0.0, friction: 0.0 }
    }

    builders! {
        with_restitution(restitution: f32),
        with_friction(friction: f32),
    }

    /// The checks that [`set_planes`](super::Particles::set_planes) makes on each plane.
    pub fn validate(&self) -> Result<(), Error> {
        check::direction("normal", self.normal)?;
        check::range("offset", self.offset, -check::MAX_MAGNITUDE, check::MAX_MAGNITUDE)?;
        check::range("restitution", self.restitution, 0.0, 1.0)?;
        check::magnitude("friction", self.friction).map(drop)
    }
}

/// What acts on one pool's particles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Forces {
    /// The bits in which the scale differs from 1, so that the defaults are all zeroes.
    gravity_scale_bits: u32,
    pub drag: f32,
    plane_count: u32,
    planes: [Plane; MAX_PLANES],
}

/// [`Forces`] over one tick.
pub(super) struct Step<'a> {
    seconds: f32,
    fall: Vec3,
    retained: f32,
    planes: &'a [Plane],
}

impl Forces {
    pub fn set_gravity_scale(&mut self, scale: f32) {
        self.gravity_scale_bits = scale.to_bits() ^ 1_f32.to_bits();
    }

    fn gravity_scale(&self) -> f32 {
        f32::from_bits(self.gravity_scale_bits ^ 1_f32.to_bits())
    }

    pub fn set_planes(&mut self, planes: &[Plane]) -> Result<(), Error> {
        check::range("the number of planes", planes.len() as f32, 0.0, MAX_PLANES as f32)?;
        let mut checked = [Plane::zeroed(); MAX_PLANES];
        for (checked, plane) in checked.iter_mut().zip(planes) {
            plane.validate()?;
            *checked = Plane { normal: check::direction("normal", plane.normal)?, ..*plane };
        }
        (self.planes, self.plane_count) = (checked, planes.len() as u32);
        Ok(())
    }

    pub fn step(&self, gravity: Vec3, tick_rate: f32) -> Step<'_> {
        let seconds = 1.0 / tick_rate;
        Step {
            seconds,
            fall: gravity * (self.gravity_scale() * seconds),
            retained: libm::expf(-self.drag * seconds),
            planes: &self.planes[..self.plane_count as usize],
        }
    }
}

/// Advances whole blocks of particles.
#[inline(always)]
pub(super) fn advance<L: Lanes>(step: &Step<'_>, mut position: [&mut [f32]; 3], mut velocity: [&mut [f32]; 3]) {
    for axis in 0..3 {
        integrate::<L>(position[axis], velocity[axis], step.fall[axis], step.retained, step.seconds);
    }
    for plane in step.planes {
        for index in (0..position[0].len()).step_by(L::WIDTH) {
            let (at, moving) = bounce::<L>(plane, Vec3s::load(&position, index), Vec3s::load(&velocity, index));
            at.store(&mut position, index);
            moving.store(&mut velocity, index);
        }
    }
}

/// Semi-implicit Euler along one axis: the new velocity moves the position.
#[inline(always)]
fn integrate<L: Lanes>(positions: &mut [f32], velocities: &mut [f32], fall: f32, retained: f32, seconds: f32) {
    let blocks = positions.as_chunks_mut::<BLOCK_LANES>().0.iter_mut().zip(velocities.as_chunks_mut::<BLOCK_LANES>().0);
    if fall == 0.0 && retained == 1.0 {
        // The usual case for two axes of the three, and it leaves their velocities unwritten.
        for (position, velocity) in blocks {
            for lane in offsets::<L>() {
                (L::load(&position[lane..]) + L::load(&velocity[lane..]) * seconds).store(&mut position[lane..]);
            }
        }
    } else {
        for (position, velocity) in blocks {
            for lane in offsets::<L>() {
                let changed = (L::load(&velocity[lane..]) * retained + fall).flushed();
                changed.store(&mut velocity[lane..]);
                (L::load(&position[lane..]) + changed * seconds).store(&mut position[lane..]);
            }
        }
    }
}

/// Lifts particles that are behind the plane onto it, and reflects those that are heading further in.
#[inline(always)]
fn bounce<L: Lanes>(plane: &Plane, position: Vec3s<L>, velocity: Vec3s<L>) -> (Vec3s<L>, Vec3s<L>) {
    let normal = Vec3s::<L>::splat(plane.normal);
    let (height, rising) = (normal.dot(position) - plane.offset, normal.dot(velocity));
    let behind = height.lt(L::zero());
    let sliding = velocity - normal * rising;
    let braking = rising * (-(1.0 + plane.restitution) * plane.friction);
    let kept = (-(braking * sliding.length().recip_above(1e-6)) + 1.0).max(L::zero());
    let reflected = (sliding * kept - normal * (rising * plane.restitution)).flushed();
    (
        Vec3s::select(behind, position - normal * height, position),
        Vec3s::select(behind & rising.lt(L::zero()), reflected, velocity),
    )
}
