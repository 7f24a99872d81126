//! A game for the tests of what the shell opens to it: loading, raw events, text, players and reloading.
//!
//! It loads until there is a file `number` in its working directory, and then says what it hears, as the probe does.

use std::time::Duration;

use alloc_guard::{GuardedAllocator, Policy};
use frontend_desktop::winit::event::WindowEvent;
use frontend_desktop::winit::window::Window;
use frontend_desktop::{Action, Desktop, Exit, Game, InputMap, MOST_PLAYERS, Options, Reload, Shell, Ticker, Typed};
use sim_core::input::{Button, Input};
use sim_core::render::RenderQueue;
use sim_core::{Capacities, Error, OwnedWorld, World};

#[global_allocator]
static ALLOCATOR: GuardedAllocator = GuardedAllocator;

const FIRE: Button = Button::new(0);
const TYPE: Button = Button::new(1);
const QUIT: Button = Button::new(2);

#[derive(Default)]
struct Openings {
    text: String,
    shots: [u32; MOST_PLAYERS],
    /// It takes the wheel, as an interface under the cursor would.
    taken: Vec<WindowEvent>,
    number: u32,
    reloads: u32,
}

fn read_number() -> Result<u32, String> {
    std::fs::read_to_string("number").ok().and_then(|it| it.parse().ok()).ok_or("it is no number".to_owned())
}

impl Game for Openings {
    fn window_event(&mut self, _: &Window, event: &WindowEvent) -> bool {
        let is_taken = matches!(event, WindowEvent::MouseWheel { .. });
        self.taken.extend(is_taken.then(|| event.clone()));
        is_taken
    }

    fn frame(&mut self, _: &mut World<'_>, shell: &mut Shell) -> Result<(), Error> {
        shell.accepts_text |= shell.input().pressed(TYPE);
        shell.accepts_text &= !shell.typed().contains(&Typed::Enter);
        for &typed in shell.typed() {
            match typed {
                Typed::Char(letter) => self.text.push(letter),
                Typed::Backspace => _ = self.text.pop(),
                _ => {}
            }
        }
        shell.input().pressed(QUIT).then(|| shell.stop());
        Ok(())
    }

    fn between_frames(&mut self, _: &World<'_>, shell: &mut Shell) {
        let (Self { number, reloads, shots: [first, second, third, ..], .. }, taken) = (&*self, self.taken.len());
        let (pads, typing) = (shell.pads().count(), u8::from(shell.accepts_text));
        println!(
            "number={number} reloads={reloads} first={first} second={second} third={third} taken={taken} pads={pads} \
             typing={typing}"
        );
    }

    fn advance_players(
        &mut self,
        _: &mut World<'_>,
        inputs: &[Input; MOST_PLAYERS],
        _: &mut Ticker<'_>,
    ) -> Result<(), Error> {
        self.shots.iter_mut().zip(inputs).for_each(|(shots, input)| *shots += u32::from(input.presses(FIRE)));
        Ok(())
    }

    fn tick(&mut self, _: &mut World<'_>, _: &Input) -> Result<(), Error> {
        Ok(())
    }

    fn draw(&self, _: &World<'_>, _: &mut RenderQueue<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn reload(&mut self, _: Reload<'_>) -> Result<(), frontend_desktop::Error> {
        self.reloads += 1;
        self.number = read_number()?;
        Ok(())
    }

    fn finish(&mut self, _: &mut World<'_>, _: Exit) -> Result<(), frontend_desktop::Error> {
        Ok(std::fs::write("typed", &self.text).map_err(|cause| cause.to_string())?)
    }
}

fn main() -> Result<(), frontend_desktop::Error> {
    let controls = InputMap::new(&[
        Action::button("fire", FIRE, "A, PadSouth, WheelUp"),
        Action::button("type", TYPE, "T"),
        Action::button("quit", QUIT, "Escape"),
    ])?;
    let options = Options::new("openings").with_size([240, 160]).with_input_map(controls).with_policy(Policy::Trap);
    let mut desktop = Desktop::open(&options)?;
    let number = desktop.load(|progress| {
        progress.set(0.75);
        loop {
            match read_number() {
                Ok(number) => return number,
                Err(_) => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    })?;
    let mut assets = desktop.assets()?;
    assets.watch(["number"])?;
    let mut world = OwnedWorld::new(&assets.with_room_to_draw(Capacities::new()), &options.settings)?;
    desktop.shell.pad_players = std::array::from_fn(|pad| pad + 1);
    let mut game = Openings { text: String::with_capacity(99), number, ..Openings::default() };
    let report = desktop.play_and_reload(&mut world, &mut assets, &mut game)?;
    println!("drawn={} ours={}", report.frames, report.allocations.unwrap());
    Ok(())
}
