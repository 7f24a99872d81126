//! Reads the impulses of the contacts that are part of an impact.

use super::block::ContactBlock;
use crate::lanes::Vec3s;
use crate::physics::contacts::Link;
use crate::physics::space::{ImpulseMeter, Space};

/// After each sub-step. The last has the bounce too.
pub fn meter(blocks: &[ContactBlock], links: &[Link], space: &Space<'_>, is_last: bool, report: ImpulseMeter<'_>) {
    for block in blocks.iter().filter(|block| block.members.measured != 0) {
        for lane in (0..block.members.count as usize).filter(|lane| block.members.measured >> lane & 1 == 1) {
            let points = block.members.points();
            let bounces = &block.bounces[..if is_last && block.members.bouncy != 0 { points } else { 0 }];
            let normal = block.points[..points]
                .iter()
                .map(|it| &it.row.impulse)
                .chain(bounces)
                .map(|it| it.0[lane])
                .sum::<f32>();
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
