//! Reads a `[[body]]`.

use std::sync::Arc;

use sim_core::glam::BVec3;
use sim_core::physics::{BodyDef, BodyKind, Shape};

use super::collider::{self, Colliders, SceneCollider};
use super::repeat::Repeat;
use super::resumed::{self, Resumed};
use super::shape::{self, Content, Materials, SharedShape};
use super::value::{Fault, Field, Table, Value, fields, keys};
use super::{Late, Name, Order};
use crate::TriangleMesh;

pub(super) const KINDS: &[(&str, BodyKind)] =
    &[("dynamic", BodyKind::Dynamic), ("static", BodyKind::Static), ("kinematic", BodyKind::Kinematic)];

pub(super) const FIELDS: &[Field<BodyDef>] = fields![
    placed;
    kind: |it| it.choice(KINDS),
    rotation: shape::rotation,
    velocity: Value::vector,
    spin: Value::vector,
    density: Value::number,
    friction: Value::number,
    restitution: Value::number,
    rolling_resistance: Value::number,
    spinning_resistance: |it| it.number().map(Some),
    mass: |it| it.number().map(Some),
    centre_of_mass: |it| it.vector().map(Some),
    inertia: |it| it.vector().map(Some),
    linear_damping: Value::number,
    angular_damping: Value::number,
    gravity_scale: Value::number,
    locked_movement: axes,
    locked_turning: axes,
    layer: Value::bits,
    mask: Value::bits,
    sensor: Value::boolean,
    events: Value::boolean,
    one_way: |it| it.vector().map(Some),
    surface_velocity: Value::vector,
];

/// A body and its copies.
pub(super) struct Lattice {
    pub name: Option<Arc<str>>,
    pub first: BodyDef,
    pub shared: Option<SharedShape>,
    pub colliders: Option<Colliders>,
    pub resumed: Option<Resumed>,
    repeat: Repeat,
}

/// Reads a body's keys, apart from its shape.
pub(super) fn fill(table: Table<'_>, body: &mut BodyDef, is_surface: bool) -> Result<(), Fault> {
    // Version 1 has this key. Every body is swept now.
    table.get("bullet").map(Value::boolean).transpose()?;
    // As if static until the end, because a dynamic body's mass depends on more than one key.
    table.fill(body, FIELDS, |body| {
        let mut body = *body;
        body.kind = BodyKind::Static;
        body.validate()
    })?;
    let is_dynamic_mesh = is_surface && body.kind == BodyKind::Dynamic;
    let (keys, verdict) = if is_dynamic_mesh {
        (["shape", "kind"], Err(sim_core::Error::DynamicMesh))
    } else {
        (["density", "shape"], body.validate())
    };
    keys.into_iter().find_map(|key| table.get(key)).map_or(Ok(()), |culprit| culprit.check(verdict))
}

/// Some of the letters x, y and z.
fn axes(value: Value<'_>) -> Result<BVec3, Fault> {
    match value.string()? {
        text if text.chars().all(|letter| "xyz".contains(letter)) => {
            Ok(BVec3::from_array(['x', 'y', 'z'].map(|it| text.contains(it))))
        }
        text => {
            Err(value.fault(format!("locked axes are some of the letters x, y and z, such as \"xz\", not {text:?}")))
        }
    }
}

impl Lattice {
    pub fn level(mesh: Arc<TriangleMesh>) -> Self {
        let (shape, shared) = SharedShape::figure(Content::Mesh(mesh, Materials::default()));
        Self { name: None, first: BodyDef::fixed(shape), shared, colliders: None, resumed: None, repeat: Repeat::ONCE }
    }

    pub fn read(whole: Value<'_>) -> Result<Self, Fault> {
        let own = keys(FIELDS, &["name", "shape", "bullet", "colliders", "breaking_impulse", "repeat"]);
        let table = whole.table(&[&own[..], &resumed::KEYS, &resumed::KEYS_OF_A_BODY].concat())?;
        let (list, strength) = (table.get("colliders"), table.get("breaking_impulse"));
        let (shape, shared) = match (list, table.get("shape"), strength) {
            (Some(_), Some(shape), _) => {
                return Err(shape.fault("a body has `shape` or `colliders`, not both: list this among the colliders"));
            }
            (None, _, Some(strength)) => {
                return Err(strength.fault("`breaking_impulse` is for a body with `colliders`"));
            }
            (Some(_), None, _) => (Shape::Empty, None),
            (None, Some(shape), _) if shape.string().is_ok_and(|it| it == "none") => (Shape::Empty, None),
            (None, ..) => shape::read(table.require("shape")?)?,
        };
        let mut first = BodyDef::dynamic(shape);
        fill(table, &mut first, shared.as_ref().is_some_and(SharedShape::is_surface))?;
        let strength = strength.map(collider::breaking_impulse).transpose()?;
        let colliders = list.map(|list| collider::read_all(list, &first, strength)).transpose()?;
        first.density *= whole.models.fill_of(shared.as_ref());

        let repeat =
            Repeat::read(table, |offset| first.at_precise(offset.added_to(first.precise_position())).validate())?;
        let mut lattice = Self { name: None, first, shared, colliders, resumed: resumed::read(table)?, repeat };
        if let Some(repeat) = table.get("repeat").filter(|_| lattice.colliders().iter().any(|it| it.handle.is_some())) {
            return Err(repeat.fault("the copies that `repeat` makes cannot share a collider's `handle`: leave it out"));
        }
        // Only an impact that is listed can break anything.
        lattice.first.events |= lattice.colliders().iter().any(|it| it.breaking_impulse.is_some());
        Ok(lattice)
    }

    pub fn colliders(&self) -> &[SceneCollider] {
        self.colliders.as_ref().map_or(&[], |it| &it.0)
    }

    pub fn has_surface(&self) -> bool {
        self.shared.as_ref().is_some_and(SharedShape::is_surface) || self.colliders().iter().any(|it| it.is_surface())
    }

    pub fn len(&self) -> u64 {
        self.repeat.len()
    }

    pub fn spawn(&self, entities: &mut hecs::World, is_late: bool) {
        let mut builder = hecs::EntityBuilder::new();
        for offset in self.repeat.offsets() {
            builder
                .add(Order(entities.len()))
                .add(self.first.at_precise(offset.added_to(self.first.precise_position())));
            if let Some(name) = &self.name {
                builder.add(Name(Arc::clone(name)));
            }
            if let Some(shared) = &self.shared {
                builder.add(shared.clone());
            }
            if let Some(colliders) = &self.colliders {
                builder.add(colliders.clone());
            }
            if is_late {
                builder.add(Late);
            } else if let Some(resumed) = self.resumed {
                builder.add(resumed);
            }
            entities.spawn(builder.build());
        }
    }
}
