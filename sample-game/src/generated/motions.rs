//! The robot's clips, each a function from the phase of one cycle to a pose.

use std::f32::consts::{PI, TAU};

use sample_rules::Motion;
use sim_core::glam::{Vec3, vec3};
use sim_core::lanes::{Lanes, Quats};

use super::figure::{BONES, Bone};
use super::shapes::turn;

pub const KEYS: usize = 17;

/// Each bone's turns about x, y and z, in radians. A positive x swings a limb back, and tips the chest forward.
#[derive(Default)]
struct Pose {
    lift: f32,
    turns: [Vec3; BONES],
}

/// The hips' places, and each bone's rotations.
pub fn keys(motion: Motion, hips: Vec3) -> ([[f32; 3]; KEYS], [[[f32; 4]; KEYS]; BONES]) {
    let poses: [Pose; KEYS] = std::array::from_fn(|key| pose(motion, TAU * key as f32 / (KEYS - 1) as f32));
    let rotation = |angles: Vec3| {
        let [x, y, z] = [0, 1, 2].map(|axis| Quats::<f32>::splat(turn(Vec3::AXES[axis], angles[axis])));
        (y * x * z).to_row()
    };
    let turns = std::array::from_fn(|bone| poses.each_ref().map(|pose| rotation(pose.turns[bone])));
    (poses.map(|pose| (hips + Vec3::Y * pose.lift).to_array()), turns)
}

fn pose(motion: Motion, phase: f32) -> Pose {
    let (mut pose, wave) = (Pose::default(), libm::sinf(phase));
    match motion {
        Motion::Idle => {
            pose.lift = 0.008 * wave - 0.01;
            pose.set(Bone::Head, vec3(0.03 * wave, 0.0, 0.03 * libm::cosf(phase)));
            pose.limbs(phase, |_| {
                [vec3(0.05, 0.0, 0.16 + 0.03 * wave), Vec3::X * -0.3, vec3(-0.1, 0.0, 0.05), Vec3::X * 0.15]
            });
        }
        Motion::Walk => pose.stride(phase, 0.5),
        Motion::Run => pose.stride(phase, 1.0),
        Motion::Leap => {
            pose.set(Bone::Chest, Vec3::X * 0.1);
            pose.limbs(0.0, |phase| {
                let lead = libm::cosf(phase);
                [vec3(0.3 * lead, 0.0, 1.5 + 0.2 * wave), Vec3::X * -0.5, Vec3::X * (-0.3 - 0.6 * lead), Vec3::X * 1.0]
            });
        }
        Motion::Spin => {
            pose.set(Bone::Hips, Vec3::Y * phase);
            pose.limbs(phase, |_| [Vec3::Z * 1.5, Vec3::ZERO, vec3(-0.2, 0.0, 0.2), Vec3::X * 0.4]);
        }
        Motion::Reel => {
            pose.set(Bone::Hips, Vec3::X * -0.45);
            pose.set(Bone::Head, vec3(-0.3, 0.3 * wave, 0.0));
            pose.limbs(2.0 * phase, |phase| {
                let flail = 0.4 * libm::sinf(phase);
                [vec3(flail - 1.4, 0.0, 0.6), Vec3::X * -0.5, Vec3::X * (flail - 0.5), Vec3::X * 0.5]
            });
        }
        Motion::Cheer => {
            pose.lift = 0.2 * wave.abs();
            pose.set(Bone::Head, vec3(-0.15, 0.0, 0.15 * wave));
            let tuck = wave.abs();
            pose.limbs(phase, |_| {
                [Vec3::Z * (1.5 + tuck), Vec3::Z * 0.3, vec3(-0.3 * tuck, 0.0, 0.15), Vec3::X * tuck]
            });
        }
    }
    pose.set(Bone::Aerial, vec3(0.25 * libm::sinf(2.0 * phase) - 0.2, 0.0, 0.1 * wave));
    pose
}

impl Pose {
    fn set(&mut self, bone: Bone, angles: Vec3) {
        self.turns[bone as usize] = angles;
    }

    /// `left` gives the arm, forearm, thigh and shin. The right side mirrors them, half a cycle later.
    fn limbs(&mut self, phase: f32, left: impl Fn(f32) -> [Vec3; 4]) {
        for (right, mirror) in [(0, Vec3::ONE), (1, vec3(1.0, -1.0, -1.0))] {
            let bones = [Bone::Arm, Bone::Forearm, Bone::Thigh, Bone::Shin];
            for (bone, angles) in bones.into_iter().zip(left(phase + PI * right as f32)) {
                self.turns[bone as usize + right] = angles * mirror;
            }
        }
    }

    fn stride(&mut self, phase: f32, effort: f32) {
        self.lift = effort * (0.07 * libm::sinf(phase).abs() - 0.04);
        self.set(Bone::Hips, vec3(0.18, 0.15 * libm::sinf(phase), 0.0) * effort);
        self.set(Bone::Chest, vec3(0.1, -0.35 * libm::sinf(phase), 0.0) * effort);
        self.set(Bone::Head, vec3(-0.2, 0.2 * libm::sinf(phase), 0.0) * effort);
        self.limbs(phase, |phase| {
            let (swing, rising) = libm::sincosf(phase);
            let knee = 0.25 + 1.3 * Lanes::max(rising, 0.0);
            [vec3(swing, 0.0, 0.25), Vec3::X * -1.2, Vec3::X * (-0.25 - 0.95 * swing), Vec3::X * knee]
                .map(|it| it * effort)
        });
    }
}
