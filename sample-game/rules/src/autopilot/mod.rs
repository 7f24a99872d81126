//! A player made of code. It only reads the world and presses the controls, so it is not state: a replay holds its
//! input like anyone's.

mod route;

use sim_core::glam::Vec3;
use sim_core::input::{Gatherer, Input};
use sim_core::navigation::Search;
use sim_core::physics::{BodyKind, Character};
use sim_core::{Error, Random, World};

use self::route::Route;
use crate::camera::{level_axes, wrapped, yaw_of};
use crate::controls::{BLAST, JUMP, LOOK_RADIANS, LOOK_X, MOVE_X, MOVE_Y, RESPAWN};
use crate::{Game, Gem, SEATS};

/// It is blocked if it moves less than [`BLOCKED_METRES`] in this time.
const GLANCE_TICKS: u32 = 24;
const BLOCKED_METRES: f32 = 0.5;
/// Getting no nearer for this long, it tries another gem. The second time, it respawns too.
const PATIENCE_TICKS: u32 = 600;
const THREAT_METRES: f32 = 2.2;

/// Plays the game: it follows a path to each gem in turn, blasts what is in the way, and makes a detour when blocked.
pub struct Autopilot {
    seat: usize,
    controls: Gatherer,
    random: Random,
    route: Route,
    gem: Option<Vec3>,
    /// The last that it gave up on.
    shunned: Option<Vec3>,
    /// The row of the next gem to compare with the chosen one. The nearest by eye may be behind a long wall.
    rival: usize,
    ticks: u32,
    /// Where it was at the last glance, and for how many glances it has been blocked.
    glanced_at: Vec3,
    blocked_glances: u32,
    /// A way to try until the next glance, when the route is no help.
    guess: Option<Vec3>,
    /// The least that was left of the way to this gem, and how long ago that was.
    best_metres: f32,
    stalled_ticks: u32,
}

impl Autopilot {
    /// For the player in this seat.
    pub fn new(seat: usize) -> Self {
        Self {
            seat,
            controls: Gatherer::default(),
            random: Random::new(seat as u64),
            route: Route::default(),
            gem: None,
            shunned: None,
            rival: 0,
            ticks: 0,
            glanced_at: Vec3::MAX,
            blocked_glances: 0,
            guess: None,
            best_metres: f32::MAX,
            stalled_ticks: 0,
        }
    }

    /// The one that it plays in.
    pub fn seat(&self) -> usize {
        self.seat
    }

    /// The input for the next tick. The world is borrowed for the path search's scratch, and its state is not changed.
    pub fn play(&mut self, world: &mut World<'_>) -> Result<Input, Error> {
        let game = Game::read(world)?;
        let player = game.player(self.seat);
        let character = world.physics.character(player.body)?;
        self.ticks = self.ticks.wrapping_add(1);
        self.controls.release_all();
        let partners = self.partners_gem(world, &game, character.position)?;
        self.compare_gems(world, &game, &character, partners)?;
        if let Some(gem) = self.choose_gem(world, character.position, partners)? {
            let way = self.way_to(world, &game, &character, floor_under(gem))?;
            self.steer(way, player.view.yaw);
            self.clear_the_way(world, &character)?;
            if self.ticks.is_multiple_of(GLANCE_TICKS) {
                self.glance(character.position, way);
            }
        }
        Ok(self.controls.take())
    }

    /// Of those that another player is nearest to, and nearer to than this one is, the nearest.
    fn partners_gem(&self, world: &World<'_>, game: &Game, feet: Vec3) -> Result<Option<Vec3>, Error> {
        let mut claimed = [None; SEATS];
        for (claim, partner) in claimed.iter_mut().zip(game.present()) {
            let theirs = world.physics.character(partner.body)?.position;
            *claim = Gem::nearest(world, theirs, None)?.filter(|gem| gem.distance(theirs) < gem.distance(feet));
        }
        Ok(claimed.into_iter().flatten().min_by_key(|gem| gem.distance(feet).to_bits()))
    }

