//! The follow camera. It is state, because the player runs relative to it.

use core::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};
use sim_core::glam::{Vec3, vec3};
use sim_core::input::Input;
use sim_core::lanes::Lanes;
use sim_core::physics::{PlacedShape, Shape};
use sim_core::{Error, World};

use crate::controls::{LOOK_RADIANS, LOOK_X, LOOK_Y};
use crate::game::{TICK_SECONDS, easing};
use crate::validation::{is_angle, is_bounded};
use crate::{LEVEL_ONLY, Player, Progress};

/// The camera is a ball of this radius, which holds its near plane and fits inside the player's capsule.
pub const LENS_METRES: f32 = 0.24;
const BOOM_METRES: f32 = 5.6;
/// Above the feet. It is the middle of the capsule's upper end, where there is always room for the lens.
const FOCUS_METRES: f32 = Player::HEIGHT - Player::RADIUS;
/// How far the focus may trail up or down, which smooths stairs and jumps.
const TRAIL_METRES: f32 = 0.7;

/// With less room than this behind the focus, the camera rises by as much as it lacks, and looks down.
const RISE_BELOW_METRES: f32 = 2.8;
/// From the line through the player's capsule. Any nearer, and the figure would touch the lens.
const CLEARANCE_METRES: f32 = 1.0;
const MOST_PITCH: f32 = 1.3;
/// How many ways round the player are tried, where there is no room behind or above.
const SIDE_STEPS: u32 = 16;

/// How fast the camera closes in on the player, ahead of a wall that is about to come between them. In m/s.
const CLOSING_SPEED: f32 = 9.0;
/// It looks ahead in so many steps of so many seconds. At a run, a step is shorter than the lens is wide.
const FORESIGHT_STEPS: u32 = 12;
const FORESIGHT_STEP_SECONDS: f32 = 0.05;
/// The most that it expects a turn of the camera to go on, in radians.
const FORESEEN_TURN: f32 = 0.8;

/// A corner that comes sooner pushes the camera aside, by up to so many steps of so many radians in a tick.
const SWING_STEPS: u32 = 10;
const SWING_STEP: f32 = 0.04;
const MOST_SWING: f32 = 1.5;
/// How fast it swings back, in radians a second.
const RETURN_SPEED: f32 = 3.0;

/// Where the camera is, and the way that the figure faces. Angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct View {
    /// At zero it looks along -z, and more turns it to the left.
    pub yaw: f32,
    /// How far it looks down.
    pub pitch: f32,
    /// The figure's own yaw.
    pub facing: f32,
    /// How far behind the focus it would like to be.
    boom: f32,
    /// How far a corner has pushed it from its yaw.
    swing: f32,
    focus_height: f32,
}

impl View {
    /// How far it looks down at the start.
    pub const RESTING_PITCH: f32 = 0.3;

    pub(crate) fn behind(feet: Vec3, yaw: f32) -> Self {
        Self {
            yaw,
            pitch: Self::RESTING_PITCH,
            facing: yaw,
            boom: BOOM_METRES,
            swing: 0.0,
            focus_height: feet.y + FOCUS_METRES,
        }
    }

    pub(crate) fn is_in_range(&self) -> bool {
        [self.yaw, self.pitch, self.facing, self.swing].into_iter().all(is_angle)
            && self.boom.abs() <= 2.0 * BOOM_METRES
            && is_bounded(Vec3::Y * self.focus_height)
    }

    /// The view `fraction` of the way to a later one.
    #[must_use]
    pub fn toward(self, later: Self, fraction: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * fraction;
        Self {
            yaw: self.yaw + wrapped(later.yaw - self.yaw) * fraction,
            pitch: mix(self.pitch, later.pitch),
            facing: self.facing + wrapped(later.facing - self.facing) * fraction,
            boom: mix(self.boom, later.boom),
            swing: mix(self.swing, later.swing),
            focus_height: mix(self.focus_height, later.focus_height),
        }
    }

