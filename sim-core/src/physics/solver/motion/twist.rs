//! A body's motion and its answer to impulses, in the solver's units.
//!
//! Spin is held along the body's axes and scaled by the square root of its inertia, as in PhysX. In those units a
//! body's inertia is one, so a constraint needs one vector for each body instead of two.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Lanes, Mat3s, Quats, Vec3s};

/// A linear part and a scaled angular part, as rows for a gather.
pub type Twist = [[f32; 4]; 2];

/// The columns of [`Responses::basis`], followed by the inverse mass, the weight and the thickness. Last is the way from the body's
/// origin to its centre, at the start of the tick.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Response([[f32; 4]; 4]);

/// How the body in each lane answers an impulse.
#[derive(Clone, Copy)]
pub struct Responses<L> {
    /// Takes scaled spin to the world's. Its transpose takes a torque to scaled units.
    pub basis: Mat3s<L>,
    pub inverse_mass: L,
    /// One for a dynamic body, else zero.
    pub weight: L,
    /// Half of it, as a [`Collider`](crate::physics::bodies::Collider) has it.
    pub thickness: L,
}

impl<L: Lanes> Responses<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn gather<'a>(of: impl Fn(usize) -> &'a Response) -> Self {
        let (x, inverse_mass) = Vec3s::from_row(L::gather(|lane| of(lane).0[0]));
        let (y, weight) = Vec3s::from_row(L::gather(|lane| of(lane).0[1]));
        let (z, thickness) = Vec3s::from_row(L::gather(|lane| of(lane).0[2]));
        Self { basis: Mat3s { x, y, z }, inverse_mass, weight, thickness }
    }

    #[inline(always)]
    pub fn gather_centres<'a>(of: impl Fn(usize) -> &'a Response) -> Vec3s<L> {
        Vec3s::from_row(L::gather(|lane| of(lane).0[3])).0
    }

    #[inline(always)]
    pub fn scatter_centres(centres: Vec3s<L>, out: &mut [Response]) {
        L::scatter(centres.to_row(L::zero()), |lane, row| out[lane].0[3] = row);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn scatter(self, out: &mut [Response]) {
        L::scatter(self.basis.x.to_row(self.inverse_mass), |lane, row| out[lane].0[0] = row);
        L::scatter(self.basis.y.to_row(self.weight), |lane, row| out[lane].0[1] = row);
        L::scatter(self.basis.z.to_row(self.thickness), |lane, row| out[lane].0[2] = row);
    }
}

/// The two parts of the [`Twist`] in each lane.
#[derive(Clone, Copy)]
pub struct Twists<L> {
    pub linear: Vec3s<L>,
    pub angular: Vec3s<L>,
}

impl<L: Lanes> Twists<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn gather(of: impl Fn(usize) -> Twist) -> Self {
        let [linear, angular] = L::gather_twice(of);
        Self { linear: Vec3s::from_row(linear).0, angular: Vec3s::from_row(angular).0 }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn scatter(self, put: impl FnMut(usize, Twist)) {
        L::scatter_twice([self.linear.to_row(L::zero()), self.angular.to_row(L::zero())], put);
    }
}

#[inline(always)]
pub fn load_rotation<L: Lanes>([x, y, z, w]: &[impl AsRef<[f32]>; 4], row: usize) -> Quats<L> {
    Quats { xyz: Vec3s::load(&[x.as_ref(), y.as_ref(), z.as_ref()], row), w: L::load(&w.as_ref()[row..]) }
}
