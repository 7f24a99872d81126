//! What any part of a scene may refer to or lay claim to: stored shapes, and the indices of handles.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::handles::Raw;
use super::shape::SharedShape;
use super::value::{Fault, Table, Value};

#[derive(Default)]
pub(super) struct Register {
    pub shapes: RefCell<HashMap<u32, SharedShape>>,
    claims: RefCell<HashSet<(String, u32)>>,
}

impl Register {
    /// An index below `limit` that no other `what` has.
    pub fn index(&self, value: Value<'_>, what: &str, limit: u32) -> Result<u32, Fault> {
        let index = value.whole(u64::from(limit) - 1)? as u32;
        if self.claims.borrow_mut().insert((what.to_owned(), index)) {
            return Ok(index);
        }
        Err(value.fault(format!("another {what} has the index {index}: a copy must not keep the `{}`", value.key())))
    }

    /// The same, with its generation.
    pub fn handle(&self, value: Value<'_>, what: &str, limit: u32) -> Result<Raw, Fault> {
        let [index, generation] = value.array(Ok)?;
        match generation.bits()? {
            odd if odd % 2 == 1 => Ok([self.index(index, what, limit)?, odd]),
            even => Err(value.fault(format!("a handle's second number must be odd, not {even}"))),
        }
    }
}

impl<'a> Table<'a> {
    /// The handle under `key`, if there is one.
    pub fn handle(self, key: &'a str, what: &str, limit: u32) -> Result<Option<Raw>, Fault> {
        let Some(value) = self.get(key) else { return Ok(None) };
        if self.get("repeat").is_some() {
            return Err(value.fault(format!("the copies that `repeat` makes cannot share a `{key}`: leave it out")));
        }
        value.register.handle(value, what, limit).map(Some)
    }
}
