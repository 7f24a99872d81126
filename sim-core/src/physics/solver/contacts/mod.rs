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
mod bounce;
mod extras;
mod meter;
mod prepare;
pub(super) mod push_out;
mod remember;
pub(super) mod rolling;
mod solve;
mod springs;
mod writer;

pub(super) use self::block::{ContactBlock, Row};
pub(super) use self::bounce::{BounceMeter, bounce};
pub(super) use self::meter::meter;
pub(super) use self::prepare::{Inputs, prepare};
pub(super) use self::remember::remember;
pub(super) use self::solve::{apply, measure_all};
pub(super) use self::springs::Springs;
pub(super) use self::writer::ContactWriter;
