//! What stands in for the command line, standard output and standard error.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./console.js")]
extern "C" {
    /// The program's name, and then the query of the page's address as options.
    #[wasm_bindgen(js_name = commandLine)]
    pub fn command_line() -> Vec<String>;

    /// To the browser's console.
    pub fn print(line: &str);

    /// To the console, and for a few seconds to the page.
    pub fn say(line: &str);

    /// Keeps the text that the page shows if the program then fails.
    #[wasm_bindgen(js_name = noteFailure)]
    pub fn note_failure(cause: &str);
}

/// With a start function of ours, wasm-bindgen leaves `main` for the page to call, in a way that lets it wait.
#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| say(&panic.to_string())));
}
