//! Crowds, swarms and flocks: agents that steer by Craig Reynolds's behaviours, lane-wide over a spatial grid.
//!
//! Agents are points with a velocity, not rigid bodies. Each tick moves them before the physics.
//!
//! [`Agents`] has an example.

mod behaviours;
mod flock;
mod grid;
mod invariants;
mod kernel;
mod obstacles;
mod step;
mod walking;

use glam::Vec3;

pub use self::flock::{Flock, FlockId};
pub use self::obstacles::Obstacle;
pub(crate) use self::step::{scratch_bytes, step};
use crate::lanes::Lanes;
use crate::memory::columns::Columns;
use crate::memory::slot_map::SlotMap;
use crate::memory::slots::{Handle, Slots, id};
use crate::memory::state::{Table, state, streams};
use crate::memory::stream::Stream;
use crate::subsystem::Subsystem;
use crate::{Capacities, Capacity, Error, Random, check};

id! {
    /// Names an agent.
    AgentId(Handle)
}

impl AgentId {
    /// A number below [`Capacities::agents`] that no other living agent has, to index arrays of your own. It is reused
    /// after the agent is removed.
    pub fn index(self) -> usize {
        self.0.slot as usize
    }
}

streams! {
    struct Rows<'r> {
        slot: Stream<'r, u32>,
        position: Columns<'r, 3>,
        velocity: Columns<'r, 3>,
        /// The slot of its flock.
        flock: Columns<'r, 1>,
        /// Its own target and a one, or all zeroes.
        target: Columns<'r, 4>,
        /// The direction that it wanders in, and its generator.
        wander: Columns<'r, 4>,
    }
}

state! {
    /// A world's steering agents, their flocks and the obstacles that they avoid.
    ///
    /// ```
    /// # use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial, glam::vec3};
    /// use sim_core::steering::Flock;
    /// # const CAPACITIES: Capacities = Capacities::new().with_agents(10).with_flocks(1);
    /// # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    /// # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
    /// let well = vec3(10.0, 0.0, 5.0);
    /// let sheep = world.agents.add_flock(&Flock::default().with_target(well).with_arrive(1.0).with_separation(1.0))?;
    /// let dolly = world.agents.create(sheep, vec3(0.0, 0.0, 0.0))?;
    /// for _ in 0..600 {
    ///     world.tick(&Serial);
    /// }
    /// assert!(world.agents.get(dolly)?.position.distance(well) < 0.01);
    /// # Ok::<(), sim_core::Error>(())
    /// ```
    pub struct Agents<'r>(capacities: &Capacities) {
        slots: Slots<'r> = capacities.agents,
        rows: Rows<'r> = capacities.agents,
        flocks: SlotMap<'r, flock::Record> = capacities.flocks,
        /// In order of z.
        obstacles: Stream<'r, Obstacle> = capacities.obstacles,
    }
}

/// A copy of one agent's state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// How it behaves.
    pub flock: FlockId,
    /// Of its feet, if it walks.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// What it heads for in place of its flock's [target](Flock::target).
    pub target: Option<Vec3>,
}

