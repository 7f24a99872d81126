//! Running, jumping, being knocked back and falling off.

use bytemuck::{Pod, Zeroable};
use sim_core::animation::AnimatorId;
use sim_core::glam::{Vec3, vec2};
use sim_core::input::{Button, Input};
use sim_core::lanes::Lanes;
use sim_core::physics::{BodyId, BodyKind, Character, CharacterDef};
use sim_core::{Error, World};

use crate::camera::{self, View};
use crate::controls::{BACK, FORWARD, JUMP, LEFT, MOVE_X, MOVE_Y, RESPAWN, RIGHT};
use crate::game::TICK_SECONDS;
use crate::validation::{is_angle, is_bounded};
use crate::{Course, Hunt, Progress, effects, motions};

pub const RUN_SPEED: f32 = 6.5;
/// In m/s². Full speed takes an eighth of a second on the ground.
const GROUND_ACCELERATION: f32 = 55.0;
const AIR_ACCELERATION: f32 = 24.0;
/// Real gravity makes a jump float.
const GRAVITY_SCALE: f32 = 2.4;
/// It clears 1.4 m.
const JUMP_SPEED: f32 = 8.2;
/// Letting go of the button slows a rise to this, once it has lasted [`GRACE_TICKS`].
const HOP_SPEED: f32 = 3.0;
/// A jump counts if it is pressed this long before landing, or after running off an edge.
const GRACE_TICKS: u32 = 7;
const STRIDE_METRES: f32 = 1.9;

/// For the first [`STUN_TICKS`] of these, the controls do nothing.
const SHIELD_TICKS: u32 = 110;
const STUN_TICKS: u32 = 22;
/// A drop that cannot be jumped back up, and how long the player is left down there.
const PIT_METRES: f32 = 1.4;
const PIT_TICKS: u32 = 150;
const FALL_POINTS: i32 = -25;
/// Players pass through each other, so that none can block a door.
const LAYER: u32 = 2;

/// One who runs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Player {
    /// Its character.
    pub body: BodyId,
    /// It plays the [motions](crate::Motion).
    pub animator: AnimatorId,
    /// The part of the swarm that is after it.
    pub hunt: Hunt,
    /// Where it starts, and comes back to.
    pub home: Vec3,
    /// The camera's yaw there.
    pub home_yaw: f32,
    /// The camera, and the way that the figure faces.
    pub view: View,
    /// The same a tick before, to draw between the two.
    pub last_view: View,
    /// Until it can blast again.
    pub reload_ticks: u32,
    /// Until it can be caught again.
    pub shield_ticks: u32,
    /// Where it last blasted.
    pub blast_centre: Vec3,
    pub(crate) air_ticks: u32,
    jump_wish_ticks: u32,
    fall_speed: f32,
    stride_metres: f32,
    /// Where it last stood on the course.
    safe_height: f32,
    pit_ticks: u32,
}

impl Player {
    /// Of its capsule.
    pub const RADIUS: f32 = 0.3;
    /// From its feet to its crown.
    pub const HEIGHT: f32 = 1.6;
    pub(crate) const STEP_HEIGHT: f32 = 0.45;
    pub(crate) const SLOPE_DEGREES: f32 = 50.0;

    /// Adds one with its feet at `feet`.
    pub fn spawn(world: &mut World<'_>, course: &Course, feet: Vec3, yaw: f32) -> Result<Self, Error> {
        let body = world.physics.create_character(&character(feet))?;
        let animator = motions::add_animator(world, course.rig)?;
        Ok(Self { body, animator, hunt: Hunt::new(world, course)?, home: feet, home_yaw: yaw, ..Self::zeroed() }
            .fresh())
    }

    fn fresh(self) -> Self {
        let Self { body, animator, hunt, home, home_yaw, .. } = self;
        let view = View::behind(home, home_yaw);
        Self { body, animator, hunt, home, home_yaw, view, last_view: view, safe_height: home.y, ..Self::zeroed() }
    }

    /// Whether anyone is in this seat.
    pub fn is_present(&self) -> bool {
        self.body != BodyId::default()
    }

    /// Whether it is reeling from a catch.
    pub fn is_stunned(&self) -> bool {
        self.shield_ticks > SHIELD_TICKS - STUN_TICKS
    }

    pub(crate) fn go_home(&mut self, world: &mut World<'_>) -> Result<(), Error> {
        *self = self.fresh();
        world.physics.redefine_character(self.body, &character(self.home))?;
        world.physics.walk(self.body, Vec3::ZERO)
    }

    /// At its home, where the swarm may be waiting.
    pub(crate) fn appear(&mut self, world: &mut World<'_>) -> Result<(), Error> {
        self.shield_ticks = SHIELD_TICKS - STUN_TICKS;
        effects::respawn(world, self.home)
    }

    /// Whether every number is one that play or a save could have given it.
    pub(crate) fn is_in_range(&self) -> bool {
        let counters = [self.reload_ticks, self.shield_ticks, self.jump_wish_ticks, self.pit_ticks];
        let heights = Vec3::new(self.fall_speed, self.stride_metres, self.safe_height);
        counters.iter().all(|&ticks| ticks <= u8::MAX.into())
            && [self.home, self.blast_centre, heights].into_iter().all(is_bounded)
            && is_angle(self.home_yaw)
            && self.view.is_in_range()
            && self.last_view.is_in_range()
    }

