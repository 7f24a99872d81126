//! Turns a scene's entities into a world's streams.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sim_core::glam::{Quat, Vec3};
use sim_core::memory::HeapRegion;
use sim_core::particles::Pool;
use sim_core::physics::{BodyDef, BodyId, BodyKind, CharacterDef, ColliderDef, Joint, JointDef};
use sim_core::{OwnedWorld, World};

use super::character::Stride;
use super::event::{Action, Change};
use super::joint::ResumedJoint;
use super::names::BodyRef;
use super::resumed::Resumed;
use super::shape::ShapeCache;
use super::stage::{LateBody, Place};
use super::wreckage::{Tracked, Wreckage};
use super::{
    Between, Colliders, Emitter, Late, ModelShape, Name, Order, Question, Scene, SharedShape, Stage, Walk, fabric,
    joint, stored,
};
use crate::Error;

type Built = Result<(), sim_core::Error>;

struct Builder<'a, 'r> {
    scene: &'a Scene,
    world: World<'r>,
    stage: Stage,
    shapes: ShapeCache,
    /// Each with the number of its island.
    sleepers: Vec<(u32, BodyId)>,
}

impl Scene {
    /// Starts a world in `region`, which must have room for [`capacities`](Self::capacities), and fills it.
    pub fn realise<'r>(&self, region: &'r mut [u8]) -> Result<(World<'r>, Stage), Error> {
        let in_file = |cause| Error::new(&self.source.path, cause);
        let world = World::new(region, &self.capacities()?, &self.settings).map_err(in_file)?;
        let stage = Stage {
            growths: self.growths()?,
            tables: Arc::clone(&self.tables),
            path: self.source.path.clone(),
            ..Stage::default()
        };
        let mut builder = Builder { scene: self, world, stage, shapes: ShapeCache::default(), sleepers: Vec::new() };
        let steps = [
            Builder::handles,
            Builder::stored_shapes,
            Builder::particles,
            Builder::bodies,
            Builder::characters,
            Builder::joints,
            Builder::vehicles,
            Builder::waters,
            Builder::cloths,
            Builder::events,
            Builder::questions,
            Builder::sleep,
        ];
        steps.into_iter().try_for_each(|step| step(&mut builder)).map_err(in_file)?;
        let stored = |model: &ModelShape| Some((builder.shapes.find(&model.shared)?, model.clone()));
        builder.stage.models = self.source.models.iter().filter_map(stored).collect();
        builder.stage.game_bytes = builder.world.game.used();
        Ok((builder.world, builder.stage))
    }

    /// The same, in a region of its own, which grows as [far as the scene allows](Self::limit_growth).
    pub fn realise_owned(&self) -> Result<(OwnedWorld, Stage), Error> {
        let in_file = |cause| Error::new(&self.source.path, cause);
        let mut region = HeapRegion::new(&self.capacities()?).map_err(in_file)?;
        let (_, stage) = self.realise(&mut region)?;
        let mut world = OwnedWorld::resume(region).map_err(in_file)?;
        self.limit_growth(&mut world);
        Ok((world, stage))
    }

    /// Keeps an owned world from raising the capacities that the scene sets. Those are limits, so to drop work there is no panic.
    pub fn limit_growth(&self, world: &mut World<'_>) {
        for capacity in sim_core::Capacity::OF_A_TICK.into_iter().filter(|&it| self.sets(it)) {
            world.limit_growth(capacity, 0);
            world.set_panic_on_drop(false);
        }
    }

    /// Calls `each` with the entities that have the components `Q`, in [`Order`], until it fails.
    pub(super) fn in_order<Q: hecs::Query, E>(
        &self,
        mut each: impl FnMut(Q::Item<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut query = self.entities.query::<(&Order, Q)>();
        let mut entities: Vec<_> = query.iter().collect();
        entities.sort_by_key(|entity| entity.0);
        entities.into_iter().try_for_each(|entity| each(entity.1))
    }
}

impl Builder<'_, '_> {
    fn handles(&mut self) -> Built {
        let (world, it) = (&mut self.world, &self.scene.foretold);
        self.scene.random.into_iter().for_each(|random| *world.random() = random);
        world.physics.foretell_handles([&it.bodies, &it.colliders, &it.joints, &it.waters].map(Vec::as_slice))?;
        world.cloths.foretell_handles(it.cloths.each_ref().map(Vec::as_slice))?;
        world.particles.foretell_handles(&it.emitters)
    }

