use sim_assets::Error;
use sim_assets::scene::Scene;
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::particles::Pool;
use sim_core::physics::BodyKind;
use tests::*;

const BALL: &str = "[[body]]\nshape = { sphere = 0.5 }\n";

fn parse(text: &str) -> Result<Scene, Error> {
    Scene::parse(text, "town.toml".as_ref())
}

#[test]
fn an_empty_scene_has_the_defaults_and_runs() {
    let scene = parse("").unwrap();
    assert_eq!((scene.ticks, scene.settings.gravity, scene.settings.sleep), (600, vec3(0.0, -9.81, 0.0), true));
    run(&mut play(&scene).0, 10);
}

#[test]
fn keys_reach_the_world() {
    let text = "version = 1\nticks = 1e2\ntick_rate = 0x78\ngravity = [0, 0, -1]\nsleep = false\n\
        [[body]]\nname = 'a'\nkind = 'kinematic'\nshape.box = [1, 2, 3]\nposition = [1, 2.5, -1_000]\n\
        rotation = [0, 2, 0, 0]\nvelocity = [4, 5, 6]\nspin = [7, 8, 9]\n\
        [[body]]\nname = 'b'\nshape.box = [1, 2, 3]\ndensity = 0.5\nbullet = false\nlayer = 1\nmask = 0xFFFFFFFF\n\
        [[emitter]]\nrate = 120\ncosmetic = true\nsize = 2\ncolour = [1, 2, 3, 4]\nposition = [50, 0, 0]\nspeed = 0";
    let scene = parse(text).unwrap();
    let (mut world, stage) = play(&scene);
    let [a, b] = ["a", "b"].map(|name| world.physics.body(stage.named(&world, name).next().unwrap()).unwrap());
    assert_eq!((scene.ticks, world.physics.tick_seconds(), world.physics.gravity()), (100, 1.0 / 120.0, -Vec3::Z));
    assert_eq!(
        (a.kind, a.position, a.rotation),
        (BodyKind::Kinematic, vec3(1.0, 2.5, -1000.0), Quat::from_xyzw(0.0, 1.0, 0.0, 0.0))
    );
    assert_eq!(
        (a.velocity, a.spin, b.kind, b.mass),
        (vec3(4.0, 5.0, 6.0), vec3(7.0, 8.0, 9.0), BodyKind::Dynamic, 24.0)
    );
    run(&mut world, 1);
    let sparks = world.particles.streams(Pool::Cosmetic);
    assert_eq!((sparks.size, sparks.colour, sparks.position[0]), (&[2.0][..], &[[1, 2, 3, 4]][..], &[50.0][..]));
}

#[test]
fn a_lattice_runs_x_fastest_then_y_and_an_event_removes_every_copy() {
    let text = format!(
        "gravity = [0, 0, 0]\n{BALL}name = 'all'\nrepeat = {{ count = [2, 2, 2], step = [2, 3, -4] }}\n{BALL}position = [9, 9, 9]\n\
         [[event]]\ntick = 5\nremove = 'all'\n[[event]]\ntick = 2\nremove = 'all'"
    );
    let (mut world, stage) = play(&parse(&text).unwrap());
    let places: Vec<_> = stage.named(&world, "all").map(|id| world.physics.body(id).unwrap().position).collect();
    assert_eq!(places[..5], [Vec3::ZERO, Vec3::X * 2.0, Vec3::Y * 3.0, vec3(2.0, 3.0, 0.0), Vec3::Z * -4.0]);
    let counts = [(); 7].map(|()| {
        stage.apply_events(&mut world).unwrap();
        run(&mut world, 1);
        world.physics.ids().len()
    });
    assert_eq!(counts, [9, 9, 1, 1, 1, 1, 1]);
}

