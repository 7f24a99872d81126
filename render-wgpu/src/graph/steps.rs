//! A schedule with its textures and bind groups made, ready to record.

use wgpu::{BindGroup, Device, TextureUsages, TextureView, TextureViewDimension};

use super::plan::Job;
use super::{Resource, Schedule, Target};
use crate::Stage;
use crate::device::make::{self, Pipeline};
use crate::device::{Attachments, Pass, Recorder, depth_map};
use crate::passes::custom::{self, SceneTargets};
use crate::passes::{Drawing, LIGHT_FORMAT, Particles, Passes};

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
    Custom(SceneTargets),
    Finish {
        inputs: BindGroup,
    },
}

pub struct Steps {
    pub schedule: Schedule<Job>,
    steps: Vec<Step>,
    /// As the schedule lists them.
    textures: Vec<wgpu::Texture>,
}

impl Steps {
    /// It shares what textures it can with `other`, since the two are never recorded at once.
    pub fn new(device: &Device, passes: &Passes, schedule: Schedule<Job>, other: Option<&Self>) -> Self {
        let mut spare = other.map_or(Vec::new(), |it| it.schedule.textures.iter().zip(&it.textures).collect());
        let mut share = |target| spare.extract_if(.., |it| it.0 == target).next().map(|it| it.1.clone());
        let textures: Vec<_> =
            schedule.textures.iter().map(|it| share(it).unwrap_or_else(|| create(device, it))).collect();
        let texture = |resource: Resource| &textures[schedule.texture_of(resource).expect("it is a target")];
        let view = |resource: Resource| texture(resource).create_view(&Default::default());
        // Zeroes, to bind where an effect is off.
        let [black, no_shadows] = [LIGHT_FORMAT, Pipeline::DEPTH_FORMAT]
            .map(|format| create(device, &Target { size: [1, 1], format, samples: 1, layers: 1 }));
        let view_or_black =
            |resource: Option<Resource>| resource.map_or(&black, texture).create_view(&Default::default());
        let pictures = |reads: &[Resource]| {
            let mut targets = reads.iter().copied().filter(|&it| schedule.texture_of(it).is_some());
            passes.filters.inputs(device, [(); 2].map(|()| view_or_black(targets.next())))
        };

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
            Job::Custom => Step::Custom(SceneTargets {
                colour: view(node.reads[0]),
                copy: view(node.writes[0]),
                depth: view(node.reads[1]),
                copy_group: pictures(&node.writes),
                depth_group: depth_map::group(device, &view(node.reads[1])),
            }),
            Job::Finish => Step::Finish { inputs: pictures(&node.reads) },
        });
        Self { steps: steps.collect(), schedule, textures }
    }

    pub fn record(&self, recorder: &mut Recorder<'_>, passes: &Passes, drawing: &Drawing<'_>) {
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
                    let stores_depth = drawing.content.passes_at(drawing.frame, Stage::Scene).next().is_some();
                    let to = Attachments {
                        colour,
                        resolve,
                        depth,
                        keeps_depth: *keeps_depth,
                        stores_depth,
                        ..Default::default()
                    };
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
                Step::Custom(targets) => custom::record_scene_passes(recorder, drawing, targets),
                Step::Finish { inputs } => {
                    drawing.render_output(recorder, name, |pass| {
                        passes.filters.tone_map(pass, inputs);
                        passes.sprites.draw(pass, drawing);
                    });
                }
            }
        }
    }
}

fn create(device: &Device, target: &Target) -> wgpu::Texture {
    let mut usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    usage.set(TextureUsages::COPY_SRC | TextureUsages::COPY_DST, (target.format, target.samples) == (LIGHT_FORMAT, 1));
    let mut descriptor = make::texture("frame graph", target.size, target.format, usage);
    (descriptor.sample_count, descriptor.size.depth_or_array_layers) = (target.samples, target.layers);
    device.create_texture(&descriptor)
}
