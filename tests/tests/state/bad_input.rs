use std::fmt::Debug;

use sim_core::glam::{Quat, Vec2, Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::particles::{EmitterId, Plane, Pool, Spray};
use sim_core::physics::{
    BodyDef, BodyId, BodyKind, CharacterDef, HeightFieldDef, JointDef, Material, MeshDef, Motor, PlacedShape,
    QueryFilter, Ray, Shape, ShapeBytes, ShapeId,
};
use sim_core::threads::Serial;
use sim_core::{Capacities, Capacity, Error, Settings, World};
use tests::*;

const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Z];
const SMALL: Capacities = Capacities::for_bodies(4)
    .with_shapes(1)
    .with_shape_bytes(ShapeBytes::mesh(2))
    .with_particles(8)
    .with_emitters(1)
    .with_game_bytes(8);

fn ball() -> BodyDef {
    BodyDef::dynamic(Shape::sphere(0.5))
}

#[track_caller]
fn refused<T: Debug>(world: &mut World<'_>, words: &str, call: impl FnOnce(&mut World<'_>) -> Result<T, Error>) {
    let before = snapshot(world);
    says(call(world), words);
    assert!(snapshot(world) == before, "the world changed");
}

#[test]
fn a_bad_body_is_refused_by_name() {
    let mut world = world_with(SMALL, Settings::default());
    let mesh = world.physics.add_mesh(&MeshDef::new(&TRIANGLE, &[[0, 1, 2]])).unwrap();
    for (body, words) in [
        (ball().at(vec3(0.0, f32::NAN, 0.0)), "position must be finite, not NaN"),
        (ball().at(Vec3::X * 1e30), "position must be from -1.01e7 to 1.01e7, not 1e30"),
        (ball().with_velocity(Vec3::INFINITY), "velocity must be finite, not inf"),
        (ball().with_spin(Vec3::NAN), "spin must be finite"),
        (ball().with_rotation(Quat::from_array([0.0; 4])), "rotation quaternion has zero length"),
        (ball().with_rotation(Quat::NAN), "rotation quaternion must be finite"),
        (ball().with_density(-1.0), "density must be from 0 to 1e12, not negative (-1)"),
        (ball().with_density(0.0), "density times volume"),
        (ball().with_friction(-0.1), "friction"),
        (ball().with_restitution(f32::NAN), "restitution"),
        (BodyDef::dynamic(Shape::sphere(-1.0)), "radius"),
        (BodyDef::dynamic(Shape::capsule(1.0, -1.0)), "half length"),
        (BodyDef::fixed(Shape::cuboid(1.0, 0.0, 1.0)), "half extent"),
        (BodyDef::dynamic(Shape::Stored(mesh)), "a mesh cannot be dynamic"),
        (BodyDef::fixed(Shape::Stored(ShapeId::default())), "stale handle: this shape"),
    ] {
        refused(&mut world, words, |world| world.physics.create(&body));
    }
}

#[test]
fn a_bad_call_on_a_sleeping_body_does_not_even_wake_it() {
    let mut world = world_with(SMALL, Settings::default().with_gravity(Vec3::ZERO));
    let [body, wall, lift] =
        [ball(), ground().at(Vec3::Y * -9.0), BodyDef::kinematic(Shape::sphere(1.0)).at(Vec3::Y * 9.0)]
            .map(|body| world.physics.create(&body).unwrap());
    run(&mut world, 60);
    let (zero, identity) = (Vec3::ZERO, Quat::IDENTITY);
    refused(&mut world, "spin must be finite", |it| it.physics.set_velocity(body, Vec3::X, Vec3::NAN));
    refused(&mut world, "torque must be finite", |it| it.physics.apply_force(body, Vec3::X, Vec3::INFINITY));
    refused(&mut world, "point must be finite", |it| it.physics.apply_impulse_at(body, Vec3::X, Vec3::NAN));
    refused(&mut world, "a static body cannot move", |it| it.physics.set_velocity(wall, Vec3::X, zero));
    refused(&mut world, "only a dynamic body", |it| it.physics.apply_impulse(lift, Vec3::X, zero));
    refused(&mut world, "only a kinematic body", |it| it.physics.move_to(body, zero, identity));
    refused(&mut world, "zero length", |it| it.physics.move_to(lift, zero, Quat::from_array([0.0; 4])));
    refused(&mut world, "gravity must be finite", |it| it.physics.set_gravity(Vec3::NAN));
}

