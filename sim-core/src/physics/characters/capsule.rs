//! A character's capsule among the other bodies: what it hits, and how it gets out of what it is in.

use glam::Vec3;

use super::Record;
use super::crowd::Crowd;
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Vec3s, dispatch, set_lanes};
use crate::physics::bodies::{BodyKind, traits};
use crate::physics::collide::{Axis, RoundedBox, Triangles};
use crate::physics::colliders::{ColliderView, Key};
use crate::physics::constants::{CHARACTER_SKIN_METRES as SKIN, LANDING_METRES};
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::queries::{self, Hit, Ray};
use crate::physics::shapes::{Core, Geometry, Piece, Surface, Triangle};
use crate::physics::space::Space;
use crate::position::Origin;

/// A sweep may come this much nearer than the skin without a hit, so that sliding over a seam is not one.
const GRAZE_METRES: f32 = 3e-4;
/// While it frees itself, it may move through what it overlaps by more than this.
const BURIED_METRES: f32 = 0.01;
/// The most surfaces that one move slides along, and the most pushes that free it.
pub const MAX_SLIDES: usize = 6;

#[derive(Clone, Copy)]
pub struct Capsule<'a> {
    pub space: &'a Space<'a>,
    pub row: usize,
    /// What its points are measured from.
    pub origin: Origin,
    pub centre: Vec3,
    /// A body that it passes through for now.
    pub passing: Option<usize>,
    /// The one collider that it is to heed.
    pub only: Option<Key>,
    pub crowd: Option<&'a Crowd>,
    pub is_escaping: bool,
}

/// Where the capsule touches something.
#[derive(Clone, Copy)]
pub struct Touch {
    pub key: Key,
    /// Of its body.
    pub row: usize,
    /// Toward the capsule.
    pub normal: Vec3,
    /// On the body. Where the capsule touches with its side, the height is that of its lower end.
    pub point: Vec3,
}

impl<'a> Capsule<'a> {
    pub fn new(space: &'a Space<'a>, record: &Record) -> Self {
        let (row, origin, centre) = (space.bodies.row(record.slot), record.origin, record.start[0]);
        Self { space, row, origin, centre, passing: None, only: None, crowd: None, is_escaping: false }
    }

    pub fn radius(&self) -> f32 {
        self.space.own(self.row).shape().radius
    }

    /// With its skin.
    pub fn bounds(&self) -> Aabb {
        self.piece().bounds().grown(SKIN)
    }

    pub fn feet(&self) -> Vec3 {
        self.centre - Vec3::Y * (self.space.own(self.row).shape().half.y + self.radius())
    }

    /// Moves until it touches something. Returns that, and the share of `motion` that is left.
    pub fn advance(&mut self, motion: Vec3) -> Option<(Touch, f32)> {
        let (own, mut first) = (self.piece(), None::<(f32, Key, Vec3)>);
        self.each_piece(
            own.bounds().swept(motion).grown(SKIN),
            Some(motion),
            &mut |ColliderView { key, row, .. }, piece| {
                let start = own.axis(piece);
                let target = Lanes::min(start.separation, SKIN) - GRAZE_METRES;
                let impact = own.time_of_impact(piece, start, motion, 1.0, target);
                let is_passed = self.is_escaping && start.separation < -BURIED_METRES;
                if let Some(impact) = impact.filter(|it| !is_passed && self.is_solid(row, -it.normal, start.separation))
                {
                    let fraction = Lanes::max(impact.fraction - GRAZE_METRES * impact.closing.recip_above(0.0), 0.0);
                    first = Some(first.filter(|other| other.0 <= fraction).unwrap_or((fraction, key, -impact.normal)));
                }
            },
        );
        self.centre += motion * first.map_or(1.0, |hit| hit.0);
        let (fraction, key, normal) = first?;
        let end = Vec3::Y * self.space.own(self.row).shape().half.y * if normal.y < -1e-3 { 1.0 } else { -1.0 };
        Some((
            Touch { key, row: self.space.row(key), normal, point: self.centre + end - normal * (self.radius() + SKIN) },
            1.0 - fraction,
        ))
    }

    /// Moves, sliding along what it touches, until `stops_at` accepts a touch. Returns the last touch, and whether it is
    /// held there: by that choice, or by surfaces that leave no way on.
    pub fn slide(
        &mut self,
        mut wanted: Vec3,
        mut stops_at: impl FnMut(&Self, &Touch) -> bool,
    ) -> Option<(Touch, bool)> {
        let (mut normals, mut motion, mut last) = ([Vec3::ZERO; MAX_SLIDES], wanted, None);
        for count in 1..=MAX_SLIDES {
            let Some((touch, left)) = self.advance(motion) else { return last.map(|touch| (touch, false)) };
            (normals[count - 1], last, wanted) = (touch.normal, Some(touch), wanted * left);
            motion = along_all(wanted, &normals[..count]);
            // A crease that is within 6° of square to the way is no way on.
            if stops_at(self, &touch) || motion.length_squared() <= 0.01 * wanted.length_squared() {
                break;
            }
        }
        last.map(|touch| (touch, true))
    }

