//! A small robot: a skinned mesh on a rig of twelve bones, facing +z with its feet at the origin.

use sim_assets::Geometry;
use sim_assets::model::Primitive;
use sim_core::Transform;
use sim_core::animation::{Channel, ClipDef, NodeDef, Property, RigDef, SkinJoint};
use sim_core::glam::{Vec3, vec3};

use super::motions::{self, KEYS};
use super::shapes::scaled;
use super::textures::ramp;

/// Each limb is its left bone, and then its right.
#[derive(Clone, Copy)]
pub enum Bone {
    Hips = 0,
    Chest = 1,
    Head = 2,
    Aerial = 3,
    Arm = 4,
    Forearm = 6,
    Thigh = 8,
    Shin = 10,
}

pub const BONES: usize = 12;
/// Each bone's parent, and where it is at rest.
const SKELETON: [(usize, Vec3); BONES] = [
    (0, vec3(0.0, 0.58, 0.0)),
    (0, vec3(0.0, 0.7, 0.0)),
    (1, vec3(0.0, 1.06, 0.0)),
    (2, vec3(0.0, 1.5, -0.04)),
    (1, vec3(0.27, 0.97, 0.0)),
    (1, vec3(-0.27, 0.97, 0.0)),
    (4, vec3(0.27, 0.77, 0.0)),
    (5, vec3(-0.27, 0.77, 0.0)),
    (0, vec3(0.12, 0.54, 0.0)),
    (0, vec3(-0.12, 0.54, 0.0)),
    (8, vec3(0.12, 0.3, 0.0)),
    (9, vec3(-0.12, 0.3, 0.0)),
];
const SHELL: [f32; 4] = [0.85, 0.87, 0.9, 1.0];
const PAINT: [f32; 4] = [0.04, 0.35, 0.85, 1.0];
const TRIM: [f32; 4] = [0.95, 0.4, 0.04, 1.0];
const RUBBER: [f32; 4] = [0.025, 0.03, 0.045, 1.0];

#[derive(Default)]
pub struct Skin {
    shape: Geometry,
    colours: Vec<[f32; 4]>,
    joints: Vec<[u16; 4]>,
    weights: Vec<[f32; 4]>,
}

/// Its body, and the parts that glow.
pub fn skins() -> [Skin; 2] {
    let (mut body, mut lamps) = (Skin::default(), Skin::default());
    let [hips, chest, head, aerial] = [Bone::Hips, Bone::Chest, Bone::Head, Bone::Aerial].map(|bone| bone as usize);
    body.ball([hips, chest], vec3(0.0, 0.8, 0.0), vec3(0.235, 0.3, 0.2), SHELL);
    body.ball([hips; 2], vec3(0.0, 0.6, 0.0), vec3(0.215, 0.12, 0.18), PAINT);
    body.ball([chest; 2], vec3(0.0, 1.04, 0.0), vec3(0.2, 0.06, 0.19), TRIM);
    body.add([chest; 2], &Geometry::cuboid(0.15, 0.15, 0.07), Transform::at(vec3(0.0, 0.86, -0.21)), PAINT);
    lamps.ball([chest; 2], vec3(0.0, 0.88, 0.175), vec3(0.055, 0.055, 0.03), SHELL);
    body.ball([head; 2], vec3(0.0, 1.29, 0.0), vec3(0.3, 0.245, 0.265), SHELL);
    body.ball([head; 2], vec3(0.0, 1.28, 0.1), vec3(0.235, 0.16, 0.195), RUBBER);
    body.rod([aerial; 2], vec3(0.0, 1.58, -0.04), [0.012, 0.07], RUBBER);
    lamps.ball([aerial; 2], vec3(0.0, 1.68, -0.04), Vec3::splat(0.04), SHELL);
    for (right, side) in [(0, 1.0), (1, -1.0)] {
        let at = |x: f32, y: f32, z: f32| vec3(x * side, y, z);
        let [arm, forearm, thigh, shin] =
            [Bone::Arm, Bone::Forearm, Bone::Thigh, Bone::Shin].map(|it| it as usize + right);
        lamps.ball([head; 2], at(0.085, 1.295, 0.268), vec3(0.036, 0.058, 0.022), SHELL);
        body.ball([head; 2], at(0.29, 1.28, 0.0), vec3(0.05, 0.1, 0.1), PAINT);
        body.rod([chest; 2], at(0.085, 0.84, -0.3), [0.06, 0.09], TRIM);
        lamps.ball([chest; 2], at(0.085, 0.7, -0.3), Vec3::splat(0.042), SHELL);
        body.ball([arm; 2], at(0.265, 0.97, 0.0), Vec3::splat(0.085), PAINT);
        body.rod([arm, forearm], at(0.27, 0.87, 0.0), [0.045, 0.1], RUBBER);
        body.rod([forearm; 2], at(0.27, 0.7, 0.0), [0.06, 0.04], SHELL);
        body.ball([forearm; 2], at(0.27, 0.58, 0.0), Vec3::splat(0.075), TRIM);
        body.rod([thigh, shin], at(0.12, 0.42, 0.0), [0.06, 0.12], RUBBER);
        body.rod([shin; 2], at(0.12, 0.19, 0.0), [0.08, 0.05], SHELL);
        body.ball([shin; 2], at(0.12, 0.065, 0.04), vec3(0.1, 0.07, 0.15), PAINT);
    }
    [body, lamps]
}

