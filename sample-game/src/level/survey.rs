//! Where one can walk on a level, and which of its regions the game is played in.

use std::collections::BTreeMap;
use std::path::Path;

use sample_rules::{LEVEL_ONLY, walker};
use sim_assets::TriangleMesh;
use sim_assets::files::{FileKind, Output};
use sim_core::glam::{Vec3, Vec3Swizzles, vec3};
use sim_core::memory::HeapRegion;
use sim_core::navigation::{WalkDef, WalkGraphId};
use sim_core::physics::{BodyDef, Hit, Ray, ShapeBytes};
use sim_core::{Capacities, SIMULATION_REVISION, Settings, World};
use twox_hash::XxHash3_64;

use crate::Error;

/// Raise it with any change here that gives another result, so that cooked surveys are made again.
const VERSION: u32 = 1;
/// Of a wider level, only a square of this width is played on.
const WIDEST_METRES: f32 = 128.0;
const LEAST_SQUARE_METRES: f32 = 12.0;
const SAMPLES: usize = 3000;
const WALL_METRES: f32 = 12.0;

pub struct Survey {
    /// The bytes of a walk graph.
    pub graph: Vec<u8>,
    pub region: u32,
}

impl Survey {
    /// It also leaves the mesh's tree in it, so that storing it again is quick.
    pub fn make(mesh: &mut TriangleMesh) -> Result<Self, Error> {
        let area = area_of(mesh).ok_or_else(|| no_floor(0.0))?;
        let columns = (((area[1] - area[0]).xz() / walker().cell).ceil() + 1.0).element_product() as u32;
        // Nobody knows how many floors there are until they are found.
        let mut floors = 4 * columns;
        loop {
            match Self::bake(mesh, &walker().with_area(area), WalkDef::graph_bytes(columns, floors)) {
                Err(Error::Game(sim_core::Error::Full { .. })) => floors = floors.saturating_mul(3),
                result => return result,
            }
        }
    }

    fn bake(mesh: &mut TriangleMesh, walker: &WalkDef, graph_bytes: u32) -> Result<Self, Error> {
        let shape_bytes = ShapeBytes::mesh(mesh.triangles.len() as u32);
        let capacities = Capacities::for_bodies(1).with_shapes(1).with_shape_bytes(shape_bytes);
        let capacities = capacities.with_walk_graphs(1).with_walk_graph_bytes(graph_bytes);
        let mut region = HeapRegion::new(&capacities)?;
        let mut world = World::new(&mut region, &capacities, &Settings::default())?;
        let shape = world.physics.add_mesh(&mesh.definition())?;
        mesh.tree = world.physics.mesh_tree(shape)?.collect();
        world.physics.create(&BodyDef::fixed(shape.into()))?;
        let graph = world.navigation.bake(&world.physics, walker)?;
        Ok(Self { region: main_region(&world, mesh, graph)?, graph: world.navigation.encoded_graph(graph)?.to_vec() })
    }

    /// A cooked one, if it is whole and was made of this level by this release. Any other is only a stale cache.
    pub fn load(path: &Path, level_hash: u64) -> Option<Self> {
        let mut graph = sim_assets::files::read(path, "survey").ok()?;
        let (content, stated) = graph.split_last_chunk()?;
        let region = u32::from_le_bytes(*content.last_chunk().filter(|_| checksum(content, level_hash) == *stated)?);
        graph.truncate(content.len() - size_of::<u32>());
        Some(Self { graph, region })
    }

    pub fn save(&self, path: &Path, level_hash: u64) -> Result<(), sim_assets::Error> {
        let content = [&self.graph[..], &self.region.to_le_bytes()].concat();
        Output::new(path, FileKind::any("survey"))?.write(&[&content[..], &checksum(&content, level_hash)].concat())
    }
}

fn checksum(content: &[u8], level_hash: u64) -> [u8; 8] {
    let recipe = format!("{VERSION} {SIMULATION_REVISION} {level_hash} {:?}", walker());
    XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot(recipe.as_bytes()), content).to_le_bytes()
}

fn no_floor(square_metres: f32) -> Error {
    let (height, slope) = (walker().height, walker().max_slope.to_degrees().round());
    let found = match square_metres {
        0.0 => "the level has no floor".to_owned(),
        _ => format!("the level has no floor large enough, only {square_metres:.1} m² in one piece"),
    };
    let needed = format!("{LEAST_SQUARE_METRES} m² that slope by under {slope}°, with {height:.2} m of headroom");
    format!("{found}: it needs {needed}, in metres and with y up").into()
}

