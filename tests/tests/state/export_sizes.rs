//! What can be rebuilt is not sent, and what is at rest is not sent again.

use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, Shape};
use sim_core::{Capacities, Settings, World};
use tests::*;

fn delta_bytes(world: &World<'_>, base: &[u8]) -> usize {
    world.export_delta(base, &mut vec![0; world.capacities().max_export_bytes()]).unwrap()
}

#[test]
fn the_pile_takes_at_most_900_kilobytes() {
    let mut world = play(&benchmark_scene("pile").unwrap()).0;
    for _ in 0..6 {
        run(&mut world, 50);
        let bytes = export(&world).len();
        println!("tick {}: {bytes} bytes, of a snapshot's {}", world.ticks(), world.snapshot_bytes());
        assert!(bytes <= 900_000, "{bytes} bytes after {} ticks", world.ticks());
    }
}

#[test]
fn a_static_body_of_any_shape_size_and_pose_takes_at_most_64_bytes_and_nothing_in_a_delta() {
    const COUNT: u32 = 5000;
    samples(2, |random| {
        let [(empty, moving), (whole, delta)] = [0, COUNT].map(|count| {
            let mut world = world_with(Capacities::for_bodies(1).and_static_bodies(COUNT), Settings::default());
            world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::Y * 250.0)).unwrap();
            for _ in 0..count {
                let body = BodyDef::fixed(any_primitive(random, 0.1, 3.0)).at(any_point(random, 200.0));
                world.physics.create(&body.with_rotation(any_rotation(random))).unwrap();
            }
            run(&mut world, 1);
            let base = export(&world);
            run(&mut world, 3);
            (base.len(), delta_bytes(&world, &base))
        });
        let each = (whole - empty) as f32 / COUNT as f32;
        println!("{each} bytes each; a delta of {delta} bytes, and {moving} without them");
        // The streams' lengths take a few bytes more.
        assert!(each <= 64.0 && delta < moving + 40, "{each} bytes each, and a delta of {delta}");
    });
}

#[test]
fn with_a_tenth_of_the_bodies_awake_a_delta_over_three_ticks_is_at_most_15_percent() {
    samples(2, |random| {
        let mut world = world_with(Capacities::for_bodies(1001), Settings::default());
        world.physics.create(&ground()).unwrap();
        // Heaps that are far apart, and whose bodies and contacts are mixed in every stream.
        let crate_in = |index: u32| {
            let (heap, place) = (index % 100, index / 100);
            let corner = vec3((heap % 10) as f32, 0.0, (heap / 10) as f32) * 15.0 - 70.0 * Vec3::ONE.with_y(0.0);
            let at =
                corner + vec3((place % 2) as f32 * 1.2, 0.5 + (place / 4) as f32 * 1.1, (place / 2 % 2) as f32 * 1.2);
            let body = BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(at + any_point(random, 0.04).abs());
            world.physics.create(&body.with_rotation(turn(Vec3::Y, random.range(-5.0, 5.0)))).unwrap()
        };
        let crates = Vec::from_iter((0..1000).map(crate_in));
        run(&mut world, 200);
        assert_eq!(world.physics.streams().awake, 0);
        let asleep = export(&world);
        run(&mut world, 3);
        assert!(delta_bytes(&world, &asleep) < 200, "sleeping bodies were sent");

        for &body in crates.iter().step_by(10) {
            world.physics.set_velocity(body, any_point(random, 2.0), any_point(random, 2.0)).unwrap();
        }
        for _ in 0..4 {
            let base = export(&world);
            run(&mut world, 3);
            let (delta, whole) = (delta_bytes(&world, &base), export(&world).len());
            println!("{delta} of {whole} bytes: {:.1}%", 100.0 * delta as f32 / whole as f32);
            assert_eq!(world.physics.streams().awake, 100);
            assert!(delta * 100 <= whole * 15, "{delta} of {whole} bytes");
        }
    });
}
