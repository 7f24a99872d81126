//! Adding, reading, changing and removing joints.

use super::Physics;
use crate::Error;
use crate::physics::editing::Editor;
use crate::physics::joints::{AxisDef, AxisState, Joint, JointAxis, JointDef, JointDrive, JointId, Motor, Spring};

/// A call that changes a joint wakes its bodies.
impl Physics<'_> {
    /// Joins two bodies. To hold a body to the world, join it to any static body.
    pub fn add_joint(&mut self, joint: &JointDef) -> Result<JointId, Error> {
        joint.validate()?;
        self.joints.add(joint, &mut Editor::new(&mut self.space, &mut self.contacts)).inspect(|_| self.raise_marks())
    }

    /// Removes a joint. Removing a body removes its joints too.
    pub fn remove_joint(&mut self, joint: JointId) -> Result<(), Error> {
        let index = self.joints.find(joint)?;
        self.joints.remove(index, &mut Editor::new(&mut self.space, &mut self.contacts));
        Ok(())
    }

    /// One joint's state.
    pub fn joint(&self, joint: JointId) -> Result<Joint, Error> {
        Ok(self.joints.state(self.joints.find(joint)?, &self.space.bodies))
    }

    /// Every joint.
    pub fn joint_ids(&self) -> impl ExactSizeIterator<Item = JointId> {
        self.joints.list.iter().map(|record| self.joints.id(record))
    }

    /// Gives a joint a motor, or takes it away.
    pub fn set_motor(&mut self, joint: JointId, motor: Option<Motor>) -> Result<(), Error> {
        self.change_joint(joint, |it| it.motor = motor)
    }

    /// Gives a joint a spring, or takes it away. A stiff spring whose rest is moved is a servo.
    pub fn set_spring(&mut self, joint: JointId, spring: Option<Spring>) -> Result<(), Error> {
        self.change_joint(joint, |it| it.spring = spring)
    }

    /// Gives a ball joint or a hinge a drive, or takes it away.
    pub fn set_drive(&mut self, joint: JointId, drive: Option<JointDrive>) -> Result<(), Error> {
        let index = self.joints.find(joint)?;
        drive.iter().try_for_each(|drive| drive.validate(self.joints.list[index].kind()))?;
        if self.joints.set_drive(index, drive.as_ref()) {
            Editor::new(&mut self.space, &mut self.contacts).wake_dynamic(self.joints.list[index].bodies);
        }
        Ok(())
    }

    /// Gives a joint limits, or takes them away.
    pub fn set_limits(&mut self, joint: JointId, limits: Option<[f32; 2]>) -> Result<(), Error> {
        self.change_joint(joint, |it| it.limits = limits)
    }

    /// One axis of a general joint.
    pub fn joint_axis(&self, joint: JointId, axis: JointAxis) -> Result<AxisState, Error> {
        self.joints.axis(self.joints.find(joint)?, axis, &self.space.bodies)
    }

    /// Changes one axis of a general joint.
    pub fn set_joint_axis(&mut self, joint: JointId, axis: JointAxis, definition: &AxisDef) -> Result<(), Error> {
        let index = self.joints.find(joint)?;
        self.joints.set_axis(index, axis, definition, &mut Editor::new(&mut self.space, &mut self.contacts))
    }

    fn change_joint(&mut self, joint: JointId, change: impl Fn(&mut AxisDef)) -> Result<(), Error> {
        let index = self.joints.find(joint)?;
        self.joints.change(index, change, &mut Editor::new(&mut self.space, &mut self.contacts))
    }
}
