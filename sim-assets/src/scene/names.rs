//! What each name in a scene stands for, so that a fault in its use is found at load.

use std::collections::HashMap;
use std::sync::Arc;

use sim_core::physics::{BodyDef, BodyId, CharacterDef, ColliderDef, JointDef};

use super::SceneCollider;
use super::resumed::Resumed;
use super::value::{Fault, Value, unknown};

/// The first thing that has a name. A collider counts only if nothing else has it.
#[derive(Clone)]
pub(super) enum Bearer {
    /// And whether its shape is a mesh or a height field.
    Body(BodyDef, bool),
    Character(CharacterDef),
    Joint(Box<JointDef>),
    Vehicle,
    /// As for a body.
    Collider(ColliderDef, bool),
}

/// One body or character that is there from the start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum BodyRef {
    Named(Arc<str>),
    /// It is sure to get the handle that the file gives it.
    Handle(BodyId),
}

impl BodyRef {
    /// Its name, or else `#` and its index.
    pub fn label(&self) -> Arc<str> {
        match self {
            Self::Named(name) => Arc::clone(name),
            Self::Handle(body) => format!("#{}", body.index()).into(),
        }
    }
}

/// A body or a character that has a handle.
struct Indexed {
    handle: BodyId,
    name: Option<Arc<str>>,
    is_character: bool,
    is_chassis: bool,
}

struct Entry {
    first: Bearer,
    /// Apart from colliders.
    count: u64,
    /// If any colliders have it, whether one of them is a mesh or a height field.
    colliders: Option<bool>,
    /// Whether an event adds it, so that it is absent at the start.
    is_late: bool,
    /// Whether a vehicle has it, or its body does.
    has_wheels: bool,
    is_chassis: bool,
}

impl Entry {
    fn new(first: Bearer) -> Self {
        Self { first, count: 0, colliders: None, is_late: false, has_wheels: false, is_chassis: false }
    }
}

#[derive(Default)]
pub(super) struct Names {
    entries: HashMap<Arc<str>, Entry>,
    by_index: HashMap<u32, Indexed>,
}

impl Names {
    /// Notes `count` things that have the `name` of a table, if it has one.
    pub fn add(&mut self, table: Value<'_>, bearer: Bearer, count: u64) -> Result<Option<Arc<str>>, Fault> {
        let Some(value) = table.peek("name") else { return Ok(None) };
        let name: Arc<str> = value.string()?.into();
        let entry = self.entries.entry(Arc::clone(&name)).or_insert_with(|| Entry::new(bearer.clone()));
        if matches!(entry.first, Bearer::Collider(..)) {
            entry.first = bearer;
        }
        entry.count = entry.count.saturating_add(count);
        Ok(Some(name))
    }

    /// Lets the index in a body's or a character's handle stand for it.
    pub fn add_index(&mut self, resumed: Option<Resumed>, name: &Option<Arc<str>>, is_character: bool) {
        if let Some(raw @ [index, _]) = resumed.and_then(|it| it.handle) {
            let indexed = Indexed { handle: bytemuck::cast(raw), name: name.clone(), is_character, is_chassis: false };
            self.by_index.insert(index, indexed);
        }
    }

    /// A vehicle may share its body's name, and be driven by that.
    pub fn add_vehicle(&mut self, table: Value<'_>) -> Result<(), Fault> {
        let (body, index) = (table.peek("body"), table.peek("body").and_then(|body| body.bits().ok()));
        if let Some((body, indexed)) = body.zip(index.and_then(|index| self.by_index.get_mut(&index)))
            && (indexed.is_character || std::mem::replace(&mut indexed.is_chassis, true))
        {
            return Err(body.fault("this `body` is a character, or is already the body of a vehicle"));
        }
        let body = body.filter(|_| index.is_none());
        if let Some(body) = body
            && self.entries.get_mut(body.string()?).is_some_and(|it| std::mem::replace(&mut it.is_chassis, true))
        {
            return Err(body.fault(format!("`{}` is already the body of a vehicle", body.string()?)));
        }
        for value in table.peek("name").into_iter().chain(body) {
            self.entries.entry(value.string()?.into()).or_insert(Entry::new(Bearer::Vehicle)).has_wheels = true;
        }
        Ok(())
    }

