//! The game's own state, which snapshots and hashes cover along with the engine's.

use core::fmt;
use core::marker::PhantomData;
use core::ops::{Index, IndexMut, Range};

use bytemuck::{Pod, Zeroable};

use super::layout::REGION_ALIGNMENT;
use super::state::{Raw, RawMut, Single, State, StreamName, Table};
use super::stream::Stream;
use crate::plain::Plain;
use crate::{Capacity, Error};

/// The first bytes of the region.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GameHeader {
    initialized: u32,
    root: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Span {
    offset: u32,
    bytes: u32,
}

impl Span {
    fn range(self) -> Range<usize> {
        self.offset as usize..self.offset as usize + self.bytes as usize
    }
}

macro_rules! stored {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name<T>(Span, PhantomData<T>);

        impl<T: Pod + Send + Sync> Plain for $name<T> {}

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}({:?})", stringify!($name), self.0.range())
            }
        }
    };
}

stored! {
    /// Where a value lies in [`Persistent`] storage. It is plain data, so it can be stored there too.
    Stored
}
stored! {
    /// Where a slice lies in [`Persistent`] storage. It is plain data, so it can be stored there too.
    StoredSlice
}

/// Storage for a game's own [`Pod`] data, sized by [`Capacities::game_bytes`](crate::Capacities::game_bytes).
///
/// Allocate while setting up, and hang everything from one root, which a restored or resumed world finds again.
/// Nothing is freed. Indexing with a location from another world, or one that was rolled back, may panic.
///
/// ```
/// # use sim_core::{Capacities, Settings, World, memory::{FixedRegion, StoredSlice}};
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Game { score: u32, health: StoredSlice<f32> }
///
/// const CAPACITIES: Capacities = Capacities::new().with_game_bytes(1024);
/// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
/// if !world.game.is_initialized() {
///     let health = world.game.alloc_slice(4, 100.0)?;
///     world.game.initialize(Game { score: 0, health })?;
/// }
/// let root = world.game.root::<Game>()?;
/// let health = world.game[root].health;
/// world.game[root].score += 1;
/// world.game[health][2] -= 10.0;
/// assert_eq!(world.game[root].score, 1);
/// # Ok::<(), sim_core::Error>(())
/// ```
pub struct Persistent<'r> {
    header: Single<'r, GameHeader>,
    data: Stream<'r, u8>,
}

impl State for Persistent<'_> {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
        self.header.visit(name.child("header"), visitor);
        self.data.visit(name.child("data"), visitor);
    }

    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
        self.header.visit_mut(visitor);
        self.data.visit_mut(visitor);
    }

    fn copy_from(&mut self, other: &Self) {
        self.header.copy_from(&other.header);
        self.data.copy_from(&other.data);
    }
}

impl<'r> Persistent<'r> {
    pub(crate) const fn bytes(capacity: u32) -> u64 {
        Single::<GameHeader>::bytes(()) + Stream::<u8>::bytes(capacity)
    }

    pub(crate) fn new(header: Single<'r, GameHeader>, data: Stream<'r, u8>) -> Self {
        Self { header, data }
    }

    pub(crate) fn holds_its_root(&self) -> bool {
        u64::from(self.header.root.offset) + u64::from(self.header.root.bytes) <= self.used() as u64
    }

    /// Whether [`initialize`](Self::initialize) has been called. This flag is the first word of the region.
    pub fn is_initialized(&self) -> bool {
        self.header.initialized != 0
    }

    /// Stores the game's root value and sets the `initialized` flag.
    pub fn initialize<T: Pod>(&mut self, root: T) -> Result<Stored<T>, Error> {
        if self.is_initialized() {
            return Err(Error::AlreadyInitialized);
        }
        let root = self.alloc(root)?;
        *self.header = GameHeader { initialized: 1, root: root.0 };
        Ok(root)
    }

    /// Finds the value that was given to [`initialize`](Self::initialize). The region keeps no types, so only the size
    /// and alignment of `T` are checked.
    pub fn root<T: Pod>(&self) -> Result<Stored<T>, Error> {
        let root = self.header.root;
        if !self.is_initialized() {
            return Err(Error::NotInitialized);
        }
        if root.bytes as usize != size_of::<T>() || !(root.offset as usize).is_multiple_of(align_of::<T>()) {
            return Err(Error::RootOfAnotherType);
        }
        Ok(Stored(root, PhantomData))
    }

    /// Stores one value.
    pub fn alloc<T: Pod>(&mut self, value: T) -> Result<Stored<T>, Error> {
        Ok(Stored(self.alloc_slice(1, value)?.0, PhantomData))
    }

    /// Stores `count` copies of `value`.
    pub fn alloc_slice<T: Pod>(&mut self, count: usize, value: T) -> Result<StoredSlice<T>, Error> {
        const { assert!(align_of::<T>() <= REGION_ALIGNMENT, "the region is aligned to only 64 bytes") };
        let (used, capacity) = (self.data.len(), self.data.capacity());
        let offset = used.next_multiple_of(align_of::<T>());
        let end = count.checked_mul(size_of::<T>()).and_then(|bytes| offset.checked_add(bytes));
        let full = Error::Full { capacity: Capacity::GameBytes, limit: capacity as u64 };
        let end = end.filter(|&end| end <= capacity).ok_or(full)?;
        self.data.set_len(end);
        // The gap is hashed too, so it must not keep stale bytes.
        self.data[used..offset].fill(0);
        let slice = StoredSlice(Span { offset: offset as u32, bytes: (end - offset) as u32 }, PhantomData);
        self[slice].fill(value);
        Ok(slice)
    }

    /// Borrows two different slices at once. Panics if they overlap.
    pub fn both_mut<A: Pod, B: Pod>(&mut self, a: StoredSlice<A>, b: StoredSlice<B>) -> (&mut [A], &mut [B]) {
        let [a, b] = self.data.get_disjoint_mut([a.0.range(), b.0.range()]).expect("two different stored slices");
        (bytemuck::cast_slice_mut(a), bytemuck::cast_slice_mut(b))
    }

    /// The bytes in use.
    pub fn used(&self) -> usize {
        self.data.len()
    }
}

impl<T: Pod> Index<Stored<T>> for Persistent<'_> {
    type Output = T;

    fn index(&self, value: Stored<T>) -> &T {
        bytemuck::from_bytes(&self.data[value.0.range()])
    }
}

impl<T: Pod> IndexMut<Stored<T>> for Persistent<'_> {
    fn index_mut(&mut self, value: Stored<T>) -> &mut T {
        bytemuck::from_bytes_mut(&mut self.data[value.0.range()])
    }
}

impl<T: Pod> Index<StoredSlice<T>> for Persistent<'_> {
    type Output = [T];

    fn index(&self, slice: StoredSlice<T>) -> &[T] {
        bytemuck::cast_slice(&self.data[slice.0.range()])
    }
}

impl<T: Pod> IndexMut<StoredSlice<T>> for Persistent<'_> {
    fn index_mut(&mut self, slice: StoredSlice<T>) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.data[slice.0.range()])
    }
}
