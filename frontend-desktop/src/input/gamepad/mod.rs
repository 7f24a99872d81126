//! Gamepads, read on a thread of their own so that plugging one in never stalls a frame. All act as one.

#[cfg(target_os = "linux")]
mod layout;
#[cfg_attr(target_os = "linux", path = "joystick.rs")]
#[cfg_attr(not(target_os = "linux"), path = "gilrs.rs")]
mod system;

use std::thread::Scope;

use sim_core::memory::{Consumer, SpscRing};

use super::Control;
use crate::background::Background;
use crate::warn;

pub const EVENTS: usize = 256;
/// Of a control, and its new level.
pub type Receiver<'a> = Consumer<'a, (Control, f32), EVENTS>;

/// They stay open from one play to the next. So what is held stays held and is not pressed again, and gilrs, whose
/// thread on macOS never ends, is started once.
pub struct Gamepads {
    pads: system::Pads,
    ring: SpscRing<(Control, f32), EVENTS>,
    /// While the ring is full only each control's latest level waits, so none can stick.
    unsent: [Option<f32>; Control::COUNT],
}

impl Gamepads {
    pub fn open() -> Option<Self> {
        let pads = system::Pads::open().inspect_err(complain).ok()?;
        Some(Self { pads, ring: SpscRing::new(), unsent: [None; _] })
    }

    /// Reads them until the play ends.
    pub fn start<'scope>(
        &'scope mut self,
        scope: &'scope Scope<'scope, '_>,
        background: &'scope Background<'_>,
    ) -> Receiver<'scope> {
        let (pads, unsent, (mut ring, receiver)) = (&mut self.pads, &mut self.unsent, self.ring.split());
        let turn = move || {
            let mut send = |control: Control, level: Option<f32>| {
                let waiting = &mut unsent[control.index()];
                *waiting = level.or(*waiting).filter(|&level| ring.push((control, level)).is_err());
            };
            Control::all().for_each(|control| send(control, None));
            if pads.wait(&mut |control, level| send(control, Some(level))) == Unplugged(true) {
                Control::all().filter(|control| control.is_on_pad()).for_each(|control| send(control, Some(0.0)));
            }
        };
        _ = background.start(scope, "evenframe-gamepads", || Ok(turn)).inspect_err(complain);
        receiver
    }
}

fn complain(cause: &String) {
    warn(format_args!("no gamepads: {cause}"));
}

/// Whether a pad has gone, with whatever was held on it.
#[derive(PartialEq)]
struct Unplugged(bool);
