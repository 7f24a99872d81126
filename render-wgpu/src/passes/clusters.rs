//! Assigning lights to clusters.

use super::Drawing;
use crate::device::Recorder;
use crate::device::make::{self, shader};
use crate::frame::{CLUSTERS, FrameBuffers};

/// As in `clusters.wgsl`. It divides the number of clusters.
const GROUP_THREADS: u32 = 64;

pub struct Clusters(wgpu::ComputePipeline);

impl Clusters {
    pub fn new(device: &wgpu::Device) -> Self {
        Self(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("clusters"),
            layout: Some(&make::pipeline_layout(device, &[&FrameBuffers::cluster_layout(device)])),
            module: &shader!(device, "globals", "lights", "clusters"),
            entry_point: Some("assign"),
            compilation_options: Default::default(),
            cache: None,
        }))
    }

    pub fn record(&self, recorder: &mut Recorder<'_>, label: &str, drawing: &Drawing<'_>) {
        let (groups, words) =
            (CLUSTERS.iter().product::<u32>() / GROUP_THREADS, drawing.frame.lights.len().div_ceil(32));
        if words > 0 {
            recorder.compute(label, &self.0, &drawing.buffers.cluster_group, [groups, words as u32]);
        }
    }
}
