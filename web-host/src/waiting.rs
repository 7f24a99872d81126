//! Waiting, which a page does not allow a script to do.
//!
//! With JavaScript Promise Integration the browser sets the program's stack aside in each of these calls, and goes on with
//! its own events. So a page runs the same blocking loop as a desktop. Only `main` may wait, and never a callback.
#![allow(unsafe_code)]

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

// Not through wasm-bindgen, since no frame of a script may lie between `main` and the wait.
// SAFETY: the script gives each this type. Callbacks that run meanwhile use the stack below ours, and have returned
// before ours goes on.
#[link(wasm_import_module = "./waiting.js")]
unsafe extern "C" {
    #[link_name = "nextFrame"]
    safe fn next_frame_is_seen() -> i32;
    #[link_name = "letPaint"]
    safe fn let_browser_paint();
    #[link_name = "sleep"]
    safe fn sleep_until_woken();
    #[link_name = "wake"]
    safe fn wake_sleeper();
    #[link_name = "isLeaving"]
    safe fn page_is_leaving() -> i32;
}

/// Waits until the browser wants a picture, and returns true. It returns false once as the page is hidden or left, and the
/// next call then waits until the page is back.
pub fn next_frame() -> bool {
    next_frame_is_seen() != 0
}

/// Lets the browser draw the page and hear the user, if it has not for a while.
pub fn let_paint() {
    let_browser_paint();
}

/// Whether the page is being closed, reloaded or left. The program then has no more time than up to its next wait.
pub fn is_leaving() -> bool {
    page_is_leaving() != 0
}

/// Waits for a future that the browser's events complete.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Sleeper;
    impl Wake for Sleeper {
        fn wake(self: Arc<Self>) {
            wake_sleeper();
        }
    }
    let (mut future, waker) = (pin!(future), Waker::from(Arc::new(Sleeper)));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => sleep_until_woken(),
        }
    }
}

/// Waits until the callback that `start` is given has been called.
pub fn for_callback(start: impl FnOnce(Box<dyn FnOnce() + Send>)) {
    let (sender, receiver) = std::sync::mpsc::channel();
    start(Box::new(move || {
        _ = sender.send(());
        wake_sleeper();
    }));
    while receiver.try_recv() == Err(std::sync::mpsc::TryRecvError::Empty) {
        sleep_until_woken();
    }
}
