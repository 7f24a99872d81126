//! Reads a body's `colliders`.

use std::sync::Arc;

use sim_core::Capacity;
use sim_core::physics::{BodyDef, BodyKind, ColliderDef};

use super::handles::Raw;
use super::repeat::{Offset, Repeat};
use super::resumed::MOST_COLLIDERS;
use super::shape::{self, SharedShape};
use super::value::{Fault, Field, Value, fields, keys};

pub(super) const FIELDS: &[Field<ColliderDef>] = fields![
    position: Value::vector,
    rotation: shape::rotation,
    density: Value::number,
    friction: Value::number,
    restitution: Value::number,
    rolling_resistance: Value::number,
    spinning_resistance: |it| it.number().map(Some),
    layer: Value::bits,
    mask: Value::bits,
    sensor: Value::boolean,
];

/// A collider as its scene describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneCollider {
    /// A stored shape in it names nothing, since no world has it yet.
    pub definition: ColliderDef,
    /// Several may share one.
    pub name: Option<Arc<str>>,
    /// An impact of this many newton seconds detaches it.
    pub breaking_impulse: Option<f32>,
    /// What takes the place of its shape.
    #[doc(hidden)]
    pub shared: Option<SharedShape>,
    pub(super) handle: Option<Raw>,
}

/// Those of a body that has them in place of a shape.
#[derive(Clone, Debug)]
pub(super) struct Colliders(pub Arc<[SceneCollider]>);

impl SceneCollider {
    pub(super) fn is_surface(&self) -> bool {
        self.shared.as_ref().is_some_and(SharedShape::is_surface)
    }

    /// Whether its handle must be kept, for a report or an event.
    pub(super) fn is_tracked(&self) -> bool {
        self.name.is_some() || self.breaking_impulse.is_some()
    }
}

pub(super) fn breaking_impulse(value: Value<'_>) -> Result<f32, Fault> {
    let impulse = value.number()?;
    let is_valid = impulse >= 0.0 && impulse.is_finite();
    value.check(is_valid.then_some(impulse).ok_or("`breaking_impulse` must be finite, and not negative"))
}

/// What each leaves out comes from `body`, and from `strength`, which is the body's `breaking_impulse`.
pub(super) fn read_all(list: Value<'_>, body: &BodyDef, strength: Option<f32>) -> Result<Colliders, Fault> {
    let known = keys(FIELDS, &["name", "handle", "shape", "breaking_impulse", "repeat"]);
    let mut colliders = Vec::new();
    for whole in list.list()? {
        let table = whole.table(&known)?;
        let (shape, shared) = shape::read(table.require("shape")?)?;
        let mut collider = SceneCollider {
            definition: ColliderDef::of_body(body).with_shape(shape),
            name: table.get("name").map(|name| name.string().map(Arc::from)).transpose()?,
            breaking_impulse: table.get("breaking_impulse").map(breaking_impulse).transpose()?.or(strength),
            shared,
            handle: table.handle("handle", "collider", MOST_COLLIDERS)?,
        };
        table.fill(&mut collider.definition, FIELDS, ColliderDef::validate)?;
        collider.definition.density *= whole.models.fill_of(collider.shared.as_ref());
        if collider.is_surface() && body.kind == BodyKind::Dynamic {
            return Err(table.require("shape")?.fault(sim_core::Error::DynamicMesh));
        }
        if collider.is_surface() && collider.breaking_impulse.is_some() {
            return Err(table
                .require("shape")?
                .fault("a mesh or height field cannot come off, so it takes no `breaking_impulse`"));
        }
        let copy =
            |offset: Offset| collider.definition.at(offset.added_to(collider.definition.position.into()).as_vec3());
        let repeat = Repeat::read(table, |offset| copy(offset).validate())?;
        let count = repeat.len().saturating_add(colliders.len() as u64);
        table.get("repeat").unwrap_or(whole).check(Capacity::Colliders.check(count))?;
        colliders.extend(repeat.offsets().map(|offset| SceneCollider { definition: copy(offset), ..collider.clone() }));
    }
    if colliders.is_empty() {
        return Err(list.fault("`colliders` is empty: a body needs at least one"));
    }
    let has_mass = |it: &SceneCollider| !it.definition.sensor && it.definition.density > 0.0;
    if body.kind == BodyKind::Dynamic && body.mass.is_none() && !colliders.iter().any(has_mass) {
        return Err(
            list.fault("each of these colliders is a sensor or has no density, so their dynamic body needs a `mass`")
        );
    }
    Ok(Colliders(colliders.into()))
}
