//! Makes a body of one collider, keeping the momentum of the whole.

use glam::{DMat3, Vec3};

use super::Editor;
use crate::physics::bodies::{BodyDef, BodyId, BodyKind, Extra};
use crate::physics::colliders::Key;
use crate::physics::constants::{EMPTY_BODY_KILOGRAMS, MASS_KILOGRAMS, MOMENT_KILOGRAM_SQUARE_METRES};
use crate::position::Origin;
use crate::{Capacity, Error};

impl Editor<'_, '_> {
    /// `parent` is the definition of the collider's body.
    pub fn detach(&mut self, key: Key, parent: &BodyDef, tick_seconds: f32) -> Result<BodyId, Error> {
        let (space, slot) = (&*self.space, self.space.colliders.body_slot(key));
        let (collider, row) = (space.collider(key), space.row(key));
        let origin = collider.origin();
        let (record, handle, pose) = (collider.record(), collider.id(), collider.pose(origin));
        self.checked(&record.definition(&space.shapes), BodyKind::Dynamic)?;
        space.bodies.slot.check_room(Capacity::Bodies)?;
        space.bodies.check_room_to_move()?;

        let natural = record.kilograms(&space.shapes);
        let own = if record.is_sensor && key.attached().is_some() { 0.0 } else { natural };
        let is_dynamic = parent.kind == BodyKind::Dynamic;
        let whole = space.weigh_colliders(row).map(|it| it.0).filter(|_| is_dynamic);
        let share = whole.map_or(0.0, |whole| if whole > own { own / whole } else { 1.0 });
        let mass = parent.mass.filter(|_| is_dynamic).map_or(own, |mass| mass * share);
        let mass = if mass > 0.0 { mass.clamp(MASS_KILOGRAMS.0, MASS_KILOGRAMS.1) } else { EMPTY_BODY_KILOGRAMS };
        let centre = pose.point_out(space.shapes.mass_properties(collider.shape()).centre);
        let mut piece = BodyDef {
            velocity: space.bodies.velocity_at(row, centre, origin),
            spin: parent.spin,
            mass: Some(mass).filter(|&mass| mass != natural),
            linear_damping: parent.linear_damping,
            angular_damping: parent.angular_damping,
            gravity_scale: parent.gravity_scale,
            events: parent.events,
            ..BodyDef::dynamic(parent.shape).at_precise(origin.position(pose.origin()).precise())
        };
        record.definition(&space.shapes).describe(&mut piece);
        // Overrides do not add up as parts do.
        let is_overridden = is_dynamic && (parent.centre_of_mass.is_some() || parent.inertia.is_some());
        let momentum = is_overridden.then(|| space.bodies.momentum(row, centre, origin));

        self.wake(slot);
        self.take_off(key);
        let row = self.space.bodies.row(slot);
        let centre_before = self.space.bodies.centre(row, origin);
        self.space.weigh(row, Extra::new(&remainder(parent, 1.0 - share), tick_seconds));
        self.space.bodies.follow_centre(row, self.space.bodies.centre(row, origin) - centre_before);

        let body = self.add_row(&piece, pose.rotation.normalized(), &record);
        self.put_on(body.slot(), handle, &record, None);
        self.put_in(body.slot(), &piece, tick_seconds);
        if let Some(momentum) = momentum {
            self.restore_momentum([slot, body.slot()], momentum, (centre, origin));
        }
        Ok(body)
    }

    /// Gives a body and its piece what they lack of a momentum, and of an angular momentum about a point. A light piece keeps
    /// its motion, and a heavy one shares the change, as if they were still one.
    fn restore_momentum(&mut self, slots: [u32; 2], [linear, angular]: [Vec3; 2], (about, origin): (Vec3, Origin)) {
        let bodies = &mut self.space.bodies;
        let rows @ [body, piece] = slots.map(|slot| bodies.row(slot));
        let [of_body, of_piece] = rows.map(|row| bodies.momentum(row, about, origin));
        let takers = &rows[..if bodies.mass(body) > bodies.mass(piece) { 1 } else { 2 }];
        let mass: f32 = takers.iter().map(|&row| bodies.mass(row)).sum();
        let centre = about
            + takers.iter().map(|&row| (bodies.centre(row, origin) - about) * (bodies.mass(row) / mass)).sum::<Vec3>();
        let inertia = takers.iter().fold(DMat3::ZERO, |sum, &row| {
            let arm = (bodies.centre(row, origin) - centre).as_dvec3();
            let shifted =
                DMat3::IDENTITY * arm.length_squared() - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
            sum + bodies.inertia(row).as_dmat3() + shifted * f64::from(bodies.mass(row))
        });
        let impulse = linear - of_body[0] - of_piece[0];
        let torque = angular - of_body[1] - of_piece[1] - (centre - about).cross(impulse);
        let spin = (inertia.inverse() * torque.as_dvec3()).as_vec3();
        for &row in takers.iter().filter(|_| spin.is_finite()) {
            let change = impulse / mass + spin.cross(bodies.centre(row, origin) - centre);
            bodies.add_impulse(row, change * bodies.mass(row), bodies.inertia(row) * spin);
        }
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
