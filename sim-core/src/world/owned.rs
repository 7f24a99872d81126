//! A world that owns its region.
//!
//! Its `World<'static>` lies about the lifetime. That is sound because no call on a world or on one of its parts returns
//! a borrow for the region's lifetime, and because the region is freed only if every part is still in the world.
#![allow(unsafe_code)]

use core::fmt;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ops::{Deref, DerefMut};
use std::boxed::Box;
use std::vec::Vec;

use super::growth::Growth;
use super::heap_region::HeapRegion;
use super::{World, subsystems};
use crate::lanes::Block;
use crate::memory::state::{State, StreamName};
use crate::memory::{Arena, Persistent};
use crate::tables::Tables;
use crate::{Capacities, Capacity, Error, Settings};

/// A [`World`] with a region of its own on the heap. It has no lifetime, so it is easy to keep in a struct, and it is
/// `Send` and `Sync`, so several threads can query it at once.
///
/// ```
/// use sim_core::physics::{BodyDef, Shape};
/// use sim_core::{Capacities, OwnedWorld, Settings, threads::Serial};
///
/// let mut world = OwnedWorld::new(&Capacities::for_bodies(1), &Settings::default())?;
/// let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)))?;
/// world.grow(&Capacities::for_bodies(100))?;
/// world.tick(&Serial);
///
/// std::thread::scope(|scope| {
///     for _ in 0..4 {
///         scope.spawn(|| assert!(world.physics.body(ball).unwrap().position.y < 0.0));
///     }
/// });
/// # Ok::<(), sim_core::Error>(())
/// ```
///
/// A tick that runs out of `pairs`, `contacts`, `events` or `touches` moves it to a larger region and is run again. That
/// allocates, and [`TickReport::grown`](crate::TickReport::grown) says so. See [`World::forbid_growth`].
///
/// It dereferences to a `World`, and the borrow checker sees that as a borrow of the whole. To use two fields at once,
/// one of them mutably, begin with `let world = &mut *world;`.
///
/// Threads may allocate from its arenas at once. But an arena is full to all others during a
/// [`scoped`](Arena::scoped) or a [`format`](Arena::format), so give each thread that works out poses an arena of its own.
///
/// Leave its fields where they are. If one is moved out, the region is never freed. If a borrowed world's arena is moved
/// in, the next shared use panics.
pub struct OwnedWorld {
    /// Always initialised. The wrapper tells the compiler not to assume that its references outlast a drop.
    world: MaybeUninit<World<'static>>,
}

/// What an owned world has on the heap. The world holds it, so that it can grow in a tick, however that is reached.
pub(super) struct Owner {
    /// Never read or written through this.
    region: ManuallyDrop<Vec<Block>>,
    addresses: Addresses,
    pub growth: Growth,
}

// SAFETY: all of a world is `Sync` but its arenas, and `deref` lends it only if those are atomic.
unsafe impl Sync for OwnedWorld {}

/// The subsystems are `Sync` by their trait.
const _: for<'a> fn(&'a (Persistent<'a>, Tables<'a>)) -> &'a dyn Sync = |parts| parts;

/// Tells each part that safe code can move from any other of its type. The private ones move only together.
#[derive(PartialEq)]
struct Addresses {
    subsystems: [usize; subsystems::COUNT],
    game: usize,
    tables: usize,
    manifest: usize,
    /// An arena that is made of all the bytes of one that was moved out has its addresses, but is not atomic.
    arenas: [([usize; 2], bool); 3],
}

impl Addresses {
    fn of(world: &World<'_>) -> Self {
        let first_stream = |part: &dyn State| {
            let mut first = None;
            part.visit(StreamName::ROOT, &mut |stream| _ = first.get_or_insert(stream.bytes.as_ptr().addr()));
            first.expect("each part has a stream")
        };
        Self {
            subsystems: world.subsystems().map(|(_, it)| first_stream(it)),
            game: first_stream(&world.game),
            tables: world.tables.address(),
            manifest: core::ptr::from_ref(world.manifest).addr(),
            arenas: arenas(world).map(|arena| (arena.addresses(), arena.is_atomic())),
        }
    }
}

