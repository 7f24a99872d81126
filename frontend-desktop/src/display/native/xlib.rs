//! Outliving the X server, as at a log-out. Left to itself, Xlib ends the process, and the game is never finished.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use libloading::Library;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::Window;

type Display = *mut c_void;
type ErrorHandler = extern "C" fn(Display) -> c_int;
type ExitHandler = extern "C" fn(Display, *mut c_void);

static IS_DISCONNECTED: AtomicBool = AtomicBool::new(false);

pub fn is_disconnected() -> bool {
    IS_DISCONNECTED.load(Ordering::Relaxed)
}

/// It does nothing on Wayland, or with an Xlib from before 1.7.
pub fn survive_disconnection(window: &Window) -> Option<()> {
    extern "C" fn on_error(_: Display) -> c_int {
        0
    }
    extern "C" fn on_exit(_: Display, _: *mut c_void) {
        IS_DISCONNECTED.store(true, Ordering::Relaxed);
    }
    let RawDisplayHandle::Xlib(handle) = window.display_handle().ok()?.as_raw() else { return None };
    // SAFETY: these are the signatures in Xlib.h. winit has the library loaded already, and its display open.
    unsafe {
        let library = Library::new("libX11.so.6").ok()?;
        let set_exit =
            library.get::<unsafe extern "C" fn(Display, ExitHandler, *mut c_void)>(b"XSetIOErrorExitHandler");
        let set_error =
            library.get::<unsafe extern "C" fn(ErrorHandler) -> Option<ErrorHandler>>(b"XSetIOErrorHandler");
        set_exit.ok()?(handle.display?.as_ptr(), on_exit, std::ptr::null_mut());
        set_error.ok()?(on_error);
    }
    Some(())
}
