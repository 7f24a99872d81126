//! Solid tiles as static boxes. Within each chunk, equal neighbours are merged into few large ones.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2, Vec3};

use super::{Chunk, TilemapId, TilemapView, Tilemaps};
use crate::physics::{BodyDef, BodyId, Owner, Physics, Shape};
use crate::settings::builders;
use crate::{Error, check};

const SIDE: usize = Chunk::SIDE as usize;
/// No box is thinner than this.
const LEAST_HALF_METRES: f32 = 0.005;

/// Where a map's cells are in the world, and what its colliders are like. Cells are square there, whatever their
/// picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileSpace {
    /// The top left corner of cell (0, 0).
    pub origin: Vec3,
    /// The width of a cell, in metres. The default is 1.
    pub cell: f32,
    /// By default the map lies flat, with its y along +z, and its colliders stand on it. An upright map, for a game
    /// seen from the side, has its y along -y, and its colliders reach equally far before and behind it.
    pub upright: bool,
    /// The height, or the depth, of its colliders. The default is 2.
    pub thickness: f32,
    /// As [a body's](BodyDef::friction).
    pub friction: f32,
    /// As [a body's](BodyDef::layer).
    pub layer: u32,
}

impl Default for TileSpace {
    fn default() -> Self {
        Self { origin: Vec3::ZERO, cell: 1.0, upright: false, thickness: 2.0, friction: 0.6, layer: 1 }
    }
}

impl TileSpace {
    builders! {
        at(origin: Vec3),
        with_cell(cell: f32),
        with_upright(upright: bool),
        with_thickness(thickness: f32),
        with_friction(friction: f32),
        with_layer(layer: u32),
    }

    /// A position in cells, in the world.
    pub fn to_world(&self, cells: Vec2) -> Vec3 {
        let Vec2 { x, y } = cells * self.cell;
        self.origin + if self.upright { Vec3::new(x, -y, 0.0) } else { Vec3::new(x, 0.0, y) }
    }

    /// A position in the world, in cells.
    pub fn to_cells(&self, point: Vec3) -> Vec2 {
        let Vec3 { x, y, z } = (point - self.origin) / self.cell;
        Vec2::new(x, if self.upright { -y } else { z })
    }

    pub(crate) fn validate(&self, map: &TilemapView<'_>) -> Result<(), Error> {
        if map.grid.is_staggered() {
            return Err(Error::CellsNotSquare);
        }
        check::range("cell", self.cell, 0.01, 100.0)?;
        check::range("thickness", self.thickness, 0.01, 1e3)?;
        let [first, end] = map.extent();
        let corners = [first - Chunk::SIDE, end + Chunk::SIDE].map(|cell| cell.as_vec2());
        corners.into_iter().try_for_each(|corner| self.collider([corner, corner + 1.0]).validate())
    }

    fn collider(&self, [least, most]: [Vec2; 2]) -> BodyDef {
        let [a, b] = [least, most].map(|corner| self.to_world(corner));
        let (across, rise) = if self.upright { (Vec3::Z, 0.0) } else { (Vec3::Y, self.thickness / 2.0) };
        let half_extents = (((b - a).abs() + across * self.thickness) / 2.0).max(Vec3::splat(LEAST_HALF_METRES));
        let body = BodyDef::fixed(Shape::Box { half_extents }).at((a + b) / 2.0 + Vec3::Y * rise);
        body.with_friction(self.friction).with_layer(self.layer)
    }
}

/// A map that has colliders.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    pub map: u32,
    origin: Vec3,
    cell: f32,
    upright: u32,
    thickness: f32,
    friction: f32,
    layer: u32,
}

impl Record {
    fn new(map: u32, &TileSpace { origin, cell, upright, thickness, friction, layer }: &TileSpace) -> Self {
        Self { map, origin, cell, upright: upright.into(), thickness, friction, layer }
    }

    pub fn space(self) -> TileSpace {
        let Self { origin, cell, upright, thickness, friction, layer, .. } = self;
        TileSpace { origin, cell, upright: upright != 0, thickness, friction, layer }
    }
}

fn owner(map: u32, chunk: IVec2) -> Owner {
    Owner { kind: (map + 1) * 2, which: bytemuck::cast(chunk) }
}

