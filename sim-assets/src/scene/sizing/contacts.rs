//! How many contacts and pairs some bodies may have.

use std::collections::HashMap;

use sim_core::Capacities;
use sim_core::glam::Vec3;
use sim_core::lanes::Lanes;
use sim_core::physics::{BodyKind, Shape};

use super::Described;
use crate::scene::{Content, SharedShape};

/// How far past its surface a body finds contacts.
const SKIN_METRES: f32 = 0.02;

/// Bodies that are added at one place on different ticks push each other away, so they count as this many to a cell.
const MOST_MET_LATER: u64 = 1;

/// Pieces of ground, by each dynamic body.
const MOST_GROUND_MET: u64 = 4;

/// A generous guess: a dense heap, with more for bodies that are tiny, thin, long, or that start inside each other.
pub(super) fn contacts_and_pairs(bodies: &[Described]) -> (u64, u64) {
    /// Small scenes get room for everything to touch everything.
    const SPARE: u64 = 4096;
    let heap = Capacities::for_bodies(1);
    let (mut contacts, mut pairs, mut dynamic, mut stored, mut ground) = (SPARE, SPARE, 0, 0, 0);
    let mut cells = HashMap::<_, u64>::new();
    for Described { body, shared, form, tick } in bodies {
        stored += u64::from(shared.is_some());
        let Some(half) = half_extents(body.shape, shared.as_ref()) else {
            (contacts, pairs) = (contacts + 6, pairs + 8);
            continue;
        };
        let (thickness, reach) = (half.min_element(), half.max_element());
        // Bodies of about one size that share a cell of that size overlap, as do those in the cells around. A
        // body never meets its own other forms.
        let size = f32::from_bits(thickness.to_bits() & 0x7F80_0000);
        let cell = (*form, size.to_bits(), (body.position / size).to_array().map(|it| Lanes::floor(it) as i64));
        let [at_once, ever] =
            [Some(*tick), None].map(|tick| *cells.entry((cell, tick)).and_modify(|others| *others += 1).or_default());
        let crowd = at_once + (ever - at_once).min(MOST_MET_LATER);
        if body.kind != BodyKind::Dynamic {
            ground += 1 + 8 * crowd;
            continue;
        }
        (contacts, pairs) = (contacts + crowd * 32, pairs + crowd * 64);
        let tiny = Lanes::min(((half + SKIN_METRES) / half).element_product(), 64.0);
        let long = Lanes::min(reach / thickness, 16.0);
        // Planks that lie across each other, or the arms of a compound, reach more neighbours still.
        let slender = Lanes::min(reach / thinnest(body.shape, shared.as_ref()), 64.0);
        contacts += (heap.contacts as f32 * tiny * Lanes::sqrt(slender)) as u64 * if shared.is_some() { 2 } else { 1 };
        // So do the bounds of a compound whose arms are thin, while it falls.
        pairs +=
            (heap.pairs as f32 * tiny * if shared.is_some() { Lanes::max(long, 0.5 * slender) } else { long }) as u64;
        dynamic += 1;
    }
    // The ground adds only as much as there are bodies to meet it.
    let ground = ground.min(SPARE + MOST_GROUND_MET * dynamic);
    (contacts, pairs) = (contacts + 4 * ground, pairs + 8 * ground);
    let possible = dynamic * (bodies.len() as u64).saturating_sub(1) - dynamic * dynamic.saturating_sub(1) / 2;
    // Each direction in which two stored shapes touch is a contact.
    (contacts.min(possible + 63 * possible.min(bodies.len() as u64 * stored)), pairs.min(possible))
}

/// The least half extent of any of its parts.
fn thinnest(shape: Shape, shared: Option<&SharedShape>) -> f32 {
    match shared.map(|shared| &*shared.0) {
        Some(Content::Compound(parts)) => {
            parts.iter().map(|(part, inner)| thinnest(part.shape, inner.as_ref())).fold(f32::MAX, Lanes::min)
        }
        _ => half_extents(shape, shared).map_or(f32::MAX, Vec3::min_element),
    }
}

/// Roughly. Triangles have none.
fn half_extents(shape: Shape, shared: Option<&SharedShape>) -> Option<Vec3> {
    let of_corners = |corners: &mut dyn Iterator<Item = Vec3>| {
        let (least, most) = corners.fold((Vec3::MAX, Vec3::MIN), |(least, most), it| (least.min(it), most.max(it)));
        Some(((most - least) * 0.5).max(Vec3::splat(1e-4)))
    };
    match (shape, shared.map(|shared| &*shared.0)) {
        (_, Some(Content::Hull(points))) => of_corners(&mut points.iter().copied()),
        (_, Some(Content::Compound(parts))) => of_corners(&mut parts.iter().flat_map(|(part, inner)| {
            let half = half_extents(part.shape, inner.as_ref()).unwrap_or_default();
            [part.position - half, part.position + half]
        })),
        (Shape::Sphere { radius }, None) => Some(Vec3::splat(radius)),
        (Shape::Capsule { radius, half_length }, None) => Some(Vec3::new(radius, radius + half_length, radius)),
        (Shape::Cylinder { radius, half_height } | Shape::Cone { radius, half_height }, None) => {
            Some(Vec3::new(radius, half_height, radius))
        }
        (Shape::Box { half_extents }, None) => Some(half_extents),
        _ => None,
    }
}
