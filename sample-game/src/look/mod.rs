//! What the game looks and sounds like. It only reads the world.

mod canvas;
mod figure;
mod hud;
mod kit;
mod ornaments;
mod props;
mod set;

use frontend_desktop::Assets;
use sample_rules::{Game, Player, SEATS, TICKS_A_SECOND, View};
use sim_core::glam::Vec3;
use sim_core::render::{Camera, DrawLimits, RenderQueue};
use sim_core::{Capacities, Transform, World};

pub use self::canvas::{Canvas, Pens, palette};
use self::figure::{FIGURE_RIG_BYTES, Figure};
pub use self::hud::{Hud, announce, clock, show_rewinding, show_watching};
pub use self::kit::Kit;
use self::ornaments::Ornaments;
use self::props::Props;
use self::set::Set;
use crate::Error;
use crate::level::Level;
use crate::packs::Packs;

/// Room for all but the level's own models.
const LIMITS: DrawLimits = DrawLimits::new()
    .with_instances(4000)
    .with_joints(128 * SEATS as u32)
    .with_pose_bytes(1 << 16)
    .with_lights(400)
    .with_sprites(4000);

pub struct Look {
    pub pens: Pens,
    set: Set,
    ornaments: Ornaments,
    props: Props,
    figure: Figure,
}

/// The instant that a frame shows, which is between two ticks.
struct Moment {
    game: Game,
    /// The one whom the camera follows.
    player: Player,
    feet: Vec3,
    eye: Vec3,
    /// Since the world began. It comes round each hour, before an `f32` grows too coarse.
    seconds: f32,
    /// How far the frame is behind the last tick.
    lag_ticks: f32,
}

impl Look {
    /// It sets the assets' limits, so do this before sizing the world. `progress` hears of the share that is done.
    pub fn load(
        level: &Level,
        kit: &Kit,
        packs: &Packs,
        assets: &mut Assets,
        progress: &dyn Fn(f32),
    ) -> Result<Self, Error> {
        let set = Set::load(level, packs, &mut assets.content)?;
        progress(0.6);
        let ornaments = Ornaments::load(&level.scenery, &mut assets.content)?;
        assets.limits = ornaments.with_room(LIMITS.with_instances(LIMITS.instances + set.instances()));
        let (props, figure) =
            (Props::load(level.scenery.mood.lamps, &mut assets.content)?, Figure::load(kit, &mut assets.content)?);
        progress(0.9);
        Ok(Self { pens: Pens::load(kit, &mut assets.content)?, set, ornaments, props, figure })
    }

    /// With room for the figure's rig.
    pub fn with_room(capacities: Capacities) -> Capacities {
        capacities.with_rigs(capacities.rigs + 1).with_rig_bytes(capacities.rig_bytes + FIGURE_RIG_BYTES)
    }

    /// Gives the world the figure's rig, which is content and changes no hash.
    pub fn install(&mut self, kit: &Kit, world: &mut World<'_>) -> Result<(), sim_core::Error> {
        self.figure.install(kit, world)
    }

    /// Moves what is only for show on by a tick.
    pub fn tick(&mut self, world: &World<'_>) -> Result<(), sim_core::Error> {
        self.ornaments.tick(world)
    }

    /// From behind the player in `seat`. With `is_beside_a_menu`, the figure is to the right of the middle.
    pub fn draw(
        &self,
        world: &World<'_>,
        queue: &mut RenderQueue<'_>,
        seat: usize,
        is_beside_a_menu: bool,
    ) -> Result<(), sim_core::Error> {
        let (game, lag_ticks) = (Game::read(world)?, queue.lag_seconds() * TICKS_A_SECOND as f32);
        let player = game.player(seat);
        let (view, feet) = (view_of(&player, lag_ticks), feet_of(queue.transform_of(player.body)?));
        let [eye, ahead] = view.eye(world, feet)?;
        let seconds = ((world.ticks() % 216_000) as f32 - lag_ticks) / TICKS_A_SECOND as f32;
        let moment = Moment { game, player, feet, eye, seconds, lag_ticks };
        let aside = Vec3::Y.cross(ahead) * if is_beside_a_menu { 0.36 } else { 0.0 };
        queue.set_camera(&queue.camera().looking_at(eye, eye + ahead + aside + shake(&moment)).with_far(400.0))?;

        self.set.draw(queue, &moment)?;
        self.ornaments.draw(queue, &moment)?;
        self.props.draw(world, queue, &moment)?;
        let mut seats = (0..SEATS).filter(|&seat| game.players[seat].is_present());
        seats.try_for_each(|seat| self.figure.draw(world, queue, &moment, seat))
    }
}

/// Where the listener is.
pub fn ears(world: &World<'_>, seat: usize) -> Result<Camera, sim_core::Error> {
    let player = Game::read(world)?.player(seat);
    let [eye, ahead] = player.view.eye(world, world.physics.character(player.body)?.position)?;
    Ok(Camera::new(1, 1).looking_at(eye, eye + ahead))
}

fn view_of(player: &Player, lag_ticks: f32) -> View {
    player.last_view.toward(player.view, 1.0 - lag_ticks)
}

fn feet_of(body: Transform) -> Vec3 {
    body.translation() - Vec3::Y * Player::HEIGHT / 2.0
}

/// A blast or a catch jolts the camera. It only turns it, so it cannot push it into a wall.
fn shake(moment: &Moment) -> Vec3 {
    let blast = moment.blast_age(&moment.player).map_or(0.0, |age| 0.012 * (1.0 - age));
    let strength = blast + if moment.player.is_stunned() { 0.008 } else { 0.0 };
    Vec3::from([71.0, 89.0, 59.0].map(|rate| libm::sinf(moment.seconds * rate))) * strength
}

impl Moment {
    /// From 0 to 1, while the wave of a player's last blast is spreading.
    fn blast_age(&self, player: &Player) -> Option<f32> {
        let ticks = sample_rules::BLAST_RELOAD_TICKS.checked_sub(player.reload_ticks)?;
        Some((ticks as f32 + 1.0 - self.lag_ticks) / 20.0).filter(|&age| age < 1.0)
    }
}
