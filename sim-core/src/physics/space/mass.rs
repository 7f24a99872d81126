//! What follows for a body from its colliders: its mass, its inertia and its envelope.

use bytemuck::Zeroable;
use glam::Vec3;

use super::Space;
use crate::lanes::Lanes;
use crate::physics::bodies::{BodyKind, Extra, SHRUNK};
use crate::physics::colliders::{Key, Moments, flags};
use crate::physics::constants::{EMPTY_BODY_KILOGRAMS, MASS_KILOGRAMS};
use crate::physics::geometry::Aabb;
use crate::physics::shapes::{MassProperties, PackedShape, ShapeKind};

/// A moment of inertia that is a smaller share of the largest is lost in rounding.
const LEAST_MOMENT_SHARE: f32 = 1e-7;
/// Sums that have lost all but this share of their mass are too rough, and are made again.
const LEAST_KEPT_SHARE: f64 = 1e-4;
/// A body with nothing solid is taken for a ball of this radius.
const EMPTY_BODY_METRES: f32 = 0.1;

impl Space<'_> {
    /// Counts an attached collider in its body's sums.
    pub fn add_to_sums(&mut self, key: Key) {
        let Some((row, part, density)) = self.part(key) else { return };
        let (collider, own) = (self.collider(key), self.own(row).shape());
        let (bounds, thickness) =
            (self.shapes.bounds(collider.shape(), collider.local_pose()), collider.shape().thickness);
        let thinnest = own.thickness;
        let assembly = self.colliders.assembly_mut(row).expect("the collider is attached");
        let thickness = if assembly.bounds == Aabb::EMPTY { thickness } else { Lanes::min(thickness, thinnest) };
        assembly.moments.add(part, density);
        assembly.bounds = assembly.bounds.union(bounds);
        self.colliders.own.fixture[row].shape =
            PackedShape::new(ShapeKind::Empty, assembly.bounds.half(), 0.0, thickness);
    }

    /// Makes a `change` that takes a collider out of its body's sums.
    pub fn take_from_sums(&mut self, key: Key, change: impl FnOnce(&mut Self)) {
        let part = key.attached().and_then(|_| self.part(key));
        change(self);
        let Some((row, part, density)) = part else { return };
        let Some(assembly) = self.colliders.assembly_mut(row) else { return };
        let before = assembly.moments.kilograms;
        assembly.moments.add(part, -density);
        self.bodies.flags[row] |= SHRUNK;
        if assembly.moments.kilograms < before * LEAST_KEPT_SHARE {
            self.sum_again(row, Some(key));
        }
    }

    /// A static body's sums are not kept.
    pub(super) fn part(&self, key: Key) -> Option<(usize, MassProperties, f32)> {
        let collider = self.collider(key);
        (self.bodies.kind(collider.row) != BodyKind::Static && !collider.is(flags::SENSOR)).then(|| {
            let part = self.shapes.mass_properties(collider.shape()).placed(collider.local_pose());
            (collider.row, part, collider.properties().density)
        })
    }

    /// From all of a body's attached colliders, `except` one.
    pub fn sum_again(&mut self, row: usize, except: Option<Key>) {
        self.bodies.flags[row] &= !SHRUNK;
        if let Some(assembly) = self.colliders.assembly_mut(row) {
            (assembly.moments, assembly.bounds) = (Moments::zeroed(), Aabb::EMPTY);
            self.for_each_key(row, |space, key| {
                if Some(key) != except {
                    space.add_to_sums(key);
                }
            });
        }
    }

    /// What a body's colliders weigh, and how that is spread.
    pub fn weigh_colliders(&self, row: usize) -> Option<(f32, MassProperties)> {
        if self.colliders.has_sole(row) {
            let properties = self.shapes.mass_properties(self.own(row).shape());
            return Some((self.own(row).properties().density * properties.volume, properties));
        }
        let moments = self.colliders.assembly(row).map(|it| it.moments).filter(|it| it.kilograms > 0.0)?;
        Some((moments.kilograms as f32, moments.properties()))
    }

    /// The middle of the box that a body's own row has the extents of.
    pub fn envelope_middle(&self, row: usize) -> Vec3 {
        let bounds = self.colliders.assembly(row).map(|it| it.bounds).filter(|&bounds| bounds != Aabb::EMPTY);
        bounds.map_or_else(|| self.shapes.middle(self.own(row).shape()), |bounds| bounds.centre())
    }

    /// Works out a body's mass from its colliders, and from the overrides in `extra`, which becomes its own.
    pub fn weigh(&mut self, row: usize, mut extra: Extra) {
        if !self.colliders.has_sole(row) && self.colliders.assembly(row).is_none_or(|it| it.bounds == Aabb::EMPTY) {
            self.colliders.own.fixture[row].shape =
                PackedShape::new(ShapeKind::Empty, Vec3::ZERO, EMPTY_BODY_METRES, EMPTY_BODY_METRES);
        }
        let (inverse_mass, inverse_inertia) = self.inverse_masses(row, &mut extra);
        self.bodies.inverse_mass.set(row, [inverse_mass]);
        self.bodies.inverse_inertia.set(row, inverse_inertia.to_array());
        self.bodies.set_extra(row, extra);
    }

    /// A body's inverse mass and moments of inertia. It sets the centre and the axes in `extra` too.
    pub(super) fn inverse_masses(&self, row: usize, extra: &mut Extra) -> (f32, Vec3) {
        let (mut inverse_mass, mut inverse_inertia, shape) = (0.0, Vec3::ZERO, *self.own(row).shape());
        (extra.axes, extra.centre, extra.eccentricity) = (Extra::PLAIN.axes, Vec3::ZERO, 0.0);
        if self.bodies.is_dynamic(row) {
            let (kilograms, properties) = self.weigh_colliders(row).unwrap_or_else(|| {
                let ball = self.shapes.mass_properties(&PackedShape::ball(shape.half.length() + shape.radius));
                (EMPTY_BODY_KILOGRAMS, MassProperties { centre: self.envelope_middle(row), ..ball })
            });
            let mass = if extra.given.mass > 0.0 { extra.given.mass } else { kilograms };
            let (mass, mut moments) = (mass.clamp(MASS_KILOGRAMS.0, MASS_KILOGRAMS.1), extra.given.inertia);
            if moments == Vec3::ZERO {
                let (principal, axes) = properties.principal();
                let least = if shape.geometry().is_some() { 0.0 } else { LEAST_MOMENT_SHARE * principal.max_element() };
                (moments, extra.axes) = (principal.max(Vec3::splat(least)) * mass, axes.to_row());
            }
            extra.centre = extra.given.centre().unwrap_or(properties.centre);
            (inverse_mass, inverse_inertia) = (1.0 / mass, 1.0 / moments);
        }
        if self.bodies.kind(row) != BodyKind::Static {
            extra.eccentricity = extra.centre.distance(self.envelope_middle(row));
        }
        (inverse_mass, inverse_inertia)
    }

    /// The same after a change to its colliders. Each of its points keeps the motion that it had.
    pub fn weigh_again(&mut self, row: usize) {
        let extra = *self.bodies.extra(row);
        self.weigh(row, extra);
        let shift = self.bodies.axes(row).turn(self.bodies.extra(row).centre - extra.centre);
        self.bodies.follow_centre(row, shift);
    }

    /// Once a tick, so that taking many colliders off one body takes linear time.
    pub fn shrink_envelopes(&mut self) {
        for row in 0..if self.colliders.attached_count() == 0 { 0 } else { self.bodies.awake() } {
            if self.bodies.flags[row] & SHRUNK != 0 {
                self.sum_again(row, None);
                self.weigh_again(row);
            }
        }
    }
}
