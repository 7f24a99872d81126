//! What is the same for every kind of file: the controls, pausing and the caption.

use std::fmt::{self, Formatter};
use std::path::PathBuf;

use frontend_desktop::winit::event::WindowEvent;
use frontend_desktop::winit::window::Window;
use frontend_desktop::{Action, Assets, Desktop, Game, InputMap, Reload, Shell, Ticker, console};
use render_wgpu::{Quality, Typeface};
use sim_assets::scene::{Dump, Stage};
use sim_core::glam::{DVec3, Vec2, vec2};
use sim_core::input::{Axis, Button, Input};
use sim_core::render::{Camera, RenderQueue, Sprite, TextStyle};
use sim_core::{Error, OwnedWorld, World};

use crate::acts::{Act, axes_of};
use crate::hands::{self, Hands};
use crate::menu::{self, Menu};
use crate::orbit::Orbit;
use crate::scrubber::{SCRUB, STEP_BACK, Scrubber, TO_END, TO_START};

pub const HELP: &str = "Drag: turn   Right drag: move   Wheel: zoom   Space: pause   Period: step\n\
                        In a scene or a replay   Comma: step back   Z, X or the bar: scrub   Home, End   H: print the hash\n\
                        In a scene   Drag a body   T: throw a ball   W, A, S, D, Shift: drive   V: next vehicle\n\
                        In the gallery   Click, Page Up or Page Down: choose a scene   G: hide the list   Drop a file to show it\n\
                        N: a model's next clip   Q: quality   C: colliders   F3: overlay   Shift+F11: dump   Esc: quit";

const PAUSE: Button = Button::new(0);
const STEP: Button = Button::new(1);
const NEXT: Button = Button::new(2);
const QUALITY: Button = Button::new(3);
const COLLIDERS: Button = Button::new(4);
const QUIT: Button = Button::new(5);
const TURN: Button = Button::new(6);
const MOVE: Button = Button::new(7);
const HASH: Button = Button::new(21);
const DRAG: [Axis; 2] = [Axis::new(0), Axis::new(1)];
const STEER: [Axis; 2] = [Axis::new(2), Axis::new(3)];
const ZOOM: Axis = Axis::new(4);

/// How far a held key drags in a second.
const STEER_PIXELS: f32 = 300.0;

pub fn controls() -> Result<InputMap, frontend_desktop::Error> {
    InputMap::new(&[
        Action::button("pause", PAUSE, "Space, PadStart"),
        Action::button("step", STEP, "Period, PadSouth"),
        Action::button("step_back", STEP_BACK, "Comma, PadWest"),
        Action::button("to_start", TO_START, "Home"),
        Action::button("to_end", TO_END, "End"),
        Action::axis("scrub", SCRUB, "X, -Z, RightTrigger, -LeftTrigger"),
        Action::button("next", NEXT, "N, PadEast"),
        Action::button("quality", QUALITY, "Q"),
        Action::button("colliders", COLLIDERS, "C"),
        Action::button("quit", QUIT, "Escape"),
        Action::button("turn", TURN, "MouseLeft"),
        Action::button("move", MOVE, "MouseRight, MouseMiddle"),
        Action::button("hash", HASH, "H"),
        Action::button("throw", hands::THROW, "T, PadNorth"),
        Action::button("next_vehicle", hands::NEXT_VEHICLE, "V, PadSelect"),
        Action::button("forward", hands::FORWARD, "W, PadUp"),
        Action::button("backward", hands::BACKWARD, "S, PadDown"),
        Action::button("left", hands::LEFT, "A, PadLeft"),
        Action::button("right", hands::RIGHT, "D, PadRight"),
        Action::button("handbrake", hands::HANDBRAKE, "LeftShift"),
        Action::button("next_scene", menu::NEXT_SCENE, "PageDown, RightBracket, RightBumper"),
        Action::button("last_scene", menu::LAST_SCENE, "PageUp, LeftBracket, LeftBumper"),
        Action::button("hide_list", menu::HIDE_LIST, "G"),
        Action::axis("drag_x", DRAG[0], "MouseX"),
        Action::axis("drag_y", DRAG[1], "MouseY"),
        Action::axis("steer_x", STEER[0], "Left, -Right, -LeftStickX"),
        Action::axis("steer_y", STEER[1], "Down, -Up, -LeftStickY"),
        Action::axis("zoom", ZOOM, "Wheel, Equal * 0.01, -Minus * 0.01, RightStickY * 0.01"),
    ])
}

