//! The shapes of a scene's bodies: their meshes, their bounds, and which are in the way.

use std::collections::HashMap;

use sim_assets::Geometry;
use sim_assets::scene::Scene;
use sim_core::glam::{Quat, Vec3};
use sim_core::physics::{BodyDef, BodyKind, Shape, ShapeId};
use sim_core::{Error, Transform, World};

use crate::orbit::corners;

/// What has one mesh. Boxes and balls are scaled from one of each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Cube,
    Ball,
    /// The bits of its radius and half length.
    Capsule([u32; 2]),
    Stored(ShapeId),
    /// The bits of its half extents. Its chequers are not stretched.
    Slab([u32; 3]),
}

/// Around what moves, and the ground if it is near below. If nothing does, around everything.
pub fn bounds(scene: &Scene, world: &World<'_>) -> Result<[Vec3; 2], Error> {
    let (mut moving, mut still, mut reaches) = (Vec::new(), Vec::new(), HashMap::new());
    for body in world.physics.ids() {
        let (definition, transform) = (world.physics.definition(body)?, world.physics.interpolated(body, 1.0)?);
        let (form, scale) = form_of(&definition, false);
        let [least, most] = match reaches.get(&form) {
            Some(&known) => known,
            None => {
                *reaches.entry(form).or_insert(around(geometry(world, form)?.primitive().positions.iter().copied()))
            }
        };
        if definition.kind == BodyKind::Static { &mut still } else { &mut moving }
            .extend(corners([least, most]).map(|it| transform.point(it * scale)));
    }
    moving.extend(scene.emitters().iter().flat_map(|(spray, _)| [-1.0, 1.0].map(|side| spray.position + side)));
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
pub fn form_of(body: &BodyDef, as_slab: bool) -> (Form, Vec3) {
    match body.shape {
        Shape::Box { half_extents } if as_slab && body.kind == BodyKind::Static => {
            (Form::Slab(half_extents.to_array().map(f32::to_bits)), Vec3::ONE)
        }
        Shape::Box { half_extents } => (Form::Cube, half_extents),
        Shape::Sphere { radius } => (Form::Ball, Vec3::splat(radius)),
        Shape::Capsule { radius, half_length } => (Form::Capsule([radius, half_length].map(f32::to_bits)), Vec3::ONE),
        Shape::Stored(shape) => (Form::Stored(shape), Vec3::ONE),
        _ => (Form::Cube, Vec3::ONE),
    }
}

pub fn geometry(world: &World<'_>, form: Form) -> Result<Geometry, Error> {
    let shape = match form {
        Form::Cube => Shape::cuboid(1.0, 1.0, 1.0),
        Form::Ball => Shape::sphere(1.0),
        Form::Capsule([radius, half_length]) => Shape::capsule(f32::from_bits(radius), f32::from_bits(half_length)),
        Form::Stored(shape) => shape.into(),
        Form::Slab(half) => Shape::Box { half_extents: half.map(f32::from_bits).into() },
    };
    Geometry::of_shape(&world.physics, shape)
}

/// Whether a box that does not hold `point` lies between it and `eye`.
pub fn hides(body: &BodyDef, eye: Vec3, point: Vec3) -> bool {
    let Shape::Box { half_extents } = body.shape else { return false };
    let back = Transform::new(Vec3::ZERO, Quat::conjugate(body.rotation), Vec3::ONE);
    let [from, to] = [eye, point].map(|it| back.vector(it - body.position));
    let [a, b] = [-half_extents, half_extents].map(|side| (side - from) / (to - from));
    let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
    enters < leaves && (0.0..1.0).contains(&leaves)
}
