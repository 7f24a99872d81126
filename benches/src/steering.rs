//! A crowd on a plain with pillars, steered by Evenframe and by plain scalar code with glam.
//!
//! The plain version has the same formulas and a grid that is as well kept: sorted by counting on each tick, with three
//! runs of neighbours for each agent, and no allocation. It skips the behaviours that have no weight, and what is out
//! of range.

use sim_core::glam::{Vec3, vec3};
use sim_core::lanes::Simd;
use sim_core::steering::{AgentId, Flock, Obstacle};
use sim_core::{Capacities, OwnedWorld, Random, Settings};

/// About six others are then in each agent's sight.
const AGENTS_PER_SQUARE_METRE: f32 = 0.5;
const AGENTS_PER_OBSTACLE: u32 = 100;
const SECONDS: f32 = 1.0 / 60.0;
/// Of the plain version's grid of obstacles: more than an agent looks ahead.
const OBSTACLE_CELL_METRES: f32 = 6.0;

/// Where everything starts.
pub struct Crowd {
    /// How all the agents behave.
    pub flock: Flock,
    /// Of each agent.
    pub positions: Vec<Vec3>,
    obstacles: Vec<Obstacle>,
}

impl Crowd {
    /// A square with `count` agents, at the same density whatever that is.
    pub fn new(count: u32) -> Self {
        let (half, mut random) = ((count as f32 / AGENTS_PER_SQUARE_METRE).sqrt() / 2.0, Random::new(1));
        let mut place = || vec3(random.range(-half, half), 0.0, random.range(-half, half));
        let flock = Flock::default().with_target(Vec3::X * 1e4).with_seek(0.3).with_flee(1.0).with_wander(1.0);
        Self {
            flock: flock.with_separation(1.0).with_alignment(0.5).with_cohesion(0.2).with_avoidance(1.0),
            positions: (0..count).map(|_| place()).collect(),
            obstacles: (0..count / AGENTS_PER_OBSTACLE).map(|_| Obstacle::pillar(place(), 1.0, 2.0)).collect(),
        }
    }

    /// In a world of its own.
    pub fn in_evenframe(&self, simd: Simd) -> (OwnedWorld, Vec<AgentId>) {
        let capacities = Capacities::new().with_agents(self.positions.len() as u32).with_flocks(1);
        let capacities = capacities.with_obstacles(self.obstacles.len() as u32);
        let mut world = OwnedWorld::new(&capacities, &Settings::default()).unwrap();
        world.set_simd(simd);
        world.agents.set_obstacles(&self.obstacles).unwrap();
        let flock = world.agents.add_flock(&self.flock).unwrap();
        let agents = self.positions.iter().map(|&position| world.agents.create(flock, position).unwrap()).collect();
        (world, agents)
    }

    /// In plain structs.
    pub fn plain(&self) -> Plain {
        let mut random = Random::new(2);
        let agent = |(id, &position)| Agent { id, position, velocity: Vec3::ZERO, way: random.direction() };
        let (mut obstacles, mut obstacle_grid) = (Vec::new(), Grid::default());
        obstacle_grid.sort(&self.obstacles, &mut obstacles, OBSTACLE_CELL_METRES, |it| it.position);
        let agents = (0..).zip(&self.positions).map(agent).collect();
        Plain { flock: self.flock, agents, sorted: Vec::new(), grid: Grid::default(), obstacles, obstacle_grid, random }
    }
}

/// One agent of the plain version.
#[derive(Clone, Copy)]
pub struct Agent {
    /// Its index in the crowd.
    pub id: u32,
    /// Where it is.
    pub position: Vec3,
    velocity: Vec3,
    way: Vec3,
}

/// The plain version.
#[derive(Clone)]
pub struct Plain {
    flock: Flock,
    /// In no fixed order.
    pub agents: Vec<Agent>,
    sorted: Vec<Agent>,
    grid: Grid,
    obstacles: Vec<Obstacle>,
    obstacle_grid: Grid,
    random: Random,
}

impl Plain {
    /// Steers and moves every agent.
    pub fn tick(&mut self) {
        self.grid.sort(&self.agents, &mut self.sorted, self.flock.sight, |it| it.position);
        for index in 0..self.sorted.len() {
            self.agents[index] = self.steer(index);
        }
    }

