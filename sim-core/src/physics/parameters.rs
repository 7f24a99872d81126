//! The settings that a tick reads.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::Settings;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Parameters {
    pub gravity: Vec3,
    pub tick_seconds: f32,
    pub may_sleep: u32,
    pub impact_speed: f32,
    pub solver_budget: u32,
}

impl Parameters {
    pub fn new(settings: &Settings) -> Self {
        let Settings { gravity, tick_rate, sleep, impact_speed, solver_budget, .. } = *settings;
        Self { gravity, tick_seconds: 1.0 / tick_rate, may_sleep: sleep.into(), impact_speed, solver_budget }
    }
}
