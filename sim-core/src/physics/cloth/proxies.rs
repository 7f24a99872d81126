//! The bodies that a cloth meets. Each goes again along the path that it took in the tick, with what the cloth does to it added.
//!
//! A push is a mass times a shift, and the unit of mass is one point's.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, Mat3, Vec3};

use super::store::{Load, MOST_LOADS, Record};
use crate::Capacities;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::bodies::{BORNE, Bodies, BodyKind, traits};
use crate::physics::constants::{
    FALL_SHARE, MAX_METRES_PER_SECOND, MAX_RADIANS_PER_SECOND, SPECULATIVE_METRES, STANDARD_GRAVITY,
};
use crate::physics::geometry::Pose;
use crate::physics::waking::wake;
use crate::physics::{Physics, Ray};
use crate::position::Origin;

/// A turn of more than this in a tick cannot be followed.
const MOST_RADIANS: f32 = 3.0;
const MOST_PUSH_RADIANS: f32 = 0.1;
/// In m/s². A body that gained speed faster was struck.
const MOST_GAIN_PER_SECOND: f32 = 50.0;
/// What is warm started grows by no more than this factor in a tick, and this many weights, so that an impact is not.
const WARM_GROWTH: f32 = 1.3;
const WARM_WEIGHTS: f32 = 1.5;
/// In m/s² and rad/s², whatever the load.
const MOST_WARM_GAINS: [f32; 2] = [200.0, 100.0];

/// A shift and a turn, or their rates, or a force and a torque.
type Twist = [Vec3; 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Proxy {
    pub slot: u32,
    pub is_touched: u32,
    /// It rests on the level, so only the solver may sink, lift or tip it.
    pub is_supported: u32,
    /// Where the tick left it.
    centre: Vec3,
    /// Both are zero unless the cloth can push it.
    inverse_mass: Vec3,
    inverse_inertia: Mat3,
    /// The share of a force and of a torque that reaches the body, and not what it was [lent](Proxy::lend).
    own_force: f32,
    own_torque: Mat3,
    /// From where the tick left it: now, and when the planes were found.
    offset: Twist,
    offset_at_search: Twist,
    /// In this sub-step.
    pub step: Twist,
    /// Its step at the speed that the tick left it with.
    last_step: Twist,
    /// What the tick's forces added to each step, and the warm start's part in that.
    gain: Twist,
    warm_gain: Twist,
    pushes: Twist,
}

pub struct Proxies<'a> {
    list: &'a mut [Proxy],
    count: usize,
    /// By slot. It is stale, so an entry counts only if its proxy agrees.
    places: &'a mut [u32],
    cloth: Record,
    pushes: bool,
    steps: f32,
    step_seconds: f32,
}

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Proxy>(capacities.moving_bodies() as u64) + bytes_of::<u32>(capacities.bodies as u64)
}

/// Gives each awake body the cloth's last force on it.
pub fn warm_start(cloth: &mut Record, bodies: &mut Bodies<'_>) {
    for Load { body, wrench: [force, torque], spin } in &mut cloth.loads {
        if let Some(row) = bodies.find(*body).ok().filter(|&row| row < bodies.awake() && bodies.is_dynamic(row)) {
            // Only the body's other constraints need the torque, which must not turn it far. Nor may the solver cap its speed.
            let is_free = bodies.colours[row] == 0 && !bodies.is(row, traits::LINKED);
            let (gain, turn) = bodies.response(row, *force, *torque);
            *force *= MOST_WARM_GAINS[0] / Lanes::max(gain.length(), MOST_WARM_GAINS[0]);
            *torque *= if is_free { 0.0 } else { MOST_WARM_GAINS[1] / Lanes::max(turn.length(), MOST_WARM_GAINS[1]) };
            bodies.add_force(row, *force, *torque);
            (*spin, cloth.is_asleep) = (bodies.spin_of(row), 0);
        }
    }
}

fn add(a: Twist, b: Twist) -> Twist {
    [a[0] + b[0], a[1] + b[1]]
}

fn subtract(a: Twist, b: Twist) -> Twist {
    [a[0] - b[0], a[1] - b[1]]
}

impl Proxy {
    pub fn is_pushable(&self) -> bool {
        self.inverse_mass != Vec3::ZERO || self.inverse_inertia != Mat3::ZERO
    }

