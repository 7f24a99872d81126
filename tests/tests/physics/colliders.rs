//! Several colliders on one body: their mass, their own surfaces and filters, and changes to them.

use sim_core::glam::{Mat3, Quat, Vec3, vec3};
use sim_core::physics::{
    BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, JointDef, Physics, PlacedShape, QueryFilter, Ray, Shape,
    ShapeBytes,
};
use sim_core::{Capacities, Capacity, Error, OwnedWorld, Random, Settings};
use tests::{GRAVITY, any_point, any_primitive, any_rotation, ground, run, samples, snapshot, turn, world, world_with};

use crate::near;

const CUBE: Shape = Shape::cuboid(0.5, 0.5, 0.5);

fn weightless() -> OwnedWorld {
    world(Settings::default().with_gravity(Vec3::ZERO))
}

fn any_collider(random: &mut Random) -> ColliderDef {
    ColliderDef::new(any_primitive(random, 0.1, 0.6)).at(any_point(random, 2.0)).with_rotation(any_rotation(random))
}

fn any_motion(random: &mut Random) -> BodyDef {
    let body = BodyDef::dynamic(Shape::Empty).at(any_point(random, 9.0)).with_rotation(any_rotation(random));
    body.with_velocity(any_point(random, 5.0)).with_spin(any_point(random, 3.0))
}

fn colliders(physics: &Physics<'_>, body: BodyId) -> Vec<ColliderId> {
    physics.colliders(body).unwrap().collect()
}

/// Of every dynamic body: linear, and angular about the origin.
fn momentum(physics: &Physics<'_>) -> [Vec3; 2] {
    let bodies = physics.ids().map(|id| (id, physics.body(id).unwrap())).filter(|it| it.1.kind == BodyKind::Dynamic);
    bodies.fold([Vec3::ZERO; 2], |[linear, angular], (id, it)| {
        let own = it.rotation * (physics.inertia(id).unwrap() * (it.rotation.inverse() * it.spin));
        [linear + it.velocity * it.mass, angular + own + it.centre_of_mass.cross(it.velocity * it.mass)]
    })
}

fn assert_same_mass(physics: &Physics<'_>, [a, b]: [BodyId; 2]) {
    let ([of_a, of_b], inertia) =
        ([a, b].map(|id| physics.body(id).unwrap()), [a, b].map(|id| physics.inertia(id).unwrap()));
    near("the mass", of_a.mass, of_b.mass, 1e-4 * of_b.mass);
    assert!(of_a.centre_of_mass.distance(of_b.centre_of_mass) < 1e-4, "{of_a:?} {of_b:?}");
    let size = |it: Mat3| it.to_cols_array().into_iter().fold(0.0, |most: f32, it| most.max(it.abs()));
    assert!(size(inertia[0] - inertia[1]) < 1e-3 * size(inertia[1]), "{inertia:?}");
}

#[test]
fn after_any_changes_a_body_weighs_what_a_compound_of_its_colliders_does_and_its_points_keep_their_motion() {
    samples(60, |random| {
        let (mut world, body) = (weightless(), any_motion(random));
        let physics = &mut world.physics;
        let id = physics.create_with_colliders(&body, &[any_collider(random), any_collider(random)]).unwrap();
        assert_eq!(physics.body(id).unwrap().velocity, body.velocity);
        let at_origin = |physics: &Physics<'_>| {
            let it = physics.body(id).unwrap();
            (it.velocity + it.spin.cross(it.position - it.centre_of_mass), it.spin, it.position, it.rotation)
        };
        let before = at_origin(physics);
        for _ in 0..30 {
            let all = colliders(physics, id);
            let one = all[random.below(all.len() as u32) as usize];
            match random.below(4) {
                0 if all.len() > 1 => physics.remove_collider(one).unwrap(),
                1 => physics.move_collider(one, any_point(random, 2.0), any_rotation(random)).unwrap(),
                2 => physics.redefine_collider(one, &any_collider(random)).unwrap(),
                _ => _ = physics.add_collider(id, &any_collider(random)).unwrap(),
            }
        }
        let after = at_origin(physics);
        assert!(after.0.distance(before.0) < 1e-3 && (after.1, after.2, after.3) == (before.1, before.2, before.3));
        let placed = |it: ColliderDef| PlacedShape::new(it.shape).at(it.position).with_rotation(it.rotation);
        let parts: Vec<_> =
            colliders(physics, id).into_iter().map(|it| placed(physics.collider_definition(it).unwrap())).collect();
        let mut twin = body;
        twin.shape = physics.add_compound(&parts).unwrap().into();
        let twin = physics.create(&twin).unwrap();
        assert_same_mass(physics, [id, twin]);
    });
}