    fn steer(&mut self, index: usize) -> Agent {
        let (flock, Agent { id, position, velocity, mut way }) = (&self.flock, self.sorted[index]);
        let (mut crowding, mut offsets, mut velocities, mut mates) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, 0.0);
        for run in self.grid.around(position) {
            for other in &self.sorted[run] {
                let away = position - other.position;
                let square = away.length_squared();
                if square < flock.sight * flock.sight && other.id != id {
                    (offsets, velocities, mates) = (offsets + away, velocities + other.velocity, mates + 1.0);
                    if square < flock.spacing * flock.spacing {
                        crowding += away * (1.0 / (square + 1e-6) - 1.0 / (flock.spacing * flock.spacing));
                    }
                }
            }
        }
        let (mut wished, mut weight) = ((flock.target - position).normalize_or_zero() * flock.seek, flock.seek);
        if flock.wander > 0.0 {
            let nudge = vec3(self.random.range(-1.0, 1.0), 0.0, self.random.range(-1.0, 1.0));
            way = (way.with_y(0.0) + nudge * (3.0 * SECONDS).sqrt()).normalize_or_zero();
            (wished, weight) = (wished + way * flock.wander, weight + flock.wander);
        }
        if position.distance_squared(flock.threat) < flock.threat_radius * flock.threat_radius {
            (wished, weight) = (wished + (position - flock.threat).normalize_or(way) * flock.flee, weight + flock.flee);
        }
        let (mut wished, mut push) = (wished * flock.max_speed, Vec3::ZERO);
        if mates > 0.0 {
            (wished, weight) = (wished + velocities * (flock.alignment / mates), weight + flock.alignment);
            push = (crowding * flock.spacing).clamp_length_max(2.0) * flock.separation
                - offsets * (flock.cohesion / (mates * flock.sight));
        }
        let (dodge, touched) = self.dodge(position, velocity);
        let change = (wished - velocity * weight) / weight.clamp(1.0, f32::MAX)
            + (push + dodge * (2.0 * flock.avoidance)) * flock.max_speed;
        let change = (change * (SECONDS / 0.1)).clamp_length_max(flock.max_acceleration * SECONDS);
        let mut velocity = (velocity + change).clamp_length_max(flock.max_speed);
        let mut position = position + velocity * SECONDS;
        if let Some(obstacle) = touched.filter(|it| position.distance(it.position) < it.radius + flock.radius) {
            let out = (position - obstacle.position).normalize_or(Vec3::X);
            position = obstacle.position + out * (obstacle.radius + flock.radius);
            velocity -= out * velocity.dot(out).clamp(f32::MIN, 0.0);
        }
        Agent { id, position, velocity, way }
    }

    /// The way to swerve, and an obstacle that is near enough to touch.
    fn dodge(&self, position: Vec3, velocity: Vec3) -> (Vec3, Option<Obstacle>) {
        let (heading, speed) = velocity.normalize_and_length();
        let (look, mut dodge, mut touched) = (speed * 0.75 + self.flock.max_speed * SECONDS, Vec3::ZERO, None);
        for run in self.obstacle_grid.around(position) {
            for obstacle in &self.obstacles[run] {
                let (offset, clearance) = (position - obstacle.position, obstacle.radius + self.flock.radius);
                if offset.length_squared() >= (look + clearance) * (look + clearance) {
                    continue;
                }
                let (gap, along) = (offset.length() - clearance, -offset.dot(heading));
                touched = if gap < 0.1 { Some(*obstacle) } else { touched };
                if along > 0.0 && speed > 0.0 {
                    let (aside, miss) = (offset + heading * along).normalize_and_length();
                    dodge += aside
                        * ((1.0 - miss / (clearance * 1.3)) * 4.0).clamp(0.0, 1.0)
                        * (1.0 - gap / (look + 1e-3)).clamp(0.0, 1.0);
                }
            }
        }
        (dodge, touched)
    }
}

/// Level, with a border of empty cells.
#[derive(Clone, Default)]
struct Grid {
    corner: Vec3,
    per_metre: f32,
    size: [usize; 2],
    starts: Vec<u32>,
    cells: Vec<u32>,
}

impl Grid {
    fn sort<T: Copy>(&mut self, items: &[T], sorted: &mut Vec<T>, cell: f32, position: impl Fn(&T) -> Vec3) {
        let (least, most) =
            items.iter().map(&position).fold((Vec3::ZERO, Vec3::ZERO), |all, it| (all.0.min(it), all.1.max(it)));
        (self.corner, self.per_metre) = (least - cell, 1.0 / cell);
        self.size = [most.x - least.x, most.z - least.z].map(|extent| (extent / cell) as usize + 4);
        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        cells.extend(items.iter().map(|item| self.cell(position(item)) as u32));
        self.starts.clear();
        self.starts.resize(self.size[0] * self.size[1] + 2, 0);
        cells.iter().for_each(|&cell| self.starts[cell as usize + 2] += 1);
        self.starts.iter_mut().fold(0, |total, start| {
            *start += total;
            *start
        });
        if sorted.len() != items.len() {
            *sorted = items.to_vec();
        }
        for (item, &cell) in items.iter().zip(&cells) {
            sorted[self.starts[cell as usize + 1] as usize] = *item;
            self.starts[cell as usize + 1] += 1;
        }
        self.cells = cells;
    }

    fn cell(&self, point: Vec3) -> usize {
        let at = (point - self.corner) * self.per_metre;
        (at.z as u32 as usize).clamp(1, self.size[1] - 2) * self.size[0]
            + (at.x as u32 as usize).clamp(1, self.size[0] - 2)
    }

    fn around(&self, point: Vec3) -> [std::ops::Range<usize>; 3] {
        let middle = self.cell(point);
        [middle - self.size[0], middle, middle + self.size[0]]
            .map(|cell| self.starts[cell - 1] as usize..self.starts[cell + 2] as usize)
    }
}