fn arenas<'a, 'r>(world: &'a World<'r>) -> [&'a Arena<'r>; 3] {
    [&world.scratch, &world.frame, &world.draw]
}

/// `make` keeps no borrow of the bytes but the world that it returns.
fn open(
    region: HeapRegion,
    make: impl FnOnce(&'static mut [u8]) -> Result<World<'static>, Error>,
) -> Result<(World<'static>, ManuallyDrop<Vec<Block>>), Error> {
    let mut region = region.0;
    // SAFETY: blocks are plain bytes, and moving a vector leaves them in place. See the module for the lifetime.
    let bytes =
        unsafe { core::slice::from_raw_parts_mut(region.as_mut_ptr().cast(), region.len() * size_of::<Block>()) };
    let mut world = make(bytes)?;
    [&mut world.scratch, &mut world.frame, &mut world.draw].into_iter().for_each(Arena::make_atomic);
    Ok((world, ManuallyDrop::new(region)))
}

impl Owner {
    /// For the world that it has been taken out of.
    pub fn grow(&mut self, world: &mut World<'_>, capacities: &Capacities) -> Result<(), Error> {
        let (larger, region) = open(HeapRegion::new(capacities)?, |bytes| world.grow(bytes, capacities))?;
        let had_every_part = Addresses::of(world) == self.addresses;
        *world = larger;
        let old = core::mem::replace(&mut self.region, region);
        if had_every_part {
            drop(ManuallyDrop::into_inner(old));
        }
        self.addresses = Addresses::of(world);
        self.growth.make_room_for(capacities);
        Ok(())
    }
}

impl OwnedWorld {
    /// Starts an empty world. It allocates nothing more, unless it grows.
    pub fn new(capacities: &Capacities, settings: &Settings) -> Result<Self, Error> {
        settings.validate()?;
        open(HeapRegion::new(capacities)?, |bytes| World::new(bytes, capacities, settings)).map(Self::own)
    }

    /// Takes over a region that holds a world, such as one that a scene was realised in. See [`World::resume`].
    pub fn resume(region: HeapRegion) -> Result<Self, Error> {
        open(region, World::resume).map(Self::own)
    }

    /// Moves to a region with capacities that are each at least as large, and frees the old one. See [`World::grow`]. Those that
    /// grow by themselves may be given smaller, and stay as they are.
    pub fn grow(&mut self, capacities: &Capacities) -> Result<(), Error> {
        let (world, mut capacities) = (&mut **self, *capacities);
        Capacity::OF_A_TICK
            .iter()
            .for_each(|&it| capacities.set(it, capacities.get(it).max(world.capacities().get(it))));
        let owner = world.owner.take().expect("a borrowed world was moved into an OwnedWorld: put its own back");
        let grown = owner.grow(world, &capacities);
        world.owner = Some(owner);
        grown
    }

    fn own((mut world, region): (World<'static>, ManuallyDrop<Vec<Block>>)) -> Self {
        let (addresses, growth) = (Addresses::of(&world), Growth::new(world.capacities()));
        world.owner = Some(Box::leak(Box::new(Owner { region, addresses, growth })));
        Self { world: MaybeUninit::new(world) }
    }

    #[inline]
    fn view(&self) -> &World<'static> {
        // SAFETY: it is always initialised.
        unsafe { self.world.assume_init_ref() }
    }

    fn has_every_part(&self) -> bool {
        self.view().owner.as_ref().is_some_and(|owner| owner.addresses == Addresses::of(self.view()))
    }
}

impl Deref for OwnedWorld {
    type Target = World<'static>;

    #[inline]
    fn deref(&self) -> &World<'static> {
        let can_be_shared = arenas(self.view()).into_iter().all(Arena::is_atomic);
        assert!(can_be_shared, "an arena that threads cannot share was moved into an OwnedWorld: put its own back");
        self.view()
    }
}

impl DerefMut for OwnedWorld {
    #[inline]
    fn deref_mut(&mut self) -> &mut World<'static> {
        // SAFETY: it is always initialised.
        unsafe { self.world.assume_init_mut() }
    }
}

