//! A world in which every field of every definition is set, through the API. A dump of it is the fixture.

use sim_assets::scene::{Dump, Scene};
use sim_core::glam::{BVec3, DVec3, Quat, Vec2, Vec3, vec3};
use sim_core::particles::{LevelCollision, Plane, Pool, Spray};
use sim_core::physics::*;
use sim_core::tables::Id;
use sim_core::{Capacities, Error, OwnedWorld, Settings, Transform, World, table};
use tests::*;

use crate::reload;

table! {
    #[derive(Default)]
    struct Keeper { body: BodyId, shape: ShapeId, friend: Id<Keeper>, home: Vec3, score: u64 }
}

const SHEET: FabricDef<'_> = FabricDef::grid([Vec3::ZERO, Vec3::X, Vec3::Z], [4, 3]).with_pinned(&[0, 3, 8, 11]);
const BALL: BodyDef = BodyDef::dynamic(Shape::sphere(0.3));
const FAR: DVec3 = DVec3::new(3_000_000.123_456, 5.0, -2_000_000.654_321);

fn build() -> Result<OwnedWorld, Error> {
    let room = Capacities::for_bodies(60).with_colliders(4).with_joints(12).with_characters(1).with_ignored_pairs(1);
    let room =
        room.with_shapes(8).with_shape_bytes(1 << 17).with_vehicles(2).with_wheels(8).with_waters(1).with_waves(1);
    let room = room.and_cloth(&SHEET).and_cloth(&SHEET).and_cloth(&SHEET).with_cosmetic_cloth_points(12);
    let room = room.with_emitters(2).with_particles(200).with_cosmetic_particles(200).with_table::<Keeper>(2);
    let settings = Settings::default().with_tick_rate(72.0).with_gravity(vec3(0.0, -8.0, 0.0));
    let mut world = world_with(room, settings.with_impact_speed(2.0).with_solver_budget(90_000).with_seed(5));
    let ground = world.physics.create(&ground())?;
    shapes(&mut world)?;
    bodies(&mut world.physics)?;
    joints(&mut world.physics, ground)?;
    vehicles(&mut world.physics)?;
    cloths(&mut world, ground)?;
    particles(&mut world)?;
    run(&mut world, 45);
    Ok(world)
}

fn shapes(world: &mut World<'_>) -> Result<(), Error> {
    let physics = &mut world.physics;
    // The compound takes an index below that of its hull, and another is left unused.
    let [early, hull, unused] = [0.1, 0.3, 0.2].map(|half| physics.add_hull(&corners(Vec3::splat(half))).unwrap());
    let part = |shape: Shape, x: f32| PlacedShape::new(shape).at(Vec3::X * x).with_rotation(turn(Vec3::Y, 40.0 * x));
    let inner = physics.add_compound(&[part(hull.into(), 0.5), part(Shape::cylinder(0.2, 0.3), -0.5)])?;
    physics.remove_shape(early)?;
    let outer = physics.add_compound(&[part(inner.into(), 1.0), part(Shape::cuboid(0.3, 0.3, 0.3), -1.0)])?;
    let (materials, mesh) =
        ([Material::new(0.1, 0.0), Material::new(0.9, 0.5)], grid_mesh([2, 1], 2.0, |x, _| 0.1 * x));
    let mesh = physics.add_mesh(&mesh.definition().with_materials(&materials, &[1, Material::HOLE, 0, 1]))?;
    let field = HeightFieldDef::new(&[0.0, 0.1, 0.3, 0.2, 0.0, 0.1], 3, Vec2::new(2.0, 3.0));
    let field = physics.add_height_field(&field.with_materials(&materials, &[0, 1, 1, Material::HOLE]))?;
    physics.remove_shape(unused)?;
    physics.create(&BodyDef::fixed(mesh.into()).at(vec3(-20.0, 1.0, -20.0)))?;
    physics.create(&BodyDef::fixed(field.into()).at(vec3(-30.0, 1.0, -20.0)))?;
    let body = physics.create(&BodyDef::dynamic(outer.into()).at(vec3(-40.0, 0.3, -20.0)))?;

    let mut keepers = world.tables.reserve::<Keeper>(2)?;
    let friend = keepers.create(Keeper { score: u64::MAX, ..Keeper::default() })?;
    let keeper = keepers.create(Keeper { body, shape: outer, friend, home: vec3(0.1, 2.0, -3.0), score: 7 })?;
    physics.set_owner(body, keeper)
}

