//! What a game gives the shell, and what it may ask of it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use render_wgpu::{Quality, Viewport};
use sim_assets::scene::Dump;
use sim_core::glam::Vec2;
use sim_core::input::Input;
use sim_core::render::RenderQueue;
use sim_core::telemetry::FrameTimes;
use sim_core::{Error, TickReport, World};
use winit::event::WindowEvent;
use winit::window::Window;

use crate::input::{Press, Presses, Typing};
use crate::{InputMap, MOST_PADS, MOST_PLAYERS, Reload, Typed};

/// Ticks a world on the shell's threads, with its phases timed and its drops counted.
pub type Ticker<'a> = dyn FnMut(&mut World<'_>) -> TickReport + 'a;

/// A game's rules and its look. Only [`between_frames`](Self::between_frames), [`window_event`](Self::window_event),
/// [`reload`](Self::reload), [`dump`](Self::dump) and [`finish`](Self::finish) may allocate, and an error ends the play.
///
/// Keep all that the rules change in the world, so that a snapshot has it. `self` is for handles, meshes and what only
/// the player sees, such as a menu or a free camera.
///
/// ```
/// # use frontend_desktop::sim_core::{self, Capacities, Error, Settings, World, memory::HeapRegion, threads::Serial};
/// use frontend_desktop::Game;
/// use sim_core::{input::Input, particles::{Pool, Spray}, render::RenderQueue};
///
/// struct Fountain;
///
/// impl Game for Fountain {
///     fn tick(&mut self, world: &mut World<'_>, _: &Input) -> Result<(), Error> {
///         world.particles.burst(&Spray::default(), 5)
///     }
///
///     fn draw(&self, _: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
///         queue.particles(Pool::Simulated);
///         Ok(())
///     }
/// }
///
/// # let capacities = Capacities::new().with_particles(100);
/// # let mut region = HeapRegion::new(&capacities)?;
/// # let mut world = World::new(&mut region, &capacities, &Settings::default())?;
/// // `run` plays it in a window, but its rules need none.
/// Fountain.advance(&mut world, &Input::default(), &mut |world| world.tick(&Serial))?;
/// assert_eq!(world.particles.streams(Pool::Simulated).len(), 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Game {
    /// The rules of one tick. The shell then advances the world.
    fn tick(&mut self, world: &mut World<'_>, input: &Input) -> Result<(), Error>;

    /// Fills one frame's queue. Its camera has the window's size, and is at the origin until it is
    /// [set](RenderQueue::set_camera).
    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error>;

    /// The parts of the window that have cameras of their own, as for split screen. It is asked between frames. With
    /// any, [`draw`](Self::draw) goes over them all, and starts with a transparent background, for a HUD.
    fn viewports(&self) -> &[Viewport] {
        &[]
    }

    /// Fills the queue of one of those, in their order. Its camera has that viewport's size.
    fn draw_viewport(&self, world: &World<'_>, queue: &mut RenderQueue<'_>, index: usize) -> Result<(), Error> {
        _ = (world, queue, index);
        Ok(())
    }

    /// Runs once a frame before any ticks, even when paused or minimised. How often that is depends on the machine, so
    /// it must not change the world's state; the listener and the volumes are not state.
    fn frame(&mut self, world: &mut World<'_>, shell: &mut Shell) -> Result<(), Error> {
        _ = (world, shell);
        Ok(())
    }

    /// Spends one tick's time: by default the [rules](Self::tick), and then the world's tick. Override it to roll back,
    /// rewind or wait for a peer, and use `ticker` as often as that takes. A world that has not gone forward is drawn
    /// as it stands, and not between two ticks.
    fn advance(&mut self, world: &mut World<'_>, input: &Input, ticker: &mut Ticker<'_>) -> Result<(), Error> {
        self.tick(world, input).map(|()| _ = ticker(world))
    }

    /// The same, with each [player's](Shell::pad_players) input. By default it [advances](Self::advance) with the first's.
    fn advance_players(
        &mut self,
        world: &mut World<'_>,
        inputs: &[Input; MOST_PLAYERS],
        ticker: &mut Ticker<'_>,
    ) -> Result<(), Error> {
        self.advance(world, &inputs[0], ticker)
    }

    /// Runs after each [advance](Self::advance), as to record the world or to check it against a replay. Pausing or
    /// stopping here calls off the rest of the frame's ticks.
    fn ticked(&mut self, world: &World<'_>, shell: &mut Shell) {
        _ = (world, shell);
    }

    /// Runs before each frame, outside it, and so may allocate: the place to write a save or the settings while the
    /// music plays on. It delays the frame, so do work here only when the player has asked for it.
    fn between_frames(&mut self, world: &World<'_>, shell: &mut Shell) {
        _ = (world, shell);
    }

    /// Hears each of the window's events before the shell does, as an interface library needs. Return true to keep a
    /// press, a turn of the wheel, the cursor's motion or text from the game; releases and all else still count.
    ///
    /// It runs inside winit, so it may allocate, and that is counted as winit's.
    fn window_event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        _ = (window, event);
        false
    }

    /// Runs between two frames when [watched](crate::Assets::watch) files have changed, under [`run`](crate::run) or
    /// [`play_and_reload`](crate::Desktop::play_and_reload). An error is only a warning, so do all that can fail before you
    /// change anything: a bad file then leaves the old in place.
    fn reload(&mut self, reload: Reload<'_>) -> Result<(), crate::Error> {
        _ = reload;
        Ok(())
    }

    /// What a [dump](Shell::dump) is to hold. Override it to add the game's tables, or a scene's names. It runs between frames, and
    /// an error is only a warning.
    fn dump<'a>(&'a self, world: &'a World<'_>) -> Result<Dump<'a>, Error> {
        Ok(Dump::new(world))
    }

    /// Runs once as each play ends, however it ends, and may allocate: the place to write what must not be lost. Code
    /// after [`run`](crate::run) is too late, since macOS ends a program that is quit from inside its frame.
    fn finish(&mut self, world: &mut World<'_>, exit: Exit) -> Result<(), crate::Error> {
        _ = (world, exit);
        Ok(())
    }
}

