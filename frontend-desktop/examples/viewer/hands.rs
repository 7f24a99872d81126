//! Turns the mouse and the keys into acts: dragging a body, throwing a ball and driving a vehicle.

use frontend_desktop::Shell;
use sim_core::glam::{DVec3, Vec2, Vec3};
use sim_core::input::Button;
use sim_core::lanes::Lanes;
use sim_core::physics::{BodyDef, BodyId, BodyKind, Controls, Hit, Physics, QueryFilter, Ray, Shape};
use sim_core::render::{Camera, RenderQueue};
use sim_core::{Error, World};

use crate::acts::{Act, Drag, axes_of};

pub const THROW: Button = Button::new(11);
pub const NEXT_VEHICLE: Button = Button::new(12);
pub const FORWARD: Button = Button::new(13);
pub const BACKWARD: Button = Button::new(14);
pub const LEFT: Button = Button::new(15);
pub const RIGHT: Button = Button::new(16);
pub const HANDBRAKE: Button = Button::new(17);

const FLIGHT_SECONDS: f32 = 0.5;
/// A ball's radius, as a share of how far it is thrown.
const BALL_SHARE: f32 = 0.014;
/// At a standstill. It is half as much at the speed below.
const FULL_LOCK_RADIANS: f32 = 0.6;
const HALF_LOCK_METRES_PER_SECOND: f32 = 10.0;
/// A key is all or nothing, so the wheels take a moment to follow it.
const STEER_RADIANS_PER_SECOND: f32 = 2.0;
/// Above this, the key for the other way brakes.
const ROLLING_METRES_PER_SECOND: f32 = 0.5;
const TETHER: [u8; 4] = [255, 255, 255, 255];

#[derive(Default)]
pub struct Hands {
    /// The one that the keys drive and the camera follows.
    pub vehicle: Option<BodyId>,
    /// With how far in front of the camera it was taken hold of.
    held: Option<(Drag, f32)>,
    ball: Option<BodyDef>,
    ball_kilograms: f32,
    /// Forward and left, from -1 to 1.
    keys: Vec2,
    is_handbrake_on: bool,
}

/// What the cursor is over.
struct Sight {
    eye: DVec3,
    /// It goes one metre along the camera's axis.
    way: Vec3,
}

impl Sight {
    fn through(camera: &Camera, pixel: Vec2) -> Self {
        let across = (pixel / camera.size.as_vec2() * 2.0 - 1.0) * camera.half_extent(1.0);
        let way = camera.transform().vector(Vec3::new(across.x, -across.y, -1.0));
        Self { eye: camera.origin.as_dvec3() + camera.position.as_dvec3(), way }
    }

    fn hit(&self, physics: &Physics<'_>, filter: &QueryFilter<'_>) -> Option<Hit> {
        physics.cast_ray(&Ray::precise(self.eye, self.way.normalize(), f32::INFINITY), filter).ok().flatten()
    }

    fn at(&self, depth: f32) -> DVec3 {
        self.eye + (self.way * depth).as_dvec3()
    }
}

impl Hands {
    /// Its balls are twice as heavy as the median body, whatever the scene's units.
    pub fn new(physics: &Physics<'_>) -> Self {
        let bodies = physics.ids().flat_map(|it| physics.body(it)).filter(|it| it.kind == BodyKind::Dynamic);
        let mut masses: Vec<_> = bodies.map(|it| it.mass).collect();
        masses.sort_by(f32::total_cmp);
        Self { ball_kilograms: masses.get(masses.len() / 2).map_or(1.0, |it| 2.0 * it), ..Self::default() }
    }

    pub fn is_holding(&self) -> bool {
        self.held.is_some()
    }