fn bodies(physics: &mut Physics<'_>) -> Result<(), Error> {
    let flying = BALL.at(vec3(10.0, 90.0, 0.0)).with_velocity(vec3(1.0, 2.0, 3.0)).with_spin(vec3(3.0, 1.0, 2.0));
    let weighted = flying.with_mass(3.0).with_centre_of_mass(Vec3::X * 0.1).with_inertia(vec3(1.0, 2.0, 2.5));
    let first = physics.create(&weighted.with_linear_damping(0.3).with_angular_damping(0.2).with_gravity_scale(0.5))?;
    let locked =
        flying.with_locked_movement(BVec3::new(true, false, false)).with_locked_turning(BVec3::new(false, true, true));
    let second = physics.create(&locked.with_events(true).with_layer(3).with_mask(5))?;
    physics.set_ignored(first, second, true)?;
    physics.create(&flying.at_precise(FAR).with_sensor(true))?;
    let gone = physics.create(&BALL)?;
    physics.create(&BodyDef::dynamic(Shape::Empty).at(Vec3::Y * 200.0))?;
    let belt = BodyDef::kinematic(Shape::cuboid(6.0, 0.2, 2.0)).at(vec3(20.0, 1.0, 0.0)).with_velocity(Vec3::Z * 0.2);
    physics.create(&belt.with_surface_velocity(Vec3::X).with_one_way(vec3(0.1, 3.0, 0.2)).with_restitution(0.1))?;
    let walker =
        CharacterDef::default().at(vec3(18.0, 1.2, 0.0)).with_radius(0.35).with_height(1.7).with_max_slope(0.6);
    let walker = walker.with_step_height(0.2).with_mass(50.0).with_push_force(300.0).with_floats(false).with_layer(9);
    let walker = physics.create_character(&walker.with_gravity_scale(1.5).with_mask(7))?;
    physics.redefine(walker, &physics.definition(walker)?.with_events(true))?;
    physics.walk(walker, Vec3::X * 0.5)?;
    let rolling = BALL.at(vec3(30.0, 0.3, 0.0)).with_velocity(Vec3::X * 3.0).with_friction(0.9).with_density(40.0);
    physics.create(&rolling.with_rolling_resistance(0.05).with_spinning_resistance(0.01))?;
    let mast = ColliderDef::new(Shape::capsule(0.1, 0.4))
        .at(Vec3::Y * 0.6)
        .with_rotation(turn(Vec3::Z, 11.0))
        .with_density(9.0);
    let colliders = [mast.with_friction(0.2), ColliderDef::new(Shape::cone(2.0, 1.0)).with_sensor(true).with_mask(2)];
    let boat = BodyDef::dynamic(Shape::cuboid(1.0, 0.2, 1.0)).at(vec3(0.0, 3.0, 40.0)).with_density(300.0);
    let boat = physics.create_with_colliders(&boat.with_spinning_resistance(0.3), &colliders)?;
    let water = WaterDef::new(vec3(9.0, 1.5, 9.0), 900.0).at(vec3(0.0, 1.5, 40.0)).with_flow(Vec3::X).with_drag(2.0);
    physics.add_water(&water.with_mask(1))?;
    physics.set_wave(boat, Some(Wave::new(0.3, Vec2::X * 0.1)))?;
    physics.remove(gone)
}

