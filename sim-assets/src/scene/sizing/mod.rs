//! The capacities that follow from a scene.

mod colliders;
mod contacts;
mod handles;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sim_core::glam::Vec3;
use sim_core::particles::Pool;
use sim_core::physics::{BodyDef, BodyId, BodyKind, CharacterDef, JointDef, Shape};
use sim_core::{Capacities, Capacity};

use self::contacts::contacts_and_pairs;
use super::event::{Action, Change};
use super::handles::span;
use super::resumed::Resumed;
use super::shape::Figure;
use super::stored::{FILLER_BYTES, span_and_gaps};
use super::value::Patch;
use super::{Between, Emitter, Late, Name, Scene, SceneCloth, SceneVehicle, SharedShape, fabric};
use crate::Error;

/// A body has one form at a time, so after this many changes only those of a new sort add room.
const MOST_SIZED_CHANGES: usize = 4;

/// One form of a body, or one of its colliders.
struct Described {
    body: BodyDef,
    /// What takes the place of its shape.
    shared: Option<SharedShape>,
    /// After how many of its changes it is so.
    form: usize,
    /// When it is first added.
    tick: u64,
}

impl Scene {
    /// Room for everything in the scene and for its contacts, except where its `[capacities]` table says otherwise.
    pub fn capacities(&self) -> Result<Capacities, Error> {
        self.size().map_err(|cause| Error::new(&self.source.path, cause))
    }

    /// Has its world start with at least this room too, for a game's tables and for all else that it adds.
    pub fn reserve(&mut self, room: &Capacities) {
        self.reserved = Some(self.reserved.map_or(*room, |before| larger(&before, room)));
    }

    /// Whether the scene gives this capacity itself, at the start or in an event. It is then a limit, and not a guess.
    pub fn sets(&self, capacity: Capacity) -> bool {
        let raised =
            self.events.iter().filter_map(|it| if let Action::Grow(raised) = &it.action { Some(raised) } else { None });
        raised.flatten().chain(&self.capacity_overrides).any(|given| given.0 == capacity)
    }

    /// The capacities after each event that raises them.
    #[doc(hidden)]
    pub fn growths(&self) -> Result<Vec<(u64, Capacities)>, Error> {
        let (mut capacities, mut growths) = (self.capacities()?, Vec::new());
        for event in &self.events {
            let Action::Grow(raised) = &event.action else { continue };
            let fault = |cause| Error::new(&self.source.path, format!("the event at tick {}: {cause}", event.tick));
            for &(capacity, requested) in raised {
                if requested < capacities.get(capacity) {
                    return Err(fault(sim_core::Error::Shrinking {
                        capacity,
                        now: capacities.get(capacity),
                        requested,
                    }));
                }
                capacities.set(capacity, requested);
            }
            capacities.validate().map_err(fault)?;
            growths.push((event.tick, capacities));
        }
        Ok(growths)
    }

    fn size(&self) -> Result<Capacities, String> {
        let mut capacities = Capacities::new();
        for (capacity, wanted, needed) in self.wants().map_err(|cause| cause.to_string())? {
            let (wanted, needed) = (wanted.max(self.span(capacity)), needed.max(self.span(capacity)));
            let given = self.capacity_overrides.iter().find(|given| given.0 == capacity).map(|given| given.1);
            if let Some(given) = given.filter(|&given| u64::from(given) < needed) {
                return Err(format!(
                    "no room for the scene's {needed} {capacity}: raise `{capacity}` in [capacities] (now {given})"
                ));
            }
            capacities.set(capacity, given.map_or(capacity.check(wanted), Ok).map_err(|cause| cause.to_string())?);
        }
        self.capacity_overrides.iter().for_each(|&(capacity, count)| capacities.set(capacity, count));
        capacities = self.reserved.map_or(capacities, |room| larger(&capacities, &room));
        // A body's only collider takes an index too.
        capacities.colliders =
            capacities.colliders.max((span(&self.foretold.colliders) as u32).saturating_sub(capacities.bodies));
        capacities.validate().map_err(|cause| cause.to_string())?;
        Ok(capacities)
    }

