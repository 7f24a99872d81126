//! The table that turns a world's id into the world.
//!
//! It is the library's one global. An id must be found stale after its world's memory has been freed, so what it is
//! checked against cannot be in that memory. This also leaves the caller's memory free of pointers, and so free to copy.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, TryLockError};

use sim_core::{Capacities, Error, TickReport, World};

use super::tasks::{Gate, Jobs};
use crate::boundary::{Failure, Out, Outcome, are_apart, efResult, fail};

/// An id is its slot, plus this times a generation that is never zero.
const MOST_WORLDS: usize = 1024;

pub struct Hosted {
    pub world: World<'static>,
    pub memory: Range<usize>,
    pub jobs: Jobs,
    /// Of the last tick.
    pub report: TickReport,
    gate: &'static Gate,
}

// SAFETY: all of a world is `Sync` but its arenas, and no call that only reads a world allocates from those. Only a tick,
// which has the sole borrow, uses the job system.
unsafe impl Sync for Hosted {}
// SAFETY: the header says that the job system is called from whichever thread ticks.
unsafe impl Send for Hosted {}

impl Hosted {
    pub fn tick(&mut self) {
        self.report = self.jobs.tick(&mut self.world, self.gate);
    }
}

/// Its tag makes a vacant one all zeroes, so that the table takes no room in the file.
#[repr(u8)]
#[expect(clippy::large_enum_variant, reason = "a box would take the heap")]
enum Tenant {
    Vacant,
    Open(Hosted),
}

struct Slot {
    /// Zero while it is vacant. It changes only under the write lock.
    id: AtomicU32,
    /// Only a change waits for it, and only for readers. A tick may be waiting for any other caller's job system.
    tenant: RwLock<Tenant>,
    is_changing: AtomicBool,
    gate: Gate,
}

static SLOTS: [Slot; MOST_WORLDS] = [const {
    Slot {
        id: AtomicU32::new(0),
        tenant: RwLock::new(Tenant::Vacant),
        is_changing: AtomicBool::new(false),
        gate: Gate::new(),
    }
}; _];

/// The right to change a slot's world, which one call has at a time.
struct Turn(&'static Slot);

impl Turn {
    fn take(id: u32) -> Result<Self, Refusal> {
        let slot = slot_of(id)?;
        if slot.is_changing.swap(true, Acquire) { Err(Refusal::Busy) } else { Ok(Self(slot)) }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.is_changing.store(false, Release);
    }
}

struct Claim {
    /// Empty while the slot is free.
    memory: Range<usize>,
    generation: u32,
}

static CLAIMS: Mutex<[Claim; MOST_WORLDS]> = Mutex::new([const { Claim { memory: 0..0, generation: 0 } }; _]);

fn claims() -> MutexGuard<'static, [Claim; MOST_WORLDS]> {
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Why an id leads to no world. Unlike a [`Failure`], it has left no message.
enum Refusal {
    Null,
    Stale,
    Busy,
    Broken,
}

impl<Guard> From<TryLockError<Guard>> for Refusal {
    fn from(error: TryLockError<Guard>) -> Self {
        if matches!(error, TryLockError::WouldBlock) { Self::Busy } else { Self::Broken }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let (code, text) = match refusal {
            Refusal::Null => (efResult::EF_ERROR_STALE_ID, "the id is null"),
            Refusal::Stale => (efResult::EF_ERROR_STALE_ID, "stale id: its world was destroyed, or never existed"),
            Refusal::Busy => (efResult::EF_ERROR_BUSY, "the world is busy: another call is changing it"),
            Refusal::Broken => (efResult::EF_ERROR_INTERNAL, "an internal error has broken this world: destroy it"),
        };
        Self::new(code, format_args!("{text}"))
    }
}

fn slot_of(id: u32) -> Result<&'static Slot, Refusal> {
    let slot = &SLOTS[id as usize % MOST_WORLDS];
    match id {
        0 => Err(Refusal::Null),
        _ if slot.id.load(Acquire) == id => Ok(slot),
        _ => Err(Refusal::Stale),
    }
}