#[test]
fn a_stale_handle_is_refused_even_when_its_slot_is_reused() {
    let mut world = world_with(SMALL, Settings::default());
    let old = world.physics.create(&ball()).unwrap();
    world.physics.remove(old).unwrap();
    assert_eq!(world.physics.create(&ball()).unwrap().index(), old.index());
    for stale in [old, BodyId::default(), bytemuck::cast([7_u32, 1]), bytemuck::cast([u32::MAX; 2])] {
        refused(&mut world, "stale handle: this body", |it| it.physics.remove(stale));
        refused(&mut world, "stale handle", |it| it.physics.body(stale));
        refused(&mut world, "stale handle", |it| it.physics.apply_force(stale, Vec3::X, Vec3::ZERO));
    }
    let emitter = world.particles.add_emitter(&Spray::default(), 1.0).unwrap();
    world.particles.remove_emitter(emitter).unwrap();
    for stale in [emitter, EmitterId::default()] {
        refused(&mut world, "stale handle: this emitter", |it| it.particles.set_emitter(stale, &Spray::default(), 1.0));
    }
}

#[test]
fn a_full_pool_names_the_capacity_to_raise() {
    let mut world = world_with(SMALL.with_bodies(2048), Settings::default());
    while world.physics.create(&ball()).is_ok() {}
    world.particles.add_emitter(&Spray::default(), 0.0).unwrap();
    refused(&mut world, "raise Capacities::bodies (now 2,048)", |it| it.physics.create(&ball()));
    refused(&mut world, "Capacities::emitters", |it| it.particles.add_emitter(&Spray::default(), 1.0));
    refused(&mut world, "Capacities::particles", |it| it.particles.burst(&Spray::default(), 9));
    refused(&mut world, "Capacities::game_bytes", |it| it.game.alloc([0_u8; 9]));
    refused(&mut world, "Capacities::frame_bytes", |it| it.frame.alloc(0_u8).map(drop));
    refused(&mut world, "Capacities::draw_bytes", |it| it.draw.alloc(0_u8).map(drop));
    refused(&mut world, "Capacities::shape_bytes", |it| {
        it.physics.add_mesh(&MeshDef::new(&TRIANGLE, &[[0, 1, 2]; 300]))
    });
    world.physics.add_mesh(&MeshDef::new(&TRIANGLE, &[[0, 1, 2]])).unwrap();
    refused(&mut world, "Capacities::shapes", |it| it.physics.add_mesh(&MeshDef::new(&TRIANGLE, &[[0, 1, 2]])));
}

#[test]
#[should_panic(expected = "tick 0 dropped 1 contacts, and needed 1: no room left: raise Capacities::contacts (now 0)")]
fn a_development_build_can_ask_for_a_panic_on_a_drop() {
    let mut world = world_with(SMALL.with_contacts(0), Settings::default());
    world.set_panic_on_drop(true);
    [ball(), ground()].iter().for_each(|body| _ = world.physics.create(body));
    world.tick(&Serial);
}

