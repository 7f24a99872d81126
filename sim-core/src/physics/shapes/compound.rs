//! Compounds: convex parts under a tree.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::store::Summary;
use super::{PackedShape, Piece, Shape, ShapeId, ShapeKind, Shapes};
use crate::lanes::{Lanes, Mat3s, Quats, Vec3s};
use crate::memory::layout::{Reader, bytes_of};
use crate::physics::geometry::{Aabb, Leaf, Node, PackedTree, Pose};
use crate::position::precise_position;
use crate::rounding::already_unit;
use crate::settings::builders;
use crate::{Error, check};

const MAX_PARTS: usize = 1 << 20;
/// No more are quicker to try in turn than to search for.
const FEW_PARTS: usize = 8;

/// A shape at a pose: one part of a [compound](crate::physics::Physics::add_compound), or the shape of a query.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedShape {
    /// Any but a mesh or a height field.
    pub shape: Shape,
    /// In the compound's frame, or in the world's.
    pub position: Vec3,
    /// What the position lost in rounding, far from the world's origin. [`at_precise`](Self::at_precise) sets both.
    pub remainder: Vec3,
    /// It is normalised.
    pub rotation: Quat,
}

impl PlacedShape {
    /// At the origin.
    pub const fn new(shape: Shape) -> Self {
        Self { shape, position: Vec3::ZERO, remainder: Vec3::ZERO, rotation: Quat::IDENTITY }
    }

    precise_position!();

    builders! {
        with_rotation(rotation: Quat),
    }

    /// The checks that using it makes, apart from those on a stored shape.
    pub fn validate(&self) -> Result<(), Error> {
        self.shape.validate()?;
        if self.shape == Shape::Empty {
            return Err(Error::EmptyShape);
        }
        self.place().checked("a shape's position")?;
        check::rotation(self.rotation).map(drop)
    }
}

/// A convex part, as it is stored.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Member {
    shape: PackedShape,
    rotation: [f32; 4],
    position: Vec3,
    /// Of the part that it came from.
    number: u32,
    bounds: Aabb,
    /// Its place before sorting, and the low half of its hull's hash.
    identity: [u32; 2],
}

impl Member {
    #[inline(always)]
    fn pose(&self) -> Pose<f32> {
        Pose::new(self.position, Quats::from_row(self.rotation))
    }
}

/// A convex part of a compound, or a whole convex shape, in the frame of the whole.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub shape: &'a PackedShape,
    member: Option<&'a Member>,
}

impl<'a> Part<'a> {
    pub const NONE: Self = Self::whole(&PackedShape::EMPTY);

    pub const fn whole(shape: &'a PackedShape) -> Self {
        Self { shape, member: None }
    }

    #[inline(always)]
    pub fn pose(&self) -> Pose<f32> {
        self.member.map_or(Pose::IDENTITY, Member::pose)
    }

    /// With the whole at `pose`.
    #[inline(always)]
    pub fn piece<'s>(&self, pose: Pose<f32>, shapes: &'s Shapes<'_>) -> Piece<'s> {
        let (pose, number) = self.member.map_or((pose, 0), |it| (pose.then(it.pose()), it.number));
        Piece { number, ..shapes.piece(self.shape, pose) }
    }
}