    pub fn has_wheels(&self, name: &str) -> bool {
        self.entries.get(name).is_some_and(|entry| entry.has_wheels)
    }

    pub fn add_collider(&mut self, collider: &SceneCollider) {
        let (Some(name), is_surface) = (&collider.name, collider.is_surface()) else { return };
        let first = || Entry::new(Bearer::Collider(collider.definition, is_surface));
        *self.entries.entry(Arc::clone(name)).or_insert_with(first).colliders.get_or_insert_default() |= is_surface;
    }

    /// From here on, the name is that of bodies.
    pub fn detach(&mut self, value: Value<'_>) -> Result<Arc<str>, Fault> {
        let (name, _) = self.find(value)?;
        let entry = self.entries.get_mut(&name).expect("it was just found");
        match entry.colliders {
            None => {
                return Err(
                    value.fault(format!("`detach` must name one of a body's `colliders`, and `{name}` is none"))
                );
            }
            Some(true) => {
                return Err(value.fault(format!("`{name}` cannot be detached: {}", sim_core::Error::DynamicMesh)));
            }
            Some(false) => {}
        }
        if let Bearer::Collider(collider, _) = entry.first {
            entry.first = Bearer::Body(BodyDef::dynamic(collider.shape).with_mass(1.0), false);
        }
        Ok(name)
    }

    pub fn find(&self, value: Value<'_>) -> Result<(Arc<str>, &Bearer), Fault> {
        let name = value.string()?;
        let (name, entry) = self.entries.get_key_value(name).ok_or_else(|| {
            // In order, so that the same one of several that are as near is suggested each time.
            let known = std::collections::BTreeSet::from_iter(self.entries.keys().map(|it| &**it));
            value.fault(unknown(
                if value.key() == "detach" { "collider name" } else { "body name" },
                name,
                known.into_iter(),
            ))
        })?;
        Ok((Arc::clone(name), &entry.first))
    }

    pub fn make_late(&mut self, value: Value<'_>) -> Result<(), Fault> {
        let (name, Bearer::Body(..)) = self.find(value)? else { return Err(value.fault("`add` must name a body")) };
        self.entries.entry(name).and_modify(|entry| entry.is_late = true);
        Ok(())
    }

    pub fn is_late(&self, name: &str) -> bool {
        self.entries.get(name).is_some_and(|entry| entry.is_late)
    }

    /// The same as the next, or the index in the handle of one.
    pub fn body(&self, value: Value<'_>, what: &str) -> Result<BodyRef, Fault> {
        let Ok(index) = value.bits() else { return self.one_body(value, what).map(BodyRef::Named) };
        let cause = match self.by_index.get(&index) {
            Some(Indexed { name: Some(name), .. }) if self.is_late(name) => "is added later, by an event",
            Some(indexed) => return Ok(BodyRef::Handle(indexed.handle)),
            None => "is not the index in any body's `handle`",
        };
        Err(value.fault(format!("the {what} must name one body, but {index} {cause}")))
    }

    /// A name that just one body or character has, from the start, for a table that is called `what`.
    pub fn one_body(&self, value: Value<'_>, what: &str) -> Result<Arc<str>, Fault> {
        let (name, _) = self.find(value)?;
        let cause = match self.entries[&name] {
            Entry { first: Bearer::Joint(_), .. } => "is a joint".to_owned(),
            Entry { first: Bearer::Collider(..), .. } => "is a collider: name its body".to_owned(),
            Entry { first: Bearer::Vehicle, .. } => "is a vehicle: name its body".to_owned(),
            Entry { is_late: true, .. } => "is added later, by an event".to_owned(),
            Entry { count: 1, .. } => return Ok(name),
            Entry { count, .. } => format!("is the name of {count} bodies, through `repeat` or by sharing it"),
        };
        Err(value.fault(format!("the {what} must name one body, but `{name}` {cause}")))
    }
}
