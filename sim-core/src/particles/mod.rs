//! Particles: points with a velocity, a colour, a size and a lifetime.
//!
//! [`Particles`] has an example.

mod emitter;
mod invariants;
mod level;
mod motion;
mod pool;
mod verbatim;

use bytemuck::{Pod, Zeroable};

use self::emitter::{EmitParams, Emitter};
pub use self::emitter::{EmitterId, Spray};
pub use self::level::LevelCollision;
use self::level::StoredCollision;
use self::motion::Forces;
pub use self::motion::Plane;
pub use self::pool::ParticleStreams;
use self::pool::Store;
use crate::memory::slots::Slots;
use crate::memory::state::{Derived, Single, Table, state};
use crate::memory::stream::Stream;
use crate::physics::Physics;
use crate::subsystem::Subsystem;
use crate::threads::team::ThreadTeam;
use crate::{Capacities, Capacity, Dropped, Error, Random, Settings, check};

/// Which of the two sets of particles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pool {
    /// State: saved, hashed and rolled back. Rules may read these.
    #[default]
    Simulated,
    /// Only for show: outside snapshots and hashes, so rules must never read these. They stand still, and none is
    /// emitted, during ticks that are run again after a rollback.
    Cosmetic,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    ticks: u64,
    tick_rate: f32,
    unused: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Unsaved {
    /// The first tick that the cosmetic pool has not been through.
    fresh_tick: u64,
    /// Cosmetic particles of bursts that found no room, until the next tick reports them.
    dropped: u64,
    particles_mark: u32,
    cosmetic_mark: u32,
    emitters_mark: u32,
    unused: u32,
}

state! {
    /// The two pools of particles, and their emitters.
    ///
    /// ```
    /// # use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial, glam::vec3};
    /// use sim_core::particles::{Plane, Pool, Spray};
    /// # const CAPACITIES: Capacities = Capacities::new().with_particles(1000).with_emitters(1);
    /// # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    /// # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
    /// world.particles.set_planes(Pool::Simulated, &[Plane::new(vec3(0.0, 1.0, 0.0), 0.0).with_restitution(0.5)])?;
    /// world.particles.add_emitter(&Spray::default().at(vec3(0.0, 2.0, 0.0)).with_life(1.0), 600.0)?;
    /// for _ in 0..120 {
    ///     world.tick(&Serial);
    /// }
    /// let sparks = world.particles.streams(Pool::Simulated);
    /// assert_eq!(sparks.len(), 600);
    /// assert!(sparks.position[1].iter().all(|&y| y >= 0.0));
    /// # Ok::<(), sim_core::Error>(())
    /// ```
    pub struct Particles<'r>(capacities: &Capacities) {
        header: Derived<'r, Header> = (),
        /// One for each pool. Like emitters, the cosmetic one is state, because rules set it.
        forces: Single<'r, [Forces; 2]> = (),
        emitter_slots: Slots<'r> = capacities.emitters,
        emitters: Stream<'r, Emitter> = capacities.emitters,
        simulated: Store<'r> = capacities.particles,
    }
    outside {
        cosmetic: Store<'r> = capacities.cosmetic_particles,
        unsaved: Single<'r, Unsaved> = (),
    }
}

