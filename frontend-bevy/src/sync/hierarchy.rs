//! Reads frames from `Transform`s, since a `GlobalTransform` is a frame late, interpolated, and not the same on every CPU.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;

use crate::frame::Frame;
use crate::{Character, RigidBody};

/// Ends a walk around a cycle of parents.
const MOST_ANCESTORS: usize = 4096;

/// An ancestor that is disabled still places its descendants.
pub(super) type Lineage<'w, 's, Data> = Query<'w, 's, Data, Allow<Disabled>>;

/// Nearest first.
pub(super) fn ancestors(entity: Entity, parents: &Lineage<&ChildOf>) -> impl Iterator<Item = Entity> {
    core::iter::successors(Some(entity), |&it| parents.get(it).ok().map(ChildOf::parent)).skip(1).take(MOST_ANCESTORS)
}

/// The frame of the first of a line of ancestors, in that of the parent of the last.
pub(super) fn frame_of<'a>(line: impl Iterator<Item = &'a Transform>) -> Frame {
    line.map(Frame::of).reduce(|inner, outer| outer.then(&inner)).unwrap_or(Frame::IDENTITY)
}

#[derive(SystemParam)]
pub(super) struct Hierarchy<'w, 's> {
    parents: Lineage<'w, 's, &'static ChildOf>,
    pub children: Lineage<'w, 's, &'static Children>,
    transforms: Lineage<'w, 's, &'static Transform>,
    kinds: Query<'w, 's, (Option<&'static RigidBody>, Has<Character>)>,
}

impl Hierarchy<'_, '_> {
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        ancestors(entity, &self.parents)
    }

    /// Whether it is neither despawned nor disabled.
    pub fn is_present(&self, entity: Entity) -> bool {
        self.kinds.contains(entity)
    }

    /// The entity whose body a collider belongs on, unless that is disabled.
    pub fn owner(&self, collider: Entity) -> Option<Entity> {
        for entity in core::iter::once(collider).chain(self.ancestors(collider)) {
            let (kind, is_character) = self.kinds.get(entity).ok()?;
            if kind.is_some() || is_character {
                return Some(entity);
            }
        }
        Some(collider)
    }

    pub fn can_move(&self, entity: Entity) -> bool {
        self.kinds.get(entity).is_ok_and(|(kind, is_character)| is_character || kind.is_some_and(|it| !it.is_static()))
    }

    pub fn parent_frame(&self, entity: Entity) -> Frame {
        frame_of(self.ancestors(entity).filter_map(|it| self.transforms.get(it).ok()))
    }

    /// An entity's frame in that of `ancestor`, which may be itself.
    pub fn frame_within(&self, entity: Entity, ancestor: Entity) -> Frame {
        let line = core::iter::once(entity).chain(self.ancestors(entity)).take_while(|&it| it != ancestor);
        frame_of(line.filter_map(|it| self.transforms.get(it).ok()))
    }
}
