//! Linux's joystick devices, which need no library.
#![allow(unsafe_code)]

use std::fs::{File, OpenOptions};
use std::io::{ErrorKind, Read};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::layout::Layout;
use super::{Change, Control, MOST_PADS};

/// A pad's motion sensors may be a device of their own.
const MOST_DEVICES: usize = 2 * MOST_PADS;
const SCAN_INTERVAL: Duration = Duration::from_secs(1);
const WAIT_MILLISECONDS: i32 = 20;

// From the kernel's joystick.h.
const BUTTON_EVENT: u8 = 1;
const AXIS_EVENT: u8 = 2;
const FIRST_STATE: u8 = 0x80;
const GET_AXIS_CODES: u32 = 0x8040_6A32;
const GET_BUTTON_CODES: u32 = 0x8400_6A34;

pub struct Pads {
    paths: Vec<PathBuf>,
    pads: [Option<Pad>; MOST_DEVICES],
    next_scan: Instant,
}

struct Pad {
    number: usize,
    file: File,
    layout: Layout,
}

impl Pads {
    /// `EVENFRAME_JOYSTICK` lists the devices to read in place of all, as `PATH` does folders.
    pub fn open() -> Result<Self, String> {
        let all = || (0..MOST_DEVICES).map(|number| format!("/dev/input/js{number}").into()).collect();
        let paths =
            std::env::var_os("EVENFRAME_JOYSTICK").map_or_else(all, |list| std::env::split_paths(&list).collect());
        Ok(Self { paths, pads: [const { None }; _], next_scan: Instant::now() })
    }

    /// Waits a little for events, and reports them.
    pub(super) fn wait(&mut self, report: &mut dyn FnMut(usize, Change)) {
        if Instant::now() >= self.next_scan {
            self.next_scan = Instant::now() + SCAN_INTERVAL;
            self.scan(report);
        }
        let watch = |pad: &Option<Pad>| libc::pollfd {
            fd: pad.as_ref().map_or(-1, |it| it.file.as_raw_fd()),
            events: libc::POLLIN,
            revents: 0,
        };
        let mut watched = self.pads.each_ref().map(watch);
        // SAFETY: the array has as many entries as is said.
        unsafe { libc::poll(watched.as_mut_ptr(), MOST_DEVICES as libc::nfds_t, WAIT_MILLISECONDS) };
        for (slot, _) in self.pads.iter_mut().zip(watched).filter(|(_, watched)| watched.revents != 0) {
            let Some(pad) = slot else { continue };
            let number = pad.number;
            if !pad.read(&mut |control, level| report(number, Change::Level(control, level))) {
                *slot = None;
                report(number, Change::Connected(false));
            }
        }
    }

    fn scan(&mut self, report: &mut dyn FnMut(usize, Change)) {
        for (at, path) in self.paths.iter().enumerate().take(MOST_DEVICES) {
            let free = (0..MOST_PADS).find(|&number| self.pads.iter().flatten().all(|pad| pad.number != number));
            if let Some(pad) = free.filter(|_| self.pads[at].is_none()).and_then(|number| Pad::open(path, number)) {
                report(pad.number, Change::Connected(true));
                self.pads[at] = Some(pad);
            }
        }
    }
}

impl Pad {
    /// None unless it is a gamepad: motion sensors and some mice are joysticks too.
    fn open(path: &Path, number: usize) -> Option<Self> {
        let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()?;
        // What does not say is laid out as a wired Xbox pad is.
        let mut layout = Layout::wired_xbox();
        // SAFETY: each request writes at most the size that it encodes, which is that of its array.
        unsafe {
            libc::ioctl(file.as_raw_fd(), GET_AXIS_CODES as _, &raw mut layout.axes);
            libc::ioctl(file.as_raw_fd(), GET_BUTTON_CODES as _, &raw mut layout.buttons);
        }
        layout.is_gamepad().then_some(Self { number, file, layout })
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
                BUTTON_EVENT => self.layout.button(number).into_iter().for_each(|it| report(it, value)),
                AXIS_EVENT => self.layout.axis(number, value / f32::from(i16::MAX), report),
                _ => {}
            }
        }
        count > 0
    }
}