impl Particles<'_> {
    /// The most planes that a pool can collide with.
    pub const MAX_PLANES: usize = motion::MAX_PLANES;

    /// Starts emitting `rate` particles a second. Fractions of a particle carry over between ticks.
    pub fn add_emitter(&mut self, spray: &Spray, rate: f32) -> Result<EmitterId, Error> {
        let mut emitter = Emitter::new(spray, rate, self.header.tick_rate)?;
        if self.emitters.room() == 0 {
            return Err(Error::Full { capacity: Capacity::Emitters, limit: self.emitters.capacity() as u64 });
        }
        let handle = self.emitter_slots.insert(self.emitters.len(), &emitter);
        emitter.slot = handle.slot;
        self.emitters.push(emitter);
        self.raise_marks();
        Ok(EmitterId(handle))
    }

    /// Moves an emitter, or changes what it emits or how fast.
    pub fn set_emitter(&mut self, id: EmitterId, spray: &Spray, rate: f32) -> Result<(), Error> {
        let (row, changed) = (self.emitter_row(id)?, Emitter::new(spray, rate, self.header.tick_rate)?);
        self.emitters[row].change_to(&changed);
        Ok(())
    }

    /// Stops an emitter. Its particles live on.
    pub fn remove_emitter(&mut self, id: EmitterId) -> Result<(), Error> {
        let (row, last) = (self.emitter_row(id)?, self.emitters.len() - 1);
        self.emitters.copy_row(last, row);
        self.emitter_slots.retarget(self.emitters[row].slot, row);
        self.emitter_slots.remove(id.0.slot);
        self.emitters.set_len(last);
        Ok(())
    }

    /// Emits `count` particles now: all or none in the simulated pool.
    ///
    /// The cosmetic pool takes what fits and never reports that it is full, since rules must not learn of that.
    pub fn burst(&mut self, spray: &Spray, count: u32) -> Result<(), Error> {
        let params = EmitParams::new(spray, self.header.tick_rate)?;
        match spray.pool {
            Pool::Simulated if count as usize > self.simulated.room() => {
                return Err(Error::Full { capacity: Capacity::Particles, limit: self.simulated.capacity() as u64 });
            }
            Pool::Simulated => _ = self.simulated.emit(&params, count.into()),
            Pool::Cosmetic if self.is_replaying() => {}
            Pool::Cosmetic => self.unsaved.dropped += self.cosmetic.emit(&params, count.into()),
        }
        self.raise_marks();
        Ok(())
    }

    /// Slows a pool's particles: with nothing else acting, their speed falls by a factor of e in `1 / drag` seconds.
    pub fn set_drag(&mut self, pool: Pool, drag: f32) -> Result<(), Error> {
        self.forces[pool as usize].drag = Self::validate_drag(drag)?;
        Ok(())
    }

    /// The check that [`set_drag`](Self::set_drag) makes.
    #[doc(hidden)]
    pub fn validate_drag(drag: f32) -> Result<f32, Error> {
        check::magnitude("drag", drag)
    }

    /// Scales the world's gravity for one pool. It starts at 1.
    pub fn set_gravity_scale(&mut self, pool: Pool, scale: f32) -> Result<(), Error> {
        self.forces[pool as usize].set_gravity_scale(check::range("gravity_scale", scale, -1e3, 1e3)?);
        Ok(())
    }

    /// Replaces the planes that a pool's particles bounce off.
    pub fn set_planes(&mut self, pool: Pool, planes: &[Plane]) -> Result<(), Error> {
        self.forces[pool as usize].set_planes(planes)
    }

    /// Has a pool's particles bounce off static colliders or die on them. With `None`, as at first, they pass through.
    pub fn set_level_collision(&mut self, pool: Pool, collision: Option<LevelCollision>) -> Result<(), Error> {
        collision.iter().try_for_each(LevelCollision::validate)?;
        self.forces[pool as usize].level = collision.map_or(StoredCollision::zeroed(), StoredCollision::new);
        Ok(())
    }

    /// Removes all of a pool's particles.
    pub fn clear(&mut self, pool: Pool) {
        match pool {
            Pool::Simulated => self.simulated.clear(),
            Pool::Cosmetic => self.cosmetic.clear(),
        }
    }

    /// A pool's living particles.
    pub fn streams(&self, pool: Pool) -> ParticleStreams<'_> {
        match pool {
            Pool::Simulated => self.simulated.streams(self.header.tick_rate),
            Pool::Cosmetic => self.cosmetic.streams(self.header.tick_rate),
        }
    }

    fn emitter_row(&self, id: EmitterId) -> Result<usize, Error> {
        self.emitter_slots.find(id.0).ok_or(Error::StaleHandle { what: "emitter" })
    }

    fn is_replaying(&self) -> bool {
        self.header.ticks < self.unsaved.fresh_tick
    }

    fn raise_marks(&mut self) {
        let marks = &mut *self.unsaved;
        marks.particles_mark = marks.particles_mark.max(self.simulated.len() as u32);
        marks.cosmetic_mark = marks.cosmetic_mark.max(self.cosmetic.len() as u32);
        marks.emitters_mark = marks.emitters_mark.max(self.emitters.len() as u32);
    }

    pub(crate) fn step(&mut self, physics: &Physics<'_>, team: &ThreadTeam<'_>, dropped: &mut Dropped) {
        let (tick_rate, fresh) = (self.header.tick_rate, !self.is_replaying());
        self.simulated.retire(team.simd);
        if fresh {
            self.cosmetic.retire(team.simd);
        }
        for emitter in self.emitters.iter_mut() {
            let count = emitter.due(tick_rate);
            match emitter.pool() {
                Pool::Simulated => dropped.particles += self.simulated.emit(&emitter.params, count),
                Pool::Cosmetic if fresh => self.unsaved.dropped += self.cosmetic.emit(&emitter.params, count),
                Pool::Cosmetic => {}
            }
        }
        self.raise_marks();
        self.integrate_simulated(physics, team);
        self.simulated.count_tick();
        self.header.ticks += 1;
        if fresh {
            self.cosmetic.integrate(
                &self.forces[Pool::Cosmetic as usize].step(physics.gravity(), tick_rate),
                physics,
                team,
            );
            self.cosmetic.count_tick();
            self.unsaved.fresh_tick = self.header.ticks;
        }
        dropped.cosmetic_particles = core::mem::take(&mut self.unsaved.dropped);
    }

    pub(crate) fn integrate_simulated(&mut self, physics: &Physics<'_>, team: &ThreadTeam<'_>) {
        let step = self.forces[Pool::Simulated as usize].step(physics.gravity(), self.header.tick_rate);
        self.simulated.integrate(&step, physics, team);
    }
}

impl Subsystem for Particles<'_> {
    fn start(&mut self, settings: &Settings, mut seeds: Random) {
        self.header.tick_rate = settings.tick_rate;
        self.simulated.seed(seeds.bits());
        self.cosmetic.seed(seeds.bits());
    }

    fn usage(&self, usage: &mut Capacities) {
        usage.particles = self.unsaved.particles_mark;
        usage.cosmetic_particles = self.unsaved.cosmetic_mark;
        usage.emitters = self.unsaved.emitters_mark;
    }

    fn forget_future(&mut self) {
        self.unsaved.fresh_tick = self.header.ticks;
    }
}
