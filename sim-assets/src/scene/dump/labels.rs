//! What a dump calls things: their names, and the numbers of bodies and of islands.

use std::collections::HashMap;

use sim_core::World;
use sim_core::physics::{BodyId, ColliderId};

use super::text::Toml;
use crate::scene::Stage;
use crate::scene::handles::{Handle, Raw, raw};

const VEHICLE: &str = "vehicle";

#[derive(Default)]
pub struct Labels<'a> {
    /// The bodies and characters, by index.
    pub bodies: Vec<BodyId>,
    names: HashMap<(&'static str, Raw), &'a str>,
    /// How many bodies, characters and joints have each.
    bearers: HashMap<&'a str, u32>,
    breaking_impulses: HashMap<ColliderId, f32>,
    /// Of each body that is asleep, the least index in its island.
    islands: HashMap<BodyId, u32>,
}

/// How another table names a body.
pub enum Reference<'a> {
    Name(&'a str),
    Index(BodyId),
}

impl<'a> Labels<'a> {
    pub fn new(world: &'a World<'_>, stage: Option<&'a Stage>) -> Self {
        let mut labels = Self { bodies: world.physics.ids().collect(), ..Self::default() };
        labels.bodies.sort_unstable();
        for &first in &labels.bodies {
            let mut next = world.physics.next_in_island(first);
            while let Some(body) = next.filter(|body| !labels.islands.contains_key(body)) {
                labels.islands.insert(body, first.index() as u32);
                next = world.physics.next_in_island(body);
            }
        }
        let Some(stage) = stage else { return labels };
        labels.note(world, stage.bodies(world).chain(stage.characters()));
        labels.note(world, stage.joints());
        labels.names.values().for_each(|name| *labels.bearers.entry(name).or_default() += 1);
        labels.note(world, stage.colliders(world).map(|(id, name)| (id, Some(name))));
        labels.note(world, stage.cloths());
        labels.note(world, stage.waters.iter().map(|(id, name)| (*id, name.as_deref())));
        labels.names.extend(stage.vehicles(world).filter_map(|(id, name)| Some(((VEHICLE, raw(id)), name?))));
        labels.breaking_impulses.extend(stage.wreckage.iter().flat_map(|it| it.breakable(world)));
        labels
    }

    fn note<H: Handle>(&mut self, world: &World<'_>, all: impl Iterator<Item = (H, Option<&'a str>)>) {
        let living = all.filter(|it| it.0.lives_in(world));
        self.names.extend(living.filter_map(|(id, name)| Some(((H::KIND, raw(id)), name?))));
    }

    pub fn name<H: Handle>(&self, id: H) -> Option<&'a str> {
        self.names.get(&(H::KIND, raw(id))).copied()
    }

    pub fn vehicle_name(&self, body: BodyId) -> Option<&'a str> {
        self.names.get(&(VEHICLE, raw(body))).copied()
    }

    pub fn breaking_impulse(&self, collider: ColliderId) -> Option<f32> {
        self.breaking_impulses.get(&collider).copied()
    }

    pub fn island(&self, body: BodyId) -> Option<u32> {
        self.islands.get(&body).copied()
    }

    /// By its name, if nothing else has that.
    pub fn reference(&self, body: BodyId) -> Reference<'a> {
        self.name(body).filter(|name| self.bearers[name] == 1).map_or(Reference::Index(body), Reference::Name)
    }
}

impl Toml for Reference<'_> {
    fn write(&self, out: &mut String) {
        match self {
            Self::Name(name) => name.write(out),
            Self::Index(body) => (body.index() as u32).write(out),
        }
    }
}
