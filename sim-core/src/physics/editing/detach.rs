//! Makes a body of one collider, keeping the momentum of the whole.

use glam::Vec3;

use super::Editor;
use crate::physics::bodies::{BodyDef, BodyId, BodyKind, Extra};
use crate::physics::colliders::Key;
use crate::physics::constants::{EMPTY_BODY_KILOGRAMS, MASS_KILOGRAMS, MOMENT_KILOGRAM_SQUARE_METRES};
use crate::{Capacity, Error};

impl Editor<'_, '_> {
    /// `parent` is the definition of the collider's body.
    pub fn detach(&mut self, key: Key, parent: &BodyDef, tick_seconds: f32) -> Result<BodyId, Error> {
        let (space, slot) = (&*self.space, self.space.colliders.body_slot(key));
        let (collider, row) = (space.collider(key), space.row(key));
        let (record, handle, pose) = (collider.record(), collider.id(), collider.pose());
        self.checked(&record.definition(&space.shapes), BodyKind::Dynamic)?;
        space.bodies.slot.check_room(Capacity::Bodies)?;

        let natural = record.kilograms(&space.shapes);
        let own = if record.is_sensor && key.attached().is_some() { 0.0 } else { natural };
        let is_dynamic = parent.kind == BodyKind::Dynamic;
        let whole = space.weigh_colliders(row).map(|it| it.0).filter(|_| is_dynamic);
        let share = whole.map_or(0.0, |whole| if whole > own { own / whole } else { 1.0 });
        let mass = parent.mass.filter(|_| is_dynamic).map_or(own, |mass| mass * share);
        let mass = if mass > 0.0 { mass.clamp(MASS_KILOGRAMS.0, MASS_KILOGRAMS.1) } else { EMPTY_BODY_KILOGRAMS };
        let centre = pose.point_out(space.shapes.mass_properties(collider.shape()).centre);
        let mut piece = BodyDef {
            position: pose.origin(),
            velocity: space.bodies.velocity_at(row, centre),
            spin: parent.spin,
            mass: Some(mass).filter(|&mass| mass != natural),
            linear_damping: parent.linear_damping,
            angular_damping: parent.angular_damping,
            gravity_scale: parent.gravity_scale,
            bullet: parent.bullet,
            events: parent.events,
            ..BodyDef::dynamic(parent.shape)
        };
        record.definition(&space.shapes).describe(&mut piece);
        // Overrides do not add up as parts do.
        let is_overridden = is_dynamic && (parent.centre_of_mass.is_some() || parent.inertia.is_some());
        let momentum = is_overridden.then(|| space.bodies.momentum(row, centre));

        self.wake(slot);
        self.take_off(key);
        let row = self.space.bodies.row(slot);
        let centre_before = self.space.bodies.centre(row);
        self.space.weigh(row, Extra::new(&remainder(parent, 1.0 - share), tick_seconds));
        self.space.bodies.follow_centre(row, self.space.bodies.centre(row) - centre_before);

        let body = self.add_row(&piece, pose.rotation.normalized(), &record);
        self.put_on(body.slot(), handle, &record, None);
        self.put_in(body.slot(), &piece, tick_seconds);
        if let Some(momentum) = momentum {
            self.restore_momentum([slot, body.slot()], momentum, centre);
        }
        Ok(body)
    }

    /// Gives the heavier of two bodies what they lack of a momentum, and of an angular momentum about a point.
    fn restore_momentum(&mut self, slots: [u32; 2], [linear, angular]: [Vec3; 2], about: Vec3) {
        let bodies = &mut self.space.bodies;
        let [a, b] = slots.map(|slot| bodies.row(slot));
        let ([of_a, of_b], row) =
            ([a, b].map(|row| bodies.momentum(row, about)), if bodies.mass(a) > bodies.mass(b) { a } else { b });
        let impulse = linear - of_a[0] - of_b[0];
        bodies.add_impulse(row, impulse, angular - of_a[1] - of_b[1] - (bodies.centre(row) - about).cross(impulse));
    }
}

/// With this share of the mass and inertia that it was given.
fn remainder(body: &BodyDef, share: f32) -> BodyDef {
    let (least_moment, is_left) = (Vec3::splat(MOMENT_KILOGRAM_SQUARE_METRES.0), share > 0.0);
    BodyDef {
        mass: body.mass.map(|mass| mass * share).filter(|&mass| mass >= MASS_KILOGRAMS.0),
        inertia: body.inertia.filter(|_| is_left).map(|inertia| (inertia * share).max(least_moment)),
        centre_of_mass: body.centre_of_mass.filter(|_| is_left),
        ..*body
    }
}
