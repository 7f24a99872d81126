//! Contacts bear their load, at mass ratios to 10,000, thicknesses from 1 mm to 10 m, and 30 to 144 ticks a second.

use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, CharacterDef, JointDef, Shape};
use sim_core::{OwnedWorld, Settings, World};
use tests::*;

use crate::near;

const WEIGHTLESS: Vec3 = Vec3::ZERO;

fn slab(half: Vec3, at: Vec3, mass: f32) -> BodyDef {
    BodyDef::dynamic(Shape::cuboid(half.x, half.y, half.z)).at(at).with_mass(mass)
}

fn on_ground(settings: Settings) -> OwnedWorld {
    let mut world = roomy_world(settings);
    world.physics.create(&ground()).unwrap();
    world
}

/// Slabs of these half extents and masses, each on the last.
fn stack(world: &mut World<'_>, slabs: impl Iterator<Item = (Vec3, Vec3, f32)>) -> Vec<(BodyId, f32)> {
    let mut top = 0.0;
    let create = |(half, offset, mass): (Vec3, Vec3, f32)| {
        top += 2.0 * half.y;
        (world.physics.create(&slab(half, offset.with_y(top - half.y), mass)).unwrap(), half.y)
    };
    slabs.map(create).collect()
}

/// The worst overlap or gap, as a share of the thinner body.
fn worst_overlap(world: &World<'_>, stack: &[(BodyId, f32)]) -> f32 {
    let (mut below, mut worst) = ((0.0, f32::MAX), 0.0_f32);
    for &(body, half) in stack {
        let y = world.physics.body(body).unwrap().position.y;
        worst = worst.max((y - half - below.0).abs() / (2.0 * half.min(below.1)));
        below = (y + half, half);
    }
    worst
}

#[test]
fn any_weight_rests_on_any_thickness() {
    samples(60, |random| {
        let (ratio, half) = (log_range(random, 1.0, 1e4), log_range(random, 5e-4, 5.0));
        let (mut world, wide) = (on_ground(any_tick_rate(random)), (half * random.range(1.0, 4.0)).max(0.03));
        let upper = vec3(wide, half.max(wide * random.range(0.0, 1.0)), wide) * random.range(0.8, 1.5);
        let slabs = [(vec3(wide, half, wide), Vec3::ZERO, 1.0), (upper, any_point(random, 0.3 * wide), ratio)];
        let stack = stack(&mut world, slabs.into_iter());
        run_seconds(&mut world, 3.0, |_| ());
        let overlap = worst_overlap(&world, &stack);
        assert!(overlap < 0.02 && world.physics.streams().awake == 0, "{overlap} at {ratio} to 1, on {half}");
    });
}

#[test]
fn a_stack_of_boards_or_cards_keeps_its_height_and_sleeps() {
    samples(30, |random| {
        let (count, half) = (2 + random.below(51), log_range(random, 5e-4, 0.1));
        let (mut world, wide) = (on_ground(any_tick_rate(random)), (half * random.range(6.0, 40.0)).max(0.02));
        let slabs = (0..count).map(|_| (vec3(wide, half, 0.7 * wide), any_point(random, 0.05 * wide), 1.0));
        let stack = stack(&mut world, slabs);
        run_seconds(&mut world, 3.0, |_| ());
        let (overlap, awake) = (worst_overlap(&world, &stack), world.physics.streams().awake);
        assert!(overlap < 0.02 && awake == 0, "{overlap} for {count} of {half}, with {awake} awake");
    });
}

#[test]
fn cards_that_are_dealt_onto_each_other_lie_as_a_deck() {
    samples(8, |random| {
        let (mut world, half, mut deck) = (on_ground(any_tick_rate(random)), log_range(random, 5e-4, 2e-3), Vec::new());
        for layer in 0..15 {
            let at = any_point(random, 0.004).with_y(2.0 * half * layer as f32 + 0.01);
            let card = slab(vec3(0.03, half, 0.045), at, 0.002).with_rotation(turn(Vec3::Y, random.range(-20.0, 20.0)));
            deck.push((world.physics.create(&card).unwrap(), half));
            run_seconds(&mut world, 0.2, |_| ());
        }
        run_seconds(&mut world, 2.0, |_| ());
        let (overlap, awake) = (worst_overlap(&world, &deck), world.physics.streams().awake);
        assert!(overlap < 0.02 && awake == 0, "{overlap} for cards of {half}, with {awake} awake");
    });
}

