//! The plain records that a map is made of. Their layout is that of the binary encoding.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

/// Declares an enumeration that is plain data.
macro_rules! codes {
    ($(#[$meta:meta])* $name:ident { $($(#[$code_meta:meta])* $code:ident = $value:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(u32);

        impl $name {
            $($(#[$code_meta])* pub const $code: Self = Self($value);)*

            pub(super) fn is_known(self) -> bool {
                [$(Self::$code),*].contains(&self)
            }
        }
    };
}
pub(super) use codes;

/// Declares records, in which every field starts as zero.
macro_rules! records {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }
    )*};
}
pub(super) use records;

/// A run of one of a [map](super::Tilemap)'s arrays, or of its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    /// The index of the first element.
    pub first: u32,
    /// How many there are.
    pub count: u32,
}

impl Span {
    /// As indices.
    pub fn range(self) -> Range<usize> {
        self.first as usize..(self.first as usize).saturating_add(self.count as usize)
    }
}

/// What is in one place of a layer: a tile's number and how it is flipped, in the bits of Tiled's global tile ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Cell(pub u32);

impl crate::plain::Plain for Cell {}

impl Cell {
    /// No tile.
    pub const EMPTY: Self = Self(0);
    /// Swaps left and right.
    pub const FLIP_X: u32 = 1 << 31;
    /// Swaps top and bottom.
    pub const FLIP_Y: u32 = 1 << 30;
    /// Swaps x and y, before the other flips. On a hexagonal map it turns the tile by 60° instead.
    pub const TRANSPOSE: u32 = 1 << 29;
    /// Turns the tile by 120°, on a hexagonal map.
    pub const TURN_120: u32 = 1 << 28;

    /// The tile's number, from 1, or 0 for none.
    pub const fn tile(self) -> u32 {
        self.0 & (Self::TURN_120 - 1)
    }

    /// The bits that flip and turn it.
    pub const fn flips(self) -> u32 {
        self.0 - self.tile()
    }
}

/// A square of one layer's cells. A layer has none where it is empty.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Chunk {
    /// Its top left cell, divided by [`SIDE`](Self::SIDE).
    pub at: IVec2,
    /// Row by row.
    pub cells: [[Cell; 16]; 16],
}

impl Chunk {
    /// Its width and height in cells.
    pub const SIDE: i32 = 16;

    /// The place of the chunk that holds `cell`, and that cell's row and column in it.
    pub fn locate(cell: IVec2) -> (IVec2, [usize; 2]) {
        (cell >> Self::SIDE.ilog2(), [cell.y, cell.x].map(|along| along.rem_euclid(Self::SIDE) as usize))
    }

    /// Among chunks that are in order of y and then of x.
    pub(super) fn find(chunks: &[Self], at: IVec2) -> Option<usize> {
        chunks.binary_search_by_key(&(at.y, at.x), |chunk| (chunk.at.y, chunk.at.x)).ok()
    }
}

codes! {
    /// What a layer holds.
    LayerKind {
        /// Cells.
        TILES = 0,
        /// Objects.
        OBJECTS = 1,
        /// One image.
        IMAGE = 2,
    }
}

codes! {
    /// What an object is.
    ObjectShape {
        /// Of its size.
        RECTANGLE = 0,
        /// Within its size.
        ELLIPSE = 1,
        /// Within its size.
        CAPSULE = 2,
        /// Only a position.
        POINT = 3,
        /// Its points, closed.
        POLYGON = 4,
        /// Its points, open.
        POLYLINE = 5,
        /// Its cell, stretched to its size.
        TILE = 6,
        /// Its text.
        TEXT = 7,
    }
}

records! {
    /// One tile of one tileset.
    Tile {
        /// The index of its image, among those that come with the map.
        image: u32,
        /// The left, top, width and height of its part of that image. A number that no tile has is of no size.
        source: [f32; 4],
        /// How large it is drawn in a layer.
        size: Vec2,
        /// From the bottom left of its cell to its own.
        offset: Vec2,
        /// The point of it that is at an object's position, from (0, 0) at its top left to (1, 1).
        anchor: Vec2,
        /// The top left and bottom right of the solid part of its cell, from (0, 0) to (1, 1). They are equal if it is
        /// not solid.
        solid: [Vec2; 2],
        /// Its animation, if it has one.
        frames: Span,
        /// Text.
        class: Span,
        /// Its own, and then its tileset's.
        properties: Span,
    }

    /// One picture of an animated tile.
    TileFrame {
        /// The number of the tile to show.
        tile: u32,
        /// For how long.
        milliseconds: u32,
    }

    /// One layer, with what its groups add to it.
    Layer {
        /// What it holds.
        kind: LayerKind,
        /// Text.
        name: Span,
        /// Its chunks, in order of y and then of x, or its objects, in the order that they are drawn.
        items: Span,
        /// Its first cell, and the one past its last.
        bounds: [IVec2; 2],
        /// Moves all of it.
        offset: Vec2,
        /// How fast it scrolls with the view: 1 like the map, and 0 not at all.
        parallax: Vec2,
        /// Multiplies its colours and their opacity.
        tint: [u8; 4],
        /// 1 if it is not drawn.
        hidden: u8,
        /// 1 if each of its cells that has a tile is solid all over.
        solid: u8,
        /// 1 for each of x and y along which its image repeats.
        repeats: [u8; 2],
        /// The tile that is its image, if it has one.
        image: Cell,
        /// Its own, and then its groups'.
        properties: Span,
    }

    /// One object.
    Object {
        /// The number that the editor gave it, which other objects' properties refer to.
        id: u32,
        /// What it is.
        shape: ObjectShape,
        /// Text.
        name: Span,
        /// Text.
        class: Span,
        /// In the [grid](super::Grid::object_to_cells)'s frame: its top left, or its tile's anchor.
        position: Vec2,
        /// Its width and height.
        size: Vec2,
        /// Clockwise about its position.
        degrees: f32,
        /// From 0 to 1, and 0 if it is hidden.
        opacity: f32,
        /// The tile that it shows, if any.
        cell: Cell,
        /// From its position.
        points: Span,
        /// What a text object says.
        text: Span,
        /// Its own, then its template's, and then its tile's.
        properties: Span,
    }

    /// A custom property. A member of a class is named `outer.inner`, and an item of a list `list.0`.
    Property {
        /// Text.
        name: Span,
        /// Text, such as `true`, `1.5` or `#ff00ff00`.
        value: Span,
    }
}
