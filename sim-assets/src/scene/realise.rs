//! Bakes a scene's entities into a world's streams.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use sim_core::World;
use sim_core::particles::Pool;
use sim_core::physics::{BodyDef, BodyId, Shape};

use super::{Emitter, Name, Order, Scene, SharedMesh};
use crate::Error;

type NamedBody = (BodyId, Option<Arc<str>>);

/// What became of a scene's entities, and the events that are to befall them. It never changes, so it needs no snapshot.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    bodies: Vec<NamedBody>,
    /// By tick, then in file order.
    removals: Vec<(u64, BodyId)>,
}

impl Scene {
    /// Starts a world in `region`, which must have room for [`capacities`](Self::capacities), and fills it.
    pub fn realise<'r>(&self, region: &'r mut [u8]) -> Result<(World<'r>, Stage), Error> {
        let in_file = |cause| Error::new(&self.source.path, cause);
        let mut world = World::new(region, &self.capacities()?, &self.settings).map_err(in_file)?;
        self.bake_particles(&mut world).map_err(in_file)?;
        let bodies = self.bake_bodies(&mut world).map_err(in_file)?;

        let mut named = HashMap::<&str, Vec<BodyId>>::new();
        for (id, name) in bodies.iter().filter_map(|(id, name)| Some((*id, name.as_deref()?))) {
            named.entry(name).or_default().push(id);
        }
        let mut events: Vec<_> = self.removals.iter().collect();
        events.sort_by_key(|event| event.0);
        let ids_of =
            |(tick, name): &(u64, Arc<str>)| named.remove(&**name).into_iter().flatten().zip(std::iter::repeat(*tick));
        let removals = events.into_iter().flat_map(ids_of).map(|(id, tick)| (tick, id)).collect();
        Ok((world, Stage { bodies, removals }))
    }

    fn bake_bodies(&self, world: &mut World<'_>) -> Result<Vec<NamedBody>, sim_core::Error> {
        let mut query = self.entities.query::<(&Order, &BodyDef, Option<&Name>, Option<&SharedMesh>)>();
        let mut entities: Vec<_> = query.iter().collect();
        entities.sort_by_key(|entity| entity.0);
        let (mut meshes, mut bodies) = (HashMap::new(), Vec::with_capacity(entities.len()));
        for (_, definition, name, mesh) in entities {
            let mut definition = *definition;
            if let Some(SharedMesh(mesh)) = mesh {
                definition.shape = Shape::Mesh(match meshes.entry(Arc::as_ptr(mesh)) {
                    Entry::Occupied(added) => *added.get(),
                    Entry::Vacant(new) => *new.insert(world.physics.add_mesh(&mesh.vertices, &mesh.triangles)?),
                });
            }
            bodies.push((world.physics.create(&definition)?, name.map(|name| Arc::clone(&name.0))));
        }
        Ok(bodies)
    }

    fn bake_particles(&self, world: &mut World<'_>) -> Result<(), sim_core::Error> {
        for pool in [Pool::Simulated, Pool::Cosmetic] {
            world.particles.set_drag(pool, self.particle_drag)?;
            world.particles.set_planes(pool, &self.particle_planes)?;
        }
        let mut query = self.entities.query::<(&Order, &Emitter)>();
        let mut entities: Vec<_> = query.iter().collect();
        entities.sort_by_key(|entity| entity.0);
        entities.into_iter().try_for_each(|(_, it)| world.particles.add_emitter(&it.spray, it.rate).map(drop))
    }
}

impl Stage {
    /// Every body that the scene started with, and its name, in file order. A level comes first.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = (BodyId, Option<&str>)> {
        self.bodies.iter().map(|(id, name)| (*id, name.as_deref()))
    }

    /// The bodies called `name`.
    pub fn named(&self, name: &str) -> impl Iterator<Item = BodyId> {
        self.bodies().filter(move |body| body.1 == Some(name)).map(|body| body.0)
    }

    /// Applies the events that come just before the world's next tick. It does not allocate.
    pub fn apply_events(&self, world: &mut World<'_>) {
        let now = world.ticks();
        let due = self.removals[self.removals.partition_point(|removal| removal.0 < now)..].iter();
        for &(_, body) in due.take_while(|removal| removal.0 == now) {
            // The game may have removed it already.
            _ = world.physics.remove(body);
        }
    }
}