    /// Gets out of what it overlaps, without going into anything else. It leaves a walkable surface straight up. Returns the
    /// row of a body that it is still buried in.
    pub fn free(&mut self, least_up: f32) -> Option<usize> {
        let start = self.centre;
        let mut deepest = self.deepest();
        self.is_escaping = true;
        for _ in 0..MAX_SLIDES {
            let (Some((_, normal, separation)), before) = (deepest, self.centre) else { break };
            let way = if normal.y >= least_up { Vec3::Y / normal.y } else { normal };
            self.slide(way * (SKIN - separation), |_, _| false);
            if self.centre == before {
                break;
            }
            deepest = self.deepest();
        }
        self.is_escaping = false;
        let (buried_in, ..) = deepest.filter(|&(_, _, separation)| separation < -BURIED_METRES)?;
        let is_static = self.space.bodies.kind(buried_in) == BodyKind::Static;
        let open_space = is_static.then(|| self.open_space_near(start)).flatten();
        self.centre = open_space.unwrap_or(self.centre);
        open_space.is_none().then_some(buried_in)
    }

    /// The first hit of a ray on what the capsule collides with.
    pub fn probe(&self, from: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        let ray = Ray::starting(self.origin.position(from), direction, length);
        queries::first_hit(self.space, &ray, &|other| self.collides_with(other))
    }

    /// For a capsule that is walled in, where each way out leads into something else.
    fn open_space_near(&self, start: Vec3) -> Option<Vec3> {
        let distances = (1..=24).map(|step| self.radius() * (step * (step + 4)) as f32 / 20.0);
        let ways = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
        let mut places = distances.flat_map(|distance| ways.map(|way| start + way * distance));
        places.find(|&centre| Self { centre, ..*self }.deepest().is_none())
    }

    /// The body that it is deepest in, or well inside the skin of, with the way out and the separation.
    fn deepest(&self) -> Option<(usize, Vec3, f32)> {
        let (own, mut deepest) = (self.piece(), None::<(usize, Vec3, f32)>);
        self.each_piece(own.bounds().grown(SKIN), None, &mut |ColliderView { row, .. }, piece| {
            let Axis { normal, mut separation } = own.axis(piece);
            let mut normal = -Vec3::from(normal);
            if let (Geometry::Triangle(triangle), true) = (&piece.geometry, separation <= -self.radius()) {
                // Run through by a floor, the way out is not sideways off one of its triangles.
                let (corner, up) = (piece.pose.point_out(triangle.corners()[0]), piece.pose.turn(triangle.normal()));
                normal = up * 1.0.flipped_by(up.dot(self.centre - corner));
                separation = own.height_above(corner, normal);
            }
            // The solver pushes a dynamic body out of it, unless that is underfoot.
            let gives_way = self.space.bodies.is_dynamic(row) && normal.y <= 0.5;
            if separation < deepest.map_or(0.5 * SKIN, |it| it.2)
                && !gives_way
                && self.is_solid(row, normal, separation)
            {
                deepest = Some((row, normal, separation));
            }
        });
        deepest
    }

    fn is_solid(&self, row: usize, outward: Vec3, separation: f32) -> bool {
        !self.space.bodies.is(row, traits::ONE_WAY)
            || (separation > -LANDING_METRES && self.space.bodies.is_solid_toward(row, outward))
    }

    fn collides_with(&self, other: ColliderView<'_>) -> bool {
        Some(other.row) != self.passing
            && (self.crowd.is_none() || !self.space.bodies.is(other.row, traits::CHARACTER))
            && self.space.may_collide(self.space.own(self.row), other)
    }