impl Shapes<'_> {
    /// Calls `visit` with the parts of two shapes that may come within `margin` while A moves by `shift`. That, and the `pose` of
    /// B, are in A's frame. Neither is a surface.
    #[inline(always)]
    pub fn near_parts<'a>(
        &'a self,
        [a, b]: [&'a PackedShape; 2],
        pose: Pose<f32>,
        (shift, margin): (Vec3, f32),
        mut visit: impl FnMut([Part<'a>; 2]),
    ) {
        if a.kind() != ShapeKind::Compound && b.kind() != ShapeKind::Compound {
            return visit([Part::whole(a), Part::whole(b)]);
        }
        let axes = Mat3s::from_rotation(pose.rotation);
        let (spread, own) = (axes.abs(), self.own_bounds(b));
        let b_in_a = Aabb::around(
            pose.origin() + Vec3::from(axes * Vec3s::splat(own.centre())),
            (spread * Vec3s::splat(own.half())).into(),
        );
        let shift_in_b = axes.transposed_mul(Vec3s::splat(shift)).into();
        self.parts_in(a, b_in_a.swept(-shift).grown(margin), |of_a, bounds| {
            let centre = axes.transposed_mul(Vec3s::splat(bounds.centre() - pose.origin()));
            let in_b = Aabb::around(centre.into(), spread.transposed_mul(Vec3s::splat(bounds.half())).into());
            self.parts_in(b, in_b.swept(shift_in_b).grown(margin), |of_b, _| visit([of_a, of_b]));
        });
    }

    /// With the bounds of each.
    #[inline(always)]
    fn parts_in<'a>(&'a self, shape: &'a PackedShape, region: Aabb, mut visit: impl FnMut(Part<'a>, Aabb)) {
        if shape.kind() == ShapeKind::Compound {
            let compound = self.compound(shape.slot());
            compound.leaves_in(region, self, |leaf| {
                let member = &compound.members[leaf];
                visit(Part { shape: &member.shape, member: Some(member) }, member.bounds);
            });
        } else if self.own_bounds(shape).overlaps(&region) {
            visit(Part::whole(shape), self.own_bounds(shape));
        }
    }
}

impl Leaf for Member {
    fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn tie_break(&self, other: &Self) -> Ordering {
        self.identity.cmp(&other.identity)
    }
}

pub struct Compound<'a> {
    nodes: &'a [Node],
    /// In the order of the tree's leaves.
    members: &'a [Member],
}

impl<'a> Compound<'a> {
    #[inline]
    pub(super) fn open(bytes: &mut Reader<'a>, summary: &Summary) -> Self {
        let count = summary.counts[0] as usize;
        Self { nodes: bytes.slice(PackedTree::node_count(count)), members: bytes.slice(count) }
    }

    pub fn tree(&self) -> PackedTree<'a> {
        PackedTree::open(self.nodes, self.members.len())
    }

    /// Calls `visit` with the leaves whose bounds overlap `region`, in order.
    #[inline]
    pub fn leaves_in(&self, region: Aabb, shapes: &Shapes<'_>, mut visit: impl FnMut(usize)) {
        if self.members.len() > FEW_PARTS {
            return shapes.leaves_in(self.tree(), region, &mut visit);
        }
        (0..self.members.len()).filter(|&leaf| self.members[leaf].bounds.overlaps(&region)).for_each(visit);
    }

    /// Each member, with its place before sorting and its number.
    pub fn parts(self, shapes: &Shapes<'_>) -> impl Iterator<Item = ([u32; 2], PlacedShape)> {
        self.members.iter().map(|it| {
            let placed = PlacedShape::new(shapes.unpack(&it.shape)).at(it.position);
            ([it.identity[0], it.number], placed.with_rotation(Quat::from_array(it.rotation)))
        })
    }

    /// One leaf of a compound at `pose`.
    #[inline]
    pub fn piece<'s>(&self, leaf: usize, pose: Pose<f32>, shapes: &'s Shapes<'_>) -> Piece<'s> {
        let member = &self.members[leaf];
        Piece { number: member.number, ..shapes.piece(&member.shape, pose.then(member.pose())) }
    }
}

pub(super) const fn bytes(parts: usize) -> u64 {
    bytes_of::<Node>(PackedTree::node_count(parts) as u64) + bytes_of::<Member>(parts as u64)
}

pub fn add(shapes: &mut Shapes<'_>, parts: &[PlacedShape]) -> Result<ShapeId, Error> {
    add_numbered(shapes, parts, &[])
}

