//! The handles that a dump records, and the way from those to the loaded world's.

use std::collections::{HashMap, HashSet};

use bytemuck::Pod;
use sim_core::particles::EmitterId;
use sim_core::physics::{BodyId, ClothId, ColliderId, FabricId, JointId, ShapeId, WaterId};
use sim_core::{Random, World};

/// An index and a generation.
pub(super) type Raw = [u32; 2];

/// A handle that [`Handles`] can map.
pub trait Handle: Pod {
    #[doc(hidden)]
    const KIND: &'static str;
    #[doc(hidden)]
    fn lives_in(self, world: &World<'_>) -> bool;
}

/// What a table's column needs of a type of handle.
#[derive(Clone, Copy)]
pub(super) struct HandleType {
    pub kind: &'static str,
    pub type_name: fn() -> &'static str,
    pub lives: fn(Raw, &World<'_>) -> bool,
}

macro_rules! handles {
    ($($type:ident $kind:literal |$id:ident, $world:ident| $lives:expr,)*) => {
        $(impl Handle for $type {
            const KIND: &'static str = $kind;

            fn lives_in(self, $world: &World<'_>) -> bool {
                let $id = self;
                $lives
            }
        })*

        pub(super) const HANDLE_TYPES: &[HandleType] = &[$(HandleType {
            kind: $kind,
            type_name: std::any::type_name::<$type>,
            lives: |raw, world| bytemuck::cast::<Raw, $type>(raw).lives_in(world),
        }),*];
    };
}

handles! {
    BodyId "body" |id, world| world.physics.contains(id),
    ColliderId "collider" |id, world| world.physics.collider(id).is_ok(),
    JointId "joint" |id, world| world.physics.joint(id).is_ok(),
    WaterId "water" |id, world| world.physics.water(id).is_ok(),
    ClothId "cloth" |id, world| world.cloths.get(id).is_ok(),
    EmitterId "emitter" |id, world| world.particles.has_emitter(id),
    ShapeId "shape" |id, world| world.physics.has_shape(id),
    FabricId "fabric" |id, world| world.cloths.fabric(id).is_ok(),
}

pub(super) fn raw(handle: impl Pod) -> Raw {
    bytemuck::cast(handle)
}

/// What a file knows a handle by. That of content has a hash in place of a generation, which storing it again may change.
pub(super) fn key(kind: &str, [index, generation]: Raw) -> Raw {
    [index, if [ShapeId::KIND, FabricId::KIND].contains(&kind) { generation.min(1) } else { generation }]
}

/// Leads from the handles of a world that was [dumped](super::Dump) to those of the world that was loaded.
#[derive(Clone, Debug, Default)]
pub struct Handles(HashMap<(&'static str, Raw), Raw>);

impl Handles {
    /// The new handle of what `old` named, unless that is not in the file.
    pub fn get<H: Handle>(&self, old: H) -> Option<H> {
        self.get_raw(H::KIND, raw(old)).map(bytemuck::cast)
    }

    pub(super) fn get_raw(&self, kind: &'static str, old: Raw) -> Option<Raw> {
        self.0.get(&(kind, key(kind, old))).copied()
    }

    /// For a thing that was given its old index and generation again.
    pub(super) fn keep<H: Handle>(&mut self, new: H) {
        self.0.insert((H::KIND, key(H::KIND, raw(new))), raw(new));
    }
}

/// The handles that things are to get, in the order in which they are created. A list is empty if the file chooses none.
///
/// They get those that they had, so that a dump of the loaded world is the same file.
#[derive(Default)]
pub(super) struct Foretold {
    pub bodies: Vec<Raw>,
    pub colliders: Vec<Raw>,
    pub joints: Vec<Raw>,
    pub waters: Vec<Raw>,
    /// The simulated ones, and the cosmetic.
    pub cloths: [Vec<Raw>; 2],
    pub emitters: Vec<Raw>,
}

/// Gives those that have no handle the lowest free indices.
pub(super) fn complete(given: impl IntoIterator<Item = Option<Raw>>) -> Vec<Raw> {
    let given = Vec::from_iter(given);
    let taken = HashSet::<u32>::from_iter(given.iter().flatten().map(|handle| handle[0]));
    if taken.is_empty() {
        return Vec::new();
    }
    let mut free = (0..).filter(|index| !taken.contains(index));
    let mut invent = || free.next().map(|index| [index, Random::new(index.into()).bits() as u32 | 1]);
    given.into_iter().filter_map(|handle| handle.or_else(&mut invent)).collect()
}

/// The room that these handles need.
pub(super) fn span(handles: &[Raw]) -> u64 {
    handles.iter().map(|handle| u64::from(handle[0]) + 1).max().unwrap_or(0)
}