fn joints(physics: &mut Physics<'_>, ground: BodyId) -> Result<(), Error> {
    let (motor, spring) = (Motor::new(12.0, 50.0), Spring::new(3.0, 0.1));
    let drive = JointDrive::toward(turn(Vec3::Z, 30.0)).with_hertz(2.0).with_damping_ratio(0.4).with_max_torque(9.0);
    let general = |joint: JointDef| {
        let joint = joint.with_joint_axis(JointAxis::Y, AxisDef::limited(-0.2, 0.1).with_spring(spring));
        joint
            .with_joint_axis(JointAxis::AngularZ, AxisDef::FREE.with_motor(motor))
            .with_joint_axis(JointAxis::X, AxisDef::FREE)
    };
    let kinds: [(JointKind, &dyn Fn(JointDef) -> JointDef); 8] = [
        (JointKind::Hinge, &|it| it.with_axis(Vec3::Z).with_motor(motor).with_limits([-1.0, 9.0])),
        (JointKind::Hinge, &|it| it.with_axis(Vec3::Z).with_drive(drive.with_inertia(0.2)).with_collide(true)),
        (JointKind::Ball, &|it| it.with_axis(Vec3::X).with_cone(0.4).with_limits([-0.2, 0.3])),
        (JointKind::Ball, &|it| it.with_drive(drive).with_spring(spring)),
        (JointKind::Slider, &|it| it.with_axis(vec3(1.0, 1.0, 0.0)).with_limits([-0.5, 0.5]).with_spring(spring)),
        (JointKind::Fixed, &|it| it.with_breaking_force(500.0).with_breaking_torque(400.0)),
        (JointKind::Distance, &|it| JointDef::distance(it.a, it.b, it.anchors[0], it.anchors[0] + Vec3::X * 0.5)),
        (JointKind::General, &general),
    ];
    for (place, (kind, describe)) in (0_u8..).zip(kinds) {
        let anchor = vec3(f32::from(place) * 4.0, 5.0, -10.0);
        let body = physics.create(&BALL.at(anchor + Vec3::X * 0.5).with_rotation(turn(Vec3::X, 20.0)))?;
        physics.add_joint(&describe(JointDef::new(kind, ground, body, anchor)))?;
    }
    let loose = physics.create(&BALL.at(vec3(0.0, 60.0, -20.0)))?;
    let rope = physics.add_joint(&JointDef::distance(ground, loose, vec3(0.0, 61.0, -20.0), vec3(0.0, 60.0, -20.0)))?;
    physics.set_limits(rope, None)
}

fn vehicles(physics: &mut Physics<'_>) -> Result<(), Error> {
    let mut wheels = [[1.3, 0.8], [1.3, -0.8], [-1.3, 0.8], [-1.3, -0.8]]
        .map(|[x, z]| WheelDef::new(vec3(x, -0.3, z), 0.35).with_steers(x > 0.0).with_driven(x < 0.0));
    wheels[1] = wheels[1].with_width(0.3).with_grip(0.7).with_inertia(2.0).with_handbrake(true);
    let engine =
        EngineDef::new(150.0).with_curve(&[[0.1, 0.5], [0.9, 1.0]]).with_gears(&[3.1, 1.7]).with_final_drive(3.7);
    let engine = engine.with_idle_rpm(700.0).with_max_rpm(2000.0).with_reverse(2.9).with_shift_seconds(0.4);
    let tyres =
        SlipCurve::ROAD.with_peak_slip(0.08).with_sliding_slip(0.3).with_peak_angle(0.07).with_sliding_angle(0.49);
    let suspension = Suspension::SUITED.with_hertz(2.0).with_travel(0.2).with_damping_ratio(0.8).with_anti_roll(0.1);
    let tuned =
        VehicleDef::new(&wheels).with_tyres(tyres.with_sliding_grip(0.6)).with_suspension(suspension).with_grip(1.2);
    let plain = VehicleDef::new(&wheels).with_torque(900.0).with_brake_torque(700.0).with_rolling_resistance(0.02);
    let plain = plain.with_limited_slip(0.6).with_anti_lock(false).with_traction_control(false);
    let controls = Controls::default().with_throttle(0.9).with_steer(0.1);
    let cars =
        [(60.0, tuned.with_engine(engine), controls), (80.0, plain, controls.with_brake(0.1).with_handbrake(0.01))];
    cars.into_iter().try_for_each(|(z, vehicle, controls)| {
        let car =
            physics.create(&BodyDef::dynamic(Shape::cuboid(2.0, 0.3, 0.9)).at(vec3(0.0, 0.65, z)).with_mass(900.0))?;
        physics.add_vehicle(car, &vehicle).and_then(|()| physics.drive(car, controls))
    })
}

