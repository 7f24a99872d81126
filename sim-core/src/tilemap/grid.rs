//! Where each cell of a map is drawn.

use glam::{IVec2, UVec2, Vec2};

use super::Span;
use super::records::{codes, records};

codes! {
    /// How cells are arranged.
    Orientation {
        /// Rectangles in rows.
        ORTHOGONAL = 0,
        /// Diamonds in a diamond: x goes down and right, and y down and left.
        ISOMETRIC = 1,
        /// Diamonds in rows or columns, with every other one shifted.
        STAGGERED = 2,
        /// Hexagons in rows or columns, with every other one shifted.
        HEXAGONAL = 3,
        /// Parallelograms.
        OBLIQUE = 4,
    }
}

records! {
    /// What holds for a whole map.
    Grid {
        /// How cells are arranged.
        orientation: Orientation,
        /// In cells. The layers of an infinite map go beyond it.
        size: UVec2,
        /// Of one cell.
        cell_size: Vec2,
        /// The length of a hexagon's two sides that run along the staggered axis.
        hexagon_side: f32,
        /// 1 if columns are shifted, and 0 if rows are.
        staggers_columns: u8,
        /// 1 if the even ones are shifted, and 0 if the odd ones are.
        staggers_even: u8,
        /// 1 for each of x and y along which cells are drawn from the last to the first.
        reversed: [u8; 2],
        /// How far an oblique map's next row is to the right, and its next column down.
        skew: Vec2,
        /// The middle of the view at which parallax moves nothing.
        parallax_origin: Vec2,
        /// What is behind the layers.
        background: [u8; 4],
        /// The map's own.
        properties: Span,
    }
}

impl Grid {
    /// The middle of a cell, in pixels.
    pub fn centre(&self, cell: IVec2) -> Vec2 {
        let [across, down] = self.steps();
        let shift = match (self.is_shifted(cell), self.staggers_columns) {
            (false, _) => Vec2::ZERO,
            (true, 0) => across / 2.0,
            (true, _) => down / 2.0,
        };
        self.first_centre() + across * cell.x as f32 + down * cell.y as f32 + shift
    }

    /// The cell that a pixel is in.
    pub fn cell_at(&self, pixel: Vec2) -> IVec2 {
        let near = (self.roughly_in_cells(pixel) + 0.5).floor().as_ivec2();
        if !self.is_staggered() {
            return near;
        }
        // With each cell's edges halfway to its neighbours' middles, the nearest middle is that of the cell.
        let (size, side) = (self.cell_size, self.hexagon_side);
        let [along, other] = if self.staggers_columns == 0 { [size.y, size.x] } else { [size.x, size.y] };
        let squash = (along * along - side * side) / (other * other);
        let weights = if self.staggers_columns == 0 { Vec2::new(squash, 1.0) } else { Vec2::new(1.0, squash) };
        let distance = |cell: &IVec2| ((self.centre(*cell) - pixel) * (self.centre(*cell) - pixel)).dot(weights);
        let around = (0..9).map(|at| near.saturating_add(IVec2::new(at % 3 - 1, at / 3 - 1)));
        around.min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("nine cells")
    }

    /// An object's position in cells, for a map whose cells are not staggered.
    pub fn object_to_cells(&self, position: Vec2) -> Vec2 {
        position
            / if self.orientation == Orientation::ISOMETRIC { Vec2::splat(self.cell_size.y) } else { self.cell_size }
    }

    /// An object's position in pixels. The two differ only on isometric and oblique maps.
    pub fn object_to_pixels(&self, position: Vec2) -> Vec2 {
        if self.is_staggered() || self.orientation == Orientation::ORTHOGONAL {
            return position;
        }
        let ([across, down], cells) = (self.steps(), self.object_to_cells(position) - 0.5);
        self.first_centre() + across * cells.x + down * cells.y
    }

    pub(crate) fn is_staggered(&self) -> bool {
        [Orientation::STAGGERED, Orientation::HEXAGONAL].contains(&self.orientation)
    }

    pub(crate) fn is_shifted(&self, cell: IVec2) -> bool {
        let index = if self.staggers_columns == 0 { cell.y } else { cell.x };
        self.is_staggered() && (index & 1 == 1) == (self.staggers_even == 0)
    }

    /// The inverse of [`centre`](Self::centre), if no cell were shifted.
    pub(crate) fn roughly_in_cells(&self, pixel: Vec2) -> Vec2 {
        let ([across, down], offset) = (self.steps(), pixel - self.first_centre());
        Vec2::new(offset.perp_dot(down), across.perp_dot(offset)) / across.perp_dot(down)
    }

    fn first_centre(&self) -> Vec2 {
        match self.orientation {
            Orientation::ISOMETRIC => self.cell_size * Vec2::new(self.size.y as f32, 1.0) / 2.0,
            Orientation::OBLIQUE => (self.cell_size + self.skew) / 2.0,
            _ => self.cell_size / 2.0,
        }
    }

    /// From a cell to the next along x, and along y.
    pub(super) fn steps(&self) -> [Vec2; 2] {
        let Vec2 { x: width, y: height } = self.cell_size;
        // Tiled lays staggered cells out in whole pixels.
        let even = |length: f32| libm::floorf(length / 2.0) * 2.0;
        let packed = |length: f32| even(even(length) - self.hexagon_side) / 2.0 + self.hexagon_side;
        match self.orientation {
            Orientation::ISOMETRIC => [Vec2::new(width, height) / 2.0, Vec2::new(-width, height) / 2.0],
            Orientation::OBLIQUE => [Vec2::new(width, self.skew.y), Vec2::new(self.skew.x, height)],
            _ if !self.is_staggered() => [Vec2::X * width, Vec2::Y * height],
            _ if self.staggers_columns == 0 => [Vec2::X * even(width), Vec2::Y * packed(height)],
            _ => [Vec2::X * packed(width), Vec2::Y * even(height)],
        }
    }
}