    /// Makes it at least this heavy, and this hard to turn. A speck between taut pins would be spun ever faster.
    pub fn lend(&mut self, mass: f32, inertia: f32) {
        let Mat3 { x_axis, y_axis, z_axis } = self.inverse_inertia;
        let lent = inertia - (x_axis.x + y_axis.y + z_axis.z).recip_above(1e-20);
        let force = 1.0 / Lanes::max(mass * self.inverse_mass.max_element(), 1.0);
        let torque = (DMat3::IDENTITY + self.inverse_inertia.as_dmat3() * f64::from(Lanes::max(lent, 0.0))).inverse();
        (self.inverse_mass, self.own_force) = (self.inverse_mass * force, self.own_force * force);
        (self.inverse_inertia, self.own_torque) =
            ((torque * self.inverse_inertia.as_dmat3()).as_mat3(), torque.as_mat3() * self.own_torque);
    }

    pub fn arm_to(&self, point: Vec3) -> Vec3 {
        point - self.centre - self.offset[0]
    }

    /// Where it has taken a point that the tick left at `point`.
    pub fn carry(&self, point: Vec3) -> Vec3 {
        Pose::new(self.centre + self.offset[0], Quats::from_turn(Vec3s::splat(self.offset[1])))
            .point_out(point - self.centre)
    }

    pub fn step_at(&self, arm: Vec3) -> Vec3 {
        self.step[0] + self.step[1].cross(arm)
    }

    /// How far it has taken the point that was at `point` when the planes were found.
    pub fn shift_since_search(&self, point: Vec3) -> Vec3 {
        let ([shift, turn], [from, turned]) = (self.offset, self.offset_at_search);
        shift - from + (turn - turned).cross(point - self.centre - from)
    }

    pub fn inverse_mass_at(&self, arm: Vec3, direction: Vec3) -> f32 {
        (direction * self.inverse_mass).dot(direction) + self.inverse_inertia_about(arm.cross(direction))
    }

    pub fn inverse_inertia_about(&self, axis: Vec3) -> f32 {
        axis.dot(self.inverse_inertia * axis)
    }

    pub fn push_at(&mut self, arm: Vec3, push: Vec3) {
        self.push([push, arm.cross(push)]);
    }

    pub fn push(&mut self, push: Twist) {
        let moved = self.response(push);
        // Rows are linear in the turn, so a speck at the end of a long arm must not be spun far.
        let share = MOST_PUSH_RADIANS / Lanes::max(moved[1].length(), MOST_PUSH_RADIANS);
        let (moved, push) = (moved.map(|it| it * share), push.map(|it| it * share));
        (self.offset, self.step, self.pushes) =
            (add(self.offset, moved), add(self.step, moved), add(self.pushes, push));
        self.is_touched = 1;
    }

    fn response(&self, [linear, angular]: Twist) -> Twist {
        [linear * self.inverse_mass, self.inverse_inertia * angular]
    }
}