/// Every agent, as one slice for each component. Rows are in the order of [`Agents::ids`], which each tick changes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AgentStreams<'a> {
    /// x, y and z.
    pub position: [&'a [f32]; 3],
    /// x, y and z.
    pub velocity: [&'a [f32]; 3],
}

impl Agents<'_> {
    /// Adds an agent at rest.
    pub fn create(&mut self, flock: FlockId, position: Vec3) -> Result<AgentId, Error> {
        let agent = Agent { flock, position, velocity: Vec3::ZERO, target: None };
        self.validate(&agent)?;
        self.rows.slot.check_room(Capacity::Agents)?;
        let row = self.len();
        let handle = self.slots.insert(row, &position);
        let mut random = Random::new(bytemuck::cast(handle));
        let Vec3 { x, y, z } = random.direction();
        self.rows.set_len(row + 1);
        self.rows.slot[row] = handle.slot;
        self.rows.wander.set(row, [x, y, z, random.below(behaviours::NOISE_PERIOD as u32) as f32]);
        self.write(row, &agent);
        Ok(AgentId(handle))
    }

    /// Removes an agent.
    pub fn remove(&mut self, agent: AgentId) -> Result<(), Error> {
        let (row, last) = (self.row_of(agent)?, self.len() - 1);
        self.flock_of(row).members -= 1;
        self.rows.copy_row(last, row);
        self.slots.retarget(self.rows.slot[row], row);
        self.slots.remove(agent.0.slot);
        self.rows.set_len(last);
        Ok(())
    }

    /// One agent's state.
    pub fn get(&self, agent: AgentId) -> Result<Agent, Error> {
        let (row, rows) = (self.row_of(agent)?, &self.rows);
        let [x, y, z, has_target] = rows.target.get(row);
        Ok(Agent {
            flock: FlockId(self.flocks.handle(rows.flock.get(row)[0] as u32)),
            position: rows.position.get(row).into(),
            velocity: rows.velocity.get(row).into(),
            target: (has_target > 0.0).then_some(Vec3::new(x, y, z)),
        })
    }

    /// Moves or pushes an agent, gives it a target of its own, or puts it in another flock.
    pub fn update(&mut self, agent: AgentId, change: impl FnOnce(&mut Agent)) -> Result<(), Error> {
        let (row, mut changed) = (self.row_of(agent)?, self.get(agent)?);
        change(&mut changed);
        self.validate(&changed)?;
        self.flock_of(row).members -= 1;
        self.write(row, &changed);
        Ok(())
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.rows.slot.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every agent.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = AgentId> {
        self.rows.slot.iter().map(|&slot| AgentId(self.slots.handle(slot)))
    }

    /// The agents within `radius` of a point. It looks at every agent.
    pub fn within(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = AgentId> {
        let ([x, y, z], reach) = (self.streams().position, Lanes::max(radius, 0.0));
        let is_near = move |&row: &usize| Vec3::new(x[row], y[row], z[row]).distance_squared(centre) <= reach * reach;
        (0..self.len()).filter(is_near).map(|row| AgentId(self.slots.handle(self.rows.slot[row])))
    }

    /// Every agent's state, for bulk work such as drawing.
    pub fn streams(&self) -> AgentStreams<'_> {
        AgentStreams {
            position: self.rows.position.columns(self.len()),
            velocity: self.rows.velocity.columns(self.len()),
        }
    }

    fn row_of(&self, agent: AgentId) -> Result<usize, Error> {
        self.slots.find(agent.0).ok_or(Error::StaleHandle { what: "agent" })
    }

    fn flock_of(&mut self, row: usize) -> &mut flock::Record {
        &mut self.flocks.records[self.rows.flock.get(row)[0] as usize]
    }

    fn validate(&self, agent: &Agent) -> Result<(), Error> {
        self.flocks.get(agent.flock.0, "flock")?;
        check::vector("position", agent.position)?;
        check::vector("velocity", agent.velocity)?;
        check::vector("target", agent.target.unwrap_or_default()).map(drop)
    }

    fn write(&mut self, row: usize, agent: &Agent) {
        self.rows.position.set(row, agent.position.to_array());
        self.rows.velocity.set(row, agent.velocity.to_array());
        self.rows.flock.set(row, [agent.flock.0.slot as f32]);
        self.rows.target.set(row, agent.target.map_or([0.0; 4], |Vec3 { x, y, z }| [x, y, z, 1.0]));
        self.flock_of(row).members += 1;
    }
}

impl Subsystem for Agents<'_> {
    fn usage(&self, usage: &mut Capacities) {
        (usage.agents, usage.flocks) = (self.len() as u32, self.flocks.records.len() as u32);
        usage.obstacles = self.obstacles.len() as u32;
    }
}