    fn piece(&self) -> Piece<'a> {
        self.space.shapes.piece(self.space.own(self.row).shape(), Pose::at(self.centre))
    }

    /// Of triangles, it visits only the first that it hits by its `motion`, or with none those whose skin it is inside.
    fn each_piece(&self, region: Aabb, motion: Option<Vec3>, visit: &mut dyn FnMut(ColliderView<'_>, &Piece<'_>)) {
        let (space, visit) = (self.space, &mut |other: ColliderView<'_>| {
            let (shapes, visit) = (&self.space.shapes, &mut |piece: &Piece<'_>| visit(other, piece));
            match self.collides_with(other).then(|| shapes.surface_of(other.shape())) {
                Some(Some(surface)) => {
                    dispatch!(shapes.simd(), Self::each_triangle(self, (&surface, other), region, motion, visit))
                }
                Some(None) => shapes.pieces(other.shape(), other.pose(self.origin), Some(region), visit),
                None => {}
            }
        });
        match (self.only, self.crowd.and_then(|crowd| crowd.neighbours(&region))) {
            (Some(key), _) => visit(space.collider(key)),
            (_, Some(keys)) => space
                .statics_within(region.in_world(self.origin))
                .chain(keys.iter().map(|&key| space.collider(key)))
                .for_each(visit),
            _ => space.all_within(region.in_world(self.origin), visit),
        }
    }

    #[inline(always)]
    fn each_triangle<L: Lanes>(
        &self,
        (surface, ground): (&Surface<'_>, ColliderView<'_>),
        region: Aabb,
        motion: Option<Vec3>,
        visit: &mut dyn FnMut(&Piece<'_>),
    ) {
        let (pose, shape) = (ground.pose(self.origin), RoundedBox::splat(self.space.own(self.row).shape().core_row()));
        let (own, mut batches) =
            (Pose::at(self.centre).relative_to(pose), surface.batches::<L>(pose.bounds_in(region)));
        let may_pass = self.is_escaping || self.space.bodies.is(ground.row, traits::ONE_WAY);
        let mut first = None::<(f32, Triangle)>;
        while let Some((triangles, present)) = Triangles::<L>::next_of(&mut batches) {
            let (triangles, mut fractions) = (triangles.relative_to(Pose::splat(own)), [0.0; BLOCK_LANES]);
            let (matters, at) = meetings(&triangles, shape, motion, present);
            at.store(&mut fractions);
            for lane in set_lanes(matters.bits()) {
                if may_pass || motion.is_none() {
                    visit(&Piece::triangle(*batches.triangle(lane), pose));
                } else if first.is_none_or(|first| fractions[lane] < first.0) {
                    first = Some((fractions[lane], *batches.triangle(lane)));
                }
            }
        }
        first.inspect(|first| visit(&Piece::triangle(first.1, pose)));
    }
}

/// The triangles that an upright capsule at the origin hits by its `motion`, and at what share of that. With none, those whose
/// skin it is inside.
#[inline(always)]
fn meetings<L: Lanes>(
    triangles: &Triangles<L>,
    capsule: RoundedBox<L>,
    motion: Option<Vec3>,
    mut open: L::Mask,
) -> (L::Mask, L) {
    const MAX_ADVANCES: usize = 8;
    let (way, mut fraction, mut target, mut hits) =
        (Vec3s::splat(motion.unwrap_or_default()), L::zero(), L::zero(), L::first(0));
    for advance in 0..MAX_ADVANCES {
        let Axis { normal, separation } = triangles.seen_from(way * fraction).nearest(Core::Segment, capsule).axis;
        if motion.is_none() {
            return (open & separation.lt(L::splat(SKIN)), fraction);
        } else if advance == 0 {
            // A little deeper than the exact sweep asks for, so that it cannot miss what is found here.
            target = separation.min(L::splat(SKIN)) - 1.2 * GRAZE_METRES;
        }
        let (gap, closing) = (separation - target, normal.dot(way));
        let is_there = gap.le(L::splat(0.1 * GRAZE_METRES));
        (hits, open) = (hits | (open & is_there), open & !is_there & (closing * (-fraction + 1.0)).ge(gap));
        if !open.any() {
            break;
        }
        fraction = L::select(open, fraction + gap * closing.recip_above(0.0), fraction);
    }
    (hits | open, fraction)
}

/// The most of `wanted` that goes into none of some surfaces: along one, along the crease of two, or nothing.
pub fn along_all(wanted: Vec3, normals: &[Vec3]) -> Vec3 {
    let along_one = normals.iter().map(|&normal| wanted - normal * Lanes::min(wanted.dot(normal), 0.0));
    let pairs = normals.iter().enumerate().flat_map(|(index, a)| normals[..index].iter().map(|b| a.cross(*b)));
    let along_two = pairs.map(Vec3::normalize_or_zero).map(|crease| crease * crease.dot(wanted));
    let is_clear = |motion: &Vec3| normals.iter().all(|normal| motion.dot(*normal) >= -1e-4 * wanted.length());
    let longest =
        along_one.chain(along_two).filter(is_clear).max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    longest.unwrap_or(Vec3::ZERO)
}