fn cloths(World { cloths, physics, .. }: &mut World<'_>, ground: BodyId) -> Result<(), Error> {
    let tent = [Vec3::Y, Vec3::X, Vec3::Z, Vec3::NEG_X];
    let [gone, grid] = [cloths.add_fabric(&SHEET)?, cloths.add_fabric(&SHEET)?];
    let mesh = cloths.add_fabric(&FabricDef::mesh(&tent, &[[0, 1, 2], [0, 2, 3]]).with_pinned(&[0, 1]))?;
    cloths.remove_fabric(gone)?;
    cloths.set_wind(Wind::new(vec3(2.0, 0.0, 1.0), 0.5))?;
    let sheet = ClothDef::new(grid)
        .at(vec3(-10.0, 4.0, 0.0))
        .with_rotation(turn(Vec3::Y, 25.0))
        .with_mass(0.7)
        .with_stretch(0.8);
    let sheet = sheet
        .with_shear(0.3)
        .with_bending(0.1)
        .with_thickness(0.02)
        .with_friction(0.2)
        .with_drag(2.0)
        .with_damping(3.0);
    let id = cloths.create(&sheet.with_layer(2).with_mask(4))?;
    cloths.pin_to_body(id, &[3], physics, ground)?;
    cloths.pin_to_node(id, &[8], physics, ground, (0, Transform::at(Vec3::Y)))?;
    cloths.set_pin(id, 11, Pin::Loose)?;
    cloths.create(&ClothDef::new(mesh).at_precise(FAR + DVec3::X * 9.0))?;
    cloths.create(&ClothDef::new(grid).at(vec3(-15.0, 4.0, 0.0)).with_cosmetic(true)).map(drop)
}

fn particles(World { particles, .. }: &mut World<'_>) -> Result<(), Error> {
    particles.set_drag(Pool::Simulated, 0.4)?;
    particles.set_gravity_scale(Pool::Simulated, 0.3)?;
    particles.set_planes(
        Pool::Simulated,
        &[Plane::new(vec3(0.1, 1.0, 0.3), 1.1).with_restitution(0.5).with_friction(0.2)],
    )?;
    particles.set_level_collision(Pool::Cosmetic, Some(LevelCollision::DIE.with_mask(1)))?;
    let jet = Spray::default().at(Vec3::Y * 1.3).toward(vec3(1.0, -2.0, 0.5)).with_speed(3.3).with_life(0.4);
    particles.add_emitter(&jet.with_spread(0.0).with_colour([1, 2, 3, 4]).with_size(0.2), 31.7)?;
    particles
        .add_emitter(&jet.with_spread(0.01).with_life(0.5).toward(Vec3::NEG_Y).in_pool(Pool::Cosmetic), 72.0)
        .map(drop)
}

