//! What the page calls.

use serde_json::json;
use sim_assets::scene::Scene;
use sim_core::OwnedWorld;
use sim_core::physics::{BodyDef, BodyKind, Shape};
use sim_core::threads::Serial;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

#[wasm_bindgen]
pub struct TimedScene {
    scene: Scene,
    world: OwnedWorld,
}

#[wasm_bindgen]
impl TimedScene {
    /// From the text of a scene file.
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str) -> Result<Self, JsError> {
        let scene = Scene::parse(text, "scene.toml".as_ref())?;
        Ok(Self { world: scene.realise_owned()?.0, scene })
    }

    /// As JSON, so that the peer is given the same. It refuses any body but a box that starts at rest.
    pub fn describe(&self) -> Result<String, JsError> {
        let boxes = self.scene.bodies().into_iter().map(|body| match body.definition {
            body @ BodyDef { shape: Shape::Box { half_extents, .. }, .. }
                if body.kind != BodyKind::Kinematic && body.velocity.length() + body.spin.length() == 0.0 =>
            {
                Ok(json!({
                    "isStatic": body.kind == BodyKind::Static,
                    "halfExtents": half_extents.to_array(),
                    "position": body.position.to_array(),
                    "rotation": body.rotation.to_array(),
                    "density": body.density,
                    "friction": body.friction,
                    "restitution": body.restitution,
                }))
            }
            _ => Err(JsError::new("only boxes that start at rest can be passed on")),
        });
        let settings = &self.scene.settings;
        let scene = json!({
            "ticks": self.scene.ticks,
            "tickSeconds": self.world.physics.tick_seconds(),
            "gravity": settings.gravity.to_array(),
            "sleeps": settings.sleep,
            "simd": self.world.simd().name(),
            "boxes": boxes.collect::<Result<Vec<_>, _>>()?,
        });
        Ok(scene.to_string())
    }

    pub fn tick(&mut self) {
        self.world.tick(&Serial);
    }

    /// Of the dynamic bodies.
    #[wasm_bindgen(js_name = meanHeight)]
    pub fn mean_height(&self) -> f32 {
        let physics = &self.world.physics;
        let bodies = physics.ids().filter_map(|id| physics.body(id).ok());
        let heights = Vec::from_iter(bodies.filter(|it| it.kind == BodyKind::Dynamic).map(|it| it.position.y));
        heights.iter().sum::<f32>() / heights.len() as f32
    }
}
