//! Emitters and pools as a scene dump reads and restores them. No compatibility promise covers it.

use core::f32::consts::PI;

use glam::Vec3;

use super::{EmitterId, LevelCollision, Particles, Plane, Pool, Spray};
use crate::rounding::{before_normalising, preimage};
use crate::{Error, check};

#[doc(hidden)]
impl Particles<'_> {
    /// Just as the world was given it.
    pub fn tick_rate(&self) -> f32 {
        self.header.tick_rate
    }

    /// Each emitter, with its spray but for the direction and the speed; its rate; their product; and the particles that it owes,
    /// times the tick rate.
    pub fn emitters(&self) -> impl Iterator<Item = (EmitterId, Spray, f32, Vec3, f64)> {
        self.emitters.iter().map(|emitter| {
            let params = &emitter.params;
            let fits = |angle: f32| libm::cosf(angle) == params.spread_cosine && (0.0..=PI).contains(&angle);
            let spray = Spray {
                pool: emitter.pool(),
                position: params.position.rounded,
                remainder: params.position.remainder,
                spread: if fits(PI) { PI } else { preimage(libm::acosf(params.spread_cosine), fits) },
                life: params.life_ticks as f32 / self.header.tick_rate,
                colour: params.colour,
                size: params.size,
                ..Spray::default()
            };
            (
                EmitterId(self.emitter_slots.handle(emitter.slot)),
                spray,
                emitter.rate,
                params.launch.z_axis,
                emitter.owed,
            )
        })
    }

    /// Whether the handle names one.
    pub fn has_emitter(&self, id: EmitterId) -> bool {
        self.emitter_row(id).is_ok()
    }

    /// Chooses the index and generation of each emitter that is about to be added.
    pub fn foretell_handles(&mut self, handles: &[[u32; 2]]) -> Result<(), Error> {
        self.emitter_slots.foretell(handles)
    }

    /// For an emitter that has just been added. `velocity` is its direction times its speed, but for rounding.
    pub fn restore_emitter(&mut self, id: EmitterId, velocity: Option<Vec3>, owed: f64) -> Result<(), Error> {
        check::magnitude("owed", owed as f32)?;
        let row = self.emitter_row(id)?;
        let emitter = &mut self.emitters[row];
        emitter.params.launch.z_axis =
            velocity.map_or(Ok(emitter.params.launch.z_axis), |it| check::vector_within("velocity", it, 2e6))?;
        emitter.owed = owed;
        Ok(())
    }

    /// A pool's drag and gravity scale, what it does at the level, and its planes.
    pub fn medium(&self, pool: Pool) -> ([f32; 2], Option<LevelCollision>, impl Iterator<Item = Plane>) {
        let forces = &self.forces[pool as usize];
        let planes = forces.planes().iter().map(|&it| Plane { normal: before_normalising(it.normal), ..it });
        ([forces.drag, forces.gravity_scale()], forces.level.definition(), planes)
    }
}
