//! Creating, ticking, growing and destroying worlds.

use std::ffi::c_void;

use bytemuck::CheckedBitPattern;
use sim_core::lanes::Simd;
use sim_core::threads::WorkerThreads;
use sim_core::{Capacities, Capacity, SIMULATION_REVISION, Settings, World};

use super::ids::efWorldId;
use super::math::efVec3;
use crate::boundary::{Definition, Flag, In, Opaque, Out, Outcome, Raw, definition, efResult, fail, guarded};
use crate::hosting::{self, Callbacks, Hosted, Jobs, MOST_THREADS, efEnqueueTaskCallback, efFinishTaskCallback};

/// A world's memory starts at a multiple of this.
pub const EF_ALIGNMENT: usize = 64;

/// How much of everything a world has room for. While they suffice, they change no result and no hash.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efCapacities {
    /// Of every kind, characters included.
    pub bodies: u32,
    /// How many of those are sure to be plain static ones, which take a third of the room.
    pub static_bodies: u32,
    /// Those of bodies that have several, or one away from their origin. A body's only shape needs none.
    pub colliders: u32,
    /// Contact patches of up to four points.
    pub contacts: u32,
    /// Pairs of colliders that are near each other, whether they touch or not.
    pub pairs: u32,
    pub joints: u32,
    pub characters: u32,
    pub vehicles: u32,
    /// Over all vehicles.
    pub wheels: u32,
    /// Pairs of bodies that were told to ignore each other.
    pub ignored_pairs: u32,
    /// Of each kind, in one tick.
    pub events: u32,
    /// Contacts and visits to sensors whose beginning was an event, and whose end is still to come.
    pub touches: u32,
    /// Stored shapes.
    pub shapes: u32,
    /// Over all stored shapes. `efGetHullBytes` and its like say what each takes.
    pub shape_bytes: u32,
}

macro_rules! same_capacities {
    ($($field:ident)*) => {
        impl From<efCapacities> for Capacities {
            fn from(given: efCapacities) -> Self {
                // A world keeps the poses to draw between ticks only if it has some room for drawing.
                let mut all = Self::new().with_draw_bytes(64);
                $(all.$field = given.$field;)*
                all
            }
        }

        impl From<Capacities> for efCapacities {
            fn from(all: Capacities) -> Self {
                Self { $($field: all.$field),* }
            }
        }
    };
}
same_capacities! {
    bodies static_bodies colliders contacts pairs joints characters vehicles wheels ignored_pairs events touches shapes
    shape_bytes
}

/// The threads that tick a world. They change no result. All zeroes is the calling thread alone.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efJobSystem {
    /// Up to 64, the calling one included. They spin during a tick, so use no more than there are idle cores.
    pub thread_count: u32,
    /// Called up to `thread_count - 1` times in each tick, on the thread that ticks. If it is null, the world starts
    /// threads of its own.
    pub enqueue_task: efEnqueueTaskCallback,
    /// Called once for each task that was not null, before the tick returns. It may be null.
    pub finish_task: efFinishTaskCallback,
    /// Passed to both.
    pub user_context: Opaque,
}

impl efJobSystem {
    fn start(self) -> Outcome<Jobs> {
        let Self { enqueue_task: enqueue, finish_task: finish, user_context, .. } = self;
        let threads = self.thread_count as usize;
        if threads > MOST_THREADS {
            fail!(EF_ERROR_INVALID_ARGUMENT, "thread_count must be from 0 to {MOST_THREADS}, not {threads}");
        }
        match (enqueue, finish) {
            (None, Some(_)) => {
                fail!(EF_ERROR_NULL_POINTER, "`enqueue_task` is a null pointer, and `finish_task` is not")
            }
            _ if threads <= 1 => Ok(Jobs::Serial),
            (Some(_), _) => Ok(Jobs::Callers(Callbacks { threads, enqueue, finish, user_context })),
            (None, None) => match WorkerThreads::new(threads) {
                Ok(workers) => Ok(Jobs::Own(workers)),
                Err(error) => fail!(EF_ERROR_SYSTEM, "the system would not start {threads} threads: {error}"),
            },
        }
    }
}

/// A world to create. Start from `efDefaultWorldDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efWorldDef {
    /// The default is `efDefaultCapacities(1024)`.
    pub capacities: efCapacities,
    /// Ticks a second, from 1 to 10,000. The default is 60.
    pub tick_rate: f32,
    /// The default is 9.81 m/s^2 along -y.
    pub gravity: efVec3,
    /// Whether bodies at rest fall asleep, after which they cost nothing. The default is true.
    pub sleep: Flag,
    /// The least speed at which a meeting is an impact event. The default is 1 m/s.
    pub impact_speed: f32,
    /// The most work that a tick may add for hard islands, such as heavy things on light ones. The default is 100,000.
    pub solver_budget: u32,
    /// Stored ids depend on it, so levels with different seeds refuse each other's.
    pub seed: u64,
    /// The default is the calling thread alone.
    pub jobs: efJobSystem,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efWorldDef, efDefaultWorldDef);

