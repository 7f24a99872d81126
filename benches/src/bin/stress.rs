//! The `stress` frame: 50,000 instances, 2,000 of them dynamic bodies, under 256 moving lights and a sun.
//!
//! It plays headless in the desktop shell, and prints the times in the shape of the sample game's report. `bench frame`
//! runs it.

use std::time::{Duration, Instant};

use clap::Parser;
use frontend_desktop::render_wgpu::Quality;
use frontend_desktop::{Assets, Error, Game, Options, Shell};
use serde_json::json;
use sim_assets::Geometry;
use sim_assets::files::{self, FileKind};
use sim_assets::model::Material;
use sim_assets::timing::Samples;
use sim_core::glam::{Vec3, vec3};
use sim_core::input::Input;
use sim_core::lanes::Simd;
use sim_core::physics::{BodyDef, BodyId, Shape};
use sim_core::render::{DrawLimits, Drawable, Light, Placements, RenderQueue, Sun};
use sim_core::telemetry::FrameTimes;
use sim_core::{Capacities, Phase, Random, Settings, World};

#[global_allocator]
static ALLOCATOR: frontend_desktop::alloc_guard::GuardedAllocator = frontend_desktop::alloc_guard::GuardedAllocator;

const INSTANCES: u32 = 50_000;
const BODIES: u32 = 2000;
const LIGHTS: u32 = 256;
/// Of scenery, each with a mesh and a material of its own.
const KINDS: u32 = 16;
/// Half the side of the field, in metres.
const FIELD: f32 = 100.0;
/// Half the side of the clearing in which the bodies are stirred.
const CLEARING: f32 = 20.0;

#[derive(Parser)]
struct Arguments {
    #[arg(long)]
    ticks: u64,
    #[arg(long, num_args = 2)]
    size: Vec<u32>,
    #[arg(long)]
    simd: String,
    #[arg(long)]
    threads: usize,
    #[arg(long)]
    screenshot: Option<std::path::PathBuf>,
}

struct Stress {
    bodies: Vec<(Drawable, BodyId)>,
    /// Each with its x, y and z.
    scenery: Vec<(Drawable, [Vec<f32>; 3])>,
    /// Each swings between two places, in its colour.
    lights: Vec<[Vec3; 3]>,
    ticks: u64,
    times: Times,
}

#[derive(Default)]
struct Times {
    first_frame: Option<Instant>,
    frame: Samples,
    physics: Samples,
    submit: Samples,
    wait: Samples,
    /// The slowest frame, with its tick.
    worst: Option<(u64, FrameTimes)>,
}

fn main() -> Result<(), Error> {
    let (started, arguments) = (Instant::now(), Arguments::parse());
    files::check_outputs(&[(arguments.screenshot.as_deref(), FileKind::PNG)], [])?;
    let options = Options::new("stress")
        .with_headless(true)
        .with_size([arguments.size[0], arguments.size[1]])
        .with_quality(Quality::HIGH)
        .with_threads(arguments.threads)
        .with_limits(DrawLimits::new().with_instances(INSTANCES).with_lights(LIGHTS));
    let mut desktop = frontend_desktop::Desktop::open(&options)?;
    let mut assets = desktop.assets()?;
    let capacities = assets.with_room_to_draw(Capacities::for_bodies(BODIES + 2));
    let mut region = sim_core::memory::HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default().with_sleep(false))?;
    world.set_simd(Simd::named(&arguments.simd)?);
    let mut stress = Stress::new(&mut world, &mut assets, arguments.ticks)?;
    let played = desktop.play(&mut world, &assets, &mut stress)?;
    if let Some(path) = &arguments.screenshot {
        desktop.screenshot(&mut world, &assets, &stress)?.save(path)?;
    }
    let Times { first_frame, frame, physics, submit, wait, worst } = stress.times;
    let worst = worst.map(|(tick, times)| {
        let phases = Phase::ALL.iter().map(|&phase| (phase.name().to_owned(), json!(times.phase(phase) as f64 / 1e6)));
        json!({ "tick": tick, "phases_ms": serde_json::Map::from_iter(phases) })
    });
    let report = json!({
        "ticks": world.ticks(),
        "allocations": played.allocations,
        "dropped": played.dropped.total() + played.dropped_draws,
        "startup_ms": first_frame.map(|first| (first - started).as_secs_f64() * 1e3),
        "frame_ms": frame.spread(),
        "physics_ms": physics.spread(),
        "submit_ms": submit.spread(),
        "wait_ms": wait.spread(), "worst_frame": worst,
    });
    println!("{report}");
    Ok(())
}

