//! Loops over a table: a row at a time or lane-wide, on one thread or several.

use super::table::{edit, id_in};
use super::{Id, Later, Row, RowKernel, Table};
use crate::lanes::{Kernel, Lanes};
use crate::memory::columns::padded;
use crate::threads::split::Split;
use crate::threads::team::ThreadTeam;
use crate::threads::{Executor, Serial};

const ROWS_PER_CHUNK: usize = 256;
/// A kernel spends far less time on a row.
const KERNEL_ROWS_PER_CHUNK: usize = 8192;

impl<R: Row> Table<'_, R> {
    /// Calls `visit` with each living row, in order.
    #[inline]
    pub fn for_each(&mut self, mut visit: impl FnMut(Id<R>, &mut R)) {
        self.for_each_with(|id, row, _| visit(id, row));
    }

    /// [`for_each`](Self::for_each), with the means to create and remove rows.
    #[inline]
    pub fn for_each_with(&mut self, mut visit: impl FnMut(Id<R>, &mut R, &mut Later<'_, R>)) {
        let rows = self.len();
        let (mut columns, mut later) = self.split();
        for row in 0..rows {
            edit(&mut columns, row, |value| visit(later.id_at(row), value, &mut later));
        }
    }

    /// Calls `keep` with each living row, then removes those for which it returned false, and flushes.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(Id<R>, &mut R) -> bool) {
        self.for_each_with(|id, row, later| {
            if !keep(id, row) {
                later.remove(id);
            }
        });
        self.flush();
    }

    /// [`for_each`](Self::for_each) on the executor's threads. The result is the same on any number of them, as long as
    /// `visit` changes only its row.
    pub fn par_for_each(&mut self, executor: &dyn Executor, visit: impl Fn(Id<R>, &mut R) + Sync) {
        self.mark_in_parallel(executor, |id, row| {
            visit(id, row);
            true
        });
    }

    /// [`retain`](Self::retain) on the executor's threads, with the same result.
    pub fn par_retain(&mut self, executor: &dyn Executor, keep: impl Fn(Id<R>, &mut R) -> bool + Sync) {
        self.mark_in_parallel(executor, keep);
        self.parts_mut(0).0.header.has_marks = 1;
        self.flush();
    }

    /// Runs a [`kernel!`](crate::kernel) over the living rows, on the world's SIMD back end.
    pub fn run(&mut self, kernel: impl RowKernel<R>) {
        self.par_run(&Serial, kernel);
    }

    /// [`run`](Self::run) on the executor's threads, with the same result.
    pub fn par_run(&mut self, executor: &dyn Executor, kernel: impl RowKernel<R>) {
        let (rows, simd) = (self.len(), self.simd);
        let columns = self.parts_mut(padded(rows)).1;
        share(executor, columns, padded(rows), KERNEL_ROWS_PER_CHUNK, |first, columns| {
            simd.run(Chunk { kernel: &kernel, columns, rows: KERNEL_ROWS_PER_CHUNK.min(rows - first) });
        });
    }

    fn mark_in_parallel(&mut self, executor: &dyn Executor, keep: impl Fn(Id<R>, &mut R) -> bool + Sync) {
        let rows = self.len();
        let (bookkeeping, columns) = self.parts_mut(rows);
        let (slots, slot_of_row) = (&*bookkeeping.slots, &*bookkeeping.slot_of_row);
        share(
            executor,
            (columns, &mut bookkeeping.marks[..rows]),
            rows,
            ROWS_PER_CHUNK,
            |first, (mut columns, marks)| {
                for (row, mark) in marks.iter_mut().enumerate() {
                    let id = id_in(slots, slot_of_row[first + row]);
                    *mark |= u8::from(!edit(&mut columns, row, |value| keep(id, value)));
                }
            },
        );
    }
}

/// Wakes the other threads only if there is more than one chunk.
fn share<D: Split>(executor: &dyn Executor, data: D, rows: usize, chunk: usize, work: impl Fn(usize, D) + Sync) {
    let mut data = Some(data);
    ThreadTeam::gather(if rows > chunk { executor } else { &Serial }, crate::lanes::Simd::SCALAR, &mut |team| {
        data.take().into_iter().for_each(|data| team.for_each(data, rows, chunk, &work));
    });
}

struct Chunk<'a, 'c, R: Row, K> {
    kernel: &'a K,
    columns: R::ColumnsMut<'c>,
    rows: usize,
}

impl<R: Row, K: RowKernel<R>> Kernel for Chunk<'_, '_, R, K> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        self.kernel.run::<L>(self.columns, self.rows);
    }
}