#[test]
fn each_collider_has_its_own_density_and_a_sensor_has_no_mass() {
    let mut world = weightless();
    let parts = [
        ColliderDef::new(CUBE).with_density(300.0),
        ColliderDef::new(CUBE).at(Vec3::X * 4.0).with_density(100.0),
        ColliderDef::new(Shape::sphere(9.0)).with_sensor(true),
    ];
    let id = world.physics.create_with_colliders(&BodyDef::dynamic(Shape::Empty), &parts).unwrap();
    let body = world.physics.body(id).unwrap();
    assert_eq!((body.mass.round(), body.centre_of_mass), (400.0, Vec3::X));
    near("its inertia", world.physics.inertia(id).unwrap().y_axis.y, 400.0 / 6.0 + 300.0 + 900.0, 0.1);
}

#[test]
fn a_tiny_collider_is_exact_after_a_huge_one_has_gone() {
    let mut world = weightless();
    let (pebble, planet) = (
        ColliderDef::new(Shape::sphere(0.01)).at(Vec3::X),
        ColliderDef::new(Shape::sphere(400.0)).with_density(3000.0),
    );
    let [id, twin] = [&[pebble, planet][..], &[pebble]]
        .map(|it| world.physics.create_with_colliders(&BodyDef::dynamic(Shape::Empty), it).unwrap());
    let planet = colliders(&world.physics, id)[1];
    world.physics.remove_collider(planet).unwrap();
    assert_same_mass(&world.physics, [id, twin]);
}

#[test]
fn detaching_keeps_linear_and_angular_momentum_and_the_colliders_handle_and_place() {
    samples(100, |random| {
        let (mut world, body) = (weightless(), any_motion(random));
        let body = match random.below(4) {
            0 => body.with_mass(random.range(1.0, 90.0)),
            1 => body
                .with_mass(9.0)
                .with_centre_of_mass(any_point(random, 0.5))
                .with_inertia(Vec3::splat(9.0) + any_point(random, 2.0)),
            _ => body,
        };
        let parts = [0; 7]
            .map(|_| any_collider(random).with_density(random.range(1.0, 50.0)).with_sensor(random.below(7) == 0));
        let id = world.physics.create_with_colliders(&body, &parts).unwrap();
        let before = momentum(&world.physics);
        for collider in colliders(&world.physics, id) {
            let was = world.physics.collider(collider).unwrap();
            let piece = world.physics.detach_collider(collider).unwrap();
            let (is, after) = (world.physics.collider(collider).unwrap(), momentum(&world.physics));
            assert!(is.body == piece && is.position == was.position && is.rotation.angle_between(was.rotation) < 2e-3);
            for (after, before) in after.into_iter().zip(before) {
                assert!(after.distance(before) < 2e-4 * (before.length() + 10.0), "{after} for {before}: {body:?}");
            }
        }
        assert!(colliders(&world.physics, id).is_empty() && world.physics.body(id).unwrap().mass < 1e-5);
    });
}

