//! The procedural level: a floating island with a shrine in the middle, four terraces, arches, pools, ruins and holes.

use sim_assets::{Geometry, TriangleMesh};
use sim_core::glam::{IVec2, Quat, Vec2, Vec3, ivec2, vec2, vec3};
use sim_core::{Random, Transform};

use super::scenery::{add_triangle, faces_of_box, faces_under, triangles_of};
use super::{Mood, Scenery, Surface};
use crate::generated::shapes::{gem, lathe};

const CELL_METRES: f32 = 4.0;
const REACH_CELLS: i32 = 6;
const STOREY_METRES: f32 = 2.4;
const STEPS: u32 = 8;
const SLAB_METRES: f32 = 1.5;
const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

struct Builder {
    random: Random,
    collision: TriangleMesh,
    scenery: Scenery,
    /// The cells that have something on them, or must stay clear.
    taken: Vec<IVec2>,
}

pub fn build(seed: u64) -> (TriangleMesh, Scenery) {
    let (collision, scenery) = (TriangleMesh::new(Vec::new(), Vec::new()), Scenery::new(Mood::DUSK));
    let mut arena = Builder { random: Random::new(seed), collision, scenery, taken: Vec::new() };
    arena.shrine();
    for way in WAYS {
        arena.stair(way);
        arena.terrace(way);
        arena.arch(way);
        arena.pool(way);
    }
    let holes = Vec::from_iter((0..3).filter_map(|_| arena.hole()));
    (0..9).for_each(|_| arena.ruin());
    cells().filter(|cell| !holes.contains(cell)).for_each(|cell| arena.ground(cell, &holes));
    (0..22).for_each(|_| arena.distant_rock());
    (arena.collision, arena.scenery)
}

fn is_on_island(cell: IVec2) -> bool {
    cell.abs().max_element() <= REACH_CELLS && cell.length_squared() <= 45
}

fn cells() -> impl Iterator<Item = IVec2> {
    let span = || -REACH_CELLS..=REACH_CELLS;
    span().flat_map(move |x| span().map(move |z| ivec2(x, z))).filter(|&cell| is_on_island(cell))
}

/// In metres: `along` one of the [`WAYS`], and across it.
fn turned(way: IVec2, along: f32, across: f32) -> Vec2 {
    way.as_vec2() * along + way.perp().as_vec2() * across
}

fn raised(point: Vec2, height: f32) -> Vec3 {
    vec3(point.x, height, point.y)
}

impl Builder {
    fn shrine(&mut self) {
        let half = Vec2::splat(1.5 * CELL_METRES);
        self.block([-half, half], [0.0, STOREY_METRES], [Surface::Flagstone, Surface::Brick]);
        self.band([-half, half], STOREY_METRES - 0.35);
        self.block([Vec2::splat(-1.3), Vec2::splat(1.3)], [STOREY_METRES, 2.75], [Surface::Marble; 2]);
        self.column(Vec2::ZERO, 0.6, [2.75, 5.2]);
        self.ornament(Surface::Glow, &gem(), Transform::new(Vec3::Y * 6.9, Quat::IDENTITY, vec3(1.0, 1.5, 1.0)));
        for way in WAYS {
            self.brazier(turned(way, 5.4, 5.4), STOREY_METRES);
        }
        self.taken.extend(cells().filter(|cell| cell.abs().max_element() <= 1));
    }

    fn stair(&mut self, way: IVec2) {
        let (top, tread) = (1.5 * CELL_METRES, CELL_METRES / STEPS as f32);
        for step in 1..STEPS {
            let corners =
                [turned(way, top + tread * (step - 1) as f32, -2.0), turned(way, top + tread * step as f32, 2.0)];
            self.block(corners, [0.0, STOREY_METRES * (1.0 - step as f32 / STEPS as f32)], [Surface::Marble; 2]);
        }
        self.taken.extend([way * 2, way * 3]);
    }

