//! Lends a tick the threads of the caller's job system.
//!
//! The core's helpers stay until the leader is done, and the leader starts only once every task is enqueued. So a job
//! system that ran a task inline, or waited for one, would hang it, and one that ran a task late would reach a tick that
//! has gone. A task therefore holds nothing of a tick's. It goes to its world's gate, which outlives every tick, and
//! helps only if it finds that open and the leader at work.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};
use std::{ptr, thread};

use sim_core::threads::{Executor, Serial, WorkerThreads};
use sim_core::{TickReport, World};

use crate::boundary::Opaque;

/// Hands your job system one task, which is to call `task(task_context)`: on any thread and at any time, even inside this
/// call. Return what `efFinishTaskCallback` is to be given, or null if there is nothing to finish.
pub type efEnqueueTaskCallback =
    Option<unsafe extern "C" fn(task: efTaskCallback, task_context: Opaque, user_context: Opaque) -> Opaque>;

/// Waits for a task, or cancels it, and frees what you hold for it. The tick's work is done by then.
pub type efFinishTaskCallback = Option<unsafe extern "C" fn(user_task: Opaque, user_context: Opaque)>;

/// A task for your job system. It takes a share of a tick's work, and returns when the tick ends.
pub type efTaskCallback = unsafe extern "C" fn(task_context: Opaque);

pub(crate) const MOST_THREADS: usize = 64;

/// A task that waits this long for the leader may be what holds it up, and so leaves. That changes no result.
const PATIENCE: Duration = Duration::from_millis(1);

pub enum Jobs {
    Serial,
    Own(WorkerThreads),
    Callers(Callbacks),
}

#[derive(Clone, Copy)]
pub struct Callbacks {
    pub threads: usize,
    pub enqueue: efEnqueueTaskCallback,
    pub finish: efFinishTaskCallback,
    pub user_context: Opaque,
}

impl Jobs {
    pub(super) fn tick(&self, world: &mut World<'_>, gate: &'static Gate) -> TickReport {
        match self {
            Self::Serial => world.tick(&Serial),
            Self::Own(threads) => world.tick(threads),
            Self::Callers(callbacks) => world.tick(&Lent { callbacks: *callbacks, gate }),
        }
    }
}

type Help<'a> = &'a (dyn Fn() + Sync);

pub(super) struct Gate {
    /// The flags below, and the number of tasks that have come in. One word, so that coming in and shutting have an order.
    state: AtomicU32,
    /// Points at a [`Help`] on the leader's stack while the gate is open.
    help: AtomicPtr<c_void>,
    leader: AtomicUsize,
    seats: AtomicU32,
}

const OPEN: u32 = 1 << 31;
const LEADING: u32 = 1 << 30;
/// A task has run out of patience, so no more are worth enqueuing in this tick.
const STALLED: u32 = 1 << 29;
const INSIDE: u32 = STALLED - 1;

impl Gate {
    pub const fn new() -> Self {
        Self {
            state: AtomicU32::new(0),
            help: AtomicPtr::new(ptr::null_mut()),
            leader: AtomicUsize::new(0),
            seats: AtomicU32::new(0),
        }
    }

    fn visit(&self) {
        let found = self.state.fetch_add(1, Acquire);
        let has_seat = found & OPEN != 0 && found & INSIDE < self.seats.load(Relaxed);
        if has_seat && self.leader.load(Relaxed) != this_thread() && self.leader_starts() {
            // SAFETY: this task came in before the gate was shut, so the leader waits for it to leave.
            let help = unsafe { *self.help.load(Relaxed).cast::<Help<'_>>() };
            // The tick reports a helper's panic on the leading thread.
            _ = catch_unwind(AssertUnwindSafe(help));
        }
        self.state.fetch_sub(1, Release);
    }

    fn leader_starts(&self) -> bool {
        let since = Instant::now();
        while self.state.load(Acquire) & (OPEN | LEADING) == OPEN {
            if since.elapsed() > PATIENCE {
                self.state.fetch_or(STALLED, Relaxed);
                return false;
            }
            thread::yield_now();
        }
        true
    }
}

unsafe extern "C" fn task(gate: Opaque) {
    // SAFETY: C hands back the context that it was given, which is a gate in a static.
    if let Some(gate) = unsafe { gate.0.cast::<Gate>().as_ref() } {
        gate.visit();
    }
}

/// The standard library's thread ids, and a shared library's thread-locals, allocate on a thread that C started.
fn this_thread() -> usize {
    #[cfg(windows)]
    unsafe extern "system" {
        safe fn GetCurrentThreadId() -> u32;
    }
    #[cfg(windows)]
    return GetCurrentThreadId() as usize;

    #[cfg(not(windows))]
    unsafe extern "C" {
        safe fn pthread_self() -> usize;
    }
    #[cfg(not(windows))]
    pthread_self()
}

struct Lent {
    callbacks: Callbacks,
    gate: &'static Gate,
}

/// One tick's tasks. Dropping it, as a panic does too, shuts the gate and finishes them.
struct Enqueued<'a> {
    lent: &'a Lent,
    tasks: [Opaque; MOST_THREADS],
}

impl Executor for Lent {
    fn threads(&self) -> usize {
        self.callbacks.threads
    }

    fn run(&self, lead: &mut (dyn FnMut() + Send), help: Help<'_>) {
        let (gate, Callbacks { threads, enqueue, user_context, .. }) = (self.gate, self.callbacks);
        let Some(enqueue) = enqueue else { return lead() };
        gate.help.store(ptr::from_ref(&help).cast_mut().cast(), Relaxed);
        gate.leader.store(this_thread(), Relaxed);
        gate.seats.store(threads as u32 - 1, Relaxed);
        let mut enqueued = Enqueued { lent: self, tasks: [Opaque::NULL; _] };
        gate.state.fetch_or(OPEN, Release);
        for place in enqueued.tasks[1..threads].iter_mut().take_while(|_| gate.state.load(Relaxed) & STALLED == 0) {
            // SAFETY: C vouches for its own callback.
            *place = unsafe { enqueue(task, Opaque(ptr::from_ref(gate).cast_mut().cast()), user_context) };
        }
        gate.state.fetch_or(LEADING, Release);
        lead();
    }

    fn idle(&self) -> fn() {
        thread::yield_now
    }
}

impl Drop for Enqueued<'_> {
    fn drop(&mut self) {
        let Lent { gate, callbacks } = self.lent;
        gate.state.fetch_and(!(OPEN | LEADING), AcqRel);
        while gate.state.load(Acquire) & INSIDE != 0 {
            thread::yield_now();
        }
        gate.state.fetch_and(!STALLED, Relaxed);
        let Some(finish) = callbacks.finish else { return };
        for &user_task in self.tasks.iter().filter(|&&it| it != Opaque::NULL) {
            // SAFETY: C vouches for its own callback.
            unsafe { finish(user_task, callbacks.user_context) };
        }
    }
}