/// A copy of a world's state, and of what its last tick did.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efWorldState {
    /// How many have run.
    pub ticks: u64,
    pub tick_seconds: f32,
    pub gravity: efVec3,
    pub body_count: u32,
    pub awake_body_count: u32,
    pub joint_count: u32,
    /// Contact patches that the last tick solved.
    pub solved_contacts: u32,
    /// What it spent of the `solver_budget`.
    pub effort: u32,
    /// Whether an island got less than it needed, and so may sag or stretch.
    pub effort_ran_out: bool,
    /// Pairs, contacts, events and touches that found no room in it.
    pub dropped: u64,
    /// What there is room for.
    pub capacities: efCapacities,
    /// The most of each that was ever needed at once. One above its capacity says how far to raise that.
    pub high_water_marks: efCapacities,
}

/// A SIMD back end. Every one gives the same bits.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(i32)]
pub enum efSimd {
    /// The widest that this CPU has, which a world starts with.
    EF_SIMD_WIDEST = 0,
    EF_SIMD_SCALAR = 1,
    /// SSE2 or NEON.
    EF_SIMD_PORTABLE = 2,
    EF_SIMD_AVX2 = 3,
    EF_SIMD_AVX512 = 4,
}

/// A whole call that changes a world.
pub(super) fn change_world(world: efWorldId, call: impl FnOnce(&mut Hosted) -> Outcome) -> efResult {
    guarded(|| hosting::change(world.value, call))
}

/// A whole call that reads one.
pub(super) fn read_world(world: efWorldId, call: impl FnOnce(&Hosted) -> Outcome) -> efResult {
    guarded(|| hosting::read(world.value, call))
}

/// Two programs give the same bits, and take each other's exports, only if this is the same in both.
#[unsafe(no_mangle)]
pub extern "C" fn efGetSimulationRevision() -> u32 {
    SIMULATION_REVISION
}

/// Room for this many bodies in a dense heap, and as many colliders, joints and ignored pairs. It also has up to 64
/// characters and 16 vehicles of four wheels, and 1 MiB for 256 stored shapes.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultCapacities(bodies: u32) -> efCapacities {
    let vehicles = bodies.min(16);
    efCapacities {
        // Bodies and colliders share one limit.
        colliders: bodies.min(Capacity::Bodies.limit().saturating_sub(bodies)),
        joints: bodies,
        ignored_pairs: bodies,
        characters: bodies.min(64),
        vehicles,
        wheels: 4 * vehicles,
        shapes: 256,
        shape_bytes: 1 << 20,
        ..Capacities::for_bodies(bodies).into()
    }
}

/// The defaults.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultWorldDef() -> efWorldDef {
    let Settings { tick_rate, gravity, sleep, impact_speed, solver_budget, seed, .. } = Settings::default();
    efWorldDef {
        capacities: efDefaultCapacities(1024),
        tick_rate,
        gravity: gravity.into(),
        sleep: sleep.into(),
        impact_speed,
        solver_budget,
        seed,
        jobs: efJobSystem { thread_count: 1, enqueue_task: None, finish_task: None, user_context: Opaque::NULL },
        internal_value: efWorldDef::SIGNATURE,
    }
}

/// The size of the memory that a world with these capacities needs.
#[unsafe(no_mangle)]
pub extern "C" fn efGetWorldBytes(capacities: In<efCapacities>, size: Out<usize>) -> efResult {
    guarded(|| {
        let capacities = Capacities::from(capacities.get("capacities")?);
        capacities.validate()?;
        size.place("size")?.put(capacities.region_bytes());
        Ok(())
    })
}

/// The first multiple of `EF_ALIGNMENT` from `block` on, for a block that has that many bytes to spare. Null gives null.
#[unsafe(no_mangle)]
pub extern "C" fn efAlignMemory(block: Out<c_void>) -> Out<c_void> {
    block.aligned(EF_ALIGNMENT)
}

