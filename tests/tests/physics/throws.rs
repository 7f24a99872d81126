//! A hunt for anything that passes through anything, stays wedged in it, or gains energy from it.

use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, BodyKind, Physics, PlacedShape, QueryFilter, Shape, ShapeBytes};
use sim_core::{Capacities, Random, Settings};
use tests::*;

/// The fastest throw cannot get round the target's edge in this time.
const TICKS: u32 = 45;
const TARGET_HALF_METRES: f32 = 600.0;

fn energy(physics: &Physics<'_>, id: BodyId, frame: Vec3) -> f32 {
    let body = physics.body(id).unwrap();
    let (spin, inertia) = (body.rotation.conjugate().mul_vec3(body.spin), physics.inertia(id));
    inertia.map_or(0.0, |inertia| 0.5 * (body.mass * body.velocity.distance_squared(frame) + spin.dot(inertia * spin)))
}

/// From 1 cm to 10 m across.
fn any_thrown(physics: &mut Physics<'_>, random: &mut Random) -> (Shape, f32) {
    let size = 0.005 * libm::powf(1000.0, random.range(0.0, 1.0));
    let shape = match random.below(6) {
        0 => physics.add_hull(&any_stone::<12>(random, size)).unwrap().into(),
        1 => any_compound(physics, random, size).unwrap(),
        _ => any_primitive(random, 0.25 * size, size),
    };
    (shape, size)
}

#[test]
fn nothing_that_is_thrown_passes_through_stays_wedged_or_gains_energy() {
    samples(400, throw);
}

#[test]
fn a_cone_that_tumbles_halfway_through_a_mesh_or_a_plate_comes_back_out() {
    [78_696, 250_986].into_iter().for_each(|seed| throw(&mut Random::new(seed)));
}

fn throw(random: &mut Random) {
    let capacities = Capacities::for_bodies(2).with_contacts(80).with_shapes(8).with_shape_bytes(ShapeBytes::mesh(600));
    let mut world = world_with(capacities, Settings::default().with_gravity(Vec3::ZERO).with_sleep(false));
    let physics = &mut world.physics;
    let (shape, size) = any_thrown(physics, random);
    let (plate, sheet) = (
        Shape::cuboid(TARGET_HALF_METRES, 0.01, TARGET_HALF_METRES),
        grid_mesh([2, 2], TARGET_HALF_METRES, |_, _| 0.0),
    );
    let (kind, target) = match random.below(6) {
        0 => (BodyKind::Dynamic, plate),
        1 => (BodyKind::Kinematic, plate),
        2 => (BodyKind::Static, plate),
        3 => (BodyKind::Static, height_field(physics, 4, TARGET_HALF_METRES, |_, _| 0.0)),
        other => (
            [BodyKind::Static, BodyKind::Kinematic][other as usize - 4],
            physics.add_mesh(&sheet.definition()).unwrap().into(),
        ),
    };
    let rising = Vec3::Y * if kind == BodyKind::Static { 0.0 } else { random.range(0.0, 50.0) };
    let target = physics.create(&BodyDef::new(kind, target).with_velocity(rising)).unwrap();

    let speed = 3.0 * libm::powf(100.0, random.range(0.0, 1.0));
    let velocity = vec3(random.range(-0.7, 0.7), -1.0, random.range(-0.7, 0.7)).normalize() * speed;
    let thrown = BodyDef::dynamic(shape)
        .at(vec3(random.range(-1.0, 1.0), 4.0 * size + speed * random.range(0.02, 0.05), random.range(-1.0, 1.0)))
        .with_rotation(any_rotation(random))
        .with_velocity(velocity)
        .with_spin(random.direction() * random.range(0.0, 30.0_f32.min(100.0 / size)))
        .with_restitution([0.0, random.range(0.0, 1.0), 1.0][random.below(3) as usize])
        .with_friction([0.0, 0.6][random.below(2) as usize]);
    let id = physics.create(&thrown).unwrap();
    let total = |physics: &Physics<'_>| energy(physics, id, rising) + energy(physics, target, rising);
    let before = total(physics);
    run(&mut world, TICKS);

    let (physics, case) = (&world.physics, format!("{shape:?} of {size} at {speed} on {kind:?}"));
    let [body, floor] = [id, target].map(|id| physics.body(id).unwrap());
    let height = Quat::conjugate(floor.rotation).mul_vec3(body.centre_of_mass - floor.position).y;
    assert!(height > 0.0, "passed through: {case}");
    let (placed, except) = (PlacedShape::new(shape).at(body.position).with_rotation(body.rotation), [id]);
    let gap = physics
        .closest(&placed, size, &QueryFilter::SOLID.with_except(&except))
        .unwrap()
        .map_or(size, |it| it.distance);
    assert!(gap > -0.1 * size - 0.001, "wedged by {gap}: {case}");
    assert!(total(physics) < 1.01 * before, "gained {} times its energy: {case}", total(physics) / before);
}
