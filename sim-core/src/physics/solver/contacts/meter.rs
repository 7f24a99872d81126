//! Reads the impulses of the contacts that are part of an impact.

use super::block::ContactBlock;
use crate::lanes::Vec3s;
use crate::physics::contacts::Link;
use crate::physics::space::{ImpulseMeter, Space};

/// After each sub-step.
pub fn meter(blocks: &[ContactBlock], links: &[Link], space: &Space<'_>, report: ImpulseMeter<'_>) {
    for block in blocks.iter().filter(|block| block.members.measured != 0) {
        for lane in (0..block.members.count as usize).filter(|lane| block.members.measured >> lane & 1 == 1) {
            let normal = block.points[..block.members.points()].iter().map(|it| it.row.impulse.0[lane]).sum::<f32>();
            let ([first, second], link) =
                (block.tangent_directions::<f32>(lane), &links[block.members.constraints[lane] as usize]);
            let friction = first * block.tangents[0].impulse.0[lane] + second * block.tangents[1].impulse.0[lane];
            report(
                space,
                [link.a, link.b],
                (Vec3s::<f32>::get(&block.normal, lane) * normal + friction).into(),
                normal,
            );
        }
    }
}