    /// Where the camera is for a player with these feet, and the way that it looks. The lens is swept out from inside
    /// the player, so it is never in a wall or behind one, even between two ticks. Where a wall would push it into
    /// the player it goes over their head, or under a low roof to their side.
    pub fn eye(&self, world: &World<'_>, feet: Vec3) -> Result<[Vec3; 2], Error> {
        let focus = self.focus(world, feet)?;
        let view = self.given_way(world, focus)?;
        if view.boom >= RISE_BELOW_METRES {
            return Ok([focus + view.back() * view.boom, -view.back()]);
        }
        let (way, length) =
            (view.back() * view.boom + Vec3::Y * (RISE_BELOW_METRES - view.boom)).normalize_and_length();
        let eye = focus + way * room_along(world, focus, way, length)?;
        if clearance(eye, feet) < CLEARANCE_METRES {
            return view.eye_aside(world, focus, feet);
        }
        let pitch = Lanes::min(libm::asinf(way.y.within(1.0)), MOST_PITCH);
        Ok([eye, -Self { pitch, ..view }.back()])
    }

    /// From the nearest yaw that has room, or else from the one that has most.
    fn eye_aside(&self, world: &World<'_>, focus: Vec3, feet: Vec3) -> Result<[Vec3; 2], Error> {
        let mut best = [focus, -self.back()];
        for step in 0..SIDE_STEPS {
            let turn = step.div_ceil(2) as f32 * TAU / SIDE_STEPS as f32 * if step % 2 == 0 { 1.0 } else { -1.0 };
            for pitch in [0.8, Self::RESTING_PITCH, 0.0] {
                let back = Self { yaw: self.yaw + turn, pitch, ..*self }.back();
                let eye = focus + back * room_along(world, focus, back, RISE_BELOW_METRES)?;
                if clearance(eye, feet) > clearance(best[0], feet) {
                    best = [eye, -back];
                }
            }
            if clearance(best[0], feet) >= CLEARANCE_METRES {
                break;
            }
        }
        Ok(best)
    }

    fn focus(&self, world: &World<'_>, feet: Vec3) -> Result<Vec3, Error> {
        let head = feet + Vec3::Y * FOCUS_METRES;
        let trail = (self.focus_height - head.y).within(TRAIL_METRES);
        Ok(head + Vec3::Y * if trail > 0.01 { room_along(world, head, Vec3::Y, trail)? } else { trail })
    }

    fn back(&self) -> Vec3 {
        let (up, out) = libm::sincosf(self.pitch);
        Vec3::Y * up - level_axes(self.yaw + self.swing)[1] * out
    }

    /// With its boom clear. It swings as little as will do, and only closes in at once if no swing will.
    fn given_way(self, world: &World<'_>, focus: Vec3) -> Result<Self, Error> {
        let room = room_along(world, focus, self.back(), self.boom)?;
        let swung = |turn: f32| Self { swing: self.swing + turn, ..self };
        let is_clear = |turn: f32| room_along(world, focus, swung(turn).back(), self.boom).map(|it| it >= self.boom);
        let is_sudden = self.boom - room > CLOSING_SPEED * TICK_SECONDS;
        let steps = (1..=SWING_STEPS)
            .flat_map(|step| [SWING_STEP, -SWING_STEP].map(|by| [step - 1, step].map(|it| it as f32 * by)));
        for [mut blocked, mut clear] in steps.filter(|it| is_sudden && (self.swing + it[1]).abs() < MOST_SWING) {
            if is_clear(clear)? {
                // Whole steps would make it judder.
                for _ in 0..4 {
                    let middle = (blocked + clear) / 2.0;
                    *if is_clear(middle)? { &mut clear } else { &mut blocked } = middle;
                }
                return Ok(swung(clear));
            }
        }
        Ok(Self { boom: room, ..self })
    }
}