#[test]
fn bad_meshes_and_particles_are_refused() {
    let mut world = world_with(SMALL, Settings::default());
    refused(&mut world, "triangle 1 has index 3 out of range", |it| {
        it.physics.add_mesh(&MeshDef::new(&TRIANGLE, &[[0, 1, 2], [0, 1, 3]]))
    });
    refused(&mut world, "vertex must be finite", |it| it.physics.add_mesh(&MeshDef::new(&[Vec3::NAN], &[])));
    let mesh = world.physics.add_mesh(&MeshDef::new(&TRIANGLE, &[[0, 1, 2]])).unwrap();
    world.physics.create(&BodyDef::fixed(Shape::Stored(mesh))).unwrap();
    refused(&mut world, "the shape is in use", |it| it.physics.remove_shape(mesh));

    refused(&mut world, "rate", |it| it.particles.add_emitter(&Spray::default(), -1.0));
    refused(&mut world, "life", |it| it.particles.burst(&Spray::default().with_life(f32::INFINITY), 1));
    refused(&mut world, "direction has zero length", |it| it.particles.burst(&Spray::default().toward(Vec3::ZERO), 1));
    refused(&mut world, "drag", |it| it.particles.set_drag(Pool::Simulated, -1.0));
    let planes = [Plane::new(Vec3::Y, 0.0), Plane::new(Vec3::ZERO, 0.0)];
    refused(&mut world, "normal has zero length", |it| it.particles.set_planes(Pool::Simulated, &planes));
    refused(&mut world, "number of planes", |it| it.particles.set_planes(Pool::Cosmetic, &[planes[0]; 9]));
}

#[test]
fn a_bad_region_is_refused_and_left_untouched() {
    let (settings, bytes) = (Settings::default(), SMALL.region_bytes());
    let mut region = HeapRegion::new(&SMALL.with_frame_bytes(64)).unwrap();
    region.fill(7);
    says(World::new(&mut region[..bytes - 1], &SMALL, &settings), "the region is too small");
    says(World::new(&mut [], &SMALL, &settings), "the region is too small");
    says(World::new(&mut region[4..], &SMALL, &settings), "the region is misaligned: it starts 4 bytes past");
    says(World::new(&mut region, &SMALL, &settings.with_tick_rate(0.0)), "tick_rate");
    says(World::resume(&mut region), "holds no world");
    assert!(region.iter().all(|&byte| byte == 7));
    says(HeapRegion::new(&Capacities::for_bodies(4_000_000_000)), "4,000,000,000 is beyond the limit of 1,048,576");
    let mut huge = Capacities::new();
    Capacity::ALL.iter().for_each(|&capacity| huge.set(capacity, capacity.limit()));
    says(huge.validate(), "at most 1,048,576 bodies and colliders together");
    says(huge.with_colliders(0).validate(), "bytes, beyond the limit of 17,179,869,184");
}

#[test]
fn a_snapshot_of_other_content_or_capacities_or_a_cut_one_is_refused() {
    let with_mesh = |capacities, corners: &[Vec3]| {
        let mut world = world_with(capacities, Settings::default());
        let mesh = world.physics.add_mesh(&MeshDef::new(corners, &[[0, 1, 2]])).unwrap();
        world.physics.create(&BodyDef::fixed(Shape::Stored(mesh))).unwrap();
        world
    };
    let mut world = with_mesh(SMALL, &TRIANGLE);
    let saved = snapshot(&world);
    refused(&mut with_mesh(SMALL.with_pairs(9), &TRIANGLE), "Capacities::pairs was 192 and is 9", |it| {
        it.restore(&saved)
    });
    refused(&mut with_mesh(SMALL, &[Vec3::Y, Vec3::X, Vec3::Z]), "other content: shape 0", |it| it.restore(&saved));
    refused(&mut world_with(SMALL, Settings::default()), "other content", |it| it.restore(&saved));
    run(&mut world, 1);
    for length in 0..saved.len() {
        refused(&mut world, "not a whole snapshot", |it| it.restore(&saved[..length]));
    }
    refused(&mut world, "not a whole snapshot", |it| it.restore(&[0xFF; 4096]));
    says(world.save(&mut [0; 100]), "the buffer is too small");
}

