//! A model's own lights. Exporters differ by a thousand times in how strong they make them, so all are dimmed together
//! until they suit the viewer's own.

use sim_assets::model::{self, LightKind};
use sim_core::Transform;
use sim_core::glam::Vec3;
use sim_core::lanes::Lanes;
use sim_core::render::{Light, RenderQueue, Sun};

/// The most that one light may cast on the model as a whole, in lux.
const BRIGHTEST: f32 = 3.0;
/// A light with no range is cut off where it is this faint.
const FAINTEST: f32 = 0.002;

pub struct Lights {
    lights: Vec<model::Light>,
    dimming: f32,
}

impl Lights {
    pub fn new(lights: &[model::Light], [least, most]: [Vec3; 2]) -> Self {
        let lux = |light: &model::Light| {
            // One that is inside the model is judged from a little way off.
            let position = Vec3::from(light.position);
            let distance = Lanes::max(position.distance(position.max(least).min(most)), least.distance(most) / 8.0);
            let spread = if light.kind == LightKind::Sun { 1.0 } else { distance * distance };
            Vec3::from(light.intensity).max_element() / spread
        };
        Self { lights: lights.to_vec(), dimming: BRIGHTEST / lights.iter().map(lux).fold(BRIGHTEST, Lanes::max) }
    }

    /// `place` gives each one's position and direction in the model. A sun takes the place of the one given.
    pub fn shine(
        &self,
        queue: &mut RenderQueue<'_>,
        model: Transform,
        sun: Sun,
        place: impl Fn(&model::Light) -> [Vec3; 2],
    ) {
        let scale = model.vector(Vec3::X).length();
        for light in &self.lights {
            let ([position, direction], intensity) = (place(light), Vec3::from(light.intensity) * self.dimming);
            let range = light.range.unwrap_or(Lanes::sqrt(intensity.max_element() / FAINTEST));
            let point = Light::point(model.point(position), intensity * scale * scale, range * scale);
            match light.kind {
                LightKind::Sun => queue.sun(Sun::new(direction, intensity).with_shadow_distance(sun.shadow_distance)),
                LightKind::Spot { inner_degrees, outer_degrees } => {
                    queue.light(point.with_cone(direction, inner_degrees, outer_degrees))
                }
                _ => queue.light(point),
            }
        }
    }
}