/// Why a play ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// The game [stopped](Shell::stop) it, or reached its tick limit headless.
    Stopped,
    /// The window was closed, the program was quit, or a [signal](crate::DeferredSignals) came.
    Closed,
    /// An error or a panic. If that was in [`advance`](Game::advance), the world is part of the way through a tick.
    Failed,
}

/// The platform, as a game sees it once a frame. What it sets here stays set, and takes effect by the next frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shell {
    /// Whether ticks stand still. What is pressed meanwhile never reaches one.
    pub paused: bool,
    /// The world stands still once it has run this many ticks.
    pub tick_limit: Option<u64>,
    /// The time that each frame counts as, in place of the clock's; as to record a video.
    pub frame_time: Option<Duration>,
    /// What the renderer draws with.
    pub quality: Quality,
    /// F11 and Alt+Enter switch it too.
    pub full_screen: bool,
    /// Hides the cursor and holds it in the window, while that has the focus.
    pub captures_cursor: bool,
    /// F3 switches it too.
    pub shows_overlay: bool,
    /// Whether colliders, contacts and joints are outlined. Shift+F3 switches it too.
    pub shows_colliders: bool,
    /// How far from the camera those colliders may be. The default is 60 m.
    pub outline_distance: f32,
    /// Whether keys [type](Self::typed), through the system's input method, and press no actions.
    pub accepts_text: bool,
    /// The pixel at the foot of the text's caret. The input method puts its candidates beside it.
    pub caret: Vec2,
    /// The player whom each gamepad plays for. A pad takes the lowest free number as it is plugged in. The keyboard and
    /// the mouse are player 0's, as all pads are by default, and a pad with no player below [`MOST_PLAYERS`] does nothing.
    pub pad_players: [usize; MOST_PADS],
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    pub fault: Option<Fault>,
    pub(crate) inputs: [Input; MOST_PLAYERS],
    pub(crate) connected_pads: [bool; MOST_PADS],
    pub(crate) typing: Typing,
    /// A game's copy of the shell must not keep the window open.
    pub(crate) winit_window: Weak<Window>,
    pub(crate) presses: Presses,
    pub(crate) new_input_map: Option<InputMap>,
    pub(crate) last_frame: Option<FrameTimes>,
    pub(crate) last_wait: Duration,
    pub(crate) elapsed: Duration,
    pub(crate) window: WindowState,
    pub(crate) steps: u32,
    pub(crate) is_stopping: bool,
    pub(crate) wants_dump: bool,
}

