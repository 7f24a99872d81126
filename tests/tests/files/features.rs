//! The scene keys for shapes, joints, characters, events and queries.

use sim_assets::scene::{Question, Scene};
use sim_core::glam::{BVec3, Vec3, vec3};
use sim_core::physics::{BodyKind, JointKind, Shape};
use tests::*;

const PAIR: &str =
    "[[body]]\nname = 'a'\nshape.sphere = 1\n[[body]]\nname = 'b'\nshape.sphere = 1\nposition = [3, 0, 0]\n";

fn parse(text: &str) -> Result<Scene, sim_assets::Error> {
    Scene::parse(&(PAIR.to_owned() + text), "town.toml".as_ref())
}

#[test]
fn body_joint_and_character_keys_reach_the_world() {
    let text = "[[body]]\nname = 'c'\n\
        shape.compound = [{ shape.hull = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], position = [4, 0, 0] }]\n\
        mass = 5\nlocked_turning = 'xz'\nlayer = 6\nbullet = true\none_way = [0, 2, 0]\nlinear_damping = 0.5\n\
        [[joint]]\nkind = 'distance'\na = 'a'\nb = 'b'\nanchor_a = [0, 0, 0]\nanchor_b = [3, 0, 0]\nrange = [1, 4]\n\
        [[character]]\nname = 'hero'\nheight = 1\nmax_slope_degrees = 30\nwalk = [1, 0, 0]\n\
        [[ignore]]\na = 'hero'\nb = 'c'\n[[cast]]\nshape.sphere = 1\ndirection = [0, 1, 0]\nstatic = false";
    let (world, stage) = play(&parse(text).unwrap());
    let [c, hero] = ["c", "hero"].map(|name| stage.named(&world, name).next().unwrap());
    let (body, character) = (world.physics.definition(c).unwrap(), world.physics.character_definition(hero).unwrap());
    assert_eq!((body.mass, body.locked_turning, body.layer), (Some(5.0), BVec3::new(true, false, true), 6));
    assert_eq!((body.one_way, body.linear_damping), (Some(Vec3::Y), 0.5));
    assert!(world.physics.body(c).unwrap().centre_of_mass.distance(vec3(4.25, 0.25, 0.25)) < 1e-5);
    assert_eq!(
        (character.height, character.max_slope, world.physics.character(hero).unwrap().walk),
        (1.0, 30_f32.to_radians(), Vec3::X)
    );
    let joint = world.physics.joint(stage.joints().next().unwrap().0).unwrap();
    assert_eq!((joint.kind, joint.position, world.high_water_marks().ignored_pairs), (JointKind::Distance, 3.0, 1));
    assert!(matches!(stage.questions(), [(Question::Cast(..), filter)] if !filter.fixed));
}

#[test]
fn events_add_change_and_remove_within_the_capacities_given() {
    let events = "[[event]]\ntick = 1\nchange = 'a'\nkind = 'static'\nposition = [0, 9, 0]\nshape.box = [1, 2, 3]\n\
        [[event]]\ntick = 2\nremove = 'a'\n[[event]]\ntick = 2\nadd = 'b'\n[capacities]\nbodies = 1";
    let (mut world, stage) = play(&parse(events).unwrap());
    let seen = [(); 3].map(|()| {
        stage.apply_events(&mut world).unwrap();
        let [only] = stage.bodies(&world).filter_map(|it| world.physics.definition(it.0).ok()).collect::<Vec<_>>()[..]
        else {
            panic!()
        };
        run(&mut world, 1);
        (only.kind, only.shape, only.position)
    });
    let ball = |position| (BodyKind::Dynamic, Shape::sphere(1.0), position);
    assert_eq!(
        seen,
        [ball(Vec3::ZERO), (BodyKind::Static, Shape::cuboid(1.0, 2.0, 3.0), Vec3::Y * 9.0), ball(Vec3::X * 3.0)]
    );
}

