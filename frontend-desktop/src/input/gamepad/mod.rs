//! Gamepads, read in the background so that plugging one in never stalls a frame.

#[cfg(target_os = "linux")]
mod layout;
#[cfg_attr(target_os = "linux", path = "joystick.rs")]
#[cfg_attr(not(any(target_os = "linux", target_arch = "wasm32")), path = "gilrs.rs")]
#[cfg_attr(target_arch = "wasm32", path = "page.rs")]
mod system;

use sim_core::memory::{Consumer, SpscRing};

use super::{Control, MOST_PADS};
use crate::background::Background;
use crate::warn;

pub const EVENTS: usize = 256;
/// Of a pad's number, and its change.
pub type Receiver<'a> = Consumer<'a, (usize, Change), EVENTS>;

#[derive(Clone, Copy)]
pub enum Change {
    Level(Control, f32),
    Connected(bool),
}

/// They stay open from one play to the next. So what is held stays held and is not pressed again, and gilrs, whose
/// thread on macOS never ends, is started once.
pub struct Gamepads {
    pads: system::Pads,
    ring: SpscRing<(usize, Change), EVENTS>,
    /// While the ring is full only the latest change of each control, and of each plug, waits, so none can stick.
    unsent: [[Option<Change>; Control::COUNT + 1]; MOST_PADS],
}

impl Gamepads {
    pub fn open() -> Option<Self> {
        let pads = system::Pads::open().inspect_err(complain).ok()?;
        Some(Self { pads, ring: SpscRing::new(), unsent: [[None; _]; _] })
    }

    /// Reads them until the play ends.
    pub fn start<'env>(&'env mut self, background: &mut Background<'_, 'env>) -> Receiver<'env> {
        let (pads, unsent, (mut ring, receiver)) = (&mut self.pads, &mut self.unsent, self.ring.split());
        let turn = move || {
            let mut is_refused = |pad, change| ring.push((pad, change)).is_err();
            for (pad, changes) in unsent.iter_mut().enumerate() {
                changes.iter_mut().for_each(|waiting| *waiting = waiting.filter(|&it| is_refused(pad, it)));
            }
            let mut send = |pad: usize, change| {
                let place = if let Change::Level(control, _) = change { control.index() } else { Control::COUNT };
                unsent[pad][place] = is_refused(pad, change).then_some(change);
            };
            pads.wait(&mut |pad, change| {
                if matches!(change, Change::Connected(false)) {
                    Control::all().filter(|it| it.is_on_pad()).for_each(|it| send(pad, Change::Level(it, 0.0)));
                }
                send(pad, change);
            });
        };
        _ = background.start("evenframe-gamepads", || Ok(turn)).inspect_err(complain);
        receiver
    }
}

fn complain(cause: &String) {
    warn(format_args!("no gamepads: {cause}"));
}
