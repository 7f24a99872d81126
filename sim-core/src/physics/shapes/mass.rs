//! How a shape's volume is spread, and the principal axes that follow.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat3, Vec3};

use crate::lanes::{Lanes, Mat3s, Quats, Vec3s};
use crate::physics::geometry::Pose;

/// Enough for Jacobi's method to reach the rounding error.
const MAX_TURNS: usize = 24;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MassProperties {
    pub volume: f32,
    pub centre: Vec3,
    /// About the centre, for each kilogram.
    pub inertia: Mat3,
}

impl MassProperties {
    /// Of a shape whose principal axes are its own, with these moments for each kilogram.
    pub fn on_axes(volume: f32, centre: Vec3, moments: Vec3) -> Self {
        Self { volume, centre, inertia: Mat3::from_diagonal(moments) }
    }

    /// Of what some triangles enclose, as a sum of tetrahedra from `apex` (Tonon's formula).
    pub fn of_triangles(apex: Vec3, triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let (mut volume, mut first, mut second) = (0.0, DVec3::ZERO, [DVec3::ZERO; 3]);
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| corner.as_dvec3() - apex.as_dvec3());
            let (part, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            (volume, first) = (volume + part, first + sum * (part / 4.0));
            for (axis, column) in second.iter_mut().enumerate() {
                *column += (a * a[axis] + b * b[axis] + c * c[axis] + sum * sum[axis]) * (part / 20.0);
            }
        }
        let centre = first / volume;
        let spread = [0, 1, 2].map(|axis| second[axis] / volume - centre * centre[axis]);
        let trace = spread[0].x + spread[1].y + spread[2].z;
        let [x, y, z] = [0, 1, 2].map(|axis| (DVec3::AXES[axis] * trace - spread[axis]).as_vec3());
        let centre = (apex.as_dvec3() + centre).as_vec3();
        Self { volume: volume as f32, centre, inertia: Mat3::from_cols(x, y, z) }
    }

    /// As seen from outside `pose`.
    pub fn placed(self, pose: Pose<f32>) -> Self {
        let axes = matrix(pose.rotation);
        Self { centre: pose.point_out(self.centre), inertia: axes * self.inertia * axes.transpose(), ..self }
    }

    /// Both together, by the parallel axis theorem.
    pub fn joined(self, other: Self) -> Self {
        let (volume, apart) = (self.volume + other.volume, other.centre - self.centre);
        let (share, rest) = (other.volume / volume, self.volume / volume);
        let of_centres = Mat3::IDENTITY * apart.length_squared()
            - Mat3::from_cols(apart * apart.x, apart * apart.y, apart * apart.z);
        let inertia = self.inertia * rest + other.inertia * share + of_centres * (share * rest);
        Self { volume, centre: self.centre + apart * share, inertia }
    }

    /// The moments about the principal axes, and the turn from those axes to the shape's, by Jacobi's method.
    pub fn principal(&self) -> (Vec3, Quats<f32>) {
        let (mut axes, mut seen) = (Pose::IDENTITY.rotation, self.inertia);
        let diagonal = |it: Mat3| Vec3::new(it.x_axis.x, it.y_axis.y, it.z_axis.z);
        for _ in 0..MAX_TURNS {
            let (moments, products) = (diagonal(seen), Vec3::new(seen.y_axis.z, seen.z_axis.x, seen.x_axis.y));
            let axis = products.abs().max_position();
            if products[axis].abs() <= 3e-7 * moments.max_element() {
                break;
            }
            let ratio = (moments[(axis + 1) % 3] - moments[(axis + 2) % 3]) / (2.0 * products[axis]);
            let tangent = (1.0 / (ratio.abs() + Lanes::sqrt(ratio * ratio + 1.0))).flipped_by(ratio);
            let half_tangent = tangent / (1.0 + Lanes::sqrt(1.0 + tangent * tangent));
            axes = (axes * Quats { xyz: Vec3s::splat(Vec3::AXES[axis] * half_tangent), w: 1.0 }).normalized();
            seen = matrix(axes).transpose() * self.inertia * matrix(axes);
        }
        (diagonal(seen), axes)
    }
}

fn matrix(rotation: Quats<f32>) -> Mat3 {
    let Mat3s { x, y, z } = Mat3s::from_rotation(rotation);
    Mat3::from_cols(x.into(), y.into(), z.into())
}
