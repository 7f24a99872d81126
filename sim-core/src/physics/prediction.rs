//! The streams that mostly follow from others. An export sends only how each word differs from what is predicted here, which is
//! most often by nothing. So a prediction may be wrong, at some cost in bytes, but must be the same on both sides.
//!
//! An import adds them back before anything has been checked, so each is safe on any bytes.

use bytemuck::{Pod, Zeroable};

use super::bodies::BodyKind;
use super::colliders::{ColliderRows, ColliderView, Fixture, Key};
use super::contacts::Manifold;
use super::facade::Physics;
use super::geometry::{Aabb, DynamicTree, Node};
use super::narrow_phase::collide_again;
use super::space::Space;
use crate::invariant::{Checked, require};
use crate::memory::state::StreamName;

/// Of the widest row.
pub(crate) const MOST_PREDICTED_WORDS: usize = size_of::<Node>() / 4;

#[derive(Clone, Copy)]
pub(crate) enum Pool {
    Own,
    Attached,
}

#[derive(Clone, Copy)]
pub(crate) enum Tree {
    Statics,
    Sleepers,
}

/// Each needs only those before it, and the words of its own stream that it leaves at zero.
#[derive(Clone, Copy)]
pub(crate) enum Predicted {
    /// A shape's thickness follows from its size.
    Fixtures(Pool),
    /// A static collider's follow from its shape and its pose.
    Bounds(Pool),
    /// They are the bounds, unless a search is to come.
    Searched(Pool),
    /// They hold their children's bounds.
    Nodes(Tree),
    /// The same, for the lowest level of the awake colliders' tree. Those above it have been stretched.
    MoverNodes,
    /// A contact's bodies have seldom turned far since it was found.
    Rotations,
    /// A contact's normal and points follow from those rotations and its offset.
    Manifolds,
}

impl Predicted {
    pub fn of(name: StreamName) -> Option<Self> {
        let pool = |name: &str| if name == "own" { Pool::Own } else { Pool::Attached };
        Some(match *name.parts() {
            ["physics", "colliders", name, "fixture"] => Self::Fixtures(pool(name)),
            ["physics", "colliders", name, "bounds"] => Self::Bounds(pool(name)),
            ["physics", "colliders", name, "searched"] => Self::Searched(pool(name)),
            ["physics", "statics", "nodes"] => Self::Nodes(Tree::Statics),
            ["physics", "sleepers", "nodes"] => Self::Nodes(Tree::Sleepers),
            ["physics", "movers", "level0"] => Self::MoverNodes,
            ["physics", "contacts", "rotations"] => Self::Rotations,
            ["physics", "contacts", "manifolds"] => Self::Manifolds,
            _ => return None,
        })
    }

    /// With the words of up to 32 rows, from `first` on.
    pub fn fill(self, physics: &Physics<'_>, first: usize, out: &mut [u32]) {
        let Physics { space, contacts, .. } = physics;
        match self {
            Self::Fixtures(pool) => each(first, out, |index| {
                let mut fixture = Fixture::zeroed();
                // A free place may name a stored shape that only one side has.
                fixture.shape.thickness = space.shapes.repack(space.living(pool.key(space, index))?.shape())?.thickness;
                Some(fixture)
            }),
            Self::Bounds(pool) => each(first, out, |index| {
                let is_static = |it: &ColliderView<'_>| space.bodies.kind(it.row) == BodyKind::Static;
                let it = space
                    .living(pool.key(space, index))
                    .filter(|it| is_static(it) && space.shapes.could_pack(it.shape()))?;
                Some(space.first_bounds(it)).filter(Aabb::is_sound)
            }),
            Self::Searched(pool) => each(first, out, |index| Some(pool.rows(space).bounds[index])),
            Self::Nodes(tree) => each(first, out, |node| {
                tree.of(space).expected_node(node as u32, &|item| space.living(Key(item)).map(|it| *it.bounds()))
            }),
            Self::MoverNodes => each(first, out, |node| {
                let bounds_of =
                    |item, leaf| space.living(Key(item)).filter(|it| it.leaf() == leaf).map(|it| *it.bounds());
                Some(space.movers.expected_node(node, &bounds_of))
            }),
            Self::Rotations => each(first, out, |contact| {
                let link = contacts.links.get(contact)?;
                Some([space.living(link.a)?.row, space.living(link.b)?.row].map(|row| space.bodies.rotation.get(row)))
            }),
            Self::Manifolds => {
                let manifolds = &mut [Manifold::EMPTY; 32][..size_of_val(out) / size_of::<Manifold>()];
                collide_again(space, contacts, first, manifolds);
                out.copy_from_slice(bytemuck::cast_slice(manifolds));
            }
        }
    }

