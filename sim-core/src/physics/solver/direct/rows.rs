//! The direct solver's rows. Each is a stiff spring on one speed, whose impulse is kept within bounds:
//!
//! ```text
//! impulse = clamp(centre - stiffness (J v - target), lower, upper)
//! ```
//!
//! The centre is most of the last impulse, so the spring acts on the change of load and not on the load, as in an augmented
//! Lagrangian. The two rows of a contact's friction are bounded together, by a circle.

use bytemuck::{Pod, Zeroable};

use super::matrix::{Vector, add_scaled, dot};
use crate::physics::joints::JointKind;
use crate::physics::joints::{Record, roles};
use crate::physics::solver::entry::{Entry, marks};

/// What a row is of, and which of those it is.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Role {
    kind: u8,
    index: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Rider,
    Normal,
    /// Two against sliding, and then perhaps two against rolling.
    Tangent,
    Twist,
    Locked,
    Spring,
    Motor,
    Drive,
    LowerLimit,
    UpperLimit,
    /// Two limits that are equal.
    BothLimits,
    Cone,
    /// Across a rod, for its [tension](super::tension).
    Transverse,
}

impl Role {
    pub const fn new(kind: Kind, index: usize) -> Self {
        Self { kind: kind as u8, index: index as u8 }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        use Kind::*;
        [
            Rider, Normal, Tangent, Twist, Locked, Spring, Motor, Drive, LowerLimit, UpperLimit, BothLimits, Cone,
            Transverse,
        ][usize::from(self.kind)]
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.index.into()
    }

    #[inline(always)]
    pub fn is(self, kind: Kind) -> bool {
        self.kind == kind as u8
    }

    #[inline(always)]
    pub fn is_of_a_joint(self) -> bool {
        self.kind >= Kind::Locked as u8
    }

    pub fn is_bounded(self) -> bool {
        !matches!(self.kind(), Kind::Locked | Kind::Spring | Kind::BothLimits | Kind::Transverse)
    }
}

/// Calls `each` with the role of every row of a constraint. A contact's normals come before its friction.
pub fn roles_of(entry: &Entry, joints: &[Record], mut each: impl FnMut(Role)) {
    let mut add = |kind: Kind, count: usize| (0..count).for_each(|index| each(Role::new(kind, index)));
    if !entry.is_joint() {
        add(Kind::Normal, entry.form.into());
        let resists = entry.marks & marks::RESISTS != 0;
        add(Kind::Tangent, if resists { 4 } else { 2 });
        return add(Kind::Twist, usize::from(entry.form > 1 || resists));
    }
    let record = &joints[entry.constraint as usize];
    add(Kind::Locked, record.layout.locked());
    let free = record.layout.count() - record.layout.locked();
    let (all, limits) = (
        core::array::from_fn::<_, 6, _>(|row| if row < free { record.roles(row) } else { 0 }),
        roles::LIMITS | roles::PINNED,
    );
    let wanted = [
        (roles::SPRING, roles::SPRING, Kind::Spring),
        (roles::MOTOR, roles::MOTOR, Kind::Motor),
        (roles::DRIVE, roles::DRIVE, Kind::Drive),
        (limits, limits, Kind::BothLimits),
        (limits, roles::LIMITS, Kind::LowerLimit),
        (limits, roles::LIMITS, Kind::UpperLimit),
    ];
    for (mask, bits, kind) in wanted {
        (0..free).filter(|&row| all[row] & mask == bits).for_each(|row| each(Role::new(kind, row)));
    }
    if record.settings.has_cone() {
        each(Role::new(Kind::Cone, 0));
    }
    (0..if record.kind() == JointKind::Distance { 2 } else { 0 })
        .for_each(|row| each(Role::new(Kind::Transverse, row)));
}

