//! How a desktop starts.

use std::path::PathBuf;
use std::time::Duration;

use alloc_guard::Policy;
use render_wgpu::Quality;
use sim_core::Settings;
use sim_core::render::DrawLimits;

use crate::{DOWNLOADS, IS_IN_PAGE, InputMap};

/// How a desktop starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The window's.
    pub title: String,
    /// In logical pixels, which a dense display multiplies. The default is 1,280 × 720. A page is filled instead.
    pub size: [u32; 2],
    /// With no window, input or sound. Frames then follow each other at once, with one tick in each.
    pub headless: bool,
    /// Whether frames wait for the display. The default is true.
    pub vsync: bool,
    /// The default is high, or low in a window that the CPU draws.
    pub quality: Option<Quality>,
    /// The default binds nothing.
    pub input_map: InputMap,
    /// How many threads run a tick. The default is 1, and a page has no more.
    pub threads: usize,
    /// The most time that one frame's ticks make up. Beyond it the game slows down. The default is 100 ms.
    pub catch_up: Duration,
    /// What becomes of an allocation in a frame, if the guarded allocator is installed.
    pub policy: Policy,
    /// What one frame may hold. The default is 20,000 instances, 256 lights, 20,000 sprites, 10,000 lines, and the
    /// poses of about 200 characters.
    pub limits: DrawLimits,
    /// For the world that [`run`](crate::run) makes.
    pub settings: Settings,
    /// Where [dumps](crate::Shell::dump) go. The default is the working directory, or in a page its [downloads](DOWNLOADS).
    pub dump_folder: PathBuf,
}

macro_rules! builders {
    ($($method:ident($field:ident: $type:ty),)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $method(self, $field: $type) -> Self {
            Self { $field: $field.into(), ..self }
        }
    )*};
}

impl Options {
    /// The defaults.
    pub fn new(title: &str) -> Self {
        let poses = DrawLimits::new().with_joints(10_000).with_morph_weights(2000).with_pose_bytes(1 << 18);
        Self {
            title: title.to_owned(),
            size: [1280, 720],
            headless: false,
            vsync: true,
            quality: None,
            input_map: InputMap::default(),
            threads: 1,
            catch_up: Duration::from_millis(100),
            policy: Policy::default(),
            limits: poses.with_instances(20_000).with_lights(256).with_sprites(20_000).with_lines(10_000),
            settings: Settings::default(),
            dump_folder: if IS_IN_PAGE { DOWNLOADS.into() } else { PathBuf::new() },
        }
    }

    builders! {
        with_size(size: [u32; 2]),
        with_headless(headless: bool),
        with_vsync(vsync: bool),
        with_quality(quality: Quality),
        with_input_map(input_map: InputMap),
        with_threads(threads: usize),
        with_catch_up(catch_up: Duration),
        with_policy(policy: Policy),
        with_limits(limits: DrawLimits),
        with_settings(settings: Settings),
        with_dump_folder(dump_folder: PathBuf),
    }
}
