//! What a new world starts with.

use glam::Vec3;

use crate::{Error, check};

/// What a new world starts with. It all becomes state.
///
/// ```
/// use sim_core::{Settings, glam::Vec3};
///
/// let moon = Settings::default().with_gravity(Vec3::NEG_Y * 1.62);
/// assert!(moon.validate().is_ok() && moon.with_tick_rate(0.0).validate().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Ticks a second, from 1 to 10,000. The default is 60.
    pub tick_rate: f32,
    /// The default is 9.81 m/s² along -y.
    pub gravity: Vec3,
    /// Whether bodies at rest fall asleep, after which they cost nothing. The default is true.
    pub sleep: bool,
    /// The least speed, in metres a second, at which two bodies' meeting is an impact event. The default is 1.
    pub impact_speed: f32,
    /// Seeds the particles and [`World::random`](crate::World::random).
    pub seed: u64,
    /// The most work that a tick may add for hard islands, in the units of [`Effort`](crate::Effort). Zero allows none.
    /// The default is 100,000.
    pub solver_budget: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tick_rate: 60.0,
            gravity: Vec3::new(0.0, -9.81, 0.0),
            sleep: true,
            impact_speed: 1.0,
            seed: 0,
            solver_budget: 100_000,
        }
    }
}

/// Declares methods that each set one field of a definition.
macro_rules! builders {
    (some: $($method:ident($field:ident: $type:ty),)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self#structfield.", stringify!($field), ").")]
        #[must_use]
        pub const fn $method(mut self, $field: $type) -> Self {
            self.$field = Some($field);
            self
        }
    )*};
    ($($method:ident($field:ident: $type:ty),)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self#structfield.", stringify!($field), ").")]
        #[must_use]
        pub const fn $method(mut self, $field: $type) -> Self {
            self.$field = $field;
            self
        }
    )*};
}
pub(crate) use builders;

impl Settings {
    builders! {
        with_tick_rate(tick_rate: f32),
        with_gravity(gravity: Vec3),
        with_sleep(sleep: bool),
        with_impact_speed(impact_speed: f32),
        with_seed(seed: u64),
        with_solver_budget(solver_budget: u32),
    }

    /// The checks that [`World::new`](crate::World::new) makes.
    pub fn validate(&self) -> Result<(), Error> {
        check::range("tick_rate", self.tick_rate, 1.0, 10_000.0)?;
        check::range("impact_speed", self.impact_speed, 0.01, check::MAX_MAGNITUDE)?;
        check::vector("gravity", self.gravity).map(drop)
    }
}
