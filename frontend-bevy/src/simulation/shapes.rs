//! Stores each hull, mesh, height field and compound once for each scale, and frees it when nothing can need it.

use std::collections::HashMap;
use std::sync::Arc;

use sim_core::Error;
use sim_core::glam::{Vec2, Vec3};
use sim_core::physics::{HeightFieldDef, MeshDef, PlacedShape, Shape, ShapeId};

use super::growing::GrowingWorld;
use crate::frame::{Convert, Frame};
use crate::geometry::{Content, Data, Geometry, hull_of, scaled_primitive};

/// Keeps a shape in the core. Links hold one, and so do their copies for rollback.
pub(crate) type Lease = Arc<Stored>;

pub(crate) struct Stored {
    id: ShapeId,
    _parts: Vec<Lease>,
}

#[derive(Default)]
pub(crate) struct ShapeCache {
    stored: HashMap<(Content, [u32; 3]), Lease>,
    /// Whether it is worth looking for shapes to free.
    pub may_have_garbage: bool,
}

fn key(content: &Content, scale: Vec3) -> (Content, [u32; 3]) {
    (content.clone(), scale.to_array().map(f32::to_bits))
}

impl ShapeCache {
    /// The core's shape for a geometry that is not scaled, if it needs no storing.
    pub fn find(&self, geometry: &Geometry) -> Option<Shape> {
        match geometry {
            Geometry::Primitive(shape) => Some(*shape),
            Geometry::Content(content) => self.stored.get(&key(content, Vec3::ONE)).map(|it| it.id.into()),
        }
    }

    pub fn shape(
        &mut self,
        world: &mut GrowingWorld,
        geometry: &Geometry,
        scale: Vec3,
    ) -> Result<(Shape, Option<Lease>), Error> {
        let key = match geometry {
            Geometry::Content(content) => key(content, scale),
            Geometry::Primitive(shape) => match scaled_primitive(*shape, scale) {
                Some(scaled) => return shape.validate().map(|()| (scaled, None)),
                None => key(&shape.validate().map(|()| hull_of(*shape))?, scale),
            },
        };
        let lease = if let Some(lease) = self.stored.get(&key) {
            lease.clone()
        } else {
            self.collect_garbage(world);
            let lease = Arc::new(self.store(world, &key.0.data, scale)?);
            self.stored.insert(key, lease.clone());
            lease
        };
        Ok((lease.id.into(), Some(lease)))
    }

    fn store(&mut self, world: &mut GrowingWorld, data: &Data, scale: Vec3) -> Result<Stored, Error> {
        let (scaled, mut leases) = (|points: &[Vec3]| Vec::from_iter(points.iter().map(|&it| it * scale)), Vec::new());
        let id = match data {
            Data::Hull(points) => {
                let points = scaled(points);
                world.with_room(|physics| physics.add_hull(&points))
            }
            Data::Mesh { vertices, triangles } => {
                let vertices = scaled(vertices);
                world.with_room(|physics| physics.add_mesh(&MeshDef::new(&vertices, triangles)))
            }
            Data::HeightField { heights, columns, spacing } => {
                let (heights, spacing) =
                    (scaled_heights(heights, *columns, scale), *spacing * Vec2::new(scale.x, scale.z));
                world.with_room(|physics| {
                    physics.add_height_field(&HeightFieldDef::new(&heights, *columns, spacing.abs()))
                })
            }
            Data::Compound(parts) => {
                let mut placed = Vec::with_capacity(parts.len());
                for (pose, part) in parts {
                    let Frame { pose, scale } =
                        Frame::scaled(scale.convert()).then(&Frame { pose: *pose, ..Frame::IDENTITY });
                    let (shape, lease) = self.shape(world, part, scale.convert())?;
                    placed.push(
                        PlacedShape::new(shape).at(pose.position.convert()).with_rotation(pose.rotation.convert()),
                    );
                    leases.extend(lease);
                }
                world.with_room(|physics| physics.add_compound(&placed))
            }
        };
        Ok(Stored { id: id?, _parts: leases })
    }

    fn collect_garbage(&mut self, world: &mut GrowingWorld) {
        if core::mem::take(&mut self.may_have_garbage) {
            self.stored
                .retain(|_, lease| Arc::strong_count(lease) > 1 || world.physics.remove_shape(lease.id).is_err());
        }
    }
}

/// In the other order along an axis that is mirrored.
fn scaled_heights(heights: &[f32], columns: usize, scale: Vec3) -> Vec<f32> {
    let mut heights = Vec::from_iter(heights.iter().map(|height| height * scale.y));
    if scale.z < 0.0 {
        heights.reverse();
    }
    if (scale.x < 0.0) != (scale.z < 0.0) {
        heights.chunks_mut(columns.max(1)).for_each(<[f32]>::reverse);
    }
    heights
}