/// The mesh's bounds. Where those are too wide, it takes the part where most of the detail is.
fn area_of(mesh: &TriangleMesh) -> Option<[Vec3; 2]> {
    let corners = || mesh.triangles.as_flattened().iter().map(|&at| mesh.vertices[at as usize]);
    let (least, most) = (corners().reduce(Vec3::min)?, corners().reduce(Vec3::max)?);
    let median = |axis: usize| {
        let centre = |corners: &[u32; 3]| corners.iter().map(|&at| mesh.vertices[at as usize][axis]).sum::<f32>() / 3.0;
        let mut centres = Vec::from_iter(mesh.triangles.iter().map(centre));
        *centres.select_nth_unstable_by(mesh.triangles.len() / 2, f32::total_cmp).1
    };
    let size = (most - least).min(vec3(WIDEST_METRES, f32::MAX, WIDEST_METRES));
    let corner = (vec3(median(0), least.y, median(2)) - size / 2.0).min(most - size).max(least);
    Some([corner, corner + size])
}

/// The largest region, where a place counts for little unless it looks like one that its author meant to be seen.
fn main_region(world: &World<'_>, mesh: &TriangleMesh, graph: WalkGraphId) -> Result<u32, Error> {
    let (graph, mut regions) = (world.navigation.graph(graph)?, BTreeMap::<u32, Region>::new());
    let stride = (graph.places().len() / SAMPLES) | 1;
    for (index, (place, region)) in graph.places().enumerate() {
        let (region, cell) = (regions.entry(region).or_default(), walker().cell * walker().cell);
        region.area += cell;
        if index % stride == 0 {
            region.sample(world, mesh, place, cell * stride as f32);
        }
    }
    let large = regions.iter().filter(|(_, region)| region.area >= LEAST_SQUARE_METRES);
    let best = large.max_by(|(_, a), (_, b)| a.worth().total_cmp(&b.worth())).map(|(&number, _)| number);
    best.ok_or_else(|| no_floor(regions.values().map(|it| it.area).max_by(f32::total_cmp).unwrap_or(0.0)))
}

/// In square metres.
#[derive(Default)]
struct Region {
    area: f32,
    /// Where a wall is in sight, and where none is: a roof, or the sea around a level.
    walled: f32,
    bare: f32,
    /// Where the floor faces down, as that of a hollow slab does.
    upside_down: f32,
}

impl Region {
    /// Inside a solid one sees the backs of triangles, so such a place counts for little.
    fn sample(&mut self, world: &World<'_>, mesh: &TriangleMesh, place: Vec3, area: f32) {
        let cast =
            |way: Vec3, length| world.physics.cast_ray(&Ray::new(place + Vec3::Y, way, length), &LEVEL_ONLY).ok()?;
        let is_front = |hit: Hit| {
            let [a, b, c] = mesh.triangles[hit.part as usize].map(|at| mesh.vertices[at as usize]);
            (b - a).cross(c - a).dot(hit.normal) > 0.0
        };
        // One with nothing behind it and nothing opposite is the sky's.
        let wall = |way: Vec3| {
            let hit = cast(way, WALL_METRES).filter(|hit| hit.normal.y.abs() < 0.5)?;
            let behind = world.physics.cast_ray(&Ray::new(hit.point + way * 0.01, way, f32::INFINITY), &LEVEL_ONLY);
            (behind.is_ok_and(|it| it.is_some()) || cast(-way, 3.0 * WALL_METRES).is_some()).then(|| is_front(hit))
        };
        self.upside_down += if cast(Vec3::NEG_Y, 2.0).is_none_or(is_front) { 0.0 } else { area };
        match [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(wall).into_iter().max().flatten() {
            Some(true) => self.walled += area,
            Some(false) => self.walled += 0.2 * area,
            None => self.bare += area,
        }
    }

    /// Even the vastest bare plain is worth no more than a hall.
    fn worth(&self) -> f32 {
        (self.walled + self.bare.sqrt().clamp(0.0, 50.0)) * (1.0 - self.upside_down / self.area).clamp(0.02, 1.0)
    }
}
