//! Ids: a handle of the core's, with the world and the kind of thing that it is of.
//!
//! The core's handles are alike in worlds that are alike, so that machines agree. Only the world here tells them apart.

use std::panic::catch_unwind;

use bytemuck::Pod;
use sim_core::physics::{BodyId, ColliderId, JointId, Physics, ShapeId};

use crate::boundary::{Out, Outcome, efResult, fail, guarded};
use crate::hosting;

/// Names a world. Like every id it is passed by value and checked on each use, and all zeroes is null.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct efWorldId {
    pub value: u32,
}

/// Names a body, and so also a character or a vehicle.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct efBodyId {
    /// Below `efCapacities.bodies`, and no other living body's, to index arrays of your own. It is used again.
    pub index: u32,
    pub generation: u32,
    pub world: efWorldId,
    pub kind: u32,
}

/// Names a collider, whichever body it is on.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct efColliderId {
    /// As a body's, but below the sum of `efCapacities.bodies` and `efCapacities.colliders`.
    pub index: u32,
    pub generation: u32,
    pub world: efWorldId,
    pub kind: u32,
}

/// Names a joint.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct efJointId {
    pub index: u32,
    pub generation: u32,
    pub world: efWorldId,
    pub kind: u32,
}

/// Names a stored shape: a hull, a compound, a mesh or a height field.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct efShapeId {
    pub index: u32,
    pub generation: u32,
    pub world: efWorldId,
    pub kind: u32,
}

pub(super) trait Id: Copy + Default {
    type Handle: Pod;

    fn new(world: efWorldId, handle: Self::Handle) -> Self;

    fn world(self) -> efWorldId;

    /// Unchecked.
    fn handle(self) -> Self::Handle;

    fn is_own_kind(self) -> bool;

    /// For a call on `world`. The core checks the handle itself.
    fn within(self, world: efWorldId) -> Outcome<Self::Handle>;

    fn or_null(world: efWorldId, handle: Option<Self::Handle>) -> Self {
        handle.map_or(Self::default(), |it| Self::new(world, it))
    }

    fn store(self) -> u64 {
        let [index, generation]: [u32; 2] = bytemuck::cast(self.handle());
        u64::from(generation) << 32 | u64::from(index)
    }

    fn load(world: efWorldId, stored: u64) -> Self {
        Self::or_null(world, (stored != 0).then(|| bytemuck::cast([stored as u32, (stored >> 32) as u32])))
    }
}

macro_rules! ids {
    ($($id:ident $handle:ident $kind:literal,)*) => {$(
        impl Id for $id {
            type Handle = $handle;

            fn new(world: efWorldId, handle: $handle) -> Self {
                let [index, generation] = bytemuck::cast(handle);
                Self { index, generation, world, kind: u32::from_le_bytes(*$kind) }
            }

            fn world(self) -> efWorldId {
                self.world
            }

            fn handle(self) -> $handle {
                bytemuck::cast([self.index, self.generation])
            }

            fn is_own_kind(self) -> bool {
                self.kind == u32::from_le_bytes(*$kind)
            }

            fn within(self, world: efWorldId) -> Outcome<$handle> {
                let name = stringify!($id);
                if self.world.value == 0 {
                    fail!(EF_ERROR_STALE_ID, "the {name} is null");
                } else if !self.is_own_kind() {
                    fail!(EF_ERROR_WRONG_ID, "this is no {name}: it is of another kind, or was never set");
                } else if self.world != world {
                    fail!(EF_ERROR_WRONG_ID, "the {name} is of another world");
                }
                Ok(self.handle())
            }
        }
    )*};
}
ids! {
    efBodyId BodyId b"body",
    efColliderId ColliderId b"coll",
    efJointId JointId b"join",
    efShapeId ShapeId b"shap",
}

