//! What the peers have in common: being given a scene, and being run.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use sim_assets::TriangleMesh;
use sim_assets::scene::{Content, Materials, Scene, SceneBody};
use sim_core::Settings;
use sim_core::glam::{Vec2, vec3};
use sim_core::physics::{BodyDef, BodyKind, JointDef, JointKind};

use crate::cases::{BodyState, Stop, Tick};

/// Or what the scene has that cannot be passed on.
pub type Given<T> = Result<T, &'static str>;

/// The widest limit of an angle that Box3D keeps. Neither peer counts whole turns.
const WIDEST_LIMIT_RADIANS: f32 = 0.99 * std::f32::consts::PI;

/// All else is left at the engine's defaults.
#[derive(Clone, Copy)]
pub struct Tuning {
    pub threads: u32,
    pub sub_steps: u32,
    /// Multiplies the frequencies of soft contacts and joints.
    pub stiffening: f32,
    /// Whether dynamic bodies are swept against each other too.
    pub is_continuous: bool,
}

/// A peer's world.
pub trait Engine {
    type Body: Copy;
    fn new(settings: &Settings, tuning: Tuning) -> Self;
    /// `stored` takes the place of the definition's shape. `is_sensed` says that the scene has a sensor.
    fn add(&mut self, body: &BodyDef, stored: Option<&Content>, is_sensed: bool) -> Given<Self::Body>;
    fn join(&mut self, joint: &JointDef, bodies: [Self::Body; 2]) -> Given<()>;
    fn ignore(&mut self, bodies: [Self::Body; 2]);
    fn step(&mut self);
    fn state(&self, body: Self::Body) -> BodyState;
    /// Adds the sensor entries and the impacts of the last step.
    fn report_events(&mut self, tick: &mut Tick);
}

pub struct Loaded<E: Engine> {
    pub engine: E,
    /// The bodies that are not static.
    pub moving: Vec<E::Body>,
}

impl<E: Engine> Loaded<E> {
    pub fn new(scene: &Scene, tuning: Tuning) -> Given<Self> {
        refuse([
            (!scene.vehicles().is_empty(), "a vehicle"),
            (!scene.waters().is_empty(), "water"),
            (!scene.cloths().is_empty(), "cloth"),
        ])?;
        Self::new_bodies(scene, tuning)
    }

    /// With the scene's bodies and joints alone.
    pub fn new_bodies(scene: &Scene, tuning: Tuning) -> Given<Self> {
        refuse([(scene.has_events(), "timed events"), (!scene.characters().is_empty(), "a character")])?;
        let bodies = scene.bodies();
        let is_sensed = bodies.iter().any(|body| body.definition.sensor);
        let (mut engine, mut moving, mut named) = (E::new(&scene.settings, tuning), Vec::new(), HashMap::new());
        for SceneBody { definition, shared, name, .. } in &bodies {
            let stored = shared.as_ref().map(|shared| &*shared.0);
            check_body(definition, stored)?;
            let mesh = stored.and_then(triangulated);
            let body = engine.add(definition, mesh.as_ref().or(stored), is_sensed)?;
            moving.extend((definition.kind != BodyKind::Static).then_some(body));
            named.extend(name.clone().map(|name| (name, body)));
        }
        for names in scene.ignored_pairs() {
            engine.ignore(names.map(|name| named[&name]));
        }
        for (joint, names) in scene.joints() {
            check_joint(&joint)?;
            engine.join(&joint, names.map(|name| named[&name]))?;
        }
        Ok(Self { engine, moving })
    }

    /// Returns the milliseconds that it took.
    pub fn step(&mut self) -> f64 {
        let start = Instant::now();
        self.engine.step();
        start.elapsed().as_secs_f64() * 1e3
    }

    pub fn states(&self) -> Vec<BodyState> {
        self.moving.iter().map(|&body| self.engine.state(body)).collect()
    }
}

/// Runs a scene for the hard cases.
pub fn ticks_of<E: Engine>(scene: &Scene, tuning: Tuning) -> Result<Vec<Tick>, Stop> {
    let mut loaded = Loaded::<E>::new(scene, tuning).map_err(|what| Stop::NotGiven(what.to_owned()))?;
    let ticks = (0..scene.ticks).map(|_| {
        let mut tick = Tick { milliseconds: loaded.step(), bodies: loaded.states(), ..Tick::default() };
        loaded.engine.report_events(&mut tick);
        tick
    });
    Ok(ticks.collect())
}

/// Fails with the first of these things that is present.
pub fn refuse<const N: usize>(things: [(bool, &'static str); N]) -> Given<()> {
    things.into_iter().find(|thing| thing.0).map_or(Ok(()), |thing| Err(thing.1))
}

/// It lists what is passed on, so that a key which is added to scenes is refused.
fn check_body(body: &BodyDef, stored: Option<&Content>) -> Given<()> {
    let mut given = BodyDef::dynamic(body.shape).at(body.position).with_rotation(body.rotation);
    (given.kind, given.velocity, given.spin) = (body.kind, body.velocity, body.spin);
    (given.density, given.friction, given.restitution) = (body.density, body.friction, body.restitution);
    (given.mass, given.centre_of_mass, given.inertia) = (body.mass, body.centre_of_mass, body.inertia);
    (given.layer, given.mask, given.gravity_scale) = (body.layer, body.mask, body.gravity_scale);
    (given.sensor, given.events) = (body.sensor, body.events);
    let has_materials = matches!(stored, Some(Content::Mesh(_, it) | Content::HeightField(.., it)) if !it.1.is_empty());
    refuse([
        (body.remainder != sim_core::glam::Vec3::ZERO, "a place that needs double precision"),
        (given != *body, "damping, a locked axis, or a one-way or moving surface"),
        (has_materials, "materials for triangles"),
    ])
}

fn check_joint(joint: &JointDef) -> Given<()> {
    let is_driven = joint.motor.is_some() || joint.spring.is_some();
    let is_wide = joint.limits.is_some_and(|limits| limits.iter().any(|it| it.abs() > WIDEST_LIMIT_RADIANS));
    refuse([
        (joint.breaking_force.is_some() || joint.breaking_torque.is_some(), "a joint that breaks"),
        (joint.drive.is_some(), "a joint with a drive"),
        (joint.kind == JointKind::Ball && is_driven, "a ball joint with a motor or a spring"),
        (joint.kind != JointKind::Slider && is_wide, "a limit beyond half a turn"),
    ])
}

/// A height field as a mesh, so that the peers meet the very triangles that we do.
fn triangulated(stored: &Content) -> Option<Content> {
    let &Content::HeightField(ref heights, columns, Vec2 { x: across, y: along }, _) = stored else { return None };
    let (rows, centred) =
        (heights.len() / columns, |index: usize, count: usize| index as f32 - (count - 1) as f32 / 2.0);
    let vertex =
        |at: usize| vec3(centred(at % columns, columns) * across, heights[at], centred(at / columns, rows) * along);
    let corners = (0..(rows - 1) * columns).filter(|at| at % columns < columns - 1);
    let triangles = corners.flat_map(|at| [[at, at + columns, at + 1], [at + columns, at + columns + 1, at + 1]]);
    let triangles = triangles.map(|triangle| triangle.map(|index| index as u32)).collect();
    let mesh = TriangleMesh::new((0..heights.len()).map(vertex).collect(), triangles);
    Some(Content::Mesh(Arc::new(mesh), Materials::default()))
}
