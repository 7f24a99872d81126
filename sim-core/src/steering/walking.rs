//! Agents on a walkable graph: which way its field points, and keeping them on it.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::flock::Record;
use super::grid::Seen;
use crate::lanes::{BLOCK_LANES, Block, Lanes};
use crate::memory::NONE;
use crate::navigation::Navigation;

/// An agent rises or sinks to its floor at this many times its top speed, which smooths steps out.
const CLIMB_RATIO: f32 = 2.0;

/// What the graph says of one block of agents.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FlowSample {
    pub flow: [Block; 3],
    /// The node that each stands on, if it must keep to the graph.
    nodes: [u32; BLOCK_LANES],
}

impl FlowSample {
    #[inline(never)]
    pub fn find(&mut self, navigation: &Navigation<'_>, flocks: &[Record], agents: &[Seen]) {
        for (lane, agent) in agents.iter().enumerate() {
            let flock = &flocks[agent.position[3] as usize];
            let field = navigation.flow(flock.field);
            let (node, direction) =
                field.map_or((None, Vec3::ZERO), |it| it.direction_from(Vec3::from_slice(&agent.position)));
            self.nodes[lane] = node.filter(|_| flock.limits[3] == 0.0).unwrap_or(NONE);
            self.flow.iter_mut().zip(direction.to_array()).for_each(|(block, value)| block.0[lane] = value);
        }
    }

    /// Corrects the moves that were made from `agents` to the rows from `first` on.
    #[inline(never)]
    pub fn confine(
        &self,
        navigation: &Navigation<'_>,
        flocks: &[Record],
        agents: &[Seen],
        seconds: f32,
        [[x, y, z], velocity]: [&mut [&mut [f32]; 3]; 2],
        first: usize,
    ) {
        for ((agent, node), row) in agents.iter().zip(self.nodes).zip(first..).filter(|it| it.0.1 != NONE) {
            let flock = &flocks[agent.position[3] as usize];
            let Ok(field) = navigation.flow(flock.field) else { continue };
            let (from, to) = (Vec3::from_slice(&agent.position), Vec3::new(x[row], y[row], z[row]));
            let end = field.walk(node, from, to);
            for (axis, was_stopped) in [(0, end.x != to.x), (2, end.z != to.z)] {
                velocity[axis][row] = if was_stopped { 0.0 } else { velocity[axis][row] };
            }
            let climb = (end.y - from.y).within(Lanes::max(flock.limits[0], 1.0) * CLIMB_RATIO * seconds);
            (x[row], y[row], z[row]) = (end.x, from.y + climb, end.z);
        }
    }
}
