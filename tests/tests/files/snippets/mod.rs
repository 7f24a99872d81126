//! The manual's Rust snippets, with what they need around them to run. `manual.rs` fails if a page has a snippet that
//! no file here has.

mod drawing;
mod extending;
mod gameplay;
mod physics;
mod rendering;
mod worlds;

type Outcome = Result<(), Box<dyn std::error::Error>>;