impl Stress {
    fn new(world: &mut World<'_>, assets: &mut Assets, ticks: u64) -> Result<Self, Error> {
        let (bodies, mut random) = (Self::bodies(world, assets)?, Random::new(5));
        let (count, mut scenery) = (INSTANCES - bodies.len() as u32, Vec::new());
        for kind in 0..KINDS {
            let shape = Geometry::cuboid(0.3, 0.2 + 0.2 * (kind % 4) as f32, 0.3);
            let look =
                assets.content.add_shape(&shape, &Material::coloured([0.2 + 0.2 * (kind / 4) as f32, 0.5, 0.5]))?;
            let outside = |at: &Vec3| at.abs().max_element() > CLEARING;
            let places = std::iter::repeat_with(|| anywhere(&mut random, 0.2)).filter(outside);
            let places: Vec<_> = places.take(((count + kind) / KINDS) as usize).collect();
            scenery.push((look, [0, 1, 2].map(|axis| places.iter().map(|at| at[axis]).collect())));
        }
        let light = |_| {
            let (from, colour) = (anywhere(&mut random, 3.0), (random.direction().abs() + 0.2) * 40.0);
            [from, from + random.direction().with_y(0.0) * 10.0, colour]
        };
        Ok(Self { bodies, scenery, lights: (0..LIGHTS).map(light).collect(), ticks, times: Times::default() })
    }

    /// Five layers that touch from the first tick, and a paddle that ploughs through them.
    fn bodies(world: &mut World<'_>, assets: &mut Assets) -> Result<Vec<(Drawable, BodyId)>, Error> {
        let mut look = |shape, colour| -> Result<_, Error> {
            let geometry = Geometry::of_shape(&world.physics, shape)?;
            Ok((assets.content.add_shape(&geometry, &Material::coloured(colour))?, shape))
        };
        let ground = look(Shape::cuboid(FIELD, 0.5, FIELD), [0.3; 3])?;
        let paddle = look(Shape::cuboid(CLEARING, 0.5, 0.2), [0.8, 0.1, 0.1])?;
        let layers = [
            look(Shape::cuboid(0.5, 0.5, 0.5), [0.8, 0.5, 0.2])?,
            look(Shape::cuboid(0.55, 0.5, 0.4), [0.6, 0.3, 0.1])?,
        ];
        let mut definitions = vec![
            (ground.0, BodyDef::fixed(ground.1).at(Vec3::Y * -0.5)),
            (paddle.0, BodyDef::kinematic(paddle.1).at(Vec3::Y * 0.5).with_spin(Vec3::Y * 0.1)),
        ];
        definitions.extend((0..BODIES).map(|index| {
            let (x, z, layer) = (index % 20, index / 20 % 20, index / 400);
            let (look, shape) = layers[layer as usize % 2];
            let aside = 0.3 * (layer % 2) as f32 - 11.875;
            let gap = if z < 10 { -0.5 } else { 0.5 };
            let at = vec3(1.25 * x as f32 + aside, 0.5 + layer as f32, 1.25 * z as f32 + aside + gap);
            (look, BodyDef::dynamic(shape).at(at))
        }));
        definitions.iter().map(|(look, body)| Ok((*look, world.physics.create(body)?))).collect()
    }
}

fn anywhere(random: &mut Random, height: f32) -> Vec3 {
    vec3(random.range(-FIELD, FIELD), height, random.range(-FIELD, FIELD))
}

impl Game for Stress {
    fn tick(&mut self, _: &mut World<'_>, _: &Input) -> Result<(), sim_core::Error> {
        Ok(())
    }

    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), sim_core::Error> {
        // From here, every instance is in view and in reach of the shadows.
        queue.set_camera(&queue.camera().looking_at(vec3(0.0, 110.0, 190.0), Vec3::ZERO))?;
        queue.sun(Sun::new(vec3(1.0, -2.0, -1.0), Vec3::ONE).with_shadow_distance(400.0));
        let swing = ((world.ticks() % 240) as f32 / 120.0 - 1.0).abs();
        self.lights
            .iter()
            .for_each(|&[from, to, colour]| queue.light(Light::point(from + (to - from) * swing, colour, 12.0)));
        for (look, columns) in &self.scenery {
            queue.meshes(look, &Placements::at(columns.each_ref().map(Vec::as_slice)))?;
        }
        self.bodies.iter().try_for_each(|(look, body)| queue.body(look, *body))
    }

    fn frame(&mut self, world: &mut World<'_>, shell: &mut Shell) -> Result<(), sim_core::Error> {
        self.times.first_frame.get_or_insert_with(Instant::now);
        if let Some(last) = shell.last_frame() {
            let physics = Phase::ALL.iter().filter(|phase| phase.is_physics()).map(|&phase| last.phase(phase));
            self.times.frame.add(Duration::from_nanos(last.nanoseconds()));
            self.times.physics.add(Duration::from_nanos(physics.sum()));
            self.times.submit.add(Duration::from_nanos(last.phase(Phase::Submit)));
            self.times.wait.add(shell.last_wait());
            if self.times.worst.is_none_or(|worst| worst.1.nanoseconds() < last.nanoseconds()) {
                self.times.worst = Some((world.ticks(), last));
            }
        }
        if world.ticks() >= self.ticks {
            shell.stop();
        }
        Ok(())
    }
}