#[test]
fn each_fault_names_its_line_and_cause() {
    let cases = [
        ("[[body]]\nshape.hull = []", ":9: the hull is empty"),
        ("[[body]]\nshape.hull = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]", ":9: the hull is flat"),
        ("[[body]]\nshape.compound = []", ":9: the compound is empty"),
        ("[[body]]\nshape.height_field.heights = [[0, 0], [0, 0]]", ":9: a mesh cannot be dynamic"),
        ("[[body]]\nshape.height_field.heights = [[0, 0],\n[0]]", ":10: each row of `heights` must have 2"),
        ("locked_turning = 'w'", ":8: locked axes"),
        ("HINGE b = 'a'\naxis = [0, 1, 0]", ":12: the joint is from `a` to itself"),
        ("HINGE b = 'bb'\naxis = [0, 1, 0]", ":12: unknown body name `bb`; did you mean `b`?"),
        ("HINGE b = 'b'\naxis = [0, 0, 0]", ":13: a joint's axis has zero length"),
        ("HINGE b = 'b'", ":8: this `joint` needs `axis`"),
        ("HINGE b = 'b'\naxis = [0, 1, 0]\nlimits = [1, -1]", ":14: the joint's limits are reversed"),
        ("HINGE b = 'b'\ncone = 1", ":13: a hinge joint takes no `cone`"),
        ("repeat.count = [2, 1, 1]\nHINGE b = 'b'", ":13: the joint must name one body, but `b` is the name of 2"),
        ("[[character]]\nheight = 0.5", ":9: a character's height"),
        ("[[ray]]\norigin = [0, 0, 0]\ndirection = [0, 0, 0]", ":10: a ray's direction has zero length"),
        ("[[event]]\ntick = 1\nchange = 'a'\nwalk = [1, 0, 0]", ":11: unknown key `walk`"),
        ("[[event]]\ntick = 1", ":8: this `event` needs `remove`"),
    ];
    let hinge = "[[joint]]\nkind = 'hinge'\na = 'a'\nanchor = [0, 0, 0]\n";
    cases.iter().for_each(|(text, words)| says(parse(&text.replace("HINGE ", hinge)), words));
}

#[test]
fn ten_times_the_characters_or_spawned_bodies_take_about_ten_times_the_room() {
    let character =
        |at| format!("[[character]]\nposition = [{at}, 0, 9]\n[[body]]\nshape.sphere = 0.4\nposition = [{at}, 0, 5]\n");
    let spawned = |at| format!("[[body]]\nname = 'n{at}'\nshape.sphere = 0.4\n[[event]]\ntick = {at}\nadd = 'n{at}'\n");
    for item in [&character as &dyn Fn(u32) -> String, &spawned] {
        let bytes =
            |count| parse(&String::from_iter((0..count).map(item))).unwrap().capacities().unwrap().region_bytes();
        let (few, many) = (bytes(1000), bytes(10_000));
        assert!(many <= 12 * few, "{few} and {many}");
    }
}

