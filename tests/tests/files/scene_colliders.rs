//! Colliders, round shapes and joint frames, as scene files have them.

use sim_assets::scene::{Scene, Stage};
use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{Body, JointAxis, Shape};
use sim_core::{OwnedWorld, World};
use tests::*;

const SHIP: &str = "gravity = [0, 0, 0]\n[[body]]\nname = 'ship'\ndensity = 100\nfriction = 0.9\nlayer = 8\ncolliders = [\n\
    { name = 'keel', shape.box = [2, 0.5, 1], density = 50 },\n\
    { name = 'mast', shape.box = [0.5, 2, 0.5], position = [0, 2.5, 0], friction = 0.2 },\n\
    { name = 'lookout', shape.sphere = 9, sensor = true, layer = 2, mask = 4 },\n]\n";

fn load(text: &str) -> (OwnedWorld, Stage) {
    play(&Scene::parse(text, "ship.toml".as_ref()).unwrap())
}

fn advance(world: &mut World<'_>, stage: &Stage, ticks: u32) {
    for _ in 0..ticks {
        stage.apply_events(world).unwrap();
        run(world, 1);
    }
}

fn listed(world: &World<'_>, stage: &Stage) -> Vec<(String, Body)> {
    let living = stage.bodies(world).filter_map(|(id, name)| Some((name?.to_owned(), world.physics.body(id).ok()?)));
    living.collect()
}

fn masses(world: &World<'_>, stage: &Stage) -> String {
    Vec::from_iter(listed(world, stage).iter().map(|(name, body)| format!("{name} {:.0}", body.mass))).join(", ")
}

#[test]
fn a_collider_takes_from_its_body_what_it_leaves_out_and_a_sensor_has_no_mass() {
    let (world, stage) = load(SHIP);
    let all = Vec::from_iter(stage.colliders(&world).map(|(id, name)| {
        let it = world.physics.collider_definition(id).unwrap();
        (name, it.density, it.friction, it.layer, it.sensor)
    }));
    assert_eq!(all, [("keel", 50.0, 0.9, 8, false), ("mast", 100.0, 0.2, 8, false), ("lookout", 100.0, 0.9, 2, true)]);
    assert_eq!(masses(&world, &stage), "ship 800");
}

#[test]
fn events_change_detach_and_remove_a_collider_in_order_of_time() {
    let (mut world, stage) = load(&format!(
        "{SHIP}[[body]]\nname = 'buoy'\nshape.cone = [1, 3]\nposition = [50, 0, 0]\nmass = 7\n\
         [[event]]\ntick = 2\nchange = 'mast'\nvelocity = [0, 3, 0]\n\
         [[event]]\ntick = 1\ndetach = 'mast'\n[[event]]\ntick = 2\ndetach = 'mast'\n\
         [[event]]\ntick = 0\nchange = 'mast'\ndensity = 10\nposition = [0, 4, 0]\n\
         [[event]]\ntick = 3\nremove = 'mast'\n[[event]]\ntick = 4\nremove = 'lookout'\n\
         [[event]]\ntick = 4\nchange = 'keel'\nshape.hull = [[0, 0, 0], [3, 0, 0], [0, 2, 0], [0, 0, 1]]"
    ));
    for expected in ["ship 440, buoy 7", "ship 400, buoy 7, mast 40", "ship 400, buoy 7, mast 40"] {
        advance(&mut world, &stage, 1);
        assert_eq!(masses(&world, &stage), expected);
    }
    let mast = world.physics.body(stage.named(&world, "mast").next().unwrap()).unwrap();
    assert!(mast.position.distance(Vec3::Y * 4.05) < 1e-4, "{mast:?}");
    advance(&mut world, &stage, 2);
    assert_eq!(masses(&world, &stage), "ship 50, buoy 7");
}

