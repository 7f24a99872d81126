//! A scene for a page to tick and time, beside rapier's npm package. `frontend-web/bench/pile.js` does that.

#[cfg(target_arch = "wasm32")]
mod timed;

/// The page calls what is exported instead.
fn main() {}
