//! Queries, against parry3d and against what they must see.

use parry3d::math::Pose;
use parry3d::query::{self, ShapeCastOptions};
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, BodyKind, Hit, Material, PlacedShape, QueryFilter, Ray, Shape};
use sim_core::{Error, OwnedWorld, Random, Settings, World};
use tests::{any_point, any_rotation, grid_mesh, ground, run, samples, world};

use crate::near;
use crate::oracle::{Twin, ours, pose, theirs};

const ALL: QueryFilter<'_> = QueryFilter::SOLID;
const MILLIMETRE: f32 = 1e-3;

/// One body of every sort, in every tree, and parry3d's copy of it.
struct Yard {
    world: OwnedWorld,
    bodies: Vec<(BodyId, Twin, Pose)>,
}

impl Yard {
    fn new(random: &mut Random) -> Self {
        let mut yard = Self { world: world(Settings::default().with_gravity(Vec3::ZERO)), bodies: Vec::new() };
        for index in 0..8 {
            let physics = &mut yard.world.physics;
            let twin = match index {
                0 => Twin::any_surface(physics, random),
                1 | 2 => Twin::any_compound(physics, random),
                _ => Twin::any_convex(physics, random),
            };
            let (position, rotation) = (any_point(random, 4.0), any_rotation(random));
            let kind = if random.below(3) == 0 { BodyKind::Static } else { BodyKind::Kinematic };
            let body = physics.create(&BodyDef::new(kind, twin.shape).at(position).with_rotation(rotation)).unwrap();
            yard.bodies.push((body, twin, pose(position, rotation)));
            if index == 4 {
                run(&mut yard.world, 40);
            }
        }
        yard
    }

    /// The least of what `measure` says of each body.
    fn least(&self, measure: impl Fn(&Twin, &Pose) -> Option<f32>) -> Option<f32> {
        self.bodies.iter().filter_map(|(_, twin, pose)| measure(twin, pose)).min_by(f32::total_cmp)
    }

    /// From a point to one body's surface.
    fn off_surface(&self, hit: &Hit) -> f32 {
        let (_, twin, pose) = self.bodies.iter().find(|body| body.0 == hit.body).unwrap();
        twin.distance_to(pose, hit.point)
    }

    /// A point of one of the bodies: a corner, or the middle of the line between two.
    fn any_feature(&self, random: &mut Random) -> Vec3 {
        let cornered: Vec<_> = self.bodies.iter().filter(|body| !body.1.corners.is_empty()).collect();
        let (_, twin, pose) = cornered[random.below(cornered.len() as u32) as usize];
        let first = random.below(twin.corners.len() as u32 - 1) as usize;
        ours(pose * theirs(twin.corners[first].lerp(twin.corners[first + 1], random.below(2) as f32 * 0.5)))
    }
}

