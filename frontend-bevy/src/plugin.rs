//! Puts the systems in their schedules.

use bevy_app::prelude::*;
use bevy_app::{FixedMain, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor};
use bevy_ecs::system::SystemParam;
use bevy_time::{Fixed, Time};
use sim_core::threads::WorkerThreads;
use sim_core::{Capacities, Settings};

use crate::collisions::{self, Departed, Reporter};
use crate::components::tracking::Arrivals;
use crate::error::{Errors, Logged};
use crate::frame::Convert;
use crate::interpolation;
use crate::prelude::*;
use crate::sync::changes::{self, Pending};
use crate::sync::{self, write_back};

/// Three sets, in this order, in the physics' schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PhysicsSystems {
    /// For your systems that go just before a tick.
    Prepare,
    /// The whole tick. It copies what has changed into the [`PhysicsWorld`], steps that, copies back what moved, and sends the
    /// messages.
    StepSimulation,
    /// For your systems that go just after.
    Writeback,
}

/// It is run as one system, so that no write of the game's can fall in the middle of a tick and be lost.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct PhysicsTick;

impl PhysicsTick {
    fn schedule() -> Schedule {
        let systems = (
            follow_tick_rate,
            #[cfg(feature = "mesh")]
            (crate::mesh::hand_out_constructors, crate::mesh::construct_colliders).chain(),
            changes::find_described,
            changes::find_written,
            changes::find_driven,
            sync::reconcile,
            step,
            write_back::write_back_plain,
            write_back::write_back_unplain,
            write_back::write_back_vehicles,
            collisions::report,
        );
        let mut schedule = Schedule::new(Self);
        schedule.set_executor(SingleThreadedExecutor::new()).add_systems(systems.chain());
        schedule
    }
}

fn run_physics_tick(world: &mut World) {
    world.run_schedule(PhysicsTick);
}

/// The physics. Each run of its schedule is one tick, as long as a step of `Time<Fixed>`.
///
/// ```
/// use bevy::prelude::*;
/// use frontend_bevy::{prelude::*, sim_core::Settings};
///
/// let physics = PhysicsPlugins::default().with_settings(Settings::default().with_sleep(false));
/// App::new().add_plugins((MinimalPlugins, physics)).insert_resource(Time::<Fixed>::from_hz(120.0)).update();
/// ```
#[derive(Clone, Debug)]
pub struct PhysicsPlugins {
    schedule: InternedScheduleLabel,
    settings: Settings,
    capacities: Capacities,
    threads: usize,
    interpolation: bool,
}

impl Default for PhysicsPlugins {
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

impl PhysicsPlugins {
    /// In another schedule than `FixedPostUpdate`. In `GgrsSchedule` it rolls back, with the `ggrs` feature.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        let (schedule, settings) = (schedule.intern(), Settings::default());
        Self { schedule, settings, capacities: Capacities::for_bodies(256), threads: 1, interpolation: true }
    }

    /// The core's settings. Their tick rate is not read, and their gravity is the first [`Gravity`] unless there is one.
    #[must_use]
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// The room to start with, to save growing later.
    #[must_use]
    pub fn with_capacities(self, capacities: Capacities) -> Self {
        Self { capacities, ..self }
    }

    /// Shares each tick between this many threads, with the same result. The default is one. The others are the plug-in's own, and
    /// spin during a tick, so ask for no more than there are idle cores.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Whether transforms are eased between ticks. By default they are, in Bevy's fixed schedules.
    #[must_use]
    pub fn with_interpolation(self, interpolation: bool) -> Self {
        Self { interpolation, ..self }
    }

    fn simulation(&self) -> PhysicsWorld {
        let warn = |error: &_| log::warn!("the physics has one thread, since no more would start: {error}");
        let workers = (self.threads > 1).then(|| WorkerThreads::new(self.threads).inspect_err(warn).ok()).flatten();
        let settings = self.settings.with_tick_rate(tick_rate(&Time::default()));
        PhysicsWorld::new(&self.capacities, settings, workers).unwrap_or_else(|error| panic!("PhysicsPlugins: {error}"))
    }

