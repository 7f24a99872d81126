//! What a graph is baked from. Collision geometry is probed with the physics' own queries, so the graph agrees with
//! what a character meets there.

use glam::Vec3;

use super::WalkDef;
use crate::lanes::Lanes;
use crate::physics::{Hit, Physics, PlacedShape, QueryFilter, Ray, Shape};

/// Allowed on each height, for rounding and for steps that are exactly as tall as the walker climbs.
const SLACK_METRES: f32 = 0.01;
/// A rise of more than one step between two columns is probed in this many parts.
const PROBES: u32 = 4;
/// There must be floor this share of the radius away.
const FOOT_SHARE: f32 = 0.9;
/// A crack that is narrower than this share of the radius is walked over.
const CRACK_SHARE: f32 = 0.28;

pub(super) trait Terrain {
    /// Calls `found` with the height of each place to stand in the column of `centre`, from the top down.
    fn floors(&self, centre: Vec3, found: &mut dyn FnMut(f32));
    /// Whether a walker can go between two such places in neighbouring columns, both ways.
    fn joins(&self, from: Vec3, to: Vec3) -> bool;
}

pub(super) struct Solids<'a> {
    physics: &'a Physics<'a>,
    walker: &'a WalkDef,
    filter: QueryFilter<'static>,
    heights: [f32; 2],
    cosine: f32,
    tangent: f32,
    /// The part of the walker that is above the steps and slopes that it stands on, and how high its middle is.
    body: (Shape, f32),
}

impl<'a> Solids<'a> {
    pub fn new(physics: &'a Physics<'a>, walker: &'a WalkDef, [least, most]: [Vec3; 2]) -> Self {
        let (cosine, tangent, radius) = (libm::cosf(walker.max_slope), libm::tanf(walker.max_slope), walker.radius);
        let lowest = walker.step_height + radius / cosine + SLACK_METRES;
        let highest = Lanes::max(walker.height - radius - SLACK_METRES / 2.0, lowest);
        Self {
            physics,
            walker,
            filter: QueryFilter::SOLID.with_mask(walker.mask).with_dynamic(false).with_kinematic(false),
            heights: [least.y - SLACK_METRES, most.y + SLACK_METRES],
            cosine,
            tangent,
            body: (Shape::capsule(radius, (highest - lowest) / 2.0), (highest + lowest) / 2.0),
        }
    }

    fn cast(&self, origin: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        self.physics.cast_ray(&Ray::new(origin, direction, length), &self.filter).ok().flatten()
    }

    fn is_clear(&self, shape: &PlacedShape) -> bool {
        self.physics.is_clear(shape, &self.filter) == Ok(true)
    }

    /// The first surface below a point. Where the ray falls through a crack, it is what lies on both sides of that.
    fn surface_under(&self, origin: Vec3, depth: f32) -> Option<Hit> {
        let (hit, aside) =
            (self.cast(origin, Vec3::NEG_Y, depth), Vec3::new(1.0, 0.0, 1.0) * self.walker.radius * CRACK_SHARE);
        let above = hit.map_or(depth, |hit| hit.distance - self.walker.step_height);
        let side = |aside: Vec3| self.cast(origin + aside, Vec3::NEG_Y, above).filter(|hit| hit.distance > 0.0);
        let across = || {
            let (first, second) = (side(aside)?, side(-aside)?);
            let is_even = (first.distance - second.distance).abs() <= 2.0 * aside.length() * self.tangent;
            is_even.then_some(if first.distance < second.distance { first } else { second })
        };
        (above > 0.0).then(across).flatten().or(hit)
    }

    fn has_room(&self, feet: Vec3) -> bool {
        let body = PlacedShape::new(self.body.0).at(feet + Vec3::Y * self.body.1);
        self.is_clear(&body)
    }

