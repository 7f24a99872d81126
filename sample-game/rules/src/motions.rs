//! What the figure is doing. The rules animate a rig of timings alone, and whichever figure is installed is
//! [retargeted](sim_core::animation::Animation::retargeted_pose) onto it. So art never changes a hash.

use sim_core::animation::{AnimatorId, Channel, ClipDef, ClipId, NodeDef, Play, Property, RigDef, RigId};
use sim_core::{Error, World};

use crate::player::RUN_SPEED;
use crate::{BLAST_RELOAD_TICKS, Player, Progress};

pub const RIG_BYTES: u32 = 1 << 14;
const WALK_SPEED: f32 = 2.5;
const SPIN_TICKS: u32 = 18;

/// The clips of the rules' rig, in order. Each lasts a second at speed 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Motion {
    Idle,
    Walk,
    Run,
    Leap,
    Spin,
    Reel,
    Cheer,
}

impl Motion {
    /// Every one, in order.
    pub const ALL: [Self; 7] = [Self::Idle, Self::Walk, Self::Run, Self::Leap, Self::Spin, Self::Reel, Self::Cheer];

    fn looped(self, speed: f32) -> Play {
        Play::looped(ClipId::new(self as u32)).with_speed(speed)
    }
}

pub fn add_rig(world: &mut World<'_>) -> Result<RigId, Error> {
    let second = [Channel::new(Property::Translation, 0, &[0.0, 1.0], &[0.0; 6])];
    let clips = Motion::ALL.map(|_| ClipDef::new("", &second));
    world.animation.add_rig(&RigDef::new(&[NodeDef::new("")], &clips))
}

pub fn add_animator(world: &mut World<'_>, rig: RigId) -> Result<AnimatorId, Error> {
    let animator = world.animation.create(rig)?;
    world.animation.play(animator, &Motion::Idle.looped(0.6), 0.0).map(|()| animator)
}

pub fn animate(world: &mut World<'_>, player: &Player, progress: &Progress) -> Result<(), Error> {
    let speed = world.physics.character(player.body)?.walk.length();
    let (play, fade_seconds) = if player.is_stunned() {
        (Play::once(ClipId::new(Motion::Reel as u32)).with_speed(2.0), 0.05)
    } else if player.reload_ticks + SPIN_TICKS > BLAST_RELOAD_TICKS {
        (Motion::Spin.looped(3.2), 0.05)
    } else if player.air_ticks > 4 {
        (Motion::Leap.looped(1.0), 0.1)
    } else if progress.is_won() {
        (Motion::Cheer.looped(0.7), 0.2)
    } else {
        return world.animation.blend(player.animator, &gait(speed), 0.12);
    };
    world.animation.play(player.animator, &play, fade_seconds)
}

/// The walk and the run play at one speed, so their feet stay in step as they are blended.
fn gait(speed: f32) -> [Play; 3] {
    let moving = (speed / WALK_SPEED).clamp(0.0, 1.0);
    let running = ((speed - WALK_SPEED) / (RUN_SPEED - WALK_SPEED)).clamp(0.0, 1.0);
    let strides = 1.1 + 0.6 * running;
    [
        Motion::Idle.looped(0.6).with_weight(1.0 - moving),
        Motion::Walk.looped(strides).with_weight(moving * (1.0 - running)),
        Motion::Run.looped(strides).with_weight(running),
    ]
}