/// At a corner or an edge, rounding may decide between a hit and a miss. There, a hit must still be on the surface, and
/// no clean hit may come before it.
#[test]
fn sixty_thousand_rays_agree_with_parry() {
    let grazes = std::cell::Cell::new(0);
    samples(100, |random| {
        let yard = Yard::new(random);
        for case in 0..600 {
            let origin = if case % 4 == 0 {
                ours(yard.bodies[case / 4 % 8].2.translation) + any_point(random, 0.3)
            } else {
                any_point(random, 7.0)
            };
            let is_aimed = case % 4 == 1;
            let direction =
                (if is_aimed { yard.any_feature(random) } else { any_point(random, 4.0) } - origin).normalize();
            let hit = yard.world.physics.cast_ray(&Ray::new(origin, direction, 30.0), &ALL).unwrap();
            let cast = |origin: Vec3| {
                let ray = query::Ray::new(theirs(origin), theirs(direction));
                let hits = yard
                    .bodies
                    .iter()
                    .filter_map(|(_, twin, pose)| twin.oracle.cast_ray_and_get_normal(pose, &ray, 30.0, true));
                hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))
            };
            let (got, expected) =
                (hit.map_or(30.0, |it| it.distance), cast(origin).map_or(30.0, |it| it.time_of_impact));
            assert!(hit.is_none_or(|hit| yard.off_surface(&hit) < MILLIMETRE), "{hit:?} is on no surface");
            let (across, up) = direction.any_orthonormal_pair();
            let beside = [across, -across, up, -up].map(|way| cast(origin + way * MILLIMETRE));
            if (got - expected).abs() > MILLIMETRE {
                let latest = beside.iter().map(|it| it.map_or(30.0, |it| it.time_of_impact)).fold(0.0, f32::max);
                assert!(got < latest + MILLIMETRE, "case {case}: {got} for {expected}, and {latest} just beside");
                grazes.set(grazes.get() + u32::from(!is_aimed));
            } else if let (Some(hit), Some(expected)) = (hit.filter(|it| it.distance > 0.01 && !is_aimed), cast(origin))
            {
                let is_smooth = beside.iter().all(|it| it.is_some_and(|it| it.normal.dot(expected.normal) > 0.999));
                assert!(
                    !is_smooth || hit.normal.dot(ours(expected.normal)) > 0.998,
                    "case {case}: {hit:?} for {expected:?}"
                );
            }
        }
    });
    println!("{} rays that were not aimed at an edge differ by over a millimetre", grazes.get());
    assert!(grazes.get() < 45, "{} of 45,000", grazes.get());
}

#[test]
fn forty_thousand_casts_overlaps_and_closest_points_agree_with_parry() {
    let confirmed = [0, 0].map(std::cell::Cell::new);
    samples(100, |random| {
        let mut yard = Yard::new(random);
        let probes = [(); 5].map(|()| Twin::any_convex(&mut yard.world.physics, random));
        for (case, probe) in (0..100).zip(probes.iter().cycle()) {
            let (physics, position, rotation) = (&yard.world.physics, any_point(random, 6.0), any_rotation(random));
            let placed = PlacedShape::new(probe.shape).at(position).with_rotation(rotation);
            let gap_to = |at: Vec3, twin: &Twin, other: &Pose| {
                query::distance(&pose(at, rotation), &*probe.oracle, other, &*twin.oracle).unwrap().distance
            };
            // parry's iteration may stop short. Then its exact tests of points confirm that ours are on both shapes.
            let confirmed_gap = |at: Vec3| {
                let hit = physics.closest(&placed.at(at), f32::INFINITY, &ALL).unwrap().unwrap();
                let own = probe.distance_to(&pose(at, rotation), hit.point + hit.normal * hit.distance);
                assert!(yard.off_surface(&hit) < MILLIMETRE && own < MILLIMETRE, "case {case}: {hit:?}");
                hit.distance
            };
            let (gap, expected) =
                (confirmed_gap(position), yard.least(|twin, other| Some(gap_to(position, twin, other))).unwrap());
            assert!(gap < expected + MILLIMETRE, "case {case}: {gap} for {expected}");
            confirmed[0].set(confirmed[0].get() + u32::from(gap.max(0.0) < expected - MILLIMETRE));

            let to_point = physics.closest_point(position, 100.0, &ALL).unwrap().unwrap();
            let expected = yard.least(|twin, pose| Some(twin.distance_to(pose, position))).unwrap();
            near("the closest point's distance", to_point.distance.max(0.0), expected, MILLIMETRE);
            assert!(to_point.point.distance(position - to_point.normal * to_point.distance) < MILLIMETRE);

            let mut room = [BodyId::default(); 8];
            let found = physics.overlaps(&placed, &ALL, &mut room).unwrap();
            for (body, twin, other) in &yard.bodies {
                let expected =
                    query::intersection_test(&pose(position, rotation), &*probe.oracle, other, &*twin.oracle)
                        .unwrap()
                        .intersecting;
                let others: Vec<_> = yard.bodies.iter().map(|it| it.0).filter(|it| it != body).collect();
                let alone = || physics.closest(&placed, 1.0, &ALL.with_except(&others)).unwrap().unwrap();
                let only_just = || alone().distance.abs() < MILLIMETRE && yard.off_surface(&alone()) < MILLIMETRE;
                assert!(found.contains(body) == expected || only_just(), "case {case}: overlap with {:?}", twin.shape);
            }

            let direction = (any_point(random, 3.0) - position).normalize();
            let got = physics.cast_shape(&placed, direction, 12.0, &ALL).unwrap().map_or(12.0, |hit| hit.distance);
            let expected = yard.least(|twin, other| {
                let (options, still) = (ShapeCastOptions::with_max_time_of_impact(12.0), theirs(Vec3::ZERO));
                let hit = query::cast_shapes(
                    &pose(position, rotation),
                    theirs(direction),
                    &*probe.oracle,
                    other,
                    still,
                    &*twin.oracle,
                    options,
                );
                hit.unwrap().map(|hit| hit.time_of_impact)
            });
            // A glancing cast's distance is ill defined, so there the gap at our answer is what counts.
            if (got - expected.unwrap_or(12.0)).abs() > 2.0 * MILLIMETRE {
                let gap = confirmed_gap(position + direction * got.min(expected.unwrap_or(12.0)));
                assert!(gap.abs() < 3.0 * MILLIMETRE, "case {case}: {got} for {expected:?}, with a gap of {gap}");
                confirmed[1].set(confirmed[1].get() + 1);
            }
        }
    });
    let [gaps, casts] = confirmed.map(|count| count.get());
    println!("of 10,000 each, {gaps} closest bodies and {casts} casts needed confirming");
    assert!(gaps < 1000 && casts < 100);
}

