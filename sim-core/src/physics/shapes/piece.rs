//! Every shape as convex pieces, so that one routine can serve all shapes.

use glam::Vec3;

use super::sphere::Sphere;
use super::{Convex, Geometry, PackedShape, ShapeKind, Shapes, Surface, Triangle};
use crate::lanes::{Lanes, dispatch};
use crate::physics::geometry::{Aabb, Beam, Branches, Leaf, PackedTree, Pierced, Pose};

/// A convex shape at a pose: a core, grown by a radius.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub geometry: Geometry<'a>,
    pub pose: Pose<f32>,
    /// Which part or triangle of its shape it is.
    pub number: u32,
}

impl<'a> Piece<'a> {
    pub fn new(geometry: Geometry<'a>, pose: Pose<f32>) -> Self {
        Self { geometry, pose, number: 0 }
    }

    /// A sphere, which may be a point.
    pub fn ball(centre: Vec3, radius: f32) -> Self {
        Self::new(Geometry::Sphere(Sphere { radius }), Pose::at(centre))
    }

    pub fn triangle(triangle: Triangle, pose: Pose<f32>) -> Self {
        Self { geometry: Geometry::Triangle(triangle), pose, number: triangle.number() }
    }

    pub fn at(&self, pose: Pose<f32>) -> Self {
        Self { pose, ..*self }
    }

    pub fn middle(&self) -> Vec3 {
        self.pose.point_out(self.geometry.middle())
    }

    /// The index of a triangle's material.
    pub fn material(&self) -> u8 {
        if let Geometry::Triangle(triangle) = self.geometry { triangle.material() } else { 0 }
    }

    pub fn bounds(&self) -> Aabb {
        self.geometry.bounds(self.pose)
    }

    pub fn tight_bounds(&self) -> Aabb {
        if let Geometry::Hull(hull) = &self.geometry { hull.tight_bounds(self.pose) } else { self.bounds() }
    }

    /// How far its lowest point is above the plane through `point`, whose normal is `up`.
    pub fn height_above(&self, point: Vec3, up: Vec3) -> f32 {
        let lowest = self.pose.turn(self.geometry.support(self.pose.unturn(-up)));
        (self.pose.origin() - point + lowest).dot(up) - self.geometry.radius()
    }
}

impl Shapes<'_> {
    #[inline(always)]
    pub fn surface_of(&self, shape: &PackedShape) -> Option<Surface<'_>> {
        if shape.kind().is_surface() { self.surface(shape.slot()) } else { None }
    }

    /// The one piece of a convex shape.
    #[inline(always)]
    pub fn piece(&self, shape: &PackedShape, pose: Pose<f32>) -> Piece<'_> {
        Piece::new(shape.geometry().unwrap_or_else(|| Geometry::Hull(self.hull(shape.slot()))), pose)
    }

    /// Calls `visit` with the pieces of a shape at `pose` that may overlap `region`, or with all of them.
    pub fn pieces(
        &self,
        shape: &PackedShape,
        pose: Pose<f32>,
        region: Option<Aabb>,
        visit: &mut dyn FnMut(&Piece<'_>),
    ) {
        self.pieces_in(shape, pose, || region.map_or(Aabb::EVERYWHERE, |region| pose.bounds_in(region)), visit);
    }

    /// The same for a region in the shape's own frame.
    #[inline]
    pub fn pieces_in(
        &self,
        shape: &PackedShape,
        pose: Pose<f32>,
        region: impl FnOnce() -> Aabb,
        visit: &mut dyn FnMut(&Piece<'_>),
    ) {
        if shape.kind() == ShapeKind::Compound {
            let compound = self.compound(shape.slot());
            compound.leaves_in(region(), self, |leaf| visit(&compound.piece(leaf, pose, self)));
        } else if let Some(surface) = self.surface_of(shape) {
            let region = region();
            self.leaves_in(surface.tree, region, &mut |leaf| {
                surface.for_each_in(leaf, &region, |triangle| {
                    if Leaf::bounds(triangle).overlaps(&region) {
                        visit(&Piece::triangle(*triangle, pose));
                    }
                });
            });
        } else {
            visit(&self.piece(shape, pose));
        }
    }

    /// Calls `visit` with the pieces that `start` may meet within `reach` times `direction`. It may shorten the reach.
    pub fn pieces_along(
        &self,
        (shape, pose): (&PackedShape, Pose<f32>),
        (start, direction): (Aabb, Vec3),
        reach: &mut f32,
        visit: &mut dyn FnMut(&Piece<'_>, &mut f32),
    ) {
        let beam = || Beam::new(pose.bounds_in(start), pose.unturn(direction));
        if shape.kind() == ShapeKind::Compound {
            let compound = self.compound(shape.slot());
            self.leaves_along(&compound.tree(), &beam(), reach, &mut |leaf, reach| {
                visit(&compound.piece(leaf, pose, self), reach);
            });
        } else if let Some(surface) = self.surface_of(shape) {
            self.leaves_along(&surface.tree, &beam(), reach, &mut |leaf, reach| {
                surface
                    .for_each_in(leaf, &Aabb::EVERYWHERE, |triangle| visit(&Piece::triangle(*triangle, pose), reach));
            });
        } else {
            visit(&self.piece(shape, pose), reach);
        }
    }

    /// Searches any tree on this world's back end, for callers that are not themselves wide.
    pub fn leaves_in(&self, tree: PackedTree<'_>, region: Aabb, visit: &mut dyn FnMut(usize)) {
        #[inline(always)]
        fn search<L: Lanes>(tree: PackedTree<'_>, region: Aabb, visit: &mut dyn FnMut(usize)) {
            let mut overlaps = tree.overlapping::<L>(region);
            while let Some(leaf) = overlaps.next::<L>() {
                visit(leaf);
            }
        }
        dispatch!(self.backend.0, search(tree, region, visit));
    }

    pub fn has_leaf_in(&self, tree: &PackedTree<'_>, region: Aabb) -> bool {
        #[inline(always)]
        fn search<L: Lanes>(tree: &PackedTree<'_>, region: Aabb) -> bool {
            tree.overlapping::<L>(region).next::<L>().is_some()
        }
        dispatch!(self.backend.0, search(tree, region))
    }

    /// As [`leaves_in`](Self::leaves_in), along a beam.
    pub fn leaves_along(
        &self,
        tree: &impl Branches,
        beam: &Beam,
        reach: &mut f32,
        visit: &mut dyn FnMut(usize, &mut f32),
    ) {
        #[inline(always)]
        fn search<L: Lanes>(
            tree: &impl Branches,
            beam: &Beam,
            reach: &mut f32,
            visit: &mut dyn FnMut(usize, &mut f32),
        ) {
            let mut pierced = Pierced::new(tree, beam);
            while let Some(leaf) = pierced.next::<L>(*reach) {
                visit(leaf, reach);
            }
        }
        dispatch!(self.backend.0, search(tree, beam, reach, visit));
    }
}