#[test]
fn a_stack_that_grows_heavier_upward_stands() {
    samples(16, |random| {
        let (layers, ratio, half) = (3 + random.below(10), log_range(random, 10.0, 1e4), log_range(random, 0.02, 2.0));
        let mut world = on_ground(any_tick_rate(random).with_sleep(false));
        let mass = |layer: u32| ratio.powf(layer as f32 / (layers - 1) as f32);
        let stack = stack(&mut world, (0..layers).map(|layer| (Vec3::splat(half), Vec3::ZERO, mass(layer))));
        run_seconds(&mut world, 6.0, |_| ());
        let top = world.physics.body(stack[stack.len() - 1].0).unwrap().position;
        near("the top's way", top.distance(Vec3::Y * half * (2 * layers - 1) as f32) / half, 0.0, 0.15);
        assert!(worst_overlap(&world, &stack) < 0.02);
    });
}

#[test]
fn a_tall_tower_stands() {
    samples(16, |random| {
        let (layers, half) = (5 + random.below(56), log_range(random, 0.02, 2.0));
        let mut world = on_ground(any_tick_rate(random).with_sleep(false));
        let stack = stack(&mut world, (0..layers).map(|_| (Vec3::splat(half), any_point(random, 0.01 * half), 1.0)));
        let top = |world: &World<'_>| world.physics.body(stack[stack.len() - 1].0).unwrap().position;
        let start = top(&world);
        run_seconds(&mut world, 15.0, |_| ());
        let way = top(&world).distance(start) / half;
        assert!(way < 0.2, "{way} for {layers} of {half}, at {}", 1.0 / world.physics.tick_seconds());
    });
}

#[test]
fn a_dead_weight_stays_on_what_it_lands_on() {
    samples(60, |random| {
        let (ratio, half, drop) = (log_range(random, 1.0, 1e4), random.range(0.2, 1.0), random.range(0.2, 2.0));
        let mut world = roomy_world(any_tick_rate(random));
        let floor = world.physics.add_mesh(&grid_mesh([4, 4], 2.0, |_, _| 0.0).definition()).unwrap();
        world.physics.create(&[ground(), BodyDef::fixed(floor.into())][random.below(2) as usize]).unwrap();
        let [light, heavy] = [(half, 1.0), (3.0 * half + drop, ratio)]
            .map(|(y, mass)| world.physics.create(&slab(Vec3::splat(half), vec3(0.1, y, 0.1), mass)).unwrap());
        let (mut has_landed, mut rebound) = (false, 0.0_f32);
        run_seconds(&mut world, 2.5, |world| {
            let height = world.physics.body(heavy).unwrap().position.y - 3.0 * half;
            has_landed |= height < 0.001;
            rebound = rebound.max(if has_landed { height } else { 0.0 });
        });
        let overlap = worst_overlap(&world, &[(light, half), (heavy, half)]);
        let rate = 1.0 / world.physics.tick_seconds();
        assert!(
            has_landed && rebound < 0.02 && overlap < 0.02,
            "{rebound} and {overlap} at {ratio} to 1, from {drop}, at {rate}"
        );
    });
}

#[test]
fn what_is_welded_to_a_crashing_body_does_not_throw_it_back() {
    samples(40, |random| {
        let (ratio, speed) = (log_range(random, 1.0, 1e4), random.range(2.0, 25.0));
        let mut world = roomy_world(any_tick_rate(random).with_gravity(WEIGHTLESS));
        let wall = BodyDef::fixed(Shape::cuboid(1.0, 3.0, 5.0)).at(Vec3::X * random.range(5.0, 6.0));
        let parts = [slab(vec3(2.0, 0.3, 0.8), Vec3::ZERO, ratio), slab(vec3(0.03, 0.3, 0.8), Vec3::X * 2.05, 1.0)];
        let [car, plate] = parts.map(|part| world.physics.create(&part.with_velocity(Vec3::X * speed)).unwrap());
        world.physics.create(&wall).unwrap();
        world.physics.add_joint(&JointDef::fixed(car, plate, Vec3::X * 2.05)).unwrap();
        run_seconds(&mut world, 2.0, |_| ());
        let back = world.physics.body(car).unwrap().velocity.x;
        assert!(back.abs() < speed / 30.0, "{back} from {speed} at {ratio} to 1");
    });
}

