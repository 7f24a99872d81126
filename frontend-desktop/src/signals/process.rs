//! Ctrl-C, and the signals by which a system asks a program to end.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI32, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

use signal_hook::consts;
use signal_hook::low_level::{emulate_default_handler, register};

#[cfg(unix)]
const SIGNALS: [c_int; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
#[cfg(not(unix))]
const SIGNALS: [c_int; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGBREAK];
/// One request may come as several signals: from a terminal and from its shell, or to a process and to its group.
const ECHO_MILLISECONDS: u64 = 1000;

static DEFERRALS: AtomicUsize = AtomicUsize::new(0);
/// The first signal that was deferred, or 0; and when it came.
static CAUGHT: AtomicI32 = AtomicI32::new(0);
static CAUGHT_MILLISECONDS: AtomicU64 = AtomicU64::new(u64::MAX);

pub fn defer() {
    static HANDLERS: LazyLock<()> = LazyLock::new(install);
    DEFERRALS.fetch_add(1, SeqCst);
    LazyLock::force(&HANDLERS);
}

pub fn stop_deferring() {
    DEFERRALS.fetch_sub(1, SeqCst);
}

pub fn is_pending() -> bool {
    CAUGHT.load(SeqCst) != 0
}

pub fn deliver() {
    if is_pending() {
        _ = emulate_default_handler(CAUGHT.load(SeqCst));
    }
}

fn install() {
    let epoch = Instant::now();
    for signal in SIGNALS.into_iter().filter(|&signal| has_default_action(signal)) {
        let handle = move || {
            let now = epoch.elapsed().as_millis() as u64;
            let is_deferred = match CAUGHT_MILLISECONDS.fetch_min(now, SeqCst) {
                u64::MAX => DEFERRALS.load(SeqCst) > 0,
                first => now.saturating_sub(first) < ECHO_MILLISECONDS,
            };
            _ = CAUGHT.compare_exchange(0, signal, SeqCst, SeqCst);
            if !is_deferred {
                _ = emulate_default_handler(signal);
            }
        };
        // SAFETY: the handler reads the clock, uses atomics and raises a signal, all of which a handler may.
        _ = unsafe { register(signal, handle) };
    }
}

/// `nohup` ignores `SIGHUP`, and a game may have a handler of its own.
#[cfg(unix)]
fn has_default_action(signal: c_int) -> bool {
    // SAFETY: all zeroes are a valid `sigaction`, and with no new action the call only writes the old one there.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL
    }
}

#[cfg(not(unix))]
fn has_default_action(_: c_int) -> bool {
    true
}
