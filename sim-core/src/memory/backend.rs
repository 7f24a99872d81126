//! The choice of SIMD back end, for the subsystems that run kernels outside a tick.

use super::layout::Carver;
use crate::lanes::Simd;

/// The back end, as a field of something in the region. It belongs to the CPU, so it takes no room there.
pub(crate) struct Backend(pub Simd);

impl Backend {
    pub const fn bytes((): ()) -> u64 {
        0
    }

    pub fn carve(_: &mut Carver<'_>, (): ()) -> Self {
        Self(Simd::SCALAR)
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.0 = other.0;
    }
}
