//! Writes shapes, and each `[[stored]]`.

use std::collections::HashMap;

use sim_core::glam::Vec3;
use sim_core::physics::{HeightFieldDef, Material, Physics, PlacedShape, Shape, ShapeBytes, ShapeId};
use sim_core::{Capacities, OwnedWorld, Settings};

use super::text::{Keys, Lines, Toml, differing};
use super::{Writer, Written};
use crate::scene::handles::raw;

impl Toml for Shape {
    fn write(&self, out: &mut String) {
        let keys = Keys::default();
        match *self {
            Self::Box { half_extents } => keys.with("box", half_extents),
            Self::Sphere { radius } => keys.with("sphere", radius),
            Self::Capsule { radius, half_length } => keys.with("capsule", [radius, half_length]),
            Self::Cylinder { radius, half_height } => keys.with("cylinder", [radius, half_height]),
            Self::Cone { radius, half_height } => keys.with("cone", [radius, half_height]),
            Self::Stored(id) => keys.with("stored", raw(id)[0]),
            Self::Empty => return "none".write(out),
            other => unreachable!("{other:?} has no key in a scene"),
        }
        .write(out);
    }
}

impl Writer<'_> {
    pub(super) fn stored_shapes(&mut self) -> Written {
        let (physics, mut workshop) = (&self.world.physics, None);
        // A compound can name only the hulls that are above it.
        let (compounds, others): (Vec<_>, Vec<_>) =
            physics.shape_ids().partition(|&id| physics.compound_parts(id).is_some());
        for id in others.into_iter().chain(compounds) {
            let corners =
                physics.hull_corners(id).map(|it| lasting_corners(it.collect(), &mut workshop)).transpose()?;
            let mut keys = Keys::default().with("index", raw(id)[0]);
            keys.put("shape.hull", corners.map(Lines)).put("shape.compound", compound(physics, id));
            physics
                .mesh_triangles(id)
                .into_iter()
                .for_each(|(materials, all)| put_mesh(&mut keys, materials, all.collect()));
            physics.height_field(id).iter().for_each(|field| put_height_field(&mut keys, field));
            keys.write_section("[[stored]]", &mut self.out);
        }
        Ok(())
    }
}

/// The hull of a hull's corners may leave out some that are all but on a face. These are the ones that it keeps.
fn lasting_corners(mut corners: Vec<Vec3>, workshop: &mut Option<OwnedWorld>) -> Result<Vec<Vec3>, sim_core::Error> {
    let room = Capacities::new().with_shapes(1).with_shape_bytes(ShapeBytes::hull(u32::MAX));
    let physics = &mut match workshop {
        Some(world) => world,
        None => workshop.insert(OwnedWorld::new(&room, &Settings::default())?),
    }
    .physics;
    while let Ok(hull) = physics.add_hull(&corners) {
        let kept = Vec::from_iter(physics.hull_corners(hull).into_iter().flatten());
        physics.remove_shape(hull)?;
        if std::mem::replace(&mut corners, kept).len() == corners.len() {
            break;
        }
    }
    Ok(corners)
}

fn compound(physics: &Physics<'_>, id: ShapeId) -> Option<Lines<Keys>> {
    let mut parts = Vec::from_iter(physics.compound_parts(id)?);
    parts.sort_unstable_by_key(|part| part.0);
    let part = |([place, number], part): ([u32; 2], PlacedShape)| {
        let mut keys = Keys::default().with("shape", part.shape);
        differing!(keys, part, PlacedShape::new(part.shape); position, rotation);
        keys.unless("part", number, place);
        keys
    };
    Some(Lines(parts.into_iter().map(part).collect()))
}

/// Each triangle keeps its number, which hits report. One with no area stands for each that the mesh left out.
fn put_mesh(keys: &mut Keys, materials: &[Material], mut kept: Vec<(u32, [Vec3; 3], u8)>) {
    kept.sort_unstable_by_key(|triangle| triangle.0);
    let count = kept.last().map_or(0, |last| last.0 as usize + 1);
    let (mut triangles, mut indices) = (vec![[0; 3]; count], vec![0; count]);
    let (mut vertices, mut welded) = (Vec::new(), HashMap::new());
    for (number, corners, material) in kept {
        indices[number as usize] = material;
        triangles[number as usize] = corners.map(|corner| {
            *welded.entry((corner + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        });
    }
    if count == 0 {
        keys.put("shape.mesh.vertices", &vertices[..]).put("shape.mesh.triangles", &triangles[..]);
    }
    keys.put("shape.mesh.vertices", Lines(vertices)).put("shape.mesh.triangles", Lines(triangles));
    put_materials(keys, "shape.mesh", materials, &indices);
}

fn put_height_field(keys: &mut Keys, field: &HeightFieldDef<'_>) {
    keys.put("shape.height_field.spacing", field.spacing);
    keys.put("shape.height_field.heights", Lines(field.heights.chunks(field.columns).collect()));
    put_materials(keys, "shape.height_field", field.materials, field.triangle_materials);
}

fn put_materials(keys: &mut Keys, shape: &str, materials: &[Material], indices: &[u8]) {
    let material = |it: &Material| Keys::default().with("friction", it.friction).with("restitution", it.restitution);
    keys.put(&format!("{shape}.materials"), Lines(materials.iter().map(material).collect()));
    keys.put(&format!("{shape}.triangle_materials"), indices.iter().any(|&it| it != 0).then_some(indices));
}
