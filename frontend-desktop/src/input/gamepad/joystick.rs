//! Linux's joystick devices, which need no library.
#![allow(unsafe_code)]

use std::fs::{File, OpenOptions};
use std::io::{ErrorKind, Read};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Control, Unplugged};

const MOST_PADS: usize = 8;
const SCAN_INTERVAL: Duration = Duration::from_secs(1);
const WAIT_MILLISECONDS: i32 = 20;

// From the kernel's joystick.h and input-event-codes.h.
const BUTTON_EVENT: u8 = 1;
const AXIS_EVENT: u8 = 2;
const FIRST_STATE: u8 = 0x80;
const GET_AXIS_CODES: u32 = 0x8040_6A32;
const GET_BUTTON_CODES: u32 = 0x8400_6A34;
const SOUTH: u16 = 0x130;
const LEFT_TRIGGER: u16 = 0x138;

pub struct Pads {
    paths: Vec<PathBuf>,
    pads: [Option<Pad>; MOST_PADS],
    next_scan: Instant,
}

struct Pad {
    file: File,
    /// The kernel's code for each of its axes and buttons.
    axes: [u8; 64],
    buttons: [u16; 512],
}

impl Pads {
    /// `EVENFRAME_JOYSTICK` names one device to read in place of all.
    pub fn open() -> Result<Self, String> {
        let all = || (0..MOST_PADS).map(|number| format!("/dev/input/js{number}").into()).collect();
        let paths = std::env::var_os("EVENFRAME_JOYSTICK").map_or_else(all, |path| vec![path.into()]);
        Ok(Self { paths, pads: [const { None }; _], next_scan: Instant::now() })
    }

    /// Waits a little for events, and reports them.
    pub(super) fn wait(&mut self, report: &mut dyn FnMut(Control, f32)) -> Unplugged {
        if Instant::now() >= self.next_scan {
            self.next_scan = Instant::now() + SCAN_INTERVAL;
            self.pads
                .iter_mut()
                .zip(&self.paths)
                .filter(|it| it.0.is_none())
                .for_each(|(pad, path)| *pad = Pad::open(path));
        }
        let watch = |pad: &Option<Pad>| libc::pollfd {
            fd: pad.as_ref().map_or(-1, |it| it.file.as_raw_fd()),
            events: libc::POLLIN,
            revents: 0,
        };
        let mut watched = self.pads.each_ref().map(watch);
        // SAFETY: the array has as many entries as is said.
        unsafe { libc::poll(watched.as_mut_ptr(), MOST_PADS as libc::nfds_t, WAIT_MILLISECONDS) };
        let ready = self.pads.iter_mut().zip(watched).filter(|(_, watched)| watched.revents != 0);
        Unplugged(ready.filter_map(|(pad, _)| pad.take_if(|pad| !pad.read(report))).count() > 0)
    }
}

impl Pad {
    /// None unless it is a gamepad: motion sensors and some mice are joysticks too.
    fn open(path: &Path) -> Option<Self> {
        let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()?;
        // What does not say is laid out as an Xbox pad is.
        let mut pad = Self { file, axes: [u8::MAX; _], buttons: [0; _] };
        pad.axes[..8].copy_from_slice(&[0, 1, 2, 3, 4, 5, 0x10, 0x11]);
        pad.buttons[..11].copy_from_slice(&[0, 1, 3, 4, 6, 7, 10, 11, 12, 13, 14].map(|offset| SOUTH + offset));
        // SAFETY: each request writes at most the size that it encodes, which is that of its array.
        unsafe {
            libc::ioctl(pad.file.as_raw_fd(), GET_AXIS_CODES as _, pad.axes.as_mut_ptr());
            libc::ioctl(pad.file.as_raw_fd(), GET_BUTTON_CODES as _, pad.buttons.as_mut_ptr());
        }
        pad.buttons.contains(&SOUTH).then_some(pad)
    }

    /// Returns whether it is still there.
    fn read(&mut self, report: &mut dyn FnMut(Control, f32)) -> bool {
        let mut bytes = [0; 8 * 64];
        let count = match self.file.read(&mut bytes) {
            Ok(count) => count,
            Err(fault) => return matches!(fault.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted),
        };
        for &[_, _, _, _, low, high, kind, number] in bytes[..count].as_chunks().0 {
            let value = f32::from(i16::from_ne_bytes([low, high]));
            match kind & !FIRST_STATE {
                BUTTON_EVENT => {
                    self.button(self.buttons[usize::from(number)]).into_iter().for_each(|it| report(it, value))
                }
                AXIS_EVENT => axis(self.axes[usize::from(number) % 64], value / f32::from(i16::MAX), report),
                _ => {}
            }
        }
        count > 0
    }

    fn button(&self, code: u16) -> Option<Control> {
        // Xbox pads, whose triggers are only axes, have the codes of north and west the other way round.
        let [third, fourth] = match self.buttons.contains(&LEFT_TRIGGER) {
            true => [Control::PAD_NORTH, Control::PAD_WEST],
            false => [Control::PAD_WEST, Control::PAD_NORTH],
        };
        Some(match code {
            SOUTH => Control::PAD_SOUTH,
            0x131 => Control::PAD_EAST,
            0x133 => third,
            0x134 => fourth,
            0x136 => Control::LEFT_BUMPER,
            0x137 => Control::RIGHT_BUMPER,
            LEFT_TRIGGER => Control::LEFT_TRIGGER,
            0x139 => Control::RIGHT_TRIGGER,
            0x13A => Control::PAD_SELECT,
            0x13B => Control::PAD_START,
            0x13D => Control::LEFT_STICK,
            0x13E => Control::RIGHT_STICK,
            0x220 => Control::PAD_UP,
            0x221 => Control::PAD_DOWN,
            0x222 => Control::PAD_LEFT,
            0x223 => Control::PAD_RIGHT,
            _ => return None,
        })
    }
}

/// The kernel's y grows downward, and its triggers rest at -1.
fn axis(code: u8, value: f32, report: &mut dyn FnMut(Control, f32)) {
    let mut either =
        |less, more| [(less, -value), (more, value)].into_iter().for_each(|it| report(it.0, (it.1 > 0.5).into()));
    match code {
        0x10 => either(Control::PAD_LEFT, Control::PAD_RIGHT),
        0x11 => either(Control::PAD_UP, Control::PAD_DOWN),
        0 => report(Control::LEFT_STICK_X, value),
        1 => report(Control::LEFT_STICK_Y, -value),
        2 => report(Control::LEFT_TRIGGER, (value + 1.0) / 2.0),
        3 => report(Control::RIGHT_STICK_X, value),
        4 => report(Control::RIGHT_STICK_Y, -value),
        5 => report(Control::RIGHT_TRIGGER, (value + 1.0) / 2.0),
        _ => {}
    }
}
