//! Collides any pairs, piece by piece, into one contact for each direction.
//!
//! The parts of several pairs are queued together, so that they fill the lanes.

use super::clusters::{Cluster, Clusters};
use super::meeting::{Meeting, manifold_of};
use super::mesh::{Patches, collide_with_surface};
use super::{Inputs, parts, rules, seams};
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s};
use crate::physics::collide::{Axis, PartPair, PartQueue, Patch, Routine};
use crate::physics::contacts::Manifold;
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Material, ShapeKind, Surface};

/// The most pairs that are collided together.
pub const MOST_MEETINGS: usize = 32;

/// How one pair's meeting came out.
pub struct Found<'a> {
    /// The first with no points ends them.
    pub manifolds: &'a mut [Manifold],
    /// In A's frame. The normal is zero unless both are convex.
    pub axis: Axis<f32>,
    /// Whether some were left out, for want of room.
    pub is_crowded: bool,
    /// Whether it is sure to hit nothing in the coming tick. Only triangles can tell.
    pub is_clear: bool,
}

/// Room for pairs that touch in up to this many directions.
pub struct Buffers<const CLUSTERS: usize> {
    clusters: [[Cluster; CLUSTERS]; 2],
    manifolds: [Manifold; CLUSTERS],
    of_triangles: Patches,
    of_parts: [Patch<f32>; PartQueue::ROOM],
}

impl<const CLUSTERS: usize> Buffers<CLUSTERS> {
    pub fn new() -> Self {
        Self {
            clusters: [[Cluster::empty(); CLUSTERS]; 2],
            manifolds: [Manifold::EMPTY; CLUSTERS],
            of_triangles: [[Patch::empty(); BLOCK_LANES]; 2],
            of_parts: [Patch::empty(); PartQueue::ROOM],
        }
    }

    /// Calls `found` for each meeting, in order.
    pub fn collide(&mut self, inputs: &Inputs<'_>, meetings: &[Meeting<'_>], found: &mut dyn FnMut(usize, Found<'_>)) {
        let Self { clusters: [whole, part], manifolds, of_triangles, of_parts } = self;
        let (whole, part, poses) = (Clusters::new(whole), Clusters::new(part), [Pose::IDENTITY; MOST_MEETINGS]);
        let axis = Axis { normal: Vec3s::zero(), separation: f32::MAX };
        Batch {
            inputs,
            meetings,
            poses,
            current: 0,
            axis,
            whole,
            part,
            manifolds,
            ground: None,
            of_triangles,
            of_parts,
            found,
        }
        .run();
    }
}

struct Batch<'a> {
    inputs: &'a Inputs<'a>,
    meetings: &'a [Meeting<'a>],
    /// Of each B, in A's frame.
    poses: [Pose<f32>; MOST_MEETINGS],
    /// The meeting whose patches are being gathered, and the least of their axes.
    current: usize,
    axis: Axis<f32>,
    /// Those patches, in A's frame.
    whole: Clusters<'a>,
    /// Those of one part of a compound, in its own.
    part: Clusters<'a>,
    manifolds: &'a mut [Manifold],
    /// The last mesh or height field, with its slot.
    ground: Option<(u32, Surface<'a>)>,
    of_triangles: &'a mut Patches,
    of_parts: &'a mut [Patch<f32>],
    found: &'a mut dyn FnMut(usize, Found<'_>),
}

