//! Stopping at a breakpoint, or aborting.
#![allow(unsafe_code)]

use std::backtrace::Backtrace;
use std::io::{self, Write};
use std::time::Duration;

/// Reading a large program's line tables takes a few seconds.
const BACKTRACE_PATIENCE: Duration = Duration::from_secs(15);

/// Returns only if a debugger lets the program go on.
#[cold]
#[inline(never)]
pub(crate) fn spring(bytes: usize) {
    // Not `eprintln!`, which could panic inside the allocator, or be captured by a test harness and lost.
    let thread = std::thread::current();
    let name = thread.name().unwrap_or("unnamed");
    _ = writeln!(io::stderr(), "alloc-guard: an allocation of {bytes} bytes inside a tick, on thread `{name}`");
    if debugger_is_attached() {
        return breakpoint();
    }
    // If the allocation was for a backtrace, this thread holds the lock that ours waits for.
    _ = std::thread::Builder::new().spawn(|| {
        std::thread::sleep(BACKTRACE_PATIENCE);
        std::process::abort();
    });
    _ = writeln!(io::stderr(), "{}", Backtrace::force_capture());
    std::process::abort();
}

#[cfg(windows)]
fn debugger_is_attached() -> bool {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn IsDebuggerPresent() -> i32;
    }
    IsDebuggerPresent() != 0
}

/// Where there is no `/proc`, a debugger still stops at the abort.
#[cfg(not(windows))]
fn debugger_is_attached() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter_map(|line| line.strip_prefix("TracerPid:")).any(|tracer| tracer.trim() != "0")
}

#[cfg(windows)]
fn breakpoint() {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn DebugBreak();
    }
    DebugBreak();
}

#[cfg(not(windows))]
fn breakpoint() {
    const SIGTRAP: i32 = 5;
    unsafe extern "C" {
        safe fn raise(signal: i32) -> i32;
    }
    raise(SIGTRAP);
}
