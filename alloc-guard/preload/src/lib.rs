//! Counts every glibc allocation in a process, and walks each one's stack to say whose it is.
//!
//! ```sh
//! cargo build -p alloc-guard-preload
//! LD_PRELOAD=target/debug/liballoc_guard_preload.so target/debug/examples/tiles
//! ```
//!
//! The program says when to count, and names its phases, through `alloc_guard::Audit`. At its exit the counts go to
//! standard error, or to the file that `ALLOC_GUARD_REPORT` names: a line of phase, owner and count for each, and then
//! the places where ours were made. The program needs line tables, or all that its own file allocates is ours.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

#[cfg(not(test))]
mod hooks;
#[cfg(not(test))]
mod ledger;
mod owner;
#[cfg(not(test))]
mod stack;
