//! A view of the region: the whole game, and its tick.

#[cfg(feature = "std")]
mod growth;
#[cfg(feature = "std")]
pub(crate) mod heap_region;
mod invariants;
mod layout;
#[cfg(feature = "std")]
mod owned;
#[cfg(feature = "ragdolls")]
mod ragdolls;
mod subsystems;
#[cfg(feature = "tilemaps")]
mod tiles;
mod verbatim;

use bytemuck::{Pod, Zeroable};

use self::layout::check_region;
#[cfg(feature = "std")]
pub use self::owned::OwnedWorld;
pub(crate) use self::subsystems::Sizes;
#[cfg(feature = "animation")]
use crate::animation::Animation;
#[cfg(feature = "audio")]
use crate::audio::Audio;
use crate::capacities::saturate_u32;
use crate::lanes::Simd;
use crate::memory::state::{Single, State};
use crate::memory::{Arena, GameHeader, Persistent};
#[cfg(feature = "navigation")]
use crate::navigation::Navigation;
#[cfg(feature = "particles")]
use crate::particles::Particles;
#[cfg(feature = "cloth")]
use crate::physics::Cloths;
use crate::physics::{self, Physics};
#[cfg(feature = "ragdolls")]
use crate::ragdolls::Ragdolls;
#[cfg(feature = "steering")]
use crate::steering::{self, Agents};
use crate::tables::Tables;
use crate::threads::team::ThreadTeam;
use crate::threads::{Executor, with_default_float_mode};
#[cfg(feature = "tilemaps")]
use crate::tilemap::Tilemaps;
use crate::{Capacities, Capacity, Error, Phase, Random, SIMULATION_REVISION, Settings, TickReport};

/// A whole game, in a region that it borrows. It holds no state of its own, and there are no globals, so any number of
/// worlds can tick side by side.
pub struct World<'r> {
    /// The game's own state, of which there is one of each.
    pub game: Persistent<'r>,
    /// The game's own tables.
    pub tables: Tables<'r>,
    /// Rigid bodies, joints, characters and stored shapes.
    pub physics: Physics<'r>,
    /// Fabrics and cloths.
    #[cfg(feature = "cloth")]
    pub cloths: Cloths<'r>,
    /// Particles and their emitters.
    #[cfg(feature = "particles")]
    pub particles: Particles<'r>,
    /// Steering agents.
    #[cfg(feature = "steering")]
    pub agents: Agents<'r>,
    /// Walkable graphs, paths and flow fields.
    #[cfg(feature = "navigation")]
    pub navigation: Navigation<'r>,
    /// Rigs and animators.
    #[cfg(feature = "animation")]
    pub animation: Animation<'r>,
    /// Rigs that the physics moves.
    #[cfg(feature = "ragdolls")]
    pub ragdolls: Ragdolls<'r>,
    /// Tilemaps.
    #[cfg(feature = "tilemaps")]
    pub tilemaps: Tilemaps<'r>,
    /// What the rules want heard.
    #[cfg(feature = "audio")]
    pub audio: Audio<'r>,
    /// Scratch for the game's rules. Each tick rewinds it.
    pub frame: Arena<'r>,
    /// Scratch for drawing. Rewind it at the start of each drawn frame.
    pub draw: Arena<'r>,
    clock: Single<'r, Clock>,
    pub(crate) manifest: &'r mut Manifest,
    /// The high-water marks, as of the start of the last tick.
    marks: &'r mut Capacities,
    /// The engine's scratch is apart from the game's, so that neither can starve the other.
    pub(crate) scratch: Arena<'r>,
    preferences: &'r mut Preferences,
    #[cfg(feature = "std")]
    owner: Option<&'static mut owned::Owner>,
}

