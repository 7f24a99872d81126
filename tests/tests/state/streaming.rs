//! Worlds that change: chunks that come and go, and a move to a larger region.

use std::collections::VecDeque;

use sim_core::glam::{Vec2, Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, CharacterDef, HeightFieldDef, QueryFilter, Ray, Shape, ShapeBytes};
use sim_core::threads::Serial;
use sim_core::{Capacities, Capacity, Random, Settings};
use tests::*;

/// Chunks take 100 places in turn, to stay near the origin. The runner is set down on each, and crosses to the next.
#[test]
fn ten_thousand_chunks_stream_under_a_runner_through_fixed_capacities() {
    let capacities =
        Capacities::for_bodies(6).with_characters(1).with_shapes(5).with_shape_bytes(5 * ShapeBytes::mesh(128));
    let (mut world, mut random, mut loaded) =
        (world_with(capacities, Settings::default()), Random::new(0), VecDeque::new());
    let (runner, mut early_bytes) = (world.physics.create_character(&CharacterDef::default()).unwrap(), 0);
    world.physics.walk(runner, Vec3::X * 120.0).unwrap();
    for chunk in 0..10_000 {
        if loaded.len() == 5 {
            let (body, shape) = loaded.pop_front().unwrap();
            world.physics.remove(body).and_then(|()| world.physics.remove_shape(shape)).unwrap();
        }
        let cells = 1 + random.below(8) as usize;
        let (size, heights) = (4.0 / cells as f32, vec![0.0; (cells + 1).pow(2)]);
        let shape = match random.below(2) {
            0 => world.physics.add_mesh(&grid_mesh([cells as u32; 2], size, |_, _| 0.0).definition()),
            _ => world.physics.add_height_field(&HeightFieldDef::new(&heights, cells + 1, Vec2::splat(size))),
        };
        let (shape, x) = (shape.unwrap(), (chunk % 100) as f32 * 4.0);
        loaded.push_back((world.physics.create(&BodyDef::fixed(shape.into()).at(Vec3::X * x)).unwrap(), shape));
        let (start, ticks) = if chunk % 100 == 0 { (-1.0, 1) } else { (x - 3.0, 2) };
        world.physics.redefine_character(runner, &CharacterDef::default().at(Vec3::X * start)).unwrap();
        run(&mut world, ticks);
        let state = world.physics.character(runner).unwrap();
        assert!(
            state.ground == Some(loaded[loaded.len() - 1].0) && (state.position.x - x - 1.0).abs() < 0.01,
            "chunk {chunk}: {state:?}"
        );
        early_bytes = if chunk == 99 { world.snapshot_bytes() } else { early_bytes };
    }
    assert_eq!(world.snapshot_bytes(), early_bytes, "the state grew");
}

#[test]
fn shapes_of_any_size_fill_the_store_to_the_brim_and_stay_whole() {
    let room = 24 * ShapeBytes::mesh(100);
    let mut world =
        world_with(Capacities::for_bodies(200).with_shapes(200).with_shape_bytes(room), Settings::default());
    let (mut random, mut loaded) = (Random::new(1), Vec::new());
    for round in 0..1500 {
        let (cells, height) = (1 + random.below(12), round as f32);
        let (mesh, bytes) = (grid_mesh([cells; 2], 1.0, |_, _| height), ShapeBytes::mesh(2 * cells * cells));
        match world.physics.add_mesh(&mesh.definition()) {
            Ok(shape) => {
                loaded.push((world.physics.create(&BodyDef::fixed(shape.into())).unwrap(), shape, height, bytes))
            }
            Err(_) => {
                assert!(loaded.iter().map(|it| it.3).sum::<u32>() + bytes > room, "room was lost");
                let (body, shape, ..) = loaded.swap_remove(random.below(loaded.len() as u32) as usize);
                world.physics.remove(body).and_then(|()| world.physics.remove_shape(shape)).unwrap();
            }
        }
        for &(body, _, height, _) in &loaded {
            let hit =
                world.physics.cast_ray(&Ray::new(vec3(0.1, height + 0.5, 0.2), Vec3::NEG_Y, 1.0), &QueryFilter::SOLID);
            assert_eq!(hit.unwrap().map(|hit| (hit.body, hit.distance)), Some((body, 0.5)));
        }
    }
}

#[test]
fn a_chunk_that_appears_catches_a_body_that_is_already_there() {
    let mut world = world(Settings::default());
    let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::Y * 0.52)).unwrap();
    run(&mut world, 2);
    let chunk = height_field(&mut world.physics, 4, 1.0, |_, _| 0.0);
    world.physics.create(&BodyDef::fixed(chunk)).unwrap();
    assert!((0..30).all(|_| (run(&mut world, 1), world.physics.body(ball).unwrap().position.y > 0.495).1));
}

#[test]
fn a_world_that_grows_continues_bit_for_bit_with_the_same_handles() {
    let ((mut stayed, game), (mut moved, _)) = (Churn::load(Churn::CAPACITIES, 2), Churn::load(Churn::CAPACITIES, 2));
    for tick in 0..600 {
        if tick % 97 == 50 {
            let mut larger = *moved.capacities();
            Capacity::ALL.iter().for_each(|&capacity| larger.set(capacity, larger.get(capacity) + 19));
            moved.grow(&larger).unwrap();
        }
        assert_eq!(game.tick(&mut moved, &Serial), game.tick(&mut stayed, &Serial));
        assert_eq!((moved.hash(), Churn::handles(&moved)), (stayed.hash(), Churn::handles(&stayed)));
    }
    let (mut region, moved) = (HeapRegion::new(&Churn::CAPACITIES).unwrap(), &*moved);
    assert!(
        moved
            .grow(&mut region, &Churn::CAPACITIES)
            .err()
            .unwrap()
            .to_string()
            .contains("cannot shrink: Capacities::bodies")
    );
    assert!(moved.grow(&mut region, moved.capacities()).err().unwrap().to_string().contains("too small"));
}
