//! What each awake body brings to bear on its constraints.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::Capacities;
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::physics::solver::body_view::BodyView;
use crate::physics::solver::constrained::{BODIES_PER_CHUNK, Constrained};
use crate::physics::solver::entry::{Entry, marks};
use crate::physics::solver::extra_rows::ExtraRows;
use crate::physics::solver::riders::Rider;
use crate::physics::space::Adjacency;
use crate::physics::union_find::UnionFind;
use crate::threads::team::ThreadTeam;

/// A body that is jointed to one this much heavier is expected to bear it, even before it does.
pub const JOINTED_MASS_RATIO: f32 = 20.0;

/// How a body is held. Each implies those before it.
pub mod holding {
    /// By more than one contact.
    pub const WEDGED: f32 = 1.0;
    pub const JOINTED: f32 = 2.0;
    /// Joints tie it to something that cannot be moved. Then all that is tied with it is in its assembly.
    pub const ANCHORED: f32 = 3.0;
}

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let jointed = if capacities.joints == 0 { 0 } else { capacities.moving_bodies() as u64 };
    let rows = if capacities.contacts == 0 && capacities.joints == 0 { 0 } else { capacities.moving_bodies() };
    bytes_of::<BodyLoad>(padded(rows as usize) as u64 + 1)
        + 2 * bytes_of::<u32>(jointed)
        + bytes_of::<[f32; 2]>(jointed)
}

/// Its masses and its weight are zero unless the body is dynamic.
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
    /// Zero, or one of [`holding`].
    pub holding: f32,
    pub spin: Vec3,
    /// Its greatest half extent.
    pub half_length: f32,
    pub force: Vec3,
    /// The middle one of its inverse moments: that of bending, for a rod or a plate.
    pub inverse_bending_inertia: f32,
}

impl BodyLoad {
    #[inline(always)]
    pub fn rows(&self) -> &[[f32; 4]; 4] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub fn is_anchored(&self) -> bool {
        self.holding == holding::ANCHORED
    }
}

#[derive(Clone, Copy, Default)]
pub struct Loads<'a> {
    /// By the solver's row. Those of bodies with no constraint may be stale.
    pub bodies: &'a [BodyLoad],
    /// By awake row, the first of the rows that joints alone tie it to. It is empty unless some joint is awake.
    pub articulations: &'a [u32],
}

