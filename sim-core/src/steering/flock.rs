//! What a group of agents has in common: its limits, its aims and the weight of each behaviour.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Agents;
use crate::memory::slots::{Handle, id};
use crate::navigation::FlowFieldId;
use crate::settings::builders;
use crate::{Capacity, Error, check};

const MOST_WEIGHT: f32 = 100.0;

id! {
    /// Names a flock.
    FlockId(Handle)
}

/// How some agents behave. Each behaviour has a weight from 0, the default, to 100; 1 is its full effect.
///
/// The behaviours that want a velocity (seek, arrive, pursue, follow, flee, wander and alignment) are averaged by
/// weight. The others push on top of that.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Flock {
    /// In metres a second. The default is 4.
    pub max_speed: f32,
    /// In metres a second squared. The default is 16.
    pub max_acceleration: f32,
    /// How far each agent keeps from an obstacle's surface. The default is 0.3.
    pub radius: f32,
    /// How far an agent sees its flock, for alignment and cohesion. The default is 2.
    pub sight: f32,
    /// How near any other agent may come before separation pushes. The default is 1.
    pub spacing: f32,
    /// Whether the agents move along y too. By default they keep their height, or that of the floor.
    pub flies: bool,
    /// What seek, arrive and pursue head for.
    pub target: Vec3,
    /// The target's, which pursue leads.
    pub target_velocity: Vec3,
    /// What flee runs from.
    pub threat: Vec3,
    /// Flee acts only within this distance of the threat. The default is 10.
    pub threat_radius: f32,
    /// What follow follows. Agents that do not fly also stay on its walkable graph, and take its floors' heights.
    pub field: Option<FlowFieldId>,
    /// Heads for the target at full speed.
    pub seek: f32,
    /// Heads for the target, and stops there.
    pub arrive: f32,
    /// Heads for where the target will be.
    pub pursue: f32,
    /// Follows the field. Seek, arrive and pursue then act only where it shows no direction, as at its goal.
    pub follow: f32,
    /// Runs from the threat.
    pub flee: f32,
    /// Goes its own, slowly changing way.
    pub wander: f32,
    /// Matches the velocity of its flock nearby.
    pub alignment: f32,
    /// Moves toward the middle of its flock nearby.
    pub cohesion: f32,
    /// Moves away from agents of any flock that are too near.
    pub separation: f32,
    /// Steers around the obstacles ahead. With any weight above zero, it is also kept out of them.
    pub avoidance: f32,
}

impl Default for Flock {
    fn default() -> Self {
        let limits = Record::zeroed().flock();
        Self {
            max_speed: 4.0,
            max_acceleration: 16.0,
            radius: 0.3,
            sight: 2.0,
            spacing: 1.0,
            threat_radius: 10.0,
            ..limits
        }
    }
}

impl Flock {
    builders! {
        with_max_speed(max_speed: f32),
        with_max_acceleration(max_acceleration: f32),
        with_radius(radius: f32),
        with_sight(sight: f32),
        with_spacing(spacing: f32),
        with_flies(flies: bool),
        with_target(target: Vec3),
        with_target_velocity(target_velocity: Vec3),
        with_threat(threat: Vec3),
        with_threat_radius(threat_radius: f32),
        with_seek(seek: f32),
        with_arrive(arrive: f32),
        with_pursue(pursue: f32),
        with_follow(follow: f32),
        with_flee(flee: f32),
        with_wander(wander: f32),
        with_alignment(alignment: f32),
        with_cohesion(cohesion: f32),
        with_separation(separation: f32),
        with_avoidance(avoidance: f32),
    }

    builders! {
        some:
        with_field(field: FlowFieldId),
    }
}

/// A flock, as rows for a gather.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    /// Speed, acceleration, radius, and one if it flies.
    pub limits: [f32; 4],
    /// Sight, spacing, and the weights of cohesion and separation.
    pub neighbours: [f32; 4],
    /// The weights of seek, arrive, pursue and follow.
    pub target_weights: [f32; 4],
    /// The weights of flee, wander, alignment and avoidance.
    pub other_weights: [f32; 4],
    pub target: [f32; 4],
    pub target_velocity: [f32; 4],
    /// With its radius.
    pub threat: [f32; 4],
    pub field: FlowFieldId,
    pub members: u32,
}

