//! Contact depths and normals against parry3d, on 10,000 poses of each pair of shapes that can meet.

use parry3d::math::{Pose, Rotation, Vector};
use parry3d::query::contact;
use parry3d::shape::SharedShape;
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, MeshDef, Shape, ShapeBytes};
use sim_core::{Capacities, Random, Settings, World, internals};
use tests::any_rotation;

const POSES: u32 = 10_000;
const DEPTH_TOLERANCE: f32 = 1e-3;

/// The cosine of 2°.
const NORMAL_TOLERANCE: f32 = 0.9994;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Sphere,
    Capsule,
    Box,
    Cylinder,
    Cone,
    Triangle,
    /// A hull of triangles.
    Rock,
    /// A hull with faces of many corners.
    Prism,
}

struct Sample {
    body: BodyDef,
    oracle: SharedShape,
}

impl Sample {
    fn new(kind: Kind, world: &mut World<'_>, random: &mut Random) -> Self {
        let size = vec3(random.range(0.1, 1.0), random.range(0.1, 1.0), random.range(0.1, 1.0));
        let (body, oracle) = match kind {
            Kind::Sphere => (BodyDef::dynamic(Shape::sphere(size.x)), SharedShape::ball(size.x)),
            Kind::Capsule => {
                (BodyDef::dynamic(Shape::capsule(size.x / 2.0, size.y)), SharedShape::capsule_y(size.y, size.x / 2.0))
            }
            Kind::Box => {
                (BodyDef::dynamic(Shape::Box { half_extents: size }), SharedShape::cuboid(size.x, size.y, size.z))
            }
            Kind::Cylinder => {
                (BodyDef::dynamic(Shape::cylinder(size.x, size.y)), SharedShape::cylinder(size.y, size.x))
            }
            Kind::Cone => (BodyDef::dynamic(Shape::cone(size.x, size.y)), SharedShape::cone(size.y, size.x)),
            Kind::Rock | Kind::Prism => {
                let count = 6 + 2 * random.below(10);
                let points = Vec::from_iter((0..count).map(|index| match kind {
                    Kind::Rock => {
                        (random.direction() * 0.4
                            + Vec3::AXES[index as usize / 2 % 3] * [1.0, -1.0][index as usize % 2])
                            * size
                    }
                    _ => {
                        let (sine, cosine) =
                            libm::sincosf(std::f32::consts::TAU * (index / 2) as f32 / (count / 2) as f32);
                        vec3(cosine, [1.0, -1.0][index as usize % 2], sine) * size
                    }
                }));
                let theirs = Vec::from_iter(points.iter().map(|point| Vector::from_array(point.to_array())));
                (
                    BodyDef::dynamic(world.physics.add_hull(&points).unwrap().into()),
                    SharedShape::convex_hull(&theirs).unwrap(),
                )
            }
            Kind::Triangle => {
                let corners = [(); 3].map(|()| random.direction() * random.range(0.3, 2.0));
                let mesh = world.physics.add_mesh(&MeshDef::new(&corners, &[[0, 1, 2]])).unwrap();
                let [a, b, c] = corners.map(|corner| Vector::from_array(corner.to_array()));
                (BodyDef::fixed(Shape::Stored(mesh)), SharedShape::triangle(a, b, c))
            }
        };
        // Square poses are the commonest in a game, and the hardest on the arithmetic.
        let rotation = if random.below(8) == 0 { Quat::IDENTITY } else { any_rotation(random) };
        Self { body: body.at(random.direction() * random.range(0.0, 1.0)).with_rotation(rotation), oracle }
    }

    fn pose(&self) -> Pose {
        Pose::from_parts(self.body.position.to_array().into(), Rotation::from_array(self.body.rotation.to_array()))
    }

    fn middle(&self) -> Vec3 {
        let local =
            self.oracle.as_triangle().map_or_else(|| self.oracle.mass_properties(1.0).local_com, |it| it.center());
        self.body.position + self.body.rotation * Vec3::from_array(local.to_array())
    }

    /// How far the shape extends along a direction.
    fn support(&self, direction: Vec3) -> f32 {
        let direction = Vector::from_array(direction.to_array());
        self.oracle.as_support_map().unwrap().support_point(&self.pose(), direction).dot(direction)
    }
}

fn oracle(a: &Sample, b: &Sample) -> (Vec3, f32) {
    let found = contact(&a.pose(), &*a.oracle, &b.pose(), &*b.oracle, 10.0).unwrap().unwrap();
    (Vec3::from_array(found.normal1.to_array()), found.dist)
}

