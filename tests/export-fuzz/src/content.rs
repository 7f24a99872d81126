//! The room and the content that every scene has.

use sim_core::animation::{Channel, ClipDef, NodeDef, Property, RigDef, RigId};
use sim_core::bytemuck::Zeroable;
use sim_core::glam::{IVec2, UVec2, Vec2, Vec3, vec3};
use sim_core::navigation::{WalkDef, WalkGraphId};
use sim_core::physics::{FabricDef, FabricId, HeightFieldDef, MeshDef, PlacedShape, Shape};
use sim_core::render::DrawLimits;
use sim_core::tilemap::{Cell, Chunk, Grid, Layer, Span, Tile, TileSpace, Tilemap, TilemapId};
use sim_core::{Capacities, Error, Random, World, table};

pub const DRAW_LIMITS: DrawLimits = DrawLimits::new().with_instances(64);
const SHEET: FabricDef<'_> = FabricDef::grid([Vec3::ZERO, Vec3::X, Vec3::Z], [4, 4]).with_pinned(&[0, 3, 12, 15]);

pub const CAPACITIES: Capacities = Capacities::new()
    .with_bodies(12)
    .and_static_bodies(24)
    .and_cloth(&SHEET)
    .and_cloth(&SHEET)
    .and_ragdolls(1, 3)
    .with_pairs(64)
    .with_contacts(32)
    .with_events(8)
    .with_touches(12)
    .with_colliders(6)
    .with_joints(8)
    .with_characters(2)
    .with_vehicles(2)
    .with_wheels(6)
    .with_waters(2)
    .with_waves(2)
    .with_shapes(4)
    .with_shape_bytes(1 << 15)
    .with_particles(40)
    .with_cosmetic_particles(8)
    .with_emitters(3)
    .with_agents(8)
    .with_flocks(3)
    .with_obstacles(2)
    .with_walk_graphs(1)
    .with_walk_graph_bytes(WalkDef::graph_bytes(256, 256))
    .with_flow_fields(2)
    .with_rigs(1)
    .with_rig_bytes(4096)
    .with_animators(3)
    .with_tilemaps(1)
    .with_tilemap_bytes(1 << 12)
    .with_editable_chunks(2)
    .with_sounds(4)
    .with_sound_loops(2)
    .with_table::<Mote>(100)
    .with_game_bytes(64)
    .with_frame_bytes(1 << 13)
    .with_draw_bytes(DRAW_LIMITS.bytes());

table! {
    pub struct Mote {
        pub position: Vec3,
        pub ticks_left: u16,
    }
}

pub struct Content {
    pub hull: Shape,
    pub compound: Shape,
    pub ramp: Shape,
    pub hills: Shape,
    pub fabric: FabricId,
    pub rig: RigId,
    pub map: TilemapId,
    pub graph: WalkGraphId,
}

impl Content {
    pub fn store(world: &mut World<'_>) -> Result<Self, Error> {
        let (physics, random) = (&mut world.physics, &mut Random::new(1));
        let parts =
            [PlacedShape::new(Shape::sphere(0.2)).at(Vec3::X * 0.3), PlacedShape::new(Shape::cuboid(0.3, 0.1, 0.2))];
        let corners = [vec3(-2.0, 0.0, -2.0), vec3(2.0, 0.0, -2.0), vec3(-2.0, 0.3, 2.0), vec3(2.0, 0.3, 2.0)];
        let nodes = [NodeDef::new(""), NodeDef::new("").with_parent(0).at(Vec3::Y * 0.5)];
        let bend = [Channel::new(Property::Rotation, 1, &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.6, 0.8])];
        let map = world.tilemaps.add(&walled_map()?)?;
        Ok(Self {
            hull: physics.add_hull(&[(); 8].map(|()| random.direction() * 0.4))?.into(),
            compound: physics.add_compound(&parts)?.into(),
            ramp: physics.add_mesh(&MeshDef::new(&corners, &[[0, 2, 1], [1, 2, 3]]))?.into(),
            hills: physics
                .add_height_field(&HeightFieldDef::new(&[(); 9].map(|()| random.range(0.0, 0.1)), 3, Vec2::splat(4.0)))?
                .into(),
            fabric: world.cloths.add_fabric(&SHEET)?,
            rig: world.animation.add_rig(&RigDef::new(&nodes, &[ClipDef::new("", &bend), ClipDef::new("", &bend)]))?,
            graph: world.navigation.bake_tilemap(
                &world.tilemaps.get(map)?,
                &TileSpace::default(),
                &WalkDef::default().with_cell(0.5),
            )?,
            map,
        })
    }
}

fn walled_map() -> Result<Vec<u8>, Error> {
    let (mut chunk, mut tile, mut grid, mut layer) =
        (Chunk::zeroed(), Tile::default(), Grid::default(), Layer::default());
    chunk.cells[3][1..5].fill(Cell(1));
    (tile.source, tile.size, tile.solid) = ([0.0, 0.0, 8.0, 8.0], Vec2::splat(8.0), [Vec2::ZERO, Vec2::ONE]);
    (grid.size, grid.cell_size) = (UVec2::splat(6), Vec2::splat(8.0));
    (layer.items, layer.bounds) = (Span { first: 0, count: 1 }, [IVec2::ZERO, IVec2::splat(6)]);
    let (tiles, layers, chunks, mut map, mut encoded) = ([tile], [layer], [chunk], Tilemap::default(), Vec::new());
    (map.grid, map.tiles, map.layers, map.chunks) = (grid, &tiles, &layers, &chunks);
    map.encode(|piece| encoded.extend_from_slice(piece)).map(|()| encoded)
}