    /// The stream, and the words in each of its rows.
    fn words_mut<'a>(self, physics: &'a mut Physics<'_>) -> (&'a mut [u32], usize) {
        fn words<T: Pod>(rows: &mut [T]) -> (&mut [u32], usize) {
            (bytemuck::cast_slice_mut(rows), size_of::<T>() / 4)
        }
        let Physics { space, contacts, .. } = physics;
        match self {
            Self::Fixtures(pool) => words(&mut pool.rows_mut(space).fixture),
            Self::Bounds(pool) => words(&mut pool.rows_mut(space).bounds),
            Self::Searched(pool) => words(&mut pool.rows_mut(space).searched),
            Self::Nodes(Tree::Statics) => words(space.statics.nodes_mut()),
            Self::Nodes(Tree::Sleepers) => words(space.sleepers.nodes_mut()),
            Self::MoverNodes => words(space.movers.lowest_nodes_mut()),
            Self::Rotations => words(&mut contacts.rotations),
            Self::Manifolds => words(&mut contacts.manifolds),
        }
    }

    /// To the rows from `first` on, as many as `room` holds.
    fn add(self, physics: &mut Physics<'_>, first: usize, room: &mut [u32]) {
        self.fill(physics, first, room);
        let (words, width) = self.words_mut(physics);
        words[first * width..].iter_mut().zip(room).for_each(|(word, predicted)| *word = word.wrapping_add(*predicted));
    }
}

fn each<T: Pod>(first: usize, out: &mut [u32], row: impl Fn(usize) -> Option<T>) {
    for (index, words) in (first..).zip(out.chunks_exact_mut(size_of::<T>() / 4)) {
        words.copy_from_slice(bytemuck::cast_slice(&[row(index).unwrap_or_else(T::zeroed)]));
    }
}

impl Pool {
    fn key(self, space: &Space<'_>, index: usize) -> Key {
        match self {
            Self::Own => Key::sole(space.bodies.slot[index]),
            Self::Attached => Key::of_attached(index as u32),
        }
    }

    fn rows<'a, 'r>(self, space: &'a Space<'r>) -> &'a ColliderRows<'r> {
        match self {
            Self::Own => &space.colliders.own,
            Self::Attached => &space.colliders.attached,
        }
    }

    fn rows_mut<'a, 'r>(self, space: &'a mut Space<'r>) -> &'a mut ColliderRows<'r> {
        match self {
            Self::Own => &mut space.colliders.own,
            Self::Attached => &mut space.colliders.attached,
        }
    }
}

impl Tree {
    fn of<'a, 'r>(self, space: &'a Space<'r>) -> &'a DynamicTree<'r> {
        match self {
            Self::Statics => &space.statics,
            Self::Sleepers => &space.sleepers,
        }
    }
}

impl Physics<'_> {
    /// Makes the state of the differences that an import has put in its place.
    pub(crate) fn add_predictions(&mut self) -> Checked {
        require(
            self.space.colliders.has_rows_for(&self.space.bodies),
            "the streams of the bodies or colliders differ in length",
        )?;
        let of_pool = |pool| [Predicted::Fixtures(pool), Predicted::Bounds(pool), Predicted::Searched(pool)];
        let others = [Predicted::MoverNodes, Predicted::Rotations, Predicted::Manifolds];
        let mut room = [0; 32 * MOST_PREDICTED_WORDS];
        for stream in [of_pool(Pool::Own), of_pool(Pool::Attached), others].into_iter().flatten() {
            let (words, width) = stream.words_mut(self);
            let rows = words.len() / width;
            (0..rows)
                .step_by(32)
                .for_each(|first| stream.add(self, first, &mut room[..width * (rows - first).min(32)]));
        }
        for tree in [Tree::Statics, Tree::Sleepers] {
            let nodes = Predicted::Nodes(tree).words_mut(self).0.len() / MOST_PREDICTED_WORDS;
            for (level, node) in
                (0..DynamicTree::MAX_LEVELS).flat_map(|level| (0..nodes).map(move |node| (level, node)))
            {
                if tree.of(&self.space).level_of(node as u32) == Some(level) {
                    Predicted::Nodes(tree).add(self, node, &mut room[..MOST_PREDICTED_WORDS]);
                }
            }
        }
        Ok(())
    }
}
