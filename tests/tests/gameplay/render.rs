use benches::poses::with_figure;
use sim_core::animation::{ClipId, Play};
use sim_core::glam::{Quat, Vec2, Vec3, vec3};
use sim_core::physics::{BodyDef, Shape};
use sim_core::render::{ImageId, MaterialId, MeshId, *};
use sim_core::{Capacities, OwnedWorld, Settings, Transform, World, internals};
use tests::*;

const LIMITS: DrawLimits =
    DrawLimits::new().with_instances(3000).with_joints(82).with_lights(2).with_sprites(40).with_lines(5);
const CAMERA: Camera = Camera::new(200, 100);
const BALL: Drawable = Drawable::new(MeshId::new(0), MaterialId::new(0), Vec3::ZERO, 1.0);

fn stage(pose_bytes: u32) -> OwnedWorld {
    let capacities = Capacities::for_bodies(1).with_rigs(1).with_rig_bytes(1 << 16).with_animators(1);
    world_with(capacities.with_draw_bytes(LIMITS.bytes() + pose_bytes), Settings::default())
}

fn frame<'a>(world: &'a mut World<'_>, fraction: f32, fill: impl FnOnce(&mut RenderQueue<'_>)) -> Frame<'a> {
    world.draw.rewind();
    let mut queue = RenderQueue::new(world, &LIMITS, &CAMERA, fraction).unwrap();
    fill(&mut queue);
    queue.finish()
}

#[test]
fn culling_keeps_just_the_points_that_project_into_the_picture() {
    samples(30, |random| {
        let projection =
            [Projection::Perspective { degrees: random.range(20.0, 120.0) }, Projection::Orthographic { height: 30.0 }];
        let camera = CAMERA
            .looking_at(random.direction() * 9.0, Vec3::ZERO)
            .with_far(40.0)
            .with_projection(projection[random.below(2) as usize]);
        assert!(camera.pixel_of(Vec3::ZERO).unwrap().abs_diff_eq(Vec2::new(100.0, 50.0), 1e-2));
        let points: Vec<_> = (0..1000)
            .map(|at| if at % 100 == 0 { Vec3::NAN } else { random.direction() * random.range(0.0, 50.0) })
            .collect();
        let is_in_view = |point: Vec3| {
            let is_framed = camera
                .pixel_of(point)
                .is_some_and(|it| it.cmpge(Vec2::ZERO).all() && it.cmple(Vec2::new(200.0, 100.0)).all());
            is_framed && (0.1..40.0).contains(&(point - camera.position).dot(-camera.position.normalize()))
        };
        let expected: Vec<_> = (0..1000).filter(|&at| is_in_view(points[at as usize])).collect();
        let [x, y, z] = [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).collect::<Vec<_>>());
        for simd in internals::testable_back_ends() {
            assert_eq!(Frustum::of(&camera).cull(simd, [&x, &y, &z, &[0.0; 1000]], &mut [0; 1000]), expected);
        }
        let reaches_in = |&at: &u32| Frustum::of(&camera).may_see(points[at as usize] + random.direction() * 4.99, 5.0);
        assert!(!expected.is_empty() && expected.iter().all(reaches_in));
    });
}

#[test]
fn batches_follow_meshes_and_materials_and_blended_ones_go_from_back_to_front() {
    let (mut world, mut random) = (stage(0), sim_core::Random::new(1));
    let frame = frame(&mut world, 1.0, |queue| {
        for at in 0..3000_u32 {
            let (mesh, material, mirror) = (at % 5 * 1000, at % 3 * 300, if at % 2 == 0 { 1.0 } else { -1.0 });
            let drawable = Drawable::new(MeshId::new(mesh), MaterialId::new(material), Vec3::ZERO, 1.0)
                .with_blended(at >= 2700)
                .with_tint([(at % 5) as u8, (at % 3) as u8, 0, 0]);
            queue.mesh(
                &drawable,
                Transform::new(Vec3::NEG_Z * random.range(1.0, 900.0), Quat::IDENTITY, vec3(mirror, 1.0, 1.0)),
            );
        }
    });
    assert!(frame.opaque.len() == 5 * 3 * 2 && frame.opaque.chunk_by(|a, b| a.material == b.material).count() == 6);
    assert!(frame.opaque.iter().chain(frame.blended).flat_map(Batch::instances).eq(0..3000));
    for batch in frame.opaque.iter().chain(frame.blended) {
        let belongs = |it: Instance| {
            [it.tint[0], it.tint[1]].map(usize::from) == [batch.mesh.index() / 1000, batch.material.index() / 300]
                && it.transform.is_mirrored() == batch.is_mirrored()
        };
        assert!(batch.instances().all(|at| belongs(frame.instances[at as usize])));
    }
    assert!(
        frame.instances[2700..]
            .is_sorted_by(|a, b| a.transform.translation().z <= b.transform.translation().z * 0.9999)
    );
}

