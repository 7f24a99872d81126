//! A level's scenery, on the GPU.

use std::collections::BTreeMap;

use render_wgpu::{Content, DrawnModel};
use sim_assets::model::Material;
use sim_assets::{Geometry, Model};
use sim_core::Transform;
use sim_core::glam::{Vec3, vec3};
use sim_core::render::{Drawable, Environment, Light, RenderQueue, Sun};

use super::Moment;
use super::kit::patterned;
use crate::generated::shapes::{gem, scaled};
use crate::generated::sky::sky;
use crate::generated::textures;
use crate::level::{Level, Scenery, Source, Surface};
use crate::packs::Packs;
use crate::{Error, warn};

pub struct Set {
    environment: Environment,
    sun: Sun,
    models: Vec<(DrawnModel, Vec<Transform>)>,
    shapes: Vec<Drawable>,
    torches: Vec<Vec3>,
    flame: Drawable,
}

impl Set {
    /// A level whose textures are missing can still be played, as its bare triangles.
    pub fn load(level: &Level, packs: &Packs, content: &mut Content) -> Result<Self, Error> {
        Self::of(&level.scenery, packs, content).or_else(|fault| {
            warn(format_args!("{fault}; the level is drawn as plain triangles"));
            Self::of(&Scenery::of_triangles(&level.collision), packs, content)
        })
    }

    fn of(scenery: &Scenery, packs: &Packs, content: &mut Content) -> Result<Self, Error> {
        let fire = Material::coloured([0.0; 3]).with_emissive([7.0, 2.6, 0.5]);
        let flame = content.add_shape(&gem(), &fire)?.with_casts_shadow(false);
        let (mut models, mut shapes, mut dressed) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (source, places) in &scenery.models {
            let model = match source {
                Source::Pack(file) => packs.load(file, Model::load)?,
                Source::File(path) => Model::load(path)?,
            };
            match scenery.surface_of {
                Some(surface_of) => places.iter().for_each(|&place| dress(&model, place, surface_of, &mut dressed)),
                None => models.push((content.add_model(&model)?, places.clone())),
            }
        }
        for (&surface, shape) in scenery.shapes.iter().chain(&dressed) {
            let mut material = material_of(surface, content);
            material.double_sided |= dressed.contains_key(&surface);
            shapes.push(
                content
                    .add_shape(shape, &material)?
                    .with_casts_shadow(![Surface::Glow, Surface::Sand, Surface::Cliff].contains(&surface)),
            );
        }
        let (mood, map) = (scenery.mood, content.add_environment_map(&sky(&scenery.mood)?)?);
        let environment = Environment::new(mood.sky).with_map(map).with_ambient(mood.ambient).with_fog(mood.fog);
        Ok(Self { environment, sun: mood.sun, models, shapes, torches: scenery.torches.clone(), flame })
    }

    pub fn instances(&self) -> u32 {
        let models = self.models.iter().map(|(model, places)| model.parts.len() * places.len());
        (models.sum::<usize>() + self.shapes.len() + self.torches.len()) as u32
    }

    pub fn draw(&self, queue: &mut RenderQueue<'_>, moment: &Moment) -> Result<(), sim_core::Error> {
        queue.environment(&self.environment)?;
        queue.sun(self.sun.with_shadow_distance(45.0));
        for (model, places) in &self.models {
            places.iter().for_each(|&place| model.draw(queue, place));
        }
        self.shapes.iter().for_each(|shape| queue.mesh(shape, Transform::IDENTITY));
        for (index, &torch) in self.torches.iter().enumerate() {
            let time = moment.seconds + 1.7 * index as f32;
            let flicker = 1.0 + 0.1 * libm::sinf(time * 13.0) + 0.07 * libm::sinf(time * 23.0);
            queue.mesh(&self.flame, scaled(torch, vec3(0.15, 0.2 * flicker, 0.15)));
            queue.light(Light::point(torch + Vec3::Y * 0.15, vec3(6.0, 2.7, 0.8) * flicker, 6.0));
        }
        Ok(())
    }
}

/// Adds a model's triangles to the shapes of their surfaces, which lays a texture flat on each.
fn dress(model: &Model, place: Transform, surface_of: fn(&str) -> Surface, shapes: &mut BTreeMap<Surface, Geometry>) {
    let primitives = Vec::from_iter(model.primitives());
    for part in model.parts() {
        let (primitive, place) = (&primitives[part.primitive as usize], place * part.transform);
        let shape = shapes.entry(surface_of(&model.materials()[primitive.material as usize].name)).or_default();
        for corners in primitive.triangles {
            shape.add_triangle(corners.map(|at| place.point(primitive.positions[at as usize])));
        }
    }
}

fn painted(content: &mut Content, [red, green, blue]: [f32; 3], [metallic, roughness]: [f32; 2]) -> Material {
    let mut material = patterned(content, textures::weathered, 3.0).with_finish(metallic, roughness);
    material.base_colour = [red, green, blue, 1.0];
    material
}

fn material_of(surface: Surface, content: &mut Content) -> Material {
    match surface {
        Surface::Flagstone => patterned(content, textures::flagstones, 2.6),
        Surface::Brick => patterned(content, textures::bricks, 1.8),
        Surface::Marble => patterned(content, textures::marble, 2.5),
        Surface::Rock => Material::coloured([0.2, 0.15, 0.2]),
        Surface::Glow => Material::coloured([0.05, 0.1, 0.2]).with_finish(0.0, 0.2).with_emissive([0.35, 1.1, 3.0]),
        Surface::Sand => painted(content, [0.55, 0.38, 0.2], [0.0, 1.0]),
        Surface::Cliff => patterned(content, textures::strata, 45.0),
        Surface::Paving => patterned(content, textures::paving, 6.0),
        Surface::Sandstone => patterned(content, textures::sandstone, 3.0),
        Surface::Concrete => painted(content, [0.58, 0.56, 0.52], [0.0, 0.85]),
        Surface::Timber => painted(content, [0.45, 0.28, 0.12], [0.0, 0.8]),
        Surface::RedPaint => painted(content, [0.42, 0.06, 0.04], [0.2, 0.35]),
        Surface::OchrePaint => painted(content, [0.62, 0.27, 0.09], [0.0, 0.8]),
        Surface::BluePaint => painted(content, [0.04, 0.2, 0.36], [0.2, 0.3]),
        Surface::Clay => {
            let mut clay = Material::coloured([0.45, 0.42, 0.4]);
            clay.double_sided = true;
            clay
        }
    }
}
