//! The models that a scene's bodies are shaped like, drawn in place of their hulls.

use std::collections::HashMap;

use frontend_desktop::{Assets, Error};
use render_wgpu::DrawnModel;
use sim_assets::Model;
use sim_assets::scene::Stage;
use sim_core::Transform;
use sim_core::glam::{Quat, Vec3};
use sim_core::physics::{Shape, ShapeId};
use sim_core::render::RenderQueue;

/// Beyond this many instances for all the bodies, the hulls are drawn.
const MOST_INSTANCES: u64 = 1 << 20;

/// Each with its scale.
#[derive(Default)]
pub struct ModelShapes(HashMap<ShapeId, (DrawnModel, Vec3)>);

impl ModelShapes {
    /// Also makes room for each of `colliders` to be the model with the most parts.
    pub fn load(stage: &Stage, colliders: u32, assets: &mut Assets) -> Result<Self, Error> {
        let (mut all, mut files, mut most_parts) = (Self::default(), HashMap::new(), 0);
        for (id, shape) in stage.models() {
            if !files.contains_key(&shape.path) {
                let model = Model::load(&shape.path)
                    .inspect_err(|cause| {
                        frontend_desktop::console::say(format_args!(
                            "warning: only the model's hulls are shown: {cause}"
                        ))
                    })
                    .ok()
                    .filter(|model| model.parts().len() as u64 * u64::from(colliders) <= MOST_INSTANCES);
                files.insert(&shape.path, model.map(|model| assets.content.add_model(&model)).transpose()?);
            }
            if let Some(drawn) = &files[&shape.path] {
                most_parts = most_parts.max(drawn.parts.len() as u32);
                all.0.insert(*id, (drawn.clone(), shape.scale));
            }
        }
        assets.limits.instances += most_parts * colliders;
        Ok(all)
    }

    /// Returns whether the shape is one of them.
    pub fn draw(&self, queue: &mut RenderQueue<'_>, place: Transform, shape: Shape) -> bool {
        let Shape::Stored(shape) = shape else { return false };
        let Some((drawn, scale)) = self.0.get(&shape) else { return false };
        drawn.draw(queue, place * Transform::new(Vec3::ZERO, Quat::IDENTITY, *scale));
        true
    }
}
