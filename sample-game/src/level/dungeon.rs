//! The level that is put together from the KayKit kit, by a plan.

use std::collections::BTreeMap;

use sim_assets::TriangleMesh;
use sim_core::Transform;
use sim_core::glam::{IVec2, Vec3, ivec2, vec3};

use super::scenery::{add_triangle, faces_of_box, triangles_of};
use super::{Mood, Scenery, Source};
use crate::Error;
use crate::packs::Packs;

/// Capitals and `^` are upstairs. `s` is a stair that rises toward the top of the page; `p` a pillar, `b` a barrel,
/// `c` a chest and `t` a table.
const PLAN: [&str; 15] = [
    "  ^^^^^C^^^^^  ",
    "B^^^P^^^^^P^^^B",
    "^^^^^^^^^^^^^^^",
    "^^^..s...s..^^^",
    "^^T.........B^^",
    " s ..p...p.. s ",
    " . ......... . ",
    "... ....... ...",
    "...............",
    "b.. .p...p. ..c",
    "..t ....... b..",
    "      ...      ",
    "   b.......b   ",
    "   .........   ",
    "   t...c...b   ",
];
/// The kit's tile, and the height of its walls, in its own units.
const TILE: f32 = 4.0;
/// At this scale its steps are low enough to walk up.
const SCALE: f32 = 0.75;
/// The top of a floor tile.
const FLOOR: f32 = 0.05;
const WAYS: [IVec2; 4] = [IVec2::Y, IVec2::X, IVec2::NEG_Y, IVec2::NEG_X];

struct Builder<'a> {
    packs: &'a Packs,
    collision: TriangleMesh,
    scenery: Scenery,
    /// For each corner of a cell and each storey, how many walls meet there along x and along z.
    joints: BTreeMap<[i32; 3], [u32; 2]>,
}

pub fn build(packs: &Packs) -> Result<(TriangleMesh, Scenery), Error> {
    let (collision, scenery) = (TriangleMesh::new(Vec::new(), Vec::new()), Scenery::new(Mood::NIGHT));
    let mut dungeon = Builder { packs, collision, scenery, joints: BTreeMap::new() };
    for cell in (0..PLAN.len() as i32).flat_map(|z| (0..PLAN[0].len() as i32).map(move |x| ivec2(x, z))) {
        let Some(storey) = storey_of(cell) else { continue };
        dungeon.furnish(cell, storey)?;
        WAYS.into_iter().try_for_each(|way| dungeon.edge(cell, storey, way))?;
    }
    for ([x, storey, z], walls) in std::mem::take(&mut dungeon.joints) {
        if !matches!(walls, [2, 0] | [0, 2]) {
            // A little taller than the walls, so that their tops do not flicker through it.
            let taller = Transform::new(Vec3::ZERO, sim_core::glam::Quat::IDENTITY, vec3(0.9, 1.03, 0.9));
            let place = place(ivec2(x, z), storey, IVec2::Y) * Transform::at(vec3(-2.0, 0.0, -2.0)) * taller;
            dungeon.solid("pillar", place, vec3(0.65, TILE, 0.65))?;
        }
    }
    Ok((dungeon.collision, dungeon.scenery))
}

fn mark(cell: IVec2) -> u8 {
    PLAN.get(cell.y as usize).and_then(|row| row.as_bytes().get(cell.x as usize)).copied().unwrap_or(b' ')
}

fn storey_of(cell: IVec2) -> Option<i32> {
    Some(mark(cell)).filter(|&mark| mark != b' ').map(|mark| i32::from(mark == b'^' || mark.is_ascii_uppercase()))
}

/// From the kit's units to the middle of a cell, with the piece's +z along `facing`.
fn place(cell: IVec2, storey: i32, facing: IVec2) -> Transform {
    let front = vec3(facing.x as f32, 0.0, facing.y as f32);
    let middle = vec3((cell.x - 7) as f32, storey as f32, (cell.y - 7) as f32) * TILE;
    Transform::from_columns([Vec3::Y.cross(front), Vec3::Y, front, middle].map(|column| column * SCALE))
}