/// One kind of file, as it is shown.
pub trait Subject {
    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>, orbit: &Orbit) -> Result<(), Error>;

    fn caption(&self, world: &World<'_>, out: &mut Formatter<'_>) -> fmt::Result;

    /// The least and the greatest corner of what is to be framed. A flat subject has none.
    fn bounds(&self, _: &World<'_>) -> Result<Option<[DVec3; 2]>, Error> {
        Ok(None)
    }

    fn tick(&mut self, _: &mut World<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Goes on to its next clip, from the next tick.
    fn next(&mut self) {}

    fn last_tick(&self) -> Option<u64> {
        None
    }

    /// How many ticks there are to scrub through, if it can go back.
    fn length(&self, _: &World<'_>) -> Option<u64> {
        None
    }

    /// Takes the world to a tick, or some of the way.
    fn seek(&mut self, world: &mut World<'_>, _: u64, ticker: &mut Ticker<'_>) -> Result<(), Error> {
        self.tick(world).map(|()| _ = ticker(world))
    }

    /// That of its scene, if it is one.
    fn stage(&self) -> Option<&Stage> {
        None
    }

    /// Whether the user may [act](Self::act) on it.
    fn is_playable(&self) -> bool {
        false
    }

    /// Has the next tick do this, in place of all that was done from then on.
    fn act(&mut self, _: &World<'_>, _: Act) {}

    /// May keep a snapshot, between frames.
    fn remember(&mut self, _: &World<'_>) -> Result<(), String> {
        Ok(())
    }

    /// The tick before which it must be [prepared](Self::prepare) again.
    fn next_pause(&self, _: &World<'_>) -> Option<u64> {
        None
    }

    /// Does what may allocate, between frames.
    fn prepare(&mut self, _: &mut OwnedWorld, _: &mut Assets) -> Result<(), frontend_desktop::Error> {
        Ok(())
    }

    /// What was found wrong with it as it ran.
    fn verdict(&self) -> Result<(), String> {
        Ok(())
    }
}

/// Reads the file again.
type Reopen<'a> = dyn Fn(&Desktop) -> Result<crate::Opened, frontend_desktop::Error> + 'a;

pub struct Viewer<'a> {
    pub reopen: Option<&'a Reopen<'a>>,
    pub subject: Box<dyn Subject>,
    pub has_quit: bool,
    /// Any of these stops the play.
    pub dropped: Vec<PathBuf>,
    /// Only the gallery has one.
    pub menu: Option<Menu>,
    orbit: Orbit,
    /// The view to go back to, while the camera follows a vehicle.
    parked_orbit: Option<Orbit>,
    hands: Hands,
    wants_hash: bool,
    scrubber: Scrubber,
    /// Absent from a screenshot.
    typeface: Option<Typeface>,
    /// As the last frame found it.
    shell: Option<Shell>,
}

impl Viewer<'_> {
    pub fn new(subject: Box<dyn Subject>, world: &World<'_>, orbit: Orbit, typeface: Option<Typeface>) -> Self {
        Self {
            reopen: None,
            menu: None,
            parked_orbit: None,
            hands: Hands::new(&world.physics),
            wants_hash: false,
            orbit,
            subject,
            scrubber: Scrubber::default(),
            has_quit: false,
            dropped: Vec::new(),
            typeface,
            shell: None,
        }
    }

    pub fn chosen(&self) -> Option<usize> {
        self.menu.as_ref().and_then(|menu| menu.chosen)
    }

    fn handle(&mut self, world: &World<'_>, shell: &Shell) {
        let is_busy =
            self.scrubber.is_dragged || (self.menu.as_ref().is_some_and(Menu::has_cursor) && !self.hands.is_holding());
        let (camera, depth) = self.orbit.camera(Camera::new(shell.size()[0].max(1), shell.size()[1].max(1)));
        self.hands.read(shell, &world.physics, (&camera, depth), (!is_busy).then_some(TURN));
        match self.hands.vehicle.and_then(|it| world.physics.body(it).ok()) {
            Some(body) => {
                self.parked_orbit.get_or_insert(self.orbit);
                let seconds =
                    if shell.paused || shell.input().held(TURN) { 0.0 } else { shell.elapsed().as_secs_f32() };
                self.orbit.chase(body.precise_position, axes_of(body.rotation).x_axis, seconds);
            }
            None => self.orbit = self.parked_orbit.take().unwrap_or(self.orbit),
        }
    }

    /// A vehicle is followed to where it is drawn, between two ticks, or it would judder.
    fn orbit_now(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<Orbit, Error> {
        let mut orbit = self.orbit;
        if let Some(vehicle) = self.hands.vehicle.filter(|&it| world.physics.contains(it)) {
            queue.set_camera(&orbit.camera(queue.camera()).0)?;
            orbit.centre = queue.camera().origin.as_dvec3() + queue.transform_of(vehicle)?.translation().as_dvec3();
        }
        Ok(orbit)
    }

    fn steer(&mut self, shell: &Shell) {
        let (input, pair) = (shell.input(), |axes: [Axis; 2]| Vec2::from(axes.map(|axis| shell.input().axis(axis))));
        let (dragged, steered) = (pair(DRAG) * 1000.0, pair(STEER) * STEER_PIXELS * shell.elapsed().as_secs_f32());
        let is_dragging =
            (input.held(TURN) && !self.scrubber.is_dragged && !self.hands.is_holding()) || input.held(MOVE);
        let pixels = if is_dragging { dragged + steered } else { steered };
        if input.held(MOVE) || self.orbit.is_flat {
            self.orbit.slide(pixels * shell.scale() / shell.size()[1].max(1) as f32);
        } else {
            self.orbit.turn(pixels);
        }
        self.orbit.approach(input.axis(ZOOM));
    }
}