pub fn follow(world: &World<'_>, player: &mut Player, progress: &Progress, input: &Input) -> Result<(), Error> {
    let character = world.physics.character(player.body)?;
    // As it was last drawn, since the player has moved after it was placed.
    let drawn = player.view.given_way(world, player.view.focus(world, character.position)?)?;
    let mut view = drawn;
    view.yaw = wrapped(view.yaw - input.axis(LOOK_X) * LOOK_RADIANS);
    view.pitch = (view.pitch - input.axis(LOOK_Y) * LOOK_RADIANS).clamp(-0.6, MOST_PITCH);
    view.focus_height += (character.position.y + FOCUS_METRES - view.focus_height) * easing(0.1);

    let mut longest = BOOM_METRES;
    if progress.is_won() {
        // The figure turns to the camera, which comes closer and circles it.
        (view.yaw, longest) = (wrapped(view.yaw + 0.004), 4.0);
        view.facing = wrapped(view.facing + wrapped(view.yaw + PI - view.facing) * easing(0.2));
    } else if character.walk.length() > 0.5 && !player.is_stunned() {
        view.facing = wrapped(view.facing + wrapped(yaw_of(character.walk) - view.facing) * easing(0.06));
    }
    // In ahead of a wall, and out gently.
    let focus = view.focus(world, character.position)?;
    let foreseen = foreseen_boom(world, &view, focus, character.walk, wrapped(view.yaw - player.view.yaw))?;
    let wanted = Lanes::min(view.boom + (longest - view.boom) * easing(0.4), foreseen);
    view.boom = Lanes::max(wanted, view.boom - CLOSING_SPEED * TICK_SECONDS);
    view.swing -= (view.swing * easing(0.1)).within(RETURN_SPEED * TICK_SECONDS);

    (player.last_view, player.view) = (drawn, view);
    Ok(())
}

/// The longest from which the camera can close in on time, if the player goes on running, and turning by `turn` a tick.
fn foreseen_boom(world: &World<'_>, view: &View, focus: Vec3, walk: Vec3, turn: f32) -> Result<f32, Error> {
    let (way, speed) = walk.with_y(0.0).normalize_and_length();
    let run = room_along(world, focus, way, speed * FORESIGHT_STEPS as f32 * FORESIGHT_STEP_SECONDS)?;
    (1..=FORESIGHT_STEPS).try_fold(BOOM_METRES, |boom, step| {
        let seconds = step as f32 * FORESIGHT_STEP_SECONDS;
        let later = View { yaw: view.yaw + (turn * seconds / TICK_SECONDS).within(FORESEEN_TURN), swing: 0.0, ..*view };
        let closed = CLOSING_SPEED * (seconds - FORESIGHT_STEP_SECONDS);
        let from = focus + way * Lanes::min(speed * seconds, run);
        Ok(if closed < boom { closed + room_along(world, from, later.back(), boom - closed)? } else { boom })
    })
}

fn clearance(eye: Vec3, feet: Vec3) -> f32 {
    eye.distance(feet.with_y(eye.y.clamp(feet.y + Player::RADIUS, feet.y + FOCUS_METRES)))
}

fn room_along(world: &World<'_>, from: Vec3, way: Vec3, most: f32) -> Result<f32, Error> {
    let lens = PlacedShape::new(Shape::sphere(LENS_METRES)).at(from);
    Ok(world.physics.cast_shape(&lens, way, most + 0.01, &LEVEL_ONLY)?.map_or(most, |hit| hit.distance.within(most)))
}

/// To the right of a yaw, and ahead of it.
pub fn level_axes(yaw: f32) -> [Vec3; 2] {
    let (sine, cosine) = libm::sincosf(yaw);
    [vec3(cosine, 0.0, -sine), vec3(-sine, 0.0, -cosine)]
}

pub fn yaw_of(way: Vec3) -> f32 {
    libm::atan2f(-way.x, -way.z)
}

/// From -π to π.
pub fn wrapped(radians: f32) -> f32 {
    radians - TAU * libm::roundf(radians / TAU)
}