    /// Each capacity's count, and the least that the scene can start with.
    fn wants(&self) -> Result<Vec<(Capacity, u64, u64)>, sim_core::Error> {
        let (mut emitters, mut simulated, mut cosmetic) = (0, 0_u64, 0_u64);
        for Emitter { spray, rate, .. } in &mut self.entities.query::<&Emitter>() {
            let pool = if spray.pool == Pool::Simulated { &mut simulated } else { &mut cosmetic };
            *pool = pool.saturating_add(spray.most_alive(*rate, self.settings.tick_rate)?);
            emitters += 1;
        }
        let (bodies, characters) = (self.describe_bodies(), self.count::<CharacterDef>());
        let (all, late, joints) =
            (self.count::<BodyDef>() + characters, self.count::<Late>(), self.count::<JointDef>());
        let (wreckage, colliders) = (self.wreckage_room(), self.count_colliders());
        let (contacts, pairs) = contacts_and_pairs(&bodies);
        let (shapes, shape_bytes) = self.stored_shapes(&bodies);
        // One touch for each contact, and one for each body in each sensor.
        let sensors = bodies.iter().filter(|it| it.body.sensor).count() as u64;
        let solids = all + colliders;
        let touches = (sensors * solids).min(16 * solids + 4096).max(if bodies.iter().any(|it| it.body.events) {
            contacts.max(all + wreckage.pieces)
        } else {
            0
        });

        let guess = |capacity: Capacity, count: u64| (capacity, count.min(capacity.limit().into()), 0);
        let exact = |capacity, count| (capacity, count, count);
        let (vehicles, wheels) = self.count_vehicles();
        let of_cloths =
            |count: &dyn Fn(&SceneCloth) -> usize| self.cloths.iter().map(|it| count(it) as u64).sum::<u64>();
        let (indices, gaps) = span_and_gaps(&self.fabrics);
        let stored_bytes = self.fabrics.values().map(|it| u64::from(it.definition().bytes())).sum::<u64>();
        let own_bytes = of_cloths(&|it| it.stored.map_or(it.fabric().bytes() as usize, |_| 0));
        let waves = self.entities.query::<&Resumed>().iter().filter(|it| it.carry.wave.is_some()).count();
        Ok(vec![
            exact(Capacity::Waves, waves as u64),
            exact(Capacity::Vehicles, vehicles),
            exact(Capacity::Wheels, wheels),
            exact(Capacity::Waters, self.waters.len() as u64),
            exact(Capacity::Fabrics, indices + of_cloths(&|it| it.stored.is_none().into())),
            exact(Capacity::Cloths, self.cloths.len() as u64),
            (Capacity::FabricBytes, stored_bytes + own_bytes + gaps * u64::from(fabric::FILLER.bytes()), 0),
            exact(
                Capacity::ClothPoints,
                of_cloths(&|it| it.fabric().point_count() * usize::from(!it.definition.cosmetic)),
            ),
            exact(
                Capacity::CosmeticClothPoints,
                of_cloths(&|it| it.fabric().point_count() * usize::from(it.definition.cosmetic)),
            ),
            (Capacity::ClothPins, of_cloths(&|it| it.fabric().pinned.len()), 0),
            (Capacity::Bodies, all + wreckage.pieces, all - late),
            guess(Capacity::StaticBodies, self.count_lasting_statics()),
            exact(Capacity::Colliders, colliders),
            exact(Capacity::Joints, joints),
            exact(Capacity::Characters, characters),
            exact(Capacity::IgnoredPairs, self.count::<Between>() - joints),
            exact(Capacity::Shapes, shapes),
            exact(Capacity::Emitters, emitters),
            exact(Capacity::GameBytes, late * size_of::<BodyId>() as u64 + wreckage.game_bytes()),
            (Capacity::ShapeBytes, shape_bytes, 0),
            guess(Capacity::Contacts, contacts),
            guess(Capacity::Pairs, pairs),
            guess(Capacity::Touches, touches),
            guess(Capacity::Events, touches.max(joints)),
            (Capacity::Particles, simulated, 0),
            (Capacity::CosmeticParticles, cosmetic, 0),
        ])
    }

    /// Those with no name, which no event can change, and with nothing that takes more room. A few are not worth counting.
    fn count_lasting_statics(&self) -> u64 {
        const LEAST: usize = 1024;
        let is_plain = |it: &BodyDef| {
            let (mass, surface) = ((it.mass, it.inertia, it.centre_of_mass), (it.one_way, it.surface_velocity));
            let (motion, locks) =
                ((it.linear_damping, it.angular_damping, it.gravity_scale), it.locked_movement | it.locked_turning);
            it.kind == BodyKind::Static
                && !locks.any()
                && (mass, surface, motion) == ((None, None, None), (None, Vec3::ZERO), (0.0, 0.0, 1.0))
        };
        let count = self.entities.query::<hecs::Without<&BodyDef, &Name>>().iter().filter(|it| is_plain(it)).count();
        if count < LEAST { 0 } else { count as u64 }
    }

    /// And their wheels.
    fn count_vehicles(&self) -> (u64, u64) {
        let (indexed, named): (Vec<_>, Vec<_>) = self.vehicles.iter().partition(|it| it.handle.is_some());
        let count = |vehicle: &&SceneVehicle| vehicle.definition().wheels.len() as u64;
        let wheels = HashMap::<_, _>::from_iter(named.iter().map(|it| (&it.body, count(it))));
        let mut bodies = self.entities.query::<hecs::With<&Name, &BodyDef>>();
        bodies
            .iter()
            .filter_map(|name| wheels.get(&name.0).copied())
            .chain(indexed.iter().map(count))
            .fold((0, 0), |(vehicles, all), wheels| (vehicles + 1, all + wheels))
    }

