//! Parts characters that have been put into each other.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::lanes::{Lanes, dispatch};
use crate::physics::bodies::traits;
use crate::physics::colliders::{ColliderView, Key};
use crate::physics::constants::{CHARACTER_SKIN_METRES as SKIN, PUSH_OUT_METRES_PER_SECOND};
use crate::physics::geometry::Aabb;
use crate::physics::space::Space;
use crate::position::Origin;

/// Turns by this between slots, so that those at one point all go different ways, and between ticks, since a wall may bar one.
const GOLDEN_RADIANS: f32 = 2.399_963;
/// No more are needed to tell the way out.
const MOST_OVERLAPS: u32 = 64;
const MOST_NEIGHBOURS: usize = 16;

/// What is around a character that overlaps others. Until it is clear, it passes through them all.
pub struct Crowd {
    /// How far to move in this tick.
    pub escape: Vec3,
    /// All else in this region that is not static, so that its sweeps need not look through the crowd again.
    region: Aabb,
    neighbours: [Key; MOST_NEIGHBOURS],
    count: usize,
}

impl Crowd {
    pub fn around(
        space: &Space<'_>,
        row: usize,
        (centre, origin): (Vec3, Origin),
        seconds: f32,
        tick: u32,
    ) -> Option<Self> {
        let (own, mut away, mut overlaps) = (space.own(row), Vec2::ZERO, 0);
        let (radius, half_length) = (own.shape().radius, own.shape().half.y);
        let region = Aabb::around(centre, Vec3::new(2.5 * radius, 2.0 * (half_length + radius), 2.5 * radius));
        let (mut neighbours, mut count) = ([own.key; MOST_NEIGHBOURS], 0);
        let mut meet = |other: ColliderView<'_>| {
            let (apart, shape) = (centre - space.bodies.pose(other.row, origin).origin(), other.shape());
            let (above, reach) = (Lanes::max(apart.y.abs() - half_length - shape.half.y, 0.0), radius + shape.radius);
            let distance = Lanes::sqrt(apart.xz().length_squared());
            let overlaps =
                distance * distance + above * above < (reach - SKIN) * (reach - SKIN) && space.may_collide(own, other);
            if overlaps {
                away += apart.xz() * ((reach + 2.0 * SKIN - distance) * distance.recip_above(1e-6));
            }
            u32::from(overlaps)
        };
        dispatch!(
            space.shapes.simd(),
            Space::moving_within_while(
                space,
                region.in_world(origin),
                #[inline(always)]
                |other| {
                    if !space.bodies.is(other.row, traits::CHARACTER) {
                        neighbours.get_mut(count).into_iter().for_each(|place| *place = other.key);
                        count += 1;
                    } else if overlaps < MOST_OVERLAPS {
                        overlaps += meet(other);
                    }
                    true
                }
            )
        );
        (overlaps > 0).then(|| {
            let own_way = Vec2::from(libm::sincosf(GOLDEN_RADIANS * (space.bodies.slot[row] % 4096 + tick) as f32));
            if away.length() < SKIN {
                away = own_way * radius;
            } else if overlaps > 1 {
                // Or a row along a wall would only ever be pushed along it.
                away += own_way * (0.25 * away.length());
            }
            // A larger crowd has further to go.
            let most = Lanes::min(PUSH_OUT_METRES_PER_SECOND * seconds * Lanes::sqrt(overlaps as f32), radius);
            let escape = away.clamp_length_max(most);
            Self { escape: Vec3::new(escape.x, 0.0, escape.y), region, neighbours, count }
        })
    }

    /// `None` unless it knows all that there are in `region`.
    pub fn neighbours(&self, region: &Aabb) -> Option<&[Key]> {
        self.neighbours.get(..self.count).filter(|_| self.region.contains(region))
    }
}