/// Starts an empty world in your memory, which is the world's until you destroy or grow it. Up to 1,024 may be open.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateWorld(
    def: In<efWorldDef>,
    memory: Out<c_void>,
    size: usize,
    world: Out<efWorldId>,
) -> efResult {
    guarded(|| {
        let (def, place) = (def.definition("def")?, world.place("world")?);
        let settings = Settings::default()
            .with_tick_rate(def.tick_rate)
            .with_gravity(def.gravity.into())
            .with_sleep(def.sleep.get("sleep")?)
            .with_impact_speed(def.impact_speed)
            .with_solver_budget(def.solver_budget)
            .with_seed(def.seed);
        let make = |region| World::new(region, &def.capacities.into(), &settings);
        place.put(efWorldId { value: hosting::open((memory, size), def.jobs.start()?, make)? });
        Ok(())
    })
}

/// Opens a world whose memory this build of the library filled: a destroyed one, or a copy of one, at any address. The
/// bytes are trusted. It has a new id, and ticks on the calling thread alone.
#[unsafe(no_mangle)]
pub extern "C" fn efResumeWorld(memory: Out<c_void>, size: usize, world: Out<efWorldId>) -> efResult {
    guarded(|| {
        let place = world.place("world")?;
        place.put(efWorldId { value: hosting::open((memory, size), Jobs::Serial, World::resume)? });
        Ok(())
    })
}

/// Makes all of a world's ids stale, stops any threads of its own, and leaves its memory to you, as it is.
#[unsafe(no_mangle)]
pub extern "C" fn efDestroyWorld(world: efWorldId) -> efResult {
    guarded(|| hosting::destroy(world.value))
}

/// Moves a world into other memory, with capacities that are each at least as large, and leaves the old to you. Its ids
/// stay good, and it goes on bit for bit. Its snapshots stay good only if all that grew is pairs, contacts, events and
/// touches.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_Grow(
    world: efWorldId,
    capacities: In<efCapacities>,
    memory: Out<c_void>,
    size: usize,
) -> efResult {
    guarded(|| hosting::grow(world.value, (memory, size), &capacities.get("capacities")?.into()))
}

/// Advances a world by one tick. It allocates nothing.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_Tick(world: efWorldId) -> efResult {
    change_world(world, |it| {
        it.tick();
        let Some((capacity, count)) = it.report.dropped.by_capacity().next() else { return Ok(()) };
        let (now, needed) = (it.world.capacities().get(capacity), it.world.high_water_marks().get(capacity));
        fail!(
            EF_ERROR_DROPPED_WORK,
            "the tick ran, but dropped {count} {capacity}: raise efCapacities.{capacity} from {now} to at least {needed}"
        );
    })
}

/// Reads a world's state.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetState(world: efWorldId, state: Out<efWorldState>) -> efResult {
    read_world(world, |Hosted { world, report, .. }| {
        state.place("state")?.put(efWorldState {
            ticks: world.ticks(),
            tick_seconds: world.physics.tick_seconds(),
            gravity: world.physics.gravity().into(),
            body_count: world.physics.ids().len() as u32,
            awake_body_count: world.physics.streams().awake as u32,
            joint_count: world.physics.joint_ids().len() as u32,
            solved_contacts: report.solved_contacts,
            effort: report.effort.spent,
            effort_ran_out: report.effort.ran_out,
            dropped: report.dropped.total(),
            capacities: (*world.capacities()).into(),
            high_water_marks: world.high_water_marks().into(),
        });
        Ok(())
    })
}

/// A hash of all its state. It is the one that Rust gives, on any CPU and with any threads and capacities.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetHash(world: efWorldId, hash: Out<u64>) -> efResult {
    read_world(world, |it| hash.place("hash").map(|place| place.put(it.world.hash())))
}

/// Changes gravity, which wakes every body.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_SetGravity(world: efWorldId, gravity: efVec3) -> efResult {
    change_world(world, |it| Ok(it.world.physics.set_gravity(gravity.into())?))
}

/// Changes the threads that tick a world.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_SetJobSystem(world: efWorldId, jobs: In<efJobSystem>) -> efResult {
    change_world(world, |it| jobs.get("jobs")?.start().map(|jobs| it.jobs = jobs))
}

/// Changes the back end that its ticks and queries run on.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_SetSimd(world: efWorldId, simd: Raw<efSimd>) -> efResult {
    change_world(world, |it| {
        it.world.set_simd(Simd::named(match simd.get()? {
            efSimd::EF_SIMD_WIDEST => "auto",
            efSimd::EF_SIMD_SCALAR => "scalar",
            efSimd::EF_SIMD_PORTABLE => "portable",
            efSimd::EF_SIMD_AVX2 => "avx2",
            efSimd::EF_SIMD_AVX512 => "avx512",
        })?);
        Ok(())
    })
}