    fn count<T: hecs::Component>(&self) -> u64 {
        self.entities.query::<&T>().iter().count() as u64
    }

    fn describe_bodies(&self) -> Vec<Described> {
        let additions = self.events.iter().rev().filter_map(|event| match &event.action {
            Action::Add(name) => Some((&**name, event.tick)),
            _ => None,
        });
        let additions = HashMap::<_, _>::from_iter(additions);
        let tick_of = |name: Option<&Name>| name.and_then(|name| additions.get(&*name.0).copied()).unwrap_or(0);
        let mut bodies = Vec::new();
        for (&body, shared, name) in &mut self.entities.query::<(&BodyDef, Option<&SharedShape>, Option<&Name>)>() {
            bodies.push(Described { body, shared: shared.cloned(), form: 0, tick: tick_of(name) });
        }
        for character in &mut self.entities.query::<&CharacterDef>() {
            let body = BodyDef::kinematic(Shape::sphere(1.0)).at(character.position);
            bodies.push(Described { body, shared: None, form: 0, tick: 0 });
        }
        self.add_changed(&mut bodies, tick_of);
        bodies.extend(self.describe_colliders(tick_of));
        bodies
    }

    /// Adds each body again as each event that bears on its contacts leaves it.
    fn add_changed(&self, bodies: &mut Vec<Described>, tick_of: impl Fn(Option<&Name>) -> u64) {
        let sizing = |it: &BodyDef| (it.kind, it.sensor, it.events);
        // They differ in all three, so together they show which of those a patch sets, and to what.
        let probes = [
            BodyDef::dynamic(Shape::sphere(1.0)),
            BodyDef::fixed(Shape::sphere(1.0)).with_sensor(true).with_events(true),
        ];
        let mut changes = HashMap::<&str, Vec<_>>::new();
        for (name, patch, figure) in self.body_changes() {
            let effect = probes.map(|probe| sizing(&patch.applied_to(probe)));
            if figure.is_some() || effect != probes.each_ref().map(sizing) {
                let effect = (effect, figure.map(|figure| figure.1.is_some()));
                let kept = changes.entry(name).or_default();
                if kept.len() < MOST_SIZED_CHANGES || kept.iter().all(|&(other, _, _)| other != effect) {
                    kept.push((effect, patch, figure));
                }
            }
        }
        for (name, body, shared) in &mut self.entities.query::<(&Name, &BodyDef, Option<&SharedShape>)>() {
            for (form, (_, patch, figure)) in (1..).zip(changes.get(&*name.0).into_iter().flatten()) {
                let mut changed = patch.applied_to(*body);
                changed.shape = figure.map_or(body.shape, |figure| figure.0);
                if figure.is_some() || sizing(&changed) != sizing(body) {
                    let shared = figure.map_or(shared.cloned(), |figure| figure.1.clone());
                    bodies.push(Described { body: changed, shared, form, tick: tick_of(Some(name)) });
                }
            }
        }
    }

    fn body_changes(&self) -> impl Iterator<Item = (&str, &Patch<BodyDef>, Option<&Figure>)> {
        self.events.iter().filter_map(|event| {
            let Action::Change(name, change) = &event.action else { return None };
            let Change::Body { patch, figure, .. } = &**change else { return None };
            Some((&**name, patch, figure.as_ref()))
        })
    }

    /// How many there are, and their bytes.
    fn stored_shapes(&self, bodies: &[Described]) -> (u64, u64) {
        let (mut seen, mut bytes) = (HashSet::new(), 0);
        let later = self.events.iter().filter_map(|event| match &event.action {
            Action::Change(_, change) => Some(&change.figure()?.1),
            _ => None,
        });
        let asked = self.queries.iter().map(|it| &it.shared);
        let stored = self.stored.values().map(|it| &it.shared);
        for shape in bodies.iter().map(|it| &it.shared).chain(later).chain(asked).flatten().chain(stored) {
            if !seen.contains(&Arc::as_ptr(&shape.0)) {
                shape.visit(&mut |it| bytes += if seen.insert(Arc::as_ptr(&it.0)) { u64::from(it.bytes()) } else { 0 });
            }
        }
        let (indices, gaps) = span_and_gaps(&self.stored);
        (seen.len() as u64 + gaps, bytes + indices * u64::from(FILLER_BYTES))
    }
}

/// With the room of each, for bodies that move too.
fn larger(a: &Capacities, b: &Capacities) -> Capacities {
    let (mut both, [of_a, of_b]) = (*a, [a, b].map(|it| it.bodies.saturating_sub(it.static_bodies)));
    both.raise_to(b);
    both.with_bodies(both.bodies.max(of_a.max(of_b) + both.static_bodies))
}