#[test]
fn a_heavy_load_slides_a_light_sled_by_coulombs_law() {
    samples(20, |random| {
        let (ratio, friction, speed) = (log_range(random, 1.0, 1e4), random.range(0.1, 0.4), random.range(1.0, 4.0));
        let mut world = roomy_world(any_tick_rate(random));
        world.physics.create(&ground().with_friction(friction * friction)).unwrap();
        let velocity = turn(Vec3::Y, random.range(0.0, 360.0)) * Vec3::X * speed;
        let parts = [slab(vec3(1.0, 0.1, 1.0), Vec3::Y * 0.1, 1.0), slab(vec3(0.8, 0.2, 0.8), Vec3::Y * 0.4, ratio)];
        let [sled, load] =
            parts.map(|it| world.physics.create(&it.with_friction(1.0).with_velocity(velocity)).unwrap());
        run_seconds(&mut world, 5.0, |_| ());
        let way = velocity * speed / (2.0 * friction * GRAVITY);
        for body in [sled, load].map(|body| world.physics.body(body).unwrap()) {
            near("the miss", body.position.with_y(0.0).distance(way), 0.0, 0.03 * way.length() + speed / 50.0);
        }
    });
}

#[test]
fn a_crowd_that_is_created_at_one_point_comes_apart_gently() {
    samples(10, |random| {
        let (count, half) = (log_range(random, 2.0, 80.0) as u32, log_range(random, 0.05, 1.0));
        let mut world = roomy_world(any_tick_rate(random).with_gravity(WEIGHTLESS));
        let shape = [Shape::cuboid(half, half, half), Shape::sphere(half)][random.below(2) as usize];
        let crowd =
            (0..count).map(|_| world.physics.create(&BodyDef::dynamic(shape).at(any_point(random, 0.8 * half))));
        let (crowd, mut fastest) = (crowd.collect::<Result<Vec<_>, _>>().unwrap(), 0.0_f32);
        run_seconds(&mut world, 8.0, |world| {
            fastest =
                crowd.iter().fold(fastest, |most, &body| most.max(world.physics.body(body).unwrap().velocity.length()));
        });
        let places: Vec<_> = crowd.iter().map(|&body| world.physics.body(body).unwrap().position).collect();
        let nearest =
            (1..places.len()).flat_map(|a| (0..a).map(move |b| (a, b))).map(|(a, b)| places[a].distance(places[b]));
        let nearest = nearest.fold(f32::MAX, f32::min) / (2.0 * half);
        assert!(fastest < 4.0 && nearest > 0.98, "{fastest} m/s and {nearest} for {count} of {half}");
    });
}

#[test]
fn a_character_weighs_all_that_it_does_on_a_light_thing() {
    samples(12, |random| {
        let (mut world, mass) = (on_ground(any_tick_rate(random)), log_range(random, 0.01, 20.0));
        let (scales, post) = (slab(vec3(0.5, 0.05, 0.5), Vec3::Y, mass), BodyDef::fixed(Shape::sphere(0.01)));
        let [scales, post, board] = [scales, post, slab(vec3(0.5, 0.01, 0.5), vec3(5.0, 0.01, 0.0), mass)]
            .map(|it| world.physics.create(&it).unwrap());
        let joint = world.physics.add_joint(&JointDef::fixed(post, scales, Vec3::Y)).unwrap();
        let standing = [vec3(0.2, 1.06, 0.1), vec3(5.2, 0.03, 0.1)].map(|feet| CharacterDef::default().at(feet));
        standing.iter().for_each(|it| _ = world.physics.create_character(it).unwrap());
        run_seconds(&mut world, 3.0, |_| ());
        let weight = (standing[0].mass + mass) * GRAVITY;
        near("the scales' load", world.physics.joint(joint).unwrap().force, weight, 0.02 * weight);
        near("the board's way", world.physics.body(board).unwrap().position.distance(vec3(5.0, 0.01, 0.0)), 0.0, 4e-4);
    });
}

#[test]
fn balls_at_exactly_one_point_part_in_every_direction() {
    let mut world = roomy_world(Settings::default().with_gravity(WEIGHTLESS));
    let balls = Vec::from_iter((0..40).map(|_| world.physics.create(&BodyDef::dynamic(Shape::sphere(0.25))).unwrap()));
    run_seconds(&mut world, 2.0, |world| {
        assert!(balls.iter().all(|&ball| world.physics.body(ball).unwrap().velocity.length() < 4.0));
    });
}

#[test]
fn a_modest_weight_stays_on_a_thin_board() {
    samples(12, |random| {
        let mut world = on_ground(Settings::default());
        world.physics.create(&slab(vec3(0.5, 0.01, 0.5), Vec3::Y * 0.01, 1.0)).unwrap();
        let weight = slab(Vec3::splat(0.3), Vec3::Y * random.range(0.6, 1.4), random.range(2.0, 4.0));
        let weight = world.physics.create(&weight).unwrap();
        run_seconds(&mut world, 2.0, |world| assert!(world.physics.body(weight).unwrap().velocity.y < 0.4));
    });
}
