//! Reads the awake bodies into the solver's units.

use bytemuck::Zeroable;
use glam::{Quat, Vec3};

use super::attitude::{self, Attitude};
use super::caps::tumbles;
use super::coasting::Start;
use super::twist::{Response, Responses, Twist, Twists, load_rotation};
use super::{BODIES_PER_CHUNK, Motions};
use crate::lanes::{Lanes, Mask, Mat3s, Quats, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::physics::bodies::Extras;
use crate::physics::colliders::Fixture;
use crate::physics::constants::SUB_STEPS;
use crate::physics::solver::body_view::BodyView;
use crate::physics::solver::constrained::Constrained;
use crate::physics::solver::entry::Entry;
use crate::physics::solver::entry::readable;
use crate::threads::split::{Chunks, split_struct};
use crate::threads::team::ThreadTeam;

split_struct! {
    struct Begin<'a> {
        rotation: [&'a [f32]; 4],
        velocity: [&'a [f32]; 3],
        spin: [&'a [f32]; 3],
        force: [&'a [f32]; 3],
        torque: [&'a [f32]; 3],
        inverse_mass: [&'a [f32]; 1],
        inverse_inertia: [&'a [f32]; 3],
        extra: &'a [u32],
        colliders: &'a [Fixture],
        velocities: &'a mut [Twist],
        unconstrained: &'a mut [Twist],
        displacements: &'a mut [Twist],
        gains: &'a mut [Twist],
        responses: &'a mut [Response],
    }
}

/// By awake row. It is empty unless some joint is awake.
struct Jointed<'a> {
    /// One where the body has a joint, and else zero.
    flags: &'a [f32],
    least_inertia: &'a [f32],
}

impl<'a> Jointed<'a> {
    fn new(rows: usize, joints: &[Entry], lent: impl Iterator<Item = (usize, f32)>, scratch: &'a Arena<'_>) -> Self {
        let [flags, least_inertia] = [(); 2].map(|()| scratch.scratch::<f32>(if joints.is_empty() { 0 } else { rows }));
        flags.fill(0.0);
        least_inertia.fill(0.0);
        for row in joints.iter().flat_map(|entry| entry.rows) {
            flags.get_mut(readable(row)).into_iter().for_each(|flag| *flag = 1.0);
        }
        lent.for_each(|(row, inertia)| least_inertia[row] = Lanes::min(least_inertia[row] + inertia, 1e20));
        Self { flags, least_inertia }
    }
}

impl<'a> Motions<'a> {
    /// The base batch. `lent` names rows, each with some inertia that it must have.
    pub fn begin(
        view: &BodyView<'_>,
        (entries, constrained): (&[Entry], Constrained<'a>),
        lent: impl Iterator<Item = (usize, f32)>,
        scratch: &'a Arena<'_>,
        team: &ThreadTeam<'_>,
    ) -> Self {
        let (rows, bodies) = (padded(view.awake), view.bodies);
        let joints = &entries[entries.partition_point(|entry| !entry.is_joint())..];
        let motions = Self { constrained, ..Self::new(view.awake, !joints.is_empty(), false, scratch) };
        let streams = Begin {
            rotation: bodies.rotation.columns(rows),
            velocity: bodies.velocity.columns(rows),
            spin: bodies.spin.columns(rows),
            force: bodies.force.columns(rows),
            torque: bodies.torque.columns(rows),
            inverse_mass: bodies.inverse_mass.columns(rows),
            inverse_inertia: bodies.inverse_inertia.columns(rows),
            extra: bodies.extra.padded(rows),
            colliders: view.space.colliders.own.fixture.padded(rows),
            velocities: motions.velocities,
            unconstrained: motions.unconstrained,
            displacements: motions.displacements,
            gains: motions.gains,
            responses: motions.responses,
        };
        let (simd, jointed) = (team.simd, &Jointed::new(rows, joints, lent, scratch));
        // A row at a time, or none where it is empty.
        let attitudes = Chunks(&mut *motions.attitudes, 1);
        team.for_each((streams, attitudes), rows, BODIES_PER_CHUNK, |first, (part, Chunks(attitudes, _))| {
            if constrained.has_any_near(first) {
                dispatch!(simd, begin_rows(part, attitudes, view, jointed, first));
            }
        });
        motions
    }
}

#[inline(always)]
fn begin_rows<L: Lanes>(
    part: Begin<'_>,
    attitudes: &mut [Attitude],
    view: &BodyView<'_>,
    jointed: &Jointed<'_>,
    first: usize,
) {
    let (one, zero, awake) = (L::splat(1.0), L::zero(), view.awake - first);
    let seconds = view.tick_seconds / SUB_STEPS as f32;
    for row in (0..part.gains.len().min(awake)).step_by(L::WIDTH) {
        let (inverse_mass, moments) =
            (L::load(&part.inverse_mass[0][row..]), Vec3s::<L>::load(&part.inverse_inertia, row));
        let (dynamic, rotation) = (inverse_mass.gt(zero), load_rotation::<L>(&part.rotation, row));
        let extra = Extras::<L>::of_rows(&view.bodies.extras, &part.extra[row..], awake - row);
        let principal = if let Some(extra) = &extra { extra.principal(rotation) } else { rotation };
        // Any axes serve a body that does not tumble, and the world's add no rounding.
        let axes = Mat3s::from_rotation(Quats::select(tumbles(moments), principal, Quats::splat(Quat::IDENTITY)));
        let most = if attitudes.is_empty() {
            L::splat(f32::MAX)
        } else {
            one / L::load(&jointed.least_inertia[first + row..])
        };
        let roots = Vec3s::new(moments.x.min(most).sqrt(), moments.y.min(most).sqrt(), moments.z.min(most).sqrt());
        let scale = Vec3s::select(dynamic, roots, Vec3s::splat(Vec3::ONE));
        let mut basis = Mat3s { x: axes.x * scale.x, y: axes.y * scale.y, z: axes.z * scale.z };
        let (weight, lanes) = (L::select(dynamic, one, zero), row..row + L::WIDTH);

        let stored = [Vec3s::load(&part.velocity, row), Vec3s::load(&part.spin, row), Vec3s::load(&part.force, row)];
        let Start { velocity: linear, spin, gain } =
            Start::new(stored, (inverse_mass, tumbles(moments)), extra.as_ref(), (view.gravity, seconds));
        let mut tumbling = tumbles(moments);
        if let Some(extra) = &extra {
            (basis, tumbling) = (extra.lock(basis), tumbling & extra.turns_freely());
        }
        let spin = axes.transposed_mul(spin);
        let mut angular = Vec3s::new(spin.x / scale.x, spin.y / scale.y, spin.z / scale.z);
        if let Some(attitudes) = attitudes.get_mut(lanes.clone()) {
            let tracked = L::load(&jointed.flags[first + row..]).gt(zero);
            let mode = L::select(tumbling, L::splat(attitude::TUMBLING), L::splat(attitude::STEADY));
            let mode = L::select(tracked, mode, L::splat(attitude::UNTRACKED));
            L::scatter_twice([principal.to_row(), scale.to_row(mode)], |lane, attitude| attitudes[lane] = attitude);
            if (tracked & tumbling).any() {
                basis = Mat3s::select(tracked & tumbling, attitude::symmetric_root(axes, scale), basis);
                angular = Vec3s::select(tracked & tumbling, axes * angular, angular);
            }
        }
        let gain =
            Twists { linear: gain, angular: basis.transposed_mul(Vec3s::load(&part.torque, row)) * L::splat(seconds) };

        let colliders = &part.colliders[lanes.clone()];
        let [thickness, ..] = L::gather(|lane| colliders[lane].surface_row());
        let (velocities, gains) = (&mut part.velocities[lanes.clone()], &mut part.gains[lanes.clone()]);
        let responses = &mut part.responses[lanes];
        Twists { linear, angular }.scatter(|lane, twist| velocities[lane] = twist);
        gain.scatter(|lane, twist| gains[lane] = twist);
        Responses { basis, inverse_mass, weight, thickness }.scatter(responses);
        let centre = if let Some(extra) = &extra { rotation.rotate(extra.centre) } else { Vec3s::zero() };
        // Adding zero makes −0 and +0 one, whatever else is in the vector.
        Responses::scatter_centres(centre + Vec3s::zero(), responses);
    }
    part.unconstrained.copy_from_slice(part.velocities);
    part.displacements.fill(Twist::zeroed());
}
