//! Rigid bodies: spheres, capsules and boxes, among static and kinematic triangle meshes.
//!
//! Describe a body with a [`BodyDef`], create it through [`Physics`], and keep its [`BodyId`]. Bodies can be created
//! and removed between any two ticks, with no allocation.

mod bodies;
mod broad_phase;
mod collide;
mod constants;
mod contacts;
mod continuous;
mod geometry;
mod islands;
mod meshes;
mod narrow_phase;
mod solver;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use self::bodies::Bodies;
pub use self::bodies::{Body, BodyDef, BodyId, BodyKind, BodyStreams, Shape};
use self::contacts::Contacts;
use self::geometry::{Aabb, DynamicTree};
pub use self::meshes::MeshId;
use self::meshes::{MeshUse, Meshes};
use crate::memory::Arena;
use crate::memory::slots::Slots;
use crate::memory::state::{Single, state};
use crate::memory::stream::Stream;
use crate::threads::crew::Crew;
use crate::{Capacities, Error, Phase, Settings, TickReport, check};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    gravity: Vec3,
    tick_seconds: f32,
    may_sleep: u32,
    ticks_since_sleep_check: u32,
    /// The awake bodies are this many rows from the first.
    awake: u32,
    /// Holds all bounds that came to rest unseen by the broad phase. Awake bodies in it look for pairs again.
    unseen: Aabb,
}

state! {
    /// A world's rigid bodies and meshes.
    pub struct Physics<'r>(capacities: &Capacities) {
        header: Single<'r, Header> = (),
        slots: Slots<'r> = capacities.bodies,
        bodies: Bodies<'r> = capacities.bodies,
        /// One bit for each slot whose body was removed since the last tick, and whose pairs are still to be ended.
        vacated: Stream<'r, u32> = capacities.bodies.div_ceil(32),
        statics: DynamicTree<'r> = capacities.bodies,
        sleepers: DynamicTree<'r> = capacities.bodies,
        contacts: Contacts<'r> = capacities,
        mesh_uses: Stream<'r, MeshUse> = capacities.meshes,
    }
    outside {
        meshes: Meshes<'r> = capacities,
        marks: Single<'r, Capacities> = (),
    }
}

pub(crate) fn step(
    physics: &mut Physics<'_>,
    scratch: &mut Arena<'_>,
    crew: &Crew<'_>,
    report: &mut TickReport,
    finished: &mut dyn FnMut(Phase),
) {
    report.dropped.pairs = broad_phase::update_pairs(physics, fresh(scratch), crew);
    finished(Phase::BroadPhase);
    report.dropped.contacts = narrow_phase::update_contacts(physics, fresh(scratch), crew);
    physics.raise_marks();
    finished(Phase::NarrowPhase);
    scratch.rewind();
    let solved = solver::solve(physics, scratch, crew);
    report.solved_contacts = solved.contacts;
    finished(Phase::Solver);
    continuous::stop_at_statics(physics, solved.start_rotations, scratch, crew);
    broad_phase::refresh_bounds(physics, crew);
    finished(Phase::Continuous);
    islands::put_to_sleep(physics, fresh(scratch));
    report.awake_bodies = physics.header.awake;
    finished(Phase::Sleep);
}

fn fresh<'a, 'r>(scratch: &'a mut Arena<'r>) -> &'a Arena<'r> {
    scratch.rewind();
    scratch
}

/// The most scratch that any phase takes.
pub(crate) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    const fn larger(a: u64, b: u64) -> u64 {
        if a > b { a } else { b }
    }
    larger(
        larger(broad_phase::scratch_bytes(capacities), narrow_phase::scratch_bytes(capacities)),
        larger(
            solver::scratch_bytes(capacities) + continuous::scratch_bytes(capacities),
            islands::scratch_bytes(capacities),
        ),
    )
}

impl Physics<'_> {
    /// The acceleration of every dynamic body, and of particles.
    pub fn gravity(&self) -> Vec3 {
        self.header.gravity
    }

    /// Changes gravity, which wakes every body.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Error> {
        if check::vector("gravity", gravity)? != self.header.gravity {
            self.header.gravity = gravity;
            self.wake_within(Aabb::EVERYWHERE);
        }
        Ok(())
    }

    /// The length of a tick.
    pub fn tick_seconds(&self) -> f32 {
        self.header.tick_seconds
    }

    pub(crate) fn start(&mut self, settings: &Settings) {
        *self.header = Header {
            gravity: settings.gravity,
            tick_seconds: 1.0 / settings.tick_rate,
            may_sleep: settings.sleep.into(),
            unseen: Aabb::EMPTY,
            ..Header::zeroed()
        };
    }

    pub(crate) fn report_marks(&self, marks: &mut Capacities) {
        let Capacities { bodies, contacts, pairs, meshes, mesh_triangles, .. } = *self.marks;
        *marks = Capacities { bodies, contacts, pairs, meshes, mesh_triangles, ..*marks };
    }

    fn raise_marks(&mut self) {
        let marks = &mut *self.marks;
        marks.bodies = marks.bodies.max(self.bodies.len() as u32);
        marks.contacts = marks.contacts.max(self.contacts.slots_used());
        marks.pairs = marks.pairs.max(self.contacts.pair_count());
        marks.meshes = marks.meshes.max(self.meshes.slots_used());
        marks.mesh_triangles = marks.mesh_triangles.max(self.meshes.triangle_count());
    }

    fn awake(&self) -> usize {
        self.header.awake as usize
    }
}

#[cfg(feature = "internals")]
pub(crate) fn solve_alone(physics: &mut Physics<'_>, scratch: &mut Arena<'_>, crew: &Crew<'_>) {
    solver::solve(physics, fresh(scratch), crew);
}

#[cfg(feature = "internals")]
pub(crate) fn find_contacts_alone(
    physics: &mut Physics<'_>,
    scratch: &mut Arena<'_>,
    crew: &Crew<'_>,
    from: BodyId,
    each: &mut dyn FnMut(Vec3, f32),
) {
    broad_phase::update_pairs(physics, fresh(scratch), crew);
    narrow_phase::update_contacts(physics, fresh(scratch), crew);
    for pair in physics.contacts.pairs.iter() {
        for contact in physics.contacts.chain(pair.contact) {
            let manifold = physics.contacts.manifolds[contact as usize].unpack();
            let normal = Vec3::from(manifold.normal) * if pair.a as usize == from.index() { 1.0 } else { -1.0 };
            let points = usize::from(physics.contacts.links[contact as usize].points);
            manifold.separation[..points].iter().for_each(|&separation| each(normal, separation));
        }
    }
}
