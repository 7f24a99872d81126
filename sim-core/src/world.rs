//! A view of the region: the whole game, and its tick.

use bytemuck::{Pod, Zeroable};

use crate::lanes::Simd;
use crate::memory::layout::{Carver, bytes_of};
use crate::memory::state::{Raw, RawMut, Single, State, StreamName};
use crate::memory::stream::Stream;
use crate::memory::{Arena, GameHeader, Persistent, REGION_ALIGNMENT};
use crate::particles::Particles;
use crate::physics::{self, Physics};
use crate::threads::Executor;
use crate::threads::crew::Crew;
use crate::{Capacities, Capacity, Error, Phase, Random, SIMULATION_REVISION, Settings, TickReport};

/// A whole game, in a region that it borrows. It holds no state of its own, and there are no globals, so any number of
/// worlds can tick side by side.
pub struct World<'r> {
    /// The game's own state.
    pub game: Persistent<'r>,
    /// Rigid bodies, joints, characters and stored shapes.
    pub physics: Physics<'r>,
    /// Particles and their emitters.
    pub particles: Particles<'r>,
    /// Scratch for the game's rules. Each tick rewinds it.
    pub frame: Arena<'r>,
    /// Scratch for drawing. Rewind it at the start of each drawn frame.
    pub draw: Arena<'r>,
    clock: Single<'r, Clock>,
    pub(crate) manifest: &'r mut Manifest,
    /// The engine's scratch is apart from the game's, so that neither can starve the other.
    pub(crate) scratch: Arena<'r>,
    panic_on_drop: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Clock {
    ticks: u64,
    random: Random,
}

/// Says what a region or a snapshot holds. It is not state, so capacities never reach a hash.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Manifest {
    pub magic: [u8; 4],
    pub revision: u32,
    pub capacities: Capacities,
}

/// It follows the game's header, where it can be found without knowing the capacities.
const MANIFEST_OFFSET: usize = Single::<GameHeader>::bytes(()) as usize;

impl Manifest {
    const fn new(capacities: Capacities) -> Self {
        Self { magic: *b"EvFr", revision: SIMULATION_REVISION, capacities }
    }

    /// Reads the manifest at the start of `bytes`, if it is from this revision.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let found: Self = bytemuck::pod_read_unaligned(bytes.get(..size_of::<Self>())?);
        (bytemuck::bytes_of(&found) == bytemuck::bytes_of(&Self::new(found.capacities))).then_some(found)
    }
}

impl<'r> World<'r> {
    /// Starts an empty world in `region`, whatever that held. The region must be aligned to 64 bytes, and have at
    /// least [`Capacities::region_bytes`].
    pub fn new(region: &'r mut [u8], capacities: &Capacities, settings: &Settings) -> Result<Self, Error> {
        settings.validate()?;
        check_region(region, capacities)?.fill(0);
        let mut world = Self::carve(region, capacities);
        *world.manifest = Manifest::new(*capacities);
        let mut seeds = Random::new(settings.seed);
        world.clock.random = Random::new(seeds.bits());
        world.physics.start(settings);
        world.particles.start(settings, &mut seeds);
        Ok(world)
    }

    /// Carries on with the world that is in `region`, which may since have been copied to another address.
    pub fn resume(region: &'r mut [u8]) -> Result<Self, Error> {
        let manifest = region.get(MANIFEST_OFFSET..).and_then(Manifest::read);
        let reason = "the region holds no world from this simulation revision: start one with World::new";
        let capacities = manifest.ok_or(Error::Unsupported { reason })?.capacities;
        check_region(region, &capacities)?;
        Ok(Self::carve(region, &capacities))
    }