#[test]
fn a_change_is_checked_for_what_it_changes_and_not_for_where_the_body_has_got_to() {
    let far = Scene::load(&repository().join("tests/fixtures/untidy/change_far_below.toml")).unwrap();
    let (mut world, stage) = play(&far);
    for _ in 0..70_001 {
        stage.apply_events(&mut world).unwrap();
        world.tick(&sim_core::threads::Serial);
    }
    let body = world.physics.definition(stage.named(&world, "box").next().unwrap()).unwrap();
    assert!(body.friction == 0.1 && body.position.y < -1e6);

    let mut text = "gravity = [0, -1000, 0]\n[[body]]\nname = 'c'\nshape.sphere = 1\nposition = [0, -10099990, 0]\n\
        [[body]]\nname = 'd'\nshape.sphere = 1\nposition = [9, -10099990, 0]\n\
        [[joint]]\nname = 'pin'\nkind = 'hinge'\na = 'c'\nb = 'd'\nanchor = [4, -10099990, 0]\naxis = [1, 0, 0]\n\
        [[character]]\nname = 'hero'\nposition = [50, -10099990, 0]\n"
        .to_owned();
    let changes = [
        ("c", "impulse = [1, 0, 0]"),
        ("c", "shape.box = [1, 1, 1]"),
        ("c", "velocity = [0, 0, 0]"),
        ("pin", "limits = [-1, 1]"),
        ("d", "kind = 'static'"),
        ("hero", "height = 1"),
        ("hero", "jump = [0, 1, 0]"),
    ];
    text.extend(changes.map(|(name, keys)| format!("[[event]]\ntick = 60\nchange = '{name}'\n{keys}\n")));
    let (mut world, stage) = play(&Scene::parse(&text, "far.toml".as_ref()).unwrap());
    run(&mut world, 60);
    stage.apply_events(&mut world).unwrap();
    let [c, hero] = ["c", "hero"].map(|name| stage.named(&world, name).next().unwrap());
    let (body, character) = (world.physics.definition(c).unwrap(), world.physics.character_definition(hero).unwrap());
    assert!(body.position.y < -1.01e7 && character.position.y < -1.01e7 && character.height == 1.0);
    says(world.physics.redefine(c, &body.at(body.position - Vec3::Y * 9.0)), "position must be");
    says(world.physics.redefine_character(hero, &character.at(Vec3::Y * -2e7)), "position must be");
}

#[test]
fn many_changes_to_many_bodies_of_one_name_take_no_more_room_than_a_few() {
    let capacities = |events: u32| {
        let mut text =
            "[[body]]\nname = 'c'\nshape.sphere = 0.5\nrepeat = { count = [50, 1, 1], step = [2, 0, 0] }\n".to_owned();
        let hull = "shape.hull = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]";
        text.extend((0..events).map(|tick| format!("[[event]]\ntick = {tick}\nchange = 'c'\n{hull}\n")));
        let scene = parse(&text).unwrap();
        *play(&scene).0.capacities()
    };
    let (few, many) = (capacities(20), capacities(200));
    assert_eq!((many.contacts, many.pairs, many.shapes), (few.contacts, few.pairs, 200));
}

#[test]
fn a_scene_gives_the_world_that_the_same_calls_do() {
    let mut text = "[[body]]\nname = 'c'\nshape.sphere = 1\nposition = [1, 0, 0]\n\
        [[body]]\nname = 'd'\nkind = 'static'\nshape.sphere = 1\n[[ignore]]\na = 'd'\nb = 'c'\n[[ignore]]\na = 'c'\nb = 'b'\n"
        .to_owned();
    let joints = [([1, 2], false), ([3, 0], true), ([1, 0], false), ([0, 1], false)];
    text.extend(joints.map(|(ends, collide)| {
        let [a, b] = ends.map(|at| ["a", "b", "c", "d"][at]);
        format!("[[joint]]\nkind = 'ball'\na = '{a}'\nb = '{b}'\nanchor = [0, 0, 0]\ncollide = {collide}\n")
    }));
    let (mut loaded, stage) = play(&parse(&text).unwrap());
    let mut made = world_with(*loaded.capacities(), Default::default());
    let bodies =
        stage.bodies(&loaded).map(|it| made.physics.create(&loaded.physics.definition(it.0).unwrap()).unwrap());
    let bodies = Vec::from_iter(bodies);
    [[3, 2], [2, 1]].into_iter().for_each(|[a, b]| made.physics.set_ignored(bodies[a], bodies[b], true).unwrap());
    for ([a, b], collide) in joints {
        let joint = sim_core::physics::JointDef::ball(bodies[a], bodies[b], Vec3::ZERO).with_collide(collide);
        made.physics.add_joint(&joint).unwrap();
    }
    assert_eq!(loaded.hash(), made.hash());
    [&mut loaded, &mut made].into_iter().for_each(|world| run(world, 20));
    assert_eq!(loaded.hash(), made.hash());
}