#[test]
fn each_copy_and_each_life_of_a_late_body_loses_its_own_colliders() {
    let life = |tick: u32| {
        format!(
            "[[event]]\ntick = {tick}\nadd = 'ship'\n[[event]]\ntick = {tick}\ndetach = 'mast'\n\
             [[event]]\ntick = {}\nremove = 'ship'\n",
            tick + 1
        )
    };
    let (mut world, stage) =
        load(&format!("{SHIP}repeat = {{ count = [2, 1, 1], step = [30, 0, 0] }}\n{}{}", life(1), life(3)));
    advance(&mut world, &stage, 4);
    assert_eq!(masses(&world, &stage), "ship 400, ship 400, mast 400, mast 400, mast 400, mast 400");
}

#[test]
fn a_shot_breaks_a_pane_only_if_its_impulse_is_enough_and_the_frame_takes_no_more_than_that() {
    for (speed, breaks) in [(4.0, false), (30.0, true)] {
        let (mut world, stage) = load(&format!(
            "gravity = [0, 0, 0]\n[[body]]\nname = 'window'\ndensity = 1000\ncolliders = [\n\
             {{ shape.box = [0.5, 1, 1], position = [0, -2, 0], repeat = {{ count = [1, 2, 1], step = [0, 4, 0] }} }},\n\
             {{ name = 'pane', shape.box = [0.05, 0.5, 0.5], density = 20, breaking_impulse = 50 }}]\n\
             [[body]]\nname = 'shot'\nshape.sphere = 0.2\nmass = 10\nposition = [-1, 0, 0]\nvelocity = [{speed}, 0, 0]"
        ));
        advance(&mut world, &stage, 30);
        let bodies = listed(&world, &stage);
        let momenta = Vec::from_iter(bodies.iter().map(|(_, body)| body.velocity.x * body.mass));
        assert_eq!(bodies.len(), 2 + usize::from(breaks));
        assert!((momenta.iter().sum::<f32>() - 10.0 * speed).abs() < 0.1, "{momenta:?}");
        assert!((momenta[0] - if breaks { 50.0 } else { 40.0 }).abs() < 0.5, "{momenta:?}");
    }
}

#[test]
fn a_shot_goes_through_layers_that_touch_or_do_not_and_shares_its_momentum_with_them() {
    for (half, step, density) in [(0.1, 0.2, 1800.0), (0.005, 0.1, 8.0)] {
        let (mut world, stage) = load(&format!(
            "gravity = [0, 0, 0]\n[[body]]\nkind = 'static'\ndensity = {density}\nbreaking_impulse = 20\n\
             colliders = [{{ name = 'layer', shape.box = [{half}, 0.1, 0.2], repeat = {{ count = [3, 1, 1], step = [{step}, 0, 0] }} }}]\n\
             [[body]]\nname = 'shot'\nshape.sphere = 0.1\nmass = 200\nposition = [-1, 0, 0]\nvelocity = [30, 0, 0]"
        ));
        advance(&mut world, &stage, 20);
        let bodies = listed(&world, &stage);
        let common = (200.0 * 30.0 - 3.0 * 20.0) / bodies.iter().map(|it| it.1.mass).sum::<f32>();
        assert!(
            bodies.len() == 4 && bodies.iter().all(|it| (it.1.velocity.x - common).abs() < 1.0),
            "{common}: {bodies:?}"
        );
    }
}

#[test]
fn round_shapes_and_their_resistance_reach_the_world() {
    let (world, stage) = load(
        "[[body]]\nshape.cylinder = [0.3, 0.5]\nrolling_resistance = 0.02\n\
         [[body]]\nshape.cone = [1, 2]\nspinning_resistance = 0.5\nposition = [9, 0, 0]",
    );
    let all = stage.bodies(&world).map(|(id, _)| world.physics.definition(id).unwrap());
    assert_eq!(
        Vec::from_iter(all.map(|it| (it.shape, it.rolling_resistance, it.spinning_resistance))),
        [(Shape::cylinder(0.3, 0.5), 0.02, None), (Shape::cone(1.0, 2.0), 0.0, Some(0.5))]
    );
}

const PAIR: &str = "[[body]]\nname = 'a'\nkind = 'static'\nshape.sphere = 0.1\n\
    [[body]]\nname = 'b'\nshape.box = [0.2, 0.2, 0.2]\nposition = [1.2, 0.1, 0]\n[[joint]]\na = 'a'\nb = 'b'\n";

