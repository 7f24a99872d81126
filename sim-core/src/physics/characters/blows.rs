//! What heavy and kinematic bodies do to the characters that they run into.
//!
//! The solver cannot move a character. So before it runs, a heavy body shares its momentum with one, as in an inelastic impact.

use glam::Vec3;

use super::capsule::{Capsule, Touch};
use super::{Characters, Record, stride};
use crate::lanes::Lanes;
use crate::physics::bodies::{BodyId, traits};
use crate::physics::colliders::Key;
use crate::physics::contacts::Contacts;
use crate::physics::parameters::Parameters;
use crate::physics::space::{Forecasts, ImpulseMeter, Space};
use crate::physics::waking::wake;

/// A kinematic body that moves less than this share of a character's radius in a tick is left to push by its overlap.
const SLOW_RADII: f32 = 0.25;
/// A normal that is steeper than this lifts or presses, and does not push aside.
const STEEP_Y: f32 = 0.7;
/// A character that can go less than this share of the way that it is pushed is pinned.
const PINNED_SHARE: f32 = 0.1;

/// The first body to reach a character in this tick.
struct Blow {
    touch: Touch,
    /// How far it would go into the character in a whole tick, and the share of the tick that is left when they meet.
    closing: Vec3,
    left: f32,
}

impl Characters<'_> {
    /// `meter` is told of each impulse, as by the solver.
    pub fn take_blows(
        &mut self,
        space: &mut Space<'_>,
        contacts: &mut Contacts<'_>,
        parameters: &Parameters,
        forecasts: Forecasts<'_>,
        meter: ImpulseMeter<'_>,
    ) {
        let seconds = parameters.tick_seconds;
        for record in self.list.iter_mut().filter(|_| !forecasts.0.is_empty()) {
            let Some(Blow { touch, closing, left }) = first_blow(space, forecasts, record, seconds) else { continue };
            let (bodies, way) = (&space.bodies, touch.normal.with_y(0.0).normalize_or_zero());
            if touch.normal.y.abs() > STEEP_Y {
                if touch.normal.y < 0.0 && record.ground != BodyId::default() {
                    record.crushed_by = bodies.id(touch.row);
                }
                continue;
            }
            let lever = (touch.point - bodies.centre(touch.row, record.origin)).with_y(0.0);
            let is_dynamic = bodies.is_dynamic(touch.row);
            let lightness =
                if is_dynamic { record.mass * bodies.inverse_effective_mass(touch.row, lever, way) } else { 0.0 };
            let mut gain = Lanes::max(closing.dot(way), 0.0) / (1.0 + lightness);

            record.pusher = bodies.id(touch.row);
            let wanted = record.push + way * gain;
            let room = stride::room_for(space, record, wanted).dot(way);
            if room < PINNED_SHARE * wanted.dot(way) {
                record.crushed_by = record.pusher;
            }
            if !is_dynamic {
                record.push += way * (gain * left);
                continue;
            }
            // Beyond that the capsule stands firm, and the solver stops the body.
            gain = Lanes::min(gain, room - record.push.dot(way));
            let (change, impulse) = (way * (gain / seconds), Lanes::max(gain, 0.0) / seconds * record.mass);
            (record.knockback, record.push) = (record.knockback + change, record.push + way * (gain * left));
            space.bodies.add_impulse(touch.row, way * -impulse, lever.cross(way) * -impulse);
            let row = wake(space, contacts, space.bodies.row(record.slot));
            space.bodies.velocity.set(row, (space.bodies.velocity_of(row) + change).to_array());
            meter(space, [touch.key, Key::sole(record.slot)], way * impulse, impulse);
        }
    }
}

fn first_blow(space: &Space<'_>, forecasts: Forecasts<'_>, record: &Record, seconds: f32) -> Option<Blow> {
    let (bodies, row, mut first) = (&space.bodies, space.bodies.row(record.slot), None::<Blow>);
    let (capsule, own_shift) = (Capsule::new(space, record), bodies.velocity_of(row) * seconds);
    space.moving_within(capsule.bounds().swept(own_shift).in_world(record.origin), &mut |other| {
        let forecast = forecasts.of(other.row);
        let travel = forecast.shift.length() + forecast.turn_metres;
        let is_strong = || match other.is_dynamic() {
            true => bodies.mass(other.row) > record.mass,
            false => travel > SLOW_RADII * capsule.radius(),
        };
        if travel == 0.0
            || bodies.is(other.row, traits::CHARACTER)
            || !is_strong()
            || bodies.id(other.row) == record.ground
        {
            return;
        }
        let start = space.centre_pose(other.row, record.origin);
        let motion = start.point_out(forecast.apply(start, 1.0).point_in(capsule.centre + own_shift)) - capsule.centre;
        let hit = Capsule { only: Some(other.key), ..capsule }.advance(motion);
        if let Some((touch, left)) = hit.filter(|hit| first.as_ref().is_none_or(|it| hit.1 > it.left)) {
            first = Some(Blow { touch, closing: -motion, left });
        }
    });
    first
}
