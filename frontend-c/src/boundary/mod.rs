//! What stands between C and Rust: no pointer or value is trusted, and every failure is a code with a message.

mod failure;
mod pointers;
mod values;

pub(crate) use self::failure::{Failure, Outcome, efResult, fail, guarded, last_message};
pub(crate) use self::pointers::{In, List, Opaque, Out, are_apart};
pub(crate) use self::values::{Definition, Flag, Raw, UNSET, definition, optional};
