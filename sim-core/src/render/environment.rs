//! What surrounds a scene, and how its light becomes a picture.

use glam::Vec3;

use super::{EnvironmentMapId, Fog, RenderQueue};
use crate::settings::builders;
use crate::{Error, check};

/// The light from all around, in linear colour. A white surface under a sky of 1 is white.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// Straight up.
    pub zenith: Vec3,
    /// Just above the horizon.
    pub horizon: Vec3,
    /// All that is below it.
    pub ground: Vec3,
}

impl Sky {
    /// A clear day, to go with a sun of about 3 lux.
    pub const DAY: Self = Self::new(Vec3::new(0.28, 0.42, 0.7), Vec3::new(0.7, 0.76, 0.84), Vec3::new(0.3, 0.29, 0.27));
    /// Just enough to see shapes by.
    pub const NIGHT: Self =
        Self::new(Vec3::new(0.02, 0.03, 0.07), Vec3::new(0.06, 0.07, 0.12), Vec3::new(0.02, 0.02, 0.03));

    /// From its three colours.
    pub const fn new(zenith: Vec3, horizon: Vec3, ground: Vec3) -> Self {
        Self { zenith, horizon, ground }
    }

    /// The same in every direction.
    pub const fn uniform(light: Vec3) -> Self {
        Self::new(light, light, light)
    }
}

/// What becomes of light that is brighter than the display's white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Khronos PBR Neutral, which keeps materials' colours.
    #[default]
    Neutral,
    /// More contrast, like film.
    Filmic,
    /// It is cut off, and the rest is exact.
    None,
}

/// A frame's surroundings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// The default is [`Sky::DAY`].
    pub sky: Sky,
    /// One of the renderer's, which is then the sky: it is seen, casts light and is reflected.
    pub map: Option<EnvironmentMapId>,
    /// Multiplies that map's light. The default is 1.
    pub map_intensity: f32,
    /// How far that map is turned about the y axis, anticlockwise from above.
    pub map_degrees: f32,
    /// It veils meshes, particles and the sky, but not a flat background.
    pub fog: Option<Fog>,
    /// Multiplies the light that the sky casts, but not its look. The default is 1.
    pub ambient: f32,
    /// An sRGB colour, which may be transparent, to show in place of the sky. The sky still casts its light.
    pub background: Option<[u8; 4]>,
    /// Multiplies all light, but not what is unlit. The default is 1.
    pub exposure: f32,
    /// How much of the light beyond white spreads around it. The default is 0.5.
    pub bloom: f32,
    /// How near two surfaces must be to shade each other from the sky. The default is 0.8 m.
    pub occlusion_radius: f32,
    /// The default is [`ToneMapping::Neutral`].
    pub tone_mapping: ToneMapping,
}

impl Default for Environment {
    fn default() -> Self {
        Self::new(Sky::DAY)
    }
}

impl Environment {
    /// Under a sky.
    pub const fn new(sky: Sky) -> Self {
        Self {
            sky,
            map: None,
            map_intensity: 1.0,
            map_degrees: 0.0,
            fog: None,
            ambient: 1.0,
            background: None,
            exposure: 1.0,
            bloom: 0.5,
            occlusion_radius: 0.8,
            tone_mapping: ToneMapping::Neutral,
        }
    }

    builders! {
        with_map_intensity(map_intensity: f32),
        with_map_degrees(map_degrees: f32),
        with_ambient(ambient: f32),
        with_exposure(exposure: f32),
        with_bloom(bloom: f32),
        with_occlusion_radius(occlusion_radius: f32),
        with_tone_mapping(tone_mapping: ToneMapping),
    }

    builders! {
        some:
        with_map(map: EnvironmentMapId),
        with_fog(fog: Fog),
        with_background(background: [u8; 4]),
    }
}

impl RenderQueue<'_> {
    /// Sets the frame's surroundings. It is refused if a value is negative or not finite.
    pub fn environment(&mut self, environment: &Environment) -> Result<(), Error> {
        let Environment { sky, ambient, exposure, bloom, occlusion_radius, .. } = *environment;
        let colours = [sky.zenith, sky.horizon, sky.ground].into_iter().flat_map(|it| it.to_array());
        let factors =
            [("ambient", ambient), ("exposure", exposure), ("bloom", bloom), ("occlusion_radius", occlusion_radius)];
        for (what, value) in colours.map(|light| ("the sky's light", light)).chain(factors) {
            check::range(what, value, 0.0, 1e9)?;
        }
        check::range("map_intensity", environment.map_intensity, 0.0, 1e9)?;
        check::range("map_degrees", environment.map_degrees, -1e9, 1e9)?;
        environment.fog.as_ref().map_or(Ok(()), Fog::validate)?;
        self.environment = *environment;
        Ok(())
    }
}
