//! The medley as a WebAssembly module with no imports.
#![cfg_attr(target_arch = "wasm32", no_std)]
#![expect(unsafe_code, reason = "exports have unmangled names, and their memory is a `static`")]

use sim_core::lanes::Simd;
use sim_core::memory::FixedRegion;
use sim_core::threads::Serial;

static mut MEMORY: FixedRegion<{ medley::MEMORY_BYTES }> = FixedRegion::new();

/// Whether the widest back end has vectors.
#[unsafe(no_mangle)]
pub extern "C" fn has_simd() -> bool {
    Simd::widest() == Simd::PORTABLE
}

/// The hash at the end, on the scalar back end or on the widest.
///
/// # Safety
///
/// Calls must not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn play(is_wide: bool) -> u64 {
    // SAFETY: the caller makes one call at a time, and nothing else names the memory.
    let memory = unsafe { (&raw mut MEMORY).as_mut_unchecked() };
    let simd = if is_wide { Simd::widest() } else { Simd::SCALAR };
    medley::play(memory, simd, &Serial).expect("the medley is valid").1
}

#[cfg(target_arch = "wasm32")]
#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}
