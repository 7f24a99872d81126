//! Cloth keeps its length, holds what it is given, and passes through nothing.

use sim_core::glam::{DVec3, Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, ClothDef, ClothId, FabricDef, MeshDef, Pin, QueryFilter, Shape, Wind};
use sim_core::{Capacities, OwnedWorld, Settings, Transform, World};
use tests::*;

use crate::near;

fn sheet(size: [f32; 2], height: f32, points: [u32; 2]) -> FabricDef<'static> {
    let corner = vec3(-size[0] / 2.0, height, -size[1] / 2.0);
    FabricDef::grid([corner, corner + Vec3::X * size[0], corner + Vec3::Z * size[1]], points)
}

fn with_cloth(
    fabric: &FabricDef<'_>,
    settings: Settings,
    describe: impl Fn(ClothDef) -> ClothDef,
) -> (OwnedWorld, ClothId) {
    let capacities = Capacities::for_bodies(16).with_shapes(2).with_shape_bytes(1 << 19).and_cloth(fabric);
    let mut world = world_with(capacities.with_cosmetic_cloth_points(fabric.point_count() as u32), settings);
    let fabric = world.cloths.add_fabric(fabric).unwrap();
    let cloth = world.cloths.create(&describe(ClothDef::new(fabric).with_mass(1.0))).unwrap();
    (world, cloth)
}

fn points(world: &World<'_>, cloth: ClothId) -> Vec<Vec3> {
    world.cloths.get(cloth).unwrap().points().map(|it| it.as_vec3()).collect()
}

/// Of any one edge of a grid, and of any whole row or column.
fn stretch(world: &World<'_>, cloth: ClothId, [columns, rows]: [u32; 2]) -> [f32; 2] {
    let (now, rest, mut most) = (points(world, cloth), world.cloths.get(cloth).unwrap().fabric.points, [0.0_f32; 2]);
    let lines =
        (0..rows).map(|row| (row * columns, 1, columns)).chain((0..columns).map(|column| (column, columns, rows)));
    for (first, step, count) in lines {
        let edges = (1..count).map(|index| [index - 1, index].map(|it| (first + it * step) as usize));
        let each = Vec::from_iter(edges.map(|[a, b]| now[a].distance(now[b]) / rest[a].distance(rest[b]) - 1.0));
        most =
            [each.iter().copied().fold(most[0], f32::max), most[1].max(each.iter().sum::<f32>() / each.len() as f32)];
    }
    most
}

fn assert_outside(world: &World<'_>, cloth: ClothId) {
    for point in points(world, cloth) {
        assert!(world.physics.closest_point(point, 1e-4, &QueryFilter::SOLID).unwrap().is_none(), "{point} is inside");
    }
}

#[test]
fn hanging_by_two_corners_or_an_edge_it_keeps_its_length_and_sleeps() {
    samples(10, |random| {
        let (size, counts) = ([(); 2].map(|()| random.range(1.0, 3.0)), [(); 2].map(|()| 9 + random.below(32)));
        let pins = if random.below(2) == 0 { vec![0, counts[0] - 1] } else { Vec::from_iter(0..counts[0]) };
        let (mut world, cloth) =
            with_cloth(&sheet(size, 0.0, counts).with_pinned(&pins), any_tick_rate(random), |it| it);
        run_seconds(&mut world, 20.0, |_| ());
        let [edge, line] = stretch(&world, cloth, counts);
        near("the stretch of an edge", edge, 0.0, 0.015);
        near("the stretch of a line", line, 0.0, 0.005);
        near("its hem", points(&world, cloth).last().unwrap().y / -size[1], 1.0, 0.03);
        assert!(world.cloths.get(cloth).unwrap().asleep, "{size:?} {counts:?}");
    });
}

