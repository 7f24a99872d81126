//! Running the game's own passes.

use wgpu::{BindGroup, TextureView};

use super::Drawing;
use crate::custom::{PassContext, SceneTextures, Stage, StoredPass};
use crate::device::{Attachments, Recorder, make};

/// What the passes over the scene draw to and read.
pub struct SceneTargets {
    pub colour: TextureView,
    pub copy: TextureView,
    pub depth: TextureView,
    /// The last two, bound for a screen pass.
    pub copy_group: BindGroup,
    pub depth_group: BindGroup,
}

pub fn record_scene_passes(recorder: &mut Recorder<'_>, drawing: &Drawing<'_>, targets: &SceneTargets) {
    let SceneTargets { colour, copy, depth, copy_group, depth_group } = targets;
    for pass in drawing.content.passes_at(drawing.frame, Stage::Scene) {
        recorder.copy(colour.texture(), copy.texture());
        match pass {
            StoredPass::Screen(screen) => {
                let (to, msaa) =
                    (Attachments { colour: Some(colour), ..Default::default() }, depth.texture().sample_count() > 1);
                recorder.render("screen pass", to, |pass| screen.draw(pass, copy_group, depth_group, msaa));
            }
            StoredPass::Custom(_, pass) => pass.record(PassContext {
                target: colour,
                format: make::LIGHT_FORMAT,
                corner: [0; 2],
                scene: Some(SceneTextures { colour: copy, depth }),
                ..overlay_context(recorder, drawing)
            }),
        }
    }
}

pub fn record_overlays(recorder: &mut Recorder<'_>, drawing: &Drawing<'_>) {
    for pass in drawing.content.passes_at(drawing.frame, Stage::Overlay) {
        if let StoredPass::Custom(_, pass) = pass {
            pass.record(overlay_context(recorder, drawing));
        }
    }
}

fn overlay_context<'a>(recorder: &'a mut Recorder<'_>, drawing: &'a Drawing<'_>) -> PassContext<'a> {
    let Drawing { frame, content, output, .. } = drawing;
    PassContext {
        device: content.device(),
        queue: content.queue(),
        encoder: recorder.lend(),
        frame,
        target: output.view,
        format: output.format,
        corner: output.corner,
        scene: None,
    }
}