#[test]
fn colliders_slide_bounce_and_pass_by_their_own_surfaces_and_filters() {
    let mut world = world(Settings::default());
    let tile = |x: f32| ColliderDef::new(Shape::cuboid(2.0, 0.5, 40.0)).at(vec3(x, -0.5, 0.0));
    let tiles = [tile(0.0).with_friction(0.0), tile(5.0), tile(10.0).with_restitution(0.8), tile(15.0).with_mask(2)];
    world.physics.create_with_colliders(&BodyDef::fixed(Shape::Empty), &tiles).unwrap();
    let slider = |x: f32| BodyDef::dynamic(CUBE).at(vec3(x, 0.5, 0.0)).with_velocity(Vec3::Z * 4.0);
    let ball = BodyDef::dynamic(Shape::sphere(0.5)).at(vec3(10.0, 0.5, 0.0)).with_velocity(Vec3::NEG_Y * 6.0);
    let ids = [slider(0.0), slider(5.0), ball, slider(15.0)].map(|it| world.physics.create(&it).unwrap());
    run(&mut world, 30);
    let [on_ice, on_stone, bounced, fallen] = ids.map(|id| world.physics.body(id).unwrap());
    near("the speed on ice", on_ice.velocity.z, 4.0, 0.01);
    near("the speed on stone", on_stone.velocity.z, 4.0 - 0.3 * GRAVITY, 0.05);
    near("the height of the bounce", bounced.position.y - 0.5, 4.8 * 4.8 / (2.0 * GRAVITY), 0.08);
    near("the fall", fallen.velocity.y, -0.5 * GRAVITY, 0.01);
}

