use sim_assets::TriangleMesh;
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, Shape};
use sim_core::{Random, Settings, World};
use tests::*;

use crate::near;

fn add(world: &mut World<'_>, mesh: &TriangleMesh, friction: f32) {
    let mesh = world.physics.add_mesh(&mesh.definition()).unwrap();
    world.physics.create(&BodyDef::fixed(Shape::Stored(mesh)).with_friction(friction)).unwrap();
}

/// A box, a ball or a lying capsule, resting on y = 0.
fn any_slider(random: &mut Random) -> BodyDef {
    let (size, yaw) = (random.range(0.1, 0.8), turn(Vec3::Y, random.range(0.0, 90.0) * random.below(2) as f32));
    let body = match random.below(4) {
        0 => BodyDef::dynamic(Shape::sphere(size)),
        1 => BodyDef::dynamic(Shape::capsule(size, random.range(0.1, 0.8))).with_rotation(yaw * turn(Vec3::X, 90.0)),
        _ => BodyDef::dynamic(Shape::cuboid(random.range(0.1, 0.8), size, random.range(0.1, 0.8))).with_rotation(yaw),
    };
    body.at(Vec3::Y * size).with_friction(0.0)
}

fn assert_slides_freely(world: &mut World<'_>, body: &BodyDef, ticks: u32) {
    let id = world.physics.create(body).unwrap();
    let (speed, up) = (body.velocity.length(), -world.physics.gravity().normalize());
    for tick in 1..=ticks {
        run(world, 1);
        let now = world.physics.body(id).unwrap();
        let off = now.position - (body.position + body.velocity * tick as f32 / 60.0);
        assert!(now.velocity.distance(body.velocity) < 0.01 + speed * 0.005, "tick {tick}: {body:?} became {now:?}");
        assert!(off.dot(up).abs() < 0.003 && off.length() < 0.02, "tick {tick}: {body:?} is off by {off}");
    }
}

#[test]
fn bodies_slide_over_inner_edges_without_a_bump() {
    samples(150, |random| {
        let (cell, heading) =
            (random.range(0.3, 3.0), turn(Vec3::Y, random.range(0.0, 360.0) * random.below(2) as f32));
        let mut world = world(Settings::default());
        add(&mut world, &grid_mesh([40, 40], cell, |_, _| 0.0), 0.0);
        let body = any_slider(random).with_velocity(heading * Vec3::X * random.range(0.5, 25.0));
        let ticks = (60.0 * (20.0 * cell - 2.0) / body.velocity.length()) as u32;
        assert_slides_freely(&mut world, &body, ticks.min(200));
    });
}

#[test]
fn a_mesh_is_as_smooth_from_behind_and_at_any_pose() {
    samples(60, |random| {
        let (pose, place) = (any_rotation(random), random.direction() * 100.0);
        let mut world = world(Settings::default().with_gravity(pose * Vec3::Y * -GRAVITY));
        let mut mesh = grid_mesh([30, 8], 1.0, |_, _| 0.0);
        mesh.triangles.iter_mut().filter(|_| random.below(2) == 0).for_each(|corners| corners.swap(0, 1));
        let mesh = Shape::Stored(world.physics.add_mesh(&mesh.definition()).unwrap());
        world.physics.create(&BodyDef::fixed(mesh).at(place).with_rotation(pose).with_friction(0.0)).unwrap();
        let body = any_slider(random);
        let body = body.at(place + pose * body.position).with_rotation(pose * body.rotation);
        assert_slides_freely(&mut world, &body.with_velocity(pose * Vec3::X * 5.0), 120);
    });
}