#[test]
fn a_tube_of_triangles_hangs_at_its_length() {
    let ring = |index: u32| (index % 24) as f32 / 24.0 * std::f32::consts::TAU;
    let rest = Vec::from_iter(
        (0..24 * 40).map(|index| vec3(0.3 * ring(index).cos(), (index / 24) as f32 * -0.05, 0.3 * ring(index).sin())),
    );
    let next = |index: u32| index / 24 * 24 + (index + 1) % 24;
    let triangles =
        Vec::from_iter((0..24 * 39).flat_map(|it| [[it, next(it), it + 24], [next(it), next(it) + 24, it + 24]]));
    let pins = Vec::from_iter(0..24);
    let (mut world, cloth) =
        with_cloth(&FabricDef::mesh(&rest, &triangles).with_pinned(&pins), Settings::default(), |it| it);
    run(&mut world, 300);
    near("its length", -points(&world, cloth).last().unwrap().y, 1.95, 0.002);
}

#[test]
fn a_hammock_holds_a_ball_of_forty_times_its_mass() {
    samples(10, |random| {
        let counts = [17 + 8 * random.below(4), 9 + 4 * random.below(4)];
        let ends = Vec::from_iter((0..counts[1]).flat_map(|row| [row * counts[0], row * counts[0] + counts[0] - 1]));
        let pins =
            if random.below(2) == 0 { ends } else { [0, 1, ends.len() - 2, ends.len() - 1].map(|it| ends[it]).into() };
        let (mut world, cloth) =
            with_cloth(&sheet([2.0, 1.2], 2.0, counts).with_pinned(&pins), any_tick_rate(random), |it| it);
        let (radius, drop) = (random.range(0.15, 0.3), random.range(0.02, 0.8));
        let start = vec3(random.range(-0.2, 0.2), 2.0 + radius + drop, random.range(-0.05, 0.05));
        let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(radius)).at(start).with_mass(40.0)).unwrap();
        run_seconds(&mut world, 15.0, |world| {
            let ball = world.physics.body(ball).unwrap();
            assert!(
                (1.7 + radius..=start.y).contains(&ball.position.y),
                "{counts:?} {} {radius} {drop}: {ball:?}",
                pins.len()
            );
            assert_outside(world, cloth);
        });
        near("the stretch of a line", stretch(&world, cloth, counts)[1], 0.0, 0.05);
        assert!(
            world.physics.body(ball).unwrap().asleep && world.cloths.get(cloth).unwrap().asleep,
            "{counts:?} {} {radius} {}: {:?}",
            pins.len(),
            world.physics.tick_seconds(),
            world.physics.body(ball)
        );

        pins.iter().for_each(|&point| world.cloths.set_pin(cloth, point, Pin::Loose).unwrap());
        run_seconds(&mut world, 1.0, |_| ());
        assert!(world.physics.body(ball).unwrap().position.y < 0.0);
    });
}

#[test]
fn draped_over_any_collider_no_point_is_ever_inside() {
    samples(14, |random| {
        let (mut world, cloth) = with_cloth(&sheet([2.0; 2], 1.6, [21; 2]), any_tick_rate(random), |it| it);
        world.physics.create(&ground()).unwrap();
        let shape = match random.below(4) {
            0 => world.physics.add_hull(&any_stone::<14>(random, 0.5)).unwrap().into(),
            1 => any_compound(&mut world.physics, random, 0.3).unwrap(),
            _ => any_primitive(random, 0.2, 0.4),
        };
        let body = [BodyDef::fixed(shape), BodyDef::kinematic(shape).with_spin(Vec3::Y)][random.below(2) as usize];
        world.physics.create(&body.at(Vec3::Y * 0.85).with_rotation(any_rotation(random))).unwrap();
        run_seconds(&mut world, 3.0, |world| assert_outside(world, cloth));
        assert!(points(&world, cloth).iter().any(|it| it.y < 1.0));
    });
}

