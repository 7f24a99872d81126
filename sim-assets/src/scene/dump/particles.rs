//! Writes each `[[emitter]]`, and what acts on each pool.

use sim_core::glam::Vec3;
use sim_core::particles::{LevelCollision, Particles, Plane, Pool, Spray};

use super::text::{Keys, Lines, Place, differing};
use super::{Writer, Written};
use crate::scene::handles::raw;

impl Writer<'_> {
    pub(super) fn particles(&mut self) -> Written {
        let [mut simulated, mut cosmetic] = [String::new(), String::new()];
        medium(&self.world.particles, Pool::Simulated).write_section("", &mut simulated);
        medium(&self.world.particles, Pool::Cosmetic).write_section("", &mut cosmetic);
        if !simulated.is_empty() {
            self.out.extend(["\n[particles]", &simulated]);
        }
        if cosmetic != simulated {
            self.out.extend(["\n[cosmetic_particles]", if cosmetic.is_empty() { "\n" } else { &cosmetic }]);
        }
        for (id, spray, rate, velocity, owed) in self.world.particles.emitters() {
            let mut keys = Keys::default().with("handle", raw(id)).with("rate", rate);
            keys.unless("position", Place::rounded(spray.precise_position()), Place::ORIGIN).put("velocity", velocity);
            differing!(keys, spray, Spray::default(); spread, life, colour, size);
            keys.unless("cosmetic", spray.pool == Pool::Cosmetic, false).unless("owed", owed, 0.0);
            keys.write_section("[[emitter]]", &mut self.out);
        }
        Ok(())
    }
}

fn medium(particles: &Particles<'_>, pool: Pool) -> Keys {
    let (([drag, gravity_scale], level, planes), mut keys) = (particles.medium(pool), Keys::default());
    keys.unless("drag", drag, 0.0).unless("gravity_scale", gravity_scale, 1.0);
    keys.with("level", level.map(collision)).with("planes", Lines(planes.map(plane).collect()))
}

fn collision(level: LevelCollision) -> Keys {
    let mut keys = Keys::default().with("dies", level.dies);
    differing!(keys, level, LevelCollision::DIE; restitution, friction, mask);
    keys
}

fn plane(plane: Plane) -> Keys {
    let sum = |it: Plane| f64::from(it.offset) + f64::from(it.remainder);
    let offset = sum(plane.with_precise_offset(sum(plane)));
    let mut keys = Keys::default().with("normal", plane.normal).with("offset", offset);
    differing!(keys, plane, Plane::new(Vec3::Y, 0.0); restitution, friction);
    keys
}