    /// Two cells square, with a ramp up one of its inner sides.
    fn terrace(&mut self, way: IVec2) {
        let height = STOREY_METRES * [0.5, 1.0][self.random.below(2) as usize];
        let corners = [2.5, 4.5].map(|cells| turned(way, cells * CELL_METRES, cells * CELL_METRES));
        self.block(corners, [0.0, height], [Surface::Flagstone, Surface::Brick]);
        self.band(corners, height - 0.35);
        self.brazier(turned(way, 17.4, 17.4), height);

        let (up, aside) = if self.random.below(2) == 0 { (way, way.perp()) } else { (way.perp(), way) };
        let middle = (up * 2 + aside * 4).as_vec2() * CELL_METRES;
        let corner = |along: f32, across: f32| raised(middle + turned(up, along, across), height * (along / 4.0 + 0.5));
        let slope = [corner(-2.0, -2.0), corner(-2.0, 2.0), corner(2.0, 2.0), corner(2.0, -2.0)];
        self.solid(faces_under(slope, 0.0), [Surface::Marble, Surface::Brick]);
        let cells = [[3, 3], [3, 4], [4, 3], [4, 4], [2, 4], [1, 4]];
        self.taken.extend(cells.map(|[along, across]| up * along + aside * across));
    }

    fn arch(&mut self, way: IVec2) {
        let out = 5.0 * CELL_METRES;
        for across in [-2.4, 2.4] {
            self.column(turned(way, out, across), 0.45, [0.0, 4.4]);
        }
        let corners = [turned(way, out - 0.65, -3.3), turned(way, out + 0.65, 3.3)];
        self.block(corners, [4.4, 5.1], [Surface::Marble; 2]);
        let [a, b, c, d] =
            faces_of_box(raised(corners[0].min(corners[1]), 0.0), raised(corners[0].max(corners[1]), 4.4))[0];
        self.face([d, c, b, a], Surface::Marble);
        self.band(corners, 4.7);
        self.flagpole(raised(turned(way, out, 0.0), 5.1));
        self.taken.extend([-1, 0, 1].map(|across| way * 5 + way.perp() * across));
    }

    fn flagpole(&mut self, foot: Vec3) {
        self.ornament(Surface::Marble, &Geometry::cylinder(0.05, 1.4), Transform::at(foot + Vec3::Y * 1.4));
        self.scenery.banners.push(foot + Vec3::Y * 2.7);
    }

    /// At the foot of a stair, where the ground is kept clear. It is ankle deep, so it need not be solid.
    fn pool(&mut self, way: IVec2) {
        let (middle, half, kerb) = (turned(way, 3.0 * CELL_METRES + 0.3, 0.0), 1.4, 0.1);
        for side in WAYS {
            let size = turned(side, kerb, half + kerb).abs();
            let place = Transform::at(raised(middle + turned(side, half + kerb, kerb), 0.08));
            self.ornament(Surface::Marble, &Geometry::cuboid(size.x, 0.08, size.y), place);
        }
        self.scenery.pools.push([raised(middle - half - kerb / 2.0, -0.05), raised(middle + half + kerb / 2.0, 0.12)]);
    }

    /// None is by the edge or another, so the ground stays in one piece.
    fn hole(&mut self) -> Option<IVec2> {
        let cell = self.free_cell(|cell| WAYS.iter().all(|&way| is_on_island(cell + way + way.perp())))?;
        self.taken.extend(cells().filter(|other| (*other - cell).abs().max_element() <= 1));
        Some(cell)
    }

    fn ruin(&mut self) {
        let Some(cell) = self.free_cell(|_| true) else { return };
        let (middle, height) = (cell.as_vec2() * CELL_METRES, self.random.range(1.1, 4.2));
        if self.random.below(3) > 0 {
            return self.column(middle, 0.5, [0.0, height]);
        }
        let way = WAYS[self.random.below(4) as usize];
        for (from, share) in [(-1.5, 1.0), (-0.5, 0.7), (0.5, 0.4)] {
            let corners = [middle + turned(way, from, -0.3), middle + turned(way, from + 1.0, 0.3)];
            self.block(corners, [0.0, 0.6 + height * share * 0.6], [Surface::Marble, Surface::Brick]);
        }
    }

    fn free_cell(&mut self, suits: impl Fn(IVec2) -> bool) -> Option<IVec2> {
        let free = Vec::from_iter(cells().filter(|&cell| !self.taken.contains(&cell) && suits(cell)));
        free.get(self.random.below(free.len() as u32) as usize).copied().inspect(|&cell| self.taken.push(cell))
    }

