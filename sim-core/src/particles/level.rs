//! Particles that meet the level: each is cast along its last step, against the static colliders.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::motion::{Moving, Step, reflect};
use crate::Error;
use crate::lanes::Vec3s;
use crate::physics::{Material, Physics, Ray};
use crate::position::Position;
use crate::settings::builders;

/// A particle is left this far off a surface, so that rounding never puts it inside.
const CLEARANCE_METRES: f32 = 1e-3;
/// Enough for the corner of a room. After more it waits for the next tick.
const MOST_BOUNCES: usize = 3;

/// What a pool's particles do when they meet a static collider that is no sensor.
///
/// ```
/// # use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial, glam::Vec3};
/// use sim_core::particles::{LevelCollision, Pool, Spray};
/// use sim_core::physics::{BodyDef, Shape};
/// # const CAPACITIES: Capacities = Capacities::for_bodies(1).with_particles(100);
/// # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
/// world.physics.create(&BodyDef::fixed(Shape::cuboid(50.0, 1.0, 50.0)).at(Vec3::NEG_Y))?;
/// world.particles.set_level_collision(Pool::Simulated, Some(LevelCollision::bounce(0.4, 0.3)))?;
/// world.particles.burst(&Spray::default().at(Vec3::Y).with_life(5.0), 100)?;
/// (0..120).for_each(|_| _ = world.tick(&Serial));
/// assert!(world.particles.streams(Pool::Simulated).position[1].iter().all(|&y| y > 0.0));
/// # Ok::<(), sim_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelCollision {
    /// Whether a particle stops where it hits, and is retired in the next tick.
    pub dies: bool,
    /// The part of its speed toward the surface that it bounces back with, from 0 to 1.
    pub restitution: f32,
    /// The coefficient of sliding friction.
    pub friction: f32,
    /// It meets the colliders whose layer shares a bit with this. The default has every bit.
    pub mask: u32,
}

impl LevelCollision {
    /// They die where they hit, like rain.
    pub const DIE: Self = Self { dies: true, ..Self::bounce(0.0, 0.0) };

    /// They bounce and slide.
    pub const fn bounce(restitution: f32, friction: f32) -> Self {
        Self { dies: false, restitution, friction, mask: u32::MAX }
    }

    builders! {
        with_mask(mask: u32),
    }

    /// The checks that [`set_level_collision`](super::Particles::set_level_collision) makes.
    pub fn validate(&self) -> Result<(), Error> {
        Material::new(self.friction, self.restitution).validate()
    }
}

/// All zeroes meets nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredCollision {
    dies: u32,
    restitution: f32,
    friction: f32,
    pub mask: u32,
}

impl StoredCollision {
    pub fn is_in_range(&self) -> bool {
        LevelCollision::bounce(self.restitution, self.friction).validate().is_ok()
    }

    pub fn new(LevelCollision { dies, restitution, friction, mask }: LevelCollision) -> Self {
        Self { dies: dies.into(), restitution, friction, mask }
    }

    pub fn definition(self) -> Option<LevelCollision> {
        let Self { dies, restitution, friction, mask } = self;
        (mask != 0).then_some(LevelCollision { dies: dies != 0, restitution, friction, mask })
    }
}

/// For the first `count` particles, which have just moved. `dies` is told of each that does.
pub(super) fn meet(
    step: &Step<'_>,
    physics: &Physics<'_>,
    all: &mut Moving<'_>,
    count: usize,
    mut dies: impl FnMut(usize),
) {
    let (level, is_far) = (step.level, !all.remainder[0].is_empty());
    for index in 0..count {
        let read = |columns: &[&mut [f32]; 3]| Vec3::from(Vec3s::<f32>::load(columns, index));
        let remainder = if is_far { read(&all.remainder) } else { Vec3::ZERO };
        let (end, mut velocity) = (Position { rounded: read(&all.position), remainder }, read(&all.velocity));
        let (mut at, mut seconds) = (end.shifted(velocity * -step.seconds), step.seconds);
        for bounce in 0..MOST_BOUNCES {
            let (way, speed) = Vec3s::<f32>::splat(velocity).direction_or(1e-6, Vec3s::zero());
            let ray = Ray::starting(at, way.into(), speed * seconds + 0.1 * CLEARANCE_METRES);
            let Some(hit) = (speed > 1e-6).then(|| physics.cast_at_level(&ray, level.mask)).flatten() else {
                at = if bounce == 0 { end } else { at.shifted(velocity * seconds) };
                break;
            };
            at = Position::of(hit.precise_point + (hit.normal * CLEARANCE_METRES).as_dvec3());
            seconds = (seconds - hit.distance / speed).clamp(0.0, seconds);
            if level.dies != 0 {
                velocity = Vec3::ZERO;
                dies(index);
                break;
            }
            // What gravity adds in a tick or two is no bounce, or one at rest would hop for ever.
            let is_resting = velocity.dot(hit.normal) > 2.0 * step.fall.dot(hit.normal);
            let restitution = if is_resting { 0.0 } else { level.restitution };
            velocity =
                reflect::<f32>(Vec3s::splat(velocity), Vec3s::splat(hit.normal), restitution, level.friction).into();
        }
        Vec3s::<f32>::splat(at.rounded).store(&mut all.position, index);
        Vec3s::<f32>::splat(velocity).store(&mut all.velocity, index);
        if is_far {
            Vec3s::<f32>::splat(at.remainder).store(&mut all.remainder, index);
        }
    }
}