#[test]
fn what_is_out_of_view_is_kept_only_if_its_shadow_may_fall_into_it() {
    let mut world = stage(0);
    let frame = frame(&mut world, 1.0, |queue| {
        queue.sun(Sun::new(Vec3::NEG_Y, Vec3::ONE));
        let places = [vec3(0.0, 50.0, -10.0), vec3(0.0, -50.0, -10.0), vec3(0.0, 500.0, -100.0), vec3(0.0, 0.0, -10.0)];
        places.into_iter().for_each(|at| queue.mesh(&BALL, Transform::at(at)));
        queue.mesh(&BALL.with_casts_shadow(false), Transform::at(places[0]));
        [3.0, 6.0].into_iter().for_each(|z| queue.light(Light::point(Vec3::Z * z, Vec3::ONE, 5.0)));
    });
    assert_eq!(
        (frame.opaque.len(), frame.unseen_casters.len(), frame.instances.len(), frame.lights.len()),
        (1, 1, 2, 1)
    );
    assert_eq!(frame.instances[1].transform.translation().y, 50.0);
}

#[test]
fn a_body_is_drawn_between_its_last_two_poses_unless_it_jumped() {
    let (mut world, start) = (stage(0), vec3(0.0, 0.0, -20.0));
    let body = BodyDef::kinematic(Shape::sphere(1.0)).at(start).with_velocity(Vec3::X * 60.0).with_spin(Vec3::Y * 6.0);
    let body = world.physics.create(&body).unwrap();
    let drawn = |world: &mut World<'_>, fraction| {
        frame(world, fraction, |queue| queue.body(&BALL, body).unwrap()).instances[0].transform
    };
    assert_eq!(drawn(&mut world, 0.0).translation(), start);
    run(&mut world, 2);
    let (saved, hash) = (snapshot(&world), world.hash());
    for fraction in [0.0, 0.25, 1.0] {
        let transform = drawn(&mut world, fraction);
        assert!((transform.translation().x - 1.0 - fraction).abs() < 1e-4);
        assert!(transform.rotation().abs_diff_eq(turn(Vec3::Y, (0.1 * (1.0 + fraction)).to_degrees()), 1e-4));
    }
    assert_eq!(world.hash(), hash);
    world.physics.teleport(body, start, Quat::IDENTITY).unwrap();
    assert_eq!(drawn(&mut world, 0.5).translation(), start);
    run(&mut world, 5);
    world.restore(&saved).unwrap();
    assert!((drawn(&mut world, 0.0).translation().x - 2.0).abs() < 1e-4);
}

#[test]
fn streams_are_placed_like_single_meshes_and_face_their_way() {
    let (mut world, random) = (stage(0), &mut sim_core::Random::new(2));
    let (positions, velocities): (Vec<_>, Vec<_>) =
        (0..37).map(|_| (random.direction() + Vec3::NEG_Z * 20.0, random.direction() * 6.0)).unzip();
    let [position, velocity] =
        [&positions, &velocities].map(|all| [0, 1, 2].map(|axis| all.iter().map(|it| it[axis]).collect::<Vec<_>>()));
    let placements = Placements::at(position.each_ref().map(Vec::as_slice))
        .with_velocity(velocity.each_ref().map(Vec::as_slice))
        .with_scale(2.0);
    for simd in internals::testable_back_ends() {
        world.set_simd(simd);
        let frame = frame(&mut world, 0.25, |queue| {
            queue.meshes(&BALL, &placements).unwrap();
            says(queue.meshes(&BALL, &placements.with_velocity([&[]; 3])), "there must be 37 values");
        });
        assert_eq!(frame.instances.len(), 37);
        for ((instance, &position), &velocity) in frame.instances.iter().zip(&positions).zip(&velocities) {
            assert!(instance.transform.translation().abs_diff_eq(position - velocity * 0.75 / 60.0, 1e-5));
            assert!(instance.transform.vector(Vec3::Z).abs_diff_eq(velocity.with_y(0.0).normalize() * 2.0, 1e-5));
        }
    }
}

