//! Evenframe's physics for C and C++. The manual is `docs/c.md`, and the reference is `include/evenframe.h`.
//!
//! | Folder | Job |
//! |---|---|
//! | `api` | All that the header declares. It converts, and calls `sim-core` |
//! | `hosting` | The open worlds, and the threads that tick them |
//! | `boundary` | Trusts nothing that C hands over, and lets no panic out |
#![allow(non_camel_case_types, non_snake_case, reason = "each name is the one that C sees")]

#[allow(unsafe_code, reason = "`no_mangle` counts as unsafe, and there is no other")]
#[allow(dead_code, reason = "only C names some of its constants")]
mod api;
mod boundary;
mod hosting;
