//! What the medley starts with: a walled yard on rolling ground, and some of everything in it.

use bytemuck::Zeroable;
use sim_core::animation::{AnimatorId, Channel, ClipDef, Interpolation, NodeDef, Property, RigDef, SkinJoint};
use sim_core::glam::{IVec2, UVec2, Vec2, Vec3, vec3};
use sim_core::navigation::{FlowFieldId, WalkDef, WalkGraphId};
use sim_core::particles::{Plane, Pool, Spray};
use sim_core::physics::{
    AxisDef, BodyDef, BodyId, CharacterDef, ColliderDef, HeightFieldDef, JointAxis, JointDef, JointFrame, MeshDef,
    Motor, PlacedShape, Shape, Spring,
};
use sim_core::render::DrawLimits;
use sim_core::steering::{Flock, FlockId};
use sim_core::tilemap::{Cell, Chunk, Grid, Layer, Span, Tile, TileSpace, Tilemap, TilemapId};
use sim_core::{Capacities, Error, Random, Transform, World, table};

use crate::harbour::{self, Harbour};

pub const WALL: Cell = Cell(1);
pub const MIDDLE: Vec3 = vec3(8.0, 0.0, 8.0);
pub const MOTES: u32 = 100;
pub const DRAW_LIMITS: DrawLimits = DrawLimits::new().with_instances(400);
const LOOSE_BODIES: u32 = 120;
pub const CART_PARTS: u32 = 6;
const AGENTS: u32 = 70;

/// Each is used.
pub const CAPACITIES: Capacities = harbour::with_room(OF_THE_YARD);
const OF_THE_YARD: Capacities = Capacities::for_bodies(LOOSE_BODIES + 120)
    .with_colliders(CART_PARTS + 2)
    .with_joints(9)
    .with_characters(2)
    .with_ignored_pairs(1)
    .with_shapes(8)
    .with_shape_bytes(1 << 17)
    .with_particles(1500)
    .with_cosmetic_particles(100)
    .with_emitters(2)
    .with_agents(AGENTS)
    .with_flocks(2)
    .with_obstacles(1)
    .with_walk_graphs(1)
    .with_walk_graph_bytes(WalkDef::graph_bytes(2500, 5000))
    .with_flow_fields(1)
    .with_rigs(1)
    .with_rig_bytes(1 << 14)
    .with_animators(1)
    .with_tilemaps(1)
    .with_tilemap_bytes(1 << 12)
    .with_editable_chunks(1)
    .with_sounds(64)
    .with_sound_loops(1)
    .with_table::<Mote>(MOTES)
    .with_game_bytes(64)
    .with_frame_bytes(1 << 14)
    .with_draw_bytes(DRAW_LIMITS.bytes());

table! {
    pub struct Mote {
        pub position: Vec3,
        pub velocity: Vec3,
        pub ticks_left: u32,
    }
}

/// The handles, which never change.
pub struct Cast {
    pub walker: BodyId,
    pub paddle: BodyId,
    pub cart: BodyId,
    pub shapes: [Shape; 7],
    pub map: TilemapId,
    pub graph: WalkGraphId,
    pub field: FlowFieldId,
    pub flocks: [FlockId; 2],
    pub animator: AnimatorId,
    pub harbour: Harbour,
}

pub fn build(world: &mut World<'_>) -> Result<Cast, Error> {
    let random = &mut Random::new(1);
    let map = yard(world, random)?;
    let walker = WalkDef::default().with_cell(0.5).with_area([Vec3::splat(-1.0), Vec3::splat(17.0)]);
    let graph = world.navigation.bake(&world.physics, &walker)?;
    let field = world.navigation.add_field(graph)?;
    let shapes = loose_bodies(world, random)?;
    machine(world)?;

    let flock = Flock::default().with_separation(1.0).with_alignment(0.3).with_cohesion(0.1).with_wander(0.3);
    let flocks = [
        world.agents.add_flock(&flock.with_field(field).with_follow(1.0).with_arrive(1.0))?,
        world.agents.add_flock(&flock.with_flies(true).with_pursue(0.5).with_flee(1.0).with_avoidance(1.0))?,
    ];
    for flock in flocks.into_iter().cycle().take(AGENTS as usize) {
        world.agents.create(flock, MIDDLE + random.direction().with_y(0.02) * 5.0)?;
    }
    let spray = Spray::default().at(MIDDLE + Vec3::Y * 3.0).with_life(1.5).with_speed(5.0);
    world.particles.add_emitter(&spray, 700.0)?;
    world.particles.add_emitter(&spray.in_pool(Pool::Cosmetic), 30.0)?;
    world.particles.set_drag(Pool::Simulated, 0.4)?;
    world
        .particles
        .set_planes(Pool::Simulated, &[Plane::new(Vec3::Y, 0.0).with_restitution(0.5).with_friction(0.2)])?;
    world.tables.reserve::<Mote>(MOTES)?;
    world.game.initialize(0_u64)?;

    let walker = world.physics.create_character(&CharacterDef::default().at(vec3(3.0, 0.3, 3.0)))?;
    let paddle = world.physics.create(&BodyDef::kinematic(Shape::cuboid(1.5, 0.4, 0.1)).at(vec3(11.0, 0.5, 5.0)))?;
    world.physics.set_ignored(walker, paddle, true)?;
    let animator = figure(world)?;
    Ok(Cast {
        harbour: Harbour::build(world, &shapes, animator)?,
        walker,
        paddle,
        cart: cart(world, &shapes)?,
        shapes,
        map,
        graph,
        field,
        flocks,
        animator,
    })
}