#[test]
fn no_ray_slips_through_a_shared_vertex_or_edge() {
    samples(20, |random| {
        let (mut world, size) = (world(Settings::default()), random.range(0.1, 3.0));
        let mesh = grid_mesh([8, 8], size, |x, z| 0.1 * size * (x / size * 3.0 + z / size).sin());
        let (shape, position, rotation) =
            (world.physics.add_mesh(&mesh.definition()).unwrap(), any_point(random, 500.0), any_rotation(random));
        world.physics.create(&BodyDef::fixed(shape.into()).at(position).with_rotation(rotation)).unwrap();
        for edge in mesh.vertices.chunks(3).filter(|edge| edge.iter().all(|it| it.abs().max_element() < 3.5 * size)) {
            for target in [edge[0], edge[0].lerp(edge[1], 0.5), edge[1].lerp(edge[2], random.range(0.0, 1.0))] {
                let down = rotation * (Vec3::NEG_Y + any_point(random, 0.3)).normalize();
                let ray = Ray::new(position + rotation * target - down * 5.0, down, 10.0);
                near(
                    "distance",
                    world.physics.cast_ray(&ray, &ALL).unwrap().expect("it slipped through").distance,
                    5.0,
                    MILLIMETRE,
                );
            }
        }
    });
}

#[test]
fn a_query_sees_each_change_with_no_tick_between() {
    let mut world = world(Settings::default());
    let below = |world: &World<'_>, x: f32| {
        world
            .physics
            .cast_ray(&Ray::new(vec3(x, 10.0, 0.0), Vec3::NEG_Y, 9.9), &ALL)
            .unwrap()
            .map(|hit| (hit.body, hit.distance))
    };
    world.physics.create(&ground()).unwrap();
    for kind in [BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Static] {
        let body = world.physics.create(&BodyDef::new(kind, Shape::cuboid(0.5, 0.5, 0.5)).at(Vec3::Y * 0.5)).unwrap();
        assert_eq!(below(&world, 0.0), Some((body, 9.0)));
        run(&mut world, 60);
        assert_eq!(below(&world, 0.0).unwrap().0, body);
        world.physics.teleport(body, vec3(20.0, 2.5, 0.0), Quat::IDENTITY).unwrap();
        assert_eq!((below(&world, 0.0), below(&world, 20.0)), (None, Some((body, 7.0))));
        world.physics.set_shape(body, Shape::sphere(2.0)).unwrap();
        assert_eq!((below(&world, 20.0), below(&world, 21.5).is_some()), (Some((body, 5.5)), true));
        world.physics.remove(body).unwrap();
        assert_eq!(below(&world, 20.0), None);
    }
}