    /// Moves the world into another region, with capacities that are each at least as large. Handles, hashes and stored
    /// shapes carry over, and the game continues bit for bit. This world is left as it was, so it can be dropped.
    ///
    /// Snapshots name their capacities, so the new world refuses those that were saved before.
    pub fn grow<'n>(&self, region: &'n mut [u8], capacities: &Capacities) -> Result<World<'n>, Error> {
        for &capacity in Capacity::ALL {
            let (now, requested) = (self.capacities().get(capacity), capacities.get(capacity));
            if requested < now {
                return Err(Error::Shrinking { capacity, now, requested });
            }
        }
        check_region(region, capacities)?.fill(0);
        World::carve(region, capacities).copy_from(self);
        let mut world = World::carve(region, capacities);
        *world.manifest = Manifest::new(*capacities);
        world.set_simd(self.simd());
        world.panic_on_drop = self.panic_on_drop;
        Ok(world)
    }

    /// Advances the world by one tick.
    pub fn tick(&mut self, executor: &impl Executor) -> TickReport {
        self.tick_observed(executor, |_| ())
    }

    /// [`tick`](Self::tick), calling `finished` as each phase ends. The core has no clock, so this is how to time them.
    pub fn tick_observed(&mut self, executor: &impl Executor, mut finished: impl FnMut(Phase) + Send) -> TickReport {
        self.advance(executor, &mut finished)
    }

    fn advance(&mut self, executor: &dyn Executor, finished: &mut (dyn FnMut(Phase) + Send)) -> TickReport {
        let mut report = TickReport::default();
        Crew::gather(executor, self.simd(), &mut |crew| {
            physics::step(&mut self.physics, &mut self.scratch, crew, &mut report, finished);
            self.particles.step(self.physics.gravity(), crew, &mut report.dropped);
            finished(Phase::Particles);
        });
        self.clock.ticks += 1;
        self.frame.rewind();
        if let Some((capacity, count)) = report.dropped.by_capacity().next().filter(|_| self.panic_on_drop) {
            let full = Error::Full { capacity, limit: self.capacities().get(capacity).into() };
            panic!("tick {} dropped {count} {capacity}: {full}", self.clock.ticks - 1);
        }
        report
    }

    /// How many ticks have run, which is also the number of the next one.
    pub fn ticks(&self) -> u64 {
        self.clock.ticks
    }

    /// A generator for the game's rules. It is state, so it rolls back with everything else.
    pub fn random(&mut self) -> &mut Random {
        &mut self.clock.random
    }

    /// What the world has room for.
    pub fn capacities(&self) -> &Capacities {
        &self.manifest.capacities
    }

    /// The most of each capacity that was in use at once. Rolling back does not lower a mark, and dropped work is not
    /// counted. The two arenas' marks start again on [`resume`](Self::resume).
    pub fn high_water_marks(&self) -> Capacities {
        let mut marks = self
            .physics
            .marks()
            .with_game_bytes(self.game.used() as u32)
            .with_frame_bytes(self.frame.high_water_mark() as u32)
            .with_draw_bytes(self.draw.high_water_mark() as u32);
        self.particles.report_marks(&mut marks);
        marks
    }

    /// The back end that ticks and queries run on. A world starts with [`Simd::widest`].
    pub fn simd(&self) -> Simd {
        self.physics.simd()
    }

    /// Chooses the back end, at any time. It changes no result.
    pub fn set_simd(&mut self, simd: Simd) {
        self.physics.set_simd(simd);
    }

    /// Makes a tick that drops work panic once it has finished, naming the capacity to raise. For development.
    pub fn set_panic_on_drop(&mut self, panic: bool) {
        self.panic_on_drop = panic;
    }
}

/// The layout, in the order of [`carve`](World::carve).
impl<'r> World<'r> {
    pub(crate) const fn state_bytes(capacities: &Capacities) -> u64 {
        Persistent::bytes(capacities.game_bytes)
            + Single::<Clock>::bytes(())
            + Physics::state_bytes(capacities)
            + Particles::state_bytes(capacities)
    }

    pub(crate) const fn region_bytes(capacities: &Capacities) -> u64 {
        Persistent::bytes(capacities.game_bytes)
            + bytes_of::<Manifest>(1)
            + Single::<Clock>::bytes(())
            + Physics::bytes(capacities)
            + Particles::bytes(capacities)
            + bytes_of::<u8>(physics::scratch_bytes(capacities))
            + bytes_of::<u8>(capacities.frame_bytes as u64)
            + bytes_of::<u8>(capacities.draw_bytes as u64)
    }

    fn carve(region: &'r mut [u8], capacities: &Capacities) -> Self {
        let carver = &mut Carver(region);
        let game_header = Single::carve(carver, ());
        Self {
            manifest: carver.value(),
            game: Persistent::new(game_header, Stream::carve(carver, capacities.game_bytes)),
            clock: Single::carve(carver, ()),
            physics: Physics::carve(carver, capacities),
            particles: Particles::carve(carver, capacities),
            scratch: Arena::new(carver.slice(physics::scratch_bytes(capacities) as usize)),
            frame: Arena::new(carver.slice(capacities.frame_bytes as usize)),
            draw: Arena::new(carver.slice(capacities.draw_bytes as usize)).sized_by(Capacity::DrawBytes),
            panic_on_drop: false,
        }
    }
}

/// The part of `region` that these capacities take.
fn check_region<'a>(region: &'a mut [u8], capacities: &Capacities) -> Result<&'a mut [u8], Error> {
    capacities.validate()?;
    let (bytes, needed, offset) = (region.len(), capacities.region_bytes(), region.as_ptr().addr() % REGION_ALIGNMENT);
    if offset != 0 && bytes > 0 {
        return Err(Error::RegionMisaligned { offset });
    }
    region.get_mut(..needed).ok_or(Error::RegionTooSmall { bytes, needed })
}

impl State for World<'_> {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
        self.game.visit(name.child("game"), visitor);
        self.clock.visit(name.child("clock"), visitor);
        self.physics.visit(name.child("physics"), visitor);
        self.particles.visit(name.child("particles"), visitor);
    }

    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
        self.game.visit_mut(visitor);
        self.clock.visit_mut(visitor);
        self.physics.visit_mut(visitor);
        self.particles.visit_mut(visitor);
    }

    fn copy_from(&mut self, other: &Self) {
        self.game.copy_from(&other.game);
        self.clock.copy_from(&other.clock);
        self.physics.copy_from(&other.physics);
        self.particles.copy_from(&other.particles);
    }
}
