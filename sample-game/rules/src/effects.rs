//! What each thing that happens sounds and looks like. None of it is state: the sparks are cosmetic.

use sim_core::audio::{Cue, SoundId};
use sim_core::glam::Vec3;
use sim_core::particles::{Pool, Spray};
use sim_core::{Error, Random, World};

/// The game's sounds, in the order in which the mixer must have them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Sound {
    Music,
    Step,
    Jump,
    Land,
    Blast,
    Knock,
    Burst,
    Catch,
    Respawn,
    Gem,
    Win,
    MenuMove,
    MenuChoose,
}

impl Sound {
    /// Every one, in order.
    pub const ALL: [Self; 13] = {
        use Sound::*;
        [Music, Step, Jump, Land, Blast, Knock, Burst, Catch, Respawn, Gem, Win, MenuMove, MenuChoose]
    };

    /// As it was recorded, from nowhere.
    pub fn cue(self) -> Cue {
        Cue::new(SoundId::new(self as u32))
    }

    /// The listener is at the camera, so all that is near the player is at full volume.
    fn at(self, position: Vec3) -> Cue {
        self.cue().at(position).with_near(7.0).with_far(45.0)
    }
}

const DUST: [u8; 4] = [120, 105, 90, 70];
const GEM: [u8; 4] = [70, 255, 190, 255];
const SHOCK: [u8; 4] = [255, 170, 70, 255];
const SWARM: [u8; 4] = [255, 50, 110, 255];

fn sparks(position: Vec3, colour: [u8; 4], speed: f32, life: f32) -> Spray {
    Spray::default()
        .in_pool(Pool::Cosmetic)
        .at(position)
        .with_colour(colour)
        .with_speed(speed)
        .with_life(life)
        .with_size(0.3)
}

fn dust(world: &mut World<'_>, feet: Vec3, speed: f32, count: u32) -> Result<(), Error> {
    world.particles.burst(&sparks(feet + Vec3::Y * 0.05, DUST, speed, 0.4).with_spread(1.5).with_size(0.4), count)
}

/// So that a sound that repeats is never quite the same. It leaves the world's generator alone.
fn any_pitch(world: &World<'_>) -> f32 {
    Random::new(world.ticks()).range(0.85, 1.15)
}

pub fn step(world: &mut World<'_>, feet: Vec3) -> Result<(), Error> {
    world.audio.play(&Sound::Step.at(feet).with_volume(0.35).with_pitch(any_pitch(world)))?;
    dust(world, feet, 1.0, 3)
}

pub fn jump(world: &mut World<'_>, feet: Vec3) -> Result<(), Error> {
    world.audio.play(&Sound::Jump.at(feet).with_volume(0.6))?;
    dust(world, feet, 2.5, 10)
}

pub fn land(world: &mut World<'_>, feet: Vec3, speed: f32) -> Result<(), Error> {
    world.audio.play(&Sound::Land.at(feet).with_volume((speed / 14.0).clamp(0.0, 1.0)))?;
    dust(world, feet, 3.5, 18)
}

pub fn knock(world: &mut World<'_>, point: Vec3, speed: f32) -> Result<(), Error> {
    let cue = Sound::Knock.at(point).with_near(4.0).with_volume((speed / 22.0).clamp(0.0, 0.5));
    world.audio.play(&cue.with_pitch(any_pitch(world)).with_priority(10))?;
    dust(world, point, 1.2, 2)
}

pub fn blast(world: &mut World<'_>, centre: Vec3) -> Result<(), Error> {
    world.audio.play(&Sound::Blast.at(centre).with_priority(200))?;
    world.particles.burst(&sparks(centre, SHOCK, 15.0, 0.45).with_spread(1.7).with_size(0.26), 90)?;
    world.particles.burst(&sparks(centre, SHOCK, 8.0, 0.8).with_spread(1.4).with_size(0.2), 40)
}

pub fn hatch(world: &mut World<'_>, position: Vec3) -> Result<(), Error> {
    world.particles.burst(&sparks(position, SWARM, 2.0, 0.5), 12)
}

/// `count` is how many the same blast has burst before it.
pub fn burst(world: &mut World<'_>, position: Vec3, count: u32) -> Result<(), Error> {
    if count < 3 {
        world.audio.play(&Sound::Burst.at(position).with_volume(0.5).with_pitch(1.0 + 0.26 * count as f32))?;
    }
    world.particles.burst(&sparks(position, SWARM, 5.0, 0.7).with_size(0.3), 14)
}

pub fn catch(world: &mut World<'_>, position: Vec3) -> Result<(), Error> {
    world.audio.play(&Sound::Catch.at(position).with_priority(200))?;
    world.particles.burst(&sparks(position, SWARM, 7.0, 0.5).with_size(0.3), 40)
}

pub fn respawn(world: &mut World<'_>, feet: Vec3) -> Result<(), Error> {
    world.audio.play(&Sound::Respawn.cue().with_volume(0.6))?;
    world.particles.burst(&sparks(feet, [150, 200, 255, 255], 7.0, 0.8).with_spread(0.5), 80)
}

pub fn twinkle(world: &mut World<'_>, position: Vec3) -> Result<(), Error> {
    world.particles.burst(&sparks(position, GEM, 2.6, 0.9).with_spread(1.0).with_size(0.2), 3)
}

/// The chime rises by a fifth from the first gem to the last.
pub fn take_gem(world: &mut World<'_>, position: Vec3, [taken, all]: [u32; 2]) -> Result<(), Error> {
    world.audio.play(&Sound::Gem.at(position).with_pitch(1.0 + 0.5 * taken as f32 / all as f32).with_priority(220))?;
    world.particles.burst(&sparks(position, GEM, 7.0, 0.9).with_size(0.3), 70)
}

pub fn win(world: &mut World<'_>) -> Result<(), Error> {
    world.audio.play(&Sound::Win.cue().with_priority(255))
}

/// Fireworks.
pub fn celebrate(world: &mut World<'_>, feet: Vec3, ticks_since_win: u32) -> Result<(), Error> {
    if ticks_since_win % 14 != 2 {
        return Ok(());
    }
    let mut random = Random::new(ticks_since_win.into());
    let colour = [GEM, SHOCK, SWARM, [120, 170, 255, 255]][random.below(4) as usize];
    let position = feet + random.direction() * Vec3::new(3.0, 0.5, 3.0) + Vec3::Y * 2.4;
    world.particles.burst(&sparks(position, colour, 4.0, 1.2), 110)
}
