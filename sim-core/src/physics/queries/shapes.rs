//! Casts, overlaps and closest points, piece by piece.

use glam::Vec3;

use super::{Hit, QueryFilter, Ray, Results};
use crate::lanes::Lanes;
use crate::physics::bodies::{Collider, Form};
use crate::physics::collide::Gap;
use crate::physics::geometry::{Aabb, Beam, Pose};
use crate::physics::shapes::{Piece, Shapes};
use crate::physics::{BodyId, Physics, PlacedShape};
use crate::{Error, check};

/// A search for the closest body looks this far first, and then four times as far each time.
const FIRST_SEARCH_METRES: f32 = 0.5;

/// Any shape, somewhere.
#[derive(Clone, Copy)]
pub struct Posed {
    pub collider: Collider,
    pub pose: Pose<f32>,
}

impl Posed {
    pub fn bounds(&self, shapes: &Shapes<'_>) -> Aabb {
        self.collider.bounds(self.pose, shapes)
    }

    /// Calls `visit` with each of its pieces and each of the other's that may be within `margin` of that.
    fn pairs(&self, other: &Self, shapes: &Shapes<'_>, margin: f32, visit: &mut dyn FnMut(&Piece<'_>, &Piece<'_>)) {
        shapes.pieces(&self.collider, self.pose, Some(other.bounds(shapes).grown(margin)), &mut |own| {
            shapes
                .pieces(&other.collider, other.pose, Some(own.bounds().grown(margin)), &mut |piece| visit(own, piece));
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
        shapes.pieces(&self.collider, self.pose, None, &mut |own| {
            shapes.pieces_along((&other.collider, other.pose), (own.bounds(), motion), reach, &mut |piece, reach| {
                if let Some(meeting) = own.meeting(piece, own.axis(piece), motion, *reach, 0.0) {
                    *reach = Lanes::min(meeting.fraction, *reach);
                    found([&own.at(own.pose.shifted(motion * *reach)), piece], *reach, meeting.normal);
                }
            });
        });
    }
}

/// The shape of a query may be any but a mesh or a height field.
impl Physics<'_> {
    /// The first body that a shape hits as it moves by up to `length` along `direction`, without turning. A shape that
    /// starts out touching a body hits it at distance zero, whichever way it moves.
    pub fn cast_shape(
        &self,
        shape: &PlacedShape,
        direction: Vec3,
        length: f32,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        let (shape, ray) = (self.posed_for_query(shape)?, Ray::new(shape.position, direction, length).checked()?);
        let (beam, mut reach, mut first) = (Beam::new(shape.bounds(&self.shapes), ray.direction), ray.length, None);
        self.rows_along(&beam, &mut reach, &mut |row, reach| {
            if filter.admits(self, row) {
                shape.cast(
                    &self.posed(row),
                    &self.shapes,
                    (ray.direction, reach),
                    &mut |[own, piece], distance, normal| {
                        self.hit_on(row, piece, Gap { normal, distance, ..own.gap(piece) }).offer_to(&mut first);
                    },
                );
            }
        });
        Ok(first)
    }

    /// The bodies that a shape overlaps, in order, at the start of `bodies`. A mesh has no inside.
    pub fn overlaps<'b>(
        &self,
        shape: &PlacedShape,
        filter: &QueryFilter<'_>,
        bodies: &'b mut [BodyId],
    ) -> Result<&'b [BodyId], Error> {
        let (shape, mut results) = (self.posed_for_query(shape)?, Results::new(bodies, BodyId::cmp));
        self.rows_within(shape.bounds(&self.shapes), &mut |row| {
            if filter.admits(self, row) && shape.overlaps(&self.posed(row), &self.shapes) {
                results.add(self.id_of(row));
            }
        });
        results.finish()
    }

    /// Whether a shape [overlaps](Self::overlaps) no body, as to find room for a new one.
    pub fn is_clear(&self, shape: &PlacedShape, filter: &QueryFilter<'_>) -> Result<bool, Error> {
        match self.overlaps(shape, filter, &mut []) {
            Err(Error::TooManyResults { .. }) => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// The body that is closest to a shape, if any is `within` that many metres, or that overlaps it most deeply. The
    /// shape's own closest point is the hit's point, plus its normal times its distance.
    pub fn closest(&self, shape: &PlacedShape, within: f32, filter: &QueryFilter<'_>) -> Result<Option<Hit>, Error> {
        self.search(&self.posed_for_query(shape)?, within, filter)
    }

    /// The closest point on any body's surface, if one is `within` that many metres. Inside a solid, its distance is
    /// negative.
    pub fn closest_point(&self, point: Vec3, within: f32, filter: &QueryFilter<'_>) -> Result<Option<Hit>, Error> {
        let collider = Collider::primitive(Form::Sphere, Vec3::ZERO, 0.0);
        self.search(&Posed { collider, pose: Pose::at(check::vector("point", point)?) }, within, filter)
    }

    fn search(&self, shape: &Posed, within: f32, filter: &QueryFilter<'_>) -> Result<Option<Hit>, Error> {
        let furthest = 4.0 * check::MAX_MAGNITUDE;
        let within =
            check::range("the distance to search", if within > furthest { furthest } else { within }, 0.0, furthest)?;
        let (mut margin, mut best) = (Lanes::min(FIRST_SEARCH_METRES, within), None::<Hit>);
        loop {
            self.rows_within(shape.bounds(&self.shapes).grown(margin), &mut |row| {
                if filter.admits(self, row) {
                    shape.pairs(&self.posed(row), &self.shapes, margin, &mut |own, piece| {
                        if best.is_none_or(|best| {
                            own.bounds().grown(Lanes::max(best.distance, 0.0)).overlaps(&piece.bounds())
                        }) {
                            self.hit_on(row, piece, own.gap(piece)).offer_to(&mut best);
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

    pub(in crate::physics) fn posed(&self, row: usize) -> Posed {
        Posed { collider: self.bodies.collider[row], pose: self.bodies.pose(row) }
    }

    fn posed_for_query(&self, shape: &PlacedShape) -> Result<Posed, Error> {
        shape.validate()?;
        let collider = Collider::new(shape.shape, &self.shapes)?;
        if collider.form().is_surface() {
            return Err(Error::Unsupported { reason: "a mesh or height field cannot be the shape of a query" });
        }
        Ok(Posed { collider, pose: Pose::new(shape.position, check::rotation(shape.rotation)?) })
    }

    fn hit_on(&self, row: usize, piece: &Piece<'_>, Gap { normal, distance, point }: Gap) -> Hit {
        Hit { body: self.id_of(row), distance, point, normal: -normal, part: piece.number, material: piece.material() }
    }
}