    fn stored_shapes(&mut self) -> Built {
        stored::store_at_indices(&self.scene.stored, &mut self.world.physics, &mut self.shapes)?;
        let ids = self.scene.stored.values().filter_map(|it| self.shapes.find(&it.shared));
        ids.for_each(|id| self.stage.handles.keep(id));
        Ok(())
    }

    fn particles(&mut self) -> Built {
        let particles = &mut self.world.particles;
        for (pool, medium) in [Pool::Simulated, Pool::Cosmetic].into_iter().zip(&self.scene.media) {
            particles.set_drag(pool, medium.drag)?;
            particles.set_gravity_scale(pool, medium.gravity_scale.unwrap_or(1.0))?;
            particles.set_planes(pool, &medium.planes)?;
            particles.set_level_collision(pool, medium.level)?;
        }
        self.scene.in_order::<&Emitter, _>(|it| {
            let emitter = particles.add_emitter(&it.spray, it.rate)?;
            it.handle.inspect(|_| self.stage.handles.keep(emitter));
            particles.restore_emitter(emitter, it.velocity, it.owed)
        })
    }

    fn bodies(&mut self) -> Built {
        let room = self.scene.wreckage_room();
        self.stage.wreckage = (room.tracked > 0).then(|| Wreckage::new(&mut self.world, room)).transpose()?;
        type Parts<'a> = (&'a BodyDef, Option<&'a Name>, Option<&'a SharedShape>, Option<&'a Colliders>);
        type Marks<'a> = (Option<&'a Late>, Option<&'a Resumed>);
        self.scene.in_order::<(Parts<'_>, Marks<'_>), sim_core::Error>(
            |((definition, name, shared, listed), (late, resumed))| {
                let mut definition = *definition;
                definition.shape = self.shapes.resolve(&mut self.world.physics, definition.shape, shared)?;
                let (colliders, tracked) = listed.map_or(Ok(Default::default()), |it| self.colliders(it))?;
                let place = if late.is_some() {
                    self.stage.late_bodies.push(LateBody { definition, colliders, tracked, vehicle: None });
                    Place::Late(self.stage.late_bodies.len() - 1)
                } else {
                    let body = self.world.physics.create_at_start(&definition, &colliders)?;
                    self.stage.wreckage.iter().try_for_each(|it| it.track(&mut self.world, body, &tracked))?;
                    resumed.map_or(Ok(()), |it| self.resume(body, definition.rotation, it))?;
                    listed.map_or(Ok(()), |it| self.resume_colliders(body, it))?;
                    Place::Known(body)
                };
                let name = self.enter(name, place);
                self.stage.bodies.push((place, name));
                Ok(())
            },
        )?;
        if !self.stage.late_bodies.is_empty() {
            self.stage.late_handles =
                Some(self.world.game.alloc_slice(self.stage.late_bodies.len(), BodyId::default())?);
        }
        Ok(())
    }

    fn resume(&mut self, body: BodyId, rotation: Quat, resumed: &Resumed) -> Built {
        resumed.handle.inspect(|_| self.stage.handles.keep(body));
        resumed.collider.and(self.world.physics.colliders(body)?.next()).inspect(|&it| self.stage.handles.keep(it));
        self.sleepers.extend(resumed.island.map(|island| (island, body)));
        self.world.physics.restore_body(body, rotation, &resumed.carry)
    }

    fn resume_colliders(&mut self, body: BodyId, Colliders(listed): &Colliders) -> Built {
        let resumed =
            Vec::from_iter(self.world.physics.colliders(body)?.zip(&**listed).filter(|it| it.1.handle.is_some()));
        resumed.into_iter().try_for_each(|(id, collider)| {
            self.stage.handles.keep(id);
            self.world.physics.restore_collider(id, collider.definition.rotation)
        })
    }

