//! The arrangement of the `pile` scene, at any size.

use sim_core::glam::{Vec3, vec3};
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, BodyId, Shape};
use sim_core::{Capacities, Settings, World};

/// The layers of the `pile` scene.
pub const LAYERS: u32 = 5;
const PITCH_METRES: f32 = 1.25;

/// A world with only the ground in it.
pub fn ground<'r>(region: &'r mut HeapRegion, capacities: &Capacities, sleep: bool, simd: Simd) -> World<'r> {
    let mut world = World::new(region, capacities, &Settings::default().with_sleep(sleep)).unwrap();
    world.set_simd(simd);
    world.physics.create(&BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)).at(-Vec3::Y)).unwrap();
    world
}

/// Drops five offset layers of `across` × `along` cubes, from `corner` toward +x and +z.
pub fn drop_cubes(world: &mut World<'_>, corner: Vec3, [across, along]: [u32; 2]) -> Vec<BodyId> {
    let cube = |index: u32| {
        let (x, z, layer) = (index % across, index / across % along, index / (across * along));
        let aside = 0.3 * (layer % 2) as f32;
        let at = corner + vec3(x as f32, layer as f32, z as f32) * PITCH_METRES + vec3(aside, 1.0, aside);
        world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(at)).unwrap()
    };
    (0..across * along * LAYERS).map(cube).collect()
}
