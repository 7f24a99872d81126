//! A definition that has been checked and worked out, so that using it cannot fail.

use glam::Vec3;

use super::{BodyDef, BodyKind, Collider, Extra, traits};
use crate::physics::Physics;
use crate::physics::filter::Filter;
use crate::physics::geometry::Pose;
use crate::physics::shapes::Solid;
use crate::{Error, check};

/// A moment of inertia that is a smaller share of the largest is lost in rounding.
const LEAST_MOMENT_SHARE: f32 = 1e-7;

pub struct Plan {
    pub(super) collider: Collider,
    pub(super) pose: Pose<f32>,
    pub(super) velocity: Vec3,
    pub(super) spin: Vec3,
    pub(super) inverse_mass: f32,
    pub(super) inverse_inertia: Vec3,
    pub(super) density: f32,
    pub(super) filter: Filter,
    pub(super) extra: Extra,
    /// Whether awake bodies may already have looked for pairs where it is put.
    pub(super) alerts_others: bool,
}

impl Plan {
    pub fn new(body: &BodyDef, physics: &Physics<'_>) -> Result<Self, Error> {
        body.validate()?;
        Self::of_valid(body, physics)
    }

    /// For a body that is as `before` says. Ticks may have taken it beyond the range of what a caller can ask for, so
    /// its place and motion are checked only if they change.
    pub fn of_change(body: &BodyDef, before: &BodyDef, physics: &Physics<'_>) -> Result<Self, Error> {
        let changed = |new: Vec3, old: Vec3| Vec3::select(new.cmpeq(old), Vec3::ZERO, new);
        let (position, velocity) = (changed(body.position, before.position), changed(body.velocity, before.velocity));
        BodyDef { position, velocity, spin: changed(body.spin, before.spin), ..*body }.validate()?;
        Self::of_valid(body, physics)
    }

    pub fn of_valid(body: &BodyDef, physics: &Physics<'_>) -> Result<Self, Error> {
        let mut collider = Collider::new(body.shape, &physics.shapes)?.of_kind(body.kind);
        (collider.friction, collider.restitution) = (body.friction, body.restitution);
        let flags = [body.sensor, body.bullet, body.events, body.one_way.is_some()];
        for (flag, bit) in flags.into_iter().zip([traits::SENSOR, traits::BULLET, traits::WATCHED, traits::ONE_WAY]) {
            collider.traits |= if flag { bit } else { 0 };
        }
        let mut extra = Extra::new(body, physics.header.tick_seconds);
        extra.one_way = body.one_way.map_or(Ok(Vec3::ZERO), |way| check::direction("one_way", way))?;
        let moves = |vector: Vec3| if body.kind == BodyKind::Static { Vec3::ZERO } else { vector };
        let mut plan = Self {
            collider,
            pose: Pose::new(body.position, check::rotation(body.rotation)?),
            velocity: moves(body.velocity * extra.movement),
            spin: moves(body.spin * extra.turning),
            inverse_mass: 0.0,
            inverse_inertia: Vec3::ZERO,
            density: body.density,
            filter: Filter { layer: body.layer, mask: body.mask },
            extra,
            alerts_others: true,
        };
        if body.kind == BodyKind::Dynamic {
            plan.weigh(body, physics)?;
        }
        if body.kind != BodyKind::Static {
            plan.extra.eccentricity = plan.extra.centre.distance(collider.middle(&physics.shapes));
        }
        Ok(plan)
    }

    fn weigh(&mut self, body: &BodyDef, physics: &Physics<'_>) -> Result<(), Error> {
        if self.collider.form().is_surface() {
            return Err(BodyDef::DYNAMIC_MESH);
        }
        let stored = || physics.shapes.entry(self.collider.slot()).summary.solid;
        let solid = Solid::of_primitive(body.shape).unwrap_or_else(stored);
        let mass = body.mass_of(solid.volume)?;
        let moments = body.inertia.unwrap_or_else(|| {
            let (moments, axes) = solid.principal();
            self.extra.axes = axes.to_row();
            let least = if self.collider.form().is_stored() { LEAST_MOMENT_SHARE * moments.max_element() } else { 0.0 };
            moments.max(Vec3::splat(least)) * mass
        });
        self.extra.centre = body.centre_of_mass.unwrap_or(solid.centre);
        (self.inverse_mass, self.inverse_inertia) = (1.0 / mass, 1.0 / moments);
        Ok(())
    }
}
