//! Which rows a joint has. Each kernel is compiled once more for each of the usual forms, with its loops written out.

use crate::physics::joints::{JointKind, RowLayout};

/// The first is a ball joint with no limit, spring or motor, as in ropes and nets.
const USUAL: [(JointKind, RowLayout); 4] = [
    (JointKind::Ball, RowLayout { counts: [3, 3], ..RowLayout::of(JointKind::Ball) }),
    (JointKind::Ball, RowLayout::of(JointKind::Ball)),
    (JointKind::Hinge, RowLayout::of(JointKind::Hinge)),
    (JointKind::Fixed, RowLayout::of(JointKind::Fixed)),
];

/// In place of the number of a usual form: one that is known only when the kernel runs. It gives the same bits.
pub const ANY: usize = USUAL.len();
/// The same for a block whose joints differ, and so go one at a time.
pub const MIXED: usize = ANY + 1;

/// The number of the form of some joints of one kind.
#[inline(always)]
pub fn number_of(kind: JointKind, layouts: &[RowLayout]) -> usize {
    let usual = USUAL.iter().position(|&it| it == (kind, layouts[0]));
    if layouts.iter().all(|&layout| layout == layouts[0]) { usual.unwrap_or(ANY) } else { MIXED }
}

#[derive(Clone, Copy)]
pub struct Form<const NUMBER: usize>(JointKind, RowLayout);

/// Which way a row's force acts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// It is a torque.
    None,
    /// Along one of the world's axes, which saves most of its work.
    Axis(usize),
    /// The row has it.
    Given,
}

impl<const NUMBER: usize> Form<NUMBER> {
    #[inline(always)]
    pub fn new(kind: JointKind, layout: RowLayout) -> Self {
        Self(kind, layout)
    }

    #[inline(always)]
    pub fn kind(self) -> JointKind {
        if NUMBER < ANY { const { USUAL[NUMBER % ANY].0 } } else { self.0 }
    }

    #[inline(always)]
    pub fn layout(self) -> RowLayout {
        if NUMBER < ANY { const { USUAL[NUMBER % ANY].1 } } else { self.1 }
    }

    /// How many rows are locked, and how many there are.
    #[inline(always)]
    pub fn counts(self) -> (usize, usize) {
        (self.layout().locked(), self.layout().count())
    }

    #[inline(always)]
    pub fn direction(self, row: usize) -> Direction {
        let (layout, [x, y, _]) = (self.layout(), self.layout().force_rows());
        match (layout.is_force(row), layout.slides()) {
            (false, _) => Direction::None,
            (true, false) => Direction::Axis(usize::from(row != x) + usize::from(row != x && row != y)),
            (true, true) => Direction::Given,
        }
    }

    /// Whether a free row has limits, a speed and a rest position. A ball's swings have only its twist's strengths.
    #[inline(always)]
    pub fn has_target(self, free: usize) -> bool {
        free == 0 || self.kind() == JointKind::General
    }

    #[inline(always)]
    pub fn may_be_driven(self) -> bool {
        matches!(self.kind(), JointKind::Ball | JointKind::Hinge) && self.counts().0 < self.counts().1
    }

    /// Which settings a free row has.
    #[inline(always)]
    pub fn settings(self, free: usize) -> usize {
        if self.kind() == JointKind::General { free } else { 0 }
    }
}

/// A loop over some rows, which is written out if the form with this number is a usual one.
macro_rules! for_rows {
    ($number:ident, $row:ident in $range:expr, $body:block) => {
        if $number < $crate::physics::solver::joints::form::ANY {
            $crate::lanes::unrolled!(for $row in [0, 1, 2, 3, 4, 5] {
                if $range.contains(&$row) $body
            });
        } else {
            #[allow(clippy::needless_range_loop, reason = "the other branch needs the index")]
            for $row in $range $body
        }
    };
}
pub(super) use for_rows;

const _: () = assert!(USUAL.len() == 4, "`dispatch_form` has an arm for each");

/// Calls a kernel that is generic over the lanes and the form, for one block.
macro_rules! dispatch_form {
    ($lanes:ident, $block:ident, $kernel:ident($($argument:expr),*)) => {{
        use $crate::physics::solver::joints::form::{ANY, MIXED};
        // One lane is for small or slow machines, so it has no copies.
        if $lanes::WIDTH == 1 {
            $kernel::<f32, ANY>($($argument),*)
        } else {
            match $block.members.joint_form as usize {
                0 => $kernel::<$lanes, 0>($($argument),*),
                1 => $kernel::<$lanes, 1>($($argument),*),
                2 => $kernel::<$lanes, 2>($($argument),*),
                3 => $kernel::<$lanes, 3>($($argument),*),
                MIXED => $kernel::<f32, ANY>($($argument),*),
                _ => $kernel::<$lanes, ANY>($($argument),*),
            }
        }
    }};
}
pub(super) use dispatch_form;
