use sim_core::glam::{Vec3, vec3};
use sim_core::particles::{LevelCollision, Plane, Pool, Spray};
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, OwnedWorld, Settings, World};
use tests::*;

use crate::near;

fn particle_world(capacity: u32) -> OwnedWorld {
    let capacities = Capacities::new().with_particles(capacity).with_cosmetic_particles(capacity).with_emitters(4);
    world_with(capacities, Settings::default())
}

fn jet(velocity: Vec3) -> Spray {
    Spray::default().toward(velocity).with_spread(0.0).with_speed(velocity.length()).with_life(100.0)
}

fn first(world: &World<'_>) -> (Vec3, Vec3) {
    let streams = world.particles.streams(Pool::Simulated);
    (Vec3::from_array(streams.position.map(|axis| axis[0])), Vec3::from_array(streams.velocity.map(|axis| axis[0])))
}

#[test]
fn a_particle_flies_a_parabola() {
    let mut world = particle_world(1);
    world.particles.burst(&jet(vec3(3.0, 10.0, -1.0)), 1).unwrap();
    run(&mut world, 120);
    assert!(first(&world).0.abs_diff_eq(vec3(6.0, 20.0 - 2.0 * GRAVITY, -2.0), 0.17), "{:?}", first(&world));
}

#[test]
fn drag_gives_a_terminal_speed_of_g_over_drag_and_decays_to_exactly_zero() {
    let mut world = particle_world(1);
    world.particles.set_drag(Pool::Simulated, 2.0).unwrap();
    world.particles.burst(&jet(Vec3::X * 5.0), 1).unwrap();
    run(&mut world, 1200);
    let (position, velocity) = first(&world);
    near("range", position.x, 2.5, 0.05);
    near("terminal speed", velocity.y, -GRAVITY / 2.0, 0.1);
    assert_eq!(velocity.x, 0.0);
}

#[test]
fn a_plane_reflects_with_restitution_and_friction() {
    let mut world = particle_world(1);
    world.particles.set_gravity_scale(Pool::Simulated, 0.0).unwrap();
    let wall = Plane::new(Vec3::X * -3.0, -1.0).with_restitution(0.5).with_friction(0.2);
    world.particles.set_planes(Pool::Simulated, &[Plane::new(Vec3::Y, -50.0), wall]).unwrap();
    world.particles.burst(&jet(vec3(4.0, 0.0, 3.0)), 1).unwrap();
    run(&mut world, 30);
    assert!(first(&world).1.abs_diff_eq(vec3(-2.0, 0.0, 3.0 - 0.2 * 6.0), 1e-4), "{:?}", first(&world));
}

#[test]
fn an_emitter_keeps_rate_times_life_alive_and_fractions_carry() {
    samples(30, |random| {
        let (rate, life) = (random.range(0.0, 30.0).powi(2), (1 + random.below(120)) as f32 / 60.0);
        let spray = Spray::default().with_life(life);
        let mut world = particle_world(spray.most_alive(rate, 60.0).unwrap() as u32);
        world.particles.add_emitter(&spray, rate).unwrap();
        run(&mut world, 600);
        near("alive", world.particles.streams(Pool::Simulated).len() as f32, rate * life, 1.0);
    });
}

#[test]
fn compaction_keeps_every_stream_of_a_particle_together() {
    let (mut world, mut born) = (particle_world(3000), Vec::new());
    for tick in 0..200_u32 {
        let (life, count) = (1 + world.random().below(60), world.random().below(40));
        let spray = jet(Vec3::Y).at(Vec3::X * tick as f32).with_life(life as f32 / 60.0);
        world.particles.burst(&spray.with_size(tick as f32).with_colour([tick as u8; 4]), count).unwrap();
        born.push((tick + life, count));
        run(&mut world, 1);
        let streams = world.particles.streams(Pool::Simulated);
        assert_eq!(streams.len() as u32, born.iter().filter(|it| it.0 > tick).map(|it| it.1).sum::<u32>());
        for (index, &birth) in streams.size.iter().enumerate() {
            assert_eq!((streams.position[0][index], streams.colour[index]), (birth, [birth as u8; 4]));
            near("age", streams.age(index) * 60.0, tick as f32 + 1.0 - birth, 1e-3);
            near("life", streams.life(index) * 60.0, born[birth as usize].0 as f32 - birth, 1e-3);
        }
    }
}

