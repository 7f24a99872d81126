//! All that moves but the player: crates, gems, chasers, lights, sparks and the blast's wave.

use render_wgpu::{Content, Filter};
use sample_rules::{BLAST_METRES, Chaser, Crate, Gem, OrbitLight};
use sim_assets::Geometry;
use sim_assets::model::{AlphaMode, Material};
use sim_core::glam::{Vec3, vec2, vec3};
use sim_core::particles::Pool;
use sim_core::render::{Drawable, Light, ParticleStyle, Placements, RenderQueue};
use sim_core::{Error, Transform, World};

use super::Moment;
use super::kit::patterned;
use crate::generated::shapes::{chaser, gem, lathe, orb, scaled, turn};
use crate::generated::spark::{SPARK_FRAMES, spark};
use crate::generated::textures;

const CRATE_TINTS: [[u8; 3]; 5] = [[255; 3], [235, 215, 200], [255, 240, 215], [215, 185, 170], [245, 225, 225]];
const GEM_LIGHT: Vec3 = vec3(0.1, 1.0, 0.5);

pub struct Props {
    cube: Drawable,
    gem: Drawable,
    beam: Drawable,
    chaser: [Drawable; 2],
    lamp: Drawable,
    lamp_strength: f32,
    wave: Drawable,
    sparks: ParticleStyle,
}

impl Props {
    pub fn load(lamps: f32, content: &mut Content) -> Result<Self, render_wgpu::Error> {
        let glowing = |light: Vec3| Material::coloured([0.0; 3]).with_emissive(light.to_array());
        let unlit = |colour: Vec3, alpha_mode: AlphaMode| {
            let mut material = Material::coloured(colour.to_array());
            (material.unlit, material.alpha_mode, material.double_sided) = (true, alpha_mode, true);
            material
        };
        let wood = patterned(content, textures::planks, 1.0);
        let jewel = Material::coloured([0.05, 0.9, 0.5]).with_finish(0.7, 0.12).with_emissive([0.01, 0.42, 0.19]);
        let [body, eyes] = chaser(Chaser::HOVER_METRES);
        let ring = lathe(&[vec2(0.94, 0.0), vec2(1.0, 0.01), vec2(0.99, 0.04)], 48);
        let beam = lathe(&[vec2(0.0, 0.5), vec2(0.07, 1.2), vec2(0.0, 16.0)], 5);
        let sparks = ParticleStyle::new().with_image(content.add_image(&spark(), Filter::Smooth)?);
        Ok(Self {
            sparks: sparks
                .with_frames([SPARK_FRAMES, 1])
                .with_glow(3.0)
                .with_softness(0.15)
                .with_growth(1.8)
                .with_turned(true),
            cube: content.add_shape(&Geometry::cuboid(0.5, 0.5, 0.5), &wood)?,
            gem: content.add_shape(&gem(), &jewel)?,
            beam: content.add_shape(&beam, &unlit(GEM_LIGHT * 3.0, AlphaMode::Blend))?.with_tint([255, 255, 255, 60]),
            chaser: [
                content.add_shape(&body, &Material::coloured([0.05, 0.012, 0.07]).with_finish(0.3, 0.2))?,
                content.add_shape(&eyes, &glowing(vec3(7.0, 0.25, 0.8)))?.with_casts_shadow(false),
            ],
            lamp: content.add_shape(&orb(), &unlit(Vec3::splat(6.0), AlphaMode::Opaque))?.with_casts_shadow(false),
            lamp_strength: lamps,
            wave: content.add_shape(&ring, &unlit(vec3(2.6, 1.1, 0.3), AlphaMode::Blend))?,
        })
    }

    pub fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>, moment: &Moment) -> Result<(), Error> {
        self.crates(world, queue, moment)?;
        self.gems(world, queue, moment)?;
        self.lights(world, queue, moment)?;
        let agents = world.agents.streams();
        let swarm = Placements::at(agents.position).with_velocity(agents.velocity);
        self.chaser.iter().try_for_each(|part| queue.meshes(part, &swarm))?;
        for (centre, age) in moment.game.present().filter_map(|it| Some((it.blast_centre, moment.blast_age(it)?))) {
            let left = 1.0 - age;
            let wave = self.wave.with_tint([255, 255, 255, (130.0 * left * left) as u8]);
            queue.mesh(&wave, scaled(centre - Vec3::Y * 0.3, Vec3::splat(BLAST_METRES * (1.01 - left * left * left))));
            queue.light(Light::point(centre + Vec3::Y * 1.5, vec3(9.0, 4.2, 1.2) * left * left, 6.0));
        }
        queue.styled_particles(Pool::Cosmetic, &self.sparks)
    }

    fn crates(&self, world: &World<'_>, queue: &mut RenderQueue<'_>, moment: &Moment) -> Result<(), Error> {
        for ((_, row), [red, green, blue]) in world.tables.view::<Crate>()?.iter().zip(CRATE_TINTS.into_iter().cycle())
        {
            let body = queue.transform_of(row.body)?;
            // One that would hide the player, or fill the picture, is see-through.
            let (offset, sight) = (body.translation() - moment.eye, moment.feet + Vec3::Y * 0.9 - moment.eye);
            let along = (offset.dot(sight) / sight.length_squared()).clamp(0.0, 0.8);
            let cover = (offset.distance(sight * along) / (row.size + 0.4) * 2.0 - 1.0).clamp(0.15, 1.0);
            let cube = self.cube.with_tint([red, green, blue, (cover * 255.0) as u8]).with_blended(cover < 1.0);
            queue.mesh(&cube, body * scaled(Vec3::ZERO, Vec3::splat(row.size)));
        }
        Ok(())
    }

    fn gems(&self, world: &World<'_>, queue: &mut RenderQueue<'_>, moment: &Moment) -> Result<(), Error> {
        for (_, gem) in world.tables.view::<Gem>()?.iter().filter(|(_, gem)| gem.is_taken == 0) {
            let time = moment.seconds * 2.0 + gem.position.x;
            let middle = gem.position + Vec3::Y * 0.1 * libm::sinf(time);
            queue.mesh(&self.gem, Transform::new(middle, turn(Vec3::Y, time), Vec3::splat(0.42)));
            queue.mesh(&self.beam, Transform::at(middle));
            queue.light(Light::point(middle + vec3(0.5, 0.8, 0.4), GEM_LIGHT * 5.0, 4.0));
        }
        Ok(())
    }

    fn lights(&self, world: &World<'_>, queue: &mut RenderQueue<'_>, moment: &Moment) -> Result<(), Error> {
        for (_, light) in world.tables.view::<OrbitLight>()?.iter() {
            let position = light.position_before(queue.lag_seconds());
            let [red, green, blue] =
                light.colour.normalize_or(Vec3::ONE).to_array().map(|it| (it.sqrt() * 255.0) as u8);
            // It shrinks away as it nears the camera, which it would dazzle.
            let size = 0.08 * (position.distance(moment.eye) / 7.0 - 0.15).clamp(0.01, 1.0);
            queue.mesh(&self.lamp.with_tint([red, green, blue, 255]), scaled(position, Vec3::splat(size)));
            queue.light(Light::point(position, light.colour * self.lamp_strength, 6.5));
        }
        Ok(())
    }
}
