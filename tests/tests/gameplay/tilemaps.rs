use sim_core::glam::{IVec2, Vec2, Vec3, vec3};
use sim_core::physics::QueryFilter;
use sim_core::tilemap::{Cell, Grid, Orientation, TileSpace, TilemapId};
use sim_core::{Capacities, OwnedWorld, Settings, World};
use tests::*;

fn with_map(bodies: u32, first: IVec2, rows: &[impl AsRef<str>]) -> (OwnedWorld, TilemapId) {
    let encoded = sketched_map(first, rows);
    let capacities = Capacities::for_bodies(bodies)
        .with_tilemaps(1)
        .with_tilemap_bytes(encoded.len() as u32)
        .with_editable_chunks(9);
    let mut world = world_with(capacities, Settings::default());
    let map = world.tilemaps.add(&[&[0][..], &encoded].concat()[1..]).unwrap();
    (world, map)
}

fn is_solid(world: &World<'_>, point: Vec3) -> bool {
    world.physics.closest_point(point, 1e-3, &QueryFilter::SOLID).unwrap().is_some()
}

#[test]
fn colliders_cover_exactly_the_solid_parts_of_cells_through_edits_and_rollback() {
    samples(6, |random| {
        let (first, space) = (
            IVec2::new(-20, -3),
            TileSpace::default().at(vec3(1.0, 2.0, 3.0)).with_cell(0.5).with_upright(random.below(2) == 0),
        );
        let rows: Vec<String> = (0..20)
            .map(|_| (0..24).map(|_| ['#', '#', '#', '.', '-', ' '][random.below(6) as usize]).collect())
            .collect();
        let (mut world, map) = with_map(480, first, &rows);
        world.add_tile_colliders(map, &space).unwrap();
        world.tilemaps.make_editable(map, 0).unwrap();
        let (saved, hash) = (snapshot(&world), world.hash());
        for _ in 0..300 {
            let at = first + IVec2::new(random.below(24) as i32, random.below(20) as i32);
            let cell = Cell([Cell::EMPTY, WALL, DOOR][random.below(3) as usize].0 | random.below(8) << 29);
            world.set_tile(map, 0, at, cell).unwrap();
            assert_eq!(world.tilemaps.get(map).unwrap().cell(0, at), cell);
        }
        let view = world.tilemaps.get(map).unwrap();
        for at in (0..26 * 22).map(|at| first + IVec2::new(at % 26 - 1, at / 26 - 1)) {
            let cell = view.cell(0, at);
            let (axis, flip) = if cell.0 & Cell::TRANSPOSE == 0 { (1, Cell::FLIP_Y) } else { (0, Cell::FLIP_X) };
            for within in [Vec2::new(0.1, 0.1), Vec2::new(0.9, 0.1), Vec2::new(0.1, 0.9), Vec2::new(0.9, 0.9)] {
                let expected =
                    cell.tile() == WALL.0 || (cell.tile() == DOOR.0 && (within[axis] < 0.5) == (cell.0 & flip == 0));
                assert_eq!(
                    is_solid(&world, space.to_world(at.as_vec2() + within) + Vec3::Y * 0.01),
                    expected,
                    "{at} {cell:x?}"
                );
            }
        }
        assert_eq!(world.physics.ids().len(), view.collider_count());
        world.restore(&saved).unwrap();
        assert_eq!(
            (world.hash(), world.physics.ids().len()),
            (hash, world.tilemaps.get(map).unwrap().collider_count())
        );
    });
}

#[test]
fn solid_cells_merge_and_an_edit_that_has_no_room_changes_nothing() {
    let (mut world, map) = with_map(2, IVec2::ZERO, &["#####"; 5]);
    world.add_tile_colliders(map, &TileSpace::default()).unwrap();
    says(world.set_tile(map, 0, IVec2::ZERO, FLOOR), "make_editable first");
    world.tilemaps.make_editable(map, 0).unwrap();
    let before = world.hash();
    says(world.set_tile(map, 0, IVec2::splat(2), FLOOR), "raise Capacities::bodies");
    says(world.set_tile(map, 0, IVec2::new(5, 0), FLOOR), "a cell's x must be from 0 to 4");
    says(world.set_tile(map, 0, IVec2::ZERO, Cell(4)), "out of range");
    says(world.tilemaps.remove(map), "reset_tilemap first");
    assert_eq!((world.hash(), world.physics.ids().len()), (before, 1));
    world.set_tile(map, 0, IVec2::ZERO, FLOOR).unwrap();
    world.reset_tilemap(map).unwrap();
    assert_eq!((world.physics.ids().len(), world.tilemaps.get(map).unwrap().cell(0, IVec2::ZERO)), (0, WALL));
    world.tilemaps.remove(map).unwrap();
    says(world.tilemaps.get(map), "this tilemap was removed");
}

#[test]
fn an_encoding_that_is_cut_off_is_refused_and_takes_no_room() {
    let ((mut world, map), encoded) = (with_map(0, IVec2::ZERO, &["#."]), sketched_map(IVec2::ZERO, &["#."]));
    world.tilemaps.remove(map).unwrap();
    (0..encoded.len()).for_each(|cut| says(world.tilemaps.add(&encoded[..cut]), "not a valid tilemap"));
    assert_eq!(world.tilemaps.add(&encoded), Ok(map));
}

#[test]
fn cells_are_where_their_layout_puts_them_and_pixels_lead_back_to_them() {
    // From each layout's definition, for cell (1, 3) of a map that is four cells high, with cells of 32 × 16.
    let cases = [
        (Orientation::ORTHOGONAL, 0, 0.0, [48.0, 56.0]),
        (Orientation::ISOMETRIC, 0, 0.0, [32.0, 40.0]),
        (Orientation::STAGGERED, 0, 0.0, [64.0, 32.0]),
        (Orientation::STAGGERED, 1, 0.0, [32.0, 64.0]),
        (Orientation::HEXAGONAL, 0, 8.0, [64.0, 44.0]),
        (Orientation::HEXAGONAL, 1, 8.0, [36.0, 64.0]),
        (Orientation::OBLIQUE, 0, 0.0, [62.0, 59.0]),
    ];
    for (orientation, staggers_columns, side, centre) in cases {
        let mut grid = Grid::default();
        (grid.orientation, grid.staggers_columns, grid.hexagon_side) = (orientation, staggers_columns, side);
        (grid.cell_size, grid.size, grid.skew) = (Vec2::new(32.0, 16.0), [9, 4].into(), Vec2::new(4.0, 2.0));
        assert_eq!(grid.centre(IVec2::new(1, 3)), Vec2::from(centre), "{grid:?}");
        for cell in (0..81).map(|at| IVec2::new(at % 9 - 4, at / 9 - 4)) {
            let nudges = [Vec2::X * 15.0, Vec2::NEG_X * 15.0, Vec2::Y * 7.0, Vec2::NEG_Y * 7.0];
            assert!(nudges.iter().all(|&nudge| grid.cell_at(grid.centre(cell) + nudge) == cell), "{grid:?}");
        }
    }
}
