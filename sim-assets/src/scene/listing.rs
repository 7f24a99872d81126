//! What a scene holds, as plain values in file order.

use std::convert::Infallible;
use std::sync::Arc;

use sim_core::particles::Spray;
use sim_core::physics::{BodyDef, CharacterDef, JointDef, WaterDef};

use super::names::BodyRef;
use super::{Between, Colliders, Emitter, Name, Scene, SceneCloth, SceneCollider, SceneVehicle, SharedShape};

/// A body as its scene describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneBody {
    /// A stored shape in it names nothing, since no world has it yet.
    pub definition: BodyDef,
    /// Several may share one.
    pub name: Option<Arc<str>>,
    /// Those that it has in place of a shape.
    pub colliders: Arc<[SceneCollider]>,
    /// What takes the place of its shape.
    #[doc(hidden)]
    pub shared: Option<SharedShape>,
}

impl Scene {
    /// Its bodies, with those that an event adds. A level comes first.
    pub fn bodies(&self) -> Vec<SceneBody> {
        type Parts<'a> = (&'a BodyDef, Option<&'a Name>, Option<&'a SharedShape>, Option<&'a Colliders>);
        self.list::<Parts<'_>, _>(|(&definition, name, shared, colliders)| SceneBody {
            colliders: colliders.map_or_else(Arc::default, |it| Arc::clone(&it.0)),
            definition,
            name: name.map(|name| Arc::clone(&name.0)),
            shared: shared.cloned(),
        })
    }

    /// Its characters.
    pub fn characters(&self) -> Vec<CharacterDef> {
        self.list::<&CharacterDef, _>(|&definition| definition)
    }

    /// Its joints, each with the names of its bodies, or `#` and an index. The handles in a definition name nothing.
    pub fn joints(&self) -> Vec<(JointDef, [Arc<str>; 2])> {
        self.list::<(&JointDef, &Between), _>(|(&definition, between)| {
            (definition, between.0.each_ref().map(BodyRef::label))
        })
    }

    /// The names of each two bodies that do not collide.
    pub fn ignored_pairs(&self) -> Vec<[Arc<str>; 2]> {
        self.list::<hecs::Without<&Between, &JointDef>, _>(|between| between.0.each_ref().map(BodyRef::label))
    }

    /// Its vehicles.
    pub fn vehicles(&self) -> &[SceneVehicle] {
        &self.vehicles
    }

    /// Its volumes of water.
    pub fn waters(&self) -> &[WaterDef] {
        &self.waters
    }

    /// Its cloths.
    pub fn cloths(&self) -> &[SceneCloth] {
        &self.cloths
    }

    /// What each emitter sprays, and how many a second.
    pub fn emitters(&self) -> Vec<(Spray, f32)> {
        self.list::<&Emitter, _>(|emitter| (emitter.spray, emitter.rate))
    }

    pub(super) fn list<Q: hecs::Query, T>(&self, describe: impl Fn(Q::Item<'_>) -> T) -> Vec<T> {
        let mut list = Vec::new();
        let Ok(()) = self.in_order::<Q, Infallible>(|entity| {
            list.push(describe(entity));
            Ok(())
        });
        list
    }
}