impl<'a> Loads<'a> {
    pub fn new(
        view: &BodyView<'_>,
        (joints, graph): (&[Entry], &Adjacency<'_>),
        (constrained, riders, extra): (Constrained<'_>, &[Rider], &ExtraRows<'_>),
        scratch: &'a Arena<'_>,
        team: &ThreadTeam<'_>,
    ) -> Self {
        let (rows, simd) = (padded(view.awake), team.simd);
        let bodies = scratch.scratch::<BodyLoad>(rows + 1);
        bodies[rows] = BodyLoad { thickness: f32::MAX, ..BodyLoad::zeroed() };
        team.for_each(&mut *bodies, rows, BODIES_PER_CHUNK, |first, loads| {
            if constrained.has_any_near(first) {
                dispatch!(simd, list_alone(view, graph, first, loads));
            }
        });
        riders.iter().for_each(|rider| bodies[rider.row as usize].weight += rider.weight());
        extra.footings.links().for_each(|([_, ground], load)| bodies[ground as usize].weight += load);
        if joints.is_empty() {
            return Self { bodies, articulations: &[] };
        }
        let articulations = scratch.scratch(view.awake);
        mark_anchored(joints, bodies, UnionFind::new(articulations));
        sum_assemblies(joints, (articulations, constrained), bodies, scratch);
        Self { bodies, articulations }
    }
}

/// Each body as an assembly of its own.
#[inline(always)]
fn list_alone<L: Lanes>(view: &BodyView<'_>, graph: &Adjacency<'_>, first: usize, loads: &mut [BodyLoad]) {
    let (bodies, rows, gravity) = (view.bodies, padded(view.awake), Vec3s::<f32>::splat(view.gravity).length());
    for (row, loads) in (first..view.awake).step_by(L::WIDTH).zip(loads.chunks_exact_mut(L::WIDTH)) {
        let mut holds = [0.0; BLOCK_LANES];
        for (holds, colours) in holds.iter_mut().zip(&bodies.colours.padded(rows)[row..][..L::WIDTH]) {
            *holds = if colours & colours.wrapping_sub(1) == 0 { 0.0 } else { holding::WEDGED };
        }
        for (holds, &slot) in
            holds.iter_mut().zip(&bodies.slot[row..]).take(if graph.len() == 0 { 0 } else { L::WIDTH })
        {
            *holds = if graph.degree(slot) == 0 { *holds } else { holding::JOINTED };
        }
        let fixtures = &view.space.colliders.own.fixture.padded(rows)[row..][..L::WIDTH];
        let ([x, y, z, radius], [thickness, ..]) =
            (L::gather(|lane| fixtures[lane].core_row()), L::gather(|lane| fixtures[lane].surface_row()));
        let (inverse_mass, force) =
            (L::load(&bodies.inverse_mass.columns(rows)[0][row..]), Vec3s::<L>::load(&bodies.force.columns(rows), row));
        let (mass, pull) = (inverse_mass.recip_above(0.0), force.abs());
        let thickness = L::select(inverse_mass.gt(L::zero()), thickness * 2.0, L::splat(f32::MAX));
        let moments = Vec3s::<L>::load(&bodies.inverse_inertia.columns(rows), row);
        let columns = [
            [inverse_mass, thickness, mass, mass * gravity + (pull.x + pull.y + pull.z)],
            Vec3s::load(&bodies.velocity.columns(rows), row).to_row(L::load(&holds)),
            Vec3s::load(&bodies.spin.columns(rows), row).to_row(x.max(y).max(z) + radius),
            force.to_row(moments.x.min(moments.y).max(moments.x.max(moments.y).min(moments.z))),
        ];
        let loads = bytemuck::cast_slice_mut::<_, [[[f32; 4]; 2]; 2]>(loads);
        L::scatter_twice([columns[0], columns[1]], |lane, rows| loads[lane][0] = rows);
        L::scatter_twice([columns[2], columns[3]], |lane, rows| loads[lane][1] = rows);
    }
}

fn mark_anchored(joints: &[Entry], loads: &mut [BodyLoad], mut articulations: UnionFind<'_>) {
    joints.iter().filter_map(Entry::dynamic_rows).for_each(|[a, b]| articulations.join(a, b));
    let (roots, mut has_anchors) = (articulations.roots(), false);
    for anchor in joints.iter().filter(|joint| joint.dynamic_rows().is_none()) {
        (loads[roots[anchor.dynamic_row()] as usize].holding, has_anchors) = (holding::ANCHORED, true);
    }
    for (row, &root) in roots.iter().enumerate().filter(|&(row, &root)| has_anchors && root as usize != row) {
        loads[row].holding = loads[root as usize].holding;
    }
}

fn sum_assemblies(
    joints: &[Entry],
    (articulations, constrained): (&[u32], Constrained<'_>),
    loads: &mut [BodyLoad],
    scratch: &Arena<'_>,
) {
    let (parents, sums) = (scratch.scratch(articulations.len()), scratch.scratch::<[f32; 2]>(articulations.len()));
    for (row, (parent, &root)) in parents.iter_mut().zip(articulations).enumerate() {
        *parent = if root as usize != row && loads[row].is_anchored() { root } else { row as u32 };
    }
    let mut assemblies = UnionFind::resume(parents);
    for (joint, [a, b]) in joints.iter().filter_map(|joint| Some((joint, joint.dynamic_rows()?))) {
        let [of_a, of_b] = [loads[a].inverse_mass, loads[b].inverse_mass];
        let is_unequal = Lanes::max(of_a, of_b) >= Lanes::min(of_a, of_b) * JOINTED_MASS_RATIO;
        if (joint.marks & marks::WELD != 0 || is_unequal) && !loads[a].is_anchored() {
            assemblies.join(a, b);
        }
    }
    sums.fill([0.0; 2]);
    let roots = assemblies.roots().iter().enumerate().filter(|&(row, _)| constrained.has(row));
    for (row, &root) in roots.clone() {
        let (load, [mass, weight]) = (&loads[row], &mut sums[root as usize]);
        let whirling = if load.is_anchored() { load.spin.cross(load.velocity).length() } else { 0.0 };
        (*mass, *weight) = (*mass + load.assembly_mass, *weight + load.weight + load.assembly_mass * whirling);
    }
    roots.for_each(|(row, &root)| [loads[row].assembly_mass, loads[row].weight] = sums[root as usize]);
}
