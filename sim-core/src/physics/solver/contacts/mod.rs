//! Contacts: made from manifolds before the sub-steps, solved sixteen to a block, and written back after.
//!
//! For each point, with the normal n from A to B:
//!
//! ```text
//! C = n . ((pB + rB) - (pA + rA)) >= 0
//! J = [-n, -(rA x n), n, rB x n]
//! ```
//!
//! Friction has the same rows along two tangents at the middle of the points, and `J = [0, -n, 0, n]` against twisting.

mod block;
mod extras;
mod prepare;
pub(super) mod push_out;
mod remember;
mod solve;

pub(super) use self::block::{ContactBlock, Row};
pub(super) use self::prepare::{Inputs, prepare};
pub(super) use self::remember::{Remembered, remember};
pub(super) use self::solve::{Springs, apply, measure_all};
