//! Each thread has a floating-point mode, which audio and maths libraries often leave changed.
#![allow(unsafe_code)]

use crate::sync::OnDrop;

/// Runs `work` with rounding to nearest, no flushing to zero and no traps, and then puts the thread's mode back.
///
/// Ticks and parallel loops do this themselves, on every thread. Wrap your own rules in it too, if their thread may
/// have another mode.
pub fn with_default_float_mode<R>(work: impl FnOnce() -> R) -> R {
    // The compiler moves arithmetic past a change of mode, but not into or out of a call that it cannot see.
    #[inline(never)]
    fn apart<R>(work: impl FnOnce() -> R) -> R {
        core::hint::black_box(core::hint::black_box(work)())
    }

    let before = register::read();
    let _restore = (before & register::MODE_BITS != register::DEFAULT).then(|| {
        // SAFETY: this is the mode that Rust assumes.
        unsafe { register::write(before & !register::MODE_BITS | register::DEFAULT) };
        // SAFETY: the thread goes on as it came.
        OnDrop(move || unsafe { register::write(before) })
    });
    apart(work)
}

/// MXCSR, from the Intel manual, volume 1, section 10.2.3.
#[cfg(all(any(target_arch = "x86_64", target_arch = "x86"), target_feature = "sse"))]
mod register {
    use core::arch::asm;

    /// All but the six flags that note exceptions.
    pub const MODE_BITS: u32 = 0xFFC0;
    /// Every exception is masked.
    pub const DEFAULT: u32 = 0x1F80;

    pub fn read() -> u32 {
        let mut bits = 0_u32;
        // SAFETY: it stores four bytes to a local.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub unsafe fn write(bits: u32) {
        // SAFETY: the caller vouches for the mode.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

/// FPCR, from the Arm architecture reference manual.
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod register {
    use core::arch::asm;

    pub const MODE_BITS: u64 = u64::MAX;
    pub const DEFAULT: u64 = 0;

    pub fn read() -> u64 {
        let bits;
        // SAFETY: any program may read it.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    pub unsafe fn write(bits: u64) {
        // SAFETY: the caller vouches for the mode.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

/// FPSCR, on 32-bit Arm with a floating-point unit.
#[cfg(all(target_arch = "arm", target_abi = "eabihf"))]
mod register {
    use core::arch::asm;

    /// Rounding, flush-to-zero and default NaN.
    pub const MODE_BITS: u32 = 0xF << 22;
    pub const DEFAULT: u32 = 0;

    pub fn read() -> u32 {
        let bits;
        // SAFETY: this ABI has the unit.
        unsafe { asm!("vmrs {}, fpscr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    pub unsafe fn write(bits: u32) {
        // SAFETY: the caller vouches for the mode.
        unsafe { asm!("vmsr fpscr, {}", in(reg) bits, options(nostack)) };
    }
}

/// WebAssembly and software floating point have no modes.
#[cfg(not(any(
    all(any(target_arch = "x86_64", target_arch = "x86"), target_feature = "sse"),
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "arm", target_abi = "eabihf"),
)))]
mod register {
    pub const MODE_BITS: u32 = u32::MAX;
    pub const DEFAULT: u32 = 0;

    pub fn read() -> u32 {
        DEFAULT
    }

    pub unsafe fn write(_: u32) {}
}
