//! What a character can stand on.
//!
//! A round foot meets the edge of a step at a steep angle, so the normal alone cannot tell a step from a cliff. Heights
//! are measured between the points that it stands on, and the shape of the ground is felt with rays.

use glam::Vec3;

use super::Record;
use super::capsule::{Capsule, Touch};

/// A step may be this much over the limit, so that rounding does not choose.
const STEP_SLACK_METRES: f32 = 0.003;
/// The top of a step is felt for this far past its edge.
const PAST_EDGE_METRES: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct GroundProbe<'a> {
    pub record: &'a Record,
    /// The height of the point that it stands on, or of its feet in the air.
    pub floor: f32,
}

impl GroundProbe<'_> {
    /// The highest that it can step to.
    pub fn top(&self) -> f32 {
        self.floor + self.record.step_height + STEP_SLACK_METRES
    }

    pub fn is_gentle(&self, touch: &Touch) -> bool {
        touch.normal.y >= self.record.least_up
    }

    /// Whether it walks straight up what it has met: a gentle slope, or a low edge at a gentle angle.
    pub fn is_ramp(&self, capsule: &Capsule<'_>, touch: &Touch) -> bool {
        let is_face = || {
            let above = touch.point + inward(touch) * PAST_EDGE_METRES + touch.normal * capsule.radius() * 0.5;
            capsule
                .probe(above, -touch.normal, capsule.radius())
                .is_some_and(|hit| hit.normal.dot(touch.normal) > 0.999)
        };
        self.is_gentle(touch) && (touch.point.y <= self.top() || is_face())
    }

    /// Whether a character that is on the ground stays on it here.
    pub fn holds(&self, capsule: &Capsule<'_>, touch: &Touch) -> bool {
        self.is_gentle(touch) || (touch.normal.y > 0.01 && touch.point.y <= self.top() && self.is_step(capsule, touch))
    }

    fn is_step(&self, capsule: &Capsule<'_>, touch: &Touch) -> bool {
        let (step_height, radius) = (self.record.step_height + STEP_SLACK_METRES, capsule.radius());
        if self.record.walk.dot(inward(touch)) > 0.0 {
            // Further on too, past a bevel or to the top of a log.
            return [PAST_EDGE_METRES, radius / 3.0, radius].into_iter().any(|past| self.has_top(capsule, touch, past));
        }
        // It does not hang from a ledge.
        let is_over_ground = |from: Vec3| capsule.probe(from.with_y(touch.point.y), Vec3::NEG_Y, step_height).is_some();
        (is_over_ground(capsule.centre) || is_over_ground(touch.point - inward(touch) * PAST_EDGE_METRES))
            && self.has_top(capsule, touch, PAST_EDGE_METRES)
    }

    /// Whether there is open, walkable ground that it could step to, some way past the touch.
    fn has_top(&self, capsule: &Capsule<'_>, touch: &Touch, past: f32) -> bool {
        let (from, to) = (capsule.centre.with_y(self.top()), (touch.point + inward(touch) * past).with_y(self.top()));
        let depth = 2.0 * (self.top() - self.floor);
        capsule.probe(from, inward(touch), from.distance(to)).is_none()
            && capsule.probe(to, Vec3::NEG_Y, depth).is_some_and(|hit| hit.normal.y >= self.record.least_up)
    }
}

/// The level way from the capsule into what it touches.
pub fn inward(touch: &Touch) -> Vec3 {
    -touch.normal.with_y(0.0).normalize_or_zero()
}