#[test]
fn t_junctions_and_doubled_faces_are_smooth_too() {
    samples(60, |random| {
        let mut mesh = TriangleMesh::default();
        // Strips of different cell sizes that abut, and one that lies on top of another.
        for (cells, size, x) in [(2, 3.0, 0.0), (12, 0.5, 6.0), (1, 6.0, 12.0), (4, 1.5, 14.3)] {
            let (part, first) = (grid_mesh([cells, cells], size, |_, _| 0.0), mesh.vertices.len() as u32);
            mesh.vertices.extend(part.vertices.iter().map(|vertex| vertex + Vec3::X * x));
            mesh.triangles.extend(part.triangles.iter().map(|corners| corners.map(|index| first + index)));
        }
        let mut world = world(Settings::default());
        add(&mut world, &mesh, 0.0);
        assert_slides_freely(
            &mut world,
            &any_slider(random).with_velocity(vec3(6.0, 0.0, random.range(-0.5, 0.5))),
            150,
        );
    });
}

#[test]
fn a_ball_rolls_over_inner_edges_at_a_steady_speed() {
    samples(30, |random| {
        let (radius, speed) = (random.range(0.05, 1.0), random.range(0.5, 8.0));
        let mut world = world(Settings::default());
        add(&mut world, &grid_mesh([80, 8], 0.5, |_, _| 0.0), 0.6);
        let ball = BodyDef::dynamic(Shape::sphere(radius)).at(Vec3::Y * radius).with_spin(-Vec3::Z * speed / radius);
        assert_slides_freely(&mut world, &ball.with_velocity(Vec3::X * speed), 120);
    });
}

#[test]
fn a_thin_slab_dropped_on_a_mesh_ends_flat_on_top() {
    samples(100, |random| {
        let (half, thin) = (random.range(0.3, 1.5), random.range(0.01, 0.06));
        let mut world = world(Settings::default());
        add(&mut world, &grid_mesh([40, 40], random.range(0.5, 3.0), |_, _| 0.0), 0.6);
        let tilt = turn(Vec3::Y, random.range(0.0, 90.0)) * turn(Vec3::Z, random.range(0.0, 70.0));
        let slab = BodyDef::dynamic(Shape::cuboid(half, thin, half)).at(Vec3::Y * random.range(2.0, 20.0));
        let id = world.physics.create(&slab.with_rotation(tilt)).unwrap();
        run(&mut world, 420);
        near("height", world.physics.body(id).unwrap().position.y, thin, 0.003);
    });
}

/// A floor at y = 0 and, from x = 0 on, a step up to `height`.
fn step(height: f32) -> TriangleMesh {
    let mut mesh = grid_mesh([21, 10], 1.0, |x, _| if x > 0.0 { height } else { 0.0 });
    mesh.vertices.iter_mut().for_each(|vertex| vertex.x -= 0.5_f32.copysign(vertex.x));
    mesh
}

#[test]
fn a_box_pushed_against_a_step_stays_below_and_slides_along_it() {
    samples(60, |random| {
        let (half, height) = (random.range(0.3, 0.6), random.range(0.08, 0.5));
        let mut world = world(Settings::default().with_gravity(vec3(random.range(0.5, 3.0), -GRAVITY, 0.0)));
        add(&mut world, &step(height), 0.0);
        let body = BodyDef::dynamic(Shape::cuboid(half, half, half)).at(vec3(-half - 0.05, half, -3.0));
        let id = world.physics.create(&body.with_velocity(Vec3::Z * 3.0).with_friction(0.0)).unwrap();
        run(&mut world, 120);
        let end = world.physics.body(id).unwrap().position;
        assert!(end.abs_diff_eq(vec3(-half, half, 3.0), 0.02), "it ended at {end}");
    });
}

#[test]
fn a_real_ridge_carries_a_plank_and_a_capsule() {
    samples(20, |random| {
        let (thin, slope) = (random.range(0.03, 0.2), random.range(0.2, 3.0));
        for (shape, rotation) in
            [(Shape::cuboid(2.0, thin, 0.4), Quat::IDENTITY), (Shape::capsule(thin, 2.0), turn(Vec3::Z, 90.0))]
        {
            let mut world = world(Settings::default());
            add(&mut world, &grid_mesh([4, 6], 1.0, |x, _| -slope * (x.abs() - 1.0).abs()), 0.6);
            let place = vec3(0.1, thin + 0.1, random.range(-1.0, 1.0));
            let id = world.physics.create(&BodyDef::dynamic(shape).at(place).with_rotation(rotation)).unwrap();
            run(&mut world, 90);
            near("height", world.physics.body(id).unwrap().position.y, thin, 0.002);
        }
    });
}

