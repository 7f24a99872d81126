use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, MeshDef, Shape};
use sim_core::{Random, Settings, World};
use tests::*;

fn any_projectile(random: &mut Random) -> BodyDef {
    let (size, stretch) = (random.range(0.01, 0.3), random.range(1.0, 8.0));
    let shapes = [
        Shape::sphere(size),
        Shape::capsule(size, size * stretch),
        Shape::cuboid(size, size, size),
        Shape::cuboid(size * stretch, size, size * random.range(1.0, stretch)),
    ];
    let body = BodyDef::dynamic(shapes[random.below(4) as usize]).with_rotation(any_rotation(random));
    body.with_spin(random.direction() * random.range(0.0, 30.0)).with_restitution(random.below(2) as f32 * 0.5)
}

#[test]
fn fast_bodies_do_not_pass_through_a_thin_plate_or_a_mesh() {
    samples(400, |random| {
        let mut world = world(Settings::default());
        let mesh = grid_mesh([20, 20], 100.0, |_, _| 0.0);
        let mesh = Shape::Stored(world.physics.add_mesh(&mesh.definition()).unwrap());
        let plate = Shape::cuboid(1000.0, random.range(0.005, 0.05), 1000.0);
        world.physics.create(&BodyDef::fixed([mesh, plate][random.below(2) as usize])).unwrap();
        let velocity = (random.direction() * 0.7 - Vec3::Y).normalize() * random.range(5.0, 400.0);
        let body = any_projectile(random).at(Vec3::Y * random.range(4.0, 10.0)).with_velocity(velocity);
        let id = world.physics.create(&body).unwrap();
        for tick in 0..90 {
            run(&mut world, 1);
            assert!(world.physics.body(id).unwrap().position.y > 0.0, "tick {tick}: {body:?} went through");
        }
    });
}

/// A mesh room, eight metres each way.
fn close_in(world: &mut World<'_>, restitution: f32) {
    let corners: Vec<_> =
        (0..8).map(|bits| Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -4.0 } else { 4.0 }))).collect();
    let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    let triangles: Vec<_> = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let room = world.physics.add_mesh(&MeshDef::new(&corners, &triangles)).unwrap();
    world.physics.create(&BodyDef::fixed(Shape::Stored(room)).with_restitution(restitution)).unwrap();
}

#[test]
fn a_plate_that_is_thrown_into_a_corner_is_not_squeezed_out_through_a_wall() {
    samples(600, |random| {
        let mut world = world(Settings::default());
        close_in(&mut world, 0.0);
        let rim = [(0.3, 0.0), (0.21, 0.21), (0.0, 0.3), (-0.21, 0.21)];
        let points: Vec<_> =
            rim.into_iter().flat_map(|(x, z)| [vec3(x, 0.02, z), vec3(x, -0.02, z)]).flat_map(|it| [it, -it]).collect();
        let shapes = [Shape::Stored(world.physics.add_hull(&points).unwrap()), Shape::cuboid(0.3, 0.02, 0.25)];
        let (way, aside) = (vec3(1.0, -1.0, 1.0), random.direction() * 0.25);
        let body = BodyDef::dynamic(shapes[random.below(2) as usize])
            .at(way * 2.0 + aside)
            .with_rotation(any_rotation(random));
        let id = world.physics.create(&body.with_velocity(way * random.range(30.0, 200.0))).unwrap();
        run(&mut world, 120);
        assert!(world.physics.body(id).unwrap().position.abs().max_element() < 4.0, "{body:?}");
    });
}

#[test]
fn fast_bodies_stay_inside_a_closed_mesh() {
    samples(40, |random| {
        let mut world = world(Settings::default());
        close_in(&mut world, 0.9);
        for _ in 0..10 {
            let body = any_projectile(random).at(random.direction() * 0.5);
            world.physics.create(&body.with_velocity(random.direction() * random.range(10.0, 200.0))).unwrap();
        }
        for tick in 0..200 {
            run(&mut world, 1);
            let positions = world.physics.streams().position;
            assert!(positions.iter().all(|axis| axis.iter().all(|at| at.abs() < 4.0)), "tick {tick}: {positions:?}");
        }
    });
}

#[test]
fn a_fast_body_is_stopped_by_a_small_static_one_and_not_by_a_near_miss() {
    for obstacle in [Shape::sphere(0.1), Shape::capsule(0.1, 0.3), Shape::cuboid(0.1, 0.1, 0.1)] {
        for shape in [Shape::sphere(0.1), Shape::capsule(0.1, 0.1), Shape::cuboid(0.1, 0.1, 0.1)] {
            for (offset, passes) in [(0.0, false), (0.23, true)] {
                let mut world = world(Settings::default().with_gravity(Vec3::ZERO));
                world.physics.create(&BodyDef::fixed(obstacle)).unwrap();
                let body = BodyDef::dynamic(shape).at(vec3(-7.3, 0.0, offset)).with_velocity(Vec3::X * 120.0);
                let id = world.physics.create(&body).unwrap();
                run(&mut world, 10);
                let x = world.physics.body(id).unwrap().position.x;
                assert!(if passes { (x - 12.7).abs() < 1e-3 } else { x < 0.0 }, "{shape:?} at {obstacle:?}: {x}");
            }
        }
    }
}

#[test]
fn a_body_that_lands_hard_and_spins_wildly_neither_hangs_nor_sinks_through() {
    samples(300, |random| {
        let mut world = world(Settings::default().with_tick_rate([30.0, 60.0][random.below(2) as usize]));
        let mesh = grid_mesh([1, 1], 2000.0, |_, _| 0.0);
        let mesh = Shape::Stored(world.physics.add_mesh(&mesh.definition()).unwrap());
        let plate = Shape::cuboid(1000.0, 0.01, 1000.0);
        world.physics.create(&BodyDef::fixed([mesh, plate][random.below(2) as usize])).unwrap();
        let shapes = [Shape::cuboid(0.1, 0.1, 0.1), Shape::capsule(0.025, 0.6), Shape::cuboid(0.6, 0.02, 0.4)];
        let body =
            BodyDef::dynamic(shapes[random.below(3) as usize]).at(Vec3::Y * 3.0).with_rotation(any_rotation(random));
        let id = world.physics.create(&body.with_velocity(vec3(1.0, -1.0, 0.0) * random.range(15.0, 120.0))).unwrap();
        let (mut before, mut hanging) = (body.position, 0);
        for tick in 0..150 {
            run(&mut world, 1);
            let now = world.physics.body(id).unwrap();
            let expected = now.velocity.length() * world.physics.tick_seconds();
            hanging = if expected > 0.1 && now.position.distance(before) < 0.2 * expected { hanging + 1 } else { 0 };
            assert!(hanging < 8 && now.position.y > 0.0, "tick {tick}: {:?} is {now:?}", body.shape);
            before = now.position;
        }
    });
}
