//! The capacities that follow from a scene.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sim_core::glam::Vec3;
use sim_core::lanes::Lanes;
use sim_core::particles::Pool;
use sim_core::physics::{BodyDef, BodyKind, Shape};
use sim_core::{Capacities, Capacity};

use super::{Emitter, Scene, SharedMesh};
use crate::Error;

/// How far past its surface a body finds contacts.
const SKIN_METRES: f32 = 0.02;

impl Scene {
    /// Room for everything in the scene and for its contacts, except where its `[capacities]` table says otherwise.
    pub fn capacities(&self) -> Result<Capacities, Error> {
        self.size().map_err(|cause| Error::new(&self.source.path, cause))
    }

    fn size(&self) -> Result<Capacities, String> {
        let mut capacities = Capacities::new();
        for (capacity, wanted, is_needed) in self.wants().map_err(|cause| cause.to_string())? {
            let given = self.capacity_overrides.iter().find(|given| given.0 == capacity).map(|given| given.1);
            if let Some(given) = given.filter(|&given| is_needed && u64::from(given) < wanted) {
                return Err(format!(
                    "no room for the scene's {wanted} {capacity}: raise `{capacity}` in [capacities] (now {given})"
                ));
            }
            capacities.set(capacity, given.map_or(capacity.check(wanted), Ok).map_err(|cause| cause.to_string())?);
        }
        self.capacity_overrides.iter().for_each(|&(capacity, count)| capacities.set(capacity, count));
        capacities.validate().map_err(|cause| cause.to_string())?;
        Ok(capacities)
    }

    /// Each capacity's count, and whether the scene cannot even start with less.
    fn wants(&self) -> Result<[(Capacity, u64, bool); 8], sim_core::Error> {
        let (mut seen, mut triangles) = (HashSet::new(), 0);
        for SharedMesh(mesh) in &mut self.entities.query::<&SharedMesh>() {
            triangles += if seen.insert(Arc::as_ptr(mesh)) { mesh.triangles.len() as u64 } else { 0 };
        }
        let (mut emitters, mut simulated, mut cosmetic) = (0, 0_u64, 0_u64);
        for Emitter { spray, rate } in &mut self.entities.query::<&Emitter>() {
            let pool = if spray.pool == Pool::Simulated { &mut simulated } else { &mut cosmetic };
            *pool = pool.saturating_add(spray.most_alive(*rate, self.settings.tick_rate)?);
            emitters += 1;
        }
        let mut query = self.entities.query::<&BodyDef>();
        let bodies: Vec<_> = query.iter().collect();
        let (contacts, pairs) = contacts_and_pairs(&bodies);
        Ok([
            (Capacity::Bodies, bodies.len() as u64, true),
            (Capacity::Meshes, seen.len() as u64, true),
            (Capacity::MeshTriangles, triangles, true),
            (Capacity::Emitters, emitters, true),
            (Capacity::Contacts, contacts.min(Capacity::Contacts.limit().into()), false),
            (Capacity::Pairs, pairs.min(Capacity::Pairs.limit().into()), false),
            (Capacity::Particles, simulated, false),
            (Capacity::CosmeticParticles, cosmetic, false),
        ])
    }
}

/// A generous guess: a dense heap, with more for bodies that are tiny, thin, long, or that start inside each other.
fn contacts_and_pairs(bodies: &[&BodyDef]) -> (u64, u64) {
    /// Small scenes get room for everything to touch everything.
    const SPARE: u64 = 4096;
    let heap = Capacities::for_bodies(1);
    let (mut contacts, mut pairs, mut dynamic, mut meshes) = (SPARE, SPARE, 0, 0);
    let mut cells = HashMap::<_, u64>::new();
    for body in bodies {
        let Some(half) = half_extents(body.shape) else {
            meshes += 1;
            (contacts, pairs) = (contacts + 6, pairs + 8);
            continue;
        };
        let (thickness, reach) = (half.min_element(), half.max_element());
        // Bodies of about one size that share a cell of that size overlap, as do those in the cells around.
        let size = f32::from_bits(thickness.to_bits() & 0x7F80_0000);
        let cell = cells.entry((size.to_bits(), (body.position / size).to_array().map(|it| Lanes::floor(it) as i64)));
        let crowd = cell.and_modify(|others| *others += 1).or_default();
        (contacts, pairs) = (contacts + *crowd * 32, pairs + *crowd * 64);
        if body.kind != BodyKind::Dynamic {
            (contacts, pairs) = (contacts + 4, pairs + 8);
            continue;
        }
        let tiny = Lanes::min(((half + SKIN_METRES) / half).element_product(), 64.0);
        let long = Lanes::min(reach / thickness, 16.0);
        contacts += (heap.contacts as f32 * tiny * Lanes::sqrt(long)) as u64;
        pairs += (heap.pairs as f32 * tiny * long) as u64;
        dynamic += 1;
    }
    let possible = dynamic * (bodies.len() as u64).saturating_sub(1) - dynamic * dynamic.saturating_sub(1) / 2;
    (contacts.min(possible + 5 * dynamic * meshes), pairs.min(possible))
}

fn half_extents(shape: Shape) -> Option<Vec3> {
    match shape {
        Shape::Sphere { radius } => Some(Vec3::splat(radius)),
        Shape::Capsule { radius, half_length } => Some(Vec3::new(radius, radius + half_length, radius)),
        Shape::Box { half_extents } => Some(half_extents),
        _ => None,
    }
}
