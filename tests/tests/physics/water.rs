//! Water against Archimedes.

use std::f32::consts::PI;

use sim_core::glam::{BVec3, Quat, Vec2, Vec3, vec3};
use sim_core::physics::{Body, BodyDef, CharacterDef, ColliderDef, PlacedShape, QueryFilter, Shape, WaterDef, Wave};
use sim_core::{Capacities, OwnedWorld, Settings, World};
use tests::*;

use crate::near;

const SEA: WaterDef = WaterDef::new(vec3(200.0, 50.0, 200.0), 1000.0).at(vec3(0.0, -50.0, 0.0));

fn sea(water: WaterDef, settings: Settings) -> OwnedWorld {
    let capacities = Capacities::for_bodies(8).with_colliders(8).with_characters(1).with_waters(2).with_waves(1);
    let mut world = world_with(capacities.with_shapes(2).with_shape_bytes(1 << 16), settings);
    world.physics.add_water(&water).unwrap();
    world
}

fn settle(world: &mut World<'_>, body: BodyDef, seconds: f32) -> Body {
    let body = world.physics.create(&body).unwrap();
    run_seconds(world, seconds, |_| ());
    world.physics.body(body).unwrap()
}

/// The height that has `share` of the only body's volume below it, by asking which points of a lattice are inside.
fn level_of_share(world: &World<'_>, middle: Vec3, reach: f32, share: f32) -> f32 {
    let mut heights = Vec::new();
    for index in 0..60_000_u32 {
        let unit =
            [0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9].map(|step| (f64::from(index) * step).fract() as f32);
        let point = middle + (Vec3::from(unit) * 2.0 - 1.0) * reach;
        heights.extend(world.physics.closest_point(point, 1e-5 * reach, &QueryFilter::SOLID).unwrap().map(|_| point.y));
    }
    heights.sort_by(f32::total_cmp);
    heights[(heights.len() as f32 * share) as usize]
}

#[test]
fn a_ball_and_a_slab_float_at_the_depth_of_their_density_and_sleep() {
    for density in [10.0, 50.0, 300.0, 500.0, 800.0, 950.0, 990.0] {
        samples(4, |random| {
            let (size, share, settings) = (log_range(random, 0.05, 3.0), density / 1000.0_f32, any_tick_rate(random));
            let body = BodyDef::dynamic(Shape::sphere(size))
                .at(Vec3::Y * size * random.range(-1.0, 1.2))
                .with_density(density);
            let ball = settle(&mut sea(SEA, settings), body, 60.0);
            // The root of the cubic for a spherical cap.
            near(
                "the ball's height",
                ball.position.y / size,
                -2.0 * ((2.0 * PI - (1.0 - 2.0 * share).acos()) / 3.0).cos(),
                0.02,
            );
            let mut slab = body;
            slab.shape = Shape::cuboid(3.0 * size, size, 3.0 * size);
            let slab = settle(&mut sea(SEA, settings), slab, 60.0);
            near("the slab's height", slab.position.y / size, 1.0 - 2.0 * share, 0.02);
            assert!(ball.asleep && slab.asleep, "{density} {size}: {ball:?} {slab:?}");
        });
    }
}

#[test]
fn every_shape_displaces_its_own_weight() {
    samples(14, |random| {
        let (mut world, share) = (sea(SEA, Settings::default()), random.range(0.05, 0.95));
        let parts = [-0.3, 0.3].map(|x| PlacedShape::new(any_primitive(random, 0.1, 0.14)).at(Vec3::X * x));
        let shape = match random.below(5) {
            0 => world.physics.add_hull(&any_stone::<14>(random, 0.5)).unwrap().into(),
            1 => world.physics.add_compound(&parts).unwrap().into(),
            _ => any_primitive(random, 0.2, 0.35),
        };
        let body = settle(
            &mut world,
            BodyDef::dynamic(shape).with_rotation(any_rotation(random)).with_density(1000.0 * share),
            60.0,
        );
        near("its waterline", level_of_share(&world, body.position, 0.7, share), 0.0, 0.007);
        assert!(body.asleep, "{shape:?} {body:?}");
    });
}

#[test]
fn a_plank_lies_flat() {
    samples(12, |random| {
        let plank = BodyDef::dynamic(Shape::cuboid(1.0, 0.025, 0.15)).with_rotation(any_rotation(random));
        let plank = settle(&mut sea(SEA, any_tick_rate(random)), plank.with_density(random.range(100.0, 900.0)), 30.0);
        near("its tilt", (plank.rotation * Vec3::Y).y.abs().min(1.0).acos().to_degrees(), 0.0, 1.0);
    });
}