    /// Their definitions, and the place of each that is tracked.
    fn colliders(
        &mut self,
        Colliders(all): &Colliders,
    ) -> Result<(Vec<ColliderDef>, Vec<Option<u32>>), sim_core::Error> {
        let each = all.iter().map(|collider| {
            let definition = collider.definition;
            let shape = self.shapes.resolve(&mut self.world.physics, definition.shape, collider.shared.as_ref())?;
            let place = self.stage.wreckage.as_mut().filter(|_| collider.is_tracked()).map(|wreckage| {
                let (place, name) = (wreckage.tracked.len(), collider.name.clone());
                name.iter().for_each(|it| self.stage.groups.entry(Arc::clone(it)).or_default().colliders.push(place));
                wreckage.tracked.push(Tracked { name, breaking_impulse: collider.breaking_impulse });
                place as u32
            });
            Ok((definition.with_shape(shape), place))
        });
        each.collect()
    }

    fn characters(&mut self) -> Built {
        type Parts<'a> = (&'a CharacterDef, Option<&'a Walk>, Option<&'a Name>, Option<&'a Resumed>);
        self.scene.in_order::<Parts<'_>, _>(|(definition, walk, name, resumed)| {
            let character = self.world.physics.create_character(definition)?;
            let name = self.enter(name, Place::Known(character));
            self.stage.characters.push((character, name));
            resumed.map_or(Ok(()), |it| self.resume(character, Quat::IDENTITY, it))?;
            walk.map_or(Ok(()), |walk| self.world.physics.walk(character, walk.0))
        })?;
        let mut place = 0..;
        self.scene.in_order::<(&CharacterDef, Option<&Stride>), _>(|(definition, stride)| {
            let (Some(place), Some(stride)) = (place.next(), stride) else { return Ok(()) };
            let (character, ground) = (self.stage.characters[place].0, stride.ground.as_ref().map(|it| self.find(it)));
            stride.resume(&mut self.world.physics, character, definition.height, ground)
        })
    }

    fn joints(&mut self) -> Built {
        type Parts<'a> = (&'a Between, Option<&'a JointDef>, Option<&'a Name>, Option<&'a ResumedJoint>);
        self.scene.in_order::<Parts<'_>, _>(|(between, definition, name, resumed)| {
            let [a, b] = between.0.each_ref().map(|body| self.find(body));
            let Some(mut definition) = definition.copied() else { return self.world.physics.set_ignored(a, b, true) };
            (definition.a, definition.b) = (a, b);
            let start = self.world.physics.body(a)?.rotation;
            definition.drive = definition.drive.map(|drive| joint::about_own_axes(drive, start));
            let joint = match resumed {
                Some(resumed) => self.world.physics.restore_joint(&definition, &resumed.carry)?,
                None => self.world.physics.add_joint(&definition)?,
            };
            resumed.and_then(|it| it.handle).inspect(|_| self.stage.handles.keep(joint));
            let name = name.map(|name| Arc::clone(&name.0));
            name.iter()
                .for_each(|name| self.stage.groups.entry(Arc::clone(name)).or_default().joints.push((joint, start)));
            self.stage.joints.push((joint, name));
            Ok(())
        })
    }

    fn vehicles(&mut self) -> Built {
        for vehicle in &self.scene.vehicles {
            let body = Some(&vehicle.body).filter(|_| vehicle.handle.is_none());
            let named = body.and_then(|name| self.stage.groups.get(name)).map(|group| group.bodies.clone());
            for place in named.into_iter().flatten().chain(vehicle.handle.map(Place::Known)) {
                match place {
                    Place::Known(body) => vehicle.fit(&mut self.world.physics, body)?,
                    Place::Late(index) => self.stage.late_bodies[index].vehicle = Some(vehicle.clone()),
                }
                for name in vehicle.name.iter().chain(body) {
                    self.stage.groups.entry(Arc::clone(name)).or_default().vehicles.push(place);
                }
                self.stage.vehicles.push((place, vehicle.name.clone()));
            }
        }
        Ok(())
    }

    fn waters(&mut self) -> Built {
        for (water, label) in self.scene.waters.iter().zip(&self.scene.water_labels) {
            let id = self.world.physics.add_water(water)?;
            label.handle.inspect(|_| self.stage.handles.keep(id));
            self.stage.waters.push((id, label.name.clone()));
        }
        Ok(())
    }

    fn cloths(&mut self) -> Built {
        self.world.cloths.set_wind(self.scene.wind)?;
        let fabrics = fabric::store_at_indices(&self.scene.fabrics, &mut self.world.cloths)?;
        fabrics.values().for_each(|&id| self.stage.handles.keep(id));
        for cloth in &self.scene.cloths {
            let mut definition = cloth.definition;
            let stored = cloth.stored.map(|index| Ok(fabrics[&index]));
            definition.fabric = stored.unwrap_or_else(|| self.world.cloths.add_fabric(&cloth.fabric()))?;
            let id = match cloth.carry() {
                Some(carry) => self.world.cloths.restore(&definition, &carry)?,
                None => self.world.cloths.create(&definition)?,
            };
            cloth.handle.inspect(|_| self.stage.handles.keep(id));
            for pin in &cloth.pins {
                let held = pin.on(pin.body.as_ref().map(|body| self.find(body)));
                self.world.cloths.restore_pin(id, pin.point, held)?;
            }
            for (name, points) in &cloth.attached {
                let body = self.stage.named(&self.world, name).next().unwrap_or_default();
                self.world.cloths.pin_to_body(id, points, &self.world.physics, body)?;
            }
            self.stage.cloths.push((id, cloth.name.clone()));
        }
        Ok(())
    }

    fn events(&mut self) -> Built {
        self.stage.events.clone_from(&self.scene.events);
        for event in &mut self.stage.events {
            if let Action::Change(_, change) = &mut event.action
                && let Change::Body { figure: Some((shape, shared)), .. }
                | Change::Collider { figure: Some((shape, shared)), .. } = &mut **change
            {
                *shape = self.shapes.resolve(&mut self.world.physics, *shape, shared.as_ref())?;
            }
        }
        Ok(())
    }

    fn questions(&mut self) -> Built {
        for query in &self.scene.queries {
            let mut question = query.question;
            if let Question::Cast(placed, ..) | Question::Overlap(placed) | Question::Closest(placed, _) = &mut question
            {
                *placed = self.shapes.place(&mut self.world.physics, *placed, query.shared.as_ref())?;
            }
            self.stage.questions.push((question, query.filter));
        }
        Ok(())
    }

    /// Last, since adding things wakes what is near them.
    fn sleep(&mut self) -> Built {
        // An edit may have turned sleep off, or set one of an island moving.
        let physics = &self.world.physics;
        let is_stirred = |body| {
            physics
                .body_verbatim(body)
                .is_ok_and(|(it, carry)| [it.velocity, it.spin, carry.force, carry.torque] != [Vec3::ZERO; 4])
        };
        let stirred = HashSet::<_>::from_iter(self.sleepers.iter().filter(|it| is_stirred(it.1)).map(|it| it.0));
        self.sleepers.retain(|it| self.scene.settings.sleep && !stirred.contains(&it.0));
        self.sleepers.sort_unstable();
        self.world.restore_sleep(&self.sleepers);
        // Jointed bodies sleep as one, which a file that has been edited may not say.
        let (physics, islands) =
            (&mut self.world.physics, HashMap::<_, _>::from_iter(self.sleepers.iter().map(|it| (it.1, it.0))));
        for &(joint, _) in self.stage.joints.iter().filter(|_| !islands.is_empty()) {
            let Joint { a, b, .. } = physics.joint(joint)?;
            let are_dynamic = [physics.body(a)?.kind, physics.body(b)?.kind] == [BodyKind::Dynamic; 2];
            if are_dynamic && islands.get(&a) != islands.get(&b) {
                physics.wake(a).and(physics.wake(b))?;
            }
        }
        Ok(())
    }

    fn find(&self, body: &BodyRef) -> BodyId {
        match body {
            BodyRef::Named(name) => self.stage.named(&self.world, name).next().unwrap_or_default(),
            BodyRef::Handle(handle) => *handle,
        }
    }

    fn enter(&mut self, name: Option<&Name>, place: Place) -> Option<Arc<str>> {
        let Name(name) = name?;
        self.stage.groups.entry(Arc::clone(name)).or_default().bodies.push(place);
        Some(Arc::clone(name))
    }
}
