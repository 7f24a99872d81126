//! The browser's sound output, which is given mixed frames ahead of time.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./sound.js")]
extern "C" {
    /// Returns the frames in a second, or 0 if there is no output.
    #[wasm_bindgen(js_name = openSound)]
    pub fn open() -> u32;

    /// How many frames it lacks to last until the game next comes round.
    #[wasm_bindgen(js_name = framesWanted)]
    pub fn frames_wanted() -> u32;

    /// Queues left and right samples.
    #[wasm_bindgen(js_name = writeFrames)]
    pub fn write(samples: &[f32]);
}
