//! Finds the planes that keep each point out of the colliders, for the next few sub-steps.
//!
//! A point gets the plane of its nearest piece, then that of the nearest which is not wholly behind the first, and so on. So the
//! seams of a floor are not felt. It may not move as far as any piece that is left, and so it passes through nothing.

use glam::Vec3;

use super::block::{FAR_METRES, PLANES, Plane, STATIC};
use super::distance;
use super::proxies::Proxies;
use super::rows::{Row, Work, load};
use super::store::Record;
use crate::lanes::{BLOCK_LANES, Block, Lanes, Mask, Mat3s, Portable, Simd, Vec3s, dispatch, offsets};
use crate::physics::bodies::traits;
use crate::physics::colliders::{ColliderView, flags};
use crate::physics::constants::{ONE_WAY_COSINE, SEAM_METRES};
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::{Convex, Geometry, Piece};
use crate::physics::space::Space;

/// A rod or a pellet is thickened to this share of the points' spacing, or it would slip between them.
const LEAST_RADIUS_SPACINGS: f32 = 0.8;

pub struct Search<'a> {
    pub space: &'a Space<'a>,
    pub cloth: &'a Record,
    pub spacing: f32,
    /// How far a point may move, and how much further a collider may.
    pub reach: f32,
    pub lead: f32,
    pub simd: Simd,
}

/// One piece of one collider.
struct Candidate<'a> {
    piece: &'a Piece<'a>,
    proxy: f32,
    margin: f32,
    friction: f32,
    /// Zero if it is solid from every side.
    one_way: Vec3,
    reach: f32,
}

pub fn meets(cloth: &Record, collider: ColliderView<'_>) -> bool {
    !collider.is(flags::SENSOR)
        && collider.filter().layer & cloth.mask != 0
        && collider.filter().mask & cloth.layer != 0
}

impl Search<'_> {
    pub fn run(&self, rows: &[Row], work: &mut [Work], proxies: &mut Proxies<'_>) {
        dispatch!(self.simd, begin(rows, work, self.reach));
        for slot in 0..=PLANES {
            let open =
                work.iter().filter(|it| it.planes as usize == slot).fold(Aabb::EMPTY, |all, it| all.union(it.bounds));
            if open == Aabb::EMPTY {
                return;
            }
            let region = open.grown(self.reach + self.cloth.thickness).in_world(self.cloth.origin).grown(self.spacing);
            for collider in self.space.statics_within(region).filter(|&it| meets(self.cloth, it)) {
                self.meet(collider, slot, rows, work, proxies);
            }
            for proxy in 0..proxies.len() {
                for collider in self
                    .space
                    .colliders_of(self.space.bodies.row(proxies.get(proxy).slot))
                    .filter(|&it| meets(self.cloth, it))
                {
                    self.meet(collider, slot, rows, work, proxies);
                }
            }
        }
    }

    fn meet(
        &self,
        collider: ColliderView<'_>,
        slot: usize,
        rows: &[Row],
        work: &mut [Work],
        proxies: &mut Proxies<'_>,
    ) {
        let (Space { bodies, shapes, .. }, cloth) = (self.space, self.cloth);
        let proxy = proxies.find_or_add(bodies, collider.row);
        let pose = collider.pose_with(proxies.pose(proxy, bodies.pose(collider.row, cloth.origin)));
        let (reach, surface) = (self.reach + proxy.map_or(0.0, |_| self.lead), shapes.surface_of(collider.shape()));
        let room = reach + cloth.thickness + if surface.is_some() { 0.0 } else { self.spacing };
        let bounds = shapes.bounds(collider.shape(), pose).grown(room);
        let is_one_way = bodies.is(collider.row, traits::ONE_WAY);
        let one_way =
            if is_one_way { bodies.axes(collider.row).turn(bodies.extra(collider.row).one_way) } else { Vec3::ZERO };
        for (rows, work) in rows
            .as_chunks()
            .0
            .iter()
            .zip(work)
            .filter(|it| it.1.planes as usize >= slot && it.1.bounds.overlaps(&bounds))
        {
            shapes.pieces(collider.shape(), pose, Some(work.bounds.grown(room)), &mut |piece| {
                let material = surface.as_ref().and_then(|it| it.materials.get(usize::from(piece.material())));
                let candidate = Candidate {
                    piece,
                    proxy: proxy.map_or(STATIC, |it| it as f32),
                    margin: Lanes::max(
                        cloth.thickness,
                        LEAST_RADIUS_SPACINGS * self.spacing - breadth(&piece.geometry),
                    ),
                    friction: Lanes::sqrt(
                        cloth.friction * material.map_or(collider.fixture().friction, |it| it.friction),
                    ),
                    one_way,
                    reach,
                };
                dispatch!(self.simd, offer(&candidate, slot, rows, work));
            });
        }
    }
}

