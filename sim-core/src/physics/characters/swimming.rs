//! Characters in water.

use glam::Vec3;

use super::{Characters, feet};
use crate::lanes::Lanes;
use crate::physics::bodies::BodyId;
use crate::physics::parameters::Parameters;
use crate::physics::space::Space;
use crate::physics::water::{WaterId, Waters};

/// The share of its height that is under water when it floats...
const FLOATING_SHARE: f32 = 0.72;
/// ...and beyond which it swims, unless it stands.
pub const SWIMMING_SHARE: f32 = 0.5;
/// Under water it takes on the flow at this rate.
const DRAG_PER_SECOND: f32 = 6.0;

impl Characters<'_> {
    /// Before they ride their grounds.
    pub fn swim(&mut self, space: &Space<'_>, waters: &Waters<'_>, parameters: &Parameters) {
        for record in self.list.iter_mut().filter(|_| !waters.volumes.records.is_empty()) {
            let (row, seconds) = (space.bodies.row(record.slot), parameters.tick_seconds);
            let (own, lift) = (space.own(row), waters.wave(record.slot).map_or(0.0, |wave| wave.height));
            let height = 2.0 * (own.shape().half.y + own.shape().radius);
            // A little above its feet, which may stand on the very bottom.
            let found = waters.at(feet(space, row).shifted(Vec3::Y * 0.01 * height), lift, own.filter().layer);
            (record.water, record.submerged) =
                found.map_or((WaterId::default(), 0.0), |it| (it.0, Lanes::min(it.2 / height + 0.01, 1.0)));
            let Some((_, water, _)) = found.filter(|_| record.floats != 0) else { continue };
            if record.submerged > FLOATING_SHARE {
                record.leave_ground();
            }
            if record.ground == BodyId::default() {
                let gravity = parameters.gravity.y * space.bodies.extra(row).gravity_scale();
                let lifted = record.drift - Vec3::Y * (gravity * seconds * record.submerged / FLOATING_SHARE);
                let kept = 1.0 / (1.0 + DRAG_PER_SECOND * seconds * record.submerged);
                (record.drift, record.knockback) = (water.flow + (lifted - water.flow) * kept, record.knockback * kept);
            }
        }
    }
}