/// A part that is given a number is one that was read back, so its rotation is not normalised again.
pub fn add_numbered(shapes: &mut Shapes<'_>, parts: &[PlacedShape], numbers: &[u32]) -> Result<ShapeId, Error> {
    let count = count_members(shapes, parts)?;
    parts.iter().try_for_each(|part| check::vector("a part's position", part.position).map(drop))?;
    let slot = shapes.reserve(bytes(count))?;
    let mut summary = Summary {
        kind: ShapeKind::Compound as u32,
        counts: [count as u32, 0, 0, 0],
        thickness: f32::MAX,
        ..Summary::zeroed()
    };
    let mut place = 0;
    for (number, part) in (0..).zip(parts) {
        let shape = shapes.pack(part.shape).expect("it was checked");
        let (given, normalised) =
            (numbers.get(number as usize), check::rotation(part.rotation).expect("it was checked"));
        let pose = Pose::new(part.position, given.and_then(|_| already_unit(part.rotation)).unwrap_or(normalised));
        let number = given.copied().unwrap_or(number);
        summary.mass = summary.mass.joined(shapes.mass_properties(&shape).placed(pose));
        summary.thickness = Lanes::min(summary.thickness, shape.thickness);
        for index in 0..members_of(shapes, &shape).map_or(1, <[_]>::len) {
            let inner = members_of(shapes, &shape).map(|members| members[index]);
            let (shape, pose) = inner.map_or((shape, pose), |it| (it.shape, pose.then(it.pose())));
            let hash = if shape.kind() == ShapeKind::Hull { shapes.heap.hash(shape.slot()) as u32 } else { 0 };
            let (rotation, bounds) = (pose.rotation.to_row(), shapes.piece(&shape, pose).bounds());
            let identity = [place as u32, hash];
            room(shapes, slot, count).1[place] =
                Member { shape, rotation, position: pose.origin(), number, bounds, identity };
            place += 1;
        }
    }
    let (nodes, members) = room(shapes, slot, count);
    PackedTree::sort(members);
    summary.bounds = PackedTree::build(nodes, members.iter().map(Leaf::bounds)).bounds();
    let id = shapes.seal(slot, summary, bytes(count));
    count_hulls(shapes, slot, 1);
    Ok(id)
}

fn count_members(shapes: &Shapes<'_>, parts: &[PlacedShape]) -> Result<usize, Error> {
    let mut count = 0_usize;
    for part in parts {
        part.validate()?;
        let shape = shapes.pack(part.shape)?;
        if shape.kind().is_surface() {
            return Err(Error::MeshInCompound);
        }
        count = count.saturating_add(members_of(shapes, &shape).map_or(1, <[_]>::len));
    }
    match count {
        0 => Err(Error::EmptyCompound),
        1..=MAX_PARTS => Ok(count),
        _ => Err(Error::TooMany { what: "parts", of: "a compound", most: MAX_PARTS }),
    }
}

fn members_of<'a>(shapes: &'a Shapes<'_>, shape: &PackedShape) -> Option<&'a [Member]> {
    (shape.kind() == ShapeKind::Compound).then(|| shapes.compound(shape.slot()).members)
}

fn room<'a>(shapes: &'a mut Shapes<'_>, slot: u32, count: usize) -> (&'a mut [Node], &'a mut [Member]) {
    let mut room = shapes.bytes_mut(slot);
    (room.slice(PackedTree::node_count(count)), room.slice(count))
}

/// Tells each hull of a compound that it has come or gone. Any other shape has none.
pub(super) fn count_hulls(shapes: &mut Shapes<'_>, slot: u32, change: i32) {
    let Summary { kind, counts: [count, ..], .. } = shapes.entry(slot).summary;
    for index in 0..if kind == ShapeKind::Compound as u32 { count as usize } else { 0 } {
        let shape = room(shapes, slot, count as usize).1[index].shape;
        if shape.kind() == ShapeKind::Hull {
            let entry = shapes.entry_mut(shape.slot());
            entry.compounds = entry.compounds.wrapping_add_signed(change);
        }
    }
}
