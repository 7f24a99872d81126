//! Rigid bodies, joints, characters, queries and events.
//!
//! Describe a body with a [`BodyDef`], create it through [`Physics`], and keep its [`BodyId`]. Everything can be
//! created, changed and removed between any two ticks, with no allocation.

mod adjacency;
mod bodies;
mod broad_phase;
mod characters;
mod collide;
mod constants;
mod contacts;
mod continuous;
mod events;
mod filter;
mod geometry;
#[cfg(feature = "internals")]
mod invariants;
mod joints;
mod narrow_phase;
mod queries;
mod shapes;
mod showing;
mod sleep;
mod solver;
mod union_find;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use self::adjacency::{Adjacency, Room};
pub(crate) use self::bodies::Owner;
use self::bodies::{Bodies, Extra, History};
pub use self::bodies::{Body, BodyDef, BodyId, BodyKind, BodyStreams};
pub use self::characters::{Character, CharacterDef};
use self::contacts::Contacts;
use self::events::EventLists;
pub use self::events::{BrokenJoint, Contact, Events, Impact, Visit};
use self::geometry::{Aabb, DynamicTree, RefitTree};
#[cfg(feature = "internals")]
pub(crate) use self::invariants::check_invariants;
use self::joints::Joints;
pub use self::joints::{Joint, JointDef, JointId, JointKind, Motor, Spring};
pub use self::queries::{Hit, QueryFilter, Ray};
use self::shapes::Shapes;
pub use self::shapes::{HeightFieldDef, Material, MeshDef, PlacedShape, Shape, ShapeBytes, ShapeId};
pub(crate) use self::showing::Outline;
pub use self::showing::ShapePart;
use crate::lanes::Simd;
use crate::memory::Arena;
use crate::memory::library::Uses;
use crate::memory::slots::Slots;
use crate::memory::state::{Single, Unhashed, state};
use crate::memory::stream::Stream;
use crate::threads::team::ThreadTeam;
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
    impact_speed: f32,
    solver_budget: u32,
}

state! {
    /// A world's rigid bodies, joints, characters and stored shapes.
    pub struct Physics<'r>(capacities: &Capacities) {
        header: Single<'r, Header> = (),
        slots: Slots<'r> = capacities.bodies,
        bodies: Bodies<'r> = capacities.bodies,
        extras: Stream<'r, Extra> = capacities.bodies,
        /// One bit for each slot whose body was removed or changed since the last tick, and whose pairs are still to be
        /// ended.
        vacated: Stream<'r, u32> = capacities.bodies.div_ceil(32),
        statics: DynamicTree<'r> = capacities.bodies,
        sleepers: DynamicTree<'r> = capacities.bodies,
        movers: RefitTree<'r> = capacities.bodies,
        contacts: Contacts<'r> = capacities,
        /// The pairs that the game has set apart.
 ignored: Adjacency<'r> = Room { bodies: capacities.bodies, edges: capacities.ignored_pairs },
        joints: Joints<'r> = capacities,
        characters: Stream<'r, characters::Record> = capacities.characters,
 /// By slot, the index of a character's record.
 character_indices: Stream<'r, u32> = if capacities.characters > 0 { capacities.bodies } else { 0 },
        events: EventLists<'r> = capacities,
        shape_uses: Uses<'r> = capacities.shapes,
        /// By slot, as far as the last body that was given one.
        owners: Stream<'r, Owner> = capacities.bodies,
        /// By slot, the [origin](crate::tables::origin_of) of the table that its owner is a row of.
        owner_origins: Unhashed<'r, u32> = capacities.bodies,
    }
    outside {
        shapes: Shapes<'r> = capacities,
        history: History<'r> = if capacities.draw_bytes > 0 { capacities.bodies } else { 0 },
        marks: Single<'r, Capacities> = (),
    }
}

