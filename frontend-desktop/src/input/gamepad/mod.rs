//! Gamepads, read on a thread of their own so that plugging one in never stalls a frame. All act as one.

#[cfg_attr(target_os = "linux", path = "joystick.rs")]
#[cfg_attr(not(target_os = "linux"), path = "gilrs.rs")]
mod system;

use std::thread::Scope;

use sim_core::memory::{Consumer, Producer, SpscRing};

use super::Control;
use crate::background::Background;

pub const EVENTS: usize = 256;
/// A control, and its new level.
pub type Ring = SpscRing<(Control, f32), EVENTS>;
pub type Receiver<'a> = Consumer<'a, (Control, f32), EVENTS>;

pub fn start<'scope>(
    scope: &'scope Scope<'scope, '_>,
    background: &'scope Background<'_>,
    mut ring: Producer<'scope, (Control, f32), EVENTS>,
) {
    let started = background.start(scope, "evenframe-gamepads", move || {
        let (mut pads, mut unsent) = (system::Pads::open()?, [None; Control::COUNT]);
        Ok(move || {
            // While the ring is full only each control's latest level waits, so none can stick.
            let mut send = |control: Control, level: Option<f32>| {
                let waiting = &mut unsent[control.index()];
                *waiting = level.or(*waiting).filter(|&level| ring.push((control, level)).is_err());
            };
            Control::all().for_each(|control| send(control, None));
            if pads.wait(&mut |control, level| send(control, Some(level))) == Unplugged(true) {
                Control::all().filter(|control| control.is_on_pad()).for_each(|control| send(control, Some(0.0)));
            }
        })
    });
    started.unwrap_or_else(|cause| eprintln!("warning: no gamepads: {cause}"));
}

/// Whether a pad has gone, with whatever was held on it.
#[derive(PartialEq)]
struct Unplugged(bool);
