//! One character's move over one tick: with its ground, out of overlaps, along, and then up or down.

use glam::Vec3;

use super::Record;
use super::capsule::{Capsule, MAX_SLIDES, Touch, along_all};
use super::crowd::Crowd;
use super::ground::{GroundProbe, inward};
use crate::lanes::Lanes;
use crate::physics::bodies::BodyId;
use crate::physics::colliders::Key;
use crate::physics::constants::{CHARACTER_SKIN_METRES, MAX_METRES_PER_SECOND};
use crate::physics::parameters::Parameters;
use crate::physics::space::Space;

/// A surface whose normal points further down than this ends a jump.
const CEILING_Y: f32 = -0.3;
/// Of a character that has been knocked along the ground.
const SKID_FRICTION: f32 = 0.8;
/// A step up must gain this much way over not stepping.
const LEAST_GAIN_METRES: f32 = 1e-4;

#[derive(Clone, Copy)]
pub struct Outcome {
    pub record: Record,
    pub centre: Vec3,
    pub pushes: [Option<Push>; MAX_SLIDES],
    /// The point that it stands on.
    pub foothold: Vec3,
}

/// A dynamic body that it walked into.
#[derive(Clone, Copy)]
pub struct Push {
    pub key: Key,
    pub point: Vec3,
    pub direction: Vec3,
}

/// What a level move was turned aside by.
type Walls = [Option<Touch>; MAX_SLIDES];

/// `tick` counts round a short cycle. It is `None` if no other character is near.
pub fn take(space: &Space<'_>, parameters: &Parameters, before: &Record, tick: Option<u32>) -> Outcome {
    let (mut record, row, seconds) = (*before, space.bodies.row(before.slot), parameters.tick_seconds);
    let crowd = tick.and_then(|tick| Crowd::around(space, row, (record.start[0], record.origin), seconds, tick));
    let mut capsule = Capsule { crowd: crowd.as_ref(), ..Capsule::new(space, before) };
    let gravity = parameters.gravity.y * space.bodies.extra(row).gravity_scale();
    let ground = space.bodies.find(record.ground).ok().filter(|_| gravity <= 0.0);
    if let Some(ground) = ground.filter(|_| record.drift != Vec3::ZERO || record.turned != 0.0) {
        let carried = space.bodies.pose(ground, record.origin).point_out(record.start[1]) - capsule.feet();
        capsule.passing = Some(ground);
        capsule.slide(carried, |_, _| false);
        capsule.passing = None;
    }
    if record.push != Vec3::ZERO {
        for wall in be_pushed(&mut capsule, before, record.push).iter().flatten() {
            record.knockback -= inward(wall) * Lanes::max(record.knockback.dot(inward(wall)), 0.0);
        }
    }
    if let Some(row) = capsule.free(record.least_up) {
        record.crushed_by = space.bodies.id(row);
    }
    let escape = crowd.as_ref().map_or(Vec3::ZERO, |crowd| crowd.escape);

    let probe = GroundProbe { record: before, floor: capsule.feet().y + record.floor - CHARACTER_SKIN_METRES };
    let (walls, landing) = match ground {
        Some(_) => walk(&mut capsule, &probe, record.walk * seconds + escape),
        None => fly(&mut capsule, &probe, &mut record, escape, gravity, seconds),
    };
    record.leave_ground();
    if let Some(touch) = landing {
        (record.ground, record.ground_normal) = (space.bodies.id(touch.row), touch.normal);
        record.floor = touch.point.y - capsule.feet().y + CHARACTER_SKIN_METRES;
        record.knockback = record.knockback.move_towards(Vec3::ZERO, SKID_FRICTION * -gravity * seconds);
        record.drift = if ground.is_some() { record.drift } else { Vec3::ZERO };
    }
    record.blocked_by = walls[0].map_or(BodyId::default(), |wall| space.bodies.id(wall.row));
    let pushes = walls.map(|wall| {
        let wall = wall.filter(|wall| space.bodies.is_dynamic(wall.row) && Some(wall.row) != ground)?;
        Some(Push { key: wall.key, point: wall.point, direction: inward(&wall) })
    });
    Outcome { record, centre: capsule.centre, pushes, foothold: landing.map_or(Vec3::ZERO, |touch| touch.point) }
}

/// How far it would get, if it were pushed by `push`.
pub fn room_for(space: &Space<'_>, record: &Record, push: Vec3) -> Vec3 {
    let mut capsule = Capsule::new(space, record);
    be_pushed(&mut capsule, record, push);
    capsule.centre - record.start[0]
}

/// It passes through what pushes it, which may be where it is by now.
fn be_pushed(capsule: &mut Capsule<'_>, record: &Record, push: Vec3) -> Walls {
    let probe = GroundProbe { record, floor: capsule.feet().y + record.floor - CHARACTER_SKIN_METRES };
    capsule.passing = capsule.space.bodies.find(record.pusher).ok();
    let walls = if record.ground == BodyId::default() {
        move_level(capsule, &probe, push)
    } else {
        walk(capsule, &probe, push).0
    };
    capsule.passing = None;
    walls
}

