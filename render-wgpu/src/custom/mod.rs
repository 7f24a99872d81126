//! A game's own materials and passes.

mod lints;
pub mod material;
mod pass;
pub mod screen_pass;
mod shader;
mod tokens;
mod wgsl;

pub use self::pass::{CustomPass, PassContext, SceneTextures, Stage, StoredPass};
pub use self::shader::Shader;
pub use self::wgsl::Wgsl;