#[test]
fn frames_pull_a_general_joint_together_and_an_event_changes_one_axis() {
    let (mut world, stage) = load(&format!(
        "{PAIR}name = 'strut'\nkind = 'general'\nframe_a.position = [1, 0, 0]\nframe_b = {{}}\nx = 'locked'\n\
         y.limits = [-0.5, 0]\nangular_z.motor = {{ speed = 1, max_force = 9 }}\n\
         [[event]]\ntick = 120\nchange = 'strut'\ny.limits = [-2, 0]"
    ));
    let (joint, body) = (stage.joints().next().unwrap().0, stage.named(&world, "b").next().unwrap());
    for (height, angle) in [(-0.5, 2.0), (-2.0, 4.0)] {
        advance(&mut world, &stage, 120);
        assert!(world.physics.body(body).unwrap().position.distance(vec3(1.0, height, 0.0)) < 0.01);
        assert!((world.physics.joint_axis(joint, JointAxis::AngularZ).unwrap().position - angle).abs() < 0.05);
    }
}

#[test]
fn a_fault_names_its_line_and_cause() {
    let mesh = "shape.mesh = { vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles = [[0, 1, 2]] }";
    let event = |keys: &str| format!("{SHIP}[[event]]\ntick = 1\n{keys}");
    for (text, message) in [
        (format!("{SHIP}shape.sphere = 1"), ":12: a body has `shape` or `colliders`, not both"),
        (
            "[[body]]\ncolliders = [{ shape.sphere = 1, sensor = true }]".into(),
            ":2: each of these colliders is a sensor",
        ),
        ("[[body]]\ncolliders = []".into(), ":2: `colliders` is empty"),
        ("[[body]]\ncolliders = [{ density = 1 }]".into(), ":2: this `colliders` needs `shape`"),
        ("[[body]]\ncolliders = [{ shape.sphere = 1, frition = 1 }]".into(), "did you mean `friction`?"),
        ("[[body]]\ncolliders = [{ shape.cone = [1, 0] }]".into(), ":2: a cone's"),
        ("[[body]]\ncolliders = [{ shape.sphere = 1, breaking_impulse = -1 }]".into(), "not negative"),
        ("[[body]]\ncolliders = [{ shape.sphere = 1, repeat.count = [9999, 9999, 9] }]".into(), "colliders"),
        ("[[body]]\nshape.sphere = 1\nbreaking_impulse = 1".into(), ":3: `breaking_impulse` is for a body with"),
        ("[[body]]\nshape.sphere = 1\nrolling_resistance = -1".into(), ":3: rolling_resistance must be"),
        (format!("[[body]]\ncolliders = [{{ {mesh} }}]"), ":2: a mesh cannot be dynamic"),
        (
            format!(
                "[[body]]\nkind = 'static'\ncolliders = [{{ name = 'm', {mesh} }}]\n[[event]]\ntick = 1\ndetach = 'm'"
            ),
            ":6: `m` cannot be detached",
        ),
        (event("detach = 'ship'"), ":14: `detach` must name one of a body's `colliders`"),
        (event("detach = 'mats'"), "did you mean `mast`?"),
        (event("change = 'mast'\nvelocity = [1, 0, 0]"), ":15: `mast` is a collider, so it has no `velocity` until"),
        (event("add = 'mast'"), "`add` must name a body"),
        (format!("{SHIP}[[ignore]]\na = 'ship'\nb = 'mast'"), "`mast` is a collider: name its body"),
        (format!("{PAIR}kind = 'hinge'\nframe_a = {{}}"), "needs `frame_b`"),
        (format!("{PAIR}kind = 'ball'\nframe_a = {{}}\nframe_b = {{}}\nanchor = [0, 0, 0]"), "takes no `anchor`"),
        (format!("{PAIR}kind = 'general'\nanchor = [0, 0, 0]\nx = 'loose'"), "use one of `locked`, `free`"),
        (format!("{PAIR}kind = 'general'\nanchor = [0, 0, 0]\nangular_x.limits = [0, 4]"), "upper limit"),
    ] {
        says(Scene::parse(&text, "ship.toml".as_ref()).map(drop), message);
    }
}
