//! Lends inertia to small bodies that joints load heavily.
//!
//! A link under tension is a stiff spring about its own centre, and one with too little inertia for the sub-step flails
//! and tears the chain (Andrews, Teichmann and Kry). A weld bends by its torque over the inertia of its bodies. The
//! inertia that mends both is small beside that of the load.

use crate::lanes::Lanes;
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::physics::constants::{LINK_RADIANS_PER_SUB_STEP, WELD_RADIANS};
use crate::physics::{JointKind, Physics};

/// The least moment of inertia that each awake row is to have in this tick. It is empty if there are no joints.
pub fn least_inertia<'a>(physics: &Physics<'_>, sub_step_seconds: f32, scratch: &'a Arena<'_>) -> &'a [f32] {
    let least = scratch.scratch::<f32>(if physics.joints.list.is_empty() { 0 } else { padded(physics.awake()) });
    least.fill(0.0);
    for joint in physics.joints.list.iter() {
        let [force, torque] = joint.recent_load;
        let bending = if joint.kind() == JointKind::Fixed { torque / WELD_RADIANS } else { 0.0 };
        let rows = joint.bodies.map(|slot| physics.slots.row(slot));
        for (row, anchor) in rows.into_iter().zip(joint.anchors).filter(|&(row, _)| row < physics.awake()) {
            let stiffness = force * anchor.distance(physics.extra(row).centre);
            let wanted = stiffness / (LINK_RADIANS_PER_SUB_STEP * LINK_RADIANS_PER_SUB_STEP) + bending;
            least[row] = Lanes::min(least[row] + wanted * sub_step_seconds * sub_step_seconds, 1e20);
        }
    }
    least
}
