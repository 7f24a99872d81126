use sim_assets::TriangleMesh;
use sim_core::glam::{IVec2, Vec3, vec3};
use sim_core::navigation::{Search, WalkDef, WalkGraphId};
use sim_core::physics::{BodyDef, CharacterDef, Shape, ShapeBytes};
use sim_core::steering::Flock;
use sim_core::tilemap::TileSpace;
use sim_core::{Capacities, OwnedWorld, Settings, World};
use tests::*;

const DOWNSTAIRS: Vec3 = vec3(6.0, 0.0, 5.0);
const UPSTAIRS: Vec3 = vec3(6.0, 3.0, 5.0);
const SEALED: Vec3 = vec3(-6.0, 0.0, 6.0);

fn empty(graph_bytes: u32) -> OwnedWorld {
    let capacities =
        Capacities::for_bodies(64).with_characters(1).with_shapes(40).with_shape_bytes(ShapeBytes::mesh(70_000));
    let capacities = capacities
        .with_walk_graphs(2)
        .with_walk_graph_bytes(graph_bytes)
        .with_flow_fields(2)
        .with_flocks(1)
        .with_agents(40);
    world_with(capacities.with_tilemaps(1).with_tilemap_bytes(1 << 16).with_editable_chunks(1), Settings::default())
}

/// A floor with a storey over part of it, a stair up to that, a sealed room, and a fence that is too high to step over.
fn house(as_meshes: bool, rise: f32, tread: f32) -> (OwnedWorld, WalkGraphId) {
    let (mut world, steps) = (empty(1 << 20), (3.0 / rise).round() as u32);
    let mut solids =
        vec![[vec3(-12.0, -1.0, -10.0), vec3(10.0, 0.0, 10.0)], [vec3(2.0, 2.8, -10.0), vec3(10.0, 3.0, 10.0)]];
    solids.extend(
        (0..steps).map(|step| {
            [vec3(2.0 - (steps - step) as f32 * tread, 0.0, -8.0), vec3(2.0, (step + 1) as f32 * rise, -6.0)]
        }),
    );
    let walls = [[-8.0, 4.0, -4.0, 4.1], [-8.0, 8.0, -4.0, 8.1], [-8.0, 4.0, -7.9, 8.0], [-4.1, 4.0, -4.0, 8.0]];
    solids.extend(walls.map(|[a, b, c, d]| [vec3(a, 0.0, b), vec3(c, 2.5, d)]));
    solids.push([vec3(0.0, 0.0, 0.0), vec3(10.0, 0.38, 0.02)]);
    for [least, most] in solids {
        let half_extents = (most - least) / 2.0;
        let shape = if as_meshes { box_mesh(&mut world.physics, half_extents) } else { Shape::Box { half_extents } };
        world.physics.create(&BodyDef::fixed(shape).at((least + most) / 2.0)).unwrap();
    }
    let graph = bake(&mut world, &WalkDef::default()).unwrap();
    (world, graph)
}

fn bake(world: &mut World<'_>, walker: &WalkDef) -> Result<WalkGraphId, sim_core::Error> {
    world.navigation.bake(&world.physics, walker)
}

fn bake_tiles(
    world: &mut World<'_>,
    map: sim_core::tilemap::TilemapId,
    space: &TileSpace,
    walker: &WalkDef,
) -> Result<WalkGraphId, sim_core::Error> {
    world.navigation.bake_tilemap(&world.tilemaps.get(map)?, space, walker)
}

fn path(world: &mut World<'_>, graph: WalkGraphId, from: Vec3, to: Vec3, search: &Search<'_>) -> Option<Vec<Vec3>> {
    world.navigation.find_path(graph, from, to, search, &mut [Vec3::ZERO; 512]).unwrap().map(<[_]>::to_vec)
}

