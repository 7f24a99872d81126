//! A schedule with its textures and bind groups made, ready to record.

use wgpu::{BindGroup, Device, TextureUsages, TextureView, TextureViewDimension};

use super::plan::Job;
use super::{Resource, Schedule, Target};
use crate::device::make::{self, Pipeline};
use crate::device::{Attachments, Pass, Recorder};
use crate::passes::{Drawing, LIGHT_FORMAT, Particles, Passes, depth_map};

enum Step {
    Clusters,
    Shadows {
        cascades: Vec<TextureView>,
    },
    Depth {
        depth: TextureView,
    },
    Filter {
        pipeline: wgpu::RenderPipeline,
        inputs: BindGroup,
        output: TextureView,
    },
    Scene {
        colour: TextureView,
        resolve: Option<TextureView>,
        depth: TextureView,
        keeps_depth: bool,
        lighting: BindGroup,
        depth_map: BindGroup,
    },
    Finish {
        inputs: BindGroup,
    },
}

pub struct Steps {
    pub schedule: Schedule<Job>,
    steps: Vec<Step>,
}

impl Steps {
    pub fn new(device: &Device, passes: &Passes, schedule: Schedule<Job>) -> Self {
        let textures: Vec<_> = schedule.textures.iter().map(|target| create(device, target)).collect();
        let texture = |resource: Resource| &textures[schedule.texture_of(resource).expect("it is a target")];
        let view = |resource: Resource| texture(resource).create_view(&Default::default());
        // Zeroes, to bind where an effect is off.
        let [black, no_shadows] = [LIGHT_FORMAT, Pipeline::DEPTH_FORMAT]
            .map(|format| create(device, &Target { size: [1, 1], format, samples: 1, layers: 1 }));
        let view_or_black =
            |resource: Option<Resource>| resource.map_or(&black, texture).create_view(&Default::default());
        let pictures =
            |reads: &[Resource]| passes.filters.inputs(device, [0, 1].map(|at| view_or_black(reads.get(at).copied())));

        let steps = schedule.nodes.iter().map(|node| match node.job {
            Job::Clusters => Step::Clusters,
            Job::Shadows => {
                let maps = texture(node.writes[0]);
                Step::Shadows {
                    cascades: (0..maps.depth_or_array_layers()).map(|index| make::layer(maps, index, 0)).collect(),
                }
            }
            Job::Depth => Step::Depth { depth: view(node.writes[0]) },
            Job::Occlusion => {
                let (pipeline, inputs) =
                    (passes.scene.occlusion.clone(), depth_map::group(device, &view(node.reads[0])));
                Step::Filter { pipeline, inputs, output: view(node.writes[0]) }
            }
            Job::Filter(kind) => Step::Filter {
                pipeline: passes.filters.pipeline(kind).clone(),
                inputs: pictures(&node.reads),
                output: view(node.writes[0]),
            },
            Job::Scene { samples, colour, depth, shadows, occlusion } => {
                let all_layers = wgpu::TextureViewDescriptor {
                    dimension: Some(TextureViewDimension::D2Array),
                    ..Default::default()
                };
                let shadows = shadows.map_or(&no_shadows, texture).create_view(&all_layers);
                Step::Scene {
                    colour: view(samples.unwrap_or(colour)),
                    resolve: samples.map(|_| view(colour)),
                    depth: view(depth),
                    depth_map: depth_map::group(device, &view(depth)),
                    keeps_depth: node.reads.contains(&depth),
                    lighting: passes.scene.meshes.lighting(device, &shadows, &view_or_black(occlusion)),
                }
            }
            Job::Finish => Step::Finish { inputs: pictures(&node.reads) },
        });
        Self { steps: steps.collect(), schedule }
    }

    pub fn record(&self, recorder: &mut Recorder<'_>, passes: &Passes, drawing: &Drawing<'_>, target: &TextureView) {
        let meshes = &passes.scene.meshes;
        for (step, node) in self.steps.iter().zip(&self.schedule.nodes) {
            let name = node.name.as_str();
            match step {
                Step::Clusters => passes.clusters.record(recorder, name, drawing),
                Step::Shadows { cascades } => {
                    for (index, depth) in cascades[..drawing.cascades].iter().enumerate() {
                        let to = Attachments { depth: Some(depth), ..Default::default() };
                        recorder.render(name, to, |pass| meshes.draw_casters(pass, drawing, index));
                    }
                }
                Step::Depth { depth } => {
                    let to = Attachments { depth: Some(depth), ..Default::default() };
                    recorder.render(name, to, |pass| meshes.draw_depth(pass, drawing));
                }
                Step::Filter { pipeline, inputs, output } => {
                    recorder.render(name, Attachments { colour: Some(output), ..Default::default() }, |pass| {
                        pass.bind(1, inputs);
                        pass.cover(pipeline);
                    });
                }
                Step::Scene { colour, resolve, depth, keeps_depth, lighting, depth_map } => {
                    let (colour, resolve, depth) = (Some(colour), resolve.as_ref(), Some(depth));
                    let to = Attachments { colour, resolve, depth, keeps_depth: *keeps_depth, ..Default::default() };
                    let first = |pass: &mut Pass<'_>| passes.scene.draw_meshes_and_sky(pass, drawing, lighting);
                    let second = |pass: &mut Pass<'_>| passes.scene.draw_particles_and_lines(pass, drawing, depth_map);
                    if Particles::are_soft(drawing.frame) {
                        recorder.render(name, Attachments { resolve: None, stores_depth: true, ..to }, first);
                        let to = Attachments { keeps_colour: true, only_reads_depth: true, ..to };
                        recorder.render("soft particles", to, second);
                    } else {
                        recorder.render(name, to, |pass| {
                            first(pass);
                            second(pass);
                        });
                    }
                }
                Step::Finish { inputs } => {
                    recorder.render(name, Attachments { colour: Some(target), ..Default::default() }, |pass| {
                        passes.filters.tone_map(pass, inputs);
                        passes.sprites.draw(pass, drawing);
                    });
                }
            }
        }
    }
}

fn create(device: &Device, target: &Target) -> wgpu::Texture {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    let mut descriptor = make::texture("frame graph", target.size, target.format, usage);
    (descriptor.sample_count, descriptor.size.depth_or_array_layers) = (target.samples, target.layers);
    device.create_texture(&descriptor)
}
