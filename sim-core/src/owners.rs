//! The way from a body back to the row of a table that it stands for.

use crate::Error;
use crate::memory::slots::Handle;
use crate::physics::{BodyId, Owner, Physics};
use crate::tables::{Id, Row, origin_of};

impl Physics<'_> {
    /// Notes the row that a body belongs to, for hits and events to lead back to. It lasts until the body is removed.
    pub fn set_owner<R: Row>(&mut self, body: BodyId, row: Id<R>) -> Result<(), Error> {
        self.put_owner(body, Owner { kind: R::KEY, which: bytemuck::cast(row.handle()) }, origin_of::<R>())
    }

    /// The row that was [noted](Self::set_owner) for a body, if the body lives and that row was one of `R`.
    pub fn owner<R: Row>(&self, body: BodyId) -> Option<Id<R>> {
        let (owner, origin) = self.any_owner(body)?;
        (owner.kind == R::KEY && origin == origin_of::<R>()).then(|| Id::new(bytemuck::cast::<_, Handle>(owner.which)))
    }
}