/// What the game has chosen that changes no result. It is in the region for [`World::resume`], but is not state.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Preferences {
    /// The [code](Simd::code) of the back end, or zero for the widest.
    simd: u32,
    /// Zero until the game chooses, and then one more than its choice.
    panic_on_drop: u32,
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
    /// Features that leave one out change the layout.
    subsystems: u32,
    pub capacities: Capacities,
}

/// It follows the game's header, where it can be found without knowing the capacities.
const MANIFEST_OFFSET: usize = Single::<GameHeader>::bytes(()) as usize;

impl Manifest {
    const fn new(capacities: Capacities) -> Self {
        Self { magic: *b"EvFr", revision: SIMULATION_REVISION, subsystems: subsystems::BUILT, capacities }
    }

    /// Reads the manifest at the start of `bytes`, if it is from this revision and has the same subsystems.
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
        // Each has a copy, so that leaving one out changes nothing for the others.
        world.subsystems_mut().into_iter().for_each(|it| it.start(settings, seeds));
        Ok(world)
    }

    /// Carries on with the world that is in `region`, which may since have been copied to another address.
    ///
    /// It keeps its [back end](Self::set_simd), if this CPU has that, and [`set_panic_on_drop`](Self::set_panic_on_drop).
    pub fn resume(region: &'r mut [u8]) -> Result<Self, Error> {
        let manifest = region.get(MANIFEST_OFFSET..).and_then(Manifest::read);
        let capacities = manifest.ok_or(Error::NoWorld)?.capacities;
        check_region(region, &capacities)?;
        Ok(Self::carve(region, &capacities))
    }

    /// Moves the world into another region, with capacities that are each at least as large. Handles, hashes and
    /// content carry over, and the game continues bit for bit. This world is left as it was, so it can be dropped.
    ///
    /// The new world refuses the snapshots that were saved before, unless only [those that a tick fills](Capacity::OF_A_TICK) grew.
    pub fn grow<'n>(&self, region: &'n mut [u8], capacities: &Capacities) -> Result<World<'n>, Error> {
        for &capacity in Capacity::ALL {
            let (now, requested) = (self.capacities().get(capacity), capacities.get(capacity));
            if requested < now {
                return Err(Error::Shrinking { capacity, now, requested });
            }
        }
        if capacities.moving_bodies() < self.capacities().moving_bodies() {
            let now = self.capacities().moving_bodies() + capacities.static_bodies;
            return Err(Error::Shrinking { capacity: Capacity::Bodies, now, requested: capacities.bodies });
        }
        check_region(region, capacities)?.fill(0);
        World::carve(region, capacities).copy_from(self);
        let mut world = World::carve(region, capacities);
        *world.manifest = Manifest::new(*capacities);
        world.hand_out_simd(self.simd());
        Ok(world)
    }

    /// Advances the world by one tick.
    pub fn tick(&mut self, executor: &dyn Executor) -> TickReport {
        self.tick_observed(executor, |_| ())
    }

    /// [`tick`](Self::tick), calling `finished` as each phase ends. The core has no clock, so this is how to time them.
    pub fn tick_observed(&mut self, executor: &dyn Executor, mut finished: impl FnMut(Phase) + Send) -> TickReport {
        let report = with_default_float_mode(|| {
            #[cfg(feature = "std")]
            if let Some(owner) = self.owner.take() {
                let report = self.advance_growing(owner, executor, &mut finished);
                self.owner = Some(owner);
                return report;
            }
            self.advance(executor, &mut finished)
        });
        self.check_drops(&report);
        report
    }

    fn check_drops(&self, report: &TickReport) {
        let is_fatal = |capacity: Capacity| match self.preferences.panic_on_drop {
            0 => cfg!(debug_assertions) && Capacity::OF_A_TICK.contains(&capacity),
            choice => choice > 1,
        };
        if let Some((capacity, count)) = report.dropped.by_capacity().find(|it| is_fatal(it.0)) {
            let (limit, needed) = (self.capacities().get(capacity).into(), self.high_water_marks().get(capacity));
            let needed = u64::from(needed).max(limit + count);
            let (tick, full) = (self.clock.ticks - 1, Error::Full { capacity, limit });
            panic!(
                "tick {tick} dropped {count} {capacity}, and needed {needed}: {full}, or call set_panic_on_drop(false)"
            );
        }
    }

    fn advance(&mut self, executor: &dyn Executor, finished: &mut (dyn FnMut(Phase) + Send)) -> TickReport {
        let mut report = TickReport::default();
        *self.marks = self.marks_with_usage();
        self.tables.flush();
        ThreadTeam::gather(executor, self.simd(), &mut |team| {
            self.scratch.rewind();
            #[cfg(feature = "steering")]
            steering::step(&mut self.agents, &self.navigation, self.physics.tick_seconds(), &self.scratch, team);
            #[cfg(feature = "ragdolls")]
            self.ragdolls.drive(&mut self.physics, &self.animation, &mut self.scratch);
            finished(Phase::Steering);
            #[cfg(feature = "cloth")]
            self.cloths.prepare(&mut self.physics);
            physics::step(&mut self.physics, &mut self.scratch, team, &mut report, finished);
            #[cfg(feature = "cloth")]
            self.cloths.step(&mut self.physics, self.clock.ticks, &mut self.scratch, team.simd);
            finished(Phase::Cloth);
            #[cfg(feature = "particles")]
            self.particles.step(&self.physics, team, &mut report.dropped);
            finished(Phase::Particles);
        });
        #[cfg(feature = "animation")]
        self.animation.step(self.physics.tick_seconds());
        finished(Phase::Animation);
        #[cfg(feature = "audio")]
        self.audio.step();
        self.clock.ticks += 1;
        self.frame.rewind();
        self.scratch.rewind();
        if report.dropped.total() > 0 {
            let used = self.marks_with_usage();
            for (capacity, count) in report.dropped.by_capacity().filter(|it| Capacity::OF_A_TICK.contains(&it.0)) {
                let needed = saturate_u32(u64::from(self.capacities().get(capacity)) + count);
                self.marks.set(capacity, used.get(capacity).max(needed));
            }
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

    /// The most of each capacity that was in use at once. Rolling back does not lower a mark, and what the physics dropped
    /// counts too, so a mark above its capacity says how much was needed. The two arenas' marks start again on [`resume`](Self::resume).
    pub fn high_water_marks(&self) -> Capacities {
        self.marks_with_usage()
            .with_table_bytes(self.tables.used())
            .with_game_bytes(self.game.used() as u32)
            .with_frame_bytes(self.frame.high_water_mark() as u32)
            .with_draw_bytes(self.draw.high_water_mark() as u32)
    }

    fn marks_with_usage(&self) -> Capacities {
        let mut usage = Capacities::new();
        self.subsystems().into_iter().for_each(|(_, it)| it.usage(&mut usage));
        usage.raise_to(self.marks);
        usage
    }

    /// The back end that ticks and queries run on. A world starts with [`Simd::widest`].
    pub fn simd(&self) -> Simd {
        self.tables.simd
    }

    /// Chooses the back end, at any time. It changes no result.
    pub fn set_simd(&mut self, simd: Simd) {
        self.preferences.simd = simd.code();
        self.hand_out_simd(simd);
    }

    fn hand_out_simd(&mut self, simd: Simd) {
        self.tables.simd = simd;
        self.subsystems_mut().into_iter().for_each(|it| it.set_simd(simd));
    }

    /// Makes a tick that drops work panic once it has finished, naming the capacity to raise. Until this is called, a
    /// build with debug assertions does so for all but particles, and any other build does not.
    pub fn set_panic_on_drop(&mut self, panic: bool) {
        self.preferences.panic_on_drop = 1 + u32::from(panic);
    }
}

impl core::fmt::Debug for World<'_> {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.debug_struct("World").field("ticks", &self.ticks()).finish_non_exhaustive()
    }
}
