use std::hint::black_box;

use sim_assets::{Asset, Map, Model};
use sim_core::animation::{ClipId, Play};
use sim_core::audio::{CommandRing, Cue, Mixer, SoundId};
use sim_core::glam::{IVec2, Vec2, Vec3};
use sim_core::memory::HeapRegion;
use sim_core::navigation::WalkDef;
use sim_core::physics::{BodyDef, QueryFilter, Ray};
use sim_core::render::{Camera, DrawLimits, ImageId, MapView, MaterialId, MeshId, RenderQueue};
use sim_core::threads::Serial;
use sim_core::tilemap::{Cell, TileSpace};
use sim_core::{Capacities, Error, Settings, Transform, World};
use tests::*;

const LIMITS: DrawLimits = DrawLimits::new().with_instances(8).with_joints(8).with_morph_weights(8).with_sprites(32);

#[test]
fn cooked_files() {
    let folder = tempfile::tempdir().unwrap();
    let sources = [
        write_model(folder.path(), |_| ()),
        write_map(folder.path(), &[]),
        write_wav(folder.path(), [1, 2, 16], &[7; 40]),
    ];
    let seeds = sources.map(|source| {
        let mut asset = Asset::load(&source).unwrap();
        if let Asset::Model(model) = &mut asset {
            model.set_decomposition(sim_decompose::decompose(&model.collision().unwrap(), 1).unwrap());
        }
        asset.cook(&folder.path().join("seed"), &|_, _| ()).unwrap();
        std::fs::read(folder.path().join("seed")).unwrap()
    });
    crate::fuzz(&seeds, mend, |path| Asset::load(path).map(|asset| _ = black_box(use_it(&asset))).is_ok());
}

fn mend(bytes: &mut Vec<u8>) {
    let seed = bytemuck::pod_read_unaligned::<u32>(&bytes[12..16]).into();
    let words = [bytes.len() as u64, twox_hash::XxHash3_64::oneshot_with_seed(seed, &bytes[32..])];
    bytes.splice(16..32, words.into_iter().flat_map(u64::to_le_bytes));
}

fn use_it(asset: &Asset) -> Result<(), Error> {
    let capacities = Capacities::for_bodies(8)
        .with_shapes(1)
        .with_shape_bytes(1 << 12)
        .with_rigs(1)
        .with_rig_bytes(1 << 13)
        .with_animators(1);
    let capacities =
        capacities.with_tilemaps(1).with_tilemap_bytes(1 << 13).with_editable_chunks(2).with_sound_loops(1);
    let capacities =
        capacities.with_walk_graphs(1).with_walk_graph_bytes(1 << 12).with_draw_bytes(LIMITS.bytes() + 8192);
    let mut region = HeapRegion::new(&capacities)?;
    let world = &mut World::new(&mut region, &capacities, &Settings::default())?;
    match asset {
        Asset::Model(model) => use_model(model, world),
        Asset::Map(map) => use_map(map, world),
        Asset::Audio(audio) => {
            let (sounds, mut ring) = ([audio.sound()], CommandRing::new());
            let (mut mixer, (mut to_mixer, mut from_game)) = (Mixer::<1>::new(&sounds, 8000)?, ring.split());
            world.audio.set_loop(0, &Cue::new(SoundId::new(0)))?;
            world.audio.send(&mut to_mixer);
            mixer.receive(&mut from_game);
            mixer.mix(&mut [[0.0; 2]; 64]);
            Ok(())
        }
        _ => unreachable!(),
    }
}

fn use_model(model: &Model, world: &mut World<'_>) -> Result<(), Error> {
    model.textures().iter().for_each(|it| (0..it.levels().len()).for_each(|level| _ = black_box(it.to_rgba8(level))));
    black_box((model.triangle_count(), model.joint_count(), model.bounds()));
    if let Some(shape) = model.collision().ok().and_then(|mesh| world.physics.add_mesh(&mesh.definition()).ok()) {
        world.physics.create(&BodyDef::fixed(shape.into()))?;
        world.physics.cast_ray(&Ray::new(Vec3::new(4.0, 0.5, 1.0), Vec3::NEG_Z, 9.0), &QueryFilter::SOLID)?;
    }
    if let Some(hulls) = model.decomposition() {
        let capacities = hulls.with_room(Capacities::new());
        let mut region = HeapRegion::new(&capacities)?;
        _ = black_box(hulls.add_to(&mut World::new(&mut region, &capacities, &Settings::default())?.physics));
    }
    let rig = model.with_rig(|rig| world.animation.add_rig(rig))?;
    let animator = world.animation.create(rig)?;
    world.animation.play(animator, &Play::looped(ClipId::new(0)).starting_at(0.7), 0.1)?;
    world.tick(&Serial);
    let mut queue = RenderQueue::new(world, &LIMITS, &Camera::new(64, 64).at(Vec3::Z * 20.0), 0.5)?;
    queue
        .animated(&model.drawn_parts(MeshId::new(0), MaterialId::new(0)), Transform::IDENTITY, animator)
        .map(|()| _ = black_box(queue.finish()))
}

fn use_map(source: &Map, world: &mut World<'_>) -> Result<(), Error> {
    let map = world.tilemaps.add(source.encoded())?;
    let mut queue = RenderQueue::new(world, &LIMITS, &Camera::new(64, 64), 0.5)?;
    queue.tilemap(map, &[ImageId::new(0)], &MapView::at(Vec2::ZERO))?;
    let view = world.tilemaps.get(map)?;
    black_box((
        queue.finish(),
        view.cells(0).count(),
        view.grid.cell_at(Vec2::ONE),
        view.property(view.grid.properties, "gold"),
    ));
    _ = world.navigation.bake_tilemap(&view, &TileSpace::default(), &WalkDef::default());
    world.add_tile_colliders(map, &TileSpace::default())?;
    world.tilemaps.make_editable(map, 0)?;
    world.set_tile(map, 0, IVec2::ZERO, Cell(2))?;
    world.reset_tilemap(map)
}