impl Builder<'_> {
    fn furnish(&mut self, cell: IVec2, storey: i32) -> Result<(), Error> {
        let place = place(cell, storey, IVec2::Y);
        self.piece(if storey == 0 { "floor_tile_large" } else { "floor_wood_large" }, place)?;
        let top = faces_of_box(vec3(-2.0, 0.0, -2.0), vec3(2.0, FLOOR, 2.0))[0];
        triangles_of(top).for_each(|corners| add_triangle(&mut self.collision, corners.map(|it| place.point(it))));
        match mark(cell).to_ascii_lowercase() {
            b'p' => self.solid("pillar_decorated", place, vec3(0.75, TILE, 0.75)),
            b'b' => self.solid("barrel_large", place, vec3(0.8, 2.0, 0.8)),
            b'c' => self.solid("chest_gold", place, vec3(0.85, 1.3, 0.7)),
            b't' => self.solid("table_medium", place, vec3(1.0, 1.0, 1.0)),
            b's' => self.stair(place * Transform::at(vec3(0.0, FLOOR, -2.0))),
            _ => Ok(()),
        }
    }

    fn stair(&mut self, place: Transform) -> Result<(), Error> {
        let file = self.piece("stairs", place)?;
        let mesh = self.packs.load(&file, TriangleMesh::load)?;
        for corners in mesh.triangles {
            add_triangle(&mut self.collision, corners.map(|at| place.point(mesh.vertices[at as usize])));
        }
        Ok(())
    }

    /// What stands between a cell and the next one along `way`.
    fn edge(&mut self, cell: IVec2, storey: i32, way: IVec2) -> Result<(), Error> {
        match storey_of(cell + way) {
            None => {
                let top = storey + i32::from(mark(cell) == b's');
                (0..=top).try_for_each(|at| self.wall(cell, at, way))?;
                self.adorn(cell, top, way)
            }
            Some(below) if below < storey && mark(cell + way) != b's' => {
                self.wall(cell, below, way)?;
                self.adorn(cell + way, below, -way)?;
                self.solid("barrier", on_edge(cell, storey, way), vec3(2.0, 1.1, 0.25))
            }
            Some(_) => Ok(()),
        }
    }

    fn wall(&mut self, cell: IVec2, storey: i32, way: IVec2) -> Result<(), Error> {
        for end in [way.perp(), -way.perp()] {
            let corner = cell + (way + end + 1) / 2;
            self.joints.entry([corner.x, storey, corner.y]).or_default()[usize::from(way.x != 0)] += 1;
        }
        let is_arched = (cell.x * 3 + cell.y * 5) % 4 == 1;
        self.solid(if is_arched { "wall_arched" } else { "wall" }, on_edge(cell, storey, way), vec3(2.0, TILE, 0.5))
    }

    fn adorn(&mut self, cell: IVec2, storey: i32, way: IVec2) -> Result<(), Error> {
        let wall = on_edge(cell, storey, way);
        match (cell.x + cell.y) % 6 {
            0 | 2 | 4 => {
                self.scenery.torches.push(wall.point(vec3(0.0, 3.15, 0.95)));
                self.piece("torch_mounted", wall * Transform::at(vec3(0.0, 2.5, 0.5))).map(drop)
            }
            1 => self.piece(if storey == 0 { "banner_red" } else { "banner_blue" }, wall).map(drop),
            _ => Ok(()),
        }
    }

    /// A piece that collides as a plain box, of these half widths and this height. Its bevels would only snag.
    fn solid(&mut self, name: &str, place: Transform, size: Vec3) -> Result<(), Error> {
        for corners in faces_of_box(-size.with_y(0.0), size).into_iter().flat_map(triangles_of) {
            add_triangle(&mut self.collision, corners.map(|it| place.point(it)));
        }
        self.piece(name, place).map(drop)
    }

    /// Returns its file's name.
    fn piece(&mut self, name: &str, place: Transform) -> Result<String, Error> {
        let file = format!("kaykit-dungeon/{name}{}.glb", if name == "chest_gold" { "" } else { ".gltf" });
        let copies = self.scenery.models.entry(Source::Pack(file.clone())).or_default();
        if copies.is_empty() {
            self.packs.require(&file, "dungeon")?;
        }
        copies.push(place);
        Ok(file)
    }
}

/// On a cell's edge, facing into it.
fn on_edge(cell: IVec2, storey: i32, way: IVec2) -> Transform {
    place(cell, storey, -way) * Transform::at(Vec3::NEG_Z * TILE / 2.0)
}
