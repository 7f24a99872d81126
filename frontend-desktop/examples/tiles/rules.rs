//! The rules. All that they change is in the world.
//!
//! A map needs a point called `start`, and a layer called `Things` whose tiles have the class `coin`, `spikes`,
//! `spring` or `flag`. Solid tiles on any layer are the ground.

use bytemuck::{Pod, Zeroable};
use sim_assets::Map;
use sim_core::audio::{Cue, SoundId};
use sim_core::glam::{IVec2, Quat, Vec3, vec2};
use sim_core::input::{Axis, Button, Input};
use sim_core::memory::Stored;
use sim_core::physics::{BodyId, CharacterDef};
use sim_core::tilemap::{Cell, TileSpace, Tilemap, TilemapId};
use sim_core::{Capacities, Error, World};

use super::sounds::Effect;

pub const RUN: Axis = Axis::new(0);
pub const JUMP: Button = Button::new(0);
pub const RESTART: Button = Button::new(1);

// A cell is a metre.
const RUN_SPEED: f32 = 7.0;
const JUMP_SPEED: f32 = 16.5;
const SPRING_SPEED: f32 = 26.5;
const GRAVITY_SCALE: f32 = 4.0;
const HEIGHT: f32 = 0.9;
/// A jump still counts this long after leaving the ground, or before landing.
const GRACE_TICKS: u32 = 6;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    pub coins: u32,
    pub falls: u32,
    pub ticks: u32,
    pub has_won: u32,
    pub faces_left: u32,
    footing_ticks: u32,
    wish_ticks: u32,
}

pub struct Rules {
    pub map: TilemapId,
    pub space: TileSpace,
    pub hero: BodyId,
    pub state: Stored<State>,
    pub all_coins: u32,
    things: usize,
    /// Where each coin was, and its tile.
    coins: Vec<(IVec2, Cell)>,
    start: Vec3,
    /// In cells.
    bottom: f32,
}

impl Rules {
    pub fn capacities(map: &Map) -> Capacities {
        let (tilemap, bytes) = (map.tilemap(), map.encoded().len() as u32 + 64);
        let [first, end] = tilemap.extent();
        let chunks = ((end - first) / 16 + 2).element_product() as u32;
        // At worst, a chequerboard of boxes.
        let bodies = Capacities::new().with_bodies(chunks * 256).with_characters(1).with_pairs(64).with_contacts(64);
        bodies
            .with_tilemaps(1)
            .with_tilemap_bytes(bytes)
            .with_editable_chunks(chunks)
            .with_sounds(16)
            .with_game_bytes(256)
    }

    pub fn start(world: &mut World<'_>, source: &Map) -> Result<Self, frontend_desktop::Error> {
        let (map, space) = (world.tilemaps.add(source.encoded())?, TileSpace::default().with_upright(true));
        let view = world.tilemaps.get(map)?;
        let things = view.layer("Things").ok_or("the map has no layer called `Things`".to_owned())?;
        let start = view.objects.iter().find(|object| view.text(object.name) == "start");
        let start = start.ok_or("the map has no object called `start`".to_owned())?.position;
        let (start, bottom) = (space.to_world(view.grid.object_to_cells(start)), view.extent()[1].y as f32);
        let coins: Vec<_> = view.cells(things).filter(|&(_, cell)| class_of(&view, cell) == "coin").collect();
        world.tilemaps.make_editable(map, things)?;
        world.add_tile_colliders(map, &space)?;

        let mut hero = CharacterDef::default();
        (hero.position, hero.radius, hero.height) = (start, 0.32, HEIGHT);
        (hero.step_height, hero.gravity_scale) = (0.1, GRAVITY_SCALE);
        let (hero, state) = (world.physics.create_character(&hero)?, world.game.initialize(State::default())?);
        Ok(Self { map, space, hero, state, all_coins: coins.len() as u32, things, coins, start, bottom })
    }

    pub fn tick(&self, world: &mut World<'_>, input: &Input) -> Result<(), Error> {
        if input.pressed(RESTART) {
            self.coins.iter().try_for_each(|&(at, cell)| world.set_tile(self.map, self.things, at, cell))?;
            world.game[self.state] = State::default();
            return self.return_to_start(world);
        }
        if world.game[self.state].has_won == 1 {
            return world.physics.walk(self.hero, Vec3::ZERO);
        }
        world.game[self.state].ticks += 1;
        self.steer(world, input)?;
        self.touch_things(world)
    }

    fn steer(&self, world: &mut World<'_>, input: &Input) -> Result<(), Error> {
        let (hero, state, run) = (world.physics.character(self.hero)?, &mut world.game[self.state], input.axis(RUN));
        state.faces_left = if run == 0.0 { state.faces_left } else { (run < 0.0).into() };
        state.footing_ticks = if hero.grounded { GRACE_TICKS } else { state.footing_ticks.saturating_sub(1) };
        state.wish_ticks = if input.pressed(JUMP) { GRACE_TICKS } else { state.wish_ticks.saturating_sub(1) };
        if state.footing_ticks > 0 && state.wish_ticks > 0 {
            (state.footing_ticks, state.wish_ticks) = (0, 0);
            world.physics.jump(self.hero, Vec3::Y * JUMP_SPEED)?;
            play(world, Effect::Jump)?;
        }
        world.physics.walk(self.hero, Vec3::X * (hero.walk.x + (run * RUN_SPEED - hero.walk.x) * 0.3))
    }

    fn touch_things(&self, world: &mut World<'_>) -> Result<(), Error> {
        let hero = world.physics.character(self.hero)?;
        let feet = self.space.to_cells(hero.position);
        if feet.y > self.bottom + 2.0 {
            return self.fall(world);
        }
        for point in [vec2(-0.2, -0.1), vec2(0.2, -0.1), vec2(-0.2, -HEIGHT), vec2(0.2, -HEIGHT)].map(|it| feet + it) {
            let (at, view, state) =
                (point.floor().as_ivec2(), world.tilemaps.get(self.map)?, &mut world.game[self.state]);
            let is_low = (point - point.floor()).y >= 0.6 && point.y > feet.y - 0.5;
            match class_of(&view, view.cell(self.things, at)) {
                "coin" => {
                    state.coins += 1;
                    world.set_tile(self.map, self.things, at, Cell::EMPTY)?;
                    play(world, Effect::Coin)?;
                }
                "spikes" if is_low => return self.fall(world),
                "spring" if is_low && hero.velocity.y <= 0.1 => {
                    state.footing_ticks = 0;
                    world.physics.jump(self.hero, Vec3::Y * SPRING_SPEED)?;
                    return play(world, Effect::Jump);
                }
                "flag" if state.coins == self.all_coins => {
                    state.has_won = 1;
                    return play(world, Effect::Win);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn fall(&self, world: &mut World<'_>) -> Result<(), Error> {
        world.game[self.state].falls += 1;
        play(world, Effect::Hurt)?;
        self.return_to_start(world)
    }

    fn return_to_start(&self, world: &mut World<'_>) -> Result<(), Error> {
        world.physics.teleport(self.hero, self.start, Quat::IDENTITY)?;
        world.physics.jump(self.hero, Vec3::ZERO)?;
        world.physics.walk(self.hero, Vec3::ZERO)
    }
}

fn class_of<'a>(map: &Tilemap<'a>, cell: Cell) -> &'a str {
    map.tile(cell).map_or("", |tile| map.text(tile.class))
}

fn play(world: &mut World<'_>, effect: Effect) -> Result<(), Error> {
    world.audio.play(&Cue::new(SoundId::new(effect as u32)))
}
