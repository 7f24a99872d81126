//! Adds, changes and removes joints.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use sim_core::Error;
use sim_core::physics::{BodyId, JointDef, JointFrame, JointId, Physics};

use super::Reconciler;
use crate::Refusal;
use crate::frame::{Convert, Frame, Pose, product};
use crate::prelude::*;
use crate::simulation::links::JointLink;

/// The shortest turn from x to `axis`. The core normalises it.
fn turn_to(axis: Vec3) -> Quat {
    let Vec3 { x, y, z } = axis.normalize_or(Vec3::X);
    if x < -0.999_999 { Quat::from_xyzw(0.0, 1.0, 0.0, 0.0) } else { Quat::from_xyzw(0.0, -z, y, 1.0 + x) }
}

impl Joint {
    /// With its anchor in the world turned into a frame on each body.
    fn anchored(mut self, physics: &Physics<'_>, [a, b]: [BodyId; 2]) -> Result<Self, Error> {
        let Some(anchor) = self.anchor.take() else { return Ok(self) };
        let [a, b] = [physics.body(a)?, physics.body(b)?].map(|body| Frame {
            pose: Pose { position: body.position.convert(), rotation: body.rotation.convert() },
            scale: Vec3::ONE,
        });
        let frame = Pose { position: anchor, rotation: product(a.pose.rotation, self.local_basis1) };
        self.local_anchor1 = a.within(frame).position;
        Pose { position: self.local_anchor2, rotation: self.local_basis2 } = b.within(frame);
        Ok(self)
    }

    fn definition(&self, [a, b]: [BodyId; 2]) -> JointDef {
        let frames = [(self.local_anchor1, self.local_basis1), (self.local_anchor2, self.local_basis2)]
            .map(|(anchor, basis)| JointFrame::new(anchor.convert(), product(basis, turn_to(self.axis)).convert()));
        let mut joint = JointDef::from_frames(self.kind, a, b, frames).with_axis(self.axis.convert());
        let rod = self.length.filter(|_| self.is_rod()).map(|length| [length; 2]);
        (joint.limits, joint.cone, joint.axes) = (self.limits.or(rod), self.swing_limit, self.axes);
        (joint.motor, joint.spring, joint.collide) = (self.motor, self.spring, self.collide);
        (joint.breaking_force, joint.breaking_torque) = (self.breaking_force, self.breaking_torque);
        joint
    }

    fn is_rod(&self) -> bool {
        self.kind == JointKind::Distance && (self.limits, self.motor, self.spring) == (None, None, None)
    }

    /// Whether the core can change `old` into this in place, keeping its turns and its warm start.
    fn is_retuned(&self, old: &Self) -> bool {
        let Self { limits, motor, spring, axes, .. } = *old;
        Self { limits, motor, spring, axes, ..*self } == *old && !self.is_rod() && !old.is_rod()
    }

    fn retune(&self, physics: &mut Physics<'_>, id: JointId, old: &Self) -> Result<(), Error> {
        if self.limits != old.limits {
            physics.set_limits(id, self.limits)?;
        }
        if self.motor != old.motor {
            physics.set_motor(id, self.motor)?;
        }
        if self.spring != old.spring {
            physics.set_spring(id, self.spring)?;
        }
        let mut changed = JointAxis::ALL.into_iter().filter(|&it| self.axes[it as usize] != old.axes[it as usize]);
        changed.try_for_each(|axis| physics.set_joint_axis(id, axis, &self.axes[axis as usize]))
    }
}

impl Reconciler<'_, '_> {
    pub(super) fn reconcile_joint(&mut self, entity: Entity) {
        // The core removes a joint with either body.
        if self.simulation.joint(entity).is_none() {
            self.simulation.links.joints.remove(&entity);
        }
        let ends = self.joints.get(entity).ok().map(|(_, joint)| [joint.body1, joint.body2]);
        if let Some([Some(a), Some(b)]) = ends.map(|ends| ends.map(|it| self.simulation.body_id(it))) {
            let joined = self.join(entity, [a, b]);
            self.errors.check(entity, "Joint", joined);
            return;
        }
        if let Some(link) = self.simulation.links.joints.remove(&entity) {
            self.errors.check(entity, "Joint", self.simulation.world.physics.remove_joint(link.id));
        }
        // To outlive a body that was despawned or disabled is no mistake.
        let is_mistaken = |&it: &Entity| self.hierarchy.is_present(it) && self.simulation.body_id(it).is_none();
        if let Some(end) = ends.into_iter().flatten().find(is_mistaken) {
            self.errors.report(entity, "Joint", Refusal::NotABody(end));
        }
    }

    fn join(&mut self, entity: Entity, bodies: [BodyId; 2]) -> Result<(), Error> {
        let (Some(arrival), Ok((_, mut component))) = (self.arrival(entity), self.joints.get_mut(entity)) else {
            return Ok(());
        };
        let PhysicsWorld { world, links, .. } = &mut *self.simulation;
        let old = links.joints.get(&entity);
        if old.is_some_and(|old| old.joint == *component) {
            return Ok(());
        }
        let mut joint = component.anchored(&world.physics, bodies)?;
        let definition = joint.definition(bodies);
        definition.validate()?;
        let id = match old {
            Some(old) if joint.is_retuned(&old.joint) => {
                joint.retune(&mut world.physics, old.id, &old.joint).map(|()| old.id)?
            }
            _ => {
                let id = world.with_room(|physics| physics.add_joint(&definition))?;
                old.map_or(Ok(()), |old| world.physics.remove_joint(old.id)).map(|()| id)?
            }
        };
        if joint.is_rod() && joint.length.is_none() {
            joint.length = Some(world.physics.joint(id)?.position);
        }
        component.set_if_neq(joint);
        links.joints.insert(entity, JointLink { id, arrival, joint });
        Ok(())
    }
}