#[test]
fn a_boat_with_a_keel_rights_itself() {
    samples(8, |random| {
        let (mut world, heel) = (sea(SEA, Settings::default()), turn(Vec3::X, random.range(30.0, 150.0)));
        let parts = [
            ColliderDef::new(Shape::cuboid(2.0, 0.4, 0.6)).with_density(150.0),
            ColliderDef::new(Shape::cuboid(0.8, 0.1, 0.1)).at(Vec3::NEG_Y * 1.2).with_density(7000.0),
        ];
        let boat =
            world.physics.create_with_colliders(&BodyDef::dynamic(Shape::Empty).with_rotation(heel), &parts).unwrap();
        run(&mut world, 1800);
        let boat = world.physics.body(boat).unwrap();
        assert!(boat.asleep && (boat.rotation * Vec3::Y).y > 0.9998, "{boat:?}");
    });
}

#[test]
fn nothing_leaves_the_water_higher_than_it_fell_from() {
    samples(16, |random| {
        let (mut world, size) = (sea(SEA, any_tick_rate(random)), log_range(random, 0.02, 1.0));
        let body = BodyDef::dynamic(any_primitive(random, 0.5 * size, size))
            .at(Vec3::Y * 5.0)
            .with_rotation(any_rotation(random));
        let (body, mut highest) =
            (world.physics.create(&body.with_density(log_range(random, 1.0, 900.0))).unwrap(), 0.0_f32);
        run_seconds(&mut world, 1.1, |_| ());
        run_seconds(&mut world, 8.0, |world| highest = highest.max(world.physics.body(body).unwrap().position.y));
        assert!(highest < 1.0 + 2.0 * size, "it rose to {highest}");
    });
}

#[test]
fn a_flow_carries_a_float_and_what_is_denser_sinks() {
    let mut world = sea(SEA.with_flow(vec3(1.5, 0.0, -0.5)), Settings::default());
    let float = settle(&mut world, BodyDef::dynamic(Shape::cuboid(0.5, 0.2, 0.5)).with_density(400.0), 20.0);
    near("its speed through the water", float.velocity.distance(vec3(1.5, 0.0, -0.5)), 0.0, 0.02);
    assert!(settle(&mut world, BodyDef::dynamic(Shape::sphere(0.2)).with_density(1100.0), 10.0).position.y < -2.0);
}

#[test]
fn a_raft_takes_the_height_and_slope_of_its_wave_and_follows_a_tide() {
    let mut world = sea(SEA, Settings::default());
    let raft = BodyDef::dynamic(Shape::cuboid(2.0, 0.1, 2.0))
        .with_density(500.0)
        .with_locked_movement(BVec3::new(true, false, true));
    let raft = world.physics.create(&raft).unwrap();
    run(&mut world, 300);
    world.physics.set_wave(raft, Some(Wave::new(0.5, Vec2::new(0.2, 0.0)))).unwrap();
    run(&mut world, 900);
    let body = world.physics.body(raft).unwrap();
    near("its height", body.position.y, 0.5, 0.003);
    near("its tilt", body.rotation.angle_between(Quat::from_rotation_z(0.2_f32.atan())), 0.0, 0.01);
    world.physics.set_wave(raft, None).unwrap();
    run(&mut world, 900);
    let water = world.physics.water_ids().next().unwrap();
    world.physics.redefine_water(water, &SEA.at(Vec3::Y * -51.0)).unwrap();
    run(&mut world, 900);
    near("its height at low tide", world.physics.body(raft).unwrap().position.y, -1.0, 0.003);
}

#[test]
fn water_in_two_volumes_bears_a_body_once() {
    for shift in [0.0, 5.0] {
        let half = WaterDef::new(Vec3::splat(5.0), 1000.0);
        let mut world = sea(half.at(vec3(-shift, -5.0, 0.0)), Settings::default());
        world.physics.add_water(&half.at(vec3(shift, -5.0, 0.0))).unwrap();
        let raft = settle(
            &mut world,
            BodyDef::dynamic(Shape::cuboid(1.0, 0.2, 1.0)).at(Vec3::X * 0.3).with_density(500.0),
            15.0,
        );
        near("its height", raft.position.y, 0.0, 0.003);
    }
}

#[test]
fn a_character_wades_and_then_swims_with_its_head_out() {
    let mut world = sea(SEA, Settings::default());
    world.physics.create(&BodyDef::fixed(Shape::cuboid(3.0, 1.0, 3.0)).at(Vec3::Y * -1.4)).unwrap();
    let swimmer = world.physics.create_character(&CharacterDef::default().at(Vec3::Y * 0.6)).unwrap();
    run(&mut world, 60);
    let wading = world.physics.character(swimmer).unwrap();
    assert!(wading.grounded && !wading.swimming && wading.water.is_some() && wading.submerged > 0.1, "{wading:?}");
    world.physics.walk(swimmer, Vec3::X * 2.0).unwrap();
    run(&mut world, 480);
    let swimming = world.physics.character(swimmer).unwrap();
    assert!(
        swimming.swimming && (0.5..0.95).contains(&swimming.submerged) && swimming.position.x > 8.0,
        "{swimming:?}"
    );
}
