//! What the page shows around the canvas.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./screen.js")]
extern "C" {
    /// That of the browser's tab.
    #[wasm_bindgen(js_name = setTitle)]
    pub fn set_title(title: &str);

    /// Covers the canvas with a bar that is this full, from 0 to 1.
    #[wasm_bindgen(js_name = showProgress)]
    pub fn show_progress(share: f32);

    /// Uncovers it.
    #[wasm_bindgen(js_name = showCanvas)]
    pub fn show_canvas();
}

#[wasm_bindgen(raw_module = "./cursor.js")]
extern "C" {
    /// Says whether the game wants the cursor, and returns whether it has it. The browser may wait for a click.
    #[wasm_bindgen(js_name = holdCursor)]
    pub fn hold_cursor(is_wanted: bool) -> bool;
}