impl Game for Viewer<'_> {
    /// It starts again, and the camera stays.
    fn reload(&mut self, reload: Reload<'_>) -> Result<(), frontend_desktop::Error> {
        let Some(reopen) = self.reopen else { return Ok(()) };
        let crate::Opened { world, subject, assets, map } = reopen(reload.desktop)?;
        let (orbit, typeface) = (self.parked_orbit.unwrap_or(self.orbit).with_map(map), Some(assets.typeface.clone()));
        *self = Self { reopen: self.reopen, ..Self::new(subject, &world, orbit, typeface) };
        (*reload.world, *reload.assets) = (world, assets);
        Ok(())
    }

    fn window_event(&mut self, _: &Window, event: &WindowEvent) -> bool {
        if let WindowEvent::DroppedFile(path) = event {
            self.dropped.push(path.clone());
        }
        false
    }

    fn dump<'a>(&'a self, world: &'a World<'_>) -> Result<Dump<'a>, Error> {
        Ok(self.subject.stage().into_iter().fold(Dump::new(world), Dump::with_stage))
    }

    fn frame(&mut self, world: &mut World<'_>, shell: &mut Shell) -> Result<(), Error> {
        let input = shell.input();
        if let Some(length) = self.subject.length(world) {
            self.scrubber.steer(shell, TURN, world.ticks(), length);
        }
        self.menu.iter_mut().for_each(|menu| menu.steer(shell, TURN));
        if self.subject.is_playable() {
            self.handle(world, shell);
        }
        self.steer(shell);
        self.wants_hash = input.pressed(HASH);
        shell.paused ^= input.presses(PAUSE) % 2 == 1;
        shell.shows_colliders ^= input.presses(COLLIDERS) % 2 == 1;
        (0..input.presses(STEP)).for_each(|_| shell.step());
        (0..input.presses(NEXT)).for_each(|_| self.subject.next());
        if input.pressed(QUALITY) {
            let mut presets = Quality::PRESETS.iter().map(|preset| preset.1).skip_while(|&it| it != shell.quality);
            shell.quality = presets.nth(1).unwrap_or(Quality::LOW);
        }
        let next_pause = self.subject.next_pause(world);
        shell.tick_limit = [next_pause, self.subject.last_tick()].into_iter().flatten().min();
        if self.scrubber.goal.is_some() {
            shell.tick_limit = None;
            shell.step();
        }
        self.has_quit = input.pressed(QUIT);
        let is_leaving = self.has_quit || self.chosen().is_some() || !self.dropped.is_empty();
        if is_leaving || next_pause.is_some_and(|tick| tick <= world.ticks()) {
            shell.stop();
        }
        self.shell = Some(shell.clone());
        Ok(())
    }

    fn tick(&mut self, world: &mut World<'_>, _: &Input) -> Result<(), Error> {
        self.subject.tick(world)
    }

    fn advance(&mut self, world: &mut World<'_>, input: &Input, ticker: &mut Ticker<'_>) -> Result<(), Error> {
        match self.scrubber.goal {
            Some(goal) => self.subject.seek(world, goal, ticker),
            None => {
                if let Some(act) = self.hands.act(&world.physics) {
                    self.subject.act(world, act);
                }
                self.tick(world, input).map(|()| _ = ticker(world))
            }
        }
    }

    fn between_frames(&mut self, world: &World<'_>, shell: &mut Shell) {
        if std::mem::take(&mut self.wants_hash) {
            _ = console::print(format_args!("tick {} hash {:016x}", world.ticks(), world.hash()));
        }
        // Preparing it then fails in the same way, and says why.
        if self.subject.remember(world).is_err() {
            shell.stop();
        }
    }

    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        let orbit = self.orbit_now(world, queue)?;
        self.subject.draw(world, queue, &orbit)?;
        self.hands.draw(world, queue)?;
        let (Some(typeface), Some(shell)) = (&self.typeface, &self.shell) else { return Ok(()) };
        if let Some(length) = self.subject.length(world) {
            self.scrubber.draw(queue, shell.scale(), world.ticks(), length);
        }
        self.menu.iter().for_each(|menu| menu.draw(queue, typeface.font(), shell));
        let (caption, paused) =
            (fmt::from_fn(|out| self.subject.caption(world, out)), if shell.paused { ", paused" } else { "" });
        let text = format_args!("{caption}{paused}   ({} quality)\n{HELP}", shell.quality.name());
        let mut style = TextStyle::new(typeface.font(), 15.0 * shell.scale()).on_layer(i32::MAX - 2);
        style.size *= (0.95 * queue.camera().size.x as f32 / style.measure(text).x).clamp(0.0, 1.0);
        let (margin, size) = (8.0 * shell.scale(), style.measure(text));
        let corner = vec2(0.0, queue.camera().size.y as f32 - size.y - 2.0 * margin);
        queue.sprite(Sprite::panel(corner, size + 2.0 * margin, [0, 0, 0, 150]).on_layer(style.layer));
        queue.text(&style, corner + margin, text);
        Ok(())
    }
}
