//! What only some bodies have. It is kept apart, so that plain bodies pay nothing for it in a tick or a snapshot.

use bytemuck::{Pod, Zeroable};
use glam::{BVec3, Quat, Vec3};

use super::{Bodies, BodyDef, BodyKind, traits};
use crate::check;
use crate::invariant::{Checked, HUGE, is_between, is_unit, is_within, require};
use crate::lanes::{Lanes, Mask, Mat3s, Quats, Vec3s};
use crate::memory::NONE;
use crate::memory::state::Table;
use crate::physics::constants::{MASS_KILOGRAMS, MOMENT_KILOGRAM_SQUARE_METRES};

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Extra {
    /// What the body turns about, in its own frame: the centre of mass of a dynamic body, and else the origin.
    pub centre: Vec3,
    /// From there to the middle of its bounds.
    pub eccentricity: f32,
    /// The turn from the principal axes of inertia to the body's.
    pub axes: [f32; 4],
    /// One along each of the world's axes that is not locked, and else zero.
    pub movement: Vec3,
    /// The share of its velocity that is left after a tick.
    pub linear_decay: f32,
    pub turning: Vec3,
    pub angular_decay: f32,
    pub surface_velocity: Vec3,
    pub gravity_gain: f32,
    /// Of unit length, or zero.
    pub one_way: Vec3,
    /// The slot of its body.
    owner: u32,
    pub given: Given,
}

/// The parts of a definition that cannot be read back from what they led to.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Given {
    damping: [f32; 2],
    gravity_scale: f32,
    /// Zero where absent, like the inertia.
    pub mass: f32,
    pub inertia: Vec3,
    centre: Vec3,
    has_centre: u32,
    locks: u32,
}

/// The [`Extra`] of the body in each lane.
#[derive(Clone, Copy)]
pub struct Extras<L> {
    pub centre: Vec3s<L>,
    pub eccentricity: L,
    pub axes: Quats<L>,
    pub movement: Vec3s<L>,
    pub linear_decay: L,
    pub turning: Vec3s<L>,
    pub angular_decay: L,
    pub surface_velocity: Vec3s<L>,
    pub gravity_gain: L,
}

impl Given {
    pub fn centre(&self) -> Option<Vec3> {
        (self.has_centre != 0).then_some(self.centre)
    }
}

impl Extra {
    /// That of a body that has none.
    pub const PLAIN: Self = Self {
        centre: Vec3::ZERO,
        eccentricity: 0.0,
        axes: Quat::IDENTITY.to_array(),
        movement: Vec3::ONE,
        linear_decay: 1.0,
        turning: Vec3::ONE,
        angular_decay: 1.0,
        surface_velocity: Vec3::ZERO,
        gravity_gain: 1.0,
        one_way: Vec3::ZERO,
        owner: 0,
        given: Given {
            damping: [0.0; 2],
            gravity_scale: 1.0,
            mass: 0.0,
            inertia: Vec3::ZERO,
            centre: Vec3::ZERO,
            has_centre: 0,
            locks: 0,
        },
    };

    /// All but what follows from the colliders, for a definition that has been checked.
    pub fn new(body: &BodyDef, tick_seconds: f32) -> Self {
        let given = Given {
            damping: [body.linear_damping, body.angular_damping],
            gravity_scale: body.gravity_scale,
            mass: body.mass.unwrap_or(0.0),
            inertia: body.inertia.unwrap_or(Vec3::ZERO),
            centre: body.centre_of_mass.unwrap_or(Vec3::ZERO),
            has_centre: body.centre_of_mass.is_some().into(),
            locks: body.locked_movement.bitmask() | body.locked_turning.bitmask() << 3,
        };
        let one_way = body.one_way.and_then(|way| check::direction("one_way", way).ok()).unwrap_or(Vec3::ZERO);
        let extra = Self { surface_velocity: body.surface_velocity, one_way, given, ..Self::PLAIN };
        if body.kind != BodyKind::Dynamic {
            return extra;
        }
        let [linear, angular] = given.damping.map(|rate| rate * tick_seconds);
        // Speed that is gained in a tick decays too, which makes the terminal speed exact.
        let kept = if linear > 1e-6 { -libm::expm1f(-linear) / linear } else { 1.0 };
        Self {
            movement: Vec3::select(body.locked_movement, Vec3::ZERO, Vec3::ONE),
            turning: Vec3::select(body.locked_turning, Vec3::ZERO, Vec3::ONE),
            linear_decay: libm::expf(-linear).flushed(),
            angular_decay: libm::expf(-angular).flushed(),
            gravity_gain: body.gravity_scale * kept,
            ..extra
        }
    }

    fn concerns_contacts(&self) -> bool {
        (self.movement, self.surface_velocity, self.gravity_gain) != (Vec3::ONE, Vec3::ZERO, 1.0)
    }

    pub fn gravity_scale(&self) -> f32 {
        self.given.gravity_scale
    }

    /// Writes back what it was made from.
    pub fn describe(&self, body: &mut BodyDef) {
        let Given { damping, gravity_scale, mass, inertia, locks, .. } = self.given;
        let locked = |bits: u32| BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
        ([body.linear_damping, body.angular_damping], body.gravity_scale) = (damping, gravity_scale);
        (body.mass, body.inertia) = ((mass > 0.0).then_some(mass), (inertia != Vec3::ZERO).then_some(inertia));
        (body.locked_movement, body.locked_turning) = (locked(locks), locked(locks >> 3));
        body.centre_of_mass = self.given.centre();
        body.surface_velocity = self.surface_velocity;
        body.one_way = (self.one_way != Vec3::ZERO).then_some(self.one_way);
    }