impl<'a> Proxies<'a> {
    /// It starts with the bodies that were warm started, which must have that taken back.
    pub fn new(
        cloth: &Record,
        bodies: &Bodies<'_>,
        pushes: bool,
        (steps, step_seconds): (u32, f32),
        scratch: &'a Arena<'_>,
    ) -> Self {
        let (list, places) = (scratch.scratch(bodies.extras.capacity()), scratch.scratch(bodies.slot.capacity()));
        let mut all = Self { list, count: 0, places, cloth: *cloth, pushes, steps: steps as f32, step_seconds };
        for load in &cloth.loads {
            if let Some(index) = bodies.find(load.body).ok().and_then(|row| all.find_or_add(bodies, row)) {
                let push = load.wrench.map(|it| it * (step_seconds * step_seconds / cloth.point_mass));
                all.list[index].warm_gain = all.list[index].response(push);
            }
        }
        all
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn get(&mut self, index: usize) -> &mut Proxy {
        &mut self.list[index]
    }

    /// A static body has none.  All that may come near are added before the first sub-step.
    pub fn find_or_add(&mut self, bodies: &Bodies<'_>, row: usize) -> Option<usize> {
        if bodies.kind(row) == BodyKind::Static {
            return None;
        }
        let (slot, index) = (bodies.slot[row], self.places[bodies.slot[row] as usize] as usize);
        if index < self.count && self.list[index].slot == slot {
            return Some(index);
        }
        let mut proxy = Proxy {
            slot,
            centre: bodies.centre(row, self.cloth.origin),
            own_force: 1.0,
            own_torque: Mat3::IDENTITY,
            ..Proxy::zeroed()
        };
        if row < bodies.awake() {
            let (spin, seconds) = (bodies.spin_of(row), self.step_seconds * self.steps);
            let earlier = self.cloth.loads.iter().find(|it| it.body == bodies.id(row)).map_or(spin, |it| it.spin);
            let travel =
                [bodies.travel[row].shift, (earlier.lerp(spin, FALL_SHARE) * seconds).clamp_length_max(MOST_RADIANS)];
            (proxy.offset, proxy.last_step) = (travel.map(|it| -it), travel.map(|it| it / self.steps));
            if bodies.is_dynamic(row) && self.steps > 1.0 {
                // The path is the parabola that ends at its velocity, unless it was struck.
                let (excess, most) = (
                    subtract([bodies.velocity_of(row), spin].map(|it| it * self.step_seconds), proxy.last_step),
                    MOST_GAIN_PER_SECOND * seconds * self.step_seconds,
                );
                let excess = [excess[0].clamp_length_max(most), excess[1].clamp_length_max(10.0 * most)];
                (proxy.last_step, proxy.gain) =
                    (add(proxy.last_step, excess), excess.map(|it| it * (2.0 / (self.steps - 1.0))));
            }
            (proxy.offset_at_search, proxy.step) =
                (proxy.offset, subtract(proxy.last_step, proxy.gain.map(|it| it * self.steps)));
            if self.pushes && bodies.is_dynamic(row) {
                let [x, y, z] = Vec3::AXES.map(|axis| bodies.response(row, Vec3::ZERO, axis * self.cloth.point_mass).1);
                proxy.inverse_mass = bodies.response(row, Vec3::splat(self.cloth.point_mass), Vec3::ZERO).0;
                proxy.inverse_inertia = Mat3::from_cols(x, y, z);
            }
        }
        (self.places[slot as usize], self.list[self.count], self.count) = (self.count as u32, proxy, self.count + 1);
        Some(self.count - 1)
    }

    /// Of those that have no pin. A light body would otherwise be pressed into the ground, and thrown out again.
    pub fn find_supports(&mut self, physics: &Physics<'_>) {
        let Some(down) = physics.gravity().try_normalize() else { return };
        for proxy in self.list[..self.count].iter_mut().filter(|it| it.is_touched == 0 && it.is_pushable()) {
            let row = physics.space.bodies.row(proxy.slot);
            if physics.space.bodies.colours[row] != 0
                && room_toward(physics, row, down, SPECULATIVE_METRES, self.cloth.origin).is_some()
            {
                let (level, about) = (Vec3::ONE - down * down, down * proxy.inverse_inertia_about(down));
                (proxy.inverse_mass, proxy.is_supported) = (proxy.inverse_mass * level, 1);
                proxy.inverse_inertia = Mat3::from_cols(about * down.x, about * down.y, about * down.z);
                proxy.warm_gain = [proxy.warm_gain[0] * level, proxy.warm_gain[1].project_onto_normalized(down)];
            }
        }
    }

    /// Where a body is now, from where the tick left it.
    pub fn pose(&self, index: Option<usize>, last: Pose<f32>) -> Pose<f32> {
        let Some(proxy) = index.map(|it| &self.list[it]) else { return last };
        Pose::new(proxy.carry(last.origin()), Quats::from_turn(Vec3s::splat(proxy.offset[1])) * last.rotation)
    }

    pub fn note_search(&mut self) {
        self.list[..self.count].iter_mut().for_each(|proxy| proxy.offset_at_search = proxy.offset);
    }

    /// Through a sub-step.
    pub fn advance(&mut self) {
        for proxy in &mut self.list[..self.count] {
            proxy.step = add(proxy.step, subtract(proxy.gain, proxy.warm_gain));
            proxy.offset = add(proxy.offset, proxy.step);
        }
    }

    /// Whether the cloth has touched a body that it can push.
    pub fn has_pushed(&self) -> bool {
        self.list[..self.count].iter().any(|it| it.is_touched != 0 && it.is_pushable())
    }

    /// Hands what the cloth did to the bodies, which the proxies then are, and returns its new loads.
    pub fn correct(&mut self, physics: &mut Physics<'_>) -> [Load; MOST_LOADS] {
        let (mut loads, mut count, seconds) = ([Load::zeroed(); MOST_LOADS], 0, self.step_seconds);
        for proxy in &mut self.list[..self.count] {
            let (bodies, tick_seconds) = (&mut physics.space.bodies, physics.parameters.tick_seconds);
            let (row, body) = (bodies.row(proxy.slot), bodies.id_in(proxy.slot));
            let before = self.cloth.loads.iter().find(|it| it.body == body).copied();
            let mut load = before.filter(|_| row >= bodies.awake());
            if proxy.is_pushable() && (proxy.is_touched != 0 || before.is_some()) {
                let [velocity, spin] = subtract(proxy.step, proxy.last_step).map(|it| it / seconds);
                let velocity = (bodies.velocity_of(row) + velocity).clamp_length_max(MAX_METRES_PER_SECOND);
                bodies.set_motion(row, velocity, (bodies.spin_of(row) + spin).clamp_length_max(MAX_RADIANS_PER_SECOND));
                bodies.flags[row] |= BORNE * proxy.is_touched as u8;
                let wrench = [proxy.pushes[0] * proxy.own_force, proxy.own_torque * proxy.pushes[1]]
                    .map(|it| it * (self.cloth.point_mass / (seconds * tick_seconds)));
                let most = WARM_GROWTH * before.map_or(0.0, |it| it.wrench[0].length())
                    + WARM_WEIGHTS * STANDARD_GRAVITY * bodies.mass(row);
                let share = most / Lanes::max(wrench[0].length(), most);
                load = (proxy.is_touched != 0).then(|| Load {
                    body,
                    spin: Vec3::ZERO,
                    wrench: wrench.map(|it| Vec3s::<f32>::splat(it * share).flushed().into()),
                });
                let offset = [
                    proxy.offset[0].clamp_length_max(MAX_METRES_PER_SECOND * tick_seconds),
                    proxy.offset[1].clamp_length_max(MOST_RADIANS),
                ];
                displace(physics, row, offset, self.cloth.origin);
                proxy.centre = physics.space.bodies.centre(row, self.cloth.origin);
            }
            proxy.offset = [Vec3::ZERO; 2];
            if let (Some(load), Some(place)) = (load, loads.get_mut(count)) {
                (*place, count) = (load, count + 1);
            }
        }
        loads
    }

    /// Wakes the dynamic bodies that the cloth has touched.
    pub fn wake_touched(&self, Physics { space, contacts, .. }: &mut Physics<'_>) {
        for proxy in self.list[..self.count].iter().filter(|it| it.is_touched != 0) {
            let row = space.bodies.row(proxy.slot);
            if row >= space.bodies.awake() && space.bodies.is_dynamic(row) {
                wake(space, contacts, row);
            }
        }
    }
}

/// The cloth knows nothing of what else the body touches, so the shift stops short of the level.
fn displace(physics: &mut Physics<'_>, row: usize, [shift, turn]: Twist, origin: Origin) {
    let (bodies, (way, length)) = (&physics.space.bodies, Vec3s::<f32>::splat(shift).direction_or(1e-7, Vec3s::zero()));
    let (centre, pose, half) =
        (bodies.centre(row, origin), bodies.pose(row, origin), physics.space.own(row).shape().half);
    let room = (length > 1e-7).then(|| room_toward(physics, row, way.into(), length, origin)).flatten();
    let share = room.map_or(1.0, |room| (room / length).clamp(0.0, 1.0));
    let turned = Pose::new(centre + shift * share, Quats::from_turn(Vec3s::splat(turn * share)));
    let space = &mut physics.space;
    space.bodies.rotation.set(row, (turned.rotation * pose.rotation).normalized().to_row());
    space.bodies.travel[row].turn_metres += turn.length() * share * half.length();
    space.shift_row(row, turned.point_out(pose.origin() - centre), origin);
}

/// Roughly how far a body can go before it meets the level, if that is within `most`.
fn room_toward(physics: &Physics<'_>, row: usize, way: Vec3, most: f32, origin: Origin) -> Option<f32> {
    let (own, bodies) = (physics.space.own(row), &physics.space.bodies);
    let extent = bodies.axes(row).unturn(way).abs().dot(own.shape().half) + own.shape().radius;
    let ray = Ray::starting(origin.position(bodies.centre(row, origin)), way, extent + most);
    physics.cast_at_level(&ray, own.filter().mask).map(|hit| hit.distance - extent)
}
