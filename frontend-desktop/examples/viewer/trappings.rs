//! The looks of what a scene has besides colliders: wheels, water and cloth.

use frontend_desktop::Assets;
use sim_assets::model::{Material, TextureUse};
use sim_assets::{Geometry, Texture};
use sim_core::glam::Vec3;
use sim_core::physics::ClothId;
use sim_core::render::{Drawable, RenderQueue};
use sim_core::{Capacities, Error, Transform, World};

const TYRE: [u8; 4] = [48, 48, 52, 255];
const SPOKES: [u8; 4] = [225, 225, 230, 255];
const WATER: [u8; 4] = [35, 130, 190, 135];
const DYES: [[u8; 3]; 4] = [[215, 55, 50], [40, 135, 150], [235, 165, 40], [120, 85, 190]];

pub struct Trappings {
    wheel: [Drawable; 2],
    water: Drawable,
    cloths: Vec<(ClothId, Drawable)>,
}

impl Trappings {
    /// Also makes room to draw them in a world of up to `most`.
    pub fn load(world: &World<'_>, most: &Capacities, assets: &mut Assets) -> Result<Self, frontend_desktop::Error> {
        let (content, matt) = (&mut assets.content, Material::coloured([1.0; 3]).with_finish(0.0, 0.85));
        let (mut tyre, mut spokes) = (Geometry::default(), Geometry::cuboid(0.7, 0.13, 1.06));
        tyre.add(&Geometry::cylinder(1.0, 1.0), Transform::from_columns([Vec3::X, Vec3::Z, Vec3::NEG_Y, Vec3::ZERO]));
        spokes.add(&Geometry::cuboid(0.13, 0.7, 1.05), Transform::IDENTITY);
        let wheel =
            [content.add_shape(&tyre, &matt)?.with_tint(TYRE), content.add_shape(&spokes, &matt)?.with_tint(SPOKES)];
        let water = content.add_shape(&Geometry::cuboid(1.0, 1.0, 1.0), &matt.clone().with_finish(0.0, 0.15))?;

        let mut cloths = Vec::new();
        for (id, [red, green, blue]) in world.cloths.ids().zip(DYES.into_iter().cycle()) {
            let stripe =
                |_, y: u32| if (y / 16).is_multiple_of(2) { [red, green, blue, 255] } else { [240, 235, 225, 255] };
            let stripes = TextureUse::new(content.add_texture(&Texture::from_fn([4, 112], true, stripe)));
            let mut weave = matt.clone().with_texture(stripes);
            weave.double_sided = true;
            let fabric = world.cloths.get(id)?.fabric;
            cloths.push((id, content.add_shape(&Geometry::of_fabric(&fabric), &weave)?));
            assets.limits.joints += fabric.points.len() as u32;
        }
        assets.limits.instances += 2 * most.wheels + most.waters + cloths.len() as u32;
        Ok(Self { wheel, water: water.with_tint(WATER).with_blended(true).with_casts_shadow(false), cloths })
    }

    pub fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        for vehicle in world.physics.vehicle_ids() {
            self.wheel.iter().try_for_each(|part| queue.wheels(part, vehicle))?;
        }
        for water in world.physics.water_ids() {
            queue.water(&self.water, &world.physics.water(water)?);
        }
        self.cloths.iter().try_for_each(|(cloth, look)| world.cloths.get(*cloth).map(|it| queue.cloth(look, &it)))
    }
}