#[test]
fn a_byte_order_mark_crlf_and_utf16_change_nothing() {
    let (folder, text) = (tempfile::tempdir().unwrap(), format!("# é\n{BALL}position = [1, 2, 3]\n"));
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let hash_of = |bytes: &[u8]| {
        std::fs::write(folder.path().join("scene.toml"), bytes).unwrap();
        Scene::load(&folder.path().join("scene.toml")).map(|scene| play(&scene).0.hash())
    };
    assert_eq!(hash_of(windows.as_bytes()), hash_of(text.as_bytes()));
    assert_eq!(
        hash_of(&windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        hash_of(text.as_bytes())
    );
    says(hash_of(b"# \xE9"), "not UTF-8");
}

#[test]
fn a_fault_names_its_file_line_and_cause() {
    for (tail, message) in [
        ("frition = 1", "town.toml:3: unknown key `frition`; did you mean `friction`?"),
        ("kind = 'fixed'", "town.toml:3: unknown kind `fixed`"),
        ("position = [0, nan, 0]", "town.toml:3: position must be finite, not NaN"),
        ("velocity = [0, -inf, 0]", "town.toml:3: velocity must be finite"),
        ("position = [0, 1]", "town.toml:3: `position` must be a list of 3 numbers, not a list of 2"),
        ("density = 'heavy'", "town.toml:3: `density` must be a number, not the string \"heavy\""),
        ("\ndensity = -2", "town.toml:4: density must be from 0"),
        ("density = 0", "town.toml:3: a dynamic body's mass"),
        ("rotation = [0, 0, 0, 0]", "town.toml:3: the rotation quaternion has zero length"),
        ("repeat = { count = [-1, 1, 1] }", "town.toml:3: `count` must be a whole number"),
        ("repeat = { count = [2, 1, 1], step = [1e9, 0, 0] }", "town.toml:3: the last copy's position"),
        ("repeat = { cuont = [1, 1, 1] }", "did you mean `count`?"),
        ("sensor = 1", "town.toml:3: `sensor` must be true or false"),
        (
            "name = 'crate'\n[[event]]\ntick = 1\nremove = 'crat'",
            "town.toml:6: unknown body name `crat`; did you mean `crate`?",
        ),
        ("[[body]]\nname = 'x'", "town.toml:3: this `body` needs `shape`"),
        ("[[body]]\nshape = { sphere = -1 }", "town.toml:4: a sphere's radius"),
        ("[[body]]\nshape = { sphere = 1, box = [1, 1, 1] }", "exactly one of"),
        (
            "[[body]]\nshape.mesh = { vertices = [[0, 0, 0]], triangles = [[0, 0, 0]] }",
            "town.toml:4: a mesh cannot be dynamic",
        ),
        ("[[body]]\nshape.mesh = { vertices = [[0, 0, 0]], triangles = [[0, 0, 1]] }", "index 1 out of range"),
        ("[[emitter]]\nrate = -1", "town.toml:4: rate must be"),
        ("[particles]\ndrag = -1", "town.toml:4: drag must be"),
        ("[capacities]\nbodys = 1", "town.toml:4: unknown key `bodys`; did you mean `bodies`?"),
        ("position = ", "town.toml:3: not valid TOML"),
    ] {
        says(parse(&format!("{BALL}{tail}")), message);
    }
    says(parse("novelty = 1\nversion = 2"), "town.toml:2: unknown scene version 2");
    says(parse("tick_rate = 0"), "town.toml:1: tick_rate must be from 1");
    says(parse("[body]\nshape.sphere = 1"), "written `[[body]]`");
    says(parse("\nlevel = 'nowhere.glb'"), "town.toml:2: nowhere.glb: cannot read the level");
    says(Scene::load("nowhere.toml".as_ref()), "nowhere.toml: cannot read the scene");
}

#[test]
fn a_scene_beyond_a_limit_is_refused_before_it_is_built() {
    let lattice = |count: &str| parse(&format!("{BALL}repeat = {{ count = {count} }}"));
    says(lattice("[2000, 2000, 1000]"), "town.toml:3: too many bodies: 4,000,000,000 is beyond the limit of 1,048,576");
    says(lattice("[4294967296, 4294967296, 2]"), "too many bodies");
    says(parse("[capacities]\nbodies = 4_000_000_000"), "town.toml:2: too many bodies");
    says(parse("[[emitter]]\nrate = 1e10").unwrap().capacities(), "too many particles");
}

#[test]
fn capacities_can_be_overridden_but_not_below_what_the_scene_starts_with() {
    let scene = parse(&format!("[capacities]\ncontacts = 0\nparticles = 7\n{BALL}{BALL}")).unwrap();
    let capacities = scene.capacities().unwrap();
    assert_eq!((capacities.bodies, capacities.pairs, capacities.contacts, capacities.particles), (2, 1, 0, 7));
    says(
        parse(&format!("[capacities]\nbodies = 1\n{BALL}{BALL}")).unwrap().capacities(),
        "raise `bodies` in [capacities] (now 1)",
    );
}

#[test]
fn the_capacities_that_follow_from_a_scene_hold_its_contacts() {
    let bin = "[[body]]\nkind = 'static'\nshape.box = [50, 1, 50]\nposition = [0, -1, 0]\n";
    for bodies in [
        "shape.box = [0.5, 0.5, 0.5]\nposition = [0, 0.5, 0]\nrepeat = { count = [12, 12, 12], step = [1, 1, 1] }",
        "shape.sphere = 0.005\nposition = [0, 0.005, 0]\nrepeat = { count = [12, 12, 12], step = [0.01, 0.01, 0.01] }",
        "shape.capsule = [0.05, 2]\nrotation = [1, 0, 2, 3]\nposition = [0, 3, 0]\nrepeat = { count = [25, 1, 25], step = [0.3, 0, 0.3] }",
        "shape.box = [1, 0.005, 1]\nposition = [0, 0.005, 0]\nrepeat = { count = [6, 30, 6], step = [2, 0.01, 2] }",
        "shape.sphere = 0.5\nposition = [0, 1, 0]\nrepeat = { count = [8, 8, 8], step = [0.3, 0.3, 0.3] }",
    ] {
        run(&mut play(&parse(&format!("{bin}[[body]]\n{bodies}")).unwrap()).0, 90);
    }
}