impl Batch<'_> {
    fn run(&mut self) {
        let (shapes, mut queue) = (&self.inputs.space.shapes, PartQueue::EMPTY);
        for (owner, &Meeting { colliders: [a, b], poses, margin, .. }) in self.meetings.iter().enumerate() {
            if !b.shape().kind().is_surface() {
                self.poses[owner] = poses[1].relative_to(poses[0]);
                shapes.near_parts([a.shape(), b.shape()], self.poses[owner], (glam::Vec3::ZERO, margin), |parts| {
                    if queue.push(PartPair::new(shapes, parts, owner)) {
                        self.drain(&mut queue);
                    }
                });
            }
        }
        self.drain(&mut queue);
        self.finish_before(self.meetings.len());
    }

    #[inline(never)]
    fn drain(&mut self, queue: &mut PartQueue<'_>) {
        let shapes = &self.inputs.space.shapes;
        if queue.places_of(Routine::General).len() < queue.pairs().len() {
            parts::collide(shapes, queue, &self.poses, self.of_parts);
        }
        for (place, pair) in queue.pairs().iter().enumerate() {
            self.finish_before(pair.owner.into());
            let known = &self.of_parts[place];
            if pair.routine == Routine::General || known.points[0].is_used() {
                self.add(pair, place);
            } else if known.axis.separation < self.axis.separation {
                self.axis = known.axis;
            }
        }
        queue.clear();
    }

    fn add(&mut self, pair: &PartPair<'_>, place: usize) {
        let (space, Meeting { colliders, poses, .. }) = (self.inputs.space, &self.meetings[self.current]);
        let parts = if pair.is_swapped { [pair.parts[1], pair.parts[0]] } else { pair.parts };
        let pieces = || [parts[0].piece(poses[0], &space.shapes), parts[1].piece(poses[1], &space.shapes)];
        let mut patch = match (pair.routine, pair.is_swapped) {
            (Routine::General, _) => {
                let [a, b] = pieces();
                a.patch(&b)
            }
            (_, true) => {
                let pose = self.poses[self.current].then(parts[1].pose()).relative_to(parts[0].pose());
                self.of_parts[place].reversed(pose, parts[0].shape.radius + parts[1].shape.radius)
            }
            (_, false) => self.of_parts[place],
        };
        if patch.axis.separation < self.axis.separation {
            self.axis = patch.axis;
        }
        if seams::ground_side(*colliders).is_some_and(|side| seams::may_hide(parts[side].shape)) {
            let [a, b] = pieces();
            patch = seams::without_ghost(space, *colliders, [&a, &b], &patch).unwrap_or(patch);
        }
        if colliders[0].shape().kind() == ShapeKind::Compound {
            // The points of a compound's patches are on its surface, since its parts have different radii.
            patch = patch.placed(parts[0].pose(), parts[0].shape.radius);
        }
        self.whole.add(&patch, true, 0);
    }

    #[inline(always)]
    fn finish_before(&mut self, owner: usize) {
        while self.current < owner {
            self.finish();
        }
    }

    fn finish(&mut self) {
        let meeting = &self.meetings[self.current];
        let (of_b, mut axis) = (meeting.colliders[1].shape(), self.axis);
        // Pairs in a row most often have the same ground.
        if of_b.kind().is_surface() && self.ground.as_ref().is_none_or(|it| it.0 != of_b.slot()) {
            self.ground = self.inputs.space.shapes.surface_of(of_b).map(|surface| (of_b.slot(), surface));
        }
        let (mut materials, mut is_clear) = (&[][..], false);
        if let Some((_, surface)) = self.ground.as_ref().filter(|_| of_b.kind().is_surface()) {
            let clusters = [&mut self.whole, &mut self.part];
            (axis.separation, is_clear) =
                collide_with_surface(self.inputs, meeting, surface, clusters, self.of_triangles);
            materials = surface.materials;
        }
        if of_b.kind() >= ShapeKind::Compound {
            axis = Axis { normal: Vec3s::zero(), separation: Lanes::min(axis.separation, meeting.margin) };
        }
        self.write_manifolds(meeting, materials);
        (self.found)(
            self.current,
            Found { manifolds: self.manifolds, axis, is_crowded: self.whole.is_crowded, is_clear },
        );
        self.whole.clear();
        (self.current, self.axis.separation) = (self.current + 1, f32::MAX);
    }

    fn write_manifolds(&mut self, &Meeting { pair, colliders, bodies, .. }: &Meeting<'_>, materials: &[Material]) {
        let (out, mut count) = (&mut *self.manifolds, 0);
        for (patch, material) in self.whole.finish() {
            let material = materials.get(usize::from(material));
            let of_b =
                material.map_or(colliders[1].fixture().surface_row(), |it| [0.0, 0.0, it.friction, it.restitution]);
            manifold_of(colliders[0], bodies, &patch, of_b).scatter(&mut out[count..]);
            count += usize::from(patch.points[0].is_used() && rules::allow(self.inputs, pair, colliders, &out[count]));
        }
        if let Some(end) = out.get_mut(count) {
            *end = Manifold::EMPTY;
        }
    }
}