    fn is_fixed(&self) -> bool {
        let fixed = [FixedPreUpdate.intern(), FixedUpdate.intern(), FixedPostUpdate.intern(), FixedLast.intern()];
        fixed.contains(&self.schedule)
    }
}

impl Plugin for PhysicsPlugins {
    fn build(&self, app: &mut App) {
        app.world_mut().get_resource_or_insert_with(|| Gravity(self.settings.gravity.convert()));
        app.insert_resource(self.simulation())
            .init_resource::<Arrivals>()
            .init_resource::<Pending>()
            .init_resource::<Departed>()
            .init_resource::<Logged>()
            .init_resource::<write_back::Unplain>()
            .add_message::<CollisionStart>()
            .add_message::<CollisionEnd>()
            .add_message::<Impact>()
            .add_message::<JointBroken>()
            .add_message::<PhysicsError>();
        changes::watch_removals(app.world_mut());

        let sets = (PhysicsSystems::Prepare, PhysicsSystems::StepSimulation, PhysicsSystems::Writeback);
        app.add_schedule(PhysicsTick::schedule())
            .add_systems(PreStartup, (changes::watch_disabling, follow_tick_rate))
            .configure_sets(self.schedule, sets.chain())
            .add_systems(self.schedule, run_physics_tick.in_set(PhysicsSystems::StepSimulation));

        if self.is_fixed() {
            let after_the_tick = sync::motion::drop_forces_if_paused.after(PhysicsSystems::StepSimulation);
            app.add_systems(self.schedule, after_the_tick.before(PhysicsSystems::Writeback));
        }
        if self.interpolation && self.is_fixed() {
            app.add_systems(FixedMain, interpolation::show_true_poses.before(FixedMain::run_fixed_main))
                .add_systems(RunFixedMainLoop, interpolation::ease.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
        }
        if format!("{:?}", self.schedule) == "GgrsSchedule" {
            #[cfg(feature = "ggrs")]
            app.add_plugins(PhysicsRollbackPlugin);
            #[cfg(not(feature = "ggrs"))]
            panic!("physics in GgrsSchedule must roll back: turn on the `ggrs` feature of frontend-bevy");
        }
    }
}

fn step(mut simulation: ResMut<PhysicsWorld>) {
    simulation.tick();
}

/// A step is whole nanoseconds, so a sixtieth of a second has to be rounded to be 60 Hz.
fn tick_rate(time: &Time<Fixed>) -> f32 {
    let seconds = time.timestep().as_secs_f64();
    let whole = seconds.recip().round();
    (if (whole.recip() - seconds).abs() <= 1e-9 { whole } else { seconds.recip() }) as f32
}

#[derive(SystemParam)]
pub(crate) struct Clocks<'w> {
    fixed: Option<Res<'w, Time<Fixed>>>,
    #[cfg(feature = "ggrs")]
    rollback: crate::rollback::Clock<'w>,
}

impl Clocks<'_> {
    fn tick_rate(&self) -> f32 {
        #[cfg(feature = "ggrs")]
        if let Some(rate) = self.rollback.tick_rate() {
            return rate;
        }
        tick_rate(self.fixed.as_deref().unwrap_or(&Time::default()))
    }
}

pub(crate) fn follow_tick_rate(
    clocks: Clocks,
    mut simulation: ResMut<PhysicsWorld>,
    mut pending: ResMut<Pending>,
    mut reporter: Reporter,
    mut errors: Errors,
) {
    let ended = simulation.set_tick_rate(clocks.tick_rate());
    if let Some(ended) = errors.check(Entity::PLACEHOLDER, "tick rate", ended).flatten() {
        ended.into_iter().for_each(|sides| reporter.end(sides));
        pending.everything = true;
    }
}
