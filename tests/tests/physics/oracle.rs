//! The same shapes for us and for parry3d.

use parry3d::mass_properties::MassProperties;
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::shape::SharedShape;
use sim_core::Random;
use sim_core::glam::{Quat, Vec3};
use sim_core::physics::{MeshDef, Physics, PlacedShape, Shape};
use tests::{any_point, any_primitive, any_rotation, any_stone, grid_mesh, height_field};

pub fn theirs(vector: Vec3) -> Vector {
    Vector::from_array(vector.to_array())
}

pub fn ours(vector: Vector) -> Vec3 {
    Vec3::from_array(vector.to_array())
}

pub fn pose(position: Vec3, rotation: Quat) -> Pose {
    Pose::from_parts(theirs(position), Rotation::from_array(rotation.to_array()))
}

#[derive(Clone)]
pub struct Twin {
    pub shape: Shape,
    pub oracle: SharedShape,
    /// Its corners, if it has any.
    pub corners: Vec<Vec3>,
    /// At a density of one.
    pub mass: MassProperties,
    /// The triangles of its hulls, which parry3d measures to exactly and not by iteration.
    skins: Vec<(Pose, SharedShape)>,
}

impl Twin {
    pub fn primitive(shape: Shape) -> Self {
        let (oracle, corners) = match shape {
            Shape::Sphere { radius } => (SharedShape::ball(radius), Vec::new()),
            Shape::Capsule { radius, half_length } => (SharedShape::capsule_y(half_length, radius), Vec::new()),
            Shape::Box { half_extents: half } => {
                (SharedShape::cuboid(half.x, half.y, half.z), tests::corners(half).into())
            }
            Shape::Cylinder { radius, half_height } => (SharedShape::cylinder(half_height, radius), Vec::new()),
            Shape::Cone { radius, half_height } => (SharedShape::cone(half_height, radius), Vec::new()),
            _ => unreachable!(),
        };
        Self { shape, mass: oracle.mass_properties(1.0), skins: Vec::new(), oracle, corners }
    }

    pub fn hull(physics: &mut Physics<'_>, points: &[Vec3]) -> Self {
        let (vertices, triangles) =
            parry3d::transformation::convex_hull(&points.iter().copied().map(theirs).collect::<Vec<_>>());
        // From its triangles: parry's shape merges faces that are nearly level, and so loses some volume.
        let mass = MassProperties::from_convex_polyhedron(1.0, &vertices, &triangles);
        let skins = vec![(Pose::IDENTITY, SharedShape::trimesh(vertices.clone(), triangles.clone()).unwrap())];
        let (corners, oracle) =
            (vertices.iter().copied().map(ours).collect(), SharedShape::convex_mesh(vertices, &triangles).unwrap());
        Self { shape: physics.add_hull(points).unwrap().into(), oracle, corners, mass, skins }
    }

    /// Zero from inside.
    pub fn distance_to(&self, pose: &Pose, point: Vec3) -> f32 {
        let to_skins =
            self.skins.iter().map(|(inner, skin)| skin.distance_to_point(&(*pose * *inner), theirs(point), true));
        to_skins.fold(self.oracle.distance_to_point(pose, theirs(point), true), f32::min)
    }

    pub fn any_convex(physics: &mut Physics<'_>, random: &mut Random) -> Self {
        if random.below(3) > 0 {
            return Self::primitive(any_primitive(random, 0.15, 0.9));
        }
        let (middle, radius) = (any_point(random, 0.3), random.range(0.3, 1.0));
        Self::hull(physics, &any_stone::<24>(random, radius).map(|point| point + middle))
    }

    pub fn any_compound(physics: &mut Physics<'_>, random: &mut Random) -> Self {
        let (mut parts, mut oracles, mut masses, mut skins) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for _ in 0..2 + random.below(3) {
            let (twin, position, rotation) =
                (Self::any_convex(physics, random), any_point(random, 1.0), any_rotation(random));
            parts.push(PlacedShape::new(twin.shape).at(position).with_rotation(rotation));
            masses.push(twin.mass.transform_by(&pose(position, rotation)));
            skins.extend(twin.skins.into_iter().map(|skin| (pose(position, rotation), skin.1)));
            oracles.push((pose(position, rotation), twin.oracle));
        }
        Self {
            shape: physics.add_compound(&parts).unwrap().into(),
            oracle: SharedShape::compound(oracles),
            corners: Vec::new(),
            mass: masses.into_iter().sum(),
            skins,
        }
    }

    /// Rolling ground, as a mesh or as a height field.
    pub fn any_surface(physics: &mut Physics<'_>, random: &mut Random) -> Self {
        let (cells, size, wave) = (2 + random.below(6), random.range(0.3, 0.9), random.range(0.5, 2.0));
        let height = |x: f32, z: f32| 0.3 * (x * wave).sin() * (z * wave + 1.0).cos();
        let mesh = grid_mesh([cells; 2], size, height);
        let shape = match random.below(2) {
            0 => physics.add_mesh(&MeshDef::new(&mesh.vertices, &mesh.triangles)).unwrap().into(),
            _ => height_field(physics, cells as usize, size, height),
        };
        let oracle = SharedShape::trimesh(mesh.vertices.iter().copied().map(theirs).collect(), mesh.triangles).unwrap();
        Self { shape, oracle, corners: mesh.vertices, mass: MassProperties::default(), skins: Vec::new() }
    }
}
