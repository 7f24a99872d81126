//! The drag of water: six dampers on each body, at the middle of its submerged part.
//!
//! ```text
//! Along an axis a:  J = [a, r x a]      About it:  J = [0, a]      force = -(linear + quadratic |s|) s,  s = J v - flow
//! ```

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::body_view::BodyView;
use super::motion::{Motions, Responses, Twists};
use crate::Capacities;
use crate::lanes::{Lanes, Vec3s};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::water::Drag;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Dampers>(if capacities.waters == 0 { 0 } else { capacities.moving_bodies() as u64 })
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Damper {
    direction: Vec3,
    /// Scaled.
    arm: Vec3,
    flow: f32,
    coupling: f32,
    /// For an impulse over one sub-step.
    coefficients: [f32; 2],
    impulse: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Dampers {
    row: u32,
    /// Along each of the world's axes.
    inverse_mass: Vec3,
    rows: [Damper; 6],
}

/// For one batch. `local` gives an awake row's place there, or [`NONE`].
pub(super) fn prepare<'a>(
    view: &BodyView<'_>,
    (drags, local): (&[Drag], &dyn Fn(u32) -> u32),
    (motions, seconds): (&Motions<'_>, f32),
    scratch: &'a Arena<'_>,
) -> &'a mut [Dampers] {
    let of_batch = || drags.iter().filter(|it| local(it.row) != NONE);
    let all = scratch.scratch::<Dampers>(of_batch().count());
    for (dampers, drag) in all.iter_mut().zip(of_batch()) {
        let (row, inverse_mass) =
            (local(drag.row), view.extra(drag.row as usize).movement * view.inverse_mass(drag.row as usize));
        let basis = Responses::<f32>::gather(|_| &motions.responses[row as usize]).basis;
        let rows = core::array::from_fn(|index| {
            let axis = drag.axes[index % 3];
            let (direction, torque) = if index < 3 { (axis, drag.arm.cross(axis)) } else { (Vec3::ZERO, axis) };
            let arm = Vec3::from(basis.transposed_mul(Vec3s::splat(torque)));
            let (coupling, coefficients) = (
                (direction * inverse_mass).dot(direction) + arm.dot(arm),
                drag.coefficients[index].map(|it| it * seconds),
            );
            Damper { direction, arm, flow: direction.dot(drag.flow), coupling, coefficients, impulse: 0.0 }
        });
        *dampers = Dampers { row, inverse_mass, rows };
    }
    all
}

impl Dampers {
    /// By an implicit step, whose quadratic is solved exactly.
    pub fn solve(&mut self, motions: &mut Motions<'_>) {
        let velocity = &mut motions.velocities[self.row as usize];
        let mut body = Twists::<f32>::gather(|_| *velocity);
        for row in &mut self.rows {
            let (direction, arm, [linear, quadratic]) =
                (Vec3s::splat(row.direction), Vec3s::splat(row.arm), row.coefficients);
            let unaided = direction.dot(body.linear) + arm.dot(body.angular) - row.flow - row.impulse * row.coupling;
            let (half, of_square) = (0.5 + 0.5 * linear * row.coupling, quadratic * row.coupling * unaided.abs());
            let speed = unaided / (half + Lanes::sqrt(half * half + of_square));
            let change = -(linear + quadratic * speed.abs()) * speed - row.impulse;
            body.linear += direction * Vec3s::splat(self.inverse_mass) * change;
            body.angular += arm * change;
            row.impulse += change;
        }
        body.scatter(|_, twist| *velocity = twist);
    }
}