#[test]
fn filters_choose_and_a_small_buffer_says_so() {
    let mut world = world(Settings::default());
    let ball = |x: f32, kind| BodyDef::new(kind, Shape::sphere(0.4)).at(Vec3::X * x);
    let definitions = [
        ball(4.0, BodyKind::Static).with_layer(2),
        ball(3.0, BodyKind::Kinematic),
        ball(2.0, BodyKind::Dynamic),
        ball(1.0, BodyKind::Static).with_sensor(true),
    ];
    let [fixed, kinematic, dynamic, sensor] = definitions.map(|it| world.physics.create(&it).unwrap());
    let (physics, ray) = (&world.physics, Ray::new(Vec3::ZERO, Vec3::X * 7.0, f32::INFINITY));
    let first = |filter: QueryFilter<'_>| physics.cast_ray(&ray, &filter).unwrap().map(|hit| hit.body);
    assert_eq!(
        [first(ALL), first(ALL.with_sensors(true)), first(ALL.with_mask(2))],
        [dynamic, sensor, fixed].map(Some)
    );
    assert_eq!(
        [first(ALL.with_except(&[dynamic])), first(ALL.with_dynamic(false).with_kinematic(false))],
        [kinematic, fixed].map(Some)
    );
    assert_eq!(first(ALL.with_mask(2).with_fixed(false)), None);

    let mut hits = [Hit::default(); 4];
    assert!(
        physics
            .cast_ray_through(&ray, &ALL, &mut hits)
            .unwrap()
            .iter()
            .map(|hit| hit.body)
            .eq([dynamic, kinematic, fixed])
    );
    let mut two = [Hit::default(); 2];
    assert_eq!(physics.cast_ray_through(&ray, &ALL, &mut two), Err(Error::TooManyResults { found: 3, room: 2 }));
    assert_eq!(two, hits[..2]);
    let (all, mut one) = (PlacedShape::new(Shape::sphere(9.0)), [BodyId::default()]);
    assert!(physics.overlaps(&all, &ALL, &mut one).unwrap_err().to_string().contains("room for 1, and there are 3"));
    assert_eq!(one, [fixed]);

    let (rays, mut batch) =
        ([ray, Ray::new(Vec3::ZERO, Vec3::Y, 1.0), Ray::new(Vec3::X * 2.0, Vec3::Y, 1.0)], [None; 3]);
    assert!(physics.cast_rays(&rays, &ALL, &mut batch[..2]).unwrap_err().to_string().contains("too small"));
    physics.cast_rays(&rays, &ALL, &mut batch).unwrap();
    assert_eq!(
        batch.map(|hit| hit.map(|it| (it.distance, it.normal))),
        [Some((1.6, Vec3::NEG_X)), None, Some((0.0, Vec3::NEG_Y))]
    );
}

#[test]
fn a_hit_names_its_triangle_and_material_and_a_hole_is_missed() {
    let mut world = world(Settings::default());
    let (mesh, materials) = (grid_mesh([2, 1], 2.0, |_, _| 0.0), [Material::new(0.1, 0.0), Material::new(0.9, 0.0)]);
    let shape =
        world.physics.add_mesh(&mesh.definition().with_materials(&materials, &[0, 1, Material::HOLE, 1])).unwrap();
    world.physics.create(&BodyDef::fixed(shape.into())).unwrap();
    let hits = [(-1.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (1.5, 0.5)].map(|(x, z)| {
        world
            .physics
            .cast_ray(&Ray::new(vec3(x, 1.0, z), Vec3::NEG_Y, 2.0), &ALL)
            .unwrap()
            .map(|hit| (hit.part, hit.material))
    });
    assert_eq!(hits, [Some((0, 0)), Some((1, 1)), None, Some((3, 1))]);
}