    /// Whether there is floor all around, so that paths keep from ledges as they do from walls.
    fn is_clear_of_ledges(&self, feet: Vec3) -> bool {
        let radius = self.walker.radius;
        let rise = self.walker.step_height + radius * self.tangent + SLACK_METRES;
        [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z]
            .into_iter()
            .map(|direction| feet + direction * radius * FOOT_SHARE)
            .all(|toe| {
                // A ray is cheaper, but falls through a grating.
                let foot = PlacedShape::new(Shape::capsule(radius * (1.0 - FOOT_SHARE), rise)).at(toe);
                let above = toe + Vec3::Y * rise;
                self.cast(above, Vec3::NEG_Y, 2.0 * rise).is_some()
                    || !self.is_clear(&foot)
                    || self.surface_under(above, 2.0 * rise).is_some()
            })
    }

    /// Whether something within the radius is too tall to step onto, yet too low for [`has_room`](Self::has_room) to
    /// see.
    fn is_by_a_kerb(&self, feet: Vec3) -> bool {
        let (radius, step) = (self.walker.radius, self.walker.step_height + SLACK_METRES);
        let slab = PlacedShape::new(Shape::cuboid(radius, SLACK_METRES / 2.0, radius)).at(feet + Vec3::Y * step);
        let directions =
            [[1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [-1.0, 1.0]].map(|[x, z]| Vec3::new(x, 0.0, z).normalize());
        let is_kerb = |direction: Vec3| {
            let wall = self.cast(slab.position, direction, radius).filter(|hit| hit.normal.y < self.cosine)?;
            // On a stair it is a later riser, which is only one step above the tread before it.
            let before = wall.point - direction * SLACK_METRES;
            let tread = self.cast(before, Vec3::NEG_Y, step).map_or(feet.y, |hit| hit.point.y);
            self.cast(Vec3 { y: tread + step, ..before }, direction, 2.0 * SLACK_METRES)
        };
        !self.is_clear(&slab)
            && directions.into_iter().any(|direction| is_kerb(direction).or_else(|| is_kerb(-direction)).is_some())
    }

    /// Whether something like a low fence stands between two places.
    fn is_barred(&self, from: Vec3, to: Vec3) -> bool {
        let over = Vec3::Y * (self.walker.step_height + SLACK_METRES);
        self.cast(from + over, to - from, from.distance(to)).is_some()
    }

    /// Whether a rise of more than one step is a slope or a stair, and not a ledge.
    fn is_gradual(&self, from: Vec3, to: Vec3) -> bool {
        let step = self.walker.step_height + SLACK_METRES;
        let most = Lanes::max(step, self.walker.cell * self.tangent / PROBES as f32 + SLACK_METRES);
        let (top, depth) = (Lanes::max(from.y, to.y) + step, (from.y - to.y).abs() + 2.0 * step);
        let last = (1..PROBES).try_fold(from.y, |before, part| {
            let above = Vec3 { y: top, ..from + (to - from) * (part as f32 / PROBES as f32) };
            self.cast(above, Vec3::NEG_Y, depth).map(|hit| hit.point.y).filter(|y| (y - before).abs() <= most)
        });
        last.is_some_and(|last| (to.y - last).abs() <= most)
    }
}

impl Terrain for Solids<'_> {
    fn floors(&self, centre: Vec3, found: &mut dyn FnMut(f32)) {
        let [bottom, mut top] = self.heights;
        while let Some(hit) = self.surface_under(Vec3 { y: top, ..centre }, top - bottom) {
            let feet = Vec3 { y: top - hit.distance, ..centre };
            if hit.distance > 0.0
                && hit.normal.y >= self.cosine - 1e-3
                && self.has_room(feet)
                && self.is_clear_of_ledges(feet)
                && !self.is_by_a_kerb(feet)
            {
                found(feet.y);
            }
            // No floor has headroom any nearer to this surface, or to this point inside a solid.
            top = Lanes::min(feet.y - self.walker.height + SLACK_METRES, top.next_down());
        }
    }

    fn joins(&self, from: Vec3, to: Vec3) -> bool {
        let (rise, step) = ((to.y - from.y).abs(), self.walker.step_height + SLACK_METRES);
        let is_climbable =
            rise <= step || (rise <= step + self.walker.cell * self.tangent && self.is_gradual(from, to));
        is_climbable && !self.is_barred(from, to)
    }
}
