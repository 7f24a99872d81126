//! The chasers. Each follows a flow field to the player who was nearest as it hatched, and they scatter after a catch.

use bytemuck::{Pod, Zeroable};
use sim_core::glam::Vec3;
use sim_core::navigation::{FlowFieldId, Search};
use sim_core::steering::{Agent, AgentId, Flock, FlockId};
use sim_core::{Error, World, table};

use crate::course::is_in_sight;
use crate::{BLAST_METRES, Course, Game, Player, Progress, SEATS, TICKS_A_SECOND, effects};

const CATCH_POINTS: i32 = -50;
const BURST_POINTS: i32 = 5;
/// Level with the player's middle. A jump clears a chaser.
const CATCH_METRES: f32 = 0.62;
/// Further from the player than this they head straight for it, which bounds the cost of aiming the field.
const FIELD_METRES: f32 = 24.0;
const AIM_TICKS: u64 = 15;
const RETURN_TICKS: u32 = 9 * TICKS_A_SECOND;
/// None hatches this near to the player, who could not see it coming.
const HATCH_METRES: f32 = 3.0;

table! {
    /// One of the swarm.
    pub struct Chaser {
        /// It names nothing while the chaser is away.
        pub agent: AgentId,
        /// Where it hatches.
        pub home: Vec3,
        /// Until it does so.
        pub away_ticks: u32,
    }
}

impl Chaser {
    /// The most in one game.
    pub const MOST: u32 = 256;
    /// How high above its agent it floats.
    pub const HOVER_METRES: f32 = 0.65;

    /// How long the chaser in this row waits as a game starts. They come a few at a time.
    pub fn first_wait(row: usize) -> u32 {
        3 * TICKS_A_SECOND + 10 * row as u32
    }

    /// Puts it in the level.
    pub fn hatch(&mut self, world: &mut World<'_>, hunt: Hunt, position: Vec3, velocity: Vec3) -> Result<(), Error> {
        self.agent = world.agents.create(hunt.flock, position)?;
        world.agents.update(self.agent, |agent| agent.velocity = velocity)
    }

    fn leave(&mut self, world: &mut World<'_>, away_ticks: u32) {
        // One that is already away has no agent to remove.
        _ = world.agents.remove(core::mem::take(&mut self.agent));
        self.away_ticks = away_ticks;
    }
}

/// The chasers that are after one player, and the field that leads them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Hunt {
    field: FlowFieldId,
    flock: FlockId,
}

impl Hunt {
    pub(crate) fn new(world: &mut World<'_>, course: &Course) -> Result<Self, Error> {
        let field = world.navigation.add_field(course.graph)?;
        let flock = Flock::default().with_field(field).with_max_speed(4.4).with_max_acceleration(11.0);
        let flock = flock.with_spacing(1.0).with_separation(1.0).with_alignment(0.2).with_wander(0.25);
        Ok(Self { field, flock: world.agents.add_flock(&flock.with_threat_radius(6.0))? })
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.field == other.field || self.flock == other.flock
    }

    pub(crate) fn exists(&self, world: &World<'_>) -> bool {
        world.agents.flock(self.flock).is_ok() && world.navigation.direction(self.field, Vec3::ZERO).is_ok()
    }
}

pub fn chase(world: &mut World<'_>, game: &mut Game) -> Result<(), Error> {
    if !game.progress.is_won() {
        hatch(world, game)?;
    }
    for (seat, player) in (0..).zip(&mut game.players).filter(|(_, player)| player.is_present()) {
        let feet = world.physics.character(player.body)?.position;
        let is_hunting = player.shield_ticks == 0 && !game.progress.is_won();
        world.agents.update_flock(player.hunt.flock, |flock| {
            (flock.target, flock.threat) = (feet, feet);
            (flock.follow, flock.seek, flock.flee) = if is_hunting { (1.0, 1.0, 0.0) } else { (0.0, 0.0, 1.0) };
        })?;
        // In turns, so that no tick pays for two searches.
        if world.ticks() % AIM_TICKS == seat * AIM_TICKS / SEATS as u64 {
            world.navigation.aim_field(player.hunt.field, &[feet], &Search::default().with_reach(FIELD_METRES))?;
        }
        if is_hunting {
            catch(world, player, &mut game.progress, feet)?;
        }
    }
    Ok(())
}

