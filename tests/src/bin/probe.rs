//! A game for the tests to run in a real window. It has some of everything, and says what the shell tells it.
//!
//! `probe FRAMES INSTANCES LIGHTS [vec|malloc|every|error|quit|custom]` stops after that many frames, unless that is 0. It may
//! plant allocations in each, an error, or the system's own way to quit; or also draw two viewports of
//! [custom things](Custom).

use std::f32::consts::TAU;
use std::time::Duration;

use alloc_guard::{GuardedAllocator, Library, Policy};
use frontend_desktop::{Action, Assets, Exit, Fault, Game, InputMap, Options, Shell};
use render_wgpu::{Quality, Shader, Typeface, Viewport, Wgsl};
use sim_assets::model::Material;
use sim_assets::{Audio, EnvironmentMap, Geometry};
use sim_core::animation::AnimatorId;
use sim_core::audio::{Cue, SoundId};
use sim_core::glam::{Vec2, Vec3, vec3};
use sim_core::input::{Axis, Button, Input};
use sim_core::particles::{Pool, Spray};
use sim_core::physics::{BodyDef, BodyId, Shape};
use sim_core::render::{
    Drawable, Environment, Fog, Light, ModelPart, ParticleStyle, PassId, RenderQueue, Sprite, Sun, TextStyle,
};
use sim_core::{Capacities, Error, Transform, World};

#[global_allocator]
static ALLOCATOR: GuardedAllocator = GuardedAllocator;

const BEEP: Button = Button::new(0);
const CAPTURE: Button = Button::new(1);
const LOSE: Button = Button::new(2);
const SHRINK: Button = Button::new(3);
const QUALITY: Button = Button::new(4);
const WALK: Axis = Axis::new(0);
const LOOK: Axis = Axis::new(1);

struct Probe {
    /// As on the command line.
    counts: [u32; 3],
    planted: Option<String>,
    custom: Option<Custom>,
    cube: Drawable,
    bodies: Vec<BodyId>,
    puppet: (ModelPart, AnimatorId),
    typeface: Typeface,
    frames: u32,
    beeps: u32,
    walk: f32,
    looked: f32,
}

/// A material and a pass of its own, under an environment map and fog.
struct Custom {
    look: Drawable,
    pass: PassId,
    shaders: [Shader; 2],
    environment: Environment,
}

impl Custom {
    fn new(content: &mut render_wgpu::Content) -> Result<Self, frontend_desktop::Error> {
        let water = Wgsl::new("water", include_str!("../../../frontend-desktop/examples/waves/water.wgsl"));
        let outline = Wgsl::new("outline", include_str!("../../../frontend-desktop/examples/outline/outline.wgsl"));
        let (material, waves) = content.add_custom_material(&Material::coloured([1.0; 3]), &water)?;
        let ((pass, ink), mesh) =
            (content.add_screen_pass(&outline)?, content.add_mesh(&Geometry::sphere(1.0).primitive())?);
        let map = content.add_environment_map(&EnvironmentMap::from_fn(8, Vec3::abs)?)?;
        let environment = Environment::default().with_map(map).with_fog(Fog::new(Vec3::ONE, 0.01));
        Ok(Self { look: content.drawable(mesh, material)?, pass, shaders: [waves, ink], environment })
    }
}

impl Game for Probe {
    fn viewports(&self) -> &[Viewport] {
        const SPLIT: &[Viewport] = &[Viewport::new(0.0, 0.0, 0.3, 1.0), Viewport::new(0.3, 0.0, 0.7, 1.0)];
        if self.custom.is_some() { SPLIT } else { &[] }
    }

    fn draw_viewport(&self, _: &World<'_>, queue: &mut RenderQueue<'_>, index: usize) -> Result<(), Error> {
        let Some(custom) = &self.custom else { return Ok(()) };
        custom.shaders[index].set_parameters(&[self.frames as f32; 4]);
        queue.set_camera(&queue.camera().looking_at(vec3(0.0, 5.0, 9.0), Vec3::Y * 4.0))?;
        queue.environment(&custom.environment)?;
        queue.sun(Sun::new(Vec3::NEG_ONE, Vec3::ONE));
        queue.mesh(&custom.look, Transform::at(Vec3::Y * 3.0));
        queue.styled_particles(Pool::Simulated, &ParticleStyle::new().with_image(Sprite::PLAIN).with_softness(0.3))?;
        queue.pass(custom.pass)
    }