impl TilemapView<'_> {
    /// How many bodies the map's colliders would be now.
    pub fn collider_count(&self) -> usize {
        self.chunk_places().map(|chunk| self.boxes(chunk).count()).sum()
    }

    /// Each place where some layer has a chunk, once.
    fn chunk_places(&self) -> impl Iterator<Item = IVec2> {
        (0..self.layers.len()).flat_map(move |layer| {
            let is_first = move |&at: &IVec2| (0..layer).all(|under| Chunk::find(self.chunks_of(under), at).is_none());
            self.chunks_of(layer).iter().map(|chunk| chunk.at).filter(is_first)
        })
    }

    /// The corners of a chunk's boxes, in cells. Each grows to the right as far as it can, and then down.
    fn boxes(&self, chunk: IVec2) -> impl Iterator<Item = [Vec2; 2]> + use<> {
        let place = move |x: usize, y: usize| chunk * Chunk::SIDE + IVec2::new(x as i32, y as i32);
        let mut parts: [[_; SIDE]; SIDE] = core::array::from_fn(|y| core::array::from_fn(|x| self.solid(place(x, y))));
        (0..SIDE * SIDE).filter_map(move |at| {
            let (x, y) = (at % SIDE, at / SIDE);
            let part @ [low, high] = parts[y][x]?;
            let most = |axis: usize| if low[axis] == 0.0 && high[axis] == 1.0 { SIDE } else { 1 };
            let width = parts[y][x..].iter().take(most(0)).take_while(|&&it| it == Some(part)).count();
            let is_same = |row: &&[_; SIDE]| row[x..x + width].iter().all(|&it| it == Some(part));
            let height = parts[y..].iter().take(most(1)).take_while(is_same).count();
            parts[y..y + height].iter_mut().for_each(|row| row[x..x + width].fill(None));
            Some([place(x, y).as_vec2() + low, place(x + width - 1, y + height - 1).as_vec2() + high])
        })
    }

    fn create_colliders(&self, chunk: IVec2, space: &TileSpace, physics: &mut Physics<'_>) -> Result<(), Error> {
        self.boxes(chunk).try_for_each(|corners| {
            physics
                .create(&space.collider(corners))
                .and_then(|body| physics.put_owner(body, owner(self.slot, chunk), 0))
        })
    }
}

impl Tilemaps<'_> {
    pub(crate) fn add_colliders(
        &mut self,
        map: TilemapId,
        space: &TileSpace,
        physics: &mut Physics<'_>,
    ) -> Result<(), Error> {
        let view = self.get(map)?;
        space.validate(&view)?;
        if self.solids.iter().any(|it| it.map == view.slot) {
            return Err(Error::MapHasColliders);
        }
        physics.check_room_for(view.collider_count())?;
        view.chunk_places().try_for_each(|chunk| view.create_colliders(chunk, space, physics))?;
        self.solids.push(Record::new(map.0.slot, space));
        self.maps.hold(map.0.slot);
        Ok(())
    }

    pub(super) fn rebuild_colliders(&self, map: u32, chunk: IVec2, physics: &mut Physics<'_>) -> Result<(), Error> {
        let Some(record) = self.solids.iter().find(|it| it.map == map) else { return Ok(()) };
        let (view, is_old) = (self.view(map), |it: &Owner| *it == owner(map, chunk));
        physics.check_room_for(view.boxes(chunk).count().saturating_sub(physics.owned(0, is_old).count()))?;
        remove_bodies(physics, is_old)?;
        view.create_colliders(chunk, &record.space(), physics)
    }

    pub(super) fn remove_colliders(&mut self, map: u32, physics: &mut Physics<'_>) -> Result<(), Error> {
        if let Some(index) = self.solids.iter().position(|it| it.map == map) {
            self.solids.remove(index);
            self.maps.release(map);
        }
        remove_bodies(physics, |it| it.kind == owner(map, IVec2::ZERO).kind)
    }
}

fn remove_bodies(physics: &mut Physics<'_>, wanted: impl Fn(&Owner) -> bool) -> Result<(), Error> {
    let next = |physics: &Physics<'_>, last: BodyId| physics.owned(last.index(), &wanted).next();
    let mut last = BodyId::default();
    while let Some(body) = next(physics, last) {
        physics.remove(body)?;
        last = body;
    }
    Ok(())
}