fn compare(first: Kind, second: Kind) {
    let capacities =
        Capacities::for_bodies(2).with_shapes(2).with_shape_bytes(ShapeBytes::mesh(1) + ShapeBytes::hull(24));
    let (mut region, mut random) = (HeapRegion::new(&capacities).unwrap(), Random::new(7));
    let mut settled_by_supports = 0;
    for pose in 0..POSES {
        let mut world = World::new(&mut region, &capacities, &Settings::default()).unwrap();
        let (a, mut b) = (Sample::new(first, &mut world, &mut random), Sample::new(second, &mut world, &mut random));
        // Most poses are as shallow as a game's, and the rest as deep as they fall.
        let (normal, separation) = oracle(&a, &b);
        if separation > -0.002 || random.below(4) > 0 {
            b.body.position += normal * (random.range(-0.08, -0.002) - separation);
        }
        let (expected_normal, expected) = oracle(&a, &b);

        let from = world.physics.create(&a.body).unwrap();
        world.physics.create(&b.body).unwrap();
        let (mut normal, mut separation) = (Vec3::ZERO, f32::MAX);
        internals::find_contacts(&mut world, from, &mut |this_normal, this| {
            if this < separation {
                (normal, separation) = (this_normal, this);
            }
        });
        // A hull that is over a triangle's plane, and beside the triangle, has no contact until it touches.
        let reach = if matches!(first, Kind::Rock | Kind::Prism) { 0.0 } else { 0.015 };
        if separation == f32::MAX && expected > reach {
            continue;
        }
        if (separation - expected).abs() < DEPTH_TOLERANCE && normal.dot(expected_normal) > NORMAL_TOLERANCE {
            continue;
        }
        // parry's iterations sometimes stop short, and two directions can be equally shallow. Its exact support
        // functions then decide: our normal must really give our depth, and parry's must give no less.
        let along = |normal: Vec3| -b.support(-normal) - a.support(normal);
        let context = format!("pose {pose}: {separation} along {normal}, parry {expected} along {expected_normal}");
        // The shortest way out is not taken if it would carry one shape's middle through the other.
        let is_beyond =
            |own: &Sample, other: &Sample, way: Vec3| own.middle().dot(way) > other.support(way) - DEPTH_TOLERANCE;
        let is_long_way = normal.dot(expected_normal) < -NORMAL_TOLERANCE
            && (is_beyond(&a, &b, -normal) || is_beyond(&b, &a, normal));
        // A triangle's contact has only what is over it, which on the long way out may not be the deepest corner.
        let most = if is_long_way && matches!(second, Kind::Triangle) { expected } else { along(normal) };
        let depths = along(normal) - 2.0 * DEPTH_TOLERANCE..most + 2.0 * DEPTH_TOLERANCE;
        assert!(depths.contains(&separation), "{context}; ours gives {}", along(normal));
        if is_long_way {
            continue;
        }
        assert!(
            separation > along(expected_normal) - DEPTH_TOLERANCE,
            "{context}; its gives {}",
            along(expected_normal)
        );
        settled_by_supports += 1;
    }
    println!("{first:?} and {second:?}: {settled_by_supports} of {POSES} poses needed the support functions");
    assert!(settled_by_supports < POSES / 50);
}

macro_rules! pairs {
    ($($name:ident: $first:ident $second:ident,)*) => {$(
        #[test]
        fn $name() {
            compare(Kind::$first, Kind::$second);
        }
    )*};
}

pairs! {
    sphere_and_sphere_agree_with_parry: Sphere Sphere,
    sphere_and_capsule_agree_with_parry: Sphere Capsule,
    sphere_and_box_agree_with_parry: Sphere Box,
    sphere_and_triangle_agree_with_parry: Sphere Triangle,
    capsule_and_capsule_agree_with_parry: Capsule Capsule,
    capsule_and_box_agree_with_parry: Capsule Box,
    capsule_and_triangle_agree_with_parry: Capsule Triangle,
    box_and_box_agree_with_parry: Box Box,
    box_and_triangle_agree_with_parry: Box Triangle,
    cylinder_and_sphere_agree_with_parry: Cylinder Sphere,
    cylinder_and_capsule_agree_with_parry: Cylinder Capsule,
    cylinder_and_box_agree_with_parry: Cylinder Box,
    cylinder_and_cylinder_agree_with_parry: Cylinder Cylinder,
    cylinder_and_cone_agree_with_parry: Cylinder Cone,
    cylinder_and_triangle_agree_with_parry: Cylinder Triangle,
    cone_and_sphere_agree_with_parry: Cone Sphere,
    cone_and_capsule_agree_with_parry: Cone Capsule,
    cone_and_box_agree_with_parry: Cone Box,
    cone_and_cone_agree_with_parry: Cone Cone,
    cone_and_triangle_agree_with_parry: Cone Triangle,
    rock_and_triangle_agree_with_parry: Rock Triangle,
    prism_and_triangle_agree_with_parry: Prism Triangle,
}
