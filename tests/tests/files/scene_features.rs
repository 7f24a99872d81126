//! Drives, vehicles, water, cloth and far places, as scene files have them.

use sim_assets::scene::{Scene, Stage};
use sim_core::glam::{DVec3, Vec3};
use sim_core::physics::Body;
use sim_core::{OwnedWorld, World};
use tests::*;

const CAR: &str = "[[body]]\nkind = 'static'\nshape.box = [200, 1, 200]\nposition = [0, -1, 0]\n\
    [[body]]\nname = 'chassis'\nshape.box = [2, 0.3, 0.9]\nposition = [0, 0.65, 0]\nmass = 1000\n\
    [[vehicle]]\nname = 'car'\nbody = 'chassis'\ntorque = 700\nwheels = [\n\
    { position = [1.3, -0.3, 0.8], radius = 0.35, steers = true }, { position = [1.3, -0.3, -0.8], radius = 0.35, steers = true },\n\
    { position = [-1.3, -0.3, 0.8], radius = 0.35, driven = true }, { position = [-1.3, -0.3, -0.8], radius = 0.35, driven = true },\n]\n";
const SHEET: &str = "[[cloth]]\nname = 'sheet'\ncorners = [[0, 2, 0], [2, 2, 0], [0, 2, 1]]\npoints = [5, 3]\n";

fn parse(text: &str) -> Result<Scene, sim_assets::Error> {
    Scene::parse(text, "scene.toml".as_ref())
}

fn after(ticks: u32, text: &str) -> (OwnedWorld, Stage) {
    let (mut world, stage) = play(&parse(text).unwrap());
    for _ in 0..ticks {
        stage.apply_events(&mut world).unwrap();
        run(&mut world, 1);
    }
    (world, stage)
}

fn body(world: &World<'_>, stage: &Stage, name: &str) -> Body {
    world.physics.body(stage.named(world, name).next().unwrap()).unwrap()
}

#[test]
fn an_event_sets_only_the_controls_that_it_gives_by_either_name() {
    let events =
        "[[event]]\ntick = 60\nchange = 'car'\nthrottle = 1\n[[event]]\ntick = 120\nchange = 'chassis'\nsteer = 0.1\n";
    let (world, stage) = after(180, &format!("{CAR}{events}"));
    let (id, name) = stage.vehicles(&world).next().unwrap();
    let car = world.physics.vehicle(id).unwrap();
    assert_eq!((name, car.controls.throttle, car.controls.steer), (Some("car"), 1.0, 0.1));
    assert!((car.speed - 4.0).abs() < 0.15 && body(&world, &stage, "chassis").position.z < -0.1, "{car:?}");
}

#[test]
fn a_body_that_is_added_later_gets_its_wheels() {
    let (world, stage) = after(90, &format!("{CAR}throttle = 1\n[[event]]\ntick = 30\nadd = 'chassis'\n"));
    assert!((body(&world, &stage, "chassis").velocity.x - 2.0).abs() < 0.1);
}

#[test]
fn a_drives_target_is_about_the_worlds_axes_as_they_were_at_the_start() {
    let arm = "gravity = [0, 0, 0]\n[[body]]\nname = 'a'\nkind = 'static'\nshape.sphere = 0.1\nrotation = [0.5, 0.1, 0.3, 0.8]\n\
        [[body]]\nname = 'b'\nshape.box = [0.1, 0.2, 0.3]\nposition = [1, 0, 0]\nrotation = [0, 0.6, 0, 0.8]\n\
        [[joint]]\nname = 'j'\nkind = 'ball'\na = 'a'\nb = 'b'\nanchor = [0, 0, 0]\ndrive = { target = [0, 0, 1, 1] }\n\
        [[event]]\ntick = 60\nchange = 'j'\ndrive = { target = [0, 1, 0, 1], hertz = 10 }\n";
    for (ticks, place) in [(60, Vec3::Y), (120, Vec3::NEG_Z)] {
        let (world, stage) = after(ticks, arm);
        assert!(body(&world, &stage, "b").position.distance(place) < 0.005, "{:?}", body(&world, &stage, "b"));
    }
}

#[test]
fn cloth_water_and_bodies_keep_their_digits_far_away() {
    let text = "[[body]]\nname = 'raft'\nshape.box = [1, 0.2, 1]\ndensity = 250\nposition = [9000000.125, 5000000.3, 0]\n\
        [[water]]\nposition = [9e6, 4999995.2, 0]\nhalf_extents = [9, 5, 9]\ndensity = 1000\n\
        [[cloth]]\ncorners = [[9000000.3, 0, 0], [9000002.3, 0, 0], [9000000.3, 0, 1]]\npoints = [5, 3]\npinned = [4, 0, 4]\n";
    let (world, stage) = after(600, text);
    assert!(
        body(&world, &stage, "raft").precise_position.distance(DVec3::new(9_000_000.125, 5_000_000.3, 0.0)) < 0.002
    );
    let cloth = world.cloths.get(stage.cloths().next().unwrap().0).unwrap();
    assert!(
        cloth.points().nth(4).unwrap().distance(DVec3::X * 9_000_002.3) < 1e-5
            && cloth.points().last().unwrap().y < -0.95
    );
}

#[test]
fn a_fault_names_its_line_and_its_cause() {
    let faults = [
        (
            CAR.replace("body = 'chassis'", "body = 'chasis'"),
            ":12: unknown body name `chasis`; did you mean `chassis`?",
        ),
        (CAR.replace("mass = 1000", "kind = 'static'"), ":12: a vehicle's `body` must be a dynamic body"),
        (
            CAR.replace("driven = true", "driven = false"),
            ":13: the vehicle has a torque or an engine, but no wheel is driven",
        ),
        (CAR.replacen("radius = 0.35, ", "", 1), ":15: this `wheels` needs `radius`"),
        (format!("{CAR}steer = 30"), ":18: steer, in radians, must be"),
        (format!("{CAR}[[event]]\ntick = 1\nchange = 'car'\nthrottle = 2"), ":21: throttle must be"),
        ("[[water]]\nhalf_extents = [1, 1, 1]".to_owned(), ":1: this `water` needs `density`"),
        (format!("{SHEET}pinned = [15]"), ":5: there is no point 15 to pin"),
        (SHEET.replace("[5, 3]", "[5, 1]"), ":4: the points along a cloth's edge must be"),
        (SHEET.replace("[5, 3]", "[30000, 30000]"), ":4: a cloth has at most 65,536 points"),
        (SHEET.replace("[0, 2, 1]", "[1, 2, 0]"), ":3: triangle 0 of the cloth has no area"),
    ];
    faults.iter().for_each(|(text, words)| says(parse(text), words));
}
