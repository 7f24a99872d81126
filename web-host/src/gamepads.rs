//! The gamepads that the browser knows the layout of.

use wasm_bindgen::prelude::wasm_bindgen;

/// Of the Gamepad API's standard layout: 16 buttons, and then 4 axes, with up as positive.
pub const CONTROLS: usize = 20;

#[wasm_bindgen(raw_module = "./gamepads.js")]
extern "C" {
    /// Fills [`CONTROLS`] levels for each pad that there is room for, and returns a bit for each that is plugged in.
    #[wasm_bindgen(js_name = readGamepads)]
    pub fn read(levels: &mut [f32]) -> u32;
}
