//! A part of the target that one camera is drawn to.

/// A part of the target, in shares of its width and height from the top left. What lies outside the target is cut off.
///
/// ```
/// use render_wgpu::Viewport;
///
/// let right = Viewport::new(0.5, 0.0, 0.5, 1.0);
/// assert_eq!((right.corner([641, 360]), right.size([641, 360])), ([321, 0], [320, 360]));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    start: [f32; 2],
    end: [f32; 2],
}

impl Viewport {
    /// All of the target.
    pub const WHOLE: Self = Self::new(0.0, 0.0, 1.0, 1.0);

    /// From its top left corner and its size.
    pub const fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { start: [left, top], end: [left + width, top + height] }
    }

    /// Its top left pixel in a target of this size.
    pub fn corner(&self, target: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| edge(self.start[axis], target[axis]).min(target[axis].saturating_sub(1)))
    }

    /// The size of its camera. Edges are rounded, so neighbours leave no gap, and it is at least one pixel.
    pub fn size(&self, target: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| edge(self.end[axis], target[axis]).saturating_sub(self.corner(target)[axis]).max(1))
    }
}

/// By their bits, so that one which is not a number cannot have the targets made anew in every frame.
impl PartialEq for Viewport {
    fn eq(&self, other: &Self) -> bool {
        let bits = |it: &Self| [it.start, it.end].map(|corner| corner.map(f32::to_bits));
        bits(self) == bits(other)
    }
}

fn edge(share: f32, pixels: u32) -> u32 {
    ((share * pixels as f32).round() as u32).min(pixels)
}
