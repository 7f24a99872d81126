//! What a game asks of its web page. Each module binds the script of the same name in `frontend-web/page`.
//!
//! The crate is empty on every target but `wasm32`. It is there for Evenframe's other crates, and is not covered by the
//! compatibility promise.
#![cfg(target_arch = "wasm32")]
#![doc(hidden)]

pub mod console;
pub mod files;
pub mod gamepads;
pub mod screen;
pub mod sound;
pub mod waiting;
