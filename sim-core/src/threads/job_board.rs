//! Where the leading thread posts each pass of a tick for its helpers.
//!
//! A tick has about a hundred passes of a few microseconds each, too short to wake a thread for. So helpers watch the
//! board for the whole tick.
#![allow(unsafe_code)]

use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::sync::{AtomicBool, AtomicU32, OnDrop, UnsafeCell, spin, wait_until};

/// Takes chunks until none is left. The argument is the thread's number, which is 0 for the leader.
type Pass<'a> = &'a (dyn Fn(usize) + Sync);

/// The bit of [`JobBoard::gate`] that is set while a pass is posted.
const OPEN: u32 = 1 << 31;

#[repr(align(128))]
pub(super) struct JobBoard {
    /// Points at a [`Pass`] on the leader's stack while the gate is open.
    pass: UnsafeCell<*const ()>,
    /// [`OPEN`], and the number of helpers that have come in. One word, so that coming in and shutting have an order.
    gate: AtomicU32,
    posts: AtomicU32,
    /// Helpers that have arrived in this tick.
    arrived: AtomicU32,
    has_leader: AtomicBool,
    closed: AtomicBool,
    helper_panicked: AtomicBool,
    idle: fn(),
}

// SAFETY: only the leader writes `pass`, while no helper that found the gate open is inside, and a pass is `Sync`.
unsafe impl Sync for JobBoard {}

/// The sole right to post. Not `Sync`, so a pass cannot post another.
pub(super) struct Leader<'a> {
    board: &'a JobBoard,
    one_thread: core::marker::PhantomData<*const ()>,
}

impl JobBoard {
    pub fn new(idle: fn()) -> Self {
        let [gate, posts, arrived] = [0; 3].map(AtomicU32::new);
        let [has_leader, closed, helper_panicked] = [false; 3].map(AtomicBool::new);
        Self { pass: UnsafeCell::new(ptr::null()), gate, posts, arrived, has_leader, closed, helper_panicked, idle }
    }

    /// Only the first call gets one. Dropping it sends the helpers home.
    pub fn leader(&self) -> Option<Leader<'_>> {
        (!self.has_leader.swap(true, Relaxed)).then(|| Leader { board: self, one_thread: core::marker::PhantomData })
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Acquire)
    }

    /// Works on each pass that is posted, until the leader is done.
    pub fn help(&self) {
        let (thread, mut seen) = (self.arrived.fetch_add(1, Relaxed) as usize + 1, 0);
        loop {
            wait_until(self.idle, || self.posts.load(Acquire) != seen || self.is_closed());
            if self.is_closed() {
                return;
            }
            seen = self.posts.load(Acquire);
            let is_open = self.gate.fetch_add(1, Acquire) & OPEN != 0;
            let _leave = OnDrop(|| _ = self.gate.fetch_sub(1, Release));
            if is_open {
                let unwinding = OnDrop(|| self.helper_panicked.store(true, Relaxed));
                // SAFETY: this helper came in before the gate was shut, so the leader waits for `_leave`.
                self.pass.with(|pass| unsafe { (*(*pass).cast::<Pass<'_>>())(thread) });
                core::mem::forget(unwinding);
            }
        }
    }
}

impl Leader<'_> {
    pub fn idle(&self) -> fn() {
        self.board.idle
    }

    /// Runs `pass` here and on whichever helpers come, and returns when all have left it.
    pub fn post(&self, pass: Pass<'_>) {
        let board = self.board;
        // SAFETY: the gate is shut, and the last post waited for those who came in.
        board.pass.with_mut(|place| unsafe { *place = ptr::from_ref(&pass).cast() });
        let withdraw = |idle: fn()| {
            board.gate.fetch_and(!OPEN, Relaxed);
            wait_until(idle, || board.gate.load(Acquire) == 0);
        };
        // No helper may hold the pass once this frame is gone, even if the pass or `idle` panics. So this wait runs
        // none of the executor's code.
        let unwinding = OnDrop(|| withdraw(spin));
        board.gate.fetch_or(OPEN, Release);
        board.posts.fetch_add(1, Release);
        pass(0);
        withdraw(board.idle);
        core::mem::forget(unwinding);
        assert!(!board.helper_panicked.load(Relaxed), "a helper thread panicked in this tick");
    }
}

impl Drop for Leader<'_> {
    fn drop(&mut self) {
        self.board.closed.store(true, Release);
    }
}
