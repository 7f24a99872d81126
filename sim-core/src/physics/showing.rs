//! Shapes and contacts, for those who draw them.

use glam::Vec3;

use super::bodies::Collider;
use super::broad_phase::is_vacated;
use super::constants::PARTED_METRES;
use super::geometry::{Aabb, Pose};
use super::shapes::{Geometry, Piece};
use super::{BodyId, Physics, PlacedShape, Shape};
use crate::Error;

/// A piece of a shape's surface, in the shape's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ShapePart {
    /// A sphere, a capsule or a box.
    Primitive(PlacedShape),
    /// Of a mesh, a height field or a hull. A hull's are anticlockwise as seen from outside.
    Triangle([Vec3; 3]),
}

/// A piece of a shape's wire frame, in the shape's frame.
pub(crate) enum Outline {
    Primitive(PlacedShape),
    Edge(Vec3, Vec3),
}

impl Physics<'_> {
    /// Calls `visit` with each part of a shape, as to make a mesh that looks like it.
    pub fn shape_parts(&self, shape: Shape, mut visit: impl FnMut(ShapePart)) -> Result<(), Error> {
        self.shapes.pieces(&Collider::new(shape, &self.shapes)?, Pose::IDENTITY, None, &mut |piece| {
            let mut triangle =
                |corners: [Vec3; 3]| visit(ShapePart::Triangle(corners.map(|it| piece.pose.point_out(it))));
            match piece.geometry {
                Geometry::Primitive(collider) => visit(ShapePart::Primitive(self.placed(&collider, piece))),
                Geometry::Triangle(one) => triangle(one.corners()),
                Geometry::Hull(hull) => {
                    for face in hull.faces {
                        let first = hull.outline(face).next().expect("a face has corners");
                        let fan = hull.outline(face).zip(hull.outline(face).skip(1)).skip(1);
                        fan.for_each(|(from, to)| triangle([first, from, to]));
                    }
                }
            }
        });
        Ok(())
    }

    /// Calls `visit` with the wire frame of those of a body's pieces that are about `distance` from `point`, or nearer.
    pub(crate) fn outline_near(
        &self,
        body: BodyId,
        point: Vec3,
        distance: f32,
        visit: &mut dyn FnMut(Outline),
    ) -> Result<(), Error> {
        let row = self.row_of(body)?;
        let region = Aabb::around(self.bodies.pose(row).point_in(point), Vec3::splat(distance).min(Vec3::splat(1e9)));
        self.shapes.pieces(&self.bodies.collider[row], Pose::IDENTITY, Some(region), &mut |piece| {
            let mut edge = |from, to| visit(Outline::Edge(piece.pose.point_out(from), piece.pose.point_out(to)));
            match piece.geometry {
                _ if !piece.bounds().overlaps(&region) => {}
                Geometry::Primitive(collider) => visit(Outline::Primitive(self.placed(&collider, piece))),
                Geometry::Triangle(triangle) => {
                    let corners = triangle.corners();
                    (0..3).for_each(|at| edge(corners[at], corners[(at + 1) % 3]));
                }
                Geometry::Hull(hull) => {
                    let sides = |face| hull.outline(face).zip(hull.outline(face).skip(1).chain(hull.outline(face)));
                    // The face beside has each side the other way round.
                    let once = hull.faces.iter().flat_map(sides).filter(|(from, to)| from.to_array() < to.to_array());
                    once.for_each(|(from, to)| edge(from, to));
                }
            }
        });
        Ok(())
    }

    /// Calls `visit` with each point where two bodies touch, asleep or awake, and its normal.
    pub(crate) fn contact_points(&self, visit: &mut dyn FnMut(Vec3, Vec3)) {
        let parked = self.bodies.rest[self.awake()..].iter().enumerate();
        let parked = parked.filter(|(row, _)| self.bodies.is_dynamic(self.awake() + row)).map(|(_, rest)| rest.parked);
        let lists = self.contacts.pairs.iter().map(|pair| pair.contact).chain(parked);
        for contact in lists.flat_map(|first| self.contacts.chain(first)) {
            let (link, manifold) =
                (self.contacts.links[contact as usize], self.contacts.manifolds[contact as usize].unpack());
            if is_vacated(&self.vacated, link.a) || is_vacated(&self.vacated, link.b) {
                continue;
            }
            let origin = self.bodies.pose(self.slots.row(link.a)).origin();
            for (anchor, _) in manifold.anchor.into_iter().zip(manifold.separation).filter(|it| it.1 < PARTED_METRES) {
                visit(origin + Vec3::from(anchor), manifold.normal.into());
            }
        }
    }

    fn placed(&self, collider: &Collider, piece: &Piece<'_>) -> PlacedShape {
        let (position, rotation) = (piece.pose.origin(), piece.pose.rotation.into());
        PlacedShape { shape: collider.shape(&self.shapes), position, rotation }
    }
}