/// The middle one of its half extents.
fn breadth(geometry: &Geometry<'_>) -> f32 {
    if matches!(geometry, Geometry::Triangle(_)) {
        return FAR_METRES;
    }
    let Vec3 { x, y, z } = geometry.bounds(Pose::IDENTITY).half();
    Lanes::max(Lanes::min(x, y), Lanes::min(Lanes::max(x, y), z))
}

#[cfg_attr(not(unoptimised), inline(always))]
fn begin<L: Lanes>(rows: &[Row], work: &mut [Work], reach: f32) {
    for (rows, work) in rows.as_chunks::<BLOCK_LANES>().0.iter().zip(work) {
        let (mut least, mut most) = (Portable::splat(f32::MAX), Portable::splat(f32::MIN));
        for row in rows {
            (least, most) = (least.min(Lanes::load(row)), most.max(Lanes::load(row)));
        }
        let mut ends = [[0.0; 4]; 2];
        least.store(&mut ends[0]);
        most.store(&mut ends[1]);
        work.bounds = Aabb { min: Vec3::from_slice(&ends[0]), max: Vec3::from_slice(&ends[1]) };
        (work.planes, work.moving, work.reach) = (0, 0, Block([reach; _]));
        for lane in offsets::<L>() {
            load::<L>(rows, lane).0.set(&mut work.start, lane);
        }
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn offer<L: Lanes>(candidate: &Candidate<'_>, slot: usize, rows: &[Row; BLOCK_LANES], work: &mut Work) {
    let Candidate { piece, proxy, margin, .. } = *candidate;
    let (axes, origin) =
        (Mat3s::<L>::splat(Mat3s::from_rotation(piece.pose.rotation)), Vec3s::<L>::splat(piece.pose.origin()));
    for lane in offsets::<L>() {
        let (point, weight) = load::<L>(rows, lane);
        let (normal, distance) = distance::from_piece(&piece.geometry, axes.transposed_mul(point - origin));
        let (normal, gap) = (axes * normal, distance - margin);
        let mut is_wanted = weight.gt(L::zero()) & gap.lt(L::splat(candidate.reach));
        if candidate.one_way != Vec3::ZERO {
            is_wanted = is_wanted
                & normal.dot(Vec3s::splat(candidate.one_way)).gt(L::splat(ONE_WAY_COSINE))
                & distance.ge(L::zero());
        }
        if !is_wanted.any() {
            continue;
        }
        for earlier in &work.list[..slot] {
            let (normal, owner) = (Vec3s::<L>::get(&earlier.normal, lane), earlier.proxy.get::<L>(lane));
            let front =
                normal.dot(origin) + piece.geometry.extent(axes.transposed_mul(normal)) + piece.geometry.radius();
            let stays_behind = owner.lt(L::zero()) | (owner - proxy).abs().lt(L::splat(0.5));
            is_wanted = is_wanted & !(stays_behind & front.le(earlier.offset.get::<L>(lane) + SEAM_METRES));
        }
        if slot == PLANES {
            let reach = work.reach.get::<L>(lane);
            let free = if proxy == STATIC { (distance * 0.9).max(L::zero()) } else { reach };
            work.reach.set(lane, L::select(is_wanted, reach.min(free), reach));
        } else if is_wanted.any() {
            if work.planes as usize == slot {
                (work.list[slot], work.planes) = (Plane::NONE, work.planes + 1);
            }
            let plane = &mut work.list[slot];
            let (before, offset) = (Vec3s::<L>::get(&plane.normal, lane), plane.offset.get::<L>(lane));
            let is_nearer = is_wanted & gap.lt(before.dot(point) - offset - plane.margin.get::<L>(lane));
            Vec3s::select(is_nearer, normal, before).set(&mut plane.normal, lane);
            plane.offset.set(lane, L::select(is_nearer, normal.dot(point) - distance, offset));
            for (block, value) in
                [(&mut plane.margin, margin), (&mut plane.friction, candidate.friction), (&mut plane.proxy, proxy)]
            {
                block.set(lane, L::select(is_nearer, L::splat(value), block.get(lane)));
            }
            work.moving |= if proxy == STATIC { 0 } else { is_nearer.bits() << lane };
        }
    }
}
