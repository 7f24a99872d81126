//! The region that a world lives in, and the allocators and queues that need no heap.

mod arena;
mod backend;
pub(crate) mod claims;
pub(crate) mod columns;
mod cursor;
mod foretell;
pub(crate) mod heap;
pub(crate) mod index_id;
pub(crate) mod layout;
pub(crate) mod library;
mod persistent;
mod region;
mod ring;
pub(crate) mod slot_map;
pub(crate) mod slots;
mod spsc;
pub(crate) mod state;
pub(crate) mod stream;

pub use arena::Arena;
pub(crate) use backend::Backend;
pub use layout::REGION_ALIGNMENT;
pub(crate) use persistent::GameHeader;
pub use persistent::{Persistent, Stored, StoredSlice};
pub use region::FixedRegion;
pub use ring::Ring;
pub use spsc::{Consumer, Producer, SpscRing};

#[cfg(feature = "std")]
pub use crate::world::heap_region::HeapRegion;

/// The index that stands for no element.
pub(crate) const NONE: u32 = u32::MAX;
