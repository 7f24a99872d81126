//! A platform game on a Tiled map: take every coin, and reach the flag. Saving the map starts it again.

mod look;
mod rules;
mod sounds;

use std::path::{Path, PathBuf};

use clap::Parser;
use frontend_desktop::{Action, Assets, Desktop, Error, Game, InputMap, Options, Reload, Shell};
use sim_assets::{Asset, Map};
use sim_core::input::{Button, Input};
use sim_core::render::RenderQueue;
use sim_core::{OwnedWorld, Settings, World};

use self::look::Look;
use self::rules::{JUMP, RESTART, RUN, Rules};

#[global_allocator]
static ALLOCATOR: alloc_guard::GuardedAllocator = alloc_guard::GuardedAllocator;

const QUIT: Button = Button::new(31);

/// Take every coin, and reach the flag.
#[derive(Parser)]
#[command(name = "tiles")]
struct Arguments {
    /// A map like `examples/tiles/level.tmx`, which is the default
    map: Option<PathBuf>,
    /// An input map, which is written with the default controls if it is not there
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
}

struct Tiles {
    path: PathBuf,
    rules: Rules,
    look: Look,
}

impl Tiles {
    fn load(path: &Path, map: Map, desktop: &Desktop) -> Result<(Self, OwnedWorld, Assets), Error> {
        let mut assets = desktop.assets()?;
        let mut world = OwnedWorld::new(&assets.with_room_to_draw(Rules::capacities(&map)), &Settings::default())?;
        sounds::add_all(&mut assets)?;
        let in_map = |cause: Error| sim_assets::Error::new(path, cause);
        let rules = Rules::start(&mut world, &map).map_err(in_map)?;
        let look = Look::new(&map, &mut assets).map_err(in_map)?;
        // With its tilesets and their images.
        assets.watch(Asset::Map(map).files().chain([path]))?;
        Ok((Self { path: path.to_owned(), rules, look }, world, assets))
    }
}

impl Game for Tiles {
    fn frame(&mut self, _: &mut World<'_>, shell: &mut Shell) -> Result<(), sim_core::Error> {
        shell.paused = !shell.is_focused();
        if shell.input().pressed(QUIT) {
            shell.stop();
        }
        Ok(())
    }

    fn tick(&mut self, world: &mut World<'_>, input: &Input) -> Result<(), sim_core::Error> {
        self.rules.tick(world, input)
    }

    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), sim_core::Error> {
        self.look.draw(&self.rules, world, queue)
    }

    fn reload(&mut self, reload: Reload<'_>) -> Result<(), Error> {
        (*self, *reload.world, *reload.assets) = Self::load(&self.path, Map::load(&self.path)?, reload.desktop)?;
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let arguments = Arguments::parse();
    let path = arguments.map.unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/tiles/level.tmx").into());
    let map = Map::load(&path)?;
    let mut controls = InputMap::new(&[
        Action::axis("run", RUN, "D, -A, Right, -Left, LeftStickX, PadRight, -PadLeft"),
        Action::button("jump", JUMP, "Space, W, Up, PadSouth"),
        Action::button("restart", RESTART, "R, PadStart"),
        Action::button("quit", QUIT, "Escape"),
    ])?;
    match arguments.input {
        Some(file) if file.exists() => controls.load(&file)?.iter().for_each(|warning| eprintln!("warning: {warning}")),
        Some(file) => controls.save(&file)?,
        None => {}
    }
    let options = Options::new("Tiles").with_size([960, 540]).with_input_map(controls);
    let mut desktop = Desktop::open(&options)?;
    let (mut game, mut world, mut assets) = Tiles::load(&path, map, &desktop)?;
    desktop.play_and_reload(&mut world, &mut assets, &mut game)?.warn_of_drops(world.capacities());
    Ok(())
}
