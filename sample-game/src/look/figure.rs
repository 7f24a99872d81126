//! A player's figure: the KayKit knight if it has been fetched, and else the generated robot.

use std::path::Path;

use render_wgpu::Content;
use sample_rules::{Motion, SEATS};
use sim_assets::Model;
use sim_assets::model::Material;
use sim_core::animation::{RigDef, RigId};
use sim_core::glam::{Vec3, vec3};
use sim_core::render::{Light, ModelPart, RenderQueue};
use sim_core::{Error, Transform, World};

use super::{Kit, Moment, feet_of, view_of};
use crate::generated::figure as robot;
use crate::generated::shapes::turn;

/// The most that either figure's rig takes.
pub const FIGURE_RIG_BYTES: u32 = 1 << 20;
/// In the order of [`Motion::ALL`].
const KNIGHT_CLIPS: [&str; Motion::ALL.len()] =
    ["Idle", "Walking_A", "Running_A", "Jump_Idle", "2H_Melee_Attack_Spinning", "Hit_A", "Cheer"];
const KNIGHT_SCALE: f32 = 0.68;
/// White, gold, blue and green.
const SEAT_TINTS: [[u8; 4]; SEATS] = [[255; 4], [255, 200, 70, 255], [90, 150, 255, 255], [110, 235, 90, 255]];

pub struct Figure {
    by_seat: [Vec<ModelPart>; SEATS],
    /// It blinks with these while it cannot be caught.
    flushed: Vec<ModelPart>,
    /// For when the camera is so near that the figure would fill the picture.
    see_through: Vec<ModelPart>,
    scale: f32,
    rig: RigId,
}

pub fn load_knight(path: &Path) -> Result<Model, sim_assets::Error> {
    let model = Model::load(path)?;
    let missing = KNIGHT_CLIPS.into_iter().find(|&clip| !model.clip_names().any(|name| name == clip));
    missing.map_or(Ok(model), |clip| Err(sim_assets::Error::new(path, format!("it has no clip `{clip}`"))))
}

impl Figure {
    pub fn load(kit: &Kit, content: &mut Content) -> Result<Self, render_wgpu::Error> {
        let Some(knight) = &kit.knight else {
            let paint = Material::coloured([1.0; 3]).with_finish(0.0, 0.35);
            let (materials, mut parts) =
                ([paint, Material::coloured([0.0; 3]).with_emissive([0.6, 3.2, 4.5])], Vec::new());
            for (skin, material) in robot::skins().iter().zip(materials) {
                let (mesh, material) = (content.add_mesh(&skin.primitive())?, content.add_material(&material)?);
                parts.push(ModelPart::new(content.drawable(mesh, material)?, 0).with_joints(0..robot::BONES as u32));
            }
            return Ok(Self::new(parts, 1.0));
        };
        // The file holds every sword and shield at once.
        let is_worn = |name: &str| name.starts_with("Knight") || ["1H_Sword", "Round_Shield"].contains(&name);
        let mut parts = content.add_model(knight)?.parts;
        parts.retain(|part| is_worn(knight.node_name(part.node)));
        Ok(Self::new(parts, KNIGHT_SCALE))
    }

    fn new(parts: Vec<ModelPart>, scale: f32) -> Self {
        let tinted = |tint: [u8; 4]| {
            let mut parts = parts.clone();
            parts.iter_mut().for_each(|it| it.drawable = it.drawable.with_tint(tint).with_blended(tint[3] < 255));
            parts
        };
        let (flushed, see_through) = (tinted([255, 110, 120, 255]), tinted([255, 255, 255, 60]));
        Self { by_seat: SEAT_TINTS.map(tinted), flushed, see_through, scale, rig: RigId::default() }
    }

    pub fn install(&mut self, kit: &Kit, world: &mut World<'_>) -> Result<(), Error> {
        let added = match &kit.knight {
            None => robot::with_rig(|rig| world.animation.add_rig(rig)),
            Some(knight) => knight.with_rig(|rig| {
                let named = |name: &&str| rig.clips.iter().find(|clip| clip.name == *name).copied();
                let clips = Vec::from_iter(KNIGHT_CLIPS.iter().filter_map(named));
                world.animation.add_rig(&RigDef::new(rig.nodes, &clips).with_joints(rig.joints))
            }),
        };
        added.map(|rig| self.rig = rig)
    }

    pub fn draw(
        &self,
        world: &World<'_>,
        queue: &mut RenderQueue<'_>,
        moment: &Moment,
        seat: usize,
    ) -> Result<(), Error> {
        let player = &moment.game.players[seat];
        let (feet, facing) = (feet_of(queue.transform_of(player.body)?), view_of(player, moment.lag_ticks).facing);
        // A soft light from the camera's side, so that it shows in any level's darkest corner.
        let head = feet + Vec3::Y * 1.3;
        queue.light(Light::point(head + (moment.eye - head).clamp_length_max(2.2), vec3(3.2, 3.0, 2.8), 5.0));
        let parts = match moment.eye.distance(head) {
            // Another player may run through the camera.
            ..0.7 => return Ok(()),
            ..1.4 => &self.see_through,
            _ if player.shield_ticks % 12 > 5 => &self.flushed,
            _ => &self.by_seat[seat],
        };
        let rotation = turn(Vec3::Y, facing + std::f32::consts::PI);
        let (place, clips) = (Transform::new(feet, rotation, Vec3::splat(self.scale)), Motion::ALL.map(|it| it as u32));
        world.draw.scoped(|scratch| {
            let pose =
                world.animation.retargeted_pose(player.animator, queue.lag_seconds(), self.rig, &clips, scratch)?;
            queue.model(parts, place, &pose)
        })
    }
}