/// Moves along the ground, up a step if one is in the way, and down to where the ground has gone.
fn walk(capsule: &mut Capsule<'_>, probe: &GroundProbe<'_>, stride: Vec3) -> (Walls, Option<Touch>) {
    let (start, record) = (*capsule, probe.record);
    let walls = move_level(capsule, probe, stride);
    // As far as the ground can fall away under it: by a step, or by a slope and the curve of its foot.
    let slope = Lanes::min(Lanes::sqrt(1.0 - record.least_up * record.least_up) / record.least_up, 4.0);
    let drop =
        Lanes::max(record.step_height, start.radius() * (1.0 - record.least_up)) + stride.length() * slope + 0.01;

    if let Some(wall) = walls[0] {
        let way = |capsule: &Capsule<'_>| (capsule.centre - start.centre).dot(stride.normalize_or_zero());
        // No higher than it must first, for a sill under a lintel.
        let lowest = (wall.normal.y > 0.01 && wall.point.y < probe.top()).then_some(wall.point.y);
        for height in [lowest, Some(probe.top())].into_iter().flatten() {
            let mut raised = start;
            raised.advance(Vec3::Y * Lanes::max(height + CHARACTER_SKIN_METRES - start.feet().y, 0.0));
            let (lift, higher_walls) = (raised.centre.y - start.centre.y, move_level(&mut raised, probe, stride));
            if way(&raised) > way(capsule) + LEAST_GAIN_METRES
                && let Some(touch) = settle(&mut raised, probe, lift + drop, drop)
                && touch.point.y <= probe.top()
                && way(&raised) > way(capsule) + LEAST_GAIN_METRES
            {
                *capsule = raised;
                // A light thing on the ground is kicked as well as stepped over.
                return (if start.space.bodies.is_dynamic(wall.row) { walls } else { higher_walls }, Some(touch));
            }
        }
    }
    let risen = capsule.centre.y - start.centre.y;
    (walls, settle(capsule, probe, risen + drop, drop))
}

/// Moves down by up to `depth` to ground that is at most `drop` below the last. Finding none, it stays where it is.
fn settle(capsule: &mut Capsule<'_>, probe: &GroundProbe<'_>, depth: f32, drop: f32) -> Option<Touch> {
    let mut lowered = *capsule;
    let (touch, is_held) = lowered.slide(Vec3::NEG_Y * depth, |capsule, touch| probe.holds(capsule, touch))?;
    (is_held && touch.point.y >= probe.floor - drop).then(|| {
        *capsule = lowered;
        touch
    })
}

fn fly(
    capsule: &mut Capsule<'_>,
    probe: &GroundProbe<'_>,
    record: &mut Record,
    escape: Vec3,
    gravity: f32,
    seconds: f32,
) -> (Walls, Option<Touch>) {
    let walls = move_level(capsule, probe, (record.walk + record.drift.with_y(0.0)) * seconds + escape);
    for wall in walls.iter().flatten() {
        record.drift -= inward(wall) * Lanes::max(record.drift.dot(inward(wall)), 0.0);
    }
    let rise = (record.drift.y + 0.5 * gravity * seconds) * seconds;
    record.drift.y = (record.drift.y + gravity * seconds).within(MAX_METRES_PER_SECOND);
    let stops_at =
        |_: &Capsule<'_>, touch: &Touch| if rise > 0.0 { touch.normal.y < CEILING_Y } else { probe.is_gentle(touch) };
    let held = capsule.slide(Vec3::Y * rise, stops_at).filter(|&(_, is_held)| is_held).map(|(touch, _)| touch);
    if held.is_some() {
        record.drift.y = 0.0;
    }
    (walls, held.filter(|_| rise <= 0.0))
}

/// Moves by a level `wanted`. Gentle slopes lift it, and all else is an upright wall that it keeps all its way along.
fn move_level(capsule: &mut Capsule<'_>, probe: &GroundProbe<'_>, mut wanted: Vec3) -> Walls {
    let (mut walls, mut normals, mut count, mut slope) = ([None; MAX_SLIDES], [Vec3::ZERO; MAX_SLIDES], 0, Vec3::Y);
    for _ in 0..MAX_SLIDES {
        let level = if count == 0 { wanted } else { along_all(wanted, &normals[..count]) };
        if level.length_squared() < 1e-14 {
            break;
        }
        let Some((touch, left)) = capsule.advance(level.with_y(Lanes::max(-level.dot(slope) / slope.y, 0.0))) else {
            break;
        };
        wanted *= left;
        if probe.is_ramp(capsule, &touch) {
            slope = touch.normal;
        } else {
            (walls[count], normals[count], count) = (Some(touch), -inward(&touch), count + 1);
        }
    }
    walls
}