/// A height field, a ramp of triangles, a sensor, and walls of tiles.
fn yard(world: &mut World<'_>, random: &mut Random) -> Result<TilemapId, Error> {
    let heights: [f32; 81] = core::array::from_fn(|_| random.range(0.0, 0.15));
    let ground = world.physics.add_height_field(&HeightFieldDef::new(&heights, 9, Vec2::splat(4.0)))?;
    world.physics.create(&BodyDef::fixed(ground.into()))?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(200.0, 1.0, 200.0)).at(Vec3::Y * -1.1))?;
    let corners = [vec3(4.0, 0.0, 9.0), vec3(7.0, 0.0, 9.0), vec3(4.0, 1.5, 13.0), vec3(7.0, 1.5, 13.0)];
    let ramp = world.physics.add_mesh(&MeshDef::new(&corners, &[[0, 2, 1], [1, 2, 3]]))?;
    world.physics.create(&BodyDef::fixed(ramp.into()))?;
    world.physics.create(&BodyDef::fixed(Shape::sphere(2.0)).at(MIDDLE).with_sensor(true))?;

    let (mut chunk, mut tile, mut grid, mut layer) =
        (Chunk::zeroed(), Tile::default(), Grid::default(), Layer::default());
    for along in 0..16 {
        (chunk.cells[0][along], chunk.cells[15][along], chunk.cells[along][0], chunk.cells[along][15]) =
            (WALL, WALL, WALL, WALL);
    }
    (tile.source, tile.size, tile.solid) = ([0.0, 0.0, 8.0, 8.0], Vec2::splat(8.0), [Vec2::ZERO, Vec2::ONE]);
    (grid.size, grid.cell_size) = (UVec2::splat(16), Vec2::splat(8.0));
    (layer.items, layer.bounds) = (Span { first: 0, count: 1 }, [IVec2::ZERO, IVec2::splat(16)]);
    let (tiles, layers, chunks, mut map) = ([tile], [layer], [chunk], Tilemap::default());
    (map.grid, map.tiles, map.layers, map.chunks) = (grid, &tiles, &layers, &chunks);
    let (mut encoded, mut length) = ([0; 1 << 12], 0);
    map.encode(|piece| {
        encoded[length..][..piece.len()].copy_from_slice(piece);
        length += piece.len();
    })?;
    let map = world.tilemaps.add(&encoded[..length])?;
    world.tilemaps.make_editable(map, 0)?;
    world.add_tile_colliders(map, &TileSpace::default()).map(|()| map)
}

fn loose_bodies(world: &mut World<'_>, random: &mut Random) -> Result<[Shape; 7], Error> {
    let stone = world.physics.add_hull(&core::array::from_fn::<_, 12, _>(|_| random.direction() * 0.4))?;
    let parts =
        [PlacedShape::new(Shape::sphere(0.2)).at(Vec3::X * 0.3), PlacedShape::new(Shape::cuboid(0.3, 0.1, 0.2))];
    let lump = world.physics.add_compound(&parts)?;
    let (barrel, cone) = (Shape::cylinder(0.2, 0.25), Shape::cone(0.25, 0.25));
    let shapes = [
        Shape::cuboid(0.3, 0.2, 0.25),
        Shape::sphere(0.25),
        Shape::capsule(0.15, 0.2),
        stone.into(),
        lump.into(),
        barrel,
        cone,
    ];
    for (index, shape) in (0..LOOSE_BODIES).zip(shapes.into_iter().cycle()) {
        let place = vec3((index % 6) as f32 + 5.5, (index / 36) as f32 + 2.0, (index / 6 % 6) as f32 + 5.5);
        let body = BodyDef::dynamic(shape).at(place).with_spin(random.direction() * 3.0).with_events(index % 4 == 0);
        let body = body.with_rolling_resistance(if index % 3 == 0 { 0.05 } else { 0.0 });
        world
            .physics
            .create(&body.with_restitution(if index % 8 == 0 { 0.6 } else { 0.0 }).with_angular_damping(0.5))?;
    }
    Ok(shapes)
}