/// The furthest that a body or a point of cloth is from its twin, and the furthest that one is turned from it.
fn distances(worlds: [&World<'_>; 2], handles: &sim_assets::scene::Handles) -> (f64, f32) {
    let ([old, new], mut metres, mut radians) = (worlds, 0.0_f64, 0.0_f32);
    for id in old.physics.ids() {
        let (a, b) = (old.physics.body(id).unwrap(), new.physics.body(handles.get(id).unwrap()).unwrap());
        metres = metres.max(a.precise_position.distance(b.precise_position));
        radians = radians.max(2.0 * (a.rotation * Quat::conjugate(b.rotation)).xyz().length());
    }
    for id in old.cloths.ids() {
        let (a, b) = (old.cloths.get(id).unwrap(), new.cloths.get(handles.get(id).unwrap()).unwrap());
        metres = a.points().zip(b.points()).map(|(a, b)| a.distance(b)).fold(metres, f64::max);
    }
    (metres, radians)
}

#[test]
fn its_loaded_dump_moves_on_as_it_does() {
    let mut world = build().unwrap();
    let kinematic = world.physics.create(&BodyDef::kinematic(Shape::sphere(0.1)).at(Vec3::Y * 30.0)).unwrap();
    world.physics.move_to(kinematic, Vec3::Y * 31.0, Quat::IDENTITY).unwrap();
    let pushed = world.physics.create(&BALL.at(vec3(5.0, 50.0, 0.0))).unwrap();
    world.physics.apply_force(pushed, Vec3::X * 9.0, Vec3::Y * 0.1).unwrap();
    let (mut loaded, stage) = reload(&world, None);
    assert_eq!(world.random().bits(), loaded.random().bits());

    [&mut world, &mut loaded].into_iter().for_each(|it| run(it, 72));
    let (metres, radians) = distances([&world, &loaded], stage.handles());
    println!("after a second: {metres} m and {radians} rad");
    assert!(metres < 0.005 && radians < 0.005, "{metres} m, {radians} rad");
    // Those of the first world's past are dead by now.
    for pool in [Pool::Simulated, Pool::Cosmetic] {
        let [a, b] = [&world, &loaded].map(|it| {
            let mut heights = it.particles.streams(pool).position[1].to_vec();
            heights.sort_by(f32::total_cmp);
            heights
        });
        assert!(
            a.len() == b.len() && a.len() > 9 && a.iter().zip(&b).all(|(a, b)| (a - b).abs() < 0.001),
            "{a:?} {b:?}"
        );
    }
}

/// The part, material and distance of what is under each point of a grid over the stored shapes.
fn survey(world: &World<'_>) -> Vec<Option<(u32, u8, i32)>> {
    let down = |x: u16, z: u16| {
        Ray::new(vec3(-43.03 + f32::from(x) * 0.2, 3.0, -22.03 + f32::from(z) * 0.2), Vec3::NEG_Y, 2.9)
    };
    let hits =
        (0..130).flat_map(|x| (0..20).map(move |z| world.physics.cast_ray(&down(x, z), &QueryFilter::SOLID).unwrap()));
    hits.map(|hit| hit.map(|it| (it.part, it.material, (it.distance * 100.0 + 0.3) as i32))).collect()
}

#[test]
fn hits_report_the_same_parts_materials_and_holes() {
    let world = build().unwrap();
    let before = survey(&world);
    assert!(before.iter().flatten().any(|it| (it.0, it.1) == (3, 1)) && survey(&reload(&world, None).0) == before);
}

#[test]
fn the_dump_of_it_that_a_release_wrote_opens_whole() {
    let path = repository().join("tests/fixtures/dump-1.toml");
    if std::env::var_os("EVENFRAME_BLESS").is_some() && !path.exists() {
        Dump::new(&build().unwrap()).with_table::<Keeper>("keepers").unwrap().save(&path).unwrap();
    }
    let mut scene = Scene::load(&path).unwrap();
    scene.reserve(&Capacities::new().with_table::<Keeper>(2));
    let (mut world, stage) = play(&scene);
    assert_eq!(stage.load_table(&mut world, "keepers", Keeper::default()).unwrap().rows, 2);

    let physics = &world.physics;
    let counts =
        [physics.ids().len(), physics.joint_ids().len(), physics.vehicle_ids().len(), world.cloths.ids().count()];
    assert_eq!((counts, physics.water_ids().count(), scene.emitters().len()), ([23, 9, 2, 3], 1, 2));
    let keepers = world.tables.view::<Keeper>().unwrap();
    let (id, keeper) = keepers.iter().last().unwrap();
    assert_eq!((keeper.home, keepers.get(keeper.friend).unwrap().score), (vec3(0.1, 2.0, -3.0), u64::MAX));
    assert_eq!(
        (physics.owner(keeper.body), physics.definition(keeper.body).unwrap().shape),
        (Some(id), keeper.shape.into())
    );
    assert!(survey(&world).iter().flatten().any(|it| (it.0, it.1) == (3, 1)));

    // The first hinge has made more than a whole turn, and its motor takes it on to its limit.
    let hinge = physics.joint_ids().next().unwrap();
    assert!(physics.joint(hinge).unwrap().position > 7.0);
    run(&mut world, 72);
    assert!((world.physics.joint(hinge).unwrap().position - 9.0).abs() < 0.01);
}