fn hatch(world: &mut World<'_>, game: &Game) -> Result<(), Error> {
    for_each(world, |world, _, chaser| {
        chaser.away_ticks = chaser.away_ticks.saturating_sub(1);
        if chaser.agent != AgentId::default() || chaser.away_ticks > 0 {
            return Ok(());
        }
        let apart =
            |it: &Player| Some((world.physics.character(it.body).ok()?.position.distance(chaser.home), it.hunt));
        let nearest = game.present().filter_map(apart).min_by_key(|(metres, _)| metres.to_bits());
        let Some((_, hunt)) = nearest.filter(|(metres, _)| *metres >= HATCH_METRES) else { return Ok(()) };
        chaser.hatch(world, hunt, chaser.home, Vec3::ZERO)?;
        effects::hatch(world, chaser.home + Vec3::Y * Chaser::HOVER_METRES)
    })
}

/// Sends away those that were after a player who has left. They hatch again, after the others.
pub fn call_off(world: &mut World<'_>, hunt: Hunt) -> Result<(), Error> {
    for_each(world, |world, row, chaser| {
        if world.agents.get(chaser.agent).is_ok_and(|agent| agent.flock == hunt.flock) {
            chaser.leave(world, Chaser::first_wait(row));
        }
        Ok(())
    })?;
    world.agents.remove_flock(hunt.flock)?;
    world.navigation.remove_field(hunt.field)
}

fn catch(world: &mut World<'_>, player: &mut Player, progress: &mut Progress, feet: Vec3) -> Result<(), Error> {
    let lift = Vec3::Y * Player::HEIGHT / 2.0;
    let is_seen = |agent: &Agent| is_in_sight(world, agent.position + lift, feet + lift);
    let catcher = world.agents.within(feet, CATCH_METRES).filter_map(|id| world.agents.get(id).ok()).find(is_seen);
    let Some(agent) = catcher else {
        return Ok(());
    };
    progress.add_points(CATCH_POINTS);
    progress.catches = progress.catches.saturating_add(1);
    player.knock_back(world, (feet - agent.position).with_y(0.0).normalize_or(Vec3::X))?;
    effects::catch(world, feet + lift)
}

/// Sends away those that a blast reaches.
pub fn burst(world: &mut World<'_>, progress: &mut Progress, centre: Vec3) -> Result<(), Error> {
    let mut count = 0;
    for_each(world, |world, _, chaser| {
        let Ok(agent) = world.agents.get(chaser.agent) else { return Ok(()) };
        let position = agent.position + Vec3::Y * Chaser::HOVER_METRES;
        if position.distance(centre) < BLAST_METRES && is_in_sight(world, centre, position) {
            chaser.leave(world, RETURN_TICKS + 10 * count);
            progress.add_points(BURST_POINTS);
            effects::burst(world, position, count)?;
            count += 1;
        }
        Ok(())
    })
}

pub fn go_home(world: &mut World<'_>) -> Result<(), Error> {
    for_each(world, |world, row, chaser| {
        chaser.leave(world, Chaser::first_wait(row));
        Ok(())
    })
}

/// Lends each row beside the whole world, which a table's own loop cannot do.
fn for_each(
    world: &mut World<'_>,
    mut visit: impl FnMut(&mut World<'_>, usize, &mut Chaser) -> Result<(), Error>,
) -> Result<(), Error> {
    for row in 0..world.tables.view::<Chaser>()?.len() {
        let chasers = world.tables.view::<Chaser>()?;
        let Some(id) = chasers.id_at(row) else { break };
        let mut chaser = chasers.get(id)?;
        visit(world, row, &mut chaser)?;
        world.tables.open::<Chaser>()?.update(id, |old| *old = chaser)?;
    }
    Ok(())
}
