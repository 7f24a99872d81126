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
    assert_eq!((body.bullet, body.one_way, body.linear_damping), (true, Some(Vec3::Y), 0.5));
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