#[test]
fn a_spray_stays_in_its_cone() {
    let mut world = particle_world(1000);
    world.particles.burst(&jet(vec3(2.0, 0.0, 0.0)).with_spread(0.5), 1000).unwrap();
    let forward = world.particles.streams(Pool::Simulated).velocity[0];
    near("widest", forward.iter().copied().fold(2.0, f32::min), 2.0 * 0.5_f32.cos(), 0.005);
}

#[test]
fn a_full_pool_counts_its_drops() {
    let mut world = particle_world(25);
    world.particles.add_emitter(&Spray::default(), 600.0).unwrap();
    world.particles.add_emitter(&Spray::default().in_pool(Pool::Cosmetic), 1200.0).unwrap();
    let drops = [(); 4].map(|()| world.tick(&Serial).dropped).map(|it| (it.particles, it.cosmetic_particles));
    assert_eq!(drops, [(0, 0), (0, 15), (5, 20), (10, 20)]);
}

#[test]
fn cosmetic_particles_are_outside_the_hash_and_do_not_run_twice() {
    let (mut world, mut plain) = (particle_world(500), particle_world(500));
    let spray = Spray::default().in_pool(Pool::Cosmetic);
    let tick = |world: &mut World<'_>| {
        world.particles.burst(&spray, 3).unwrap();
        run(world, 1);
    };
    for world in [&mut world, &mut plain] {
        world.particles.add_emitter(&spray, 60.0).unwrap();
    }
    let mut snapshot = vec![0; world.snapshot_bytes()];
    world.save(&mut snapshot).unwrap();
    (0..10).for_each(|_| tick(&mut world));
    world.restore(&snapshot).unwrap();
    (0..15).for_each(|_| tick(&mut world));
    (0..15).for_each(|_| tick(&mut plain));
    assert_eq!(world.particles.streams(Pool::Cosmetic).len(), 60);
    assert_eq!(world.particles.streams(Pool::Cosmetic).position, plain.particles.streams(Pool::Cosmetic).position);
    plain.particles.clear(Pool::Cosmetic);
    assert_eq!(world.hash(), plain.hash());
}

#[test]
fn particles_bounce_inside_a_room_of_triangles_at_any_speed_or_die_on_it() {
    samples(8, |random| {
        for collision in [LevelCollision::bounce(0.9, 0.1), LevelCollision::DIE] {
            let capacities = Capacities::for_bodies(2).with_shapes(1).with_shape_bytes(1 << 16).with_particles(200);
            let mut world = world_with(capacities, Settings::default());
            let room = box_mesh(&mut world.physics, Vec3::splat(2.0));
            world.physics.create(&BodyDef::fixed(room)).unwrap();
            world.physics.create(&BodyDef::fixed(Shape::sphere(0.5)).at(Vec3::NEG_Y)).unwrap();
            world.particles.set_level_collision(Pool::Simulated, Some(collision)).unwrap();
            world.particles.burst(&jet(Vec3::Y * log_range(random, 1.0, 300.0)).with_spread(3.1), 200).unwrap();
            run_seconds(&mut world, 4.0, |world| {
                let streams = world.particles.streams(Pool::Simulated);
                for point in (0..streams.len()).map(|index| Vec3::from_array(streams.position.map(|axis| axis[index])))
                {
                    assert!(point.abs().max_element() < 2.0 && point.distance(Vec3::NEG_Y) > 0.5, "{point} got out");
                }
            });
            assert_eq!(world.particles.streams(Pool::Simulated).len(), if collision.dies { 0 } else { 200 });
        }
    });
}

#[test]
fn a_particle_rebounds_from_the_level_to_restitution_squared_of_its_drop() {
    let mut world = world_with(Capacities::for_bodies(1).with_particles(1), Settings::default());
    world.physics.create(&ground()).unwrap();
    world.particles.set_level_collision(Pool::Simulated, Some(LevelCollision::bounce(0.6, 0.0))).unwrap();
    world.particles.burst(&jet(Vec3::X).at(Vec3::Y * 5.0), 1).unwrap();
    run(&mut world, 65);
    near("its rebound", (0..60).map(|_| (run(&mut world, 1), first(&world).0.y).1).fold(0.0, f32::max), 1.8, 0.1);
}