#[test]
fn a_skinned_model_has_its_palette_and_is_culled_where_its_joints_take_it() {
    let mut world = stage(with_figure(|rig| DrawLimits::new().with_models(2, rig, 1).pose_bytes));
    let rig = with_figure(|rig| world.animation.add_rig(rig)).unwrap();
    let animator = world.animation.create(rig).unwrap();
    world.animation.play(animator, &Play::looped(ClipId::new(0)).starting_at(0.5), 0.0).unwrap();
    let palette = world.animation.pose(animator, &world.draw).unwrap().palette.to_vec();
    let parts =
        [ModelPart::new(Drawable::new(MeshId::new(0), MaterialId::new(0), Vec3::X * 30.0, 0.01), 0).with_joints(0..41)];
    for joint in &palette {
        let at_the_near_plane = Transform::at(Vec3::NEG_Z * 0.11 - joint.point(Vec3::X * 30.0));
        let frame = frame(&mut world, 1.0, |queue| {
            (0..3).for_each(|_| queue.animated(&parts, at_the_near_plane, animator).unwrap())
        });
        assert!(frame.opaque[0].is_skinned() && frame.instances.iter().map(|it| it.first_joint).eq([0, 41]));
        assert_eq!((&frame.joints[41..], frame.dropped.joints), (&palette[..], 41));
    }
}

#[test]
fn text_is_laid_out_and_sprites_are_ordered_by_layer_and_batched_by_texture() {
    let glyphs = [(' ', 0.0), ('1', 4.0), ('?', 6.0)]
        .map(|(it, width)| Glyph::new(it, [0.0, 0.0, width, 8.0], Vec2::new(1.0, 2.0), 7.0));
    let (mut world, style) =
        (stage(0), TextStyle::new(Font::new(ImageId::new(3), 10.0, &glyphs), 20.0).with_anchor(Vec2::ONE));
    let frame = frame(&mut world, 1.0, |queue| {
        queue.text(&style, Vec2::new(200.0, 100.0), format_args!("{} é\n1", 11));
        queue.sprite(Sprite::panel(Vec2::ZERO, Vec2::splat(9.0), [1; 4]).on_layer(-1));
        queue.sprite(Sprite::panel(Vec2::splat(-9.5), Vec2::splat(9.0), [2; 4]));
    });
    let placed = frame.sprites.iter().map(|it| [it.origin.x, it.origin.y, it.across.x]);
    assert!(placed.eq([
        [0.0, 0.0, 9.0],
        [146.0, 64.0, 8.0],
        [160.0, 64.0, 8.0],
        [188.0, 64.0, 12.0],
        [146.0, 84.0, 8.0]
    ]));
    assert!(
        frame
            .sprite_batches
            .iter()
            .map(|it| (it.texture, it.sprites()))
            .eq([(Sprite::PLAIN, 0..1), (ImageId::new(3), 1..5)])
    );
}

#[test]
fn a_full_queue_drops_and_counts() {
    let mut world = stage(0);
    let frame = frame(&mut world, 1.0, |queue| {
        (0..2999).for_each(|_| queue.mesh(&BALL, Transform::IDENTITY));
        queue.meshes(&BALL, &Placements::at([&[0.0; 20]; 3])).unwrap();
        (0..3).for_each(|_| queue.light(Light::point(Vec3::ZERO, Vec3::ONE, 1.0)));
        queue.wire_box(Transform::IDENTITY, Vec3::ONE, [0; 4]);
    });
    let DroppedDraws { instances, lights, lines, .. } = frame.dropped;
    assert_eq!((frame.instances.len(), instances, lights, lines), (3000, 19, 1, 7));
    says(RenderQueue::new(&world, &LIMITS, &CAMERA, 1.0), "raise Capacities::draw_bytes");
    says(RenderQueue::new(&world, &LIMITS, &CAMERA.at(Vec3::NAN), 1.0), "the camera's position must be finite");
}

