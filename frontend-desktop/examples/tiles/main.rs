//! A platform game on a Tiled map: take every coin, and reach the flag.

mod look;
mod rules;
mod sounds;

use std::path::PathBuf;

use clap::Parser;
use frontend_desktop::{Action, Error, Game, InputMap, Options, Shell};
use sim_assets::Map;
use sim_core::World;
use sim_core::input::{Button, Input};
use sim_core::render::RenderQueue;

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
    rules: Rules,
    look: Look,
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
    frontend_desktop::run(&options, Rules::capacities(&map), |world, assets| {
        sounds::add_all(assets)?;
        let in_map = |cause: Error| sim_assets::Error::new(&path, cause);
        Ok(Tiles { rules: Rules::start(world, &map).map_err(in_map)?, look: Look::new(&map, assets).map_err(in_map)? })
    })?;
    Ok(())
}
