//! The game's own tables: rows of a struct, stored as one aligned column for each field.
//!
//! Tables are state. Snapshots and hashes cover their living rows, and nothing here allocates.
//!
//! [`Tables`] has an example.

mod declare;
mod field;
mod id;
mod later;
mod loops;
mod storage;
mod store;
mod table;
mod transfer;
mod verbatim;

pub(crate) use self::declare::origin_of;
pub use self::declare::{Row, RowKernel};
pub use self::field::{Field, LaneField};
pub use self::id::Id;
pub use self::later::Later;
pub use self::store::{RowSet, Tables};
pub use self::table::{Table, TableView};
pub use crate::plain::Plain;

/// What the macros expand to. It is not covered by any compatibility promise.
#[doc(hidden)]
pub mod plumbing {
    pub use super::declare::key_of;
    pub use super::field::{Cursor, lanes_of, set_lanes};
    pub use crate::memory::slots::mix;
    pub use crate::threads::split::Split;
}