    fn ground(&mut self, cell: IVec2, holes: &[IVec2]) {
        let (middle, half) = (cell.as_vec2() * CELL_METRES, CELL_METRES / 2.0);
        self.face(faces_of_box(raised(middle - half, 0.0), raised(middle + half, 0.0))[0], Surface::Flagstone);
        for way in WAYS.into_iter().filter(|&way| !is_on_island(cell + way) || holes.contains(&(cell + way))) {
            let edge = |inset: f32, across: f32| middle + turned(way, half - inset, across);
            let [left, right] = [half, -half].map(|across| raised(edge(0.0, across), 0.0));
            self.face([left, left.with_y(-SLAB_METRES), right.with_y(-SLAB_METRES), right], Surface::Brick);
            if is_on_island(cell + way) || self.random.below(6) == 0 {
                // A glowing edge warns of a drop.
                self.strip([edge(0.14, -half), edge(-0.02, half)], [-0.12, 0.012]);
            } else {
                self.block([edge(0.4, -half), edge(0.0, half)], [0.0, 0.8], [Surface::Marble, Surface::Brick]);
                self.column(edge(0.2, half - 0.2), 0.3, [0.0, 1.15]);
            }
        }
        let depth = self.random.range(3.0, 6.0) + (45 - cell.length_squared()) as f32 * 0.3;
        self.crag(raised(middle, -SLAB_METRES), 2.7, depth);
    }

    fn distant_rock(&mut self) {
        let way = self.random.direction().with_y(0.0).normalize_or(Vec3::X);
        let top = way * self.random.range(55.0, 130.0) + Vec3::Y * self.random.range(-12.0, 22.0);
        let radius = self.random.range(2.0, 7.0);
        self.crag(top, radius, radius * 2.2);
        self.crag(top + way.cross(Vec3::Y) * radius * 0.7 - Vec3::Y * 0.6, radius * 0.7, radius * 1.3);
    }

    fn crag(&mut self, top: Vec3, radius: f32, depth: f32) {
        let profile = [vec2(0.0, -1.0), vec2(0.5, -0.55), vec2(0.9, -0.2), vec2(1.0, -0.03), vec2(0.0, 0.0)];
        self.ornament(
            Surface::Rock,
            &lathe(&profile, 6),
            Transform::new(top, Quat::IDENTITY, vec3(radius, depth, radius)),
        );
    }

    fn column(&mut self, middle: Vec2, half: f32, [bottom, top]: [f32; 2]) {
        self.block([middle - half, middle + half], [bottom, top - 0.2], [Surface::Marble, Surface::Brick]);
        let cap = Geometry::cuboid(half + 0.07, 0.1, half + 0.07);
        self.ornament(Surface::Marble, &cap, Transform::at(raised(middle, top - 0.1)));
        let faces = faces_of_box(raised(middle - half, top - 0.2), raised(middle + half, top));
        faces.into_iter().flat_map(triangles_of).for_each(|corners| add_triangle(&mut self.collision, corners));
    }

    fn brazier(&mut self, middle: Vec2, floor: f32) {
        self.column(middle, 0.3, [floor, floor + 1.3]);
        self.scenery.torches.push(raised(middle, floor + 1.5));
    }

    /// A glowing line around a block.
    fn band(&mut self, [a, b]: [Vec2; 2], height: f32) {
        self.strip([a.min(b) - 0.02, a.max(b) + 0.02], [height, height + 0.07]);
    }

    fn strip(&mut self, [a, b]: [Vec2; 2], [bottom, top]: [f32; 2]) {
        let half = raised((a - b).abs(), top - bottom) / 2.0;
        let middle = Transform::at(raised((a + b) / 2.0, (top + bottom) / 2.0));
        self.ornament(Surface::Glow, &Geometry::cuboid(half.x, half.y, half.z), middle);
    }

    /// It is seen, but nothing collides with it.
    fn ornament(&mut self, surface: Surface, shape: &Geometry, transform: Transform) {
        self.scenery.shapes.entry(surface).or_default().add(shape, transform);
    }

    fn block(&mut self, [a, b]: [Vec2; 2], [bottom, top]: [f32; 2], surfaces: [Surface; 2]) {
        self.solid(faces_of_box(raised(a.min(b), bottom), raised(a.max(b), top)), surfaces);
    }

    fn solid(&mut self, [top, sides @ ..]: [[Vec3; 4]; 5], [above, around]: [Surface; 2]) {
        self.face(top, above);
        sides.into_iter().for_each(|side| self.face(side, around));
    }

    fn face(&mut self, face: [Vec3; 4], surface: Surface) {
        for corners in triangles_of(face) {
            add_triangle(&mut self.collision, corners);
            self.scenery.shapes.entry(surface).or_default().add_triangle(corners);
        }
    }
}
