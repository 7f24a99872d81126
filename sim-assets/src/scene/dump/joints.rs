//! Writes each `[[joint]]`, by its frames, so that one which is bent keeps its limits and targets where they are.

use std::f32::consts::PI;

use sim_core::glam::Vec3;
use sim_core::physics::verbatim::JointCarry;
use sim_core::physics::{AxisDef, JointDrive, JointFrame, JointId, JointKind, Motor, Spring};

use super::text::{Keys, MOST, Toml, differing};
use super::{Writer, Written};
use crate::scene::handles::raw;
use crate::scene::joint::{KINDS, TWIST_AXES, drives};

impl Writer<'_> {
    pub(super) fn joints(&mut self) -> Written {
        for joint in self.world.physics.joint_ids() {
            self.joint(joint)?.write_section("[[joint]]", &mut self.out);
        }
        self.ignored_pairs()
    }

    fn joint(&self, id: JointId) -> Result<Keys, sim_core::Error> {
        let (joint, carry) = self.world.physics.joint_definition(id)?;
        let mut keys = Keys::default().with("name", self.labels.name(id)).with("handle", raw(id));
        keys.put("kind", KINDS.iter().find(|it| it.1 == joint.kind).map(|it| it.0));
        keys.put("a", self.labels.reference(joint.a)).put("b", self.labels.reference(joint.b));
        keys.put("frame_a", joint.frames.map(|it| it[0])).put("frame_b", joint.frames.map(|it| it[1]));
        match drives(joint.kind) {
            axes if joint.kind == JointKind::General => {
                for (place, (field, axis)) in axes.iter().zip(joint.axes).enumerate().filter(|it| !it.1.1.locked) {
                    let mut settings = Keys::default();
                    put_axis(&mut settings, ["limits", "motor"], &axis, if place < 3 { MOST } else { PI });
                    if settings.is_absent() {
                        keys.put(field.key, "free")
                    } else {
                        keys.put(field.key, settings)
                    };
                }
            }
            [limits, motor, ..] => {
                let mut axis = AxisDef::FREE;
                (axis.limits, axis.motor, axis.spring) = (joint.limits, joint.motor, joint.spring);
                let most = if joint.kind == JointKind::Ball { PI } else { MOST };
                put_axis(&mut keys, [limits.key, motor.key], &axis, most);
            }
            _ => {}
        }
        keys.put("cone", joint.cone).put("frame_drive", carry.drive);
        keys.put("breaking_force", joint.breaking_force).put("breaking_torque", joint.breaking_torque);
        keys.unless("collide", joint.collide, false).put("position", carry.position);
        keys.put("twists_about", carry.twist_axis.map(|axis| TWIST_AXES[usize::from(axis)].0));
        differing!(keys, carry, JointCarry::default(); slack, far_anchors, strain);
        Ok(keys)
    }
}

/// A limit or a rest that was taken from the joint's position may be beyond the `most` that can be given.
fn put_axis(keys: &mut Keys, [limits, motor]: [&str; 2], axis: &AxisDef, most: f32) {
    let within = |position: f32| position.clamp(-most, most);
    keys.put(limits, axis.limits.map(|it| it.map(within))).put(motor, axis.motor);
    keys.put("spring", axis.spring.map(|it| it.with_rest(within(it.rest.unwrap_or(0.0)))));
}

impl Toml for JointFrame {
    fn write(&self, out: &mut String) {
        let mut keys = Keys::default().with("position", self.position);
        differing!(keys, self, Self::at(Vec3::ZERO); rotation);
        keys.write(out);
    }
}

impl Toml for Motor {
    fn write(&self, out: &mut String) {
        Keys::default().with("speed", self.speed).with("max_force", self.max_force).write(out);
    }
}

impl Toml for Spring {
    fn write(&self, out: &mut String) {
        Keys::default()
            .with("stiffness", self.stiffness)
            .with("damping", self.damping)
            .with("rest", self.rest)
            .write(out);
    }
}

impl Toml for JointDrive {
    fn write(&self, out: &mut String) {
        let mut keys = Keys::default().with("target", self.target);
        differing!(keys, self, Self::toward(self.target); spin, hertz, damping_ratio, max_torque, inertia);
        keys.write(out);
    }
}
