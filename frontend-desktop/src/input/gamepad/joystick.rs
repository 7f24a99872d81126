//! Linux's joystick devices, which need no library.
#![allow(unsafe_code)]

use std::fs::{File, OpenOptions};
use std::io::{ErrorKind, Read};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::layout::Layout;
use super::{Control, Unplugged};

const MOST_PADS: usize = 8;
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
    pads: [Option<Pad>; MOST_PADS],
    next_scan: Instant,
}

struct Pad {
    file: File,
    layout: Layout,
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
        // What does not say is laid out as a wired Xbox pad is.
        let mut layout = Layout::wired_xbox();
        // SAFETY: each request writes at most the size that it encodes, which is that of its array.
        unsafe {
            libc::ioctl(file.as_raw_fd(), GET_AXIS_CODES as _, &raw mut layout.axes);
            libc::ioctl(file.as_raw_fd(), GET_BUTTON_CODES as _, &raw mut layout.buttons);
        }
        layout.is_gamepad().then_some(Self { file, layout })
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
