//! What a picture may cost.

/// Which effects are drawn, and how finely. Start from a preset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quality {
    /// How many shadow maps share the sun's shadow distance, up to 4. With 0 there are no shadows.
    pub shadow_cascades: u32,
    /// The texels along a side of each, from 64 up.
    pub shadow_texels: u32,
    /// In how many directions each pixel looks for ambient occlusion, up to 8. With 0 there is none.
    pub occlusion_slices: u32,
    /// Whether bright light spreads.
    pub bloom: bool,
    /// Whether edges have four samples a pixel.
    pub msaa: bool,
    /// Whether a pixel visits only the lights that reach its cluster, and not all of them. The picture is the same.
    pub light_clusters: bool,
}

impl Quality {
    /// Coarse shadows, and no other effect.
    pub const LOW: Self = Self {
        shadow_cascades: 2,
        shadow_texels: 1024,
        occlusion_slices: 0,
        bloom: false,
        msaa: false,
        light_clusters: true,
    };
    /// Every effect, cheaply.
    pub const MEDIUM: Self =
        Self { shadow_cascades: 3, shadow_texels: 1536, occlusion_slices: 1, bloom: true, msaa: true, ..Self::LOW };
    /// Every effect, finely.
    pub const HIGH: Self = Self { shadow_cascades: 4, shadow_texels: 2048, occlusion_slices: 3, ..Self::MEDIUM };

    /// The presets by name, the cheapest first.
    pub const PRESETS: &[(&str, Self)] = &[("low", Self::LOW), ("medium", Self::MEDIUM), ("high", Self::HIGH)];

    /// The name of the preset that it is, or `custom`.
    pub fn name(&self) -> &'static str {
        Self::PRESETS.iter().find(|preset| preset.1 == *self).map_or("custom", |preset| preset.0)
    }

    pub(crate) fn samples(&self) -> u32 {
        if self.msaa { 4 } else { 1 }
    }

    /// Whether depth is drawn ahead of colour.
    pub(crate) fn has_depth_pass(&self) -> bool {
        self.occlusion_slices > 0
    }
}