    #[inline(always)]
    fn row(&self, index: usize) -> [f32; 4] {
        bytemuck::cast_ref::<_, [[f32; 4]; 9]>(self)[index]
    }
}

impl<L: Lanes> Extras<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn gather<'a>(of: impl Fn(usize) -> &'a Extra) -> Self {
        let (centre, eccentricity) = Vec3s::from_row(L::gather(|lane| of(lane).row(0)));
        let axes = Quats::from_row(L::gather(|lane| of(lane).row(1)));
        let (movement, linear_decay) = Vec3s::from_row(L::gather(|lane| of(lane).row(2)));
        let (turning, angular_decay) = Vec3s::from_row(L::gather(|lane| of(lane).row(3)));
        let (surface_velocity, gravity_gain) = Vec3s::from_row(L::gather(|lane| of(lane).row(4)));
        Self {
            centre,
            eccentricity,
            axes,
            movement,
            linear_decay,
            turning,
            angular_decay,
            surface_velocity,
            gravity_gain,
        }
    }

    /// For the bodies with these indices, unless none has one. Lanes from `live` on count as plain.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn of_rows(all: &[Extra], indices: &[u32], live: usize) -> Option<Self> {
        let indices = &indices[..live.min(L::WIDTH)];
        if all.is_empty() || indices.iter().all(|&index| index == NONE) {
            return None;
        }
        Some(Self::gather(|lane| indices.get(lane).and_then(|&index| all.get(index as usize)).unwrap_or(&Extra::PLAIN)))
    }

    /// The rotation of the principal axes of a body at `rotation`.
    #[inline(always)]
    pub fn principal(&self, rotation: Quats<L>) -> Quats<L> {
        Quats::select(self.is_skewed(), rotation * self.axes, rotation)
    }

    #[inline(always)]
    pub fn is_skewed(&self) -> L::Mask {
        self.axes.xyz.length_squared().gt(L::zero())
    }

    #[inline(always)]
    pub fn turns_freely(&self) -> L::Mask {
        (self.turning.x * self.turning.y * self.turning.z).gt(L::zero())
    }

    /// Takes the locked turns out of a square root of the inverse inertia, leaving the inertia about the other axes true.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lock(&self, basis: Mat3s<L>) -> Mat3s<L> {
        let Mat3s { x, y, z } = basis.transposed();
        let mut rows = [x, y, z];
        for (axis, free) in [self.turning.x, self.turning.y, self.turning.z].into_iter().enumerate() {
            let locked = free.le(L::zero());
            if locked.any() {
                let (along, _) = rows[axis].direction_or(0.0, Vec3s::zero());
                for (index, row) in rows.iter_mut().enumerate() {
                    let rest = if index == axis { Vec3s::zero() } else { *row - along * along.dot(*row) };
                    *row = Vec3s::select(locked, rest, *row);
                }
            }
        }
        Mat3s { x: rows[0], y: rows[1], z: rows[2] }.transposed()
    }
}

impl Bodies<'_> {
    #[inline(always)]
    pub fn extra(&self, row: usize) -> &Extra {
        self.extras.get(self.extra[row] as usize).unwrap_or(&Extra::PLAIN)
    }

    pub(super) fn check_extra(&self, row: usize) -> Checked {
        let (it, given) = (self.extra(row), &self.extra(row).given);
        require(self.is(row, traits::CONTACT_EXTRA) == it.concerns_contacts(), "a body is mislabelled")?;
        require(self.is(row, traits::ONE_WAY) == (it.one_way != Vec3::ZERO), "a one-way body is mislabelled")?;
        if self.extra[row] == NONE {
            return Ok(());
        }
        require(
            (self.extra[row] as usize) < self.extras.len() && it.owner == self.slot[row],
            "a body has another's extra",
        )?;
        let (least, most) = MOMENT_KILOGRAM_SQUARE_METRES;
        let could_be_given = is_between(given.damping, 0.0, check::MAX_MAGNITUDE)
            && is_within([given.gravity_scale, it.gravity_gain], 1.001e3)
            && (given.mass == 0.0 || is_between(given.mass, MASS_KILOGRAMS.0, MASS_KILOGRAMS.1))
            && (given.inertia == Vec3::ZERO || is_between(given.inertia, least, most))
            && is_within([given.centre, it.surface_velocity], check::MAX_MAGNITUDE)
            && (it.one_way == Vec3::ZERO || is_unit(it.one_way));
        let follows = [it.movement, it.turning].iter().flat_map(Vec3::to_array).all(|free| free == 0.0 || free == 1.0)
            && is_between([it.linear_decay, it.angular_decay], 0.0, 1.0)
            && is_within(it.centre.extend(it.eccentricity).to_array(), HUGE)
            && is_unit(it.axes);
        require(could_be_given && follows, "a body's mass, damping or surface is out of range")
    }

    pub fn set_extra(&mut self, row: usize, extra: Extra) {
        let (index, owner, of_class) = (self.extra[row], self.slot[row], &mut self.class[row].traits);

        *of_class = *of_class & !traits::CONTACT_EXTRA | (u8::from(extra.concerns_contacts()) * traits::CONTACT_EXTRA);
        if (Extra { owner: 0, ..extra }) != Extra::PLAIN {
            self.extra[row] = index.min(self.extras.len() as u32);
            self.extras.put(self.extra[row], Extra { owner, ..extra });
        } else if index != NONE {
            let last = self.extras.len() - 1;
            let moved = self.row(self.extras[last].owner);
            self.extra[moved] = index;
            self.extras.copy_row(last, index as usize);
            self.extras.set_len(last);
            self.extra[row] = NONE;
        }
    }
}
