//! The shapes of a scene's bodies: their meshes, their bounds, and which are in the way.

use std::collections::HashMap;

use sim_assets::Geometry;
use sim_assets::scene::Scene;
use sim_core::glam::{DVec3, Quat, Vec3};
use sim_core::physics::{BodyId, BodyKind, ColliderDef, ColliderId, Shape, ShapeId};
use sim_core::{Error, Transform, World};

use crate::orbit::corners;

/// What has one mesh. All but capsules and stored shapes are scaled from one of each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Cube,
    Ball,
    Cylinder,
    Cone,
    /// The bits of its radius and half length.
    Capsule([u32; 2]),
    Stored(ShapeId),
    /// The bits of its half extents. Its chequers are not stretched.
    Slab([u32; 3]),
}

/// One collider, with what its look depends on.
pub struct Solid {
    pub id: ColliderId,
    pub body: BodyId,
    pub kind: BodyKind,
    pub definition: ColliderDef,
}

impl Solid {
    pub fn all(world: &World<'_>) -> impl Iterator<Item = Self> {
        let physics = &world.physics;
        physics.ids().filter_map(|body| Some((body, physics.body(body).ok()?.kind))).flat_map(move |(body, kind)| {
            let describe =
                move |id| physics.collider_definition(id).map(|definition| Self { id, body, kind, definition });
            physics.colliders(body).into_iter().flatten().flat_map(describe)
        })
    }

    /// Where it is, if its body is at `body`.
    pub fn transform(&self, body: Transform) -> Transform {
        body * Transform::new(self.definition.position, self.definition.rotation, Vec3::ONE)
    }
}

/// Around what moves, and the ground if it is near below. If nothing does, around everything.
pub fn bounds(scene: &Scene, world: &World<'_>) -> Result<[DVec3; 2], Error> {
    let bodies = world.physics.ids().flat_map(|it| world.physics.body(it));
    let first = bodies.min_by_key(|it| it.kind == BodyKind::Static).map(|it| it.position);
    let origin = first.or(scene.emitters().first().map(|it| it.0.position)).unwrap_or_default();
    Ok(bounds_from(origin, scene, world)?.map(|corner| origin.as_dvec3() + corner.as_dvec3()))
}

fn bounds_from(origin: Vec3, scene: &Scene, world: &World<'_>) -> Result<[Vec3; 2], Error> {
    let measure = |point: DVec3| (point - origin.as_dvec3()).as_vec3();
    let (mut moving, mut still, mut reaches) = (Vec::new(), Vec::new(), HashMap::new());
    for solid in Solid::all(world) {
        let transform = solid.transform(world.physics.interpolated_from(origin, solid.body, 1.0)?);
        let (form, scale) = form_of(&solid, false);
        let [least, most] = match reaches.get(&form) {
            Some(&known) => known,
            None => {
                *reaches.entry(form).or_insert(around(geometry(world, form)?.primitive().positions.iter().copied()))
            }
        };
        if solid.kind == BodyKind::Static { &mut still } else { &mut moving }
            .extend(corners([least, most]).map(|it| transform.point(it * scale)));
    }
    moving.extend(
        scene.emitters().iter().flat_map(|(spray, _)| [-1.0, 1.0].map(|side| measure(spray.precise_position()) + side)),
    );
    for cloth in world.cloths.ids() {
        moving.extend(world.cloths.get(cloth)?.points().map(measure));
    }
    still.extend(
        scene
            .waters()
            .iter()
            .flat_map(|it| [-1.0, 1.0].map(|side| measure(it.precise_position()) + it.half_extents * side)),
    );
    let ([least, most], whole) = (around(moving.iter().copied()), around(still.iter().copied()));
    if moving.is_empty() {
        return Ok(if still.is_empty() { [Vec3::NEG_ONE, Vec3::ONE] } else { whole });
    }
    let ground =
        if still.is_empty() { least.y } else { whole[0].y.clamp(least.y - 5.0 * least.distance(most), least.y) };
    let margin = least.distance(most) / 10.0;
    Ok([least.with_y(ground) - margin, most + margin])
}

fn around(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    points.map(|it| [it; 2]).reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]).unwrap_or_default()
}

/// With the scale to draw it at.
pub fn form_of(solid: &Solid, as_slab: bool) -> (Form, Vec3) {
    match solid.definition.shape {
        Shape::Box { half_extents } if as_slab && solid.kind == BodyKind::Static => {
            (Form::Slab(half_extents.to_array().map(f32::to_bits)), Vec3::ONE)
        }
        Shape::Box { half_extents } => (Form::Cube, half_extents),
        Shape::Sphere { radius } => (Form::Ball, Vec3::splat(radius)),
        Shape::Capsule { radius, half_length } => (Form::Capsule([radius, half_length].map(f32::to_bits)), Vec3::ONE),
        Shape::Cylinder { radius, half_height } => (Form::Cylinder, Vec3::new(radius, half_height, radius)),
        Shape::Cone { radius, half_height } => (Form::Cone, Vec3::new(radius, half_height, radius)),
        Shape::Stored(shape) => (Form::Stored(shape), Vec3::ONE),
        _ => (Form::Cube, Vec3::ONE),
    }
}

pub fn geometry(world: &World<'_>, form: Form) -> Result<Geometry, Error> {
    let shape = match form {
        Form::Cube => Shape::cuboid(1.0, 1.0, 1.0),
        Form::Ball => Shape::sphere(1.0),
        Form::Capsule([radius, half_length]) => Shape::capsule(f32::from_bits(radius), f32::from_bits(half_length)),
        Form::Cylinder => Shape::cylinder(1.0, 1.0),
        Form::Cone => Shape::cone(1.0, 1.0),
        Form::Stored(shape) => shape.into(),
        Form::Slab(half) => Shape::Box { half_extents: half.map(f32::from_bits).into() },
    };
    Geometry::of_shape(&world.physics, shape)
}

/// Whether a box that does not hold `point` lies between it and `eye`.
pub fn hides(shape: Shape, place: &Transform, eye: Vec3, point: Vec3) -> bool {
    let Shape::Box { half_extents } = shape else { return false };
    let back = Transform::new(Vec3::ZERO, Quat::conjugate(place.rotation()), Vec3::ONE);
    let [from, to] = [eye, point].map(|it| back.vector(it - place.translation()));
    let [a, b] = [-half_extents, half_extents].map(|side| (side - from) / (to - from));
    let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
    enters < leaves && (0.0..1.0).contains(&leaves)
}