#[test]
fn a_table_sleeps_and_falls_when_it_loses_two_legs_and_that_rolls_back() {
    let mut world = world(Settings::default());
    world.physics.create(&ground()).unwrap();
    let leg = |[x, z]: [f32; 2]| ColliderDef::new(Shape::cylinder(0.04, 0.35)).at(vec3(x, -0.38, z));
    let legs = [[-0.7, -0.4], [-0.7, 0.4], [0.7, -0.4], [0.7, 0.4]].map(leg);
    let table = BodyDef::dynamic(Shape::cuboid(0.8, 0.03, 0.5)).at(Vec3::Y * 0.73);
    let table = world.physics.create_with_colliders(&table, &legs).unwrap();
    run(&mut world, 60);
    let (standing, saved, all) =
        (world.physics.body(table).unwrap(), snapshot(&world), colliders(&world.physics, table));
    assert!(standing.asleep && (standing.position.y - 0.73).abs() < 0.002);

    let hashes = [(); 2].map(|()| {
        world.restore(&saved).unwrap();
        world.physics.remove_collider(all[1]).unwrap();
        world.physics.detach_collider(all[2]).and_then(|leg| world.physics.remove(leg)).unwrap();
        run(&mut world, 120);
        assert!(world.physics.body(table).unwrap().position.y < 0.5);
        world.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn what_sleeps_on_a_static_collider_falls_when_that_goes() {
    let changes: [fn(&mut Physics<'_>, ColliderId); 4] = [
        |physics, it| physics.remove_collider(it).unwrap(),
        |physics, it| physics.move_collider(it, Vec3::Z * 9.0, Quat::IDENTITY).unwrap(),
        |physics, it| {
            physics.redefine_collider(it, &physics.collider_definition(it).unwrap().with_sensor(true)).unwrap()
        },
        |physics, it| _ = physics.detach_collider(it).unwrap(),
    ];
    for change in changes {
        let mut world = world(Settings::default());
        let shelves = world
            .physics
            .create_with_colliders(&BodyDef::fixed(CUBE), &[ColliderDef::new(CUBE).at(Vec3::X * 3.0)])
            .unwrap();
        let crates = [0.0, 3.0].map(|x| world.physics.create(&BodyDef::dynamic(CUBE).at(vec3(x, 1.0, 0.0))).unwrap());
        run(&mut world, 60);
        let second = colliders(&world.physics, shelves)[1];
        change(&mut world.physics, second);
        run(&mut world, 30);
        let [kept, lost] = crates.map(|id| world.physics.body(id).unwrap());
        assert!(kept.asleep && lost.position.y < 0.0, "{kept:?} {lost:?}");
    }
}

#[test]
fn hits_and_events_name_the_collider_and_a_sensor_does_not_see_its_own_body() {
    let mut world = weightless();
    let parts = [ColliderDef::new(CUBE).at(Vec3::X * 2.0), ColliderDef::new(Shape::sphere(4.0)).with_sensor(true)];
    let ship = world.physics.create_with_colliders(&BodyDef::kinematic(CUBE).with_events(true), &parts).unwrap();
    let [keel, bow, lookout] = colliders(&world.physics, ship)[..] else { panic!("it has three") };
    let (physics, ray) = (&mut world.physics, Ray::new(Vec3::X * 9.0, Vec3::NEG_X, 20.0));
    assert_eq!(
        physics.cast_ray(&ray, &QueryFilter::SOLID).unwrap().map(|it| (it.body, it.collider, it.distance)),
        Some((ship, bow, 6.5))
    );
    assert_eq!(physics.closest_point(Vec3::NEG_X, 9.0, &QueryFilter::SOLID).unwrap().unwrap().collider, keel);
    let probe = PlacedShape::new(Shape::sphere(3.0));
    assert_eq!(physics.overlaps(&probe, &QueryFilter::SOLID, &mut [BodyId::default()]), Ok(&[ship][..]));
    assert_eq!(
        physics.overlapping_colliders(&probe, &QueryFilter::SOLID, &mut [ColliderId::default(); 2]),
        Ok(&[keel, bow][..])
    );

    let ball = physics
        .create(&BodyDef::dynamic(Shape::sphere(0.2)).at(Vec3::X * 5.0).with_velocity(Vec3::NEG_X * 3.0))
        .unwrap();
    let (of_ball, mut visits, mut touches, mut impacts) = (colliders(physics, ball)[0], vec![], vec![], vec![]);
    for _ in 0..90 {
        run(&mut world, 1);
        let events = world.physics.events();
        visits.extend(events.sensors_entered.iter().map(|it| (it.sensor, it.sensor_collider, it.body, it.collider)));
        touches.extend(events.contacts_begun.iter().map(|it| [it.collider_a, it.collider_b]));
        impacts.extend(events.impacts.iter().map(|it| [it.collider_a, it.collider_b]));
    }
    assert_eq!(
        (visits, touches, impacts),
        (vec![(ship, lookout, ball, of_ball)], vec![[bow, of_ball]], vec![[bow, of_ball]])
    );
}

#[test]
fn an_impact_gives_the_whole_change_of_momentum() {
    samples(200, |random| {
        let rate = [30.0, 60.0, 144.0][random.below(3) as usize];
        let mut world = world(Settings::default().with_gravity(Vec3::ZERO).with_tick_rate(rate));
        let (mass, speed, restitution) =
            (random.range(0.1, 50.0), random.range(1.1, 9.0), random.below(3) as f32 * 0.45);
        let other = [f32::INFINITY, mass * random.range(0.3, 3.0), mass * 200.0][random.below(3) as usize];
        let wall = Shape::cuboid(0.5, 2.0, 2.0);
        world
            .physics
            .create(&if other.is_finite() { BodyDef::dynamic(wall).with_mass(other) } else { BodyDef::fixed(wall) })
            .unwrap();
        let shot =
            BodyDef::dynamic([Shape::sphere(0.5), CUBE][random.below(2) as usize]).at(Vec3::X * random.range(1.1, 1.5));
        let shot =
            shot.with_mass(mass).with_velocity(Vec3::NEG_X * speed).with_restitution(restitution).with_events(true);
        let (shot, mut impulses) = (world.physics.create(&shot).unwrap(), Vec::new());
        for _ in 0..rate as u32 {
            run(&mut world, 1);
            impulses.extend(world.physics.events().impacts.iter().map(|it| it.impulse));
        }
        let change = mass * (world.physics.body(shot).unwrap().velocity.x + speed);
        assert!(
            impulses.len() == 1 && (impulses[0] / change - 1.0).abs() < 0.04,
            "{impulses:?} for {change}: {speed} {restitution} {other}"
        );
    });
}

#[test]
fn an_impact_that_breaks_through_keeps_the_momentum_that_was_not_spent() {
    samples(40, |random| {
        let (mut world, kind) = (weightless(), [BodyKind::Static, BodyKind::Dynamic][random.below(2) as usize]);
        let panes =
            [-1.0, 1.0].map(|z| ColliderDef::new(Shape::cuboid(0.05, 1.0, 1.0)).at(Vec3::Z * z).with_density(500.0));
        world.physics.create_with_colliders(&BodyDef::new(kind, Shape::Empty), &panes).unwrap();
        let (velocity, spent) =
            (vec3(-random.range(5.0, 40.0), 0.0, random.range(-3.0, 3.0)), random.below(3) as f32 * 8.0);
        let ball = BodyDef::dynamic(Shape::sphere(0.1))
            .at(vec3(0.0, 0.0, 1.0) - velocity * 0.1)
            .with_velocity(velocity)
            .with_mass(5.0);
        let ball = world.physics.create(&ball.with_restitution(random.range(0.0, 0.6)).with_events(true)).unwrap();
        let before = momentum(&world.physics)[0];
        let impact =
            (0..30).find_map(|_| (run(&mut world, 1), world.physics.events().impacts.first().copied()).1).unwrap();
        for _ in 0..2 {
            world.physics.break_through(&impact, spent).unwrap();
        }
        assert!(kind == BodyKind::Static || momentum(&world.physics)[0].distance(before) < 1e-3 * before.length());
        world.physics.remove_collider(impact.collider_a).unwrap();
        run(&mut world, 20);
        let ball = world.physics.body(ball).unwrap();
        near("its speed", ball.velocity.x, velocity.x + spent / 5.0, 0.02);
        assert!(
            ball.position.x < -0.3 && (spent > 0.0 || ball.velocity.distance(velocity) + ball.spin.length() < 0.05),
            "{ball:?}"
        );
        assert_eq!(world.physics.break_through(&impact, 0.0), Err(Error::ImpactIsOver));
    });
}

#[test]
fn two_bodies_touch_in_any_number_of_directions() {
    for sides in [7, 12, 40, 70] {
        let capacities =
            Capacities::for_bodies(2).with_contacts(100).with_shapes(1).with_shape_bytes(ShapeBytes::compound(70));
        let mut world = world_with(capacities, Settings::default().with_gravity(Vec3::ZERO));
        let ways: Vec<_> = (0..sides).map(|side| turn(Vec3::Y, 360.0 * side as f32 / sides as f32)).collect();
        let bars: Vec<_> =
            ways.iter().map(|&way| PlacedShape::new(Shape::sphere(0.02)).at(way * Vec3::X * 0.52)).collect();
        let cage = world.physics.add_compound(&bars).unwrap();
        let [_, ball] = [BodyDef::fixed(cage.into()), BodyDef::dynamic(Shape::sphere(0.5))]
            .map(|it| world.physics.create(&it).unwrap());
        assert_eq!(world.tick(&sim_core::threads::Serial).solved_contacts, sides.min(64));
        for way in ways {
            world.physics.set_velocity(ball, way * Vec3::X, Vec3::ZERO).unwrap();
            run(&mut world, 2);
            near("its distance", world.physics.body(ball).unwrap().position.length(), 0.0, 0.002);
        }
    }
}

#[test]
fn a_box_slides_over_the_seams_of_a_dynamic_bodys_colliders_and_no_collider_passes_a_wall() {
    let mut world = world(Settings::default());
    world.physics.create(&ground()).unwrap();
    let plank = |at: u32| {
        ColliderDef::new(Shape::cuboid(0.5, 0.1, 1.0)).at(Vec3::X * at as f32).with_density(900.0).with_friction(0.0)
    };
    let deck = BodyDef::dynamic(Shape::Empty).at(Vec3::Y * 0.1);
    world.physics.create_with_colliders(&deck, &(0..12).map(plank).collect::<Vec<_>>()).unwrap();
    let slider = world
        .physics
        .create(&BodyDef::dynamic(CUBE).at(Vec3::Y * 0.7).with_velocity(Vec3::X * 5.0).with_mass(50.0))
        .unwrap();
    let dumbbell = [-1.0, 1.0].map(|z| ColliderDef::new(Shape::sphere(0.1)).at(Vec3::Z * z));
    let thrown = BodyDef::dynamic(Shape::Empty)
        .at(vec3(-20.0, 5.0, 9.0))
        .with_velocity(Vec3::NEG_X * 200.0)
        .with_gravity_scale(0.0);
    let thrown = world.physics.create_with_colliders(&thrown, &dumbbell).unwrap();
    world.physics.create(&BodyDef::fixed(Shape::cuboid(0.01, 3.0, 3.0)).at(vec3(-30.0, 5.0, 9.0))).unwrap();
    run(&mut world, 120);
    near("its speed", world.physics.body(slider).unwrap().velocity.x, 5.0, 0.02);
    assert!(world.physics.body(thrown).unwrap().position.x > -30.0);
}

#[test]
fn a_change_to_a_body_goes_to_its_colliders_and_a_new_shape_replaces_them() {
    let mut world = weightless();
    let physics = &mut world.physics;
    let id = physics.create(&BodyDef::dynamic(CUBE)).unwrap();
    let first = colliders(physics, id)[0];
    let second = physics.add_collider(id, &ColliderDef::new(CUBE).at(Vec3::X).with_restitution(0.5)).unwrap();
    physics.redefine(id, &physics.definition(id).unwrap().with_friction(0.1).with_density(3.0)).unwrap();
    let surfaces =
        [first, second].map(|it| physics.collider_definition(it).map(|it| (it.friction, it.restitution)).unwrap());
    assert_eq!((surfaces, physics.body(id).unwrap().mass), ([(0.1, 0.0), (0.1, 0.5)], 6.0));
    physics.set_shape(id, CUBE).unwrap();
    assert!(
        colliders(physics, id).len() == 1 && physics.collider(second).is_err() && physics.body(id).unwrap().mass == 3.0
    );
}

#[test]
fn a_refused_change_names_its_cause_and_changes_nothing() {
    let capacities =
        Capacities::for_bodies(2).with_colliders(2).with_characters(1).with_shapes(1).with_shape_bytes(9000);
    let mut world = world_with(capacities, Settings::default());
    let mesh = tests::box_mesh(&mut world.physics, Vec3::ONE);
    let id = world.physics.create_with_colliders(&BodyDef::fixed(CUBE), &[ColliderDef::new(mesh)]).unwrap();
    let character = world.physics.create_character(&Default::default()).unwrap();
    let (all, hash, physics) = (colliders(&world.physics, id), world.hash(), &mut world.physics);
    assert_eq!(
        physics.add_collider(id, &ColliderDef::new(CUBE)),
        Err(Error::Full { capacity: Capacity::Colliders, limit: 2 })
    );
    assert_eq!(physics.detach_collider(all[0]), Err(Error::Full { capacity: Capacity::Bodies, limit: 2 }));
    assert_eq!(physics.detach_collider(all[1]), Err(Error::DynamicMesh));
    assert_eq!(physics.set_kind(id, BodyKind::Dynamic), Err(Error::DynamicMesh));
    assert_eq!(physics.add_collider(character, &ColliderDef::new(CUBE)), Err(Error::IsCharacter));
    assert_eq!(physics.redefine_collider(all[0], &ColliderDef::new(Shape::Empty)), Err(Error::EmptyShape));
    assert_eq!(physics.remove_collider(ColliderId::default()), Err(Error::StaleHandle { what: "collider" }));
    assert_eq!(world.hash(), hash);
}

#[test]
fn the_next_levels_world_refuses_this_ones_handles_and_every_machine_has_the_same() {
    let level = |size: f32, seed: u64| {
        let mut world = world(Settings::default().with_seed(seed));
        let floor = world.physics.create(&BodyDef::fixed(Shape::cuboid(size, 1.0, size))).unwrap();
        let player = world.physics.create(&BodyDef::dynamic(CUBE).at(Vec3::Y * 3.0)).unwrap();
        let joint = world.physics.add_joint(&JointDef::ball(floor, player, Vec3::ZERO)).unwrap();
        let collider = colliders(&world.physics, player)[0];
        (world, (player, collider, joint))
    };
    let (first, (player, collider, joint)) = level(10.0, 0);
    for (next, _) in [level(20.0, 0), level(10.0, 1)] {
        assert!(
            !next.physics.contains(player)
                && next.physics.collider(collider).is_err()
                && next.physics.joint(joint).is_err()
        );
    }
    let (elsewhere, handles) = level(10.0, 0);
    assert_eq!((elsewhere.hash(), handles), (first.hash(), (player, collider, joint)));
}
