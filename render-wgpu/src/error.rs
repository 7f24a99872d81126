//! What can go wrong. The faults of a frame hold no string, so reporting one does not allocate.

use std::fmt;

/// Why something could not be drawn or stored.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line names its fields")]
pub enum Error {
    /// There is no GPU that can be used, for `cause`.
    NoAdapter { cause: String },
    /// The device was lost, ran out of memory or refused a call, for `cause`.
    Device { cause: String },
    /// The system would not lend the memory for `what`.
    OutOfMemory { what: &'static str },
    /// A mesh's streams do not agree, for `cause`.
    BadMesh { cause: String },
    /// `what` is `value`, which is not from `least` to `most`.
    OutOfRange { what: &'static str, value: u64, least: u64, most: u64 },
    /// The content has no `what` with this `number`, since it has only `count`.
    Unknown { what: &'static str, number: u32, count: usize },
    /// The frame has `found` of `what`, and the renderer has room for `reserved`.
    NotReserved { what: &'static str, found: usize, reserved: u32 },
    /// The target cannot be drawn to, for `reason`.
    WrongTarget { reason: &'static str },
    /// A game's shader of this `name` is at fault for `cause`, on a `line` that is counted from 1 if one is to blame.
    Shader { name: String, line: Option<usize>, cause: String },
}

impl Error {
    pub(crate) fn check_range(what: &'static str, value: u64, least: u64, most: u64) -> Result<(), Self> {
        if (least..=most).contains(&value) { Ok(()) } else { Err(Self::OutOfRange { what, value, least, most }) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoAdapter { cause } => write!(
                out,
                "no graphics adapter: install a Vulkan, Metal or Direct3D 12 driver, such as Mesa's \
                 (mesa-vulkan-drivers), which also draws with no GPU ({cause})"
            ),
            Self::Device { cause } => write!(out, "the graphics device failed: {cause}"),
            Self::OutOfMemory { what } => write!(out, "out of memory for {what}"),
            Self::BadMesh { cause } => write!(out, "the mesh cannot be drawn: {cause}"),
            Self::OutOfRange { what, value, least, most } => {
                write!(out, "{what} is {value}, and on this device it must be from {least} to {most}")
            }
            Self::Unknown { what, number, count } => {
                write!(out, "there is no {what} {number}: the content has {count}")
            }
            Self::NotReserved { what, found, reserved } => write!(
                out,
                "the frame has {found} {what}, and the renderer has room for {reserved}: give Renderer::reserve the \
                 queue's limits and the world's capacities"
            ),
            Self::WrongTarget { reason } => write!(out, "cannot draw to the target: {reason}"),
            Self::Shader { name, line: Some(line), cause } => write!(out, "{name}:{line}: {cause}"),
            Self::Shader { name, line: None, cause } => write!(out, "{name}: {cause}"),
        }
    }
}

impl std::error::Error for Error {}