#[test]
fn it_never_passes_a_mesh_however_hard_it_falls_and_slides_over_the_seams() {
    samples(6, |random| {
        let (bumps, gravity) = (
            |x: f32, z: f32| 0.4 * ((x * 2.0).round() + (z * 2.0).round()).rem_euclid(2.0),
            log_range(random, 10.0, 200.0),
        );
        let (mut world, cloth) = with_cloth(
            &sheet([2.0; 2], 4.0, [17; 2]),
            any_tick_rate(random).with_gravity(Vec3::NEG_Y * gravity),
            |it| it.with_drag(0.0),
        );
        let mesh = grid_mesh([20; 2], 0.5, bumps);
        let floor = world.physics.add_mesh(&MeshDef::new(&mesh.vertices, &mesh.triangles)).unwrap();
        world.physics.create(&BodyDef::fixed(floor.into()).at(any_point(random, 0.3).with_y(0.0))).unwrap();
        run_seconds(&mut world, 3.0, |_| ());
        for point in points(&world, cloth) {
            let below =
                world.physics.cast_ray(&sim_core::physics::Ray::new(point, Vec3::NEG_Y, 1.0), &QueryFilter::SOLID);
            assert!(below.unwrap().is_some(), "{point} is under the floor");
        }
    });
    let settings = Settings::default().with_gravity(vec3(4.0, -10.0, 0.0));
    let (mut world, cloth) = with_cloth(&sheet([1.0; 2], 0.01, [9; 2]), settings, |it| {
        it.with_drag(0.0).with_damping(0.0).with_friction(0.1)
    });
    let mesh = grid_mesh([60, 8], 0.3, |_, _| 0.0);
    let floor = world.physics.add_mesh(&MeshDef::new(&mesh.vertices, &mesh.triangles)).unwrap();
    world.physics.create(&BodyDef::fixed(floor.into()).with_friction(0.4)).unwrap();
    run(&mut world, 120);
    near("its slide", points(&world, cloth)[40].x, 0.5 * (4.0 - 0.2 * 10.0) * 4.0, 0.1);
}

#[test]
fn a_ball_that_hits_a_loose_sheet_shares_its_momentum_and_gains_no_energy() {
    samples(8, |random| {
        let (settings, speed, mass) =
            (any_tick_rate(random).with_gravity(Vec3::ZERO), log_range(random, 1.0, 25.0), log_range(random, 0.1, 5.0));
        let (mut world, cloth) =
            with_cloth(&sheet([1.5; 2], 0.0, [21; 2]), settings, |it| it.with_drag(0.0).with_damping(0.0));
        let ball =
            BodyDef::dynamic(Shape::sphere(0.2)).at(Vec3::Y * 0.6).with_velocity(Vec3::NEG_Y * speed).with_mass(mass);
        let ball = world.physics.create(&ball).unwrap();
        run_seconds(&mut world, 1.5 / speed, |_| ());
        let (sheet, ball) = (world.cloths.get(cloth).unwrap(), world.physics.body(ball).unwrap());
        let velocities = || (0..441).map(|point| sheet.velocity(point));
        near(
            "the momentum",
            (mass * ball.velocity.y + velocities().sum::<Vec3>().y / 441.0) / (mass * -speed),
            1.0,
            0.05,
        );
        let energy =
            mass * ball.velocity.length_squared() + velocities().map(Vec3::length_squared).sum::<f32>() / 441.0;
        assert!(
            energy < mass * speed * speed && ball.velocity.y > -speed * (mass + 0.3) / (mass + 0.6),
            "{speed} {mass} {ball:?}"
        );
    });
}

#[test]
fn a_weight_hangs_from_it_and_it_hangs_from_a_body() {
    for mass in [0.01, 1.0, 100.0] {
        let fabric = FabricDef::grid([Vec3::ZERO, Vec3::X, Vec3::NEG_Y * 2.0], [9, 17]).with_pinned(&[0, 8, 144, 152]);
        let (mut world, cloth) = with_cloth(&fabric, Settings::default(), |it| it);
        let bar = world
            .physics
            .create(&BodyDef::dynamic(Shape::cuboid(0.5, 0.05, 0.05)).at(vec3(0.5, -2.2, 0.0)).with_mass(mass))
            .unwrap();
        let World { cloths, physics, .. } = &mut *world;
        cloths.pin_to_body(cloth, &[144, 152], physics, bar).unwrap();
        run(&mut world, 600);
        let body = world.physics.body(bar).unwrap();
        near("the bar's height", body.position.y, -2.2, 0.02);
        assert!(body.asleep, "{mass}: {body:?}");
        world.physics.remove(bar).unwrap();
        run(&mut world, 60);
        near("the hem's height", points(&world, cloth)[152].y, -2.0, 0.05);
    }
}

