//! Writes each `[[character]]`.

use sim_core::glam::{DVec3, Vec3};
use sim_core::physics::verbatim::CharacterCarry;
use sim_core::physics::{BodyDef, BodyId, CharacterDef};

use super::bodies::put_properties;
use super::text::{FURTHEST_METRES, Keys, Place, bounded, differing};
use super::{Writer, Written};
use crate::scene::handles::raw;

/// Its centre is kept within this, so that the feet of the tallest are within the limits.
const FURTHEST: DVec3 = DVec3::splat(FURTHEST_METRES - 1000.0);

impl Writer<'_> {
    pub(super) fn characters(&mut self) -> Written {
        for &character in self.labels.bodies.iter().filter(|&&it| self.world.physics.character(it).is_ok()) {
            self.character(character)?.write_section("[[character]]", &mut self.out);
        }
        Ok(())
    }

    fn character(&self, id: BodyId) -> Result<Keys, sim_core::Error> {
        let physics = &self.world.physics;
        let (mut character, (capsule, rest)) = (physics.character_definition(id)?, physics.body_verbatim(id)?);
        character.step_height = character.step_height.clamp(0.0, character.height);
        let mut keys = Keys::default().with("name", self.labels.name(id)).with("handle", raw(id));
        keys.put("collider_handle", physics.colliders(id)?.next().map(raw));
        // The centre is what is stored, so the feet have all the digits that lead back to it.
        let centre = Place::rounded(capsule.precise_position().clamp(-FURTHEST, FURTHEST)).get();
        keys.put("position", centre - DVec3::Y * f64::from(0.5 * character.height));
        let default = CharacterDef::default();
        differing!(keys, character, default; radius, height, step_height, mass, push_force, gravity_scale, floats, layer, mask);
        keys.unless("max_slope_radians", character.max_slope, default.max_slope);
        keys.unless("walk", physics.character(id)?.walk, Vec3::ZERO);

        let mut carry = physics.character_carry(id)?;
        (carry.drift, carry.knockback) = (bounded(carry.drift), bounded(carry.knockback));
        keys.put("ground", carry.ground.map(|ground| self.labels.reference(ground)));
        differing!(keys, carry, CharacterCarry::default(); ground_normal, ground_height, drift, knockback);
        let plain = BodyDef::kinematic(capsule.shape).with_friction(0.0).with_gravity_scale(capsule.gravity_scale);
        let mut changes = Keys::default();
        put_properties(&mut changes, &capsule, &plain.with_layer(capsule.layer).with_mask(capsule.mask));
        self.put_rest(keys.put("capsule", changes), id, &rest);
        Ok(keys)
    }
}