    fn frame(&mut self, world: &mut World<'_>, shell: &mut Shell) -> Result<(), Error> {
        let (input, [width, height]) = (shell.input(), shell.size());
        shell.captures_cursor ^= input.pressed(CAPTURE);
        shell.quality = if input.pressed(QUALITY) { Quality::MEDIUM } else { shell.quality };
        let faults = [
            (input.pressed(LOSE), Fault::LostSurface),
            (input.pressed(SHRINK), Fault::ZeroSize),
            (self.planted.as_deref() == Some("vec"), Fault::RendererAllocates),
            (self.planted.as_deref() == Some("quit"), Fault::Terminate),
        ];
        shell.fault = faults.into_iter().find(|it| it.0).map(|it| it.1);
        if self.counts[0] > 0 {
            shell.frame_time = Some(Duration::from_secs(1) / 60);
            (shell.shows_overlay, shell.shows_colliders) = (self.frames > 100, self.frames > 120);
        }
        self.frames += u32::from(shell.is_visible());
        if self.frames == self.counts[0] {
            shell.stop();
        }
        let flags = [shell.is_focused(), shell.is_visible(), shell.shows_overlay, shell.captures_cursor];
        let [focused, visible, overlay, captures] = flags.map(u8::from);
        println!(
            "frames={} ticks={} width={width} height={height} scale={} focused={focused} visible={visible} \
             overlay={overlay} captures={captures} msaa={} beeps={} walk={} looked={}",
            self.frames,
            world.ticks(),
            shell.scale(),
            u8::from(shell.quality.msaa),
            self.beeps,
            self.walk,
            self.looked,
        );
        Ok(())
    }

    fn finish(&mut self, _: &mut World<'_>, exit: Exit) -> Result<(), frontend_desktop::Error> {
        // It may allocate.
        println!("finished_{}=1", format!("{exit:?}").to_lowercase());
        Ok(())
    }

    fn tick(&mut self, world: &mut World<'_>, input: &Input) -> Result<(), Error> {
        (self.walk, self.looked) = (input.axis(WALK), self.looked + input.axis(LOOK));
        if input.pressed(BEEP) || (self.counts[0] > 0 && world.ticks().is_multiple_of(30)) {
            self.beeps += 1;
            world.audio.play(&Cue::new(SoundId::new(0)))?;
        }
        Ok(())
    }

    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        match self.planted.as_deref() {
            Some(planted @ ("malloc" | "every")) => allocate_behind_rusts_back(planted == "every"),
            Some("error") if self.frames == 3 => queue.body(&self.cube, BodyId::default())?,
            _ => {}
        }
        let spot = |at: u32, count: u32| {
            let (sine, cosine) = libm::sincosf(at as f32 * 2.4);
            vec3(cosine, 0.0, sine) * (3.0 + 6.0 * at as f32 / count as f32)
        };
        queue.set_camera(&queue.camera().looking_at(vec3(0.0, 12.0, 20.0), Vec3::ZERO))?;
        queue.sun(Sun::new(vec3(1.0, -2.0, -1.0), Vec3::splat(2.0)));
        let [_, instances, lights] = self.counts;
        (0..instances).for_each(|at| queue.mesh(&self.cube, Transform::at(spot(at, instances))));
        (0..lights).for_each(|at| queue.light(Light::point(spot(at, lights) + Vec3::Y, vec3(3.0, 1.0, 0.5), 3.0)));
        self.bodies.iter().try_for_each(|&body| queue.body(&self.cube, body))?;
        queue.animated(std::slice::from_ref(&self.puppet.0), Transform::at(vec3(0.0, 1.0, 10.0)), self.puppet.1)?;
        queue.particles(Pool::Simulated);

        let (size, style) = (queue.camera().size.as_vec2(), TextStyle::new(self.typeface.font(), 16.0));
        queue.text(&style, Vec2::ZERO, format_args!("tick {}, {:.2} s", world.ticks(), world.ticks() as f32 / 60.0));
        // The tests read this corner off the screen.
        queue.sprite(Sprite::panel(
            size - 8.0,
            Vec2::splat(8.0),
            [200, (self.beeps * 10) as u8, self.frames as u8, 255],
        ));
        Ok(())
    }
}

