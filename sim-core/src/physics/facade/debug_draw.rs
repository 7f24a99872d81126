//! Shapes and contacts, for those who draw them.

use glam::Vec3;

use super::Physics;
use crate::Error;
use crate::physics::bodies::BodyId;
use crate::physics::constants::PARTED_METRES;
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::{Geometry, Piece, PlacedShape, Shape};
use crate::position::Origin;

/// A piece of a shape's surface, in the shape's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ShapePart {
    /// A sphere, a capsule, a box, a cylinder or a cone.
    Primitive(PlacedShape),
    /// Of a mesh, a height field or a hull. A hull's are anticlockwise as seen from outside.
    Triangle([Vec3; 3]),
}

/// A piece of a shape's wire frame, in its body's frame.
pub(crate) enum Outline {
    Primitive(PlacedShape),
    Edge(Vec3, Vec3),
}

impl Physics<'_> {
    /// Calls `visit` with each part of a shape, as to make a mesh that looks like it.
    pub fn shape_parts(&self, shape: Shape, mut visit: impl FnMut(ShapePart)) -> Result<(), Error> {
        if shape == Shape::Empty {
            return Ok(());
        }
        self.space.shapes.pieces(&self.space.shapes.pack(shape)?, Pose::IDENTITY, None, &mut |piece| {
            let mut triangle =
                |corners: [Vec3; 3]| visit(ShapePart::Triangle(corners.map(|it| piece.pose.point_out(it))));
            match piece.geometry {
                Geometry::Triangle(one) => triangle(one.corners()),
                Geometry::Hull(hull) => {
                    for face in hull.faces {
                        let first = hull.outline(face).next().expect("a face has corners");
                        let fan = hull.outline(face).zip(hull.outline(face).skip(1)).skip(1);
                        fan.for_each(|(from, to)| triangle([first, from, to]));
                    }
                }
                _ => placed(piece).into_iter().for_each(|it| visit(ShapePart::Primitive(it))),
            }
        });
        Ok(())
    }

    /// Calls `visit` with the wire frame of those of a body's pieces that are about `distance` from `point`, or nearer.
    pub(crate) fn outline_near(
        &self,
        body: BodyId,
        (point, origin): (Vec3, Origin),
        distance: f32,
        visit: &mut dyn FnMut(Outline),
    ) -> Result<(), Error> {
        let row = self.space.bodies.find(body)?;
        let region = Aabb::around(
            self.space.bodies.pose(row, origin).point_in(point),
            Vec3::splat(distance).min(Vec3::splat(1e9)),
        );
        let outline = &mut |piece: &Piece<'_>| {
            let mut edge = |from, to| visit(Outline::Edge(piece.pose.point_out(from), piece.pose.point_out(to)));
            match piece.geometry {
                _ if !piece.bounds().overlaps(&region) => {}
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
                _ => placed(piece).into_iter().for_each(|it| visit(Outline::Primitive(it))),
            }
        };
        for collider in self.space.colliders_of(row) {
            self.space.shapes.pieces(collider.shape(), collider.local_pose(), Some(region), outline);
        }
        Ok(())
    }

    /// Calls `visit` with each point where two bodies touch, asleep or awake, and its normal.
    pub(crate) fn contact_points(&self, origin: Origin, visit: &mut dyn FnMut(Vec3, Vec3)) {
        let bodies = &self.space.bodies;
        let parked =
            (bodies.awake()..bodies.len()).filter(|&row| bodies.is_dynamic(row)).map(|row| bodies.rest[row].parked);
        let lists = self.contacts.pairs.iter().map(|pair| pair.contact).chain(parked);
        for contact in lists.flat_map(|first| self.contacts.chain(first)) {
            let (link, manifold) =
                (self.contacts.links[contact as usize], self.contacts.manifolds[contact as usize].unpack());
            if self.contacts.stale.contains(link.a) || self.contacts.stale.contains(link.b) {
                continue;
            }
            let body = bodies.pose(self.space.row(link.a), origin).origin();
            for (anchor, _) in manifold.anchor.into_iter().zip(manifold.separation).filter(|it| it.1 < PARTED_METRES) {
                visit(body + Vec3::from(anchor), manifold.normal.into());
            }
        }
    }
}

fn placed(piece: &Piece<'_>) -> Option<PlacedShape> {
    Some(PlacedShape::new(piece.geometry.shape()?).at(piece.pose.origin()).with_rotation(piece.pose.rotation.into()))
}