#[test]
fn bad_shapes_are_refused() {
    let mut world = world(Settings::default());
    let flat = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z].map(|point| vec3(point.x, point.x + point.z, point.z));
    refused(&mut world, "the hull is empty", |it| it.physics.add_hull(&[]));
    for points in [&flat[..], &flat[..2], &[Vec3::ONE; 9]] {
        refused(&mut world, "the hull is flat", |it| it.physics.add_hull(points));
    }
    refused(&mut world, "the compound is empty", |it| it.physics.add_compound(&[]));
    let field = HeightFieldDef::new(&[0.0; 5], 2, Vec2::ONE);
    refused(&mut world, "there must be 6 heights", |it| it.physics.add_height_field(&field));
    let (mesh, materials) = (MeshDef::new(&TRIANGLE, &[[0, 1, 2]]), [Material::new(0.5, 0.0)]);
    refused(&mut world, "material 3 out of range", |it| it.physics.add_mesh(&mesh.with_materials(&materials, &[3])));

    let [mesh, hull] = [world.physics.add_mesh(&mesh), world.physics.add_hull(&corners(Vec3::ONE))].map(Result::unwrap);
    refused(&mut world, "cannot be part of a compound", |it| it.physics.add_compound(&[PlacedShape::new(mesh.into())]));
    let compound = world.physics.add_compound(&[PlacedShape::new(hull.into())]).unwrap();
    refused(&mut world, "the hull is in use", |it| it.physics.remove_shape(hull));
    [compound, hull].into_iter().for_each(|shape| world.physics.remove_shape(shape).unwrap());
    let [floor, body] = [BodyDef::fixed(mesh.into()), ball()].map(|it| world.physics.create(&it).unwrap());
    refused(&mut world, "a mesh cannot be dynamic", |it| it.physics.set_kind(floor, BodyKind::Dynamic));
    refused(&mut world, "a mesh cannot be dynamic", |it| it.physics.set_shape(body, mesh.into()));
    refused(&mut world, "stale handle: this shape", |it| it.physics.set_shape(body, hull.into()));
}

#[test]
fn bad_joints_characters_and_queries_are_refused() {
    let mut world = world_with(SMALL.with_joints(1), Settings::default());
    let [a, b, gone] = [(); 3].map(|()| world.physics.create(&ball()).unwrap());
    world.physics.remove(gone).unwrap();
    let hinge = JointDef::hinge(a, b, Vec3::ZERO, Vec3::X);
    for (joint, words) in [
        (JointDef::ball(a, a, Vec3::ZERO), "to itself"),
        (JointDef::ball(a, gone, Vec3::ZERO), "stale handle: this body"),
        (hinge.with_axis(Vec3::ZERO), "axis has zero length"),
        (hinge.with_limits([1.0, -1.0]), "limits are reversed"),
        (hinge.with_cone(1.0), "only a ball joint"),
        (hinge.with_motor(Motor::new(1.0, -1.0)), "max_force"),
    ] {
        refused(&mut world, words, |it| it.physics.add_joint(&joint));
    }
    let joint = world.physics.add_joint(&hinge).unwrap();
    refused(&mut world, "Capacities::joints", |it| it.physics.add_joint(&hinge));
    refused(&mut world, "limits are reversed", |it| it.physics.set_limits(joint, Some([2.0, 1.0])));
    refused(&mut world, "Capacities::ignored_pairs", |it| it.physics.set_ignored(a, b, true));
    refused(&mut world, "Capacities::characters", |it| it.physics.create_character(&CharacterDef::default()));
    refused(&mut world, "no character", |it| it.physics.walk(a, Vec3::X));
    for (ray, words) in [
        (Ray::new(Vec3::ZERO, Vec3::ZERO, 1.0), "direction has zero length"),
        (Ray::new(Vec3::ZERO, Vec3::X, -1.0), "length"),
    ] {
        refused(&mut world, words, |it| it.physics.cast_ray(&ray, &QueryFilter::SOLID));
    }
}