/// What no virtual display can be made to do.
#[cfg(feature = "internals")]
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs)]
pub enum Fault {
    LostSurface,
    ZeroSize,
    RendererAllocates,
    /// The event loop exits and the process ends inside it, as on macOS for Cmd+Q.
    Terminate,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WindowState {
    pub size: [u32; 2],
    pub scale: f32,
    pub cursor: Option<Vec2>,
    pub is_focused: bool,
    pub is_hidden: bool,
    pub is_closed: bool,
}

impl Shell {
    pub(crate) fn new(quality: Quality, size: [u32; 2], scale: f32) -> Self {
        Self {
            paused: false,
            tick_limit: None,
            frame_time: None,
            quality,
            full_screen: false,
            captures_cursor: false,
            shows_overlay: false,
            shows_colliders: false,
            outline_distance: 60.0,
            accepts_text: false,
            caret: Vec2::ZERO,
            pad_players: [0; _],
            #[cfg(feature = "internals")]
            fault: None,
            inputs: Default::default(),
            connected_pads: [false; _],
            typing: Typing::NONE,
            winit_window: Weak::new(),
            presses: [None; _],
            new_input_map: None,
            last_frame: None,
            last_wait: Duration::ZERO,
            elapsed: Duration::ZERO,
            window: WindowState { size, scale, cursor: None, is_focused: true, is_hidden: false, is_closed: false },
            steps: 0,
            is_stopping: false,
            wants_dump: false,
        }
    }

    /// What the player did since the last frame. The ticks hear of the same events.
    pub fn input(&self) -> Input {
        self.inputs[0]
    }

    /// The same for each [player](Self::pad_players).
    pub fn inputs(&self) -> &[Input; MOST_PLAYERS] {
        &self.inputs
    }

    /// The numbers of the gamepads that are plugged in.
    pub fn pads(&self) -> impl Iterator<Item = usize> {
        (0..MOST_PADS).filter(|&pad| self.connected_pads[pad])
    }

    /// What was typed since the last frame, in order, while it [accepts text](Self::accepts_text): up to 256 steps.
    pub fn typed(&self) -> &[Typed] {
        self.typing.typed()
    }

    /// What the input method is composing, to be shown at the caret, and the byte of it that its own caret is at.
    pub fn preedit(&self) -> (&str, Option<usize>) {
        (self.typing.preedit(), self.typing.preedit_caret)
    }

    /// winit's window, for an interface library. There is none when headless.
    pub fn window(&self) -> Option<Arc<Window>> {
        self.winit_window.upgrade()
    }

    /// What went down since the last frame, in order, whether it is bound or not. A menu needs this, to "press a key"
    /// and to keep a slow frame's keys apart.
    pub fn presses(&self) -> impl Iterator<Item = Press> {
        self.presses.iter().copied().flatten()
    }

    /// Binds the controls anew before the next frame, and releases all that is held.
    pub fn set_input_map(&mut self, input_map: InputMap) {
        self.new_input_map = Some(input_map);
    }

    /// How long each phase of the last frame took, unless this is a play's first. Waiting for the display or the GPU
    /// is left out.
    pub fn last_frame(&self) -> Option<FrameTimes> {
        self.last_frame
    }

    /// How long the shell waited for the GPU or the display between the last frame and this one.
    pub fn last_wait(&self) -> Duration {
        self.last_wait
    }

    /// The time since the last frame.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The picture's width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.window.size
    }

    /// The display's pixels for each logical one. Multiply the size of text by it.
    pub fn scale(&self) -> f32 {
        self.window.scale
    }

    /// The pixel that the cursor is on, if it is in the window.
    pub fn cursor(&self) -> Option<Vec2> {
        self.window.cursor
    }

    /// Whether the window has the keyboard. Losing it releases all that is held.
    pub fn is_focused(&self) -> bool {
        self.window.is_focused
    }

    /// Whether frames are drawn: not while the window is minimised, covered or has no size.
    pub fn is_visible(&self) -> bool {
        !self.window.is_hidden && !self.window.size.contains(&0)
    }

    /// Pauses, after one more tick.
    pub fn step(&mut self) {
        (self.paused, self.steps) = (true, self.steps + 1);
    }

    /// Writes the world as a scene file once this frame is over, as Shift+F11 does: a new `dump-TICK.toml` in the
    /// [folder](crate::Options::dump_folder) for them.
    pub fn dump(&mut self) {
        self.wants_dump = true;
    }

    /// Ends the play, before any further tick.
    pub fn stop(&mut self) {
        self.is_stopping = true;
    }
}
