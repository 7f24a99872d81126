//! The rows that are neither contacts nor joints: wheels, and the drag of water. They are solved in whichever batch has their body.

use super::body_view::BodyView;
use super::drag::{self, Dampers};
use super::motion::Motions;
use super::sub_step::{Pass, SubStep};
use super::wheels::{self, Wheels};
use crate::Capacities;
use crate::lanes::Simd;
use crate::memory::Arena;
use crate::physics::vehicles::Footings;
use crate::physics::water::Drag;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    wheels::scratch_bytes(capacities) + drag::scratch_bytes(capacities)
}

/// Those of the whole tick.
#[derive(Default)]
pub(in crate::physics) struct ExtraRows<'a> {
    pub footings: Footings<'a>,
    pub drags: &'a [Drag],
}

impl ExtraRows<'_> {
    /// The awake rows that they act on. One may come more than once.
    pub(super) fn bodies(&self) -> impl Iterator<Item = u32> + Clone {
        let (chassis, grounds) =
            (self.footings.awake().map(|it| it.row), self.footings.links().map(|(rows, _)| rows[1]));
        chassis.chain(grounds).chain(self.drags.iter().map(|it| it.row))
    }
}

/// Those of one batch.
#[derive(Default)]
pub(super) struct BatchRows<'a> {
    wheels: Wheels<'a>,
    dampers: &'a mut [Dampers],
}

impl<'a> BatchRows<'a> {
    /// `local` gives an awake row's place in the batch, or `NONE`.
    pub fn new(
        view: &BodyView<'_>,
        (all, local): (&ExtraRows<'_>, &dyn Fn(u32) -> u32),
        (motions, step): (&Motions<'_>, SubStep),
        simd: Simd,
        scratch: &'a Arena<'_>,
    ) -> Self {
        let mut rows = Self::default();
        if cfg!(feature = "vehicles") && !all.footings.chassis.is_empty() {
            rows.wheels = Wheels::new(view, (&all.footings, local), (motions, step), simd, scratch);
        }
        if cfg!(feature = "water") && !all.drags.is_empty() {
            rows.dampers = drag::prepare(view, (all.drags, local), (motions, step.seconds), scratch);
        }
        rows
    }

    /// One pass of the sub-step after `done` others.
    pub fn apply(&mut self, pass: Pass, progress: (SubStep, u32), motions: &mut Motions<'_>, simd: Simd) {
        if cfg!(feature = "water") && pass != Pass::WarmStart {
            self.dampers.iter_mut().for_each(|dampers| dampers.solve(motions));
        }
        if cfg!(feature = "vehicles") {
            self.wheels.apply(pass, progress, motions, simd);
        }
    }

    pub fn remember(&mut self, all: &mut ExtraRows<'_>, step: SubStep) {
        if cfg!(feature = "vehicles") {
            self.wheels.remember(&mut all.footings, step);
        }
    }
}