impl Skin {
    pub fn primitive(&self) -> Primitive<'_> {
        let mut mesh = self.shape.primitive();
        (mesh.colours, mesh.joints, mesh.weights) = (&self.colours, &self.joints, &self.weights);
        mesh
    }

    fn ball(&mut self, bones: [usize; 2], middle: Vec3, radii: Vec3, colour: [f32; 4]) {
        self.add(bones, &Geometry::sphere(1.0), scaled(middle, radii), colour);
    }

    fn rod(&mut self, bones: [usize; 2], middle: Vec3, [radius, half]: [f32; 2], colour: [f32; 4]) {
        self.add(bones, &Geometry::capsule(radius, half), Transform::at(middle), colour);
    }

    /// Each vertex follows the first bone, and more of the second as it nears and passes the joint between them.
    fn add(&mut self, [first, second]: [usize; 2], shape: &Geometry, transform: Transform, colour: [f32; 4]) {
        self.shape.add(shape, transform);
        let (joint, onward) = (SKELETON[second].1, (SKELETON[second].1 - SKELETON[first].1).normalize_or_zero());
        for position in &self.shape.primitive().positions[self.colours.len()..] {
            let share = ramp(-0.1, 0.1, (*position - joint).dot(onward));
            self.colours.push(colour);
            self.joints.push([first as u16, second as u16, 0, 0]);
            self.weights.push([1.0 - share, share, 0.0, 0.0]);
        }
    }
}

/// Lends the rig, which has a clip for each of the rules' motions.
pub fn with_rig<T>(with: impl FnOnce(&RigDef<'_>) -> T) -> T {
    let node = |(bone, &(parent, place)): (usize, &(usize, Vec3))| match bone {
        0 => NodeDef::new("").at(place),
        _ => NodeDef::new("").at(place - SKELETON[parent].1).with_parent(parent as u32),
    };
    let nodes = Vec::from_iter(SKELETON.iter().enumerate().map(node));
    let joints =
        Vec::from_iter((0..).zip(SKELETON).map(|(bone, (_, place))| SkinJoint::new(bone, Transform::at(-place))));
    let times: [f32; KEYS] = std::array::from_fn(|key| key as f32 / (KEYS - 1) as f32);
    let keys = sample_rules::Motion::ALL.map(|motion| motions::keys(motion, SKELETON[0].1));
    let channels = keys.each_ref().map(|(hips, turns)| {
        let turns =
            (0..).zip(turns).map(|(bone, keys)| Channel::new(Property::Rotation, bone, &times, keys.as_flattened()));
        Vec::from_iter(turns.chain([Channel::new(Property::Translation, 0, &times, hips.as_flattened())]))
    });
    with(&RigDef::new(&nodes, &channels.each_ref().map(|it| ClipDef::new("", it))).with_joints(&joints))
}
