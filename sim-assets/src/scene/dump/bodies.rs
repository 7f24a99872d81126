//! Writes each `[[body]]`, with its colliders, and each `[[ignore]]`.

use sim_core::glam::{Quat, Vec3};
use sim_core::physics::verbatim::BodyCarry;
use sim_core::physics::{BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Shape};

use super::text::{Keys, Lines, Place, bounded, differing};
use super::{Writer, Written};
use crate::scene::body::KINDS;
use crate::scene::handles::raw;

/// The least and the most that a body may weigh, less what rounding could cross.
const KILOGRAMS: [f32; 2] = [1.001e-9, 0.999e12];

impl Writer<'_> {
    pub(super) fn bodies(&mut self) -> Written {
        for &body in self.labels.bodies.iter().filter(|&&it| self.world.physics.character(it).is_err()) {
            self.body(body)?.write_section("[[body]]", &mut self.out);
        }
        Ok(())
    }

    pub(super) fn ignored_pairs(&mut self) -> Written {
        for [a, b] in self.world.physics.ignored_pairs().map(|pair| pair.map(|it| self.labels.reference(it))) {
            Keys::default().with("a", a).with("b", b).write_section("[[ignore]]", &mut self.out);
        }
        Ok(())
    }

    fn body(&self, id: BodyId) -> Result<Keys, sim_core::Error> {
        let (physics, (mut body, mut carry)) = (&self.world.physics, self.world.physics.body_verbatim(id)?);
        let colliders = physics.colliders(id)?.map(|it| Ok((it, physics.collider_definition(it)?)));
        let colliders = colliders.collect::<Result<Vec<_>, sim_core::Error>>()?;
        carry.stops &= self.labels.island(id).is_none();
        let own = self.settle_form(id, &mut body, &colliders)?;

        let mut keys = Keys::default().with("name", self.labels.name(id)).with("handle", raw(id));
        keys.put("kind", KINDS.iter().find(|it| it.1 == body.kind && it.1 != BodyKind::Dynamic).map(|it| it.0));
        keys.put("shape", Some(body.shape).filter(|_| own.is_some() || colliders.is_empty()));
        keys.put("collider_handle", own.map(raw));
        keys.unless("position", Place::rounded(body.precise_position()), Place::ORIGIN);
        put_properties(&mut keys, &body, &BodyDef::dynamic(body.shape));
        differing!(keys, carry, BodyCarry::default(); force, torque, stops);
        self.put_rest(&mut keys, id, &carry);
        let listed = colliders.iter().filter(|_| own.is_none()).map(|&(id, it)| self.collider(id, it, &body));
        Ok(keys.with("colliders", Lines(listed.collect())))
    }

    /// Edits can leave a body in a form that creating it would not give. This makes it the one that it will load in, and returns the
    /// collider that can be written as its `shape`.
    fn settle_form(
        &self,
        id: BodyId,
        body: &mut BodyDef,
        colliders: &[(ColliderId, ColliderDef)],
    ) -> Result<Option<ColliderId>, sim_core::Error> {
        let is_labelled = |id| self.labels.name(id).is_some() || self.labels.breaking_impulse(id).is_some();
        let sole = match *colliders {
            [(id, it)] if body.shape != Shape::Empty => Some((id, it)),
            [(id, it)] if (it.position, it.rotation, it.sensor) == (Vec3::ZERO, Quat::IDENTITY, false) => {
                Some((id, it))
            }
            _ => None,
        };
        if let Some((_, it)) = sole {
            (body.shape, body.density, body.friction, body.restitution) =
                (it.shape, it.density, it.friction, it.restitution);
            (body.rolling_resistance, body.spinning_resistance) = (it.rolling_resistance, it.spinning_resistance);
            (body.layer, body.mask, body.sensor) = (it.layer, it.mask, it.sensor);
        }
        let own = sole.map(|it| it.0).filter(|&it| !is_labelled(it));
        body.events |= colliders.iter().any(|it| self.labels.breaking_impulse(it.0).is_some());
        if body.kind == BodyKind::Dynamic {
            let (mass, [least, most]) = (self.world.physics.body(id)?.mass, KILOGRAMS);
            let has_mass = |it: &(_, ColliderDef)| it.1.density > 0.0 && (!it.1.sensor || own.is_some());
            if !colliders.is_empty() && (!colliders.iter().any(has_mass) || !(least..=most).contains(&mass)) {
                body.mass = body.mass.or(Some(mass.clamp(least, most)));
            }
            body.velocity = Vec3::select(body.locked_movement, Vec3::ZERO, body.velocity);
            body.spin = Vec3::select(body.locked_turning, Vec3::ZERO, body.spin);
        }
        Ok(own)
    }

    fn collider(&self, id: ColliderId, mut collider: ColliderDef, body: &BodyDef) -> Keys {
        let mut keys = Keys::default().with("name", self.labels.name(id)).with("handle", raw(id));
        keys.put("shape", collider.shape);
        // To leave it out would give it its body's.
        let following = body.spinning_resistance.map(|_| collider.rolling_resistance);
        collider.spinning_resistance = collider.spinning_resistance.or(following);
        differing!(keys, collider, ColliderDef::of_body(body);
            position, rotation, density, friction, restitution, rolling_resistance, spinning_resistance, layer, mask, sensor);
        keys.with("breaking_impulse", self.labels.breaking_impulse(id))
    }

    /// What a character has too.
    pub(super) fn put_rest(&self, keys: &mut Keys, id: BodyId, carry: &BodyCarry) {
        keys.put("wave", carry.wave.map(|it| Keys::default().with("height", it.height).with("slope", it.slope)));
        keys.put("island", self.labels.island(id));
    }
}

/// All but its kind, shape and position.
pub(super) fn put_properties(keys: &mut Keys, body: &BodyDef, default: &BodyDef) {
    let body = body.with_velocity(bounded(body.velocity)).with_spin(bounded(body.spin));
    differing!(keys, body, default;
        rotation, velocity, spin, density, friction, restitution, rolling_resistance, spinning_resistance, mass, centre_of_mass,
        inertia, linear_damping, angular_damping, gravity_scale, locked_movement, locked_turning, layer, mask, sensor, events,
        one_way, surface_velocity);
}
