//! A scene of ragdolls, each of eleven bodies and ten limited joints, thrown onto the ground.

use std::fmt::Write;

use sim_core::Random;
use sim_core::glam::{Vec3, vec3};
use sim_core::lanes::{Quats, Vec3s};

const ARM: &str = "capsule = [0.05, 0.1]";
const LEG: &str = "capsule = [0.07, 0.14]";
const BALL: &str = "kind = 'ball'\ntwist = [-0.5, 0.5]\ncone";
const HINGE: &str = "kind = 'hinge'\nlimits";

/// Each part's name, shape and centre. It stands upright, with its arms at its sides.
const PARTS: [(&str, &str, Vec3); 11] = [
    ("hips", "box = [0.16, 0.1, 0.1]", vec3(0.0, 0.0, 0.0)),
    ("chest", "box = [0.18, 0.2, 0.1]", vec3(0.0, 0.32, 0.0)),
    ("head", "sphere = 0.11", vec3(0.0, 0.66, 0.0)),
    ("left_arm", ARM, vec3(0.26, 0.34, 0.0)),
    ("right_arm", ARM, vec3(-0.26, 0.34, 0.0)),
    ("left_forearm", ARM, vec3(0.26, 0.04, 0.0)),
    ("right_forearm", ARM, vec3(-0.26, 0.04, 0.0)),
    ("left_thigh", LEG, vec3(0.1, -0.31, 0.0)),
    ("right_thigh", LEG, vec3(-0.1, -0.31, 0.0)),
    ("left_shin", LEG, vec3(0.1, -0.73, 0.0)),
    ("right_shin", LEG, vec3(-0.1, -0.73, 0.0)),
];

/// Each part after the first hangs from another, at some height, by a joint with some limit.
const JOINTS: [(usize, f32, &str, &str); 10] = [
    (0, 0.11, BALL, "0.5"),
    (1, 0.53, BALL, "0.6"),
    (1, 0.48, BALL, "1.5"),
    (1, 0.48, BALL, "1.5"),
    (3, 0.19, HINGE, "[-2.2, 0]"),
    (4, 0.19, HINGE, "[-2.2, 0]"),
    (0, -0.11, BALL, "1"),
    (0, -0.11, BALL, "1"),
    (7, -0.52, HINGE, "[0, 2.2]"),
    (8, -0.52, HINGE, "[0, 2.2]"),
];

/// The text of a scene with a lattice of ragdolls, each turned and thrown its own way.
pub fn scene([across, up, deep]: [u32; 3], seed: u64) -> String {
    let mut text = "[[body]]\nkind = 'static'\nshape = { box = [100, 1, 100] }\nposition = [0, -1, 0]\n".to_owned();
    let mut random = Random::new(seed);
    for doll in 0..across * up * deep {
        let place = vec3((doll % across) as f32, (doll / across % up) as f32 + 0.6, (doll / across / up) as f32) * 2.0;
        let rotation = Quats::from_row(Vec3s::splat(random.direction()).to_row(random.range(-1.0, 1.0))).normalized();
        let (turn, velocity) = (|vector: Vec3| Vec3::from(rotation.rotate(Vec3s::splat(vector))), random.direction());
        for (name, shape, centre) in PARTS {
            let (position, rotation) = (place + turn(centre), rotation.to_row());
            _ = write!(text, "\n[[body]]\nname = '{name} {doll}'\nshape = {{ {shape} }}\ndensity = 1000\n");
            _ = write!(text, "position = {position}\nrotation = {rotation:?}\nvelocity = {velocity}\n");
        }
        for ((name, _, centre), (parent, height, kind, limit)) in PARTS[1..].iter().zip(JOINTS) {
            let (axis_key, axis) = if kind == HINGE { ("axis", Vec3::X) } else { ("twist_axis", Vec3::Y) };
            let (parent, anchor, axis) = (PARTS[parent].0, place + turn(centre.with_y(height)), turn(axis));
            _ = write!(text, "\n[[joint]]\n{kind} = {limit}\na = '{parent} {doll}'\nb = '{name} {doll}'\n");
            _ = write!(text, "anchor = {anchor}\n{axis_key} = {axis}\n");
        }
    }
    text
}