#[test]
fn a_cape_follows_its_node_and_is_teleported_with_its_wearer() {
    let fabric = FabricDef::grid([Vec3::X, vec3(1.0, 0.0, 0.6), vec3(1.0, -1.0, 0.0)], [7, 11]).with_pinned(&[0, 6]);
    let (mut world, cape) = with_cloth(&fabric, Settings::default(), |it| it);
    let wearer =
        world.physics.create(&BodyDef::kinematic(Shape::capsule(0.3, 0.5)).with_velocity(Vec3::NEG_X * 5.0)).unwrap();
    let World { cloths, physics, .. } = &mut *world;
    cloths.pin_to_node(cape, &[0, 6], physics, wearer, (1, Transform::at(Vec3::Y))).unwrap();
    says(world.cloths.set_pin(cape, 3, Pin::Loose), "point 3 cannot be pinned");
    says(world.cloths.follow_pose(cape, Transform::IDENTITY, &[Transform::IDENTITY]), "node");
    world.cloths.follow_pose(cape, Transform::IDENTITY, &[Transform::IDENTITY, Transform::at(Vec3::Y * 1.25)]).unwrap();
    run(&mut world, 120);
    near("the pin's miss", points(&world, cape)[0].distance(vec3(-9.0, 0.25, 0.0)), 0.0, 1e-3);
    assert!(points(&world, cape)[73].x > -8.6, "it trails behind");
    let far = DVec3::new(5e6, 0.0, 0.5);
    world.physics.teleport(wearer, far, Quat::IDENTITY).unwrap();
    run(&mut world, 2);
    let cape = world.cloths.get(cape).unwrap();
    assert!(cape.points().all(|it| it.distance(far) < 2.5) && (0..77).all(|it| cape.velocity(it).length() < 15.0));
}

