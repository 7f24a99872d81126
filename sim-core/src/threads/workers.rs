//! Threads of our own, for a caller that owns its loop.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Barrier, PoisonError};
use std::thread::{self, JoinHandle};
use std::vec::Vec;
use std::{format, io};

use super::Executor;
use crate::sync::{AtomicUsize, Condvar, Mutex, MutexGuard, OnDrop, wait_until, yield_now};

/// An executor with threads of its own, which any thread can tick with. The threads sleep between ticks.
///
/// It allocates only in [`new`](Self::new). If two threads tick with it at once, the second works alone.
pub struct WorkerThreads {
    mailbox: Arc<Mailbox>,
    workers: Vec<JoinHandle<()>>,
}

#[derive(Default)]
pub(super) struct Mailbox {
    post: Mutex<Post>,
    posted: Condvar,
    /// Workers that hold the job. Raised only while `post` is locked.
    busy: AtomicUsize,
    /// Held for the whole of a run.
    turn: Mutex<()>,
}

#[derive(Default)]
struct Post {
    job: Option<&'static (dyn Fn() + Sync)>,
    number: u64,
    closed: bool,
}

impl WorkerThreads {
    /// Starts `threads - 1` workers, since the caller works too, and waits until they are ready.
    pub fn new(threads: usize) -> io::Result<Self> {
        let mut executor = Self { mailbox: Arc::default(), workers: Vec::new() };
        for number in 1..threads {
            // A thread allocates as it starts, which must not happen during the first tick.
            let started = Arc::new(Barrier::new(2));
            let (mailbox, signal) = (Arc::clone(&executor.mailbox), Arc::clone(&started));
            executor.workers.push(thread::Builder::new().name(format!("evenframe-{number}")).spawn(move || {
                signal.wait();
                mailbox.serve();
            })?);
            started.wait();
        }
        // Some systems allocate a lock on its first use.
        executor.run(&mut || (), &|| ());
        Ok(executor)
    }
}

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, Post> {
        self.post.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn close(&self) {
        self.lock().closed = true;
        self.posted.notify_all();
    }

    pub fn run(&self, lead: &mut dyn FnMut(), help: &(dyn Fn() + Sync)) {
        let _turn = match self.turn.try_lock() {
            Ok(turn) => turn,
            Err(std::sync::TryLockError::Poisoned(turn)) => turn.into_inner(),
            Err(std::sync::TryLockError::WouldBlock) => return lead(),
        };
        let _withdraw = OnDrop(|| {
            self.lock().job = None;
            wait_until(yield_now, || self.busy.load(Ordering::Acquire) == 0);
        });
        // SAFETY: only the lifetime changes. `_withdraw` takes the job back and waits for every worker that holds it
        // before this call ends, by a panic too.
        let job = unsafe { core::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(help) };
        let mut post = self.lock();
        (post.job, post.number) = (Some(job), post.number + 1);
        drop(post);
        self.posted.notify_all();
        lead();
    }

    pub fn serve(&self) {
        let mut seen = 0;
        loop {
            let mut post = self.lock();
            while post.number == seen && !post.closed {
                post = self.posted.wait(post).unwrap_or_else(PoisonError::into_inner);
            }
            if post.closed {
                return;
            }
            seen = post.number;
            let Some(job) = post.job else { continue };
            self.busy.fetch_add(1, Ordering::Relaxed);
            drop(post);
            let _leave = OnDrop(|| _ = self.busy.fetch_sub(1, Ordering::Release));
            // The tick reports a helper's panic on the leading thread; this one stays for the next tick.
            _ = catch_unwind(AssertUnwindSafe(job));
        }
    }
}

impl Executor for WorkerThreads {
    fn threads(&self) -> usize {
        self.workers.len() + 1
    }

    fn run(&self, lead: &mut (dyn FnMut() + Send), help: &(dyn Fn() + Sync)) {
        self.mailbox.run(lead, help);
    }

    fn idle(&self) -> fn() {
        yield_now
    }
}

impl Drop for WorkerThreads {
    fn drop(&mut self) {
        self.mailbox.close();
        for worker in self.workers.drain(..) {
            _ = worker.join();
        }
    }
}