impl Drop for OwnedWorld {
    fn drop(&mut self) {
        let has_every_part = self.has_every_part();
        let Some(owner) = self.deref_mut().owner.take() else { return };
        // SAFETY: it was leaked from a box, and only this world had it.
        let owner = unsafe { Box::from_raw(owner) };
        if has_every_part {
            // All that points into the region is in `self.world`, which is not used again.
            drop(ManuallyDrop::into_inner(owner.region));
        }
    }
}

impl fmt::Debug for OwnedWorld {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use core::mem::{replace, swap};
    use std::boxed::Box;
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::thread;

    use super::*;
    use crate::physics::{BodyDef, Shape};
    use crate::threads::Serial;

    const CAPACITIES: Capacities = Capacities::for_bodies(1).with_frame_bytes(4096).with_draw_bytes(64);

    fn world() -> OwnedWorld {
        OwnedWorld::new(&CAPACITIES, &Settings::default()).unwrap()
    }

    #[test]
    fn it_grows_and_goes_on_like_a_borrowed_world() {
        let (mut owned, mut region) = (world(), HeapRegion::new(&CAPACITIES).unwrap());
        let mut borrowed = World::new(&mut region, &CAPACITIES, &Settings::default()).unwrap();
        let ball = BodyDef::dynamic(Shape::sphere(0.5));
        assert_eq!(owned.physics.create(&ball), borrowed.physics.create(&ball));
        assert!(matches!(owned.grow(&Capacities::new()), Err(Error::Shrinking { .. })));
        owned.grow(&CAPACITIES.with_bodies(2)).unwrap();
        borrowed.tick(&Serial);
        let mut owned = thread::spawn(move || (owned.tick(&Serial), owned).1).join().unwrap();
        assert_eq!(owned.hash(), borrowed.hash());
        assert_eq!(owned.hash(), OwnedWorld::resume(region).unwrap().hash());
        assert!(owned.physics.create(&ball).is_ok() && owned.has_every_part());
        assert!(OwnedWorld::resume(HeapRegion::new(&CAPACITIES).unwrap()).is_err());
    }

    #[test]
    fn a_part_that_is_moved_out_keeps_its_region_alive() {
        let swaps: [fn(&mut World<'static>, &mut World<'static>); 5] = [
            |a, b| swap(&mut a.physics, &mut b.physics),
            |a, b| swap(&mut a.game, &mut b.game),
            |a, b| swap(&mut a.tables, &mut b.tables),
            |a, b| swap(&mut a.frame, &mut b.draw),
            |a, b| swap(&mut a.draw, &mut b.draw),
        ];
        for exchange in swaps {
            let (mut a, mut b) = (world(), world());
            exchange(&mut a, &mut b);
            assert!(!a.has_every_part() && !b.has_every_part());
            exchange(&mut a, &mut b);
            assert!(a.has_every_part() && b.has_every_part());
        }
    }

    #[test]
    fn an_arena_made_of_its_own_bytes_is_neither_shared_nor_taken_for_its_own() {
        let mut world = world();
        let own = Box::leak(Box::new(replace(&mut world.frame, Arena::new(&mut []))));
        world.frame = Arena::new(own.alloc_slice(4096, 0_u8).unwrap());
        assert!(!world.has_every_part());
        assert!(catch_unwind(AssertUnwindSafe(|| world.ticks())).is_err());
    }

    #[test]
    fn threads_that_allocate_at_once_get_bytes_of_their_own() {
        let mut world = world();
        for _ in 0..if cfg!(miri) { 1 } else { 200 } {
            world.frame.rewind();
            let fill = |mark: u8| {
                let mut taken = Vec::new();
                while taken.len() < 32 {
                    world.frame.scoped(|arena| _ = arena.alloc([0xFF_u8; 16]));
                    taken.extend(world.frame.alloc([mark; 16]).ok().map(|bytes| &bytes[..]));
                    taken.extend(world.frame.format(format_args!("{}", char::from(mark))).ok().map(str::as_bytes));
                }
                taken
            };
            let taken = thread::scope(|scope| {
                b"abc".map(|mark| scope.spawn(move || (mark, fill(mark)))).map(|thread| thread.join().unwrap())
            });
            assert!(taken.iter().all(|(mark, slices)| slices.concat().iter().all(|byte| byte == mark)));
            assert_eq!(world.frame.used(), taken.iter().map(|it| it.1.concat().len()).sum());
        }
    }
}