impl Record {
    fn new(it: &Flock, members: u32) -> Result<Self, Error> {
        let weight = |what, value| check::range(what, value, 0.0, MOST_WEIGHT);
        let size = |what, value| check::range(what, value, 0.01, 1e4);
        let row = |what, vector, last| check::vector(what, vector).map(|Vec3 { x, y, z }| [x, y, z, last]);
        let speed = check::range("max_speed", it.max_speed, 0.0, 1e4)?;
        let acceleration = check::magnitude("max_acceleration", it.max_acceleration)?;
        Ok(Self {
            limits: [speed, acceleration, check::range("radius", it.radius, 0.0, 1e4)?, it.flies.into()],
            neighbours: [
                size("sight", it.sight)?,
                size("spacing", it.spacing)?,
                weight("cohesion", it.cohesion)?,
                weight("separation", it.separation)?,
            ],
            target_weights: [
                weight("seek", it.seek)?,
                weight("arrive", it.arrive)?,
                weight("pursue", it.pursue)?,
                weight("follow", it.follow)?,
            ],
            other_weights: [
                weight("flee", it.flee)?,
                weight("wander", it.wander)?,
                weight("alignment", it.alignment)?,
                weight("avoidance", it.avoidance)?,
            ],
            target: row("target", it.target, 0.0)?,
            target_velocity: row("target_velocity", it.target_velocity, 0.0)?,
            threat: row("threat", it.threat, check::magnitude("threat_radius", it.threat_radius)?)?,
            field: it.field.unwrap_or_default(),
            members,
        })
    }

    fn flock(&self) -> Flock {
        let ([max_speed, max_acceleration, radius, flies], [sight, spacing, cohesion, separation]) =
            (self.limits, self.neighbours);
        let ([seek, arrive, pursue, follow], [flee, wander, alignment, avoidance]) =
            (self.target_weights, self.other_weights);
        let [target, target_velocity, threat] =
            [self.target, self.target_velocity, self.threat].map(|row| Vec3::from_slice(&row));
        Flock {
            max_speed,
            max_acceleration,
            radius,
            sight,
            spacing,
            flies: flies > 0.0,
            target,
            target_velocity,
            threat,
            threat_radius: self.threat[3],
            field: Some(self.field).filter(|&field| field != FlowFieldId::default()),
            seek,
            arrive,
            pursue,
            follow,
            flee,
            wander,
            alignment,
            cohesion,
            separation,
            avoidance,
        }
    }

    pub fn is_in_range(&self) -> bool {
        Self::new(&self.flock(), self.members).is_ok_and(|it| bytemuck::bytes_of(&it) == bytemuck::bytes_of(self))
    }

    /// How far its members look for others; zero if no behaviour does.
    pub fn reach(&self) -> f32 {
        let it = self.flock();
        let sight = if it.alignment + it.cohesion > 0.0 { it.sight } else { 0.0 };
        let spacing = if it.separation > 0.0 { it.spacing } else { 0.0 };
        crate::lanes::Lanes::max(sight, spacing)
    }
}

impl Agents<'_> {
    /// Adds a flock, with no agents yet.
    pub fn add_flock(&mut self, flock: &Flock) -> Result<FlockId, Error> {
        self.flocks.insert(Record::new(flock, 0)?, Capacity::Flocks).map(FlockId)
    }

    /// How a flock behaves now.
    pub fn flock(&self, flock: FlockId) -> Result<Flock, Error> {
        self.flocks.get(flock.0, "flock").map(Record::flock)
    }

    /// Changes how a flock behaves, as when its target has moved.
    pub fn update_flock(&mut self, flock: FlockId, change: impl FnOnce(&mut Flock)) -> Result<(), Error> {
        let record = self.flocks.get_mut(flock.0, "flock")?;
        let mut changed = record.flock();
        change(&mut changed);
        *record = Record::new(&changed, record.members)?;
        Ok(())
    }

    /// Removes a flock that has no agents.
    pub fn remove_flock(&mut self, flock: FlockId) -> Result<(), Error> {
        if self.flocks.get(flock.0, "flock")?.members > 0 {
            return Err(Error::InUse { what: "flock", cure: "remove its agents" });
        }
        self.flocks.remove(flock.0, "flock").map(drop)
    }
}
