//! Reads a `[[body]]`.

use std::sync::Arc;

use sim_core::glam::{BVec3, Vec3};
use sim_core::physics::{BodyDef, BodyKind, Shape};

use super::collider::{self, Colliders, SceneCollider};
use super::shape::{self, Content, Materials, SharedShape};
use super::value::{Fault, Field, Table, Value, fields, keys};
use super::{Late, Name, Order};
use crate::TriangleMesh;

const KINDS: &[(&str, BodyKind)] =
    &[("dynamic", BodyKind::Dynamic), ("static", BodyKind::Static), ("kinematic", BodyKind::Kinematic)];

pub(super) const FIELDS: &[Field<BodyDef>] = fields![
    kind: |it| it.choice(KINDS),
    position: Value::vector,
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
    bullet: Value::boolean,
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
    count: [u64; 3],
    step: Vec3,
}

/// Reads a body's keys, apart from its shape.
pub(super) fn fill(table: Table<'_>, body: &mut BodyDef, is_surface: bool) -> Result<(), Fault> {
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
        Self { name: None, first: BodyDef::fixed(shape), shared, colliders: None, count: [1; 3], step: Vec3::ZERO }
    }

    pub fn read(whole: Value<'_>) -> Result<Self, Fault> {
        let table = whole.table(&keys(FIELDS, &["name", "shape", "colliders", "breaking_impulse", "repeat"]))?;
        let (list, strength) = (table.get("colliders"), table.get("breaking_impulse"));
        let (shape, shared) = match (list, table.get("shape"), strength) {
            (Some(_), Some(shape), _) => {
                return Err(shape.fault("a body has `shape` or `colliders`, not both: list this among the colliders"));
            }
            (None, _, Some(strength)) => {
                return Err(strength.fault("`breaking_impulse` is for a body with `colliders`"));
            }
            (Some(_), None, _) => (Shape::Empty, None),
            (None, ..) => shape::read(table.require("shape")?)?,
        };
        let mut first = BodyDef::dynamic(shape);
        fill(table, &mut first, shared.as_ref().is_some_and(SharedShape::is_surface))?;
        let strength = strength.map(collider::breaking_impulse).transpose()?;
        let colliders = list.map(|list| collider::read_all(list, &first, strength)).transpose()?;
        first.density *= whole.models.fill_of(shared.as_ref());

        let mut lattice = Self { name: None, first, shared, colliders, count: [1; 3], step: Vec3::ZERO };
        // Only an impact that is listed can break anything.
        lattice.first.events |= lattice.colliders().iter().any(|it| it.breaking_impulse.is_some());
        if let Some(value) = table.get("repeat") {
            let repeat = value.table(&["count", "step"])?;
            lattice.count = repeat.get("count").map_or(Ok([1; 3]), |it| it.array(|count| count.whole(u64::MAX)))?;
            lattice.step = repeat.get("step").map_or(Ok(Vec3::ZERO), Value::vector)?;
            if !lattice.step.is_finite() {
                return Err(value.fault(format!("step must be finite, not {}", lattice.step)));
            }
            // Too many copies is the greater fault, and the caller reports it.
            if lattice.len() <= sim_core::Capacity::Bodies.limit().into() {
                let last = lattice.copy(lattice.count.map(|count| count.saturating_sub(1)));
                value.check(last.validate().map_err(|cause| format!("the last copy's {cause}")))?;
            }
        }
        Ok(lattice)
    }

    pub fn colliders(&self) -> &[SceneCollider] {
        self.colliders.as_ref().map_or(&[], |it| &it.0)
    }

    pub fn has_surface(&self) -> bool {
        self.shared.as_ref().is_some_and(SharedShape::is_surface) || self.colliders().iter().any(|it| it.is_surface())
    }

    pub fn len(&self) -> u64 {
        self.count.into_iter().fold(1, u64::saturating_mul)
    }

    pub fn spawn(&self, entities: &mut hecs::World, is_late: bool) {
        let (mut builder, [across, up, _]) = (hecs::EntityBuilder::new(), self.count);
        for index in 0..self.len() {
            builder.add(Order(entities.len())).add(self.copy([
                index % across,
                index / across % up,
                index / across / up,
            ]));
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
            }
            entities.spawn(builder.build());
        }
    }

    fn copy(&self, place: [u64; 3]) -> BodyDef {
        self.first.at(self.first.position + self.step * Vec3::from_array(place.map(|steps| steps as f32)))
    }
}
