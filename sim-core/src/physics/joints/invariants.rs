//! What must hold of the joints.

use core::f32::consts::PI;

use super::definition::JointKind;
use super::record::NO_LIMIT;
use super::{AxisSettings, Joints, KINDS, Record, RowLayout, Servo};
use crate::check::MAX_MAGNITUDE;
use crate::invariant::{Checked, HUGE, is_between, is_unit, is_within, is_zeroed, require};
use crate::memory::NONE;
use crate::physics::constants::{MAX_LOAD, MOMENT_KILOGRAM_SQUARE_METRES, MOST_IMPULSE};
use crate::physics::space::Space;

impl Joints<'_> {
    /// With the handles that are free.
    pub fn needs(&self) -> u32 {
        self.slots.table().len() as u32
    }

    /// For a space that has been checked. `islands` has the same label for the rows that sleep together.
    pub fn check(&self, space: &Space<'_>, islands: &[u32]) -> Checked {
        let (bodies, exclusions) = (&space.bodies, &space.exclusions);
        self.slots.check(self.list.len(), |_, index| self.list.get(index).map(|it| it.slot))?;
        self.graph.check(bodies)?;
        require(self.graph.all().eq(self.list.iter().map(|it| it.bodies)), "a body does not know its joint")?;
        for joint in self.list.iter() {
            let [a, b] = joint.bodies.map(|slot| bodies.row(slot));
            require(
                !(bodies.is_dynamic(a) && bodies.is_dynamic(b)) || islands[a] == islands[b],
                "half of a joint is asleep",
            )?;
            self.check_layout(joint)?;
            check_values(joint)?;
        }
        let count = |is_counted: fn(&Record) -> bool| self.list.iter().filter(|it| is_counted(it)).count();
        let lens = [self.general.len(), self.driven.len(), exclusions.jointed.len(), *exclusions.joints as usize];
        let counts = [
            count(|it| it.general != NONE),
            count(|it| it.driven != NONE),
            count(|it| it.collide == 0),
            self.list.len(),
        ];
        require(
            lens == counts && exclusions.jointed.needs() <= self.needs() && self.graph.needs() <= self.needs(),
            "the joints are miscounted",
        )?;
        let is_excluded = |joint: &Record| {
            let joints = self.graph.between(joint.bodies).filter(|&index| self.list[index].collide == 0);
            joints.count() == exclusions.jointed.between(joint.bodies).count()
        };
        require(self.list.iter().all(is_excluded), "a joint's bodies are not kept from colliding")
    }

    fn check_layout(&self, joint: &Record) -> Checked {
        let kind = *KINDS.get(usize::from(joint.kind)).ok_or("a joint is of no kind")?;
        let is_laid_out = match self.general.get(joint.general as usize) {
            None => {
                kind != JointKind::General
                    && joint.general == NONE
                    && joint.layout == RowLayout::of(kind)
                    && joint.roll == 0
            }
            Some(rows) => {
                let RowLayout { counts: [locked, solved], rows: order } = joint.layout;
                let acts = |free: usize| free + usize::from(locked) < solved.into();
                require(
                    rows.settings.iter().all(is_in_range) && is_within(rows.drives, MOST_IMPULSE),
                    "a joint's axis is out of range",
                )?;
                (kind, rows.slot) == (JointKind::General, joint.slot)
                    && locked <= solved
                    && solved <= 6
                    && joint.roll < 3
                    && (0..6).all(|row| order.contains(&row))
                    && rows.settings.iter().enumerate().all(|(free, it)| it.is_any() == acts(free) && !it.has_cone())
                    && joint.roles == rows.settings.map(|it| it.roles())
            }
        };
        let is_free = match kind {
            JointKind::Fixed | JointKind::General => joint.settings == AxisSettings::NONE,
            _ => (kind == JointKind::Ball || !joint.settings.has_cone()) && is_zeroed(&joint.roles),
        };
        require(is_laid_out && is_free, "a joint's rows do not suit its kind")?;
        let is_driven_well = self.driven.get(joint.driven as usize).map_or(joint.driven == NONE, |it| {
            it.slot == joint.slot && matches!(kind, JointKind::Ball | JointKind::Hinge) && is_servo_in_range(&it.servo)
        });
        require(is_driven_well, "a joint's drive is out of range")
    }
}

fn check_values(it: &Record) -> Checked {
    let ([force, torque], [sustained_force, sustained_torque]) = (it.load, it.sustained_load);
    let is_held = is_within(it.anchors, 1e8) && it.frames.into_iter().all(is_unit) && is_in_range(&it.settings);
    let is_solved = is_within(it.impulses, MOST_IMPULSE)
        && is_within(it.drives, MOST_IMPULSE)
        && is_within(it.position, HUGE)
        && is_between(
            [force, torque, sustained_force, sustained_torque, it.scaled_error, it.calm_seconds],
            0.0,
            HUGE * HUGE,
        )
        && is_between([it.settling_torque, it.strength[0], it.strength[1]], 0.0, f32::MAX);
    require(is_held && is_solved, "a joint is out of range")
}

fn is_in_range(it: &AxisSettings) -> bool {
    is_within(it.motor_speed, MAX_MAGNITUDE)
        && is_between([it.motor_force, it.stiffness, it.damping], 0.0, MAX_LOAD)
        && is_within(it.rest, HUGE)
        && is_within([it.lower_limit, it.upper_limit], NO_LIMIT)
        && it.lower_limit <= it.upper_limit
        && (it.cone == NO_LIMIT || is_between(it.cone, 0.0, PI))
}

fn is_servo_in_range(it: &Servo) -> bool {
    is_unit(it.target)
        && is_within(it.spin, MAX_MAGNITUDE)
        && is_between([it.hertz, it.radians_per_second, it.damping_ratio], 0.0, 1e5)
        && is_between(it.max_torque, 0.0, MAX_LOAD)
        && is_between(it.inertia, 0.0, MOMENT_KILOGRAM_SQUARE_METRES.1)
}