/// A whole call that changes what an id names.
pub(super) fn change<I: Id>(id: I, call: impl FnOnce(&mut Physics<'_>, I::Handle) -> Outcome) -> efResult {
    guarded(|| hosting::change(id.world().value, |it| call(&mut it.world.physics, id.within(id.world())?)))
}

/// A whole call that reads it.
pub(super) fn read<I: Id>(id: I, call: impl FnOnce(&Physics<'_>, I::Handle) -> Outcome) -> efResult {
    guarded(|| hosting::read(id.world().value, |it| call(&it.world.physics, id.within(id.world())?)))
}

/// A whole call that gives one value of it.
pub(super) fn get<I: Id, T>(
    id: I,
    (out, name): (Out<T>, &str),
    call: impl FnOnce(&Physics<'_>, I::Handle) -> Outcome<T>,
) -> efResult {
    read(id, |physics, handle| {
        out.place(name)?.put(call(physics, handle)?);
        Ok(())
    })
}

/// A whole call that adds something to a world, and gives its id.
pub(super) fn create<I: Id>(
    world: efWorldId,
    (out, name): (Out<I>, &str),
    call: impl FnOnce(&mut Physics<'_>) -> Outcome<I::Handle>,
) -> efResult {
    guarded(|| {
        let place = out.place(name)?;
        place.put(I::new(world, hosting::change(world.value, |it| call(&mut it.world.physics))?));
        Ok(())
    })
}

fn is_valid<I: Id>(id: I, is_there: impl FnOnce(&Physics<'_>, I::Handle) -> bool) -> bool {
    let look = || hosting::peek(id.world().value, |it| is_there(&it.world.physics, id.handle()));
    id.is_own_kind() && matches!(catch_unwind(std::panic::AssertUnwindSafe(look)), Ok(Some(true)))
}

/// Whether the id names an open world.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_IsValid(world: efWorldId) -> bool {
    hosting::exists(world.value)
}

/// Whether the id names a living body. It is false while another call is changing the world.
#[unsafe(no_mangle)]
pub extern "C" fn efBody_IsValid(body: efBodyId) -> bool {
    is_valid(body, |physics, body| physics.contains(body))
}

/// The same for a collider.
#[unsafe(no_mangle)]
pub extern "C" fn efCollider_IsValid(collider: efColliderId) -> bool {
    is_valid(collider, |physics, collider| physics.collider(collider).is_ok())
}

/// The same for a joint.
#[unsafe(no_mangle)]
pub extern "C" fn efJoint_IsValid(joint: efJointId) -> bool {
    is_valid(joint, |physics, joint| physics.joint(joint).is_ok())
}

/// An id without its world, to send or to keep. It is the same in every world that has the same state, and 0 for null.
#[unsafe(no_mangle)]
pub extern "C" fn efStoreBodyId(body: efBodyId) -> u64 {
    body.store()
}

/// The id that a stored one has in this world. It is checked when it is used.
#[unsafe(no_mangle)]
pub extern "C" fn efLoadBodyId(world: efWorldId, stored: u64) -> efBodyId {
    Id::load(world, stored)
}

/// As `efStoreBodyId`.
#[unsafe(no_mangle)]
pub extern "C" fn efStoreColliderId(collider: efColliderId) -> u64 {
    collider.store()
}

/// As `efLoadBodyId`.
#[unsafe(no_mangle)]
pub extern "C" fn efLoadColliderId(world: efWorldId, stored: u64) -> efColliderId {
    Id::load(world, stored)
}

/// As `efStoreBodyId`.
#[unsafe(no_mangle)]
pub extern "C" fn efStoreJointId(joint: efJointId) -> u64 {
    joint.store()
}

/// As `efLoadBodyId`.
#[unsafe(no_mangle)]
pub extern "C" fn efLoadJointId(world: efWorldId, stored: u64) -> efJointId {
    Id::load(world, stored)
}

/// As `efStoreBodyId`. It is the same in every world that stored the same shapes in the same order.
#[unsafe(no_mangle)]
pub extern "C" fn efStoreShapeId(shape: efShapeId) -> u64 {
    shape.store()
}

/// As `efLoadBodyId`.
#[unsafe(no_mangle)]
pub extern "C" fn efLoadShapeId(world: efWorldId, stored: u64) -> efShapeId {
    Id::load(world, stored)
}