    pub(crate) fn knock_back(&mut self, world: &mut World<'_>, way: Vec3) -> Result<(), Error> {
        (self.shield_ticks, self.air_ticks) = (SHIELD_TICKS, GRACE_TICKS);
        world.physics.walk(self.body, way * 7.0)?;
        world.physics.jump(self.body, Vec3::Y * 5.0)
    }
}

fn character(feet: Vec3) -> CharacterDef {
    CharacterDef::default()
        .at(feet)
        .with_radius(Player::RADIUS)
        .with_height(Player::HEIGHT)
        .with_step_height(Player::STEP_HEIGHT)
        .with_max_slope(Player::SLOPE_DEGREES.to_radians())
        .with_gravity_scale(GRAVITY_SCALE)
        .with_push_force(4000.0)
        .with_layer(LAYER)
        .with_mask(!LAYER)
}

pub fn run_and_jump(world: &mut World<'_>, player: &mut Player, input: &Input) -> Result<(), Error> {
    let character = world.physics.character(player.body)?;
    player.shield_ticks = player.shield_ticks.saturating_sub(1);
    feel_ground(world, player, &character)?;
    if player.is_stunned() {
        return Ok(());
    }
    let acceleration = if character.grounded { GROUND_ACCELERATION } else { AIR_ACCELERATION };
    let wanted = wanted_way(input, player.view.yaw) * RUN_SPEED;
    let run = character.walk + (wanted - character.walk).clamp_length_max(acceleration * TICK_SECONDS);
    world.physics.walk(player.body, run)?;
    barge(world, &character)?;
    jump(world, player, &character, input)
}

fn wanted_way(input: &Input, yaw: f32) -> Vec3 {
    let held = |button: Button| f32::from(input.held(button) || input.pressed(button));
    let keys = vec2(held(RIGHT) - held(LEFT), held(FORWARD) - held(BACK));
    let stick = (keys + vec2(input.axis(MOVE_X), input.axis(MOVE_Y))).clamp_length_max(1.0);
    let [right, forward] = camera::level_axes(yaw);
    right * stick.x + forward * stick.y
}

fn feel_ground(world: &mut World<'_>, player: &mut Player, character: &Character) -> Result<(), Error> {
    let fall_speed = core::mem::replace(&mut player.fall_speed, -character.drift.y);
    player.air_ticks = if character.grounded { 0 } else { player.air_ticks.saturating_add(1) };
    if !character.grounded {
        return Ok(());
    }
    if fall_speed > 4.0 {
        effects::land(world, character.position, fall_speed)?;
    }
    player.stride_metres += character.velocity.with_y(0.0).length() * TICK_SECONDS;
    if player.stride_metres >= STRIDE_METRES {
        player.stride_metres = 0.0;
        effects::step(world, character.position)?;
    }
    Ok(())
}

/// A push alone would only slide a crate along. This makes it tumble out of the way.
fn barge(world: &mut World<'_>, character: &Character) -> Result<(), Error> {
    let Some(id) = character.blocked_by else { return Ok(()) };
    let (body, speed) = (world.physics.body(id)?, character.walk.length());
    if body.kind != BodyKind::Dynamic || speed < RUN_SPEED / 2.0 {
        return Ok(());
    }
    let away = (body.position - character.position).with_y(0.0).normalize_or_zero();
    let velocity = character.walk + away * speed * 0.5 + Vec3::Y * 2.0;
    world.physics.set_velocity(id, velocity, Vec3::Y.cross(away) * 5.0)
}

fn jump(world: &mut World<'_>, player: &mut Player, character: &Character, input: &Input) -> Result<(), Error> {
    player.jump_wish_ticks = if input.pressed(JUMP) { GRACE_TICKS } else { player.jump_wish_ticks.saturating_sub(1) };
    if player.jump_wish_ticks > 0 && player.air_ticks < GRACE_TICKS {
        (player.jump_wish_ticks, player.air_ticks) = (0, GRACE_TICKS);
        // A crate that tumbles underfoot should not steer the jump.
        let ground = if character.grounded { character.drift } else { Vec3::ZERO };
        world.physics.jump(player.body, Vec3::Y * JUMP_SPEED - ground)?;
        effects::jump(world, character.position)?;
    } else if !input.held(JUMP) && player.air_ticks >= 2 * GRACE_TICKS {
        world.physics.jump(player.body, character.drift.with_y(Lanes::min(character.drift.y, HOP_SPEED)))?;
    }
    Ok(())
}

/// Brings the player back from a fall out of the level, or into a pit that has no way out.
pub fn rescue(
    world: &mut World<'_>,
    player: &mut Player,
    course: &Course,
    progress: &mut Progress,
    input: &Input,
) -> Result<(), Error> {
    let Character { position: feet, grounded, .. } = world.physics.character(player.body)?;
    if grounded && course.is_under(world, feet)? {
        (player.safe_height, player.pit_ticks) = (feet.y, 0);
    } else if feet.y < player.safe_height - PIT_METRES && (grounded || player.pit_ticks > 0) {
        player.pit_ticks += 1;
    }
    if feet.y < course.fall_height || player.pit_ticks > PIT_TICKS || input.pressed(RESPAWN) {
        player.go_home(world)?;
        player.appear(world)?;
        if !progress.is_won() {
            progress.add_points(FALL_POINTS);
        }
    }
    Ok(())
}
