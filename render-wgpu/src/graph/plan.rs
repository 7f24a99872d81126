//! The frame's passes. All are declared, and the quality decides only what is read.

use wgpu::TextureFormat;

use super::{Graph, Resource, Schedule, Target};
use crate::Quality;
use crate::device::make::Pipeline;
use crate::passes::{FilterKind, LIGHT_FORMAT};

/// Bloom halves the picture until its shorter side is about this many pixels, so it looks alike at any size.
const SMALLEST_BLOOM_PIXELS: u32 = 12;

/// What a pass does with its reads and writes, which are in the order given here.
#[derive(Clone, Copy)]
pub enum Job {
    Clusters,
    Shadows,
    Depth,
    /// From the depth.
    Occlusion,
    /// From one picture or two.
    Filter(FilterKind),
    Scene {
        samples: Option<Resource>,
        colour: Resource,
        depth: Resource,
        shadows: Option<Resource>,
        occlusion: Option<Resource>,
    },
    /// The game's own passes, from the scene and the depth. They change the scene in place, and read a copy of it.
    Custom,
    /// From the scene, and maybe its bloom.
    Finish,
}

pub fn plan(size: [u32; 2], quality: &Quality) -> Schedule<Job> {
    let mut graph = Graph::new();
    let light = Target { size, format: LIGHT_FORMAT, samples: 1, layers: 1 };

    let clusters = graph.resource("light clusters", None);
    graph.pass("assign lights", Job::Clusters, &[], &[clusters]);

    let maps = Target {
        size: [quality.shadow_texels; 2],
        format: Pipeline::DEPTH_FORMAT,
        samples: 1,
        layers: quality.shadow_cascades,
    };
    let shadows = graph.resource("shadow cascades", Some(maps));
    graph.pass("shadows", Job::Shadows, &[], &[shadows]);

    let depth =
        graph.resource("depth", Some(Target { format: Pipeline::DEPTH_FORMAT, samples: quality.samples(), ..light }));
    let occlusion = quality.has_depth_pass().then(|| ambient_occlusion(&mut graph, depth, light));

    let colour = graph.resource("scene", Some(light));
    let samples =
        quality.msaa.then(|| graph.resource("scene samples", Some(Target { samples: quality.samples(), ..light })));
    let (clusters, shadows) =
        (quality.light_clusters.then_some(clusters), (quality.shadow_cascades > 0).then_some(shadows));
    let (read_depth, written_depth) = if occlusion.is_some() { (Some(depth), None) } else { (None, Some(depth)) };
    let reads: Vec<_> = [clusters, shadows, read_depth, occlusion].into_iter().flatten().collect();
    let writes: Vec<_> = [samples, Some(colour), written_depth].into_iter().flatten().collect();
    graph.pass("scene", Job::Scene { samples, colour, depth, shadows, occlusion }, &reads, &writes);

    let (copy, changed) =
        (graph.resource("copy of the scene", Some(light)), graph.resource("changes to the scene", None));
    graph.pass("custom passes", Job::Custom, &[colour, depth], &[copy, changed]);

    let (bloom, output) = (bloom(&mut graph, [colour, changed], light), graph.resource("output", None));
    graph.pass(
        "tone map and sprites",
        Job::Finish,
        &[colour, changed, bloom][..2 + usize::from(quality.bloom)],
        &[output],
    );
    graph.compile(output)
}

fn ambient_occlusion(graph: &mut Graph<Job>, depth: Resource, light: Target) -> Resource {
    let noisy = graph.resource("noisy occlusion", Some(light));
    graph.pass("depth", Job::Depth, &[], &[depth]);
    graph.pass("occlusion", Job::Occlusion, &[depth], &[noisy]);
    filter(
        graph,
        "denoised occlusion",
        FilterKind::Denoise,
        &[noisy],
        Target { format: TextureFormat::Rg16Float, ..light },
    )
}

fn bloom(graph: &mut Graph<Job>, scene: [Resource; 2], light: Target) -> Resource {
    let levels = (light.size[0].min(light.size[1]) / SMALLEST_BLOOM_PIXELS).max(2).ilog2() as usize;
    let at = |level: usize| Target { size: light.size.map(|side| side.div_ceil(2 << level)), ..light };
    let mut halves = vec![filter(graph, "bright parts", FilterKind::BloomStart, &scene, at(0))];
    for level in 1..levels {
        halves.push(filter(
            graph,
            &format!("bloom down {level}"),
            FilterKind::BloomDown,
            &[halves[level - 1]],
            at(level),
        ));
    }
    (0..levels - 1).rev().fold(halves[levels - 1], |smaller, level| {
        filter(graph, &format!("bloom up {level}"), FilterKind::BloomUp, &[smaller, halves[level]], at(level))
    })
}

fn filter(graph: &mut Graph<Job>, name: &str, kind: FilterKind, reads: &[Resource], target: Target) -> Resource {
    let result = graph.resource(name, Some(target));
    graph.pass(name, Job::Filter(kind), reads, &[result]);
    result
}