    fn choose_gem(&mut self, world: &World<'_>, feet: Vec3, partners: Option<Vec3>) -> Result<Option<Vec3>, Error> {
        let gems = world.tables.view::<Gem>()?;
        if !gems.iter().any(|(_, gem)| gem.is_taken == 0 && Some(gem.position) == self.gem) {
            self.shunned = None;
        } else if self.stalled_ticks > PATIENCE_TICKS {
            self.controls.set_button(RESPAWN, self.shunned.is_some());
            self.shunned = self.gem;
        } else {
            return Ok(self.gem);
        }
        self.head_for(Gem::nearest(world, feet, self.shunned.or(partners))?);
        self.rival = 0;
        Ok(self.gem)
    }

    /// One in each tick, so that no frame pays for many searches.
    fn compare_gems(
        &mut self,
        world: &mut World<'_>,
        game: &Game,
        character: &Character,
        partners: Option<Vec3>,
    ) -> Result<(), Error> {
        let gems = world.tables.view::<Gem>()?;
        let Some(rival) = gems.id_at(self.rival).filter(|_| self.best_metres < f32::MAX) else { return Ok(()) };
        let Gem { position, is_taken } = gems.get(rival)?;
        self.rival += 1;
        let (feet, shorter) = (character.position, Search::default().with_reach(self.best_metres * 0.8));
        let is_free = is_taken == 0 && ![self.gem, self.shunned, partners].contains(&Some(position));
        if is_free && world.navigation.has_path(game.course.graph, feet, floor_under(position), &shorter)? {
            self.head_for(Some(position));
        }
        Ok(())
    }

    fn head_for(&mut self, gem: Option<Vec3>) {
        (self.gem, self.best_metres, self.stalled_ticks, self.route) = (gem, f32::MAX, 0, Route::default());
    }

    fn way_to(&mut self, world: &mut World<'_>, game: &Game, character: &Character, goal: Vec3) -> Result<Vec3, Error> {
        let feet = character.position;
        if self.route.needs_plan(character) {
            self.route.plan(world, &game.course, feet, goal)?;
        }
        let (way, metres_left) = self.route.follow(feet, goal);
        self.stalled_ticks += 1;
        if metres_left < self.best_metres - BLOCKED_METRES {
            (self.best_metres, self.stalled_ticks) = (metres_left, 0);
        }
        Ok(self.guess.unwrap_or(way))
    }

    /// Runs one way, while the camera swings round behind.
    fn steer(&mut self, way: Vec3, yaw: f32) {
        let [right, forward] = level_axes(yaw);
        self.controls.set_axis(MOVE_X, way.dot(right));
        self.controls.set_axis(MOVE_Y, way.dot(forward));
        self.controls.set_axis(LOOK_X, -(wrapped(yaw_of(way) - yaw) * 0.035).clamp(-0.04, 0.04) / LOOK_RADIANS);
    }

    fn clear_the_way(&mut self, world: &World<'_>, character: &Character) -> Result<(), Error> {
        let obstacle = character.blocked_by.map(|body| world.physics.body(body)).transpose()?;
        let is_chased = world.agents.within(character.position, THREAT_METRES).next().is_some();
        self.controls.set_button(BLAST, is_chased || obstacle.is_some_and(|body| body.kind == BodyKind::Dynamic));
        self.controls.set_button(JUMP, self.blocked_glances % 2 == 1 && !self.ticks.is_multiple_of(GLANCE_TICKS));
        Ok(())
    }

    /// The longer it is blocked, the more it tries: a jump, then a detour, and then a guess.
    fn glance(&mut self, feet: Vec3, way: Vec3) {
        let moved = (feet - core::mem::replace(&mut self.glanced_at, feet)).with_y(0.0).length();
        self.blocked_glances = if moved < BLOCKED_METRES { self.blocked_glances + 1 } else { 0 };
        if self.blocked_glances >= 2 {
            self.route.avoid(feet, way.normalize_or_zero());
        }
        let is_lost = self.blocked_glances >= 5;
        self.guess = is_lost.then(|| self.random.direction().with_y(0.0).normalize_or(Vec3::X));
    }
}

fn floor_under(gem: Vec3) -> Vec3 {
    gem - Vec3::Y * Gem::HOVER_METRES
}