#[test]
fn a_new_camera_culls_in_its_own_direction_and_bad_surroundings_are_refused() {
    let mut world = stage(0);
    let frame = frame(&mut world, 1.0, |queue| {
        [-5.0, 5.0].into_iter().for_each(|z| queue.mesh(&BALL, Transform::at(Vec3::Z * z)));
        queue.set_camera(&Camera::new(1, 1).looking_at(Vec3::ZERO, Vec3::Z)).unwrap();
        says(queue.set_camera(&CAMERA.at(Vec3::NAN)), "position");
        says(queue.environment(&Environment::default().with_exposure(f32::NAN)), "exposure");
        says(queue.environment(&Environment::new(Sky::uniform(Vec3::NEG_ONE))), "sky");
    });
    assert_eq!((frame.bounds, frame.camera.size), (&[[0.0, 0.0, 5.0, 1.0]][..], CAMERA.size));
    assert_eq!(frame.environment, Environment::default());
}

#[test]
fn outlines_lie_on_their_shapes_and_contacts_follow_sleep_and_removal() {
    let limits = DrawLimits::new().with_lines(500);
    let mut world = world_with(Capacities::for_bodies(2).with_draw_bytes(limits.bytes()), Settings::default());
    let floor = world.physics.create(&ground()).unwrap();
    let capsule = BodyDef::dynamic(Shape::capsule(0.5, 1.0)).at(Vec3::Y * 0.5).with_rotation(turn(Vec3::Z, 90.0));
    let capsule = world.physics.create(&capsule).unwrap();
    let lines = |world: &mut World<'_>, add: fn(&mut RenderQueue<'_>)| {
        world.draw.rewind();
        let mut queue =
            RenderQueue::new(world, &limits, &CAMERA.looking_at(vec3(0.0, 3.0, 9.0), Vec3::ZERO), 1.0).unwrap();
        add(&mut queue);
        queue.finish().lines.to_vec()
    };
    for (ticks, is_asleep) in [(2, false), (120, true)] {
        run(&mut world, ticks);
        assert_eq!(world.physics.body(capsule).unwrap().asleep, is_asleep);
        let normals = Vec::from_iter(lines(&mut world, |queue| queue.contacts()).into_iter().step_by(3));
        let is_under_an_end = |it: &Line| it.ends[0].abs().abs_diff_eq(Vec3::X, 0.01) && it.ends[1].y.abs() > 0.1;
        assert!(normals.len() == 2 && normals.iter().all(is_under_an_end), "{normals:?}");
    }
    world.physics.remove(floor).unwrap();
    assert!(lines(&mut world, |queue| queue.contacts()).is_empty());
    let outline = lines(&mut world, |queue| queue.colliders(50.0));
    let from_axis = |point: Vec3| point.distance(vec3(point.x.clamp(-1.0, 1.0), 0.5, 0.0));
    assert!(outline.len() == 68 && outline.iter().flat_map(|it| it.ends).all(|it| (from_axis(it) - 0.5).abs() < 0.01));
    assert!(lines(&mut world, |queue| queue.colliders(5.0)).is_empty());
}

#[test]
fn the_geometry_of_a_shape_faces_outward_and_encloses_its_volume() {
    samples(40, |random| {
        let mut world = world(Settings::default());
        let shape = match random.below(3) {
            0 => any_primitive(random, 0.2, 1.0),
            1 => world.physics.add_hull(&any_stone::<12>(random, 1.0)).unwrap().into(),
            _ => any_compound(&mut world.physics, random, 1.0).unwrap(),
        };
        let body = world.physics.create(&BodyDef::dynamic(shape)).unwrap();
        let geometry = sim_assets::Geometry::of_shape(&world.physics, shape).unwrap();
        let (mesh, mut volume) = (geometry.primitive(), 0.0);
        for corners in mesh.triangles {
            let [a, b, c] = corners.map(|at| mesh.positions[at as usize]);
            assert!((b - a).cross(c - a).dot(mesh.normals[corners[0] as usize]) >= 0.0);
            volume += a.dot(b.cross(c)) / 6.0;
        }
        // Facets cut a little from what is round. Its density is 1.
        assert!((0.96..1.001).contains(&(volume / world.physics.body(body).unwrap().mass)), "{shape:?}");
    });
}