#[test]
fn wind_lifts_a_flag_and_a_cosmetic_one_is_in_no_hash() {
    let pins = Vec::from_iter((0..9).map(|row| row * 13));
    let fabric = FabricDef::grid([Vec3::ZERO, Vec3::X * 1.5, Vec3::NEG_Y], [13, 9]).with_pinned(&pins);
    let hashes = [0.1, 0.2].map(|mass| {
        let (mut world, flag) = with_cloth(&fabric, Settings::default(), |it| it.with_mass(mass).with_cosmetic(true));
        world
            .physics
            .create(
                &BodyDef::dynamic(Shape::sphere(0.2))
                    .at(vec3(0.3, -0.5, -2.0))
                    .with_velocity(Vec3::Z)
                    .with_gravity_scale(0.0),
            )
            .unwrap();
        world.cloths.set_wind(Wind::new(Vec3::Z * 10.0, 0.5)).unwrap();
        run(&mut world, 600);
        assert!(
            points(&world, flag)[12].z > 1.0 && !world.cloths.get(flag).unwrap().asleep,
            "{}",
            points(&world, flag)[12]
        );
        world.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_fabric_that_is_wrong_is_refused_and_takes_no_room() {
    let (mut world, corners) = (
        world_with(Capacities::new().with_fabrics(1).with_fabric_bytes(1 << 16), Settings::default()),
        [Vec3::ZERO, Vec3::X, Vec3::Y],
    );
    says(world.cloths.add_fabric(&FabricDef::grid(corners, [1, 5])), "points along");
    says(world.cloths.add_fabric(&FabricDef::grid(corners, [300, 300])), "65,536");
    says(world.cloths.add_fabric(&FabricDef::grid([Vec3::ZERO, Vec3::X, Vec3::X * 2.0], [3, 3])), "no area");
    says(world.cloths.add_fabric(&FabricDef::grid(corners, [3, 3]).with_pinned(&[9])), "pinned point");
    says(world.cloths.add_fabric(&FabricDef::mesh(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z], &[[0, 1, 2]])), "point 3");
    let fabric = world.cloths.add_fabric(&FabricDef::mesh(&corners, &[[0, 1, 2]])).unwrap();
    says(world.cloths.create(&ClothDef::new(fabric)), "cloth_points");
}

#[test]
fn a_small_crate_sinks_steadily_under_a_wide_parachute() {
    samples(6, |random| {
        let (half, mass) = (log_range(random, 0.05, 0.5), log_range(random, 2.0, 40.0));
        let (mut world, cloth) =
            with_cloth(&sheet([4.0; 2], 3.0, [11; 2]).with_pinned(&[0, 10, 110, 120]), any_tick_rate(random), |it| {
                it.with_mass(4.0)
            });
        let World { cloths, physics, .. } = &mut *world;
        let load = physics.create(&BodyDef::dynamic(Shape::cuboid(half, half, half)).with_mass(mass)).unwrap();
        cloths.pin_to_body(cloth, &[0, 10, 110, 120], physics, load).unwrap();
        run_seconds(&mut world, 3.0, |world| {
            assert!(world.physics.body(load).unwrap().spin.length() < 1.0, "{half} {mass}")
        });
        let speed = -world.physics.body(load).unwrap().velocity.y;
        near(
            "its drag over its weight",
            (0.7 * 16.0 * speed * speed + 4.0 * speed) / ((mass + 4.0) * GRAVITY),
            1.0,
            0.25,
        );
    });
}

#[test]
fn pins_may_be_inside_their_body() {
    let fabric =
        FabricDef::grid([Vec3::ZERO, Vec3::X, Vec3::NEG_Y * 2.0], [11, 21]).with_pinned(&[0, 10, 220, 225, 230]);
    let (mut world, cloth) = with_cloth(&fabric, Settings::default(), |it| it);
    let World { cloths, physics, .. } = &mut *world;
    let bar = physics
        .create(&BodyDef::dynamic(Shape::cuboid(0.6, 0.03, 0.03)).at(vec3(0.5, -2.0, 0.0)).with_mass(5.0))
        .unwrap();
    cloths.pin_to_body(cloth, &[220, 225, 230], physics, bar).unwrap();
    run(&mut world, 900);
    assert!(world.cloths.get(cloth).unwrap().asleep && stretch(&world, cloth, [11, 21])[0] < 0.03);
}

#[test]
fn a_heavy_ball_brushes_a_curtain_aside_and_a_light_box_stays_under_a_sheet() {
    let (pins, corners) = (Vec::from_iter(0..21), [vec3(0.0, 2.0, -1.0), vec3(0.0, 2.0, 1.0), vec3(0.0, 0.0, -1.0)]);
    let (mut world, _) =
        with_cloth(&FabricDef::grid(corners, [21; 2]).with_pinned(&pins), Settings::default(), |it| it);
    let ball = BodyDef::dynamic(Shape::sphere(0.25)).at(vec3(-1.0, 0.8, 0.0)).with_mass(40.0).with_gravity_scale(0.0);
    let ball = world.physics.create(&ball.with_velocity(Vec3::X * 3.0)).unwrap();
    run(&mut world, 120);
    near("the ball's speed", world.physics.body(ball).unwrap().velocity.x, 2.8, 0.2);

    let (mut world, _) = with_cloth(&sheet([2.0; 2], 1.3, [33; 2]), Settings::default(), |it| it);
    world.physics.create(&ground()).unwrap();
    let light =
        world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.3, 0.3, 0.3)).at(Vec3::Y * 0.3).with_mass(0.1)).unwrap();
    run(&mut world, 300);
    near("the box's shift", world.physics.body(light).unwrap().position.distance(Vec3::Y * 0.3), 0.0, 0.03);
}
