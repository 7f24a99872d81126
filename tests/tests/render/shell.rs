//! The shell's loop, with no window.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use frontend_desktop::{Assets, Desktop, Exit, Game, Options, Shell};
use render_wgpu::Quality;
use sim_assets::Geometry;
use sim_assets::model::Material;
use sim_core::glam::{Vec3, vec3};
use sim_core::input::{Axis, Button, Gatherer, Input};
use sim_core::physics::{BodyDef, Shape};
use sim_core::render::{DrawLimits, Drawable, MaterialId, MeshId, RenderQueue};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Random, Settings, World};
use tests::*;

const TICKS: u64 = 100;

/// Kicks boxes as a script of inputs says, and lets a test steer the shell.
struct Kicker<F> {
    cube: Drawable,
    steer: F,
    /// The world's ticks as each frame began.
    ticks: Vec<u64>,
}

fn scripted(tick: u64) -> Input {
    let (mut random, mut gatherer) = (Random::new(tick), Gatherer::default());
    gatherer.set_button(Button::new(0), random.below(4) == 0);
    gatherer.set_axis(Axis::new(0), random.range(-1.0, 1.0));
    gatherer.take()
}

fn kick(world: &mut World<'_>) -> Result<(), Error> {
    let (input, chosen) = (scripted(world.ticks()), world.random().below(12) as usize);
    let body = world
        .physics
        .ids()
        .nth(chosen)
        .filter(|&it| input.pressed(Button::new(0)) && world.physics.inertia(it).is_ok());
    body.map_or(Ok(()), |body| world.physics.apply_impulse(body, vec3(input.axis(Axis::new(0)), 2.0, 0.0), Vec3::ZERO))
}

impl<F: FnMut(&mut Shell, usize)> Game for Kicker<F> {
    fn frame(&mut self, world: &mut World<'_>, shell: &mut Shell) -> Result<(), Error> {
        (self.steer)(shell, self.ticks.len());
        self.ticks.push(world.ticks());
        Ok(())
    }

    fn tick(&mut self, world: &mut World<'_>, _: &Input) -> Result<(), Error> {
        kick(world)
    }

    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        queue.set_camera(&queue.camera().looking_at(vec3(0.0, 5.0, 30.0), Vec3::ZERO))?;
        world.physics.ids().try_for_each(|body| queue.body(&self.cube, body))
    }
}

fn open() -> Option<(Desktop, Assets, Drawable)> {
    let options =
        Options::new("test").with_headless(true).with_size([32, 24]).with_quality(Quality::LOW).with_threads(2);
    let desktop = gpu().map(|_| Desktop::open(&options).unwrap())?;
    let mut assets = desktop.assets().unwrap();
    let cube = assets.content.add_shape(&Geometry::cuboid(0.5, 0.5, 0.5), &Material::default()).unwrap();
    Some((desktop, assets, cube))
}

fn stack(capacities: Capacities) -> OwnedWorld {
    let mut world = world_with(capacities, Settings::default());
    world.physics.create(&ground()).unwrap();
    (0..11).for_each(|at| {
        _ = world
            .physics
            .create(&BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(Vec3::Y * (0.5 + at as f32)))
            .unwrap()
    });
    world
}

#[test]
fn the_same_inputs_by_tick_give_one_hash_at_any_frame_rate_and_after_a_stall() {
    let Some((mut desktop, assets, cube)) = open() else { return };
    let mut alone = stack(Capacities::for_bodies(12));
    (0..TICKS).for_each(|_| _ = kick(&mut alone).map(|()| alone.tick(&Serial)).unwrap());

    for (rate, stalled_frame) in [(30, None), (60, None), (144, None), (60, Some(20))] {
        let mut world = stack(assets.with_room_to_draw(Capacities::for_bodies(12)));
        let steer = |shell: &mut Shell, frame| {
            shell.frame_time = Some(Duration::from_secs(1) / if Some(frame) == stalled_frame { 1 } else { rate })
        };
        let mut game = Kicker { cube, steer, ticks: Vec::new() };
        desktop.shell.tick_limit = Some(TICKS);
        let report = desktop.play(&mut world, &assets, &mut game).unwrap();
        assert_eq!((world.ticks(), world.hash()), (TICKS, alone.hash()));
        assert!(report.frames.abs_diff(TICKS * u64::from(rate) / 60) <= 6, "{} frames at {rate}", report.frames);
        let most = game.ticks.windows(2).skip(2).map(|it| it[1] - it[0]).max();
        assert_eq!(most, Some(if stalled_frame.is_some() { 6 } else { 60_u64.div_ceil(rate.into()) }));
    }
}

#[test]
fn each_dump_that_is_asked_for_gets_a_file_of_its_own_even_in_the_last_frame() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options::new("test").with_headless(true).with_size([32, 24]).with_quality(Quality::LOW);
    let Some(mut desktop) = gpu().map(|_| Desktop::open(&options.with_dump_folder(folder.path().to_owned())).unwrap())
    else {
        return;
    };
    let mut assets = desktop.assets().unwrap();
    let cube = assets.content.add_shape(&Geometry::cuboid(0.5, 0.5, 0.5), &Material::default()).unwrap();
    let steer = |shell: &mut Shell, frame| {
        (frame >= 2).then(|| shell.dump());
        (frame == 3).then(|| shell.stop());
    };
    let mut world = stack(assets.with_room_to_draw(Capacities::for_bodies(12)));
    desktop.play(&mut world, &assets, &mut Kicker { cube, steer, ticks: Vec::new() }).unwrap();
    let texts = ["dump-3.toml", "dump-3-2.toml"].map(|name| std::fs::read_to_string(folder.path().join(name)).unwrap());
    assert_eq!(texts, [(); 2].map(|()| sim_assets::scene::Dump::new(&world).text()));
}