    /// `grip` is the button that drags, unless the cursor is busy. `depth` is how far off the camera's subject is.
    pub fn read(
        &mut self,
        shell: &Shell,
        physics: &Physics<'_>,
        (camera, depth): (&Camera, f32),
        grip: Option<Button>,
    ) {
        let input = shell.input();
        let sight = Sight::through(camera, shell.cursor().unwrap_or(camera.size.as_vec2() / 2.0));
        if let Some(press) = shell.presses().find(|it| grip.is_some_and(|grip| it.is(grip))) {
            self.held = take_hold(physics, &Sight::through(camera, press.cursor));
        }
        self.held = self.held.filter(|_| grip.is_some_and(|it| input.held(it)));
        if let (Some((drag, depth)), Some(_)) = (&mut self.held, shell.cursor()) {
            drag.target = sight.at(*depth);
        }
        if input.pressed(THROW) {
            self.ball = Some(self.aim(physics, &sight, depth));
        }

        let level = |button| f32::from(input.held(button));
        self.keys = Vec2::new(level(FORWARD) - level(BACKWARD), level(LEFT) - level(RIGHT));
        self.is_handbrake_on = input.held(HANDBRAKE);
        self.vehicle = self.vehicle.filter(|&it| physics.vehicle(it).is_ok());
        if input.pressed(NEXT_VEHICLE) || (self.vehicle.is_none() && self.keys != Vec2::ZERO) {
            self.vehicle = match self.vehicle {
                Some(last) => physics.vehicle_ids().skip_while(|&it| it != last).nth(1),
                None => physics.vehicle_ids().next(),
            };
        }
    }

    /// What to do in the next tick, if anything.
    pub fn act(&mut self, physics: &Physics<'_>) -> Option<Act> {
        let is_driving = self.keys != Vec2::ZERO || self.is_handbrake_on;
        let drive = self.vehicle.filter(|_| is_driving).and_then(|it| Some((it, self.controls(physics, it).ok()?)));
        Some(Act { drag: self.held.map(|it| it.0), throw: self.ball.take(), drive }).filter(|it| *it != Act::default())
    }

    /// A line from what is held to the cursor.
    pub fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        if let Some((drag, _)) = self.held.filter(|it| world.physics.contains(it.0.body)) {
            queue.line(queue.transform_of(drag.body)?.point(drag.grip), queue.camera().measure(drag.target), TETHER);
        }
        Ok(())
    }

    /// A ball that falls onto what the cursor is over.
    fn aim(&self, physics: &Physics<'_>, sight: &Sight, depth: f32) -> BodyDef {
        let found = sight.hit(physics, &QueryFilter::SOLID).map_or(depth, |it| it.distance / sight.way.length());
        let reach = found.clamp(0.2 * depth, 1.5 * depth);
        let velocity = sight.way * (0.8 * reach / FLIGHT_SECONDS) - physics.gravity() * (FLIGHT_SECONDS / 2.0);
        let ball = BodyDef::dynamic(Shape::sphere(BALL_SHARE * depth)).at_precise(sight.at(0.2 * reach));
        ball.with_velocity(velocity)
            .with_mass(self.ball_kilograms)
            .with_events(true)
            .with_restitution(0.3)
            .with_rolling_resistance(0.02)
    }

    fn controls(&self, physics: &Physics<'_>, vehicle: BodyId) -> Result<Controls, Error> {
        let (now, most) = (physics.vehicle(vehicle)?, STEER_RADIANS_PER_SECOND * physics.tick_seconds());
        let lock = FULL_LOCK_RADIANS / (1.0 + now.speed.abs() / HALF_LOCK_METRES_PER_SECOND);
        let steer = now.controls.steer + Lanes::min(Lanes::max(self.keys.y * lock - now.controls.steer, -most), most);
        let controls = Controls::default().with_steer(steer).with_handbrake(f32::from(self.is_handbrake_on));
        let is_braking = self.keys.x * now.speed < -ROLLING_METRES_PER_SECOND;
        Ok(if is_braking { controls.with_brake(1.0) } else { controls.with_throttle(self.keys.x) })
    }
}

/// It reaches through static bodies, since those in the way are drawn see-through.
fn take_hold(physics: &Physics<'_>, sight: &Sight) -> Option<(Drag, f32)> {
    let hit = sight.hit(physics, &QueryFilter::SOLID.with_fixed(false).with_kinematic(false))?;
    let body = physics.body(hit.body).ok().filter(|_| physics.character(hit.body).is_err())?;
    let grip = axes_of(body.rotation).transpose() * (hit.precise_point - body.precise_position).as_vec3();
    Some((Drag { body: hit.body, grip, target: hit.precise_point }, hit.distance / sight.way.length()))
}
