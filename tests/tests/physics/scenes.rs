//! The benchmark scenes end as they do on rapier3d and Box3D.

use sim_core::OwnedWorld;
use sim_core::glam::Vec3;
use sim_core::particles::Pool;
use sim_core::physics::{Body, BodyKind};
use tests::*;

use crate::near;

fn finish(name: &str) -> Option<(OwnedWorld, Vec<Body>)> {
    let scene = benchmark_scene(name)?;
    let (mut world, stage) = play(&scene);
    run(&mut world, scene.ticks as u32);
    let bodies = stage.bodies(&world).map(|(id, _)| world.physics.body(id).unwrap());
    let bodies = bodies.filter(|body| body.kind == BodyKind::Dynamic).collect();
    Some((world, bodies))
}

fn mean_height(bodies: &[Body]) -> f32 {
    bodies.iter().map(|body| body.position.y).sum::<f32>() / bodies.len() as f32
}

#[test]
fn pile_comes_to_rest_at_the_peers_height_in_32_mebibytes() {
    let (world, bodies) = finish("pile").unwrap();
    near("mean height", mean_height(&bodies), 2.50, 0.05);
    assert!(bodies.iter().all(|body| body.velocity.length() < 0.05));
    assert!(world.capacities().region_bytes() <= 32 << 20);
}

#[test]
fn pyramid_stands() {
    let (_, bodies) = finish("pyramid").unwrap();
    near("the top's movement", bodies[819].position.distance(Vec3::Y * 39.5), 0.0, 0.15);
}

#[test]
fn mixed_settles_to_the_peers_height() {
    near("mean height", mean_height(&finish("mixed").unwrap().1), 4.60, 0.092);
}

#[test]
fn nothing_falls_through_the_level() {
    let Some((world, bodies)) = finish("level") else { return };
    assert_eq!((bodies.len(), world.high_water_marks().shapes), (2000, 1));
    assert!(bodies.iter().all(|body| body.position.y > 0.1));
    assert_eq!(world.particles.streams(Pool::Simulated).len(), 100_000);
}

#[test]
fn rubble_settles_to_the_peers_height() {
    near("mean height", mean_height(&finish("rubble").unwrap().1), 0.79, 0.04);
}

/// Its height depends on which hammers topple, and the peers are 6% apart on that.
#[test]
fn junk_comes_to_rest_with_nothing_sunk_into_anything() {
    let (mut world, bodies) = finish("junk").unwrap();
    assert!(bodies.iter().filter(|body| body.velocity.length() > 0.05).count() < 10);
    let (any, mut points) = (world.physics.ids().next().unwrap(), 0);
    sim_core::internals::find_contacts(&mut world, any, &mut |_, separation| {
        assert!(separation > -0.005, "{separation}");
        points += 1;
    });
    assert!(points > 3 * bodies.len());
}
