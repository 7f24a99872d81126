//! Casts, overlaps and closest points, piece by piece.

use glam::Vec3;

use super::rays::LONGEST_METRES;
use super::{Admits, Hit, Ray, Results};
use crate::lanes::Lanes;
use crate::physics::bodies::BodyId;
use crate::physics::collide::ClosestPoints;
use crate::physics::colliders::{ColliderId, ColliderView};
use crate::physics::geometry::{Aabb, Beam, Pose};
use crate::physics::shapes::{PackedShape, Piece, PlacedShape, Shapes};
use crate::physics::space::Space;
use crate::position::Origin;
use crate::{Error, check};

/// A search for the closest body looks this far first, and then four times as far each time.
const FIRST_SEARCH_METRES: f32 = 0.5;

/// Any shape, somewhere.
#[derive(Clone, Copy)]
pub struct Posed {
    pub shape: PackedShape,
    pub pose: Pose<f32>,
    /// What the pose is measured from.
    pub origin: Origin,
}

impl Posed {
    pub fn of(collider: ColliderView<'_>, origin: Origin) -> Self {
        Self { shape: *collider.shape(), pose: collider.pose(origin), origin }
    }

    pub fn of_query(placed: &PlacedShape, shapes: &Shapes<'_>) -> Result<Self, Error> {
        placed.validate()?;
        let shape = shapes.pack(placed.shape)?;
        if shape.kind().is_surface() {
            return Err(Error::MeshAsQuery);
        }
        let origin = placed.place().origin();
        Ok(Self { shape, pose: Pose::new(placed.place().seen_from(origin), check::rotation(placed.rotation)?), origin })
    }

    pub fn bounds(&self, shapes: &Shapes<'_>) -> Aabb {
        shapes.bounds(&self.shape, self.pose)
    }

    /// Calls `visit` with each of its pieces and each of the other's that may be within `margin` of that.
    fn pairs(&self, other: &Self, shapes: &Shapes<'_>, margin: f32, visit: &mut dyn FnMut(&Piece<'_>, &Piece<'_>)) {
        shapes.pieces(&self.shape, self.pose, Some(other.bounds(shapes).grown(margin)), &mut |own| {
            shapes.pieces(&other.shape, other.pose, Some(own.bounds().grown(margin)), &mut |piece| visit(own, piece));
        });
    }

    pub fn overlaps(&self, other: &Self, shapes: &Shapes<'_>) -> bool {
        let mut overlaps = false;
        self.pairs(other, shapes, 0.0, &mut |own, piece| overlaps = overlaps || own.axis(piece).separation <= 0.0);
        overlaps
    }

    /// Calls `found` with the meetings within `reach` times `motion`: each piece where it is then, how far that is, and
    /// the normal toward the other's piece. The reach shrinks to each.
    pub fn cast(
        &self,
        other: &Self,
        shapes: &Shapes<'_>,
        (motion, reach): (Vec3, &mut f32),
        found: &mut dyn FnMut([&Piece<'_>; 2], f32, Vec3),
    ) {
        shapes.pieces(&self.shape, self.pose, None, &mut |own| {
            shapes.pieces_along((&other.shape, other.pose), (own.bounds(), motion), reach, &mut |piece, reach| {
                if let Some(impact) = own.time_of_impact(piece, own.axis(piece), motion, *reach, 0.0) {
                    *reach = Lanes::min(impact.fraction, *reach);
                    found([&own.at(own.pose.shifted(motion * *reach)), piece], *reach, impact.normal);
                }
            });
        });
    }

    /// Its first hit as it moves along a ray that has been checked.
    pub fn first_hit(&self, space: &Space<'_>, ray: &Ray, admits: Admits<'_>) -> Option<Hit> {
        let (beam, mut reach, mut first) =
            (Beam::in_world(self.bounds(&space.shapes), self.origin, ray.direction), ray.length, None);
        space.all_along(&beam, &mut reach, &mut |collider, reach| {
            if admits(collider) {
                self.cast(
                    &Self::of(collider, self.origin),
                    &space.shapes,
                    (ray.direction, reach),
                    &mut |[own, piece], distance, normal| {
                        let points = ClosestPoints { normal, distance, ..own.closest_points(piece) };
                        self.hit_on(space, collider, piece, points).offer_to(&mut first);
                    },
                );
            }
        });
        first
    }

    /// A body with several colliders is listed once. Where there is no room, it may be counted more often.
    pub fn overlapping_bodies<'b>(
        &self,
        space: &Space<'_>,
        admits: Admits<'_>,
        out: &'b mut [BodyId],
    ) -> Result<&'b [BodyId], Error> {
        let (mut results, mut last) = (Results::new(out, BodyId::cmp), None);
        space.all_within(self.bounds(&space.shapes).in_world(self.origin), &mut |collider| {
            let body = space.bodies.id(collider.row);
            let is_listed = collider.key.attached().is_some() && (last == Some(body) || results.kept().contains(&body));
            if !is_listed && admits(collider) && self.overlaps(&Self::of(collider, self.origin), &space.shapes) {
                results.add(*last.insert(body));
            }
        });
        results.finish()
    }

    pub fn overlapping_colliders<'c>(
        &self,
        space: &Space<'_>,
        admits: Admits<'_>,
        out: &'c mut [ColliderId],
    ) -> Result<&'c [ColliderId], Error> {
        let mut results = Results::new(out, ColliderId::cmp);
        space.all_within(self.bounds(&space.shapes).in_world(self.origin), &mut |collider| {
            if admits(collider) && self.overlaps(&Self::of(collider, self.origin), &space.shapes) {
                results.add(collider.id());
            }
        });
        results.finish()
    }

    pub fn closest(&self, space: &Space<'_>, within: f32, admits: Admits<'_>) -> Result<Option<Hit>, Error> {
        let furthest = LONGEST_METRES;
        let within =
            check::range("the distance to search", if within > furthest { furthest } else { within }, 0.0, furthest)?;
        let (mut margin, mut best) = (Lanes::min(FIRST_SEARCH_METRES, within), None::<Hit>);
        loop {
            space.all_within(self.bounds(&space.shapes).grown(margin).in_world(self.origin), &mut |collider| {
                if admits(collider) {
                    self.pairs(&Self::of(collider, self.origin), &space.shapes, margin, &mut |own, piece| {
                        if best.is_none_or(|best| {
                            own.bounds().grown(Lanes::max(best.distance, 0.0)).overlaps(&piece.bounds())
                        }) {
                            self.hit_on(space, collider, piece, own.closest_points(piece)).offer_to(&mut best);
                        }
                    });
                }
            });
            let distance = best.map_or(f32::MAX, |hit| hit.distance);
            if distance <= margin || margin >= within {
                return Ok(best.filter(|_| distance <= within));
            }
            margin = Lanes::min(Lanes::min(4.0 * margin, distance), within);
        }
    }

    fn hit_on(&self, space: &Space<'_>, target: ColliderView<'_>, piece: &Piece<'_>, points: ClosestPoints) -> Hit {
        let (body, collider, ClosestPoints { normal, distance, point }) =
            (space.bodies.id(target.row), target.id(), points);
        let (part, material) = (piece.number, piece.material());
        Hit { body, collider, distance, normal: -normal, part, material, ..Hit::default() }
            .at(self.origin.position(point))
    }
}
