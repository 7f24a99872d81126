//! A scene's state after each tick, whichever engine ran it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sim_assets::scene::Scene;
use sim_core::glam::{DQuat, DVec3};
use sim_core::physics::BodyKind;

/// Runs a scene for its ticks, and reports each.
pub type Engine<'a> = dyn Fn(&Scene) -> Result<Vec<Tick>, Stop> + 'a;

/// Why there is no figure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Stop {
    /// The scene has this, which cannot be passed on to the engine.
    NotGiven(String),
    /// The engine was given the scene, and this went wrong.
    Failed(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotGiven(what) => write!(out, "not given, since it has {what}"),
            Self::Failed(cause) => out.write_str(cause),
        }
    }
}

/// What one tick did, and the state after it.
#[derive(Clone, Default)]
pub struct Tick {
    /// Those that are not static, in the scene's order.
    pub bodies: Vec<BodyState>,
    /// Where each character's feet are.
    pub characters: Vec<DVec3>,
    /// How many bodies entered a sensor.
    pub sensor_entries: usize,
    /// The closing speed of each impact that was reported.
    pub impact_speeds: Vec<f64>,
    /// How long the engine took.
    pub milliseconds: f64,
}

/// Where a body is, and how it moves.
#[derive(Clone, Copy)]
pub struct BodyState {
    /// Of its origin.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Of its centre of mass.
    pub velocity: DVec3,
    /// About the world's axes.
    pub spin: DVec3,
    /// Whether the engine has put it to sleep.
    pub asleep: bool,
}

impl BodyState {
    pub(super) fn speed(&self) -> f64 {
        self.velocity.length()
    }

    /// Where a point in its frame is in the world.
    pub(super) fn place(&self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }
}

pub(super) struct Run {
    pub ticks: Vec<Tick>,
    names: Vec<Option<Arc<str>>>,
}

pub(super) fn run(engine: &Engine<'_>, ticks: u64, text: &str) -> Result<Run, Stop> {
    let mut scene = Scene::parse(text, "case.toml".as_ref()).map_err(|cause| Stop::Failed(cause.to_string()))?;
    scene.ticks = ticks;
    let moving = scene.bodies().into_iter().filter(|body| body.definition.kind != BodyKind::Static);
    let names = moving.map(|body| body.name).collect();
    let ticks = engine(&scene)?;
    // Such a body would pass a case that counts those on the wrong side of something.
    if ticks.iter().flat_map(|tick| &tick.bodies).any(|it| !it.position.is_finite() || !it.velocity.is_finite()) {
        return Err(Stop::Failed("a body's state is not finite".to_owned()));
    }
    Ok(Run { ticks, names })
}

impl Run {
    pub fn after(&self, ticks: u64) -> &Tick {
        &self.ticks[ticks as usize - 1]
    }

    pub fn last(&self) -> &Tick {
        self.after(self.ticks.len() as u64)
    }

    pub fn body_after(&self, name: &str, ticks: u64) -> BodyState {
        let index = self.names.iter().position(|it| it.as_deref() == Some(name));
        self.after(ticks).bodies[index.expect("the scene has a moving body of that name")]
    }

    /// At the end.
    pub fn body(&self, name: &str) -> BodyState {
        self.body_after(name, self.ticks.len() as u64)
    }

    pub fn mean_milliseconds(&self) -> f64 {
        self.ticks.iter().map(|tick| tick.milliseconds).sum::<f64>() / self.ticks.len() as f64
    }
}
