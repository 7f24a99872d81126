//! What each awake body brings to bear on its constraints.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::Capacities;
use crate::lanes::Lanes;
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::joints::Record;
use crate::physics::solver::body_view::BodyView;
use crate::physics::solver::riders::Rider;
use crate::physics::union_find::UnionFind;

/// A body that is jointed to one this much heavier is expected to bear it, even before it does.
pub const JOINTED_MASS_RATIO: f32 = 20.0;

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let jointed = if capacities.joints == 0 { 0 } else { capacities.moving_bodies() as u64 };
    bytes_of::<BodyLoad>(capacities.moving_bodies() as u64) + bytes_of::<u32>(jointed) + bytes_of::<[f32; 2]>(jointed)
}

/// All but the thickness is zero unless the body is dynamic.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BodyLoad {
    pub inverse_mass: f32,
    /// The whole of it, and not the half.
    pub thickness: f32,
    /// Of its assembly: itself, and all that is welded to it or that it is a small part of.
    pub assembly_mass: f32,
    /// Of that assembly, with its riders' and the forces of the game and of its whirling.
    pub weight: f32,
    pub velocity: Vec3,
    /// Whether joints tie it to something that cannot be moved. Then all that is tied with it is in its assembly.
    pub is_anchored: u32,
}

impl BodyLoad {
    pub const IMMOVABLE: Self = Self {
        inverse_mass: 0.0,
        thickness: f32::MAX,
        assembly_mass: 0.0,
        weight: 0.0,
        velocity: Vec3::ZERO,
        is_anchored: 0,
    };

    /// Of an awake body alone.
    #[inline(always)]
    pub fn of(view: &BodyView<'_>, row: usize, gravity: f32) -> Self {
        let (inverse_mass, force) = (view.inverse_mass(row), Vec3::from_array(view.bodies.force.get(row)));
        let dynamic = Self {
            inverse_mass,
            thickness: 2.0 * view.shape(row).thickness,
            assembly_mass: 1.0 / inverse_mass,
            weight: gravity * (1.0 / inverse_mass) + force.abs().element_sum(),
            is_anchored: 0,
            velocity: view.bodies.velocity_of(row),
        };
        if inverse_mass > 0.0 { dynamic } else { Self::IMMOVABLE }
    }
}

/// By awake row. With no joints, those of dynamic bodies that have no coloured contact are stale.
pub fn list<'a>(view: &BodyView<'_>, joints: &[Record], riders: &[Rider], scratch: &'a Arena<'_>) -> &'a [BodyLoad] {
    let (body_loads, gravity) = (scratch.scratch::<BodyLoad>(view.awake), view.gravity.length());
    let ([inverse_masses], colours) =
        (view.bodies.inverse_mass.columns(view.awake), &view.bodies.colours[..view.awake]);
    for (row, ((body_load, &colours), &inverse_mass)) in
        body_loads.iter_mut().zip(colours).zip(inverse_masses).enumerate()
    {
        if colours != 0 || inverse_mass == 0.0 || !joints.is_empty() {
            *body_load = BodyLoad::of(view, row, gravity);
        }
    }
    riders.iter().for_each(|rider| body_loads[rider.row as usize].weight += rider.weight());
    if !joints.is_empty() {
        sum_assemblies(view, joints, body_loads, scratch);
    }
    body_loads
}

fn sum_assemblies(view: &BodyView<'_>, joints: &[Record], body_loads: &mut [BodyLoad], scratch: &Arena<'_>) {
    let (parents, sums) = (scratch.scratch(view.awake), scratch.scratch::<[f32; 2]>(view.awake));
    mark_anchored(view, joints, body_loads, UnionFind::new(parents));
    let mut assemblies = UnionFind::new(parents);
    for joint in joints {
        let [a, b] = joint.bodies.map(|slot| view.bodies.row(slot));
        let [of_a, of_b] = [a, b].map(|row| body_loads.get(row).map_or(0.0, |body_load| body_load.inverse_mass));
        let (light, heavy) = (Lanes::max(of_a, of_b), Lanes::min(of_a, of_b));
        if heavy > 0.0 && (body_loads[a].is_anchored != 0 || joint.is_weld() || light >= heavy * JOINTED_MASS_RATIO) {
            assemblies.join(a, b);
        }
    }
    sums.fill([0.0; 2]);
    let roots = assemblies.roots();
    for (row, (body_load, &root)) in body_loads.iter().zip(roots).enumerate() {
        let spin = if body_load.is_anchored == 0 { Vec3::ZERO } else { Vec3::from_array(view.bodies.spin.get(row)) };
        let [mass, weight] = &mut sums[root as usize];
        (*mass, *weight) = (
            *mass + body_load.assembly_mass,
            *weight + body_load.weight + body_load.assembly_mass * spin.cross(body_load.velocity).length(),
        );
    }
    body_loads
        .iter_mut()
        .zip(roots)
        .for_each(|(body_load, &root)| [body_load.assembly_mass, body_load.weight] = sums[root as usize]);
}

fn mark_anchored(
    view: &BodyView<'_>,
    joints: &[Record],
    body_loads: &mut [BodyLoad],
    mut articulations: UnionFind<'_>,
) {
    let mut has_anchors = false;
    for joint in joints {
        let [a, b] = joint.bodies.map(|slot| view.bodies.row(slot));
        match [a, b].map(|row| body_loads.get(row).is_some_and(|body_load| body_load.inverse_mass > 0.0)) {
            [true, true] => articulations.join(a, b),
            [false, false] => {}
            [is_a, _] => (body_loads[if is_a { a } else { b }].is_anchored, has_anchors) = (1, true),
        }
    }
    if has_anchors {
        let roots = articulations.roots();
        (0..body_loads.len())
            .for_each(|row| body_loads[roots[row] as usize].is_anchored |= body_loads[row].is_anchored);
        (0..body_loads.len()).for_each(|row| body_loads[row].is_anchored = body_loads[roots[row] as usize].is_anchored);
    }
}