/// By `malloc`, and maybe in nine other ways.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
fn allocate_behind_rusts_back(in_every_way: bool) {
    use std::hint::black_box;
    unsafe extern "C" {
        fn valloc(bytes: usize) -> *mut libc::c_void;
        fn pvalloc(bytes: usize) -> *mut libc::c_void;
    }
    let (bytes, none, mut aligned) = (black_box(64), black_box(std::ptr::null_mut()), std::ptr::null_mut());
    // SAFETY: each block is freed once, and never used.
    unsafe {
        libc::free(black_box(libc::malloc(bytes)));
        if in_every_way {
            libc::posix_memalign(&mut aligned, 64, bytes);
            let plain = [libc::calloc(1, bytes), libc::realloc(none, bytes), libc::reallocarray(none, 1, bytes)];
            let others =
                [aligned, libc::aligned_alloc(64, bytes), libc::memalign(64, bytes), valloc(bytes), pvalloc(bytes)];
            let copy = libc::strdup(black_box(c"text".as_ptr())).cast();
            plain.into_iter().chain(others).chain([copy]).for_each(|block| libc::free(black_box(block)));
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn allocate_behind_rusts_back(_: bool) {}

fn load(world: &mut World<'_>, assets: &mut Assets) -> Result<Probe, frontend_desktop::Error> {
    let argument = |at: usize| std::env::args().nth(at);
    world.physics.create(&tests::ground())?;
    let place =
        |at: u32| vec3((at % 5) as f32 * 0.5, 1.0 + (at / 25) as f32, (at / 5 % 5) as f32 * 0.5) + at as f32 * 0.003;
    let bodies = (0..100).map(|at| world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.2, 0.2, 0.2)).at(place(at))));
    let bodies = bodies.collect::<Result<_, _>>()?;
    world.particles.add_emitter(&Spray::default().at(Vec3::Y * 5.0).with_speed(4.0).with_size(0.2), 500.0)?;
    // A quarter of a second at 1 kHz.
    let tone: Vec<_> = (0..6000).map(|at| (libm::sinf(at as f32 * TAU / 24.0) * 16_000.0) as i16).collect();
    assets.add_sound(Audio::new(&tone, 1, 24_000)?);
    println!("loaded");
    Ok(Probe {
        counts: [1, 2, 3].map(|at| argument(at).and_then(|it| it.parse().ok()).expect("three counts")),
        planted: argument(4),
        custom: argument(4).filter(|it| it == "custom").map(|_| Custom::new(&mut assets.content)).transpose()?,
        cube: assets.content.add_shape(&Geometry::cuboid(0.2, 0.2, 0.2), &Material::coloured([0.5; 3]))?,
        bodies,
        puppet: tests::puppet(world, &mut assets.content),
        typeface: assets.typeface.clone(),
        frames: 0,
        beeps: 0,
        walk: 0.0,
        looked: 0.0,
    })
}

fn main() -> Result<(), frontend_desktop::Error> {
    let controls = InputMap::new(&[
        Action::button("beep", BEEP, "Space, PadSouth"),
        Action::button("capture", CAPTURE, "C"),
        Action::button("lose", LOSE, "L"),
        Action::button("shrink", SHRINK, "Z"),
        Action::button("quality", QUALITY, "MouseRight"),
        Action::axis("walk", WALK, "D, -A, LeftStickY"),
        Action::axis("look", LOOK, "MouseX"),
    ])?;
    let mut quality = if std::env::args().nth(1).is_some_and(|it| it == "0") { Quality::LOW } else { Quality::HIGH };
    quality.shadow_texels = 256;
    let options = Options::new("probe").with_size([240, 160]).with_input_map(controls).with_quality(quality);
    let capacities = Capacities::for_bodies(101).with_particles(600).with_emitters(1).with_sounds(16);
    let capacities = capacities.with_rigs(1).with_rig_bytes(tests::PUPPET_BYTES).with_animators(1);
    let report = frontend_desktop::run(&options.with_policy(Policy::Trap).with_threads(2), capacities, load)?;
    let [ours, wgpu] = [report.allocations, report.foreign_allocations(Library::Wgpu)].map(Option::unwrap);
    let (closed, sound, dropped) =
        (u8::from(report.is_closed), u8::from(report.had_sound), report.dropped.total() + report.dropped_draws);
    println!("drawn={} ours={ours} wgpu={wgpu} closed={closed} sound={sound} dropped={dropped}", report.frames);
    Ok(())
}
