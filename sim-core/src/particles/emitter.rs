//! Where particles come from.

use core::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec3};

use super::Pool;
use super::pool::CLOCK_PERIOD_TICKS;
use crate::invariant::{is_between, is_within};
use crate::lanes::{Lanes, Portable, Vec3s};
use crate::memory::slots::{Handle, id};
use crate::position::{Position, precise_position};
use crate::random::onto_cone;
use crate::settings::builders;
use crate::{Error, Random, check};

id! {
    /// Names an emitter.
    EmitterId(Handle)
}

/// What the particles of an emitter or a burst are like.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spray {
    /// The default is [`Pool::Simulated`].
    pub pool: Pool,
    /// Where they start.
    pub position: Vec3,
    /// What the position lost in rounding, far from the world's origin. [`at_precise`](Self::at_precise) sets both.
    pub remainder: Vec3,
    /// The middle of the cone that they fly into. The default is +y.
    pub direction: Vec3,
    /// The cone's half angle, from 0 to π. The default is π: all directions.
    pub spread: f32,
    /// The default is 1 m/s.
    pub speed: f32,
    /// Seconds until they are retired, rounded to whole ticks and at least one. The default is 1.
    pub life: f32,
    /// Red, green, blue and alpha, for a renderer. The default is white.
    pub colour: [u8; 4],
    /// The diameter, for a renderer; they collide as points. The default is 0.05 m.
    pub size: f32,
}

impl Default for Spray {
    fn default() -> Self {
        Self {
            pool: Pool::Simulated,
            position: Vec3::ZERO,
            remainder: Vec3::ZERO,
            direction: Vec3::Y,
            spread: PI,
            speed: 1.0,
            life: 1.0,
            colour: [255; 4],
            size: 0.05,
        }
    }
}

impl Spray {
    precise_position!();

    builders! {
        in_pool(pool: Pool),
        toward(direction: Vec3),
        with_spread(spread: f32),
        with_speed(speed: f32),
        with_life(life: f32),
        with_colour(colour: [u8; 4]),
        with_size(size: f32),
    }

    /// The most particles that an emitter of this spray has alive at once. It makes the same checks as
    /// [`add_emitter`](super::Particles::add_emitter).
    pub fn most_alive(&self, rate: f32, tick_rate: f32) -> Result<u64, Error> {
        let life_ticks = Emitter::new(self, rate, tick_rate)?.params.life_ticks;
        Ok(libm::ceil(f64::from(rate) * f64::from(life_ticks) / f64::from(tick_rate)) as u64)
    }
}

/// A checked [`Spray`], ready to emit from.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct EmitParams {
    pub position: Position,
    /// Turns +z to the spray's direction, and scales by its speed.
    pub launch: Mat3,
    pub spread_cosine: f32,
    pub life_ticks: u32,
    pub colour: [u8; 4],
    pub size: f32,
}

impl EmitParams {
    pub fn new(spray: &Spray, tick_rate: f32) -> Result<Self, Error> {
        let forward = check::direction("direction", spray.direction)?;
        let across = Vec3::from(Vec3s::<f32>::splat(forward).perpendicular());
        let life = check::range("life", spray.life, 0.0, (CLOCK_PERIOD_TICKS / 2) as f32 / tick_rate)?;
        Ok(Self {
            position: spray.place().checked("position")?,
            launch: Mat3::from_cols(across, forward.cross(across), forward) * check::magnitude("speed", spray.speed)?,
            spread_cosine: libm::cosf(check::range("spread", spray.spread, 0.0, PI)?),
            life_ticks: (libm::roundf(life * tick_rate) as u32).max(1),
            colour: spray.colour,
            size: check::magnitude("size", spray.size)?,
        })
    }

    /// Fills columns of velocities.
    pub fn fill_velocities(&self, random: &mut Random, mut velocity: [&mut [f32]; 3]) {
        let [x, y, _] = &mut velocity;
        random.fill_in_disc(x, y);
        let (count, whole) = (x.len(), x.len() / Portable::WIDTH * Portable::WIDTH);
        (0..whole).step_by(Portable::WIDTH).for_each(|row| self.aim::<Portable>(&mut velocity, row));
        (whole..count).for_each(|row| self.aim::<f32>(&mut velocity, row));
    }

    /// Turns points of the unit disc into velocities.
    #[inline(always)]
    fn aim<L: Lanes>(&self, velocity: &mut [&mut [f32]; 3], row: usize) {
        let way = onto_cone(L::load(&velocity[0][row..]), L::load(&velocity[1][row..]), self.spread_cosine);
        let Mat3 { x_axis, y_axis, z_axis } = self.launch;
        (Vec3s::splat(x_axis) * way.x + Vec3s::splat(y_axis) * way.y + Vec3s::splat(z_axis) * way.z)
            .store(velocity, row);
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Emitter {
    /// Particles owed, times the tick rate, so that whole rates leave no rounding error.
    pub owed: f64,
    pub params: EmitParams,
    pub rate: f32,
    cosmetic: u32,
    pub slot: u32,
}

impl Emitter {
    pub fn new(spray: &Spray, rate: f32, tick_rate: f32) -> Result<Self, Error> {
        Ok(Self {
            params: EmitParams::new(spray, tick_rate)?,
            rate: check::range("rate", rate, 0.0, 1e10)?,
            cosmetic: u32::from(spray.pool == Pool::Cosmetic),
            ..Self::zeroed()
        })
    }

    pub fn is_in_range(&self) -> bool {
        let it = &self.params;
        it.position.is_sound()
            && is_within(it.launch, 1.001 * check::MAX_MAGNITUDE)
            && is_within(it.spread_cosine, 1.0)
            && (1..CLOCK_PERIOD_TICKS / 4 * 3).contains(&it.life_ticks)
            && is_between(it.size, 0.0, check::MAX_MAGNITUDE)
            && is_between(self.rate, 0.0, 1e10)
            && self.owed.abs() <= 2e4
    }

    pub fn change_to(&mut self, changed: &Self) {
        *self = Self { owed: self.owed, slot: self.slot, ..*changed };
    }

    pub fn pool(&self) -> Pool {
        if self.cosmetic == 0 { Pool::Simulated } else { Pool::Cosmetic }
    }

    /// How many particles this tick emits.
    pub fn due(&mut self, tick_rate: f32) -> u64 {
        self.owed += f64::from(self.rate);
        let count = (self.owed / f64::from(tick_rate)) as u64;
        self.owed -= count as f64 * f64::from(tick_rate);
        count
    }
}
