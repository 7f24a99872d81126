//! Banners in the wind, and pools with lanterns afloat.
//!
//! They are only for show, but wind, water and bodies are state. So they have a small world of their own, which hears
//! where the players are and tells the game nothing: no save, replay or peer depends on it.

use render_wgpu::Content;
use sample_rules::{Game, Player, SEATS};
use sim_assets::model::{Material, TextureUse};
use sim_assets::{Geometry, Texture};
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, ClothDef, FabricDef, Shape, WaterDef, Wind};
use sim_core::render::{DrawLimits, Drawable, RenderQueue};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, World};

use super::Moment;
use crate::level::Scenery;

/// It is pinned along its pole, from the top.
const BANNER: FabricDef<'_> =
    FabricDef::grid([Vec3::ZERO, vec3(2.2, 0.0, 0.0), vec3(0.0, -1.2, 0.0)], [12, 7]).with_pinned(&[0, 24, 48, 72]);
const WIND: Wind = Wind::new(vec3(6.0, 0.0, 3.0), 0.6);
const LANTERN_HALF_EXTENTS: Vec3 = vec3(0.13, 0.05, 0.13);
/// Where they start, as shares of a pool's half extents.
const LANTERNS: [[f32; 2]; 6] = [[-0.6, -0.5], [0.1, -0.7], [0.7, -0.2], [0.4, 0.6], [-0.1, 0.1], [-0.5, 0.6]];
/// Of the unseen floor and walls that keep the lanterns in, however hard they are pushed.
const WALL_METRES: f32 = 2.0;
/// A player who goes further in a tick was put there, and makes no wave.
const LONGEST_STRIDE_METRES: f32 = 0.5;

pub struct Ornaments {
    world: OwnedWorld,
    /// Each follows the player in one seat.
    waders: Vec<BodyId>,
    lanterns: Vec<BodyId>,
    banner: Drawable,
    water: Drawable,
    lantern: Drawable,
}

impl Ornaments {
    pub fn load(scenery: &Scenery, content: &mut Content) -> Result<Self, crate::Error> {
        let pools = scenery.pools.len() as u32;
        let bodies = Capacities::for_bodies(SEATS as u32 + pools * (LANTERNS.len() as u32 + 5)).with_waters(pools);
        let capacities = (0..scenery.banners.len().max(1)).fold(bodies, |all, _| all.and_cloth(&BANNER));
        // With room to draw, bodies keep their last poses to be drawn between.
        let capacities = capacities.with_draw_bytes(DrawLimits::new().bytes());
        let mut world = OwnedWorld::new(&capacities, &sample_rules::settings(0))?;

        let fabric = world.cloths.add_fabric(&BANNER)?;
        world.cloths.set_wind(WIND)?;
        for &top in &scenery.banners {
            world.cloths.create(&ClothDef::new(fabric).at(top).with_drag(2.0).with_mask(0))?;
        }
        let mut lanterns = Vec::new();
        scenery.pools.iter().try_for_each(|&pool| add_pool(&mut world, pool, &mut lanterns))?;
        let wader = BodyDef::kinematic(Shape::cylinder(0.3, Player::HEIGHT / 2.0)).at(Vec3::Y * 100.0);
        let waders = (0..SEATS).map(|_| world.physics.create(&wader)).collect::<Result<_, _>>()?;

        let emblem = TextureUse::new(content.add_texture(&Texture::from_fn([220, 120], true, heraldry)));
        let mut silk = Material::coloured([1.0; 3]).with_finish(0.0, 0.7).with_texture(emblem);
        silk.double_sided = true;
        let water = Material::coloured([0.03, 0.3, 0.45]).with_finish(0.0, 0.08).with_emissive([0.01, 0.1, 0.17]);
        let water = content.add_shape(&Geometry::cuboid(1.0, 1.0, 1.0), &water)?.with_tint([255, 255, 255, 185]);
        let (paper, half) = (Material::coloured([0.3; 3]).with_emissive([2.6, 1.2, 0.3]), LANTERN_HALF_EXTENTS);
        Ok(Self {
            banner: content.add_shape(&Geometry::of_fabric(&world.cloths.fabric(fabric)?), &silk)?,
            water: water.with_blended(true).with_casts_shadow(false),
            lantern: content.add_shape(&Geometry::cuboid(half.x, half.y, half.z), &paper)?,
            world,
            waders,
            lanterns,
        })
    }

    /// With room to draw them too.
    pub fn with_room(&self, limits: DrawLimits) -> DrawLimits {
        let Capacities { bodies, cloths, cloth_points, .. } = *self.world.capacities();
        limits.with_instances(limits.instances + bodies + cloths).with_joints(limits.joints + cloth_points)
    }

    pub fn tick(&mut self, game_world: &World<'_>) -> Result<(), Error> {
        let physics = &mut self.world.physics;
        for (player, &wader) in Game::read(game_world)?.present().zip(&self.waders) {
            let goal = game_world.physics.body(player.body)?.position;
            if physics.body(wader)?.position.distance(goal) > LONGEST_STRIDE_METRES {
                physics.teleport(wader, goal, Quat::IDENTITY)?;
            }
            physics.move_to(wader, goal, Quat::IDENTITY)?;
        }
        self.world.tick(&Serial);
        Ok(())
    }

    pub fn draw(&self, queue: &mut RenderQueue<'_>, moment: &Moment) -> Result<(), Error> {
        let (cloths, physics) = (&self.world.cloths, &self.world.physics);
        for banner in cloths.ids() {
            queue.cloth(&self.banner, &cloths.get(banner)?);
        }
        for pool in physics.water_ids() {
            queue.water(&self.water, &physics.water(pool)?);
        }
        for &lantern in &self.lanterns {
            queue.mesh(&self.lantern, physics.interpolated(lantern, (1.0 - moment.lag_ticks).clamp(0.0, 1.0))?);
        }
        Ok(())
    }
}

fn add_pool(world: &mut World<'_>, [least, most]: [Vec3; 2], lanterns: &mut Vec<BodyId>) -> Result<(), Error> {
    let (physics, middle, half) = (&mut world.physics, (least + most) / 2.0, (most - least) / 2.0);
    physics.add_water(&WaterDef::new(half, 1000.0).at(middle).with_drag(0.3))?;
    for side in [Vec3::NEG_Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        let wall = Shape::Box { half_extents: half + WALL_METRES };
        physics.create(&BodyDef::fixed(wall).at(middle + side * (2.0 * half + WALL_METRES)))?;
    }
    let lantern = BodyDef::dynamic(Shape::Box { half_extents: LANTERN_HALF_EXTENTS }).with_density(250.0);
    for [x, z] in LANTERNS {
        let drift = vec3(z, 0.0, -x) * 0.3;
        lanterns.push(physics.create(&lantern.at(middle + half * vec3(x, 1.0, z)).with_velocity(drift))?);
    }
    Ok(())
}

/// A golden gem and two borders, on crimson.
fn heraldry(x: u32, y: u32) -> [u8; 4] {
    let is_gold = x.abs_diff(110) * 3 + y.abs_diff(60) * 4 < 140 || (46..52).contains(&y.abs_diff(60));
    if is_gold { [250, 200, 80, 255] } else { [190, 30, 50, 255] }
}
