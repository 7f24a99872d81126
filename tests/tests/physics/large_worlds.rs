//! What happens at the origin happens the same out to 10,000 km.

use sim_core::glam::{DVec3, Vec3, vec3};
use sim_core::particles::{LevelCollision, Pool, Spray};
use sim_core::physics::{
    BodyDef, CharacterDef, ClothDef, Controls, FabricDef, JointDef, MeshDef, PlacedShape, QueryFilter, Ray, Shape,
    VehicleDef, WaterDef, WheelDef,
};
use sim_core::{Capacities, Random, Settings};
use tests::*;

use crate::near;

fn anywhere(random: &mut Random) -> DVec3 {
    let distance = f64::from(log_range(random, 200.0, 9.99e6));
    DVec3::from_array([(); 3].map(|()| distance * f64::from(random.range(-2.0, 2.0).clamp(-1.0, 1.0))))
        + any_point(random, 1.0).as_dvec3()
}

#[test]
fn a_slow_body_keeps_its_speed() {
    samples(16, |random| {
        let (mut world, start) = (world(Settings::default().with_gravity(Vec3::ZERO)), anywhere(random));
        let velocity = random.direction() * 0.1;
        let body = world
            .physics
            .create(&BodyDef::dynamic(Shape::sphere(0.1)).at_precise(start).with_velocity(velocity))
            .unwrap();
        run(&mut world, 600);
        near(
            "its miss",
            (world.physics.body(body).unwrap().precise_position - start).as_vec3().distance(velocity * 10.0),
            0.0,
            0.01,
        );
    });
}

/// Some of everything, and where each thing ends.
fn yard(far: DVec3) -> Vec<(&'static str, DVec3)> {
    let sheet = FabricDef::grid([Vec3::ZERO, Vec3::X, Vec3::Z], [7, 7]);
    let capacities =
        Capacities::for_bodies(40).with_joints(1).with_characters(1).with_vehicles(1).with_wheels(4).with_waters(1);
    let mut owned = world_with(
        capacities.with_particles(1).with_shapes(1).with_shape_bytes(1 << 18).and_cloth(&sheet),
        Settings::default(),
    );
    let (world, at, mesh) =
        (&mut *owned, |x: f64, y: f64, z: f64| far + DVec3::new(x, y, z), grid_mesh([24; 2], 2.0, |_, _| 0.0));
    let physics = &mut world.physics;
    let floor = physics.add_mesh(&MeshDef::new(&mesh.vertices, &mesh.triangles)).unwrap();
    let mut add = |body: BodyDef, place: DVec3| physics.create(&body.at_precise(place)).unwrap();
    let (floor, cube) = (add(BodyDef::fixed(floor.into()), far), BodyDef::dynamic(Shape::cuboid(0.25, 0.25, 0.25)));
    add(BodyDef::fixed(Shape::cuboid(0.01, 2.0, 5.0)), at(10.0, 2.0, -12.0));
    let bodies = [
        ("a stack", (0..6).map(|level| add(cube, at(0.0, 0.25 + 0.5 * f64::from(level), 9.0))).last().unwrap()),
        ("a puck", add(cube.with_velocity(Vec3::X * 6.0), at(0.0, 0.25, 6.0))),
        ("a bullet", add(BodyDef::dynamic(Shape::sphere(0.05)).with_velocity(Vec3::X * 300.0), at(0.0, 1.0, -15.0))),
        ("a float", add(BodyDef::dynamic(Shape::sphere(0.3)).with_density(300.0), at(-9.0, 3.0, -9.0))),
        ("a pendulum", add(BodyDef::dynamic(Shape::sphere(0.2)), at(-7.0, 5.0, 0.0))),
        ("a car", add(BodyDef::dynamic(Shape::cuboid(2.0, 0.3, 0.9)).with_mass(1200.0), at(-9.0, 0.65, 15.0))),
    ];
    physics
        .add_joint(&JointDef::ball(floor, bodies[4].1, Vec3::ZERO).with_precise_anchors([at(-9.0, 5.0, 0.0); 2]))
        .unwrap();
    physics.add_water(&WaterDef::new(Vec3::ONE, 1000.0).at_precise(at(-9.0, 1.3, -9.0))).unwrap();
    let wheels = [[1.3, 0.8], [1.3, -0.8], [-1.3, 0.8], [-1.3, -0.8]]
        .map(|[x, z]| WheelDef::new(vec3(x, -0.3, z), 0.35).with_driven(true));
    physics.add_vehicle(bodies[5].1, &VehicleDef::new(&wheels).with_torque(500.0)).unwrap();
    physics.drive(bodies[5].1, Controls::default().with_throttle(1.0)).unwrap();
    let walker = physics.create_character(&CharacterDef::default().at_precise(at(4.0, 0.91, -9.5))).unwrap();
    physics.walk(walker, vec3(2.0, 0.0, 0.1)).unwrap();
    let fabric = world.cloths.add_fabric(&sheet).unwrap();
    let cloth = world.cloths.create(&ClothDef::new(fabric).at_precise(at(5.2, 0.3, 0.1))).unwrap();
    world.particles.set_level_collision(Pool::Simulated, Some(LevelCollision::DIE)).unwrap();
    world.particles.set_gravity_scale(Pool::Simulated, 0.0).unwrap();
    world
        .particles
        .burst(
            &Spray::default()
                .at_precise(at(0.3, 1.0, 0.0))
                .toward(Vec3::X)
                .with_spread(0.0)
                .with_speed(0.1)
                .with_life(9.0),
            1,
        )
        .unwrap();
    run(world, 240);

    let (physics, solid, from) = (&world.physics, &QueryFilter::SOLID, at(0.1, 8.0, 9.1));
    let mut ends = Vec::from_iter(bodies.map(|(name, body)| (name, physics.body(body).unwrap().precise_position)));
    let (probe, sparks) =
        (PlacedShape::new(Shape::sphere(0.1)).at_precise(from), world.particles.streams(Pool::Simulated));
    ends.extend([
        ("a walker", physics.character(walker).unwrap().precise_position),
        ("a sheet", world.cloths.get(cloth).unwrap().points().last().unwrap()),
        (
            "a spark",
            DVec3::from_array([0, 1, 2].map(|axis| {
                f64::from(sparks.position[axis][0]) + sparks.remainder[axis].first().map_or(0.0, |&it| f64::from(it))
            })),
        ),
        ("a ray", physics.cast_ray(&Ray::precise(from, Vec3::NEG_Y, 20.0), solid).unwrap().unwrap().precise_point),
        ("a cast", physics.cast_shape(&probe, Vec3::NEG_Y, 20.0, solid).unwrap().unwrap().precise_point),
        ("the closest point", physics.closest_point(from, 6.0, solid).unwrap().unwrap().precise_point),
    ]);
    ends
}

#[test]
fn everything_ends_where_it_does_at_the_origin() {
    let at_home = yard(DVec3::ZERO);
    samples(10, |random| {
        let far = anywhere(random);
        for ((name, home), (_, away)) in at_home.iter().zip(yard(far)) {
            near(name, (away - far).distance(*home) as f32, 0.0, 0.005);
        }
    });
}

#[test]
fn a_place_past_the_limit_is_refused() {
    let body = BodyDef::dynamic(Shape::sphere(1.0));
    assert!(body.at_precise(DVec3::splat(-1e7)).validate().is_ok());
    says(body.at_precise(DVec3::X * 2e7).validate(), "position");
}