fn length(path: &[Vec3]) -> f32 {
    path.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// Whether a character that heads for each corner in turn gets to the last.
fn can_be_walked(world: &mut World<'_>, path: &[Vec3]) -> bool {
    let walker = world.physics.create_character(&CharacterDef::default().at(path[0] + Vec3::Y * 0.2)).unwrap();
    let reaches = |corner: &Vec3| {
        (0..1500).any(|_| {
            let way = *corner - world.physics.character(walker).unwrap().position;
            world.physics.walk(walker, (way.with_y(0.0) * 30.0).clamp_length_max(3.0)).unwrap();
            run(world, 1);
            way.with_y(0.0).length() < 0.1 && way.y.abs() < 0.6
        })
    };
    let arrived = path[1..].iter().all(reaches);
    if !arrived {
        println!("stopped at {}, along {path:.2?}", world.physics.character(walker).unwrap().position);
    }
    world.physics.remove(walker).unwrap();
    arrived
}

#[test]
fn a_character_can_walk_the_path_up_any_stair_to_the_floor_above() {
    for (as_meshes, rise, tread) in
        [(false, 0.2, 0.3), (true, 0.2, 0.3), (false, 0.3, 0.3), (true, 0.15, 0.17), (true, 0.25, 1.0)]
    {
        let (mut world, graph) = house(as_meshes, rise, tread);
        for (from, to) in [(DOWNSTAIRS, UPSTAIRS), (UPSTAIRS, DOWNSTAIRS)] {
            let path =
                path(&mut world, graph, from, to, &Search::default()).unwrap_or_else(|| panic!("{rise} by {tread}"));
            assert!(
                path[0].distance(from) < 0.2 && path[path.len() - 1].distance(to) < 0.2 && path.len() < 14,
                "{path:?}"
            );
            assert!(can_be_walked(&mut world, &path), "{rise} by {tread}: {path:?}");
        }
        assert_eq!(path(&mut world, graph, DOWNSTAIRS, SEALED, &Search::default()), None);
    }
}

#[test]
fn what_is_too_tall_or_too_steep_is_no_way_up() {
    let (mut world, graph) = house(false, 0.375, 0.5);
    assert_eq!(path(&mut world, graph, DOWNSTAIRS, UPSTAIRS, &Search::default()), None);
    assert!(length(&path(&mut world, graph, DOWNSTAIRS, vec3(6.0, 0.0, -3.0), &Search::default()).unwrap()) > 14.0);
    for (degrees, is_walkable) in [(40.0, true), (50.0, false)] {
        let mut world = empty(1 << 20);
        world
            .physics
            .create(&BodyDef::fixed(Shape::cuboid(5.0, 0.1, 2.0)).with_rotation(turn(Vec3::Z, degrees)))
            .unwrap();
        let (graph, end) = (bake(&mut world, &WalkDef::default()).unwrap(), turn(Vec3::Z, degrees) * Vec3::X * 3.0);
        assert_eq!(path(&mut world, graph, -end, end, &Search::default().with_snap(0.5)).is_some(), is_walkable);
    }
}

#[test]
fn a_crowd_follows_a_field_upstairs_and_never_leaves_the_graph() {
    let (mut world, graph) = house(true, 0.2, 0.3);
    let [doomed, field] = [(); 2].map(|()| world.navigation.add_field(graph).unwrap());
    assert_eq!(world.navigation.aim_field(field, &[UPSTAIRS, Vec3::Y * 99.0], &Search::default()), Ok(1));
    world.navigation.remove_field(doomed).unwrap();
    let flock = Flock::default().with_field(field).with_follow(1.0).with_separation(0.5).with_spacing(0.5);
    let flock = world.agents.add_flock(&flock).unwrap();
    let prisoner = world.agents.create(flock, SEALED).unwrap();
    (1..40).for_each(|at| _ = world.agents.create(flock, DOWNSTAIRS + Vec3::Z * at as f32 * 0.1).unwrap());
    for _ in 0..1200 {
        run(&mut world, 1);
        let graph = world.navigation.graph(graph).unwrap();
        assert!(world.agents.ids().all(|it| graph.nearest(world.agents.get(it).unwrap().position, 0.45).is_some()));
    }
    assert_eq!(
        (world.agents.within(UPSTAIRS, 2.5).count(), world.agents.get(prisoner).unwrap().position),
        (39, SEALED)
    );
    says(world.navigation.remove_graph(graph), "remove its flow fields first");
}

#[test]
fn paths_through_mazes_are_as_short_as_a_search_of_every_cell_finds() {
    samples(40, |random| {
        let rows: Vec<String> =
            (0..30).map(|_| (0..30).map(|_| if random.below(10) < 3 { '#' } else { '.' }).collect()).collect();
        let (mut world, is_open) = (empty(1 << 16), |[x, y]: [i32; 2]| {
            rows.get(y as usize).and_then(|row| row.as_bytes().get(x as usize)) == Some(&b'.')
        });
        let map = world.tilemaps.add(&sketched_map(IVec2::splat(-15), &rows)).unwrap();
        let (space, walker) =
            (TileSpace::default().at(vec3(15.0, 0.0, 15.0)), WalkDef::default().with_cell(1.0).with_radius(0.5));
        let graph = bake_tiles(&mut world, map, &space, &walker).unwrap();
        let cells: Vec<_> = (0..900).map(|at| [at % 30, at / 30]).filter(|&cell| is_open(cell)).collect();
        let (goal, mut costs) = (cells[cells.len() / 2], [[f32::INFINITY; 30]; 30]);
        costs[goal[1] as usize][goal[0] as usize] = 0.0;
        for [x, y] in cells.iter().copied().cycle().take(cells.len() * 120) {
            for [dx, dy] in (0..9)
                .map(|at| [at % 3 - 1, at / 3 - 1])
                .filter(|&[dx, dy]| [[x + dx, y + dy], [x + dx, y], [x, y + dy]].into_iter().all(is_open))
            {
                let through = costs[(y + dy) as usize][(x + dx) as usize] + ((dx * dx + dy * dy) as f32).sqrt();
                costs[y as usize][x as usize] = sim_core::lanes::Lanes::min(costs[y as usize][x as usize], through);
            }
        }
        let (field, centre) =
            (world.navigation.add_field(graph).unwrap(), |[x, y]: [i32; 2]| vec3(x as f32 + 0.5, 0.0, y as f32 + 0.5));
        world.navigation.aim_field(field, &[centre(goal)], &Search::default()).unwrap();
        for &start in cells.iter().step_by(17) {
            let (best, found) = (
                costs[start[1] as usize][start[0] as usize],
                path(&mut world, graph, centre(start), centre(goal), &Search::default()),
            );
            assert_eq!(found.is_some(), best.is_finite());
            let found = found.unwrap_or_default();
            let mut points = found.windows(2).flat_map(|leg| (0..97).map(|at| leg[0].lerp(leg[1], at as f32 / 97.0)));
            assert!(length(&found) <= best * 1.011 && points.all(|it| is_open([it.x as i32, it.z as i32])));
            let step = |at: &Vec3| {
                Some(world.navigation.direction(field, *at).unwrap().round())
                    .filter(|&it| it != Vec3::ZERO)
                    .map(|way| *at + way)
            };
            let flow: Vec<_> = std::iter::successors(Some(centre(start)), step).collect();
            assert!(if best.is_finite() { (length(&flow) - best).abs() <= best * 0.011 } else { flow.len() == 1 });
        }
    });
}

#[test]
fn a_search_heeds_what_is_closed_its_reach_and_its_buffer() {
    let (mut world, graph) = house(false, 0.2, 0.3);
    let (is_on_stair, before) = (|point: Vec3| (1.0..2.0).contains(&point.y), world.hash());
    assert_eq!(path(&mut world, graph, DOWNSTAIRS, UPSTAIRS, &Search::default().with_closed(&is_on_stair)), None);
    assert_eq!(path(&mut world, graph, DOWNSTAIRS, UPSTAIRS, &Search::default().with_reach(20.0)), None);
    says(
        world.navigation.find_path(graph, DOWNSTAIRS, UPSTAIRS, &Search::default(), &mut [Vec3::ZERO; 2]),
        "buffer is too small",
    );
    says(world.navigation.find_path(graph, Vec3::NAN, UPSTAIRS, &Search::default(), &mut []), "must be finite");
    let stopped = world.navigation.graph(graph).unwrap().slide(SEALED, SEALED + vec3(99.0, 0.0, 1.0)).unwrap();
    assert!((-4.6..-4.2).contains(&stopped.x) && stopped.z == SEALED.z + 1.0 && world.hash() == before, "{stopped}");
    says(bake(&mut world, &WalkDef::default().with_cell(0.05)), "raise Capacities::walk_graph_bytes");
    says(bake(&mut world, &WalkDef::default().with_cell(2.0)), "at least half a cell");
    says(empty(64).navigation.bake(&empty(64).physics, &WalkDef::default()), "no static body");
}

#[test]
fn a_character_can_walk_the_paths_of_a_real_level() {
    let Some(data) = data_folder("game/level-resoforge-arena") else { return };
    let (mut world, level) =
        (empty(16 << 20), TriangleMesh::load(&data.join("game/level-resoforge-arena/arena.glb")).unwrap());
    let shape = world.physics.add_mesh(&level.definition()).unwrap();
    world.physics.create(&BodyDef::fixed(shape.into())).unwrap();
    let graph = bake(&mut world, &WalkDef::default()).unwrap();
    let mut places: Vec<_> = world.navigation.graph(graph).unwrap().places().collect();
    places.sort_by_key(|place| place.1);
    let (main, random) =
        (places.chunk_by(|a, b| a.1 == b.1).max_by_key(|it| it.len()).unwrap(), &mut sim_core::Random::new(1));
    let failures = (0..40).filter_map(|_| {
        let [from, to] = [(); 2].map(|()| main[random.below(main.len() as u32) as usize].0);
        path(&mut world, graph, from, to, &Search::default())
            .map_or(Some(vec![]), |path| (!can_be_walked(&mut world, &path)).then_some(path))
    });
    let failures: Vec<_> = failures.collect();
    assert!(main.len() > 10_000 && failures.is_empty(), "{} of {}: {failures:?}", main.len(), places.len());
}

#[test]
fn agents_come_down_to_the_floor_and_pass_a_door_only_while_it_is_open() {
    let (world, space) = (&mut *empty(1 << 16), TileSpace::default());
    let map = world.tilemaps.add(&sketched_map(IVec2::ZERO, &["....#...."; 3])).unwrap();
    let graph = world
        .navigation
        .bake_tilemap(&world.tilemaps.get(map).unwrap().without(&[0]), &space, &WalkDef::default())
        .unwrap();
    let (field, goal) = (world.navigation.add_field(graph).unwrap(), vec3(8.0, 0.0, 1.5));
    let flock = world
        .agents
        .add_flock(&Flock::default().with_field(field).with_follow(1.0).with_seek(1.0).with_target(goal))
        .unwrap();
    [-3.0, -1.0, 0.0, 1.0, 1.4, 6.0]
        .into_iter()
        .for_each(|y| _ = world.agents.create(flock, vec3(1.0, y, 1.5)).unwrap());
    world.tilemaps.make_editable(map, 0).unwrap();
    for (cell, arrivals) in [(WALL, 0), (FLOOR, 6)] {
        world.set_tile(map, 0, IVec2::new(4, 2), cell).unwrap();
        let view = world.tilemaps.get(map).unwrap();
        let is_shut = |place: Vec3| view.solid(space.to_cells(place).floor().as_ivec2()).is_some();
        world.navigation.aim_field(field, &[goal], &Search::default().with_closed(&is_shut)).unwrap();
        run(world, 240);
        assert_eq!(
            (world.agents.within(goal, 1.5).count(), world.agents.streams().position[1]),
            (arrivals, &[0.0; 6][..])
        );
    }
}

#[test]
fn a_stored_graph_gives_the_same_paths_and_hash_and_damaged_bytes_never_panic() {
    let (mut baked, graph) = house(true, 0.2, 0.3);
    let bytes = baked.navigation.encoded_graph(graph).unwrap().to_vec();
    let path = |world: &mut World<'_>, graph| {
        let mut corners = [Vec3::ZERO; 64];
        let found = world.navigation.find_path(graph, DOWNSTAIRS, UPSTAIRS, &Search::default(), &mut corners);
        found.ok().flatten().map(<[Vec3]>::to_vec)
    };
    let mut world = empty(bytes.len() as u32);
    // At an odd address, as bytes from a file may be.
    assert_eq!(world.navigation.add_graph(&[&[0], &bytes[..]].concat()[1..]), Ok(graph));
    assert!(path(&mut world, graph).is_some() && path(&mut world, graph) == path(&mut baked, graph));
    says(world.navigation.add_graph(&bytes), "walk_graph_bytes");
    world.navigation.remove_graph(graph).unwrap();
    says(world.navigation.add_graph(&bytes[..bytes.len() - 64]), "its length");

    let (mut random, mut refused) = (sim_core::Random::new(1), 0);
    for at in (0..28).chain((0..300).map(|_| random.below(bytes.len() as u32) as usize)) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x41;
        match world.navigation.add_graph(&damaged) {
            Ok(graph) => {
                path(&mut world, graph);
                world.navigation.remove_graph(graph).unwrap();
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 200, "{refused}");
}

#[test]
fn cracks_between_planks_are_walked_over_but_a_gap_is_not() {
    for (gap, is_joined) in [(0.01, true), (0.08, true), (0.7, false)] {
        let mut world = empty(1 << 20);
        // The first crack runs under the middles of a row of columns.
        for plank in 0..20 {
            let half = if plank == 0 { (1.125 - gap / 2.0) / 2.0 } else { 0.2 };
            let middle = if plank == 0 { half } else { 1.125 + (0.4 + gap) * (plank as f32 - 0.5) };
            world.physics.create(&BodyDef::fixed(Shape::cuboid(half, 0.05, 2.0)).at(vec3(middle, -0.05, 0.0))).unwrap();
        }
        let graph = bake(&mut world, &WalkDef::default()).unwrap();
        let mut has_path = |search| world.navigation.has_path(graph, vec3(0.4, 0.0, 0.0), Vec3::X * 8.0, &search);
        assert_eq!(
            [Search::default(), Search::default().with_reach(5.0)].map(&mut has_path),
            [Ok(is_joined), Ok(false)]
        );
    }
}