pub(crate) fn step(
    physics: &mut Physics<'_>,
    scratch: &mut Arena<'_>,
    team: &ThreadTeam<'_>,
    report: &mut TickReport,
    finished: &mut dyn FnMut(Phase),
) {
    let dropped = &mut report.dropped;
    physics.note_poses();
    characters::ride(physics);
    joints::wake_followers(physics);
    dropped.pairs = broad_phase::update_pairs(physics, fresh(scratch), team);
    finished(Phase::BroadPhase);

    dropped.contacts = narrow_phase::update_contacts(physics, fresh(scratch), team);
    events::list_impacts(physics, fresh(scratch), dropped);
    physics.raise_marks();
    finished(Phase::NarrowPhase);

    scratch.rewind();
    let solved = solver::solve(physics, scratch, team);
    (report.solved_contacts, report.effort) = (solved.contacts, solved.effort);
    finished(Phase::Solver);

    continuous::stop_fast_bodies(physics, solved.start_rotations, scratch, team);
    broad_phase::refresh_bounds(physics, fresh(scratch), team);
    finished(Phase::Continuous);

    characters::advance(physics);
    finished(Phase::Characters);

    dropped.events += joints::break_overloaded(physics);
    events::list_contacts(physics, fresh(scratch), dropped);
    sleep::put_to_sleep(physics, fresh(scratch));
    report.awake_bodies = physics.header.awake;
    finished(Phase::Sleep);

    events::list_visits_and_sleep(physics, fresh(scratch), dropped);
    physics.raise_marks();
    finished(Phase::Events);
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
            larger(sleep::scratch_bytes(capacities), events::scratch_bytes(capacities)),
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
            impact_speed: settings.impact_speed,
            solver_budget: settings.solver_budget,
            ..Header::zeroed()
        };
    }

    pub(crate) fn simd(&self) -> Simd {
        self.shapes.backend.0
    }

    pub(crate) fn set_simd(&mut self, simd: Simd) {
        self.shapes.backend.0 = simd;
    }

    /// Those of the capacities that are the physics' own. The rest are zero.
    pub(crate) fn marks(&self) -> Capacities {
        *self.marks
    }

    fn raise_marks(&mut self) {
        let marks = &mut *self.marks;
        marks.bodies = marks.bodies.max(self.bodies.len() as u32);
        marks.contacts = marks.contacts.max(self.contacts.slots_used());
        marks.pairs = marks.pairs.max(self.contacts.pair_count());
        marks.joints = marks.joints.max(self.joints.list.len() as u32);
        marks.characters = marks.characters.max(self.characters.len() as u32);
        marks.ignored_pairs = marks.ignored_pairs.max(self.ignored.len() as u32);
        self.events.raise_marks(marks);
        self.shapes.raise_marks(marks);
    }

    fn awake(&self) -> usize {
        self.header.awake as usize
    }
}

#[cfg(feature = "internals")]
pub(crate) fn solve_alone(physics: &mut Physics<'_>, scratch: &mut Arena<'_>, team: &ThreadTeam<'_>) {
    solver::solve(physics, fresh(scratch), team);
}

#[cfg(feature = "internals")]
pub(crate) fn find_contacts_alone(
    physics: &mut Physics<'_>,
    scratch: &mut Arena<'_>,
    team: &ThreadTeam<'_>,
    from: BodyId,
    each: &mut dyn FnMut(Vec3, f32),
) {
    broad_phase::update_pairs(physics, fresh(scratch), team);
    narrow_phase::update_contacts(physics, fresh(scratch), team);
    for pair in physics.contacts.pairs.iter() {
        for contact in physics.contacts.chain(pair.contact) {
            let manifold = physics.contacts.manifolds[contact as usize].unpack();
            let normal = Vec3::from(manifold.normal) * if pair.a as usize == from.index() { 1.0 } else { -1.0 };
            let points = usize::from(physics.contacts.links[contact as usize].points);
            manifold.separation[..points].iter().for_each(|&separation| each(normal, separation));
        }
    }
}
