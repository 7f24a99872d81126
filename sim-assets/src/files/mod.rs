//! How every program of ours reads and writes files. It is not covered by the compatibility promise.

mod input;
mod kind;
mod output;

pub use self::input::read_text;
pub(crate) use self::input::{base64, beside, cannot_read, decode_text, read, read_part};
pub use self::kind::FileKind;
pub(crate) use self::output::identity;
pub use self::output::{Output, check_outputs};
