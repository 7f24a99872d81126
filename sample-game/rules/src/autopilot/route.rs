//! Planning a path over the walk graph, around what has turned out to be in the way, and keeping to it.

use sim_core::glam::Vec3;
use sim_core::lanes::Lanes;
use sim_core::navigation::Search;
use sim_core::physics::Character;
use sim_core::{Error, World};

use crate::Course;

/// Of a longer path, it follows this many and then plans again.
const CORNERS: usize = 512;
/// It heads for the point on its path that is this far ahead.
const LEAD_METRES: f32 = 0.8;
const CORNER_METRES: f32 = 0.3;
/// Further than this from its path, it plans again, but no sooner than [`REPLAN_TICKS`] after the last time.
const ASTRAY_METRES: f32 = 1.0;
const REPLAN_TICKS: u32 = 12;
const OBSTACLES: usize = 24;
const OBSTACLE_METRES: f32 = 0.9;

pub struct Route {
    corners: [Vec3; CORNERS],
    count: usize,
    /// The one that it is heading for.
    next: usize,
    age_ticks: u32,
    /// Places that the walk graph has, but that could not be passed. The oldest is first.
    obstacles: [Option<Vec3>; OBSTACLES],
}

impl Default for Route {
    fn default() -> Self {
        Self { corners: [Vec3::ZERO; _], count: 0, next: 0, age_ticks: REPLAN_TICKS, obstacles: [None; _] }
    }
}

impl Route {
    /// Closes the place ahead to later plans.
    pub fn avoid(&mut self, feet: Vec3, ahead: Vec3) {
        self.obstacles.rotate_left(1);
        (self.obstacles[OBSTACLES - 1], self.count) = (Some(feet + ahead * OBSTACLE_METRES), 0);
    }

    pub fn needs_plan(&mut self, character: &Character) -> bool {
        self.age_ticks = self.age_ticks.saturating_add(1);
        let is_astray = |[from, to]: [Vec3; 2]| {
            let (feet, leg) = (character.position, level(to - from));
            let along = level(feet - from).dot(leg) * leg.length_squared().recip_above(1e-6);
            let aside = level(feet - from) - leg * along.clamp(0.0, 1.0);
            aside.length() > ASTRAY_METRES || feet.y < Lanes::min(from.y, to.y) - ASTRAY_METRES
        };
        character.grounded && self.age_ticks >= REPLAN_TICKS && self.leg().is_none_or(is_astray)
    }

    pub fn plan(&mut self, world: &mut World<'_>, course: &Course, feet: Vec3, goal: Vec3) -> Result<(), Error> {
        let obstacles = self.obstacles;
        let is_closed = |place: Vec3| {
            let is_near = |point: &Vec3, metres: f32| point.distance_squared(place) < metres * metres;
            obstacles.iter().flatten().any(|it| is_near(it, OBSTACLE_METRES)) && !is_near(&feet, CORNER_METRES)
        };
        let open = Search::default();
        let search = if obstacles[OBSTACLES - 1].is_some() { open.with_closed(&is_closed) } else { open };
        (self.next, self.age_ticks) = (1, 0);
        self.count = match world.navigation.find_path(course.graph, feet, goal, &search, &mut self.corners) {
            Ok(path) => path.map_or(0, <[Vec3]>::len),
            Err(Error::TooManyResults { room, .. }) => room,
            Err(other) => return Err(other),
        };
        if self.count == 0 {
            // With no way around them, they are worth another try.
            self.obstacles = [None; _];
        }
        Ok(())
    }

    /// The way to run, at most a unit long, and how far is left. With no path, it is straight for the goal.
    pub fn follow(&mut self, feet: Vec3, goal: Vec3) -> (Vec3, f32) {
        while self.leg().is_some_and(|[_, to]| level(to - feet).length() < CORNER_METRES) {
            self.next += 1;
        }
        let Some([from, to]) = self.leg() else { return (level(goal - feet).normalize_or_zero(), f32::MAX) };
        let (way, length) = (level(to - from).normalize_or_zero(), level(to - from).length());
        let lead = from + way * (level(feet - from).dot(way) + LEAD_METRES).clamp(0.0, length);

        let rest = &self.corners[self.next..self.count];
        let turns_sharply = rest.get(1).is_some_and(|&after| level(after - to).normalize_or_zero().dot(way) < 0.7);
        let pace = if turns_sharply && level(to - feet).length() < 1.0 { 0.6 } else { 1.0 };
        let legs = rest.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f32>();
        (level(lead - feet).normalize_or_zero() * pace, feet.distance(to) + legs)
    }

    fn leg(&self) -> Option<[Vec3; 2]> {
        (self.next < self.count).then(|| [self.corners[self.next - 1], self.corners[self.next]])
    }
}

fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}