#[test]
fn a_body_sunk_into_a_seam_comes_out_on_its_own_side() {
    samples(40, |random| {
        let (thin, side) = (random.range(0.02, 0.2), [1.0, -1.0][random.below(2) as usize]);
        let mut world = world(Settings::default().with_gravity(Vec3::ZERO));
        add(&mut world, &grid_mesh([4, 4], 1.0, |_, _| 0.0), 0.6);
        let shape = [Shape::cuboid(thin, 1.0, thin), Shape::capsule(thin, 1.0 - thin)][random.below(2) as usize];
        let id = world.physics.create(&BodyDef::dynamic(shape).at(Vec3::Y * side * random.range(0.3, 0.9))).unwrap();
        run(&mut world, 90);
        let body = world.physics.body(id).unwrap();
        assert!(body.position.y * side > 0.97 * (body.rotation * Vec3::Y).y.abs(), "{shape:?}: {body:?}");
    });
}

#[test]
fn bodies_thrown_on_rough_ground_stay_above_it_and_boxes_come_to_rest() {
    samples(12, |random| {
        let (cell, bump) = (random.range(0.3, 0.8), random.range(0.02, 0.3));
        let height = |x: f32, z: f32| bump * ((x * 3.1).sin() * (z * 2.3).cos() + 1.0) + 0.1 * (x * x + z * z);
        let mut world = world(Settings::default());
        add(&mut world, &grid_mesh([44, 44], cell, height), 0.6);
        let mut size = || random.range(0.1, 0.6);
        let shapes: Vec<_> = (0..20).map(|_| Shape::cuboid(size(), size(), size())).collect();
        for (shape, index) in shapes.into_iter().zip(0..) {
            let body =
                BodyDef::dynamic(shape).at(vec3(random.range(-3.0, 3.0), 4.0 + index as f32, random.range(-3.0, 3.0)));
            world.physics.create(&body.with_rotation(any_rotation(random)).with_velocity(Vec3::Y * -10.0)).unwrap();
        }
        run(&mut world, 700);
        assert!(world.physics.streams().position[1].iter().all(|&y| y >= 0.0));
        assert_eq!(world.physics.streams().awake, 0);
    });
}

#[test]
fn a_slab_rests_on_thousands_of_triangles_at_once() {
    let mut world = world(Settings::default());
    add(&mut world, &grid_mesh([44, 44], 0.05, |_, _| 0.0), 0.6);
    let id = world.physics.create(&BodyDef::dynamic(Shape::cuboid(1.0, 0.1, 1.0)).at(Vec3::Y * 0.5)).unwrap();
    run(&mut world, 90);
    let body = world.physics.body(id).unwrap();
    assert!(body.asleep && body.position.abs_diff_eq(Vec3::Y * 0.1, 0.002), "{body:?}");
}

#[test]
fn degenerate_triangles_are_left_out() {
    let mut mesh = grid_mesh([2, 2], 2.0, |_, _| 0.0);
    mesh.vertices.extend([Vec3::Y, Vec3::Y * 2.0, Vec3::Y * 3.0]);
    mesh.triangles.extend([[24, 25, 26], [24, 24, 24], [0, 24, 24]]);
    let mut world = world(Settings::default());
    add(&mut world, &mesh, 0.6);
    add(&mut world, &TriangleMesh::new(mesh.vertices, vec![[0, 0, 0]]), 0.6);
    let id = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::Y * 4.0)).unwrap();
    run(&mut world, 90);
    assert!(world.physics.body(id).unwrap().position.abs_diff_eq(Vec3::Y * 0.5, 0.002));
}