pub fn exists(id: u32) -> bool {
    slot_of(id).is_ok()
}

fn with_shared<R>(id: u32, call: impl FnOnce(&Hosted) -> R) -> Result<R, Refusal> {
    // The id is checked again under the lock, since another thread may have destroyed the world in between.
    match &*slot_of(id)?.tenant.try_read()? {
        Tenant::Open(hosted) if exists(id) => Ok(call(hosted)),
        _ => Err(Refusal::Stale),
    }
}

pub fn read<R>(id: u32, call: impl FnOnce(&Hosted) -> Outcome<R>) -> Outcome<R> {
    with_shared(id, call)?
}

/// A read that leaves no message.
pub fn peek<R>(id: u32, call: impl FnOnce(&Hosted) -> R) -> Option<R> {
    with_shared(id, call).ok()
}

/// A panic in `call` poisons the lock, which marks the world as broken.
pub fn change<R>(id: u32, call: impl FnOnce(&mut Hosted) -> Outcome<R>) -> Outcome<R> {
    let turn = Turn::take(id)?;
    match &mut *turn.0.tenant.write().map_err(|_| Refusal::Broken)? {
        Tenant::Open(hosted) if exists(id) => call(hosted),
        _ => Err(Refusal::Stale.into()),
    }
}

/// Has `make` put a world in memory that no open one is in, and returns it with the addresses that it takes.
fn settle(
    claims: &[Claim],
    (memory, size): (Out<c_void>, usize),
    make: impl FnOnce(&'static mut [u8]) -> Result<World<'static>, Error>,
) -> Outcome<(World<'static>, Range<usize>)> {
    let offered = memory.addresses(size, "memory")?;
    if !claims.iter().all(|it| are_apart(&it.memory, &offered)) {
        fail!(EF_ERROR_IN_USE, "an open world is in this memory: call efDestroyWorld before it is freed or used again");
    }
    // SAFETY: no open world is in it, and destroying this one drops the only view of it.
    let mut world = make(unsafe { memory.into_region(size) }?)?;
    world.set_panic_on_drop(false);
    let taken = offered.start..offered.start + world.capacities().region_bytes();
    Ok((world, taken))
}

pub fn open(
    memory: (Out<c_void>, usize),
    jobs: Jobs,
    make: impl FnOnce(&'static mut [u8]) -> Result<World<'static>, Error>,
) -> Outcome<u32> {
    let mut claims = claims();
    let Some(index) = claims.iter().position(|it| it.memory.is_empty()) else {
        fail!(EF_ERROR_FULL, "{MOST_WORLDS} worlds are open, which is the most: destroy one");
    };
    let (world, memory) = settle(&*claims, memory, make)?;
    let generation = claims[index].generation % (u32::MAX / MOST_WORLDS as u32) + 1;
    claims[index] = Claim { memory: memory.clone(), generation };

    let (slot, id) = (&SLOTS[index], generation * MOST_WORLDS as u32 + index as u32);
    let mut tenant = slot.tenant.write().unwrap_or_else(PoisonError::into_inner);
    *tenant = Tenant::Open(Hosted { world, memory, jobs, report: TickReport::default(), gate: &slot.gate });
    slot.tenant.clear_poison();
    slot.id.store(id, Release);
    Ok(id)
}

pub fn grow(id: u32, memory: (Out<c_void>, usize), capacities: &Capacities) -> Outcome {
    change(id, |hosted| {
        let mut claims = claims();
        (hosted.world, hosted.memory) = settle(&*claims, memory, |region| hosted.world.grow(region, capacities))?;
        claims[id as usize % MOST_WORLDS].memory = hosted.memory.clone();
        Ok(())
    })
}

pub fn destroy(id: u32) -> Outcome {
    let turn = Turn::take(id)?;
    let mut tenant = turn.0.tenant.write().unwrap_or_else(PoisonError::into_inner);
    slot_of(id)?.id.store(0, Release);
    *tenant = Tenant::Vacant;
    drop((tenant, turn));
    claims()[id as usize % MOST_WORLDS].memory = 0..0;
    Ok(())
}
