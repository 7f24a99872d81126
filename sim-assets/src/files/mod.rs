//! How every program of ours reads and writes files. It is not covered by the compatibility promise.

mod input;
mod kind;
mod output;
#[cfg_attr(not(target_arch = "wasm32"), path = "disk.rs")]
#[cfg_attr(target_arch = "wasm32", path = "page.rs")]
mod system;
mod text;
mod trace;

pub use self::input::read;
pub(crate) use self::input::{beside, cannot_read, read_part};
pub use self::kind::FileKind;
pub(crate) use self::output::identity;
pub use self::output::{Output, check_outputs};
pub(crate) use self::system::{File, size, zeroed};
pub use self::system::{exists, make_folder, modified};
pub(crate) use self::text::Text;
pub use self::text::read_text;
pub(crate) use self::trace::note;
pub use self::trace::{Sought, traced};