#[test]
fn a_pause_holds_the_world_and_a_step_is_one_tick() {
    let Some((mut desktop, assets, cube)) = open() else { return };
    let steer = |shell: &mut Shell, frame| match frame {
        2 => shell.paused = true,
        4 => shell.step(),
        7 => shell.stop(),
        _ => {}
    };
    let (mut world, mut game) =
        (stack(assets.with_room_to_draw(Capacities::for_bodies(12))), Kicker { cube, steer, ticks: Vec::new() });
    assert!(!desktop.play(&mut world, &assets, &mut game).unwrap().is_closed);
    assert_eq!(game.ticks, [0, 1, 2, 2, 2, 3, 3, 3]);
}

#[test]
fn a_full_queue_drops_draws_and_counts_them_and_a_world_with_no_room_to_draw_says_so() {
    let Some((mut desktop, mut assets, cube)) = open() else { return };
    assets.limits = DrawLimits::new().with_instances(5);
    (desktop.shell.tick_limit, desktop.shell.shows_overlay) = (Some(3), true);
    let mut game = Kicker { cube, steer: |_: &mut Shell, _| (), ticks: Vec::new() };
    let report =
        desktop.play(&mut stack(assets.with_room_to_draw(Capacities::for_bodies(12))), &assets, &mut game).unwrap();
    assert_eq!((report.frames, report.dropped_draws), (4, 4 * 7));
    says(desktop.play(&mut stack(Capacities::for_bodies(12)), &assets, &mut game), "draw_bytes");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_games_rules_keep_tiny_numbers_on_a_thread_that_flushes_them() {
    struct Halver(f32);
    impl Game for Halver {
        fn tick(&mut self, _: &mut World<'_>, _: &Input) -> Result<(), Error> {
            self.0 *= 0.5;
            Ok(())
        }

        fn draw(&self, _: &World<'_>, _: &mut RenderQueue<'_>) -> Result<(), Error> {
            Ok(())
        }
    }

    let Some((mut desktop, assets, _)) = open() else { return };
    let (mut world, mut game) =
        (stack(assets.with_room_to_draw(Capacities::for_bodies(12))), Halver(f32::MIN_POSITIVE));
    desktop.shell.tick_limit = Some(3);
    float_mode::in_mode(float_mode::FLUSH_TO_ZERO, || desktop.play(&mut world, &assets, &mut game)).unwrap();
    assert_eq!(game.0.to_bits(), f32::MIN_POSITIVE.to_bits() / 8);
}

/// Does something in its third frame, and notes how it is finished.
struct Ender<'a> {
    act: &'a dyn Fn(&mut Shell),
    mesh: Drawable,
    exits: Vec<(Exit, u64)>,
}

impl Game for Ender<'_> {
    fn frame(&mut self, world: &mut World<'_>, shell: &mut Shell) -> Result<(), Error> {
        (world.ticks() == 2).then(|| (self.act)(shell));
        Ok(())
    }

    fn tick(&mut self, _: &mut World<'_>, _: &Input) -> Result<(), Error> {
        Ok(())
    }

    fn draw(&self, _: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        queue.mesh(&self.mesh, sim_core::Transform::at(Vec3::NEG_Z * 5.0));
        Ok(())
    }

    fn finish(&mut self, world: &mut World<'_>, exit: Exit) -> Result<(), frontend_desktop::Error> {
        self.exits.push((exit, world.ticks()));
        Err("the disk is full".to_owned().into())
    }
}

#[test]
fn a_game_is_finished_once_after_a_stop_a_rendering_error_a_panic_or_a_lost_device() {
    let Some((mut desktop, assets, cube)) = open() else { return };
    let (device, missing) =
        (desktop.gpu().device.clone(), Drawable::new(MeshId::new(7), MaterialId::new(0), Vec3::ZERO, 1.0));
    desktop.shell.tick_limit = Some(9);
    let mut end = |mesh, act: &dyn Fn(&mut Shell), words, exit| {
        let mut world = stack(assets.with_room_to_draw(Capacities::for_bodies(12)));
        let mut game = Ender { act, mesh, exits: Vec::new() };
        let played = catch_unwind(AssertUnwindSafe(|| desktop.play(&mut world, &assets, &mut game)));
        says(played.unwrap_or_else(|_| Err("it panicked".to_owned().into())), words);
        assert_eq!(game.exits, [exit]);
    };
    end(cube, &Shell::stop, "the disk is full", (Exit::Stopped, 2));
    end(missing, &|_| (), "no mesh 7", (Exit::Failed, 1));
    end(cube, &|_| panic!("as planned"), "it panicked", (Exit::Failed, 2));
    end(cube, &|_| device.destroy(), "the graphics device failed", (Exit::Failed, 3));
}