/// Where a row's impulse is against its bounds.
pub mod state {
    /// Between them, so that its spring is in the matrix.
    pub const ACTIVE: u16 = 0;
    pub const AT_LOWER: u16 = 1;
    pub const AT_UPPER: u16 = 2;
    /// On the circle.
    pub const SLIDING: u16 = 3;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// For each of its bodies, in their scaled units.
    pub jacobian: [Vector; 2],
    pub target: f64,
    /// What is added to the target to correct an error.
    pub bias: f64,
    pub stiffness: f64,
    pub centre: f64,
    pub lower: f64,
    pub upper: f64,
    pub impulse: f64,
    /// The impulse and the state, while a solve for correction has others. Afterwards, the impulse that the solve added.
    pub saved_impulse: f64,
    /// J v - target
    pub residual: f64,
    /// J times the step that is being tried.
    pub slope: f64,
    /// Its stiffness in the step that is being found, and the impulse that it would have if its speed did not change.
    pub weight: f64,
    pub would: f64,
    /// For a tangent, its share of the friction's direction.
    pub direction: f64,
    /// For the [interior-point method](super::interior_point): its slack and its speed, their changes in this step, and its
    /// impulse and upper bound from before.
    pub slack: f64,
    pub speed: f64,
    pub changes: [f64; 2],
    pub before: [f64; 2],
    /// For a sway, as for a [`Body`](super::body::Body).
    pub tension: f64,
    pub kept: f64,
    /// For a normal, the force and the torque of friction that a unit of its impulse allows. For a row of friction, the
    /// first is what it is allowed beside that, by resisting.
    pub friction: [f32; 2],
    /// The part of the target that is a joint's curvature.
    pub curvature: f32,
    /// For a joint's force, its arm on each body and the inverse of its length. See [`super::tension`].
    pub arms: [f32; 2],
    pub bending: f32,
    /// Within its system, the earlier first. The second is [`NONE`](crate::memory::NONE) if the other body is immovable.
    pub bodies: [u32; 2],
    /// Of the matrix, if it has two bodies.
    pub block: u32,
    /// Its constraint's block in the schedule, times sixteen, and its lane. For a rider, the index.
    pub place: u32,
    pub role: Role,
    pub state: u16,
    pub saved_state: u16,
    /// Which side of its constraint the first of its bodies is.
    pub first_side: u16,
    /// Whether it has had an impulse in this tick.
    pub was_hit: u16,
    /// Whether it is along a line, and not about an axis.
    pub is_force: u16,
    /// The speed at which a contact or a limit may still close.
    pub closing: f32,
}

impl Row {
    /// The impulse that it would have with no bounds.
    #[inline(always)]
    pub fn trial(&self) -> f64 {
        self.centre - self.stiffness * self.residual
    }

    pub fn set_bound(&mut self, bound: f64) {
        (self.lower, self.upper) = (-bound, bound);
    }

    /// To how it was before the interior-point method.
    pub fn go_back(&mut self) {
        self.impulse = self.before[0];
        if self.role.is(Kind::Tangent) || self.role.is(Kind::Twist) {
            self.set_bound(self.before[1]);
        }
    }

    #[inline(always)]
    pub fn clamped(&self, impulse: f64) -> f64 {
        if impulse < self.lower {
            self.lower
        } else if impulse > self.upper {
            self.upper
        } else {
            impulse
        }
    }

    /// J times the vectors that `of` gives for its bodies.
    #[inline(always)]
    pub fn times<'a>(&self, of: impl Fn(usize) -> Option<&'a Vector>) -> f64 {
        let part = |side: usize| of(self.bodies[side] as usize).map_or(0.0, |vector| dot(&self.jacobian[side], vector));
        part(0) + part(1)
    }

    /// Adds Jᵀ times an impulse.
    #[inline(always)]
    pub fn apply(&self, impulse: f64, vectors: &mut [Vector]) {
        for (jacobian, body) in self.jacobian.iter().zip(self.bodies) {
            if let Some(vector) = vectors.get_mut(body as usize) {
                add_scaled(vector, jacobian, impulse);
            }
        }
    }

    /// The change of speed that a unit of its impulse makes.
    #[inline(always)]
    pub fn coupling(&self) -> f64 {
        dot(&self.jacobian[0], &self.jacobian[0]) + dot(&self.jacobian[1], &self.jacobian[1])
    }
}

/// Each row alone, but a contact's two tangents together.
#[inline(always)]
pub fn groups(mut rows: &mut [Row]) -> impl Iterator<Item = &mut [Row]> {
    core::iter::from_fn(move || {
        let len = 1 + usize::from(rows.first()?.role.is(Kind::Tangent));
        rows.split_off_mut(..len)
    })
}

pub fn length(x: f64, y: f64) -> f64 {
    libm::sqrt(x * x + y * y)
}