/// A body of several colliders, with a sensor, and a wheel on a general joint.
fn cart(world: &mut World<'_>, shapes: &[Shape; 7]) -> Result<BodyId, Error> {
    let (place, horn) = (vec3(11.0, 1.0, 11.0), ColliderDef::new(Shape::sphere(1.0)).with_sensor(true));
    let part = |index: usize| ColliderDef::new(shapes[index]).at(Vec3::X * (0.4 * index as f32 - 1.0));
    let parts: [_; CART_PARTS as usize] = core::array::from_fn(|index| if index == 0 { horn } else { part(index) });
    let cart = world.physics.create_with_colliders(&BodyDef::dynamic(shapes[0]).at(place).with_events(true), &parts)?;
    let wheel = world.physics.create(&BodyDef::dynamic(shapes[5]).at(place + Vec3::Z))?;
    let strut = JointDef::general(cart, wheel, [JointFrame::at(Vec3::Z), JointFrame::at(Vec3::ZERO)])
        .with_joint_axis(JointAxis::Y, AxisDef::limited(-0.1, 0.1).with_spring(Spring::new(20.0, 1.0)))
        .with_joint_axis(JointAxis::AngularY, AxisDef::FREE.with_motor(Motor::new(3.0, 0.05)));
    world.physics.add_joint(&strut).map(|_| cart)
}

/// An arm with a joint of each kind.
fn machine(world: &mut World<'_>) -> Result<(), Error> {
    let (at, link) = (|index: usize| vec3(3.0 + 0.6 * index as f32, 4.5, 3.0), Shape::cuboid(0.25, 0.08, 0.08));
    let mut links = [world.physics.create(&BodyDef::fixed(link).at(at(0)))?; 6];
    for (index, body) in links.iter_mut().enumerate().skip(1) {
        *body = world.physics.create(&BodyDef::dynamic(link).at(at(index)))?;
    }
    let between = |index: usize| at(index) + Vec3::X * 0.3;
    let joints = [
        JointDef::hinge(links[0], links[1], between(0), Vec3::Y).with_motor(Motor::new(2.0, 50.0)),
        JointDef::slider(links[1], links[2], between(1), Vec3::X).with_spring(Spring::new(20.0, 0.5)),
        JointDef::ball(links[2], links[3], between(2)).with_cone(0.8).with_limits([-0.4, 0.4]),
        JointDef::distance(links[3], links[4], at(3), at(4)),
        JointDef::fixed(links[4], links[5], between(4)).with_breaking_force(0.3),
    ];
    joints.iter().try_for_each(|joint| world.physics.add_joint(joint).map(drop))
}

fn figure(world: &mut World<'_>) -> Result<AnimatorId, Error> {
    let (times, turns) = ([0.0, 0.4, 1.0], [[0.0, 0.0, 0.0, 1.0], [0.0, 0.6, 0.0, 0.8], [0.8, 0.0, 0.0, 0.6]]);
    let path: [f32; 27] = core::array::from_fn(|index| (index * 7 % 5) as f32 * 0.2);
    let wave = [Channel::new(Property::Rotation, 0, &times, turns.as_flattened())];
    let sway = [Channel::new(Property::Translation, 1, &times, &path).with_interpolation(Interpolation::Cubic)];
    let nodes = [NodeDef::new("arm"), NodeDef::new("hand").with_parent(0).at(Vec3::X)];
    let (clips, joints) =
        ([ClipDef::new("wave", &wave), ClipDef::new("sway", &sway)], [SkinJoint::new(1, Transform::IDENTITY)]);
    let rig = world.animation.add_rig(&RigDef::new(&nodes, &clips).with_joints(&joints))?;
    world.animation.create(rig)
}
