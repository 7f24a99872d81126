//! How particles move: gravity, drag and planes.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::level::StoredCollision;
use crate::invariant::{is_between, is_unit, is_within};
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s, offsets};
use crate::position::{FURTHEST_METRES, two_sum};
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
    /// What that lost in rounding. [`with_precise_offset`](Self::with_precise_offset) sets both.
    pub remainder: f32,
    /// The part of its speed toward the plane that a particle bounces back with, from 0 to 1.
    pub restitution: f32,
    /// The coefficient of sliding friction.
    pub friction: f32,
}

impl Plane {
    /// A plane with no bounce and no friction.
    pub const fn new(normal: Vec3, offset: f32) -> Self {
        Self { normal, offset, remainder: 0.0, restitution: 0.0, friction: 0.0 }
    }

    /// Sets the [`offset`](Self#structfield.offset) in double precision, for a large world.
    pub fn with_precise_offset(self, offset: f64) -> Self {
        Self { offset: offset as f32, remainder: (offset - f64::from(offset as f32)) as f32, ..self }
    }

    builders! {
        with_restitution(restitution: f32),
        with_friction(friction: f32),
    }

    /// The checks that [`set_planes`](super::Particles::set_planes) makes on each plane.
    pub fn validate(&self) -> Result<(), Error> {
        check::direction("normal", self.normal)?;
        check::range("offset", self.offset, -2.0 * FURTHEST_METRES, 2.0 * FURTHEST_METRES)?;
        check::range("an offset's remainder", self.remainder, -2.0, 2.0)?;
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
    pub level: StoredCollision,
}

/// [`Forces`] over one tick.
pub(super) struct Step<'a> {
    pub seconds: f32,
    pub fall: Vec3,
    retained: f32,
    planes: &'a [Plane],
    pub level: StoredCollision,
}

impl Forces {
    pub fn are_in_range(&self) -> bool {
        let planes = self.planes.get(..self.plane_count as usize);
        planes.is_some_and(|planes| planes.iter().all(|it| it.validate().is_ok() && is_unit(it.normal)))
            && is_within(self.gravity_scale(), 1e3)
            && is_between(self.drag, 0.0, check::MAX_MAGNITUDE)
            && self.level.is_in_range()
    }

    pub fn set_gravity_scale(&mut self, scale: f32) {
        self.gravity_scale_bits = scale.to_bits() ^ 1_f32.to_bits();
    }

    pub fn gravity_scale(&self) -> f32 {
        f32::from_bits(self.gravity_scale_bits ^ 1_f32.to_bits())
    }

    pub fn planes(&self) -> &[Plane] {
        &self.planes[..self.plane_count as usize]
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
            planes: self.planes(),
            level: self.level,
        }
    }
}

/// Whole blocks of particles.
pub(super) struct Moving<'a> {
    pub position: [&'a mut [f32]; 3],
    /// Empty unless some are far from the world's origin.
    pub remainder: [&'a mut [f32]; 3],
    pub velocity: [&'a mut [f32]; 3],
}

#[inline(always)]
pub(super) fn advance<L: Lanes>(step: &Step<'_>, Moving { position, remainder, velocity }: &mut Moving<'_>) {
    if remainder[0].is_empty() {
        for axis in 0..3 {
            integrate::<L>(position[axis], velocity[axis], step.fall[axis], step.retained, step.seconds);
        }
        return;
    }
    for index in (0..position[0].len()).step_by(L::WIDTH) {
        let moving = (Vec3s::load(velocity, index) * L::splat(step.retained) + Vec3s::splat(step.fall)).flushed();
        moving.store(velocity, index);
        shift::<L>(position, remainder, index, moving * L::splat(step.seconds));
    }
}

#[inline(always)]
fn shift<L: Lanes>(position: &mut [&mut [f32]; 3], remainder: &mut [&mut [f32]; 3], index: usize, shift: Vec3s<L>) {
    let [rounded, lost] = two_sum(Vec3s::load(position, index), Vec3s::load(remainder, index) + shift);
    rounded.store(position, index);
    lost.flushed().store(remainder, index);
}

/// Lifts particles that are behind a plane onto it, and reflects those that are heading further in.
#[inline(always)]
pub(super) fn meet_planes<L: Lanes>(step: &Step<'_>, Moving { position, remainder, velocity }: &mut Moving<'_>) {
    for plane in step.planes {
        let (normal, is_near) = (Vec3s::<L>::splat(plane.normal), remainder[0].is_empty());
        for index in (0..position[0].len()).step_by(L::WIDTH) {
            let (at, moving) = (Vec3s::load(position, index), Vec3s::load(velocity, index));
            let height = if is_near {
                normal.dot(at) - plane.offset
            } else {
                far_heights::<L>(plane, position, remainder, index)
            };
            let behind = height.lt(L::zero());
            let reflected = reflect(moving, normal, plane.restitution, plane.friction);
            Vec3s::select(behind & normal.dot(moving).lt(L::zero()), reflected, moving).store(velocity, index);
            if is_near {
                Vec3s::select(behind, at - normal * height, at).store(position, index);
            } else {
                shift::<L>(position, remainder, index, normal * -height.min(L::zero()));
            }
        }
    }
}

#[inline(always)]
fn far_heights<L: Lanes>(plane: &Plane, position: &[&mut [f32]; 3], remainder: &[&mut [f32]; 3], index: usize) -> L {
    let (mut sums, mut heights) =
        ([-f64::from(plane.offset) - f64::from(plane.remainder); BLOCK_LANES], [0.0; BLOCK_LANES]);
    for axis in 0..3 {
        let (position, remainder) = (&position[axis][index..][..L::WIDTH], &remainder[axis][index..][..L::WIDTH]);
        for lane in 0..L::WIDTH {
            sums[lane] += f64::from(plane.normal[axis]) * (f64::from(position[lane]) + f64::from(remainder[lane]));
        }
    }
    for lane in 0..L::WIDTH {
        heights[lane] = sums[lane] as f32;
    }
    L::load(&heights)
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

/// The velocity after a bounce, of one that was heading into a surface.
#[inline(always)]
pub(super) fn reflect<L: Lanes>(velocity: Vec3s<L>, normal: Vec3s<L>, restitution: f32, friction: f32) -> Vec3s<L> {
    let rising = normal.dot(velocity);
    let (sliding, braking) = (velocity - normal * rising, rising * (-(1.0 + restitution) * friction));
    let kept = (-(braking * sliding.length().recip_above(1e-6)) + 1.0).max(L::zero());
    (sliding * kept - normal * (rising * restitution)).flushed()
}
